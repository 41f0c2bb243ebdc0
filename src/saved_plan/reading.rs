//! What every part of the reader goes by, and its refusals.

use crate::budget::Budget;
use crate::report::{Error, ErrorCode};
use crate::request::Limits;

pub(super) struct Reading<'r> {
    pub(super) limits: &'r Limits,
    pub(super) budget: &'r Budget,
    /// The plan has the marks that the providers' schemas put on secrets.
    pub(super) has_schema_marks: bool,
}

pub(super) fn damaged() -> Error {
    let detail = "The saved plan is damaged. Send the file that `terraform plan -out` wrote, \
                  unchanged.";
    Error::new(ErrorCode::InvalidTfplan, detail)
}

pub(super) fn needs_json(cause: &str) -> Error {
    let mend = "Run `terraform show -json plan.tfplan > plan.json`, and send plan.json as `plan` \
                and the saved plan as `tfplan`.";
    Error::new(ErrorCode::SavedPlanAsPlan, format!("{cause} {mend}"))
}

pub(super) fn past_limit(limit: &str) -> Error {
    let detail = format!("The saved plan holds more than the limit `{limit}` allows. Raise it.");
    Error::new(ErrorCode::BudgetExceeded, detail)
}
