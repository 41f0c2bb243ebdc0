//! Gives a literal the type and the spelling that the schema wants.

use crate::catalog::convention;
use crate::eval;
use crate::map::model::gap::Gap;
use crate::schema::cloudformation::{Range, Shape, Text};
use crate::template::Node;
use crate::value::{Arena, Value};

/// A literal in the schema's type.
pub(super) enum TypedLiteral<'a> {
    Valid(Node<'a>),
    /// The schema does not list it as valid.
    Suspect(Node<'a>),
    /// It only means "not set".
    NotSet,
}

/// `is_written` says that it is the user's, and not a default.
pub(super) fn typed<'a>(
    arena: &'a Arena,
    shape: &'static Shape,
    text: &'a str,
    is_written: bool,
) -> Result<TypedLiteral<'a>, Gap> {
    match shape {
        Shape::Boolean => match switch(text) {
            Some(flag) => Ok(TypedLiteral::Valid(Node::Bool(flag))),
            None => Err(Gap::inexpressible("CloudFormation takes only true or false there")),
        },
        Shape::Number(range) => number(arena, range, text, is_written),
        // An enum that takes any case is listed in lower case, which AWS may not take. So only what
        // does not pass is respelled.
        Shape::String(rules) if !rules.accepts(text) => {
            let text = respelled(rules, text);
            let node = Node::text(text);
            Ok(if rules.accepts(text) {
                TypedLiteral::Valid(node)
            } else {
                TypedLiteral::Suspect(node)
            })
        }
        _ => Ok(TypedLiteral::Valid(Node::text(text))),
    }
}

fn number<'a>(
    arena: &'a Arena,
    range: &Range,
    text: &'a str,
    is_written: bool,
) -> Result<TypedLiteral<'a>, Gap> {
    let Some(digits) = eval::parse_number(arena, text).and_then(Value::as_text) else {
        return Err(Gap::inexpressible("CloudFormation takes only a number there"));
    };
    if range.integer && digits.contains('.') {
        return Err(Gap::inexpressible("CloudFormation takes only a whole number there"));
    }
    Ok(if is_in_range(range, digits) {
        TypedLiteral::Valid(Node::Number(digits))
    } else if matches!(digits, "0" | "-1") || !is_written {
        TypedLiteral::NotSet
    } else {
        TypedLiteral::Suspect(Node::Number(digits))
    })
}

fn is_in_range(range: &Range, digits: &str) -> bool {
    digits.parse::<f64>().is_ok_and(|number| {
        range.minimum.is_none_or(|least| number >= least)
            && range.maximum.is_none_or(|most| number <= most)
            && (range.allowed.is_empty() || range.allowed.contains(&number))
    })
}

/// Whether a word means on or off, if it means either.
fn switch(text: &str) -> Option<bool> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_among(["true", "enabled", "enable"]) {
        Some(true)
    } else if is_among(["false", "disabled", "disable"]) {
        Some(false)
    } else {
        None
    }
}

/// The enum's spelling of a value.
fn respelled<'a>(rules: &'static Text, text: &'a str) -> &'a str {
    let allowed = || rules.allowed().iter().copied();
    let has_digits = text.contains(|it: char| it.is_ascii_digit());
    let same_word = allowed().find(|it| {
        !has_digits && convention::same_letters(it, text) || it.eq_ignore_ascii_case(text)
    });
    let same_switch = || {
        let is_on = switch(text)?;
        allowed().find(|it| switch(it) == Some(is_on))
    };
    same_word.or_else(same_switch).unwrap_or(text)
}
