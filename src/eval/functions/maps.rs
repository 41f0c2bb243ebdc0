//! Functions on maps and objects. They move members about, so a member may be anything.

use std::collections::BTreeMap;

use crate::eval::functions::convert::{self, convert};
use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::eval::functions::{order, unify};
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("keys", 1, 1, keys),
    function("lookup", 2, 3, lookup),
    function("merge", 0, MANY, merge),
    function("transpose", 1, 1, transpose),
    function("values", 1, 1, values),
    function("zipmap", 2, 2, zipmap),
];

fn merge<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let maps = call.args.iter().map(|arg| call.opened(*arg)).collect::<Attempt<'a, Vec<_>>>()?;
    if !maps.is_empty() && maps.iter().all(|map| matches!(map, Value::Null(Type::Object([_, ..]))))
    {
        return Err(
            call.unresolved("is given only null objects, on which versions of Terraform differ")
        );
    }
    let mut filled = Vec::new();
    let mut has_bare_null = false;
    for &map in &maps {
        match map {
            Value::Null(Type::Any) => has_bare_null = true,
            Value::Null(Type::Map(_) | Type::Object(_) | Type::Undecided(_)) => {}
            // After a bare null Terraform checks no more types, and an empty list gives it nothing
            // to fail on.
            _ if has_bare_null && map.is_blank() && map.as_text().is_none() => {}
            _ if call.object_of(map)?.is_blank() => {}
            _ => filled.push(map),
        }
    }
    let merged = if let [only] = filled[..] {
        only
    } else {
        call.charge(filled.iter().map(|map| map.entries().len()).sum())?;
        call.arena.object(&filled.iter().flat_map(|map| map.entries()).copied().collect::<Vec<_>>())
    };
    Ok(match merged_type(call, &maps)? {
        Some(ty) if merged.carried_type() == Some(ty) => merged,
        Some(ty) => call.arena.typed(merged, ty),
        None => call.arena.structural(merged),
    })
}

/// Maps of one type give a map of it, and all else an object.
fn merged_type<'a>(
    call: &mut Invocation<'a, '_>,
    maps: &[Value<'a>],
) -> Attempt<'a, Option<&'a Type<'a>>> {
    let is_map = |ty: &&Type<'a>| matches!(ty, Type::Map(_) | Type::Undecided(_));
    let types: Option<Vec<_>> = maps.iter().map(|map| map.carried_type().filter(is_map)).collect();
    let Some([first, others @ ..]) = types.as_deref() else { return Ok(None) };
    let mut merged = *first;
    for other in others {
        match unify::is_same(call, *merged, **other)? {
            Some(true) => {}
            Some(false) => return Ok(None),
            None => {
                let both = unify::may_hold(call, *merged)?.or(unify::may_hold(call, **other)?);
                merged = call.arena.alloc(Type::Undecided(both));
            }
        }
    }
    Ok(Some(merged))
}

/// The default takes the type of a map's members, whether or not it is used.
fn lookup<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (map, key) = (call.object_of(call.arg(0))?, call.text(1)?);
    let element = match map.carried_type() {
        Some(Type::Map(element)) => **element,
        Some(undecided @ Type::Undecided(_)) => *undecided,
        _ => Type::Any,
    };
    let found = map.get(key);
    let Some(&default) = call.args.get(2) else {
        return found.ok_or(invalid("the map has no such key"));
    };
    if let Some(found) = found
        && !default.is_known()
        && !call.host.catches_errors()
    {
        return Ok(found);
    }
    let default = call.apart(default, &|call| convert(call, call.arg(0), element))?;
    Ok(found.unwrap_or(default))
}

fn keys<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let map = call.object_of(call.arg(0))?;
    let keys =
        call.list(&map.entries().iter().map(|(key, _)| call.host.key(key)).collect::<Vec<_>>())?;
    Ok(match map.carried_type() {
        Some(Type::Map(_)) => call.arena.typed(keys, &Type::STRINGS),
        Some(Type::Undecided(_)) => call.arena.typed(keys, &Type::UNDECIDED_TEXT),
        _ => keys,
    })
}

fn values<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let map = call.object_of(call.arg(0))?;
    let values = call.list(&map.entries().iter().map(|(_, member)| *member).collect::<Vec<_>>())?;
    Ok(match map.carried_type() {
        Some(Type::Map(element)) => call.arena.typed(values, call.arena.alloc(Type::List(element))),
        Some(undecided @ Type::Undecided(_)) => call.arena.typed(values, undecided),
        _ => values,
    })
}

fn zipmap<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let keys = convert::collection_argument(call, 0, Type::STRINGS)?;
    let (keys, list) =
        (order::require(call, keys)?.items(), order::ordered_list_of(call, call.arg(1))?);
    if keys.len() != list.items().len() {
        return Err(invalid("the lists differ in length"));
    }
    let entries =
        keys.iter().zip(list.items()).map(|(key, member)| Ok((call.key_of(*key)?, *member)));
    let entries = entries.collect::<Attempt<'a, Vec<_>>>()?;
    let map = call.object(&entries)?;
    Ok(match list.carried_type() {
        Some(Type::List(element)) => call.arena.typed(map, call.arena.alloc(Type::Map(element))),
        Some(undecided) => call.arena.typed(map, undecided),
        None => map,
    })
}

fn transpose<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    const LISTS: Type<'static> = Type::Map(&Type::STRINGS);
    let mut owners: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &(key, list) in convert::collection_argument(call, 0, LISTS)?.entries() {
        for member in call.members_of(list)? {
            owners.entry(call.key_of(*member)?).or_default().push(call.host.key(key));
        }
    }
    let entries = owners
        .iter()
        .map(|(key, list)| Ok((*key, call.strings(list)?)))
        .collect::<Attempt<'a, Vec<_>>>()?;
    Ok(call.arena.typed(call.object(&entries)?, &LISTS))
}
