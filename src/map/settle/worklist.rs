//! The drafts that stand, and the instances that must be drafted again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use crate::map::draft::Draft;
use crate::map::model::Model;
use crate::value::InstanceId;

/// By `InstanceId`: the draft of each instance that is declared.
pub(crate) type Drafts<'a> = Vec<Option<Box<Draft<'a>>>>;

pub(super) struct Worklist<'a, 'p, 'm> {
    pub(super) model: &'m mut Model<'a, 'p>,
    pub(super) drafts: Drafts<'a>,
    /// What is skipped stays in force, and what is read has a real value.
    pub(super) resources_exist: bool,
    /// Those with fewest folds come first, so that a large one is not drafted anew for each step
    /// of a cascade.
    queue: BinaryHeap<Reverse<(usize, InstanceId)>>,
    is_queued: Vec<bool>,
    /// For each instance, those whose drafts read it.
    readers: Vec<SmallVec<[InstanceId; 2]>>,
}

impl<'a, 'p, 'm> Worklist<'a, 'p, 'm> {
    pub(super) fn new(model: &'m mut Model<'a, 'p>, resources_exist: bool) -> Self {
        let count = model.plan.instance_count();
        Self {
            model,
            drafts: std::iter::repeat_with(|| None).take(count).collect(),
            resources_exist,
            queue: BinaryHeap::new(),
            is_queued: vec![false; count],
            readers: vec![SmallVec::new(); count],
        }
    }

    /// The next instance to draft.
    pub(super) fn next(&mut self) -> Option<InstanceId> {
        loop {
            let Reverse((_, id)) = self.queue.pop()?;
            self.is_queued[id.0] = false;
            if self.model.is_live(id) {
                return Some(id);
            }
        }
    }

    /// Keeps a draft until something that it read changes.
    pub(super) fn keep(&mut self, id: InstanceId, draft: Draft<'a>) {
        for (_, read) in &draft.effects.reads {
            if self.readers[read.0].last() != Some(&id) {
                self.readers[read.0].push(id);
            }
        }
        self.drafts[id.0] = Some(Box::new(draft));
    }

    /// Queues the drafts that hold an instance.
    pub(super) fn redraft(&mut self, id: InstanceId) {
        let model = &*self.model;
        let parents = model[id].parents.as_slice();
        for &group in if parents.is_empty() { std::slice::from_ref(&id) } else { parents } {
            self.drafts[group.0] = None;
            if model.is_live(group) && !std::mem::replace(&mut self.is_queued[group.0], true) {
                self.queue.push(Reverse((model[group].folds.len(), group)));
            }
        }
    }

    pub(super) fn redraft_readers(&mut self, id: InstanceId) {
        std::mem::take(&mut self.readers[id.0]).into_iter().for_each(|reader| self.redraft(reader));
    }
}
