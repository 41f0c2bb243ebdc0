//! A deployment, or a part of one, as the bytes of a JSON or YAML document.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::deployment::{Deployment, StackImport, files};
use crate::report::{Error, ErrorCode, Report};
use crate::request::Options;
use crate::template::{self, Template};

/// Room for this much saves copying a large answer as it grows.
const USUAL_BYTES_PER_RESOURCE: usize = 768;

/// The answer to `output=full`.
#[derive(Serialize)]
struct FullAnswer<'d> {
    template: &'d Template<'d>,
    /// By file name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nested_templates: BTreeMap<&'d str, &'d Template<'d>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<&'d StackImport<'d>>,
    report: &'d Report,
}

pub(super) fn full_json(deployment: &Deployment<'_>) -> Result<Vec<u8>, Error> {
    let Deployment { stacks: [stack], report, .. } = deployment;
    let answer = FullAnswer {
        template: &stack.template,
        nested_templates: stack.nested.iter().map(|(file, it)| (*file, &it.template)).collect(),
        import: stack.import.as_ref(),
        report,
    };
    let mut body = Vec::with_capacity(report.total * USUAL_BYTES_PER_RESOURCE);
    jiter::serde::write_to_vec(&mut body, &answer).map_err(|_| unwritable())?;
    Ok(body)
}

pub(super) fn template_file(template: &Template<'_>, options: &Options) -> Result<Vec<u8>, Error> {
    files::contents(template, options).ok_or_else(unwritable)
}

pub(super) fn json_file(document: &impl Serialize) -> Result<Vec<u8>, Error> {
    template::to_json(document).ok_or_else(unwritable)
}

pub(super) fn unwritable() -> Error {
    Error::new(ErrorCode::Internal, "The answer could not be written.")
}
