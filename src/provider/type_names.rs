//! What the name of a resource type says of its provider.

/// Addresses of a resource and of an instance, for a message that shows how they are spelled.
pub(crate) const SAMPLE_ADDRESSES: &str = "aws_vpc.main or aws_subnet.private[\"a\"]";

/// The type without the prefix of an AWS provider, if it has one.
pub(crate) fn without_provider(type_name: &str) -> &str {
    type_name.strip_prefix("aws_").or_else(|| type_name.strip_prefix("awscc_")).unwrap_or(type_name)
}

/// Whether the type is of one of the two providers that manage AWS: `aws` and `awscc`.
pub(crate) fn is_aws(type_name: &str) -> bool {
    type_name.starts_with("aws_") || is_awscc(type_name)
}

/// Whether the type is of the provider that is generated from CloudFormation's schemas.
pub(crate) fn is_awscc(type_name: &str) -> bool {
    type_name.starts_with("awscc_")
}
