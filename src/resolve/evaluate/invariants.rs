//! Evaluates once a costly expression that is the same for each instance, or each turn of a loop.
//!
//! In `element(aws_subnet.a[*].id, count.index)` each of n instances would make the list of n IDs
//! again. An expression that was seen to read no `count`, `each` or loop variable from outside it is
//! remembered with what it used up, as a thunk is.

use crate::eval::environment::Environment;
use crate::eval::host::Outcome;
use crate::eval::traversal;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::memo::{Invariant, InvariantKey, Usage};
use crate::source::hcl::{Expr, Node, Step};

/// Anything cheaper is not worth its entry.
const FEWEST_STEPS: usize = 64;

pub(super) fn eval_once<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    expr: &Expr<'a>,
    eval: impl FnOnce(&mut Evaluator<'a, 'e>, &Expr<'a>) -> Outcome<'a>,
) -> Outcome<'a> {
    let Some(key) = key_of(evaluator, expr) else { return eval(evaluator, expr) };
    // The list of `aws_subnet.a.*.id[count.index]` is no expression by itself.
    if let Node::Reference(root, steps) = expr.node
        && let Some(splat) = steps.iter().position(|step| matches!(step, Step::Splat(_)))
        && let Some((list, rest @ [_, ..])) = steps.split_at_checked(splat + 1)
        && !evaluator.inputs.portable
    {
        let list = evaluator.eval(&Expr { node: Node::Reference(root, list), at: expr.at })?;
        return traversal::traverse(evaluator, list, rest);
    }
    if let Some(known) = evaluator.memo.invariants.get(&key) {
        if !known.usages.is_empty() {
            evaluator.memo.usages.push(Usage::Shared(known.usages));
        }
        evaluator.progress.has_met_unknown |= known.has_met_unknown;
        return Ok(known.value);
    }

    let (steps, start) = (evaluator.memo.steps, evaluator.memo.usages.len());
    let outer_read = std::mem::take(&mut evaluator.progress.outermost_read);
    let outer_unknown = std::mem::take(&mut evaluator.progress.has_met_unknown);
    let outcome = eval(evaluator, expr);
    let progress = &mut evaluator.progress;
    let is_invariant = progress.outermost_read.is_none_or(|depth| depth > progress.bindings.len());
    let has_met_unknown = progress.has_met_unknown;
    progress.has_met_unknown |= outer_unknown;
    if let Some(depth) = outer_read {
        progress.note_read(depth);
    }

    if let Ok(value) = outcome
        && is_invariant
        && evaluator.memo.steps - steps >= FEWEST_STEPS
        && !evaluator.memo.is_halted()
        && evaluator.lifting.assumptions.are_none()
    {
        let usages = evaluator.arena.slice(evaluator.memo.usages.get(start..).unwrap_or_default());
        evaluator.memo.invariants.insert(key, Invariant { value, usages, has_met_unknown });
    }
    outcome
}

/// `None` for an expression that is evaluated once anyway, or that goes through no collection.
fn key_of<'a>(evaluator: &Evaluator<'a, '_>, expr: &Expr<'a>) -> Option<InvariantKey> {
    let has_splat = |steps: &[Step<'a>]| steps.iter().any(|step| matches!(step, Step::Splat(_)));
    // An `Expr` may be a copy on the stack, but what it points to is in the arena.
    let node = match expr.node {
        Node::Call(call) => (std::ptr::from_ref(call).addr(), 0),
        Node::For(source) => (std::ptr::from_ref(source).addr(), 0),
        Node::Reference(_, steps) | Node::Traversal(_, steps) if has_splat(steps) => {
            (steps.as_ptr().addr(), steps.len())
        }
        _ => return None,
    };
    let progress = &evaluator.progress;
    let is_repeated = evaluator.scope.each.is_some_and(|(_, key)| !key.is_null())
        || progress.bindings.len() > progress.first_binding;
    if !is_repeated || !evaluator.lifting.assumptions.are_none() {
        return None;
    }
    Some(InvariantKey { frame: evaluator.scope.frame?.id, node, is_in_try: progress.is_in_try })
}
