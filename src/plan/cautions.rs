//! What to say of a plan that is partial, empty or wrapped in other text. What the JSON shows of
//! itself goes in, and warnings come out.

use crate::plan::Plan;
use crate::report::{Warning, WarningCode};
use crate::value::Value;

/// What the document shows of how the plan was made and handled.
#[expect(clippy::struct_excessive_bools, reason = "any of them may hold with any other")]
pub(super) struct Provenance {
    pub(super) among_log_text: bool,
    pub(super) errored: bool,
    pub(super) complete: Option<bool>,
    /// A change deletes a resource for good.
    pub(super) destroys: bool,
    /// `planned_values` has a resource that has no change. Terraform makes the one from the other.
    pub(super) lacks_planned: bool,
    /// `prior_state` has a resource that has no change, not even a `no-op`.
    pub(super) lacks_existing: bool,
}

pub(super) fn warnings(plan: &Plan<'_>, provenance: &Provenance) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let mut warn = |code, detail: &str| warnings.push(Warning::new(code, detail));
    if provenance.among_log_text {
        warn(WarningCode::LogText, "Log text before or after the plan was ignored.");
    }
    if provenance.errored {
        warn(
            WarningCode::PlanErrored,
            "Planning errored, so the plan and the template are partial. Mend the error and plan \
             again.",
        );
    } else if provenance.lacks_planned {
        warn(
            WarningCode::PlanIncomplete,
            "The plan's `resource_changes` lacks resources that its `planned_values` has, so it \
             was filtered, and the template lacks them too. Send the output of `terraform show \
             -json plan.tfplan` unchanged.",
        );
    } else if provenance.complete == Some(false) {
        warn(
            WarningCode::PlanIncomplete,
            "The plan is targeted or has deferred changes, so it may leave resources out. Plan \
             again without -target.",
        );
    } else if provenance.lacks_existing {
        warn(
            WarningCode::PlanIncomplete,
            "The plan's `resource_changes` lacks resources that its state has, so it is targeted, \
             refresh-only or filtered. Plan again without -target or -refresh-only, and send the \
             JSON unchanged.",
        );
    }
    if plan.managed().next().is_none() {
        if provenance.destroys {
            warn(
                WarningCode::PlanDestroys,
                "This is a destroy plan: nothing exists after it. Plan again without -destroy.",
            );
        } else if !provenance.lacks_planned && !provenance.lacks_existing {
            warn(WarningCode::PlanEmpty, "The plan is empty: it holds no managed resource.");
        }
    }
    for address in &plan.unknown_changes {
        let detail = format!(
            "The plan has an action on {address} that this release does not know, so nothing says \
             what exists after it. Upgrade tf2cfn, or apply the plan and plan again."
        );
        warn(WarningCode::ChangeUnknown, &detail);
    }
    warnings
}

/// What `checks` lists, less the variables: their validations have passed for the values that are
/// converted.
pub(super) fn checked(checks: Option<Value<'_>>) -> Vec<&str> {
    let addresses =
        checks.unwrap_or(Value::NULL).items().iter().map(|check| check.member("address"));
    addresses
        .filter(|address| address.member("kind").as_str() != Some("var"))
        .filter_map(|address| address.member("to_display").as_str())
        .collect()
}

pub(super) fn invoked(invocations: Option<Value<'_>>) -> Vec<&str> {
    invocations
        .unwrap_or(Value::NULL)
        .items()
        .iter()
        .filter_map(|it| it.member("address").as_str())
        .collect()
}
