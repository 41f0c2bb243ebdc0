//! Gives a scope to each block of a field, or to each member of its list or map.

use crate::map::formula::scope::{Found, Scope};
use crate::map::model::gap::Gap;
use crate::map::model::view::View;
use crate::resolve::{Block, Content};
use crate::value::{Arena, Cause, Kind, Value};

/// What the lines under an argument's line are run for, one by one.
#[derive(Clone, Copy)]
pub(super) enum MemberScopes<'a> {
    Blocks(&'a [Block<'a>]),
    Entries(&'a [(&'a str, Value<'a>)]),
    Items(&'a [Value<'a>]),
    One(Value<'a>),
}

impl<'a> MemberScopes<'a> {
    /// An error says why the members are not known.
    pub(super) fn of(view: &View<'a, '_>, content: Content<'a>) -> Result<Self, Gap> {
        let value = match content {
            Content::Blocks(blocks) => return Ok(Self::Blocks(blocks)),
            Content::Value(value @ Value::Symbol(symbol))
                if matches!(symbol.kind, Kind::List | Kind::Other) =>
            {
                match view.concrete(value) {
                    Some(known) if !value.summary().has_secret => known,
                    _ => {
                        let detail =
                            "each member needs a place of its own, and they are not known yet";
                        view.arena.unknown(Cause::Inexpressible, detail, symbol.site)
                    }
                }
            }
            Content::Value(value) => value,
        };
        match value {
            Value::Unknown(unknown) => Err(unknown.into()),
            Value::Object(map) => Ok(Self::Entries(map.entries)),
            _ => Ok(value.as_items().map_or(Self::One(value), Self::Items)),
        }
    }

    pub(super) fn are_blocks(self) -> bool {
        matches!(self, Self::Blocks(_))
    }

    /// `found` is the field that holds them, as seen from `outer`.
    pub(super) fn scopes<'s>(
        self,
        arena: &'a Arena,
        found: Found<'a, 's>,
        outer: &'s Scope<'a, 's>,
    ) -> impl Iterator<Item = Scope<'a, 's>> {
        (0..).map_while(move |index| match self {
            Self::Blocks(blocks) => Some(outer.nested(arena, found, index, *blocks.get(index)?)),
            Self::Entries(entries) => {
                let (key, member) = *entries.get(index)?;
                Some(outer.member(arena, found, Some(key), member))
            }
            Self::Items(items) => Some(outer.member(arena, found, None, *items.get(index)?)),
            Self::One(only) if index == 0 => Some(outer.member(arena, found, None, only)),
            Self::One(_) => None,
        })
    }
}
