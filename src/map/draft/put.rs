//! Gives a value the shape that the schema wants.

use crate::catalog::convention;
use crate::catalog::rule::Filter;
use crate::map::draft::tree::{Filling, Form, SlotId, Turn};
use crate::map::draft::{Drafter, Severity};
use crate::map::gap::{Gap, Loss, Place, Step};
use crate::map::lower::{Lowering, Reduced, looks_like_intrinsic, survives_as_object};
use crate::report::LossReason;
use crate::schema::cloudformation::{List, Object, Shape};
use crate::template::Node;
use crate::value::{Site, Value};

/// How a value is written.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is an independent switch")]
pub(super) struct Manner<'a> {
    pub(super) place: Place<'a>,
    pub(super) site: Option<Site<'a>>,
    /// The key of the map entry that is being written.
    pub(super) key: Option<&'a str>,
    pub(super) is_written: bool,
    /// An empty value is meant, and does not stand for "not set".
    pub(super) keeps_blank: bool,
    pub(super) is_loose: bool,
    /// An entry of this map that cannot be carried costs only itself.
    pub(super) loses_entries: bool,
    /// The value is an argument's own, which no other place in the template holds.
    pub(super) is_argument: bool,
}

impl<'a> Manner<'a> {
    pub(super) fn of(place: Place<'a>, filters: &[Filter]) -> Self {
        let is_loose_map = match place.step {
            Step::Field("tags" | "tags_all") => place.outer.is_none(),
            Step::Field(name) => name.ends_with("variables"),
            _ => false,
        };
        Self {
            is_written: true,
            keeps_blank: false,
            is_loose: convention::is_loose(place.argument)
                || filters.iter().any(|it| matches!(it, Filter::Loose)),
            loses_entries: is_loose_map && !filters.iter().any(|it| matches!(it, Filter::Whole)),
            ..Self::constant(place)
        }
    }

    pub(super) fn constant(place: Place<'a>) -> Self {
        Self {
            place,
            site: None,
            key: None,
            is_written: false,
            keeps_blank: true,
            is_loose: false,
            loses_entries: false,
            is_argument: false,
        }
    }
}

impl<'a> Drafter<'a, '_> {
    /// Recursion is bounded by the depth of a value.
    pub(super) fn put(&mut self, slot: SlotId, value: Value<'a>, manner: Manner<'a>) {
        if let Err(gap) = self.try_put(slot, value, manner) {
            let is_list = matches!(self.tree[slot].form, Form::List(_));
            self.fail(manner.place, gap.at(manner.site), Severity::Value { is_list });
        }
    }

    pub(super) fn lowering(&mut self, place: Place<'a>, holder: &'a str) -> Lowering<'a, '_> {
        Lowering::new(self.cx, &mut self.draft.effects, place, holder)
    }

    fn lowering_for(&mut self, slot: SlotId, manner: Manner<'a>) -> Lowering<'a, '_> {
        let mut lowering = self.lowering(manner.place, self.tree[slot].holder);
        (lowering.is_loose, lowering.key) = (manner.is_loose, manner.key);
        lowering
    }

    pub(super) fn try_put(&mut self, slot: SlotId, value: Value<'a>, manner: Manner<'a>) -> Result<(), Gap> {
        if let Some(choice) = self.lowering_for(slot, manner).choice_in(value) {
            return self.put_choice(slot, choice, manner);
        }
        let form = self.tree[slot].form;
        let reduced = self.lowering_for(slot, manner).reduce(value)?;
        let Reduced::Value(value) = reduced else { return self.put_computed(slot, reduced, manner) };
        if value.is_null() || value.is_blank() && !manner.keeps_blank {
            return Ok(());
        }
        self.tree[slot].is_kept |= value.is_blank();
        let is_text = matches!(value, Value::String(_) | Value::Symbol(_));
        let structure = match form {
            Form::Object(_) | Form::Map(_) | Form::Json { .. } if is_text => {
                self.lowering_for(slot, manner).decoded(value)
            }
            Form::List(list) if is_text && !matches!(*list.item, Shape::String(_) | Shape::Any) => {
                self.lowering_for(slot, manner).decoded(value)
            }
            _ => None,
        };
        // Inside JSON, what is empty was written so.
        let manner = Manner { keeps_blank: manner.keeps_blank || structure.is_some(), ..manner };
        let node = match (form, structure.unwrap_or(value)) {
            (Form::Json { as_text: true }, document)
                if is_text
                    && (structure.is_none()
                        || !survives_as_object(document)
                        || document.as_items().is_some()) =>
            {
                Node::Scalar(self.lowering_for(slot, manner).scalar(value)?)
            }
            (Form::List(list), value) => return self.put_list(slot, list, value, manner),
            (Form::Object(object), value @ Value::Object(_)) => {
                self.tree[slot].is_kept |= value.is_blank();
                return self.put_object(slot, object, value, manner);
            }
            (Form::Map(_), value @ Value::Object(_)) => return self.put_entries(slot, value, manner),
            (Form::Json { .. }, value @ Value::Object(_))
                if structure.is_none() && value.entries().len() != 1 || manner.loses_entries =>
            {
                return self.put_entries(slot, value, manner);
            }
            (Form::Json { .. }, document @ (Value::Object(_) | Value::List(_))) | (Form::Any, document) => {
                self.lowering_for(slot, manner).document(document)?
            }
            (_, list) if list.items().len() == 1 => {
                return list.items().iter().try_for_each(|only| self.try_put(slot, *only, manner));
            }
            (Form::Scalar(Shape::String(_)), document @ Value::Object(_)) => {
                let text = self.cx.call("jsonencode", &[document]);
                Node::Scalar(self.lowering_for(slot, manner).scalar(text)?)
            }
            (Form::Scalar(shape), value) if value.as_items().is_none() => {
                let scalar = self.lowering_for(slot, manner).scalar_of(Reduced::Value(value))?;
                let Some(node) = self.typed(shape, scalar, manner)? else { return Ok(()) };
                node
            }
            (_, Value::List(_) | Value::Set(_)) => {
                return Err(Gap::inexpressible("it has several members, and CloudFormation takes one"));
            }
            _ => {
                return Err(Gap::inexpressible(
                    "CloudFormation takes a structure there, and this is not JSON that can be taken apart",
                ));
            }
        };
        self.fill(slot, node, manner)
    }

    fn fill(&mut self, slot: SlotId, node: Node<'a>, manner: Manner<'a>) -> Result<(), Gap> {
        let (slot, place) = (&mut self.tree[slot], manner.place);
        if matches!(slot.content, Filling::Leaf(earlier) if earlier != node)
            && slot.is_written
            && slot.place != place
        {
            // A rule may overwrite on purpose, and a fold its parent, but no block or fold its like.
            let is_like = slot.place.step == place.step && slot.place.argument == place.argument;
            let type_of = |place: Place<'a>| self.cx.plan[place.member].resource.type_name;
            if is_like && type_of(slot.place) == type_of(place) {
                let gap = Gap::inexpressible(
                    "CloudFormation takes one value for it, and another block or resource gives another",
                );
                return if manner.is_written { Err(gap) } else { Ok(()) };
            }
        }
        let is_argument = manner.is_argument && manner.is_written;
        let rival = slot.place;
        let is_rival = || is_argument && rival.member == place.member && rival != place;
        if std::mem::replace(&mut slot.is_argument, is_argument)
            && is_rival()
            && matches!(slot.content, Filling::Leaf(earlier) if earlier != node)
        {
            let detail = format!("CloudFormation has one property for it and `{place}`.");
            self.draft.losses.push(Loss { place: slot.place, gap: Gap::new(LossReason::NoProperty, detail) });
        }
        (slot.content, slot.place, slot.is_written) = (Filling::Leaf(node), place, manner.is_written);
        Ok(())
    }

    /// Writes an intrinsic.
    fn put_computed(&mut self, slot: SlotId, reduced: Reduced<'a>, manner: Manner<'a>) -> Result<(), Gap> {
        match (self.tree[slot].form, reduced) {
            (Form::List(_), Reduced::Scalar(_)) => {
                let item = self.inside(slot, Turn::NewItem, manner)?;
                return self.put_computed(item, reduced, manner);
            }
            (Form::List(list), Reduced::Listing(_))
                if self.tree.members(slot).is_empty() && !matches!(*list.item, Shape::Object(_)) => {}
            (Form::Scalar(_) | Form::Json { as_text: true }, Reduced::Scalar(_)) | (Form::Any, _) => {}
            _ => {
                return Err(Gap::inexpressible(
                    "its value comes from a parameter or an attribute, which cannot give the structure that CloudFormation takes there",
                ));
            }
        }
        let node = self.lowering_for(slot, manner).document_of(reduced)?;
        self.fill(slot, node, manner)
    }

    fn inside(&mut self, slot: SlotId, turn: Turn<'a>, manner: Manner<'a>) -> Result<SlotId, Gap> {
        self.tree.turn(slot, turn, manner.place).ok_or_else(|| {
            Gap::inexpressible("it cannot be added to what another argument gives the same property")
        })
    }

    fn put_list(
        &mut self,
        slot: SlotId,
        list: &'static List,
        value: Value<'a>,
        manner: Manner<'a>,
    ) -> Result<(), Gap> {
        if let (Value::Object(map), Some((key_name, value_name))) = (value, pair_names(&list.item)) {
            for &(key, member) in
                map.entries.iter().filter(|(key, member)| !key.starts_with("aws:") && !member.is_null())
            {
                let manner = self.for_entry(key, manner);
                let item = self.inside(slot, Turn::NewItem, manner)?;
                if let Some(pair) = self.optional_pair([key_name, value_name], key, member) {
                    self.put(item, pair, manner);
                    continue;
                }
                for (name, part) in [(key_name, Value::String(key)), (value_name, member)] {
                    let part_slot = self.inside(item, Turn::Member(name), manner)?;
                    self.put(part_slot, part, manner);
                }
            }
            return Ok(());
        }
        let items = value.as_items().unwrap_or(std::slice::from_ref(&value));
        // One list whose length is not known can be the whole property, but no part of it.
        if let [only @ Value::Symbol(symbol)] = items
            && symbol.kind == crate::value::Kind::List
        {
            return self.try_put(slot, *only, manner);
        }
        items.iter().try_for_each(|item| {
            let item_slot = self.inside(slot, Turn::NewItem, manner)?;
            self.try_put(item_slot, *item, Manner { keeps_blank: true, ..manner })
        })
    }

    fn put_object(
        &mut self,
        slot: SlotId,
        object: &'static Object,
        value: Value<'a>,
        manner: Manner<'a>,
    ) -> Result<(), Gap> {
        for &(key, member) in value.entries().iter().filter(|(_, member)| !member.is_null()) {
            let property = object.get(key).or_else(|| self.cx.conventions.property(object, None, key));
            let Some(property) = property else {
                if member.is_blank() || member == Value::Bool(false) {
                    continue;
                }
                let name = if key.len() < 64 && key.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_') {
                    key
                } else {
                    "a member"
                };
                return Err(Gap::inexpressible(format!("CloudFormation has no property for `{name}` in it")));
            };
            let member_slot = self.inside(slot, Turn::Member(property.name), manner)?;
            let keeps_blank = property.required
                || match (member, self.tree[member_slot].form) {
                    (Value::String(_), _) => property.name == "Value",
                    // An empty object can be a choice, as in `"Action": {"Block": {}}`.
                    (Value::Object(_), Form::Object(inner)) => !inner.properties.iter().any(|it| it.required),
                    (Value::Object(_), Form::Json { .. }) => true,
                    _ => false,
                };
            self.try_put(member_slot, member, Manner { keeps_blank, loses_entries: false, ..manner })?;
        }
        Ok(())
    }

    fn put_entries(&mut self, slot: SlotId, map: Value<'a>, manner: Manner<'a>) -> Result<(), Gap> {
        if looks_like_intrinsic(map) {
            return Err(Gap::inexpressible(
                "it is a map that CloudFormation would take for an intrinsic function",
            ));
        }
        for &(key, member) in map.entries() {
            let manner = self.for_entry(key, manner);
            let key = self.lowering_for(slot, manner).map_key(key)?;
            let entry = self.inside(slot, Turn::Member(key), manner)?;
            self.put(entry, member, manner);
        }
        Ok(())
    }

    fn for_entry(&self, key: &'a str, manner: Manner<'a>) -> Manner<'a> {
        let names_entry = manner.loses_entries && !self.cx.secrets.is_in(key);
        let place =
            if names_entry { manner.place.then(self.cx.arena, Step::Entry(key)) } else { manner.place };
        Manner { place, key: Some(key), keeps_blank: true, loses_entries: false, ..manner }
    }
}

/// The two properties of a list's items, if the list stands for a map.
fn pair_names(item: &'static Shape) -> Option<(&'static str, &'static str)> {
    let Shape::Object(object) = item else { return None };
    let find = |ends: &[&str]| {
        ends.iter().find_map(|end| object.get().properties.iter().find(|it| it.name.ends_with(end)))
    };
    let (key, value) = (find(&["Key", "Name"])?, find(&["Value", "Values"])?);
    let others_are_optional =
        object.get().properties.iter().all(|it| !it.required || it.name == key.name || it.name == value.name);
    (others_are_optional && (object.get().properties.len() <= 3 || key.name == "Key"))
        .then_some((key.name, value.name))
}
