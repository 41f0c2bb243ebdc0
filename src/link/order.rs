//! Restores, as `DependsOn`, the order that Terraform has and that no intrinsic shows.
//!
//! Intrinsics give the references, which have no cycle. Rules and Terraform's graph then propose
//! waits, and each is kept unless it would close a cycle or another dependency implies it.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::graph::{Positions, components};
use crate::map::draft::{Draft, DraftResource};
use crate::map::lower::EdgeKind;
use crate::map::model::Model;
use crate::map::placement;
use crate::map::settle::Drafts;
use crate::report::Error;
use crate::value::InstanceId;

/// Past this many, a resource's dependencies are not searched for ones that others imply.
const MOST_TO_SIMPLIFY: usize = 64;

/// A resource should wait for another. Where waits conflict, that of lower rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wait {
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
    model: &Model<'a, '_>,
    drafts: &Drafts<'a>,
    declared: &[&DraftResource<'a>],
    positions: &FxHashMap<&'a str, usize>,
) -> Result<Vec<Vec<&'a str>>, Error> {
    let mut made_by = vec![Positions::new(); model.plan.instance_count()];
    for (position, resource) in declared.iter().enumerate() {
        made_by[resource.place.member.0].push(position);
    }
    let mut order = Order { model, declared, positions, made_by, through: FxHashMap::default() };
    let mut needs = vec![Positions::new(); declared.len()];
    let mut waits = Vec::new();
    for (position, draft) in drafts.iter().enumerate() {
        let Some(draft) = draft.as_deref() else { continue };
        model.cancel.check()?;
        order.add_edges(InstanceId(position), draft, &mut needs, &mut waits);
        order.add_order_of_parts(draft, &mut waits);
        order.add_terraform_order(InstanceId(position), draft, &mut waits);
    }
    let kept = keep_acyclic(model, &mut needs, waits)?;
    let names = |(from, waits): (usize, &Positions)| {
        simplified(waits, &needs[from], &needs).iter().map(|to| declared[*to].logical_id).collect()
    };
    Ok(kept.iter().enumerate().map(names).collect())
}

struct Order<'a, 'o> {
    model: &'o Model<'a, 'o>,
    declared: &'o [&'o DraftResource<'a>],
    positions: &'o FxHashMap<&'a str, usize>,
    /// For each instance, the resources that its rule made.
    made_by: Vec<Positions>,
    /// For instances that are not in the template, those in it that they come after.
    through: FxHashMap<InstanceId, Vec<InstanceId>>,
}

impl Order<'_, '_> {
    /// References are needs. An `await` line, and a part that all readers await, are waits.
    fn add_edges(
        &self,
        group: InstanceId,
        draft: &Draft<'_>,
        needs: &mut [Positions],
        waits: &mut Vec<Wait>,
    ) {
        for edge in &draft.effects.edges {
            let Some(&from) = self.positions.get(edge.from) else { continue };
            let by_rule = |to| Wait { rank: Rank::Rule, from, to };
            if matches!(edge.kind, EdgeKind::Await { .. }) {
                waits.extend(self.resources_of(edge.target).map(by_rule));
                continue;
            }
            let Some(&to) = self.positions.get(edge.to) else { continue };
            needs[from].push(to);
            if edge.target != group {
                let parts = self.made_by[edge.target.0].iter().copied();
                waits.extend(parts.filter(|part| self.declared[*part].is_awaited).map(by_rule));
            }
        }
    }

    /// A rule's `after` lines.
    fn add_order_of_parts(&self, draft: &Draft<'_>, waits: &mut Vec<Wait>) {
        for resource in draft.resources.iter().filter(|it| !it.after.is_empty()) {
            let Some(&from) = self.positions.get(resource.logical_id) else { continue };
            for &to in &self.made_by[resource.place.member.0] {
                if self.declared[to].part.is_some_and(|part| resource.after.contains(&part)) {
                    waits.push(Wait { rank: Rank::Rule, from, to });
                }
            }
        }
    }

    /// `depends_on`, and what was read with no intrinsic to show for it.
    fn add_terraform_order(&mut self, group: InstanceId, draft: &Draft<'_>, waits: &mut Vec<Wait>) {
        let model = self.model;
        let members = std::iter::once(&group)
            .chain(&model[group].folds)
            .filter(|member| model.is_live(**member));
        let after = members
            .flat_map(|&member| model[member].after.iter().map(move |target| (member, *target)));
        let mut referred: SmallVec<[_; 8]> =
            draft.effects.edges.iter().map(|edge| edge.target).collect();
        referred.sort_unstable();
        let reads = draft
            .effects
            .reads
            .iter()
            .copied()
            .filter(|(_, target)| referred.binary_search(target).is_err());
        for (member, target) in after.chain(reads) {
            let is_ignored =
                draft.ignored.contains(&(member, model.plan[target].resource.type_name));
            if !is_ignored && model.carrier(target) != group {
                self.add_dependency(member, group, target, waits);
            }
        }
    }

    /// The resources that must exist before an instance counts as made.
    fn resources_of(&self, id: InstanceId) -> impl Iterator<Item = usize> {
        let parents = self.model[id]
            .parents
            .iter()
            .filter_map(|parent| self.positions.get(self.model[*parent].logical_id).copied());
        self.made_by[id.0].iter().copied().chain(parents)
    }

    fn add_dependency(
        &mut self,
        member: InstanceId,
        group: InstanceId,
        target: InstanceId,
        waits: &mut Vec<Wait>,
    ) {
        let model = self.model;
        if !model.is_live(target) {
            self.trace_through(target);
        }
        let rank = if member == group { Rank::Terraform } else { Rank::Fold };
        // The other resources of an instance refer to its main one, so only that needs to wait.
        let made = &self.made_by[group.0];
        let waiting =
            made.iter().take(if model[group].declares().is_some() { 1 } else { made.len() });
        for &from in waiting {
            for &target in
                self.through.get(&target).map_or(std::slice::from_ref(&target), Vec::as_slice)
            {
                let is_main_or_awaited = |to: &usize| {
                    self.declared[*to].part.is_none()
                        || self.declared[*to].is_awaited
                        || model[target].declares().is_none()
                };
                if model.carrier(target) != group {
                    let resources = self.resources_of(target).filter(is_main_or_awaited);
                    waits.extend(resources.map(|to| Wait { rank, from, to }));
                }
            }
        }
    }

    /// Finds what is in the template behind an instance that is not, with no recursion: a chain may
    /// be long.
    fn trace_through(&mut self, first: InstanceId) {
        let mut pending = vec![(first, None::<Vec<InstanceId>>)];
        while let Some((id, dependencies)) = pending.pop() {
            if let Some(dependencies) = dependencies {
                let behind =
                    |it: &InstanceId| self.through.get(it).map_or_else(|| vec![*it], Vec::clone);
                let mut live: Vec<_> = dependencies.iter().flat_map(behind).collect();
                live.sort_unstable();
                live.dedup();
                self.through.insert(id, live);
            } else if !self.model.is_live(id) && !self.through.contains_key(&id) {
                self.through.insert(id, Vec::new());
                let dependencies = placement::dependencies(self.model, id);
                let earlier = dependencies.iter().map(|it| (*it, None)).collect::<Vec<_>>();
                pending.push((id, Some(dependencies)));
                pending.extend(earlier);
            }
        }
    }
}

/// Adds to `needs` each wait that closes no cycle, and returns those waits for each resource.
fn keep_acyclic(
    model: &Model<'_, '_>,
    needs: &mut [Positions],
    mut waits: Vec<Wait>,
) -> Result<Vec<Positions>, Error> {
    for list in needs.iter_mut() {
        list.sort_unstable();
        list.dedup();
    }
    waits.retain(|wait| wait.from != wait.to && needs[wait.from].binary_search(&wait.to).is_err());
    waits.sort_unstable();
    let mut kept = vec![Positions::new(); needs.len()];
    if waits.is_empty() {
        return Ok(kept);
    }
    let certain =
        needs.iter().enumerate().flat_map(|(from, list)| list.iter().map(move |to| (from, *to)));
    let component =
        components(needs.len(), certain.chain(waits.iter().map(|wait| (wait.from, wait.to))));
    let mut seen = FxHashSet::with_capacity_and_hasher(waits.len(), FxBuildHasher);
    for Wait { from, to, .. } in waits.into_iter().filter(|wait| seen.insert((wait.from, wait.to)))
    {
        model.cancel.check()?;
        if component[from] != component[to] || !reaches(needs, &component, to, from) {
            needs[from].push(to);
            kept[from].push(to);
        }
    }
    Ok(kept)
}

fn reaches(needs: &[Positions], component: &[usize], start: usize, goal: usize) -> bool {
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(node) = pending.pop() {
        if node == goal {
            return true;
        }
        pending.extend(
            needs[node]
                .iter()
                .filter(|next| component[**next] == component[start] && seen.insert(**next)),
        );
    }
    false
}

/// The waits that no other direct dependency already has. With no cycles, leaving those out keeps
/// the order.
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
