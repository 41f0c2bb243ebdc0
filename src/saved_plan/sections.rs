//! The `Plan` message of `planfile.proto`, but for its changes of resources.

use serde_json::{Map, Value as Json, json};

use crate::report::Error;
use crate::request::Limits;
use crate::saved_plan::changes;
use crate::saved_plan::reading::{Reading, needs_json, past_limit};
use crate::saved_plan::values::{Shape, decode};
use crate::saved_plan::wire::{each_field, field};

/// The version of the format since Terraform 0.12, and in every OpenTofu.
const FORMAT: u64 = 3;
/// Of each list here, for each entry that an archive may have.
const ITEMS_PER_ENTRY: usize = 10;

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "these are the plan's own flags")]
pub(super) struct Sections<'s> {
    terraform_version: &'s str,
    timestamp: &'s str,
    errored: bool,
    /// Only Terraform sets these two, from 1.8 on.
    applyable: bool,
    complete: bool,
    /// It has targets, exclusions or deferred changes.
    is_partial: bool,
    /// Each of these is a message that is still to be read.
    variables: Vec<&'s [u8]>,
    outputs: Vec<&'s [u8]>,
    relevant: Vec<&'s [u8]>,
    checks: Vec<&'s [u8]>,
    invocations: Vec<&'s [u8]>,
}

impl<'s> Sections<'s> {
    pub(super) fn read(plan: &'s [u8], limits: &Limits) -> Result<Self, Error> {
        // Another version may not even be protobuf.
        if field(plan, 1).is_ok_and(|version| version.integer != FORMAT) {
            return Err(needs_json(
                "The saved plan is of a format that this release does not know.",
            ));
        }
        let mut all = Self::default();
        let mut items_left = limits.max_archive_entries.saturating_mul(ITEMS_PER_ENTRY);
        let mut add = |list: &mut Vec<_>, message| {
            items_left =
                items_left.checked_sub(1).ok_or_else(|| past_limit("max-archive-entries"))?;
            list.push(message);
            Ok::<_, Error>(())
        };
        each_field(plan, |field| {
            match field.number {
                2 => add(&mut all.variables, field.bytes)?,
                4 => add(&mut all.outputs, field.bytes)?,
                5 | 6 | 27 => all.is_partial = true,
                14 => all.terraform_version = field.text()?,
                15 => add(&mut all.relevant, field.bytes)?,
                19 => add(&mut all.checks, field.bytes)?,
                20 => all.errored = field.integer != 0,
                21 => all.timestamp = field.text()?,
                25 => all.applyable = field.integer != 0,
                26 => all.complete = field.integer != 0,
                30 => add(&mut all.invocations, field.bytes)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// Terraform stores them from 1.8 on. OpenTofu adds a data source's only when it prints the JSON.
    pub(super) fn has_schema_marks(&self) -> bool {
        self.applyable || self.complete
    }

    /// Those that were given a value. The others have their defaults.
    pub(super) fn variables(&self, reading: &Reading<'_>) -> Result<Map<String, Json>, Error> {
        let mut variables = Map::new();
        for entry in &self.variables {
            let value = decode(field(entry, 2)?.bytes, Shape::Unknown, reading)?;
            variables.insert(field(entry, 1)?.text()?.to_owned(), value.known);
        }
        Ok(variables)
    }

    /// The remaining members of the JSON.
    pub(super) fn others(&self, reading: &Reading<'_>) -> Result<Vec<(&str, Json)>, Error> {
        let outputs = self.outputs.iter().map(|it| changes::of_output(it, reading));
        let list = |messages: &[&[u8]], read: fn(&[u8]) -> Result<Json, Error>| {
            messages.iter().map(|it| read(it)).collect::<Result<Json, _>>()
        };
        // A plan that cannot say so is complete unless it was narrowed.
        let is_complete = self.complete || !(self.applyable || self.is_partial || self.errored);
        let mut members = vec![
            ("terraform_version", self.terraform_version.into()),
            ("errored", self.errored.into()),
            ("complete", is_complete.into()),
            ("output_changes", Json::Object(outputs.collect::<Result<_, _>>()?)),
            ("checks", list(&self.checks, check)?),
            ("action_invocations", list(&self.invocations, invocation)?),
        ];
        if !self.relevant.is_empty() {
            members.push(("relevant_attributes", list(&self.relevant, relevant_attribute)?));
        }
        if !self.timestamp.is_empty() {
            members.push(("timestamp", self.timestamp.into()));
        }
        Ok(members)
    }
}

/// With only the first step of its path, and that only if it is a name.
fn relevant_attribute(message: &[u8]) -> Result<Json, Error> {
    let mut first_step = None;
    each_field(field(message, 2)?.bytes, |step| {
        first_step.get_or_insert(step.bytes);
        Ok(())
    })?;
    let name = field(first_step.unwrap_or_default(), 1)?.text()?;
    let attribute = if name.is_empty() { json!([]) } else { json!([name]) };
    Ok(json!({"resource": field(message, 1)?.text()?, "attribute": attribute}))
}

fn check(message: &[u8]) -> Result<Json, Error> {
    let kind = match field(message, 1)?.integer {
        1 => "resource",
        2 => "output_value",
        4 => "var",
        _ => "check",
    };
    Ok(json!({"address": {"kind": kind, "to_display": field(message, 2)?.text()?}}))
}

fn invocation(message: &[u8]) -> Result<Json, Error> {
    Ok(json!({"address": field(message, 1)?.text()?}))
}
