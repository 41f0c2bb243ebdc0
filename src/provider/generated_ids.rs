//! Which IDs AWS draws at random, and which are spelled from a name or borrowed.

/// Whether the attribute is an ID that AWS draws at random.
pub(crate) fn is_random(type_name: &str, attribute: &str) -> bool {
    matches!(attribute, "id" | "key_id" | "zone_id" | "allocation_id")
        && RANDOM_IDS.contains(&type_name)
}

/// Whether the type's `id` or `arn` is that of another resource, or of one that is there already.
pub(crate) fn is_borrowed(type_name: &str) -> bool {
    BORROWERS.iter().any(|start| type_name.starts_with(start))
}

/// The arguments from which the type's ID and ARN may be spelled. The first that is set counts.
pub(crate) fn name_arguments(type_name: &str) -> [&'static str; 2] {
    [if type_name == "aws_s3_bucket" { "bucket" } else { "name" }, "function_name"]
}

/// The types whose `id` AWS draws at random.
const RANDOM_IDS: &[&str] = &[
    "aws_ami",
    "aws_ami_copy",
    "aws_api_gateway_api_key",
    "aws_api_gateway_authorizer",
    "aws_api_gateway_deployment",
    "aws_api_gateway_resource",
    "aws_api_gateway_rest_api",
    "aws_api_gateway_usage_plan",
    "aws_apigatewayv2_api",
    "aws_apigatewayv2_authorizer",
    "aws_apigatewayv2_integration",
    "aws_apigatewayv2_route",
    "aws_cloudfront_cache_policy",
    "aws_cloudfront_distribution",
    "aws_cloudfront_origin_access_control",
    "aws_cloudfront_origin_access_identity",
    "aws_cloudfront_public_key",
    "aws_cognito_identity_pool",
    "aws_cognito_user_pool",
    "aws_cognito_user_pool_client",
    "aws_customer_gateway",
    "aws_ebs_snapshot",
    "aws_ebs_volume",
    "aws_ec2_managed_prefix_list",
    "aws_ec2_transit_gateway",
    "aws_ec2_transit_gateway_route_table",
    "aws_ec2_transit_gateway_vpc_attachment",
    "aws_efs_access_point",
    "aws_efs_file_system",
    "aws_efs_mount_target",
    "aws_egress_only_internet_gateway",
    "aws_eip",
    "aws_instance",
    "aws_internet_gateway",
    "aws_kms_key",
    "aws_launch_template",
    "aws_nat_gateway",
    "aws_network_acl",
    "aws_network_interface",
    "aws_organizations_account",
    "aws_organizations_organizational_unit",
    "aws_route53_health_check",
    "aws_route53_zone",
    "aws_route_table",
    "aws_security_group",
    "aws_subnet",
    "aws_vpc",
    "aws_vpc_endpoint",
    "aws_vpc_peering_connection",
    "aws_vpn_connection",
    "aws_vpn_gateway",
];

/// How the names of the types that borrow an ID start.
const BORROWERS: &[&str] =
    &["aws_default_", "aws_secretsmanager_secret_", "aws_acm_certificate_validation"];
