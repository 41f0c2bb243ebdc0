//! Which resources belong in this stack: by region, by account, and by `target` and `exclude`.

use std::collections::BTreeMap;

use super::context::Context;
use super::scope;
use crate::address::{Address, Mode};
use crate::plan::{Body, Plan};
use crate::report::{SkipReason, Warning, WarningCode};
use crate::value::{InstanceId, Term, Value};

/// Skips what is in another region or account than the stack.
pub(super) fn place(cx: &mut Context<'_, '_>) {
    let plan = cx.plan;
    let default_provider = plan.provider_named("aws").or_else(|| plan.provider_named("awscc"));
    let aws: Vec<_> = plan
        .managed()
        .filter(|(_, it)| it.is_aws())
        .map(|(id, _)| (id, region_of(cx, id), role_of(plan, plan.provider(id))))
        .collect();
    let uses_default = |id: InstanceId| {
        plan.config(id)
            .is_none_or(|config| !config.provider.rsplit(':').next().unwrap_or_default().contains('.'))
    };
    let stated = default_provider.and_then(|provider| provider.expression("region")?.constant?.as_str());
    cx.region = (cx.options.region.as_deref().map(|region| cx.arena.str(region)).or(stated))
        .or_else(|| {
            commonest(aws.iter().filter(|(id, ..)| uses_default(*id)).filter_map(|(_, region, _)| *region))
        })
        .or_else(|| default_provider.and_then(|provider| provider_region(plan, provider)))
        .or_else(|| commonest(aws.iter().filter_map(|(_, region, _)| *region)));
    let default_region = default_provider.and_then(|provider| provider_region(plan, provider));

    let targets: Vec<_> = cx.options.target.iter().filter_map(|text| Address::parse(text)).collect();
    let is_target = |id| targets.iter().any(|target| target.contains(&plan.address(id)));
    let default_role = role_of(plan, default_provider);
    let first_target = aws.iter().find(|(id, ..)| !targets.is_empty() && is_target(*id));
    let role = first_target
        .or_else(|| aws.iter().find(|(.., role)| *role == default_role))
        .or(aws.first())
        .map(|(.., role)| role.clone());

    for (id, region, own_role) in aws {
        if Some(&own_role) != role.as_ref() {
            let detail =
                "Its provider assumes another role than the stack's. Convert it by itself, with `target`.";
            cx.skip(id, SkipReason::OtherAccount, detail);
        } else if let Some(region) =
            region.or(default_region).filter(|region| cx.region.is_some_and(|it| it != *region))
        {
            cx.skip(
                id,
                SkipReason::OtherRegion,
                format!("It is in {region}, and a stack has one region. Ask again with `region={region}`."),
            );
        }
    }
}

fn commonest<'a>(regions: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut counts = BTreeMap::new();
    regions.for_each(|region| *counts.entry(region).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(region, _)| region)
}

/// A global resource goes with its provider's region, so that it is in exactly one stack.
fn region_of<'a>(cx: &Context<'a, '_>, id: InstanceId) -> Option<&'a str> {
    let (plan, values) = (cx.plan, cx.plan[id].values);
    let own = values
        .member("region")
        .as_str()
        .filter(|it| !it.is_empty() && !cx[id].entry.is_some_and(|entry| entry.carries_region));
    let in_arn = || values.member("arn").as_str()?.split(':').nth(3).filter(|region| !region.is_empty());
    own.or_else(|| provider_region(plan, plan.provider(id)?)).or_else(in_arn)
}

fn provider_region<'a>(plan: &Plan<'a>, provider: &Body<'a>) -> Option<&'a str> {
    plan.root_value(provider.expression("region")?)?.as_str().filter(|text| text.matches('-').count() >= 2)
}

/// What tells a provider's account from another's: the account in the role's ARN, or else how the ARN is written.
fn role_of<'a>(plan: &Plan<'a>, provider: Option<&Body<'a>>) -> Option<String> {
    let expression = provider?.blocks("assume_role").last()?.expression("role_arn")?;
    match plan.root_value(expression) {
        Some(value) => value
            .as_str()
            .filter(|arn| !arn.is_empty())
            .map(|arn| arn.split(':').nth(4).unwrap_or(arn).to_owned()),
        None => Some(format!("{:?}", expression.references)),
    }
}

/// Skips what `target` and `exclude` leave out.
pub(super) fn narrow(cx: &mut Context<'_, '_>) {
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

fn matching(cx: &mut Context<'_, '_>, option: &str, addresses: &[String]) -> Vec<InstanceId> {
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
pub(super) fn dependencies(cx: &Context<'_, '_>, id: InstanceId) -> Vec<InstanceId> {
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
pub(super) fn collect_instances(value: Value<'_>, found: &mut Vec<InstanceId>) {
    if let Some(Term::Attribute(attribute)) = value.as_term() {
        found.push(attribute.instance);
    } else if value.summary().has_symbol {
        value.each_child(|child| collect_instances(child, found));
    }
}
