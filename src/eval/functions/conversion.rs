//! The functions that convert between types, and those on the marks of values.

use crate::eval::functions::convert::convert;
use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::eval::functions::substitution;
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("ephemeralasnull", 1, 1, ephemeralasnull),
    function("issensitive", 1, 1, issensitive),
    function("list", 0, MANY, |call| {
        call.list(call.args).and_then(|tuple| convert(call, tuple, Type::List(&Type::Any)))
    }),
    function("map", 0, MANY, map),
    function("nonsensitive", 1, 1, |call| {
        call.charge_for(call.arg(0))?;
        Ok(substitution::unmarked(call.arena, call.arg(0)))
    }),
    function("sensitive", 1, 1, |call| {
        call.charge_for(call.arg(0))?;
        Ok(call.arena.secret(call.arg(0), None))
    }),
    function("tobool", 1, 1, |call| convert(call, call.arg(0), Type::Bool)),
    function("tolist", 1, 1, |call| convert(call, call.arg(0), Type::List(&Type::Any))),
    function("tomap", 1, 1, |call| convert(call, call.arg(0), Type::Map(&Type::Any))),
    function("tonumber", 1, 1, |call| convert(call, call.arg(0), Type::Number)),
    function("toset", 1, 1, |call| convert(call, call.arg(0), Type::Set(&Type::Any))),
    function("tostring", 1, 1, |call| convert(call, call.arg(0), Type::String)),
];

/// Terraform 0.12's `map(key, value, ...)`.
fn map<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let (pairs, []) = call.args.as_chunks() else { return Err(invalid("each key needs a value")) };
    let entries = pairs
        .iter()
        .map(|&[key, value]| Ok((call.key_of(key)?, value)))
        .collect::<Attempt<'a, Vec<_>>>()?;
    match call.object(&entries)? {
        Value::Object(object) if object.entries.len() < pairs.len() => {
            Err(invalid("a key is repeated"))
        }
        object => convert(call, object, Type::Map(&Type::Any)),
    }
}

/// An ephemeral value has the mark of a secret, so the two cannot be told apart.
fn ephemeralasnull<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    call.note_secret(call.arg(0));
    if call.arg(0).summary().has_secret {
        return Err(call.unresolved("is given a secret, which may or may not be ephemeral"));
    }
    Ok(call.arg(0))
}

fn issensitive<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    match call.arg(0) {
        unknown @ Value::Unknown(_) => Ok(unknown),
        // Marks are kept on leaves, so a marked collection looks like one with marked members.
        value @ (Value::List(_) | Value::Set(_) | Value::Object(_))
            if value.summary().has_secret =>
        {
            Err(call.unresolved("is applied to a collection that holds a secret"))
        }
        value => Ok(Value::Bool(value.summary().has_secret)),
    }
}
