//! Makes Terraform forget exactly what was imported, and says what that leaves behind.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::address::Mode;
use crate::map::model::Model;
use crate::map::placement;
use crate::passes::import::edits::{Edit, Kept};
use crate::report::{Report, Warning, WarningCode};
use crate::value::InstanceId;

/// A warning names this many things, and counts the rest.
const MOST_NAMED: usize = 5;

/// How Terraform lets go of what is imported.
#[derive(Default, Serialize)]
pub(crate) struct Release<'a> {
    pub(crate) removed_blocks: String,
    /// The addresses that only `state rm` can release.
    pub(crate) state_rm: Vec<&'a str>,
    /// The `resource` blocks and `module` calls to delete, so that the `removed` blocks apply.
    pub(crate) blocks_to_delete: BTreeSet<String>,
    /// The calls that keep some resources and lose others, and whose modules others may use.
    pub(crate) modules_to_copy: BTreeSet<String>,
}

pub(super) fn release<'a>(cx: &Model<'a, '_>) -> Release<'a> {
    let kept = Kept::new(cx);
    let mut blocks = BTreeMap::<_, Vec<_>>::new();
    for (id, _) in cx.plan.managed().filter(|(id, _)| cx.is_live(*id)) {
        blocks.entry(cx.plan.address(id).without_keys()).or_default().push(id);
    }
    let (mut release, mut removed) = (Release::default(), Vec::new());
    for (block, instances) in blocks {
        match kept.edit(cx.plan, &instances) {
            Edit::Delete(deleted) => {
                release.blocks_to_delete.insert(deleted.to_string());
                removed.push(format!(
                    "removed {{\n  from = {block}\n\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
                ));
            }
            Edit::Undeclare { copies } => {
                release.modules_to_copy.extend(copies.iter().map(ToString::to_string));
                // Until a move is applied, the state has the old address.
                let in_state =
                    |id: &InstanceId| cx.plan[*id].previous_address.unwrap_or(cx.plan[*id].address);
                release.state_rm.extend(instances.iter().map(in_state));
            }
        }
    }
    Release { removed_blocks: removed.join("\n"), ..release }
}

pub(super) fn warnings(cx: &Model<'_, '_>, report: &Report) -> Vec<Warning> {
    let mut lost = BTreeMap::<_, Vec<_>>::new();
    for entry in report.lost.iter().filter(|entry| !entry.harmless) {
        lost.entry(entry.address.as_str()).or_default().push(format!("`{}`", entry.attribute));
    }
    let mut warnings = Vec::new();
    for (id, instance) in cx.plan.managed() {
        let address = instance.address;
        if cx.is_live(id) {
            let kept = cx[id].folds.iter().filter(|fold| !cx.is_live(**fold) && cx.plan[**fold].is_applied());
            let kept = kept.filter(|fold| !crate::map::import::is_upload(cx, **fold));
            let kept = kept.map(|fold| format!("what {} sets", cx.plan[*fold].address));
            let missing: Vec<_> = lost.remove(address).into_iter().flatten().chain(kept).collect();
            warnings.extend(some(&missing).map(|missing| {
                let detail = format!("{address} is released, and its template lacks {missing}. The import changes nothing, but a later update can reset that. Check it after each update, or `exclude` the resource.");
                Warning::new(WarningCode::ReleasedWithLoss, detail)
            }));
        } else {
            warnings.extend(still_referenced(cx, address, placement::dependencies(cx, id)));
        }
    }
    let mut read = Vec::new();
    cx.outputs.iter().for_each(|(_, value)| placement::collect_instances(*value, &mut read));
    warnings.extend(still_referenced(cx, "An output of the root module", read));
    warnings
}

fn still_referenced(cx: &Model<'_, '_>, subject: &str, mut pending: Vec<InstanceId>) -> Option<Warning> {
    let mut seen = BTreeSet::new();
    while let Some(id) = pending.pop() {
        if seen.insert(id) && cx.plan[id].resource.mode == Mode::Data {
            pending.extend(placement::dependencies(cx, id));
        }
    }
    let released = seen.into_iter().filter(|id| cx.is_live(*id)).map(|id| cx.plan[id].address.to_owned());
    let detail = format!(
        "{subject} stays with Terraform, and refers to what is released: {}. Replace each reference with a data source or the value itself.",
        some(&released.collect::<Vec<_>>())?
    );
    Some(Warning::new(WarningCode::ReleasedStillReferenced, detail))
}

fn some(names: &[String]) -> Option<String> {
    let (shown, rest) = names.split_at(names.len().min(MOST_NAMED));
    let rest = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    (!shown.is_empty()).then(|| shown.join(", ") + &rest)
}
