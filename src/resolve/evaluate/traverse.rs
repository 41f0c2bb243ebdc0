//! Follows a reference to what it names, and the steps from there.

use super::Evaluator;
use super::frames::Frame;
use super::lift::last_name;
use super::memo::Slot;
use crate::address::{Mode, Resource};
use crate::eval::functions;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::source::hcl::Step;
use crate::source::{Declaration, Name};
use crate::value::{Kind, Term, Type, Value};

const UNDECLARED: Invalid = Invalid("a reference names nothing");
const NO_MEMBER: Invalid = Invalid("a value has no such member");

impl<'a, 'e> Evaluator<'a, 'e> {
    pub(super) fn reference(&mut self, root: &'a str, steps: &[Step<'a>]) -> Outcome<'a> {
        let visible = self.bindings.get(self.scope.first_binding..).unwrap_or_default();
        if let Some(&(_, value)) = visible.iter().rfind(|(name, _)| *name == root) {
            return self.traverse(value, steps);
        }
        let frame = self.scope.frame.ok_or(UNDECLARED)?;
        let Some((first, mut rest)) = split_name(steps) else { return Ok(self.undeclared()) };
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
                let Some(call) = frame.get(Name::Call(name)) else { return Ok(self.undeclared()) };
                return self.module(frame, call, rest);
            }
            _ => {
                let found =
                    declared_name(root, steps).and_then(|(name, rest)| Some((frame.get(name)?, rest)));
                let Some((declaration, after)) = found else { return Ok(self.undeclared()) };
                rest = after;
                self.declared_value(frame, declaration)
            }
        };
        self.traverse_from(first, value, rest)
    }

    /// Terraform refuses a module that names what is not declared, even in `try`. So the gap is ours.
    fn undeclared(&self) -> Value<'a> {
        self.unresolved("it refers to something that we do not know")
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
        let rows = match value {
            Value::Symbol(symbol) if matches!(symbol.term, Term::If { .. }) => {
                return self.splat(value, steps);
            }
            Value::Null(Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
                return Err(Invalid("`[*]` is given a null list"));
            }
            Value::Null(_) => return Ok(Value::EMPTY_LIST),
            _ if matches!(value.revealed(), Value::Unknown(_)) => return Ok(value),
            Value::Symbol(symbol) if symbol.kind == Kind::List && steps.is_empty() => {
                return functions::to_listed(self, value);
            }
            _ if value.kind() == Some(Kind::List) => match self.members_in_order(value, "`[*]`")? {
                Ok(rows) => rows,
                Err(unknown) => return Ok(unknown),
            },
            _ => return Ok(self.arena.list(&[self.traverse(value, steps)?])),
        };
        let results =
            rows.pairs.iter().map(|(_, item)| self.traverse(*item, steps)).collect::<Result<Vec<_>, _>>()?;
        let tuple = self.tuple(&results, rows.is_unordered);
        let is_nested = steps.iter().any(|step| matches!(step, Step::Splat(_)));
        if is_nested && value.carried_type().is_some() && self.pay_for(tuple) {
            let mut types = results.iter().map(|it| self.arena.type_of(*it));
            let first = types.next();
            if types.any(|other| Some(other) != first) {
                return Ok(self.guard(self.unresolved("`[*]` gives members of several types"), &results));
            }
        }
        // A list or a set gives a list, and a tuple a tuple.
        let source = if let Value::Symbol(_) = value {
            Some(self.arena.type_of(value))
        } else {
            value.carried_type().copied()
        };
        let ty = match (source, results.first()) {
            (Some(Type::List(_) | Type::Set(_)), Some(first)) => {
                Type::List(self.arena.alloc(self.arena.type_of(*first)))
            }
            (Some(Type::List(element) | Type::Set(element)), None) => {
                Type::List(self.arena.alloc(type_after(*element, steps)?))
            }
            (Some(Type::Undecided(_)), _) => Type::UNDECIDED_TEXT,
            _ => return Ok(tuple),
        };
        Ok(self.arena.typed(tuple, self.arena.alloc(ty)))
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
                let key =
                    if position(key).is_some() { key } else { functions::to_type(self, key, Type::Number)? };
                let member = position(key).and_then(|index| list.items.get(index)).ok_or(NO_MEMBER)?;
                Ok(if value.is_unordered() { self.unknown_position(value) } else { *member })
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
                    let (instance, name) = (&self.plan[attribute.instance], key.as_text().ok_or(NO_MEMBER)?);
                    let is_listed = instance.values.get(name).is_some()
                        || instance.schema.is_some_and(|it| it.get(name).is_some());
                    if !is_listed && self.catches_errors() {
                        return Ok(self.unresolved(
                            "the plan does not show whether an attribute is null or does not exist",
                        ));
                    }
                    Ok(self.read(attribute.instance, name))
                }
                _ => self.member_of_symbol(value, symbol.kind, key),
            },
            _ => Err(NO_MEMBER),
        }
    }

    fn member_of_symbol(&mut self, value: Value<'a>, kind: Kind, key: Value<'a>) -> Outcome<'a> {
        if matches!(value.carried_type(), Some(Type::Set(_))) {
            return Err(NO_MEMBER);
        }
        if let Some(column) = self.column(value, key) {
            return Ok(column);
        }
        // A list parameter has the members that it is given, but the plan shows whether it may lack this one.
        if let Some(Term::Variable(variable)) = value.as_term()
            && (self.lifting.is_attempting
                || position(key).is_none_or(|it| it >= variable.planned.items().len()))
        {
            return self.member_of_concrete(value, key);
        }
        // `try` and `can` ask whether a piece is there, and a selection cannot fall back.
        if let Some(&Term::Split { separator, text }) = value.as_term()
            && self.lifting.is_attempting
            && position(key).is_some_and(|it| it >= functions::fewest_pieces(text, separator))
        {
            return self.member_of_concrete(value, key);
        }
        let opened = self.open(value);
        if opened != value {
            return self.member(opened, key);
        }
        if value.is_unordered() {
            return Ok(self.unknown_position(value));
        }
        if let Some(member) = self.member_of_place(value, key) {
            return Ok(member);
        }
        // Whether an attribute's list is that long is known only while deploying.
        let is_attempted_attribute =
            self.catches_errors() && matches!(value.as_term(), Some(Term::Attribute(_)));
        match (kind, position(key)) {
            (Kind::List, Some(index)) if !is_attempted_attribute => Ok(self.select(index, value)),
            (Kind::List, Some(_)) | (Kind::Other, _) => {
                let known = self.concrete(value, "an index");
                self.member(known, key)
            }
            _ => Err(NO_MEMBER),
        }
    }

    fn member_of_concrete(&mut self, value: Value<'a>, key: Value<'a>) -> Outcome<'a> {
        let known = self.concrete(value, "an index");
        let member = self.member(known, key)?;
        Ok(self.taint(member, value))
    }

    fn unknown_position(&mut self, list: Value<'a>) -> Value<'a> {
        let unknown = self.guard(functions::unknown_order(self.arena, "an index", self.site()), &[list]);
        self.taint(unknown, list)
    }

    pub(super) fn select(&self, index: usize, list: Value<'a>) -> Value<'a> {
        self.arena.symbol(Term::Select { index, list }, Kind::String, self.site())
    }
}

/// The type that steps lead to from a value of which only the type is known.
pub(super) fn type_after<'a>(start: Type<'a>, steps: &[Step<'a>]) -> Result<Type<'a>, Invalid> {
    steps.iter().try_fold(start, |ty, step| match (ty, step) {
        (Type::Any | Type::Undecided(_), _) => Ok(ty),
        (Type::Map(element), Step::Attribute(_) | Step::Index(_)) | (Type::List(element), Step::Index(_)) => {
            Ok(*element)
        }
        // An older provider's block may have attributes that our schema lacks.
        (Type::Object(_), Step::Attribute(name)) => {
            Ok(functions::attribute_type(ty, name).unwrap_or(Type::UNDECIDED))
        }
        (Type::Object(_), Step::Index(key)) => match key.as_literal().and_then(Value::as_text) {
            Some(name) => functions::attribute_type(ty, name).ok_or(NO_MEMBER),
            None => Ok(Type::UNDECIDED),
        },
        (Type::Tuple(types), Step::Index(key)) => match key.as_literal().and_then(position) {
            Some(index) => types.get(index).copied().ok_or(NO_MEMBER),
            None => Ok(Type::UNDECIDED),
        },
        (_, Step::Splat(_)) => Ok(Type::UNDECIDED),
        _ => Err(NO_MEMBER),
    })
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
