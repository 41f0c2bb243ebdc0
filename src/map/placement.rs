//! Skips the instances that `place` puts outside the stack.

use crate::address::Mode;
use crate::map::model::gap::Skip;
use crate::map::model::view::View;
use crate::map::model::{Model, fields};
use crate::place::{self, Neighbours, Targets};
use crate::report::SkipReason;
use crate::value::{InstanceId, Term, Value};

/// Skips what is in another region or account than the stack.
pub(crate) fn skip_misplaced(model: &mut Model<'_, '_>) {
    let plan = model.plan;
    model.region = place::stack_region(model.arena, plan, model.options);
    let region = model.region;
    for (id, _) in plan.managed() {
        let argument = || model.read(|view| region_argument(view, id));
        if let Some((reason, detail)) = place::misplaced(plan, id, region, argument) {
            model.skip(id, reason, detail);
        }
    }
}

fn region_argument<'a>(view: &View<'a, '_>, id: InstanceId) -> Option<&'a str> {
    if view[id].entry?.carries_region {
        return None;
    }
    view.concrete(fields::as_value(view.arena, view[id].body.get("region")?.content))?.as_str()
}

/// Skips what `target` and `exclude` leave out, whatever else was said of it.
pub(crate) fn skip_untargeted(model: &mut Model<'_, '_>) {
    let plan = model.plan;
    let targets = Targets::new(plan, model.options, model);
    for (id, _) in plan.managed() {
        if let Some(detail) = targets.left_out(id) {
            model[id].skip = Some(Skip::new(SkipReason::NotTargeted, detail));
        }
    }
    model.warnings.extend(targets.warnings);
}

impl Neighbours for Model<'_, '_> {
    fn parts(&self, id: InstanceId) -> &[InstanceId] {
        &self[id].folds
    }

    fn needs(&self, id: InstanceId) -> Vec<InstanceId> {
        let mut needs = dependencies(self, id);
        needs.extend(self[id].folds.iter().chain(&self[id].parents));
        needs
    }
}

/// Every instance that this one reads or waits for.
pub(crate) fn dependencies(model: &Model<'_, '_>, id: InstanceId) -> Vec<InstanceId> {
    let mut found = model[id].after.to_vec();
    if model.plan[id].resource.mode == Mode::Managed {
        model[id].body.fields.iter().for_each(|field| {
            collect_instances(fields::as_value(model.arena, field.content), &mut found)
        });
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
