//! Evaluates each named value once, when it is first read, on a stack of bounded depth.
//!
//! Values read each other in any order that the configuration likes. That recursion passes through
//! [`Compute`], so that the code which reads a value does not import the code which makes it.

use crate::eval::environment::HALTED;
use crate::eval::host::Host;
use crate::report::Error;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::frames::ModuleScope;
use crate::resolve::evaluate::memo::{Halt, Thunk, Usage};
use crate::value::{Cause, Unknown, Value};

pub(super) trait Compute<'a, 'e> {
    /// Works out the value of a thunk, in an empty scope.
    fn compute(&mut self, thunk: Thunk<'a, 'e>) -> Value<'a>;
}

/// Evaluates a thunk from an empty stack. A long chain is cut into lengths that fit on it.
pub(super) fn drive<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    thunk: Thunk<'a, 'e>,
) -> Result<Value<'a>, Error> {
    let mut waiting = Vec::new();
    let mut current = thunk;
    loop {
        evaluator.memo.usages.clear();
        let value = force(evaluator, current);
        match evaluator.memo.halt.take() {
            Some(Halt::Failed(error)) => return Err(error),
            Some(Halt::Deferred(first)) => {
                evaluator.memo.thunks.insert(current.key(), (CIRCULAR, &[]));
                waiting.push(std::mem::replace(&mut current, first));
            }
            None => {
                let Some(next) = waiting.pop() else { return Ok(value) };
                evaluator.memo.thunks.remove(&next.key());
                current = next;
            }
        }
    }
}

/// The value of a thunk. What it used up is added to what its reader has.
pub(super) fn force<'a, 'e>(evaluator: &mut Evaluator<'a, 'e>, thunk: Thunk<'a, 'e>) -> Value<'a> {
    let known = evaluator.memo.thunks.get(&thunk.key()).copied();
    let Some((value, usages)) = known.or_else(|| fill(evaluator, thunk)) else { return HALTED };
    if !usages.is_empty() {
        evaluator.memo.usages.push(Usage::Shared(usages));
    }
    value
}

fn fill<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    thunk: Thunk<'a, 'e>,
) -> Option<(Value<'a>, &'a [Usage<'a>])> {
    if !evaluator.charge(1) {
        return None;
    }
    if evaluator.memo.depth > evaluator.inputs.limits.max_eval_depth / 2 {
        evaluator.memo.halt = Some(Halt::Deferred(thunk));
        return None;
    }
    evaluator.memo.thunks.insert(thunk.key(), (CIRCULAR, &[]));
    let start = evaluator.memo.usages.len();
    evaluator.memo.depth += 1;
    // What the reader assumes is not to be remembered with the value.
    let assumptions = std::mem::take(&mut evaluator.lifting.assumptions);
    let was_in_try = std::mem::take(&mut evaluator.progress.is_in_try);
    let has_met_unknown = evaluator.progress.has_met_unknown;
    let outermost_read = evaluator.progress.outermost_read;
    let value = evaluator.within(ModuleScope::default(), |evaluator| evaluator.compute(thunk));
    evaluator.lifting.assumptions = assumptions;
    evaluator.progress.is_in_try = was_in_try;
    evaluator.progress.has_met_unknown = has_met_unknown;
    evaluator.progress.outermost_read = outermost_read;
    evaluator.memo.depth -= 1;
    let usages = match evaluator.memo.usages.get(start..).unwrap_or_default() {
        [] => &[],
        [Usage::Shared(only)] => *only,
        several => evaluator.arena.slice(several),
    };
    evaluator.memo.usages.truncate(start);
    if evaluator.memo.is_halted() {
        evaluator.memo.thunks.remove(&thunk.key());
        return None;
    }
    evaluator.memo.thunks.insert(thunk.key(), (value, usages));
    Some((value, usages))
}

const CIRCULAR: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "it depends on itself",
    site: None,
});
