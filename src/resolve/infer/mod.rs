//! Resolves from the plan's JSON alone: its values, joined with the references in `configuration`.

mod evidence;
mod guess;
mod hidden;
mod state;
mod trace;

use std::cell::OnceCell;

pub(super) use evidence::Evidence;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(super) use trace::{Standpoint, Trace, Tracer};

use super::generated::{Generated, Lead, is_generated_name, name_prefix};
use super::{Block, Content, Field, Origin, Resolved};
use crate::address::Mode;
use crate::plan::{Body, ModuleId, Plan};
use crate::provider::computed_blocks;
use crate::report::Warning;
use crate::schema::provider::{self, Attribute, Type};
use crate::value::{Arena, Basis, InstanceId, Unknown, Value};

pub(super) struct Inference<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    tracer: Tracer<'a, 'p>,
    generated: OnceCell<Generated<'a>>,
    mirrored: OnceCell<state::Mirrored<'a>>,
    has_secrets: OnceCell<bool>,
    /// What the `module` blocks around a module instance wait for.
    module_waits: FxHashMap<ModuleId, Vec<InstanceId>>,
    /// The fields of all open blocks, so that a block allocates once.
    fields: Vec<Field<'a>>,
    sightings: hidden::Sightings,
}

/// The instance that is being read.
struct Subject<'a, 'p> {
    id: InstanceId,
    from: Standpoint<'a, 'p>,
    after: SmallVec<[InstanceId; 2]>,
    /// The names of the open blocks, from the outside in.
    path: SmallVec<[&'a str; 4]>,
}

impl<'a, 'p> Inference<'a, 'p> {
    pub(super) fn new(arena: &'a Arena, plan: &'p Plan<'a>) -> Self {
        Self {
            arena,
            plan,
            tracer: Tracer::new(arena, plan),
            generated: OnceCell::new(),
            mirrored: OnceCell::new(),
            has_secrets: OnceCell::new(),
            module_waits: FxHashMap::default(),
            fields: Vec::new(),
            sightings: hidden::Sightings::default(),
        }
    }

    pub(super) fn instance(&mut self, id: InstanceId) -> Resolved<'a> {
        let (plan, instance) = (self.plan, &self.plan[id]);
        let config = plan.config(id);
        let from = Standpoint::of_instance(plan, id);
        let mut waits = Trace::default();
        for reference in config.iter().flat_map(|config| &config.depends_on) {
            self.tracer.reference(from, reference, false, &mut waits);
        }
        let after = self.module_waits(instance.module).into();
        let mut subject = Subject { id, from, after, path: SmallVec::new() };

        if instance.is_aws() && instance.resource.mode == Mode::Managed {
            let evidence = config.map_or(Evidence::State, |config| Evidence::Body(&config.body));
            self.add_fields(&mut subject, instance.values, instance.schema, evidence, true);
        } else if let Some(config) = config {
            config
                .body
                .each_expression(&mut |expression| self.tracer.expression(from, expression, &mut waits));
        }
        let mut after = subject.after;
        after.extend(waits.leads.iter().map(|lead| lead.instance));
        after.sort_unstable();
        after.dedup();
        Resolved { fields: self.fields.drain(..).collect(), after, ..Resolved::default() }
    }

    pub(super) fn outputs(&mut self) -> Vec<(&'a str, Value<'a>)> {
        let plan = self.plan;
        let output = |&(name, value): &(&'a str, Value<'a>)| {
            let mut trace = Trace::default();
            let config = plan.module_config(ModuleId::ROOT).and_then(|config| config.outputs.get(name));
            if let Some(config) = config {
                self.tracer.expression(Standpoint::of_module(ModuleId::ROOT), &config.expression, &mut trace);
            }
            // Nothing says what an output takes, so an unknown one is never guessed.
            let value =
                if value.summary().has_unknown { guess::UNSEEN } else { self.known(None, value, &trace) };
            (name, if config.is_some_and(|it| it.sensitive) { self.arena.secret(value, None) } else { value })
        };
        plan.outputs.iter().map(output).collect()
    }

    /// Says so if a dynamic block may have gone unseen, once every instance has been inferred.
    pub(super) fn hidden_block(&self) -> Option<Warning> {
        self.sightings.warning(self.plan)
    }

    /// Recursion is bounded by the nesting of modules, which the plan's reader limits.
    fn module_waits(&mut self, module: ModuleId) -> &[InstanceId] {
        if !self.module_waits.contains_key(&module) {
            let (plan, mut trace, mut waits) = (self.plan, Trace::default(), Vec::new());
            if let Some((from, call)) = Standpoint::of_call(plan, module).zip(plan.call_config(module)) {
                call.depends_on
                    .iter()
                    .for_each(|reference| self.tracer.reference(from, reference, false, &mut trace));
                waits.extend(self.module_waits(from.module));
            }
            waits.extend(trace.leads.iter().map(|lead| lead.instance));
            self.module_waits.insert(module, waits);
        }
        self.module_waits.get(&module).map_or(&[], Vec::as_slice)
    }

    /// Adds the fields of a block to `fields`. Recursion is bounded by the depth of a value.
    fn add_fields(
        &mut self,
        subject: &mut Subject<'a, 'p>,
        values: Value<'a>,
        schema: Option<&'static provider::Block>,
        evidence: Evidence<'a, 'p>,
        is_top: bool,
    ) {
        let start = self.fields.len();
        for &(name, value) in values.entries() {
            let written = evidence.member(name);
            let attribute = schema.and_then(|schema| schema.get(name));
            if self.is_unknown_dynamic_block(subject, (name, value), attribute, written) {
                self.note_reported(subject.id);
                let (content, origin) = (Content::Value(guess::UNSEEN), Origin::Written);
                self.fields.push(Field { name, content, origin, sensitive: false, site: None });
                continue;
            }
            // Half of a new resource's attributes are the provider's to compute.
            if matches!((value, written), (Value::Unknown(_), Evidence::Absent)) && name != "tags_all" {
                continue;
            }
            // Newer types make `tags_all` read-only, and only it shows the provider's default tags.
            let is_argument = name == "tags_all" || attribute.is_none_or(|it| it.required || it.optional);
            if value.is_null() || !is_argument || is_top && name == "id" {
                continue;
            }
            let field = self.field(subject, values, (name, value), attribute, written);
            self.fields.extend(field);
        }
        if let (Evidence::Body(body), Some(schema)) = (evidence, schema) {
            self.add_write_only(start, values, schema, body);
        }
    }

    /// Whether blocks are wholly unknown for a reason that can only be a `for_each`. Where the provider
    /// could be the reason, the instance is noted as a suspect.
    fn is_unknown_dynamic_block(
        &mut self,
        subject: &Subject<'a, 'p>,
        (name, value): (&'a str, Value<'a>),
        attribute: Option<&Attribute>,
        evidence: Evidence<'a, 'p>,
    ) -> bool {
        let is_block = attribute.is_some_and(|it| matches!(&it.ty, Type::Nested(nested) if nested.is_block));
        if !is_block || !matches!(value.revealed(), Value::Unknown(_)) {
            return false;
        }
        // The provider computes nothing in place of a block that is written.
        if matches!(evidence, Evidence::Blocks(_)) {
            return true;
        }
        let mut path = subject.path.clone();
        path.push(name);
        if computed_blocks::may_compute(self.plan[subject.id].resource.type_name, &path) {
            self.sightings.suspects.push(subject.id);
            return false;
        }
        true
    }

    fn note_reported(&mut self, id: InstanceId) {
        self.sightings.reported.extend(self.plan[self.plan[id].module].config);
    }

    fn field(
        &mut self,
        subject: &mut Subject<'a, 'p>,
        siblings: Value<'a>,
        (name, value): (&'a str, Value<'a>),
        attribute: Option<&'static Attribute>,
        evidence: Evidence<'a, 'p>,
    ) -> Option<Field<'a>> {
        let is_applied = self.plan[subject.id].is_applied();
        let sensitive = attribute.is_some_and(|it| it.sensitive);
        let nested =
            attribute.and_then(|it| if let Type::Nested(nested) = &it.ty { Some(nested) } else { None });
        // An unknown block that gets this far is one that the provider computes. An unlisted attribute may be.
        let may_be_computed = attribute.is_none_or(|it| it.computed) || nested.is_some_and(|it| it.is_block);
        let field = |content, origin| Some(Field { name, content, origin, sensitive, site: None });
        let is_unknown = matches!(value.revealed(), Value::Unknown(_));
        let is_unwritten = matches!(evidence, Evidence::Absent)
            || may_be_computed
                && (matches!(evidence, Evidence::Hidden)
                    || is_unknown && name_prefix(siblings, name).is_some());
        if is_unknown && is_unwritten {
            if matches!(evidence, Evidence::Hidden) {
                self.sightings.suspects.push(subject.id);
            }
            return if name == "tags_all" {
                field(Content::Value(self.default_tags(subject.id)?), Origin::Default)
            } else {
                None
            };
        }

        let mut origin = self.origin(subject.id, siblings, (name, value), attribute, evidence);
        let holds_objects =
            || value.as_items().is_some_and(|items| matches!(items.first(), Some(Value::Object(_))));
        let is_legacy_block = attribute.is_none()
            && holds_objects()
            && !self.plan[subject.id].resource.type_name.starts_with("awscc_");
        if (nested.is_some() || is_legacy_block)
            && !is_unknown
            && !value.items().iter().any(|it| matches!(it, Value::Unknown(_)))
        {
            let blocks =
                if matches!(value, Value::Object(_)) { std::slice::from_ref(&value) } else { value.items() };
            if blocks.is_empty() && origin != Origin::Written {
                return None;
            }
            // Blocks that `configuration` does not list are dynamic, unless the provider could have added them.
            if origin == Origin::Default && !is_applied {
                origin = Origin::Written;
            }
            let is_set = nested.is_none_or(|it| it.nesting == provider::Nesting::Set);
            let mut read = SmallVec::<[_; 4]>::new();
            subject.path.push(name);
            for (position, block) in blocks.iter().enumerate() {
                let evidence = evidence.of_block(blocks, position, is_set);
                let start = self.fields.len();
                self.add_fields(subject, *block, nested.map(provider::Nested::body), evidence, false);
                read.push(Block { fields: self.arena.collect(self.fields.drain(start..)) });
            }
            subject.path.pop();
            return field(Content::Blocks(self.arena.slice(&read)), origin);
        }

        let mut trace = Trace::default();
        evidence.each_expression(|expression| self.tracer.expression(subject.from, expression, &mut trace));
        trace.drop_repeats();
        trace.is_opaque |= matches!(evidence, Evidence::Hidden | Evidence::State);
        subject.after.extend(trace.leads.iter().map(|lead| lead.instance));
        if origin == Origin::Written && is_applied && attribute.is_some_and(|it| it.computed) {
            // `var.null` and `coalesce(var.null, "x")` have the same references, so only the value can tell.
            let was_null = matches!(evidence, Evidence::Expression(_))
                && trace.is_void()
                && self.is_providers_choice(subject.id, (name, value));
            if was_null || is_generated_name(siblings, name, value) {
                origin = Origin::Computed;
            }
        }
        let is_traced = value.as_secret().is_some_and(|it| matches!(it.basis, Basis::Flow | Basis::Document));
        let value =
            if sensitive && !is_traced && !self.may_be_secret(&trace) { value.revealed() } else { value };
        let value = if value.summary().has_unknown {
            if matches!(evidence, Evidence::Hidden | Evidence::Absent) && name != "tags_all" {
                self.note_reported(subject.id);
            }
            let constant =
                if let Evidence::Expression(expression) = evidence { expression.constant } else { None };
            let is_collection = attribute.is_some_and(|it| matches!(it.ty, Type::List(_) | Type::Set(_)));
            // Before provider 6 a null `user_data` is planned as computed.
            let may_be_computed = may_be_computed || name == "user_data" && trace.is_void();
            let guessed =
                self.unknown(value.revealed(), &trace, is_collection, may_be_computed && is_unknown);
            let guessed = constant.filter(|_| nested.is_none()).or(guessed).filter(|it| !it.is_null())?;
            if value.summary().has_secret && is_unknown { self.arena.secret(guessed, None) } else { guessed }
        } else if origin == Origin::Written || matches!(evidence, Evidence::State) {
            self.known(Some(subject.id), value, &trace)
        } else {
            value
        };
        field(Content::Value(value), origin)
    }

    /// Who set a value, going by whether and how it is written.
    fn origin(
        &self,
        id: InstanceId,
        siblings: Value<'a>,
        (name, value): (&str, Value<'a>),
        attribute: Option<&Attribute>,
        evidence: Evidence<'a, 'p>,
    ) -> Origin {
        let is_applied = self.plan[id].is_applied();
        let is_nested = attribute.is_some_and(|it| matches!(it.ty, Type::Nested(_)));
        match evidence {
            Evidence::State => self.origin_in_state(id, siblings, (name, value), attribute),
            // Nested ones, such as a group's `ingress`, may come from dynamic blocks.
            Evidence::Absent
                if is_applied
                    && attribute.is_some_and(|it| it.computed)
                    && !is_nested
                    && name != "tags_all" =>
            {
                Origin::Computed
            }
            Evidence::Absent if is_applied && self.is_mirror(id, name) => Origin::Computed,
            Evidence::Absent => Origin::Default,
            Evidence::Hidden | Evidence::Pooled(_) | Evidence::Among(..)
                if is_unset(name, value, attribute) =>
            {
                Origin::Default
            }
            _ => Origin::Written,
        }
    }

    /// Whether the value of an argument that reads only nulls cannot be a fallback that the user typed, or
    /// would change nothing if it were.
    fn is_providers_choice(&self, id: InstanceId, (name, value): (&str, Value<'a>)) -> bool {
        let generated = self.generated.get_or_init(|| Generated::new(self.plan));
        let holds_id = |it: &Value<'a>| it.as_str().is_some_and(|text| generated.find(text).next().is_some());
        value.is_blank()
            || name == "region"
            || name.ends_with("_prefix") && value.as_str() == Some("terraform-")
            || self.is_mirror(id, name)
            || holds_id(&value)
            || value.items().iter().any(holds_id)
    }

    /// A write-only argument is null in the plan, though the user set it. Its version shows that they did.
    fn add_write_only(
        &mut self,
        start: usize,
        values: Value<'a>,
        schema: &'static provider::Block,
        body: &Body<'a>,
    ) {
        for (name, _) in body.0.iter().filter(|(name, _)| name.ends_with("_wo")) {
            // Some share one version, and some have none.
            let own = schema.get(&format!("{name}_version"));
            let version =
                own.or_else(|| schema.attributes.iter().find(|it| it.name.ends_with("_wo_version")));
            if schema.get(name).is_some() && version.is_none_or(|it| values.get(it.name).is_some()) {
                let content = Content::Value(self.arena.secret(Unknown::AFTER_APPLY, None));
                self.fields.push(Field {
                    name,
                    content,
                    origin: Origin::Written,
                    sensitive: true,
                    site: None,
                });
                self.fields.get_mut(start..).unwrap_or_default().sort_by_key(|field| field.name);
            }
        }
    }

    /// The provider's default tags, for a resource whose `tags_all` is unknown.
    fn default_tags(&self, id: InstanceId) -> Option<Value<'a>> {
        let crate::plan::Written::Blocks(blocks) = self.plan.provider(id)?.get("default_tags")? else {
            return None;
        };
        let tags = blocks.first()?.expression("tags")?;
        Some(tags.constant.unwrap_or(guess::UNSEEN))
    }

    fn may_be_secret(&self, trace: &Trace<'a>) -> bool {
        let plan = self.plan;
        let reads_one = |lead: &Lead<'a>| match lead.path {
            "" => plan[lead.instance].values.summary().has_secret,
            path => plan[lead.instance].values.at(path).is_some_and(|it| it.summary().has_secret),
        };
        let has_secrets = || {
            let is_sensitive =
                |(_, declaration): &(&str, Value<'a>)| declaration.member("sensitive") == Value::Bool(true);
            let makes_secrets = |it: &crate::plan::Instance<'a>| {
                let is_parameter =
                    it.resource.type_name == "aws_ssm_parameter" && it.resource.mode == Mode::Managed;
                it.values.summary().has_secret && !is_parameter
            };
            plan.configs.is_empty()
                || plan.configs.iter().flat_map(|config| config.variables).any(is_sensitive)
                || plan.instances().any(|(_, instance)| makes_secrets(instance))
        };
        trace.reads_secret
            || trace.leads.iter().any(reads_one)
            || trace.is_opaque && *self.has_secrets.get_or_init(has_secrets)
    }
}

/// Whether this is what a provider writes for an argument that is not set. Port 0 is a port.
fn is_unset(name: &str, value: Value<'_>, attribute: Option<&Attribute>) -> bool {
    let zero_counts = attribute.is_some_and(|it| it.required)
        || matches!(name, "from_port" | "to_port" | "icmp_type" | "icmp_code" | "weight");
    value.is_blank() || matches!(value, Value::Bool(false) | Value::Number("0")) && !zero_counts
}
