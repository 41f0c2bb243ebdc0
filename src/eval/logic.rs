//! Binary operators, with the short circuit of `&&` and `||`, and the truth of a condition.

use crate::eval::environment::{Environment, OrUnknown};
use crate::eval::functions;
use crate::eval::host::{Invalid, Outcome};
use crate::source::hcl::{BinaryOperator, Expr};
use crate::value::Value;

/// Applies operators from left to right.
pub(super) fn operator_chain<'a>(
    env: &mut impl Environment<'a>,
    first: &Expr<'a>,
    rest: &[(BinaryOperator, Expr<'a>)],
) -> Outcome<'a> {
    let mut outcome = env.eval(first);
    for (operator, right) in rest {
        outcome = match outcome {
            Ok(left) => binary(env, left, *operator, right),
            // The right side of `&&` or `||` can undo an error.
            Err(error) => spared_by(env, *operator, right).ok_or(error),
        };
    }
    outcome
}

fn binary<'a>(
    env: &mut impl Environment<'a>,
    left: Value<'a>,
    operator: BinaryOperator,
    right: &Expr<'a>,
) -> Outcome<'a> {
    let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or);
    if is_logical && left == Value::Bool(operator == BinaryOperator::Or) {
        return Ok(left);
    }
    // The right side is read only when the left leaves the result open.
    let right = if is_logical {
        env.eval_assuming(left, operator == BinaryOperator::And, right)
    } else {
        env.eval(right)
    };
    let right = match right {
        Err(_) if operator == BinaryOperator::And && left.is_null() => {
            return Ok(Value::Bool(false));
        }
        // The left side may yet be what spares Terraform this error.
        Err(_) if is_logical && !left.is_known() => {
            return match truth_of(env, left, "a condition")? {
                Ok(flag) if flag == (operator == BinaryOperator::Or) => Ok(Value::Bool(flag)),
                Ok(_) => Err(Invalid("the right side of a logical operator fails")),
                Err(unknown) => Ok(unknown),
            };
        }
        right => right?,
    };
    let result = functions::operators::binary(env, operator, left, right)?;
    Ok(env.propagate(result, &[left, right]))
}

/// The result of `&&` or `||` whose left side fails, if the right side decides it.
fn spared_by<'a>(
    env: &mut impl Environment<'a>,
    operator: BinaryOperator,
    right: &Expr<'a>,
) -> Option<Value<'a>> {
    if !matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
        return None;
    }
    let (decisive, at) = (operator == BinaryOperator::Or, env.progress().at);
    let right = env.eval(right);
    env.progress().at = at;
    let right = right.ok()?;
    let truth =
        if right.is_null() { Ok(false) } else { truth_of(env, right, "a condition").ok()? };
    match truth {
        Ok(flag) if flag == decisive => Some(env.marked_like(Value::Bool(flag), right)),
        Ok(_) => None,
        Err(unknown) => Some(unknown),
    }
}

/// Which way a condition goes, or the unknown that hides it.
pub(crate) fn truth_of<'a>(
    env: &mut impl Environment<'a>,
    condition: Value<'a>,
    purpose: &str,
) -> Result<OrUnknown<'a, bool>, Invalid> {
    match env.concrete(condition, purpose) {
        Value::Bool(true) | Value::String("true" | "1") => Ok(Ok(true)),
        Value::Bool(false) | Value::String("false" | "0") => Ok(Ok(false)),
        unknown @ Value::Unknown(_) => Ok(Err(unknown)),
        _ => Err(Invalid("a condition is not a boolean")),
    }
}
