//! Reads and orders the decimal texts that numbers are held as.

use std::cmp::Ordering;
use std::str::FromStr;

use bigdecimal::BigDecimal;

use crate::eval::functions::float::Float;
use crate::value::{Arena, Value};

/// A number has at most this many digits either side of the point.
pub(super) const MOST_DIGITS: usize = 1000;

/// A decimal of this many digits is the shortest name of its float.
const EXACT_DIGITS: u64 = 150;

/// Reads a decimal number, which may have an exponent. `None` if it is not one, or is too long.
pub(crate) fn parse<'a>(arena: &'a Arena, text: &str) -> Option<Value<'a>> {
    if let Ok(small) = text.parse::<i128>() {
        return Some(arena.integer(small));
    }
    if !is_decimal(text) || text.len() > 2 * MOST_DIGITS {
        return None;
    }
    let decimal = BigDecimal::from_str(text).ok().filter(is_in_range)?;
    let decimal = if decimal.digits() > EXACT_DIGITS {
        Float::from_decimal(&decimal).shortest()
    } else {
        decimal
    };
    Some(Value::Number(arena.str(&decimal.normalized().to_plain_string())))
}

pub(super) fn is_decimal(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let [mantissa, exponent] =
        [mantissa, exponent].map(|part| part.strip_prefix(['+', '-']).unwrap_or(part));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    [whole, fraction, exponent].into_iter().all(is_digits)
        && whole.len() + fraction.len() > 0
        && !exponent.is_empty()
}

pub(super) fn is_in_range(decimal: &BigDecimal) -> bool {
    let whole_digits = i128::from(decimal.digits()) - i128::from(decimal.fractional_digit_count());
    whole_digits.unsigned_abs() <= MOST_DIGITS as u128
}

/// Orders the texts of two numbers.
pub(super) fn compare(left: &str, right: &str) -> Ordering {
    let magnitudes = |a: &str, b: &str| {
        let whole_digits = |text: &str| text.find('.').unwrap_or(text.len());
        whole_digits(a).cmp(&whole_digits(b)).then_with(|| a.cmp(b))
    };
    match (left.strip_prefix('-'), right.strip_prefix('-')) {
        (None, None) => magnitudes(left, right),
        (Some(left), Some(right)) => magnitudes(right, left),
        (Some(_), None) => Ordering::Less,
        (None, Some(_)) => Ordering::Greater,
    }
}
