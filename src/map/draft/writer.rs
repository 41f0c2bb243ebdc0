//! Writes a value into the tree of properties, in the shape that the schema wants there.
//!
//! A route and a value go in. The value is lowered on the way, and whatever cannot be written
//! becomes a failure of the draft. Recursion is bounded by the depth of a value.

use bump_scope::Bump;
use smallvec::SmallVec;

use crate::catalog::convention;
use crate::catalog::rule::CarryFlags;
use crate::map::draft::result::{Draft, Severity};
use crate::map::draft::scalar::{self, TypedLiteral};
use crate::map::draft::tree::{PropertyTree, Route, RouteStep, SlotContent, SlotId, SlotShape};
use crate::map::draft::validate;
use crate::map::formula::conditions::may_be_off;
use crate::map::lower::{
    Destination, Lowering, Reduced, as_text, looks_like_intrinsic, structure_in, survives_as_object,
};
use crate::map::model::choices;
use crate::map::model::gap::{Gap, Loss, Place, PlaceStep};
use crate::map::model::view::View;
use crate::report::{LossReason, Warning, WarningCode};
use crate::schema::cloudformation::{List, Object, Property, Shape};
use crate::template::{Node, Scalar, branches};
use crate::value::{Kind, Site, Value, is_symbolic_key};

/// A draft that is being made, and the properties of its resources.
pub(super) struct PropertyWriter<'a, 'd> {
    pub(super) view: &'d View<'a, 'd>,
    pub(super) tree: PropertyTree<'a, 'd>,
    pub(super) draft: Draft<'a>,
    defaults: SmallVec<[PendingDefault<'a>; 2]>,
    /// These give way to any default.
    empty_texts: Vec<PendingDefault<'a>>,
}

/// A `default` line, waiting for all else to be written.
struct PendingDefault<'a> {
    route: Route<'a>,
    value: Value<'a>,
    place: Place<'a>,
}

/// How a value is written.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is an independent switch")]
pub(super) struct WriteOptions<'a> {
    pub(super) place: Place<'a>,
    pub(super) site: Option<Site<'a>>,
    /// The key of the map entry that is being written.
    pub(super) key: Option<&'a str>,
    /// The user wrote it, and it is no default.
    pub(super) is_written: bool,
    /// An empty value is meant, and does not stand for "not set".
    pub(super) keeps_blank: bool,
    /// AWS does not check that what it names exists.
    pub(super) is_loose: bool,
    /// It is JSON that the provider reads into the API's structure, dropping other members.
    pub(super) is_api_json: bool,
    /// An entry of this map that cannot be carried costs only itself.
    pub(super) loses_entries: bool,
    /// The value is an argument's own, which no other place in the template holds.
    pub(super) is_argument: bool,
}

impl<'a> WriteOptions<'a> {
    pub(super) fn of(place: Place<'a>, flags: CarryFlags) -> Self {
        let has_independent_entries = match place.step {
            PlaceStep::Field("tags" | "tags_all") => place.outer.is_none(),
            PlaceStep::Field(name) => name.ends_with("variables"),
            _ => false,
        };
        Self {
            is_written: true,
            keeps_blank: false,
            is_loose: convention::is_loose(place.argument) || flags.is_loose,
            is_api_json: flags.is_api_json,
            loses_entries: has_independent_entries && !flags.is_whole,
            ..Self::of_default(place)
        }
    }

    fn of_default(place: Place<'a>) -> Self {
        Self {
            place,
            site: None,
            key: None,
            is_written: false,
            keeps_blank: true,
            is_loose: false,
            is_api_json: false,
            loses_entries: false,
            is_argument: false,
        }
    }
}

impl<'a, 'd> PropertyWriter<'a, 'd> {
    pub(super) fn new(view: &'d View<'a, 'd>, scratch: &'d Bump) -> Self {
        Self {
            view,
            tree: PropertyTree::new(scratch),
            draft: Draft::default(),
            defaults: SmallVec::new(),
            empty_texts: Vec::new(),
        }
    }

    /// Writes a value at the end of a route: for each of its members, if the route makes a new
    /// item.
    pub(super) fn write(&mut self, route: &Route<'a>, value: Value<'a>, options: WriteOptions<'a>) {
        // A draft that has failed is made again, and then any fault in a known value shows.
        if value.is_known() && !self.draft.failures.is_empty() {
            return;
        }
        // The members of a list that is not known yet cannot be added one by one.
        if matches!(value, Value::Symbol(symbol) if symbol.kind == Kind::List)
            && let [to_list @ .., RouteStep::NewItem] = &route.steps[..]
        {
            return self.write(
                &Route { start: route.start, steps: to_list.into() },
                value,
                options,
            );
        }
        let makes_item = route.steps.iter().any(|step| matches!(step, RouteStep::NewItem));
        let members = match value.as_items() {
            Some(items) if makes_item => items,
            _ => std::slice::from_ref(&value),
        };
        for member in members {
            if let Some(slot) = self.follow(route, options.place) {
                self.put(slot, *member, options);
            }
        }
    }

    pub(super) fn add_default(&mut self, route: Route<'a>, value: Value<'a>, place: Place<'a>) {
        self.defaults.push(PendingDefault { route, value, place });
    }

    pub(super) fn add_empty_text(&mut self, route: Route<'a>, place: Place<'a>) {
        self.empty_texts.push(PendingDefault { route, value: Value::String(""), place });
    }

    /// Writes each default where nothing else has been written.
    pub(super) fn write_defaults(&mut self) {
        let empty_texts = std::mem::take(&mut self.empty_texts);
        let pending = std::mem::take(&mut self.defaults).into_iter().chain(empty_texts);
        for PendingDefault { route, value, place } in pending {
            if let Some(slot) = self.follow(&route, place)
                && self.tree.is_empty(slot)
            {
                self.put(slot, value, WriteOptions::of_default(place));
            }
        }
    }

    /// The slot at the end of a route, or a new item of it if it is a list.
    pub(super) fn object_at(&mut self, route: &Route<'a>, place: Place<'a>) -> Option<SlotId> {
        let slot = self.follow(route, place)?;
        if matches!(self.tree[slot].shape, SlotShape::List(_)) {
            return self.tree.step(slot, RouteStep::NewItem, place);
        }
        Some(slot)
    }

    fn follow(&mut self, route: &Route<'a>, place: Place<'a>) -> Option<SlotId> {
        let slot = route
            .steps
            .iter()
            .try_fold(route.start, |slot, step| self.tree.step(slot, *step, place));
        if slot.is_none() {
            let detail = "another argument has already given its property a value of another shape";
            self.draft.fail(place, Gap::inexpressible(detail), Severity::Shape);
        }
        slot
    }

    fn put(&mut self, slot: SlotId, value: Value<'a>, options: WriteOptions<'a>) {
        if let Err(gap) = self.try_put(slot, value, options) {
            let is_list = matches!(self.tree[slot].shape, SlotShape::List(_));
            self.draft.fail(options.place, gap.at(options.site), Severity::Value { is_list });
        }
    }

    /// Lowers for the resource that a slot is in.
    pub(super) fn lowering(&mut self, slot: SlotId, place: Place<'a>) -> Lowering<'a, '_> {
        Lowering::new(
            self.view,
            &mut self.draft.effects,
            Destination::Property(self.tree[slot].holder, place),
        )
    }

    fn lowering_for(&mut self, slot: SlotId, options: WriteOptions<'a>) -> Lowering<'a, '_> {
        let mut lowering = self.lowering(slot, options.place);
        (lowering.is_loose, lowering.key) = (options.is_loose, options.key);
        lowering
    }

    fn try_put(
        &mut self,
        slot: SlotId,
        value: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        if let Some(choice) = self.lowering_for(slot, options).choice_in(value) {
            return self.put_choice(slot, choice, options);
        }
        let takes_text = matches!(self.tree[slot].shape, SlotShape::Scalar(_));
        let value = if takes_text { as_text(self.view.arena, value) } else { value };
        if !options.keeps_blank && value.kind() == Some(Kind::String) && may_be_off(value) {
            return Err(Gap::inexpressible("whether it is set is known only while deploying"));
        }
        let reduced = self.lowering_for(slot, options).reduce(value)?;
        let Reduced::Value(value) = reduced else {
            return self.put_computed(slot, reduced, options);
        };
        if value.is_null() || value.is_blank() && !options.keeps_blank {
            return Ok(());
        }
        self.tree[slot].is_kept |= value.is_blank();
        self.put_value(slot, value, options)
    }

    /// Writes a literal, a collection, or text that is put together from pieces.
    fn put_value(
        &mut self,
        slot: SlotId,
        value: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        let shape = self.tree[slot].shape;
        let is_text = matches!(value, Value::String(_) | Value::Symbol(_));
        let wants_structure = match shape {
            SlotShape::Object(_) | SlotShape::Map(_) | SlotShape::Json { .. } => true,
            SlotShape::List(list) => !matches!(*list.item, Shape::String(_) | Shape::Any),
            SlotShape::Scalar(_) | SlotShape::Any => false,
        };
        let structure =
            if is_text && wants_structure { structure_in(self.view.arena, value) } else { None };
        // Inside JSON, what is empty was written so.
        let options =
            WriteOptions { keeps_blank: options.keeps_blank || structure.is_some(), ..options };
        let node = match (shape, structure.unwrap_or(value)) {
            (SlotShape::Json { as_text: true }, document)
                if is_text
                    && (structure.is_none()
                        || !survives_as_object(document)
                        || document.as_items().is_some()) =>
            {
                Node::Scalar(self.lowering_for(slot, options).scalar(value)?)
            }
            (SlotShape::List(list), value) => return self.put_list(slot, list, value, options),
            (SlotShape::Object(object), value @ Value::Object(_)) => {
                self.tree[slot].is_kept |= value.is_blank();
                return self.put_object(slot, object, value, options);
            }
            (SlotShape::Map(_), value @ Value::Object(_)) => {
                return self.put_entries(slot, value, options);
            }
            (SlotShape::Json { .. }, value @ Value::Object(_))
                if structure.is_none() && value.entries().len() != 1 || options.loses_entries =>
            {
                return self.put_entries(slot, value, options);
            }
            (SlotShape::Json { .. }, document @ (Value::Object(_) | Value::List(_)))
            | (SlotShape::Any, document) => self.lowering_for(slot, options).document(document)?,
            (_, list) if list.items().len() == 1 => {
                return list.items().iter().try_for_each(|only| self.try_put(slot, *only, options));
            }
            (SlotShape::Scalar(Shape::String(_)), document @ Value::Object(_)) => {
                let text = self.view.call("jsonencode", &[document]);
                Node::Scalar(self.lowering_for(slot, options).scalar(text)?)
            }
            (SlotShape::Scalar(shape), value) if value.as_items().is_none() => {
                let scalar = self.lowering_for(slot, options).scalar_of(Reduced::Value(value))?;
                let Some(node) = self.typed(shape, scalar, options)? else { return Ok(()) };
                node
            }
            (_, Value::List(_) | Value::Set(_)) => {
                return Err(Gap::inexpressible(
                    "it has several members, and CloudFormation takes one",
                ));
            }
            _ => {
                return Err(Gap::inexpressible(
                    "CloudFormation takes a structure there, and this is not JSON that can be \
                     taken apart",
                ));
            }
        };
        self.fill(slot, node, options)
    }

    /// A scalar in the schema's type. `None` if it is a value that only means "not set".
    fn typed(
        &mut self,
        shape: &'static Shape,
        scalar: Scalar<'a>,
        options: WriteOptions<'a>,
    ) -> Result<Option<Node<'a>>, Gap> {
        let Scalar::Text(text) = scalar else { return Ok(Some(Node::Scalar(scalar))) };
        match scalar::typed(self.view.arena, shape, text, options.is_written)? {
            TypedLiteral::Valid(node) => Ok(Some(node)),
            TypedLiteral::NotSet => Ok(None),
            TypedLiteral::Suspect(node) => {
                let (address, place) =
                    (self.view.plan[options.place.member].address, options.place);
                let detail = format!(
                    "{address}: CloudFormation's schema does not list the value of `{place}` as \
                     valid. It is carried as written; check it."
                );
                self.draft.warnings.push(Warning::new(WarningCode::SuspectValue, detail));
                Ok(Some(node))
            }
        }
    }

    /// Makes a slot a leaf, over whatever was there.
    fn fill(&mut self, slot: SlotId, node: Node<'a>, options: WriteOptions<'a>) -> Result<(), Gap> {
        let (slot, place) = (&mut self.tree[slot], options.place);
        let is_argument = options.is_argument && options.is_written;
        if matches!(slot.content, SlotContent::Leaf(earlier) if earlier != node)
            && slot.place != place
        {
            // A rule may overwrite on purpose, and a fold its parent, but no block or fold its
            // like.
            let type_of = |place: Place<'a>| self.view.plan[place.member].resource.type_name;
            let is_like = slot.place.step == place.step
                && slot.place.argument == place.argument
                && type_of(slot.place) == type_of(place);
            if slot.is_written && is_like {
                let detail = "CloudFormation takes one value for it, and another block or \
                              resource gives another";
                return if options.is_written { Err(Gap::inexpressible(detail)) } else { Ok(()) };
            }
            if slot.is_argument && is_argument && slot.place.member == place.member {
                let detail = format!("CloudFormation has one property for it and `{place}`.");
                self.draft.losses.push(Loss {
                    place: slot.place,
                    gap: Gap::new(LossReason::NoProperty, detail),
                });
            }
        }
        (slot.content, slot.place) = (SlotContent::Leaf(node), place);
        (slot.is_written, slot.is_argument) = (options.is_written, is_argument);
        Ok(())
    }

    /// Writes an intrinsic.
    fn put_computed(
        &mut self,
        slot: SlotId,
        reduced: Reduced<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        match (self.tree[slot].shape, reduced) {
            (SlotShape::List(_), Reduced::Scalar(_)) => {
                let item = self.inside(slot, RouteStep::NewItem, options)?;
                return self.put_computed(item, reduced, options);
            }
            (SlotShape::List(list), Reduced::Listing(_))
                if self.tree.members(slot).is_empty()
                    && !matches!(*list.item, Shape::Object(_)) => {}
            (SlotShape::Scalar(_) | SlotShape::Json { as_text: true }, Reduced::Scalar(_))
            | (SlotShape::Any, _) => {}
            _ => {
                return Err(Gap::inexpressible(
                    "its value comes from a parameter or an attribute, which cannot give the \
                     structure that CloudFormation takes there",
                ));
            }
        }
        let node = self.lowering_for(slot, options).document_of(reduced)?;
        self.fill(slot, node, options)
    }

    fn inside(
        &mut self,
        slot: SlotId,
        step: RouteStep<'a>,
        options: WriteOptions<'a>,
    ) -> Result<SlotId, Gap> {
        self.tree.step(slot, step, options.place).ok_or_else(|| {
            Gap::inexpressible(
                "it cannot be added to what another argument gives the same property",
            )
        })
    }

    fn put_list(
        &mut self,
        slot: SlotId,
        list: &'static List,
        value: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        if matches!(value, Value::Object(_))
            && let Some(names) = pair_names(&list.item)
        {
            return self.put_pairs(slot, names, value, options);
        }
        let items = value.as_items().unwrap_or(std::slice::from_ref(&value));
        // One list whose length is not known can be the whole property, but no part of it.
        if let [only @ Value::Symbol(symbol)] = items
            && symbol.kind == Kind::List
        {
            return self.try_put(slot, *only, options);
        }
        items.iter().try_for_each(|item| {
            let item_slot = self.inside(slot, RouteStep::NewItem, options)?;
            self.try_put(item_slot, *item, WriteOptions { keeps_blank: true, ..options })
        })
    }

    /// Writes a map as a list of objects, whose two properties have these names.
    fn put_pairs(
        &mut self,
        slot: SlotId,
        names: [&'a str; 2],
        map: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        for &(key, member) in map.entries() {
            // AWS keeps the prefix for its own tags.
            if key.starts_with("aws:") || member.is_null() {
                continue;
            }
            let options = self.for_entry(key, options);
            let item = self.inside(slot, RouteStep::NewItem, options)?;
            if let Some(pair) = self.optional_pair(names, key, member) {
                self.put(item, pair, options);
                continue;
            }
            for (name, side) in names.into_iter().zip([Value::String(key), member]) {
                let side_slot = self.inside(item, RouteStep::Member(name), options)?;
                self.put(side_slot, side, options);
            }
        }
        Ok(())
    }

    fn put_object(
        &mut self,
        slot: SlotId,
        object: &'static Object,
        value: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        for &(key, member) in value.entries().iter().filter(|(_, member)| !member.is_null()) {
            let property =
                object.get(key).or_else(|| self.view.conventions.property(object, None, key));
            let Some(property) = property else {
                if member.is_blank() || member == Value::Bool(false) {
                    continue;
                }
                // A message quotes no value, and a key that is not like a name may be one.
                let is_name =
                    key.len() < 64 && key.bytes().all(|it| it.is_ascii_alphabetic() || it == b'_');
                let name = if is_name { key } else { "a member" };
                if !options.is_api_json {
                    return Err(Gap::inexpressible(format!(
                        "CloudFormation has no property for `{name}` in it"
                    )));
                }
                let why = "CloudFormation has no property for it. Terraform does not send it either, \
                           unless AWS has added it lately.";
                let place = options.place.then(self.view.arena, PlaceStep::Entry(name));
                self.draft.losses.push(Loss { place, gap: Gap::new(LossReason::NoProperty, why) });
                continue;
            };
            // Go forgives only the case of a name, so `port_mappings` never reaches AWS.
            if options.is_api_json && !property.name.eq_ignore_ascii_case(key) {
                continue;
            }
            let member_slot = self.inside(slot, RouteStep::Member(property.name), options)?;
            let keeps_blank = is_meant_if_blank(property, self.tree[member_slot].shape, member);
            self.try_put(
                member_slot,
                member,
                WriteOptions { keeps_blank, loses_entries: false, ..options },
            )?;
        }
        Ok(())
    }

    fn put_entries(
        &mut self,
        slot: SlotId,
        map: Value<'a>,
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        if looks_like_intrinsic(map) {
            return Err(Gap::inexpressible(
                "it is a map that CloudFormation would take for an intrinsic function",
            ));
        }
        let has_symbolic_key = map.entries().iter().any(|(key, _)| is_symbolic_key(key));
        if has_symbolic_key && self.tree.members(slot).is_empty() {
            let node = self.lowering_for(slot, options).document(map)?;
            return self.fill(slot, node, options);
        }
        for &(key, member) in map.entries() {
            let options = self.for_entry(key, options);
            let key = self.lowering_for(slot, options).map_key(key)?;
            let entry = self.inside(slot, RouteStep::Member(key), options)?;
            self.put(entry, member, options);
        }
        Ok(())
    }

    fn for_entry(&self, key: &'a str, options: WriteOptions<'a>) -> WriteOptions<'a> {
        let names_entry =
            options.loses_entries && !self.view.secrets.is_in(key) && !is_symbolic_key(key);
        let place = if names_entry {
            options.place.then(self.view.arena, PlaceStep::Entry(key))
        } else {
            options.place
        };
        let key = if is_symbolic_key(key) { None } else { Some(key) };
        WriteOptions { place, key, keeps_blank: true, loses_entries: false, ..options }
    }

    /// Writes a choice between values, each in the shape that the schema wants.
    fn put_choice(
        &mut self,
        slot: SlotId,
        choice: [Value<'a>; 3],
        options: WriteOptions<'a>,
    ) -> Result<(), Gap> {
        let (shape, holder) = (self.tree[slot].shape, self.tree[slot].holder);
        let is_one_item =
            matches!(shape, SlotShape::List(_)) && choice.iter().all(|it| !is_collection(*it));
        if is_one_item && let Some(item) = self.tree.step(slot, RouteStep::NewItem, options.place) {
            return self.put_choice(item, choice, options);
        }
        if !self.tree.members(slot).is_empty() {
            return Err(Gap::inexpressible(
                "a choice cannot be added to what another argument gives the same property",
            ));
        }
        let (name, then, otherwise) = self.lowering(slot, options.place).named_choice(choice)?;
        let mut branch = |value| {
            let detached = self.tree.add(shape, holder, options.place);
            self.try_put(detached, value, options)?;
            Ok::<_, Gap>(validate::finish_slot(
                self.view,
                &mut self.tree,
                &mut self.draft,
                detached,
            ))
        };
        let node = match (branch(then)?, branch(otherwise)?) {
            (None, None) => return Ok(()),
            (then, otherwise) => branches::choice(
                self.view.arena,
                (name, self.view.condition_named(name)),
                then.unwrap_or(Node::NO_VALUE),
                otherwise.unwrap_or(Node::NO_VALUE),
            ),
        };
        let slot = &mut self.tree[slot];
        (slot.content, slot.place, slot.is_written) =
            (SlotContent::Leaf(node), options.place, options.is_written);
        Ok(())
    }

    /// An entry of a map that is written as a list of pairs. If its value may be null, the whole
    /// pair is the choice.
    fn optional_pair(
        &self,
        names: [&'a str; 2],
        key: &'a str,
        member: Value<'a>,
    ) -> Option<Value<'a>> {
        let (arena, mut may_be_null) = (self.view.arena, false);
        choices::choice(member)?;
        let pair = choices::distribute(arena, member, &mut |it| {
            may_be_null |= it.is_null();
            if it.is_null() {
                it
            } else {
                arena.object(&[(names[0], Value::String(key)), (names[1], it)])
            }
        });
        if may_be_null { Some(pair) } else { None }
    }
}

/// Whether a member of an object says something even if it is empty.
fn is_meant_if_blank(property: &Property, shape: SlotShape, member: Value<'_>) -> bool {
    property.required
        || match (member, shape) {
            (Value::String(_), _) => property.name == "Value",
            // An empty object can be a choice, as in `"Action": {"Block": {}}`.
            (Value::Object(_), SlotShape::Object(inner)) => {
                !inner.properties.iter().any(|it| it.required)
            }
            (Value::Object(_), SlotShape::Json { .. }) => true,
            _ => false,
        }
}

fn is_collection(value: Value<'_>) -> bool {
    match value {
        Value::Symbol(symbol) => matches!(symbol.kind, Kind::List | Kind::Other),
        _ => matches!(value, Value::List(_) | Value::Set(_) | Value::Object(_)),
    }
}

/// The two properties of a list's items, if the list stands for a map.
fn pair_names(item: &'static Shape) -> Option<[&'static str; 2]> {
    let Shape::Object(object) = item else { return None };
    let properties = &object.get().properties;
    let ending_in = |ends: [&str; 2]| {
        ends.iter().find_map(|end| properties.iter().find(|it| it.name.ends_with(end)))
    };
    let names = [ending_in(["Key", "Name"])?.name, ending_in(["Value", "Values"])?.name];
    let others_are_optional = properties.iter().all(|it| !it.required || names.contains(&it.name));
    let is_pair = others_are_optional && (properties.len() <= 3 || names[0] == "Key");
    if is_pair { Some(names) } else { None }
}
