//! What the evaluator gives to the language, to lifting and to reconciling.
//!
//! Each of them calls back through its own trait, with static dispatch but for the built-in
//! functions.

use std::collections::BTreeSet;

use crate::eval::environment::{Environment, Progress};
use crate::eval::host::{Deferral, Host, Invalid, Outcome, Segment, Uniqueness};
use crate::eval::symbols::each_attribute;
use crate::eval::{expression, functions, loops};
use crate::plan::Plan;
use crate::resolve::evaluate::data::generated;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::frames::ModuleScope;
use crate::resolve::evaluate::lazy::Compute;
use crate::resolve::evaluate::memo::{Thunk, Usage};
use crate::resolve::evaluate::{
    concrete, declarations, depends_on, instances, invariants, members, references, repetition,
    segments, uniqueness, usages,
};
use crate::resolve::lift::conditions::{self, is_condition};
use crate::resolve::lift::domains::Domains;
use crate::resolve::lift::host::LiftHost;
use crate::resolve::lift::state::{Lifting, Pin};
use crate::resolve::lift::{choice, format, list_functions, open_lists, pins, tables, tidying};
use crate::resolve::reconcile::findings::Findings;
use crate::resolve::reconcile::host::ReconcileHost;
use crate::source::hcl::{Expr, For, Position, Step, parse_template};
use crate::source::{self, Files};
use crate::value::{Arena, Attribute, Site, Symbol, Value};

impl<'a, 'e> Compute<'a, 'e> for Evaluator<'a, 'e> {
    fn compute(&mut self, thunk: Thunk<'a, 'e>) -> Value<'a> {
        match thunk {
            Thunk::Declared(frame, declaration) => {
                declarations::eval_declaration(self, frame, declaration)
            }
            Thunk::Repetition(frame, block) => repetition::eval_repetition(self, frame, block),
            Thunk::Order(frame, block) => depends_on::eval_order(self, frame, block),
            Thunk::Instance(id) => instances::eval_instance(self, id),
        }
    }
}

impl<'a> Environment<'a> for Evaluator<'a, '_> {
    fn progress(&mut self) -> &mut Progress<'a> {
        &mut self.progress
    }

    fn eval_node(&mut self, expr: &Expr<'a>) -> Outcome<'a> {
        if self.memo.depth >= self.inputs.limits.max_eval_depth {
            return Ok(
                self.unresolved("evaluating it nests deeper than the limit `max-eval-depth`")
            );
        }
        if let Some(name) = references::folder_name(self, expr) {
            return Ok(name);
        }
        self.memo.depth += 1;
        let outcome = if self.inputs.portable {
            invariants::eval_once(self, expr, choice::node_or_choice)
        } else {
            invariants::eval_once(self, expr, expression::node)
        };
        self.memo.depth -= 1;
        outcome
    }

    fn reference(&mut self, root: &'a str, steps: &[Step<'a>]) -> Outcome<'a> {
        references::follow(self, root, steps)
    }

    fn call(&mut self, name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
        let answered = match name {
            "format" if self.inputs.portable => format::format_around_symbols(self, arguments),
            "lookup" if self.inputs.portable => tables::look_up_or(self, arguments).map(Ok),
            "timestamp" | "plantimestamp" if arguments.is_empty() => {
                self.has_asked_the_time = true;
                self.inputs.now.map(|now| Ok(Value::String(now)))
            }
            _ if self.inputs.portable => list_functions::call(self, name, arguments)
                .or_else(|| tidying::call(self, name, arguments))
                .map(Ok),
            _ => None,
        };
        answered.unwrap_or_else(|| functions::call(self, name, arguments))
    }

    fn member_of_symbol(&mut self, symbol: &'a Symbol<'a>, key: Value<'a>) -> Outcome<'a> {
        members::member_of_symbol(self, symbol, key)
    }

    fn concrete_key(&mut self, collection: Value<'a>, key: Value<'a>) -> Value<'a> {
        members::concrete_key(self, collection, key)
    }

    fn look_up(&mut self, name: &'a str, table: Value<'a>, key: Value<'a>) -> Option<Value<'a>> {
        if self.inputs.portable { tables::look_up(self, name, table, key) } else { None }
    }

    fn map_list(&mut self, collection: Value<'a>, source: &For<'a>) -> Option<Value<'a>> {
        if self.inputs.portable { open_lists::mapped(self, collection, source) } else { None }
    }

    fn eval_both(&mut self, condition: Value<'a>, results: [&Expr<'a>; 2]) -> Option<Outcome<'a>> {
        if self.inputs.portable {
            choice::conditional_choice(self, condition, results)
        } else {
            None
        }
    }

    fn eval_assuming(&mut self, condition: Value<'a>, holds: bool, expr: &Expr<'a>) -> Outcome<'a> {
        if !is_condition(condition) {
            return self.eval(expr);
        }
        conditions::assuming(self, condition, holds, |evaluator| evaluator.eval(expr))
    }

    fn decide(&mut self, value: Value<'a>) -> Value<'a> {
        choice::decide_top(self, value)
    }

    /// The plan's value may take this one's place, with the planned values of its variables in it.
    fn discard(&mut self, value: Value<'a>) {
        const REASON: &str =
            "it goes into a value that could not be evaluated, or that the provider changes";
        usages::use_up_symbols(self, value);
        pins::pin_all(self, value, REASON);
    }

    fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (checkpoint, wanted) = (self.checkpoint(), self.lifting.assumptions.wanted);
        let result = work(self);
        self.roll_back(checkpoint);
        self.lifting.assumptions.wanted = wanted;
        result
    }
}

impl<'a> Host<'a> for Evaluator<'a, '_> {
    fn arena(&self) -> &'a Arena {
        self.arena
    }

    fn site(&self) -> Option<Site<'a>> {
        self.site_at(self.progress.at)
    }

    fn concrete(&mut self, value: Value<'a>, purpose: &str) -> Value<'a> {
        concrete::concrete_value(self, value, purpose)
    }

    fn open(&mut self, value: Value<'a>) -> Value<'a> {
        members::open_symbol(self, value)
    }

    fn uniqueness(&self, attribute: &Attribute<'a>) -> Uniqueness<'a> {
        if generated::is_unguessable(self, attribute) {
            return Uniqueness::Random;
        }
        uniqueness::of(&self.plan[attribute.instance], attribute.path, !self.inputs.portable)
    }

    fn is_never_blank(&self, attribute: &Attribute<'a>) -> bool {
        generated::is_never_blank(self, attribute)
    }

    fn shape(&mut self, attribute: &Attribute<'a>) -> Option<Vec<Segment<'a>>> {
        if let Some(segment) = generated::shape(self, attribute) {
            return Some(vec![segment]);
        }
        segments::of(self, attribute)
    }

    fn open_by_shape(&mut self, list: Value<'a>) -> Option<Value<'a>> {
        functions::opened_split(self, list)
    }

    fn catches_errors(&self) -> bool {
        self.progress.is_in_try
    }

    fn deferral(&self) -> Deferral {
        self.inputs.deferral
    }

    fn spell_key(&mut self, key: Value<'a>) -> Option<&'a str> {
        let plan = self.plan;
        let name_of = |symbol| {
            let mut name = String::new();
            each_attribute(symbol, &mut |it| {
                name.extend([plan[it.instance].address, ".", it.path])
            });
            name
        };
        // What is imported has the keys that it has.
        if plan.is_rewound || !self.charge_for(key) {
            return None;
        }
        self.symbolic_keys.spell(self.arena, key, name_of)
    }

    fn note_key(&mut self, key: &'a str, made_from: Value<'a>) {
        if made_from.summary().has_secret {
            self.secret_keys.insert(key);
        }
    }

    fn key(&self, key: &'a str) -> Value<'a> {
        if let Some(symbol) = self.symbolic_keys.get(key) {
            return symbol;
        }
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

    fn sources(&self) -> Option<&Files<'a>> {
        self.inputs.source.files.as_ref()
    }

    fn render(&mut self, template: &'a str, name: &'a str, variables: Value<'a>) -> Outcome<'a> {
        render_template(self, template, name, variables)
    }

    fn charge(&mut self, steps: usize) -> bool {
        self.memo.charge(steps, self.arena, self.inputs.limits, self.inputs.budget)
    }
}

impl<'a> LiftHost<'a> for Evaluator<'a, '_> {
    fn lifting(&self) -> &Lifting<'a> {
        &self.lifting
    }

    fn lifting_mut(&mut self) -> &mut Lifting<'a> {
        &mut self.lifting
    }

    fn domains(&self) -> &Domains<'a> {
        &self.domains
    }

    fn planned(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        Evaluator::planned(self, value)
    }

    fn inline_configured(&mut self, value: Value<'a>) -> Value<'a> {
        concrete::inline_configured(self, value)
    }

    fn constant(&mut self, expr: &Expr<'a>) -> Option<Value<'a>> {
        let start = self.checkpoint();
        let value = self.argument(Some(expr));
        usages::keep_only_pins(self, start);
        let has_pinned = self.checkpoint() != start;
        if value.is_known() && !has_pinned { Some(value) } else { None }
    }

    fn record(&mut self, pin: Pin<'a>) {
        self.memo.usages.push(Usage::Pinned(self.arena.alloc(pin)));
    }

    fn checkpoint(&self) -> usize {
        self.memo.usages.len()
    }

    fn roll_back(&mut self, checkpoint: usize) {
        self.memo.usages.truncate(checkpoint);
    }
}

impl<'a> ReconcileHost<'a> for Evaluator<'a, '_> {
    fn plan(&self) -> &Plan<'a> {
        self.plan
    }

    fn findings(&self) -> &Findings<'a> {
        &self.findings
    }

    fn findings_mut(&mut self) -> &mut Findings<'a> {
        &mut self.findings
    }

    fn planned(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        Evaluator::planned(self, value)
    }

    fn discard(&mut self, value: Value<'a>) {
        Environment::discard(self, value);
    }

    fn observe(&mut self, evaluated: Value<'a>, planned: Value<'a>) {
        self.surroundings.observe(evaluated, planned);
    }

    fn secret_keys(&mut self) -> &mut BTreeSet<&'a str> {
        &mut self.secret_keys
    }

    fn is_halted(&self) -> bool {
        self.memo.is_halted()
    }
}

fn render_template<'a>(
    evaluator: &mut Evaluator<'a, '_>,
    template: &'a str,
    name: &'a str,
    variables: Value<'a>,
) -> Outcome<'a> {
    let variables = match loops::members_of(evaluator, variables, "a template's variables")? {
        Ok(members) => members,
        Err(unknown) => return Ok(unknown),
    };
    evaluator.charge_for(Value::String(template));
    let (arena, max_depth) = (evaluator.arena, evaluator.inputs.limits.max_hcl_depth);
    let parse = || parse_template(arena, template, Position { file: 0, line: 1 }, max_depth).ok();
    let Some(parsed) = *evaluator.templates.entry(template).or_insert_with(parse) else {
        return Ok(
            evaluator.unresolved("a template does not parse, or passes the limit `max-hcl-depth`")
        );
    };
    let paths = arena.slice(&[arena.str(&source::normalise(name))]);
    evaluator.within(ModuleScope { paths, ..ModuleScope::default() }, |evaluator| {
        for (key, value) in variables {
            evaluator.progress.bindings.push((
                key.as_str().ok_or(Invalid("a template's variables are not a map"))?,
                value,
            ));
        }
        evaluator.eval(&parsed)
    })
}
