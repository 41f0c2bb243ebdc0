//! Evaluates the `provider` blocks that AWS instances use, ahead of everything else.
//!
//! What a lookup of the account or region stands for depends on them, so they get a pass of their
//! own. What that pass cannot work out is unknown, and any error is left for the main pass to
//! report.

use std::collections::hash_map;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::eval::environment::Environment;
use crate::eval::host::Deferral;
use crate::plan::{EvaluatedProviders, ModuleId, Plan};
use crate::request::Limits;
use crate::resolve::evaluate::contexts::Contexts;
use crate::resolve::evaluate::evaluator::{Evaluator, PassInputs};
use crate::resolve::evaluate::frames::ModuleFrame;
use crate::resolve::evaluate::memo::Memo;
use crate::resolve::evaluate::surroundings::Surroundings;
use crate::resolve::evaluate::{bodies, modules};
use crate::resolve::lift::state::Pins;
use crate::resolve::reconcile::pairing;
use crate::source::hcl::{Node, Step};
use crate::source::providers::{
    LocalName, local_name, name_in_caller, own_block, passed, split_alias,
};
use crate::source::{Declaration, Name, Source};
use crate::value::{Arena, InstanceId, Value};

pub(crate) fn evaluate_providers<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    source: &Source<'a>,
    limits: &Limits,
    budget: &Budget,
) -> EvaluatedProviders<'a> {
    let inputs = PassInputs {
        arena,
        plan,
        source,
        portable: false,
        deferral: Deferral::Never,
        now: None,
        limits,
        budget,
    };
    let evaluator =
        &mut Evaluator::new(inputs, Memo::new(arena), Surroundings::default(), Pins::new());
    // No stack is chosen yet, so one provider's look-up must not answer for another's.
    evaluator.contexts = Contexts::unknown();
    let mut providers = EvaluatedProviders::default();
    let mut blocks = FxHashMap::default();
    for (id, _) in plan.instances().filter(|(_, instance)| instance.is_aws()) {
        let Some(key) = plan.config(id).map(|config| config.provider) else { continue };
        let Some((frame, block)) =
            *blocks.entry(key).or_insert_with(|| provider_block(evaluator, id, key))
        else {
            continue;
        };
        let mut chosen = None;
        if block.body.argument("for_each").is_some() {
            let Some(instance_key) = chosen_provider(evaluator, id) else { continue };
            chosen = Some(instance_key);
            providers.chosen.insert(id, instance_key);
        }
        if let hash_map::Entry::Vacant(entry) = providers.arguments.entry((key, chosen)) {
            let scope = frame.scope(Some((block, Value::String(chosen.unwrap_or_default()))));
            let configured = evaluator.within(scope, |evaluator| {
                bodies::eval_body(evaluator, block.body, None, &IGNORED)
            });
            let arguments = pairing::as_plan_shows(evaluator, configured.to_value(arena));
            if evaluator.memo.is_halted() {
                return EvaluatedProviders::default();
            }
            entry.insert(arguments);
        }
    }
    providers
}

/// The key is `name.alias`, after `module.path:` unless the plan has traced it to the root module.
fn provider_block<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    user: InstanceId,
    key: &'a str,
) -> Option<(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>)> {
    let (module, name) = match key.rsplit_once(':') {
        Some((_, name)) => (evaluator.plan[user].module, name),
        None => (ModuleId::ROOT, key),
    };
    configuring_block(modules::frame_of(evaluator, module)?, split_alias(name))
}

/// The index in `provider = aws.name[index]`, on the instance's block or on a call around it.
fn chosen_provider<'a>(evaluator: &mut Evaluator<'a, '_>, user: InstanceId) -> Option<&'a str> {
    let (mut frame, block) = modules::declaration_of(evaluator, user)?;
    let mut each = (block, modules::key_value(evaluator.arena, evaluator.plan[user].key.as_ref()));
    let mut reference = block.body.argument("provider").copied();
    let mut name = split_alias(evaluator.plan[user].resource.type_name.split('_').next()?);
    loop {
        if let Some(Node::Reference(_, [_, Step::Index(index)])) = reference.map(|it| it.node) {
            let key = evaluator
                .within(frame.scope(Some(each)), |evaluator| evaluator.argument(Some(index)));
            return pairing::as_plan_shows(evaluator, key).as_text();
        }
        name = reference.as_ref().and_then(local_name).unwrap_or(name);
        let (caller, call) = frame.caller?;
        (reference, each, frame) = (passed(call, name), (call, frame.key), caller);
    }
}

/// Goes up through the calls, and their `providers`, to the block that configures a provider.
fn configuring_block<'a, 'e>(
    mut frame: &'e ModuleFrame<'a, 'e>,
    mut name: LocalName<'a>,
) -> Option<(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>)> {
    while let Some((caller, call)) = frame.caller {
        if let Some(block) = own_block(frame.module, name) {
            return Some((frame, block));
        }
        (frame, name) = (caller, name_in_caller(call, name));
    }
    Some((frame, frame.get(Name::Provider(name.0, name.1))?))
}

/// What is addressed to Terraform, or says nothing of the account or region.
const IGNORED: [&str; 6] =
    ["alias", "default_tags", "endpoints", "for_each", "ignore_tags", "version"];
