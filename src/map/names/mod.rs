//! Gives each converted instance its logical ID. One that changes replaces a live resource, so
//! nothing here may ever change its result.

pub(crate) mod code;
pub(crate) mod content_hash;

use crate::deployment::names::{collision, of_address};
use crate::map::model::Model;
use crate::map::names::content_hash::content_hash;
use crate::report::Error;
use crate::value::InstanceId;

pub(crate) fn name(model: &mut Model<'_, '_>) -> Result<(), Error> {
    let plan = model.plan;
    for (id, instance) in plan.managed() {
        if !model.is_live(id) {
            continue;
        }
        let name = if let Some(pinned) = model.overrides.logical_id(instance.address) {
            pinned
        } else {
            let mut name = base_name(model, id);
            if model[id].rule.is_some_and(|(_, rule)| rule.lines.index().is_hashed) {
                name += &model.read(|view| content_hash(view, id));
            }
            model.arena.str(&name)
        };
        model[id].logical_id = name;
        if let Some(other) = model.owners.insert(name, id)
            && model[id].parents.is_empty()
            && model[other].parents.is_empty()
        {
            return Err(collision(name, plan[other].address, instance.address));
        }
    }
    Ok(())
}

fn base_name(model: &Model<'_, '_>, id: InstanceId) -> String {
    let address = model.plan[id].address;
    // Versions of Terraform escape keys differently, and that must not change the name.
    if address.contains(['\\', '$', '%']) {
        of_address(&model.plan.address(id).to_string(), model.options.logical_ids)
    } else {
        of_address(address, model.options.logical_ids)
    }
}
