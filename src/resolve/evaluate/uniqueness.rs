//! What can be said of an ID, an ARN or a name before AWS has made it.
//!
//! Many IDs are the configured name, or the ID of the resource that this one configures. So an
//! identifier differs from another text only where this module says why.

use crate::address::Mode;
use crate::eval::host::Uniqueness;
use crate::plan::Instance;
use crate::provider::generated_ids;
use crate::value::Value;

/// `is_name_fixed` is false where a deployment may give the instance another name than the plan's.
pub(super) fn of<'a>(instance: &Instance<'a>, path: &str, is_name_fixed: bool) -> Uniqueness<'a> {
    let type_name = instance.resource.type_name;
    if instance.resource.mode != Mode::Managed
        || !instance.is_aws()
        || generated_ids::is_borrowed(type_name)
    {
        return Uniqueness::Shared;
    }
    // Terraform makes up a name that is not configured.
    let is_made_up =
        instance.schema.is_some_and(|schema| schema.get(&format!("{path}_prefix")).is_some());
    if is_made_up || generated_ids::is_random(type_name, path) {
        return Uniqueness::Random;
    }
    if !matches!(path, "id" | "arn" | "url") {
        return Uniqueness::Shared;
    }
    if !is_name_fixed {
        return Uniqueness::Own { type_name, name: None };
    }
    let name =
        generated_ids::name_arguments(type_name).into_iter().find_map(|it| instance.values.get(it));
    Uniqueness::Own { type_name, name: name.and_then(Value::as_str) }
}
