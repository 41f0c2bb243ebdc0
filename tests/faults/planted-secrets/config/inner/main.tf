variable "policy" {}

variable "joined" {
  sensitive = true
}

variable "own" {
  default   = "zq9o"
  sensitive = true
}

data "external" "echo" {
  program = ["cat"]
  query   = { own = var.own }
}

resource "aws_iam_policy" "passed" {
  name   = "passed"
  policy = var.policy
}

resource "aws_sns_topic" "joined" {
  name         = "joined"
  display_name = var.joined
}

output "echoed" {
  value = data.external.echo.result.own
}
