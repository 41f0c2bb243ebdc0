//! Which of a resource's values AWS or Terraform generated, so that a new stack would have others.

use crate::provider::accounts::account_id;
use crate::schema::provider::Block;
use crate::value::Value;

/// The attributes by which one resource names another, the likeliest first.
pub(crate) const IDENTIFIERS: [&str; 6] = ["name", "bucket", "function_name", "id", "arn", "url"];

/// The endings of the names of other results that identify their resource.
const IDENTIFIER_ENDINGS: [&str; 9] = [
    "_arn",
    "_id",
    "url",
    "endpoint",
    "dns_name",
    "domain_name",
    "address",
    "public_ip",
    "arn_suffix",
];

/// Results that end so, and identify an account or a zone.
const SHARED_IDS: [&str; 5] =
    ["owner_id", "hosted_zone_id", "zone_id", "account_id", "registry_id"];

/// How a resource holds a generated text. Of several that hold one, the least is its owner.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GeneratedAs {
    Arn,
    Name,
    Id,
    OtherResult,
}

/// `None` if the attribute `name` among a resource's `values` is not generated for it.
pub(crate) fn generated_as(
    schema: Option<&Block>,
    values: Value<'_>,
    (name, value): (&str, Value<'_>),
) -> Option<GeneratedAs> {
    let attribute = schema.and_then(|schema| schema.get(name));
    let is_result = attribute.is_some_and(|it| !it.optional && !it.required);
    let ends_as_identifier = || IDENTIFIER_ENDINGS.iter().any(|ending| name.ends_with(ending));
    match name {
        "arn" if attribute.is_none_or(|it| it.computed) => Some(GeneratedAs::Arn),
        _ if is_generated_name(values, name, value) => Some(GeneratedAs::Name),
        // A setting of the account has the account or the region as its ID.
        "id" if is_account_id(value) || value == values.member("region") => None,
        "id" if !repeats_argument(schema, values, value) => Some(GeneratedAs::Id),
        _ if SHARED_IDS.contains(&name) => None,
        _ if is_result && ends_as_identifier() => Some(GeneratedAs::OtherResult),
        _ => None,
    }
}

fn is_account_id(value: Value<'_>) -> bool {
    value.as_str().and_then(account_id).is_some()
}

/// An `id` that repeats an argument is a name, or the ID of the resource that this one configures.
fn repeats_argument(schema: Option<&Block>, values: Value<'_>, id: Value<'_>) -> bool {
    let is_argument =
        |name| schema.and_then(|it| it.get(name)).is_some_and(|it| it.required || it.optional);
    values.entries().iter().any(|(name, value)| *name != "id" && *value == id && is_argument(name))
}

/// Whether this is a name that Terraform made up, from the prefix beside it.
pub(crate) fn is_generated_name(siblings: Value<'_>, name: &str, value: Value<'_>) -> bool {
    let Some(text) = value.as_str() else { return false };
    name_prefix(siblings, name)
        .is_some_and(|prefix| text.starts_with(prefix) && text.len() > prefix.len())
}

/// The prefix that a name is made from. The provider allows a name or a prefix, never both.
pub(crate) fn name_prefix<'a>(siblings: Value<'a>, name: &str) -> Option<&'a str> {
    if !(name.ends_with("name") || name.ends_with("identifier") || name == "bucket") {
        return None;
    }
    let is_its_prefix =
        |(other, _): &&(&str, Value<'a>)| other.strip_suffix("_prefix") == Some(name);
    siblings.entries().iter().find(is_its_prefix)?.1.as_str().filter(|prefix| !prefix.is_empty())
}

/// Whether this is the prefix that the provider records for a name that it made up from nothing.
pub(crate) fn is_default_prefix(name: &str, value: Value<'_>) -> bool {
    name.ends_with("_prefix") && value.as_str() == Some("terraform-")
}
