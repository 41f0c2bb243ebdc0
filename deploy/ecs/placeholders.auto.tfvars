# Values to plan with. None of them reaches the template, where each variable is a parameter.
image             = "registry.example.com/tf2cfn:0.1.0"
vpc_id            = "vpc-0123456789abcdef0"
subnet_ids        = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]
client_cidr       = "10.0.0.0/8"
certificate_arn   = "arn:aws:acm:eu-west-1:123456789012:certificate/00000000-0000-0000-0000-000000000000"
tokens_secret_arn = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:tf2cfn-tokens-AbCdEf"
