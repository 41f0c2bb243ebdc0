//! Chooses each resource's rule, and finds the parents of those that fold.

use crate::address::Subject;
use crate::catalog::flattened;
use crate::catalog::rule::{Action, Head, Mark, Pair, Rule};
use crate::map::conditions::Undecided;
use crate::map::formula::Reading;
use crate::map::gap::{Gap, Skip};
use crate::map::links;
use crate::map::links::Key;
use crate::map::model::Model;
use crate::map::scope;
use crate::map::scope::Scope;
use crate::map::view::View;
use crate::place::Placement;
use crate::report::{Error, SkipReason};
use crate::resolve::{Content, Field};
use crate::value::{InstanceId, Value};

pub(crate) fn select(cx: &mut Model<'_, '_>) -> Result<(), Error> {
    let plan = cx.plan;
    let mut doubtful_guards = Vec::new();
    for (id, instance) in plan.managed() {
        cx.cancel.check()?;
        let type_name = instance.resource.type_name;
        if !instance.is_aws() {
            cx.skip(id, SkipReason::NotAws, "It belongs to another provider. Keep it in Terraform.");
        } else if cx[id].entry.is_none() {
            cx.skip(id, SkipReason::NoMapping, format!("There is no rule for {type_name}. Add it to the template yourself, or keep it in Terraform."));
        } else if is_beyond_reading(cx, id) {
            let detail = "This release does not know what the plan does to it. Upgrade tf2cfn, or apply the plan \
                          and plan again.";
            cx.skip(id, SkipReason::Refused, detail);
        } else if cx[id].skip.is_none() {
            match cx.read(|view| choose(view, id, 0)) {
                Ok(choice) => adopt(cx, id, choice),
                Err(Unplaced { skip, doubtful_guard }) => {
                    doubtful_guards.extend(doubtful_guard.map(|rule| (id, rule)));
                    cx[id].skip = Some(skip);
                }
            }
        }
    }
    for (id, rule) in doubtful_guards {
        skip_candidates(cx, id, rule);
    }
    Ok(())
}

/// Whether an action that we do not know leaves no values to convert, or no certainty that it exists to import.
fn is_beyond_reading(cx: &Model<'_, '_>, id: InstanceId) -> bool {
    let instance = &cx.plan[id];
    cx.plan.unknown_changes.contains(instance.address) && (instance.values.is_blank() || cx.is_importing())
}

pub(crate) struct Choice {
    rule: (usize, &'static Rule),
    pub(crate) parents: Vec<InstanceId>,
}

pub(crate) struct Unplaced {
    skip: Skip,
    /// It is a guard that folds by this rule, and nothing says into which resource.
    doubtful_guard: Option<&'static Rule>,
}

/// The first rule, from position `first` on, whose condition holds and whose parents are found.
pub(crate) fn choose(cx: &View<'_, '_>, id: InstanceId, first: usize) -> Result<Choice, Unplaced> {
    let scope = Scope::of(cx, id);
    let unplaced =
        |reason, detail| Unplaced { skip: Skip { reason, detail, cause: None }, doubtful_guard: None };
    let unresolved = |argument: &dyn std::fmt::Display, gap: Gap| {
        unplaced(
            SkipReason::UnresolvedRequired,
            format!("`{argument}` decides what it becomes, and cannot be worked out: {}.", gap.detail),
        )
    };
    let mut failure: Option<Unplaced> = None;
    for (position, rule) in cx[id].entry.iter().flat_map(|entry| &entry.rules).enumerate().skip(first) {
        match Reading::new(cx, &scope).holds(&rule.when) {
            Ok(true) => {}
            Ok(false) => continue,
            Err(Undecided(place, gap)) => return Err(unresolved(&place, gap)),
        }
        match &rule.head {
            Head::Declare(_) | Head::Expand => {
                return Ok(Choice { rule: (position, rule), parents: Vec::new() });
            }
            Head::None(advice) => {
                let is_in_doubt =
                    failure.as_ref().is_some_and(|it| it.skip.reason == SkipReason::UnresolvedRequired);
                return Err(failure
                    .filter(|_| is_in_doubt)
                    .unwrap_or_else(|| unplaced(SkipReason::NoEquivalent, (*advice).to_owned())));
            }
            Head::Fold { parents: types, on } => match parents(cx, id, types, on) {
                Ok(parents) if !parents.is_empty() => return Ok(Choice { rule: (position, rule), parents }),
                Ok(_) => {
                    let detail = format!(
                        "In CloudFormation it is a part of the {} that it names, which is not in this plan. Convert the two together, or keep it in Terraform.",
                        types.join(" or ")
                    );
                    failure.get_or_insert_with(|| unplaced(SkipReason::FoldTargetMissing, detail));
                }
                Err((argument, gap)) => {
                    let doubtful_guard = is_guard_fold(cx, id, rule).then_some(rule);
                    failure = Some(Unplaced { doubtful_guard, ..unresolved(&argument, gap) });
                }
            },
        }
    }
    Err(failure.unwrap_or_else(|| {
        unplaced(
            SkipReason::Refused,
            "CloudFormation has no resource for it as it is configured. Keep it in Terraform.".to_owned(),
        )
    }))
}

pub(crate) fn adopt(cx: &mut Model<'_, '_>, id: InstanceId, choice: Choice) {
    for parent in std::mem::take(&mut cx[id].parents) {
        cx[parent].folds.retain(|fold| *fold != id);
    }
    for &parent in &choice.parents {
        let position = cx[parent].folds.partition_point(|fold| *fold < id);
        cx[parent].folds.insert(position, id);
    }
    (cx[id].rule, cx[id].parents) = (Some(choice.rule), choice.parents);
}

/// Whether the parent is skipped with this fold.
pub(crate) fn is_guard_fold(cx: &View<'_, '_>, id: InstanceId, rule: &'static Rule) -> bool {
    let scope = Scope::of(cx, id);
    flattened(&rule.lines).any(|line| {
        matches!(&line.action, Action::Mark { mark: Mark::Guard, arguments } if arguments.is_empty())
            && !matches!(Reading::new(cx, &scope).holds(&line.when), Ok(false))
    })
}

/// The parents, or none if any is missing. An error names the argument that is unknown.
fn parents<'a>(
    cx: &View<'a, '_>,
    id: InstanceId,
    types: &[&'static str],
    on: &'static [Pair],
) -> Result<Vec<InstanceId>, (&'static str, Gap)> {
    let mut wanted = Vec::with_capacity(on.len());
    for pair in on {
        let value = cx[id]
            .body
            .get(pair.mine)
            .filter(|field| scope::is_set(field))
            .map(|it| scope::as_value(cx.arena, it.content));
        if let Some(unknown) = value.and_then(Value::first_unknown) {
            return Err((pair.mine, unknown.into()));
        }
        let members = value.map(|value| {
            value.as_items().unwrap_or(&[value]).iter().map(|it| links::keys_of(cx, *it)).collect()
        });
        wanted.push((pair, members.unwrap_or_else(|| vec![vec![Key::NotSet]])));
    }
    let sides = |pair: &'static Pair| {
        types.iter().flat_map(move |type_name| pair.theirs.iter().map(move |name| (*type_name, *name)))
    };
    // The pair that fewest resources answer to is looked up, and the others are checked against what it finds.
    let cost = |(pair, members): &&(&'static Pair, Vec<Vec<Key<'a>>>)| {
        let count = |keys: &Vec<Key<'a>>| {
            sides(pair).map(|(type_name, name)| cx.links.count(cx, type_name, name, keys)).sum::<usize>()
        };
        (members.len() == 1, if on.len() > 1 { members.iter().map(count).sum() } else { 0 })
    };
    let Some((lead, members)) = wanted.iter().min_by_key(cost) else { return Ok(Vec::new()) };
    let fits = |parent: &InstanceId| {
        wanted.iter().filter(|(pair, _)| pair.mine != lead.mine).all(|(pair, members)| {
            let mut theirs = pair.theirs.iter().flat_map(|name| links::keys_of_attribute(cx, *parent, name));
            theirs.any(|key| members.iter().any(|keys| keys.contains(&key)))
        })
    };
    let mut parents = Vec::new();
    for keys in members {
        let mut found: Vec<_> =
            sides(lead).flat_map(|(type_name, name)| cx.links.matching(cx, type_name, name, keys)).collect();
        found.retain(|parent| *parent != id && fits(parent));
        // Two regions may each have a resource of one name. A reference says which is meant.
        let is_named = |parent: &InstanceId| keys.contains(&Key::Instance(*parent));
        if found.iter().any(is_named) {
            found.retain(is_named);
        } else if found.iter().any(|parent| cx.placement(*parent) != Placement::OtherStack) {
            found.retain(|parent| cx.placement(*parent) != Placement::OtherStack);
        }
        if found.is_empty() {
            return Ok(Vec::new());
        }
        parents.extend(found);
    }
    parents.sort_unstable();
    parents.dedup();
    Ok(parents)
}

/// Skips every resource that a guard could belong to, since none may be emitted without it.
fn skip_candidates(cx: &mut Model<'_, '_>, guard: InstanceId, rule: &'static Rule) {
    let Head::Fold { parents: types, on } = &rule.head else { return };
    let plan = cx.plan;
    let is_unknown = |pair: &&Pair| matches!(cx[guard].body.get(pair.mine), Some(Field { content: Content::Value(it), .. }) if it.summary().has_unknown);
    let expression =
        on.iter().find(is_unknown).and_then(|pair| plan.config(guard)?.body.expression(pair.mine));
    let is_direct = expression.is_some_and(|it| {
        !it.references.iter().any(|it| {
            matches!(
                it.subject,
                Subject::Local(_) | Subject::Module(_) | Subject::Variable(_) | Subject::EachValue
            )
        })
    });
    let mut candidates: Vec<_> = if is_direct { cx[guard].after.to_vec() } else { Vec::new() };
    candidates.retain(|id| types.contains(&plan[*id].resource.type_name));
    if candidates.is_empty() {
        candidates = types.iter().flat_map(|type_name| cx.links.of_type(cx, type_name)).copied().collect();
    }
    // What exists already has an ID that the plan knows, so an unknown one is not its.
    for id in candidates.into_iter().filter(|id| !plan[*id].is_applied()) {
        cx[id].skip.get_or_insert_with(|| Skip {
            reason: SkipReason::UnresolvedRequired,
            detail: format!(
                "The guard {} may belong to it, and nothing says whether it does. Also send the saved plan.",
                plan[guard].address
            ),
            cause: Some(guard),
        });
    }
}
