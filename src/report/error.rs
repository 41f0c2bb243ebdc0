//! Why a request is refused.

use crate::budget::Stop;
use crate::report::Report;
use crate::report::codes::open_codes;

/// A refused request. The detail names the cause and the mend, and never quotes the input.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{detail}")]
#[non_exhaustive]
pub struct Error {
    /// The stable code of the cause.
    pub code: ErrorCode,
    /// What is wrong, and what to do.
    pub detail: String,
    /// The report, when `strict` is what refused the conversion.
    pub report: Option<Box<Report>>,
}

impl Error {
    pub(crate) fn new(code: ErrorCode, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), report: None }
    }
}

impl From<Stop> for Error {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Cancelled => Self::new(ErrorCode::Cancelled, "The conversion was cancelled."),
            Stop::OutOfMemory { max_bytes } => {
                let detail = format!(
                    "The conversion needs more than {max_bytes} bytes of memory, the limit \
                     `max-memory-bytes`. Raise it, or plan less at once."
                );
                Self::new(ErrorCode::MemoryExceeded, detail)
            }
        }
    }
}

open_codes! {
    /// The cause of a refusal.
    ErrorCode {
        /// An option or its value is not known, or two options exclude each other.
        InvalidOption = "invalid_option",
        /// The plan is empty.
        EmptyPlan = "empty_plan",
        /// The plan is not JSON.
        NotJson = "not_json",
        /// The JSON is cut short.
        TruncatedJson = "truncated_json",
        /// The JSON is neither a plan nor state.
        NotAPlan = "not_a_plan",
        /// A section of the plan does not have the shape that Terraform gives it.
        MalformedPlan = "malformed_plan",
        /// There is more than one plan.
        SeveralPlans = "several_plans",
        /// It is the event stream of `plan -json`.
        PlanLog = "plan_log",
        /// It is the text that `plan` or `show` prints for people.
        PlanText = "plan_text",
        /// It is a saved plan that cannot be read without its JSON.
        SavedPlanAsPlan = "saved_plan_as_plan",
        /// OpenTofu encrypted it.
        EncryptedPlan = "encrypted_plan",
        /// It only points to a remote run.
        RemotePlan = "remote_plan",
        /// It is a raw state file.
        RawState = "raw_state",
        /// It is a configuration.
        HclAsPlan = "hcl_as_plan",
        /// The plan, or `previous`, is of a later format.
        UnsupportedVersion = "unsupported_format_version",
        /// `tfplan` is not a saved plan.
        InvalidTfplan = "invalid_tfplan",
        /// `sources` is not an archive of a root module.
        InvalidSources = "invalid_sources",
        /// Several folders of `sources` could be the root module's.
        AmbiguousRoot = "ambiguous_root",
        /// The source is not that of this plan.
        SourceMismatch = "source_mismatch",
        /// The options need the saved plan.
        SourceRequired = "source_required",
        /// `overrides` is malformed.
        InvalidOverrides = "invalid_overrides",
        /// A patch in `overrides` gives no template, or one with a dangling reference or a cycle.
        InvalidPatch = "invalid_patch",
        /// `previous` is no answer, bundle or template.
        InvalidPrevious = "invalid_previous",
        /// `previous` is another stack's.
        PreviousMismatch = "previous_mismatch",
        /// The input nests deeper than a limit.
        NestingTooDeep = "nesting_too_deep",
        /// An archive has more entries or bytes than a limit.
        ArchiveTooLarge = "archive_too_large",
        /// Evaluation, or one value, needs more steps or bytes than a limit.
        BudgetExceeded = "budget_exceeded",
        /// The whole conversion needs more memory than `max-memory-bytes`.
        MemoryExceeded = "memory_exceeded",
        /// Two resources would have one logical ID.
        LogicalIdCollision = "logical_id_collision",
        /// The answer has nested templates, which `output=template` cannot hold.
        SplitNeedsBundle = "split_needs_bundle",
        /// The resources cannot be placed in nested stacks.
        SplitImpossible = "split_impossible",
        /// Under `strict=true`, the verdict is not `exact`.
        StrictFailed = "strict_failed",
        /// The caller cancelled the conversion.
        Cancelled = "cancelled",
        /// The answer could not be written. This is a fault of tf2cfn.
        Internal = "internal",
    }
}
