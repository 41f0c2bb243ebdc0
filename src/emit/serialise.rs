//! A deployment, or a part of one, as the bytes of a JSON or YAML document.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::deployment::{Deployment, Import, ImportStep, Stack, StackInput, files};
use crate::emit::outline::Outlines;
use crate::report::{Error, ErrorCode, Report};
use crate::request::{Options, Stacks};
use crate::template::readable::Outline;
use crate::template::{self, Template};

/// Room for this much saves copying a large answer as it grows.
const USUAL_BYTES_PER_RESOURCE: usize = 1024;

/// The answer to `output=full`.
#[derive(Serialize)]
struct FullAnswer<'d> {
    template: &'d Template<'d>,
    /// By file name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nested_templates: BTreeMap<&'d str, &'d Template<'d>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<ImportAnswer<'d>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stacks: Vec<StackAnswer<'d>>,
    report: &'d Report,
}

#[derive(Serialize)]
struct ImportAnswer<'d> {
    steps: &'d [ImportStep<'d>],
    #[serde(flatten)]
    of_all: &'d Import<'d>,
}

#[derive(Serialize)]
struct StackAnswer<'d> {
    name: &'d str,
    region: Option<&'d str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<&'d str>,
    template: &'d Template<'d>,
    nested_templates: BTreeMap<&'d str, &'d Template<'d>>,
    inputs: &'d BTreeMap<&'d str, StackInput<'d>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    import_steps: &'d [ImportStep<'d>],
}

impl<'d> StackAnswer<'d> {
    fn of(stack: &'d Stack<'d>) -> Self {
        Self {
            name: stack.name,
            region: stack.region,
            provider: stack.provider,
            template: &stack.template,
            nested_templates: stack.nested.iter().map(|(file, it)| (*file, &it.template)).collect(),
            inputs: &stack.inputs,
            import_steps: &stack.import_steps,
        }
    }
}

pub(super) fn full_json(deployment: &Deployment<'_>, options: &Options) -> Result<Vec<u8>, Error> {
    let Deployment { stacks, import, report, .. } = deployment;
    let main = StackAnswer::of(deployment.main_stack().ok_or_else(unwritable)?);
    let listed = if options.stacks == Stacks::All { &stacks[..] } else { &[] };
    let answer = FullAnswer {
        template: main.template,
        nested_templates: main.nested_templates,
        import: import.as_ref().map(|of_all| ImportAnswer { steps: main.import_steps, of_all }),
        stacks: listed.iter().map(StackAnswer::of).collect(),
        report,
    };
    let mut body = Vec::with_capacity(report.total * USUAL_BYTES_PER_RESOURCE);
    jiter::serde::write_to_vec(&mut body, &answer).map_err(|_| unwritable())?;
    Ok(body)
}

/// Writes the templates of one deployment in the format and style that were asked for.
pub(super) struct TemplateFiles<'d> {
    pub(super) options: &'d Options,
    /// `None` in the plain style.
    outlines: Option<Outlines<'d>>,
}

impl<'d> TemplateFiles<'d> {
    pub(super) fn new(deployment: &'d Deployment<'d>, options: &'d Options) -> Self {
        let outlines =
            if files::is_readable(options) { Some(Outlines::new(deployment)) } else { None };
        Self { options, outlines }
    }

    /// The stack's own template, or a step of its import.
    pub(super) fn root(
        &self,
        stack: &'d Stack<'d>,
        template: &'d Template<'d>,
    ) -> Result<Vec<u8>, Error> {
        self.write(template, |outlines| outlines.of_root(stack, template))
    }

    pub(super) fn nested(
        &self,
        stack: &'d Stack<'d>,
        template: &'d Template<'d>,
    ) -> Result<Vec<u8>, Error> {
        self.write(template, |outlines| outlines.of_nested(stack, template))
    }

    fn write(
        &self,
        template: &Template<'_>,
        outline: impl Fn(&Outlines<'d>) -> Outline<'d>,
    ) -> Result<Vec<u8>, Error> {
        let bytes = match &self.outlines {
            Some(outlines) => files::readable(template, &outline(outlines), self.options),
            None => files::plain(template, self.options),
        };
        bytes.ok_or_else(unwritable)
    }
}

pub(super) fn json_file(document: &impl Serialize) -> Result<Vec<u8>, Error> {
    template::to_json(document).ok_or_else(unwritable)
}

pub(super) fn unwritable() -> Error {
    Error::new(ErrorCode::Internal, "The answer could not be written.")
}
