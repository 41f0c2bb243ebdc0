//! Function calls: those that take expressions (`try`, `can`, `convert`), and the expansion `...`.

use rustc_hash::FxHashSet;

use crate::eval::environment::Environment;
use crate::eval::host::{Invalid, Outcome};
use crate::eval::{constraint, functions, loops};
use crate::source::hcl::{Call, Expr, Node};
use crate::value::Value;

pub(super) fn eval_call<'a>(env: &mut impl Environment<'a>, call: &Call<'a>) -> Outcome<'a> {
    match (call.name.strip_prefix("core::").unwrap_or(call.name), call.arguments) {
        ("try", attempts) => first_success(env, attempts),
        ("can", [attempt]) => Ok(match first_success(env, std::slice::from_ref(attempt)) {
            Ok(unknown) if matches!(unknown.revealed(), Value::Unknown(_)) => unknown,
            outcome => Value::Bool(outcome.is_ok()),
        }),
        ("convert", [value, ty]) => {
            let value = env.eval(value)?;
            let converted = constraint::constrain(env, value, ty)?;
            Ok(env.propagate(converted, &[value]))
        }
        ("templatestring", [template, ..])
            if !matches!(template.node, Node::Reference(..) | Node::Traversal(..)) =>
        {
            Err(Invalid("`templatestring` is given no reference"))
        }
        (name, _) => call_with_values(env, name, call),
    }
}

fn call_with_values<'a>(
    env: &mut impl Environment<'a>,
    name: &str,
    call: &Call<'a>,
) -> Outcome<'a> {
    let mut arguments = env.eval_all(call.arguments)?;
    if call.expands
        && let Some(last) = arguments.pop()
    {
        if matches!(last, Value::Object(_)) {
            return Err(Invalid("`...` is given no list"));
        }
        match loops::members_in_order(env, last, "`...`")? {
            Ok(rows) if rows.is_unordered && !takes_any_order(name, &rows.values()) => {
                arguments.push(last);
                let unknown = functions::unknown_order(env.arena(), "`...`", env.site());
                return Ok(env.propagate(unknown, &arguments));
            }
            Ok(rows) => arguments.extend(rows.values()),
            Err(unknown) => return Ok(env.propagate(unknown, &arguments)),
        }
    }
    let result = env.call(name, &arguments)?;
    Ok(env.propagate(result, &arguments))
}

/// `try`: the first attempt that does not fail.
fn first_success<'a>(env: &mut impl Environment<'a>, attempts: &[Expr<'a>]) -> Outcome<'a> {
    let at = env.progress().at;
    let mut rest = attempts.iter();
    while let Some(attempt) = rest.next() {
        let was_in_try = std::mem::replace(&mut env.progress().is_in_try, true);
        let had_met_unknown = std::mem::take(&mut env.progress().has_met_unknown);
        let outcome = env.eval(attempt);
        let may_fail = std::mem::replace(&mut env.progress().has_met_unknown, had_met_unknown);
        (env.progress().at, env.progress().is_in_try) = (at, was_in_try);
        match outcome {
            // It may yet be an error, and then a later attempt is the result.
            Ok(value) if may_fail => {
                let mut operands: Vec<_> =
                    rest.map(|attempt| env.argument(Some(attempt))).collect();
                operands.push(value);
                let fallback =
                    || env.unresolved("a part of what `try` attempts could not be evaluated");
                let unknown = value.first_unknown().map_or_else(fallback, Value::Unknown);
                let unknown = env.propagate(unknown, &operands);
                // A secret that is only unknown to us keeps the name of where it comes from.
                return Ok(if value.revealed() == unknown {
                    value
                } else {
                    env.marked_like(unknown, value)
                });
            }
            Ok(value) => return Ok(value),
            Err(_) => {}
        }
    }
    Err(Invalid("every argument of `try` fails"))
}

/// Whether a function gives the same for these arguments in any order.
fn takes_any_order<'a>(name: &str, arguments: &[Value<'a>]) -> bool {
    let mut keys = FxHashSet::default();
    let has_new_keys = |map: &Value<'a>| {
        matches!(map, Value::Object(_)) && map.entries().iter().all(|(key, _)| keys.insert(*key))
    };
    matches!(name, "max" | "min" | "setunion" | "setintersection")
        || name == "merge" && arguments.iter().all(has_new_keys)
}
