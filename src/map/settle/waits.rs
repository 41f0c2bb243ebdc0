//! Mends the waits that folding has put on a cycle, and reports those that cannot be mended.
//!
//! A bucket that holds its notification must wait for the queue's policy, which names the bucket.
//! With the bucket's name predicted, the policy can come first.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::catalog::waits::Need;
use crate::map::lower::Edge;
use crate::map::model::Model;
use crate::map::model::gap::{Loss, Place};
use crate::map::model::view::View;
use crate::map::order::{self, AwsWait, Declared, Dropped, Ordering};
use crate::map::placement;
use crate::map::settle::custom;
use crate::map::settle::failures::give_up;
use crate::map::settle::predictions::{self, Prediction};
use crate::map::settle::worklist::Worklist;
use crate::report::{Error, Warning, WarningCode};
use crate::value::InstanceId;

/// What to do about a wait that was dropped.
enum Remedy<'a> {
    Predict(Vec<Prediction<'a>>),
    /// The fold that needs the wait becomes a custom resource, which is free to wait.
    Unfold(InstanceId),
    GiveUp(Loss<'a>),
    Warn(Warning),
}

/// Gives the model its order. Returns `false` if drafts must first be made again.
pub(super) fn settle_order(work: &mut Worklist<'_, '_, '_>) -> Result<bool, Error> {
    let declared = Declared::new(work.model, &work.drafts);
    let ordering = order::order(work.model, &work.drafts, &declared)?;
    let mut remedies = Vec::new();
    for &dropped in &ordering.dropped {
        work.model.budget.check()?;
        remedies.extend(remedy(&View::new(work.model), &declared, &ordering, dropped));
    }

    let (mut warnings, mut losses, mut references) = (BTreeMap::new(), Vec::new(), Vec::new());
    let mut folds = Vec::new();
    for remedy in remedies {
        match remedy {
            Remedy::Predict(more) => references.extend(more),
            Remedy::Unfold(fold) => folds.push(fold),
            Remedy::GiveUp(loss) => losses.push(loss),
            Remedy::Warn(warning) => _ = warnings.insert(warning.detail.clone(), warning),
        }
    }
    if predictions::predict(work, &references) || custom::unfold(work, &folds) {
        return Ok(false);
    }
    if losses.is_empty() {
        work.model.warnings.extend(warnings.into_values());
        work.model.order = ordering.order;
        return Ok(true);
    }
    losses.dedup_by_key(|loss| loss.place);
    for loss in losses {
        if work.model.is_live(loss.place.member) {
            give_up(work, loss);
        }
    }
    Ok(false)
}

/// `None` if the wait is not needed after all.
fn remedy<'a>(
    view: &View<'a, '_>,
    declared: &Declared<'a, '_>,
    ordering: &Ordering<'a>,
    dropped: Dropped,
) -> Option<Remedy<'a>> {
    let (from, to, place) = match dropped {
        Dropped::Aws(wait) => (wait.from, wait.to, place_of(view, declared, wait)),
        Dropped::Written { from, to, member } => (from, to, Place::of(member)),
    };
    let (waiter, awaited) = (place.member, declared.instance(to));
    // Both exist, so there is nothing to wait for.
    if view.is_imported(waiter) && view.is_imported(awaited) {
        return None;
    }
    let is_needless = match dropped {
        Dropped::Aws(_) => comes_after(view, awaited, waiter),
        // Settings of one resource are put in order only to keep Terraform's calls apart.
        Dropped::Written { .. } => {
            declared.references(to).any(|(target, edge)| target == from && !edge.is_loose())
        }
    };
    let unfolding = match dropped {
        Dropped::Aws(_) => to_unfold(view, waiter, awaited).map(Remedy::Unfold),
        Dropped::Written { .. } => None,
    };
    // Two buckets that replicate to each other both come after the other.
    if is_needless {
        return unfolding;
    }
    let cycle = Cycle::new(view, declared, ordering, from, to);
    if let Some(references) = cycle.predictions {
        return Some(Remedy::Predict(references));
    }
    if unfolding.is_some() {
        return unfolding;
    }

    let [mine, theirs] = [waiter, awaited].map(|id| view.plan[id].address);
    let advice = predictions::advice(view, &cycle.references);
    Some(match dropped {
        Dropped::Aws(AwsWait { need: Need::Must, .. })
            if !view[waiter].parents.is_empty()
                && !view[waiter].dropped.contains(&place.argument) =>
        {
            Remedy::GiveUp(Loss {
                place,
                gap: predictions::cycle_gap(view, "waits for", awaited, &cycle.references),
            })
        }
        Dropped::Aws(AwsWait { title, .. }) => Remedy::Warn(
            Warning::new(
                WarningCode::WaitDropped,
                format!(
                    "{mine} should {title}, but in CloudFormation {theirs} has to be made after \
                 it{advice}. If AWS needs that one first, the stack fails."
                ),
            )
            .about(mine),
        ),
        Dropped::Written { .. } => Remedy::Warn(Warning::new(
            WarningCode::BehaviourDiffers,
            format!(
                "{mine}: its `depends_on` for {theirs} is left out, as in CloudFormation that one \
                 has to be made after it{advice}."
            ),
        )),
    })
}

/// The fold that needs a wait, if it can be a custom resource.
fn to_unfold(view: &View<'_, '_>, waiter: InstanceId, awaited: InstanceId) -> Option<InstanceId> {
    let mut folds = std::iter::once(waiter).chain(view[waiter].folds.iter().copied());
    folds.find(|&fold| {
        let is_after = || {
            let needed = placement::dependencies(view, fold);
            fold == waiter || needed.into_iter().any(|it| view.carrier(it) == awaited)
        };
        view.is_live(fold) && custom::unfolded(view, fold).is_some() && is_after()
    })
}

/// The argument that names what a wait is about, which may be a fold's.
fn place_of<'a>(model: &Model<'a, '_>, declared: &Declared<'a, '_>, wait: AwsWait) -> Place<'a> {
    let naming_it = declared.references(wait.from).filter(|(to, _)| Some(*to) == wait.about);
    let is_folds = |place: &Place<'_>| !model[place.member].parents.is_empty();
    let place = naming_it.map(|(_, edge)| edge.place).max_by_key(is_folds);
    place.unwrap_or(declared.resources[wait.from].place)
}

/// Whether Terraform too makes an instance, or a part of it, after the other. Then the other does
/// not need it.
fn comes_after(model: &Model<'_, '_>, later: InstanceId, earlier: InstanceId) -> bool {
    let mut pending = model[later].folds.clone();
    pending.push(later);
    let mut seen = FxHashSet::default();
    while let Some(id) = pending.pop() {
        if id == earlier {
            return true;
        }
        pending
            .extend(placement::dependencies(model, id).into_iter().filter(|it| seen.insert(*it)));
    }
    false
}

/// The ways by which an awaited resource needs the one that should wait for it.
struct Cycle<'a> {
    references: Vec<Edge<'a>>,
    /// Those that would end every such way, if any would.
    predictions: Option<Vec<Prediction<'a>>>,
}

impl<'a> Cycle<'a> {
    fn new(
        view: &View<'a, '_>,
        declared: &Declared<'a, '_>,
        ordering: &Ordering<'a>,
        waiter: usize,
        awaited: usize,
    ) -> Self {
        let needed = reached(awaited, |from| ordering.needs[from].to_vec());
        let mut needed_by = vec![Vec::new(); ordering.needs.len()];
        for &from in &needed {
            ordering.needs[from].iter().for_each(|to| needed_by[*to].push(from));
        }
        let on_cycle = reached(waiter, |to| needed_by[to].clone());
        let references_of =
            |from| declared.references(from).filter(|(to, _)| on_cycle.contains(to));
        let references: Vec<_> =
            on_cycle.iter().flat_map(|from| references_of(*from)).map(|(_, edge)| *edge).collect();

        let possible: FxHashSet<_> = predictions::possible(view, &references).collect();
        let can_go = |edge: &Edge<'a>| possible.contains(&predictions::of(edge));
        let still_needed = reached(awaited, |from| {
            let firm =
                ordering.needs[from].iter().filter(|to| ordering.firm.contains(&(from, **to)));
            let read = references_of(from).filter(|(_, edge)| !can_go(edge)).map(|(to, _)| to);
            read.chain(firm.copied()).collect()
        });
        let leaving = still_needed.iter().flat_map(|from| references_of(*from));
        let chosen: Vec<_> = leaving
            .filter(|(to, _)| !still_needed.contains(to))
            .map(|(_, edge)| predictions::of(edge))
            .collect();
        let is_ended = !chosen.is_empty() && !still_needed.contains(&waiter);
        Self { references, predictions: if is_ended { Some(chosen) } else { None } }
    }
}

/// A node and all that it leads to.
fn reached(start: usize, next: impl Fn(usize) -> Vec<usize>) -> BTreeSet<usize> {
    let (mut pending, mut seen) = (vec![start], BTreeSet::from([start]));
    while let Some(node) = pending.pop() {
        pending.extend(next(node).into_iter().filter(|it| seen.insert(*it)));
    }
    seen
}
