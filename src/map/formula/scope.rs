//! The Terraform block that a rule's lines are read against, and the blocks around it.

use std::cell::Cell;

use smallvec::{SmallVec, smallvec};

use crate::catalog::expression::ArgumentName;
use crate::map::model::gap::{Place, PlaceStep};
use crate::map::model::view::View;
use crate::resolve::{Block, Content, Field, Origin};
use crate::schema::provider;
use crate::value::{Arena, InstanceId, Value, position_of};

pub(crate) struct Scope<'a, 's> {
    pub(crate) block: Block<'a>,
    pub(crate) place: Place<'a>,
    schema: Option<&'static provider::Block>,
    outer: Option<&'s Scope<'a, 's>>,
    /// It holds the `item` and `key` of a loop, which stand for the looped attribute.
    is_loop: bool,
    /// For each field, whether a line has decided its fate.
    decided: SmallVec<[Cell<bool>; 32]>,
}

/// A field, and the scope that holds it.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a, 's> {
    scope: &'s Scope<'a, 's>,
    position: usize,
    pub(crate) field: &'a Field<'a>,
}

impl<'a, 's> Scope<'a, 's> {
    pub(crate) fn of(view: &View<'a, '_>, id: InstanceId) -> Self {
        view.start_reading(id);
        let schema = view[id].entry.and_then(|entry| entry.schema);
        Self::new(view[id].body, Place::of(id), schema, None)
    }

    fn new(
        block: Block<'a>,
        place: Place<'a>,
        schema: Option<&'static provider::Block>,
        outer: Option<&'s Self>,
    ) -> Self {
        Self {
            block,
            place,
            schema,
            outer,
            is_loop: false,
            decided: smallvec![Cell::new(false); block.fields.len()],
        }
    }

    /// The scope of one of a field's blocks.
    pub(crate) fn nested(
        &'s self,
        arena: &'a Arena,
        found: Found<'a, '_>,
        index: usize,
        block: Block<'a>,
    ) -> Self {
        let attribute = found.scope.schema.and_then(|schema| schema.get(found.field.name));
        let schema = attribute.and_then(|it| Some(it.nested()?.body()));
        Self::new(
            block,
            found.scope.place.then(arena, PlaceStep::Block(found.field.name, index)),
            schema,
            Some(self),
        )
    }

    /// The scope of one member of a field's list or map.
    pub(crate) fn member(
        &'s self,
        arena: &'a Arena,
        found: Found<'a, '_>,
        key: Option<&'a str>,
        item: Value<'a>,
    ) -> Self {
        let field = |name, value| Field {
            name,
            content: Content::Value(value),
            origin: Origin::Written,
            ..*found.field
        };
        let fields = [field("item", item), field("key", key.map_or(Value::NULL, Value::String))];
        Self {
            is_loop: true,
            ..Self::new(Block::of(arena.slice(&fields)), found.place(arena), None, Some(self))
        }
    }

    pub(crate) fn is_top(&self) -> bool {
        self.outer.is_none()
    }

    pub(crate) fn fields(&'s self) -> impl Iterator<Item = Found<'a, 's>> {
        self.block.fields.iter().enumerate().map(move |(position, field)| Found {
            scope: self,
            position,
            field,
        })
    }

    pub(crate) fn find(&'s self, name: &ArgumentName) -> Option<Found<'a, 's>> {
        self.outward().nth(name.outward)?.find_argument(name.first)
    }

    pub(crate) fn find_argument(&'s self, name: &str) -> Option<Found<'a, 's>> {
        for scope in self.outward() {
            if let Some(position) = position_of(scope.block.fields, name, |field| field.name) {
                return Some(Found { scope, position, field: scope.block.fields.get(position)? });
            }
            // An argument of this block that is not set still hides one of the same name further
            // out.
            if scope.outer.is_some()
                && scope.schema.is_some_and(|schema| schema.get(name).is_some())
            {
                break;
            }
        }
        None
    }

    /// Whether this is one of a field's blocks, or within one.
    pub(crate) fn is_inside(&'s self, found: Found<'a, '_>) -> bool {
        self.outward().any(|scope| {
            matches!(scope.place.step, PlaceStep::Block(name, _) if name == found.field.name)
                && scope.outer.is_some_and(|outer| outer.place == found.scope.place)
        })
    }

    pub(crate) fn outward(&'s self) -> impl Iterator<Item = &'s Self> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }
}

impl<'a> Found<'a, '_> {
    pub(crate) fn place(self, arena: &'a Arena) -> Place<'a> {
        if self.scope.is_loop {
            self.scope.place
        } else {
            self.scope.place.then(arena, PlaceStep::Field(self.field.name))
        }
    }

    /// The top-level argument that holds it.
    pub(crate) fn argument(self) -> &'a str {
        if self.scope.is_top() { self.field.name } else { self.scope.place.argument }
    }

    pub(crate) fn is_top(self) -> bool {
        self.scope.is_top()
    }

    pub(crate) fn decide(self) {
        self.scope.decided.get(self.position).inspect(|decided| decided.set(true));
    }

    pub(crate) fn is_decided(self) -> bool {
        self.scope.is_loop || self.scope.decided.get(self.position).is_some_and(Cell::get)
    }
}
