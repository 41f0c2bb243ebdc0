//! Refuses a deployment whose answer would not fit in the memory that is left.
//!
//! Resources share their texts until they are written, so a small plan can have a huge answer.

use crate::deployment::Deployment;
use crate::passes::Inputs;
use crate::report::{Error, Report};
use crate::request::{Mode, Stacks};
use crate::template::{Output, Resource, quota};

/// A buffer that grows is held twice for a moment.
const COPIES: usize = 2;

/// It comes before any pass that writes a template to measure it.
pub(crate) fn check_templates<'a>(
    deployment: &Deployment<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    for stack in &deployment.stacks {
        let template = &stack.template;
        // The answer repeats its main stack, and each step of an import those before it.
        let mut copies = COPIES * (1 + usize::from(inputs.options.stacks == Stacks::All));
        if inputs.options.mode == Mode::Import {
            let resources = template.resources.len().min(quota::RESOURCES_PER_OPERATION);
            copies *= 1 + resources.div_ceil(quota::RESOURCES_PER_IMPORT);
        }
        let of_resource = |resource: &Resource<'a>| inputs.surveys.most_bytes(resource);
        let resources = template.resources.iter().map(of_resource);
        let mut bytes = 0;
        for more in resources.chain(template.outputs.values().map(Output::most_bytes)) {
            bytes += more;
            inputs.budget.afford(bytes.saturating_mul(copies))?;
        }
    }
    Ok(())
}

pub(crate) fn check_report(report: &Report, inputs: &Inputs<'_, '_>) -> Result<(), Error> {
    let bytes = (report.mapped.iter().map(|it| it.address.len()))
        .chain(report.folded.iter().map(|it| it.address.len()))
        .chain(report.skipped.iter().map(|it| it.address.len() + it.detail.len()))
        .chain(report.lost.iter().map(|it| it.address.len() + it.detail.len()))
        .chain(report.assumed.iter().map(|it| it.address.len() + it.detail.len()))
        .chain(report.warnings.iter().map(|it| it.detail.len()));
    Ok(inputs.budget.afford(COPIES * bytes.sum::<usize>())?)
}
