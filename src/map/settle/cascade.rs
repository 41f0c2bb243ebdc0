//! Passes a skip on to all that cannot do without the instance.

use crate::map::gap::Skip;
use crate::map::model::Model;
use crate::map::select;
use crate::map::settle::worklist::Worklist;
use crate::report::SkipReason;
use crate::value::InstanceId;

/// Skips an instance, unless it is skipped already.
pub(super) fn skip(work: &mut Worklist<'_, '_, '_>, id: InstanceId, skip: Skip) {
    if work.cx[id].skip.is_none() {
        work.cx[id].skip = Some(skip);
        spread(work, id);
    }
}

/// Passes a skip on to folds and guarded parents, and queues all that read them.
pub(super) fn spread(work: &mut Worklist<'_, '_, '_>, first: InstanceId) {
    let mut pending = vec![first];
    while let Some(id) = pending.pop() {
        work.redraft(id);
        work.redraft_readers(id);
        let is_guard = !work.resources_exist && is_lost_guard(work.cx, id);
        let cx = &mut *work.cx;
        let affected = if is_guard { cx[id].parents.clone() } else { cx[id].folds.clone() };
        if affected.is_empty() {
            continue;
        }
        let skip = if is_guard { for_its_guard(cx, id) } else { for_its_parent(cx, id) };
        for other in affected {
            if cx[other].skip.is_none() {
                cx[other].skip = Some(skip.clone());
                pending.push(other);
            }
        }
    }
}

fn is_lost_guard(cx: &mut Model<'_, '_>, id: InstanceId) -> bool {
    let Some((_, rule)) = cx[id].rule else { return false };
    cx.placement(id).is_given_up()
        && !cx[id].parents.is_empty()
        && cx.read(|view| select::is_guard_fold(view, id, rule))
}

fn for_its_guard(cx: &Model<'_, '_>, guard: InstanceId) -> Skip {
    let (address, cause) = (cx.plan[guard].address, cx.explain_cause(Some(guard)));
    Skip {
        reason: SkipReason::ReferencesSkipped,
        detail: format!("Its guard {address} is skipped, and it is not emitted without.{cause}"),
        cause: Some(cx.first_cause(guard)),
    }
}

/// A fold lives where its parent does, if that is anywhere.
fn for_its_parent(cx: &Model<'_, '_>, parent: InstanceId) -> Skip {
    let (address, cause) = (cx.plan[parent].address, cx.explain_cause(Some(parent)));
    let reason = match &cx[parent].skip {
        Some(skip) if !cx.placement(parent).is_given_up() => skip.reason,
        _ => SkipReason::FoldTargetMissing,
    };
    Skip {
        reason,
        detail: format!("It is a part of {address}, which is skipped.{cause}"),
        cause: Some(cx.first_cause(parent)),
    }
}
