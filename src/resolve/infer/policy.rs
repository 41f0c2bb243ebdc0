//! Rebuilds a policy document that Terraform will read only during apply.
//!
//! The plan holds the data source's arguments. In goes its instance, and out comes its JSON text,
//! if each unknown in it stands where nothing but a bare ARN makes sense. `bucket.arn` and
//! `"${bucket.arn}/*"` have the same references, so a bucket among the resources ends it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::address::Mode;
use crate::plan::{Action, Plan};
use crate::provider::data_sources::{self, Computation};
use crate::provider::identifiers;
use crate::resolve::generated::Referent;
use crate::resolve::infer::evidence::Evidence;
use crate::resolve::infer::trace::{ExpressionScope, Tracer};
use crate::value::{Arena, Attribute, Guess, InstanceId, Kind, Term, Value, parse_json};

/// Documents are merged into each other at most this deep, which keeps the stack small.
const MOST_NESTED: usize = 16;
const VERSION: &str = "2012-10-17";

pub(super) struct Policies<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    /// `None` for one that cannot be rebuilt, or is being rebuilt.
    documents: FxHashMap<InstanceId, Option<Value<'a>>>,
    depth: usize,
}

/// A planned block of a document, with how it is written.
#[derive(Clone, Copy)]
struct Part<'a, 'p> {
    values: Value<'a>,
    evidence: Evidence<'a, 'p>,
    from: ExpressionScope<'a, 'p>,
}

/// Where in a statement an ARN stands.
#[derive(Clone, Copy)]
enum Position<'s> {
    Principal,
    /// With the statement's actions.
    Resource(&'s [&'s str]),
    /// With the condition's key.
    Condition(&'s str),
}

impl<'a, 'p> Policies<'a, 'p> {
    pub(super) fn new(arena: &'a Arena, plan: &'p Plan<'a>) -> Self {
        Self { arena, plan, documents: FxHashMap::default(), depth: 0 }
    }

    /// The text of the document that a referent is.
    pub(super) fn text(
        &mut self,
        tracer: &mut Tracer<'a, 'p>,
        referent: Referent<'a>,
    ) -> Option<Value<'a>> {
        let mut pieces = Vec::new();
        print(self.arena, self.document(tracer, referent)?, &mut pieces);
        Some(self.arena.concat(&pieces, None)).filter(|text| !text.summary().has_unknown)
    }

    fn document(
        &mut self,
        tracer: &mut Tracer<'a, 'p>,
        referent: Referent<'a>,
    ) -> Option<Value<'a>> {
        let (id, instance) = (referent.instance, &self.plan[referent.instance]);
        let computation = data_sources::computation(instance.resource.type_name);
        let is_document = matches!(computation, Some(Computation::PolicyDocument))
            && instance.action == Action::Read
            && matches!(referent.path, "json" | "minified_json" | "");
        if !is_document || instance.values.summary().has_secret || self.depth >= MOST_NESTED {
            return None;
        }
        if let Some(document) = self.documents.get(&id) {
            return *document;
        }
        self.documents.insert(id, None);
        self.depth += 1;
        let document = self.merged(tracer, id);
        self.depth -= 1;
        self.documents.insert(id, document);
        document
    }

    /// The sources, the own statements and the overrides. A statement replaces one with its `Sid`.
    fn merged(&mut self, tracer: &mut Tracer<'a, 'p>, id: InstanceId) -> Option<Value<'a>> {
        let (arena, plan) = (self.arena, self.plan);
        let part = Part {
            values: plan[id].values,
            evidence: Evidence::Body(&plan.config(id)?.body),
            from: ExpressionScope::of_instance(plan, id),
        };
        let mut own = Vec::new();
        for statement in part.blocks("statement", false)? {
            own.push(self.statement(tracer, statement)?);
        }
        let version = Some(part.text("version")?).filter(|it| !it.is_empty()).unwrap_or(VERSION);
        let mut documents = self.documents_in(tracer, part, "source_json")?;
        documents.extend(self.documents_in(tracer, part, "source_policy_documents")?);
        documents.push(arena.object(&[
            ("Id", Value::String(part.text("policy_id")?)),
            ("Statement", arena.list(&own)),
            ("Version", Value::String(version)),
        ]));
        documents.extend(self.documents_in(tracer, part, "override_policy_documents")?);
        documents.extend(self.documents_in(tracer, part, "override_json")?);

        let (mut name, mut version, mut statements) = (Value::NULL, "", Vec::new());
        let mut positions = FxHashMap::default();
        for document in documents {
            name = document.get("Id").filter(|it| !it.is_blank()).unwrap_or(name);
            version = version.max(document.member("Version").as_str().unwrap_or_default());
            let listed = document.member("Statement");
            if !listed.is_blank() && listed.as_items().is_none() {
                return None;
            }
            for &statement in listed.items() {
                let sid = statement.member("Sid").as_str().filter(|it| !it.is_empty());
                let end = statements.len();
                let position = sid.map_or(end, |sid| *positions.entry(sid).or_insert(end));
                let statement = without_blanks(arena, statement.entries());
                match statements.get_mut(position) {
                    Some(replaced) => *replaced = statement,
                    None => statements.push(statement),
                }
            }
        }
        let (statements, version) = (arena.list(&statements), Value::String(version));
        let members = [("Id", name), ("Statement", statements), ("Version", version)];
        Some(without_blanks(arena, &members)).filter(|it| !it.summary().has_unknown)
    }

    fn documents_in(
        &mut self,
        tracer: &mut Tracer<'a, 'p>,
        part: Part<'a, 'p>,
        name: &'a str,
    ) -> Option<Vec<Value<'a>>> {
        let value = part.values.member(name);
        let texts = value.as_items().unwrap_or(std::slice::from_ref(&value));
        // A list that is wholly unknown may have any length.
        if name.ends_with("documents") && matches!(value, Value::Unknown(_)) {
            return None;
        }
        let mut referents = self.referents(tracer, part, name, texts, false)?.into_iter();
        let mut documents = Vec::new();
        for text in texts.iter().filter(|it| !it.is_blank()) {
            documents.push(match text.as_str() {
                Some(text) => parse_json(self.arena, text).ok()?,
                None => self.document(tracer, referents.next()?)?,
            });
        }
        Some(documents)
    }

    fn statement(&self, tracer: &mut Tracer<'a, 'p>, part: Part<'a, 'p>) -> Option<Value<'a>> {
        let arena = self.arena;
        let effect = Some(part.text("effect")?).filter(|it| !it.is_empty()).unwrap_or("Allow");
        let mut members =
            vec![("Sid", Value::String(part.text("sid")?)), ("Effect", Value::String(effect))];
        for (key, name) in [("Action", "actions"), ("NotAction", "not_actions")] {
            let actions = Some(part.values.member(name)).filter(|it| it.is_known())?;
            members.push((key, one_or_several(arena, &descending(actions.items().to_vec()))));
        }
        let actions = part.values.member("actions").items();
        let actions: Vec<_> = actions.iter().filter_map(|it| it.as_str()).collect();
        for (key, name) in [("Resource", "resources"), ("NotResource", "not_resources")] {
            let arns = self.strings(tracer, part, name, Position::Resource(&actions))?;
            members.push((key, one_or_several(arena, &descending(arns))));
        }
        for (key, name) in [("Principal", "principals"), ("NotPrincipal", "not_principals")] {
            let mut by_type = BTreeMap::<_, Vec<_>>::new();
            for block in part.blocks(name, true)? {
                let named = self.strings(tracer, block, "identifiers", Position::Principal)?;
                by_type.entry(block.text("type")?).or_default().extend(descending(named));
            }
            let principals = grouped(arena, by_type);
            let is_everyone = principals.entries() == [("*", Value::String("*"))];
            members.push((key, if is_everyone { Value::String("*") } else { principals }));
        }
        let mut tests = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for block in part.blocks("condition", true)? {
            let (test, key) = (block.text("test")?, block.text("variable")?);
            let values = self.strings(tracer, block, "values", Position::Condition(key))?;
            tests.entry(test).or_default().entry(key).or_default().extend(values);
        }
        let tests: Vec<_> =
            tests.into_iter().map(|(test, it)| (test, grouped(arena, it))).collect();
        members.push(("Condition", arena.object(&tests)));
        Some(without_blanks(arena, &members))
    }

    /// The members of a list, with a symbol for each that is unknown.
    fn strings(
        &self,
        tracer: &mut Tracer<'a, 'p>,
        part: Part<'a, 'p>,
        name: &'a str,
        position: Position<'_>,
    ) -> Option<Vec<Value<'a>>> {
        let list = Some(part.values.member(name)).filter(|it| !matches!(it, Value::Unknown(_)))?;
        let allows_literals = matches!(position, Position::Principal);
        let referents = self.referents(tracer, part, name, list.items(), allows_literals)?;
        let mut referents = referents.into_iter();
        let member = |item: &Value<'a>| match item.as_str() {
            // The provider takes `&{` for IAM's `${`.
            Some(text) => Some(self.arena.string(&text.replace("&{", "${"))),
            None => self.bare_arn(referents.next()?, position),
        };
        list.items().iter().filter(|item| !item.is_null()).map(member).collect()
    }

    /// What the unknowns among `items` come from, if the references give exactly one for each.
    fn referents(
        &self,
        tracer: &mut Tracer<'a, 'p>,
        part: Part<'a, 'p>,
        name: &'a str,
        items: &[Value<'a>],
        allows_literals: bool,
    ) -> Option<Vec<Referent<'a>>> {
        let holes = items.iter().filter(|item| matches!(item, Value::Unknown(_))).count();
        if holes == 0 {
            return Some(Vec::new());
        }
        let evidence @ Evidence::Expression(_) = part.evidence.member(name) else { return None };
        let trace = tracer.evidence(part.from, evidence);
        let pending: Vec<_> =
            trace.referents.iter().copied().filter(|it| it.is_pending(self.plan)).collect();
        // A variable's text could be joined to a reference.
        let is_clear = !trace.is_opaque && (allows_literals || !trace.has_literal);
        if is_clear && pending.len() == holes { Some(pending) } else { None }
    }

    fn bare_arn(&self, referent: Referent<'a>, position: Position<'_>) -> Option<Value<'a>> {
        let resource = self.plan[referent.instance].resource;
        let path = if referent.path.is_empty() { "arn" } else { referent.path };
        let is_bare = match position {
            Position::Principal => identifiers::is_principal(resource.type_name, path),
            Position::Resource(actions) => {
                path == "arn" && identifiers::has_nothing_below(resource.type_name, actions)
            }
            Position::Condition(key) if key.eq_ignore_ascii_case("aws:SourceArn") => {
                path == "arn" && identifiers::is_bare_source(resource.type_name)
            }
            Position::Condition(key) => {
                key.eq_ignore_ascii_case("aws:PrincipalArn")
                    && identifiers::is_principal(resource.type_name, path)
            }
        };
        if !is_bare || resource.mode != Mode::Managed {
            return None;
        }
        let (instance, guess) = (referent.instance, Some(Guess::BareArn));
        let attribute = Attribute { instance, path, planned: None, configured: None, guess };
        Some(self.arena.symbol(Term::Attribute(attribute), Kind::String, None))
    }
}

impl<'a> Part<'a, '_> {
    /// Empty if it is not set, and `None` if it is unknown.
    fn text(self, name: &str) -> Option<&'a str> {
        let value = self.values.member(name);
        if value.is_null() { Some("") } else { value.as_str() }
    }

    /// `None` if they are unknown, or any one is as a whole.
    fn blocks(self, name: &'a str, is_set: bool) -> Option<Vec<Self>> {
        let value = self.values.member(name);
        let blocks = if value.is_null() { &[] } else { value.as_items()? };
        let part = |(position, values): (usize, &Value<'a>)| {
            let Value::Object(_) = values else { return None };
            let evidence = self.evidence.member(name).of_block(blocks, position, is_set);
            Some(Self { values: *values, evidence, ..self })
        };
        blocks.iter().enumerate().map(part).collect()
    }
}

/// The provider's order for a set.
fn descending(mut items: Vec<Value<'_>>) -> Vec<Value<'_>> {
    items.sort_by_key(|item| std::cmp::Reverse(item.as_str()));
    items
}

fn one_or_several<'a>(arena: &'a Arena, items: &[Value<'a>]) -> Value<'a> {
    if let [only] = items { *only } else { arena.list(items) }
}

fn grouped<'a>(arena: &'a Arena, lists: BTreeMap<&'a str, Vec<Value<'a>>>) -> Value<'a> {
    let entries = lists.into_iter().map(|(key, items)| (key, one_or_several(arena, &items)));
    arena.object(&entries.collect::<Vec<_>>())
}

fn without_blanks<'a>(arena: &'a Arena, members: &[(&'a str, Value<'a>)]) -> Value<'a> {
    arena.object(&members.iter().copied().filter(|(_, it)| !it.is_blank()).collect::<Vec<_>>())
}

/// Compact JSON, with each symbol inside a string. Recursion is bounded by the depth of a value.
fn print<'a>(arena: &'a Arena, value: Value<'a>, pieces: &mut Vec<Value<'a>>) {
    let quoted = |text: &str| arena.string(&serde_json::Value::from(text).to_string());
    let comma = |position| Value::String(if position == 0 { "" } else { "," });
    match value {
        Value::Object(_) => {
            pieces.push(Value::String("{"));
            for (position, &(key, member)) in value.entries().iter().enumerate() {
                pieces.extend([comma(position), quoted(key), Value::String(":")]);
                print(arena, member, pieces);
            }
            pieces.push(Value::String("}"));
        }
        Value::List(_) | Value::Set(_) => {
            pieces.push(Value::String("["));
            for (position, item) in value.items().iter().enumerate() {
                pieces.push(comma(position));
                print(arena, *item, pieces);
            }
            pieces.push(Value::String("]"));
        }
        Value::String(text) => pieces.push(quoted(text)),
        Value::Null(_) => pieces.push(Value::String("null")),
        Value::Symbol(_) => pieces.extend([Value::String("\""), value, Value::String("\"")]),
        _ => pieces.push(value),
    }
}
