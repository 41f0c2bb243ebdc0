//! Converts values to a variable's type, to a provider's, and to each other's.

use super::Evaluator;
use crate::resolve::functions;
use crate::resolve::host::Host;
use crate::schema::provider::Type;
use crate::source::hcl::{Call, Expr, Node};
use crate::value::{Kind, Term, Value};

impl<'a> Evaluator<'a, '_> {
    /// Applies a type constraint. Terraform has accepted the value, so what does not fit is left alone.
    pub(super) fn constrain(&mut self, value: Value<'a>, constraint: &Expr<'a>) -> Value<'a> {
        if value.is_null() || matches!(value, Value::Unknown(_)) || !self.spend(1) {
            return value;
        }
        let Node::Call(&Call { name, arguments: [inner], .. }) = constraint.node else {
            return match constraint.as_name() {
                Some("string") => self.scalar(value, Kind::String),
                Some("number") => self.scalar(value, Kind::Number),
                Some("bool") => self.scalar(value, Kind::Bool),
                _ => value,
            };
        };
        if let Some(&Term::If { condition, then, otherwise }) = value.as_term() {
            let (then, otherwise) = (self.constrain(then, constraint), self.constrain(otherwise, constraint));
            return functions::choose(self.arena, condition, then, otherwise, self.site());
        }
        let is_open_list = matches!(value, Value::Symbol(symbol) if symbol.kind == Kind::List);
        let value = if is_open_list { value } else { self.open(value) };
        match (name, value) {
            ("object", Value::Object(_)) => self.constrain_object(value, inner),
            ("tuple", Value::List(_)) => self.arena.map_members(value, |position, _, item| {
                inner.items().get(position).map_or(item, |constraint| self.constrain(item, constraint))
            }),
            ("map", Value::Object(object)) => {
                let values: Vec<_> = object.entries.iter().map(|(_, it)| *it).collect();
                let mut values = self.constrain_all(&values, inner).into_iter();
                self.arena.map_members(value, |_, _, member| values.next().unwrap_or(member))
            }
            ("list" | "set", Value::List(sequence) | Value::Set(sequence)) => {
                let list = self.arena.list(&self.constrain_all(sequence.items, inner));
                if name == "set" { functions::to_set(self, list).unwrap_or(list) } else { list }
            }
            _ => value,
        }
    }

    fn constrain_all(&mut self, members: &[Value<'a>], constraint: &Expr<'a>) -> Vec<Value<'a>> {
        let members: Vec<_> = members.iter().map(|member| self.constrain(*member, constraint)).collect();
        if mentions_any(constraint) { self.unify(&members) } else { members }
    }

    /// Members that the type does not name are dropped, and optional ones are filled in.
    fn constrain_object(&mut self, value: Value<'a>, attributes: &Expr<'a>) -> Value<'a> {
        let Node::Object(attributes) = attributes.node else { return Value::EMPTY_OBJECT };
        let mut entries = Vec::with_capacity(attributes.len());
        for (name, constraint) in attributes {
            let Some(name) = name.as_name() else { continue };
            let (constraint, default) = match constraint.node {
                Node::Call(Call { name: "optional", arguments: [inner, rest @ ..], .. }) => {
                    (inner, rest.first())
                }
                _ => (constraint, None),
            };
            let given = value.member(name);
            let member = self.or_default(given, default);
            entries.push((name, self.constrain(member, constraint)));
        }
        self.arena.object(&entries)
    }

    /// The value, with the default wherever it is null.
    pub(super) fn or_default(&mut self, value: Value<'a>, default: Option<&Expr<'a>>) -> Value<'a> {
        if !value.is_null() && !matches!(value.as_term(), Some(Term::If { .. })) {
            return value;
        }
        let default = self.argument(default);
        self.or_default_value(value, default)
    }

    pub(super) fn or_default_value(&self, value: Value<'a>, default: Value<'a>) -> Value<'a> {
        match (value, value.as_term()) {
            (Value::Null(_), _) => default,
            (_, Some(&Term::If { condition, then, otherwise })) => {
                let (then, otherwise) =
                    (self.or_default_value(then, default), self.or_default_value(otherwise, default));
                functions::choose(self.arena, condition, then, otherwise, self.site())
            }
            _ => value,
        }
    }

    /// Converts to a provider's type. A symbol keeps its own, since a destination coerces it anyway.
    pub(super) fn conform(&mut self, value: Value<'a>, ty: &Type) -> Value<'a> {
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
            (Type::String, _) => self.scalar(value, Kind::String),
            (Type::Number, _) => self.scalar(value, Kind::Number),
            (Type::Bool, _) => self.scalar(value, Kind::Bool),
            (Type::Map(inner), Value::Object(_)) => {
                self.arena.map_members(value, |_, _, it| self.conform(it, inner))
            }
            (Type::List(inner) | Type::Set(inner), Value::List(sequence) | Value::Set(sequence)) => {
                let items: Vec<_> = sequence.items.iter().map(|item| self.conform(*item, inner)).collect();
                let list = self.arena.list(&items);
                if matches!(ty, Type::Set(_)) { self.loose_set(list) } else { list }
            }
            _ => value,
        }
    }

    /// A set for a provider. Its order is of no account, so symbols and unknowns can stay in it.
    fn loose_set(&mut self, list: Value<'a>) -> Value<'a> {
        if list.is_known() {
            return functions::to_set(self, list).unwrap_or(list);
        }
        let mut members: Vec<Value<'a>> = Vec::new();
        for item in list.items() {
            if self.spend(members.len() / 8) && (item.summary().has_unknown || !members.contains(item)) {
                members.push(*item);
            }
        }
        if members.is_empty() { list } else { self.arena.set(&members) }
    }

    fn scalar(&mut self, value: Value<'a>, kind: Kind) -> Value<'a> {
        if value.kind().is_none_or(|own| own == kind || matches!(own, Kind::List | Kind::Other)) {
            return value;
        }
        let converted = match kind {
            Kind::Number => functions::to_number(self, value),
            Kind::Bool => functions::to_bool(self, value),
            _ => functions::to_string(self, value),
        };
        converted.unwrap_or(value)
    }

    /// Gives values one type, as Terraform does with the results of a conditional and the members of
    /// a `list(any)`. Among scalars, a string makes strings of the rest.
    pub(super) fn unify(&mut self, values: &[Value<'a>]) -> Vec<Value<'a>> {
        match functions::call(self, "list", values) {
            Ok(Value::List(unified)) => unified.items.to_vec(),
            _ => values.to_vec(),
        }
    }
}

pub(super) fn holds_number_or_bool(value: Value<'_>) -> bool {
    matches!(value.kind(), Some(Kind::Number | Kind::Bool))
        || value.items().iter().any(|item| holds_number_or_bool(*item))
        || value.entries().iter().any(|(_, member)| holds_number_or_bool(*member))
}

fn mentions_any(constraint: &Expr<'_>) -> bool {
    match constraint.node {
        Node::Call(call) => call.arguments.first().is_some_and(mentions_any),
        Node::Object(attributes) => attributes.iter().any(|(_, inner)| mentions_any(inner)),
        _ => constraint.as_name() == Some("any"),
    }
}
