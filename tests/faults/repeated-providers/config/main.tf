provider "aws" { region = "eu-west-1" }
variable "regions" { default = ["eu-west-1", "us-east-1"] }
variable "accounts" { default = ["111111111111", "222222222222"] }
provider "aws" {
  alias    = "by_region"
  for_each = toset(concat(var.regions, ["ap-south-1"]))
  region   = each.key
}
provider "aws" {
  alias    = "by_account"
  for_each = toset(concat(var.accounts, ["333333333333"]))
  region   = "eu-west-1"
  assume_role { role_arn = "arn:aws:iam::${each.key}:role/x" }
}
resource "aws_sns_topic" "home" { name = "home" }
resource "aws_sns_topic" "r" {
  for_each = toset(var.regions)
  provider = aws.by_region[each.key]
  name     = "r"
}
resource "aws_iam_user" "r" {
  for_each = toset(var.regions)
  provider = aws.by_region[each.key]
  name     = "r-${each.key}"
}
resource "aws_sns_topic" "a" {
  for_each = toset(var.accounts)
  provider = aws.by_account[each.key]
  name     = "a"
}
data "aws_region" "later" { depends_on = [aws_sns_topic.home] }
resource "aws_sns_topic" "late" {
  region = data.aws_region.later.region
  name   = "late"
}
module "own" {
  source = "./own"
  region = "us-west-2"
}
module "inner" {
  source     = "./inner"
  for_each   = toset(var.regions)
  providers  = { aws = aws.by_region[each.key] }
  depends_on = [aws_sns_topic.home]
}
resource "aws_ssm_parameter" "p" {
  name           = "p"
  type           = "String"
  insecure_value = join(",", [for m in module.inner : m.region])
}
