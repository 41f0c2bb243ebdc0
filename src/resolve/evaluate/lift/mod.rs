//! Under `portable`, leaves root variables open.
//!
//! A variable is a symbol until something needs its value. That use pins it, and the next pass gives
//! it its planned value everywhere, so that no parameter works in some places and not in others.

mod choice;
mod format;
mod switch;
mod validation;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

pub(super) use self::choice::{is_condition, last_name};
pub(crate) use self::validation::Rule;
use super::Evaluator;
use super::data::CONTEXTS;
use super::memo::Effect;
use crate::eval::host::Host;
use crate::plan::ModuleId;
use crate::report::{Warning, WarningCode};
use crate::source::hcl::{Call, Expr, Node};
use crate::source::{Declaration, Name};
use crate::value::{Context, Kind, Term, Value, Variable};

/// Why each variable keeps its planned value, by its name. A lookup's name is its address.
pub(crate) type Pins<'a> = BTreeMap<&'a str, &'a str>;

/// What a conversion needs to know of the open variables.
#[derive(Default)]
pub(crate) struct Lifted<'a> {
    /// The root variables, in the order written.
    pub(crate) variables: Vec<Declared<'a>>,
    pub(crate) pins: Pins<'a>,
    /// What the plan's data sources say of where it was made.
    pub(crate) contexts: Vec<(Context, Value<'a>)>,
}

/// What a root variable's block says of it.
pub(crate) struct Declared<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: Option<&'a str>,
    /// What its validation blocks demand, each with the dotted path of the field that it is about.
    pub(crate) rules: Vec<(&'a str, Rule<'a>)>,
}

#[derive(Default)]
pub(super) struct Lifting<'a> {
    /// What earlier passes pinned.
    pub(super) pins: Pins<'a>,
    /// What this pass has pinned.
    found: Pins<'a>,
    /// Each fact of context whose planned value was needed, with the first reason.
    tied: BTreeMap<&'static str, &'a str>,
    /// The conditions that hold, or do not, for the expression being evaluated.
    pub(super) assumed: Vec<(Value<'a>, bool)>,
    /// A condition that had to be decided. An enclosing expression may still be evaluated both ways.
    pub(super) wanted: Option<Value<'a>>,
    /// How many expressions around this one are being evaluated both ways.
    pub(super) splits: usize,
    /// Inside `try` or `can`, where a missing key is not the error that a mapping would make of it.
    pub(super) is_attempting: bool,
    /// The condition that switches a block on, by its frame's `id` and its index.
    switches: FxHashMap<(usize, usize), Value<'a>>,
}

/// A use of a variable's, or a context's, planned value.
#[derive(Clone, Copy)]
pub(super) struct Pin<'a> {
    subject: Term<'a>,
    reason: &'a str,
}

impl<'a> Lifting<'a> {
    pub(super) fn new(pins: Pins<'a>) -> Self {
        Self { pins, ..Self::default() }
    }

    /// The effect has reached a resource or an output, so it counts.
    pub(super) fn note(&mut self, pin: &Pin<'a>) {
        match pin.subject {
            Term::Variable(variable) if !self.pins.contains_key(variable.name) => {
                self.found.entry(variable.name).or_insert(pin.reason);
            }
            Term::Context(context) => {
                let name = match context {
                    Context::AccountId => "account",
                    Context::Region => "region",
                    Context::Partition | Context::DnsSuffix => "partition",
                    Context::Zones => "list of zones",
                };
                self.tied.entry(name).or_insert(pin.reason);
            }
            _ => {}
        }
    }

    /// The pins for another pass, if this one found any.
    pub(super) fn learned(&self) -> Option<Pins<'a>> {
        (!self.found.is_empty())
            .then(|| self.pins.iter().chain(&self.found).map(|(name, why)| (*name, *why)).collect())
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = Warning> {
        let pinned = self.pins.iter().map(|(name, reason)| {
            if is_lookup(name) {
                let detail =
                    format!("What {name} found in this account and region is written out: {reason}.");
                return Warning::new(WarningCode::NotPortable, detail);
            }
            Warning::new(
                WarningCode::VariableFixed,
                format!("`var.{name}` keeps its planned value: {reason}."),
            )
        });
        pinned.chain(self.tied.iter().map(|(name, reason)| {
            Warning::new(
                WarningCode::NotPortable,
                format!("A value holds only for this plan's {name}: {reason}."),
            )
        }))
    }
}

/// Whether a [`Variable`] stands for what a data source found. No variable's name has a dot.
pub(crate) fn is_lookup(name: &str) -> bool {
    name.contains('.')
}

impl<'a> Evaluator<'a, '_> {
    /// A root variable's value, with a symbol for each part that a parameter can hold.
    pub(super) fn lift_variable(
        &self,
        name: &'a str,
        value: Value<'a>,
        constraint: Option<&Expr<'a>>,
    ) -> Value<'a> {
        if !self.inputs.portable || self.lifting.pins.contains_key(name) {
            return value;
        }
        self.lift_field(name, "", value, constraint)
    }

    fn lift_field(
        &self,
        name: &'a str,
        field: &'a str,
        value: Value<'a>,
        constraint: Option<&Expr<'a>>,
    ) -> Value<'a> {
        let attributes = match constraint.map(|it| it.node) {
            Some(Node::Call(Call { name: "optional", arguments: [inner, ..], .. })) => {
                return self.lift_field(name, field, value, Some(inner));
            }
            Some(Node::Call(Call {
                name: "object",
                arguments: [Expr { node: Node::Object(all), .. }],
                ..
            })) => all,
            _ => return self.open_symbol(Variable { name, field, planned: value }),
        };
        self.arena.map_members(value, |_, key, member| {
            let key = key.unwrap_or_default();
            let path = if field.is_empty() { key } else { self.arena.format(format_args!("{field}.{key}")) };
            let constraint =
                attributes.iter().find(|(name, _)| name.as_name() == Some(key)).map(|(_, it)| it);
            self.lift_field(name, path, member, constraint)
        })
    }

    /// The symbol, or the planned value if no parameter can hold it.
    pub(super) fn open_symbol(&self, variable: Variable<'a>) -> Value<'a> {
        // A list parameter is split at commas and trimmed, and cannot be empty.
        let is_listable = |item: &Value<'a>| {
            matches!(item, Value::String(_) | Value::Number(_))
                && item
                    .as_text()
                    .is_some_and(|text| !text.is_empty() && !text.contains(',') && text.trim() == text)
        };
        let kind = match variable.planned {
            _ if variable.planned.summary().weight > MOST_PARAMETER_BYTES => return variable.planned,
            Value::String(_) => Kind::String,
            Value::Number(_) => Kind::Number,
            Value::Bool(_) => Kind::Bool,
            Value::List(list) if !list.items.is_empty() && list.items.iter().all(is_listable) => Kind::List,
            other => return other,
        };
        self.arena.symbol(Term::Variable(variable), kind, None)
    }

    /// Reports a root variable that is read, though no parameter can hold any of it.
    pub(super) fn note_unliftable(&mut self, name: &'a str, value: Value<'a>) {
        if self.inputs.portable && value.is_known() && !self.lifting.pins.contains_key(name) {
            let variable = Term::Variable(Variable { name, field: "", planned: value });
            self.pin(variable, format_args!("no parameter can hold a value of its kind"));
        }
    }

    pub(super) fn pin(&mut self, subject: Term<'a>, reason: std::fmt::Arguments<'_>) {
        let reason = match self.site() {
            Some(site) => self.arena.format(format_args!("{reason} ({site})")),
            None => self.arena.format(reason),
        };
        self.memo.effects.push(Effect::Pinned(self.arena.alloc(Pin { subject, reason })));
    }

    /// Pins whatever the planned form of this value depends on.
    pub(super) fn pin_all(&mut self, value: Value<'a>, reason: &str) {
        if self.inputs.portable && value.summary().has_symbol && self.pay_for(value) {
            self.pin_inside(value, reason);
        }
    }

    fn pin_inside(&mut self, value: Value<'a>, reason: &str) {
        match value.as_term() {
            _ if !value.summary().has_symbol => {}
            Some(&leaf @ (Term::Variable(_) | Term::Context(_))) => self.pin(leaf, format_args!("{reason}")),
            Some(Term::Attribute(attribute)) => {
                attribute.configured.into_iter().for_each(|it| self.pin_inside(it, reason))
            }
            Some(&Term::If { condition, then, otherwise }) => {
                self.pin_inside(condition, reason);
                let taken = if self.holds_in_plan(condition) { then } else { otherwise };
                self.pin_inside(taken, reason);
            }
            // One operand that decides the whole is enough, and the others stay open.
            Some(term @ (Term::And(tests) | Term::Or(tests))) => {
                let decisive = matches!(term, Term::Or(_));
                let deciding = tests.iter().find(|test| self.holds_in_plan(**test) == decisive);
                for test in deciding.map_or(*tests, std::slice::from_ref) {
                    self.pin_inside(*test, reason);
                }
            }
            _ => value.each_child(|child| self.pin_inside(child, reason)),
        }
    }

    pub(super) fn lifted(&mut self) -> Lifted<'a> {
        let Some(root) = self.frame_of(ModuleId::ROOT).filter(|_| self.inputs.portable) else {
            return Lifted::default();
        };
        self.scope = root.scope(None);
        let describe = |declaration: &Declaration<'a>| {
            let Name::Variable(name) = declaration.name else { return None };
            let description = declaration.body.literal("description").as_str();
            Some(Declared { name, description, rules: self.rules(name, declaration) })
        };
        let variables = root.module.declarations.iter().filter_map(describe).collect();
        let contexts = CONTEXTS
            .iter()
            .filter_map(|&(.., context)| Some((context, self.context_value(context)?)))
            .collect();
        Lifted { variables, contexts, pins: std::mem::take(&mut self.lifting.pins) }
    }
}

/// CloudFormation's limit on a parameter's value.
const MOST_PARAMETER_BYTES: u32 = 4096;
