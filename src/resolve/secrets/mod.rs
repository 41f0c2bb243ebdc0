//! Completes the plan's marks on secrets, before anything is resolved.
//!
//! A secret is a mark on a value, and every later stage only carries marks along. Terraform's own
//! are too few, since a data source drops them, and too many, since one secret marks a whole set of
//! blocks.
//!
//! 1. [`provider::secrets`] marks where secrets start.
//! 2. Data sources and other providers' resources carry them from their arguments to their results.
//! 3. The arguments and outputs that read such a result are marked.
//!
//! A flow is followed by the plan's references. Where those end, at a local or in state, a value is
//! searched for the [`SecretTexts`]. What the stage learns of the texts is [`KnownSecrets`].

mod arguments;
mod known;
mod pieces;
mod tags;
mod texts;

pub(crate) use known::KnownSecrets;
pub(crate) use pieces::{Piece, with_values_replaced};

use crate::address::Mode;
use crate::budget::Budget;
use crate::plan::{Instance, ModuleId, Plan};
use crate::provider::secrets::{self as table, Carries};
use crate::report::Error;
use crate::resolve::infer::{Evidence, ExpressionScope, Tracer};
use crate::resolve::secrets::texts::SecretTexts;
use crate::value::{Arena, Basis, InstanceId, Value};

/// A secret is followed through this many data sources in a row. Past them, all that any computes
/// is secret.
const MOST_ROUNDS: usize = 32;

struct Flow<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    tracer: Tracer<'a, 'p>,
    /// Each instance's values, with the marks so far.
    values: Vec<Value<'a>>,
    /// The texts of sensitive variables and of origins. Terraform follows these as far as a data
    /// source.
    tracked: SecretTexts<'a>,
    /// The texts that data sources made from those, which Terraform does not follow.
    untracked: SecretTexts<'a>,
    known: KnownSecrets<'a>,
}

/// `sees_keys` says that every map will be evaluated, which shows the keys that are secret.
pub(crate) fn mark<'a>(
    arena: &'a Arena,
    plan: &mut Plan<'a>,
    sees_keys: bool,
    budget: &Budget,
) -> Result<KnownSecrets<'a>, Error> {
    let mut flow = Flow {
        arena,
        plan,
        tracer: Tracer::new(arena, plan),
        values: plan.instances().map(|(_, instance)| instance.values).collect(),
        tracked: SecretTexts::default(),
        untracked: SecretTexts::default(),
        known: KnownSecrets::default(),
    };
    flow.mark_origins();
    if flow.tracked.is_empty() && !flow.values.iter().any(|values| values.summary().has_secret) {
        return Ok(flow.known);
    }
    flow.carry_through_outside(budget)?;
    for (id, _) in plan.instances().filter(|(_, instance)| is_in_stack(instance)) {
        budget.check()?;
        flow.values[id.0] = flow.arguments(id);
    }
    flow.mark_tags(sees_keys);
    flow.note_identifiers();
    let outputs = flow.outputs();
    let Flow { values, known, .. } = flow;
    plan.replace_values(values);
    plan.outputs = outputs;
    Ok(known)
}

fn is_in_stack(instance: &Instance<'_>) -> bool {
    instance.resource.mode == Mode::Managed && instance.is_aws()
}

impl<'a> Flow<'a, '_> {
    fn mark_origins(&mut self) {
        let (arena, plan) = (self.arena, self.plan);
        let mut origins = self.sensitive_variables();
        for (id, instance) in plan.instances() {
            // A plan that has marks has them on all that its resources know.
            if is_in_stack(instance) && plan.has_marks && !instance.values.summary().has_secret {
                continue;
            }
            self.values[id.0] = arena.map_members(instance.values, |_, name, value| {
                let name = name.unwrap_or_default();
                if value.summary().has_unknown
                    || !table::is_origin(instance.resource, instance.schema, instance.values, name)
                {
                    return value;
                }
                // An argument in the stack is a secret's destination, and is often no more than a
                // word.
                let is_argument = instance
                    .schema
                    .and_then(|it| it.get(name))
                    .is_some_and(|it| it.required || it.optional);
                if is_in_stack(instance) && is_argument {
                    return value;
                }
                let source = arena.format(format_args!("{}.{name}", instance.address));
                origins.push(arena.secret(value.revealed(), Some(source)));
                arena.secret(value, None)
            });
        }
        origins.iter().for_each(|origin| self.tracked.add(*origin));
        self.known.add_origins(&origins);
    }

    /// The root module's sensitive variables, marked. Those of other modules only have their
    /// defaults tracked.
    fn sensitive_variables(&mut self) -> Vec<Value<'a>> {
        let (arena, plan) = (self.arena, self.plan);
        let mut marked = Vec::new();
        for (position, config) in plan.configs.iter().enumerate() {
            for &(name, declaration) in config.variables {
                if declaration.member("sensitive") != Value::Bool(true) {
                    continue;
                }
                if position == ModuleId::ROOT.0 {
                    let source = arena.format(format_args!("var.{name}"));
                    marked.push(arena.secret(plan.variables.member(name), Some(source)));
                } else {
                    self.tracked.add(declaration.member("default"));
                }
            }
        }
        marked
    }

    /// The order of addresses is not that of reading, so this goes round until nothing more is
    /// marked.
    fn carry_through_outside(&mut self, budget: &Budget) -> Result<(), Error> {
        let outside: Vec<_> =
            self.plan.instances().filter(|(_, it)| !is_in_stack(it)).map(|(id, _)| id).collect();
        for round in 0..=MOST_ROUNDS {
            self.tracked.prepare();
            self.untracked.prepare();
            let mut is_changed = false;
            for &id in &outside {
                budget.check()?;
                let arguments = self.arguments(id);
                let marked = self.results(id, arguments, round == MOST_ROUNDS);
                is_changed |= marked != self.values[id.0];
                self.values[id.0] = marked;
            }
            if !is_changed {
                break;
            }
        }
        self.untracked.prepare();
        Ok(())
    }

    /// The values with a mark on each result that holds a secret from the arguments.
    fn results(
        &mut self,
        id: InstanceId,
        values: Value<'a>,
        takes_all_as_secret: bool,
    ) -> Value<'a> {
        let (arena, instance) = (self.arena, &self.plan[id]);
        let carries = table::carries(instance.resource);
        let config = self.plan.config(id);
        let is_result = |name: &str| match (carries, instance.schema.and_then(|it| it.get(name))) {
            (Carries::In(results) | Carries::InDocument(results), _) => results.contains(&name),
            (_, Some(attribute)) => attribute.computed,
            (_, None) => config.is_none_or(|it| it.body.get(name).is_none()),
        };
        let is_input = |(name, value): &&(&str, Value<'a>)| {
            value.summary().has_secret
                && !(carries.computes(name) && config.is_some() && is_result(name))
        };
        let inputs: Vec<_> = values.entries().iter().filter(is_input).copied().collect();
        if inputs.is_empty() && !takes_all_as_secret {
            return values;
        }
        let mut given = SecretTexts::default();
        for &(name, input) in &inputs {
            match carries {
                Carries::InDocument(_) if is_result(name) => {}
                Carries::InDocument(_) => self.add_document_values(input),
                _ => given.add(input),
            }
        }
        given.prepare();
        arena.map_members(values, |_, name, value| {
            let name = name.unwrap_or_default();
            let marked = match carries {
                _ if !is_result(name) => return value,
                Carries::InDocument(_) if !takes_all_as_secret => {
                    return self.marked_document(value);
                }
                _ if carries.computes(name) => {
                    marked_where(arena, value, &mut |_| Some(Basis::Flow))
                }
                _ => marked_where(arena, value, &mut |text| {
                    if given.are_in(text) { Some(Basis::Flow) } else { None }
                }),
            };
            self.untracked.add_marked(arena, marked);
            marked
        })
    }

    /// Notes the secrets among a policy document's arguments, which will be values in it.
    fn add_document_values(&mut self, argument: Value<'a>) {
        if let Some(secret) = argument.as_secret() {
            let Some(text) = secret.value.as_text() else { return };
            self.known.add_document_value(self.arena.str(&text.replace("&{", "${")));
            // It may be a whole document, whose statements are merged in.
            if secret.basis != Basis::Document {
                for value in texts::values_in(self.arena, text).unwrap_or_default() {
                    self.known.add_document_value(value);
                }
            }
            return;
        }
        argument.items().iter().for_each(|item| self.add_document_values(*item));
        for &(name, member) in argument.entries() {
            let is_marked_with_others =
                member.as_secret().is_some_and(|it| it.basis == Basis::Collection);
            if !(is_marked_with_others && table::POLICY_STRUCTURE.contains(&name)) {
                self.add_document_values(member);
            }
        }
        // A key that is secret by itself is hidden wherever it stands.
        if let Some(key) = argument
            .get("variable")
            .and_then(|it| it.revealed().as_str())
            .filter(|it| self.tracked.are_in(it))
        {
            self.known.add_key(key);
        }
    }

    fn marked_document(&mut self, document: Value<'a>) -> Value<'a> {
        if let Some(secret) = document.as_secret() {
            self.untracked.add(secret.value);
            return document;
        }
        let values = document
            .as_str()
            .and_then(|text| texts::values_in(self.arena, text))
            .unwrap_or_default();
        if !values.iter().any(|value| self.known.is_document_value(value)) {
            return document;
        }
        self.untracked.add(document);
        self.arena.marked(document, None, Basis::Document)
    }

    /// An ID or ARN that is spelled from a secret name is hidden too, wherever it would be written
    /// out.
    fn note_identifiers(&mut self) {
        let mut origins = Vec::new();
        for (id, instance) in
            self.plan.instances().filter(|(_, it)| is_in_stack(it) && it.is_applied())
        {
            let values = self.values[id.0];
            let is_sensitive =
                |name| instance.schema.and_then(|it| it.get(name)).is_some_and(|it| it.sensitive);
            let mut names = SecretTexts::default();
            for (_, value) in values
                .entries()
                .iter()
                .filter(|(name, it)| it.as_secret().is_some() && !is_sensitive(name))
            {
                names.add(*value);
            }
            if names.is_empty() {
                continue;
            }
            names.prepare();
            for &(name, value) in values.entries() {
                if let Some(text) = value
                    .as_str()
                    .filter(|text| matches!(name, "id" | "arn" | "url") && names.are_in(text))
                {
                    self.known.add_key(text);
                    let source = self.arena.format(format_args!("{}.{name}", instance.address));
                    origins.push(self.arena.secret(value, Some(source)));
                }
            }
        }
        self.known.add_origins(&origins);
    }

    fn outputs(&mut self) -> Vec<(&'a str, Value<'a>)> {
        let plan = self.plan;
        let marked = |&(name, value): &(&'a str, Value<'a>)| {
            let config =
                plan.module_config(ModuleId::ROOT).and_then(|config| config.outputs.get(name));
            let evidence =
                config.map_or(Evidence::State, |it| Evidence::Expression(&it.expression));
            (
                name,
                self.argument(
                    ExpressionScope::of_module(ModuleId::ROOT),
                    value,
                    evidence,
                    !plan.has_marks,
                ),
            )
        };
        plan.outputs.iter().map(marked).collect()
    }
}

/// The value with a mark on each unmarked string or number for which `basis` gives one.
fn marked_where<'a>(
    arena: &'a Arena,
    value: Value<'a>,
    basis: &mut dyn FnMut(&'a str) -> Option<Basis>,
) -> Value<'a> {
    match value {
        Value::String(text) | Value::Number(text) => {
            basis(text).map_or(value, |it| arena.marked(value, None, it))
        }
        _ => arena.map_members(value, |_, _, member| marked_where(arena, member, basis)),
    }
}
