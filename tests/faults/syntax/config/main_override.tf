resource "aws_sqs_queue" "overridden" {
  name = "override"
  tags = { Topic = aws_sns_topic.many[1].arn }
}
