//! Holds a draft against the schema, and fixes its properties for the template.

use bumpalo::collections::Vec;
use rustc_hash::FxHashSet;

use crate::map::draft::tree::{Filling, Form, SlotId};
use crate::map::draft::{Drafter, Severity};
use crate::map::gap::{Gap, Place};
use crate::schema::cloudformation::{List, Object};
use crate::template::Node;
use crate::value::compare_names;

/// A member that is ready for the template.
#[derive(Clone, Copy)]
struct Ready<'a> {
    name: &'a str,
    node: Node<'a>,
    place: Place<'a>,
    /// It holds something that the user wrote.
    is_written: bool,
}

/// What is wrong with an object or list, and the attribute to blame if it is not the one that began it.
type Violation<'a> = (String, Option<Place<'a>>);

impl<'a, 'd> Drafter<'a, 'd> {
    pub(super) fn validate(&mut self, position: usize) {
        let Some(&crate::map::draft::Declared { root, resource, place, .. }) =
            self.draft.resources.get(position)
        else {
            return;
        };
        let mut members = self.ready_members(root);
        if let Some((what, culprit)) =
            violation(resource.properties(), &mut members).filter(|_| self.draft.failures.is_empty())
        {
            self.fail(
                culprit.unwrap_or(place),
                Gap::inexpressible(format!("{} {what}", resource.name)),
                Severity::Shape,
            );
        }
        if let Some(declared) = self.draft.resources.get_mut(position) {
            declared.properties = self.cx.arena.collect(members.iter().map(|it| (it.name, it.node)));
        }
    }

    pub(super) fn ready_node(&mut self, slot: SlotId) -> Option<Node<'a>> {
        self.ready("", slot).map(|ready| ready.node)
    }

    fn ready_members(&mut self, slot: SlotId) -> Vec<'d, Ready<'a>> {
        let none = Vec::new_in(self.scratch);
        let Filling::Members(members) = &mut self.tree[slot].content else {
            return Vec::new_in(self.scratch);
        };
        let members = std::mem::replace(members, none);
        let mut ready = Vec::with_capacity_in(members.len(), self.scratch);
        ready.extend(members.into_iter().filter_map(|(name, member)| self.ready(name, member)));
        ready.sort_by(|one, other| compare_names(one.name, other.name));
        ready
    }

    /// `None` if nothing is there. Recursion is bounded by the depth of what was written.
    fn ready(&mut self, name: &'a str, slot: SlotId) -> Option<Ready<'a>> {
        let (form, place, is_kept) = (self.tree[slot].form, self.tree[slot].place, self.tree[slot].is_kept);
        if let Filling::Leaf(node) = self.tree[slot].content {
            return Some(Ready { name, node, place, is_written: self.tree[slot].is_written });
        }
        let mut members = self.ready_members(slot);
        if members.is_empty() && !is_kept {
            return None;
        }
        let is_written = members.iter().any(|member| member.is_written);
        let wrong = match form {
            Form::Object(object) => violation(object, &mut members),
            Form::List(list) => list_violation(list, &mut members),
            Form::Scalar(_) => return None,
            _ => None,
        };
        if let Some((what, culprit)) = wrong {
            // Defaults alone may simply go.
            if is_written && self.draft.failures.is_empty() {
                let blamed = culprit.or_else(|| {
                    members
                        .iter()
                        .find(|it| it.is_written)
                        .map(|it| it.place)
                        .filter(|_| place.argument.is_empty())
                });
                let holder = if name.is_empty() {
                    "an item that it gives".to_owned()
                } else {
                    format!("the property {name}")
                };
                self.fail(
                    blamed.unwrap_or(place),
                    Gap::inexpressible(format!("{holder} {what}")),
                    Severity::Shape,
                );
            }
            return None;
        }
        let arena = self.cx.arena;
        let node = if matches!(form, Form::List(_))
            || members.first().is_some_and(|member| member.name.is_empty()) && !matches!(form, Form::Map(_))
        {
            Node::List(arena.collect(members.iter().map(|member| member.node)))
        } else {
            Node::Object(arena.collect(members.iter().map(|member| (member.name, member.node))))
        };
        Some(Ready { name, node, place, is_written: is_written || members.is_empty() })
    }
}

/// Drops the defaults that the schema forbids beside the rest, and says what is still wrong.
fn violation<'a>(object: &'static Object, members: &mut Vec<'_, Ready<'a>>) -> Option<Violation<'a>> {
    let find = |members: &[Ready<'a>], name: &str| members.iter().find(|member| member.name == name).copied();
    let one_of =
        object.exactly_one.iter().flat_map(|names| names.iter().map(move |name| (*name, names.as_slice())));
    for (name, others) in
        object.excludes.iter().map(|(name, others)| (*name, others.as_slice())).chain(one_of)
    {
        for other in others.iter().filter(|other| **other != name) {
            let Some((one, other)) = find(members, name).zip(find(members, other)) else { continue };
            // `false` beside its alternative says nothing more.
            let Some(needless) =
                [other, one].into_iter().find(|it| !it.is_written || it.node == Node::Bool(false))
            else {
                return Some((
                    format!("cannot have both {} and {}", one.name, other.name),
                    Some(other.place),
                ));
            };
            members.retain(|member| member.name != needless.name);
        }
    }
    for (name, needed) in &object.needs {
        let Some((member, missing)) =
            find(members, name).zip(needed.iter().find(|it| find(members, it).is_none()))
        else {
            continue;
        };
        if member.is_written && member.node != Node::Bool(false) {
            return Some((format!("cannot have {name} without {missing}"), Some(member.place)));
        }
        members.retain(|member| member.name != *name);
    }
    if let Some(missing) = object.properties.iter().find(|it| it.required && find(members, it.name).is_none())
    {
        return Some((format!("requires {}, which nothing gives", missing.name), None));
    }
    let unmet = object
        .exactly_one
        .iter()
        .chain(&object.at_least_one)
        .find(|names| names.iter().all(|name| find(members, name).is_none()))?;
    Some((format!("requires one of {}, which nothing gives", unmet.join(", ")), None))
}

fn list_violation<'a>(list: &'static List, items: &mut Vec<'_, Ready<'a>>) -> Option<Violation<'a>> {
    let is_from_several =
        items.windows(2).any(|pair| matches!(pair, [one, other] if one.place.member != other.place.member));
    if items.len() > 1 && (list.unique || is_from_several) {
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.node));
    }
    if let Some(most) = list.max_items.filter(|most| items.len() > *most) {
        return Some((format!("holds at most {most} items"), items.last().map(|item| item.place)));
    }
    (items.len() < list.min_items).then(|| (format!("needs at least {} items", list.min_items), None))
}
