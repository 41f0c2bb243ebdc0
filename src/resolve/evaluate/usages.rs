//! What went into a value that no longer shows it: the instances that it read, and the pins.
//!
//! They become the order of the resources, and the variables that keep their planned values.

use rustc_hash::FxHashSet;

use crate::eval::host::Host;
use crate::eval::symbols::each_attribute;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::memo::Usage;
use crate::value::{InstanceId, Value};

/// Removes the usages since `start`, and gives the instances that they used, sorted and distinct.
pub(super) fn take_used(evaluator: &mut Evaluator<'_, '_>, start: usize) -> Vec<InstanceId> {
    let pending = evaluator.memo.usages.split_off(start.min(evaluator.memo.usages.len()));
    let mut used = Vec::new();
    for usage in flatten(evaluator, pending) {
        match usage {
            Usage::Used(id) => used.push(id),
            Usage::Pinned(pin) if !evaluator.memo.is_halted() => evaluator.lifting.note(pin),
            _ => {}
        }
    }
    used.sort_unstable();
    used.dedup();
    used
}

/// Drops the order that the usages since `start` would impose.
pub(super) fn keep_only_pins(evaluator: &mut Evaluator<'_, '_>, start: usize) {
    let pending = evaluator.memo.usages.split_off(start.min(evaluator.memo.usages.len()));
    if evaluator.inputs.portable {
        let pins = flatten(evaluator, pending)
            .into_iter()
            .filter(|usage| matches!(usage, Usage::Pinned(_)));
        evaluator.memo.usages.extend(pins);
    }
}

/// The usages in the order that they arose, with each shared list opened once.
fn flatten<'a>(evaluator: &mut Evaluator<'a, '_>, mut pending: Vec<Usage<'a>>) -> Vec<Usage<'a>> {
    let (mut flat, mut seen) = (Vec::new(), FxHashSet::default());
    pending.reverse();
    while let Some(usage) = pending.pop() {
        let Usage::Shared(usages) = usage else {
            flat.push(usage);
            continue;
        };
        if seen.insert(usages.as_ptr()) && evaluator.charge(usages.len()) {
            pending.extend(usages.iter().rev());
        }
    }
    flat
}

/// Keeps the order that a value's symbols stood for, when the value itself is dropped.
pub(super) fn use_up_symbols<'a>(evaluator: &mut Evaluator<'a, '_>, value: Value<'a>) {
    if value.summary().has_symbol && evaluator.charge_for(value) {
        each_attribute(value, &mut |attribute| evaluator.memo.use_up(attribute.instance));
    }
}
