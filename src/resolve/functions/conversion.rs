//! Conversions between types, and the marks on values.

use super::invocation::{Call, Step, invalid, run};
use super::{Function, MANY, compare, facts, function, number, sets, substitution};
use crate::resolve::host::{Host, Outcome};
use crate::value::{Kind, Term, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("ephemeralasnull", 1, 1, |call| Ok(call.arg(0))),
    function("issensitive", 1, 1, issensitive),
    function("list", 0, MANY, |call| unified(call, call.args).and_then(|members| call.list(&members))),
    function("map", 0, MANY, map),
    function("nonsensitive", 1, 1, |call| {
        call.pay_for(call.arg(0))?;
        Ok(substitution::unmarked(call.arena, call.arg(0)))
    }),
    function("sensitive", 1, 1, |call| {
        call.pay_for(call.arg(0))?;
        Ok(call.arena.secret(call.arg(0), None))
    }),
    function("tobool", 1, 1, |call| boolean(call, call.arg(0))),
    function("tolist", 1, 1, tolist),
    function("tomap", 1, 1, |call| tomap(call, call.arg(0))),
    function("tonumber", 1, 1, |call| number(call, call.arg(0))),
    function("toset", 1, 1, toset),
    function("tostring", 1, 1, |call| string(call, call.arg(0))),
];

/// Converts to a string. As in the conversions below, null, symbols and secret marks pass through.
pub(crate) fn to_string<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    run(host, "tostring", &[value], &|call| string(call, call.arg(0)))
}

pub(crate) fn to_number<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    run(host, "tonumber", &[value], &|call| number(call, call.arg(0)))
}

pub(crate) fn to_bool<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    run(host, "tobool", &[value], &|call| boolean(call, call.arg(0)))
}

pub(crate) fn to_set<'a>(host: &mut dyn Host<'a>, value: Value<'a>) -> Outcome<'a> {
    run(host, "toset", &[value], &toset)
}

pub(super) fn string<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
    scalar(call, value, Kind::String)
}

pub(super) fn number<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
    scalar(call, value, Kind::Number)
}

pub(super) fn boolean<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
    scalar(call, value, Kind::Bool)
}

fn scalar<'a>(call: &mut Call<'a, '_>, value: Value<'a>, wanted: Kind) -> Step<'a> {
    let Some(kind) = value.kind().filter(|kind| *kind != wanted) else { return Ok(value) };
    let mismatch = invalid("the value cannot be converted to that type");
    let Value::Symbol(symbol) = value else {
        return match (value, wanted) {
            (_, Kind::String) => value.as_text().map(Value::String).ok_or(mismatch),
            (Value::String(text), Kind::Number) => match number::parse(call.arena, text) {
                None if number::is_decimal(text) => {
                    Err(call.unresolved("is given a number with too many digits"))
                }
                number => number.ok_or(mismatch),
            },
            (Value::String("true" | "1"), Kind::Bool) => Ok(Value::Bool(true)),
            (Value::String("false" | "0"), Kind::Bool) => Ok(Value::Bool(false)),
            _ => Err(mismatch),
        };
    };
    match (symbol.term, kind, wanted) {
        (Term::Secret(secret), ..) => {
            let converted = scalar(call, secret.value, wanted)?;
            let is_unchanged = converted.as_text() == secret.value.as_text();
            Ok(call.arena.secret(converted, secret.source.filter(|_| is_unchanged)))
        }
        (Term::If { condition, then, otherwise }, ..) => {
            if let (Ok(then), Ok(otherwise)) = (scalar(call, then, wanted), scalar(call, otherwise, wanted)) {
                return Ok(compare::choose(call.arena, condition, then, otherwise, symbol.site));
            }
            call.concrete(value).and_then(|concrete| scalar(call, concrete, wanted))
        }
        (_, Kind::List, _) | (_, Kind::Number, Kind::Bool) | (_, Kind::Bool, Kind::Number) => Err(mismatch),
        (Term::Attribute(attribute), ..) if attribute.path.is_empty() => Err(mismatch),
        _ if facts::is_arn(value) => Err(mismatch),
        (_, Kind::Number | Kind::Bool, _) if !facts::may_be_null(value) => call.concat(&[value]),
        (_, Kind::String, _) if keeps_its_spelling(call, value, wanted) => {
            Ok(call.arena.symbol(symbol.term, wanted, symbol.site))
        }
        _ => call.concrete(value).and_then(|concrete| scalar(call, concrete, wanted)),
    }
}

/// Whether a string symbol can stand for the number or boolean that it spells.
fn keeps_its_spelling<'a>(call: &mut Call<'a, '_>, value: Value<'a>, wanted: Kind) -> bool {
    match substitution::planned(call.arena, value) {
        _ if facts::is_settled(value) => false,
        Some(planned) => {
            scalar(call, planned, wanted).is_ok_and(|converted| converted.as_text() == planned.as_text())
        }
        None => facts::identifier(value).is_none() && !facts::is_parametric(value),
    }
}

/// The members of a collection, converted to the one type that Terraform finds for them all.
pub(super) fn unified<'a>(call: &mut Call<'a, '_>, values: &[Value<'a>]) -> Step<'a, Vec<Value<'a>>> {
    call.pay(values.len())?;
    let has = |wanted| values.iter().any(|value| value.kind() == Some(wanted));
    let is_sequence = |value: &Value<'a>| value.as_items().is_some();
    let is_object = |value: &Value<'a>| matches!(value, Value::Object(_));
    let has_scalar = has(Kind::String) || has(Kind::Number) || has(Kind::Bool);
    match (has_scalar, values.iter().any(is_sequence), values.iter().any(is_object)) {
        (true, false, false) if has(Kind::String) => {
            values.iter().map(|value| string(call, *value)).collect()
        }
        (_, false, false) if !(has(Kind::Number) && has(Kind::Bool)) => Ok(values.to_vec()),
        (false, true, false) | (false, false, true) => unified_collections(call, values),
        _ => Err(invalid("the members have no type in common")),
    }
}

/// Collections of one shape are unified place by place; others, as lists or maps of one type.
fn unified_collections<'a>(call: &mut Call<'a, '_>, values: &[Value<'a>]) -> Step<'a, Vec<Value<'a>>> {
    let collections: Vec<_> =
        values.iter().filter(|it| matches!(it, Value::List(_) | Value::Set(_) | Value::Object(_))).collect();
    if collections.len() < 2 {
        return Ok(values.to_vec());
    }
    let keys = |value: &Value<'a>| value.entries().iter().map(|entry| entry.0);
    let has_one_shape = collections.windows(2).all(|pair| match pair {
        [Value::List(a), Value::List(b)] => a.items.len() == b.items.len(),
        [a @ Value::Object(_), b] => keys(a).eq(keys(b)),
        _ => false,
    });
    let width = collections.first().map_or(1, |first| first.items().len() + first.entries().len());
    let mut columns = vec![Vec::new(); if has_one_shape { width.max(1) } else { 1 }];
    let column_of = |position: usize| if has_one_shape { position } else { 0 };
    for collection in collections {
        let members =
            collection.items().iter().copied().chain(collection.entries().iter().map(|entry| entry.1));
        for (position, member) in members.enumerate() {
            columns.get_mut(column_of(position)).into_iter().for_each(|column| column.push(member));
        }
    }
    let converted = columns.iter().map(|column| unified(call, column)).collect::<Step<'a, Vec<_>>>()?;
    if converted == columns {
        return Ok(values.to_vec());
    }
    let mut converted: Vec<_> = converted.into_iter().map(Vec::into_iter).collect();
    let mut rebuilt = |value: &Value<'a>| {
        let value = call.arena.map_members(*value, |position, _, member| {
            converted.get_mut(column_of(position)).and_then(Iterator::next).unwrap_or(member)
        });
        if matches!(value, Value::Set(_)) { sets::collect(call, value.items()) } else { Ok(value) }
    };
    values.iter().map(&mut rebuilt).collect()
}

fn tolist<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    match call.try_open(call.arg(0)) {
        Value::Null(_) => Ok(Value::NULL),
        value @ Value::Symbol(symbol) if symbol.kind == Kind::List => Ok(value),
        value => {
            let members = call.members_of(value)?;
            unified(call, members).and_then(|members| call.list(&members))
        }
    }
}

fn toset<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let value = call.try_open(call.arg(0));
    match (value, value.as_term()) {
        (Value::Null(_) | Value::Set(_), _) => Ok(value),
        // What AWS lists for a resource has no repeats; text that is split may.
        (_, Some(Term::Attribute(_))) if value.kind() == Some(Kind::List) && !facts::is_settled(value) => {
            Ok(value)
        }
        _ => {
            let members = call.members_of(value)?;
            unified(call, members).and_then(|members| sets::collect(call, &members))
        }
    }
}

fn tomap<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
    if value.is_null() {
        return Ok(value);
    }
    let object = call.object_of(value)?;
    let members: Vec<_> = object.entries().iter().map(|entry| entry.1).collect();
    let members = unified(call, &members)?;
    Ok(call.arena.map_members(object, |position, _, member| members.get(position).copied().unwrap_or(member)))
}

/// Terraform 0.12's `map(key, value, ...)`.
fn map<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (pairs, []) = call.args.as_chunks() else { return Err(invalid("each key needs a value")) };
    let entries =
        pairs.iter().map(|&[key, value]| Ok((call.text_of(key)?, value))).collect::<Step<'a, Vec<_>>>()?;
    match call.object(&entries)? {
        Value::Object(object) if object.entries.len() < pairs.len() => Err(invalid("a key is repeated")),
        object => tomap(call, object),
    }
}

fn issensitive<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    match call.arg(0) {
        unknown @ Value::Unknown(_) => Ok(unknown),
        // Marks are kept on leaves, so a marked collection looks like one with marked members.
        value @ (Value::List(_) | Value::Set(_) | Value::Object(_)) if value.summary().has_secret => {
            Err(call.unresolved("is applied to a collection that holds a secret"))
        }
        value => Ok(Value::Bool(value.summary().has_secret)),
    }
}
