//! Restores the order that Terraform has and that no intrinsic shows.
//!
//! Drafts go in. Out come the references, which have no cycle, and the waits that rules and
//! Terraform's graph propose. To wait for an instance is to wait for all that it became.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::address::Subject;
use crate::graph::Positions;
use crate::map::draft::Draft;
use crate::map::lower::EdgeKind;
use crate::map::model::Model;
use crate::map::order::declared::Declared;
use crate::map::placement;
use crate::report::Error;
use crate::resolve::check_wait_count;
use crate::value::InstanceId;

pub(super) struct TerraformOrder {
    /// For each resource, those that it refers to, sorted.
    pub(super) references: Vec<Positions>,
    /// Sorted. None is a reference too.
    pub(super) waits: Vec<Wait>,
    /// A resource, and another part of an instance that it refers to.
    pub(super) parts: Vec<(usize, usize)>,
}

/// A resource should wait for another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Wait {
    pub(super) origin: Origin,
    pub(super) from: usize,
    pub(super) to: usize,
    /// The instance that asks for it, which may be a fold.
    pub(super) member: InstanceId,
}

/// Where waits conflict, the earlier of these wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Rule,
    /// The resource's own `depends_on`.
    Written,
    Terraform,
    /// It is a fold's, which makes its parent wait for more than it did in Terraform.
    Fold,
}

pub(super) fn find<'a>(
    model: &Model<'a, '_>,
    drafts: &[Option<Box<Draft<'a>>>],
    declared: &Declared<'a, '_>,
) -> Result<TerraformOrder, Error> {
    let references = vec![Positions::new(); declared.resources.len()];
    let found = TerraformOrder { references, waits: Vec::new(), parts: Vec::new() };
    let location = |id| model.location(model.carrier(id));
    let predicted = model.predicted.iter().map(|&(reader, _, target)| (reader, target));
    let named_across =
        predicted.filter(|(reader, target)| location(*reader) != location(*target)).collect();
    let mut search = Search { model, declared, found, named_across, through: FxHashMap::default() };
    for (position, draft) in drafts.iter().enumerate() {
        let Some(draft) = draft.as_deref() else { continue };
        model.budget.check()?;
        search.add_edges(InstanceId(position), draft);
        search.add_order_of_parts(draft);
        search.add_terraform_order(InstanceId(position), draft);
        let address = model.plan[InstanceId(position)].address;
        check_wait_count(search.found.waits.len(), address, model.budget)?;
    }
    let TerraformOrder { mut references, mut waits, mut parts } = search.found;
    for list in &mut references {
        list.sort_unstable();
        list.dedup();
    }
    waits.retain(|it| it.from != it.to && references[it.from].binary_search(&it.to).is_err());
    waits.sort_unstable();
    waits.dedup();
    parts.sort_unstable();
    parts.dedup();
    Ok(TerraformOrder { references, waits, parts })
}

struct Search<'a, 'o> {
    model: &'o Model<'a, 'o>,
    declared: &'o Declared<'a, 'o>,
    found: TerraformOrder,
    /// Readers, and what they name in another stack without needing it.
    named_across: FxHashSet<(InstanceId, InstanceId)>,
    /// For instances that are not in the template, those in it that they come after.
    through: FxHashMap<InstanceId, Vec<InstanceId>>,
}

impl Search<'_, '_> {
    /// Finds the references. An `await` line, and a part that all readers await, are waits.
    fn add_edges(&mut self, group: InstanceId, draft: &Draft<'_>) {
        let declared = self.declared;
        for edge in &draft.effects.edges {
            let Some(&from) = declared.positions.get(edge.from) else { continue };
            let by_rule = |to| Wait { origin: Origin::Rule, from, to, member: edge.place.member };
            if matches!(edge.kind, EdgeKind::Await { .. }) {
                self.found
                    .waits
                    .extend(resources_of(self.model, declared, edge.target).map(by_rule));
                continue;
            }
            if !edge.orders() {
                continue;
            }
            let Some(&to) = declared.positions.get(edge.to) else { continue };
            self.found.references[from].push(to);
            if edge.target == group {
                continue;
            }
            for &part in declared.made_by[edge.target.0].iter().filter(|part| **part != to) {
                if declared.resources[part].is_awaited {
                    self.found.waits.push(by_rule(part));
                } else {
                    self.found.parts.push((from, part));
                }
            }
        }
    }

    /// A rule's `after` lines.
    fn add_order_of_parts(&mut self, draft: &Draft<'_>) {
        let declared = self.declared;
        for resource in draft.resources.iter().filter(|it| !it.after.is_empty()) {
            let Some(&from) = declared.positions.get(resource.logical_id) else { continue };
            let member = resource.place.member;
            for &to in &declared.made_by[member.0] {
                if declared.resources[to].part.is_some_and(|part| resource.after.contains(&part)) {
                    self.found.waits.push(Wait { origin: Origin::Rule, from, to, member });
                }
            }
        }
    }

    /// `depends_on`, and what was read with no intrinsic to show for it.
    fn add_terraform_order(&mut self, group: InstanceId, draft: &Draft<'_>) {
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
                self.add_dependency(member, group, target);
            }
        }
    }

    fn add_dependency(&mut self, member: InstanceId, group: InstanceId, target: InstanceId) {
        let (model, declared) = (self.model, self.declared);
        if !model.is_live(target) {
            self.trace_through(target);
        }
        let origin = if is_in_depends_on(model, member, target) {
            Origin::Written
        } else if member == group {
            Origin::Terraform
        } else {
            Origin::Fold
        };
        // The other resources of an instance refer to its main one, so only that needs to wait.
        let made = &declared.made_by[group.0];
        let waiting =
            made.iter().take(if model[group].declares().is_some() { 1 } else { made.len() });
        let targets =
            self.through.get(&target).map_or(std::slice::from_ref(&target), Vec::as_slice);
        let is_awaited = |target: &&InstanceId| {
            let is_only_named = self.named_across.contains(&(member, **target));
            model.carrier(**target) != group && (origin == Origin::Written || !is_only_named)
        };
        for &from in waiting {
            for &target in targets.iter().filter(is_awaited) {
                let resources = resources_of(model, declared, target);
                self.found.waits.extend(resources.map(|to| Wait { origin, from, to, member }));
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

/// The resources that must exist before an instance counts as made.
fn resources_of(
    model: &Model<'_, '_>,
    declared: &Declared<'_, '_>,
    id: InstanceId,
) -> impl Iterator<Item = usize> {
    let position = |parent: &InstanceId| declared.positions.get(model[*parent].logical_id).copied();
    declared.made_by[id.0].iter().copied().chain(model[id].parents.iter().filter_map(position))
}

/// Whether an instance's own `depends_on` names the target's block.
fn is_in_depends_on(model: &Model<'_, '_>, id: InstanceId, target: InstanceId) -> bool {
    let (plan, block) = (model.plan, Subject::Resource(model.plan[target].resource));
    plan[id].module == plan[target].module
        && plan.config(id).is_some_and(|it| it.depends_on.iter().any(|it| it.subject == block))
}
