//! Evaluates an expression to a value, which may be symbolic or unknown, or to Terraform's error.
//!
//! This file tells the kinds of expression apart, and builds strings and objects.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::eval::environment::Environment;
use crate::eval::host::{Invalid, Outcome};
use crate::eval::{calls, conditional, functions, logic, loops, postponed, traversal};
use crate::source::hcl::{Expr, For, Node};
use crate::value::{Kind, Term, Value, keys};

/// Evaluates one node. Its operands go through [`Environment::eval`].
pub(crate) fn node<'a>(env: &mut impl Environment<'a>, expr: &Expr<'a>) -> Outcome<'a> {
    match expr.node {
        Node::Literal(value) => Ok(value),
        Node::Reference(name, steps) => traversal::follow_reference(env, name, steps),
        Node::Traversal(start, steps) => {
            let start = env.eval(start)?;
            traversal::traverse(env, start, steps)
        }
        Node::Template(parts) => {
            let parts = env.eval_all(parts)?;
            interpolate(env, &parts)
        }
        Node::Repeat(source) => for_directive(env, source),
        Node::List(items) => Ok(env.arena().list(&env.eval_all(items)?)),
        Node::Object(entries) => {
            let mut rows = SmallVec::<[_; 6]>::with_capacity(entries.len());
            for (key, value) in entries {
                rows.push((env.eval(key)?, env.eval(value)?));
            }
            build_object(env, &rows, Repeats::LastWins)
        }
        Node::For(source) => for_expression(env, source),
        Node::Call(call) => calls::eval_call(env, call),
        Node::Unary(operator, operand) => {
            let operand = env.eval(operand)?;
            functions::operators::unary(env, operator, operand)
        }
        Node::Binary(first, rest) => logic::operator_chain(env, first, rest),
        Node::Conditional(parts) => conditional::eval_conditional(env, parts),
    }
}

fn for_expression<'a>(env: &mut impl Environment<'a>, source: &For<'a>) -> Outcome<'a> {
    let collection = env.eval(&source.collection)?;
    if let Some(list) = env.map_list(collection, source) {
        return Ok(list);
    }
    match loops::rows_of(env, source, collection)? {
        Ok(rows) if source.groups => {
            build_object(env, &rows.pairs, Repeats::Grouped { is_unordered: rows.is_unordered })
        }
        Ok(rows) if source.key.is_some() => build_object(env, &rows.pairs, Repeats::Fail),
        Ok(rows) => Ok(loops::tuple_of(env.arena(), &rows.values(), rows.is_unordered)),
        Err(unknown) => Ok(unknown),
    }
}

/// `%{ for }` in a template.
fn for_directive<'a>(env: &mut impl Environment<'a>, source: &For<'a>) -> Outcome<'a> {
    match loops::for_rows(env, source)? {
        Ok(rows) if rows.is_unordered && rows.pairs.len() > 1 => {
            let unknown = functions::unknown_order(env.arena(), "a template's `for`", env.site());
            Ok(env.propagate(unknown, &rows.values()))
        }
        Ok(rows) => interpolate(env, &rows.values()),
        Err(unknown) => Ok(unknown),
    }
}

fn interpolate<'a>(env: &mut impl Environment<'a>, parts: &[Value<'a>]) -> Outcome<'a> {
    // Null is an error here, so a choice that may give it has to be made.
    if let Some(position) = parts.iter().position(|part| may_choose_null(*part)) {
        let mut parts = parts.to_vec();
        if let Some(part) = parts.get_mut(position) {
            *part = env.decide(*part);
        }
        return interpolate(env, &parts);
    }
    let is_text = |part: &Value<'a>| match part {
        Value::Null(_) | Value::List(_) | Value::Set(_) | Value::Object(_) => false,
        Value::Symbol(symbol) => symbol.kind != Kind::List,
        _ => true,
    };
    if !parts.iter().all(is_text) {
        return Err(Invalid("a template is given null or a collection"));
    }
    let text = env.arena().concat(parts, env.site());
    env.charge(text.summary().weight as usize / BYTES_PER_STEP);
    Ok(env.propagate(text, parts))
}

fn may_choose_null(value: Value<'_>) -> bool {
    matches!(value.as_term(), Some(&Term::If { then, otherwise, .. })
    if [then, otherwise].into_iter().any(|it| it.is_null() || may_choose_null(it)))
}

/// What a key that comes twice does to an object.
#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    LastWins,
    Fail,
    Grouped { is_unordered: bool },
}

fn build_object<'a>(
    env: &mut impl Environment<'a>,
    rows: &[(Value<'a>, Value<'a>)],
    repeats: Repeats,
) -> Outcome<'a> {
    let mut entries = SmallVec::<[_; 6]>::with_capacity(rows.len());
    for &(key, value) in rows {
        let known = env.concrete(key, "an object's key");
        if let Value::Unknown(_) = known {
            // Which members share a group depends on the keys' texts.
            if !matches!(repeats, Repeats::Grouped { .. })
                && let Some(spelling) = env.spell_key(key)
            {
                entries.push((spelling, value));
                continue;
            }
            return Ok(env.propagate(
                known,
                &rows.iter().flat_map(|(key, it)| [*key, *it]).collect::<Vec<_>>(),
            ));
        }
        let text = known.as_text().ok_or(Invalid("an object's key is no string"))?;
        env.note_key(text, key);
        entries.push((text, value));
    }
    if let Repeats::Grouped { is_unordered } = repeats {
        let mut grouped = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in entries {
            grouped.entry(key).or_default().push(value);
        }
        entries = grouped
            .into_iter()
            .map(|(key, values)| (key, loops::tuple_of(env.arena(), &values, is_unordered)))
            .collect();
    }
    match env.arena().object(&entries) {
        Value::Object(object)
            if repeats == Repeats::Fail && object.entries.len() < entries.len() =>
        {
            Err(Invalid("`for` gives one key twice"))
        }
        object if keys::may_repeat_a_key(object) => {
            let unknown = postponed::by_key(env, "telling keys apart");
            Ok(env.propagate(unknown, &[object]))
        }
        object => Ok(object),
    }
}

/// Copying this many bytes costs one step.
const BYTES_PER_STEP: usize = 64;
