//! Builds a [`Plan`] from a body.
//!
//! The instances are those that exist after the plan, and the data sources. A value that passes a
//! limit refuses the whole plan, so every unknown in the result is one of Terraform's.

use std::collections::BTreeSet;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::address::{Address, Call, Key, Mode, Resource};
use crate::plan::attributes::Attributes;
use crate::plan::cautions::{self, Provenance};
use crate::plan::document::{ListedMode, ResourceChange, State, StateResource};
use crate::plan::errors::{check_version, malformed, too_deep};
use crate::plan::link::link;
use crate::plan::{
    Action, Body, Instance, Locations, Module, ModuleId, Plan, config, locate, masks,
};
use crate::report::{Error, ErrorCode};
use crate::schema::provider;
use crate::value::{Arena, FaultKind, Read, Value, parse_json};

pub(crate) fn read<'a>(arena: &'a Arena, body: &'a [u8]) -> Result<Plan<'a>, Error> {
    let (text, _) = arena.decode(body)?;
    let locate::Located { mut document, among_log_text } = locate::locate(arena, text)?;
    document.format_version.into_iter().try_for_each(check_version)?;

    let mut reader = PlanReader {
        arena,
        attributes: Attributes::new(arena),
        modules: vec![Module::default()],
        by_path: FxHashMap::default(),
        blocks: FxHashMap::default(),
        instances: Vec::new(),
        leaving: Vec::new(),
        unknown_changes: BTreeSet::new(),
    };
    let configuration = within_budget(document.configuration)?;
    let mut changes = document.resource_changes.take().unwrap_or_default();
    let mut addresses = FxHashSet::with_capacity_and_hasher(changes.len(), FxBuildHasher);
    for change in &mut changes {
        arena.budget.check()?;
        // Every stage reads them in turn, which is quicker side by side than spread over the body.
        change.address = arena.str(change.address);
        addresses.extend(change.previous_address.into_iter().chain([change.address]));
    }
    let provenance = Provenance {
        among_log_text,
        errored: document.errored == Some(true),
        complete: document.complete,
        destroys: changes.iter().any(|it| it.actions.delete && !it.actions.create),
        lacks_planned: reader.has_others(document.planned_values.as_ref(), &addresses)?,
        lacks_existing: reader.has_others(document.prior_state.as_ref(), &addresses)?,
    };
    arena.budget.afford(changes.len() * size_of::<Instance<'_>>())?;
    reader.instances.reserve_exact(changes.len());
    changes.into_iter().try_for_each(|change| reader.change(&change))?;
    let is_state = document.planned_values.is_none() && document.values.is_some();
    let state = if is_state { document.values.take() } else { document.prior_state.take() };
    let (mut outputs, outputs_before) = reader.output_changes(document.output_changes)?;
    if let Some(State { resources, outputs: state_outputs }) = state {
        reader.dependencies(&resources)?;
        reader.state(&resources, is_state)?;
        if is_state {
            outputs = reader.state_outputs(state_outputs)?;
        }
    }

    let variables =
        arena.map_members(within_budget(document.variables)?, |_, _, it| it.member("value"));
    let providers = configuration.member("provider_config").entries().iter();
    let mut plan = Plan {
        instances: reader.instances,
        modules: reader.modules,
        configs: configuration.get("root_module").map(config::modules).unwrap_or_default(),
        providers: providers
            .map(|&(key, it)| (key, Body::read(it.member("expressions"))))
            .collect(),
        locations: Locations::default(),
        timestamp: document.timestamp.and_then(Value::as_str),
        terraform_version: document.terraform_version.and_then(Value::as_str),
        relevant: document.relevant_attributes.unwrap_or_default(),
        variables,
        outputs,
        outputs_before,
        leaving: reader.leaving,
        unknown_changes: reader.unknown_changes,
        checked: cautions::checked(document.checks),
        invoked: cautions::invoked(document.action_invocations),
        says_complete: document.complete == Some(true),
        is_rewound: false,
        has_marks: document.format_version != Some("0.1"),
        warnings: Vec::new(),
    };
    link(&mut plan);
    plan.warnings = cautions::warnings(&plan, &provenance);
    Ok(plan)
}

type OutputValues<'a> = Vec<(&'a str, Value<'a>)>;

struct PlanReader<'a> {
    arena: &'a Arena,
    attributes: Attributes<'a>,
    modules: Vec<Module<'a>>,
    by_path: FxHashMap<(ModuleId, Call<'a>), ModuleId>,
    /// The first spelling of each block, which its instances share, and its type's schema.
    blocks: FxHashMap<Resource<'a>, (Resource<'a>, Option<&'static provider::Block>)>,
    instances: Vec<Instance<'a>>,
    leaving: Vec<&'a str>,
    unknown_changes: BTreeSet<&'a str>,
}

impl<'a> PlanReader<'a> {
    fn json(&self, raw: Option<&'a str>) -> Result<Value<'a>, Error> {
        within_budget(Some(self.readable(parse_json(self.arena, raw.unwrap_or("null")))?))
    }

    fn readable(&self, value: Read<Value<'a>>) -> Result<Value<'a>, Error> {
        value.map_err(|fault| match fault.kind {
            FaultKind::TooDeep => too_deep(self.arena),
            _ => malformed("A value is not one that Terraform writes."),
        })
    }

    fn known_attributes(
        &mut self,
        values: Option<&'a str>,
        sensitive: Option<&'a str>,
    ) -> Result<Value<'a>, Error> {
        let attributes = self.attributes.of_text(values, sensitive);
        admitted(self.readable(attributes)?)
    }

    fn change(&mut self, entry: &ResourceChange<'a>) -> Result<(), Error> {
        let actions = entry.actions;
        if actions.is_unknown && entry.mode != ListedMode::Other {
            self.unknown_changes.insert(entry.address);
        }
        let action = match (actions.create, actions.delete || actions.forget) {
            (true, true) => Action::Replace,
            (true, false) => Action::Create,
            (false, true) => {
                if matches!(entry.mode, ListedMode::Managed | ListedMode::Unstated) {
                    self.leaving.push(entry.address);
                }
                return Ok(());
            }
            _ if actions.update => Action::Update,
            _ if actions.read => Action::Read,
            _ => Action::Keep,
        };
        if entry.is_deposed || entry.mode == ListedMode::Other {
            return Ok(());
        }
        let values = admitted(entry.after.unwrap_or(Value::EMPTY_OBJECT))?;
        let has_before =
            matches!(action, Action::Update | Action::Replace) && entry.before.is_some();
        let before = if has_before {
            Some(self.known_attributes(entry.before, entry.before_sensitive)?)
        } else {
            None
        };
        let instance = self.instance(entry.address, action, values)?;
        self.instances.push(Instance {
            before,
            previous_address: entry.previous_address,
            ..instance
        });
        Ok(())
    }

    /// Reads the data sources of a state, and its managed resources if they are all that there is.
    fn state(&mut self, resources: &[StateResource<'a>], with_managed: bool) -> Result<(), Error> {
        let is_wanted = |it: &&StateResource<'a>| {
            (with_managed || it.mode == ListedMode::Data)
                && !it.is_deposed
                && it.mode != ListedMode::Other
        };
        for resource in resources.iter().filter(is_wanted) {
            let values = self.known_attributes(resource.values, resource.sensitive_values)?;
            let instance = self.instance(self.full_address(resource)?, Action::Keep, values)?;
            self.arena.budget.push(&mut self.instances, instance)?;
        }
        Ok(())
    }

    /// Gives each instance that is to change the dependencies that a state records for it.
    fn dependencies(&mut self, resources: &[StateResource<'a>]) -> Result<(), Error> {
        let changing = self.instances.iter().enumerate().filter(|(_, it)| it.before.is_some());
        let changing: FxHashMap<_, _> = changing.map(|(at, it)| (it.address, at)).collect();
        for resource in resources.iter().filter(|it| !it.is_deposed) {
            let Some(&position) = changing.get(resource.address) else { continue };
            let listed = self.json(resource.depends_on)?.items();
            let blocks: Vec<_> = listed.iter().filter_map(|it| it.as_str()).collect();
            if let Some(instance) = self.instances.get_mut(position) {
                instance.dependencies = self.arena.slice(&blocks);
            }
        }
        Ok(())
    }

    /// Whether a state has a managed resource that is not among the addresses.
    fn has_others(
        &self,
        state: Option<&State<'a>>,
        addresses: &FxHashSet<&str>,
    ) -> Result<bool, Error> {
        for resource in state.iter().flat_map(|state| &state.resources) {
            if resource.mode != ListedMode::Managed || addresses.contains(resource.address) {
                continue;
            }
            let address = self.full_address(resource)?;
            // Before Terraform 1.1, a plan does not say that adding or dropping `count` moved an
            // instance.
            let recounted =
                address.strip_suffix("[0]").map_or_else(|| format!("{address}[0]"), str::to_owned);
            if !addresses.contains(address) && !addresses.contains(recounted.as_str()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Terraform 0.12 leaves the module and the key out of an address in state.
    fn full_address(&self, resource: &StateResource<'a>) -> Result<&'a str, Error> {
        self.arena.budget.check()?;
        let mut address = resource.address;
        if let Some(module) = resource.module
            && !address.starts_with("module.")
        {
            address = self.arena.format(format_args!("{module}.{address}"));
        }
        let key = match self.json(resource.index)? {
            Value::Number(digits) => digits.parse().ok().map(Key::Number),
            other => other.as_str().map(|text| Key::String(text.into())),
        };
        if let Some(key) = key
            && !address.ends_with(']')
        {
            address = self.arena.format(format_args!("{address}{key}"));
        }
        Ok(address)
    }

    fn instance(
        &mut self,
        address: &'a str,
        action: Action,
        values: Value<'a>,
    ) -> Result<Instance<'a>, Error> {
        let Some(Address { module: path, resource: Some((resource, key)) }) =
            Address::parse(address)
        else {
            return Err(malformed("A resource's `address` is not a Terraform address."));
        };
        if path.len() > self.arena.max_depth() / 3 {
            return Err(Error::new(
                ErrorCode::NestingTooDeep,
                "The modules nest deeper than the limit `max-json-depth` allows.",
            ));
        }
        self.arena.budget.check()?;
        let mut module = ModuleId::ROOT;
        for (depth, call) in path.iter().enumerate() {
            let parent = Some(module);
            module = *self.by_path.entry((module, call.clone())).or_insert_with(|| {
                self.modules.push(Module {
                    parent,
                    path: path.iter().take(depth + 1).cloned().collect(),
                    ..Module::default()
                });
                ModuleId(self.modules.len() - 1)
            });
        }
        let (resource, schema) =
            *self.blocks.entry(resource).or_insert_with(|| match resource.mode {
                Mode::Managed => (resource, provider::resource(resource.type_name)),
                _ => (resource, provider::data_source(resource.type_name)),
            });
        Ok(Instance {
            address,
            config: None,
            module,
            resource,
            key,
            schema,
            action,
            values,
            before: None,
            after: None,
            previous_address: None,
            dependencies: &[],
        })
    }

    /// The outputs after the plan, and their values before it.
    fn output_changes(
        &self,
        changes: Option<Value<'a>>,
    ) -> Result<(OutputValues<'a>, Vec<Value<'a>>), Error> {
        let kept = within_budget(changes)?
            .entries()
            .iter()
            .filter(|(_, it)| it.member("actions").items() != [Value::String("delete")]);
        let join = |it: Value<'a>| {
            masks::join(
                self.arena,
                it.member("after"),
                it.member("after_unknown"),
                it.member("after_sensitive"),
            )
        };
        let before = |it: Value<'a>| {
            masks::join(self.arena, it.member("before"), Value::NULL, it.member("before_sensitive"))
        };
        Ok(kept.map(|&(name, change)| ((name, join(change)), before(change))).unzip())
    }

    fn state_outputs(&self, raw: Option<&'a str>) -> Result<Vec<(&'a str, Value<'a>)>, Error> {
        let join = |it: Value<'a>| {
            masks::join(self.arena, it.member("value"), Value::NULL, it.member("sensitive"))
        };
        Ok(self.json(raw)?.entries().iter().map(|&(name, output)| (name, join(output))).collect())
    }
}

/// Text has no unknowns, so one in what was parsed stands for a value that passed a limit.
fn within_budget(value: Option<Value<'_>>) -> Result<Value<'_>, Error> {
    let value = value.unwrap_or(Value::NULL);
    value.first_unknown().map_or(Ok(value), |limit| {
        Err(Error::new(
            ErrorCode::BudgetExceeded,
            format!("In the plan, {limit}. Raise that limit."),
        ))
    })
}

/// Attributes hold the plan's own unknowns, so only one in place of the whole stands for a limit.
fn admitted(attributes: Value<'_>) -> Result<Value<'_>, Error> {
    if let Value::Unknown(_) = attributes {
        within_budget(Some(attributes))
    } else {
        Ok(attributes)
    }
}
