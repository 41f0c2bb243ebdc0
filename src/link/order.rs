//! Restores, as `DependsOn`, the order that Terraform has and that no intrinsic shows.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::graph::{Positions, components};
use crate::map::draft::Declared;
use crate::map::lower::EdgeKind;
use crate::map::model::Model;
use crate::map::placement;
use crate::map::settle::Drafts;
use crate::report::Error;
use crate::value::InstanceId;

/// Past this many, a resource's dependencies are not searched for ones that others imply.
const MOST_TO_SIMPLIFY: usize = 64;

/// A resource should wait for another. Where wishes conflict, that of lower rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wish {
    rank: Rank,
    from: usize,
    to: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Rule,
    Terraform,
    /// It is a fold's, which makes its parent wait for more than it did in Terraform.
    Fold,
}

/// For each declared resource, the logical IDs that it waits for.
pub(super) fn depends_on<'a>(
    cx: &Model<'a, '_>,
    drafts: &Drafts<'a>,
    declared: &[&Declared<'a>],
    positions: &FxHashMap<&'a str, usize>,
) -> Result<Vec<Vec<&'a str>>, Error> {
    let mut order = Order {
        cx,
        declared,
        positions,
        made_by: vec![Positions::new(); cx.plan.instance_count()],
        through: FxHashMap::default(),
    };
    declared.iter().enumerate().for_each(|(position, it)| order.made_by[it.place.member.0].push(position));
    let mut needs = vec![Positions::new(); declared.len()];
    let mut wishes = Vec::new();
    for (group, draft) in
        drafts.iter().enumerate().filter_map(|(id, draft)| Some((InstanceId(id), draft.as_deref()?)))
    {
        cx.cancel.check()?;
        for edge in &draft.effects.edges {
            let Some(&from) = positions.get(edge.from) else { continue };
            let by_rule = |to| Wish { rank: Rank::Rule, from, to };
            if matches!(edge.kind, EdgeKind::Await { .. }) {
                wishes.extend(order.resources_of(edge.target).map(by_rule));
            } else if let Some(&to) = positions.get(edge.to) {
                needs[from].push(to);
                if edge.target != group {
                    wishes.extend(
                        order.made_by[edge.target.0]
                            .iter()
                            .copied()
                            .filter(|it| declared[*it].is_awaited)
                            .map(by_rule),
                    );
                }
            }
        }
        for (from, resource) in
            draft.resources.iter().filter_map(|it| Some((*positions.get(it.logical_id)?, it)))
        {
            let earlier = order.made_by[resource.place.member.0]
                .iter()
                .filter(|to| resource.after.contains(&declared[**to].part));
            wishes.extend(
                earlier.take(if resource.after.is_empty() { 0 } else { usize::MAX }).map(|&to| Wish {
                    rank: Rank::Rule,
                    from,
                    to,
                }),
            );
        }
        let members = std::iter::once(&group).chain(&cx[group].folds).filter(|member| cx.is_live(**member));
        let after = members.flat_map(|&member| cx[member].after.iter().map(move |target| (member, *target)));
        let mut referred: SmallVec<[_; 8]> = draft.effects.edges.iter().map(|edge| edge.target).collect();
        referred.sort_unstable();
        let reads =
            draft.effects.reads.iter().copied().filter(|(_, target)| referred.binary_search(target).is_err());
        for (member, target) in after.chain(reads) {
            let is_ignored = draft.ignored.contains(&(member, cx.plan[target].resource.type_name));
            if !is_ignored && cx.carrier(target) != group {
                order.wish(member, group, target, &mut wishes);
            }
        }
    }
    let granted = grant(cx, &mut needs, wishes)?;
    let name = |to: &usize| declared[*to].logical_id;
    Ok(granted
        .iter()
        .enumerate()
        .map(|(from, waits)| simplified(waits, &needs[from], &needs).iter().map(name).collect())
        .collect())
}

struct Order<'a, 'o> {
    cx: &'o Model<'a, 'o>,
    declared: &'o [&'o Declared<'a>],
    positions: &'o FxHashMap<&'a str, usize>,
    /// For each instance, the resources that its rule made.
    made_by: Vec<Positions>,
    /// For instances that are not in the template, those in it that they come after.
    through: FxHashMap<InstanceId, Vec<InstanceId>>,
}

impl Order<'_, '_> {
    /// The resources that must exist before an instance counts as made.
    fn resources_of(&self, id: InstanceId) -> impl Iterator<Item = usize> {
        let parents = self.cx[id]
            .parents
            .iter()
            .filter_map(|parent| self.positions.get(self.cx[*parent].logical_id).copied());
        self.made_by[id.0].iter().copied().chain(parents)
    }

    fn wish(&mut self, member: InstanceId, group: InstanceId, target: InstanceId, wishes: &mut Vec<Wish>) {
        let cx = self.cx;
        if !cx.is_live(target) {
            self.trace_through(target);
        }
        let rank = if member == group { Rank::Terraform } else { Rank::Fold };
        // The other resources of an instance refer to its main one, so only that needs to wait.
        let waiting =
            self.made_by[group.0].iter().take(if cx[group].declares().is_some() { 1 } else { usize::MAX });
        for &from in waiting {
            for &target in self.through.get(&target).map_or(std::slice::from_ref(&target), Vec::as_slice) {
                let is_main_or_awaited = |to: &usize| {
                    self.declared[*to].part.is_empty()
                        || self.declared[*to].is_awaited
                        || cx[target].declares().is_none()
                };
                let resources = self
                    .resources_of(target)
                    .filter(is_main_or_awaited)
                    .filter(|_| cx.carrier(target) != group);
                wishes.extend(resources.map(|to| Wish { rank, from, to }));
            }
        }
    }

    /// Finds what is in the template behind an instance that is not, with no recursion: a chain may be long.
    fn trace_through(&mut self, first: InstanceId) {
        let mut pending = vec![(first, None::<Vec<InstanceId>>)];
        while let Some((id, dependencies)) = pending.pop() {
            if let Some(dependencies) = dependencies {
                let behind = |it: &InstanceId| self.through.get(it).map_or_else(|| vec![*it], Vec::clone);
                let mut live: Vec<_> = dependencies.iter().flat_map(behind).collect();
                live.sort_unstable();
                live.dedup();
                self.through.insert(id, live);
            } else if !self.cx.is_live(id) && !self.through.contains_key(&id) {
                self.through.insert(id, Vec::new());
                let dependencies = placement::dependencies(self.cx, id);
                let earlier = dependencies.iter().map(|it| (*it, None)).collect::<Vec<_>>();
                pending.push((id, Some(dependencies)));
                pending.extend(earlier);
            }
        }
    }
}

/// Adds to `needs` each wish that closes no cycle, and returns those wishes for each resource.
fn grant(
    cx: &Model<'_, '_>,
    needs: &mut [Positions],
    mut wishes: Vec<Wish>,
) -> Result<Vec<Positions>, Error> {
    for list in needs.iter_mut() {
        list.sort_unstable();
        list.dedup();
    }
    wishes.retain(|wish| wish.from != wish.to && needs[wish.from].binary_search(&wish.to).is_err());
    wishes.sort_unstable();
    let mut granted = vec![Positions::new(); needs.len()];
    if wishes.is_empty() {
        return Ok(granted);
    }
    let certain = needs.iter().enumerate().flat_map(|(from, list)| list.iter().map(move |to| (from, *to)));
    let component = components(needs.len(), certain.chain(wishes.iter().map(|wish| (wish.from, wish.to))));
    let mut seen = FxHashSet::with_capacity_and_hasher(wishes.len(), FxBuildHasher);
    for Wish { from, to, .. } in wishes.into_iter().filter(|wish| seen.insert((wish.from, wish.to))) {
        cx.cancel.check()?;
        if component[from] != component[to] || !reaches(needs, &component, to, from) {
            needs[from].push(to);
            granted[from].push(to);
        }
    }
    Ok(granted)
}

fn reaches(needs: &[Positions], component: &[usize], start: usize, goal: usize) -> bool {
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(node) = pending.pop() {
        if node == goal {
            return true;
        }
        pending.extend(
            needs[node].iter().filter(|next| component[**next] == component[start] && seen.insert(**next)),
        );
    }
    false
}

/// The waits that no other direct dependency already has. With no cycles, leaving those out keeps the order.
fn simplified(waits: &[usize], direct: &[usize], needs: &[Positions]) -> Vec<usize> {
    let mut waits = waits.to_vec();
    if !waits.is_empty() {
        let implied: FxHashSet<_> =
            direct.iter().flat_map(|other| needs[*other].iter().take(MOST_TO_SIMPLIFY)).collect();
        waits.retain(|to| !implied.contains(to));
        waits.sort_unstable();
    }
    waits
}
