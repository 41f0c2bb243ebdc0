//! Gives each converted instance its logical ID, and spells the values that parts are named after.
//! A logical ID that changes replaces a live resource, so nothing here may ever change its result.

use rustc_hash::FxHashSet;

use crate::catalog::rule::Lines;
pub(crate) use crate::deployment::names::{collision, hash, of_address, of_identifier, push_words};
use crate::map::content_hash::content_hash;
use crate::map::model::Model;
use crate::map::spelling::Speller;
use crate::map::view::View;
use crate::report::Error;
use crate::value::{InstanceId, Value};

pub(crate) fn name(cx: &mut Model<'_, '_>) -> Result<(), Error> {
    let plan = cx.plan;
    for (id, instance) in plan.managed() {
        if !cx.is_live(id) {
            continue;
        }
        let name = if let Some(pinned) = cx.overrides.logical_id(instance.address) {
            pinned
        } else {
            let mut name = base_name(cx, id);
            if cx[id].rule.is_some_and(|(_, rule)| is_hashed(&rule.lines)) {
                name += &cx.read(|view| content_hash(view, id));
            }
            cx.arena.str(&name)
        };
        cx[id].logical_id = name;
        if let Some(other) = cx.owners.insert(name, id)
            && cx[id].parents.is_empty()
            && cx[other].parents.is_empty()
        {
            return Err(collision(name, plan[other].address, instance.address));
        }
    }
    Ok(())
}

fn base_name(cx: &Model<'_, '_>, id: InstanceId) -> String {
    let address = cx.plan[id].address;
    // Versions of Terraform escape keys differently, and that must not change the name.
    if address.contains(['\\', '$', '%']) {
        of_address(&cx.plan.address(id).to_string(), cx.options.logical_ids)
    } else {
        of_address(address, cx.options.logical_ids)
    }
}

pub(crate) fn is_hashed(lines: &'static Lines) -> bool {
    lines.index().is_hashed
}

/// Text that is the same for equal values and no others, whether or not the plan is applied. It holds no secret.
pub(crate) fn fingerprint<'a>(cx: &View<'a, '_>, value: Value<'a>) -> String {
    Speller { address_of: &|id| cx.plan[id].address }.distinct(cx.with_planned_inputs(value))
}

/// The texts whose hashes name the parts that one line of a rule makes, such as a group's rules.
#[derive(Default)]
pub(crate) struct PartKeys(FxHashSet<String>);

impl PartKeys {
    /// The short spelling, which deployed parts are named after, unless an earlier part has it.
    pub(crate) fn next<'a>(&mut self, cx: &View<'a, '_>, values: &[Option<Value<'a>>]) -> String {
        let speller = Speller { address_of: &|id| cx.plan[id].address };
        let mut key = String::new();
        for value in values {
            if let Some(value) = value {
                speller.short(cx.with_planned_inputs(*value), &mut key);
            }
            key.push('|');
        }
        if !self.0.insert(key.clone()) {
            values.iter().flatten().for_each(|value| speller.full(cx.with_planned_inputs(*value), &mut key));
        }
        key
    }
}
