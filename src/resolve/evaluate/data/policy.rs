//! `aws_iam_policy_document`, as the provider builds and prints it.

use std::collections::BTreeMap;

use crate::eval::functions;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::resolve::evaluate::Evaluator;
use crate::value::{Kind, Term, Value};

/// The provider prints these members in this order, and those of any other object by name.
const ORDER: [&str; 12] = [
    "Version",
    "Id",
    "Statement",
    "Sid",
    "Effect",
    "Action",
    "NotAction",
    "Resource",
    "NotResource",
    "Principal",
    "NotPrincipal",
    "Condition",
];

/// A part, or the unknown that hides the whole document.
type Built<'a, T> = Result<T, Value<'a>>;

#[derive(Default)]
struct Policy<'a> {
    version: Option<Value<'a>>,
    id: Option<Value<'a>>,
    /// Each with its `Sid` as far as that is known.
    statements: Vec<(Value<'a>, Value<'a>)>,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn policy_document(&mut self, arguments: Value<'a>) -> Value<'a> {
        self.build_policy(arguments).unwrap_or_else(|unknown| self.guard(unknown, &[arguments]))
    }

    fn build_policy(&mut self, arguments: Value<'a>) -> Built<'a, Value<'a>> {
        let mut statements = Vec::new();
        for block in self.listed(arguments.member("statement"))? {
            statements.push(self.statement(block)?);
        }
        let own = self.arena.object(&[
            ("Id", arguments.member("policy_id")),
            ("Statement", self.arena.list(&statements)),
            ("Version", arguments.get("version").unwrap_or(Value::String("2012-10-17"))),
        ]);
        let mut documents =
            self.documents(arguments.member("source_json"), arguments.member("source_policy_documents"))?;
        documents.push(own);
        documents.extend(self.documents(Value::NULL, arguments.member("override_policy_documents"))?);
        documents.extend(self.documents(arguments.member("override_json"), Value::NULL)?);
        let mut policy = Policy::default();
        for document in documents {
            self.lay_over(&mut policy, document)?;
        }
        let statements: Vec<_> = policy.statements.into_iter().map(|(_, statement)| statement).collect();
        Ok(self.without_blanks(&[
            ("Id", policy.id.unwrap_or(Value::NULL)),
            ("Statement", self.arena.list(&statements)),
            ("Version", policy.version.unwrap_or(Value::NULL)),
        ]))
    }

    fn documents(&mut self, single: Value<'a>, list: Value<'a>) -> Built<'a, Vec<Value<'a>>> {
        let texts = [single].into_iter().chain(self.listed(list)?).filter(|text| !text.is_blank());
        let decode = |text: Value<'a>| {
            let configured =
                if let Some(Term::Attribute(it)) = text.as_term() { it.configured } else { None };
            let text = configured.unwrap_or(text);
            if let Some(Term::Json { document, .. }) = text.as_term() {
                return *document;
            }
            let decoded = functions::call(self, "jsondecode", &[text]);
            self.or_unknown(decoded)
        };
        Ok(texts.map(decode).collect())
    }

    /// A statement replaces the one with its `Sid`, and otherwise is added.
    fn lay_over(&mut self, policy: &mut Policy<'a>, document: Value<'a>) -> Built<'a, ()> {
        if let Value::Unknown(_) = document.revealed() {
            return Err(document.revealed());
        }
        policy.id = document.get("Id").filter(|id| !id.is_blank()).or(policy.id);
        let version = document
            .get("Version")
            .filter(|new| policy.version.is_none_or(|old| new.as_str() > old.as_str()));
        policy.version = version.or(policy.version);
        for statement in self.listed(document.member("Statement"))? {
            let sid = statement.member("Sid");
            if let Some(unknown) = [statement, sid].into_iter().find(|it| matches!(it, Value::Unknown(_))) {
                return Err(unknown);
            }
            let sid = self.planned(sid).unwrap_or(sid);
            let statement = if sid.is_blank() { self.without_sid(statement) } else { statement };
            self.spend(policy.statements.len() / 8);
            match policy.statements.iter_mut().find(|(other, _)| !sid.is_blank() && *other == sid) {
                Some((_, replaced)) => *replaced = statement,
                None => policy.statements.push((sid, statement)),
            }
        }
        Ok(())
    }

    fn without_sid(&self, statement: Value<'a>) -> Value<'a> {
        let rest: Vec<_> = statement.entries().iter().copied().filter(|(key, _)| *key != "Sid").collect();
        if statement.get("Sid").is_some() { self.arena.object(&rest) } else { statement }
    }

    fn statement(&mut self, block: Value<'a>) -> Built<'a, Value<'a>> {
        let effect = block.get("effect").filter(|it| !it.is_blank()).unwrap_or(Value::String("Allow"));
        let mut members = vec![("Sid", block.member("sid")), ("Effect", effect)];
        for (key, name) in [
            ("Action", "actions"),
            ("NotAction", "not_actions"),
            ("Resource", "resources"),
            ("NotResource", "not_resources"),
        ] {
            members.push((key, self.strings(&[block.member(name)], true)?));
        }
        members.push(("Principal", self.principals(block.member("principals"))?));
        members.push(("NotPrincipal", self.principals(block.member("not_principals"))?));
        let mut tests = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for condition in self.distinct_blocks(block.member("condition"))? {
            let (test, variable) =
                (self.policy_key(condition.member("test"))?, self.policy_key(condition.member("variable"))?);
            tests.entry(test).or_default().entry(variable).or_default().push(condition.member("values"));
        }
        let tests: Built<'a, Vec<_>> =
            tests.into_iter().map(|(test, it)| Ok((test, self.grouped(it, false)?))).collect();
        members.push(("Condition", self.arena.object(&tests?)));
        Ok(self.without_blanks(&members))
    }

    fn principals(&mut self, blocks: Value<'a>) -> Built<'a, Value<'a>> {
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        for block in self.distinct_blocks(blocks)? {
            by_type
                .entry(self.policy_key(block.member("type"))?)
                .or_default()
                .push(block.member("identifiers"));
        }
        let principals = self.grouped(by_type, true)?;
        Ok(if principals.entries() == [("*", Value::String("*"))] { Value::String("*") } else { principals })
    }

    fn distinct_blocks(&mut self, blocks: Value<'a>) -> Built<'a, Vec<Value<'a>>> {
        let mut distinct = Vec::new();
        for block in self.listed(blocks)? {
            if self.spend(distinct.len() / 8) && (block.summary().has_unknown || !distinct.contains(&block)) {
                distinct.push(block);
            }
        }
        Ok(distinct)
    }

    fn grouped(&mut self, lists: BTreeMap<&'a str, Vec<Value<'a>>>, is_set: bool) -> Built<'a, Value<'a>> {
        let entries: Built<'a, Vec<_>> =
            lists.into_iter().map(|(key, it)| Ok((key, self.strings(&it, is_set)?))).collect();
        Ok(self.arena.object(&entries?))
    }

    /// Lists joined into one, or its only member. The provider prints a set in descending order.
    fn strings(&mut self, lists: &[Value<'a>], is_set: bool) -> Built<'a, Value<'a>> {
        if let [whole @ Value::Symbol(_)] = lists {
            return Ok(functions::in_any_order(self.arena, *whole));
        }
        let mut items = Vec::new();
        for list in lists {
            let start = items.len();
            items.extend(self.listed(*list)?.into_iter().map(|item| self.with_policy_variables(item)));
            if let Some(added) = items.get_mut(start..).filter(|_| is_set) {
                added.sort_by_cached_key(|item| {
                    std::cmp::Reverse(self.planned(*item).and_then(Value::as_text))
                });
            }
        }
        Ok(if let [only] = items[..] { only } else { self.arena.list(&items) })
    }

    /// The provider takes `&{` for IAM's `${`, which HCL would interpolate.
    fn with_policy_variables(&self, value: Value<'a>) -> Value<'a> {
        match (value, value.as_term()) {
            (Value::String(text), _) if text.contains("&{") => self.arena.string(&text.replace("&{", "${")),
            (_, Some(Term::Concat(_) | Term::If { .. })) => {
                self.arena.map_operands(value, |operand| self.with_policy_variables(operand))
            }
            _ => value,
        }
    }

    /// The members of a list, less the null ones. Anything else is a list of itself.
    fn listed(&mut self, value: Value<'a>) -> Built<'a, Vec<Value<'a>>> {
        if let Value::Unknown(_) = value.revealed() {
            return Err(value.revealed());
        }
        let items = if value.kind() == Some(Kind::List) {
            let members = self.members(value, "a policy document").unwrap_or(Err(value))?;
            members.into_iter().map(|(_, member)| member).collect()
        } else {
            vec![value]
        };
        Ok(items.into_iter().filter(|item| !item.is_null()).collect())
    }

    fn policy_key(&mut self, value: Value<'a>) -> Built<'a, &'a str> {
        match self.concrete(value, "a key of a policy document") {
            unknown @ Value::Unknown(_) => Err(unknown),
            known => {
                let key = known.as_text().unwrap_or_default();
                self.note_key(key, value);
                Ok(key)
            }
        }
    }

    fn without_blanks(&self, members: &[(&'a str, Value<'a>)]) -> Value<'a> {
        self.arena.object(&members.iter().copied().filter(|(_, value)| !value.is_blank()).collect::<Vec<_>>())
    }

    pub(super) fn policy_text(&mut self, document: Value<'a>, is_indented: bool) -> Outcome<'a> {
        if let Value::Unknown(_) = document {
            return Ok(document);
        }
        let mut pieces = Vec::new();
        self.print(document, is_indented.then_some(0), &mut pieces)?;
        let text = self.arena.concat(&pieces, self.site());
        if text.is_known() {
            return Ok(text);
        }
        Ok(self.arena.symbol(Term::Json { document, text }, Kind::String, self.site()))
    }

    fn print(
        &mut self,
        value: Value<'a>,
        level: Option<usize>,
        pieces: &mut Vec<Value<'a>>,
    ) -> Result<(), Invalid> {
        let (open, close, mut members): (_, _, Vec<_>) = match value {
            Value::Object(object) if !value.is_blank() => {
                ("{", "}", object.entries.iter().map(|&(key, member)| (Some(key), member)).collect())
            }
            Value::List(list) | Value::Set(list) if !value.is_blank() => {
                ("[", "]", list.items.iter().map(|item| (None, *item)).collect())
            }
            _ => {
                let encoded = functions::call(self, "jsonencode", &[value])?;
                pieces.push(if let Some(Term::Json { text, .. }) = encoded.as_term() {
                    *text
                } else {
                    encoded
                });
                return Ok(());
            }
        };
        members.sort_by_key(|(key, _)| ORDER.iter().position(|ordered| Some(*ordered) == *key));
        let (arena, inner) = (self.arena, level.map(|level| level + 1));
        let line = |level: Option<usize>| {
            Value::String(level.map_or("", |level| arena.format(format_args!("\n{:1$}", "", level * 2))))
        };
        for (position, (key, member)) in members.into_iter().enumerate() {
            pieces.extend([Value::String(if position == 0 { open } else { "," }), line(inner)]);
            if let Some(key) = key {
                self.print(self.key(key), None, pieces)?;
                pieces.push(Value::String(if level.is_some() { ": " } else { ":" }));
            }
            self.print(member, inner, pieces)?;
        }
        pieces.extend([line(level), Value::String(close)]);
        Ok(())
    }
}
