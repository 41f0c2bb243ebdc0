//! The order of a set's members.
//!
//! Terraform sorts a set, so members that are still to come leave its order open, unless they
//! differ in what is known of them. A list that is made from such a set is marked as unordered. It
//! may go where order is of no account, and whatever would show its order is unknown.

use crate::eval::functions::invocation::{Attempt, Invocation, Stop, run};
use crate::eval::functions::sort_key::{self, SortKey};
use crate::eval::functions::{distinct, facts, substitution};
use crate::eval::host::{Host, Outcome};
use crate::value::{Arena, Term, Type, Value};

/// Whether a [`SortKey`] is of the whole value, or of the text that it is known to start with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Whole,
    Start,
}

pub(crate) fn to_listed<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    run(host, "for", &[value], &|call| listed(call, call.arg(0)))
}

/// A set as a list in Terraform's order, or as an unordered one. Any other value is left as it is.
pub(super) fn listed<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) -> Attempt<'a> {
    let ty = match (value, value.revealed().carried_type()) {
        (_, Some(Type::Set(element))) => call.arena.alloc(Type::List(element)),
        (Value::Set(_), ty) => ty.unwrap_or(&Type::UNDECIDED),
        _ => return Ok(value),
    };
    let list = match value {
        Value::Null(_) => value,
        Value::Set(set) if set.items.len() < 2 || value.is_known() => call.arena.list(set.items),
        Value::Set(set) => match sorted(call, set.items)? {
            Some(items) => call.list(&items)?,
            None if facts::holds_generated(value) => {
                call.arena.unordered(call.arena.list(set.items))
            }
            None => call.concrete(value).and_then(|known| call.list(known.items()))?,
        },
        _ if facts::holds_generated(value) => call.arena.unordered(value),
        _ => call.concrete(value).and_then(|known| call.list(known.items()))?,
    };
    Ok(call.arena.typed(list, ty))
}

/// A tuple that may have become a set: unordered, unless that would have left it as it is.
pub(super) fn as_list_or_set<'a>(call: &mut Invocation<'a, '_>, tuple: Value<'a>) -> Attempt<'a> {
    let items = tuple.items();
    if distinct::members(call, items)?.len() < items.len() {
        return Err(
            call.unresolved("may drop a list's repeats, by a type that the plan does not show")
        );
    }
    let is_sorted = sorted(call, items)?.is_some_and(|sorted| sorted == items);
    Ok(if is_sorted { tuple } else { call.arena.unordered(tuple) })
}

/// Stops a function that would show the order of this list, if that is not known.
pub(super) fn require<'a>(call: &Invocation<'a, '_>, list: Value<'a>) -> Attempt<'a> {
    if list.is_unordered() { Err(Stop::Unknown(call.unknown_order())) } else { Ok(list) }
}

/// The members in order, if what is known of them decides it.
fn sorted<'a>(
    call: &mut Invocation<'a, '_>,
    members: &[Value<'a>],
) -> Attempt<'a, Option<Vec<Value<'a>>>> {
    let mut sort_keys = Vec::with_capacity(members.len());
    for &member in members {
        call.charge_for(member)?;
        let Some(sort_key) = known_key(call.arena, member) else { return Ok(None) };
        sort_keys.push((sort_key, member));
    }
    sort_keys.sort_by(|a, b| a.0.cmp(&b.0));
    let is_open = sort_keys.array_windows().any(|[((one, extent), _), ((next, _), _)]| {
        *extent == Extent::Start && next.text().starts_with(one.text())
    });
    Ok(if is_open { None } else { Some(sort_keys.into_iter().map(|(_, member)| member).collect()) })
}

fn known_key<'a>(arena: &'a Arena, value: Value<'a>) -> Option<(SortKey<'a>, Extent)> {
    if let Some(known) = configured(arena, value) {
        return Some((SortKey::of(known), Extent::Whole));
    }
    match value {
        Value::List(_) | Value::Set(_) | Value::Object(_) => {
            let mut text = String::new();
            sort_key::write_hashed(&mut text, value, &|symbol| configured(arena, symbol));
            Some((SortKey::Collection(text), Extent::Start))
        }
        _ => Some((SortKey::String(facts::known_start(value)?), Extent::Start)),
    }
}

/// The value, if the configuration alone gives it.
fn configured<'a>(arena: &'a Arena, value: Value<'a>) -> Option<Value<'a>> {
    let known = substitution::substitute(arena, value, &mut |leaf| match leaf {
        Term::Attribute(attribute) => attribute.configured,
        _ => None,
    });
    known.filter(|it| !it.summary().has_unordered)
}

/// A list, or a set as a list, which may be unordered.
pub(super) fn sequence<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) -> Attempt<'a> {
    let value = call.opened(value)?;
    call.members_of(value)?;
    listed(call, value)
}

/// The members of a list or set, for a function whose result shows their order.
pub(super) fn ordered_members_of<'a>(
    call: &mut Invocation<'a, '_>,
    value: Value<'a>,
) -> Attempt<'a, &'a [Value<'a>]> {
    let list = sequence(call, value)?;
    require(call, list).map(Value::items)
}

/// A list or a tuple, for a function that goes by position.
pub(super) fn ordered_list_of<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) -> Attempt<'a> {
    let list = call.list_of(value)?;
    require(call, list)
}
