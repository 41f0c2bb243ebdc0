//! Where a lowered value goes, and what lowering it brings about.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::map::model::gap::Place;
use crate::value::{InstanceId, Value};

/// What will hold a lowered value.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    /// A property of the resource with this logical ID.
    Property(&'a str, Place<'a>),
    /// Something of an instance that is outside its resources, such as its condition.
    Beside(Place<'a>),
    Output,
}

impl<'a> Destination<'a> {
    /// Where in an instance the value comes from.
    pub(super) fn place(self) -> Option<Place<'a>> {
        match self {
            Self::Property(_, place) | Self::Beside(place) => Some(place),
            Self::Output => None,
        }
    }

    pub(super) fn is_in(self, logical_id: &str) -> bool {
        matches!(self, Self::Property(holder, _) if holder == logical_id)
    }
}

/// What lowering some values has brought about.
#[derive(Default)]
pub(crate) struct Effects<'a> {
    pub(crate) edges: SmallVec<[Edge<'a>; 1]>,
    /// The logical IDs that a value outside any resource refers to.
    pub(crate) mentioned: Vec<&'a str>,
    /// Instances that were read with no intrinsic to show for it, and the member that read each.
    pub(crate) reads: SmallVec<[(InstanceId, InstanceId); 2]>,
    /// By name, each with the place that reads it, unless an output does.
    pub(crate) parameters: Vec<(&'a str, Option<Place<'a>>)>,
    /// The secrets that have no source, by the place that their parameters are named after.
    pub(super) secrets: FxHashMap<Place<'a>, Vec<Value<'a>>>,
}

/// One resource of the template needs another.
#[derive(Clone, Copy)]
pub(crate) struct Edge<'a> {
    pub(crate) from: &'a str,
    pub(crate) to: &'a str,
    pub(crate) target: InstanceId,
    pub(crate) place: Place<'a>,
    pub(crate) kind: EdgeKind<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EdgeKind<'a> {
    /// An intrinsic. `loose` is the Terraform attribute that it gives, if a prediction would do.
    Value { loose: Option<&'a str>, takes_pattern: bool },
    /// A pattern that the target's ARN will match. The target need not exist.
    Pattern,
    /// The value holds the ID of the target's stack, so the two must share one.
    SameStack,
    /// An `await` line. Under a fold's block or list it holds even if it closes a cycle.
    Await { may_drop: bool },
}

impl Edge<'_> {
    /// Whether the target must be made first.
    pub(crate) fn orders(&self) -> bool {
        matches!(self.kind, EdgeKind::Value { .. } | EdgeKind::Await { .. })
    }

    /// Whether AWS takes the name before what it names exists.
    pub(crate) fn is_loose(&self) -> bool {
        matches!(self.kind, EdgeKind::Value { loose: Some(_), .. })
    }
}
