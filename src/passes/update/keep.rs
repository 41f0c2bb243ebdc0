//! Gives each deployed resource back what an update must not change: ignored attributes, and
//! names and other chosen values.
//!
//! A resource that is replaced for another reason keeps none of them, as in Terraform.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::updates;
use crate::deployment::{Deployment, Hold, HoldReason, Holds, PropertyStep};
use crate::passes::Inputs;
use crate::passes::update::compare::{Nesting, Outcome, compare, is_same};
use crate::passes::update::declarations::Declarations;
use crate::passes::update::parameters::{drop_unread_parameters, keep_defaults, names_read};
use crate::passes::update::paths::{node_at, replaced, value_at};
use crate::passes::update::resolver::Resolver;
use crate::passes::update::versions;
use crate::previous::Lineage;
use crate::report::{Assumed, ChangeAction, Error, Report, Warning, WarningCode};
use crate::schema;
use crate::template::deployed::NodeReader;
use crate::template::{Node, Resource};
use crate::value::{Arena, Value, parse_json};

/// A hold that has made a difference.
struct Kept<'a, 'h> {
    hold: &'h Hold<'a>,
    /// What the plan would have put there.
    planned: Option<Node<'a>>,
}

/// Returns the logical IDs of what the update replaces.
pub(crate) fn keep_deployed<'a>(
    deployment: &mut Deployment<'a>,
    holds: &Holds<'a>,
    lineage: &Lineage<'a, '_>,
    inputs: &Inputs<'a, '_>,
) -> Result<FxHashSet<&'a str>, Error> {
    let Some(previous) = lineage.previous else { return Ok(FxHashSet::default()) };
    let (arena, deployed) = (inputs.arena, &previous.documents);
    let mut resolver = Resolver::new(arena, deployed, None);
    let mut kept = FxHashMap::default();
    let read_before: Vec<_> = deployment.stacks.iter().map(|it| names_read(&it.template)).collect();
    for stack in &mut deployment.stacks {
        keep_defaults(&mut stack.template, holds, deployed, &deployment.report);
        let declared = Declarations::of(&stack.template);
        for resource in &mut stack.template.resources {
            inputs.budget.check()?;
            let (Some(holds), Some(old)) =
                (holds.get(resource.logical_id), deployed.resource(resource.logical_id))
            else {
                continue;
            };
            let properties = resolver.resolve(old.home, old.properties())?;
            let apply = |hold| apply(resource, hold, properties, &declared, arena);
            let applied: Vec<_> = holds.iter().filter_map(apply).collect();
            kept.insert(old.logical_id, applied);
        }
    }

    let comparison = compare(deployed, deployment, Nesting::Pending, inputs)?;
    let Deployment { stacks, report, .. } = deployment;
    let mut replaced_ones = FxHashSet::default();
    for resource in stacks.iter_mut().flat_map(|stack| &mut stack.template.resources) {
        let mut kept = kept.remove(resource.logical_id).unwrap_or_default();
        let outcome = comparison.outcomes.get(resource.logical_id);
        if outcome.is_some_and(|it| it.action == ChangeAction::Replace) {
            replaced_ones.insert(resource.logical_id);
            for Kept { hold, planned } in
                kept.extract_if(.., |it| it.hold.reason != HoldReason::Unresolved)
            {
                set(resource, &hold.path, planned, arena);
            }
        } else if let Some((outcome, holds)) = outcome.zip(holds.get(resource.logical_id)) {
            spare_live_values(resource, holds, outcome, arena, report);
        }
        kept.iter().for_each(|it| report_kept(it.hold, report));
    }
    for (stack, read_before) in stacks.iter_mut().zip(read_before) {
        drop_unread_parameters(stack, &read_before);
    }
    let is_declared =
        |name: &str| stacks.iter().any(|it| it.template.parameters.contains_key(name));
    report.parameters.retain(|parameter| is_declared(&parameter.name));
    versions::follow_functions(deployment, deployed, &comparison, arena);
    Ok(replaced_ones)
}

/// `None` if it changes nothing. Where the deployed value cannot be had, the comparison shows that.
fn apply<'a, 'h>(
    resource: &mut Resource<'a>,
    hold: &'h Hold<'a>,
    deployed: Value<'a>,
    declared: &Declarations<'a>,
    arena: &'a Arena,
) -> Option<Kept<'a, 'h>> {
    let (last, outer) = hold.path.split_last()?;
    // A block that is new must have all its members.
    if !matches!(last, PropertyStep::Keyed(_)) && !outer.is_empty() {
        value_at(deployed, outer)?;
    }
    let planned = node_at(Node::Object(resource.properties), &hold.path);
    let old = value_at(deployed, &hold.path);
    let node = match old {
        Some(old) => {
            Some(NodeReader { arena, is_list: &|it| declared.lists.contains(&it) }.node(old)?)
        }
        None => None,
    };
    let as_value = |node| parse_json(arena, arena.str(&serde_json::to_string(&node).ok()?)).ok();
    let is_unchanged = match (node, planned) {
        (Some(node), Some(planned)) => {
            let (old, new) = (as_value(node)?, as_value(planned)?);
            is_same(old, new) || hold.reason == HoldReason::Reordered && !has_same_items(old, new)
        }
        _ if hold.reason == HoldReason::Reordered => true,
        (node, planned) => node.is_none() && planned.is_none(),
    };
    // A secret that was deployed inline must not come into a template that has a parameter for it.
    let reveals = |node| {
        planned.is_some_and(|it| declared.has_secret_in(it)) && !declared.has_secret_in(node)
    };
    if is_unchanged || node.is_some_and(|node| !declared.has_all_in(node) || reveals(node)) {
        return None;
    }
    set(resource, &hold.path, node, arena);
    Some(Kept { hold, planned })
}

fn has_same_items<'a>(old: Value<'a>, new: Value<'a>) -> bool {
    let spelled = |list: Value<'a>| -> BTreeSet<_> {
        list.items().iter().map(|it| format!("{it:?}")).collect()
    };
    matches!((old, new), (Value::List(_), Value::List(_))) && spelled(old) == spelled(new)
}

fn set<'a>(
    resource: &mut Resource<'a>,
    path: &[PropertyStep<'a>],
    node: Option<Node<'a>>,
    arena: &'a Arena,
) {
    resource.properties = match replaced(arena, Node::Object(resource.properties), path, node) {
        Some(Node::Object(properties)) => properties,
        _ => &[],
    };
}

/// An update of a resource sends all its properties, and so undoes what was set outside. One that
/// CloudFormation can do without is left out. While nothing else changes it stays, as taking it out
/// would itself be an update.
fn spare_live_values<'a>(
    resource: &mut Resource<'a>,
    holds: &[Hold<'a>],
    outcome: &Outcome<'a>,
    arena: &'a Arena,
    report: &mut Report,
) {
    if outcome.properties.is_empty() {
        return;
    }
    let untouched = &updates::get(resource.type_name).untouched;
    let mut exposed = BTreeSet::new();
    for hold in holds.iter().filter(|hold| hold.reason == HoldReason::Ignored) {
        let is_path =
            |dotted: &&str| dotted.split('.').map(PropertyStep::Member).eq(hold.path.clone());
        let is_fixed =
            schema::resource(resource.type_name).is_some_and(|it| it.is_fixed(hold.property()));
        if untouched.iter().any(is_path) && outcome.action == ChangeAction::Update {
            set(resource, &hold.path, None, arena);
        } else if !is_fixed || outcome.properties.contains(&hold.property()) {
            exposed.insert((hold.address, hold.argument));
        }
    }
    for (address, argument) in exposed {
        let detail = format!(
            "{address} has `ignore_changes` for `{argument}`, and this update changes the resource. \
             That can put the template's value back over one that was set outside."
        );
        report.warnings.push(Warning::new(WarningCode::IgnoreChanges, detail));
    }
}

fn report_kept(&Hold { reason, address, argument, .. }: &Hold<'_>, report: &mut Report) {
    let warning = match reason {
        HoldReason::Chosen | HoldReason::Reordered => return,
        HoldReason::Ignored => Warning::new(
            WarningCode::IgnoreChanges,
            format!("{address} keeps its deployed `{argument}`, as `ignore_changes` asks."),
        ),
        HoldReason::Defaulted => Warning::new(
            WarningCode::BehaviourDiffers,
            format!(
                "{address} is deployed without `{argument}`, which a new stack would get by \
                 default. It stays without, as adding it could replace the resource."
            ),
        ),
        HoldReason::Unresolved => {
            let assumed = Assumed {
                address: address.to_owned(),
                attribute: argument.to_owned(),
                detail: "The plan does not tell it, so it is taken to be what was imported. To \
                         change it, give it in `overrides`."
                    .to_owned(),
                accepted: false,
            };
            if report.assumed.last() != Some(&assumed) {
                report.assumed.push(assumed);
            }
            return;
        }
    };
    if report.warnings.last() != Some(&warning) {
        report.warnings.push(warning);
    }
}
