//! Makes up an `aws_` resource from the provider's schema, and changes it where a report objects.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ptr::from_ref;

use serde_json::{Value, json};

use crate::catalog::expression::{
    Check, Filter, MemberFilter, Operand, Predicate, Primary, Replacement, When,
};
use crate::catalog::rule::{Instruction, Rule};
use crate::catalog::{self, CatalogEntry};
use crate::convert::made_up::Fullness;
use crate::convert::made_up::plan::Resource;
use crate::schema::provider::{Attribute, Block, Nesting, Type};

/// Blocks deeper than this get only what they require.
const DEEPEST: usize = 6;

const POLICY: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}"#;

#[derive(Clone)]
pub(super) struct Sketch {
    pub(super) type_name: &'static str,
    pub(super) name: &'static str,
    pub(super) entry: &'static CatalogEntry,
    /// By dotted path. There is one block of each kind.
    pub(super) arguments: BTreeMap<String, Argument>,
}

#[derive(Clone)]
pub(super) enum Argument {
    Block,
    /// The scalar that it holds, and then those to try instead.
    Choices(Vec<Value>),
    /// An attribute of another resource, and its planned value or null.
    Reference(String, Value),
}

struct Filler {
    fullness: Fullness,
    /// The values that the rule's filters and conditions name, by argument.
    words: BTreeMap<&'static str, Vec<&'static str>>,
    /// A block is filled once. Where it comes again it gets only what it requires.
    filled: BTreeSet<*const Block>,
    arguments: BTreeMap<String, Argument>,
    first_number: usize,
}

impl Sketch {
    /// A resource that leans towards one of its type's rules.
    pub(super) fn new(
        type_name: &'static str,
        name: &'static str,
        rule: &Rule,
        fullness: Fullness,
    ) -> Self {
        let entry = catalog::entry(type_name).unwrap();
        let mut filler = Filler {
            fullness,
            words: words(rule),
            filled: BTreeSet::new(),
            arguments: BTreeMap::new(),
            first_number: if name == "it" { 1001 } else { 7001 },
        };
        filler.fill(entry.schema.unwrap(), "");
        let mut sketch = Self { type_name, name, entry, arguments: filler.arguments };
        for test in rule.when.0.iter().take(1).flatten().filter(|test| test.negated) {
            if let Predicate::Value(Operand::Argument(name), Check::IsSet) = &test.predicate {
                sketch.remove(name.first);
            }
        }
        sketch
    }

    /// Gives an argument its next value, or else removes it.
    pub(super) fn change(&mut self, path: &str) -> bool {
        match self.arguments.get_mut(path) {
            Some(Argument::Choices(choices)) if choices.len() > 1 => {
                choices.remove(0);
                true
            }
            _ => self.remove(path),
        }
    }

    /// Removes an argument, or the nearest block around it that is not required. False if there is
    /// none.
    pub(super) fn remove(&mut self, path: &str) -> bool {
        if self.attribute(path).is_none_or(|it| it.required) {
            return path.rsplit_once('.').is_some_and(|(outer, _)| self.remove(outer));
        }
        let count = self.arguments.len();
        self.arguments.retain(|other, _| !is_within(other, path));
        self.arguments.len() < count
    }

    fn attribute(&self, path: &str) -> Option<&'static Attribute> {
        let mut names = path.split('.');
        names.clone().skip(1).try_fold(self.entry.schema?.get(names.next()?)?, |outer, name| {
            outer.nested()?.body().get(name)
        })
    }

    pub(super) fn resource(&self) -> Resource {
        self.block(self.entry.schema.unwrap(), "").0
    }

    /// The block, and the object that would be written in its place.
    fn block(&self, schema: &Block, prefix: &str) -> (Resource, Value) {
        let (mut block, mut object) = (Resource::new(self.type_name, self.name), json!({}));
        for Attribute { name, ty, computed, write_only, .. } in &schema.attributes {
            let path = format!("{prefix}{name}");
            let (after, written) = match (self.arguments.get(&path), ty) {
                (Some(Argument::Choices(choices)), _) => {
                    let value = holding(ty, choices[0].clone());
                    (if *write_only { Value::Null } else { value.clone() }, value)
                }
                (Some(Argument::Reference(target, planned)), _) => {
                    block.expressions[name] =
                        json!({"references": [target, target.rsplit_once('.').unwrap().0]});
                    block.after[name] = holding(ty, planned.clone());
                    block.after_unknown[name] = holding(ty, json!(planned.is_null()));
                    let expression = holding(ty, json!(target)).to_string().replace('"', "");
                    writeln!(block.hcl, "{name} = {expression}").unwrap();
                    continue;
                }
                (Some(Argument::Block), Type::Nested(nested)) => {
                    let (inner, written) = self.block(nested.body(), &format!("{path}."));
                    block.after_unknown[name] = holding(ty, inner.after_unknown);
                    if nested.is_block {
                        block.after[name] = holding(ty, inner.after);
                        block.expressions[name] = holding(ty, inner.expressions);
                        writeln!(block.hcl, "{name} {{\n{}}}", inner.hcl).unwrap();
                        continue;
                    }
                    (holding(ty, inner.after), holding(ty, written))
                }
                (_, Type::Nested(nested))
                    if nested.is_block && nested.nesting != Nesting::Single =>
                {
                    block.after[name] = json!([]);
                    continue;
                }
                _ if *computed => {
                    block.after_unknown[name] = json!(true);
                    continue;
                }
                _ => {
                    block.after[name] = Value::Null;
                    continue;
                }
            };
            writeln!(block.hcl, "{name} = {written}").unwrap();
            block.expressions[name] = json!({ "constant_value": written });
            (block.after[name], object[name]) = (after, written);
        }
        (block, object)
    }
}

pub(super) fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A value of the type that holds one scalar or object.
fn holding(ty: &Type, inner: Value) -> Value {
    match ty {
        Type::List(item) | Type::Set(item) => json!([holding(item, inner)]),
        Type::Map(item) => json!({"key": holding(item, inner)}),
        Type::Nested(nested) if nested.nesting == Nesting::Map => json!({ "key": inner }),
        Type::Nested(nested) if nested.nesting != Nesting::Single => json!([inner]),
        _ => inner,
    }
}

impl Filler {
    fn fill(&mut self, schema: &'static Block, prefix: &str) {
        let is_full = self.fullness == Fullness::Full
            && prefix.matches('.').count() < DEEPEST
            && self.filled.insert(from_ref(schema));
        for attribute in &schema.attributes {
            let path = format!("{prefix}{}", attribute.name);
            let is_the_providers = matches!(path.as_str(), "id" | "region" | "tags_all");
            if !(attribute.required || attribute.optional && is_full && !is_the_providers) {
                continue;
            }
            if let Type::Nested(nested) = &attribute.ty {
                self.fill(nested.body(), &format!("{path}."));
                self.arguments.insert(path, Argument::Block);
            } else {
                self.arguments
                    .insert(path, Argument::Choices(self.choices(attribute.name, &attribute.ty)));
            }
        }
    }

    /// Each holds a number that no other argument has, where it can, so that it can be found again.
    fn choices(&self, name: &str, ty: &Type) -> Vec<Value> {
        let number = self.first_number + self.arguments.len();
        let words = self.words.get(name).into_iter().flatten().take(3);
        match ty {
            Type::List(item) | Type::Set(item) | Type::Map(item) => self.choices(name, item),
            Type::Bool => vec![json!(true), json!(false)],
            Type::Number => {
                let numbers =
                    words.filter_map(|word| word.parse().ok()).chain([number, number * 86_400, 1]);
                numbers.map(Value::from).collect()
            }
            _ => {
                let others = [
                    format!("mark{number}x"),
                    if name.contains("policy") {
                        POLICY.to_owned()
                    } else {
                        format!(r#"{{"mark{number}x":"1"}}"#)
                    },
                    number.to_string(),
                    "true".to_owned(),
                    "{}".to_owned(),
                    format!("arn:aws:iam::123456789012:role/mark{number}x"),
                    "2030-01-02T03:04:05Z".to_owned(),
                ];
                words.map(|word| json!(word)).chain(others.map(Value::from)).collect()
            }
        }
    }
}

fn words(rule: &Rule) -> BTreeMap<&'static str, Vec<&'static str>> {
    let mut words: BTreeMap<_, Vec<_>> = BTreeMap::new();
    let wanted = |condition: &When| {
        let tests = condition.0.iter().flatten();
        let named = tests.filter_map(|test| match &test.predicate {
            Predicate::Value(Operand::Argument(name), Check::OneOf(values)) => {
                Some((test.negated, *name.rest.last().unwrap_or(&name.first), values.clone()))
            }
            _ => None,
        });
        named.collect::<Vec<_>>()
    };
    for (_, name, values) in wanted(&rule.when).into_iter().filter(|(negated, ..)| !negated) {
        words.entry(name).or_default().extend(values);
    }
    catalog::each_line(std::slice::from_ref(rule), |line| {
        let is_refusal = matches!(line.instruction, Instruction::Refuse(_));
        for (_, name, values) in
            wanted(&line.when).into_iter().filter(|(negated, ..)| *negated == is_refusal)
        {
            words.entry(name).or_default().extend(values);
        }
        let (name, filters) = match &line.instruction {
            Instruction::Carry(carry) => (&carry.argument, &carry.filters),
            Instruction::Set { value, .. } => match &value.primary {
                Primary::Either(operands) => {
                    let Some(Operand::Argument(name)) = operands.first() else { return };
                    (name, &value.filters)
                }
                _ => return,
            },
            _ => return,
        };
        if let Some(Filter::Member(MemberFilter::Map { cases, .. })) = filters.first() {
            let kept = cases.iter().filter(|(_, to)| *to != Replacement::LeaveOut);
            words
                .entry(name.rest.last().unwrap_or(&name.first))
                .or_default()
                .extend(kept.map(|(from, _)| *from));
        }
    });
    words
}
