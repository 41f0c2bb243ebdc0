//! `output=bundle`: every file of a conversion in one zip, with a runbook.

mod parameters;
mod partitions;
mod runbook;

use std::io::{Cursor, Write};

use serde::Serialize;
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::emit::answer;
use crate::emit::answer::Answer;
use crate::map::model::Model;
use crate::report::Error;
use crate::template;
use crate::template::{Template, quota};

const NESTED_FOLDER: &str = "nested";
const REMOVED_FILE: &str = "import/removed.tf";

/// One change set of the runbook, by the names of its files.
struct ChangeSet {
    name: String,
    template: String,
    /// The template is too large to send in the request.
    is_uploaded: bool,
    parameters: Option<String>,
    /// The parameters that the user must fill in.
    blanks: Vec<String>,
    /// For an import, the file of identifiers and how many it holds.
    identifiers: Option<(String, usize)>,
}

pub(crate) fn bundle<'a>(cx: &Model<'a, '_>, answer: &Answer<'a>) -> Result<Vec<u8>, Error> {
    let mut files = Files { cx, all: Vec::new(), given: None, folder: String::new() };
    let mut digest = Sha256::new();
    for (name, nested) in &answer.nested_templates {
        let bytes = answer::written(cx, nested)?;
        digest.update(&bytes);
        files.all.push((format!("{NESTED_FOLDER}/{name}"), bytes));
    }
    // A folder for each content keeps the templates that a rollback needs.
    digest.update(json(&answer.template)?);
    files.folder = format!("tf2cfn/{}", hex::encode(digest.finalize().get(..8).unwrap_or_default()));

    let mut change_sets = Vec::new();
    for (number, step) in (1..).zip(answer.import.iter().flat_map(|import| &import.steps)) {
        let prefix = format!("import/step-{number}.");
        let file = format!("{prefix}resources.json");
        files.all.push((file.clone(), json(&step.resources_to_import)?));
        let change_set = files.change_set(format!("import-{number}"), &prefix, &step.template)?;
        change_sets
            .push(ChangeSet { identifiers: Some((file, step.resources_to_import.len())), ..change_set });
    }
    let name = if answer.import.is_some() { "outputs" } else { "create" };
    let last = files.change_set(name.to_owned(), "", &answer.template)?;
    // Only outputs are left after an import, and a change set that changes nothing fails.
    if !answer.template.resources.is_empty()
        && (answer.import.is_none() || !answer.template.outputs.is_empty())
    {
        change_sets.push(last);
    }

    let runbook = runbook::runbook(cx, answer, &change_sets, &files.folder);
    let mut files = files.all;
    if let Some(import) = answer.import.as_ref().filter(|import| !import.release.removed_blocks.is_empty()) {
        files.push((REMOVED_FILE.to_owned(), import.release.removed_blocks.clone().into_bytes()));
    }
    files.push(("report.json".to_owned(), json(&answer.report)?));
    files.push(("report.md".to_owned(), answer.report.to_markdown().into_bytes()));
    files.push(("RUNBOOK.md".to_owned(), runbook.into_bytes()));
    files.sort();
    zipped(cx, &files)
}

struct Files<'a, 'f> {
    cx: &'f Model<'a, 'f>,
    all: Vec<(String, Vec<u8>)>,
    /// The template of the change set before, whose parameters the stack has.
    given: Option<&'f Template<'a>>,
    /// Where templates go in the bucket.
    folder: String,
}

impl<'a, 'f> Files<'a, 'f> {
    fn change_set(
        &mut self,
        name: String,
        prefix: &str,
        template: &'f Template<'a>,
    ) -> Result<ChangeSet, Error> {
        let (file, bytes) =
            (format!("{prefix}template.{}", answer::extension(self.cx)), answer::written(self.cx, template)?);
        let values = parameters::values(self.cx, template, self.given.replace(template), &self.folder);
        let parameters = format!("{prefix}parameters.json");
        let change_set = ChangeSet {
            name,
            template: file.clone(),
            is_uploaded: bytes.len() > quota::INLINE_BYTES,
            parameters: (!values.is_empty()).then(|| parameters.clone()),
            blanks: values.iter().filter(|it| it.is_blank()).map(|it| it.parameter_key.to_owned()).collect(),
            identifiers: None,
        };
        self.all.extend([(file, bytes), (parameters, json(&values)?)]);
        Ok(change_set)
    }
}

fn json(document: &impl Serialize) -> Result<Vec<u8>, Error> {
    template::to_json(document).ok_or_else(answer::unwritable)
}

fn zipped(cx: &Model<'_, '_>, files: &[(String, Vec<u8>)]) -> Result<Vec<u8>, Error> {
    // A fixed time, so that the same request gives the same bytes.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .unix_permissions(0o600);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        cx.cancel.check()?;
        archive.start_file(name, options).map_err(|_| answer::unwritable())?;
        archive.write_all(bytes).map_err(|_| answer::unwritable())?;
    }
    Ok(archive.finish().map_err(|_| answer::unwritable())?.into_inner())
}
