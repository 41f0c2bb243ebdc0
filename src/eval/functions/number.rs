//! Arithmetic and the numeric functions.

use std::cmp::Ordering;
use std::str::FromStr;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode};

use crate::eval::functions::decimal;
use crate::eval::functions::float::Float;
use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::value::{Type, Value};

/// What arithmetic on long numbers costs.
pub(super) const LONG_ARITHMETIC_STEPS: usize = 200;
/// Terraform's zero has a sign, which shows in text and nowhere else.
pub(super) const NEGATIVE_ZERO: &str = "gives a zero that is negative";
const OUT_OF_RANGE: &str = "gives a number that is infinite or has too many digits";

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", 1, 1, |call| {
        Ok(Value::Number(call.number_of(call.arg(0))?.trim_start_matches('-')))
    }),
    function("ceil", 1, 1, |call| round(call, RoundingMode::Ceiling)),
    function("floor", 1, 1, |call| round(call, RoundingMode::Floor)),
    function("log", 2, 2, |call| approximate(call, |number, base| number.ln() / base.ln())),
    function("max", 1, MANY, |call| extreme(call, Ordering::Greater)),
    function("min", 1, MANY, |call| extreme(call, Ordering::Less)),
    function("parseint", 2, 2, parseint),
    function("pow", 2, 2, |call| approximate(call, power)),
    function("range", 1, 3, range),
    function("signum", 1, 1, |call| Ok(call.arena.integer(call.integer(0).map(i64::signum)?))),
    function("sum", 1, 1, sum),
];

#[derive(Clone, Copy)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

pub(super) fn calculate<'a>(
    call: &mut Invocation<'a, '_>,
    operation: Arithmetic,
    left: &str,
    right: &str,
) -> Attempt<'a, &'a str> {
    let is_product = matches!(operation, Arithmetic::Multiply | Arithmetic::Divide);
    if is_product
        && (left == "0" || right == "0")
        && (left.starts_with('-') || right.starts_with('-'))
    {
        return Err(call.unresolved(NEGATIVE_ZERO));
    }
    if let (Ok(a), Ok(b)) = (left.parse::<i128>(), right.parse::<i128>()) {
        let whole = match operation {
            Arithmetic::Add => a.checked_add(b),
            Arithmetic::Subtract => a.checked_sub(b),
            Arithmetic::Multiply => a.checked_mul(b),
            Arithmetic::Divide if (a, b) == (0, 0) => {
                return Err(invalid("zero is divided by zero"));
            }
            Arithmetic::Divide if a.checked_rem(b) == Some(0) => a.checked_div(b),
            Arithmetic::Divide => None,
            Arithmetic::Remainder => a.checked_rem(b),
        };
        if let Some(whole) = whole {
            return Ok(call.arena.format(whole));
        }
    }
    call.charge(LONG_ARITHMETIC_STEPS)?;
    let (a, b) = (float(left), float(right));
    let result =
        match operation {
            Arithmetic::Add => Some(a.add(&b)),
            Arithmetic::Subtract => Some(a.subtract(&b)),
            Arithmetic::Multiply => Some(a.multiply(&b)),
            Arithmetic::Divide => a.divide(&b),
            Arithmetic::Remainder => Some(a.divide(&b).map_or_else(
                || a.clone(),
                |quotient| a.subtract(&b.multiply(&quotient.truncated())),
            )),
        };
    let decimal = result.map(|float| float.shortest()).filter(decimal::is_in_range);
    Ok(call.arena.str(&decimal.ok_or_else(|| call.unresolved(OUT_OF_RANGE))?.to_plain_string()))
}

/// The float that the text of a number names.
pub(super) fn float(text: &str) -> Float {
    Float::from_decimal(&BigDecimal::from_str(text).unwrap_or_default())
}

fn parsed<'a>(call: &Invocation<'a, '_>, text: &str) -> Attempt<'a> {
    decimal::parse(call.arena, text).ok_or_else(|| call.unresolved(OUT_OF_RANGE))
}

fn round<'a>(call: &mut Invocation<'a, '_>, mode: RoundingMode) -> Attempt<'a> {
    let decimal = BigDecimal::from_str(call.number_of(call.arg(0))?).unwrap_or_default();
    parsed(call, &decimal.with_scale_round(0, mode).to_plain_string())
}

/// `log` and `pow` work in 64-bit floats.
fn approximate<'a>(call: &mut Invocation<'a, '_>, operation: fn(f64, f64) -> f64) -> Attempt<'a> {
    let mut operand =
        |position| Ok(call.number_of(call.arg(position))?.parse().unwrap_or(f64::NAN));
    let result = operation(operand(0)?, operand(1)?);
    if result.is_nan() {
        return Err(invalid("the result is not a number"));
    }
    if result == 0.0 && result.is_sign_negative() {
        return Err(call.unresolved(NEGATIVE_ZERO));
    }
    call.charge(LONG_ARITHMETIC_STEPS)?;
    let decimal = Float::shortest_of_double(result).ok_or_else(|| call.unresolved(OUT_OF_RANGE))?;
    parsed(call, &decimal.to_plain_string())
}

/// Go raises to the whole part of the exponent by squaring, which rounds differently from `powf`.
fn power(base: f64, exponent: f64) -> f64 {
    if exponent.abs().total_cmp(&0.5).is_eq() || !exponent.is_finite() || base == 0.0 {
        return if exponent.total_cmp(&-0.5).is_eq() {
            1.0 / base.sqrt()
        } else {
            base.powf(exponent)
        };
    }
    let (mut whole, mut fraction) = (exponent.abs().trunc(), exponent.abs().fract());
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1.0, fraction - 1.0);
    }
    let (mut result, mut square) =
        (if fraction == 0.0 { 1.0 } else { (fraction * base.ln()).exp() }, base);
    while whole >= 1.0 {
        if whole % 2.0 >= 1.0 {
            result *= square;
        }
        (whole, square) = ((whole / 2.0).trunc(), square * square);
    }
    if exponent < 0.0 { 1.0 / result } else { result }
}

fn extreme<'a>(call: &mut Invocation<'a, '_>, wanted: Ordering) -> Attempt<'a> {
    let mut best = call.number_of(call.arg(0))?;
    for &arg in call.args {
        let number = call.number_of(arg)?;
        if decimal::compare(number, best) == wanted {
            best = number;
        }
    }
    Ok(Value::Number(best))
}

fn parseint<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let text = call.concrete(call.arg(0))?.as_str().ok_or(invalid("a string is required"))?;
    let base = u32::try_from(call.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or(invalid("the base must be from 2 to 62"))?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.len() > decimal::MOST_DIGITS {
        return Err(call.unresolved(OUT_OF_RANGE));
    }
    let digit = |symbol: char| {
        let capitals = if base > 36 && symbol.is_ascii_uppercase() { 26 } else { 0 };
        symbol.to_digit(36).map(|digit| digit + capitals).filter(|digit| *digit < base)
    };
    let magnitude =
        unsigned.chars().try_fold(BigInt::ZERO, |sum, symbol| Some(sum * base + digit(symbol)?));
    let magnitude = match magnitude {
        Some(magnitude) if !unsigned.is_empty() => magnitude,
        _ => return Err(invalid("the string is not a whole number")),
    };
    parsed(call, &if text.starts_with('-') { -magnitude } else { magnitude }.to_string())
}

fn range<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    const MOST_MEMBERS: usize = 1024;
    let numbers =
        call.args.iter().map(|arg| call.number_of(*arg)).collect::<Attempt<'a, Vec<_>>>()?;
    let toward = |start, end| if decimal::compare(end, start).is_lt() { "-1" } else { "1" };
    let (mut next, end, step) = match numbers[..] {
        [start, end, step] => (start, end, step),
        [start, end] => (start, end, toward(start, end)),
        [end] => ("0", end, toward("0", end)),
        _ => return Err(invalid("one to three numbers are required")),
    };
    let before_end = if step.starts_with('-') { Ordering::Greater } else { Ordering::Less };
    if decimal::compare(next, end) == before_end.reverse() {
        return Err(invalid("the step leads away from the end"));
    }
    let mut members = Vec::new();
    while decimal::compare(next, end) == before_end {
        if members.len() == MOST_MEMBERS {
            return Err(invalid("a range has at most 1024 members"));
        }
        members.push(Value::Number(next));
        next = calculate(call, Arithmetic::Add, next, step)?;
    }
    Ok(call.arena.typed(call.list(&members)?, &Type::List(&Type::Number)))
}

fn sum<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let members = call.members_of(call.arg(0))?;
    if members.is_empty() {
        return Err(invalid("an empty list has no sum"));
    }
    call.charge(members.len())?;
    let total = members.iter().try_fold("0", |total, member| {
        let number = call.number_of(*member)?;
        calculate(call, Arithmetic::Add, total, number)
    });
    total.map(Value::Number)
}
