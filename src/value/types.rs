//! Terraform's types, and the type of a value.
//!
//! A tuple or an object has the types of its members. A list, a set, a map and a null carry their
//! type with them, since it cannot be read off what they hold.

use super::{Arena, Kind, Symbol, Term, Value};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Type<'a> {
    /// In a constraint, whatever is given. Of a value, the type of a bare `null` or of no element.
    Any,
    String,
    Number,
    Bool,
    List(&'a Type<'a>),
    Set(&'a Type<'a>),
    Map(&'a Type<'a>),
    Tuple(&'a [Type<'a>]),
    /// Sorted by name.
    Object(&'a [(&'a str, Type<'a>)]),
    /// Terraform knows the type and we do not, as when it comes from JSON with no schema.
    Undecided(MayHold),
}

/// The two things in a type that change a value which is converted to it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct MayHold {
    /// Numbers and booleans may become strings.
    pub(crate) strings: bool,
    /// Tuples may be sorted, and lose their repeats.
    pub(crate) sets: bool,
}

impl Type<'_> {
    pub(crate) const UNDECIDED: Type<'static> = Type::Undecided(MayHold { strings: true, sets: true });
    /// Of a tuple or a list of strings.
    pub(crate) const UNDECIDED_TEXT: Type<'static> = Type::Undecided(MayHold { strings: true, sets: false });
    pub(crate) const STRINGS: Type<'static> = Type::List(&Type::String);

    /// The type of the members of a list, a set or a map.
    pub(crate) fn element(self) -> Option<Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => Some(*element),
            _ => None,
        }
    }

    /// The types directly inside this one.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let (items, attributes) = match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => {
                (std::slice::from_ref(element), &[][..])
            }
            Self::Tuple(items) => (items, &[][..]),
            Self::Object(attributes) => (&[][..], attributes),
            _ => (&[][..], &[][..]),
        };
        items.iter().copied().chain(attributes.iter().map(|(_, ty)| *ty))
    }

    pub(crate) fn is_primitive(self) -> bool {
        matches!(self, Self::String | Self::Number | Self::Bool)
    }

    pub(crate) fn is_undecided(self) -> bool {
        matches!(self, Self::Undecided(_))
    }
}

impl MayHold {
    pub(crate) fn or(self, other: Self) -> Self {
        Self { strings: self.strings || other.strings, sets: self.sets || other.sets }
    }
}

impl<'a> Value<'a> {
    /// The type that the value carries. A scalar, a tuple and an object carry none.
    pub(crate) fn carried_type(self) -> Option<&'a Type<'a>> {
        match self {
            Self::Null(ty) => Some(ty),
            Self::List(sequence) | Self::Set(sequence) => sequence.ty,
            Self::Object(object) => object.ty,
            Self::Symbol(symbol) => symbol.ty,
            _ => None,
        }
    }
}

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
            Value::List(tuple) => Type::Tuple(self.collect(tuple.items.iter().map(|it| self.type_of(*it)))),
            Value::Object(object) => {
                Type::Object(self.collect(object.entries.iter().map(|&(key, it)| (key, self.type_of(it)))))
            }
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
            (Term::If { then, otherwise, .. }, _) => self.shared_type([then, otherwise].into_iter()),
            (Term::Lookup { table, .. }, _) => self.shared_type(table.entries().iter().map(|(_, it)| *it)),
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
