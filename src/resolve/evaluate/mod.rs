//! Resolves by evaluating the source: lazily, once for each named value, and as far as it goes.
//!
//! An attribute of a managed resource stays a symbol. What evaluation gives is then reconciled with
//! what the plan knows, and the plan wins where they differ.

mod agree;
mod attributes;
mod concrete;
mod conditional;
mod constraint;
mod data;
mod documents;
mod draft;
mod expression;
mod findings;
mod frames;
mod instance;
mod lift;
mod memo;
mod merge;
mod providers;

mod reconcile;
mod schema_types;
mod surroundings;
#[cfg(test)]
mod tests;
mod traverse;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::attributes::Place;
use self::constraint::Constraint;
use self::findings::Findings;
use self::frames::{Frames, Scope};
use self::lift::Lifting;
pub(crate) use self::lift::{Declared, Lifted, Pins, Rule, is_lookup};
use self::memo::{Memo, Slot};
pub(crate) use self::providers::evaluate_providers;
use self::surroundings::Surroundings;
use super::Resolved;
use crate::plan::Plan;
use crate::report::{Error, Warning};
use crate::request::{Cancel, Limits};
use crate::source::Source;
use crate::source::hcl::{Expr, Position};
use crate::value::{Arena, InstanceId, Type, Value};

pub(crate) struct Evaluation<'a> {
    /// By `InstanceId`. `None` if its module did not parse. Data sources and other providers'
    /// resources have an empty body, and all that they read is in `after`.
    pub(crate) instances: Vec<Option<Resolved<'a>>>,
    /// The root module's outputs, with secret marks on the sensitive ones.
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) lifted: Lifted<'a>,
    pub(crate) secret_keys: Vec<&'a str>,
}

/// Given `pins`, the root variables that are not among them are left open.
pub(crate) fn evaluate<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    source: &Source<'a>,
    pins: Option<&Pins<'a>>,
    limits: &Limits,
    cancel: &Cancel,
) -> Result<Evaluation<'a>, Error> {
    let inputs = Inputs { arena, plan, source, portable: pins.is_some(), limits, cancel };
    let (mut evaluator, outputs) = run(inputs, pins.cloned().unwrap_or_default())?;
    let warnings =
        evaluator.findings.warnings(plan).into_iter().chain(evaluator.lifting.warnings()).collect();
    let lifted = evaluator.lifted();
    evaluator.failure()?;
    Ok(Evaluation {
        instances: evaluator.instances,
        outputs,
        warnings,
        lifted,
        secret_keys: evaluator.secret_keys.into_iter().collect(),
    })
}

type Outputs<'a> = Vec<(&'a str, Value<'a>)>;

/// Evaluates everything, and again for as long as a pass learns something that it had to assume.
fn run<'a, 'e>(inputs: Inputs<'a, 'e>, pins: Pins<'a>) -> Result<(Evaluator<'a, 'e>, Outputs<'a>), Error> {
    let mut evaluator = Evaluator::new(inputs, Memo::new(inputs.arena), Surroundings::default(), pins);
    loop {
        let outputs = evaluator.pass()?;
        let (surroundings, pins) =
            match (evaluator.surroundings.learned(inputs.source), evaluator.lifting.learned()) {
                // What was pinned with a stand-in for a name may not be with the name.
                (Some(surroundings), _) => (surroundings, evaluator.lifting.pins),
                (None, Some(pins)) => (evaluator.surroundings, pins),
                (None, None) => return Ok((evaluator, outputs)),
            };
        evaluator = Evaluator::new(inputs, evaluator.memo.emptied(), surroundings, pins);
    }
}

#[derive(Clone, Copy)]
struct Inputs<'a, 'e> {
    arena: &'a Arena,
    plan: &'e Plan<'a>,
    source: &'e Source<'a>,
    portable: bool,
    limits: &'e Limits,
    cancel: &'e Cancel,
}

struct Evaluator<'a, 'e> {
    arena: &'a Arena,
    plan: &'e Plan<'a>,
    inputs: Inputs<'a, 'e>,
    frames: Frames<'a, 'e>,
    memo: Memo<'a, 'e>,
    scope: Scope<'a, 'e>,
    /// The variables of the loops and dynamic blocks that are open, innermost last.
    bindings: Vec<(&'a str, Value<'a>)>,
    /// The expression being evaluated.
    at: Position,
    instances: Vec<Option<Resolved<'a>>>,
    /// What lies behind each attribute symbol that has members.
    places: FxHashMap<(InstanceId, &'a str), Place<'a>>,
    /// Parsed template files, by their text.
    templates: FxHashMap<&'a str, Option<Expr<'a>>>,
    /// By the address of the expression. `None` for one that is no type.
    constraints: FxHashMap<usize, Option<Constraint<'a>>>,
    /// By the address of the provider's type or block, the depth, and whether it is a block.
    schema_types: FxHashMap<(usize, u8, bool), &'a Type<'a>>,
    /// A part of the expression that `try` is attempting was unknown, and so may be an error.
    has_met_unknown: bool,
    /// The keys that were made from a secret. A key has no place for a mark.
    secret_keys: BTreeSet<&'a str>,
    surroundings: Surroundings<'a>,
    findings: Findings<'a>,
    lifting: Lifting<'a>,
    /// What the plan's data sources say of where the stack runs.
    contexts: [OnceCell<Option<Value<'a>>>; 5],
}

impl<'a, 'e> Evaluator<'a, 'e> {
    fn new(
        inputs: Inputs<'a, 'e>,
        memo: Memo<'a, 'e>,
        surroundings: Surroundings<'a>,
        pins: Pins<'a>,
    ) -> Self {
        Self {
            arena: inputs.arena,
            plan: inputs.plan,
            inputs,
            frames: Frames::default(),
            memo,
            scope: Scope::default(),
            bindings: Vec::new(),
            at: Position::default(),
            instances: inputs.plan.instances().map(|_| None).collect(),
            places: FxHashMap::default(),
            templates: FxHashMap::default(),
            constraints: FxHashMap::default(),
            schema_types: FxHashMap::default(),
            has_met_unknown: false,
            secret_keys: BTreeSet::new(),
            surroundings,
            findings: Findings::new(inputs.plan),
            lifting: Lifting::new(pins),
            contexts: Default::default(),
        }
    }

    fn pass(&mut self) -> Result<Outputs<'a>, Error> {
        self.inputs.cancel.check()?;
        let plan = self.plan;
        self.sweep()?;
        for (id, _) in plan.instances() {
            self.drive(Slot::Instance(id))?;
        }
        plan.outputs.iter().map(|&(name, planned)| Ok((name, self.root_output(name, planned)?))).collect()
    }
}
