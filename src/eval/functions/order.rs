//! The order of a set's members.
//!
//! Terraform sorts a set, so members that are still to come leave its order open, unless they differ
//! in what is known of them. A list that is made from such a set is marked as unordered. It may go
//! where order is of no account, and whatever would show its order is unknown.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::eval::functions::invocation::{Call, Step, Stop};
use crate::eval::functions::{facts, number, sets, substitution};
use crate::eval::host::{Host, Outcome};
use crate::value::{Arena, Cause, Site, Term, Type, Value};

/// Where a known value goes in a set.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place<'a> {
    Bool(bool),
    Number(Numeral<'a>),
    String(&'a str),
    /// Terraform orders collections by the text from which it makes their hash.
    Collection(String),
    Null,
}

#[derive(PartialEq, Eq)]
pub(super) struct Numeral<'a>(&'a str);

/// Whether a [`Place`] is of the whole value, or of the text that it is known to start with.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Extent {
    Whole,
    Start,
}

pub(crate) fn to_listed<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    crate::eval::functions::invocation::run(host, "for", &[value], &|call| listed(call, call.arg(0)))
}

/// A set as a list in Terraform's order, or as an unordered one. Any other value is left as it is.
pub(super) fn listed<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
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
            None if facts::holds_generated(value) => call.arena.unordered(call.arena.list(set.items)),
            None => call.concrete(value).and_then(|known| call.list(known.items()))?,
        },
        _ if facts::holds_generated(value) => call.arena.unordered(value),
        _ => call.concrete(value).and_then(|known| call.list(known.items()))?,
    };
    Ok(call.arena.typed(list, ty))
}

/// A tuple that may have become a set: unordered, unless that would have left it as it is.
pub(super) fn as_list_or_set<'a>(call: &mut Call<'a, '_>, tuple: Value<'a>) -> Step<'a> {
    let items = tuple.items();
    if sets::distinct(call, items)?.len() < items.len() {
        return Err(call.unresolved("may drop a list's repeats, by a type that the plan does not show"));
    }
    let is_sorted = sorted(call, items)?.is_some_and(|sorted| sorted == items);
    Ok(if is_sorted { tuple } else { call.arena.unordered(tuple) })
}

/// What stands for a value that would show an order which is not known.
pub(crate) fn unknown_order<'a>(arena: &'a Arena, purpose: &str, site: Option<Site<'a>>) -> Value<'a> {
    let detail = format_args!("{purpose} needs the order of a set, which is known only while deploying");
    arena.unknown(Cause::Inexpressible, detail, site)
}

/// Stops a function that would show the order of this list, if that is not known.
pub(super) fn require<'a>(call: &Call<'a, '_>, list: Value<'a>) -> Step<'a> {
    if list.is_unordered() { Err(Stop::Unknown(call.unknown_order())) } else { Ok(list) }
}

/// The members in order, if what is known of them decides it.
fn sorted<'a>(call: &mut Call<'a, '_>, members: &[Value<'a>]) -> Step<'a, Option<Vec<Value<'a>>>> {
    let mut places = Vec::with_capacity(members.len());
    for &member in members {
        call.pay_for(member)?;
        let Some(place) = known_place(call.arena, member) else { return Ok(None) };
        places.push((place, member));
    }
    places.sort_by(|a, b| a.0.cmp(&b.0));
    let is_open = places.array_windows().any(|[((one, extent), _), ((next, _), _)]| {
        *extent == Extent::Start && next.text().starts_with(one.text())
    });
    Ok(if is_open { None } else { Some(places.into_iter().map(|(_, member)| member).collect()) })
}

fn known_place<'a>(arena: &'a Arena, value: Value<'a>) -> Option<(Place<'a>, Extent)> {
    if let Some(known) = configured(arena, value) {
        return Some((Place::of(known), Extent::Whole));
    }
    match value {
        Value::List(_) | Value::Set(_) | Value::Object(_) => {
            let mut text = String::new();
            write_hashed(&mut text, value, &|symbol| configured(arena, symbol));
            Some((Place::Collection(text), Extent::Start))
        }
        _ => Some((Place::String(facts::known_start(value)?), Extent::Start)),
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

impl<'a> Place<'a> {
    pub(super) fn of(value: Value<'a>) -> Self {
        match value {
            Value::Null(_) => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(text) => Self::Number(Numeral(text)),
            Value::String(text) => Self::String(text),
            _ => {
                let mut text = String::new();
                write_hashed(&mut text, value, &|_| None);
                Self::Collection(text)
            }
        }
    }

    fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            Self::Collection(text) => text,
            _ => "",
        }
    }
}

/// Writes the text that Terraform hashes. It stops, with `None`, at the first part that is not known.
fn write_hashed<'a>(
    out: &mut String,
    value: Value<'a>,
    known: &dyn Fn(Value<'a>) -> Option<Value<'a>>,
) -> Option<()> {
    match value {
        Value::Null(_) => out.push('~'),
        Value::Bool(flag) => out.push(if flag { 'T' } else { 'F' }),
        Value::Number(text) => out.push_str(text),
        Value::String(text) => write!(out, "{text:?}").ok()?,
        _ if value.is_unordered() => return None,
        Value::Set(_) if !value.is_known() => write_hashed(out, known(value)?, known)?,
        Value::List(sequence) | Value::Set(sequence) => {
            out.push('[');
            for item in sequence.items {
                write_hashed(out, *item, known)?;
                out.push(';');
            }
            out.push(']');
        }
        Value::Object(object) => {
            out.push('{');
            for (key, member) in object.entries {
                write!(out, "{key:?}:").ok()?;
                write_hashed(out, *member, known)?;
                out.push(';');
            }
            out.push('}');
        }
        Value::Symbol(_) | Value::Unknown(_) => write_hashed(out, known(value)?, known)?,
    }
    Some(())
}

impl Ord for Numeral<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        number::compare(self.0, other.0)
    }
}

impl PartialOrd for Numeral<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
