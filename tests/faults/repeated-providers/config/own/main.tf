variable "region" {}
provider "aws" { region = var.region }
resource "aws_iam_user" "u" { name = "own" }
