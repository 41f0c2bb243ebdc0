//! Finds the resources that name the same thing, by index: a fold's parent, and what a rule awaits.

use std::rc::Rc;

use crate::catalog::expression::Operand;
use crate::catalog::rule::{Audience, Head};
use crate::map::formula::scope::Scope;
use crate::map::formula::{FormulaEvaluator, referred};
use crate::map::model::fields;
use crate::map::model::index::{Index, NameKey, is_identifier};
use crate::map::model::view::View;
use crate::map::spelling::fingerprint::fingerprint;
use crate::value::{Getter, InstanceId, Term, Value};

/// Chains of one argument copying another are followed this far.
const MOST_COPIES: usize = 8;

/// The instances of a type whose attribute names what one of the keys names, in order.
pub(crate) fn matching<'a>(
    view: &View<'a, '_>,
    type_name: &'static str,
    attribute: &'static str,
    keys: &[NameKey<'a>],
) -> Vec<InstanceId> {
    let index = index(view, type_name, attribute);
    let mut found: Vec<_> =
        keys.iter().filter_map(|key| index.get(key)).flatten().copied().collect();
    found.sort_unstable();
    found.dedup();
    found
}

/// How many instances `matching` would go through.
pub(crate) fn count<'a>(
    view: &View<'a, '_>,
    type_name: &'static str,
    attribute: &'static str,
    keys: &[NameKey<'a>],
) -> usize {
    let index = index(view, type_name, attribute);
    keys.iter().filter_map(|key| index.get(key)).map(Vec::len).sum()
}

fn index<'a>(
    view: &View<'a, '_>,
    type_name: &'static str,
    attribute: &'static str,
) -> Rc<Index<'a>> {
    if let Some(index) = view.links.indexes.borrow().get(&(type_name, attribute)) {
        return Rc::clone(index);
    }
    let mut index = Index::default();
    for &id in view.links.of_type(view.plan, type_name) {
        keys_of_attribute(view, id, attribute)
            .into_iter()
            .for_each(|key| index.entry(key).or_default().push(id));
    }
    Rc::clone(
        view.links.indexes.borrow_mut().entry((type_name, attribute)).or_insert(Rc::new(index)),
    )
}

/// Whether an attribute identifies its own instance: by its name, or because it is what `Ref`
/// returns.
fn names_itself(view: &View<'_, '_>, id: InstanceId, attribute: &str) -> bool {
    let rule = view[id].entry.and_then(|entry| entry.rules.first());
    let declaring = rule.filter(|rule| matches!(rule.head, Head::Declare(_)));
    is_identifier(attribute)
        || declaring.iter().flat_map(|rule| &rule.lines.index().readings).any(|(_, read)| {
            read.attributes.contains(&attribute)
                && read.attributes.contains(&"id")
                && matches!(
                    read.value.plain_operands(),
                    [Operand::Own { part: None, getter: Getter::Ref }]
                )
        })
}

/// The keys of what an instance's attribute names, or is. A dotted path goes through blocks.
pub(crate) fn keys_of_attribute<'a>(
    view: &View<'a, '_>,
    id: InstanceId,
    attribute: &'a str,
) -> Vec<NameKey<'a>> {
    if let Some((block, rest)) = attribute.split_once('.') {
        let rest: Vec<_> = rest.split('.').collect();
        let fields =
            view[id].body.get(block).into_iter().flat_map(|field| fields::below(field, &rest));
        let values = fields
            .filter(|field| fields::is_set(field))
            .map(|it| fields::as_value(view.arena, it.content));
        return values.flat_map(|value| keys_of(view, value)).collect();
    }
    let mut keys = vec![NameKey::Attribute(id, attribute)];
    if names_itself(view, id, attribute) {
        keys.push(NameKey::Instance(id));
    }
    let planned = view.plan[id].values.member(attribute);
    match view[id].body.get(attribute).filter(|field| fields::is_set(field)) {
        Some(field) => {
            let value = fields::as_value(view.arena, field.content);
            value
                .as_items()
                .unwrap_or(&[value])
                .iter()
                .for_each(|member| keys.extend(keys_of(view, *member)));
        }
        None if planned.is_blank() => keys.push(NameKey::NotSet),
        None => keys.extend(planned.as_str().map(NameKey::Text)),
    }
    keys
}

/// The keys of what a value names.
pub(crate) fn keys_of<'a>(view: &View<'a, '_>, mut value: Value<'a>) -> Vec<NameKey<'a>> {
    let mut keys = Vec::new();
    for _ in 0..MOST_COPIES {
        let Some(attribute) = referred(value) else { break };
        let (id, name) =
            (attribute.instance, attribute.path.split(['.', '[']).next().unwrap_or_default());
        keys.push(NameKey::Attribute(id, name));
        if names_itself(view, id, name) {
            keys.push(NameKey::Instance(id));
        }
        match attribute.configured.or_else(|| copied_argument(view, id, name)) {
            Some(copied) => value = copied,
            None => return keys,
        }
    }
    match view.unpinned(value) {
        Some(known) => keys.extend(known.as_text().map(NameKey::Text)),
        None if matches!(value.as_term(), Some(Term::Concat(_))) => {
            keys.push(NameKey::Text(view.arena.str(&fingerprint(view, value))));
        }
        None => {}
    }
    keys
}

/// The argument that an attribute of a fold merely repeats, as a bucket's versioning has the
/// bucket's name as its ID.
fn copied_argument<'a>(view: &View<'a, '_>, id: InstanceId, attribute: &str) -> Option<Value<'a>> {
    let rule = view[id].entry?.rules.first()?;
    let stated = rule.lines.index().readings.iter().find_map(|(_, read)| {
        let is_for_it = read.audience == Audience::Anyone && read.attributes.contains(&attribute);
        if is_for_it { read.value.plain_operands().first() } else { None }
    });
    let own = |name: &str| {
        view[id]
            .body
            .get(name)
            .filter(|field| fields::is_set(field))
            .map(|it| fields::as_value(view.arena, it.content))
    };
    match (stated, &rule.head) {
        (Some(operand @ Operand::Argument(_)), _) => {
            FormulaEvaluator::new(view, &Scope::of(view, id)).operand(operand)
        }
        (Some(Operand::Own { .. }), Head::Fold { on, .. }) => own(on.first()?.mine),
        _ => own(attribute),
    }
}
