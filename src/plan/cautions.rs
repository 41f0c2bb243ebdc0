//! What to say of a plan that is partial, empty or wrapped in other text.

use super::document::Document;
use super::{ModuleId, Plan};
use crate::address::Mode;
use crate::report::{Warning, WarningCode};

impl Plan<'_> {
    /// Whether the root module has a block, with no `count` or `for_each`, that the plan says nothing of.
    pub(super) fn lacks_a_resource(&self) -> bool {
        let mut blocks = self.module_config(ModuleId::ROOT).into_iter().flat_map(|config| &config.resources);
        blocks.any(|(resource, config)| {
            resource.mode == Mode::Managed
                && config.repetition.is_none()
                && self.instances_of(ModuleId::ROOT, *resource).len() == 0
        })
    }
}

pub(super) fn warnings(
    document: &Document<'_>,
    among_log_text: bool,
    is_empty: bool,
    destroys: bool,
) -> Vec<Warning> {
    let errored = document.errored == Some(true);
    [
        (among_log_text, WarningCode::LogText, "Log text before or after the plan was ignored."),
        (errored, WarningCode::PlanErrored, "Planning errored, so the plan and the template are partial. Mend the error and plan again."),
        (
            document.complete == Some(false) && !errored,
            WarningCode::PlanIncomplete,
            "The plan is targeted or has deferred changes, so it may leave resources out. Plan again without -target.",
        ),
        (is_empty && destroys, WarningCode::PlanDestroys, "This is a destroy plan: nothing exists after it. Plan again without -destroy."),
        (is_empty && !destroys, WarningCode::PlanEmpty, "The plan is empty: it holds no managed resource."),
    ]
    .into_iter()
    .filter(|(applies, ..)| *applies)
    .map(|(_, code, detail)| Warning::new(code, detail))
    .collect()
}
