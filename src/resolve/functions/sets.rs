//! Sets: their order, their distinct members, and the functions on them.

use std::cmp::Ordering;
use std::fmt::Write;

use super::conversion::unified;
use super::invocation::{Call, Step, invalid};
use super::{Function, MANY, compare, function, number, substitution};
use crate::value::{Arena, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("distinct", 1, 1, |call| {
        let members = call.members_of(call.arg(0))?;
        let members = unified(call, members)?;
        distinct(call, &members).and_then(|members| call.list(&members))
    }),
    function("setintersection", 1, MANY, |call| filter(call, true)),
    function("setproduct", 2, MANY, setproduct),
    function("setsubtract", 2, 2, |call| filter(call, false)),
    function("setunion", 1, MANY, |call| operands(call).and_then(|sets| collect(call, &sets.concat()))),
];

/// A set of members of one type. Symbols take the order of their planned values, or stay as written.
pub(super) fn collect<'a>(call: &mut Call<'a, '_>, members: &[Value<'a>]) -> Step<'a> {
    call.reserve(members.iter().map(|member| member.summary().weight as usize).sum())?;
    if members.iter().all(|member| member.is_known()) {
        return Ok(of_known(call.arena, members.to_vec()));
    }
    let mut members = distinct(call, members)?;
    let places = members.iter().map(|it| Some((Place::of(substitution::planned(call.arena, *it)?), *it)));
    if let Some(mut places) = places.collect::<Option<Vec<_>>>() {
        places.sort_by(|a, b| a.0.cmp(&b.0));
        members = places.into_iter().map(|(_, member)| member).collect();
    }
    Ok(call.arena.set(&members))
}

pub(super) fn of_known<'a>(arena: &'a Arena, mut members: Vec<Value<'a>>) -> Value<'a> {
    members.sort_by_cached_key(|member| Place::of(*member));
    members.dedup();
    arena.set(&members)
}

/// Where a known value goes in a set.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place<'a> {
    Bool(bool),
    Number(Numeral<'a>),
    String(&'a str),
    /// Terraform orders collections by the text from which it makes their hash.
    Collection(String),
    Null,
}

#[derive(PartialEq, Eq)]
struct Numeral<'a>(&'a str);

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

impl<'a> Place<'a> {
    fn of(value: Value<'a>) -> Self {
        match value {
            Value::Null(_) => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(text) => Self::Number(Numeral(text)),
            Value::String(text) => Self::String(text),
            _ => {
                let mut text = String::new();
                write_hashed(&mut text, value);
                Self::Collection(text)
            }
        }
    }
}

fn write_hashed(out: &mut String, value: Value<'_>) {
    match value {
        Value::Bool(flag) => out.push(if flag { 'T' } else { 'F' }),
        Value::Number(text) => out.push_str(text),
        // Writing to a string does not fail.
        Value::String(text) => _ = write!(out, "{text:?}"),
        Value::List(sequence) | Value::Set(sequence) => {
            out.push('[');
            for item in sequence.items {
                write_hashed(out, *item);
                out.push(';');
            }
            out.push(']');
        }
        Value::Object(object) => {
            out.push('{');
            for (key, member) in object.entries {
                _ = write!(out, "{key:?}:");
                write_hashed(out, *member);
                out.push(';');
            }
            out.push('}');
        }
        _ => out.push('~'),
    }
}

/// Values to search among: the known ones by their place, and the rest one by one.
#[derive(Default)]
struct Members<'a> {
    places: std::collections::BTreeSet<Place<'a>>,
    known: Vec<Value<'a>>,
    symbolic: Vec<Value<'a>>,
}

impl<'a> Members<'a> {
    fn insert(&mut self, value: Value<'a>) {
        if value.is_known() {
            self.places.insert(Place::of(value));
            self.known.push(value);
        } else {
            self.symbolic.push(value);
        }
    }

    fn contains(&self, call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a, bool> {
        call.pay_for(value)?;
        if value.is_known() && self.places.contains(&Place::of(value)) {
            return Ok(true);
        }
        let known = if value.is_known() { &[][..] } else { &self.known };
        call.pay((known.len() + self.symbolic.len()) / 4)?;
        for other in known.iter().chain(&self.symbolic) {
            let equal = match compare::decide(value, *other) {
                Some(equal) => equal,
                None => compare::are_equal(call, value, *other)?,
            };
            if equal {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The first of each group of equal values.
fn distinct<'a>(call: &mut Call<'a, '_>, values: &[Value<'a>]) -> Step<'a, Vec<Value<'a>>> {
    let (mut seen, mut kept) = (Members::default(), Vec::new());
    for &value in values {
        if !seen.contains(call, value)? {
            seen.insert(value);
            kept.push(value);
        }
    }
    Ok(kept)
}

/// The members of each argument, all of one type.
fn operands<'a>(call: &mut Call<'a, '_>) -> Step<'a, Vec<Vec<Value<'a>>>> {
    let sets = call.args.iter().map(|arg| call.members_of(*arg)).collect::<Step<'a, Vec<_>>>()?;
    call.fits(sets.iter().map(|set| set.len() * 8).sum())?;
    let mut members = unified(call, &sets.concat())?.into_iter();
    Ok(sets.iter().map(|set| members.by_ref().take(set.len()).collect()).collect())
}

/// The members of the first set that are in all the others, or in none.
fn filter<'a>(call: &mut Call<'a, '_>, keep_shared: bool) -> Step<'a> {
    let mut sets = operands(call)?.into_iter();
    let mut kept = sets.next().unwrap_or_default();
    for set in sets {
        let mut others = Members::default();
        for member in set {
            others.insert(member);
        }
        for member in std::mem::take(&mut kept) {
            if others.contains(call, member)? == keep_shared {
                kept.push(member);
            }
        }
    }
    collect(call, &kept)
}

fn setproduct<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (mut factors, mut is_set) = (Vec::new(), false);
    for &arg in call.args {
        let arg = call.opened(arg)?;
        is_set |= matches!(arg, Value::Set(_));
        factors.push(unified(call, arg.as_items().ok_or(invalid("a list or set is required"))?)?);
    }
    let count = factors.iter().fold(1_usize, |count, factor| count.saturating_mul(factor.len()));
    call.reserve(count.saturating_mul(8 * (factors.len() + 1)))?;
    let mut rows = Vec::with_capacity(count);
    let mut row = Vec::new();
    for mut position in 0..count {
        row.clear();
        for factor in factors.iter().rev() {
            row.extend(factor.get(position % factor.len()));
            position /= factor.len();
        }
        row.reverse();
        rows.push(call.list(&row)?);
    }
    if is_set { collect(call, &rows) } else { call.list(&rows) }
}
