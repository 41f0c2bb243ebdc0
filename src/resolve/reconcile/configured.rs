//! What the configuration gives a block, before the plan is looked at.

use crate::schema::provider::{self, Nested, Type};
use crate::value::{Arena, Site, Value};

/// What a body sets, sorted by name. Null arguments are left out.
#[derive(Default)]
pub(crate) struct ConfiguredBlock<'a>(pub(crate) Vec<ConfiguredArgument<'a>>);

pub(crate) struct ConfiguredArgument<'a> {
    pub(crate) name: &'a str,
    pub(crate) site: Option<Site<'a>>,
    pub(crate) content: ConfiguredContent<'a>,
}

pub(crate) enum ConfiguredContent<'a> {
    /// An attribute, or blocks that are wholly unknown.
    Value(Value<'a>),
    Blocks(Vec<ConfiguredBlock<'a>>),
}

impl<'a> ConfiguredBlock<'a> {
    /// An object, in which each kind of block is a list.
    pub(crate) fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        arena.object(
            &self
                .0
                .iter()
                .map(|entry| (entry.name, entry.content.to_value(arena)))
                .collect::<Vec<_>>(),
        )
    }
}

impl<'a> ConfiguredContent<'a> {
    pub(crate) fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Value(value) => *value,
            Self::Blocks(ours) => {
                arena.list(&ours.iter().map(|it| it.to_value(arena)).collect::<Vec<_>>())
            }
        }
    }
}

pub(crate) type OptionalSchema = Option<&'static provider::Block>;

pub(crate) fn nested(schema: OptionalSchema, name: &str) -> Option<&'static Nested> {
    if let Type::Nested(nested) = &schema?.get(name)?.ty { Some(nested) } else { None }
}
