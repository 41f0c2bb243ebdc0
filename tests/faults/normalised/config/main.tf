# Values that the provider respells before it plans them.

provider "aws" {
  region = "eu-west-1"
}

resource "aws_iam_role" "worker" {
  name = "worker"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = {
      Effect    = "Allow"
      Action    = ["sts:AssumeRole"]
      Principal = { Service = ["lambda.amazonaws.com", "glue.amazonaws.com"], AWS = "123456789012" }
    }
  })
}

resource "aws_ecs_task_definition" "capitals" {
  family       = "capitals"
  network_mode = "awsvpc"
  container_definitions = jsonencode([{
    Name         = "web"
    Image        = "nginx"
    Memory       = 128
    Environment  = [{ Name = "B", Value = "2" }, { Name = "A", Value = "" }]
    PortMappings = [{ ContainerPort = 80 }]
    HealthCheck  = { Command = ["CMD", "true"] }
  }])
}

resource "aws_ecs_task_definition" "strays" {
  family = "strays"
  container_definitions = jsonencode([{
    name         = "web"
    image        = "nginx"
    memory       = 128
    networkMode  = "awsvpc"
    cpu          = 0
    secrets      = null
    mountPoints  = [{}]
    portMappings = [{ containerPort = 80, hostPort = 0, comment = "not a member" }]
    dockerLabels = { Team = "Shop" }
  }])
}

resource "aws_glue_catalog_database" "lake" {
  name = "lake"
}

resource "aws_glue_crawler" "lake" {
  name          = "lake"
  database_name = aws_glue_catalog_database.lake.name
  role          = aws_iam_role.worker.arn
  configuration = <<-JSON
    { "Version": 1.0, "Grouping": { "TableGroupingPolicy": "CombineCompatibleSchemas" } }
  JSON

  s3_target {
    path = "s3://lake/raw"
  }
}

resource "aws_lambda_function" "worker" {
  function_name    = "worker"
  role             = aws_iam_role.worker.arn
  handler          = "h.handler"
  runtime          = "python3.13"
  filename         = "code.zip"
  source_code_hash = filebase64sha256("code.zip")
  publish          = true
}

resource "aws_cloudwatch_event_rule" "large" {
  name          = "large"
  event_pattern = <<-JSON
    { "detail": { "size": [{ "numeric": [">", 1.50, "<=", 1e3] }] } }
  JSON
}

resource "aws_cloudwatch_dashboard" "main" {
  dashboard_name = "main"
  dashboard_body = <<-JSON
    { "widgets": [{ "type": "text", "x": 0.0, "width": 6.0, "properties": { "markdown": "a < b" } }] }
  JSON
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id

  ingress {
    protocol         = "6"
    from_port        = 443
    to_port          = 443
    ipv6_cidr_blocks = ["2001:db8::/32"]
  }
}

resource "aws_route53_zone" "main" {
  name = "example.com."
}

resource "aws_route53_record" "www" {
  zone_id = aws_route53_zone.main.zone_id
  name    = "www.example.com."
  type    = "A"

  alias {
    name                   = "Shop-1.EU-West-1.elb.amazonaws.com."
    zone_id                = "Z32O12XQLNTSW2"
    evaluate_target_health = false
  }
}

resource "aws_sqs_queue" "dead" {
  name = "dead"
}

resource "aws_sqs_queue" "jobs" {
  name           = "jobs"
  redrive_policy = jsonencode({ deadLetterTargetArn = aws_sqs_queue.dead.arn, maxReceiveCount = 5 })
}

resource "aws_cloudformation_stack" "inner" {
  name          = "inner"
  template_body = "Resources:\r\n  Topic:\r\n    Type: AWS::SNS::Topic\r\n"
}
