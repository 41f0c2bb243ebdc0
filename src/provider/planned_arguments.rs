//! What the AWS provider puts in a plan for an argument, where that is not what was written.

use crate::address::{Mode, Resource};
use crate::schema::provider::{Attribute, Block};
use crate::value::Value;

/// Optional numbers for which 0 is a value.
const ZERO_COUNTS: [&str; 5] = ["from_port", "to_port", "icmp_type", "icmp_code", "weight"];

/// Whether this is what the provider writes for an argument that is not set.
pub(crate) fn is_unset(name: &str, value: Value<'_>, attribute: Option<&Attribute>) -> bool {
    let zero_counts = attribute.is_some_and(|it| it.required) || ZERO_COUNTS.contains(&name);
    value.is_blank() || matches!(value, Value::Bool(false) | Value::Number("0")) && !zero_counts
}

/// Whether a null is planned as unknown, though today's schema does not compute the argument.
/// That is so before provider 6.
pub(crate) fn null_is_computed(name: &str) -> bool {
    name == "user_data"
}

/// Whether this is a write-only argument that holds a value, given that it is written. It is null
/// in the plan, and only its version shows. Some share one version, and some have none.
pub(crate) fn is_write_only_in_use(schema: &Block, values: Value<'_>, name: &str) -> bool {
    if !name.ends_with("_wo") || schema.get(name).is_none() {
        return false;
    }
    let shared = || schema.attributes.iter().find(|it| it.name.ends_with("_wo_version"));
    let version = schema.get(&format!("{name}_version")).or_else(shared);
    version.is_none_or(|it| values.get(it.name).is_some())
}

/// Whether the provider marks this resource's value as sensitive whatever it holds, so that the
/// mark is no sign of a secret.
pub(crate) fn is_always_marked(resource: Resource<'_>) -> bool {
    resource.mode == Mode::Managed && resource.type_name == "aws_ssm_parameter"
}
