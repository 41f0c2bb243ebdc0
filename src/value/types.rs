//! Terraform's types, and the type of a value.
//!
//! A tuple or an object has the types of its members. A list, a set, a map and a null carry their
//! type with them, since it cannot be read off what they hold.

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
    pub(crate) const UNDECIDED: Type<'static> =
        Type::Undecided(MayHold { strings: true, sets: true });
    /// Of a tuple or a list of strings.
    pub(crate) const UNDECIDED_TEXT: Type<'static> =
        Type::Undecided(MayHold { strings: true, sets: false });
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
