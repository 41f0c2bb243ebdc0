//! What a custom resource would do for an instance.
//!
//! Where they may be used, a fold that nothing else gets off a cycle becomes one. Where they may
//! not, each skip and loss that one would mend says so. That is found by a trial draft, which leaves
//! no trace.

use bump_scope::Bump;
use rustc_hash::FxHashSet;

use crate::map::draft::{self, Draft, Severity};
use crate::map::model::Model;
use crate::map::model::gap::Loss;
use crate::map::model::view::View;
use crate::map::select::{self, Selection};
use crate::map::settle::failures;
use crate::map::settle::worklist::{Drafts, Worklist};
use crate::report::{LossReason, SkipReason};
use crate::schema::custom;
use crate::value::InstanceId;

const WOULD_HELP: &str = " With `custom_resources=true`, a custom resource carries it.";
const NOT_IMPORTABLE: &str =
    " A custom resource would carry it in a new stack, but CloudFormation cannot import one.";
/// How long a chain of skipped instances is followed, in which each reads the one before.
const LONGEST_CHAIN: usize = 4;

/// A fold's next rule, if that makes it a custom resource.
pub(super) fn unfolded(view: &View<'_, '_>, fold: InstanceId) -> Option<Selection> {
    if !view.has_custom_resources || view[fold].parents.is_empty() {
        return None;
    }
    let (position, _) = view[fold].rule?;
    let selection = select::choose(view, fold, position + 1).ok()?;
    let is_custom = selection.rule.1.when.needs_custom() && selection.parents.is_empty();
    if is_custom { Some(selection) } else { None }
}

/// Makes custom resources of those of the folds that can be. Returns whether there was any.
pub(super) fn unfold(work: &mut Worklist<'_, '_, '_>, folds: &[InstanceId]) -> bool {
    let mut is_done = false;
    for &id in folds {
        let Some(selection) = work.model.read(|view| unfolded(view, id)) else { continue };
        work.redraft(id);
        select::adopt(work.model, id, selection);
        work.redraft(id);
        work.redraft_readers(id);
        is_done = true;
    }
    is_done
}

/// Adds to the detail of each skip and loss that a custom resource would mend.
pub(super) fn advise<'a>(model: &mut Model<'a, '_>, drafts: &mut Drafts<'a>) {
    let advice = match (model.options.custom_resources, model.is_importing()) {
        (false, false) => WOULD_HELP,
        (true, true) => NOT_IMPORTABLE,
        _ => return,
    };
    let plan = model.plan;
    let mut skipped = Vec::new();
    for (id, instance) in plan.managed() {
        if !instance.is_aws() || !model[id].entry.is_some_and(|entry| entry.uses_custom) {
            continue;
        }
        match model[id].skip.as_ref().map(|skip| skip.reason) {
            None => advise_on_losses(model, drafts, id, advice),
            Some(
                SkipReason::NoEquivalent
                | SkipReason::Refused
                | SkipReason::FoldTargetMissing
                | SkipReason::UnresolvedRequired,
            ) => skipped.push(id),
            Some(_) => {}
        }
    }
    let mut mended = FxHashSet::default();
    for _ in 0..LONGEST_CHAIN {
        let before = mended.len();
        for &id in &skipped {
            if !mended.contains(&id) && trial(model, id, &mended).is_some() {
                mended.insert(id);
                model[id].skip.iter_mut().for_each(|skip| skip.detail.push_str(advice));
            }
        }
        if mended.len() == before {
            break;
        }
    }
}

fn advise_on_losses<'a>(
    model: &mut Model<'a, '_>,
    drafts: &mut Drafts<'a>,
    id: InstanceId,
    advice: &str,
) {
    let Some(Some(draft)) = drafts.get_mut(model.carrier(id).0) else { return };
    let is_own = |it: &Loss<'a>| it.place.member == id && it.gap.reason == LossReason::NoProperty;
    if !draft.losses.iter().any(is_own) {
        return;
    }
    let Some(tried) = trial(model, id, &FxHashSet::default()) else { return };
    for loss in draft.losses.iter_mut().filter(|loss| is_own(loss)) {
        let has_failed = tried.failures.iter().any(|it| it.place.argument == loss.place.argument);
        if !has_failed && !tried.losses.iter().any(|it| it.place == loss.place) {
            loss.gap.detail.push_str(advice);
        }
    }
}

/// The draft that would hold an instance if custom resources could be used, unless it would be
/// skipped even then. It may read the instances in `mended`.
fn trial<'a>(
    model: &mut Model<'a, '_>,
    id: InstanceId,
    mended: &FxHashSet<InstanceId>,
) -> Option<Draft<'a>> {
    let view = View::with_custom_resources(model);
    let mut selection = select::choose(&view, id, 0).ok()?;
    let is_same_rule = model[id].rule.is_some_and(|(position, _)| position == selection.rule.0);
    // A fold that is on a cycle is skipped, though its draft has no fault.
    if is_same_rule
        && model[id].skip.is_some()
        && let Some(next) = unfolded(&view, id)
    {
        selection = next;
    }
    drop(view);
    if selection.parents.iter().any(|parent| !model.is_live(*parent)) {
        return None;
    }

    let (rule, parents, skip) = (model[id].rule, model[id].parents.clone(), model[id].skip.take());
    select::adopt(model, id, selection);
    let view = View::with_custom_resources(model);
    let draft = draft::draft(&view, &Bump::new(), view.carrier(id));
    let is_skipped = draft.failures.iter().any(|failure| {
        let loss = Loss { place: failure.place, gap: failure.gap.clone() };
        let is_fatal = matches!(failure.severity, Severity::Fatal(_))
            || failures::skip_for(&view, &loss).is_some();
        is_fatal && !failure.gap.cause.is_some_and(|cause| mended.contains(&cause))
    });
    // A skip for another cause, such as a duplicate, is not shown by a draft.
    let mut own = draft.resources.iter().filter(|it| it.place.member == id);
    let has_custom = own.any(|it| custom::get(it.resource.name).is_some());
    drop(view);

    select::detach(model, id);
    if let Some(rule) = rule {
        select::adopt(model, id, Selection { rule, parents });
    }
    (model[id].rule, model[id].skip) = (rule, skip);
    if has_custom && !is_skipped { Some(draft) } else { None }
}
