resource "aws_cloudwatch_log_group" "logs" {
  name = "logs"
}

# The provider computes `tracing_config`, so only `relevant_attributes` shows that one is written.
resource "aws_lambda_function" "traced" {
  function_name = "traced"
  role          = "arn:aws:iam::123456789012:role/traced"
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/traced:1"

  dynamic "tracing_config" {
    for_each = compact([aws_cloudwatch_log_group.logs.arn])
    content {
      mode = "Active"
    }
  }
}
