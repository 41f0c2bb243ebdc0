//! Runs an `await` line: an edge to each resource that names the same thing.

use crate::catalog::rule::AwaitLine;
use crate::map::draft::losses::is_carried;
use crate::map::draft::result::{Draft, Severity};
use crate::map::formula::FormulaEvaluator;
use crate::map::links;
use crate::map::lower::{Edge, EdgeKind, readings};
use crate::map::scope::Scope;
use crate::map::view::View;

/// `from` is the logical ID of the resource that waits.
pub(super) fn wait<'a>(
    cx: &View<'a, '_>,
    draft: &mut Draft<'a>,
    from: &'a str,
    line: &AwaitLine,
    scope: &Scope<'a, '_>,
) {
    let id = scope.place.member;
    let mut evaluator = FormulaEvaluator::new(cx, scope);
    let Some(mine) = evaluator.operand(&line.mine) else { return };
    if !evaluator.used.iter().all(|found| is_carried(cx, *found, scope)) {
        return;
    }
    let place = evaluator.used.first().map_or(scope.place, |found| found.place(cx.arena));
    let named = mine.as_items().unwrap_or(std::slice::from_ref(&mine));
    let keys: Vec<_> = named.iter().flat_map(|it| links::keys_of(cx, *it)).collect();
    let mut awaited = links::matching(cx, line.type_name, line.theirs, &keys);
    awaited.retain(|other| *other != id);

    // AWS checks a notification against its permission, so a wait in a fold's block must stay.
    let may_drop = cx[id].parents.is_empty() || scope.is_top();
    let mut waits_for_any = false;
    for &target in &awaited {
        draft.effects.reads.push((id, target));
        if cx.is_live(target) {
            let to = cx[cx.carrier(target)].logical_id;
            draft.effects.edges.push(Edge { from, to, target, place, kind: EdgeKind::Await { may_drop } });
            waits_for_any = true;
        }
    }
    let is_required = line.is_required || !may_drop;
    if is_required
        && !waits_for_any
        && !cx.is_importing()
        && let Some(&skipped) = awaited.iter().find(|other| cx.placement(**other).is_given_up())
    {
        draft.fail(place, readings::refers_to_skipped(cx, skipped), Severity::Shape);
    }
}
