//! The entries of the caller's `overrides` that mapping leaves to the passes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::value::InstanceId;

/// The nested stack that `$stack` gives each carrier that has one.
pub(crate) type StackPins<'a> = FxHashMap<InstanceId, &'a str>;

/// One `$accept`.
pub(crate) struct Acceptance<'a> {
    /// Of a module, a resource or an instance, as the caller wrote it. It may be no address at all.
    pub(crate) address: &'a str,
    pub(crate) accepted: Accepted,
    /// It has matched a finding.
    pub(crate) is_used: bool,
}

pub(crate) enum Accepted {
    /// Every attribute, and a skip.
    Everything,
    /// The attributes at these paths, and all that is inside them.
    Attributes(FxHashSet<Vec<String>>),
}
