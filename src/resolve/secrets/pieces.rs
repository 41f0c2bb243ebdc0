//! Takes a text apart into its structure and its values, so that only the values need be hidden.
//!
//! In JSON the structure is the keys and the punctuation. In other text it is the separators, a
//! URL's scheme, and a word before `=` or `: `. With `<ref>` for a symbol, the values are in
//! capitals:
//!
//! ```text
//! {"host": "<ref>", "port": 5432, "key": "TEXT"}       postgres://USER:PASSWORD@<ref>/NAME?ssl=MODE
//! ```

use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::resolve::secrets::texts::has_word;
use crate::value::{Arena, Term, Value, parse_json};

const SEPARATORS: &[char] = &[':', '/', '@', '?', '&', ';', ',', ' ', '\t', '\r', '\n'];
/// Holds a symbol's place. It is JSON both inside a string and outside one.
const HOLE: &str = "0";

/// A value in a text: a run of its literal text, or one of its symbols.
pub(crate) struct Piece<'a, 'p> {
    /// As it stands in the text, so with JSON's escapes.
    pub(crate) value: Value<'a>,
    /// The keys and indexes that lead to it, as in `["db"]["hosts"][0]`. It may be empty.
    pub(crate) path: &'p str,
    /// Nothing else has the same path.
    pub(crate) is_whole: bool,
    /// It is a key of JSON, and so a part of the structure, unless it is a secret itself.
    pub(crate) is_key: bool,
    /// The symbol that comes next in the text.
    pub(crate) before: Option<Value<'a>>,
}

#[derive(Default)]
struct Span {
    range: Range<usize>,
    path: String,
    is_key: bool,
}

/// The text with each of its values replaced by what `replace` gives for it.
pub(crate) fn with_values_replaced<'a>(
    arena: &'a Arena,
    text: Value<'a>,
    replace: &mut dyn FnMut(Piece<'a, '_>) -> Value<'a>,
) -> Value<'a> {
    let mut parts = Vec::new();
    flatten(text, &mut parts);
    let (mut outline, mut holes) = (String::new(), Vec::new());
    for part in parts {
        if part.as_str().is_none() {
            holes.push((outline.len(), part));
        }
        outline.push_str(part.as_str().unwrap_or(HOLE));
    }
    let outline = arena.str(&outline);
    let is_json =
        outline.trim_start().starts_with(['{', '[']) && parse_json(arena, outline).is_ok();
    let spans = if is_json { json_values(outline) } else { text_values(outline) };

    let slice = |range: Range<usize>| outline.get(range).unwrap_or_default();
    let (mut result, mut done, mut holes) = (Vec::new(), 0, holes.into_iter().peekable());
    let end = Span { range: outline.len()..outline.len(), ..Span::default() };
    for Span { range, path, is_key } in spans.into_iter().chain([end]) {
        result.push(Value::String(slice(done..range.start)));
        done = range.start;
        while done < range.end {
            let hole = holes.next_if(|(at, _)| *at < range.end);
            let run = slice(done..hole.map_or(range.end, |(at, _)| at));
            let is_whole = run.len() == range.len();
            let value = if is_whole && is_json { run } else { run.trim_matches(SEPARATORS) };
            let is_value = has_word(value) || is_whole && is_json;
            match run.split_once(value) {
                Some((start, rest)) if is_value => {
                    let before = hole.or(holes.peek().copied()).map(|(_, symbol)| symbol);
                    let value = replace(Piece {
                        value: Value::String(value),
                        path: &path,
                        is_whole,
                        is_key,
                        before,
                    });
                    result.extend([Value::String(start), value, Value::String(rest)]);
                }
                _ => result.push(Value::String(run)),
            }
            done += run.len();
            if let Some((_, value)) = hole {
                result.push(replace(Piece {
                    value,
                    path: &path,
                    is_whole: range.len() == HOLE.len(),
                    is_key,
                    before: None,
                }));
                done += HOLE.len();
            }
        }
    }
    arena.concat(&result, None)
}

/// Recursion is bounded by the depth of a value.
fn flatten<'a>(text: Value<'a>, parts: &mut Vec<Value<'a>>) {
    match text.as_term() {
        Some(Term::Concat(pieces)) => pieces.iter().for_each(|piece| flatten(*piece, parts)),
        Some(Term::Json { text, .. }) => flatten(*text, parts),
        _ => parts.push(text.as_text().map_or(text, Value::String)),
    }
}

/// The insides of the strings, and the numbers, of valid JSON.
fn json_values(json: &str) -> Vec<Span> {
    static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"(?:\s*:)?|-?[0-9][-+.0-9eE]*|[\[\]{},]"#).ok()
    });
    // For each open collection, the length of the path to it, and its next index if it is an array.
    let (mut open, mut path, mut spans) =
        (Vec::<(usize, Option<usize>)>::new(), String::new(), Vec::new());
    for token in TOKEN.iter().flat_map(|it| it.find_iter(json)) {
        match token.as_str() {
            "{" => open.push((path.len(), None)),
            "[" => open.push((path.len(), Some(0))),
            "}" | "]" => path.truncate(open.pop().map_or(0, |(length, _)| length)),
            "," => {}
            key if key.ends_with(':') => {
                path.truncate(open.last().map_or(0, |(length, _)| *length));
                let key = key.trim_end_matches(':').trim_end();
                spans.push(Span {
                    range: token.start() + 1..token.start() + key.len() - 1,
                    path: path.clone(),
                    is_key: true,
                });
                path.extend(["[", key, "]"]);
            }
            value => {
                let quote = usize::from(value.starts_with('"'));
                spans.push(Span {
                    range: token.start() + quote..token.end() - quote,
                    path: path.clone(),
                    is_key: false,
                });
            }
        }
        if let ("[" | ",", Some((length, Some(index)))) = (token.as_str(), open.last_mut()) {
            path.truncate(*length);
            // Writing to a string does not fail.
            _ = write!(path, "[{index}]");
            *index += 1;
        }
    }
    spans
}

/// What lies between the keys of a text. A key is a plain word, as no random password is likely to
/// start.
fn text_values(text: &str) -> Vec<Span> {
    static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let word = r"[a-z][a-z_.-]*|[A-Z][A-Z_]*|[A-Z][a-z]+(?: ?[A-Z][a-z]+)*";
        Regex::new(&format!(r"(?:^|[\s;&?,])({word})(?:=|: )|^[a-z][a-z+:]*://")).ok()
    });
    let (mut spans, mut start, mut path) = (Vec::new(), 0, String::new());
    for found in KEY.iter().flat_map(|it| it.captures_iter(text)) {
        let whole = found.get_match();
        // Base64 ends in `=` too, and nothing follows it.
        if text
            .get(whole.end()..)
            .is_none_or(|rest| rest.is_empty() || rest.starts_with(['=', '\r', '\n']))
        {
            continue;
        }
        let next = found.get(1).map(|key| format!("[\"{}\"]", key.as_str())).unwrap_or_default();
        spans.push(Span {
            range: start..whole.start(),
            path: std::mem::replace(&mut path, next),
            is_key: false,
        });
        start = whole.end();
    }
    spans.push(Span { range: start..text.len(), path, is_key: false });
    spans
}
