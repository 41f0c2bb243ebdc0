//! Writes a finished deployment in the form that the options ask for. It adds no finding and
//! changes no template, and the same deployment gives the same bytes.

mod bundle;
mod outline;
mod serialise;

use self::serialise::{TemplateFiles, full_json};
use crate::budget::Budget;
use crate::deployment::{Deployment, files};
use crate::report::{Error, ErrorCode};
use crate::request::{Options, Output};

pub(crate) struct Answer {
    pub(crate) body: Vec<u8>,
    pub(crate) content_type: &'static str,
}

pub(crate) fn answer(
    deployment: &Deployment<'_>,
    options: &Options,
    budget: &Budget,
) -> Result<Answer, Error> {
    let (body, content_type) = match options.output {
        Output::Full => (full_json(deployment, options)?, "application/json"),
        Output::Template => (only_template(deployment, options)?, files::media_type(options)),
        Output::Markdown => {
            (deployment.report.to_markdown().into_bytes(), "text/markdown; charset=utf-8")
        }
        Output::Bundle => (bundle::bundle(deployment, options, budget)?, "application/zip"),
    };
    Ok(Answer { body, content_type })
}

fn only_template(deployment: &Deployment<'_>, options: &Options) -> Result<Vec<u8>, Error> {
    let [stack] = &deployment.stacks[..] else {
        let detail = format!(
            "The answer is {} stacks, and `output=template` holds one. Use `output=bundle`.",
            deployment.stacks.len()
        );
        return Err(Error::new(ErrorCode::SplitNeedsBundle, detail));
    };
    if !stack.nested.is_empty() {
        let detail = format!(
            "The answer is a root template and {} nested ones, and `output=template` holds one. \
             Use `output=bundle`.",
            stack.nested.len()
        );
        return Err(Error::new(ErrorCode::SplitNeedsBundle, detail));
    }
    TemplateFiles::new(deployment, options).root(stack, &stack.template)
}
