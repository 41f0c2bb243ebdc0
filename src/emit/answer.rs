//! Writes the answer in the form that the caller asked for.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::convert::Conversion;
use crate::emit::bundle;
use crate::link::Stack;
use crate::link::conditions;
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::passes::accept::Acceptances;
use crate::passes::import;
use crate::passes::import::Import;
use crate::passes::{cautions, guards, retention, split};
use crate::report::{Error, ErrorCode, Report};
use crate::request::{Format, Output};
use crate::source::Source;
use crate::template;
use crate::template::Template;

/// Room for this much saves copying a large answer as it grows.
const USUAL_BYTES_PER_RESOURCE: usize = 768;

/// All that a conversion gives. It serialises as the answer to `output=full`.
#[derive(Serialize)]
pub(crate) struct Answer<'a> {
    pub(crate) template: Template<'a>,
    /// By file name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) nested_templates: BTreeMap<&'a str, Template<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) import: Option<Import<'a>>,
    pub(crate) report: Report,
}

pub(crate) fn answer<'a>(
    cx: &Model<'a, '_>,
    source: Option<&Source<'a>>,
    drafts: Drafts<'a>,
    mut stack: Stack<'a>,
) -> Result<Conversion, Error> {
    // Only an import needs them from here on. Otherwise their memory serves for the split and the answer.
    let drafts = cx.is_importing().then_some(drafts);
    let acceptances = Acceptances::new(&cx.overrides);
    retention::retain_stores(cx, &mut stack);
    guards::hold_back(cx, &acceptances, &mut stack);
    cautions::add(cx, source, &mut stack);
    let mut nested_templates: BTreeMap<_, _> =
        split::split(cx, &mut stack)?.into_iter().map(|it| (it.file, it.template)).collect();
    let import = drafts.map(|drafts| import::import(cx, &drafts, &mut stack));
    let Stack { mut template, mut report, .. } = stack;
    for template in nested_templates.values_mut().chain([&mut template]) {
        conditions::wait_if_switched_on(cx, template);
    }
    acceptances.mark(&mut report);
    report.warnings.extend(cx.overrides.unused());
    report.judge();
    if cx.options.strict
        && let Some(shortfall) = report.shortfall()
    {
        let detail =
            format!("The conversion is not exact: {shortfall}. The report says what to do about each.");
        return Err(Error { report: Some(Box::new(report)), ..Error::new(ErrorCode::StrictFailed, detail) });
    }
    let answer = Answer { template, nested_templates, import, report };
    let (body, content_type) = match cx.options.output {
        Output::Full => {
            let mut body = Vec::with_capacity(answer.report.total * USUAL_BYTES_PER_RESOURCE);
            jiter::serde::write_to_vec(&mut body, &answer).map_err(|_| unwritable())?;
            (body, "application/json")
        }
        Output::Template if !answer.nested_templates.is_empty() => {
            let detail = format!(
                "The answer is a root template and {} nested ones, and `output=template` holds one. Use `output=bundle`.",
                answer.nested_templates.len()
            );
            return Err(Error::new(ErrorCode::SplitNeedsBundle, detail));
        }
        Output::Template => (
            written(cx, &answer.template)?,
            if is_yaml(cx) { "application/yaml" } else { "application/json" },
        ),
        Output::Markdown => (answer.report.to_markdown().into_bytes(), "text/markdown; charset=utf-8"),
        Output::Bundle => (bundle::bundle(cx, &answer)?, "application/zip"),
    };
    Ok(Conversion { body, content_type, report: answer.report })
}

/// A template as a file of its own.
pub(crate) fn written(cx: &Model<'_, '_>, template: &Template<'_>) -> Result<Vec<u8>, Error> {
    if is_yaml(cx) { template::to_yaml(template) } else { template::to_json(template) }.ok_or_else(unwritable)
}

/// Of the files of templates.
pub(crate) fn extension(cx: &Model<'_, '_>) -> &'static str {
    if is_yaml(cx) { "yaml" } else { "json" }
}

fn is_yaml(cx: &Model<'_, '_>) -> bool {
    cx.options.format == Format::Yaml && matches!(cx.options.output, Output::Template | Output::Bundle)
}

pub(crate) fn unwritable() -> Error {
    Error::new(ErrorCode::Internal, "The answer could not be written.")
}
