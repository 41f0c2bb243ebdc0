//! Makes Terraform forget exactly what is imported: by a `removed` block where a whole block can be
//! deleted, and otherwise by `state rm`.

use std::collections::BTreeMap;

use crate::deployment::{ConvertedInstances, Release};
use crate::passes::import::edits::{Edit, Kept};
use crate::plan::Plan;
use crate::value::InstanceId;

pub(super) fn release<'a>(plan: &Plan<'a>, imported: &ConvertedInstances) -> Release<'a> {
    let kept = Kept::new(plan, imported);
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for (id, _) in plan.managed().filter(|(id, _)| imported.contains(*id)) {
        blocks.entry(plan.address(id).without_keys()).or_default().push(id);
    }
    let (mut release, mut removed) = (Release::default(), Vec::new());
    for (block, instances) in blocks {
        match kept.edit(plan, &instances) {
            Edit::Delete(deleted) => {
                release.blocks_to_delete.insert(deleted.to_string());
                let lifecycle = "  lifecycle {\n    destroy = false\n  }";
                removed.push(format!("removed {{\n  from = {block}\n\n{lifecycle}\n}}\n"));
            }
            Edit::Undeclare { copies } => {
                release.modules_to_copy.extend(copies.iter().map(ToString::to_string));
                // Until a move is applied, the state has the old address.
                let in_state =
                    |id: &InstanceId| plan[*id].previous_address.unwrap_or(plan[*id].address);
                release.state_rm.extend(instances.iter().map(in_state));
            }
        }
    }
    Release { removed_blocks: removed.join("\n"), ..release }
}
