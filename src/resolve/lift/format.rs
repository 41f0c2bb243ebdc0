//! `format("${var.name}-%s", zone)`, where a variable is part of the format itself.

use crate::eval::functions;
use crate::eval::host::Outcome;
use crate::resolve::lift::host::LiftHost;
use crate::value::{Term, Value};

/// `None` unless the symbols in the format are plain text in the plan, and stand outside its verbs.
pub(crate) fn format_around_symbols<'a>(
    host: &mut impl LiftHost<'a>,
    arguments: &[Value<'a>],
) -> Option<Outcome<'a>> {
    let (format, rest) = arguments.split_first()?;
    let Term::Concat(pieces) = format.as_term()? else { return None };
    let (mut text, mut symbols) = (String::new(), Vec::new());
    for &piece in *pieces {
        if let Some(known) = piece.as_str() {
            text.push_str(known);
            continue;
        }
        let is_in_verb =
            text.rsplit_once('%').is_some_and(|(_, after)| !after.contains(char::is_alphabetic));
        if host.planned(piece)?.as_text()?.contains('%') || is_in_verb {
            return None;
        }
        text.push_str(PLACE);
        symbols.push(piece);
    }
    let arguments = [&[host.arena().string(&text)], rest].concat();
    let formatted = match functions::call(host, "format", &arguments) {
        Ok(formatted) => formatted,
        error => return Some(error),
    };
    let parts = if let Some(Term::Concat(parts)) = formatted.as_term() {
        parts
    } else {
        std::slice::from_ref(&formatted)
    };
    let (mut symbols, mut filled) = (symbols.into_iter(), Vec::new());
    for part in parts {
        let mut texts = part.as_str().map(|text| text.split(PLACE).map(Value::String));
        filled.push(texts.as_mut().and_then(Iterator::next).unwrap_or(*part));
        for text in texts.into_iter().flatten() {
            filled.extend([symbols.next()?, text]);
        }
    }
    if symbols.next().is_some() {
        return None;
    }
    Some(Ok(host.arena().concat(&filled, host.site())))
}

/// Holds a symbol's place in the format. It is a noncharacter, which no text should have.
const PLACE: &str = "\u{fdd0}";
