variable "text" {
  type    = string
  default = null
}

variable "size" {
  type    = number
  default = null
}

variable "settings" {
  type    = object({ period = number })
  default = null
}

resource "aws_sqs_queue" "coalesced" {
  name                              = "coalesced"
  kms_master_key_id                 = "alias/aws/sqs"
  kms_data_key_reuse_period_seconds = coalesce(var.size, 600)
}

resource "aws_sqs_queue" "chosen" {
  name                              = "chosen"
  kms_master_key_id                 = "alias/aws/sqs"
  kms_data_key_reuse_period_seconds = var.size != null ? var.size : 700
}

resource "aws_sqs_queue" "tried" {
  name                              = "tried"
  kms_master_key_id                 = "alias/aws/sqs"
  kms_data_key_reuse_period_seconds = try(var.settings.period, 800)
}

resource "aws_sqs_queue" "named" {
  name = coalesce(var.text, "named")
}

resource "aws_sqs_queue" "unnamed" {
  name = var.text
}
