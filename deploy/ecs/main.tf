# tf2cfn on ECS Fargate, behind an internal load balancer. ./regenerate turns this into template.yaml.

terraform {
  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

data "aws_region" "current" {}

data "aws_partition" "current" {}

locals {
  port = 8080
}

resource "aws_ecs_cluster" "this" {
  name = "tf2cfn"
}

resource "aws_ecs_service" "this" {
  name                              = "tf2cfn"
  cluster                           = aws_ecs_cluster.this.arn
  task_definition                   = aws_ecs_task_definition.this.arn
  launch_type                       = "FARGATE"
  desired_count                     = 2
  health_check_grace_period_seconds = 15

  deployment_circuit_breaker {
    enable   = true
    rollback = true
  }

  network_configuration {
    subnets         = var.subnet_ids
    security_groups = [aws_security_group.task.id]
  }

  load_balancer {
    target_group_arn = aws_lb_target_group.this.arn
    container_name   = "tf2cfn"
    container_port   = local.port
  }

  # A task cannot start without its permissions, or register before the listener exists.
  depends_on = [aws_lb_listener.https, aws_iam_role_policy.tokens, aws_iam_role_policy_attachment.execution]
}

# There is no task role: the service calls nothing.
resource "aws_ecs_task_definition" "this" {
  family                   = "tf2cfn"
  requires_compatibilities = ["FARGATE"]
  network_mode             = "awsvpc"
  cpu                      = 1024
  memory                   = 2048
  execution_role_arn       = aws_iam_role.execution.arn

  container_definitions = jsonencode([{
    name                   = "tf2cfn"
    image                  = var.image
    essential              = true
    readonlyRootFilesystem = true
    stopTimeout            = 120
    linuxParameters        = { capabilities = { drop = ["ALL"] } }
    portMappings           = [{ containerPort = local.port, protocol = "tcp" }]
    secrets                = [{ name = "TF2CFN_TOKENS", valueFrom = var.tokens_secret_arn }]
    environment = [
      # Longer than the load balancer keeps an idle connection, so that it never reuses a closed one.
      { name = "TF2CFN_HEADER_TIMEOUT", value = "75s" },
      # The task's memory is sized for two, however many cores the host shows it.
      { name = "TF2CFN_WORKERS", value = "2" },
    ]
    healthCheck = {
      command  = ["CMD", "/usr/local/bin/tf2cfn", "health-check"]
      interval = 15
      timeout  = 5
      retries  = 3
    }
    logConfiguration = {
      logDriver = "awslogs"
      options = {
        awslogs-group         = aws_cloudwatch_log_group.this.name
        awslogs-region        = data.aws_region.current.region
        awslogs-stream-prefix = "tf2cfn"
      }
    }
  }])
}

resource "aws_cloudwatch_log_group" "this" {
  name              = "/ecs/tf2cfn"
  retention_in_days = 30
}

resource "aws_iam_role" "execution" {
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ecs-tasks.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "execution" {
  role       = aws_iam_role.execution.name
  policy_arn = "arn:${data.aws_partition.current.partition}:iam::aws:policy/service-role/AmazonECSTaskExecutionRolePolicy"
}

resource "aws_iam_role_policy" "tokens" {
  name = "read-tokens"
  role = aws_iam_role.execution.name
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = "secretsmanager:GetSecretValue"
      Resource = var.tokens_secret_arn
    }]
  })
}

resource "aws_lb" "this" {
  name                       = "tf2cfn"
  internal                   = true
  load_balancer_type         = "application"
  subnets                    = var.subnet_ids
  security_groups            = [aws_security_group.load_balancer.id]
  drop_invalid_header_fields = true
  idle_timeout               = 60
}

resource "aws_lb_listener" "https" {
  load_balancer_arn = aws_lb.this.arn
  port              = 443
  protocol          = "HTTPS"
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  certificate_arn   = var.certificate_arn

  default_action {
    type             = "forward"
    target_group_arn = aws_lb_target_group.this.arn
  }
}

resource "aws_lb_target_group" "this" {
  name                          = "tf2cfn"
  vpc_id                        = var.vpc_id
  port                          = local.port
  protocol                      = "HTTP"
  target_type                   = "ip"
  deregistration_delay          = 120
  load_balancing_algorithm_type = "least_outstanding_requests"

  health_check {
    path              = "/readyz"
    interval          = 10
    healthy_threshold = 2
  }
}

resource "aws_security_group" "load_balancer" {
  description = "tf2cfn load balancer"
  vpc_id      = var.vpc_id
}

resource "aws_security_group" "task" {
  description = "tf2cfn tasks"
  vpc_id      = var.vpc_id
}

resource "aws_vpc_security_group_ingress_rule" "clients" {
  security_group_id = aws_security_group.load_balancer.id
  cidr_ipv4         = var.client_cidr
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
}

resource "aws_vpc_security_group_egress_rule" "to_tasks" {
  security_group_id            = aws_security_group.load_balancer.id
  referenced_security_group_id = aws_security_group.task.id
  ip_protocol                  = "tcp"
  from_port                    = local.port
  to_port                      = local.port
}

resource "aws_vpc_security_group_ingress_rule" "from_load_balancer" {
  security_group_id            = aws_security_group.task.id
  referenced_security_group_id = aws_security_group.load_balancer.id
  ip_protocol                  = "tcp"
  from_port                    = local.port
  to_port                      = local.port
}

resource "aws_vpc_security_group_egress_rule" "fargate" {
  description       = "Fargate pulls the image, reads the secret and sends logs through this interface"
  security_group_id = aws_security_group.task.id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = 443
  to_port           = 443
}

output "dns_name" {
  description = "Point the name on the certificate at this"
  value       = aws_lb.this.dns_name
}
