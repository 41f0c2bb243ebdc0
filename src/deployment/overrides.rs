//! The entries of the caller's `overrides` that mapping leaves to the passes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Key, Reference, Step, Subject};
use crate::value::InstanceId;

/// The nested stack that `$stack` gives each carrier that has one.
pub(crate) type StackPins<'a> = FxHashMap<InstanceId, &'a str>;

/// One `$accept`.
pub(crate) struct Acceptance<'a> {
    /// Of a module, a resource or an instance, as the caller wrote it. It may be no address at
    /// all.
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

/// An attribute path's names and indexes, less any index of 0, which a block of one may go without.
pub(crate) fn parse_path(path: &str) -> Vec<String> {
    let text = format!("self.{path}");
    let Some(Reference { subject: Subject::This, steps }) = Reference::parse(&text) else {
        return vec![path.to_owned()];
    };
    let part = |step| match step {
        Step::Attribute(name) => Some(name.to_owned()),
        Step::Index(Key::String(key)) => Some(key.into_owned()),
        Step::Index(Key::Number(0)) | Step::Splat => None,
        Step::Index(Key::Number(index)) => Some(index.to_string()),
    };
    steps.into_iter().filter_map(part).collect()
}
