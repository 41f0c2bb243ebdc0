# Each way of writing an argument that the plan's `configuration` lists in a form of its own.

provider "aws" {
  region = "eu-west-1"
}

variable "settings" {
  type    = object({ names = list(string), by_key = map(string) })
  default = { names = ["a", "b"], by_key = { "x y" = "z", "1" = "one" } }
}

variable "size" {
  type    = number
  default = "3"
}

locals {
  topic = aws_sns_topic.many[0].arn
  key   = "x y"
}

resource "aws_sns_topic" "many" {
  count = 2
  name  = "many-${count.index}"
}

resource "aws_sns_topic" "keyed" {
  for_each = toset(["a", "b"])
  name     = "keyed-${each.key}"
}

resource "aws_sqs_queue" "overridden" {
  name          = "base"
  delay_seconds = 1
  tags          = { Topic = aws_sns_topic.many[0].arn }
}

resource "terraform_data" "forms" {
  input = {
    legacy      = aws_sns_topic.many.0.arn
    splat       = aws_sns_topic.many[*].arn
    old_splat   = aws_sns_topic.many.*.arn
    quoted      = aws_sns_topic.keyed["a"].arn
    text_index  = aws_sns_topic.many["1"].arn
    computed    = aws_sns_topic.many[0 + 1].arn
    wrapped     = (aws_sns_topic.many)[0].arn
    wrapped_key = aws_sns_topic.many[(1)].arn
    templated   = aws_sns_topic.keyed["${"b"}"].arn
    escaped     = resource.aws_sns_topic.many[1].name
    shadowed    = [for aws_sns_topic in var.settings.names : aws_sns_topic]
    looped      = { for key, local in var.settings.by_key : key => local if local != "" }
    directive   = "%{for name in var.settings.names}${name}%{if name == local.key}!%{endif}%{endfor}"
    by_local    = var.settings.by_key[local.key]
    by_number   = var.settings.by_key[1]
    (local.key) = module.child["a"].name
    whole       = module.child
    inside      = [for it in aws_sns_topic.many[*].tags_all[*] : it]
    places      = [path.module, path.root, terraform.workspace]
    function    = provider::terraform::encode_expr(var.size)
  }

  triggers_replace = true ? "constant" : local.topic
}

resource "terraform_data" "constants" {
  input            = { a = [1, "two", true, null], b = 1.50, c = 1e3, d = -1, "e f" = "\u00e9 $${x} e\u0301", 7 = 0.1234567890123456789012345 }
  triggers_replace = <<-TEXT
    one
      two
  TEXT
}

resource "terraform_data" "folded" {
  count            = 1 + 1
  input            = "${"a"}${1}"
  triggers_replace = [for n in [1, 2] : n * 2]
}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_security_group" "blocks" {
  vpc_id      = aws_vpc.main.id
  description = null

  ingress {
    protocol    = "tcp"
    from_port   = 1
    to_port     = var.size
    cidr_blocks = [aws_vpc.main.cidr_block]
  }

  ingress {
    protocol  = "tcp"
    from_port = 5
    to_port   = 5
    self      = true
  }

  dynamic "egress" {
    for_each = var.settings.names
    iterator = rule

    content {
      protocol    = "tcp"
      from_port   = rule.key
      to_port     = var.size
      cidr_blocks = [aws_vpc.main.cidr_block]
    }
  }

  timeouts {
    create = "5m"
  }

  lifecycle {
    ignore_changes = [tags]
  }

  depends_on = [aws_sns_topic.many[0], module.child]
}

resource "aws_route_table" "empty" {
  vpc_id = aws_vpc.main.id
  route  = []
}

data "aws_iam_policy_document" "mixed" {
  statement {
    actions   = ["sns:Publish"]
    resources = [local.topic]
  }

  dynamic "statement" {
    for_each = aws_sns_topic.keyed

    content {
      actions   = ["sns:Subscribe"]
      resources = [statement.value.arn]
    }
  }

  statement {
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.overridden.arn]

    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = [true]
    }
  }
}

module "child" {
  source   = "./child"
  for_each = { a = 1 }
  name     = "${each.key}-${each.value}"
}

output "topic" {
  value = local.topic
}

check "queue" {
  data "aws_region" "scoped" {}

  assert {
    condition     = data.aws_region.scoped.region != ""
    error_message = "No region."
  }
}

terraform {
  required_providers {
    terraform = { source = "terraform.io/builtin/terraform" }
  }
}
