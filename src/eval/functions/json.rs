//! `jsonencode` and `jsondecode`, of documents and texts that may hold symbols.

use std::borrow::Cow;
use std::fmt::Write;

use crate::eval::functions::collections::holds_strings;
use crate::eval::functions::deferred::{self, Pending};
use crate::eval::functions::invocation::{Attempt, Invocation, Stop, invalid, normalized};
use crate::eval::functions::json_text::{encode_known, escape, write_value};
use crate::eval::functions::signature::{Function, function};
use crate::eval::functions::{choice, facts, order, sparse, substitution};
use crate::eval::host::Deferral;
use crate::value::{Arena, FaultKind, Kind, Symbol, Term, Type, Value, keys, parse_json};

pub(super) const FUNCTIONS: &[Function] =
    &[function("jsondecode", 1, 1, jsondecode), function("jsonencode", 1, 1, jsonencode)];

/// The last words of the names of attributes that hold documents, and so quotes or line breaks.
const DOCUMENT_WORDS: &[&str] = &[
    "body",
    "certificate",
    "chain",
    "content",
    "definition",
    "definitions",
    "document",
    "json",
    "openssh",
    "pem",
    "policy",
    "rendered",
];
/// The calls whose results may hold characters that their arguments do not show.
const MAY_GIVE_ANY_TEXT: &[&str] =
    &["base64decode", "jsondecode", "jsonencode", "jsonescape", "tostring"];
/// Noncharacters that stand around a symbol's number while text is parsed: in a string, and as a
/// value.
pub(super) const IN_STRING: char = '\u{fdd0}';
pub(super) const AS_VALUE: char = '\u{fdd1}';

fn jsonencode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let document = call.arg(0);
    call.charge_for(document)?;
    note_secret_keys(call, document);
    if document.is_known() && !document.summary().has_unordered {
        return call.string(&encode_known(document));
    }
    if matches!(document.revealed(), Value::Unknown(_)) {
        return Ok(document);
    }
    // IAM takes no account of the order of a policy's lists.
    let is_policy = document.get("Statement").is_some();
    let document = if is_policy { in_any_order(call.arena, document) } else { document };
    let document = opened_throughout(call, document, call.arena.max_depth())?;
    if !is_policy && has_open_key_order(document) {
        return call.concrete(document);
    }
    match encode(call, document) {
        Ok(text @ Value::String(_)) => Ok(text),
        Ok(text) | Err(Stop::Unknown(text)) => {
            Ok(call.symbol(Term::Json { document, text }, Kind::String))
        }
        Err(stop) => Err(stop),
    }
}

fn has_open_key_order(value: Value<'_>) -> bool {
    let mut is_open = keys::has_open_key_order(value);
    if value.summary().has_symbolic_key {
        value.each_child(|child| is_open = is_open || has_open_key_order(child));
    }
    is_open
}

/// Makes the result secret if one of the value's keys is, since it will be a part of the text.
pub(super) fn note_secret_keys<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) {
    if call.host.has_secret_keys() {
        value.entries().iter().for_each(|(key, _)| call.note_secret(call.host.key(key)));
        value.each_child(|child| note_secret_keys(call, child));
    }
}

/// The value with each set and unordered list as a tuple, in the order that it has here.
pub(crate) fn in_any_order<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    match value {
        _ if value.is_known() && !value.summary().has_unordered => value,
        Value::List(it) | Value::Set(it)
            if value.carried_type().is_some()
                || value.is_unordered()
                || matches!(value, Value::Set(_)) =>
        {
            arena.list(&it.items.iter().map(|item| in_any_order(arena, *item)).collect::<Vec<_>>())
        }
        Value::Symbol(symbol) if symbol.kind == Kind::List => match symbol.term {
            Term::Attribute(_) | Term::Variable(_) => {
                arena.symbol(symbol.term, Kind::List, symbol.site)
            }
            _ => arena.map_operands(value, |operand| in_any_order(arena, operand)),
        },
        _ if value.is_choice() => arena.map_operands(value, |it| in_any_order(arena, it)),
        _ => arena.map_members(value, |_, _, member| in_any_order(arena, member)),
    }
}

/// The value with every collection that can be opened, opened, and each set as a list.
pub(super) fn opened_throughout<'a>(
    call: &mut Invocation<'a, '_>,
    value: Value<'a>,
    depth_left: usize,
) -> Attempt<'a> {
    if !value.summary().has_symbol
        || depth_left == 0
        || !matches!(value.kind(), Some(Kind::List | Kind::Other))
    {
        return Ok(value);
    }
    // A choice stays where it is, so that the rest of the document is written once.
    let is_switched = value.is_choice() || value.as_sparse().is_some();
    let (arena, opened) = (call.arena, if is_switched { value } else { call.try_open(value) });
    let value = if is_switched { value } else { order::listed(call, opened)? };
    call.charge(value.items().len() + value.entries().len())?;
    let mut stopped = None;
    let mut open = |member| {
        opened_throughout(call, member, depth_left - 1).unwrap_or_else(|stop| {
            stopped = Some(stop);
            member
        })
    };
    let opened = if is_switched {
        arena.map_operands(value, open)
    } else {
        arena.map_members(value, |_, _, member| open(member))
    };
    stopped.map_or(Ok(opened), Err)
}

pub(super) fn encode<'a>(call: &mut Invocation<'a, '_>, document: Value<'a>) -> Attempt<'a> {
    if document.summary().has_unordered {
        return Err(Stop::Unknown(call.unknown_order()));
    }
    let (mut parts, mut text) = (Vec::with_capacity(16), String::with_capacity(256));
    write_value(&mut text, document, &mut |text, hole| {
        parts.extend([call.arena.string(text), encode_symbol(call, hole)?]);
        text.clear();
        Ok(())
    })?;
    parts.push(call.arena.string(&text));
    call.concat(&parts)
}

fn encode_symbol<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) -> Attempt<'a> {
    if let Value::String(spelling) = value {
        return match call.host.key(spelling) {
            key @ Value::Symbol(_) => encode_symbol(call, key),
            _ => call.concrete(call.arena.object(&[(spelling, Value::NULL)])),
        };
    }
    if let Some(&Term::If { condition, then, otherwise }) = value.as_term() {
        let (then, otherwise) = (encode(call, then)?, encode(call, otherwise)?);
        return Ok(choice::choose(call.arena, condition, then, otherwise, call.host.site()));
    }
    if let Some(members) = value.as_sparse() {
        let mut texts = Vec::new();
        for member in members {
            let (condition, member) = sparse::presence(call.arena, *member);
            texts.push((condition, encode(call, member)?));
        }
        let inner = sparse::separated(call.arena, &texts, Value::String(","));
        return call.concat(&[Value::String("["), inner, Value::String("]")]);
    }
    if deferred::is_decoded(value) {
        let planned = substitution::planned(call.arena, value);
        let planned = planned.map(|it| call.arena.string(&encode_known(it)));
        let args = call.arena.slice(&[value]);
        return Ok(call.symbol(Term::Call { name: "jsonencode", args, planned }, Kind::String));
    }
    let quoted = |call: &mut Invocation<'a, '_>, open, inner, close| {
        call.concat(&[Value::String(open), inner, Value::String(close)])
    };
    let kind = if facts::may_be_null(value) { None } else { value.kind() };
    match kind {
        Some(Kind::Number | Kind::Bool) => Ok(value),
        Some(Kind::String) => {
            let inner = escaped_for_json(call, value)?;
            quoted(call, "\"", inner, "\"")
        }
        Some(Kind::List)
            if holds_strings(call, value)
                && is_plain(value, escape)
                && !facts::is_settled(value)
                && !matches!(value.as_term(), Some(Term::Lookup { .. }))
                && !substitution::planned(call.arena, value).is_some_and(Value::is_blank) =>
        {
            let inner = call.symbol(Term::Join { separator: "\",\"", list: value }, Kind::String);
            let text = quoted(call, "[\"", inner, "\"]")?;
            if !matches!(value.revealed().as_term(), Some(Term::Attribute(_))) {
                return Ok(text);
            }
            // An attribute's list may be empty, which has just been written as one empty string.
            let list = call.symbol(Term::Split { separator: "[\"\"]", text }, Kind::List);
            Ok(call.symbol(Term::Join { separator: "[]", list }, Kind::String))
        }
        _ => call.concrete(value).and_then(|concrete| call.string(&encode_known(concrete))),
    }
}

/// A string as it is written between quotes. The deployment may escape the pieces that it makes.
fn escaped_for_json<'a>(call: &mut Invocation<'a, '_>, value: Value<'a>) -> Attempt<'a> {
    let unknown = match escaped(call, value, escape) {
        Err(Stop::Unknown(unknown)) if deferred::is_waiting(call.host, &[value], unknown) => {
            unknown
        }
        other => return other,
    };
    if let Some(Term::Concat(pieces)) = value.as_term() {
        let pieces = pieces.iter().map(|piece| escaped_for_json(call, *piece));
        let pieces = pieces.collect::<Attempt<'a, Vec<_>>>()?;
        return call.concat(&pieces);
    }
    let planned = substitution::planned(call.arena, value).and_then(Value::as_str);
    let planned = planned.map(|text| call.arena.string(&escape(text)));
    let pending = Pending { name: "jsonescape", args: &[value], pattern: None, planned };
    match deferred::defer(call.host, pending, unknown) {
        unknown @ Value::Unknown(_) => Err(Stop::Unknown(unknown)),
        symbol => Ok(symbol),
    }
}

pub(super) type Escape = fn(&str) -> Cow<'_, str>;

/// A string that may be symbolic, as it is written between quotes.
pub(super) fn escaped<'a>(
    call: &mut Invocation<'a, '_>,
    value: Value<'a>,
    escape: Escape,
) -> Attempt<'a> {
    if is_plain(value, escape) {
        return Ok(value);
    }
    match value.as_term() {
        Some(Term::Concat(pieces)) => {
            let pieces = pieces
                .iter()
                .map(|piece| escaped(call, *piece, escape))
                .collect::<Attempt<'a, Vec<_>>>()?;
            call.concat(&pieces)
        }
        Some(Term::Json { text, .. }) => escaped(call, *text, escape),
        Some(Term::Secret(secret)) => {
            Ok(call.arena.secret(escaped(call, secret.value, escape)?, None))
        }
        Some(&Term::If { condition, then, otherwise }) => {
            let (then, otherwise) =
                (escaped(call, then, escape)?, escaped(call, otherwise, escape)?);
            Ok(choice::choose(call.arena, condition, then, otherwise, call.host.site()))
        }
        Some(&Term::Join { separator, list }) if is_plain(list, escape) => Ok(call.symbol(
            Term::Join { separator: call.arena.str(&escape(separator)), list },
            Kind::String,
        )),
        Some(&Term::Join {
            separator: "[]",
            list:
                Value::Symbol(&Symbol {
                    term: Term::Split { separator: empty @ "[\"\"]", text }, ..
                }),
        }) => {
            let split = Term::Split {
                separator: call.arena.str(&escape(empty)),
                text: escaped(call, text, escape)?,
            };
            Ok(call.symbol(
                Term::Join { separator: "[]", list: call.symbol(split, Kind::List) },
                Kind::String,
            ))
        }
        Some(Term::Attribute(attribute))
            if attribute.configured.is_some_and(|it| !facts::is_settled(it)) =>
        {
            escaped(call, attribute.configured.unwrap_or(Value::NULL), escape)
        }
        _ => call.text_of(value).and_then(|text| call.string(&escape(text))),
    }
}

/// Whether nothing that can be seen of the value needs escaping. What AWS generates is taken to
/// need none.
pub(super) fn is_plain(value: Value<'_>, escape: Escape) -> bool {
    let is_plain_text = |text| matches!(escape(text), Cow::Borrowed(_));
    match (value, value.as_term()) {
        (Value::String(text), _) => is_plain_text(text),
        (Value::Unknown(_), _) => false,
        (_, Some(Term::Base64(_) | Term::Equals(..))) => true,
        (_, Some(Term::Call { name, .. })) if facts::DIGESTS.contains(name) => true,
        (_, Some(Term::Call { name, .. })) if MAY_GIVE_ANY_TEXT.contains(name) => false,
        (_, Some(Term::Json { text, .. })) => is_plain(*text, escape),
        (_, Some(Term::Variable(variable))) => is_plain(variable.planned, escape),
        (_, Some(Term::Join { separator, .. })) if !is_plain_text(separator) => false,
        (_, Some(Term::Attribute(attribute))) => match attribute.configured.or(attribute.planned) {
            Some(seen) if attribute.configured.is_some() || seen.kind().is_some() => {
                is_plain(seen, escape)
            }
            _ => !DOCUMENT_WORDS.contains(&facts::last_word(attribute)),
        },
        _ => {
            let mut all_plain = true;
            value.each_child(|child| all_plain = all_plain && is_plain(child, escape));
            all_plain
        }
    }
}

fn jsondecode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    let value = call.arg(0);
    call.charge_for(value)?;
    let is_whole_secret = matches!(value.as_term(), Some(Term::Secret(_)));
    if !value.is_known()
        && !is_whole_secret
        && let Some(document) = decode_document(call.arena, value)
    {
        return Ok(document);
    }
    // Nobody could give a secret whole if a part of it is still to be made.
    if call.host.deferral() == Deferral::Allowed
        && facts::holds_generated(value)
        && let Some(document) = decode_document(call.arena, value)
    {
        return Ok(document);
    }
    let text = call.text(0)?;
    match parse_json(call.arena, text) {
        Ok(document) if text.contains("\\u") => {
            Ok(fill(call.arena, document, &[]).unwrap_or(document))
        }
        Ok(document) => Ok(document),
        Err(fault) if fault.kind == FaultKind::TooDeep => {
            Err(call.unresolved("is given text nested deeper than the limit `max-json-depth`"))
        }
        Err(fault) if fault.kind == FaultKind::Shape => {
            Err(call.unresolved("is given a number with too many digits"))
        }
        Err(_) => Err(invalid("the text is not JSON")),
    }
}

/// The document that a JSON text holds, with the text's symbols at its leaves.
///
/// `None` if it is not JSON, or if a symbol could change its structure.
pub(crate) fn decode_document<'a>(arena: &'a Arena, text: Value<'a>) -> Option<Value<'a>> {
    match (text, text.as_term()) {
        (Value::String(text), _) => parse_json(arena, text).ok(),
        (_, Some(Term::Json { document, .. })) => Some(as_decoded(arena, *document)),
        (_, Some(Term::Secret(secret))) => {
            Some(arena.secret(decode_document(arena, secret.value)?, None))
        }
        (_, Some(Term::Attribute(attribute))) => decode_document(arena, attribute.configured?),
        (_, Some(&Term::If { condition, then, otherwise })) => {
            let (then, otherwise) =
                (decode_document(arena, then)?, decode_document(arena, otherwise)?);
            Some(choice::choose(arena, condition, then, otherwise, None))
        }
        (_, Some(Term::Concat(pieces))) => decode_pieces(arena, pieces),
        _ => None,
    }
}

fn decode_pieces<'a>(arena: &'a Arena, pieces: &[Value<'a>]) -> Option<Value<'a>> {
    let (mut text, mut holes) = (String::new(), Vec::new());
    let (mut in_string, mut after_backslash) = (false, false);
    for &piece in pieces {
        if let Value::String(literal) = piece {
            for character in literal.chars() {
                if matches!(character, IN_STRING | AS_VALUE) {
                    return None;
                }
                in_string ^= character == '"' && !after_backslash;
                after_backslash = character == '\\' && !after_backslash;
            }
            text.push_str(literal);
        } else if in_string {
            write!(text, "{IN_STRING}{}{IN_STRING}", holes.len()).ok()?;
            holes.push(piece);
        } else {
            write!(text, "\"{AS_VALUE}{}\"", holes.len()).ok()?;
            let is_bare = matches!(piece.kind(), Some(Kind::Number | Kind::Bool));
            holes.push(if is_bare {
                piece
            } else {
                decode_document(arena, piece).or_else(|| bare_number(arena, piece))?
            });
        }
    }
    fill(arena, parse_json(arena, arena.str(&text)).ok()?, &holes)
}

/// A string symbol outside quotes, which the plan shows to spell a number or a boolean.
fn bare_number<'a>(arena: &'a Arena, piece: Value<'a>) -> Option<Value<'a>> {
    let (Value::Symbol(symbol), planned) = (piece, substitution::planned(arena, piece)?.as_str()?)
    else {
        return None;
    };
    let parsed =
        parse_json(arena, planned).ok().filter(|parsed| parsed.as_text() == Some(planned))?;
    if piece.summary().has_secret {
        return None;
    }
    Some(arena.symbol(symbol.term, parsed.kind()?, symbol.site))
}

/// Puts the symbols back where their numbers stand.
pub(super) fn fill<'a>(
    arena: &'a Arena,
    value: Value<'a>,
    holes: &[Value<'a>],
) -> Option<Value<'a>> {
    let hole = |number: &str| holes.get(number.parse::<usize>().ok()?).copied();
    if let Some(list) = list_of_join(value, holes) {
        return Some(list);
    }
    let Value::String(text) = value else {
        let mut is_whole =
            !value.entries().iter().any(|(key, _)| key.contains([IN_STRING, AS_VALUE]));
        let filled = arena.map_members(value, |_, _, member| {
            let member = fill(arena, member, holes);
            is_whole &= member.is_some();
            member.unwrap_or(Value::NULL)
        });
        return if is_whole { Some(filled) } else { None };
    };
    if let Some(number) = text.strip_prefix(AS_VALUE) {
        return hole(number);
    }
    let parts = text.split(IN_STRING).enumerate().map(|(position, part)| match position % 2 {
        0 => Some(Value::String(normalized(arena, part))),
        _ => hole(part).filter(|hole| is_plain(*hole, escape_structure)),
    });
    Some(arena.concat(&parts.collect::<Option<Vec<_>>>()?, None))
}

/// `["${join("\",\"", list)}"]` is the list itself.
fn list_of_join<'a>(value: Value<'a>, holes: &[Value<'a>]) -> Option<Value<'a>> {
    let [Value::String(only)] = value.items() else { return None };
    let number = only.strip_prefix(IN_STRING)?.strip_suffix(IN_STRING)?;
    match holes.get(number.parse::<usize>().ok()?)?.as_term()? {
        Term::Join { separator: "\",\"" | "\", \"", list } => Some(*list),
        _ => None,
    }
}

/// Changes only text that would not be read as itself inside a JSON string.
fn escape_structure(text: &str) -> Cow<'_, str> {
    if text.contains(|it| matches!(it, '\0'..='\x1f' | '"' | '\\')) {
        escape(text)
    } else {
        Cow::Borrowed(text)
    }
}

/// JSON keeps no types: it has only tuples, objects and bare nulls.
fn as_decoded<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    match arena.structural(arena.map_members(value, |_, _, member| as_decoded(arena, member))) {
        Value::Null(_) => Value::NULL,
        Value::Set(set) => arena.list(set.items),
        list @ Value::Symbol(_) if list.kind() == Some(Kind::List) => {
            arena.typed(list, &Type::UNDECIDED_TEXT)
        }
        other => other,
    }
}
