# Each `for_each` is unknown until apply, so the plan's JSON shows none of these dynamic blocks.
resource "aws_vpc" "main" {
  cidr_block                       = "10.0.0.0/16"
  assign_generated_ipv6_cidr_block = true
}

resource "aws_eip" "office" {}

resource "aws_sqs_queue" "work" {
  name = "work"
}

# The provider never computes the hidden blocks of these three.
resource "aws_lambda_function" "whole" {
  function_name = "whole"
  role          = "arn:aws:iam::123456789012:role/whole"
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/whole:1"

  dynamic "dead_letter_config" {
    for_each = compact([aws_sqs_queue.work.arn])
    content {
      target_arn = dead_letter_config.value
    }
  }
}

resource "aws_ecs_cluster" "nested" {
  name = "nested"

  configuration {
    dynamic "execute_command_configuration" {
      for_each = compact([aws_sqs_queue.work.arn])
      content {
        logging = "NONE"
      }
    }
  }
}

resource "aws_db_parameter_group" "mixed" {
  name   = "mixed"
  family = "postgres16"

  parameter {
    name  = "log_connections"
    value = "1"
  }

  dynamic "parameter" {
    for_each = compact([aws_sqs_queue.work.arn])
    content {
      name  = "application_name"
      value = parameter.value
    }
  }
}

# `ingress` is an attribute in the form of blocks, which is planned as one rule of unknowns.
resource "aws_security_group" "hidden" {
  name   = "hidden"
  vpc_id = aws_vpc.main.id

  dynamic "ingress" {
    for_each = compact([aws_eip.office.public_ip])
    content {
      from_port   = 443
      to_port     = 443
      protocol    = "tcp"
      cidr_blocks = ["${ingress.value}/32"]
    }
  }
}

module "plain" {
  source = "./plain"
  vpc_id = aws_vpc.main.id
}

module "computed" {
  source = "./computed"
}
