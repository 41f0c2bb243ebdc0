//! What a value that cannot be carried costs: nothing, if something stands in for it; else its map
//! entry, its top-level argument, or its instance.

use rustc_hash::FxHashMap;

use crate::catalog::rule::{Head, Instruction, Mark};
use crate::catalog::{convention, flattened};
use crate::map::draft::{Failure, Severity};
use crate::map::gap::{Gap, Loss, Place, Skip, Step};
use crate::map::model::Model;
use crate::map::scope::Scope;
use crate::map::settle::cascade;
use crate::map::settle::worklist::Worklist;
use crate::map::view::View;
use crate::map::{conditions, fields, overrides};
use crate::report::{ParameterReason, SkipReason};
use crate::request::OnUnresolved;
use crate::resolve::Origin;
use crate::template::{Parameter, ParameterKind};
use crate::value::{InstanceId, Kind, Value};

/// The places where an override or a parameter stands in for a value, and why that was needed.
pub(super) type StandIns<'a> = FxHashMap<Place<'a>, Gap>;

/// Changes the model so that the next draft does not have this failure.
pub(super) fn resolve<'a>(
    work: &mut Worklist<'a, '_, '_>,
    stand_ins: &mut StandIns<'a>,
    failure: Failure<'a>,
) {
    let Failure { place, mut gap, severity } = failure;
    if !work.cx.is_live(place.member) {
        return;
    }
    if let Severity::Fatal(reason) = severity {
        return cascade::skip(work, place.member, Skip::new(reason, gap.detail));
    }
    let first_gap = stand_ins.get(&place);
    if first_gap.is_none()
        && let Some(value) = work.cx.read(|view| stand_in(view, place, severity))
    {
        stand_ins.insert(place, gap);
        return replace(work, place, Some(value));
    }
    if matches!(place.step, Step::Entry(_)) {
        work.cx[place.member].add_loss(Loss { place, gap });
        return replace(work, place, None);
    }
    // A parameter that did not fit is not the cause, but an override that is wrong is.
    if let Some(first_gap) = first_gap
        && !gap.is_in_override
    {
        gap = first_gap.clone();
    }
    give_up(work, Loss { place, gap });
}

fn stand_in<'a>(cx: &View<'a, '_>, place: Place<'a>, severity: Severity) -> Option<Value<'a>> {
    if !matches!(place.step, Step::Field(_) | Step::Entry(_)) {
        return None;
    }
    if let Some(value) = cx.overrides.value_for(cx.arena, cx.plan[place.member].address, place) {
        return Some(value);
    }
    let Severity::Value { is_list } = severity else { return None };
    if cx.options.on_unresolved != OnUnresolved::Parameter {
        return None;
    }
    let source = cx.source_of(place);
    let description = cx.arena.format(format_args!("The value of {source}, which could not be worked out"));
    let (kind, symbol) = if is_list {
        (ParameterKind::CommaDelimitedList, Kind::List)
    } else {
        (ParameterKind::String, Kind::String)
    };
    let parameter = Parameter { kind, description: Some(description), ..Parameter::default() };
    Some(cx.reference_to(cx.request(source, ParameterReason::Unresolved, parameter), symbol))
}

/// Puts another value at a place, or removes a map's entry.
fn replace<'a>(work: &mut Worklist<'a, '_, '_>, place: Place<'a>, value: Option<Value<'a>>) {
    let (cx, id) = (&mut *work.cx, place.member);
    cx[id].body = overrides::replaced(cx.arena, cx[id].body, &place.steps(), value);
    // A version is named after the body, so what reads one must be given its new name.
    work.redraft_readers(id);
    work.redraft(id);
}

/// Gives up a top-level argument, and with it the instance if it cannot do without.
pub(super) fn give_up<'a>(work: &mut Worklist<'a, '_, '_>, loss: Loss<'a>) {
    let (id, argument) = (loss.place.member, loss.place.argument);
    if let Some(skip) = work.cx.read(|view| skip_for(view, &loss)) {
        return cascade::skip(work, id, skip);
    }
    if !work.cx[id].dropped.contains(&argument) {
        work.cx[id].dropped.push(argument);
        if work.cx[id].is_consulted {
            work.redraft_readers(id);
        }
    }
    work.cx[id].add_loss(loss);
    work.redraft(id);
}

/// The skip of an instance that cannot do without what is lost.
fn skip_for<'a>(cx: &View<'a, '_>, loss: &Loss<'a>) -> Option<Skip> {
    let (id, argument) = (loss.place.member, loss.place.argument);
    if cx[id].body.get(argument).is_some_and(|field| cx.holds_restriction(id, field)) {
        return Some(skip_because(cx, loss, "guards access or data"));
    }
    if !argument.is_empty() {
        if is_required(cx, id, argument) {
            return Some(skip_because(cx, loss, "is required"));
        }
        let times_lost = cx[id].losses.iter().filter(|earlier| earlier.place == loss.place).count();
        let has_not_helped = cx[id].dropped.contains(&argument) && times_lost > 1;
        if !has_not_helped {
            return None;
        }
    }
    // A required property is missing. If an argument has been given up, that is why.
    let earlier = std::iter::once(&id)
        .chain(&cx[id].folds)
        .flat_map(|it| &cx[*it].losses)
        .rfind(|it| !matches!(it.place.step, Step::Entry(_)));
    Some(match earlier {
        Some(earlier) if earlier.place.member == id => skip_because(cx, earlier, "is required"),
        _ => Skip::new(SkipReason::UnresolvedRequired, format!("{}.", loss.gap.detail)),
    })
}

fn skip_because(cx: &Model<'_, '_>, Loss { place, gap }: &Loss<'_>, because: &str) -> Skip {
    let cause = gap.cause.map(|cause| cx.first_cause(cause));
    let detail =
        format!("`{place}` {because}, and cannot be carried: {}.{}", gap.detail, cx.explain_cause(gap.cause));
    let reason = if cause.is_some() { SkipReason::ReferencesSkipped } else { SkipReason::UnresolvedRequired };
    Skip { reason, detail, cause }
}

fn is_required(cx: &View<'_, '_>, id: InstanceId, argument: &str) -> bool {
    let scope = Scope::of(cx, id);
    let stated = cx[id].rule.iter().flat_map(|(_, rule)| flattened(&rule.lines)).find_map(|line| match &line
        .instruction
    {
        Instruction::Mark { mark: mark @ (Mark::Required | Mark::Optional), arguments }
            if arguments.contains(&argument) =>
        {
            conditions::holds(cx, &scope, &line.when).unwrap_or(true).then_some(*mark == Mark::Required)
        }
        _ => None,
    });
    let by_schema =
        || cx[id].entry.and_then(|entry| entry.schema?.get(argument)).is_some_and(|it| it.required);
    stated.unwrap_or_else(|| by_schema() || convention::is_required(argument))
        || is_all_of_a_fold(cx, id, argument)
}

/// Whether a fold says nothing else, so that without this argument it is not carried at all.
fn is_all_of_a_fold(cx: &Model<'_, '_>, id: InstanceId, argument: &str) -> bool {
    let Some(Head::Fold { on, .. }) = cx[id].rule.map(|(_, rule)| &rule.head) else { return false };
    let names_parent = |name| on.iter().any(|pair| pair.mine == name);
    let mut said = cx[id].body.fields.iter().filter(|field| {
        field.origin == Origin::Written && fields::is_set(field) && !names_parent(field.name)
    });
    said.all(|field| field.name == argument || cx[id].dropped.contains(&field.name))
}
