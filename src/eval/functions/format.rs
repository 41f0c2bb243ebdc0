//! `format` and `formatlist`, with Go's verbs. A verb that writes its argument unchanged takes a
//! symbol.

use std::num::NonZeroU64;
use std::str::FromStr;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};
use unicode_segmentation::UnicodeSegmentation;

use crate::eval::functions::invocation::{Attempt, Invocation, Stop, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::eval::functions::{facts, json, json_text, number, order, scalar, text};
use crate::value::{Kind, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("format", 1, MANY, |call| {
        let template = call.text(0)?;
        format(call, template, call.args.get(1..).unwrap_or_default())
    }),
    function("formatlist", 1, MANY, formatlist),
];

/// Rounding costs more than its digits, so a precision has a limit of its own.
const MOST_PRECISION: usize = 4096;

/// One `%` sequence.
struct Verb<'t> {
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    /// Counted from one.
    argument: Option<usize>,
    letter: char,
}

fn format<'a>(call: &mut Invocation<'a, '_>, template: &'a str, args: &[Value<'a>]) -> Attempt<'a> {
    let mut parts = Vec::with_capacity(2 * args.len() + 1);
    let (mut rest, mut next, mut highest, mut weight) = (template, 1, 0, 0_usize);
    while let Some((literal, after)) = rest.split_once('%') {
        parts.push(Value::String(literal));
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            parts.push(Value::String("%"));
            rest = after;
            continue;
        }
        let verb = Verb::read(&mut rest).ok_or(invalid("the format string is malformed"))?;
        let position = verb.argument.unwrap_or(next);
        let arg = position.checked_sub(1).and_then(|index| args.get(index));
        let part =
            verb.apply(call, *arg.ok_or(invalid("the format string needs more arguments"))?)?;
        (next, highest) = (position + 1, highest.max(position));
        weight += part.summary().weight as usize;
        call.fits(weight)?;
        parts.push(part);
    }
    if highest < args.len() {
        return Err(invalid("the format string leaves an argument unused"));
    }
    parts.push(Value::String(rest));
    call.concat(&parts)
}

fn formatlist<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let template = call.text(0)?;
    let args = call
        .args
        .iter()
        .skip(1)
        .map(|arg| call.opened(*arg).and_then(|it| order::listed(call, it)));
    let args = args.collect::<Attempt<'a, Vec<_>>>()?;
    let lists = || args.iter().filter_map(|arg| arg.as_items());
    let length = lists().next().map_or(1, <[_]>::len);
    if lists().any(|list| list.len() != length) {
        return Err(invalid("the lists differ in length"));
    }
    if lists().count() > 1 {
        // Members are paired by position.
        args.iter().try_for_each(|arg| order::require(call, *arg).map(drop))?;
    }
    let (mut lines, mut weight) = (Vec::with_capacity(length), 0);
    for position in 0..length {
        call.charge(args.len())?;
        let row: Vec<_> =
            args.iter().map(|arg| arg.items().get(position).copied().unwrap_or(*arg)).collect();
        let line = match format(call, template, &row) {
            Err(Stop::Unknown(unknown)) => call.blamed(unknown),
            line => line?,
        };
        weight += line.summary().weight as usize;
        call.fits(weight)?;
        lines.push(line);
    }
    let lines = call.strings(&lines)?;
    Ok(if args.iter().any(|arg| arg.is_unordered()) { call.arena.unordered(lines) } else { lines })
}

impl<'t> Verb<'t> {
    fn read(rest: &mut &'t str) -> Option<Self> {
        fn take<'t>(rest: &mut &'t str, wanted: fn(char) -> bool) -> &'t str {
            let (taken, left) = rest.split_at(rest.find(|it| !wanted(it)).unwrap_or(rest.len()));
            *rest = left;
            taken
        }
        let digits = |rest: &mut &'t str| match take(rest, |it| it.is_ascii_digit()) {
            "" => 0,
            digits => digits.parse().unwrap_or(usize::MAX),
        };
        let skip =
            |rest: &mut &'t str, mark| rest.strip_prefix(mark).map(|left| *rest = left).is_some();
        let flags = take(rest, |it| matches!(it, '0' | '#' | '-' | '+' | ' '));
        let width = digits(rest);
        let precision = if skip(rest, '.') { Some(digits(rest)) } else { None };
        let argument = if skip(rest, '[') { Some(digits(rest)) } else { None };
        if argument.is_some() && !skip(rest, ']') {
            return None;
        }
        let letter = rest.chars().next()?;
        skip(rest, letter);
        Some(Self { flags, width, precision, argument, letter })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply<'a>(&self, call: &mut Invocation<'a, '_>, arg: Value<'a>) -> Attempt<'a> {
        call.reserve(self.width)?;
        json::note_secret_keys(call, arg);
        if let Some(unchanged) = self.carry(call, arg)? {
            return Ok(unchanged);
        }
        let arg = call.concrete(arg)?;
        call.charge_for(arg)?;
        let written = match (self.letter, arg) {
            ('v', Value::String(text)) if !self.has('#') => self.padded(text),
            ('v', Value::Number(text)) if !self.has('#') => self.padded(&general(text, None)),
            ('v', _) => self.padded(&json_text::encode_known(arg)),
            ('t', _) => return scalar::boolean(call, arg).and_then(|flag| call.string_of(flag)),
            ('s' | 'q', _) => {
                let most = self.precision.filter(|most| *most > 0).unwrap_or(usize::MAX);
                let text: String = call.text_of(arg)?.graphemes(true).take(most).collect();
                self.padded(&if self.letter == 'q' {
                    json_text::encode_known(Value::String(&text))
                } else {
                    text
                })
            }
            _ if self.precision > Some(MOST_PRECISION) => {
                return Err(call.unresolved("is given too great a precision"));
            }
            ('b' | 'd' | 'o' | 'x' | 'X', _) => self.integer(
                &BigInt::from_str(call.number_of(arg)?)
                    .map_err(|_| invalid("a whole number is required"))?,
            ),
            ('e' | 'E' | 'f' | 'g' | 'G', _) => {
                call.charge(number::LONG_ARITHMETIC_STEPS)?;
                self.fractional(call.number_of(arg)?)
            }
            _ => return Err(invalid("the format string has an unknown verb")),
        };
        call.string(&written)
    }

    /// The argument as it stands, if the verb leaves it so.
    fn carry<'a>(
        &self,
        call: &mut Invocation<'a, '_>,
        arg: Value<'a>,
    ) -> Attempt<'a, Option<Value<'a>>> {
        if self.width > 0
            || self.precision.is_some()
            || !self.flags.is_empty()
            || facts::may_be_null(arg)
        {
            return Ok(None);
        }
        Ok(match (self.letter, arg.kind()) {
            ('s', Some(Kind::String | Kind::Number | Kind::Bool))
            | ('v', Some(Kind::String))
            | ('v' | 't', Some(Kind::Bool)) => Some(arg),
            // A number that is still to come, such as a port, is taken to be whole.
            ('d', Some(Kind::Number)) if !facts::is_settled(arg) => Some(arg),
            ('q', Some(Kind::String)) | ('v', Some(Kind::List | Kind::Other))
                if !arg.is_known() =>
            {
                let opened = json::opened_throughout(call, arg, call.arena.max_depth())?;
                Some(json::encode(call, opened)?)
            }
            _ => None,
        })
    }

    fn padded(&self, text: &str) -> String {
        let missing =
            if self.width == 0 { 0 } else { self.width.saturating_sub(text::width(text)) };
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        if self.has('-') { format!("{text}{padding}") } else { format!("{padding}{text}") }
    }

    fn integer(&self, number: &BigInt) -> String {
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'x' | 'X' => (16, "0x"),
            _ => (10, ""),
        };
        if self.precision == Some(0) && number.is_zero() {
            return String::new();
        }
        let digits = number.magnitude().to_str_radix(radix);
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        let zeros = self.has('0') && !self.has('-') && self.precision.is_none();
        self.signed(*number < BigInt::ZERO, if self.has('#') { prefix } else { "" }, &digits, zeros)
    }

    fn fractional(&self, number: &str) -> String {
        let magnitude = number.trim_start_matches('-');
        let (exact, precision) = (number::float(magnitude).exact(), self.precision.unwrap_or(6));
        let digits = match self.letter {
            'f' => fixed(&exact, precision),
            'e' | 'E' => scientific(&rounded(&exact, precision + 1), precision),
            _ => general(magnitude, self.precision),
        };
        self.signed(number.starts_with('-'), "", &digits, self.has('0'))
    }

    fn signed(
        &self,
        is_negative: bool,
        prefix: &str,
        digits: &str,
        pads_with_zeros: bool,
    ) -> String {
        let sign = if is_negative {
            "-"
        } else {
            ["+", " "].into_iter().find(|it| self.flags.contains(it)).unwrap_or("")
        };
        let missing = self.width.saturating_sub(sign.len() + prefix.len() + digits.len());
        let written = match (pads_with_zeros, self.has('-')) {
            (true, _) => [sign, prefix, &"0".repeat(missing), digits].concat(),
            (false, true) => [sign, prefix, digits, &" ".repeat(missing)].concat(),
            (false, false) => [&" ".repeat(missing), sign, prefix, digits].concat(),
        };
        if self.letter.is_ascii_uppercase() { written.to_ascii_uppercase() } else { written }
    }
}

fn rounded(number: &BigDecimal, digits: usize) -> BigDecimal {
    let digits = NonZeroU64::new(digits as u64).unwrap_or(NonZeroU64::MIN);
    number.with_precision_round(digits, RoundingMode::HalfEven).normalized()
}

fn fixed(number: &BigDecimal, decimals: usize) -> String {
    number
        .with_scale_round(i64::try_from(decimals).unwrap_or(0), RoundingMode::HalfEven)
        .to_plain_string()
}

/// The significant digits of a normalized number, and the power of ten of the first.
fn significand(number: &BigDecimal) -> (String, i64) {
    let (digits, scale) = number.as_bigint_and_exponent();
    (
        digits.magnitude().to_string(),
        if number.is_zero() { 0 } else { number.digits().cast_signed() - 1 - scale },
    )
}

fn scientific(number: &BigDecimal, decimals: usize) -> String {
    let (digits, exponent) = significand(number);
    let (first, others) = digits.split_at_checked(1).unwrap_or_default();
    let sign = if *number < BigDecimal::zero() { "-" } else { "" };
    format!(
        "{sign}{first}{}{others:0<decimals$}e{exponent:+03}",
        if decimals > 0 { "." } else { "" }
    )
}

/// Go's `%g`: with an exponent if the number is large or small.
fn general(number: &str, precision: Option<usize>) -> String {
    const SHORTEST_PLAIN_DIGITS: usize = 6;
    let decimal = match precision {
        Some(digits) => rounded(&number::float(number).exact(), digits),
        None => BigDecimal::from_str(number).unwrap_or_default().normalized(),
    };
    let (digits, exponent) = significand(&decimal);
    let plain_digits =
        i64::try_from(precision.unwrap_or(SHORTEST_PLAIN_DIGITS).max(1)).unwrap_or(i64::MAX);
    if (-4..plain_digits).contains(&exponent) {
        decimal.to_plain_string()
    } else {
        scientific(&decimal, digits.len() - 1)
    }
}
