//! Holds back a template that lacks a guard: a policy, an ACL or the like that is skipped while what
//! it restricts is not.
//!
//! The assembled stack goes in. It comes out with a warning for each such guard, and with a parameter
//! that must be given by hand unless the caller has excluded or accepted them all.

mod denial;
mod guarded;

use self::guarded::{Guarded, Search};
use crate::address::Address;
use crate::link::Stack;
use crate::map::model::Model;
use crate::map::names;
use crate::passes::accept::Acceptances;
use crate::report;
use crate::report::{ParameterReason, SkipReason, Use, Warning, WarningCode};
use crate::template::{Node, Parameter, Reference, Scalar};
use crate::value::InstanceId;

/// The one value that the parameter takes.
pub(crate) const CONSENT: &str = "deploy-without-guards";

pub(crate) fn hold_back<'a>(cx: &Model<'a, '_>, acceptances: &Acceptances<'_>, stack: &mut Stack<'a>) {
    // Under import, a guard that is skipped stays in force.
    if cx.is_importing() || stack.template.resources.is_empty() {
        return;
    }
    let excluded: Vec<_> = cx.options.exclude.iter().filter_map(|text| Address::parse(text)).collect();
    let view = crate::map::view::View::new(cx);
    let mut search = Search::new(&view, stack);
    let (mut warnings, mut missing) = (Vec::new(), Vec::new());
    for (id, instance) in cx.plan.managed().filter(|(id, it)| it.is_aws() && cx[*id].skip.is_some()) {
        let guarded = search.guarded_by(id);
        if guarded.is_empty() {
            continue;
        }
        warnings.extend(describe(cx, instance.address, &guarded));
        if !is_excluded(cx, &excluded, id) && !acceptances.has_skip(instance.address) {
            missing.push(instance.address);
        }
    }
    stack.report.warnings.extend(warnings);
    if !missing.is_empty() {
        add_parameter(cx, &missing, stack);
    }
}

/// A guard that `target` merely does not reach is not excluded: nobody has chosen to go without it.
fn is_excluded(cx: &Model<'_, '_>, excluded: &[Address<'_>], id: InstanceId) -> bool {
    let is_named = |id: &InstanceId| {
        let address = cx.plan.address(*id);
        excluded.iter().any(|exclusion| exclusion.contains(&address))
    };
    cx[id].skip.as_ref().is_some_and(|skip| skip.reason == SkipReason::NotTargeted)
        && std::iter::once(&id).chain(&cx[id].parents).any(is_named)
}

fn describe(cx: &Model<'_, '_>, guard: &str, guarded: &Guarded) -> Vec<Warning> {
    let mut details = Vec::new();
    for &target in &guarded.certain {
        details.push(format!(
            "{} is in the template without its guard {guard}, which is skipped. Add the guard before you deploy.",
            cx.plan[target].address
        ));
    }
    if guarded.may_be_more {
        details.push(format!(
            "The guard {guard} is skipped, and what it guards is not known and may be in the template. Send the \
             saved plan if you have not, or add the guard before you deploy."
        ));
    }
    details.into_iter().map(|detail| Warning::new(WarningCode::GuardMissing, detail)).collect()
}

fn add_parameter<'a>(cx: &Model<'a, '_>, guards: &[&str], stack: &mut Stack<'a>) {
    let arena = cx.arena;
    // An update keeps a parameter's earlier value, so consent to one set of guards must not pass for another.
    let name = arena.format(format_args!("MissingGuards{}", names::hash(&guards.join("\n"))));
    let description = "This template lacks guards that the Terraform has, which the report lists under \
                       missing_guard. Give the one allowed value to deploy without them.";
    let allowed = Node::List(arena.slice(&[Node::text(CONSENT)]));
    let parameter = Parameter {
        description: Some(description),
        constraints: vec![("AllowedValues", allowed)],
        ..Parameter::default()
    };
    stack.template.parameters.insert(name, parameter);

    // No resource reads it, and a parameter that nothing reads looks like one to tidy away.
    let object = |members: &[(&'a str, Node<'a>)]| Node::Object(arena.slice(members));
    let given = Node::Scalar(Scalar::Read(arena.alloc(Reference { name, attribute: None })));
    let test = object(&[("Fn::Equals", Node::List(arena.slice(&[given, Node::text(CONSENT)])))]);
    let assertion = object(&[("Assert", test), ("AssertDescription", Node::text("Guards are missing."))]);
    stack
        .template
        .rules
        .insert("MissingGuards", object(&[("Assertions", Node::List(arena.slice(&[assertion])))]));

    let used_by =
        guards.iter().map(|address| Use { address: (*address).to_owned(), attribute: String::new() });
    let entry = report::Parameter {
        name: name.to_owned(),
        reason: ParameterReason::MissingGuard,
        variable: None,
        used_by: used_by.collect(),
        accepted: false,
    };
    stack.report.parameters.insert(0, entry);
}
