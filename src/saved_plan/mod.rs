//! A saved plan, as the JSON that `terraform show -json` would print of it.
//!
//! In go the bytes of `terraform plan -out`. Out comes the JSON, with only the sections that `plan`
//! reads. The format is Terraform's own, and OpenTofu's: a zip of `tfplan` (protobuf, with values in
//! `MessagePack`), `tfstate` (JSON) and `tfconfig/` (the source). Whatever of it is not known for sure
//! is a request for the JSON, and never a guess.

mod changes;
mod configuration;
mod marks;
mod reading;
mod sections;
mod state;
mod values;
mod wire;

use serde_json::{Value as Json, json};

use self::reading::{Reading, damaged, needs_json, past_limit};
use self::sections::Sections;
use crate::budget::Budget;
use crate::eval::constant::Constants;
use crate::report::Error;
use crate::request::Limits;
use crate::source::{Source, archive};
use crate::value::Arena;

/// The JSON may be this many times `max-archive-bytes`, which by default is the limit on a body.
const MOST_GROWTH: usize = 2;

pub(crate) fn is_one(body: &[u8]) -> bool {
    body.starts_with(b"PK\x03\x04")
}

pub(crate) fn to_json(bytes: &[u8], limits: &Limits, budget: &Budget) -> Result<Vec<u8>, Error> {
    let arena = Arena::new(0, limits.max_value_bytes, limits.max_json_depth, budget);
    let files = archive::whole_saved_plan(&arena, bytes, limits)?;
    let (Some(plan), Some(state)) = (files.get("tfplan"), files.get("tfstate")) else {
        return Err(damaged());
    };
    let sections = Sections::read(plan, limits)?;
    let source = Source::of_saved_plan(&arena, &files, limits)?;
    if let Some(warning) = source.warnings.first() {
        let cause = warning.detail.split(", so ").next().unwrap_or_default();
        return Err(needs_json(&format!("In the saved plan, {cause}.")));
    }
    let reading = Reading { limits, budget, has_schema_marks: sections.has_schema_marks() };
    if !reading.has_schema_marks {
        marks::refuse_unknown_secrets(&source)?;
    }

    let mut out = Output { bytes: Vec::new(), reading: &reading };
    out.text(r#"{"format_version":"1.2","resource_changes":["#);
    changes::each(plan, &reading, |change| out.item(&change))?;
    out.text(r#"],"prior_state":{"values":{"root_module":{"resources":["#);
    state::each_instance(state, &reading, |instance| out.item(&instance))?;
    out.text("]}}}");
    let configuration = configuration::of(&mut Constants::new(&arena, limits), &source, budget)?;
    let mut variables = configuration::root_defaults(&configuration);
    variables.extend(sections.variables(&reading)?);
    let variables = variables.into_iter().map(|(name, value)| (name, json!({"value": value})));
    out.member("variables", &Json::Object(variables.collect()))?;
    out.member("configuration", &configuration)?;
    for (name, value) in sections.others(&reading)? {
        out.member(name, &value)?;
    }
    out.text("}");
    Ok(out.bytes)
}

/// The JSON so far. It is written piece by piece, so that only one instance at a time is a tree.
struct Output<'o> {
    bytes: Vec<u8>,
    reading: &'o Reading<'o>,
}

impl Output<'_> {
    fn text(&mut self, text: &str) {
        self.bytes.extend(text.as_bytes());
    }

    fn item(&mut self, value: &Json) -> Result<(), Error> {
        if !self.bytes.ends_with(b"[") {
            self.text(",");
        }
        self.value(value)
    }

    fn member(&mut self, name: &str, value: &Json) -> Result<(), Error> {
        self.text(&format!(",\"{name}\":"));
        self.value(value)
    }

    fn value(&mut self, value: &Json) -> Result<(), Error> {
        serde_json::to_writer(&mut self.bytes, value).map_err(|_| damaged())?;
        if self.bytes.len() / MOST_GROWTH > self.reading.limits.max_archive_bytes {
            return Err(past_limit("max-archive-bytes"));
        }
        // Growing copies it.
        Ok(self.reading.budget.afford(self.bytes.len())?)
    }
}
