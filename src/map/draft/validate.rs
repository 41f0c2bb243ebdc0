//! Holds the tree of properties against the schema, and turns it into the template's nodes.
//!
//! What is empty goes, and so does a default that the schema forbids where it is. Anything else
//! that is wrong becomes a failure, and only the first is noted, since the draft is made again.

use rustc_hash::FxHashSet;

use crate::map::draft::constraints;
use crate::map::draft::result::{Draft, Failure, Severity};
use crate::map::draft::tree::{PropertyTree, ScratchVec, SlotContent, SlotId, SlotShape};
use crate::map::model::gap::{Gap, Place};
use crate::map::model::view::View;
use crate::plan::Plan;
use crate::report::Warning;
use crate::schema::cloudformation::{List, Object};
use crate::template::Node;
use crate::value::{Arena, compare_names};

/// A member that is ready for the template.
#[derive(Clone, Copy)]
struct Finished<'a> {
    name: &'a str,
    node: Node<'a>,
    place: Place<'a>,
    /// It holds something that the user wrote.
    is_written: bool,
}

/// What is wrong with an object or a list.
struct Violation<'a> {
    /// A clause that follows the name of what is wrong.
    what: String,
    /// The attribute to blame, if it is not the one that began the object or list.
    blamed: Option<Place<'a>>,
}

struct TreeValidator<'a, 'd, 'v> {
    arena: &'a Arena,
    plan: &'v Plan<'a>,
    tree: &'v mut PropertyTree<'a, 'd>,
    failures: &'v mut Vec<Failure<'a>>,
    warnings: &'v mut Vec<Warning>,
}

/// Gives each resource of a draft its properties.
pub(super) fn finish_resources<'a>(
    view: &View<'a, '_>,
    tree: &mut PropertyTree<'a, '_>,
    draft: &mut Draft<'a>,
) {
    let (arena, plan) = (view.arena, view.plan);
    let Draft { failures, warnings, .. } = draft;
    let mut validator = TreeValidator { arena, plan, tree, failures, warnings };
    for resource in &mut draft.resources {
        let mut members = validator.members(resource.root);
        if let Some(Violation { what, blamed }) =
            violation(resource.resource.properties(), &mut members)
        {
            validator.fail(
                blamed.unwrap_or(resource.place),
                format!("{} {what}", resource.resource.name),
            );
        }
        resource.properties = arena.collect(members.iter().map(|it| (it.name, it.node)));
        if let Some(root) = resource.update_root {
            let members = validator.members(root);
            resource.update_policy = arena.collect(members.iter().map(|it| (it.name, it.node)));
        }
        let (object, node) = (resource.resource.properties(), Node::Object(resource.properties));
        validator.constrain(object, node, resource.resource.name, resource.place);
    }
}

/// The node that one slot comes to. `None` if nothing is there.
pub(super) fn finish_slot<'a>(
    view: &View<'a, '_>,
    tree: &mut PropertyTree<'a, '_>,
    draft: &mut Draft<'a>,
    slot: SlotId,
) -> Option<Node<'a>> {
    let (arena, plan) = (view.arena, view.plan);
    let Draft { failures, warnings, .. } = draft;
    Some(TreeValidator { arena, plan, tree, failures, warnings }.finish("", slot)?.node)
}

impl<'a, 'd> TreeValidator<'a, 'd, '_> {
    /// Takes the members out of a slot, finished and sorted.
    fn members(&mut self, slot: SlotId) -> ScratchVec<'d, Finished<'a>> {
        let scratch = self.tree.scratch();
        let SlotContent::Members(members) = &mut self.tree[slot].content else {
            return ScratchVec::new_in(scratch);
        };
        let members = std::mem::replace(members, ScratchVec::new_in(scratch));
        let mut finished = ScratchVec::with_capacity_in(members.len(), scratch);
        finished.extend(members.into_iter().filter_map(|(name, member)| self.finish(name, member)));
        finished.sort_by(|one, other| compare_names(one.name, other.name));
        finished
    }

    /// `None` if nothing is there. Recursion is bounded by the depth of what was written.
    fn finish(&mut self, name: &'a str, slot: SlotId) -> Option<Finished<'a>> {
        let (shape, place, is_kept) =
            (self.tree[slot].shape, self.tree[slot].place, self.tree[slot].is_kept);
        if let SlotContent::Leaf(node) = self.tree[slot].content {
            return Some(Finished { name, node, place, is_written: self.tree[slot].is_written });
        }
        let mut members = self.members(slot);
        if members.is_empty() && !is_kept {
            return None;
        }
        let is_written = members.iter().any(|member| member.is_written);
        let wrong = match shape {
            SlotShape::Object(object) => violation(object, &mut members),
            SlotShape::List(list) => list_violation(list, &mut members),
            SlotShape::Scalar(_) => return None,
            _ => None,
        };
        if let Some(wrong) = wrong {
            // Defaults alone may simply go.
            if is_written {
                self.report(wrong, name, place, &members);
            }
            return None;
        }
        let is_list = match shape {
            SlotShape::List(_) => true,
            SlotShape::Map(_) => false,
            _ => members.first().is_some_and(|member| member.name.is_empty()),
        };
        let node = if is_list {
            Node::List(self.arena.collect(members.iter().map(|member| member.node)))
        } else {
            Node::Object(
                self.arena.collect(members.iter().map(|member| (member.name, member.node))),
            )
        };
        if let SlotShape::Object(object) = shape {
            self.constrain(
                object,
                node,
                if name.is_empty() { "an item of a list" } else { name },
                place,
            );
        }
        Some(Finished { name, node, place, is_written: is_written || members.is_empty() })
    }

    /// Warns of each constraint that a finished object breaks.
    fn constrain(&mut self, object: &Object, node: Node<'a>, holder: &str, place: Place<'a>) {
        for broken in object.constraints.iter().filter(|it| constraints::is_broken(it, node)) {
            let address = self.plan[place.member].address;
            self.warnings.push(constraints::warning(address, holder, broken));
        }
    }

    /// Notes a violation in a nested property, which the attribute at `place` began.
    fn report(
        &mut self,
        wrong: Violation<'a>,
        name: &str,
        place: Place<'a>,
        members: &[Finished<'a>],
    ) {
        let Violation { what, mut blamed } = wrong;
        // No argument began it, but a rule, so the first that the user wrote into it is given up.
        if blamed.is_none() && place.argument.is_empty() {
            blamed = members.iter().find(|it| it.is_written).map(|it| it.place);
        }
        let detail = if name.is_empty() {
            format!("an item that it gives {what}")
        } else {
            format!("the property {name} {what}")
        };
        self.fail(blamed.unwrap_or(place), detail);
    }

    fn fail(&mut self, place: Place<'a>, detail: String) {
        if self.failures.is_empty() {
            self.failures.push(Failure {
                place,
                gap: Gap::inexpressible(detail),
                severity: Severity::Shape,
            });
        }
    }
}

/// Drops the defaults that the schema forbids beside the rest, and says what is still wrong.
fn violation<'a>(
    object: &'static Object,
    members: &mut ScratchVec<'_, Finished<'a>>,
) -> Option<Violation<'a>> {
    let find = |members: &[Finished<'a>], name: &str| {
        members.iter().find(|member| member.name == name).copied()
    };
    let one_of = object
        .exactly_one
        .iter()
        .flat_map(|names| names.iter().map(move |name| (*name, names.as_slice())));
    for (name, others) in
        object.excludes.iter().map(|(name, others)| (*name, others.as_slice())).chain(one_of)
    {
        for other in others.iter().filter(|other| **other != name) {
            let Some((one, other)) = find(members, name).zip(find(members, other)) else {
                continue;
            };
            // `false` beside its alternative says nothing more.
            let Some(needless) =
                [other, one].into_iter().find(|it| !it.is_written || it.node == Node::Bool(false))
            else {
                let what = format!("cannot have both {} and {}", one.name, other.name);
                return Some(Violation { what, blamed: Some(other.place) });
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
            let what = format!("cannot have {name} without {missing}");
            return Some(Violation { what, blamed: Some(member.place) });
        }
        members.retain(|member| member.name != *name);
    }
    if let Some(missing) =
        object.properties.iter().find(|it| it.required && find(members, it.name).is_none())
    {
        let what = format!("requires {}, which nothing gives", missing.name);
        return Some(Violation { what, blamed: None });
    }
    let unmet = object
        .exactly_one
        .iter()
        .chain(&object.at_least_one)
        .find(|names| names.iter().all(|name| find(members, name).is_none()))?;
    let what = format!("requires one of {}, which nothing gives", unmet.join(", "));
    Some(Violation { what, blamed: None })
}

/// Drops the items that must not repeat, and says what is still wrong.
fn list_violation<'a>(
    list: &'static List,
    items: &mut ScratchVec<'_, Finished<'a>>,
) -> Option<Violation<'a>> {
    let is_from_several = items
        .windows(2)
        .any(|pair| matches!(pair, [one, other] if one.place.member != other.place.member));
    if items.len() > 1 && (list.unique || is_from_several) {
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.node));
    }
    if let Some(most) = list.max_items.filter(|most| items.len() > *most) {
        let blamed = items.last().map(|item| item.place);
        return Some(Violation { what: format!("holds at most {most} items"), blamed });
    }
    if items.len() < list.min_items {
        return Some(Violation {
            what: format!("needs at least {} items", list.min_items),
            blamed: None,
        });
    }
    None
}
