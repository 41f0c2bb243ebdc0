//! How the AWS providers show an account and a region: in a `provider` block, in two data sources,
//! and in an ARN.

use crate::address::{Mode, Resource};
use crate::value::Value;

/// The keys under which a plan lists the default provider, the likeliest first.
pub(crate) const DEFAULT_PROVIDERS: [&str; 2] = ["aws", "awscc"];

/// The arguments, beside roles, by which two providers may be in two accounts.
pub(crate) const CREDENTIALS: [&str; 8] = [
    "access_key",
    "allowed_account_ids",
    "profile",
    "secret_key",
    "shared_config_files",
    "shared_credentials_file",
    "shared_credentials_files",
    "token",
];

/// The blocks that name roles, in the order in which the provider assumes them. The last role
/// decides.
pub(crate) const ROLE_BLOCKS: [&str; 2] = ["assume_role_with_web_identity", "assume_role"];

/// The start of the names of each partition's regions, other than the commercial one's.
const PARTITION_PREFIXES: [&str; 7] =
    ["cn-", "us-gov-", "us-iso-", "us-isob-", "us-isof-", "eu-isoe-", "eusc-"];

/// Whether this data source gives the account of its provider.
pub(crate) fn is_account_lookup(resource: Resource<'_>) -> bool {
    resource.mode == Mode::Data && resource.type_name == "aws_caller_identity"
}

/// Whether this data source gives the region of its provider, unless it asks about another.
pub(crate) fn is_region_lookup(resource: Resource<'_>) -> bool {
    resource.mode == Mode::Data && resource.type_name == "aws_region"
}

/// The arguments with which a block names a region other than its provider's.
pub(crate) fn region_arguments(resource: Resource<'_>) -> &'static [&'static str] {
    if is_region_lookup(resource) { &["region", "name", "endpoint"] } else { &["region"] }
}

/// The account that an instance's own values show.
pub(crate) fn own_account<'a>(resource: Resource<'_>, values: Value<'a>) -> Option<&'a str> {
    if is_account_lookup(resource) {
        return values.member("account_id").as_str().filter(|id| !id.is_empty());
    }
    account_in_arn(values.member("arn").as_str()?)
}

/// The region that an instance's own values name, outside its ARN.
pub(crate) fn own_region<'a>(resource: Resource<'_>, values: Value<'a>) -> Option<&'a str> {
    let text = |name| values.member(name).as_str().filter(|region| !region.is_empty());
    // Before provider 6 this look-up gives the region as `name`.
    if is_region_lookup(resource) { text("region").or(text("name")) } else { text("region") }
}

/// The region in an instance's own ARN. A global resource has none.
pub(crate) fn arn_region(values: Value<'_>) -> Option<&str> {
    values.member("arn").as_str()?.split(':').nth(3).filter(|region| !region.is_empty())
}

pub(crate) fn share_partition(region: &str, other_region: &str) -> bool {
    let partition = |region: &str| PARTITION_PREFIXES.iter().position(|it| region.starts_with(it));
    partition(region) == partition(other_region)
}

pub(crate) fn account_in_arn(arn: &str) -> Option<&str> {
    account_id(arn.strip_prefix("arn:")?.split(':').nth(3)?)
}

pub(crate) fn account_id(text: &str) -> Option<&str> {
    let is_id = text.len() == 12 && text.bytes().all(|byte| byte.is_ascii_digit());
    if is_id { Some(text) } else { None }
}
