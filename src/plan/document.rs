//! The sections of the JSON that a conversion reads, in one pass. The rest is scanned and skipped.

use crate::address::Mode;
use crate::plan::attributes::Attributes;
use crate::value::{Cursor, FaultKind, JsonReader, Read, Value};

#[derive(Default)]
pub(super) struct Document<'a> {
    pub(super) format_version: Option<&'a str>,
    pub(super) terraform_version: Option<Value<'a>>,
    pub(super) timestamp: Option<Value<'a>>,
    pub(super) variables: Option<Value<'a>>,
    pub(super) resource_changes: Option<Vec<ResourceChange<'a>>>,
    pub(super) output_changes: Option<Value<'a>>,
    pub(super) prior_state: Option<State<'a>>,
    pub(super) relevant_attributes: Option<Vec<(&'a str, Option<&'a str>)>>,
    pub(super) configuration: Option<Value<'a>>,
    /// Present in state, and not in a plan.
    pub(super) values: Option<State<'a>>,
    pub(super) errored: Option<bool>,
    pub(super) complete: Option<bool>,
    /// Only its addresses are used, to see whether `resource_changes` is whole.
    pub(super) planned_values: Option<State<'a>>,
    pub(super) checks: Option<Value<'a>>,
    pub(super) action_invocations: Option<Value<'a>>,
    /// The other kinds of file whose top-level keys it has.
    pub(super) resembles: Vec<OtherFile>,
}

/// What people send by mistake.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherFile {
    PlanLog,
    Encrypted,
    RemotePlan,
    RawState,
    ProviderSchemas,
    Validation,
    Configuration,
}

/// The `mode` of a change, or of a resource in state.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub(super) enum ListedMode {
    #[default]
    Unstated,
    Managed,
    Data,
    /// Ephemeral, or a mode yet to be invented. Such a resource is not read.
    Other,
}

#[derive(Default)]
pub(super) struct ResourceChange<'a> {
    pub(super) address: &'a str,
    pub(super) previous_address: Option<&'a str>,
    pub(super) mode: ListedMode,
    pub(super) is_deposed: bool,
    pub(super) actions: Actions,
    /// Joined with its masks. An unknown stands for attributes that pass a limit.
    pub(super) after: Option<Value<'a>>,
    /// Most changes have no use for these two, so they stay text.
    pub(super) before: Option<&'a str>,
    pub(super) before_sensitive: Option<&'a str>,
}

#[derive(Default, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "a change may list any of them")]
pub(super) struct Actions {
    pub(super) create: bool,
    pub(super) read: bool,
    pub(super) update: bool,
    pub(super) delete: bool,
    pub(super) forget: bool,
    /// The list is empty, or has a word that this release does not know.
    pub(super) is_unknown: bool,
}

#[derive(Default)]
pub(super) struct State<'a> {
    /// Of all modules.
    pub(super) resources: Vec<StateResource<'a>>,
    pub(super) outputs: Option<&'a str>,
}

/// A plan needs only the data sources of its state, so the values stay text.
#[derive(Default)]
pub(super) struct StateResource<'a> {
    pub(super) module: Option<&'a str>,
    pub(super) address: &'a str,
    pub(super) mode: ListedMode,
    pub(super) index: Option<&'a str>,
    pub(super) is_deposed: bool,
    pub(super) values: Option<&'a str>,
    pub(super) sensitive_values: Option<&'a str>,
    pub(super) depends_on: Option<&'a str>,
}

impl<'a> Document<'a> {
    pub(super) fn read(
        &mut self,
        cursor: &mut Cursor<'a>,
        attributes: &mut Attributes<'a>,
    ) -> Read<()> {
        let value = |cursor: &mut Cursor<'a>| JsonReader::default().value(cursor).map(Some);
        cursor.object(|cursor, key| {
            match key {
                "format_version" => self.format_version = cursor.optional(Cursor::string)?,
                "terraform_version" => self.terraform_version = value(cursor)?,
                "timestamp" => self.timestamp = value(cursor)?,
                "variables" => self.variables = value(cursor)?,
                "resource_changes" if self.resource_changes.is_some() => {
                    return Err(cursor.fault(FaultKind::Shape));
                }
                "resource_changes" => {
                    self.resource_changes = cursor.optional(|cursor| changes(cursor, attributes))?
                }
                "output_changes" => self.output_changes = value(cursor)?,
                "prior_state" => self.prior_state = cursor.optional(prior_state)?.flatten(),
                "relevant_attributes" => self.relevant_attributes = cursor.optional(relevant)?,
                "configuration" => self.configuration = value(cursor)?,
                "values" => self.values = cursor.optional(state)?,
                "errored" => self.errored = cursor.optional(Cursor::flag)?,
                "complete" => self.complete = cursor.optional(Cursor::flag)?,
                "planned_values" => self.planned_values = cursor.optional(state)?,
                "checks" => self.checks = value(cursor)?,
                "action_invocations" => self.action_invocations = value(cursor)?,
                _ => self.skip_section(cursor, key)?,
            }
            Ok(())
        })
    }

    /// Skips a top-level member that no conversion reads, and notes if it is another file's.
    fn skip_section(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Read<()> {
        let other_file = match key {
            "@module" => OtherFile::PlanLog,
            "encrypted_data" => OtherFile::Encrypted,
            "remote_plan_format" => OtherFile::RemotePlan,
            "lineage" => OtherFile::RawState,
            "provider_schemas" => OtherFile::ProviderSchemas,
            "diagnostics" => OtherFile::Validation,
            "resource" | "module" | "provider" | "terraform" | "variable" | "locals" => {
                OtherFile::Configuration
            }
            _ => return cursor.skip(),
        };
        if self.resembles.contains(&other_file) {
            return cursor.skip();
        }
        if cursor.optional(Cursor::skip)?.is_some() {
            self.resembles.push(other_file);
        }
        Ok(())
    }
}

fn mode(cursor: &mut Cursor<'_>) -> Read<ListedMode> {
    let Some(word) = cursor.optional(Cursor::string)? else { return Ok(ListedMode::Unstated) };
    Ok(match Mode::parse(word) {
        Some(Mode::Managed) => ListedMode::Managed,
        Some(Mode::Data) => ListedMode::Data,
        Some(Mode::Ephemeral) | None => ListedMode::Other,
    })
}

fn changes<'a>(
    cursor: &mut Cursor<'a>,
    attributes: &mut Attributes<'a>,
) -> Read<Vec<ResourceChange<'a>>> {
    let mut changes = Vec::new();
    cursor.array(|cursor| {
        let (mut entry, mut block) = (ResourceChange::default(), ["", ""]);
        cursor.object(|cursor, key| {
            match key {
                "address" => entry.address = cursor.string()?,
                "previous_address" => entry.previous_address = cursor.optional(Cursor::string)?,
                "mode" => entry.mode = mode(cursor)?,
                "type" => block[0] = cursor.raw()?,
                "name" => block[1] = cursor.raw()?,
                "deposed" => {
                    entry.is_deposed =
                        cursor.optional(Cursor::string)?.is_some_and(|key| !key.is_empty())
                }
                "change" => change(cursor, attributes, block, &mut entry)?,
                _ => cursor.skip()?,
            }
            Ok(())
        })?;
        if entry.address.is_empty() || entry.after.is_none() {
            return Err(cursor.fault(FaultKind::Shape));
        }
        cursor.push(&mut changes, entry)
    })?;
    Ok(changes)
}

/// `block` is the resource's type and name, if they came first.
fn change<'a>(
    cursor: &mut Cursor<'a>,
    attributes: &mut Attributes<'a>,
    block: [&'a str; 2],
    entry: &mut ResourceChange<'a>,
) -> Read<()> {
    let (mut listed, mut unknown, mut sensitive) = (None, Value::NULL, Value::NULL);
    cursor.object(|cursor, key| {
        match key {
            "actions" => listed = Some(actions(cursor)?),
            "before" => entry.before = cursor.optional(Cursor::raw)?,
            "after" => attributes.read_values(cursor)?,
            "after_unknown" => unknown = attributes.read_mask(cursor, block, key)?,
            "before_sensitive" => entry.before_sensitive = cursor.optional(Cursor::raw)?,
            "after_sensitive" => sensitive = attributes.read_mask(cursor, block, key)?,
            _ => cursor.skip()?,
        }
        Ok(())
    })?;
    entry.actions = listed.ok_or(cursor.fault(FaultKind::Shape))?;
    entry.after = Some(attributes.take(unknown, sensitive));
    Ok(())
}

fn actions(cursor: &mut Cursor<'_>) -> Read<Actions> {
    let (mut actions, mut is_empty) = (Actions::default(), true);
    cursor.array(|cursor| {
        is_empty = false;
        match cursor.string()? {
            "create" => actions.create = true,
            "read" => actions.read = true,
            "update" => actions.update = true,
            "delete" => actions.delete = true,
            "forget" => actions.forget = true,
            "no-op" => {}
            _ => actions.is_unknown = true,
        }
        Ok(())
    })?;
    actions.is_unknown |= is_empty;
    Ok(actions)
}

/// Each entry's resource, and the first step of its path if that is a name.
fn relevant<'a>(cursor: &mut Cursor<'a>) -> Read<Vec<(&'a str, Option<&'a str>)>> {
    let mut entries = Vec::new();
    cursor.array(|cursor| {
        let (mut resource, mut first_step) = (None, None);
        let mut step =
            |cursor: &mut Cursor<'a>| cursor.raw().map(|text| _ = first_step.get_or_insert(text));
        cursor.object(|cursor, key| match key {
            "resource" => cursor.optional(Cursor::string).map(|address| resource = address),
            "attribute" => cursor.optional(|cursor| cursor.array(&mut step)).map(drop),
            _ => cursor.skip(),
        })?;
        // An attribute's name needs no escape.
        let name = first_step.and_then(|text| text.strip_prefix('"')?.strip_suffix('"'));
        resource.map_or(Ok(()), |address| cursor.push(&mut entries, (address, name)))
    })?;
    Ok(entries)
}

fn prior_state<'a>(cursor: &mut Cursor<'a>) -> Read<Option<State<'a>>> {
    let mut values = None;
    cursor.object(|cursor, key| match key {
        "values" => cursor.optional(state).map(|state| values = state),
        _ => cursor.skip(),
    })?;
    Ok(values)
}

fn state<'a>(cursor: &mut Cursor<'a>) -> Read<State<'a>> {
    let mut state = State::default();
    cursor.object(|cursor, key| match key {
        "root_module" => {
            cursor.optional(|cursor| state_module(cursor, &mut state.resources)).map(drop)
        }
        "outputs" => cursor.raw().map(|text| state.outputs = Some(text)),
        _ => cursor.skip(),
    })?;
    Ok(state)
}

/// Recursion is bounded by the cursor's limit on depth.
fn state_module<'a>(cursor: &mut Cursor<'a>, all: &mut Vec<StateResource<'a>>) -> Read<()> {
    let (mut module, mut own) = (None, Vec::new());
    cursor.object(|cursor, key| {
        let read = cursor.optional(|cursor| match key {
            "address" => cursor.string().map(|address| module = Some(address)),
            "resources" => cursor.array(|cursor| {
                let resource = state_resource(cursor)?;
                cursor.push(&mut own, resource)
            }),
            "child_modules" => cursor.array(|cursor| state_module(cursor, all)),
            _ => cursor.skip(),
        });
        read.map(drop)
    })?;
    own.into_iter().try_for_each(|resource| cursor.push(all, StateResource { module, ..resource }))
}

fn state_resource<'a>(cursor: &mut Cursor<'a>) -> Read<StateResource<'a>> {
    let mut resource = StateResource::default();
    cursor.object(|cursor, key| {
        match key {
            "address" => resource.address = cursor.string()?,
            "mode" => resource.mode = mode(cursor)?,
            "index" => resource.index = Some(cursor.raw()?),
            "deposed_key" => resource.is_deposed = cursor.optional(Cursor::string)?.is_some(),
            "values" => resource.values = Some(cursor.raw()?),
            "sensitive_values" => resource.sensitive_values = Some(cursor.raw()?),
            "depends_on" => resource.depends_on = Some(cursor.raw()?),
            _ => cursor.skip()?,
        }
        Ok(())
    })?;
    if resource.address.is_empty() { Err(cursor.fault(FaultKind::Shape)) } else { Ok(resource) }
}
