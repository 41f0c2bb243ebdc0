//! The one answer to "where does this instance live?".
//!
//! In: the plan, its provider configurations, and `region`, `target` and `exclude`. Out: the
//! stack's account and region, and the instances that belong somewhere else. Later stages ask
//! [`Placement`], and never compare regions or skip reasons themselves.

mod location;
mod targets;

pub(crate) use self::location::{locate, misplaced, stack_region};
pub(crate) use self::targets::{Neighbours, Targets};
use crate::report::SkipReason;

/// Where an instance lives, as seen from the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    InStack,
    /// In the stack of another region or account.
    OtherStack,
    /// In a stack that the caller asks for apart, with `target` or `exclude`.
    NotTargeted,
    /// With another provider than AWS.
    OtherProvider,
    /// It exists and cannot be imported, so Terraform keeps it.
    NotImported,
    /// It belongs in the stack, and cannot be converted.
    Nowhere,
}

impl Placement {
    pub(crate) fn of(skip: Option<SkipReason>) -> Self {
        match skip {
            None => Self::InStack,
            Some(SkipReason::OtherRegion | SkipReason::OtherAccount) => Self::OtherStack,
            Some(SkipReason::NotTargeted) => Self::NotTargeted,
            Some(SkipReason::NotAws) => Self::OtherProvider,
            Some(SkipReason::NotImportable) => Self::NotImported,
            Some(_) => Self::Nowhere,
        }
    }

    /// Whether something else makes it, so that the stack takes its values as parameters.
    pub(crate) fn is_external(self) -> bool {
        matches!(self, Self::OtherStack | Self::NotTargeted | Self::OtherProvider)
    }

    /// Whether no stack could hold it, and nothing says that it exists.
    pub(crate) fn is_given_up(self) -> bool {
        matches!(self, Self::Nowhere | Self::OtherProvider)
    }
}
