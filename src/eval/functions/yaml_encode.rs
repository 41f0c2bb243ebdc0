//! `yamlencode`, in Terraform's layout to the byte, as the text is often hashed or compared.

use std::borrow::Cow;
use std::fmt::Write;

use crate::eval::functions::invocation::{Attempt, Invocation, Stop};
use crate::eval::functions::signature::{Function, function};
use crate::eval::functions::{facts, json};
use crate::value::{Kind, Value};

pub(super) const FUNCTIONS: &[Function] = &[function("yamlencode", 1, 1, yamlencode)];

/// A quoted string is folded at the first space past this column.
const LINE_WIDTH: usize = 80;
/// A longer key is written on a line of its own, after `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

fn yamlencode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    call.charge_for(call.arg(0))?;
    let document = json::opened_throughout(call, call.arg(0), call.arena.max_depth())?;
    if document.summary().has_unordered {
        return Err(Stop::Unknown(call.unknown_order()));
    }
    json::note_secret_keys(call, document);
    let mut writer = Writer { call, parts: Vec::new(), text: String::new(), column: 0 };
    writer.node(document, YamlPosition::Root, 0)?;
    writer.start_line(0)?;
    // A bare number, boolean or null is followed by the mark of a document's end.
    if matches!(document.kind(), None | Some(Kind::Number | Kind::Bool)) {
        writer.push("...\n");
    }
    let Writer { mut parts, text, .. } = writer;
    parts.push(call.arena.string(&text));
    call.concat(&parts)
}

#[derive(Clone, Copy, PartialEq)]
enum YamlPosition {
    Root,
    /// After a key and its colon.
    Value,
    /// After a dash, where a collection starts on the same line.
    Item,
}

struct Writer<'a, 'c, 'h> {
    call: &'c mut Invocation<'a, 'h>,
    parts: Vec<Value<'a>>,
    text: String,
    column: usize,
}

impl<'a> Writer<'a, '_, '_> {
    /// `indent` is that of the collection that holds the value.
    fn node(&mut self, value: Value<'a>, place: YamlPosition, indent: usize) -> Attempt<'a, ()> {
        let is_scalar = matches!(value.kind(), Some(Kind::String | Kind::Number | Kind::Bool));
        let is_opaque = matches!(value, Value::Symbol(_) | Value::Unknown(_))
            && (!is_scalar || facts::may_be_null(value));
        let value = if is_opaque { self.call.concrete(value)? } else { value };
        let inner = if place == YamlPosition::Root { 0 } else { indent + 2 };
        for (position, item) in value.items().iter().enumerate() {
            let indent = if place == YamlPosition::Value { indent } else { inner };
            self.start_member(position, place, indent)?;
            self.push("-");
            self.node(*item, YamlPosition::Item, indent)?;
        }
        for (position, &(key, member)) in value.entries().iter().enumerate() {
            self.start_member(position, place, inner)?;
            let is_simple = key.len() <= LONGEST_SIMPLE_KEY && !key.contains(is_break);
            if is_simple {
                self.push(&format!("\"{}\"", escape(key)));
            } else {
                self.push("?");
                self.node(Value::String(key), YamlPosition::Item, inner)?;
                self.start_line(inner)?;
            }
            self.push(":");
            self.node(
                member,
                if is_simple { YamlPosition::Value } else { YamlPosition::Item },
                inner,
            )?;
        }
        if value.items().is_empty() && value.entries().is_empty() {
            self.push(if place == YamlPosition::Root { "" } else { " " });
            match (value, value.kind()) {
                (_, Some(Kind::String)) => self.string(value, indent + 2)?,
                (_, Some(Kind::List)) => self.push("[]"),
                (_, Some(Kind::Other)) => self.push("{}"),
                (Value::Symbol(_), _) => self.push_symbol(value),
                _ => self.push(value.as_text().unwrap_or("null")),
            }
        }
        Ok(())
    }

    fn string(&mut self, value: Value<'a>, indent: usize) -> Attempt<'a, ()> {
        let mut pieces = facts::pieces(value);
        // The layout depends on a string's spaces and breaks, and on the column of each space.
        let is_literal = is_literal_block(&pieces);
        let from_first_symbol = || pieces.iter().skip_while(|piece| piece.is_known());
        let is_carried = |piece: &Value<'a>| match piece {
            Value::String(text) => is_literal || !text.contains(' '),
            _ => json::is_plain(*piece, escape_spaces),
        };
        if !from_first_symbol().all(is_carried) {
            let settled = pieces
                .iter()
                .map(|it| if facts::is_settled(*it) { self.call.concrete(*it) } else { Ok(*it) });
            let settled = settled.collect::<Attempt<'a, Vec<_>>>()?;
            let retried = if settled == pieces {
                self.call.concrete(value)?
            } else {
                self.call.concat(&settled)?
            };
            return self.string(retried, indent);
        }
        if is_literal {
            return self.literal_block(&pieces, indent);
        }
        self.push("\"");
        let count = pieces.len();
        for (position, piece) in pieces.drain(..).enumerate() {
            match piece {
                Value::String(text) => self.folded(text, indent, position + 1 == count)?,
                symbol => self.push_symbol(symbol),
            }
        }
        self.push("\"");
        Ok(())
    }

    fn folded(&mut self, text: &str, indent: usize, is_last: bool) -> Attempt<'a, ()> {
        let mut words = text.split(' ').peekable();
        let mut previous = words.next().unwrap_or_default();
        self.push(&escape(previous));
        while let Some(word) = words.next() {
            let is_final = word.is_empty() && words.peek().is_none();
            if self.column > LINE_WIDTH && !previous.is_empty() && !(is_final && is_last) {
                self.start_line(indent)?;
                self.push(if word.is_empty() && !is_final { "\\" } else { "" });
            } else {
                self.push(" ");
            }
            self.push(&escape(word));
            previous = word;
        }
        Ok(())
    }

    fn literal_block(&mut self, pieces: &[Value<'a>], indent: usize) -> Attempt<'a, ()> {
        let [first, last] = [pieces.first(), pieces.last()]
            .map(|it| it.and_then(|it| it.as_str()).unwrap_or_default());
        let keeps_blank_lines = last.ends_with("\n\n") || pieces == [Value::String("\n")];
        self.push(if first.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.push(if keeps_blank_lines {
            "+\n"
        } else if last.ends_with('\n') {
            "\n"
        } else {
            "-\n"
        });
        for &piece in pieces {
            let lines = piece
                .as_str()
                .map_or_else(|| vec![""], |text| text.split_inclusive('\n').collect());
            for line in lines {
                if self.column == 0 && line != "\n" {
                    self.start_line(indent)?;
                }
                self.push(line);
            }
            if !piece.is_known() {
                self.push_symbol(piece);
            }
        }
        Ok(())
    }

    fn start_member(
        &mut self,
        position: usize,
        place: YamlPosition,
        indent: usize,
    ) -> Attempt<'a, ()> {
        if position == 0 && place == YamlPosition::Item {
            self.push(" ");
            return Ok(());
        }
        self.start_line(indent)
    }

    fn start_line(&mut self, indent: usize) -> Attempt<'a, ()> {
        if self.column > 0 {
            self.push("\n");
        }
        self.push(&" ".repeat(indent));
        self.call.charge(1)?;
        self.call.fits(self.text.len())
    }

    fn push(&mut self, text: &str) {
        self.column = if text.ends_with('\n') { 0 } else { self.column + text.chars().count() };
        self.text.push_str(text);
    }

    fn push_symbol(&mut self, symbol: Value<'a>) {
        self.parts.extend([self.call.arena.string(&std::mem::take(&mut self.text)), symbol]);
        self.column += 1;
    }
}

/// Whether a string has several lines, and nothing that only quotes can hold.
fn is_literal_block(pieces: &[Value<'_>]) -> bool {
    let texts = || pieces.iter().filter_map(|piece| piece.as_str());
    texts().any(|text| text.contains('\n'))
        && texts().all(|text| !text.contains(" \n") && text.chars().all(is_printable))
        && !pieces.last().and_then(|last| last.as_str()).is_some_and(|last| last.ends_with(' '))
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fefe}' | '\u{ff00}'..='\u{fffd}')
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Changes any text that would affect the layout.
fn escape_spaces(text: &str) -> Cow<'_, str> {
    if text.contains(' ') { Cow::Owned(text.replace(' ', "\\ ")) } else { escape(text) }
}

fn escape(text: &str) -> Cow<'_, str> {
    let is_special = |it| !is_printable(it) || is_break(it) || matches!(it, '"' | '\\');
    if !text.contains(is_special) {
        return Cow::Borrowed(text);
    }
    let named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}"
        .chars()
        .zip("0abtnvfre\"\\NLP".chars());
    let mut out = String::new();
    for character in text.chars() {
        // Writing to a string does not fail.
        let _ = match (
            named.clone().find(|(special, _)| *special == character),
            u32::from(character),
        ) {
            (Some((_, name)), _) => write!(out, "\\{name}"),
            _ if !is_special(character) => out.write_char(character),
            (None, code @ ..=0xff) => write!(out, "\\x{code:02X}"),
            (None, code @ ..=0xffff) => write!(out, "\\u{code:04X}"),
            (None, code) => write!(out, "\\U{code:08X}"),
        };
    }
    Cow::Owned(out)
}
