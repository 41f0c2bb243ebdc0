//! The state before the plan, which holds what the data sources read.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::address::{Key, Mode, Resource};
use crate::report::Error;
use crate::saved_plan::marks::{self, Paths};
use crate::saved_plan::reading::{Reading, damaged, needs_json, past_limit};
use crate::saved_plan::values::Shape;
use crate::schema::provider::Type;
use crate::value::most_tree_bytes;

/// The version of the format since Terraform 0.12, and in every OpenTofu.
const FORMAT: u64 = 4;

#[derive(Deserialize)]
struct State<'s> {
    version: u64,
    #[serde(borrow)]
    resources: Option<&'s RawValue>,
}

#[derive(Deserialize)]
struct Block<'s> {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    type_name: String,
    name: String,
    #[serde(borrow)]
    instances: Vec<&'s RawValue>,
}

#[derive(Deserialize)]
struct Instance<'s> {
    #[serde(default)]
    index_key: Json,
    deposed: Option<String>,
    #[serde(borrow)]
    attributes: Option<&'s RawValue>,
    #[serde(borrow)]
    sensitive_attributes: Option<&'s RawValue>,
}

/// Calls `visit` with each instance as `prior_state` lists it. Only a data source has its values,
/// since a resource's are in its change.
pub(super) fn each_instance(
    bytes: &[u8],
    reading: &Reading<'_>,
    mut visit: impl FnMut(Json) -> Result<(), Error>,
) -> Result<(), Error> {
    let state: State<'_> = serde_json::from_slice(bytes).map_err(|_| damaged())?;
    if state.version != FORMAT {
        return Err(needs_json(
            "The saved plan's state is of a format that this release does not know.",
        ));
    }
    let blocks: Vec<Block<'_>> =
        state.resources.map(|raw| blocks(raw, reading)).transpose()?.unwrap_or_default();
    for block in blocks {
        let Some(mode @ (Mode::Managed | Mode::Data)) = Mode::parse(&block.mode) else { continue };
        let resource = Resource { mode, type_name: &block.type_name, name: &block.name };
        let module = block.module.as_ref().map(|it| format!("{it}.")).unwrap_or_default();
        for instance in &block.instances {
            if instance.get().len() > reading.limits.max_value_bytes {
                return Err(past_limit("max-value-bytes"));
            }
            // The values and their mask are a tree each.
            reading.budget.afford(2 * most_tree_bytes(instance.get().as_bytes()))?;
            let instance: Instance<'_> = parsed(instance)?;
            let key = match &instance.index_key {
                Json::String(key) => Key::String(key.into()).to_string(),
                Json::Number(index) => format!("[{index}]"),
                _ => String::new(),
            };
            let address = format!("{module}{resource}{key}");
            let mut listed =
                json!({"address": address, "mode": block.mode, "deposed_key": instance.deposed});
            if mode == Mode::Data {
                (listed["values"], listed["sensitive_values"]) =
                    values(&instance, Shape::of(resource), reading)?;
            }
            visit(listed)?;
        }
    }
    Ok(())
}

fn blocks<'s>(raw: &'s RawValue, reading: &Reading<'_>) -> Result<Vec<Block<'s>>, Error> {
    // Each instance is a pointer into the text, in a list that doubles.
    let members = memchr::memchr_iter(b',', raw.get().as_bytes()).count();
    reading.budget.afford(2 * members * size_of::<&RawValue>())?;
    parsed(raw)
}

/// The attributes, and the mask of what is sensitive in them.
fn values(
    instance: &Instance<'_>,
    shape: Shape<'_>,
    reading: &Reading<'_>,
) -> Result<(Json, Json), Error> {
    let mut values: Json = parsed(instance.attributes.ok_or_else(damaged)?)?;
    for (name, value) in values.as_object_mut().into_iter().flatten() {
        if has_type_beside(value, shape.member(name)) {
            *value = value["value"].take();
        }
    }
    let stored: Option<Vec<Vec<Json>>> = instance.sensitive_attributes.map(parsed).transpose()?;
    let mut paths = Paths::default();
    for path in stored.iter().flatten() {
        // A name stands by itself, and a key has its type beside it.
        let steps = path.iter().map(|step| step["value"].get("value").unwrap_or(&step["value"]));
        paths.add(steps, reading.limits);
    }
    let mask = marks::mask(&values, &paths, shape, reading);
    Ok((values, mask))
}

/// Whether an attribute is one whose type the schema leaves open, as a remote state's outputs are.
fn has_type_beside(value: &Json, shape: Shape<'_>) -> bool {
    let is_type = match &value["type"] {
        Json::String(word) => matches!(word.as_str(), "string" | "number" | "bool"),
        ty => matches!(ty[0].as_str(), Some("list" | "set" | "map" | "object" | "tuple")),
    };
    matches!(shape, Shape::Unknown | Shape::Attribute(Type::Dynamic))
        && value.as_object().is_some_and(|it| it.len() == 2 && it.contains_key("value"))
        && is_type
}

fn parsed<'s, T: Deserialize<'s>>(raw: &'s RawValue) -> Result<T, Error> {
    serde_json::from_str(raw.get()).map_err(|_| damaged())
}
