//! Finds, in any text, the IDs and ARNs of resources that exist. A new stack would have others.
//!
//! In goes a plan. Out comes a searcher that gives, for each such text, the attribute that holds
//! it. Where several resources hold one text, it has one owner, whatever the order of the input.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::plan::Plan;
use crate::provider::generated_ids;
use crate::provider::generated_values::{GeneratedAs, generated_as};
use crate::value::{InstanceId, Value};

/// Shorter text turns up by chance.
const SHORTEST: usize = 8;

/// An attribute of an instance, that a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Referent<'a> {
    pub(super) instance: InstanceId,
    /// Empty where the references do not say which attribute is read.
    pub(super) path: &'a str,
}

impl<'a> Referent<'a> {
    /// What it names among the values of its instance.
    pub(super) fn read(self, values: Value<'a>) -> Option<Value<'a>> {
        if self.path.is_empty() { Some(values) } else { values.at(self.path) }
    }

    /// Whether the plan leaves any of it unknown.
    pub(super) fn is_pending(self, plan: &Plan<'a>) -> bool {
        self.read(plan[self.instance].values).is_some_and(|it| it.summary().has_unknown)
    }
}

pub(crate) struct Generated<'a> {
    /// Sorted by text, and in the order of the searcher's patterns. With each, whether it is random.
    owners: Vec<(&'a str, Referent<'a>, bool)>,
    searcher: Option<AhoCorasick>,
}

impl<'a> Generated<'a> {
    pub(crate) fn new(plan: &Plan<'a>) -> Self {
        let mut best: BTreeMap<&'a str, (GeneratedAs, Referent<'a>)> = BTreeMap::new();
        let existing = plan.managed().filter(|(_, it)| it.is_applied() && it.is_aws());
        for (id, instance) in existing {
            for &(path, value) in instance.values.entries() {
                let Some(text) = value.as_str().filter(|it| it.len() >= SHORTEST) else { continue };
                let Some(role) = generated_as(instance.schema, instance.values, (path, value))
                else {
                    continue;
                };
                if best.get(text).is_none_or(|(other, _)| role < *other) {
                    best.insert(text, (role, Referent { instance: id, path }));
                }
            }
        }
        let mut builder = AhoCorasick::builder();
        builder
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let searcher = if best.is_empty() { None } else { builder.build(best.keys()).ok() };
        let owner = |(text, (_, referent)): (&'a str, (GeneratedAs, Referent<'a>))| {
            let type_name = plan[referent.instance].resource.type_name;
            (text, referent, generated_ids::is_random(type_name, referent.path))
        };
        Self { owners: best.into_iter().map(owner).collect(), searcher }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    pub(super) fn holds(&self, text: &str) -> bool {
        self.owners.binary_search_by_key(&text, |(text, ..)| text).is_ok()
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.searcher.as_ref().is_some_and(|searcher| searcher.is_match(text))
    }

    /// Each identifier in the text that is not a piece of a longer word. A name or an ARN may go on
    /// after `-` or `_` as another's does, and an ID that AWS drew at random cannot.
    pub(super) fn find<'t>(
        &'t self,
        text: &'t str,
    ) -> impl Iterator<Item = (Range<usize>, Referent<'a>)> + 't {
        let joins = |at: Option<usize>, is_random: bool| {
            let Some(byte) = at.and_then(|at| text.as_bytes().get(at)) else { return false };
            byte.is_ascii_alphanumeric() || !is_random && matches!(byte, b'-' | b'_')
        };
        let matches = self.searcher.iter().flat_map(move |searcher| searcher.find_iter(text));
        matches.filter_map(move |found| {
            let &(_, referent, is_random) = self.owners.get(found.pattern().as_usize())?;
            let is_piece = joins(found.start().checked_sub(1), is_random)
                || joins(Some(found.end()), is_random);
            if is_piece { None } else { Some((found.range(), referent)) }
        })
    }
}
