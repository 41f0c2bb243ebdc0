variable "vpc_id" {}

resource "aws_security_group" "plain" {
  name   = "plain"
  vpc_id = var.vpc_id
}

resource "aws_s3_bucket" "plain" {
  bucket = "plain"
}
