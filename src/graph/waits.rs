//! Adds waits to a graph of dependencies that has no cycle, and keeps it so.

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::graph::{Positions, components};
use crate::report::Error;

/// Past this many, a node's dependencies are not searched for ones that others imply.
const MOST_TO_SIMPLIFY: usize = 64;

/// Adds each wait in turn to `needs`, unless it would close a cycle. Says which ones hold.
pub(crate) fn add_acyclic(
    needs: &mut [Positions],
    waits: &[(usize, usize)],
    budget: &Budget,
) -> Result<Vec<bool>, Error> {
    if waits.is_empty() {
        return Ok(Vec::new());
    }
    let component = components(needs.len(), edges(needs).chain(waits.iter().copied()));
    let mut holds = Vec::with_capacity(waits.len());
    for &(from, to) in waits {
        budget.check()?;
        let closes_cycle = component[from] == component[to] && reaches(needs, &component, to, from);
        if !closes_cycle {
            needs[from].push(to);
        }
        holds.push(!closes_cycle);
    }
    Ok(holds)
}

pub(crate) fn edges(needs: &[Positions]) -> impl Iterator<Item = (usize, usize)> {
    needs.iter().enumerate().flat_map(|(from, list)| list.iter().map(move |to| (from, *to)))
}

fn reaches(needs: &[Positions], component: &[usize], start: usize, goal: usize) -> bool {
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(node) = pending.pop() {
        if node == goal {
            return true;
        }
        let is_new = |next: &&usize| component[**next] == component[start] && seen.insert(**next);
        pending.extend(needs[node].iter().filter(is_new));
    }
    false
}

/// Those of `waits` that none of the `direct` dependencies has already, in order. With no cycles,
/// leaving the others out changes nothing.
pub(crate) fn simplified(
    waits: &[usize],
    direct: impl Iterator<Item = usize>,
    needs: &[Positions],
) -> Vec<usize> {
    let mut waits = waits.to_vec();
    if !waits.is_empty() {
        let implied: FxHashSet<_> =
            direct.flat_map(|other| needs[other].iter().take(MOST_TO_SIMPLIFY)).collect();
        waits.retain(|to| !implied.contains(to));
        waits.sort_unstable();
        waits.dedup();
    }
    waits
}
