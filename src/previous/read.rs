//! Tells which form `previous` has, and reads its stacks and their records.

use rustc_hash::FxHashMap;

use crate::deployment::DEFAULT_STACK;
use crate::previous::documents::Documents;
use crate::previous::record::{Record, spelling};
use crate::previous::yaml;
use crate::report::{Error, ErrorCode};
use crate::request::{Limits, Options, Stacks};
use crate::source::{self, Files};
use crate::value::{Arena, FaultKind, Value, parse_json};

const MEND: &str = "Send an earlier answer or bundle, or the deployed template, as `aws \
                    cloudformation get-template` prints it.";

/// Enough for 500,000 resources.
const MOST_TEMPLATES: usize = 1000;

pub(crate) struct Previous<'a> {
    pub(crate) documents: Documents<'a>,
    /// One for each stack. That of the first release's template is empty, or is made from the report
    /// that came with it.
    pub(crate) records: Vec<Record<'a>>,
    /// Its template has no record.
    pub(crate) is_first_release: bool,
    /// It was an import, and nothing lists what was imported and what was left.
    pub(crate) is_unrecorded_import: bool,
}

/// A root template, and its nested ones by file name.
struct SentStack<'a> {
    template: Value<'a>,
    nested: Vec<(&'a str, Value<'a>)>,
}

/// What came with the templates, in an answer or a bundle.
#[derive(Clone, Copy)]
struct Accompanying<'a> {
    report: Value<'a>,
    is_import: bool,
}

pub(crate) fn read<'a>(
    arena: &'a Arena,
    bytes: &'a [u8],
    options: &Options,
    limits: &Limits,
) -> Result<Previous<'a>, Error> {
    let (stacks, accompanying) = if bytes.starts_with(b"PK") {
        bundle(arena, &source::archive::bundle(arena, bytes, limits)?)?
    } else {
        single_file(arena, document(arena, bytes)?)?
    };
    if stacks.iter().map(|stack| 1 + stack.nested.len()).sum::<usize>() > MOST_TEMPLATES {
        return Err(too_many());
    }
    let mut previous = Previous {
        documents: Documents::default(),
        records: Vec::new(),
        is_first_release: false,
        is_unrecorded_import: false,
    };
    for stack in &stacks {
        previous.add(arena, stack, accompanying)?;
    }
    if options.stacks == Stacks::One && previous.records.iter().any(|it| it.stacks.len() > 1) {
        let detail = "`previous` is of a deployment with several stacks. Use `stacks=all`.";
        return Err(Error::new(ErrorCode::PreviousMismatch, detail));
    }
    Ok(previous)
}

impl<'a> Previous<'a> {
    fn add(
        &mut self,
        arena: &'a Arena,
        stack: &SentStack<'a>,
        accompanying: Option<Accompanying<'a>>,
    ) -> Result<(), Error> {
        let templates = stack.nested.iter().map(|(_, template)| template);
        templates.chain([&stack.template]).try_for_each(|template| require_template(*template))?;
        let Ok(record) = Record::read(arena, stack.template) else {
            let detail = "`previous` was written by a later release of tf2cfn. Upgrade this one.";
            return Err(Error::new(ErrorCode::UnsupportedVersion, detail));
        };
        self.is_first_release |= record.is_none();
        let record = match (record, accompanying) {
            (Some(record), _) => record,
            (None, Some(accompanying)) => record_from_report(arena, accompanying),
            (None, None) => {
                self.is_unrecorded_import = retains_everything(stack.template);
                Record::default()
            }
        };
        let key = record.stack.unwrap_or(DEFAULT_STACK);
        if self.documents.stacks.iter().any(|other| other.key == key) {
            return Err(invalid("has two templates for one stack"));
        }
        let files: FxHashMap<_, _> =
            stack.nested.iter().map(|(name, it)| (stem(name), *it)).collect();
        let nested_file = |file: &str| files.get(stem(file)).copied();
        self.documents.add_stack(
            key,
            stack.template,
            record.inputs.iter().copied().collect(),
            nested_file,
        );
        self.records.push(record);

        let mut nested = self.documents.stacks.iter().flat_map(|stack| &stack.nested);
        if nested.any(|it| it.template.is_none()) {
            let detail = "`previous` is a root template without its nested ones, which hold the \
                          resources. Send the earlier answer or bundle, or a zip with the root as \
                          template.json and each nested template as nested/NAME.json.";
            return Err(Error::new(ErrorCode::InvalidPrevious, detail));
        }
        Ok(())
    }

    /// The keys of the deployment's stacks that were not sent.
    pub(crate) fn missing_stacks(&self) -> Vec<&'a str> {
        let is_sent = |key: &&str| self.documents.stacks.iter().any(|it| it.key == *key);
        let all = self.records.first().map_or(&[][..], |record| &record.stacks);
        all.iter().copied().filter(|key| !is_sent(key)).collect()
    }
}

type Sent<'a> = (Vec<SentStack<'a>>, Option<Accompanying<'a>>);

fn single_file<'a>(arena: &'a Arena, document: Value<'a>) -> Result<Sent<'a>, Error> {
    if document.get("template").is_none() {
        let template = unwrapped(arena, document)?;
        return Ok((vec![SentStack { template, nested: Vec::new() }], None));
    }
    let listed = document.member("stacks").items();
    let stacks = if listed.is_empty() { &[document][..] } else { listed };
    let stack = |stack: &Value<'a>| SentStack {
        template: stack.member("template"),
        nested: stack.member("nested_templates").entries().to_vec(),
    };
    let is_import = document.get("import").is_some();
    let accompanying = document.get("report").map(|report| Accompanying { report, is_import });
    Ok((stacks.iter().map(stack).collect(), accompanying))
}

fn bundle<'a>(arena: &'a Arena, files: &Files<'a>) -> Result<Sent<'a>, Error> {
    let read = |path: &str| unwrapped(arena, document(arena, files.get(path).unwrap_or_default())?);
    let paths = files.paths_under("");
    let mut stacks = Vec::new();
    for path in &paths {
        let Some(folder) = stem(path).strip_suffix("template") else { continue };
        if !(folder.is_empty() || folder.ends_with('/')) || folder.ends_with("nested/") {
            continue;
        }
        let mut nested = Vec::new();
        for file in files.paths_under(&format!("{folder}nested")) {
            nested.push((file, read(&format!("{folder}nested/{file}"))?));
        }
        stacks.push(SentStack { template: read(path)?, nested });
        if stacks.len() > MOST_TEMPLATES {
            return Err(too_many());
        }
    }
    if stacks.is_empty() {
        return Err(invalid("is a zip with no template.json or template.yaml, so it is no bundle"));
    }
    let is_import = paths.iter().any(|path| path.split('/').any(|folder| folder == "import"));
    let report = paths.iter().find(|path| path.rsplit('/').next() == Some("report.json"));
    let report = report.map(|path| read(path)).transpose()?;
    Ok((stacks, report.map(|report| Accompanying { report, is_import })))
}

fn document<'a>(arena: &'a Arena, bytes: &'a [u8]) -> Result<Value<'a>, Error> {
    let (text, is_garbled) = arena.decode(bytes)?;
    if is_garbled {
        return Err(invalid("is not UTF-8 text, nor a zip"));
    }
    let document = if text.trim().is_empty() {
        return Err(invalid("is empty"));
    } else if text.trim_start().starts_with(['{', '"']) {
        parse_json(arena, text).map_err(|fault| match fault.kind {
            FaultKind::TooDeep => invalid("nests deeper than the limit `max-json-depth`"),
            _ => invalid(&format!("is not valid JSON at {}", fault.place_in(text))),
        })?
    } else {
        yaml::parse(arena, text).map_err(|line| {
            invalid(&format!("is neither JSON nor one YAML document, from line {line}"))
        })?
    };
    if !document.is_known() {
        return Err(invalid("is larger than the limit `max-value-bytes`"));
    }
    Ok(document)
}

/// `get-template` puts the template under `TemplateBody`, and gives a YAML one as text.
fn unwrapped<'a>(arena: &'a Arena, printed: Value<'a>) -> Result<Value<'a>, Error> {
    match printed.get("TemplateBody").unwrap_or(printed) {
        Value::String(text) if text.contains("Resources") => document(arena, text.as_bytes()),
        template => Ok(template),
    }
}

fn require_template(document: Value<'_>) -> Result<(), Error> {
    let resources = document.member("Resources");
    let has_type = |(_, resource): &(&str, Value<'_>)| resource.member("Type").as_str().is_some();
    if matches!(resources, Value::Object(_)) && resources.entries().iter().all(has_type) {
        return Ok(());
    }
    let has = |key| document.get(key).is_some();
    Err(invalid(if has("format_version") || has("terraform_version") {
        "is Terraform's plan or state, and not a template"
    } else if has("code") && has("status") {
        "is the answer to a request that was refused, and holds no template"
    } else if has("Stacks") || has("StackResources") {
        "describes a stack, and is not its template"
    } else {
        "is not a CloudFormation template: it has no `Resources` that each have a `Type`"
    }))
}

/// The first release's report says what its template does not.
fn record_from_report<'a>(arena: &'a Arena, accompanying: Accompanying<'a>) -> Record<'a> {
    let entries = |list| accompanying.report.member(list).items().iter();
    let address = |entry: &Value<'a>| Some(spelling(arena, entry.member("address").as_str()?));
    let first_id = |entry: &Value<'a>| entry.member("logical_ids").items().first()?.as_str();
    let mut record = Record {
        resources: entries("mapped").filter_map(|it| address(it).zip(first_id(it))).collect(),
        folded: entries("folded").filter_map(address).collect(),
        ..Record::default()
    };
    if accompanying.is_import {
        record.imported = entries("mapped").chain(entries("folded")).filter_map(address).collect();
        record.not_imported = entries("skipped").filter_map(address).collect();
    }
    record
}

/// The only sign of an import in a template of the first release.
fn retains_everything(template: Value<'_>) -> bool {
    let is_retained =
        |(_, it): &(&str, Value<'_>)| it.member("DeletionPolicy").as_str() == Some("Retain");
    let resources = template.member("Resources").entries();
    !resources.is_empty() && resources.iter().all(is_retained)
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(stem, _)| stem)
}

fn too_many() -> Error {
    invalid(&format!("has more than {MOST_TEMPLATES} templates"))
}

fn invalid(what: &str) -> Error {
    Error::new(ErrorCode::InvalidPrevious, format!("`previous` {what}. {MEND}"))
}
