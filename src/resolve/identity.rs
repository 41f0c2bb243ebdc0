//! What can be said of an ID, an ARN or a name before AWS has made it.
//!
//! Many IDs are the configured name, or the ID of the resource that this one configures. So an
//! identifier differs from another text only where this module says why.

use crate::address::Mode;
use crate::plan::Instance;
use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Identity<'a> {
    /// It is drawn at random, so nobody can have written it beforehand.
    Random,
    /// No other instance of its type has it. It is random, or is spelled from `name`.
    Own { type_name: &'a str, name: Option<&'a str> },
    /// It may equal anything.
    Shared,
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

/// The types whose `id` or `arn` is that of another resource, or of one that is there already.
const BORROWERS: &[&str] = &["aws_default_", "aws_secretsmanager_secret_", "aws_acm_certificate_validation"];

/// `is_name_fixed` is false where a deployment may give the instance another name than the plan's.
pub(super) fn of<'a>(instance: &Instance<'a>, path: &str, is_name_fixed: bool) -> Identity<'a> {
    let type_name = instance.resource.type_name;
    if instance.resource.mode != Mode::Managed
        || !instance.is_aws()
        || BORROWERS.iter().any(|start| type_name.starts_with(start))
    {
        return Identity::Shared;
    }
    // Terraform makes up a name that is not configured.
    let is_made_up = instance.schema.is_some_and(|schema| schema.get(&format!("{path}_prefix")).is_some());
    let has_random_id = RANDOM_IDS.contains(&type_name);
    match path {
        "id" | "key_id" | "zone_id" | "allocation_id" if has_random_id => Identity::Random,
        _ if is_made_up => Identity::Random,
        "id" | "arn" | "url" => {
            let argument = if type_name == "aws_s3_bucket" { "bucket" } else { "name" };
            let name = instance.values.get(argument).or_else(|| instance.values.get("function_name"));
            Identity::Own { type_name, name: name.and_then(Value::as_str).filter(|_| is_name_fixed) }
        }
        _ => Identity::Shared,
    }
}
