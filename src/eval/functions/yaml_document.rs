//! YAML that is meant for AWS, as a structure. Unlike `yamldecode` it respells nothing, since AWS
//! reads `2.0` as a version, and it carries symbols through.

use std::fmt::Write;

use serde_saphyr::granit_parser::{Event, ScalarStyle};

use crate::eval::functions::facts;
use crate::eval::functions::json::{AS_VALUE, IN_STRING, fill};
use crate::eval::functions::yaml_decode::parser;
use crate::value::{Arena, Value};

/// The document that a YAML text holds, with the text's symbols in its strings.
///
/// `None` if it is not one document, if a symbol is in a key, or if it has an alias or a tag.
pub(crate) fn decode_yaml<'a>(arena: &'a Arena, text: Value<'a>) -> Option<Value<'a>> {
    let (mut source, mut holes) = (String::new(), Vec::new());
    for piece in facts::pieces(text) {
        match piece {
            Value::String(literal) if literal.contains([IN_STRING, AS_VALUE]) => return None,
            Value::String(literal) => source.push_str(literal),
            _ => {
                write!(source, "{IN_STRING}{}{IN_STRING}", holes.len()).ok()?;
                holes.push(piece);
            }
        }
    }
    let document =
        parse(arena, &source).filter(|it| matches!(it, Value::Object(_) | Value::List(_)))?;
    fill(arena, document, &holes)
}

fn parse<'a>(arena: &'a Arena, source: &str) -> Option<Value<'a>> {
    let (mut open, mut documents) = (Vec::<Vec<Value<'a>>>::new(), Vec::new());
    for event in parser(source) {
        let (event, _) = event.ok().filter(|(event, _)| event.tag().is_none())?;
        let value = match &event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => plain(arena, value),
            Event::Scalar { value, .. } => arena.string(value),
            Event::SequenceStart { .. } | Event::MappingStart { .. }
                if open.len() < arena.max_depth() =>
            {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd { .. } => arena.list(&open.pop()?),
            Event::MappingEnd { .. } => {
                let members = open.pop()?;
                let entries =
                    members.as_chunks().0.iter().map(|&[key, value]| Some((key.as_text()?, value)));
                arena.object(&entries.collect::<Option<Vec<_>>>()?)
            }
            Event::SequenceStart { .. }
            | Event::MappingStart { .. }
            | Event::Alias { .. }
            | Event::UnresolvedAlias { .. } => return None,
            _ => continue,
        };
        open.last_mut().unwrap_or(&mut documents).push(value);
    }
    if let [only] = documents[..] { Some(only) } else { None }
}

fn plain<'a>(arena: &'a Arena, text: &str) -> Value<'a> {
    match (text, text.parse::<i32>()) {
        ("" | "~" | "null", _) => Value::NULL,
        ("true" | "false", _) => Value::Bool(text == "true"),
        (_, Ok(number)) if number.to_string() == text => arena.integer(number),
        _ => arena.string(text),
    }
}
