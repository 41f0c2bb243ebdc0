//! Terraform's JSON syntax, read into the same tree as the native one.
//!
//! JSON does not tell a provider's blocks from objects. They are read as arguments, which the
//! evaluator takes as blocks where the schema has one, unless they hold a `dynamic` block.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::source::hcl::parser::{ParseResult, list, object};
use crate::source::hcl::{
    Block, Body, Expr, Node, Position, SyntaxError, parse_expression, parse_template,
};
use crate::value::{Arena, Value, most_tree_bytes, parse_json};

pub(crate) fn parse_json_body<'a>(
    arena: &'a Arena,
    text: &'a str,
    file: usize,
    max_depth: usize,
) -> ParseResult<Body<'a>> {
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    arena.budget.afford(most_tree_bytes(text.as_bytes()) + 2 * lines * size_of::<usize>())?;
    let root: &RawValue = serde_json::from_str(text).map_err(|error| SyntaxError::Malformed {
        line: u32::try_from(error.line()).unwrap_or(u32::MAX),
    })?;
    let line_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let reader = JsonBodyReader { arena, text, file, max_depth, line_breaks };
    let root = reader.tree(root, max_depth)?;
    let mut blocks = Vec::new();
    for (name, member) in root.members().filter(|(name, _)| *name != "//") {
        let label_count = match name {
            "resource" | "data" | "ephemeral" => 2,
            "variable" | "output" | "module" | "provider" | "check" => 1,
            "locals" | "moved" => 0,
            _ => continue,
        };
        reader.blocks(name, &[], label_count, member, &mut blocks)?;
    }
    Ok(Body { arguments: &[], blocks: arena.slice(&blocks) })
}

/// JSON with its lines, its order and its repeated keys, all of which Terraform heeds.
struct JsonNode<'a> {
    at: Position,
    shape: JsonShape<'a>,
}

enum JsonShape<'a> {
    Scalar(Value<'a>),
    Array(Vec<JsonNode<'a>>),
    Object(Vec<(&'a str, JsonNode<'a>)>),
}

struct JsonBodyReader<'a> {
    arena: &'a Arena,
    text: &'a str,
    file: usize,
    max_depth: usize,
    line_breaks: Vec<usize>,
}

/// What the strings of an argument are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strings {
    Templates,
    Expressions,
    Literals,
}

impl<'a> JsonBodyReader<'a> {
    fn tree(&self, raw: &'a RawValue, levels_left: usize) -> ParseResult<JsonNode<'a>> {
        let levels_left = levels_left.checked_sub(1).ok_or(SyntaxError::TooDeep)?;
        let offset = raw.get().as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let line = u32::try_from(self.line_breaks.partition_point(|it| *it < offset) + 1)
            .unwrap_or(u32::MAX);
        let malformed = SyntaxError::Malformed { line };
        let shape = if raw.get().starts_with('{') {
            let members = raw.deserialize_map(MembersVisitor).map_err(|_| malformed)?;
            let read = |(key, member): (String, _)| {
                Ok((self.arena.str(&key), self.tree(member, levels_left)?))
            };
            JsonShape::Object(members.into_iter().map(read).collect::<ParseResult<_>>()?)
        } else if raw.get().starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(raw.get()).map_err(|_| malformed)?;
            JsonShape::Array(
                items
                    .into_iter()
                    .map(|item| self.tree(item, levels_left))
                    .collect::<ParseResult<_>>()?,
            )
        } else {
            JsonShape::Scalar(parse_json(self.arena, raw.get()).map_err(|_| malformed)?)
        };
        Ok(JsonNode { at: Position { file: self.file, line }, shape })
    }

    /// Each label is one more level of objects.
    fn blocks(
        &self,
        name: &'a str,
        labels: &[&'a str],
        label_count: usize,
        tree: &JsonNode<'a>,
        blocks: &mut Vec<Block<'a>>,
    ) -> ParseResult<()> {
        if labels.len() < label_count {
            return tree.members().filter(|(label, _)| *label != "//").try_for_each(
                |(label, member)| {
                    self.blocks(name, &[labels, &[label]].concat(), label_count, member, blocks)
                },
            );
        }
        for one in tree.objects() {
            blocks.push(Block {
                name,
                labels: self.arena.slice(labels),
                body: self.body(name, one)?,
                at: one.at,
            });
        }
        Ok(())
    }

    fn body(&self, owner: &str, tree: &JsonNode<'a>) -> ParseResult<Body<'a>> {
        let (mut arguments, mut blocks) = (Vec::new(), Vec::new());
        for (name, member) in tree.members().filter(|(name, _)| *name != "//") {
            let label_count = match (owner, name) {
                ("variable", "validation")
                | ("dynamic", "content")
                | ("provider", "default_tags")
                | ("resource" | "data", "lifecycle" | "connection") => Some(0),
                ("check", "data") => Some(2),
                ("locals" | "module" | "output" | "variable" | "dynamic", _) => None,
                ("resource", "provisioner") | (_, "dynamic") => Some(1),
                _ if member.holds_dynamic_block() => Some(0),
                _ => None,
            };
            if let Some(label_count) = label_count {
                self.blocks(name, &[], label_count, member, &mut blocks)?;
                continue;
            }
            let strings = match (owner, name) {
                ("variable", "type")
                | ("resource" | "data" | "module" | "output", "depends_on") => Strings::Expressions,
                ("variable", _) | ("output", "description") => Strings::Literals,
                _ => Strings::Templates,
            };
            arguments.push((name, self.expression(member, strings)?));
        }
        Ok(Body { arguments: self.arena.slice(&arguments), blocks: self.arena.slice(&blocks) })
    }

    fn expression(&self, tree: &JsonNode<'a>, strings: Strings) -> ParseResult<Expr<'a>> {
        let string = |text| match strings {
            Strings::Templates => parse_template(self.arena, text, tree.at, self.max_depth),
            Strings::Expressions => parse_expression(self.arena, text, tree.at, self.max_depth),
            Strings::Literals => Ok(Expr { node: Node::Literal(Value::String(text)), at: tree.at }),
        };
        let node = match &tree.shape {
            JsonShape::Scalar(Value::String(text)) => string(text)?.node,
            JsonShape::Scalar(value) => Node::Literal(*value),
            JsonShape::Array(items) => {
                let items = items.iter().map(|item| self.expression(item, strings));
                list(self.arena, &items.collect::<ParseResult<Vec<_>>>()?)
            }
            JsonShape::Object(members) => {
                let entries = members
                    .iter()
                    .map(|(key, it)| Ok((string(key)?, self.expression(it, strings)?)));
                object(self.arena, &entries.collect::<ParseResult<Vec<_>>>()?)
            }
        };
        Ok(Expr { node, at: tree.at })
    }
}

impl<'a> JsonNode<'a> {
    /// An object, or each object of an array.
    fn objects(&self) -> impl Iterator<Item = &Self> {
        let trees = if let JsonShape::Array(items) = &self.shape {
            items
        } else {
            std::slice::from_ref(self)
        };
        trees.iter().filter(|tree| matches!(tree.shape, JsonShape::Object(_)))
    }

    fn members(&self) -> impl Iterator<Item = (&'a str, &Self)> {
        let members = self.objects().flat_map(|tree| match &tree.shape {
            JsonShape::Object(members) => members.as_slice(),
            _ => &[],
        });
        members.map(|(key, member)| (*key, member))
    }

    fn holds_dynamic_block(&self) -> bool {
        let has_content = |tree: &Self| tree.members().any(|(key, _)| key == "content");
        self.members().any(|(key, member)| {
            key == "dynamic" && member.members().any(|(_, it)| has_content(it))
                || member.holds_dynamic_block()
        })
    }
}

struct MembersVisitor;

impl<'a> Visitor<'a> for MembersVisitor {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
