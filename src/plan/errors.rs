//! The refusals that both finding a plan and reading it can give.

use crate::report::{Error, ErrorCode};
use crate::value::Arena;

pub(super) fn too_deep(arena: &Arena) -> Error {
    let detail = format!(
        "The plan nests deeper than {} levels, the limit `max-json-depth`.",
        arena.max_depth()
    );
    Error::new(ErrorCode::NestingTooDeep, detail)
}

pub(super) fn malformed(what: &str) -> Error {
    Error::new(
        ErrorCode::MalformedPlan,
        format!("{what} Send the output of `terraform show -json plan.tfplan` unchanged."),
    )
}

pub(super) fn check_version(version: &str) -> Result<(), Error> {
    match version.split('.').next().and_then(|major| major.parse::<u64>().ok()) {
        Some(0 | 1) => Ok(()),
        Some(_) => Err(Error::new(
            ErrorCode::UnsupportedVersion,
            "The plan's `format_version` is 2 or later, and this release reads 0.x and 1.x. \
             Upgrade tf2cfn, or run `terraform show -json` with an earlier Terraform.",
        )),
        None => Err(malformed("`format_version` is not a version.")),
    }
}
