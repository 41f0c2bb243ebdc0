//! `mode=import`: describes what exists, adopts it in steps, and releases it from Terraform.

mod edits;
mod identifier;
mod live;
mod release;
mod steps;

use rustc_hash::FxHashSet;
use serde::Serialize;

pub(super) use self::identifier::{identify, twins};
pub(super) use self::live::{carry_generated, live_value};
pub(super) use self::release::Release;
pub(super) use self::steps::Step;
use super::assemble::Stack;
use super::context::Context;
use super::settle::Drafts;
use crate::catalog::flattened;
use crate::catalog::rule::{Action, Mark};
use crate::plan::Action as Change;
use crate::report::{LossReason, Lost, Report, SkipReason};
use crate::value::InstanceId;

/// The `import` member of the answer.
#[derive(Serialize)]
pub(super) struct Import<'a> {
    pub(super) steps: Vec<Step<'a>>,
    pub(super) not_importable: Vec<NotImportable>,
    #[serde(flatten)]
    pub(super) release: Release<'a>,
}

#[derive(Serialize)]
pub(super) struct NotImportable {
    address: String,
    detail: String,
}

/// Skips what the plan alone shows not to be importable. What lacks an identifier is found in settling.
pub(super) fn hold_back(cx: &mut Context<'_, '_>) {
    if !cx.is_importing() {
        return;
    }
    let plan = cx.plan;
    let leaving: FxHashSet<_> = plan.leaving.iter().collect();
    for (id, instance) in plan.managed() {
        let may_be_converted = cx[id].skip.as_ref().is_none_or(|skip| {
            matches!(skip.reason, SkipReason::UnresolvedRequired | SkipReason::FoldTargetMissing)
        });
        let detail = match instance.action {
            _ if !may_be_converted => continue,
            Change::Create => "It does not exist yet: apply first, and plan again.",
            Change::Replace => "The plan would replace it: apply first, and plan again.",
            _ if leaving.contains(&instance.address) => {
                "Terraform has yet to destroy an earlier copy of it: apply first, and plan again."
            }
            _ if is_upload(cx, id) => {
                "CloudFormation has no resource for an S3 object. Keep it in Terraform."
            }
            _ => continue,
        };
        cx[id].skip = None;
        cx.skip(id, SkipReason::NotImportable, detail);
    }
}

fn is_upload(cx: &Context<'_, '_>, id: InstanceId) -> bool {
    let mut lines = cx[id].rule.iter().flat_map(|(_, rule)| flattened(&rule.lines));
    lines.any(|line| matches!(line.action, Action::Mark { mark: Mark::Upload, .. }))
}

/// Adds to the report, and gives the way to import the template.
pub(super) fn import<'a>(cx: &Context<'a, '_>, drafts: &Drafts<'a>, stack: &mut Stack<'a>) -> Import<'a> {
    let Stack { template, report, .. } = stack;
    let warnings = release::warnings(cx, report);
    report.warnings.extend(warnings);
    add_pending_changes(cx, report);
    let kept = report.skipped.iter().filter(|entry| entry.reason == SkipReason::NotImportable);
    Import {
        steps: steps::steps(drafts, template),
        not_importable: kept
            .map(|entry| NotImportable { address: entry.address.clone(), detail: entry.detail.clone() })
            .collect(),
        release: release::release(cx),
    }
}

fn add_pending_changes(cx: &Context<'_, '_>, report: &mut Report) {
    for (id, instance) in cx.plan.managed().filter(|(id, _)| cx.is_live(*id)) {
        report.lost.extend(cx.plan.pending_arguments(id).into_iter().map(|argument| Lost {
            address: instance.address.to_owned(),
            attribute: argument.to_owned(),
            reason: LossReason::PendingChange,
            detail: "The plan would change it, and the template holds the live value. To keep the change, apply first, and plan again.".to_owned(),
            accepted: false,
            harmless: false,
        }));
    }
}
