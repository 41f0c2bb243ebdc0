//! Finds, in any text, the IDs and ARNs of resources that exist. A new stack would have others.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use crate::plan::{Instance, Plan};
use crate::value::{InstanceId, Value};

/// Shorter text turns up by chance.
const SHORTEST: usize = 8;

/// An attribute of an instance, that a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Lead<'a> {
    pub(super) instance: InstanceId,
    /// Empty where the references do not say which attribute is read.
    pub(super) path: &'a str,
}

pub(super) struct Generated<'a> {
    /// Sorted by text, and in the order of the searcher's patterns.
    owners: Vec<(&'a str, Lead<'a>)>,
    searcher: Option<AhoCorasick>,
}

impl<'a> Generated<'a> {
    pub(super) fn new(plan: &Plan<'a>) -> Self {
        let mut best: BTreeMap<&'a str, (u8, Lead<'a>)> = BTreeMap::new();
        for (id, instance) in
            plan.managed().filter(|(_, instance)| instance.is_applied() && instance.is_aws())
        {
            for &(path, value) in instance.values.entries() {
                let Some((text, rank)) =
                    value.as_str().filter(|it| it.len() >= SHORTEST).zip(rank(instance, path, value))
                else {
                    continue;
                };
                if best.get(text).is_none_or(|(other, _)| rank < *other) {
                    best.insert(text, (rank, Lead { instance: id, path }));
                }
            }
        }
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        let searcher = if best.is_empty() { None } else { builder.build(best.keys()).ok() };
        Self { owners: best.into_iter().map(|(text, (_, lead))| (text, lead)).collect(), searcher }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    pub(super) fn holds(&self, text: &str) -> bool {
        self.owners.binary_search_by_key(&text, |(text, _)| text).is_ok()
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.searcher.as_ref().is_some_and(|searcher| searcher.is_match(text))
    }

    /// Each identifier in the text that is not a piece of a longer word.
    pub(super) fn find<'t>(&'t self, text: &'t str) -> impl Iterator<Item = (Range<usize>, Lead<'a>)> + 't {
        let joins = |at: Option<usize>| {
            at.and_then(|at| text.as_bytes().get(at))
                .is_some_and(|it| it.is_ascii_alphanumeric() || matches!(it, b'-' | b'_'))
        };
        let matches = self.searcher.iter().flat_map(move |searcher| searcher.find_iter(text));
        matches
            .filter(move |found| !joins(found.start().checked_sub(1)) && !joins(Some(found.end())))
            .filter_map(|found| Some((found.range(), self.owners.get(found.pattern().as_usize())?.1)))
    }
}

/// How good an instance's claim is to have generated this attribute's value. Lower is better.
fn rank(instance: &Instance<'_>, name: &str, value: Value<'_>) -> Option<u8> {
    let attribute = instance.schema.and_then(|schema| schema.get(name));
    let is_output = attribute.is_some_and(|it| !it.optional && !it.required);
    let ends = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
    // An `id` that repeats an argument is a name, or the ID of the resource that this one configures.
    let repeats_argument = || {
        let is_argument =
            |name| instance.schema.and_then(|it| it.get(name)).is_some_and(|it| it.required || it.optional);
        instance
            .values
            .entries()
            .iter()
            .any(|(other, it)| *other != "id" && *it == value && is_argument(other))
    };
    match name {
        "arn" if is_output || attribute.is_none() => Some(0),
        _ if is_generated_name(instance.values, name, value) => Some(1),
        "id" if !repeats_argument() => Some(2),
        "owner_id" | "hosted_zone_id" | "zone_id" | "account_id" | "registry_id" => None,
        _ if is_output
            && ends(&[
                "_arn",
                "_id",
                "url",
                "endpoint",
                "dns_name",
                "domain_name",
                "address",
                "public_ip",
                "arn_suffix",
            ]) =>
        {
            Some(3)
        }
        _ => None,
    }
}

/// Whether this is a name that Terraform made up, from the prefix beside it.
pub(super) fn is_generated_name(siblings: Value<'_>, name: &str, value: Value<'_>) -> bool {
    let Some(text) = value.as_str() else { return false };
    name_prefix(siblings, name).is_some_and(|prefix| text.starts_with(prefix) && text.len() > prefix.len())
}

/// The prefix that a name is made from. The provider allows a name or a prefix, never both.
pub(super) fn name_prefix<'a>(siblings: Value<'a>, name: &str) -> Option<&'a str> {
    if !(name.ends_with("name") || name.ends_with("identifier") || name == "bucket") {
        return None;
    }
    let is_its_prefix = |(other, _): &&(&str, Value<'a>)| other.strip_suffix("_prefix") == Some(name);
    siblings.entries().iter().find(is_its_prefix)?.1.as_str().filter(|prefix| !prefix.is_empty())
}
