//! Reads an attribute of an instance.

use super::Evaluator;
use super::frames::Frame;
use super::memo::Slot;
use super::traverse::position;
use crate::address::{Mode, Resource};
use crate::eval::host::Host;
use crate::plan::Instance;
use crate::provider::secrets;
use crate::resolve::{Block, Content, Field, Origin};
use crate::schema::provider::{self, Nesting, Type};
use crate::source::{Declaration, Name};
use crate::value::{self, Attribute, Context, InstanceId, Kind, Term, Unknown, Value};

/// An attribute's `configured` can hold another's. Past this depth they are written out, so that a
/// long chain of resources stays within the depth of a value.
const DEEPEST_CONFIGURED: u16 = 24;

/// Somewhere in the planned values of an instance.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) id: InstanceId,
    pub(super) path: &'a str,
    pub(super) shape: Shape,
    /// With the plan's unknowns and secret marks.
    pub(super) planned: Value<'a>,
    pub(super) known: Known,
}

/// What a value that the plan knows says of a new stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    /// It is made outside the stack, and stays as it is.
    Outside,
    /// It follows from the configuration.
    Configured,
    /// It is the old stack's.
    Generated,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Of(&'static Type),
    Object(&'static provider::Block),
    Untyped,
}

impl Shape {
    pub(super) fn of_instance(instance: &Instance<'_>) -> Self {
        instance.schema.map_or(Self::Untyped, Self::Object)
    }

    fn body(self) -> Option<&'static provider::Block> {
        match self {
            Self::Object(body) => Some(body),
            Self::Of(Type::Nested(nested)) if nested.nesting == Nesting::Single => Some(nested.body()),
            _ => None,
        }
    }

    /// The shape of a named attribute, or of any member of a collection.
    pub(super) fn member(self, name: &str) -> Self {
        match (self.body(), self) {
            (Some(body), _) => body.get(name).map_or(Self::Untyped, |attribute| Self::Of(&attribute.ty)),
            (_, Self::Of(Type::List(inner) | Type::Set(inner) | Type::Map(inner))) => Self::Of(inner),
            (_, Self::Of(Type::Nested(nested))) => Self::Object(nested.body()),
            _ => Self::Untyped,
        }
    }

    fn kind(self) -> Option<Kind> {
        match self {
            Self::Untyped | Self::Of(Type::Dynamic) => None,
            Self::Of(Type::String) => Some(Kind::String),
            Self::Of(Type::Number) => Some(Kind::Number),
            Self::Of(Type::Bool) => Some(Kind::Bool),
            Self::Of(Type::List(_) | Type::Set(_)) => Some(Kind::List),
            Self::Of(Type::Nested(it)) if matches!(it.nesting, Nesting::List | Nesting::Set) => {
                Some(Kind::List)
            }
            Self::Of(Type::Map(_) | Type::Nested(_)) | Self::Object(_) => Some(Kind::Other),
        }
    }
}

impl<'a, 'e> Evaluator<'a, 'e> {
    /// The instances of a block are the plan's, each as a symbol for the whole of it.
    pub(super) fn all_instances(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        resource: Resource<'a>,
        block: &'e Declaration<'a>,
    ) -> Value<'a> {
        if resource.mode == Mode::Ephemeral {
            let unknown = self.unresolved("a plan does not hold ephemeral values");
            return self.arena.secret(unknown, Some(self.arena.format(resource)));
        }
        let plan = self.plan;
        let mut ids =
            frame.planned.into_iter().flat_map(|module| plan.instances_of(module, resource)).peekable();
        let shape = ids.peek().map_or(Shape::Untyped, |id| Shape::of_instance(&self.plan[*id]));
        let ty = self.type_of_shape(shape, 0);
        let whole = |instance| {
            let attribute = Attribute { instance, path: "", planned: None, configured: None, guessed: false };
            let symbol =
                self.arena.typed(self.arena.symbol(Term::Attribute(attribute), Kind::Other, None), ty);
            (self.key_value(self.plan[instance].key.as_ref()), symbol)
        };

        self.gather(block, &ids.map(whole).collect::<Vec<_>>())
    }

    pub(super) fn read_all(&mut self, id: InstanceId) -> Value<'a> {
        let instance = &self.plan[id];
        let declared = instance.schema.into_iter().flat_map(|body| &body.attributes).map(|it| it.name);
        let mut names: Vec<_> = instance.values.entries().iter().map(|(name, _)| *name).collect();
        names.extend(
            declared.filter(|name| instance.values.get(name).is_none()).map(|name| -> &'a str { name }),
        );
        self.spend(names.len());
        self.arena.object(&names.into_iter().map(|name| (name, self.read(id, name))).collect::<Vec<_>>())
    }

    /// The plan leaves out null attributes, and an older provider has others than our schema. So a
    /// name that neither has is null, and not an error.
    pub(super) fn read(&mut self, id: InstanceId, name: &'a str) -> Value<'a> {
        let (instance, mut value) = (&self.plan[id], self.read_untyped(id, name));
        if self.is_in_stack(id)
            && secrets::is_origin(instance.resource, instance.schema, instance.values, name)
        {
            value = self.arena.secret(value, None);
        }
        self.with_schema_type(value, Shape::of_instance(instance).member(name))
    }

    fn read_untyped(&mut self, id: InstanceId, name: &'a str) -> Value<'a> {
        let instance = &self.plan[id];
        let shape = Shape::of_instance(instance).member(name);
        let mut place =
            Place { id, path: name, shape, planned: instance.values.member(name), known: Known::Configured };
        if instance.resource.mode != Mode::Managed || !instance.is_aws() {
            return self.read_outside(place);
        }
        if self.declaration(id).is_some_and(|(_, block)| block.body.writes(name)) {
            if let unknown @ Value::Unknown(_) = self.force(Slot::Instance(id)) {
                return unknown;
            }
            let field = self.instances.get(id.0).and_then(|it| Field::named(&it.as_ref()?.fields, name));
            if let Some(field) = field.filter(|field| field.origin == Origin::Written) {
                return self.read_written(place, field.content);
            }
        }
        let attribute = instance.schema.and_then(|body| body.get(name));
        let is_chosen_by_aws = attribute.is_none_or(|it| it.computed || matches!(it.ty, Type::Nested(_)));
        if instance.is_applied() && is_chosen_by_aws && !matches!(name, "region" | "tags_all") {
            place.known = Known::Generated;
        }
        if self.inputs.portable
            && name == "region"
            && self.context_value(Context::Region) == Some(place.planned)
        {
            return self.arena.symbol(Term::Context(Context::Region), Kind::String, self.site());
        }
        if name == "domain_validation_options" {
            // The plan's list follows from the domains that it was made with.
            for argument in
                if self.inputs.portable { &["domain_name", "subject_alternative_names"][..] } else { &[] }
            {
                let domains = self.read(id, argument);
                self.pin_all(domains, "it decides which validation records exist");
            }
            self.validation_options(place)
        } else {
            self.planned_at(place)
        }
    }

    pub(super) fn declaration(&mut self, id: InstanceId) -> Option<(&'e Frame<'a, 'e>, &'e Declaration<'a>)> {
        let frame = self.frame_of(self.plan[id].module)?;
        Some((frame, frame.get(Name::Resource(self.plan[id].resource))?))
    }

    fn read_written(&mut self, place: Place<'a>, content: Content<'a>) -> Value<'a> {
        let Content::Value(mut configured) = content else { return self.read_content(place, content) };
        let kind = place.shape.kind().or(configured.kind());
        if configured.is_blank() || matches!(kind, None | Some(Kind::List | Kind::Other)) {
            return self.read_content(place, content);
        }
        if configured.summary().depth > DEEPEST_CONFIGURED {
            // This symbol names the instance, which already comes after those that are written out.
            let start = self.memo.effects.len();
            configured = self.inline_configured(configured);
            self.memo.effects.truncate(start);
        }
        self.symbol_at(Place { planned: place.planned.revealed(), ..place }, Some(configured))
    }

    /// Configured members are given as they are, and only what AWS fills in is a symbol.
    fn read_content(&mut self, place: Place<'a>, content: Content<'a>) -> Value<'a> {
        self.use_up(place.id);
        match content {
            Content::Value(value) => value,
            Content::Blocks([only]) if place.shape.body().is_some() => self.read_block(place, *only),
            Content::Blocks(blocks) => {
                let read =
                    |(index, block): (usize, &Block<'a>)| self.read_block(self.item(place, index), *block);
                let blocks: Vec<_> = blocks.iter().enumerate().map(read).collect();
                self.arena.list(&blocks)
            }
        }
    }

    fn read_block(&mut self, place: Place<'a>, block: Block<'a>) -> Value<'a> {
        let mut entries = Vec::new();
        for attribute in place.shape.body().into_iter().flat_map(|body| &body.attributes) {
            let value = match &attribute.ty {
                _ if block.get(attribute.name).is_some() => continue,
                _ if attribute.computed => self
                    .planned_at(Place { planned: Unknown::AFTER_APPLY, ..self.named(place, attribute.name) }),
                Type::Nested(nested) if nested.nesting != Nesting::Single => Value::EMPTY_LIST,
                _ => Value::NULL,
            };
            entries.push((attribute.name, value));
        }
        for field in block.fields {
            let inner = self.named(place, field.name);
            entries.push(match (field.origin, field.content) {
                (Origin::Computed, Content::Value(planned)) => {
                    (field.name, self.planned_at(Place { planned, known: Known::Generated, ..inner }))
                }
                _ => (field.name, self.read_content(inner, field.content)),
            });
        }
        self.spend(entries.len());
        self.arena.object(&entries)
    }

    /// What the plan has at a place, with a symbol for each part that a new stack may not share.
    pub(super) fn planned_at(&mut self, place: Place<'a>) -> Value<'a> {
        let (planned, known) = (place.planned, place.known);
        let is_collection = matches!(planned, Value::List(_) | Value::Object(_));
        let is_plain = match known {
            Known::Outside => true,
            Known::Configured => is_collection || planned.is_blank(),
            Known::Generated => planned.is_null(),
        };
        if is_plain && planned.is_known() {
            self.use_up(place.id);
            return if let Shape::Of(ty @ Type::Set(_)) = place.shape {
                self.conform(planned, ty)
            } else {
                planned
            };
        }
        match (planned, planned.as_term()) {
            (_, Some(Term::Secret(secret))) if !self.is_in_stack(place.id) => {
                let source =
                    self.arena.format(format_args!("{}.{}", self.plan[place.id].address, place.path));
                self.arena.secret(self.planned_at(Place { planned: secret.value, ..place }), Some(source))
            }
            // A generated list or map of scalars stays whole, since CloudFormation may give it whole.
            _ if is_collection && (known != Known::Generated || !place.shape.member("").is_scalar()) => {
                self.spend(planned.items().len() + planned.entries().len());
                self.arena.map_members(planned, |index, key, _| {
                    self.planned_at(key.map_or_else(|| self.item(place, index), |key| self.named(place, key)))
                })
            }
            _ => {
                let is_configured = known == Known::Configured && !planned.summary().has_unknown;
                self.symbol_at(place, is_configured.then_some(planned))
            }
        }
    }

    fn is_in_stack(&self, id: InstanceId) -> bool {
        self.plan[id].resource.mode == Mode::Managed && self.plan[id].is_aws()
    }

    /// A certificate's domains are known before it exists. A wildcard shares its apex's record, which
    /// modules rely on when they pass these through `distinct`.
    fn validation_options(&mut self, place: Place<'a>) -> Value<'a> {
        let options = place.planned.items();
        let apex =
            |option: &Value<'a>| option.member("domain_name").as_str().map(|it| it.trim_start_matches("*."));
        if options.is_empty() || !self.spend(options.len().saturating_pow(2)) {
            return self.planned_at(place);
        }
        self.arena.map_members(place.planned, |index, _, option| {
            let first =
                apex(&option).and_then(|own| options.iter().position(|other| apex(other) == Some(own)));
            self.arena.map_members(option, |_, key, _| match key.unwrap_or_default() {
                key @ "domain_name" => self.planned_at(Place {
                    known: Known::Configured,
                    ..self.named(self.item(place, index), key)
                }),
                key => self.planned_at(self.named(self.item(place, first.unwrap_or(index)), key)),
            })
        })
    }

    fn symbol_at(&mut self, place: Place<'a>, configured: Option<Value<'a>>) -> Value<'a> {
        let Place { id: instance, path, shape, planned, .. } = place;
        let is_plural = ["_ids", "_arns", "_names"].iter().any(|ending| path.ends_with(ending));
        let seen = shape.kind().or(planned.kind()).or(configured.and_then(Value::kind));
        if !matches!(seen, Some(Kind::String | Kind::Number | Kind::Bool)) {
            self.places.insert((instance, path), place);
        }
        let planned = Some(planned).filter(|it| !it.summary().has_unknown && !it.is_null());
        let attribute = Attribute { instance, path, planned, configured, guessed: false };
        let kind = seen.unwrap_or(if is_plural { Kind::List } else { Kind::String });
        let symbol = self.arena.symbol(Term::Attribute(attribute), kind, self.site());
        if matches!(seen, Some(Kind::String | Kind::Number | Kind::Bool)) {
            return symbol;
        }
        let ty = if seen.is_none() && !is_plural {
            &value::Type::UNDECIDED_TEXT
        } else {
            self.type_of_shape(shape, 0)
        };
        self.arena.typed(symbol, ty)
    }

    fn place_of(&self, symbol: Value<'a>) -> Option<Place<'a>> {
        let Term::Attribute(attribute) = symbol.as_term()? else { return None };
        self.places.get(&(attribute.instance, attribute.path)).copied()
    }

    /// The members of an attribute, if the plan or the schema tells which there are.
    pub(super) fn open_place(&mut self, symbol: Value<'a>) -> Option<Value<'a>> {
        let place = self.place_of(symbol)?;
        let names: Vec<_> = match (place.planned, place.shape.body()) {
            (Value::List(list), _) => {
                let members = self.selections(symbol, list.items.len());
                return Some(self.arena.like(symbol, members));
            }
            (Value::Object(object), _) => object.entries.iter().map(|(name, _)| *name).collect(),
            (_, body) => body?.attributes.iter().map(|attribute| attribute.name).collect(),
        };
        let entries: Vec<_> =
            names.into_iter().map(|name| (name, self.planned_at(self.named(place, name)))).collect();
        Some(self.with_schema_type(self.arena.object(&entries), place.shape))
    }

    /// A member of an attribute that does not open. A scalar in a list is left to `Select`.
    pub(super) fn member_of_place(&mut self, symbol: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
        let place = self.place_of(symbol)?;
        let is_list = place.shape.kind().map_or(matches!(key, Value::Number(_)), |kind| kind == Kind::List);
        let inner = match is_list {
            true if place.shape.member("").is_scalar() => return None,
            true => self.item(place, position(key)?),
            false => self.named(place, key.as_text()?),
        };
        let member = self.planned_at(inner);
        Some(self.with_schema_type(member, inner.shape))
    }

    fn item(&self, place: Place<'a>, index: usize) -> Place<'a> {
        Place {
            path: self.arena.format(format_args!("{}[{index}]", place.path)),
            shape: place.shape.member(""),
            planned: place.planned.items().get(index).copied().unwrap_or(place.planned),
            ..place
        }
    }

    fn named(&self, place: Place<'a>, name: &'a str) -> Place<'a> {
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let path = if is_word && !matches!(place.shape, Shape::Of(Type::Map(_))) {
            self.arena.format(format_args!("{}.{name}", place.path))
        } else {
            self.arena.format(format_args!("{}{}", place.path, crate::address::Key::String(name.into())))
        };
        // A member of an unknown is that unknown.
        let planned =
            if let Value::Object(_) = place.planned { place.planned.member(name) } else { place.planned };
        Place { path, shape: place.shape.member(name), planned, ..place }
    }
}

impl Shape {
    fn is_scalar(self) -> bool {
        matches!(self, Self::Of(Type::String | Type::Number | Type::Bool))
    }
}

pub(super) fn is_instance(value: Value<'_>) -> bool {
    matches!(value.as_term(), Some(Term::Attribute(attribute)) if attribute.path.is_empty())
}
