//! The named values that have been evaluated, what each used up, and the budgets.

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::report::{Error, ErrorCode};
use crate::request::Limits;
use crate::resolve::evaluate::frames::ModuleFrame;
use crate::resolve::lift::state::Pin;
use crate::source::Declaration;
use crate::value::{Arena, InstanceId, Value};

pub(super) struct Memo<'a, 'e> {
    /// A thunk that is being evaluated holds an unknown that says so.
    pub(super) thunks: FxHashMap<(u8, usize, usize), (Value<'a>, &'a [Usage<'a>])>,
    pub(super) invariants: FxHashMap<InvariantKey, Invariant<'a>>,
    /// Those of the thunks being evaluated, innermost last.
    pub(super) usages: Vec<Usage<'a>>,
    pub(super) depth: usize,
    pub(super) halt: Option<Halt<'a, 'e>>,
    pub(super) steps: usize,
    bytes_at_start: usize,
}

/// Something that is evaluated at most once.
#[derive(Clone, Copy)]
pub(super) enum Thunk<'a, 'e> {
    /// A variable, local or output; all instances of a resource or call; a provider's default tags.
    Declared(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>),
    /// The `count` or `for_each` of a resource or call.
    Repetition(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>),
    /// The `depends_on` of a resource or call, and of the calls around it. It has only usages.
    Order(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>),
    Instance(InstanceId),
}

/// An expression in one module instance.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct InvariantKey {
    pub(super) frame: usize,
    /// The address of its node, and for a reference how many steps it has.
    pub(super) node: (usize, usize),
    pub(super) is_in_try: bool,
}

/// All that evaluating an expression gave, where it would give the same again.
pub(super) struct Invariant<'a> {
    pub(super) value: Value<'a>,
    pub(super) usages: &'a [Usage<'a>],
    pub(super) has_met_unknown: bool,
}

/// A fact about an evaluation that its result no longer shows.
#[derive(Clone, Copy)]
pub(super) enum Usage<'a> {
    /// A value of this instance went into the result.
    Used(InstanceId),
    /// The planned value of something that was left open went into the result.
    Pinned(&'a Pin<'a>),
    /// Those of a thunk. They are shared and not copied, so a chain of thunks stays linear.
    Shared(&'a [Usage<'a>]),
}

pub(super) enum Halt<'a, 'e> {
    /// The stack is deep. This thunk is to be evaluated first, from an empty one.
    Deferred(Thunk<'a, 'e>),
    Failed(Error),
}

impl Memo<'_, '_> {
    pub(super) fn new(arena: &Arena) -> Self {
        let bytes_at_start = arena.used_bytes();
        Self {
            thunks: FxHashMap::default(),
            invariants: FxHashMap::default(),
            usages: Vec::new(),
            depth: 0,
            halt: None,
            steps: 0,
            bytes_at_start,
        }
    }

    /// For another pass, which shares this one's budgets.
    pub(super) fn emptied(self) -> Self {
        Self {
            thunks: FxHashMap::default(),
            invariants: FxHashMap::default(),
            usages: Vec::new(),
            ..self
        }
    }

    pub(super) fn is_halted(&self) -> bool {
        self.halt.is_some()
    }

    /// Counts memory that is held outside the arena towards the budget.
    pub(super) fn hold(&mut self, bytes: usize) {
        self.bytes_at_start = self.bytes_at_start.wrapping_sub(bytes);
    }

    /// Notes that a value of this instance went into the result.
    pub(super) fn use_up(&mut self, id: InstanceId) {
        if !matches!(self.usages.last(), Some(Usage::Used(last)) if *last == id) {
            self.usages.push(Usage::Used(id));
        }
    }

    /// Counts work that is about to be done. After `false`, evaluation unwinds and its results are
    /// dropped.
    pub(super) fn charge(
        &mut self,
        steps: usize,
        arena: &Arena,
        limits: &Limits,
        budget: &Budget,
    ) -> bool {
        const BYTES_PER_VALUE: usize = 128;
        if self.halt.is_some() {
            return false;
        }
        self.steps = self.steps.saturating_add(steps);
        let bytes = arena.used_bytes().wrapping_sub(self.bytes_at_start)
            + self.thunks.len() * BYTES_PER_VALUE
            + self.usages.len() * size_of::<Usage<'_>>();
        let error = if self.steps > limits.max_eval_steps {
            exceeded(limits.max_eval_steps, "steps", "max-eval-steps")
        } else if bytes > limits.max_eval_bytes {
            exceeded(limits.max_eval_bytes, "bytes", "max-eval-bytes")
        } else if let Err(stop) = budget.check() {
            stop.into()
        } else {
            return true;
        };
        self.halt = Some(Halt::Failed(error));
        false
    }

    /// The error that stopped work that was done outside `lazy::drive`.
    pub(super) fn failure(&mut self) -> Result<(), Error> {
        if let Some(Halt::Failed(error)) = self.halt.take() { Err(error) } else { Ok(()) }
    }
}

impl Thunk<'_, '_> {
    pub(super) fn key(self) -> (u8, usize, usize) {
        match self {
            Self::Declared(frame, declaration) => (0, frame.id, declaration.index),
            Self::Repetition(frame, declaration) => (1, frame.id, declaration.index),
            Self::Order(frame, declaration) => (2, frame.id, declaration.index),
            Self::Instance(id) => (3, id.0, 0),
        }
    }
}

#[cold]
fn exceeded(limit: usize, unit: &str, name: &str) -> Error {
    let detail = format!(
        "Evaluating the source takes more than {limit} {unit}, the limit `{name}`. Raise it, or \
         send the plan's JSON alone."
    );
    Error::new(ErrorCode::BudgetExceeded, detail)
}
