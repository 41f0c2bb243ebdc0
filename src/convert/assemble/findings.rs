//! The report on a settled conversion.

use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::super::context::Context;
use super::super::draft::Draft;
use super::super::gap::{Loss, Step};
use super::super::prepare::Assumption;
use super::super::settle::{self, Drafts};
use super::super::{links, scope, select};
use crate::catalog::flattened;
use crate::catalog::rule::{Action, Mark};
use crate::report::{
    Assumed, Folded, LossReason, Lost, Mapped, Report, SkipReason, Skipped, Support, Warning, WarningCode,
};
use crate::template::Template;
use crate::value::InstanceId;

pub(super) fn report<'a>(cx: &Context<'a, '_>, drafts: &Drafts<'a>, template: &Template<'a>) -> Report {
    let mut report =
        Report { warnings: cx.warnings.clone(), capabilities: capabilities(template), ..Report::default() };
    report.mapped.reserve_exact(drafts.iter().flatten().count());
    report.assumed.reserve_exact(cx.plan.managed().map(|(id, _)| cx[id].assumed.len()).sum());
    for (id, instance) in cx.plan.managed() {
        report.total += 1;
        let (address, type_name) = (instance.address.to_owned(), instance.resource.type_name.to_owned());
        if let Some(skip) = &cx[id].skip {
            let cause = skip.cause.map(|cause| cx.plan[cause].address.to_owned());
            let is_excluded = skip.reason == SkipReason::NotTargeted
                || skip.reason == SkipReason::OtherRegion && cx.options.region.is_some();
            report.skipped.push(Skipped {
                is_excluded,
                address,
                type_name,
                reason: skip.reason,
                detail: skip.detail.clone(),
                cause,
            });
            report.warnings.extend(unguarded(cx, id));
            continue;
        }
        let groups = if cx[id].parents.is_empty() { std::slice::from_ref(&id) } else { &cx[id].parents };
        let drafts: SmallVec<[_; 2]> =
            groups.iter().filter_map(|group| drafts.get(group.0)?.as_deref()).collect();
        let logical_ids = logical_ids(cx, id, &drafts);
        if cx[id].parents.is_empty() {
            let support = if cx[id].entry.is_some_and(|entry| entry.is_derived) {
                Support::Derived
            } else {
                Support::Curated
            };
            report.mapped.push(Mapped { address, type_name, logical_ids, support, stack: None });
        } else {
            report.folded.push(Folded { address, type_name, logical_ids, stack: None });
        }
        add_attributes(cx, id, &drafts, &mut report);
        report.warnings.extend(cautions(cx, id));
    }
    for draft in drafts.iter().flatten() {
        report.assets.extend(draft.assets.iter().cloned());
        report.warnings.extend(draft.warnings.iter().cloned());
    }
    let mut seen = FxHashSet::default();
    report.assets.retain(|asset| seen.insert((asset.address.clone(), asset.key.clone())));
    let mut seen = FxHashSet::with_capacity_and_hasher(report.warnings.len(), FxBuildHasher);
    report.warnings.retain(|warning| seen.insert(warning.detail.clone()));
    if template.resources.is_empty() {
        let detail = "No resource was converted, and CloudFormation refuses a template with none.";
        report.warnings.push(Warning::new(WarningCode::TemplateEmpty, detail));
    }
    report
}

fn logical_ids(cx: &Context<'_, '_>, id: InstanceId, drafts: &[&Draft<'_>]) -> Vec<String> {
    let parents = cx[id]
        .parents
        .iter()
        .filter(|parent| cx[**parent].declares().is_some())
        .map(|parent| cx[*parent].logical_id);
    let own = drafts
        .iter()
        .flat_map(|draft| &draft.resources)
        .filter(|it| it.place.member == id)
        .map(|it| it.logical_id);
    let parts = drafts
        .iter()
        .flat_map(|draft| &draft.written_parts)
        .filter(|(member, _)| *member == id)
        .map(|(_, name)| *name);
    let mut names: SmallVec<[_; 4]> = parents.chain(own).chain(parts).collect();
    names.dedup();
    names.iter().map(|name| (*name).to_owned()).collect()
}

fn add_attributes<'a>(cx: &Context<'a, '_>, id: InstanceId, drafts: &[&Draft<'a>], report: &mut Report) {
    let (member, address) = (&cx[id], cx.plan[id].address);
    let placeless =
        drafts.first().into_iter().flat_map(|draft| &draft.losses).filter(|loss| loss.place.member == id);
    let first = report.lost.len();
    for loss in placeless.chain(&member.losses) {
        let lost = lost(cx, loss);
        if !report.lost.iter().skip(first).rev().take(8).any(|other| other.attribute == lost.attribute) {
            report.lost.push(lost);
        }
    }
    for Assumption { place, target, path, why } in
        member.assumed.iter().filter(|it| !member.dropped.contains(&it.place.argument))
    {
        report.assumed.push(Assumed {
            address: address.to_owned(),
            attribute: place.to_string(),
            detail: [
                "Taken to be ",
                cx.plan[*target].address,
                ".",
                path,
                ", ",
                why,
                ". Also send the saved plan to be sure.",
            ]
            .concat(),
        });
    }
}

fn lost<'a>(cx: &Context<'a, '_>, Loss { place, gap }: &Loss<'a>) -> Lost {
    let is_placeless = matches!(gap.reason, LossReason::NoProperty | LossReason::TerraformOnly);
    let detail = if is_placeless {
        gap.detail.clone()
    } else {
        let takes_more = place.outer.is_some() && !matches!(place.step, Step::Entry(_));
        let cost = if takes_more {
            format!(" All of `{}` is left out with it.", place.argument)
        } else {
            String::new()
        };
        format!("It cannot be carried: {}.{cost}{}", gap.detail, settle::explain_cause(cx, gap.cause))
    };
    let harmless = gap.reason == LossReason::TerraformOnly
        || is_placeless && matches!(place.argument, "tags" | "tags_all");
    Lost {
        address: cx.plan[place.member].address.to_owned(),
        attribute: place.to_string(),
        reason: gap.reason,
        detail,
        harmless,
    }
}

fn cautions(cx: &Context<'_, '_>, id: InstanceId) -> impl Iterator<Item = Warning> {
    let (instance, address) = (&cx.plan[id], cx.plan[id].address);
    let moved = instance.previous_address.filter(|previous| *previous != address).map(|previous| {
        let detail = format!("{address} was {previous}, so its logical ID changes and a deployed stack would replace it. Pin the old one with `$logical_id` in `overrides`.");
        Warning::new(WarningCode::Moved, detail)
    });
    let provisioned = cx.plan.config(id).filter(|config| config.has_provisioner).map(|_| {
        Warning::new(
            WarningCode::Provisioner,
            format!("{address} has provisioners, which a stack does not run. Run them after the deployment."),
        )
    });
    moved.into_iter().chain(provisioned)
}

/// A warning for each resource in the template that this skipped one would have guarded.
fn unguarded(cx: &Context<'_, '_>, guard: InstanceId) -> Vec<Warning> {
    // Under import, a guard that is skipped stays in force.
    let Some(entry) = cx[guard].entry.filter(|_| !cx.is_importing()) else { return Vec::new() };
    let is_excluded_fold = cx[guard].rule.is_some_and(|(_, rule)| select::is_guard_fold(cx, guard, rule));
    let mut targets = if is_excluded_fold { cx[guard].parents.clone() } else { Vec::new() };
    let mut is_unnamed = false;
    for line in entry.rules.iter().flat_map(|rule| flattened(&rule.lines)) {
        let Action::Mark { mark: Mark::Protects, arguments } = &line.action else { continue };
        for value in arguments
            .iter()
            .filter_map(|name| cx[guard].body.get(name))
            .map(|it| scope::as_value(cx.arena, it.content))
        {
            is_unnamed |= value.summary().has_unknown;
            let keys = value
                .as_items()
                .unwrap_or(&[value])
                .iter()
                .flat_map(|it| links::keys_of(cx, *it))
                .collect::<Vec<_>>();
            targets.extend(keys.into_iter().flat_map(|key| cx.links.named(cx, key)));
        }
    }
    targets.retain(|target| cx.is_live(*target) && cx[*target].parents.is_empty());
    let address = cx.plan[guard].address;
    let mut details: Vec<_> = targets.iter().map(|it| format!("{} is in the template without its guard {address}, which is skipped. Add the guard before you deploy.", cx.plan[*it].address)).collect();
    if is_unnamed {
        details.push(format!("The guard {address} is skipped, and the plan's JSON does not say what it guards. Also send the saved plan."));
    }
    details.into_iter().map(|detail| Warning::new(WarningCode::GuardMissing, detail)).collect()
}

fn capabilities(template: &Template<'_>) -> Vec<String> {
    const NAMES: [&str; 5] =
        ["RoleName", "UserName", "GroupName", "ManagedPolicyName", "InstanceProfileName"];
    let needs_consent = |name: &str| name.starts_with("AWS::IAM::") || name == "AWS::CloudFormation::Stack";
    let mut resources = template.resources.iter().filter(|it| needs_consent(it.type_name)).peekable();
    let has_any = resources.peek().is_some();
    let is_named = resources.any(|it| {
        !it.type_name.starts_with("AWS::IAM::") || it.properties.iter().any(|(name, _)| NAMES.contains(name))
    });
    has_any
        .then(|| if is_named { "CAPABILITY_NAMED_IAM" } else { "CAPABILITY_IAM" }.to_owned())
        .into_iter()
        .collect()
}
