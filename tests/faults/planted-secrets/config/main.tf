# Every secret here holds `zq9`, in some case, so that a test can look for it. Nothing else does.

provider "aws" {
  region = "eu-west-1"
  default_tags {
    tags = { Team = "orders", Billing = var.billing }
  }
}

variable "token" {
  default   = "zq9-Token-of-the-origin"
  sensitive = true
}

variable "pin" {
  default   = "zq9p"
  sensitive = true
}

variable "billing" {
  default   = "zq9b"
  sensitive = true
}

variable "tag_key" {
  default   = "zq9k"
  sensitive = true
}

variable "payment_key" {
  default = "zq9-not-marked"
}

locals {
  policy    = data.aws_iam_policy_document.through_local.json
  boot      = data.cloudinit_config.plain.rendered
  short_pin = upper(var.pin)
}

data "aws_iam_policy_document" "direct" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["arn:aws:s3:::public-site/*"]
    condition {
      test     = "StringEquals"
      variable = "aws:Referer"
      values   = [lower(var.token), var.pin, md5(var.pin)]
    }
  }
}

data "aws_iam_policy_document" "through_local" {
  statement {
    actions   = ["sqs:SendMessage"]
    resources = ["*"]
    condition {
      test     = "StringEquals"
      variable = "sts:ExternalId"
      values   = [local.short_pin]
    }
  }
}

data "aws_iam_policy_document" "merged" {
  source_policy_documents = [local.policy]
  statement {
    actions   = ["sns:Publish"]
    resources = ["*"]
  }
}

data "aws_arn" "role" {
  arn = "arn:aws:iam::111122223333:role/${var.pin}"
}

data "cloudinit_config" "plain" {
  gzip          = false
  base64_encode = false
  part {
    content = "#!/bin/sh\nexport PIN=${var.pin}\n"
  }
}

data "cloudinit_config" "packed" {
  part {
    content = "#!/bin/sh\nexport PIN=${var.pin}\n"
  }
}

data "external" "echo" {
  program = ["cat"]
  query   = { pin = strrev(strrev(var.pin)) }
}

resource "aws_iam_policy" "direct" {
  name   = "direct"
  policy = data.aws_iam_policy_document.direct.json
}

resource "aws_iam_policy" "through_local" {
  name   = "through-local"
  policy = local.policy
}

resource "aws_iam_policy" "merged" {
  name   = "merged"
  policy = data.aws_iam_policy_document.merged.minified_json
}

resource "aws_launch_template" "encoded" {
  name      = "encoded"
  user_data = base64encode(local.boot)
}

resource "aws_launch_template" "packed" {
  name      = "packed"
  user_data = data.cloudinit_config.packed.rendered
}

resource "aws_sns_topic" "tagged" {
  name         = "tagged"
  display_name = upper(data.external.echo.result.pin)
  tags         = { (upper(var.tag_key)) = "yes" }
}

resource "aws_cloudwatch_log_group" "tagged" {
  name = "tagged"
  tags = { Owner = var.pin, Payer = var.billing, Stage = "prod" }
}

resource "aws_ssm_parameter" "resource" {
  name  = "/resource"
  type  = "String"
  value = data.aws_arn.role.resource
}

resource "aws_sns_topic" "news" {
  name = "news-of-the-day"
}

resource "aws_secretsmanager_secret" "settings" {
  name = "settings"
}

resource "aws_secretsmanager_secret_version" "settings" {
  secret_id = aws_secretsmanager_secret.settings.id
  secret_string = jsonencode({
    topic    = aws_sns_topic.news.arn
    name     = "news-of-the-day"
    token    = var.token
    payments = var.payment_key
    nested   = { code = 918273, keys = ["zq9-first", "zq9-\"second\""] }
  })
}

resource "aws_secretsmanager_secret" "address" {
  name = "address"
}

resource "aws_secretsmanager_secret_version" "address" {
  secret_id     = aws_secretsmanager_secret.address.id
  secret_string = "amqp://zq9user:zq9pass@${aws_sns_topic.news.arn}/?mode=zq9fast&token=${var.token}"
}

resource "aws_security_group" "web" {
  name = "web"
  ingress {
    description = var.pin
    from_port   = 8443
    to_port     = 8443
    protocol    = "tcp"
    cidr_blocks = ["10.0.0.0/8"]
  }
}

module "inner" {
  source = "./inner"
  policy = data.aws_iam_policy_document.direct.json
  joined = "zq9-inner:${aws_sns_topic.news.arn}"
}

resource "aws_sns_topic" "from_module" {
  name         = "from-module"
  display_name = module.inner.echoed
}

output "policy" {
  value = data.aws_iam_policy_document.direct.json
}

output "echoed" {
  value = module.inner.echoed
}

output "topic" {
  value = aws_sns_topic.news.arn
}
