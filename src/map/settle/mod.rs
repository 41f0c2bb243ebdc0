//! Decides what is in the template. Whether a resource can be declared depends on what it refers to,
//! and the reverse, so drafts are made until none fails and none is on a cycle.

mod cascade;
mod cost;
mod cycles;
mod twins;

use std::collections::BTreeSet;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use self::cascade::{explain_cause, is_given_up};
pub(crate) use self::cost::holds_guard;
use crate::map::draft;
use crate::map::draft::Draft;
use crate::map::gap::{Gap, Place};
use crate::map::import;
use crate::map::model::Model;
use crate::report::Error;
use crate::value::InstanceId;

/// By `InstanceId`: the draft of each instance that is declared.
pub(crate) type Drafts<'a> = Vec<Option<Box<Draft<'a>>>>;

pub(crate) fn settle<'a>(cx: &mut Model<'a, '_>) -> Result<Drafts<'a>, Error> {
    let count = cx.plan.instance_count();
    let mut settling = Settling {
        cx,
        drafts: std::iter::repeat_with(|| None).take(count).collect(),
        queue: BTreeSet::new(),
        is_queued: vec![false; count],
        readers: vec![SmallVec::new(); count],
        filled: FxHashMap::default(),
        scratch: Bump::new(),
    };
    let plan = settling.cx.plan;
    for (id, _) in plan.managed() {
        if settling.cx.is_live(id) { settling.redraft(id) } else { settling.spread(id) }
    }
    loop {
        settling.drain()?;
        if !settling.refuse_twins() && !settling.break_cycles() {
            return Ok(settling.drafts);
        }
    }
}

struct Settling<'a, 'p, 's> {
    cx: &'s mut Model<'a, 'p>,
    drafts: Drafts<'a>,
    /// Those with fewest folds come first, so that a large one is not drafted anew for each step of a cascade.
    queue: BTreeSet<(usize, InstanceId)>,
    is_queued: Vec<bool>,
    /// For each instance, those whose drafts read it.
    readers: Vec<SmallVec<[InstanceId; 2]>>,
    /// The places where something stands in for a value, and why that was needed.
    filled: FxHashMap<Place<'a>, Gap>,
    /// Holds what one draft needs only while it is made, so that each uses the same warm memory.
    scratch: Bump,
}

impl Settling<'_, '_, '_> {
    fn drain(&mut self) -> Result<(), Error> {
        while let Some((_, id)) = self.queue.pop_first() {
            self.cx.cancel.check()?;
            self.is_queued[id.0] = false;
            if !self.cx.is_live(id) {
                continue;
            }
            self.scratch.reset();
            let mut draft = draft::draft(self.cx, &self.scratch, id);
            if self.cx.is_importing() && draft.failures.is_empty() {
                import::identify(self.cx, &mut draft);
            }
            if draft.failures.is_empty() {
                for (_, read) in &draft.effects.reads {
                    if self.readers[read.0].last() != Some(&id) {
                        self.readers[read.0].push(id);
                    }
                }
                self.drafts[id.0] = Some(Box::new(draft));
            } else {
                draft.failures.dedup_by_key(|failure| failure.place);
                draft.failures.into_iter().for_each(|failure| self.pay(failure));
                self.redraft(id);
            }
        }
        Ok(())
    }

    /// Queues the drafts that hold an instance.
    fn redraft(&mut self, id: InstanceId) {
        let cx = &*self.cx;
        let parents = cx[id].parents.as_slice();
        for &group in if parents.is_empty() { std::slice::from_ref(&id) } else { parents } {
            self.drafts[group.0] = None;
            if cx.is_live(group) && !std::mem::replace(&mut self.is_queued[group.0], true) {
                self.queue.insert((cx[group].folds.len(), group));
            }
        }
    }

    fn redraft_readers(&mut self, id: InstanceId) {
        std::mem::take(&mut self.readers[id.0]).into_iter().for_each(|reader| self.redraft(reader));
    }
}
