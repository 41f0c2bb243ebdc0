//! Builds a [`Plan`] from a body.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::document::{ResourceChange, StateModule, StateValues, Text};
use super::{Action, Body, Instance, Module, ModuleId, Plan, cautions, config, locate, masks};
use crate::address::{Address, Call, Key, Mode, Resource};
use crate::report::{Error, ErrorCode};
use crate::schema::provider;
use crate::value::{Arena, JsonError, JsonReader, Value, parse_json};

impl<'a> Plan<'a> {
    pub(crate) fn read(arena: &'a Arena, body: &'a [u8]) -> Result<Self, Error> {
        let text = keep(arena, encoding_rs::UTF_8.decode(body).0);
        let locate::Found { mut document, among_log_text } = locate::locate(text)?;
        document.format_version.iter().try_for_each(|Text(version)| check_version(version))?;

        let mut reader = Reader {
            arena,
            parser: JsonReader::new(arena),
            masks: FxHashMap::default(),
            modules: vec![Module::default()],
            by_path: FxHashMap::default(),
            blocks: FxHashMap::default(),
            instances: Vec::new(),
            leaving: Vec::new(),
        };
        let configuration = reader.json(document.configuration)?;
        let changes = document.resource_changes.take().unwrap_or_default();
        let destroys =
            changes.iter().any(|it| matches!(&it.change.actions[..], [Text(action)] if action == "delete"));
        reader.instances.reserve_exact(changes.len());
        for change in changes {
            reader.change(*change)?;
        }
        let is_state = document.planned_values.is_none() && document.values.is_some();
        let state = if is_state {
            document.values.take()
        } else {
            document.prior_state.take().and_then(|it| it.values)
        };
        let (mut outputs, outputs_before) = reader.output_changes(document.output_changes)?;
        if let Some(StateValues { root_module, outputs: state_outputs }) = state {
            reader.state(root_module, is_state)?;
            if is_state {
                outputs = reader.state_outputs(state_outputs)?;
            }
        }

        let variables = arena.map_members(reader.json(document.variables)?, |_, _, it| it.member("value"));
        let providers = configuration.member("provider_config").entries().iter();
        let mut plan = Self {
            instances: reader.instances,
            modules: reader.modules,
            configs: configuration.get("root_module").map(config::modules).unwrap_or_default(),
            providers: providers.map(|&(key, it)| (key, Body::read(it.member("expressions")))).collect(),
            variables,
            outputs,
            outputs_before,
            leaving: reader.leaving,
            is_rewound: false,
            warnings: Vec::new(),
        };
        plan.link();
        let is_empty = plan.managed().next().is_none();
        // Only Terraform 1.8 and later say whether a plan is complete.
        document.complete = document.complete.or_else(|| Some(is_empty || !plan.lacks_a_resource()));
        plan.warnings = cautions::warnings(&document, among_log_text, is_empty, destroys);
        Ok(plan)
    }
}

type Outputs<'a> = Vec<(&'a str, Value<'a>)>;

struct Reader<'a> {
    arena: &'a Arena,
    parser: JsonReader<'a>,
    /// By their text.
    masks: FxHashMap<&'a str, Value<'a>>,
    modules: Vec<Module<'a>>,
    by_path: FxHashMap<(ModuleId, Call<'a>), ModuleId>,
    /// The first spelling of each block, which its instances share, and its type's schema.
    blocks: FxHashMap<Resource<'a>, (Resource<'a>, Option<&'static provider::Block>)>,
    instances: Vec<Instance<'a>>,
    leaving: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    fn json(&self, raw: Option<&'a RawValue>) -> Result<Value<'a>, Error> {
        let value = parse_json(self.arena, raw.map_or("null", RawValue::get));
        within_budget(value.map_err(|error| unreadable(self.arena, &error))?)
    }

    /// The instances of a block mostly have the same masks, so each is read once.
    fn mask(&mut self, raw: Option<&'a RawValue>) -> Result<Value<'a>, Error> {
        let text = raw.map_or("null", RawValue::get);
        if let Some(mask) = self.masks.get(text) {
            return Ok(*mask);
        }
        let mask = masks::pruned(self.arena, self.json(raw)?);
        self.masks.insert(text, mask);
        Ok(mask)
    }

    fn attributes(
        &mut self,
        [values, unknown, sensitive]: [Option<&'a RawValue>; 3],
    ) -> Result<Value<'a>, Error> {
        let (unknown, sensitive) = (self.mask(unknown)?, self.mask(sensitive)?);
        let entries = self.parser.entries(values.map_or("null", RawValue::get));
        let entries = entries.map_err(|error| unreadable(self.arena, &error))?;
        entries.iter().try_for_each(|(_, value)| within_budget(*value).map(drop))?;
        match masks::attributes(self.arena, entries, unknown, sensitive) {
            refused @ Value::Unknown(_) => within_budget(refused),
            attributes => Ok(attributes),
        }
    }

    fn change(&mut self, entry: ResourceChange<'a>) -> Result<(), Error> {
        let change = &entry.change;
        let has = |name| change.actions.iter().any(|Text(action)| action == name);
        let action = match (has("create"), has("delete") || has("forget")) {
            (true, true) => Action::Replace,
            (true, false) => Action::Create,
            (false, true) => {
                if entry.mode.is_none_or(|Text(mode)| mode == "managed") {
                    self.leaving.push(keep(self.arena, entry.address.0));
                }
                return Ok(());
            }
            _ if has("update") => Action::Update,
            _ if has("read") => Action::Read,
            _ => Action::Keep,
        };
        if entry.deposed.is_some_and(|Text(key)| !key.is_empty()) || !is_read(entry.mode.as_ref()) {
            return Ok(());
        }
        let values = self.attributes([change.after, change.after_unknown, change.after_sensitive])?;
        let has_before = matches!(action, Action::Update | Action::Replace) && change.before.is_some();
        let before = has_before
            .then(|| self.attributes([change.before, None, change.before_sensitive]))
            .transpose()?;
        let previous_address = entry.previous_address.map(|Text(text)| keep(self.arena, text));
        let instance = self.instance(self.arena.str(&entry.address.0), action, values)?;
        self.instances.push(Instance { before, previous_address, ..instance });
        Ok(())
    }

    /// Reads the data sources of a state, and its managed resources if they are all that there is.
    fn state(&mut self, root: Option<StateModule<'a>>, with_managed: bool) -> Result<(), Error> {
        let mut pending: Vec<_> = root.into_iter().collect();
        while let Some(module) = pending.pop() {
            pending.extend(module.child_modules.unwrap_or_default());
            for resource in module.resources.unwrap_or_default() {
                let is_data = resource.mode.as_ref().is_some_and(|Text(mode)| mode == "data");
                if !(is_data || with_managed)
                    || resource.deposed_key.is_some()
                    || !is_read(resource.mode.as_ref())
                {
                    continue;
                }
                let values = self.attributes([resource.values, None, resource.sensitive_values])?;
                let address =
                    self.full_address(module.address.as_ref(), resource.address, self.json(resource.index)?);
                let instance = self.instance(address, Action::Keep, values)?;
                self.instances.push(instance);
            }
        }
        Ok(())
    }

    /// Terraform 0.12 leaves the module and the key out of an address in state.
    fn full_address(
        &self,
        module: Option<&Text<'a>>,
        Text(mut address): Text<'a>,
        index: Value<'a>,
    ) -> &'a str {
        if let Some(Text(module)) = module.filter(|_| !address.starts_with("module.")) {
            address = format!("{module}.{address}").into();
        }
        let key = match index {
            Value::Number(digits) => digits.parse().ok().map(Key::Number),
            other => other.as_str().map(|text| Key::String(text.into())),
        };
        if let Some(key) = key.filter(|_| !address.ends_with(']')) {
            address = format!("{address}{key}").into();
        }
        keep(self.arena, address)
    }

    fn instance(
        &mut self,
        address: &'a str,
        action: Action,
        values: Value<'a>,
    ) -> Result<Instance<'a>, Error> {
        let Some(Address { module: path, resource: Some((resource, key)) }) = Address::parse(address) else {
            return Err(malformed("A resource's `address` is not a Terraform address."));
        };
        if path.len() > self.arena.max_depth() / 3 {
            return Err(Error::new(
                ErrorCode::NestingTooDeep,
                "The modules nest deeper than the limit `max-json-depth` allows.",
            ));
        }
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
        let (resource, schema) = *self.blocks.entry(resource).or_insert_with(|| match resource.mode {
            Mode::Managed => (resource, provider::resource(resource.type_name)),
            _ => (resource, provider::data_source(resource.type_name)),
        });
        Ok(Instance {
            address,
            module,
            resource,
            key,
            schema,
            action,
            values,
            before: None,
            after: None,
            previous_address: None,
        })
    }

    /// The outputs after the plan, and their values before it.
    fn output_changes(&self, raw: Option<&'a RawValue>) -> Result<(Outputs<'a>, Vec<Value<'a>>), Error> {
        let kept = self
            .json(raw)?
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
            masks::join(self.arena, it.member("before"), Value::Null, it.member("before_sensitive"))
        };
        Ok(kept.map(|&(name, change)| ((name, join(change)), before(change))).unzip())
    }

    fn state_outputs(&self, raw: Option<&'a RawValue>) -> Result<Vec<(&'a str, Value<'a>)>, Error> {
        let join =
            |it: Value<'a>| masks::join(self.arena, it.member("value"), Value::Null, it.member("sensitive"));
        Ok(self.json(raw)?.entries().iter().map(|&(name, output)| (name, join(output))).collect())
    }
}

/// Whether resources of this mode matter. Ephemeral ones and modes yet to be invented do not.
fn is_read(mode: Option<&Text<'_>>) -> bool {
    mode.is_none_or(|Text(mode)| matches!(Mode::parse(mode), Some(Mode::Managed | Mode::Data)))
}

fn keep<'a>(arena: &'a Arena, text: Cow<'a, str>) -> &'a str {
    match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => arena.str(&text),
    }
}

/// Text has no unknowns, so one in what was parsed stands for a value that passed a limit.
fn within_budget(value: Value<'_>) -> Result<Value<'_>, Error> {
    value.first_unknown().map_or(Ok(value), |limit| {
        Err(Error::new(ErrorCode::BudgetExceeded, format!("In the plan, {limit}. Raise that limit.")))
    })
}

fn unreadable(arena: &Arena, error: &JsonError) -> Error {
    let detail =
        format!("The plan nests deeper than {} levels, the limit `max-json-depth`.", arena.max_depth());
    match error {
        JsonError::TooDeep => Error::new(ErrorCode::NestingTooDeep, detail),
        JsonError::Malformed => malformed("A value is not one that Terraform writes."),
    }
}

fn malformed(what: &str) -> Error {
    Error::new(
        ErrorCode::MalformedPlan,
        format!("{what} Send the output of `terraform show -json plan.tfplan` unchanged."),
    )
}

pub(super) fn check_version(version: &str) -> Result<(), Error> {
    match version.split('.').next().and_then(|major| major.parse::<u64>().ok()) {
        Some(0 | 1) => Ok(()),
        Some(_) => Err(Error::new(
            ErrorCode::UnsupportedVersion,
            "The plan's `format_version` is 2 or later, and this release reads 0.x and 1.x. \
             Upgrade tf2cfn, or run `terraform show -json` with an earlier Terraform.",
        )),
        None => Err(malformed("`format_version` is not a version.")),
    }
}
