//! A part of an instance's planned values, and what the provider's schema says of it.

use crate::plan::Instance;
use crate::schema::provider::{self, Nesting, Type};
use crate::value::{InstanceId, Kind, Value};

/// Somewhere in the planned values of an instance.
#[derive(Clone, Copy)]
pub(super) struct AttributePart<'a> {
    pub(super) id: InstanceId,
    pub(super) path: &'a str,
    pub(super) shape: SchemaShape,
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
pub(super) enum SchemaShape {
    Of(&'static Type),
    Object(&'static provider::Block),
    Untyped,
}

impl SchemaShape {
    pub(super) fn of_instance(instance: &Instance<'_>) -> Self {
        instance.schema.map_or(Self::Untyped, Self::Object)
    }

    pub(super) fn body(self) -> Option<&'static provider::Block> {
        match self {
            Self::Object(body) => Some(body),
            Self::Of(Type::Nested(nested)) if nested.nesting == Nesting::Single => {
                Some(nested.body())
            }
            _ => None,
        }
    }

    /// The shape of a named attribute, or of any member of a collection.
    pub(super) fn member(self, name: &str) -> Self {
        match (self.body(), self) {
            (Some(body), _) => {
                body.get(name).map_or(Self::Untyped, |attribute| Self::Of(&attribute.ty))
            }
            (_, Self::Of(Type::List(inner) | Type::Set(inner) | Type::Map(inner))) => {
                Self::Of(inner)
            }
            (_, Self::Of(Type::Nested(nested))) => Self::Object(nested.body()),
            _ => Self::Untyped,
        }
    }

    pub(super) fn kind(self) -> Option<Kind> {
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

    pub(super) fn is_scalar(self) -> bool {
        matches!(self, Self::Of(Type::String | Type::Number | Type::Bool))
    }
}
