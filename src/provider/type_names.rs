//! What the name of a resource type says of its provider.

/// Addresses of a resource and of an instance, for a message that shows how they are spelled.
pub(crate) const SAMPLE_ADDRESSES: &str = "aws_vpc.main or aws_subnet.private[\"a\"]";

/// Whether the type is of one of the two providers that manage AWS: `aws` and `awscc`.
pub(crate) fn is_aws(type_name: &str) -> bool {
    type_name.starts_with("aws_") || is_awscc(type_name)
}

/// Whether the type is of the provider that is generated from CloudFormation's schemas.
pub(crate) fn is_awscc(type_name: &str) -> bool {
    type_name.starts_with("awscc_")
}
