//! `mode=import`: describes what exists, adopts it in steps, and releases it from Terraform.

mod edits;
mod release;
mod steps;

use serde::Serialize;

pub(crate) use self::release::Release;
pub(crate) use self::steps::Step;
use crate::link::Stack;
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::report::{LossReason, Lost, Report, SkipReason};

/// The `import` member of the answer.
#[derive(Serialize)]
pub(crate) struct Import<'a> {
    pub(crate) steps: Vec<Step<'a>>,
    pub(crate) not_importable: Vec<NotImportable>,
    #[serde(flatten)]
    pub(crate) release: Release<'a>,
}

#[derive(Serialize)]
pub(crate) struct NotImportable {
    address: String,
    detail: String,
}

/// Adds to the report, and gives the way to import the template.
pub(crate) fn import<'a>(cx: &Model<'a, '_>, drafts: &Drafts<'a>, stack: &mut Stack<'a>) -> Import<'a> {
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

fn add_pending_changes(cx: &Model<'_, '_>, report: &mut Report) {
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
