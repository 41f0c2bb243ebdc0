//! The last pass. A report to which nothing more will be added goes in, and comes out with its
//! verdict.

use crate::deployment::Deployment;
use crate::report::{Error, ErrorCode};

pub(crate) fn judge(deployment: &mut Deployment<'_>) {
    deployment.report.judge();
}

/// `strict=true`: refuses a deployment that falls short. The error takes its report.
pub(crate) fn require_exact(deployment: Deployment<'_>) -> Result<Deployment<'_>, Error> {
    let Some(shortfall) = deployment.report.shortfall() else { return Ok(deployment) };
    let detail =
        format!("The conversion is not exact: {shortfall}. The report says what to do about each.");
    let report = Some(Box::new(deployment.report));
    Err(Error { report, ..Error::new(ErrorCode::StrictFailed, detail) })
}
