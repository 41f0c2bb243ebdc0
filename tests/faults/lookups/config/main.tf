# Look-ups through providers for other regions and accounts, read while planning and deferred.

variable "account" {
  default = "123456789012"
}

locals {
  home_region   = "eu-west-1"
  backup_region = "eu-central-1"
}

provider "aws" {
  region = local.home_region
}

provider "aws" {
  alias  = "backup"
  region = local.backup_region
}

provider "aws" {
  alias  = "audit"
  region = local.home_region

  assume_role {
    role_arn = "arn:aws:iam::210987654321:role/audit"
  }
}

# The default provider's account, by a role.
provider "aws" {
  alias  = "admin"
  region = local.home_region

  assume_role {
    role_arn = "arn:aws:iam::${var.account}:role/admin"
  }
}

# Only the source shows this role.
provider "aws" {
  alias  = "vault"
  region = local.home_region

  dynamic "assume_role" {
    for_each = ["333333333333"]

    content {
      role_arn = "arn:aws:iam::${assume_role.value}:role/vault"
    }
  }
}

resource "aws_sqs_queue" "first" {
  name = "first"
}

resource "aws_sqs_queue" "admin" {
  provider = aws.admin
  name     = "admin"
}

resource "aws_sqs_queue" "vault" {
  provider = aws.vault
  name     = "vault"
}

data "aws_region" "home" {}
data "aws_caller_identity" "home" {}
data "aws_availability_zones" "home" {}

data "aws_region" "backup" {
  provider = aws.backup
}

data "aws_region" "named" {
  region = "us-west-2"
}

data "aws_availability_zones" "backup" {
  provider = aws.backup
}

data "aws_caller_identity" "audit" {
  provider = aws.audit
}

data "aws_region" "home_later" {
  depends_on = [aws_sqs_queue.first]
}

data "aws_region" "backup_later" {
  provider   = aws.backup
  depends_on = [aws_sqs_queue.first]
}

data "aws_caller_identity" "backup_later" {
  provider   = aws.backup
  depends_on = [aws_sqs_queue.first]
}

data "aws_caller_identity" "audit_later" {
  provider   = aws.audit
  depends_on = [aws_sqs_queue.first]
}

data "aws_partition" "backup_later" {
  provider   = aws.backup
  depends_on = [aws_sqs_queue.first]
}

data "aws_availability_zones" "backup_later" {
  provider   = aws.backup
  depends_on = [aws_sqs_queue.first]
}

module "peer" {
  source     = "./peer"
  providers  = { aws = aws.backup }
  depends_on = [aws_sqs_queue.first]
}

resource "aws_ssm_parameter" "found" {
  for_each = {
    home_region            = data.aws_region.home.region
    home_account           = data.aws_caller_identity.home.account_id
    home_zone              = data.aws_availability_zones.home.names[0]
    backup_region          = data.aws_region.backup.region
    named_region           = data.aws_region.named.region
    backup_zone            = data.aws_availability_zones.backup.names[0]
    audit_account          = data.aws_caller_identity.audit.account_id
    home_region_later      = data.aws_region.home_later.region
    backup_region_later    = data.aws_region.backup_later.region
    backup_account_later   = data.aws_caller_identity.backup_later.account_id
    audit_account_later    = data.aws_caller_identity.audit_later.account_id
    backup_partition_later = data.aws_partition.backup_later.partition
    backup_zone_later      = data.aws_availability_zones.backup_later.names[0]
    peer_region_later      = module.peer.region
  }

  name           = "/found/${each.key}"
  type           = "String"
  insecure_value = each.value
}

resource "aws_ssm_parameter" "backup" {
  provider       = aws.backup
  name           = "/found/regions"
  type           = "String"
  insecure_value = "${data.aws_region.home_later.region} to ${data.aws_region.backup_later.region}"
}
