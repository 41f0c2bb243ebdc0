//! `yamldecode`, with Terraform's rules for what a plain scalar means.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{Event, Options, Parser, ScalarStyle, StrInput};

use crate::eval::functions::invocation::{Attempt, Invocation, Stop, invalid, normalized};
use crate::eval::functions::signature::{Function, function};
use crate::eval::functions::{decimal, facts, json, time};
use crate::value::{Term, Value};

pub(super) const FUNCTIONS: &[Function] = &[function("yamldecode", 1, 1, yamldecode)];

const MALFORMED: Stop<'static> = invalid("the text is not one YAML document");
const UNSUPPORTED: &str = "is given a tag, a timestamp or a number that is not supported";

/// A collection that is being read. A mapping's keys and values alternate.
struct Open<'a> {
    anchor: usize,
    members: Vec<Value<'a>>,
}

/// Reads a block scalar that ends the text as libyaml does, and with it Terraform and AWS: no
/// newline is added.
pub(super) fn parser(text: &str) -> Parser<'_, StrInput<'_>> {
    let mut options = Options::default();
    options.block_scalar_eof_without_line_feed = true;
    Parser::new_from_str_with_options(text, options)
}

fn yamldecode<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
    if let Some(Term::Json { .. }) = call.arg(0).as_term()
        && !facts::is_settled(call.arg(0))
        && let Some(document) = json::decode_document(call.arena, call.arg(0))
    {
        return Ok(document);
    }
    let (mut stack, mut anchors, mut documents) =
        (Vec::<Open<'a>>::new(), FxHashMap::default(), Vec::new());
    for event in parser(call.text(0)?) {
        call.charge(1)?;
        // Parsers differ on what they accept, so a refusal here need not be Terraform's.
        let (event, _) =
            event.map_err(|_| call.unresolved("is given text that could not be read as YAML"))?;
        let tag = event.tag().map(|tag| {
            tag.suffix_in_namespace("tag:yaml.org,2002:")
                .ok_or(invalid("the tag is not a standard one"))
        });
        let tag = tag.transpose()?;
        let (value, anchor) = match &event {
            Event::Scalar { value, style, anchor_id, .. } => {
                (scalar(call, value, *style, tag.as_deref())?, *anchor_id)
            }
            // An alias shares its value, whose weight the arena counts at every use.
            Event::Alias { anchor_id, .. } => (*anchors.get(anchor_id).ok_or(MALFORMED)?, 0),
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if stack.len() > call.arena.max_depth() {
                    return Err(call.unresolved(
                        "is given text nested deeper than the limit `max-json-depth`",
                    ));
                }
                stack.push(Open { anchor: *anchor_id, members: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Open { anchor, members } = stack.pop().ok_or(MALFORMED)?;
                let is_list = matches!(event, Event::SequenceEnd { .. });
                (if is_list { call.list(&members)? } else { mapping(call, &members)? }, anchor)
            }
            Event::UnresolvedAlias { .. } => return Err(MALFORMED),
            _ => continue,
        };
        if value.summary().has_unknown {
            return Err(Stop::Unknown(value));
        }
        anchors.insert(anchor, value);
        stack.last_mut().map_or(&mut documents, |open| &mut open.members).push(value);
    }
    match documents[..] {
        [document] => Ok(document),
        _ => Err(MALFORMED),
    }
}

fn mapping<'a>(call: &mut Invocation<'a, '_>, members: &[Value<'a>]) -> Attempt<'a> {
    let mut entries = Vec::new();
    for &[key, value] in members.as_chunks().0 {
        if key == Value::String("<<") {
            let merged = call.object_of(value)?.entries();
            call.reserve(merged.len() * 64)?;
            entries.extend_from_slice(merged);
        } else {
            entries.push((key.as_text().ok_or(invalid("a key is not a string"))?, value));
        }
        call.fits(entries.len() * 8)?;
    }
    call.object(&entries)
}

fn scalar<'a>(
    call: &mut Invocation<'a, '_>,
    text: &str,
    style: ScalarStyle,
    tag: Option<&str>,
) -> Attempt<'a> {
    static DATE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt ] *[0-9]{1,2}:[0-9]{1,2}:[0-9].*)?$").ok()
    });

    let string = Value::String(normalized(call.arena, call.arena.str(text)));
    match tag {
        Some("str") => return Ok(string),
        None if text.is_empty()
            && matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }) =>
        {
            return Ok(Value::NULL);
        }
        None if !matches!(style, ScalarStyle::Plain { .. }) => return Ok(string),
        Some(_) => return Err(call.unresolved(UNSUPPORTED)),
        None => {}
    }
    let radix = [("0x", 16), ("0o", 8)].into_iter().find_map(|(prefix, radix)| {
        Some((
            text.strip_prefix(prefix)
                .filter(|it| !it.is_empty() && it.chars().all(|it| it.is_digit(radix)))?,
            radix,
        ))
    });
    let value = match (text, radix) {
        ("" | "~" | "null" | "Null" | "NULL", _) => Some(Value::NULL),
        ("y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE", _) => {
            Some(Value::Bool(true))
        }
        (
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE",
            _,
        ) => Some(Value::Bool(false)),
        (_, Some((digits, radix))) => {
            u64::from_str_radix(digits, radix).ok().map(|it| call.arena.integer(it))
        }
        _ if decimal::is_decimal(text) => decimal::parse(call.arena, text),
        _ if [".inf", ".nan"]
            .iter()
            .any(|it| text.trim_start_matches(['+', '-']).eq_ignore_ascii_case(it)) =>
        {
            None
        }
        _ if DATE.as_ref().is_some_and(|date| date.is_match(text)) => timestamp(call, text),
        _ => Some(string),
    };
    value.ok_or_else(|| call.unresolved(UNSUPPORTED))
}

/// Terraform respells a date as a full timestamp.
fn timestamp<'a>(call: &Invocation<'a, '_>, text: &str) -> Option<Value<'a>> {
    let full = if text.contains(':') { text.to_owned() } else { format!("{text}T00:00:00Z") };
    time::respelled(&full).map(|text| call.arena.string(&text))
}
