//! Narrows the search for a block's partner among very many planned blocks.
//!
//! Comparing each with each is quadratic. A partner has the same value wherever the configured block
//! has one that the plan shows at all, so the planned blocks are indexed by those members.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};

use crate::value::{Term, Value};

/// Up to this many blocks are all compared. Of more that are alike, the first are as good as any.
pub(super) const MOST_COMPARED: usize = 32;
/// Each choice of members has an index of its own.
const MOST_INDEXES: usize = 64;

pub(super) struct Candidates<'a, 'p> {
    planned: &'p [Value<'a>],
    /// Each member's name and hash, in any planned block.
    shown: FxHashSet<(&'a str, u64)>,
    /// By the names of some members, and then by the hash of their values.
    indexes: FxHashMap<Vec<&'a str>, FxHashMap<u64, VecDeque<usize>>>,
}

impl<'a, 'p> Candidates<'a, 'p> {
    pub(super) fn new(planned: &'p [Value<'a>]) -> Self {
        let members = planned.iter().flat_map(|block| block.revealed().entries());
        let shown = members.map(|&(name, value)| (name, hash(value))).collect();
        Self { planned, shown, indexes: FxHashMap::default() }
    }

    /// The positions of the first few free blocks that may be this one, in order.
    pub(super) fn like(&mut self, block: Value<'a>, is_free: impl Fn(usize) -> bool) -> Vec<usize> {
        let is_shown = |&&(name, value): &&(&'a str, Value<'a>)| {
            !value.summary().has_unknown && self.shown.contains(&(name, hash(value)))
        };
        let names: Vec<_> = block.entries().iter().filter(is_shown).map(|it| it.0).collect();
        if self.indexes.len() >= MOST_INDEXES && !self.indexes.contains_key(&names) {
            return Vec::new();
        }
        let wanted = hash_of_members(block, &names);
        let index = self.indexes.entry(names).or_insert_with_key(|names| {
            let mut index = FxHashMap::<_, VecDeque<_>>::default();
            for (position, planned) in self.planned.iter().enumerate() {
                index.entry(hash_of_members(*planned, names)).or_default().push_back(position);
            }
            index
        });
        let Some(alike) = index.get_mut(&wanted) else { return Vec::new() };
        let mut found = Vec::new();
        while found.len() < MOST_COMPARED
            && let Some(position) = alike.pop_front()
        {
            if is_free(position) {
                found.push(position);
            }
        }
        found.iter().rev().for_each(|position| alike.push_front(*position));
        found
    }
}

fn hash_of_members(block: Value<'_>, names: &[&str]) -> u64 {
    let hashes: Vec<_> = names.iter().map(|name| hash(block.revealed().member(name))).collect();
    FxBuildHasher.hash_one(hashes)
}

/// The same for equal values. It leaves out what the plan may show otherwise: secret marks, the
/// order of a list, and members that are blank. Recursion is bounded by the depth of a value.
pub(super) fn hash(value: Value<'_>) -> u64 {
    let (value, mut hasher) = (value.revealed(), FxHasher::default());
    let mut sum = 0_u64;
    match value {
        Value::Object(object) => {
            let filled = object.entries.iter().filter(|(_, member)| !member.is_blank());
            filled.for_each(|&(name, member)| (name, hash(member)).hash(&mut hasher));
        }
        _ if let Some(Term::Attribute(attribute)) = value.as_term() => {
            (attribute.instance, attribute.path).hash(&mut hasher);
        }
        _ => {
            value.as_text().hash(&mut hasher);
            value.each_child(|child| sum = sum.wrapping_add(hash(child)));
        }
    }
    sum.hash(&mut hasher);
    hasher.finish()
}
