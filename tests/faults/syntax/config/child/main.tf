variable "name" {}

variable "suffix" {
  default = "queue"
}

resource "aws_sqs_queue" "this" {
  name = "${var.name}-${var.suffix}"
}

output "name" {
  value = aws_sqs_queue.this.name
}
