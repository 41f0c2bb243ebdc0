//! What one argument of a guard holds, and what its expression refers to.

use crate::address::{Mode, Resource, Subject};
use crate::map::model::fields;
use crate::map::model::view::View;
use crate::value::{InstanceId, Value};

/// An argument's value, or each member of it. Nothing if it is not set.
pub(super) fn members<'a>(view: &View<'a, '_>, id: InstanceId, argument: &str) -> Vec<Value<'a>> {
    let Some(field) = view[id].body.get(argument) else { return Vec::new() };
    if !fields::is_set(field) {
        return Vec::new();
    }
    let value = fields::as_value(view.arena, field.content);
    match value.as_items() {
        Some(items) => items.to_vec(),
        None => vec![value],
    }
}

/// The managed blocks that an argument refers to. `None` if it goes through something that hides
/// them.
pub(super) fn referred_blocks<'a>(
    view: &View<'a, '_>,
    id: InstanceId,
    argument: &str,
) -> Option<Vec<Resource<'a>>> {
    let mut blocks = Vec::new();
    for reference in &view.plan.config(id)?.body.expression(argument)?.references {
        match reference.subject {
            Subject::Resource(block) if block.mode == Mode::Managed => blocks.push(block),
            Subject::Resource(_)
            | Subject::Local(_)
            | Subject::Module(_)
            | Subject::Variable(_)
            | Subject::EachValue => {
                return None;
            }
            _ => {}
        }
    }
    Some(blocks)
}
