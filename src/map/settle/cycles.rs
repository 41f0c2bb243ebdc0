//! Breaks the cycles that folding makes. Terraform's own graph has none.

use std::collections::BTreeMap;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::graph::components;
use crate::map::gap::{Gap, Loss};
use crate::map::lower::{Edge, EdgeKind};
use crate::map::model::Model;
use crate::map::select;
use crate::map::settle::{Settling, holds_guard};
use crate::report::LossReason;
use crate::value::InstanceId;

impl<'a> Settling<'a, '_, '_> {
    /// Takes one step against each cycle, and against each reference to a resource that was not
    /// made. Returns whether there was any.
    pub(super) fn break_cycles(&mut self) -> bool {
        let drafts = || self.drafts.iter().flatten();
        let mut nodes = FxHashMap::with_capacity_and_hasher(self.drafts.len(), FxBuildHasher);
        let mut count = 0;
        for declared in drafts().flat_map(|it| &it.resources) {
            nodes.insert(declared.logical_id, count);
            count += 1;
        }
        let (mut edges, mut dangling) = (Vec::new(), Vec::new());
        for edge in drafts().flat_map(|draft| &draft.effects.edges) {
            // A rule's wish to wait counts only where it may not be dropped: in a fold, which moves an argument earlier.
            let is_wish = edge.kind == EdgeKind::Await { may_drop: true };
            match nodes.get(edge.from).zip(nodes.get(edge.to)) {
                Some((&from, &to)) if from != to && !is_wish => edges.push((from, to, edge)),
                None if !matches!(edge.kind, EdgeKind::Await { .. }) => dangling.push(*edge),
                _ => {}
            }
        }
        let component_of = components(count, edges.iter().map(|&(from, to, _)| (from, to)));
        let mut cycles = BTreeMap::<usize, Vec<Edge<'a>>>::new();
        for (from, _, edge) in
            edges.into_iter().filter(|(from, to, _)| component_of[*from] == component_of[*to])
        {
            cycles.entry(component_of[from]).or_default().push(*edge);
        }
        let found_any = !cycles.is_empty() || !dangling.is_empty();
        for edge in dangling {
            let detail = format!(
                "it reads a part of {} that the template does not have",
                self.cx.plan[edge.target].address
            );
            self.give_up_edge(edge, Gap::inexpressible(detail));
        }
        for cycle in cycles.into_values() {
            // Under import a real value breaks any cycle, and keeps each fold where it is.
            let is_broken = self.cx.is_importing() && self.predict(&cycle);
            if !is_broken && !self.refold(&cycle) && !self.predict(&cycle) {
                self.cut(&cycle);
            }
        }
        found_any
    }

    fn is_folded(&self, edge: &Edge<'a>) -> bool {
        !self.cx[edge.place.member].parents.is_empty()
    }

    /// Gives folds on the cycle their next rule, such as an attachment's into the policy and not the role.
    fn refold(&mut self, cycle: &[Edge<'a>]) -> bool {
        let mut folds: Vec<_> =
            cycle.iter().filter(|edge| self.is_folded(edge)).map(|edge| edge.place.member).collect();
        folds.dedup();
        let mut refolded = false;
        for id in folds {
            let next = self.cx[id].rule.map_or(usize::MAX, |(position, _)| position + 1);
            let Ok(choice) = select::choose(self.cx, id, next) else { continue };
            if choice.parents != self.cx[id].parents
                && choice.parents.iter().all(|parent| self.cx.is_live(*parent))
            {
                self.redraft(id);
                select::adopt(self.cx, id, choice);
                self.redraft(id);
                self.redraft_readers(id);
                refolded = true;
            }
        }
        refolded
    }

    /// Names a resource by prediction where AWS does not check that it exists. A fold made its parent
    /// wait for more than it did in Terraform, so references to that parent are the first to go.
    fn predict(&mut self, cycle: &[Edge<'a>]) -> bool {
        let cx = &*self.cx;
        let key = |edge: &Edge<'a>| (edge.place.member, edge.place.argument, edge.target);
        let is_predictable = |edge: &Edge<'a>| matches!(edge.kind, EdgeKind::Value { loose: Some(path) } if cx.prediction(edge.target, path).is_some());
        // A prediction holds for a whole argument, so every reference in it must allow one.
        let unfit: FxHashSet<_> = cycle.iter().filter(|edge| !is_predictable(edge)).map(key).collect();
        let mut candidates: Vec<_> = cycle
            .iter()
            .filter(|edge| !unfit.contains(&key(edge)) && !cx.predicted.contains(&key(edge)))
            .collect();
        let parents: FxHashSet<_> =
            cycle.iter().filter(|edge| self.is_folded(edge)).map(|edge| edge.from).collect();
        if candidates.iter().any(|edge| parents.contains(edge.to)) {
            candidates.retain(|edge| parents.contains(edge.to));
        }
        let keys: Vec<_> = candidates.into_iter().map(key).collect();
        for &key in &keys {
            self.cx.predicted.insert(key);
            self.redraft(key.0);
        }
        !keys.is_empty()
    }

    /// Gives up one argument on the cycle: a folded one, and no guard, if there is such.
    fn cut(&mut self, cycle: &[Edge<'a>]) {
        let cx = &*self.cx;
        let cost = |edge: &&Edge<'a>| {
            let id = edge.place.member;
            (
                cx[id].body.get(edge.place.argument).is_some_and(|field| holds_guard(cx, id, field)),
                !self.is_folded(edge),
            )
        };
        if let Some(&edge) = cycle.iter().min_by_key(cost) {
            self.give_up_edge(edge, cycle_gap(cx, edge.target));
        }
    }

    fn give_up_edge(&mut self, edge: Edge<'a>, gap: Gap) {
        if self.cx.is_live(edge.place.member) {
            self.give_up(Loss { place: edge.place, gap });
        }
    }
}

fn cycle_gap(cx: &Model<'_, '_>, target: InstanceId) -> Gap {
    let address = cx.plan[target].address;
    Gap::new(
        LossReason::Cycle,
        format!(
            "it refers to {address}, which in CloudFormation would have to be made after it; fixed names may break the cycle"
        ),
    )
}
