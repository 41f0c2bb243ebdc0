//! Which instances `target` and `exclude` leave in the stack.

use crate::address::Address;
use crate::plan::Plan;
use crate::report::{Warning, WarningCode};
use crate::request::Options;
use crate::value::InstanceId;

/// How instances hang together, which is known only once each has its rule.
pub(crate) trait Neighbours {
    /// What is folded into the instance, and so is excluded with it.
    fn parts(&self, id: InstanceId) -> &[InstanceId];
    /// What a target brings with it.
    fn needs(&self, id: InstanceId) -> Vec<InstanceId>;
}

pub(crate) struct Targets {
    /// By `InstanceId`.
    is_wanted: Vec<bool>,
    is_excluded: Vec<bool>,
    /// Of addresses that match nothing.
    pub(crate) warnings: Vec<Warning>,
}

impl Targets {
    pub(crate) fn new(plan: &Plan<'_>, options: &Options, neighbours: &impl Neighbours) -> Self {
        let mut warnings = Vec::new();
        let mut is_excluded = vec![false; plan.instance_count()];
        for id in matching(plan, "exclude", &options.exclude, &mut warnings) {
            is_excluded[id.0] = true;
            for part in neighbours.parts(id) {
                is_excluded[part.0] = true;
            }
        }
        let mut is_wanted = vec![options.target.is_empty(); plan.instance_count()];
        let mut pending = matching(plan, "target", &options.target, &mut warnings);
        while let Some(id) = pending.pop() {
            if !is_excluded[id.0] && !is_wanted[id.0] {
                is_wanted[id.0] = true;
                pending.extend(neighbours.needs(id));
            }
        }
        Self { is_wanted, is_excluded, warnings }
    }

    /// Why an instance is left out, if it is.
    pub(crate) fn left_out(&self, id: InstanceId) -> Option<&'static str> {
        if self.is_excluded[id.0] {
            Some("`exclude` leaves it out.")
        } else if self.is_wanted[id.0] {
            None
        } else {
            Some("No `target` names it or needs it.")
        }
    }
}

fn matching(
    plan: &Plan<'_>,
    option: &str,
    addresses: &[String],
    warnings: &mut Vec<Warning>,
) -> Vec<InstanceId> {
    let mut found = Vec::new();
    for address in addresses.iter().filter_map(|text| Address::parse(text)) {
        let before = found.len();
        let all = plan.instances().map(|(id, _)| id);
        found.extend(all.filter(|id| address.contains(&plan.address(*id))));
        if found.len() == before {
            let detail = format!(
                "`{option}={address}` matches nothing in the plan. Check its spelling and its \
                 quotes."
            );
            warnings.push(Warning::new(WarningCode::TargetUnmatched, detail));
        }
    }
    found
}
