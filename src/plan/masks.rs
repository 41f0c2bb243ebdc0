//! Joins a value with the plan's masks of what is unknown and what is sensitive.

use smallvec::SmallVec;

use crate::value::{Arena, Basis, Unknown, Value, compare_names};

/// The attributes of one instance, less the null ones. Recursion is bounded by the depth of a
/// value.
pub(super) fn attributes<'a>(
    arena: &'a Arena,
    value: &[(&'a str, Value<'a>)],
    unknown: Value<'a>,
    sensitive: Value<'a>,
) -> Value<'a> {
    object(arena, value, unknown, sensitive, false)
}

pub(super) fn join<'a>(
    arena: &'a Arena,
    value: Value<'a>,
    unknown: Value<'a>,
    sensitive: Value<'a>,
) -> Value<'a> {
    if is_marked(sensitive) {
        let joined = join(arena, value, unknown, Value::NULL);
        let is_collection = matches!(joined, Value::List(_) | Value::Object(_));
        return arena.marked(
            joined,
            None,
            if is_collection { Basis::Collection } else { Basis::Value },
        );
    }
    if is_marked(unknown) {
        return Unknown::AFTER_APPLY;
    }
    if !marks_anything(unknown) && !marks_anything(sensitive) {
        return value;
    }
    if matches!(value, Value::Object(_)) || value.is_null() && matches!(unknown, Value::Object(_)) {
        return object(arena, value.entries(), unknown, sensitive, true);
    }
    if !matches!(value, Value::List(_) | Value::Null(_)) {
        return value;
    }
    // Before Terraform 1.3 a set dropped its unknown members, where later versions write null.
    let dropped = unknown.items().len() > value.items().len();
    let mut known = value.items().iter().copied();
    let at = |mask: Value<'a>, position: usize| {
        mask.items().get(position).copied().unwrap_or(Value::NULL)
    };
    let items: Vec<_> = (0..value.items().len().max(unknown.items().len()))
        .map(|position| {
            let absent = dropped && is_marked(at(unknown, position));
            let item = if absent { None } else { known.next() };
            join(arena, item.unwrap_or(Value::NULL), at(unknown, position), at(sensitive, position))
        })
        .collect();
    arena.list(&items)
}

/// Both sides are sorted, so they are merged in one pass.
fn object<'a>(
    arena: &'a Arena,
    value: &[(&'a str, Value<'a>)],
    unknown: Value<'a>,
    sensitive: Value<'a>,
    keep_null: bool,
) -> Value<'a> {
    let mut entries = SmallVec::<[_; 48]>::with_capacity(value.len() + unknown.entries().len());
    let mut add = |key, member: Value<'a>, mask: Value<'a>| {
        if member.is_null() && mask.is_null() && !keep_null {
            return;
        }
        let secret = if is_marked(sensitive) { sensitive } else { sensitive.member(key) };
        let joined = if mask.is_null() && secret.is_null() {
            member
        } else {
            join(arena, member, mask, secret)
        };
        if keep_null || !joined.is_null() {
            entries.push((key, joined));
        }
    };
    let mut masks = unknown.entries().iter().peekable();
    for &(key, member) in value {
        while let Some(&(only_masked, mask)) =
            masks.next_if(|(name, _)| compare_names(name, key).is_lt())
        {
            add(only_masked, Value::NULL, mask);
        }
        add(
            key,
            member,
            masks.next_if(|(name, _)| *name == key).map_or(Value::NULL, |(_, mask)| *mask),
        );
    }
    for &(only_masked, mask) in masks {
        add(only_masked, Value::NULL, mask);
    }
    arena.object(&entries)
}

/// A mask less the members that mark nothing, which are most.
pub(super) fn pruned<'a>(arena: &'a Arena, mask: Value<'a>) -> Value<'a> {
    let Value::Object(object) = mask else { return mask };
    arena.object(
        &object.entries.iter().copied().filter(|(_, it)| marks_anything(*it)).collect::<Vec<_>>(),
    )
}

fn is_marked(mask: Value<'_>) -> bool {
    matches!(mask, Value::Bool(true))
}

fn marks_anything(mask: Value<'_>) -> bool {
    match mask {
        Value::Bool(marked) => marked,
        Value::List(masks) => masks.items.iter().any(|mask| marks_anything(*mask)),
        Value::Object(masks) => masks.entries.iter().any(|(_, mask)| marks_anything(*mask)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::parse_json;

    #[test]
    fn masks_mark_leaves_and_add_missing_members() {
        let arena = Arena::for_tests();
        let json = |text| parse_json(&arena, text).unwrap();
        let joined = attributes(
            &arena,
            json(r#"{"a": null, "b": "x", "list": [null, "k"], "old_set": ["k"]}"#).entries(),
            json(r#"{"arn": true, "list": [true, false], "old_set": [true, false]}"#),
            json(r#"{"b": true}"#),
        );
        assert_eq!(joined.get("a"), None);
        assert_eq!(joined.member("arn"), Unknown::AFTER_APPLY);
        assert!(joined.member("b").summary().has_secret);
        for name in ["list", "old_set"] {
            assert_eq!(joined.member(name).items(), [Unknown::AFTER_APPLY, Value::String("k")]);
        }
    }
}
