data "aws_region" "r" {}
resource "aws_iam_user" "u" { name = "inner" }
resource "aws_sqs_queue" "q" { name = "inner" }
output "region" { value = data.aws_region.r.region }
