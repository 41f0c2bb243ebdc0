//! Evaluates a configuration: its modules, variables, locals and instances.
//!
//! The source and the plan go in, and the fields of each instance and the root's outputs come out.
//! Each named value is evaluated lazily, once, and as far as it goes. An attribute of a managed
//! resource stays a symbol. Expressions are `eval`'s, joining the result with the plan is
//! `reconcile`'s, and leaving variables open is `lift`'s.

mod attachments;
mod attributes;
mod bodies;
mod concrete;
mod contexts;
mod data;
mod declarations;
mod depends_on;
mod evaluator;
mod frames;
mod hosts;
mod inputs;
mod instances;
mod invariants;
mod lazy;
mod members;
mod memo;
mod modules;
mod planned_parts;
mod providers;
mod references;
mod repetition;
mod schema_types;
mod segments;
mod shape;
mod surroundings;
mod switches;
#[cfg(test)]
mod tests;
mod uniqueness;
mod unplanned;
mod usages;

pub(crate) use self::providers::evaluate_providers;

use crate::budget::Budget;
use crate::eval::host::Deferral;
use crate::plan::Plan;
use crate::report::{Error, Warning};
use crate::request::Limits;
use crate::resolve::block::{Field, Resolved};
use crate::resolve::evaluate::evaluator::{Evaluator, PassInputs};
use crate::resolve::evaluate::memo::{Memo, Thunk};
use crate::resolve::evaluate::surroundings::Surroundings;
use crate::resolve::lift::domains::Domains;
use crate::resolve::lift::state::{Lifted, Pins};
use crate::resolve::wait_count::check_wait_count;
use crate::source::Source;
use crate::value::{Arena, InstanceId, SymbolicKeys, Value};

pub(crate) struct Evaluation<'a> {
    /// By `InstanceId`. `None` if its module did not parse. Data sources and other providers'
    /// resources have an empty body, and all that they read is in `after`.
    pub(crate) instances: Vec<Option<Resolved<'a>>>,
    /// The root module's outputs, with secret marks on the sensitive ones.
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) lifted: Lifted<'a>,
    pub(crate) secret_keys: Vec<&'a str>,
    pub(crate) symbolic_keys: SymbolicKeys<'a>,
    pub(crate) timed_tags: Vec<(InstanceId, Field<'a>)>,
}

/// Given `pins`, the root variables that are not among them are left open.
pub(crate) fn evaluate<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    source: &Source<'a>,
    pins: Option<&Pins<'a>>,
    deferral: Deferral,
    limits: &Limits,
    budget: &Budget,
) -> Result<Evaluation<'a>, Error> {
    let inputs = PassInputs {
        arena,
        plan,
        source,
        portable: pins.is_some(),
        deferral,
        now: None,
        limits,
        budget,
    };
    let (mut evaluator, outputs) = run(inputs, pins.cloned().unwrap_or_default())?;
    let warnings =
        evaluator.findings.warnings(plan).into_iter().chain(evaluator.lifting.warnings()).collect();
    let lifted = inputs::describe(&mut evaluator);
    evaluator.memo.failure()?;
    let timed_tags = if evaluator.has_asked_the_time && plan.timestamp.is_some() && !plan.is_rewound
    {
        tags_at_plan_time(inputs)?
    } else {
        Vec::new()
    };
    Ok(Evaluation {
        instances: evaluator.instances,
        outputs,
        warnings,
        lifted,
        secret_keys: evaluator.secret_keys.into_iter().collect(),
        symbolic_keys: evaluator.symbolic_keys,
        timed_tags,
    })
}

/// Each field of tags, as it would be if the plan were applied at the moment when it was made.
fn tags_at_plan_time<'a>(
    inputs: PassInputs<'a, '_>,
) -> Result<Vec<(InstanceId, Field<'a>)>, Error> {
    let inputs = PassInputs { now: inputs.plan.timestamp, portable: false, ..inputs };
    let (evaluator, _) = run(inputs, Pins::new())?;
    let mut tags = Vec::new();
    for ((id, _), resolved) in inputs.plan.instances().zip(&evaluator.instances) {
        let fields = resolved.iter().flat_map(|it| &it.fields);
        let is_tags =
            |it: &&Field<'a>| it.name.split('_').any(|word| matches!(word, "tag" | "tags"));
        tags.extend(fields.filter(is_tags).map(|field| (id, *field)));
    }
    Ok(tags)
}

type RootOutputs<'a> = Vec<(&'a str, Value<'a>)>;

/// Evaluates everything, and again for as long as a pass learns something that it had to assume.
fn run<'a, 'e>(
    inputs: PassInputs<'a, 'e>,
    pins: Pins<'a>,
) -> Result<(Evaluator<'a, 'e>, RootOutputs<'a>), Error> {
    let fresh =
        |pins| Evaluator::new(inputs, Memo::new(inputs.arena), Surroundings::default(), pins);
    // A validation may read what reads its variable, so they are read before the first pass.
    let domains = if inputs.portable {
        Domains::of(&inputs::root_variables(&mut fresh(pins.clone())))
    } else {
        Domains::default()
    };
    let mut evaluator = fresh(pins);
    loop {
        evaluator.domains = domains.clone();
        let outputs = pass(&mut evaluator)?;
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

/// Evaluates every instance, and then the root's outputs.
fn pass<'a>(evaluator: &mut Evaluator<'a, '_>) -> Result<RootOutputs<'a>, Error> {
    evaluator.inputs.budget.check()?;
    let plan = evaluator.plan;
    switches::sweep(evaluator)?;
    let mut waits = 0;
    for (id, instance) in plan.instances() {
        lazy::drive(evaluator, Thunk::Instance(id))?;
        let resolved = evaluator.instances.get(id.0).and_then(Option::as_ref);
        waits += resolved.map_or(0, |it| it.after.len());
        check_wait_count(waits, instance.address, evaluator.inputs.budget)?;
    }
    plan.outputs
        .iter()
        .map(|&(name, planned)| Ok((name, declarations::root_output(evaluator, name, planned)?)))
        .collect()
}
