//! Evaluates each named value once, within the budgets, and remembers what evaluating it used up.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::frames::{Frame, Scope};
use super::lift::Pin;
use crate::report::{Error, ErrorCode};
use crate::source::Declaration;
use crate::value::{Arena, Cause, InstanceId, Unknown, Value};

/// What is returned while evaluation unwinds. It is never remembered.
pub(super) const HALTED: Value<'static> =
    Value::Unknown(&Unknown { cause: Cause::Unresolved, detail: "evaluation stopped", site: None });
const CIRCULAR: Value<'static> =
    Value::Unknown(&Unknown { cause: Cause::Unresolved, detail: "it depends on itself", site: None });

/// Something that is evaluated at most once.
#[derive(Clone, Copy)]
pub(super) enum Slot<'a, 'e> {
    /// A variable, local or output; all instances of a resource or call; a provider's default tags.
    Declared(&'e Frame<'a, 'e>, &'e Declaration<'a>),
    /// The `count` or `for_each` of a resource or call.
    Repetition(&'e Frame<'a, 'e>, &'e Declaration<'a>),
    /// The `depends_on` of a resource or call, and of the calls around it. It has only effects.
    Order(&'e Frame<'a, 'e>, &'e Declaration<'a>),
    Instance(InstanceId),
}

/// A fact about an evaluation that its result no longer shows.
#[derive(Clone, Copy)]
pub(super) enum Effect<'a> {
    /// A value of this instance went into the result.
    Used(InstanceId),
    /// The planned value of something that was left open went into the result.
    Pinned(&'a Pin<'a>),
    /// The effects of a slot. They are shared and not copied, so a chain of slots stays linear.
    Shared(&'a [Effect<'a>]),
}

pub(super) struct Memo<'a, 'e> {
    /// A slot that is being evaluated holds [`CIRCULAR`].
    slots: FxHashMap<(u8, usize, usize), (Value<'a>, &'a [Effect<'a>])>,
    /// Those of the slots being evaluated, innermost last.
    pub(super) effects: Vec<Effect<'a>>,
    pub(super) depth: usize,
    halt: Option<Halt<'a, 'e>>,
    steps: usize,
    bytes_at_start: usize,
}

enum Halt<'a, 'e> {
    /// The stack is deep. This slot is to be evaluated first, from an empty one.
    Deferred(Slot<'a, 'e>),
    Failed(Error),
}

impl Memo<'_, '_> {
    pub(super) fn new(arena: &Arena) -> Self {
        let bytes_at_start = arena.used_bytes();
        Self {
            slots: FxHashMap::default(),
            effects: Vec::new(),
            depth: 0,
            halt: None,
            steps: 0,
            bytes_at_start,
        }
    }

    /// For another pass, which shares this one's budgets.
    pub(super) fn emptied(self) -> Self {
        Self { slots: FxHashMap::default(), effects: Vec::new(), ..self }
    }

    pub(super) fn is_halted(&self) -> bool {
        self.halt.is_some()
    }
}

impl Slot<'_, '_> {
    fn key(self) -> (u8, usize, usize) {
        match self {
            Self::Declared(frame, declaration) => (0, frame.id, declaration.index),
            Self::Repetition(frame, declaration) => (1, frame.id, declaration.index),
            Self::Order(frame, declaration) => (2, frame.id, declaration.index),
            Self::Instance(id) => (3, id.0, 0),
        }
    }
}

impl<'a, 'e> Evaluator<'a, 'e> {
    /// Evaluates a slot from an empty stack. A long chain is cut into lengths that fit on it.
    pub(super) fn drive(&mut self, slot: Slot<'a, 'e>) -> Result<Value<'a>, Error> {
        let mut waiting = Vec::new();
        let mut current = slot;
        loop {
            self.memo.effects.clear();
            let value = self.force(current);
            match self.memo.halt.take() {
                Some(Halt::Failed(error)) => return Err(error),
                Some(Halt::Deferred(first)) => {
                    self.memo.slots.insert(current.key(), (CIRCULAR, &[]));
                    waiting.push(std::mem::replace(&mut current, first));
                }
                None => {
                    let Some(next) = waiting.pop() else { return Ok(value) };
                    self.memo.slots.remove(&next.key());
                    current = next;
                }
            }
        }
    }

    pub(super) fn force(&mut self, slot: Slot<'a, 'e>) -> Value<'a> {
        let Some((value, effects)) = self.memo.slots.get(&slot.key()).copied().or_else(|| self.fill(slot))
        else {
            return HALTED;
        };
        if !effects.is_empty() {
            self.memo.effects.push(Effect::Shared(effects));
        }
        value
    }

    fn fill(&mut self, slot: Slot<'a, 'e>) -> Option<(Value<'a>, &'a [Effect<'a>])> {
        if !self.spend(1) {
            return None;
        }
        if self.memo.depth > self.inputs.limits.max_eval_depth / 2 {
            self.memo.halt = Some(Halt::Deferred(slot));
            return None;
        }
        self.memo.slots.insert(slot.key(), (CIRCULAR, &[]));
        let start = self.memo.effects.len();
        self.memo.depth += 1;
        // What the reader assumes is not to be remembered with the value.
        let lifting = &mut self.lifting;
        let reader = (
            std::mem::take(&mut lifting.assumed),
            lifting.wanted.take(),
            std::mem::take(&mut lifting.is_attempting),
            std::mem::take(&mut lifting.splits),
        );
        let has_met_unknown = self.has_met_unknown;
        let value = self.within(Scope::default(), |this| match slot {
            Slot::Declared(frame, declaration) => this.declared(frame, declaration),
            Slot::Repetition(frame, declaration) => this.repetition(frame, declaration),
            Slot::Order(frame, declaration) => this.order(frame, declaration),
            Slot::Instance(id) => this.instance(id),
        });
        let lifting = &mut self.lifting;
        (lifting.assumed, lifting.wanted, lifting.is_attempting, lifting.splits) = reader;
        self.has_met_unknown = has_met_unknown;
        self.memo.depth -= 1;
        let effects = match self.memo.effects.get(start..).unwrap_or_default() {
            [] => &[],
            [Effect::Shared(only)] => *only,
            several => self.arena.slice(several),
        };
        self.memo.effects.truncate(start);
        if self.memo.is_halted() {
            self.memo.slots.remove(&slot.key());
            return None;
        }
        self.memo.slots.insert(slot.key(), (value, effects));
        Some((value, effects))
    }

    pub(super) fn use_up(&mut self, id: InstanceId) {
        if !matches!(self.memo.effects.last(), Some(Effect::Used(last)) if *last == id) {
            self.memo.effects.push(Effect::Used(id));
        }
    }

    /// Removes the effects since `start`, and gives the instances that they used, sorted and distinct.
    pub(super) fn take_used(&mut self, start: usize) -> Vec<InstanceId> {
        let pending = self.memo.effects.split_off(start.min(self.memo.effects.len()));
        let mut used = Vec::new();
        for effect in self.flatten(pending) {
            match effect {
                Effect::Used(id) => used.push(id),
                Effect::Pinned(pin) if !self.memo.is_halted() => self.lifting.note(pin),
                _ => {}
            }
        }
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Drops the order that the effects since `start` would impose.
    pub(super) fn keep_only_pins(&mut self, start: usize) {
        let pending = self.memo.effects.split_off(start.min(self.memo.effects.len()));
        if self.inputs.portable {
            let pins = self.flatten(pending).into_iter().filter(|effect| matches!(effect, Effect::Pinned(_)));
            self.memo.effects.extend(pins);
        }
    }

    /// The effects in the order that they arose, with each shared list opened once.
    fn flatten(&mut self, mut pending: Vec<Effect<'a>>) -> Vec<Effect<'a>> {
        let (mut flat, mut seen) = (Vec::new(), FxHashSet::default());
        pending.reverse();
        while let Some(effect) = pending.pop() {
            let Effect::Shared(effects) = effect else {
                flat.push(effect);
                continue;
            };
            if seen.insert(effects.as_ptr()) && self.spend(effects.len()) {
                pending.extend(effects.iter().rev());
            }
        }
        flat
    }

    /// Counts memory that is held outside the arena towards the budget.
    pub(super) fn hold(&mut self, bytes: usize) {
        self.memo.bytes_at_start = self.memo.bytes_at_start.wrapping_sub(bytes);
    }

    /// Pays for work. After `false`, evaluation unwinds and its results are dropped.
    pub(super) fn spend(&mut self, steps: usize) -> bool {
        const SLOT_BYTES: usize = 128;
        let (memo, limits) = (&mut self.memo, self.inputs.limits);
        if memo.halt.is_some() {
            return false;
        }
        memo.steps = memo.steps.saturating_add(steps);
        let bytes = self.arena.used_bytes().wrapping_sub(memo.bytes_at_start)
            + memo.slots.len() * SLOT_BYTES
            + memo.effects.len() * size_of::<Effect<'_>>();
        let error = if memo.steps > limits.max_eval_steps {
            exceeded(limits.max_eval_steps, "steps", "max-eval-steps")
        } else if bytes > limits.max_eval_bytes {
            exceeded(limits.max_eval_bytes, "bytes", "max-eval-bytes")
        } else if let Err(cancelled) = self.inputs.cancel.check() {
            cancelled
        } else {
            return true;
        };
        memo.halt = Some(Halt::Failed(error));
        false
    }

    /// The error that stopped work that was done outside [`Self::drive`].
    pub(super) fn failure(&mut self) -> Result<(), Error> {
        if let Some(Halt::Failed(error)) = self.memo.halt.take() { Err(error) } else { Ok(()) }
    }
}

#[cold]
fn exceeded(limit: usize, unit: &str, name: &str) -> Error {
    let detail = format!(
        "Evaluating the source takes more than {limit} {unit}, the limit `{name}`. Raise it, or send the plan's \
         JSON alone."
    );
    Error::new(ErrorCode::BudgetExceeded, detail)
}
