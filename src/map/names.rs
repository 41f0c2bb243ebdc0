//! Gives each converted instance its logical ID. One that changes replaces a live resource, so
//! nothing here may ever change its result.


use crate::deployment::names::{collision, of_address};
use crate::map::content_hash::content_hash;
use crate::map::model::Model;
use crate::report::Error;
use crate::value::InstanceId;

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
            if cx[id].rule.is_some_and(|(_, rule)| rule.lines.index().is_hashed) {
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
