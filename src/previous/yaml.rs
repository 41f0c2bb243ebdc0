//! A template in YAML as the document that its JSON would be. `!Ref x` becomes `{"Ref": "x"}`,
//! and `!GetAtt a.b` becomes `{"Fn::GetAtt": ["a", "b"]}`.

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use crate::value::{Arena, Value};

/// A collection that is being read. A mapping's keys and values alternate.
struct Open<'a> {
    intrinsic: Option<&'a str>,
    members: Vec<Value<'a>>,
}

/// An error is the line at fault. CloudFormation takes no alias, so neither does this.
pub(super) fn parse<'a>(arena: &'a Arena, text: &str) -> Result<Value<'a>, usize> {
    let mut line = 1;
    document(arena, text, &mut line).ok_or(line)
}

/// `line` follows the reading.
fn document<'a>(arena: &'a Arena, text: &str, line: &mut usize) -> Option<Value<'a>> {
    let (mut open, mut documents) = (Vec::<Open<'a>>::new(), Vec::new());
    for event in Parser::new_from_str(text) {
        *line = event.as_ref().map_or_else(|it| it.marker().line(), |(_, span)| span.start.line());
        let (event, _) = event.ok()?;
        let tagged = event.tag().and_then(|tag| intrinsic(arena, tag));
        let (value, intrinsic) = match &event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if event.tag().is_none() =>
            {
                (plain(arena, value), None)
            }
            Event::Scalar { value, .. } if tagged == Some("Fn::GetAtt") => {
                let parts: Vec<_> = value.splitn(2, '.').map(|part| arena.string(part)).collect();
                (arena.list(&parts), tagged)
            }
            Event::Scalar { value, .. } => (arena.string(value), tagged),
            Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                if open.len() >= arena.max_depth() {
                    return None;
                }
                open.push(Open { intrinsic: tagged, members: Vec::new() });
                continue;
            }
            Event::SequenceEnd { .. } => {
                let Open { intrinsic, members } = open.pop()?;
                (arena.list(&members), intrinsic)
            }
            Event::MappingEnd { .. } => {
                let Open { intrinsic, members } = open.pop()?;
                let entry = |&[key, value]: &[Value<'a>; 2]| Some((key.as_text()?, value));
                let entries: Option<Vec<_>> = members.as_chunks().0.iter().map(entry).collect();
                (arena.object(&entries?), intrinsic)
            }
            Event::Alias { .. } | Event::UnresolvedAlias { .. } => return None,
            _ => continue,
        };
        let value = intrinsic.map_or(value, |name| arena.object(&[(name, value)]));
        let members = open.last_mut().map_or(&mut documents, |it| &mut it.members);
        arena.budget.push(members, value).ok()?;
    }
    if let [only] = documents[..] { Some(only) } else { None }
}

fn intrinsic<'a>(arena: &'a Arena, tag: &Tag) -> Option<&'a str> {
    match tag.parts() {
        ("!", name @ ("Ref" | "Condition")) => Some(arena.str(name)),
        ("!", name) => Some(arena.format(format_args!("Fn::{name}"))),
        _ => None,
    }
}

/// Any other number stays text, which is the same to CloudFormation.
fn plain<'a>(arena: &'a Arena, text: &str) -> Value<'a> {
    match (text, text.parse::<i64>()) {
        ("" | "~" | "null", _) => Value::NULL,
        // CloudFormation reads YAML 1.1.
        ("true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON", _) => {
            Value::Bool(true)
        }
        ("false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF", _) => {
            Value::Bool(false)
        }
        (_, Ok(number)) if number.to_string() == text => arena.integer(number),
        _ => arena.string(text),
    }
}
