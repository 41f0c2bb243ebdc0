provider "aws" {
  region = "eu-west-1"
}

resource "aws_sns_topic" "news" {
  name = "news"
}

# No template can hash an ARN, and no parameter can give a map.
resource "aws_lambda_function" "reader" {
  function_name = "reader"
  role          = "arn:aws:iam::123456789012:role/reader"
  package_type  = "Image"
  image_uri     = "123456789012.dkr.ecr.eu-west-1.amazonaws.com/reader:1"

  environment {
    variables = { (md5(aws_sns_topic.news.arn)) = "on" }
  }
}
