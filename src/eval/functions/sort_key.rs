//! The order in which Terraform keeps the known members of a set.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::eval::functions::decimal;
use crate::value::{Arena, Cause, Site, Value};

/// Where a known value goes in a set.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SortKey<'a> {
    Bool(bool),
    Number(Numeral<'a>),
    String(&'a str),
    /// Terraform orders collections by the text from which it makes their hash.
    Collection(String),
    Null,
}

#[derive(PartialEq, Eq)]
pub(super) struct Numeral<'a>(&'a str);

/// A set of known values. The caller gives it its type.
pub(super) fn of_known<'a>(arena: &'a Arena, mut members: Vec<Value<'a>>) -> Value<'a> {
    members.sort_by_cached_key(|member| SortKey::of(*member));
    members.dedup();
    arena.set(&members)
}

/// What stands for a value that would show an order which is not known.
pub(crate) fn unknown_order<'a>(
    arena: &'a Arena,
    purpose: &str,
    site: Option<Site<'a>>,
) -> Value<'a> {
    let detail =
        format_args!("{purpose} needs the order of a set, which is known only while deploying");
    arena.unknown(Cause::Inexpressible, detail, site)
}

impl<'a> SortKey<'a> {
    pub(super) fn of(value: Value<'a>) -> Self {
        match value {
            Value::Null(_) => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(text) => Self::Number(Numeral(text)),
            Value::String(text) => Self::String(text),
            _ => {
                let mut text = String::new();
                write_hashed(&mut text, value, &|_| None);
                Self::Collection(text)
            }
        }
    }

    pub(super) fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            Self::Collection(text) => text,
            _ => "",
        }
    }
}

/// Writes the text that Terraform hashes. It stops, with `None`, at the first part that is not
/// known.
pub(super) fn write_hashed<'a>(
    out: &mut String,
    value: Value<'a>,
    known: &dyn Fn(Value<'a>) -> Option<Value<'a>>,
) -> Option<()> {
    match value {
        Value::Null(_) => out.push('~'),
        Value::Bool(flag) => out.push(if flag { 'T' } else { 'F' }),
        Value::Number(text) => out.push_str(text),
        Value::String(text) => write!(out, "{text:?}").ok()?,
        _ if value.is_unordered() => return None,
        Value::Set(_) if !value.is_known() => write_hashed(out, known(value)?, known)?,
        Value::List(sequence) | Value::Set(sequence) => {
            out.push('[');
            for item in sequence.items {
                write_hashed(out, *item, known)?;
                out.push(';');
            }
            out.push(']');
        }
        Value::Object(object) => {
            out.push('{');
            for (key, member) in object.entries {
                write!(out, "{key:?}:").ok()?;
                write_hashed(out, *member, known)?;
                out.push(';');
            }
            out.push('}');
        }
        Value::Symbol(_) | Value::Unknown(_) => write_hashed(out, known(value)?, known)?,
    }
    Some(())
}

impl Ord for Numeral<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        decimal::compare(self.0, other.0)
    }
}

impl PartialOrd for Numeral<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
