//! The properties of a draft's resources, while they are being written.
//!
//! Each slot knows the shape that the schema wants in it, and no slot is made where the schema has
//! no place. The tree lives in scratch memory, and is gone once the draft is made.

use std::ops::{Index, IndexMut};

use bump_scope::{Bump, BumpVec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::map::model::gap::Place;
use crate::schema::cloudformation::{List, Object, Shape};
use crate::template::{Node, Scalar};

pub(super) type ScratchVec<'d, T> = BumpVec<T, &'d Bump>;

/// Room for this many spares most drafts, and most objects, from growing.
const USUAL_SLOTS: usize = 48;
const USUAL_MEMBERS: usize = 12;

/// A slot's first members are searched in turn, and any further ones are indexed.
const MOST_SEARCHED: usize = 32;

pub(super) struct PropertyTree<'a, 'd> {
    slots: ScratchVec<'d, PropertySlot<'a, 'd>>,
    /// The position of a member among its slot's, by that slot and its name.
    further_members: FxHashMap<(usize, &'a str), usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SlotId(usize);

pub(super) struct PropertySlot<'a, 'd> {
    pub(super) shape: SlotShape,
    pub(super) content: SlotContent<'a, 'd>,
    /// The attribute that first wrote here or below.
    pub(super) place: Place<'a>,
    /// The logical ID of the resource.
    pub(super) holder: &'a str,
    /// It holds what the user wrote, and not a default.
    pub(super) is_written: bool,
    /// It means something even if it stays empty, as `allow {}` does.
    pub(super) is_kept: bool,
    /// It holds an argument's own value, which is lost if another takes its place.
    pub(super) is_argument: bool,
}

/// What the schema wants in a slot.
#[derive(Clone, Copy)]
pub(super) enum SlotShape {
    Object(&'static Object),
    List(&'static List),
    Map(&'static Shape),
    Json { as_text: bool },
    Scalar(&'static Shape),
    Any,
}

pub(super) enum SlotContent<'a, 'd> {
    Leaf(Node<'a>),
    /// The members of an object, or with empty names the items of a list.
    Members(ScratchVec<'d, (&'a str, SlotId)>),
}

/// A rule's path, with its keys worked out.
pub(super) struct Route<'a> {
    pub(super) start: SlotId,
    pub(super) steps: SmallVec<[RouteStep<'a>; 3]>,
}

#[derive(Clone, Copy)]
pub(super) enum RouteStep<'a> {
    Member(&'a str),
    NewItem,
    Item(usize),
    ItemWith(&'static str, Scalar<'a>),
}

impl<'a> Route<'a> {
    pub(super) fn last_member(&self) -> Option<&'a str> {
        self.steps
            .iter()
            .rev()
            .find_map(|step| if let RouteStep::Member(name) = step { Some(*name) } else { None })
    }
}

impl From<&'static Shape> for SlotShape {
    fn from(shape: &'static Shape) -> Self {
        match shape {
            Shape::Object(object) => Self::Object(object.get()),
            Shape::List(list) => Self::List(list),
            Shape::Map(member) => Self::Map(member),
            Shape::Json { as_text } => Self::Json { as_text: *as_text },
            Shape::Any => Self::Any,
            Shape::String(_) | Shape::Number(_) | Shape::Boolean => Self::Scalar(shape),
        }
    }
}

impl<'a, 'd> PropertyTree<'a, 'd> {
    pub(super) fn new(scratch: &'d Bump) -> Self {
        let slots = ScratchVec::with_capacity_in(USUAL_SLOTS, scratch);
        Self { slots, further_members: FxHashMap::default() }
    }

    pub(super) fn scratch(&self) -> &'d Bump {
        self.slots.allocator()
    }

    /// Adds a slot that is no member of another.
    pub(super) fn add(&mut self, shape: SlotShape, holder: &'a str, place: Place<'a>) -> SlotId {
        self.slots.push(PropertySlot {
            shape,
            content: SlotContent::Members(ScratchVec::new_in(self.slots.allocator())),
            place,
            holder,
            is_written: false,
            is_kept: false,
            is_argument: false,
        });
        SlotId(self.slots.len() - 1)
    }

    pub(super) fn members(&self, slot: SlotId) -> &[(&'a str, SlotId)] {
        if let SlotContent::Members(members) = &self[slot].content { members } else { &[] }
    }

    pub(super) fn is_empty(&self, slot: SlotId) -> bool {
        match &self[slot].content {
            SlotContent::Leaf(_) => false,
            SlotContent::Members(members) => {
                members.iter().all(|(_, member)| !self[*member].is_kept && self.is_empty(*member))
            }
        }
    }

    /// Takes one step, and makes the slot if need be. `None` if the schema has no such place.
    pub(super) fn step(
        &mut self,
        from: SlotId,
        step: RouteStep<'a>,
        place: Place<'a>,
    ) -> Option<SlotId> {
        let named = |name| self.member(from, name);
        let (name, shape, existing) = match (step, self[from].shape) {
            (RouteStep::Member(_), SlotShape::List(_)) => {
                let first = self.step(from, RouteStep::Item(0), place)?;
                return self.step(first, step, place);
            }
            (RouteStep::Member(name), SlotShape::Object(object)) => {
                (name, SlotShape::from(&object.get(name)?.shape), named(name))
            }
            (RouteStep::Member(name), SlotShape::Map(member)) => {
                (name, SlotShape::from(member), named(name))
            }
            (RouteStep::Member(name), SlotShape::Json { .. } | SlotShape::Any) => {
                (name, SlotShape::Any, named(name))
            }
            (RouteStep::Member(_), SlotShape::Scalar(_))
            | (_, SlotShape::Object(_) | SlotShape::Map(_) | SlotShape::Scalar(_)) => {
                return None;
            }
            (_, shape) => {
                let item = if let SlotShape::List(list) = shape {
                    SlotShape::from(&*list.item)
                } else {
                    SlotShape::Any
                };
                ("", item, self.item(from, step))
            }
        };
        if existing.is_some() {
            return existing;
        }
        let slot = self.add(shape, self[from].holder, place);
        let SlotContent::Members(members) = &mut self[from].content else { return None };
        if members.is_empty() && !name.is_empty() {
            members.reserve(USUAL_MEMBERS);
        }
        let position = members.len();
        members.push((name, slot));
        if position >= MOST_SEARCHED && !name.is_empty() {
            self.further_members.insert((from.0, name), position);
        }
        if let RouteStep::ItemWith(property, key) = step {
            let key_slot = self.step(slot, RouteStep::Member(property), place)?;
            self[key_slot].content = SlotContent::Leaf(Node::Scalar(key));
        }
        Some(slot)
    }

    fn member(&self, of: SlotId, name: &'a str) -> Option<SlotId> {
        let members = self.members(of);
        let further = self.further_members.get(&(of.0, name)).and_then(|at| members.get(*at));
        let mut candidates = members.iter().take(MOST_SEARCHED).chain(further);
        candidates.find(|(it, _)| *it == name).map(|(_, slot)| *slot)
    }

    fn item(&self, list: SlotId, step: RouteStep<'a>) -> Option<SlotId> {
        let mut items = self.members(list).iter().map(|(_, slot)| *slot);
        match step {
            RouteStep::Item(index) => items.nth(index),
            // The item that a rule is filling is usually the last.
            RouteStep::ItemWith(property, key) => items.rfind(|item| {
                let is_key =
                    |slot: SlotId| matches!(self[slot].content, SlotContent::Leaf(Node::Scalar(it)) if it == key);
                self.members(*item).iter().any(|(name, slot)| *name == property && is_key(*slot))
            }),
            RouteStep::NewItem | RouteStep::Member(_) => None,
        }
    }
}

// Only the tree makes identifiers, so indexing cannot miss.
impl<'a, 'd> Index<SlotId> for PropertyTree<'a, 'd> {
    type Output = PropertySlot<'a, 'd>;

    fn index(&self, id: SlotId) -> &PropertySlot<'a, 'd> {
        &self.slots[id.0]
    }
}

impl<'a, 'd> IndexMut<SlotId> for PropertyTree<'a, 'd> {
    fn index_mut(&mut self, id: SlotId) -> &mut PropertySlot<'a, 'd> {
        &mut self.slots[id.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::InstanceId;

    #[test]
    fn each_member_of_a_long_map_is_found_again() {
        let names: Vec<_> = (0..3 * MOST_SEARCHED).map(|number| format!("k{number}")).collect();
        let (scratch, place) = (Bump::new(), Place::of(InstanceId(0)));
        let mut tree = PropertyTree::new(&scratch);
        let maps = [(); 2].map(|()| tree.add(SlotShape::Any, "Resource", place));
        let mut slots = || {
            let steps = maps.iter().flat_map(|map| names.iter().map(move |name| (*map, name)));
            steps.map(|(map, name)| tree.step(map, RouteStep::Member(name), place)).collect()
        };
        let (made, found): (Vec<_>, Vec<_>) = (slots(), slots());
        assert!(made == found);
        assert_eq!(maps.map(|map| tree.members(map).len()), [names.len(); 2]);
    }
}
