//! Turns symbols into the values behind them, where only a value will do.

use super::Evaluator;
use super::frames::Scope;
use super::memo::HALTED;
use crate::eval::functions;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::resolve::identity;
use crate::resolve::identity::Identity;
use crate::source::hcl::{Position, parse_template};
use crate::value::{Arena, Attribute, Cause, Kind, Site, Term, Type, Unknown, Value};

/// The weight of a value that one step pays for walking.
const WEIGHT_PER_STEP: usize = 32;

/// Why a value has no concrete form. An unresolved part is outranked by any other.
#[derive(Clone, Copy)]
enum Obstacle<'a> {
    Unknown(&'a Unknown<'a>),
    Generated(Attribute<'a>),
    Context,
}

impl<'a> Host<'a> for Evaluator<'a, '_> {
    fn arena(&self) -> &'a Arena {
        self.arena
    }

    fn site(&self) -> Option<Site<'a>> {
        self.site_at(self.at)
    }

    fn concrete(&mut self, value: Value<'a>, purpose: &str) -> Value<'a> {
        if value.is_known() {
            return value;
        }
        if !self.pay_for(value) {
            return HALTED;
        }
        let mut obstacle = None;
        let mut value = self.open_all(value);
        if self.inputs.portable {
            let reason = format!("{purpose} needs its value");
            value = self.decide_all(value, &reason);
            self.pin_all(value, &reason);
        }
        self.survey(value, &mut obstacle);
        let detail = match obstacle {
            None => return self.settle(value),
            Some(Obstacle::Unknown(unknown)) => return Value::Unknown(unknown),
            Some(Obstacle::Context) => {
                format!("{purpose} needs the account or region, which is read during apply")
            }
            Some(Obstacle::Generated(Attribute { instance, path, .. })) => {
                format!(
                    "{purpose} needs `{}.{path}`, which is known only while deploying",
                    self.plan[instance].address
                )
            }
        };
        self.arena.unknown(Cause::Inexpressible, detail, self.site())
    }

    fn open(&mut self, value: Value<'a>) -> Value<'a> {
        let Value::Symbol(symbol) = value else { return value };
        match symbol.term {
            Term::Attribute(attribute) if attribute.path.is_empty() => self.read_all(attribute.instance),
            Term::Attribute(_) => self.open_place(value).unwrap_or(value),
            Term::Secret(secret) if matches!(symbol.kind, Kind::List | Kind::Other) => {
                self.arena.secret(self.open(secret.value), secret.source)
            }
            Term::Subnets { count, .. } => self
                .arena
                .typed(self.selections(value, count), value.carried_type().unwrap_or(&Type::STRINGS)),
            Term::If { .. } | Term::Lookup { .. } if matches!(symbol.kind, Kind::List | Kind::Other) => {
                let chosen = self.decide_top(value);
                self.open(chosen)
            }
            _ => value,
        }
    }

    fn identity(&self, attribute: &Attribute<'a>) -> Identity<'a> {
        identity::of(&self.plan[attribute.instance], attribute.path, !self.inputs.portable)
    }

    fn catches_errors(&self) -> bool {
        self.lifting.is_attempting
    }

    fn note_key(&mut self, key: &'a str, made_from: Value<'a>) {
        if made_from.summary().has_secret {
            self.secret_keys.insert(key);
        }
    }

    fn key(&self, key: &'a str) -> Value<'a> {
        let text = Value::String(key);
        if self.secret_keys.contains(key) { self.arena.secret(text, None) } else { text }
    }

    fn has_secret_keys(&self) -> bool {
        !self.secret_keys.is_empty()
    }

    fn has_files(&self) -> bool {
        self.inputs.source.files.is_some()
    }

    fn file(&self, path: &str) -> Option<&'a [u8]> {
        self.inputs.source.files.as_ref()?.get(path)
    }

    fn files_under(&self, folder: &str) -> Vec<&'a str> {
        self.inputs.source.files.as_ref().map(|files| files.paths_under(folder)).unwrap_or_default()
    }

    fn sources(&self) -> Option<&crate::source::Files<'a>> {
        self.inputs.source.files.as_ref()
    }

    fn render(&mut self, template: &'a str, name: &'a str, variables: Value<'a>) -> Outcome<'a> {
        let variables = match self.members(variables, "a template's variables")? {
            Ok(members) => members,
            Err(unknown) => return Ok(unknown),
        };
        self.pay_for(Value::String(template));
        let (arena, max_depth) = (self.arena, self.inputs.limits.max_hcl_depth);
        let parse = || parse_template(arena, template, Position { file: 0, line: 1 }, max_depth).ok();
        let Some(parsed) = *self.templates.entry(template).or_insert_with(parse) else {
            return Ok(self.unresolved("a template does not parse, or passes the limit `max-hcl-depth`"));
        };
        let paths = arena.slice(&[arena.str(&crate::source::normalise(name))]);
        self.within(Scope { paths, ..Scope::default() }, |this| {
            for (key, value) in variables {
                this.bindings
                    .push((key.as_str().ok_or(Invalid("a template's variables are not a map"))?, value));
            }
            this.eval(&parsed)
        })
    }

    fn charge(&mut self, steps: usize) -> bool {
        self.spend(steps)
    }
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn site_at(&self, at: Position) -> Option<Site<'a>> {
        self.scope.paths.get(at.file).map(|file| Site { file, line: at.line })
    }

    pub(super) fn pay_for(&mut self, value: Value<'a>) -> bool {
        self.spend(value.summary().weight as usize / WEIGHT_PER_STEP)
    }

    pub(super) fn selections(&mut self, list: Value<'a>, count: usize) -> Value<'a> {
        if !self.spend(count) {
            return HALTED;
        }
        self.arena.list(&(0..count).map(|index| self.select(index, list)).collect::<Vec<_>>())
    }

    /// Uses up what the value reads. It walks on past an obstacle, to find the one that outranks the rest.
    fn survey(&mut self, value: Value<'a>, obstacle: &mut Option<Obstacle<'a>>) {
        let found = match (value, value.as_term()) {
            _ if value.is_known() => return,
            (Value::Unknown(unknown), _) => Obstacle::Unknown(unknown),
            (_, Some(&Term::Attribute(attribute))) => {
                self.use_up(attribute.instance);
                match attribute.configured {
                    Some(configured) => return self.survey(configured, obstacle),
                    None => Obstacle::Generated(attribute),
                }
            }
            (_, Some(&Term::Context(context))) if self.context_value(context).is_none() => Obstacle::Context,
            _ => return value.each_child(|child| self.survey(child, obstacle)),
        };
        let is_final = |it| !matches!(it, Obstacle::Unknown(Unknown { cause: Cause::Unresolved, .. }));
        if obstacle.is_none_or(|first| !is_final(first) && is_final(found)) {
            *obstacle = Some(found);
        }
    }

    /// A value that has no obstacle, with what the configuration gives put in for its symbols.
    fn settle(&mut self, value: Value<'a>) -> Value<'a> {
        let settled = functions::substitute(self.arena, value, &mut |leaf| match leaf {
            Term::Attribute(attribute) => attribute.configured,
            Term::Variable(variable) => Some(variable.planned),
            Term::Context(context) => self.context_value(context),
            _ => None,
        });
        settled.unwrap_or_else(|| self.unresolved("an operation on configured values fails"))
    }

    /// The value as this plan has it, old IDs included, for telling which instance is which.
    pub(super) fn as_planned(&mut self, value: Value<'a>, purpose: &str) -> Value<'a> {
        let Some(planned) = self.planned(value) else { return self.concrete(value, purpose) };
        self.pin_all(value, "it decides which instances exist");
        planned
    }

    /// The value with planned values put in for its symbols, if the plan has them all.
    pub(super) fn planned(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        if value.is_known() {
            return Some(value);
        }
        self.pay_for(value).then(|| self.substitute_planned(value))?
    }

    fn substitute_planned(&self, value: Value<'a>) -> Option<Value<'a>> {
        functions::substitute(self.arena, value, &mut |leaf| match leaf {
            Term::Attribute(attribute) => attribute.planned.or(attribute.configured),
            Term::Variable(variable) => Some(variable.planned),
            Term::Context(context) => self.context_value(context),
            _ => None,
        })
    }

    /// An unresolved result may be replaced by the plan's value, but not if an old ID went into that.
    pub(super) fn guard(&mut self, result: Value<'a>, operands: &[Value<'a>]) -> Value<'a> {
        let Value::Unknown(unknown) = result else { return result };
        let mut is_stale = false;
        for operand in operands {
            self.give_up(*operand);
            is_stale = is_stale || holds_old_value(*operand);
        }
        if is_stale && unknown.cause == Cause::Unresolved {
            return self.arena.unknown(Cause::Inexpressible, unknown.detail, unknown.site);
        }
        result
    }

    /// The plan's value may take this one's place, with the planned values of its variables in it.
    pub(super) fn give_up(&mut self, value: Value<'a>) {
        self.use_up_symbols(value);
        self.pin_all(value, "it goes into a value that could not be evaluated, or that the provider changes");
    }

    /// Keeps the order that a value's symbols stood for, when the value itself is dropped.
    pub(super) fn use_up_symbols(&mut self, value: Value<'a>) {
        if value.summary().has_symbol && self.pay_for(value) {
            each_attribute(value, &mut |attribute| self.use_up(attribute.instance));
        }
    }

    /// The value with each configured attribute replaced by what it is configured as.
    pub(super) fn inline_configured(&mut self, value: Value<'a>) -> Value<'a> {
        self.pay_for(value);
        self.arena.rewrite(value, &mut |symbol| match symbol.as_term()? {
            Term::Attribute(attribute) => attribute.configured.map(|configured| {
                self.use_up(attribute.instance);
                self.inline_configured(configured)
            }),
            _ => None,
        })
    }
}

pub(super) fn each_attribute<'a>(value: Value<'a>, visit: &mut impl FnMut(&Attribute<'a>)) {
    match value.as_term() {
        Some(Term::Attribute(attribute)) => visit(attribute),
        _ if value.summary().has_symbol => value.each_child(|child| each_attribute(child, visit)),
        _ => {}
    }
}

/// Whether the plan's version of this value would hold something that a new stack generates afresh.
pub(super) fn holds_old_value(value: Value<'_>) -> bool {
    match (value, value.as_term()) {
        (Value::Unknown(unknown), _) => unknown.cause == Cause::Inexpressible,
        (_, Some(Term::Attribute(attribute))) => {
            attribute.configured.map_or(attribute.planned.is_some(), holds_old_value)
        }
        _ => {
            let mut found = false;
            if !value.is_known() {
                value.each_child(|child| found = found || holds_old_value(child));
            }
            found
        }
    }
}
