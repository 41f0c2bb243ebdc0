//! The values of what exists, where a new stack would have had its own.

use crate::catalog::rule::{Action, Head, PathStep, Rule, Start};
use crate::catalog::{Entry, convention, flattened};
use crate::map::model::Model;
use crate::resolve::{Content, Origin};
use crate::value::{InstanceId, Value};

/// What an instance holds at a path, with a mark on a secret. A block of one may go without its index.
pub(crate) fn live_value<'a>(cx: &Model<'a, '_>, id: InstanceId, path: &str) -> Option<Value<'a>> {
    let instance = &cx.plan[id];
    let dotted = || {
        path.split('.')
            .try_fold(instance.values, |value, name| value.items().first().unwrap_or(&value).get(name))
    };
    let value = instance.values.at(path).or_else(dotted).filter(|it| !it.summary().has_unknown)?;
    let is_sensitive = instance
        .schema
        .and_then(|schema| schema.get(path.split(['.', '[']).next()?))
        .is_some_and(|attribute| attribute.sensitive);
    let source = || cx.arena.format(format_args!("{}.{path}", instance.address));
    Some(if is_sensitive || value.as_term().is_some() {
        cx.arena.secret(value.revealed(), Some(source()))
    } else {
        value
    })
}

/// Carries what Terraform or AWS chose, where a template that left it out would describe another
/// resource: generated names, and properties that cannot be changed in place.
pub(crate) fn carry_generated(cx: &mut Model<'_, '_>) {
    let plan = cx.plan;
    for (id, _) in plan.managed() {
        let Some(entry) = cx[id].entry else { continue };
        for field in &mut cx[id].fields {
            let is_candidate = field.origin == Origin::Computed
                && !field.sensitive
                && matches!(field.content, Content::Value(value) if value.is_known() && !value.is_blank());
            let is_carried = is_candidate
                && (is_generated_name(entry, field.name)
                    || entry.rules.iter().any(|it| is_fixed(it, field.name)));
            if is_carried {
                field.origin = Origin::Default;
            }
        }
    }
}

fn is_generated_name(entry: &Entry, argument: &str) -> bool {
    entry.schema.is_some_and(|schema| schema.get(&format!("{argument}_prefix")).is_some())
}

/// Whether a rule takes an argument to a property that identifies the resource or replaces it on change.
fn is_fixed(rule: &'static Rule, argument: &str) -> bool {
    let Head::Declare(resource) = rule.head else { return false };
    let conventional = || Some(convention::property(resource.properties(), Some(resource), argument)?.name);
    let mut stated = flattened(&rule.lines)
        .filter_map(|line| match &line.action {
            Action::Carry { argument: name, path, .. } if name.first == argument => Some(path.as_ref()),
            _ => None,
        })
        .peekable();
    let has_no_line = stated.peek().is_none();
    let mut destinations = stated.chain(has_no_line.then_some(None)).filter_map(|path| match path {
        None => conventional(),
        Some(path) => match (path.start, &path.steps[..]) {
            (Start::Outward(0) | Start::Root, [PathStep::Property(name)]) => Some(*name),
            _ => None,
        },
    });
    destinations
        .any(|name| resource.create_only.contains(&name) || resource.primary_identifier.contains(&name))
}
