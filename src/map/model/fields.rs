//! What a rule sees of a Terraform field: whether it is set, and its value.

use smallvec::{SmallVec, smallvec};

use crate::resolve::{Block, Content, Field, Origin};
use crate::value::{Arena, Value};

/// Whether a field has something to carry.
pub(crate) fn is_set(field: &Field<'_>) -> bool {
    match (field.content, field.origin) {
        (_, Origin::Computed) | (Content::Value(Value::Number("0")), Origin::Default) => false,
        (Content::Value(value), _) => !value.is_blank(),
        (Content::Blocks(blocks), _) => !blocks.is_empty(),
    }
}

/// Whether a field is set to something other than `false` or `0`.
pub(crate) fn is_on(field: &Field<'_>) -> bool {
    is_set(field)
        && !matches!(field.content, Content::Value(Value::Bool(false) | Value::Number("0")))
}

/// A field's content as one value, with each block an object of what is set in it.
pub(crate) fn as_value<'a>(arena: &'a Arena, content: Content<'a>) -> Value<'a> {
    let object = |block: &Block<'a>| {
        let set = block.fields.iter().filter(|field| is_set(field));
        arena.object(
            &set.map(|field| (field.name, as_value(arena, field.content))).collect::<Vec<_>>(),
        )
    };
    match content {
        Content::Value(value) => value,
        Content::Blocks(blocks) => arena.list(&blocks.iter().map(object).collect::<Vec<_>>()),
    }
}

/// The fields at a dotted path below a field, through all of its blocks.
pub(crate) fn below<'a>(field: &'a Field<'a>, path: &[&str]) -> SmallVec<[&'a Field<'a>; 2]> {
    path.iter().fold(smallvec![field], |fields, name| {
        let blocks = fields.into_iter().filter(|field| is_set(field)).flat_map(|field| match field
            .content
        {
            Content::Blocks(blocks) => blocks.iter().filter_map(|block| block.get(name)).collect(),
            // What is inside blocks that are unknown is unknown.
            Content::Value(Value::Unknown(_)) => vec![field],
            Content::Value(_) => Vec::new(),
        });
        blocks.collect()
    })
}
