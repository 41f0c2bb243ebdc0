//! Tells which of the plan's nested blocks is which configured one, where they have no order.

use rustc_hash::FxHashMap;

use crate::provider::normalisation::{agrees, is_unset};
use crate::resolve::reconcile::candidates::{self, Candidates, MOST_COMPARED};
use crate::resolve::reconcile::configured::ConfiguredBlock;
use crate::resolve::reconcile::host::ReconcileHost;
use crate::value::{Unknown, Value};

/// For each of the plan's blocks, the configured one that is most like it. Those that say more
/// choose first.
pub(super) fn pair<'a>(
    host: &mut impl ReconcileHost<'a>,
    ours: &[&ConfiguredBlock<'a>],
    theirs: &[Value<'a>],
) -> Vec<Option<usize>> {
    if theirs.is_empty() {
        return Vec::new();
    }
    let values: Vec<_> = ours.iter().map(|configured| configured.to_value(host.arena())).collect();
    pair_objects(host, &values, theirs)
}

/// The same for the objects in a list.
pub(super) fn pair_objects<'a>(
    host: &mut impl ReconcileHost<'a>,
    ours: &[Value<'a>],
    theirs: &[Value<'a>],
) -> Vec<Option<usize>> {
    let mut partners = vec![None; theirs.len()];
    let mut views: Vec<_> = ours.iter().map(|it| as_plan_shows(host, *it)).enumerate().collect();
    views.sort_by_cached_key(|(_, view)| std::cmp::Reverse(likeness(*view, *view)));
    if theirs.len() > MOST_COMPARED {
        let mut candidates = Candidates::new(theirs);
        views.retain(|&(position, view)| {
            let alike = candidates.like(view, |at| partners.get(at) == Some(&None));
            !take_best(host, (position, view), (theirs, &alike), CONFLICT / 2, &mut partners)
        });
    }
    let all: Vec<_> = (0..theirs.len()).collect();
    // One that conflicts with every planned block waits, so that it takes none that another fits.
    for least in [CONFLICT / 2, i64::MIN] {
        views.retain(|view| !take_best(host, *view, (theirs, &all), least, &mut partners));
    }
    partners
}

/// Gives a configured block the first of the free candidates that are most like it, unless they
/// score under `least`.
fn take_best<'a>(
    host: &mut impl ReconcileHost<'a>,
    (position, view): (usize, Value<'a>),
    (theirs, candidates): (&[Value<'a>], &[usize]),
    least: i64,
    partners: &mut [Option<usize>],
) -> bool {
    // Comparing two blocks takes about as long as evaluating an expression for each member.
    if !host.charge(candidates.len() * (1 + view.summary().weight as usize / 16)) {
        return false;
    }
    let free = candidates.iter().filter(|at| partners[**at].is_none());
    let best = free.map(|&at| (likeness(view, theirs[at]), at)).rev().max_by_key(|it| it.0);
    let Some((_, at)) = best.filter(|(score, _)| *score >= least) else { return false };
    partners[at] = Some(position);
    true
}

pub(super) fn distinct<'a, 'd>(
    host: &mut impl ReconcileHost<'a>,
    ours: &'d [ConfiguredBlock<'a>],
    is_set: bool,
) -> Vec<&'d ConfiguredBlock<'a>> {
    if !is_set || ours.len() < 2 {
        return ours.iter().collect();
    }
    let mut by_hash = FxHashMap::<_, Vec<_>>::default();
    let is_new = |configured: &&ConfiguredBlock<'a>| {
        let value = configured.to_switched_value(host.arena());
        if value.summary().has_unknown {
            return true;
        }
        let seen = by_hash.entry(candidates::hash(value)).or_default();
        let is_new = host.charge(seen.len()) && !seen.contains(&value);
        if is_new {
            seen.push(value);
        }
        is_new
    };
    ours.iter().filter(is_new).collect()
}

/// A value as the plan would show it, unknown only in the parts that the plan lacks.
pub(crate) fn as_plan_shows<'a>(host: &mut impl ReconcileHost<'a>, value: Value<'a>) -> Value<'a> {
    match value {
        _ if value.is_known() => value,
        Value::Symbol(_) | Value::Unknown(_) => host.planned(value).unwrap_or(Unknown::AFTER_APPLY),
        _ => host.arena().map_members(value, |_, _, member| as_plan_shows(host, member)),
    }
}

/// High for each known part that agrees, a little low for what only the plan sets, very low for a
/// conflict.
fn likeness<'a>(ours: Value<'a>, theirs: Value<'a>) -> i64 {
    match (ours, theirs.revealed()) {
        (Value::Unknown(_), Value::Unknown(_)) => 20,
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) => -5,
        (Value::Object(object), theirs @ Value::Object(_)) => {
            let is_extra =
                |(key, it): &&(&str, Value<'a>)| ours.get(key).is_none() && !is_unset(*it);
            let extras: i64 = theirs.entries().iter().filter(is_extra).map(|_| 1).sum();
            object.entries.iter().map(|(key, it)| likeness(*it, theirs.member(key))).sum::<i64>()
                - extras
        }
        (
            Value::List(list) | Value::Set(list),
            theirs @ (Value::List(_) | Value::Set(_) | Value::Object(_)),
        ) => {
            let others = planned_blocks(&theirs);
            let best = |(position, item): (usize, &Value<'a>)| {
                if others.get(position) == Some(item) {
                    return likeness(*item, *item);
                }
                // A long list is compared by position alone, to keep this linear.
                let candidates =
                    others.iter().skip(if others.len() > 64 { position } else { 0 }).take(64);
                candidates.map(|other| likeness(*item, *other)).max().unwrap_or(CONFLICT)
            };
            list.items.iter().enumerate().map(best).sum::<i64>()
                - if list.items.len() == others.len() { 0 } else { 50 }
        }
        (_, theirs) if ours == theirs => 100,
        (_, theirs) if agrees(ours, theirs) => 90,
        _ => CONFLICT,
    }
}

const CONFLICT: i64 = -1_000_000;

/// A single block is planned as an object, and any other kind as a list.
pub(super) fn planned_blocks<'a, 'v>(planned: &'v Value<'a>) -> &'v [Value<'a>] {
    if let Value::Object(_) = planned { std::slice::from_ref(planned) } else { planned.items() }
}
