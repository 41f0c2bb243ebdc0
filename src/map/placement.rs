//! Which resources belong in this stack: by region, by account, and by `target` and `exclude`.

use crate::address::{Address, Mode};
use crate::catalog;
use crate::map::model::Model;
use crate::map::scope;
use crate::plan::{Identity, Locations, Plan, StackChoice};
use crate::report::{SkipReason, Warning, WarningCode};
use crate::request::{Cancel, Limits, Options};
use crate::resolve;
use crate::source::Source;
use crate::value::{Arena, InstanceId, Term, Value};

/// Chooses the stack's account and region, and finds those of each instance.
pub(crate) fn locate<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    source: Option<&Source<'a>>,
    options: &Options,
    limits: &Limits,
    cancel: &Cancel,
) -> Locations<'a> {
    let evaluated = source.map(|source| resolve::evaluate_providers(arena, plan, source, limits, cancel));
    let targets: Vec<_> = options.target.iter().filter_map(|text| Address::parse(text)).collect();
    let is_target = |id| targets.iter().any(|target| target.contains(&plan.address(id)));
    let choice = StackChoice {
        region: options.region.as_deref().map(|region| arena.str(region)),
        first_target: plan.managed().find(|(id, it)| it.is_aws() && is_target(*id)).map(|(id, _)| id),
        has_other_region_argument: &|type_name| catalog::entry(type_name).is_some_and(|it| it.carries_region),
    };
    Locations::new(arena, plan, &evaluated.unwrap_or_default(), &choice)
}

/// Skips what is in another region or account than the stack. A global resource goes with its provider's
/// region, so that it is in exactly one stack.
pub(crate) fn place(cx: &mut Model<'_, '_>) {
    let (plan, stack) = (cx.plan, cx.plan.locations.stack);
    cx.region = stack.region.name().or_else(|| cx.options.region.as_deref().map(|name| cx.arena.str(name)));
    for (id, _) in plan.managed() {
        let own = plan.locations.of(id);
        if own.account != stack.account {
            cx.skip(id, SkipReason::OtherAccount, other_account(own.account, stack.account));
        } else if own.region != stack.region {
            let detail = match own.region.name().or_else(|| region_argument(cx, id)) {
                Some(region) if Some(region) == cx.region => continue,
                Some(region) if own.region.name().is_some() => format!(
                    "It is in {region}, and a stack has one region. Ask again with `region={region}`."
                ),
                _ => "The plan does not show that it is in the stack's region. If its provider's `region` is an \
                      expression, also send the saved plan. Or convert it by itself, with `target`."
                    .to_owned(),
            };
            cx.skip(id, SkipReason::OtherRegion, detail);
        }
    }
}

fn other_account(own: Identity<'_>, stack: Identity<'_>) -> &'static str {
    if own.name().is_some() && stack.name().is_some() {
        "It is in another account than the stack. Convert it by itself, with `target`."
    } else {
        "Its provider has other credentials than the stack's, and the plan does not show that they are of the \
         same account. Convert it by itself, with `target`; or, if they are, read `aws_caller_identity` \
         through both providers and plan again."
    }
}

/// The value of a `region` argument that the plan does not know, as when a deferred look-up gives it.
fn region_argument<'a>(cx: &Model<'a, '_>, id: InstanceId) -> Option<&'a str> {
    if cx[id].entry?.carries_region {
        return None;
    }
    cx.concrete(scope::as_value(cx.arena, cx[id].body.get("region")?.content))?.as_str()
}

/// Skips what `target` and `exclude` leave out.
pub(crate) fn narrow(cx: &mut Model<'_, '_>) {
    let (plan, options) = (cx.plan, cx.options);
    let excluded = matching(cx, "exclude", &options.exclude);
    let mut pending = matching(cx, "target", &options.target);
    let mut wanted = vec![options.target.is_empty(); plan.instance_count()];
    let mut barred = vec![false; plan.instance_count()];
    for id in excluded {
        std::iter::once(&id).chain(&cx[id].folds).for_each(|id| barred[id.0] = true);
    }
    while let Some(id) = pending.pop() {
        if !barred[id.0] && !std::mem::replace(&mut wanted[id.0], true) {
            pending.extend(dependencies(cx, id));
            pending.extend(cx[id].folds.iter().chain(&cx[id].parents));
        }
    }
    for (id, _) in plan.managed().filter(|(id, _)| barred[id.0] || !wanted[id.0]) {
        let detail =
            if barred[id.0] { "`exclude` leaves it out." } else { "No `target` names it or needs it." };
        cx[id].skip = None;
        cx.skip(id, SkipReason::NotTargeted, detail);
    }
}

fn matching(cx: &mut Model<'_, '_>, option: &str, addresses: &[String]) -> Vec<InstanceId> {
    let (plan, mut found) = (cx.plan, Vec::new());
    for address in addresses.iter().filter_map(|text| Address::parse(text)) {
        let before = found.len();
        found.extend(plan.instances().map(|(id, _)| id).filter(|id| address.contains(&plan.address(*id))));
        if found.len() == before {
            let detail = format!(
                "`{option}={address}` matches nothing in the plan. Check its spelling and its quotes."
            );
            cx.warnings.push(Warning::new(WarningCode::TargetUnmatched, detail));
        }
    }
    found
}

/// Every instance that this one reads or waits for.
pub(crate) fn dependencies(cx: &Model<'_, '_>, id: InstanceId) -> Vec<InstanceId> {
    let mut found = cx[id].after.to_vec();
    if cx.plan[id].resource.mode == Mode::Managed {
        cx[id]
            .body
            .fields
            .iter()
            .for_each(|field| collect_instances(scope::as_value(cx.arena, field.content), &mut found));
    }
    found
}

/// Recursion is bounded by the depth of a value.
pub(crate) fn collect_instances(value: Value<'_>, found: &mut Vec<InstanceId>) {
    if let Some(Term::Attribute(attribute)) = value.as_term() {
        found.push(attribute.instance);
    } else if value.summary().has_symbol {
        value.each_child(|child| collect_instances(child, found));
    }
}
