//! Equality and logic over values that may be symbols.

use super::facts::{self, underlying};
use super::invocation::{Call, Step};
use crate::value::{Arena, Kind, Site, Term, Value};

/// Whether two values are equal: a boolean, or a condition on a template's inputs.
pub(super) fn equality<'a>(call: &mut Call<'a, '_>, left: Value<'a>, right: Value<'a>) -> Step<'a> {
    if let Some(equal) = decide_paying(call, left, right)? {
        return Ok(Value::Bool(equal));
    }
    for (one, other) in [(left, right), (right, left)] {
        if let Some(&Term::If { condition, then, otherwise }) = one.as_term() {
            call.pay(1)?;
            let (then, otherwise) = (equality(call, then, other)?, equality(call, otherwise, other)?);
            return Ok(choose(call.arena, condition, then, otherwise, call.host.site()));
        }
        if let (Some(Kind::Bool), Value::Bool(wanted), true) = (one.kind(), other, facts::is_parametric(one))
        {
            return Ok(if wanted { one } else { negation(call.arena, one, call.host.site()) });
        }
    }
    let is_testable = |value: Value<'_>| {
        matches!(value.kind(), Some(Kind::String | Kind::Number | Kind::Bool))
            && facts::can_be_compared(value)
    };
    if is_testable(left) && is_testable(right) {
        return Ok(call.symbol(Term::Equals(left, right), Kind::Bool));
    }
    are_equal(call, left, right).map(Value::Bool)
}

/// Whether two values are equal, where only yes or no will do.
pub(super) fn are_equal<'a>(call: &mut Call<'a, '_>, left: Value<'a>, right: Value<'a>) -> Step<'a, bool> {
    if let Some(equal) = decide_paying(call, left, right)? {
        return Ok(equal);
    }
    let (left, right) = (call.try_open(left), call.try_open(right));
    match decide_paying(call, left, right)? {
        Some(equal) => Ok(equal),
        // An unknown is a better reason to give up than a symbol.
        None if right.summary().has_unknown => Ok(call.concrete(right)? == call.concrete(left)?),
        None => Ok(call.concrete(left)? == call.concrete(right)?),
    }
}

fn decide_paying<'a>(call: &mut Call<'a, '_>, left: Value<'a>, right: Value<'a>) -> Step<'a, Option<bool>> {
    call.pay_for(if left.summary().weight < right.summary().weight { left } else { right })?;
    // That a secret is set is no secret.
    if !left.is_blank() && !right.is_blank() {
        call.note_secret(left);
        call.note_secret(right);
    }
    Ok(decide(left, right))
}

/// Whether two values are equal, if what is known of them tells.
pub(super) fn decide<'a>(left: Value<'a>, right: Value<'a>) -> Option<bool> {
    if left.is_known() && right.is_known() {
        return Some(left == right);
    }
    if left.is_null() || right.is_null() {
        return facts::is_null(if left.is_null() { right } else { left });
    }
    let (left, right) = (underlying(left), underlying(right));
    if left.is_null() || right.is_null() || (left.is_known() && right.is_known()) {
        return decide(left, right);
    }
    if !left.summary().has_unknown && left == right {
        return Some(true);
    }
    match (left, right) {
        (Value::List(a), Value::List(b)) if a.items.len() == b.items.len() => {
            all_equal(a.items.iter().copied().zip(b.items.iter().copied()))
        }
        (Value::Object(a), Value::Object(b))
            if a.entries.iter().map(|it| it.0).eq(b.entries.iter().map(|it| it.0)) =>
        {
            all_equal(a.entries.iter().zip(b.entries).map(|(a, b)| (a.1, b.1)))
        }
        (Value::Set(a), Value::Set(b)) => (a.items.len() != b.items.len()).then_some(false),
        (
            Value::List(_) | Value::Set(_) | Value::Object(_),
            Value::List(_) | Value::Set(_) | Value::Object(_),
        ) => Some(false),
        _ => match (left.kind()?, right.kind()?) {
            (Kind::String, Kind::String) => texts_differ(left, right).then_some(false),
            // A symbol of no stated kind may be anything.
            (Kind::Other, _) | (_, Kind::Other) => None,
            (one, other) => (one != other).then_some(false),
        },
    }
}

fn all_equal<'a>(pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Option<bool> {
    let mut verdict = Some(true);
    for (left, right) in pairs {
        match decide(left, right) {
            Some(false) => return Some(false),
            Some(true) => {}
            None => verdict = None,
        }
    }
    verdict
}

/// Whether two strings, of which one at least is symbolic, are sure to differ.
fn texts_differ<'a>(left: Value<'a>, right: Value<'a>) -> bool {
    let (left, right) = (facts::pieces(left), facts::pieces(right));
    let (mut left, mut right) = (&left[..], &right[..]);
    let same = |a: &Value<'a>, b: &Value<'a>| !a.summary().has_unknown && a == b;
    while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right)
        && same(a, b)
    {
        (left, right) = (left_rest, right_rest);
    }
    while let ([left_rest @ .., a], [right_rest @ .., b]) = (left, right)
        && same(a, b)
    {
        (left, right) = (left_rest, right_rest);
    }
    let is_filled = |piece: &Value<'a>| {
        let piece = underlying(*piece);
        facts::is_word(piece)
            || matches!(piece.kind(), Some(Kind::Number | Kind::Bool))
            || piece.as_text().is_some_and(|text| !text.is_empty())
    };
    match (left, right) {
        ([], rest) | (rest, []) => rest.iter().any(is_filled),
        ([Value::String(_)], [Value::String(_)]) => true,
        ([Value::String(a), ..], [Value::String(b), ..]) if !a.starts_with(b) && !b.starts_with(a) => true,
        ([.., Value::String(a)], [.., Value::String(b)]) if !a.ends_with(b) && !b.ends_with(a) => true,
        ([a], [b]) if underlying(*a) != *a || underlying(*b) != *b => decide(*a, *b) == Some(false),
        _ => holds_other_identifier(left, right) || holds_other_identifier(right, left),
    }
}

/// Whether `one` holds a generated identifier that nothing in `other` can spell.
fn holds_other_identifier<'a>(one: &[Value<'a>], other: &[Value<'a>]) -> bool {
    // Longer texts are left undecided, as the search below is quadratic.
    const MOST_PIECES: usize = 64;
    let mut identifiers =
        one.iter().take(MOST_PIECES).filter_map(|piece| Some((*piece, facts::identifier(*piece)?)));
    identifiers.any(|(piece, generated)| {
        let planned = generated.planned.and_then(Value::as_str);
        let occurs_in =
            |text: Option<&str>| planned.zip(text).is_some_and(|(planned, text)| text.contains(planned));
        other.iter().all(|candidate| match facts::identifier(*candidate) {
            Some(attribute) => {
                let same_plan = planned.is_some() && planned == attribute.planned.and_then(Value::as_str);
                attribute.instance != generated.instance && !same_plan
            }
            // An ARN is spelled from names, which a user can write out.
            None => underlying(*candidate).as_text().is_some_and(|text| {
                !(occurs_in(Some(text))
                    || facts::is_arn(piece) && planned.is_none() && text.starts_with("arn:"))
            }),
        })
    })
}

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
    let is_test = |value: Value<'_>| value.kind() == Some(Kind::Bool) && facts::is_parametric(value);
    match (then, otherwise) {
        _ if condition == Value::Bool(true) || then == otherwise => then,
        _ if condition == Value::Bool(false) => otherwise,
        (Value::Bool(true), Value::Bool(false)) => condition,
        (Value::Bool(false), Value::Bool(true)) => negation(arena, condition, site),
        (Value::Bool(true), test) if is_test(test) => either(condition, test),
        (Value::Bool(false), test) if is_test(test) => both(negation(arena, condition, site), test),
        (test, Value::Bool(false)) if is_test(test) => both(condition, test),
        (test, Value::Bool(true)) if is_test(test) => either(negation(arena, condition, site), test),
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

/// Whether any (if `decisive` is true) or all (if false) of some booleans hold.
pub(super) fn junction<'a>(call: &mut Call<'a, '_>, tests: &[Value<'a>], decisive: bool) -> Step<'a> {
    if tests.contains(&Value::Bool(decisive)) {
        return Ok(Value::Bool(decisive));
    }
    let mut open = Vec::new();
    for &test in tests {
        let test = if facts::is_parametric(test) { test } else { call.concrete(test)? };
        match (test, test.as_term()) {
            (Value::Bool(flag), _) if flag == decisive => return Ok(test),
            (_, Some(Term::Or(inner))) if decisive => open.extend_from_slice(inner),
            (_, Some(Term::And(inner))) if !decisive => open.extend_from_slice(inner),
            (_, Some(_)) => open.push(test),
            _ => {}
        }
    }
    call.pay(open.len())?;
    Ok(match open[..] {
        [] => Value::Bool(!decisive),
        [only] => only,
        _ if decisive => call.symbol(Term::Or(call.arena.slice(&open)), Kind::Bool),
        _ => call.symbol(Term::And(call.arena.slice(&open)), Kind::Bool),
    })
}
