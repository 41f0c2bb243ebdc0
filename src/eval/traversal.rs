//! Takes the steps of a reference from a value: attributes, indexes and splats.
//!
//! Known collections are read here. A step into a symbol is the [`Environment`]'s.

use crate::eval::environment::{Environment, HALTED};
use crate::eval::host::{Invalid, Outcome};
use crate::eval::{functions, loops, postponed};
use crate::source::hcl::Step;
use crate::value::{Kind, Term, Type, Value, keys};

/// Follows a reference, which may start with a loop's variable.
pub(super) fn follow_reference<'a>(
    env: &mut impl Environment<'a>,
    root: &'a str,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    let progress = env.progress();
    let visible = progress.bindings.get(progress.first_binding..).unwrap_or_default();
    match visible.iter().enumerate().rfind(|(_, (name, _))| *name == root) {
        Some((position, &(_, value))) => {
            progress.note_read(progress.first_binding + position + 1);
            traverse(env, value, steps)
        }
        None => env.reference(root, steps),
    }
}

pub(crate) fn traverse<'a>(
    env: &mut impl Environment<'a>,
    start: Value<'a>,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    traverse_from(env, "table", start, steps)
}

/// `name` is what the source calls `start`.
pub(crate) fn traverse_from<'a>(
    env: &mut impl Environment<'a>,
    name: &'a str,
    start: Value<'a>,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    steps.iter().enumerate().try_fold(start, |value, (done, step)| {
        if let Step::Splat(inner) = step {
            return splat(env, value, inner);
        }
        let key = key_of(env, step)?;
        if !key.is_known() {
            let table_name = steps.get(..done).and_then(last_name).unwrap_or(name);
            if let Some(found) = env.look_up(table_name, value, key) {
                return Ok(found);
            }
        }
        member_of(env, value, key)
    })
}

pub(crate) fn key_of<'a>(env: &mut impl Environment<'a>, step: &Step<'a>) -> Outcome<'a> {
    match step {
        Step::Attribute(name) => Ok(Value::String(name)),
        Step::Index(index) => env.eval(index),
        Step::Splat(_) => Err(NO_MEMBER),
    }
}

pub(crate) fn member_of<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    key: Value<'a>,
) -> Outcome<'a> {
    if !key.is_known() {
        let known = env.concrete_key(value, key);
        if let Value::Unknown(_) = known {
            let member = postponed::member(env, [value, key], known);
            return Ok(env.propagate(member, &[value]));
        }
        let member = member_of(env, value, known)?;
        return Ok(env.marked_like(member, key));
    }
    match value {
        Value::Object(_) if key.as_text().is_some_and(|key| keys::may_have_key(value, key)) => {
            Ok(postponed::by_key(env, "an index"))
        }
        Value::Object(_) => key.as_text().and_then(|key| value.get(key)).ok_or(NO_MEMBER),
        Value::List(list) => {
            let key = if position(key).is_some() {
                key
            } else {
                functions::to_type(env, key, Type::Number)?
            };
            let member = position(key).and_then(|index| list.items.get(index)).ok_or(NO_MEMBER)?;
            Ok(if value.is_unordered() { unknown_position(env, value) } else { *member })
        }
        Value::Unknown(_) => Ok(value),
        Value::Symbol(symbol) => match symbol.term {
            Term::Secret(secret) => {
                let source = secret.source.zip(key.as_text());
                let source =
                    source.map(|(source, key)| env.arena().format(format_args!("{source}.{key}")));
                Ok(env.arena().secret(member_of(env, secret.value, key)?, source))
            }
            _ => env.member_of_symbol(symbol, key),
        },
        _ => Err(NO_MEMBER),
    }
}

pub(crate) fn unknown_position<'a>(env: &mut impl Environment<'a>, list: Value<'a>) -> Value<'a> {
    let unknown =
        env.propagate(functions::unknown_order(env.arena(), "an index", env.site()), &[list]);
    env.marked_like(unknown, list)
}

fn splat<'a>(env: &mut impl Environment<'a>, value: Value<'a>, steps: &[Step<'a>]) -> Outcome<'a> {
    let value = env.decide(value);
    let rows = match value {
        Value::Symbol(symbol) if matches!(symbol.term, Term::If { .. }) => {
            return splat(env, value, steps);
        }
        Value::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
            return Err(Invalid("`[*]` is given a null list"));
        }
        Value::Null(_) => return Ok(Value::EMPTY_LIST),
        _ if matches!(value.revealed(), Value::Unknown(_)) => return Ok(value),
        Value::Symbol(symbol) if symbol.kind == Kind::List && steps.is_empty() => {
            return functions::to_listed(env, value);
        }
        _ if value.kind() == Some(Kind::List) || functions::deferred::is_decoded(value) => {
            match loops::members_in_order(env, value, "`[*]`")? {
                Ok(rows) => rows,
                Err(unknown) => return Ok(unknown),
            }
        }
        _ => return Ok(env.arena().list(&[traverse(env, value, steps)?])),
    };
    if !env.charge(rows.pairs.len()) {
        return Ok(HALTED);
    }
    let results = rows
        .pairs
        .iter()
        .map(|(_, item)| traverse(env, *item, steps))
        .collect::<Result<Vec<_>, _>>()?;
    splat_result(env, value, steps, &results, rows.is_unordered)
}

/// Gives the results of a splat over `value` their type.
fn splat_result<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    steps: &[Step<'a>],
    results: &[Value<'a>],
    is_unordered: bool,
) -> Outcome<'a> {
    let tuple = loops::tuple_of(env.arena(), results, is_unordered);
    let is_nested = steps.iter().any(|step| matches!(step, Step::Splat(_)));
    if is_nested && value.carried_type().is_some() && env.charge_for(tuple) {
        let mut types = results.iter().map(|it| env.arena().type_of(*it));
        let first = types.next();
        if types.any(|other| Some(other) != first) {
            return Ok(
                env.propagate(env.unresolved("`[*]` gives members of several types"), results)
            );
        }
    }
    // A list or a set gives a list, and a tuple a tuple.
    let source = if let Value::Symbol(_) = value {
        Some(env.arena().type_of(value))
    } else {
        value.carried_type().copied()
    };
    let ty = match (source, results.first()) {
        (Some(Type::List(_) | Type::Set(_)), Some(first)) => {
            Type::List(env.arena().alloc(env.arena().type_of(*first)))
        }
        (Some(Type::List(element) | Type::Set(element)), None) => {
            Type::List(env.arena().alloc(type_after(*element, steps)?))
        }
        (Some(Type::Undecided(_)), _) => Type::UNDECIDED_TEXT,
        _ => return Ok(tuple),
    };
    Ok(env.arena().typed(tuple, env.arena().alloc(ty)))
}

/// The type that steps lead to from a value of which only the type is known.
pub(super) fn type_after<'a>(start: Type<'a>, steps: &[Step<'a>]) -> Result<Type<'a>, Invalid> {
    steps.iter().try_fold(start, |ty, step| match (ty, step) {
        (Type::Any | Type::Undecided(_), _) => Ok(ty),
        (Type::Map(element), Step::Attribute(_) | Step::Index(_))
        | (Type::List(element), Step::Index(_)) => Ok(*element),
        // An older provider's block may have attributes that our schema lacks.
        (Type::Object(_), Step::Attribute(name)) => {
            Ok(functions::attribute_type(ty, name).unwrap_or(Type::UNDECIDED))
        }
        (Type::Object(_), Step::Index(key)) => match key.as_literal().and_then(Value::as_text) {
            Some(name) => functions::attribute_type(ty, name).ok_or(NO_MEMBER),
            None => Ok(Type::UNDECIDED),
        },
        (Type::Tuple(types), Step::Index(key)) => match key.as_literal().and_then(position) {
            Some(index) => types.get(index).copied().ok_or(NO_MEMBER),
            None => Ok(Type::UNDECIDED),
        },
        (_, Step::Splat(_)) => Ok(Type::UNDECIDED),
        _ => Err(NO_MEMBER),
    })
}

/// What the source calls the value that these steps lead to.
fn last_name<'a>(steps: &[Step<'a>]) -> Option<&'a str> {
    steps
        .iter()
        .rev()
        .find_map(|step| if let Step::Attribute(name) = step { Some(*name) } else { None })
}

pub(crate) fn position(key: Value<'_>) -> Option<usize> {
    key.as_text()?.parse().ok()
}

pub(crate) const NO_MEMBER: Invalid = Invalid("a value has no such member");
