//! The caller's `overrides`: values for gaps, pinned names and stacks, patches, and what is
//! accepted.

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::deployment::{PATCH_KEY, Patches, TEMPLATE_KEY, parse_path};
use crate::map::model::gap::{Place, PlaceStep};
use crate::report::{Error, ErrorCode, Warning, WarningCode};
use crate::request::is_region;
use crate::resolve::{Block, Content, Field, Origin};
use crate::template::quota;
use crate::value::{Arena, FaultKind, Kind, Term, Value, parse_json};

#[derive(Default)]
pub(crate) struct Overrides<'a> {
    by_address: BTreeMap<&'a str, Vec<Entry<'a>>>,
    pub(crate) patches: Patches<'a>,
}

/// The key that holds a global resource in a region.
pub(crate) const REGION_KEY: &str = "$region";

const ACCEPT: &str = "$accept";

/// The key that has a stack make what an import left with Terraform.
pub(crate) const CREATE: &str = "$create";

/// The key that says whether a name keeps its prefix, and its two values.
pub(crate) const PREFIX: &str = "$prefix";
pub(crate) const KEEP: &str = "keep";
const DROP: &str = "drop";

pub(crate) struct Entry<'a> {
    key: &'a str,
    path: Vec<String>,
    pub(crate) value: Value<'a>,
    pub(crate) is_used: Cell<bool>,
}

impl<'a> Overrides<'a> {
    pub(crate) fn read(arena: &'a Arena, bytes: Option<&'a [u8]>) -> Result<Self, Error> {
        let invalid = |what: &str| {
            let shape = r#"It is JSON of the form {"<address>": {"<attribute path>": <value or intrinsic>}}."#;
            Error::new(ErrorCode::InvalidOverrides, format!("`overrides` {what}. {shape}"))
        };
        let Some(bytes) = bytes else { return Ok(Self::default()) };
        let (text, is_garbled) = arena.decode(bytes)?;
        if is_garbled {
            return Err(invalid("is not UTF-8, so save it as that"));
        }
        let document = match parse_json(arena, text) {
            Ok(Value::Object(document)) => document,
            Ok(_) => return Err(invalid("is not an object")),
            Err(fault) if fault.kind == FaultKind::TooDeep => {
                return Err(invalid("nests deeper than the limit `max-json-depth`"));
            }
            Err(fault) => {
                return Err(invalid(&format!("is not valid JSON at {}", fault.place_in(text))));
            }
        };
        let (mut by_address, mut patches, mut of_template) = (BTreeMap::new(), Vec::new(), None);
        for &(address, entries) in document.entries {
            if address == TEMPLATE_KEY {
                if !matches!(entries, Value::Object(_)) {
                    return Err(invalid("has a `$template` that is not an object"));
                }
                of_template = Some(entries);
                continue;
            }
            match entries.get(PATCH_KEY) {
                Some(patch @ Value::Object(_)) => patches.push((address, patch)),
                Some(_) => return Err(invalid("has a `$patch` that is not an object")),
                None => {}
            }
            let Value::Object(entries) = entries else {
                return Err(invalid("has an address whose value is not an object"));
            };
            let is_name = |text: &str| {
                (1..=quota::NAME_LENGTH - 55).contains(&text.len())
                    && text.bytes().all(|it| it.is_ascii_alphanumeric())
            };
            let entry = |&(key, value): &(&'a str, Value<'a>)| {
                if matches!(key, "$logical_id" | "$stack") && !value.as_str().is_some_and(is_name) {
                    return Err(invalid(&format!(
                        "has a `{key}` that is not 1 to 200 letters and digits"
                    )));
                }
                if key == PREFIX && !matches!(value.as_str(), Some(KEEP | DROP)) {
                    return Err(invalid("has a `$prefix` that is neither `keep` nor `drop`"));
                }
                if key == CREATE && value != Value::Bool(true) {
                    return Err(invalid("has a `$create` that is not `true`"));
                }
                if key == REGION_KEY && !value.as_str().is_some_and(is_region) {
                    return Err(invalid("has a `$region` that is not the name of a region"));
                }
                if key == ACCEPT && !is_acceptance(value) {
                    return Err(invalid(
                        "has an `$accept` that is neither `true` nor a list of attribute paths",
                    ));
                }
                Ok(Entry { key, path: parse_path(key), value, is_used: Cell::new(false) })
            };
            let others = entries.entries.iter().filter(|(key, _)| *key != PATCH_KEY);
            by_address.insert(address, others.map(entry).collect::<Result<_, _>>()?);
        }
        Ok(Self { by_address, patches: Patches::new(&patches, of_template) })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_address.is_empty()
    }

    pub(crate) fn logical_id(&self, address: &str) -> Option<&'a str> {
        self.pin(address, "$logical_id")
    }

    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.by_address.values().flatten().any(|entry| entry.key == key)
    }

    pub(crate) fn pin(&self, address: &str, key: &str) -> Option<&'a str> {
        self.used(address, key)?.as_str()
    }

    pub(crate) fn is_set(&self, address: &str, key: &str) -> bool {
        self.used(address, key).is_some()
    }

    /// The value of an entry, which then counts as used.
    fn used(&self, address: &str, key: &str) -> Option<Value<'a>> {
        let entry = self.by_address.get(address)?.iter().find(|entry| entry.key == key)?;
        entry.is_used.set(true);
        Some(entry.value)
    }

    /// Each `$accept`, with the address that it is under.
    pub(crate) fn acceptances(&self) -> impl Iterator<Item = (&'a str, &Entry<'a>)> {
        self.entries().filter(|(_, entry)| entry.key == ACCEPT)
    }

    fn entries(&self) -> impl Iterator<Item = (&'a str, &Entry<'a>)> {
        self.by_address
            .iter()
            .flat_map(|(address, entries)| entries.iter().map(move |entry| (*address, entry)))
    }

    /// The value for a gap. An entry for something around the gap gives only the part that is
    /// missing.
    pub(crate) fn value_for(
        &self,
        arena: &'a Arena,
        address: &str,
        place: Place<'a>,
    ) -> Option<Value<'a>> {
        let entries = self.by_address.get(address)?;
        let wanted = parse_path(&place.to_string());
        entries.iter().find_map(|entry| {
            let value = wanted.strip_prefix(entry.path.as_slice())?.iter().try_fold(
                entry.value,
                |value, step| {
                    let index = step.parse::<usize>().ok();
                    index
                        .and_then(|index| value.items().get(index).copied())
                        .or_else(|| value.items().first().unwrap_or(&value).get(step))
                },
            )?;
            entry.is_used.set(true);
            Some(with_intrinsics(arena, value))
        })
    }

    /// A warning for each entry that nothing has used, but for those that a pass answers for.
    pub(crate) fn unused(&self) -> impl Iterator<Item = Warning> {
        let unused =
            self.entries().filter(|(_, entry)| !entry.is_used.get() && entry.key != ACCEPT);
        unused.map(|(address, entry)| {
            let detail = format!(
                "The override `{}` of {address} fills nothing: there is no such gap, and an \
                 override never replaces what the plan resolved.",
                entry.key
            );
            Warning::new(WarningCode::OverrideUnused, detail)
        })
    }
}

fn is_acceptance(value: Value<'_>) -> bool {
    let is_path = |item: &Value<'_>| item.as_str().is_some();
    value == Value::Bool(true) || value.as_items().is_some_and(|items| items.iter().all(is_path))
}

fn with_intrinsics<'a>(arena: &'a Arena, value: Value<'a>) -> Value<'a> {
    match value.entries() {
        [("Fn::Split" | "Fn::GetAZs" | "Fn::Cidr", _)] => {
            arena.symbol(Term::Verbatim(value), Kind::List, None)
        }
        [(key, _)] if *key == "Ref" || key.starts_with("Fn::") => {
            arena.symbol(Term::Verbatim(value), Kind::String, None)
        }
        _ => arena.map_members(value, |_, _, member| with_intrinsics(arena, member)),
    }
}

/// The block with another value at a place in it, or with a map's entry removed.
pub(crate) fn replaced<'a>(
    arena: &'a Arena,
    block: Block<'a>,
    steps: &[PlaceStep<'a>],
    value: Option<Value<'a>>,
) -> Block<'a> {
    let change = |field: &Field<'a>| {
        let content =
            match (steps, field.content) {
                ([PlaceStep::Field(name)], _) if *name == field.name => {
                    content_of(arena, value.unwrap_or(Value::NULL), field.name)
                }
                ([PlaceStep::Field(name), PlaceStep::Entry(key)], Content::Value(map))
                    if *name == field.name =>
                {
                    let others = map.entries().iter().filter(|(other, _)| other != key).copied();
                    Content::Value(arena.object(
                        &others.chain(value.map(|value| (*key, value))).collect::<Vec<_>>(),
                    ))
                }
                ([PlaceStep::Block(name, index), rest @ ..], Content::Blocks(blocks))
                    if *name == field.name =>
                {
                    let nested = |(at, it): (usize, &Block<'a>)| {
                        if at == *index { replaced(arena, *it, rest, value) } else { *it }
                    };
                    Content::Blocks(
                        arena.slice(&blocks.iter().enumerate().map(nested).collect::<Vec<_>>()),
                    )
                }
                _ => field.content,
            };
        Field { content, ..*field }
    };
    Block { fields: arena.slice(&block.fields.iter().map(change).collect::<Vec<_>>()), ..block }
}

/// A list of objects is blocks, as in the plan.
fn content_of<'a>(arena: &'a Arena, value: Value<'a>, name: &str) -> Content<'a> {
    if name == "tags"
        || value.items().is_empty()
        || !value.items().iter().all(|item| matches!(item, Value::Object(_)))
    {
        return Content::Value(value);
    }
    let field = |&(name, it): &(&'a str, Value<'a>)| Field {
        name,
        content: content_of(arena, it, name),
        origin: Origin::Written,
        sensitive: false,
        site: None,
    };
    let block = |item: &Value<'a>| {
        Block::of(arena.slice(&item.entries().iter().map(field).collect::<Vec<_>>()))
    };
    Content::Blocks(arena.slice(&value.items().iter().map(block).collect::<Vec<_>>()))
}
