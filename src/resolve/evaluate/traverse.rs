//! Follows a reference to what it names, and the steps from there.

use super::Evaluator;
use super::frames::Frame;
use super::lift::last_name;
use super::memo::Slot;
use crate::address::{Mode, Resource};
use crate::resolve::host::{Host, Invalid, Outcome};
use crate::source::hcl::Step;
use crate::source::{Declaration, Name};
use crate::value::{Kind, Term, Value};

const UNDECLARED: Invalid = Invalid("a reference names nothing");
const NO_MEMBER: Invalid = Invalid("a value has no such member");

impl<'a, 'e> Evaluator<'a, 'e> {
    pub(super) fn reference(&mut self, root: &'a str, steps: &[Step<'a>]) -> Outcome<'a> {
        let visible = self.bindings.get(self.scope.first_binding..).unwrap_or_default();
        if let Some(&(_, value)) = visible.iter().rfind(|(name, _)| *name == root) {
            return self.traverse(value, steps);
        }
        let frame = self.scope.frame.ok_or(UNDECLARED)?;
        let (first, mut rest) = split_name(steps).ok_or(UNDECLARED)?;
        let value = match (root, first) {
            ("each", "key") => self.each(0)?,
            ("each", "value") => self.each(1)?,
            ("count", "index") => self.scope.each.ok_or(UNDECLARED)?.1,
            ("path", "module") => Value::String(frame.module.folder),
            ("path", "root") => Value::String("."),
            ("terraform" | "tofu", "workspace" | "env") => self.workspace_name(),
            ("path" | "terraform" | "tofu", _) => {
                self.unresolved(format_args!("the plan does not hold `{root}.{first}`"))
            }
            ("module", name) => {
                return self.module(frame, frame.get(Name::Call(name)).ok_or(UNDECLARED)?, rest);
            }
            _ => {
                let name;
                (name, rest) = declared_name(root, steps).ok_or(UNDECLARED)?;
                self.declared_value(frame, frame.get(name).ok_or(UNDECLARED)?)
            }
        };
        self.traverse_from(first, value, rest)
    }

    fn declared_value(&mut self, frame: &'e Frame<'a, 'e>, declaration: &'e Declaration<'a>) -> Value<'a> {
        if !self.is_switched_on(frame, declaration) {
            return self.gather(declaration, &[]);
        }
        let value = self.force(Slot::Declared(frame, declaration));
        if let (Name::Variable(name), None) = (declaration.name, frame.caller) {
            self.note_unliftable(name, value);
        }
        value
    }

    /// Reads only the output that is named, so that the others order nothing.
    fn module(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        call: &'e Declaration<'a>,
        steps: &[Step<'a>],
    ) -> Outcome<'a> {
        if !self.is_switched_on(frame, call) {
            let none = self.gather(call, &[]);
            return self.traverse(none, steps);
        }
        let start = self.memo.effects.len();
        let repetition = self.force(Slot::Repetition(frame, call));
        self.memo.effects.truncate(start);
        let (key, rest) = match (repetition, steps) {
            (Value::Bool(true), _) => (Value::NULL, steps),
            (Value::Number(_), [Step::Splat(inner), rest @ ..]) => {
                let results = self.each_module(frame, call, |this, child| this.output(child, inner))?;
                return self.traverse(results, rest);
            }
            (Value::Number(count), [Step::Index(index), rest @ ..]) => {
                let index = self.eval(index)?;
                let index = self.concrete(index, "an index");
                if let Value::Unknown(_) = index {
                    return Ok(index);
                }
                let index = position(index).filter(|it| count.parse().is_ok_and(|count: usize| *it < count));
                (self.arena.integer(index.ok_or(NO_MEMBER)? as u64), rest)
            }
            (Value::Object(_), [step @ (Step::Index(_) | Step::Attribute(_)), rest @ ..]) => {
                let key = self.key_of(step)?;
                let key = self.as_planned(key, "an index");
                if let Value::Unknown(_) = key {
                    return Ok(key);
                }
                (
                    Value::String(
                        key.as_text().filter(|key| repetition.get(key).is_some()).ok_or(NO_MEMBER)?,
                    ),
                    rest,
                )
            }
            _ => {
                let instances = self.force(Slot::Declared(frame, call));
                return self.traverse(instances, steps);
            }
        };
        match self.child(frame, call, key) {
            Some(child) => self.output(child, rest),
            None => Ok(self.unparsed(frame)),
        }
    }

    fn output(&mut self, child: &'e Frame<'a, 'e>, steps: &[Step<'a>]) -> Outcome<'a> {
        let (value, rest) = match split_name(steps) {
            Some((name, rest)) => {
                (self.force(Slot::Declared(child, child.get(Name::Output(name)).ok_or(NO_MEMBER)?)), rest)
            }
            None => (self.module_outputs(child), steps),
        };
        self.traverse(value, rest)
    }

    pub(super) fn traverse(&mut self, start: Value<'a>, steps: &[Step<'a>]) -> Outcome<'a> {
        self.traverse_from("table", start, steps)
    }

    /// `name` is what the source calls `start`.
    fn traverse_from(&mut self, name: &'a str, start: Value<'a>, steps: &[Step<'a>]) -> Outcome<'a> {
        steps.iter().enumerate().try_fold(start, |value, (done, step)| {
            if let Step::Splat(inner) = step {
                return self.splat(value, inner);
            }
            let key = self.key_of(step)?;
            let is_open = self.inputs.portable && !key.is_known();
            let name = || steps.get(..done).and_then(last_name).unwrap_or(name);
            let found = if is_open { self.look_up(name(), value, key) } else { None };
            found.map_or_else(|| self.member(value, key), Ok)
        })
    }

    fn key_of(&mut self, step: &Step<'a>) -> Outcome<'a> {
        match step {
            Step::Attribute(name) => Ok(Value::String(name)),
            Step::Index(index) => self.eval(index),
            Step::Splat(_) => Err(NO_MEMBER),
        }
    }

    fn splat(&mut self, value: Value<'a>, steps: &[Step<'a>]) -> Outcome<'a> {
        let value = self.decide_top(value);
        let items = match value {
            Value::Symbol(symbol) if matches!(symbol.term, Term::If { .. }) => {
                return self.splat(value, steps);
            }
            Value::Null(_) => return Ok(Value::EMPTY_LIST),
            _ if matches!(value.revealed(), Value::Unknown(_)) => return Ok(value),
            Value::Symbol(symbol) if symbol.kind == Kind::List && steps.is_empty() => return Ok(value),
            Value::List(_) | Value::Set(_) => value.items().to_vec(),
            Value::Symbol(symbol) if symbol.kind == Kind::List => match self.members(value, "`[*]`")? {
                Ok(members) => members.into_iter().map(|(_, member)| member).collect(),
                Err(unknown) => return Ok(unknown),
            },
            _ => vec![value],
        };
        self.spend(items.len());
        let results: Result<Vec<_>, _> = items.into_iter().map(|item| self.traverse(item, steps)).collect();
        Ok(self.arena.list(&results?))
    }

    pub(super) fn member(&mut self, value: Value<'a>, key: Value<'a>) -> Outcome<'a> {
        if !key.is_known() {
            // Instances that are keyed by an old ID are the same instances in any stack.
            let is_instances =
                value.entries().first().is_some_and(|(_, it)| super::attributes::is_instance(*it));
            let known =
                if is_instances { self.as_planned(key, "an index") } else { self.concrete(key, "an index") };
            if let Value::Unknown(_) = known {
                return Ok(self.guard(known, &[value]));
            }
            let member = self.member(value, known)?;
            return Ok(self.taint(member, key));
        }
        match value {
            Value::Object(_) => key.as_text().and_then(|key| value.get(key)).ok_or(NO_MEMBER),
            Value::List(list) => {
                position(key).and_then(|index| list.items.get(index)).copied().ok_or(NO_MEMBER)
            }
            Value::Unknown(_) => Ok(value),
            Value::Symbol(symbol) => match symbol.term {
                Term::Secret(secret) => {
                    let source = secret.source.zip(key.as_text());
                    let source =
                        source.map(|(source, key)| self.arena.format(format_args!("{source}.{key}")));
                    Ok(self.arena.secret(self.member(secret.value, key)?, source))
                }
                Term::Attribute(attribute) if attribute.path.is_empty() => {
                    Ok(self.read(attribute.instance, key.as_text().ok_or(NO_MEMBER)?))
                }
                _ => self.member_of_symbol(value, symbol.kind, key),
            },
            _ => Err(NO_MEMBER),
        }
    }

    fn member_of_symbol(&mut self, value: Value<'a>, kind: Kind, key: Value<'a>) -> Outcome<'a> {
        if let Some(column) = self.column(value, key) {
            return Ok(column);
        }
        // A list parameter has the members that it is given, but the plan shows whether it may lack this one.
        if let Some(Term::Variable(variable)) = value.as_term()
            && (self.lifting.is_attempting
                || position(key).is_none_or(|it| it >= variable.planned.items().len()))
        {
            let known = self.concrete(value, "an index");
            return self.member(known, key);
        }
        // `try` and `can` ask whether a piece is there, and a selection cannot fall back.
        if let Some(&Term::Split { separator, text }) = value.as_term()
            && self.lifting.is_attempting
            && position(key).is_some_and(|it| it >= fewest_pieces(text, separator))
        {
            let known = self.concrete(value, "an index");
            return self.member(known, key);
        }
        let opened = self.open(value);
        if opened != value {
            return self.member(opened, key);
        }
        if let Some(member) = self.member_of_place(value, key) {
            return Ok(member);
        }
        match (kind, position(key)) {
            (Kind::List, Some(index)) => Ok(self.select(index, value)),
            (Kind::Other, _) => {
                let known = self.concrete(value, "an index");
                self.member(known, key)
            }
            _ => Err(NO_MEMBER),
        }
    }

    pub(super) fn select(&self, index: usize, list: Value<'a>) -> Value<'a> {
        self.arena.symbol(Term::Select { index, list }, Kind::String, self.site())
    }
}

/// How many pieces a symbol is sure to split into.
fn fewest_pieces(text: Value<'_>, separator: &str) -> usize {
    match text.as_term() {
        Some(Term::Attribute(attribute)) if separator == ":" && attribute.path.ends_with("arn") => 6,
        _ => 1,
    }
}

/// The variable, local or resource that a reference starts with, and the steps after it.
pub(super) fn declared_name<'a, 's>(
    root: &'a str,
    steps: &'s [Step<'a>],
) -> Option<(Name<'a>, &'s [Step<'a>])> {
    let (first, rest) = split_name(steps)?;
    let mode = match root {
        "var" => return Some((Name::Variable(first), rest)),
        "local" => return Some((Name::Local(first), rest)),
        "module" => return Some((Name::Call(first), rest)),
        "data" => Mode::Data,
        "ephemeral" => Mode::Ephemeral,
        "resource" => Mode::Managed,
        type_name => {
            return Some((Name::Resource(Resource { mode: Mode::Managed, type_name, name: first }), rest));
        }
    };
    let (name, rest) = split_name(rest)?;
    Some((Name::Resource(Resource { mode, type_name: first, name }), rest))
}

/// A first step that is `.name` or `["name"]`.
fn split_name<'a, 's>(steps: &'s [Step<'a>]) -> Option<(&'a str, &'s [Step<'a>])> {
    match steps.split_first()? {
        (Step::Attribute(name), rest) => Some((name, rest)),
        (Step::Index(index), rest) => Some((index.as_literal()?.as_str()?, rest)),
        (Step::Splat(_), _) => None,
    }
}

pub(super) fn position(key: Value<'_>) -> Option<usize> {
    key.as_text()?.parse().ok()
}
