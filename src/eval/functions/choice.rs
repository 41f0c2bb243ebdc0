//! The symbols for a choice and for a negation, in their simplest form.

use crate::eval::functions::facts;
use crate::value::{Arena, Kind, Site, Term, Value};

/// `condition ? then : otherwise`, in its simplest form.
pub(crate) fn choose<'a>(
    arena: &'a Arena,
    condition: Value<'a>,
    then: Value<'a>,
    otherwise: Value<'a>,
    site: Option<Site<'a>>,
) -> Value<'a> {
    let both = |a, b| arena.symbol(Term::And(arena.slice(&[a, b])), Kind::Bool, site);
    let either = |a, b| arena.symbol(Term::Or(arena.slice(&[a, b])), Kind::Bool, site);
    let is_test =
        |value: Value<'_>| value.kind() == Some(Kind::Bool) && facts::is_parametric(value);
    match (then, otherwise) {
        _ if condition == Value::Bool(true) || then == otherwise => then,
        _ if condition == Value::Bool(false) => otherwise,
        (Value::Bool(true), Value::Bool(false)) => condition,
        (Value::Bool(false), Value::Bool(true)) => negation(arena, condition, site),
        (Value::Bool(true), test) if is_test(test) => either(condition, test),
        (Value::Bool(false), test) if is_test(test) => both(negation(arena, condition, site), test),
        (test, Value::Bool(false)) if is_test(test) => both(condition, test),
        (test, Value::Bool(true)) if is_test(test) => {
            either(negation(arena, condition, site), test)
        }
        _ => {
            let kind = then.kind().or(otherwise.kind()).unwrap_or(Kind::Other);
            arena.symbol(Term::If { condition, then, otherwise }, kind, site)
        }
    }
}

pub(super) fn negation<'a>(arena: &'a Arena, test: Value<'a>, site: Option<Site<'a>>) -> Value<'a> {
    match (test, test.as_term()) {
        (Value::Bool(flag), _) => Value::Bool(!flag),
        (_, Some(Term::Not(inner))) => *inner,
        _ => arena.symbol(Term::Not(test), Kind::Bool, site),
    }
}
