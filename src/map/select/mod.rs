//! Chooses each resource's rule, and the parents of those that fold.
//!
//! Afterwards every managed instance has a rule or a skip. A guard whose parent cannot be told
//! takes with it every resource that it might belong to.

mod parents;

use std::fmt::Display;

use crate::address::Subject;
use crate::catalog::rule::{FoldKey, Head, Instruction, Rule};
use crate::catalog::{self, flattened};
use crate::map::formula::conditions::{self, Undecided};
use crate::map::formula::scope::Scope;
use crate::map::locations;
use crate::map::model::Model;
use crate::map::model::gap::{Gap, Skip};
use crate::map::model::view::View;
use crate::map::select::parents::find_parents;
use crate::provider::generators;
use crate::report::{Error, SkipReason};
use crate::resolve::Content;
use crate::value::InstanceId;

pub(crate) fn select(model: &mut Model<'_, '_>) -> Result<(), Error> {
    let plan = model.plan;
    let mut doubtful_guards = Vec::new();
    for (id, _) in plan.managed() {
        model.budget.check()?;
        if model[id].skip.is_none() {
            model[id].skip = without_rule(model, id);
        }
        if model[id].skip.is_some() {
            continue;
        }
        match model.read(|view| choose(view, id, 0)) {
            Ok(selection) => adopt(model, id, selection),
            Err(Unselected { skip, doubtful_guard }) => {
                doubtful_guards.extend(doubtful_guard.map(|rule| (id, rule)));
                model[id].skip = Some(skip);
            }
        }
    }
    for (id, rule) in doubtful_guards {
        skip_candidates(model, id, rule);
    }
    Ok(())
}

/// The skip of an instance that no rule can be tried on.
fn without_rule(model: &Model<'_, '_>, id: InstanceId) -> Option<Skip> {
    let instance = &model.plan[id];
    if !instance.is_aws() && model[id].entry.is_none() {
        let could_be_made = !model.options.custom_resources
            && !model.is_importing()
            && generators::arguments(instance.resource.type_name).is_some()
            && !model.plan.config(id).is_some_and(|config| config.has_provisioner);
        let detail = if could_be_made {
            "It belongs to another provider. Keep it in Terraform, or use `custom_resources=true`."
        } else {
            "It belongs to another provider. Keep it in Terraform."
        };
        return Some(Skip::new(SkipReason::NotAws, detail));
    }
    if model[id].entry.is_none() {
        let type_name = instance.resource.type_name;
        let why = catalog::why_unmapped(type_name).map(|why| format!(" {why}")).unwrap_or_default();
        let detail = format!(
            "There is no rule for {type_name}.{why} Add it to the template yourself, or keep it in \
             Terraform."
        );
        return Some(Skip::new(SkipReason::NoMapping, detail));
    }
    // An action that we do not know may leave no values to convert, and no certainty that it
    // exists.
    let has_unknown_action = model.plan.unknown_changes.contains(instance.address);
    if has_unknown_action && (instance.values.is_blank() || model.plan.is_rewound) {
        let detail = "This release does not know what the plan does to it. Upgrade tf2cfn, or \
                      apply the plan and plan again.";
        return Some(Skip::new(SkipReason::Refused, detail));
    }
    None
}

pub(crate) struct Selection {
    pub(crate) rule: (usize, &'static Rule),
    pub(crate) parents: Vec<InstanceId>,
}

pub(crate) struct Unselected {
    skip: Skip,
    /// It is a guard that folds by this rule, and nothing says into which resource.
    doubtful_guard: Option<&'static Rule>,
}

impl Unselected {
    fn new(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self { skip: Skip::new(reason, detail), doubtful_guard: None }
    }

    fn undecided(argument: impl Display, gap: &Gap) -> Self {
        let detail = format!(
            "`{argument}` decides what it becomes, and cannot be worked out: {}.",
            gap.detail
        );
        Self::new(SkipReason::UnresolvedRequired, detail)
    }

    fn without_parent(types: &[&str]) -> Self {
        let detail = format!(
            "In CloudFormation it is a part of the {} that it names, which is not in this plan. \
             Convert the two together, or keep it in Terraform.",
            types.join(" or ")
        );
        Self::new(SkipReason::FoldTargetMissing, detail)
    }
}

/// The first rule, from position `first` on, whose condition holds and whose parents are found.
pub(crate) fn choose(
    view: &View<'_, '_>,
    id: InstanceId,
    first: usize,
) -> Result<Selection, Unselected> {
    let scope = Scope::of(view, id);
    let mut failure: Option<Unselected> = None;
    for (position, rule) in
        view[id].entry.iter().flat_map(|entry| &entry.rules).enumerate().skip(first)
    {
        match conditions::holds(view, &scope, &rule.when) {
            Ok(true) => {}
            Ok(false) => continue,
            Err(Undecided(place, gap)) => return Err(Unselected::undecided(place, &gap)),
        }
        match &rule.head {
            Head::Declare(_) | Head::Expand if is_deployed_natively(view, id, rule) => {}
            Head::Declare(_) | Head::Expand => {
                // A guard that may belong to a resource of the plan must still hold that one back.
                if rule.when.needs_custom()
                    && let Some(doubt) = failure.take_if(|it| it.doubtful_guard.is_some())
                {
                    return Err(doubt);
                }
                return Ok(Selection { rule: (position, rule), parents: Vec::new() });
            }
            Head::None(advice) => {
                return Err(match failure {
                    Some(doubt) if doubt.skip.reason == SkipReason::UnresolvedRequired => doubt,
                    _ => Unselected::new(SkipReason::NoEquivalent, *advice),
                });
            }
            Head::Fold { parents: types, on } => match find_parents(view, id, types, on) {
                Ok(parents) if !parents.is_empty() => {
                    return Ok(Selection { rule: (position, rule), parents });
                }
                Ok(_) => {
                    failure.get_or_insert_with(|| Unselected::without_parent(types));
                }
                Err((argument, gap)) => {
                    let mut doubt = Unselected::undecided(argument, &gap);
                    if is_guard_fold(view, id, rule) {
                        doubt.doubtful_guard = Some(rule);
                    }
                    failure = Some(doubt);
                }
            },
        }
    }
    let detail = "No rule covers it as it is configured. Keep it in Terraform.";
    Err(failure.unwrap_or_else(|| Unselected::new(SkipReason::Refused, detail)))
}

/// Whether a custom resource would take the place of one that is deployed, and that a rule still makes.
fn is_deployed_natively(view: &View<'_, '_>, id: InstanceId, rule: &Rule) -> bool {
    let Some(deployed) = view.lineage.deployed(id) else { return false };
    let makes_it = |rule: &Rule| rule.declares().is_some_and(|it| it.name == deployed.type_name());
    let mut rules = view[id].entry.iter().flat_map(|entry| &entry.rules);
    rule.when.needs_custom()
        && !makes_it(rule)
        && rules.any(|other| makes_it(other) && !other.when.needs_custom())
}

pub(crate) fn adopt(model: &mut Model<'_, '_>, id: InstanceId, selection: Selection) {
    detach(model, id);
    for &parent in &selection.parents {
        let position = model[parent].folds.partition_point(|fold| *fold < id);
        model[parent].folds.insert(position, id);
    }
    (model[id].rule, model[id].parents) = (Some(selection.rule), selection.parents);
}

/// Takes a fold out of its parents.
pub(crate) fn detach(model: &mut Model<'_, '_>, id: InstanceId) {
    for parent in std::mem::take(&mut model[id].parents) {
        model[parent].folds.retain(|fold| *fold != id);
    }
}

/// Whether the parent is skipped with this fold.
pub(crate) fn is_guard_fold(view: &View<'_, '_>, id: InstanceId, rule: &'static Rule) -> bool {
    let scope = Scope::of(view, id);
    flattened(&rule.lines).any(|line| {
        matches!(line.instruction, Instruction::Guard)
            && !matches!(conditions::holds(view, &scope, &line.when), Ok(false))
    })
}

/// Skips every resource that a guard could belong to, since none may be emitted without it.
fn skip_candidates(model: &mut Model<'_, '_>, guard: InstanceId, rule: &'static Rule) {
    let Head::Fold { parents: types, on } = &rule.head else { return };
    let plan = model.plan;
    let is_unknown =
        |pair: &&FoldKey| match model[guard].body.get(pair.mine).map(|field| field.content) {
            Some(Content::Value(value)) => value.summary().has_unknown,
            _ => false,
        };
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
    let mut candidates: Vec<_> = if is_direct { model[guard].after.to_vec() } else { Vec::new() };
    candidates.retain(|id| types.contains(&plan[*id].resource.type_name));
    if candidates.is_empty() {
        candidates = types
            .iter()
            .flat_map(|type_name| model.links.of_type(model.plan, type_name))
            .copied()
            .collect();
    }
    candidates.retain(|id| locations::can_configure(model, guard, *id));
    // What exists already has an ID that the plan knows, so an unknown one is not its.
    for id in candidates.into_iter().filter(|id| !plan[*id].is_applied()) {
        model[id].skip.get_or_insert_with(|| Skip {
            reason: SkipReason::UnresolvedRequired,
            detail: format!(
                "The guard {} may belong to it, and nothing says whether it does. Also send the \
                 saved plan or `sources`.",
                plan[guard].address
            ),
            cause: Some(guard),
        });
    }
}
