//! Under `portable`, the blocks that a variable switches on and off.

use crate::address::Mode;
use crate::plan::ModuleId;
use crate::report::Error;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::frames::ModuleFrame;
use crate::resolve::evaluate::memo::Thunk;
use crate::resolve::evaluate::{lazy, modules, usages};
use crate::resolve::lift::{choice, conditions};
use crate::source::{Declaration, Name};
use crate::value::Value;

/// Whether a block has its instances, for an expression that reads them.
pub(super) fn is_switched_on<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    block: &'e Declaration<'a>,
) -> bool {
    switch_of(evaluator, frame, block).is_none_or(|it| {
        choice::decide(evaluator, it, "it switches off a block that is read regardless")
    })
}

/// The condition that switches a block on, if there is one.
pub(super) fn switch_of<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    block: &'e Declaration<'a>,
) -> Option<Value<'a>> {
    if !evaluator.inputs.portable || !matches!(block.name, Name::Resource(_) | Name::Call(_)) {
        return None;
    }
    let start = evaluator.memo.usages.len();
    lazy::force(evaluator, Thunk::Repetition(frame, block));
    usages::keep_only_pins(evaluator, start);
    evaluator.lifting.switches.get(&(frame.id, block.index)).copied()
}

/// Assumes that a module instance exists, and a block in it. Gives the condition for that.
pub(super) fn assume_existence<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    block: Option<&'e Declaration<'a>>,
) -> Option<Value<'a>> {
    if !evaluator.inputs.portable {
        return None;
    }
    let start = evaluator.memo.usages.len();
    let callers = std::iter::successors(frame.caller, |(caller, _)| caller.caller);
    let blocks: Vec<_> = block.map(|block| (frame, block)).into_iter().chain(callers).collect();
    let tests: Vec<_> = blocks
        .into_iter()
        .rev()
        .filter_map(|(frame, block)| switch_of(evaluator, frame, block))
        .collect();
    // The sweep collects these pins once, where each thunk would repeat them.
    evaluator.memo.usages.truncate(start);
    let condition = conditions::junction(evaluator, &tests, false);
    if condition.is_known() {
        return None;
    }
    conditions::assume(evaluator, condition, true);
    Some(condition)
}

/// Evaluates the repetition of every resource and call, those with no instance too.
pub(super) fn sweep(evaluator: &mut Evaluator<'_, '_>) -> Result<(), Error> {
    let root = modules::frame_of(evaluator, ModuleId::ROOT);
    let mut pending = if evaluator.inputs.portable { Vec::from_iter(root) } else { Vec::new() };
    while let Some(frame) = pending.pop() {
        for block in frame.module.declarations.iter() {
            let is_call = match block.name {
                Name::Call(_) => true,
                Name::Resource(resource) if resource.mode == Mode::Managed => false,
                _ => continue,
            };
            lazy::drive(evaluator, Thunk::Repetition(frame, block))?;
            usages::take_used(evaluator, 0);
            if is_call {
                let keys = modules::call_keys(evaluator, frame, block).unwrap_or_default();
                pending.extend(
                    keys.into_iter()
                        .filter_map(|key| modules::child_frame(evaluator, frame, block, key)),
                );
            }
        }
    }
    evaluator.memo.failure()
}
