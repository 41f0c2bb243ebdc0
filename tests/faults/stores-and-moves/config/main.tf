provider "aws" {
  region = "eu-west-1"
}

variable "scratch" {
  type    = bool
  default = true
}

# Stores, and what they need

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_subnet" "db" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = "10.0.${count.index}.0/24"
  availability_zone = "eu-west-1${["a", "b"][count.index]}"
}

resource "aws_db_subnet_group" "db" {
  for_each   = toset(["live", "test"])
  name       = each.key
  subnet_ids = aws_subnet.db[*].id
}

resource "aws_rds_cluster" "db" {
  for_each                    = toset(["live", "test"])
  cluster_identifier          = each.key
  engine                      = "aurora-postgresql"
  master_username             = "app"
  manage_master_user_password = true
  db_subnet_group_name        = aws_db_subnet_group.db[each.key].name
  skip_final_snapshot         = each.key == "test"
}

resource "aws_rds_cluster_instance" "db" {
  for_each           = aws_rds_cluster.db
  cluster_identifier = each.value.id
  engine             = each.value.engine
  instance_class     = "db.r6g.large"
}

resource "aws_kms_key" "data" {}

resource "aws_kms_alias" "data" {
  name          = "alias/data"
  target_key_id = aws_kms_key.data.id
}

resource "aws_kms_alias" "spare" {
  name          = "alias/spare"
  target_key_id = aws_kms_key.data.id
}

resource "aws_secretsmanager_secret" "kept" {
  name       = "kept"
  kms_key_id = aws_kms_alias.data.name
}

resource "aws_secretsmanager_secret" "gone" {
  name                    = "gone"
  recovery_window_in_days = 0
}

resource "aws_s3_bucket" "scratch" {
  bucket        = "stores-scratch"
  force_destroy = var.scratch
}

resource "aws_s3_bucket" "protected" {
  bucket        = "stores-protected"
  force_destroy = true

  lifecycle {
    prevent_destroy = true
  }
}

resource "aws_ecr_repository" "gone" {
  name         = "gone"
  force_delete = true
}

resource "aws_fsx_lustre_file_system" "work" {
  storage_capacity = 1200
  subnet_ids       = [aws_subnet.db[0].id]
}

resource "aws_opensearch_domain" "search" {
  domain_name = "search"
}

# Moves

moved {
  from = aws_sqs_queue.first
  to   = aws_sqs_queue.second
}

moved {
  from = aws_sqs_queue.second
  to   = aws_sqs_queue.third
}

resource "aws_sqs_queue" "third" {
  count = 1
}

moved {
  from = aws_sns_topic.keyed[0]
  to   = aws_sns_topic.keyed["a"]
}

resource "aws_sns_topic" "keyed" {
  for_each = toset(["a", "b"])
}

moved {
  from = module.old
  to   = module.logs
}

moved {
  from = aws_cloudwatch_log_group.loose
  to   = module.logs["x"].aws_cloudwatch_log_group.group
}

module "logs" {
  source   = "./logs"
  for_each = toset(["x", "y"])
}

# What steers Terraform

resource "aws_ssm_parameter" "tuned" {
  count = 2
  name  = "/tuned/${count.index}"
  type  = "String"
  value = "first"

  lifecycle {
    ignore_changes       = [value, tags["Owner"]]
    replace_triggered_by = [aws_vpc.main]

    postcondition {
      condition     = self.version > 0
      error_message = "It has no version."
    }
  }
}

output "vpc" {
  value = aws_vpc.main.id

  precondition {
    condition     = aws_vpc.main.enable_dns_support
    error_message = "DNS is off."
  }
}
