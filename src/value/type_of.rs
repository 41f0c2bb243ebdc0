//! Works out the type of a value that carries none.

use crate::value::{Arena, Kind, Symbol, Term, Type, Value};

impl Arena {
    /// Recursion is bounded by the depth of a value.
    pub(crate) fn type_of<'a>(&'a self, value: Value<'a>) -> Type<'a> {
        if let Some(ty) = value.carried_type() {
            return *ty;
        }
        match value {
            Value::Bool(_) => Type::Bool,
            Value::Number(_) => Type::Number,
            Value::String(_) => Type::String,
            Value::List(tuple) => {
                Type::Tuple(self.collect(tuple.items.iter().map(|it| self.type_of(*it))))
            }
            Value::Object(object) => Type::Object(
                self.collect(object.entries.iter().map(|&(key, it)| (key, self.type_of(it)))),
            ),
            Value::Symbol(symbol) => self.type_of_symbol(symbol),
            Value::Null(_) | Value::Set(_) | Value::Unknown(_) => Type::UNDECIDED,
        }
    }

    fn type_of_symbol<'a>(&'a self, symbol: &Symbol<'a>) -> Type<'a> {
        match (symbol.term, symbol.kind) {
            (Term::Secret(secret), _) => self.type_of(secret.value),
            (_, Kind::String) => Type::String,
            (_, Kind::Number) => Type::Number,
            (_, Kind::Bool) => Type::Bool,
            (Term::Split { .. } | Term::Subnets { .. } | Term::Context(_), _) => Type::STRINGS,
            (Term::Variable(variable), _) => self.type_of(variable.planned),
            (Term::If { then, otherwise, .. }, _) => {
                self.shared_type([then, otherwise].into_iter())
            }
            (Term::Lookup { table, .. }, _) => {
                self.shared_type(table.entries().iter().map(|(_, it)| *it))
            }
            _ => Type::UNDECIDED,
        }
    }

    /// The type of a choice among values.
    fn shared_type<'a>(&'a self, values: impl Iterator<Item = Value<'a>>) -> Type<'a> {
        let mut types = values.filter(|it| !it.is_null()).map(|it| self.type_of(it));
        let first = types.next().unwrap_or(Type::UNDECIDED);
        if types.all(|other| other == first) { first } else { Type::UNDECIDED }
    }
}
