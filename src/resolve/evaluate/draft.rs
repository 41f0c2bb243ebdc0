//! Evaluates the arguments and blocks of a body, with no regard to the plan's values.

use super::Evaluator;
use crate::eval::host::Host;
use crate::schema::provider::{self, Nested, Nesting, Type};
use crate::source::hcl::{Block, Body, Expr};
use crate::value::{Arena, Kind, Site, Symbol, Term, Value};

/// What a body sets, sorted by name. Null arguments are left out.
#[derive(Default)]
pub(super) struct Draft<'a>(pub(super) Vec<Entry<'a>>);

pub(super) struct Entry<'a> {
    pub(super) name: &'a str,
    pub(super) site: Option<Site<'a>>,
    pub(super) content: Drafted<'a>,
}

pub(super) enum Drafted<'a> {
    /// An attribute, or blocks that are wholly unknown.
    Value(Value<'a>),
    Blocks(Vec<Draft<'a>>),
}

type Schema = Option<&'static provider::Block>;

impl<'a> Evaluator<'a, '_> {
    /// The body of a resource, less what is addressed to Terraform itself.
    pub(super) fn draft_resource(&mut self, body: Body<'a>, schema: Schema) -> Draft<'a> {
        const META: [&str; 7] =
            ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];
        self.draft(body, schema, &META)
    }

    pub(super) fn draft(&mut self, body: Body<'a>, schema: Schema, skipped: &[&str]) -> Draft<'a> {
        let mut entries = Vec::with_capacity(body.arguments.len() + body.blocks.len());
        for (name, expr) in body.arguments.iter().filter(|(name, _)| !skipped.contains(name)) {
            let value = self.argument(Some(expr));
            self.at = expr.at;
            entries.extend(self.entry(name, value, schema));
        }
        for block in body.blocks.iter().filter(|block| !skipped.contains(&block.name)) {
            let name = block.generates();
            let inner = nested(schema, name).map(Nested::body);
            let content = if name == block.name {
                Drafted::Blocks(vec![self.draft(block.body, inner, &[])])
            } else {
                self.dynamic(block, inner)
            };
            if !matches!(&content, Drafted::Blocks(none) if none.is_empty()) {
                entries.push(Entry { name, site: self.site_at(block.at), content });
            }
        }
        entries.sort_by_key(|entry| entry.name);
        // Blocks of one name become one entry, which is unknown if any of them is.
        entries.dedup_by(|later, first| {
            later.name == first.name && {
                let later = std::mem::replace(&mut later.content, Drafted::Value(Value::NULL));
                match (&mut first.content, later) {
                    (Drafted::Blocks(blocks), Drafted::Blocks(more)) => blocks.extend(more),
                    (kept, later) => {
                        let parts = [kept.to_value(self.arena), later.to_value(self.arena)];
                        let unknown = parts.into_iter().find(|part| !matches!(part, Value::List(_)));
                        *kept = Drafted::Value(self.guard(unknown.unwrap_or(Value::NULL), &parts));
                    }
                }
                true
            }
        });
        Draft(entries)
    }

    fn dynamic(&mut self, block: &Block<'a>, schema: Schema) -> Drafted<'a> {
        let iterator = block.body.argument("iterator").and_then(Expr::as_name).unwrap_or(block.generates());
        let content = block.body.blocks_named("content").next().map(|it| it.body).unwrap_or_default();
        let collection = self.argument(block.body.argument("for_each"));
        self.at = block.at;
        let members = self.members(collection, "a dynamic block");
        match members.unwrap_or_else(|invalid| Err(self.or_unknown(Err(invalid)))) {
            Ok(members) => {
                let drafts = members.into_iter().map_while(|(key, value)| {
                    self.hold(size_of::<Entry<'_>>() * (1 + content.arguments.len() + content.blocks.len()));
                    let each = self.arena.object(&[("key", key), ("value", value)]);
                    self.spend(1)
                        .then(|| self.bound(&[(iterator, each)], |this| this.draft(content, schema, &[])))
                });
                Drafted::Blocks(drafts.collect())
            }
            Err(unknown) => {
                let sample = self.bound(&[(iterator, unknown)], |this| this.draft(content, schema, &[]));
                Drafted::Value(self.guard(unknown, &[collection, sample.to_value(self.arena)]))
            }
        }
    }

    fn entry(&mut self, name: &'a str, value: Value<'a>, schema: Schema) -> Option<Entry<'a>> {
        // The JSON syntax allows a comment among a block's arguments.
        if value.is_null() || name == "//" {
            return None;
        }
        let content = match schema.and_then(|body| body.get(name)).map(|attribute| &attribute.ty) {
            Some(Type::Nested(nested)) if nested.nesting != Nesting::Map => {
                self.as_blocks(value, nested.body())
            }
            Some(ty) => Drafted::Value(self.conform(value, ty)),
            None => Drafted::Value(self.open_all(value)),
        };
        Some(Entry { name, site: self.site(), content })
    }

    /// An object, or a list of them, where the schema nests.
    fn as_blocks(&mut self, value: Value<'a>, schema: &'static provider::Block) -> Drafted<'a> {
        let value = self.open(value);
        let items = match value {
            Value::Object(_) => vec![value],
            Value::List(_) | Value::Set(_) => value.items().iter().map(|item| self.open(*item)).collect(),
            _ => return Drafted::Value(value),
        };
        let mut drafts = Vec::with_capacity(items.len());
        for item in items.iter().filter(|item| !item.is_null()) {
            match item.revealed() {
                Value::Object(object) if self.spend(object.entries.len()) => {
                    self.hold(size_of::<Entry<'_>>() * object.entries.len());
                    let entries =
                        object.entries.iter().filter_map(|&(name, it)| self.entry(name, it, Some(schema)));
                    drafts.push(Draft(entries.collect()));
                }
                unknown @ Value::Unknown(_) => return Drafted::Value(self.guard(unknown, &items)),
                _ => return Drafted::Value(value),
            }
        }
        Drafted::Blocks(drafts)
    }

    /// Opens each whole resource in a value.
    pub(super) fn open_all(&mut self, value: Value<'a>) -> Value<'a> {
        match value {
            Value::Symbol(Symbol { term: Term::If { .. }, .. }) => {
                self.arena.map_operands(value, |it| self.open_all(it))
            }
            Value::Symbol(symbol) if symbol.kind == Kind::Other => self.open(value),
            _ if value.summary().has_symbol && self.pay_for(value) => {
                self.arena.map_members(value, |_, _, member| self.open_all(member))
            }
            _ => value,
        }
    }
}

pub(super) fn nested(schema: Schema, name: &str) -> Option<&'static Nested> {
    if let Type::Nested(nested) = &schema?.get(name)?.ty { Some(nested) } else { None }
}

impl<'a> Draft<'a> {
    /// An object, in which each kind of block is a list.
    pub(super) fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        arena.object(
            &self.0.iter().map(|entry| (entry.name, entry.content.to_value(arena))).collect::<Vec<_>>(),
        )
    }
}

impl<'a> Drafted<'a> {
    pub(super) fn to_value(&self, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Value(value) => *value,
            Self::Blocks(drafts) => {
                arena.list(&drafts.iter().map(|it| it.to_value(arena)).collect::<Vec<_>>())
            }
        }
    }
}
