//! Passes a skip on to all that cannot do without the instance.

use crate::map::model::Model;
use crate::map::model::gap::Skip;
use crate::map::select;
use crate::map::settle::worklist::Worklist;
use crate::report::SkipReason;
use crate::value::InstanceId;

/// Skips an instance, unless it is skipped already.
pub(super) fn skip(work: &mut Worklist<'_, '_, '_>, id: InstanceId, skip: Skip) {
    if work.model[id].skip.is_none() {
        work.model[id].skip = Some(skip);
        spread(work, id);
    }
}

/// Passes a skip on to folds and guarded parents, and queues all that read them.
pub(super) fn spread(work: &mut Worklist<'_, '_, '_>, first: InstanceId) {
    let mut pending = vec![first];
    while let Some(id) = pending.pop() {
        work.redraft(id);
        work.redraft_readers(id);
        let is_guard = !work.resources_exist && is_lost_guard(work.model, id);
        let model = &mut *work.model;
        let affected = if is_guard { model[id].parents.clone() } else { model[id].folds.clone() };
        if affected.is_empty() {
            continue;
        }
        let skip = if is_guard { for_its_guard(model, id) } else { for_its_parent(model, id) };
        for other in affected {
            // Settling gives the stop before it reads the model again.
            if model.budget.check().is_err() {
                return;
            }
            if model[other].skip.is_none() {
                model[other].skip = Some(skip.clone());
                pending.push(other);
            }
        }
    }
}

fn is_lost_guard(model: &mut Model<'_, '_>, id: InstanceId) -> bool {
    let Some((_, rule)) = model[id].rule else { return false };
    model.placement(id).is_given_up()
        && !model[id].parents.is_empty()
        && model.read(|view| select::is_guard_fold(view, id, rule))
}

fn for_its_guard(model: &Model<'_, '_>, guard: InstanceId) -> Skip {
    let (address, cause) = (model.plan[guard].address, model.explain_cause(Some(guard)));
    Skip {
        reason: SkipReason::ReferencesSkipped,
        detail: format!("Its guard {address} is skipped, and it is not emitted without.{cause}"),
        cause: Some(model.first_cause(guard)),
    }
}

/// A fold lives where its parent does, if that is anywhere.
fn for_its_parent(model: &Model<'_, '_>, parent: InstanceId) -> Skip {
    let (address, cause) = (model.plan[parent].address, model.explain_cause(Some(parent)));
    let reason = match &model[parent].skip {
        Some(skip) if !model.placement(parent).is_given_up() => skip.reason,
        _ => SkipReason::FoldTargetMissing,
    };
    Skip {
        reason,
        detail: format!("It is a part of {address}, which is skipped.{cause}"),
        cause: Some(model.first_cause(parent)),
    }
}
