//! Warns of what a release leaves behind: settings that the template lacks, and references from
//! what stays with Terraform to what goes.

use std::collections::{BTreeMap, BTreeSet};

use crate::address::Mode;
use crate::deployment::{ConvertedInstances, Existing};
use crate::plan::Plan;
use crate::report::{Lost, Warning, WarningCode};
use crate::value::InstanceId;

/// A warning names this many things, and counts the rest.
const MOST_NAMED: usize = 5;

pub(super) fn warnings(
    plan: &Plan<'_>,
    imported: &ConvertedInstances,
    existing: &Existing<'_>,
    lost: &[Lost],
) -> Vec<Warning> {
    let mut lost_by_address = BTreeMap::<_, Vec<_>>::new();
    for entry in lost.iter().filter(|entry| !entry.harmless) {
        let attribute = format!("`{}`", entry.attribute);
        lost_by_address.entry(entry.address.as_str()).or_default().push(attribute);
    }
    let check_references = |subject: &str, dependencies: &[InstanceId]| {
        let reached = through_data_sources(plan, existing, dependencies).into_iter();
        let released: Vec<_> =
            reached.filter(|id| imported.contains(*id)).map(|id| plan[id].address).collect();
        still_referenced(subject, &released)
    };

    let mut warnings = Vec::new();
    for (id, instance) in plan.managed() {
        if imported.contains(id) {
            let mut missing = lost_by_address.remove(instance.address).unwrap_or_default();
            for &fold in existing.folds_left.get(&id).into_iter().flatten() {
                missing.push(format!("what {} sets", plan[fold].address));
            }
            warnings.extend(released_with_loss(instance.address, &missing));
        } else if let Some(dependencies) = existing.dependencies.get(&id) {
            warnings.extend(check_references(instance.address, dependencies));
        }
    }
    warnings.extend(check_references("An output of the root module", &existing.read_by_outputs));
    warnings
}

/// Some instances, and all that the data sources among them depend on.
fn through_data_sources(
    plan: &Plan<'_>,
    existing: &Existing<'_>,
    first: &[InstanceId],
) -> BTreeSet<InstanceId> {
    let (mut pending, mut seen) = (first.to_vec(), BTreeSet::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) && plan[id].resource.mode == Mode::Data {
            pending.extend(existing.dependencies.get(&id).into_iter().flatten());
        }
    }
    seen
}

fn released_with_loss(address: &str, missing: &[String]) -> Option<Warning> {
    let missing = short_list(missing)?;
    let detail = format!(
        "{address} is released, and its template lacks {missing}. The import changes nothing, but \
         a later update can reset that. Check it after each update, or `exclude` the resource."
    );
    Some(Warning::new(WarningCode::ReleasedWithLoss, detail))
}

fn still_referenced(subject: &str, released: &[&str]) -> Option<Warning> {
    let released = short_list(released)?;
    let detail = format!(
        "{subject} stays with Terraform, and refers to what is released: {released}. Replace each \
         reference with a data source or the value itself."
    );
    Some(Warning::new(WarningCode::ReleasedStillReferenced, detail))
}

/// `None` if there are no names.
fn short_list(names: &[impl std::borrow::Borrow<str>]) -> Option<String> {
    match names.split_at(names.len().min(MOST_NAMED)) {
        ([], _) => None,
        (shown, []) => Some(shown.join(", ")),
        (shown, rest) => Some(format!("{} and {} more", shown.join(", "), rest.len())),
    }
}
