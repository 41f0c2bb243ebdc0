variable "image" {
  description = "The tf2cfn image, in ECR or a public registry"
  type        = string
}

variable "vpc_id" {
  description = "The VPC of the subnets"
  type        = string
}

variable "subnet_ids" {
  description = "Private subnets in two or more zones, which reach the registry, CloudWatch Logs and Secrets Manager"
  type        = list(string)
}

variable "client_cidr" {
  description = "The IPv4 addresses that may call the service, such as 10.0.0.0/8"
  type        = string

  validation {
    condition     = can(regex("^[0-9]{1,3}([.][0-9]{1,3}){3}/[0-9]{1,2}$", var.client_cidr))
    error_message = "Give an IPv4 range in CIDR notation, such as 10.0.0.0/8."
  }
}

variable "certificate_arn" {
  description = "The ARN of the ACM certificate of the load balancer"
  type        = string
}

variable "tokens_secret_arn" {
  description = "The full ARN of a Secrets Manager secret that holds the bearer tokens, separated by commas"
  type        = string
}
