//! The properties of a draft's resources, while they are being written.

use std::ops::{Index, IndexMut};

use bumpalo::Bump;
use bumpalo::collections::Vec;
use smallvec::SmallVec;

use crate::map::gap::Place;
use crate::schema::cloudformation::{List, Object, ResourceType, Shape};
use crate::template::{Node, Scalar};

/// Room for this many spares most drafts, and most objects, from growing.
const USUAL_SLOTS: usize = 48;
const USUAL_MEMBERS: usize = 12;

pub(super) struct Tree<'a, 'd>(Vec<'d, Slot<'a, 'd>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct SlotId(usize);

pub(super) struct Slot<'a, 'd> {
    pub(super) form: Form,
    pub(super) content: Filling<'a, 'd>,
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
pub(super) enum Form {
    Object(&'static Object),
    List(&'static List),
    Map(&'static Shape),
    Json { as_text: bool },
    Scalar(&'static Shape),
    Any,
}

pub(super) enum Filling<'a, 'd> {
    Leaf(Node<'a>),
    /// The members of an object, or with empty names the items of a list.
    Members(Vec<'d, (&'a str, SlotId)>),
}

/// A rule's path, with its keys worked out.
pub(super) struct Route<'a> {
    pub(super) start: SlotId,
    pub(super) turns: SmallVec<[Turn<'a>; 3]>,
}

#[derive(Clone, Copy)]
pub(super) enum Turn<'a> {
    Member(&'a str),
    NewItem,
    Item(usize),
    ItemWith(&'static str, Scalar<'a>),
}

impl From<&'static Shape> for Form {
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

impl<'a, 'd> Tree<'a, 'd> {
    pub(super) fn new(scratch: &'d Bump) -> Self {
        Self(Vec::with_capacity_in(USUAL_SLOTS, scratch))
    }

    pub(super) fn root(
        &mut self,
        resource: &'static ResourceType,
        holder: &'a str,
        place: Place<'a>,
    ) -> SlotId {
        self.add(Form::Object(resource.properties()), holder, place)
    }

    pub(super) fn add(&mut self, form: Form, holder: &'a str, place: Place<'a>) -> SlotId {
        self.0.push(Slot {
            form,
            content: Filling::Members(Vec::new_in(self.0.bump())),
            place,
            holder,
            is_written: false,
            is_kept: false,
            is_argument: false,
        });
        SlotId(self.0.len() - 1)
    }

    pub(super) fn members(&self, slot: SlotId) -> &[(&'a str, SlotId)] {
        if let Filling::Members(members) = &self[slot].content { members } else { &[] }
    }

    pub(super) fn is_empty(&self, slot: SlotId) -> bool {
        match &self[slot].content {
            Filling::Leaf(_) => false,
            Filling::Members(members) => {
                members.iter().all(|(_, member)| !self[*member].is_kept && self.is_empty(*member))
            }
        }
    }

    /// Takes one turn, and makes the slot if it is not there. `None` if the schema has no such place.
    pub(super) fn turn(&mut self, from: SlotId, turn: Turn<'a>, place: Place<'a>) -> Option<SlotId> {
        let named = |name| self.members(from).iter().find(|(it, _)| *it == name).map(|(_, slot)| *slot);
        let (name, form, existing) = match (turn, self[from].form) {
            (Turn::Member(_), Form::List(_)) => {
                let first = self.turn(from, Turn::Item(0), place)?;
                return self.turn(first, turn, place);
            }
            (Turn::Member(name), Form::Object(object)) => {
                (name, Form::from(&object.get(name)?.shape), named(name))
            }
            (Turn::Member(name), Form::Map(member)) => (name, Form::from(member), named(name)),
            (Turn::Member(name), Form::Json { .. } | Form::Any) => (name, Form::Any, named(name)),
            (Turn::Member(_), Form::Scalar(_)) | (_, Form::Object(_) | Form::Map(_) | Form::Scalar(_)) => {
                return None;
            }
            (_, form) => {
                let item = if let Form::List(list) = form { Form::from(&*list.item) } else { Form::Any };
                ("", item, self.item(from, turn))
            }
        };
        if existing.is_some() {
            return existing;
        }
        let slot = self.add(form, self[from].holder, place);
        let Filling::Members(members) = &mut self[from].content else { return None };
        members.reserve(if members.is_empty() && !name.is_empty() { USUAL_MEMBERS } else { 0 });
        members.push((name, slot));
        if let Turn::ItemWith(property, key) = turn {
            let key_slot = self.turn(slot, Turn::Member(property), place)?;
            self[key_slot].content = Filling::Leaf(Node::Scalar(key));
        }
        Some(slot)
    }

    fn item(&self, list: SlotId, turn: Turn<'a>) -> Option<SlotId> {
        let mut items = self.members(list).iter().map(|(_, slot)| *slot);
        match turn {
            Turn::Item(index) => items.nth(index),
            // The item that a rule is filling is usually the last.
            Turn::ItemWith(property, key) => items.rfind(|item| {
                let is_key =
                    |slot: SlotId| matches!(self[slot].content, Filling::Leaf(Node::Scalar(it)) if it == key);
                self.members(*item).iter().any(|(name, slot)| *name == property && is_key(*slot))
            }),
            Turn::NewItem | Turn::Member(_) => None,
        }
    }
}

// Only the tree makes identifiers, so indexing cannot miss.
impl<'a, 'd> Index<SlotId> for Tree<'a, 'd> {
    type Output = Slot<'a, 'd>;

    fn index(&self, id: SlotId) -> &Slot<'a, 'd> {
        &self.0[id.0]
    }
}

impl<'a, 'd> IndexMut<SlotId> for Tree<'a, 'd> {
    fn index_mut(&mut self, id: SlotId) -> &mut Slot<'a, 'd> {
        &mut self.0[id.0]
    }
}
