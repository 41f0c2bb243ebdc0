//! The provider's types: an argument is converted to its own, and an attribute that is read is given its own.

use super::Evaluator;
use super::attributes::Shape;
use crate::eval::functions;
use crate::eval::host::Host;
use crate::schema::provider::{self, Nesting};
use crate::value::{Kind, MayHold, Term, Type, Value};

/// Some blocks nest without end for all practical purposes. Below this level their type is undecided.
const DEEPEST_BLOCK: u8 = 3;

impl<'a> Evaluator<'a, '_> {
    /// Converts to a provider's type. A symbol keeps its own, since a destination coerces it anyway.
    pub(super) fn conform(&mut self, value: Value<'a>, ty: &provider::Type) -> Value<'a> {
        if let Some(&Term::If { condition, then, otherwise }) = value.as_term() {
            let (then, otherwise) = (self.conform(then, ty), self.conform(otherwise, ty));
            return functions::choose(self.arena, condition, then, otherwise, self.site());
        }
        let value = if matches!(value, Value::Symbol(it) if it.kind == Kind::Other) {
            self.open(value)
        } else {
            value
        };
        match (ty, value) {
            (_, Value::Symbol(_)) if !value.revealed().is_known() => value,
            (provider::Type::String, _) => self.scalar(value, Type::String),
            (provider::Type::Number, _) => self.scalar(value, Type::Number),
            (provider::Type::Bool, _) => self.scalar(value, Type::Bool),
            (provider::Type::Map(inner), Value::Object(_)) => {
                self.arena.map_members(value, |_, _, it| self.conform(it, inner))
            }
            (provider::Type::List(_), Value::Set(_)) => {
                let list = functions::to_listed(self, value);
                self.conform(self.or_unknown(list), ty)
            }
            (
                provider::Type::List(inner) | provider::Type::Set(inner),
                Value::List(sequence) | Value::Set(sequence),
            ) => {
                let items: Vec<_> = sequence.items.iter().map(|item| self.conform(*item, inner)).collect();
                let list = self.arena.list(&items);
                match ty {
                    provider::Type::Set(_) => self.loose_set(list),
                    _ if value.is_unordered() => self.arena.unordered(list),
                    _ => list,
                }
            }
            _ => value,
        }
    }

    /// A set for a provider. Its order is of no account, so symbols and unknowns can stay in it.
    fn loose_set(&mut self, list: Value<'a>) -> Value<'a> {
        if list.is_known() {
            return functions::to_type(self, list, Type::Set(&Type::Any)).unwrap_or(list);
        }
        let mut members: Vec<Value<'a>> = Vec::new();
        for item in list.items() {
            if self.spend(members.len() / 8) && (item.summary().has_unknown || !members.contains(item)) {
                members.push(*item);
            }
        }
        if members.is_empty() { list } else { self.arena.set(&members) }
    }

    fn scalar(&mut self, value: Value<'a>, ty: Type<'a>) -> Value<'a> {
        if matches!(value.kind(), None | Some(Kind::List | Kind::Other)) || self.arena.type_of(value) == ty {
            return value;
        }
        functions::to_type(self, value, ty).unwrap_or(value)
    }

    /// An attribute's value with the types that the plan's JSON does not show.
    pub(super) fn with_schema_type(&mut self, value: Value<'a>, shape: Shape) -> Value<'a> {
        if !matches!(value, Value::Null(_) | Value::List(_) | Value::Set(_) | Value::Object(_)) {
            return value;
        }
        self.pay_for(value);
        match (value, shape) {
            (_, Shape::Untyped | Shape::Of(provider::Type::Dynamic)) => self.with_undecided_type(value),
            (Value::Null(_), _) => Value::Null(self.type_of_shape(shape, 0)),
            _ => {
                let members = self.arena.map_members(value, |_, key, member| {
                    self.with_schema_type(member, shape.member(key.unwrap_or_default()))
                });
                match (self.type_of_shape(shape, 0), members) {
                    (ty @ (Type::List(_) | Type::Set(_)), Value::List(_) | Value::Set(_))
                    | (ty @ Type::Map(_), Value::Object(_)) => self.arena.typed(members, ty),
                    _ => members,
                }
            }
        }
    }

    /// With no schema, an array of like members may be a list, a set or a tuple, and such an object may be a map.
    fn with_undecided_type(&mut self, value: Value<'a>) -> Value<'a> {
        if !matches!(value, Value::Null(Type::Any)) && value.carried_type().is_some() {
            return value;
        }
        let value = match value {
            Value::Null(_) => return Value::Null(&Type::UNDECIDED),
            Value::List(_) | Value::Set(_) | Value::Object(_) => {
                self.arena.map_members(value, |_, _, member| self.with_undecided_type(member))
            }
            _ => return value,
        };
        let mut kinds = Vec::new();
        value.each_child(|member| kinds.extend(member.kind()));
        if kinds.iter().any(|kind| Some(kind) != kinds.first()) {
            return value;
        }
        let is_scalars = matches!(kinds.first(), Some(Kind::String | Kind::Number | Kind::Bool));
        let texts = || value.items().iter().map(|item| item.as_str());
        let is_no_set =
            kinds.first() == Some(&Kind::String) && value.is_known() && !texts().is_sorted_by(|a, b| a < b);
        let may_hold = MayHold {
            strings: !matches!(kinds.first(), Some(Kind::Number | Kind::Bool)),
            sets: !is_scalars || value.as_items().is_some() && !is_no_set,
        };
        self.arena.typed(value, self.arena.alloc(Type::Undecided(may_hold)))
    }

    /// Each is made once, so that two values of one type share it and compare at once.
    pub(super) fn type_of_shape(&mut self, shape: Shape, depth: u8) -> &'a Type<'a> {
        let address = match shape {
            Shape::Of(provider::Type::String) => return &Type::String,
            Shape::Of(provider::Type::Number) => return &Type::Number,
            Shape::Of(provider::Type::Bool) => return &Type::Bool,
            Shape::Untyped | Shape::Of(provider::Type::Dynamic) => return &Type::UNDECIDED,
            Shape::Object(_) if depth == DEEPEST_BLOCK => return &Type::UNDECIDED,
            Shape::Of(ty) => std::ptr::from_ref(ty).addr(),
            Shape::Object(body) => std::ptr::from_ref(body).addr(),
        };
        let key = (address, depth, matches!(shape, Shape::Object(_)));
        if let Some(ty) = self.schema_types.get(&key) {
            return ty;
        }
        let ty = match shape {
            Shape::Object(body) => {
                let attribute = |it: &'static provider::Attribute| {
                    (it.name, *self.type_of_shape(Shape::Of(&it.ty), depth + 1))
                };
                let attributes: Vec<_> = body.attributes.iter().map(attribute).collect();
                Type::Object(self.arena.slice(&attributes))
            }
            Shape::Of(provider::Type::Nested(nested)) => {
                let object = self.type_of_shape(Shape::Object(nested.body()), depth);
                match nested.nesting {
                    Nesting::Single => *object,
                    Nesting::List => Type::List(object),
                    Nesting::Set => Type::Set(object),
                    Nesting::Map => Type::Map(object),
                }
            }
            Shape::Of(provider::Type::Set(_)) => Type::Set(self.type_of_shape(shape.member(""), depth)),
            Shape::Of(provider::Type::Map(_)) => Type::Map(self.type_of_shape(shape.member(""), depth)),
            _ => Type::List(self.type_of_shape(shape.member(""), depth)),
        };
        let ty = self.arena.alloc(ty);
        self.schema_types.insert(key, ty);
        ty
    }
}
