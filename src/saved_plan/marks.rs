//! The mask of what is sensitive in a value: by the paths that the plan stores, and by the schema.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use crate::address::Subject;
use crate::provider::secrets;
use crate::report::Error;
use crate::request::Limits;
use crate::saved_plan::reading::{Reading, needs_json, past_limit};
use crate::saved_plan::values::{Shape, decode};
use crate::saved_plan::wire::{each_field, field};
use crate::schema::provider::{Nesting, Type};
use crate::source::references::References;
use crate::source::{Name, Source};

/// What each step of a path counts for against `max-value-bytes`.
const STEP_BYTES: usize = 128;

/// Paths into a value, as a tree. A step is an attribute's name, a key, or the digits of an index.
#[derive(Default)]
pub(super) struct Paths {
    ends_here: bool,
    below: FxHashMap<String, Paths>,
}

impl Paths {
    /// Those in one field of a `Change`.
    pub(super) fn of_change(
        change: &[u8],
        number: u32,
        reading: &Reading<'_>,
    ) -> Result<Self, Error> {
        let limits = reading.limits;
        let (mut paths, mut steps_left) = (Self::default(), limits.max_value_bytes / STEP_BYTES);
        each_field(change, |path| {
            if path.number != number {
                return Ok(());
            }
            let mut steps = Vec::new();
            each_field(path.bytes, |step| {
                steps_left =
                    steps_left.checked_sub(1).ok_or_else(|| past_limit("max-value-bytes"))?;
                let key = field(step.bytes, 2)?.bytes;
                steps.push(if key.is_empty() {
                    field(step.bytes, 1)?.text()?.into()
                } else {
                    decode(key, Shape::Unknown, reading)?.known
                });
                Ok(())
            })?;
            paths.add(&steps, limits);
            Ok(reading.budget.check()?)
        })?;
        Ok(paths)
    }

    /// A path ends early, and so marks more, at a member of a set or past the limit on depth.
    pub(super) fn add<'j>(&mut self, steps: impl IntoIterator<Item = &'j Json>, limits: &Limits) {
        let mut node = self;
        for step in steps.into_iter().take(limits.max_json_depth) {
            let key = match step {
                Json::String(name) => name.clone(),
                Json::Number(index) => index.to_string(),
                _ => break,
            };
            node = node.below.entry(key).or_default();
        }
        node.ends_here = true;
    }
}

/// `false` if nothing is sensitive.
pub(super) fn mask(value: &Json, paths: &Paths, shape: Shape<'_>, reading: &Reading<'_>) -> Json {
    mask_at(value, Some(paths), shape, reading)
}

/// Recursion is bounded by the depth of the value.
fn mask_at(value: &Json, paths: Option<&Paths>, shape: Shape<'_>, reading: &Reading<'_>) -> Json {
    if paths.is_some_and(|it| it.ends_here) {
        return true.into();
    }
    let below = |step: &str| paths?.below.get(step);
    match value {
        Json::Array(items) => {
            let (mut masks, mut followed) = (Vec::new(), 0);
            for (position, item) in items.iter().enumerate() {
                let own = paths.and_then(|_| below(&position.to_string()));
                followed += usize::from(own.is_some());
                masks.push(mask_at(item, own, shape.item(position), reading));
            }
            let is_set =
                matches!(shape, Shape::Attribute(Type::Nested(it)) if it.nesting == Nesting::Set);
            let is_marked = masks.iter().any(|it| *it != false);
            // A set has no positions, so a mark inside it is on the whole.
            if is_set && is_marked || paths.is_some_and(|it| it.below.len() > followed) {
                return true.into();
            }
            if is_marked { masks.into() } else { false.into() }
        }
        Json::Object(members) => {
            let mut masks = Map::new();
            for (name, member) in members {
                let is_sensitive = shape.block().is_some_and(|block| match block.get(name) {
                    Some(attribute) => attribute.sensitive,
                    None => !reading.has_schema_marks && secrets::is_named_like_one(name),
                });
                let mask = if is_sensitive {
                    true.into()
                } else {
                    mask_at(member, below(name), shape.member(name), reading)
                };
                if mask != false {
                    masks.insert(name.clone(), mask);
                }
            }
            if masks.is_empty() { false.into() } else { masks.into() }
        }
        _ => false.into(),
    }
}

/// Refuses a plan in which a template may get a value of a type whose secrets nothing here knows.
/// What only such types read, or only providers' settings, reaches no template.
pub(super) fn refuse_unknown_secrets(source: &Source<'_>) -> Result<(), Error> {
    let is_unknown = |resource| {
        matches!(Shape::of(resource), Shape::Unknown) && !secrets::are_listed(resource.type_name)
    };
    for module in source.modules() {
        let mut references = References::default();
        for declaration in module.declarations.iter() {
            match declaration.name {
                Name::Provider(..) | Name::Variable(_) => continue,
                Name::Resource(resource) if is_unknown(resource) => continue,
                _ => {}
            }
            let arguments = declaration.body.arguments.iter();
            arguments
                .filter(|(name, _)| *name != "depends_on")
                .for_each(|(_, it)| references.add(it));
            declaration.body.blocks.iter().for_each(|block| references.add_block(block));
        }
        for reference in references.found {
            if let Subject::Resource(resource) = reference.subject
                && module.declarations.get(Name::Resource(resource)).is_some()
                && is_unknown(resource)
            {
                return Err(needs_json(&format!(
                    "A saved plan of OpenTofu, or of Terraform before 1.8, does not say which \
                     attributes of `{resource}` are secret."
                )));
            }
        }
    }
    Ok(())
}
