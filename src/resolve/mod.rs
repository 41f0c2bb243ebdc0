//! Answers "what is this attribute?", by evaluation or from references.
//!
//! The plan goes in, with the source if it was sent, and each instance's fields come out.
//! `evaluate` works through the configuration, and calls on `reconcile` to join it with the plan
//! and on `lift` to leave variables open. `infer` stands in where there is no source. Nothing here
//! writes a template.

mod block;
mod encoded;
mod evaluate;
mod existing;
pub(crate) mod generated;
mod infer;
mod lift;
mod reconcile;
mod secrets;
mod wait_count;

pub(crate) use block::{Block, Content, Field, Origin, Resolved};
pub(crate) use evaluate::evaluate_providers;
pub(crate) use infer::Identifiers;
pub(crate) use lift::domains::Domains;
pub(crate) use lift::open_lists::RARE_SEPARATOR;
pub(crate) use lift::state::{
    AttachedList, Lifted, Pins, RootVariable, ValidationRule, VariablePath, is_lookup,
};

pub(crate) use secrets::{KnownSecrets, Piece, mark as mark_secrets, with_values_replaced};
pub(crate) use wait_count::check_wait_count;

use crate::budget::Budget;
use crate::eval::host::Deferral;
use crate::plan::Plan;
use crate::report::{Error, Warning, WarningCode};
use crate::request::Limits;
use crate::source::Source;
use crate::value::{Arena, InstanceId, SymbolicKeys, Value};

/// The tables that resolving and mapping set up for each instance, before they look at any.
const BYTES_PER_INSTANCE: usize = 1024;

pub(crate) struct Resolution<'a> {
    /// By `InstanceId`.
    pub(crate) instances: Vec<Resolved<'a>>,
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) lifted: Lifted<'a>,
    /// In the order of their instances.
    pub(crate) possible_fallbacks: Vec<infer::PossibleFallback<'a>>,
    /// The keys of maps that were made from a secret.
    pub(crate) secret_keys: Vec<&'a str>,
    pub(crate) symbolic_keys: SymbolicKeys<'a>,
    /// If the source asks the time: each field of tags, as at the time of the plan.
    pub(crate) timed_tags: Vec<(InstanceId, Field<'a>)>,
}

/// Evaluates the source where there is one, and infers the rest from the plan's references.
/// Given `pins`, the root variables that are not among them are left open.
pub(crate) fn resolve<'a>(
    arena: &'a Arena,
    (plan, source): (&Plan<'a>, Option<&Source<'a>>),
    identifiers: Identifiers,
    pins: Option<&Pins<'a>>,
    deferral: Deferral,
    limits: &Limits,
    budget: &Budget,
) -> Result<Resolution<'a>, Error> {
    budget.afford(plan.instance_count() * BYTES_PER_INSTANCE)?;
    let mut inference = infer::Inference::new(arena, plan, identifiers);
    let (mut lifted, mut secret_keys, mut timed_tags) = (Lifted::default(), Vec::new(), Vec::new());
    let mut symbolic_keys = SymbolicKeys::default();
    let (evaluated, mut outputs, mut warnings) = if let Some(source) = source {
        let evaluation = evaluate::evaluate(arena, plan, source, pins, deferral, limits, budget)?;
        symbolic_keys = evaluation.symbolic_keys;
        (lifted, secret_keys) = (evaluation.lifted, evaluation.secret_keys);
        timed_tags = evaluation.timed_tags;
        (evaluation.instances, evaluation.outputs, evaluation.warnings)
    } else {
        let detail = "The source was not sent, so `prevent_destroy`, and dynamic blocks that are \
                      wholly unknown, cannot be seen. Send the saved plan in place of its JSON, or \
                      add the checkout as `sources`. Either is enough.";
        (Vec::new(), inference.outputs(), vec![Warning::new(WarningCode::SourceMissing, detail)])
    };
    if plan.is_rewound {
        existing::complete_outputs(plan, &mut outputs);
    }
    let mut evaluated = evaluated.into_iter();
    let mut instances = Vec::with_capacity(plan.instance_count());
    let mut waits = 0;
    for (id, instance) in plan.instances() {
        budget.check()?;
        let resolved = match evaluated.next().flatten() {
            Some(resolved) if plan.is_rewound => {
                existing::completed(plan, id, resolved, &mut inference)
            }
            Some(resolved) => resolved,
            None => inference.instance(id),
        };
        waits += resolved.after.len();
        check_wait_count(waits, instance.address, budget)?;
        instances.push(resolved);
    }
    if source.is_none() {
        warnings.extend(inference.hidden_block());
    }
    let possible_fallbacks = inference.possible_fallbacks();
    Ok(Resolution {
        instances,
        outputs,
        warnings,
        lifted,
        possible_fallbacks,
        secret_keys,
        symbolic_keys,
        timed_tags,
    })
}
