//! Passes a skip on to all that cannot do without the instance.

use crate::map::gap::Skip;
use crate::map::model::Model;
use crate::map::select;
use crate::map::settle::Settling;
use crate::report::SkipReason;
use crate::value::InstanceId;

impl Settling<'_, '_, '_> {
    pub(super) fn skip(&mut self, id: InstanceId, skip: Skip) {
        if self.cx[id].skip.is_none() {
            self.cx[id].skip = Some(skip);
            self.spread(id);
        }
    }

    /// Passes a skip on to folds and guarded parents, and queues all that read them.
    pub(super) fn spread(&mut self, first: InstanceId) {
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            self.redraft(id);
            self.redraft_readers(id);
            let cx = &*self.cx;
            let address = cx.plan[id].address;
            // Under import, a guard that is skipped stays in force.
            let is_guard = !cx.is_importing()
                && is_given_up(cx, id)
                && !cx[id].parents.is_empty()
                && cx[id].rule.is_some_and(|(_, rule)| select::is_guard_fold(cx, id, rule));
            let (affected, reason, what) = if is_guard {
                (
                    cx[id].parents.clone(),
                    SkipReason::ReferencesSkipped,
                    format!("Its guard {address} is skipped, and it is not emitted without."),
                )
            } else {
                let reason = cx[id].skip.as_ref().map(|skip| skip.reason).filter(|_| !is_given_up(cx, id));
                (
                    cx[id].folds.clone(),
                    reason.unwrap_or(SkipReason::FoldTargetMissing),
                    format!("It is a part of {address}, which is skipped."),
                )
            };
            if affected.is_empty() {
                continue;
            }
            let skip = Skip {
                reason,
                detail: what + &explain_cause(cx, Some(id)),
                cause: Some(first_cause(cx, id)),
            };
            for other in affected {
                if self.cx[other].skip.is_none() {
                    self.cx[other].skip = Some(skip.clone());
                    pending.push(other);
                }
            }
        }
    }
}

pub(super) fn first_cause(cx: &Model<'_, '_>, id: InstanceId) -> InstanceId {
    cx[id].skip.as_ref().and_then(|skip| skip.cause).unwrap_or(id)
}

/// A sentence on the first cause of a cascade, with a space before it.
pub(crate) fn explain_cause(cx: &Model<'_, '_>, skipped: Option<InstanceId>) -> String {
    let first = skipped.map(|id| first_cause(cx, id));
    let described = first.and_then(|id| {
        Some(format!(" The first cause is {}: {}", cx.plan[id].address, cx[id].skip.as_ref()?.detail))
    });
    described.unwrap_or_default()
}

/// Whether an instance is skipped because it cannot be converted, and not because it belongs elsewhere.
pub(crate) fn is_given_up(cx: &Model<'_, '_>, id: InstanceId) -> bool {
    cx[id].skip.as_ref().is_some_and(|skip| {
        !matches!(
            skip.reason,
            SkipReason::OtherRegion
                | SkipReason::OtherAccount
                | SkipReason::NotTargeted
                | SkipReason::NotImportable
        )
    })
}
