//! What the configuration gives a block, before the plan is looked at.

use crate::eval;
use crate::schema::provider::{self, Nested};
use crate::value::{Arena, Site, Value};

#[derive(Default)]
pub(crate) struct ConfiguredBlock<'a> {
    /// Sorted by name. Null arguments are left out.
    pub(crate) arguments: Vec<ConfiguredArgument<'a>>,
    /// Under `portable`, the boolean symbol that switches a dynamic block on.
    pub(crate) condition: Option<Value<'a>>,
}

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
                .arguments
                .iter()
                .map(|entry| (entry.name, entry.content.to_value(arena)))
                .collect::<Vec<_>>(),
        )
    }

    /// The same, or null where the block is switched off.
    pub(crate) fn to_switched_value(&self, arena: &'a Arena) -> Value<'a> {
        let value = self.to_value(arena);
        self.condition.map_or(value, |it| eval::choose(arena, it, value, Value::NULL, None))
    }
}

impl<'a> ConfiguredContent<'a> {
    pub(crate) fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Value(value) => *value,
            Self::Blocks(ours) => {
                let members: Vec<_> = ours.iter().map(|it| it.to_switched_value(arena)).collect();
                arena.sparse(&members, None)
            }
        }
    }
}

pub(crate) type OptionalSchema = Option<&'static provider::Block>;

pub(crate) fn nested(schema: OptionalSchema, name: &str) -> Option<&'static Nested> {
    schema?.get(name)?.nested()
}
