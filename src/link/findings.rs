//! The report on a settled conversion: each managed instance is mapped, folded or skipped, and each
//! attribute that the template lacks is lost.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::deployment::capabilities::{self, MACROS};
use crate::map::draft::Draft;
use crate::map::labels;
use crate::map::model::gap::{Harm, Loss, Place, PlaceStep, Skip};
use crate::map::model::view::View;
use crate::map::model::{Assumption, Model, Taken};
use crate::map::settle::Drafts;
use crate::place::Placement;
use crate::report::{
    Assumed, Error, Folded, LossReason, Lost, Mapped, Report, SkipReason, Skipped, Support,
    Warning, WarningCode,
};
use crate::template::Template;
use crate::value::{Guess, InstanceId, Value};

/// The lost names that something goes by, each with a sentence that says what.
type MissedLabels<'a> = FxHashMap<Place<'a>, String>;

pub(super) fn report<'a>(
    model: &Model<'a, '_>,
    drafts: &Drafts<'a>,
    template: &Template<'a>,
) -> Result<Report, Error> {
    let losses = drafts.iter().flatten().flat_map(|draft| &draft.losses);
    let labels = losses.filter(|loss| loss.gap.harm == Harm::IfNamed).map(|loss| loss.place);
    let missed = labels::missed(&View::new(model), &labels.collect::<Vec<_>>());
    let mut report = Report {
        warnings: model.warnings.clone(),
        capabilities: Vec::from_iter(capabilities::for_identities(&template.resources)),
        ..Report::default()
    };
    report.mapped.reserve_exact(drafts.iter().flatten().count());
    report.assumed.reserve_exact(model.plan.managed().map(|(id, _)| model[id].assumed.len()).sum());
    for (id, _) in model.plan.managed() {
        model.budget.check()?;
        report.total += 1;
        match &model[id].skip {
            Some(skip) => report.skipped.push(skipped(model, id, skip)),
            None => add_converted(model, id, drafts, &missed, &mut report),
        }
    }
    for draft in drafts.iter().flatten() {
        report.assets.extend(draft.assets.iter().cloned());
        report.warnings.extend(draft.warnings.iter().cloned());
    }
    report.capabilities.extend(macro_capability(model));
    let mut seen = FxHashSet::default();
    report.assets.retain(|asset| seen.insert((asset.address.clone(), asset.key.clone())));
    let mut seen = FxHashSet::with_capacity_and_hasher(report.warnings.len(), FxBuildHasher);
    report.warnings.retain(|warning| seen.insert(warning.detail.clone()));
    if template.resources.is_empty() {
        let detail = "No resource was converted, and CloudFormation refuses a template with none.";
        report.warnings.push(Warning::new(WarningCode::TemplateEmpty, detail));
    }
    Ok(report)
}

fn skipped(model: &Model<'_, '_>, id: InstanceId, skip: &Skip) -> Skipped {
    let is_region_chosen = skip.reason == SkipReason::OtherRegion && model.options.region.is_some();
    Skipped {
        address: model.plan[id].address.to_owned(),
        type_name: model.plan[id].resource.type_name.to_owned(),
        reason: skip.reason,
        detail: skip.detail.clone(),
        cause: skip.cause.map(|cause| model.plan[cause].address.to_owned()),
        is_excluded: model.placement(id) == Placement::NotTargeted || is_region_chosen,
        accepted: false,
    }
}

fn add_converted<'a>(
    model: &Model<'a, '_>,
    id: InstanceId,
    drafts: &Drafts<'a>,
    missed: &MissedLabels<'a>,
    report: &mut Report,
) {
    let (instance, member) = (&model.plan[id], &model[id]);
    let (address, type_name) =
        (instance.address.to_owned(), instance.resource.type_name.to_owned());
    let groups =
        if member.parents.is_empty() { std::slice::from_ref(&id) } else { &member.parents };
    let drafts: SmallVec<[_; 2]> =
        groups.iter().filter_map(|group| drafts.get(group.0)?.as_deref()).collect();
    let logical_ids = logical_ids(model, id, &drafts);
    if member.parents.is_empty() {
        let is_derived = member.entry.is_some_and(|entry| entry.is_derived);
        let support = if member.rule.is_some_and(|(_, rule)| rule.when.needs_custom()) {
            Support::Custom
        } else if is_derived {
            Support::Derived
        } else {
            Support::Curated
        };
        report.mapped.push(Mapped {
            address,
            type_name,
            logical_ids,
            support,
            stack: None,
            deployed_in: None,
        });
    } else {
        report.folded.push(Folded {
            address,
            type_name,
            logical_ids,
            stack: None,
            deployed_in: None,
        });
    }
    add_attributes(model, id, &drafts, missed, report);
}

fn logical_ids(model: &Model<'_, '_>, id: InstanceId, drafts: &[&Draft<'_>]) -> Vec<String> {
    let parents = model[id]
        .parents
        .iter()
        .filter(|parent| model[**parent].declares().is_some())
        .map(|parent| model[*parent].logical_id);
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

fn add_attributes<'a>(
    model: &Model<'a, '_>,
    id: InstanceId,
    drafts: &[&Draft<'a>],
    missed: &MissedLabels<'a>,
    report: &mut Report,
) {
    let (member, address) = (&model[id], model.plan[id].address);
    let placeless = drafts
        .first()
        .into_iter()
        .flat_map(|draft| &draft.losses)
        .filter(|loss| loss.place.member == id);
    let first = report.lost.len();
    for loss in placeless.chain(&member.losses) {
        let lost = lost(model, loss, missed);
        if !report
            .lost
            .iter()
            .skip(first)
            .rev()
            .take(8)
            .any(|other| other.attribute == lost.attribute)
        {
            report.lost.push(lost);
        }
    }
    for Assumption { place, taken } in member.assumed {
        if !member.dropped.contains(&place.argument) {
            report.assumed.push(Assumed {
                address: address.to_owned(),
                attribute: place.to_string(),
                detail: assumption(model, *taken),
                accepted: false,
            });
        }
    }
}

fn assumption(model: &Model<'_, '_>, taken: Taken<'_>) -> String {
    const ADVICE: &str = ". Also send the saved plan or `sources` to be sure.";
    let (guess, target, path) = match taken {
        Taken::Guessed(guess, target, path) => (guess, target, path),
        Taken::Unset(name) => {
            return format!(
                "`{name}` is left out, as it reads only null variables. It may have a fallback, \
                 as with `coalesce`{ADVICE}"
            );
        }
    };
    let how =
        if guess == Guess::OldValue { "Copied, though computed from " } else { "Taken to be " };
    let why = match guess {
        Guess::SameValue => "whose value it holds",
        Guess::OnlyReference => "which is all that it refers to",
        Guess::OnlyCandidate => "which is the only one of its kind that can reach it",
        Guess::Document => "which is rebuilt from its arguments",
        Guess::BareArn => "with nothing added, where the policy refers to it",
        Guess::OldValue => "which a new stack generates anew",
    };
    [how, model.plan[target].address, ".", path, ", ", why, ADVICE].concat()
}

fn lost<'a>(
    model: &Model<'a, '_>,
    Loss { place, gap }: &Loss<'a>,
    missed: &MissedLabels<'a>,
) -> Lost {
    let is_placeless = matches!(gap.reason, LossReason::NoProperty | LossReason::TerraformOnly);
    let detail = if let Some(why) = missed.get(place) {
        format!("{} {why}", gap.detail)
    } else if is_placeless {
        gap.detail.clone()
    } else {
        let takes_more = place.outer.is_some() && !matches!(place.step, PlaceStep::Entry(_));
        let cost = if takes_more {
            format!(" All of `{}` is left out with it.", place.argument)
        } else {
            String::new()
        };
        format!("It cannot be carried: {}.{cost}{}", gap.detail, model.explain_cause(gap.cause))
    };
    let harmless = gap.reason == LossReason::TerraformOnly
        || gap.harm != Harm::Real && !missed.contains_key(place)
        || is_placeless && matches!(place.argument, "tags" | "tags_all");
    Lost {
        address: model.plan[place.member].address.to_owned(),
        attribute: place.to_string(),
        reason: gap.reason,
        detail,
        accepted: false,
        harmless,
    }
}

/// A nested stack gets its capabilities from its parent.
fn macro_capability(model: &Model<'_, '_>) -> Option<String> {
    let is_stack = |id: &InstanceId| {
        model.is_live(*id)
            && model[*id].declares().is_some_and(|it| it.name == "AWS::CloudFormation::Stack")
    };
    let stacks = model.plan.managed().map(|(id, _)| id).filter(is_stack);
    let mut lists = stacks.map(|id| model.plan[id].values.member("capabilities"));
    if lists.any(|it| it.items().contains(&Value::String(MACROS))) {
        Some(MACROS.to_owned())
    } else {
        None
    }
}
