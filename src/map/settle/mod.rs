//! Decides what is in the template.
//!
//! Whether a resource can be declared depends on what it refers to, and the reverse. So drafts are
//! made until none fails, none is a duplicate and none is on a cycle, and every wait that can be
//! kept is. Each round gives something up or stands something in for good, so the rounds end.

mod cascade;
mod crossings;
mod custom;
mod cycles;
mod failures;
mod import_stacks;
mod operation;
mod predictions;
mod waits;
mod worklist;

use bump_scope::Bump;

use self::failures::StandIns;
use self::operation::Operation;
pub(crate) use self::operation::{Create, Import};
pub(crate) use self::worklist::Drafts;
use self::worklist::Worklist;
use crate::map::draft;
use crate::map::model::Model;
use crate::report::{Error, LossReason};
use crate::request::Stacks;

pub(super) fn settle<'a, O: Operation>(model: &mut Model<'a, '_>) -> Result<Drafts<'a>, Error> {
    let plan = model.plan;
    let mut work = Worklist::new(model, O::RESOURCES_EXIST);
    for (id, _) in plan.managed() {
        if work.model.is_live(id) {
            work.redraft(id);
        } else {
            cascade::spread(&mut work, id);
        }
    }
    let mut stand_ins = StandIns::default();
    loop {
        draft_queued::<O>(&mut work, &mut stand_ins)?;
        work.model.budget.check()?;
        let duplicates = O::duplicates(work.model, &work.drafts);
        if duplicates.is_empty()
            && !cycles::break_cycles(&mut work)
            && !separate_stacks(&mut work)
            && waits::settle_order(&mut work)?
        {
            predictions::warn_of_patterns(&mut work);
            custom::advise(work.model, &mut work.drafts);
            return Ok(work.drafts);
        }
        for (id, skip) in duplicates {
            cascade::skip(&mut work, id, skip);
        }
    }
}

/// Ends the references between stacks that need not be. Returns whether there were any.
fn separate_stacks(work: &mut Worklist<'_, '_, '_>) -> bool {
    match work.model.options.stacks {
        Stacks::One => false,
        Stacks::All if work.resources_exist => import_stacks::separate(work),
        Stacks::All => crossings::predict_names(work),
    }
}

fn draft_queued<'a, O: Operation>(
    work: &mut Worklist<'a, '_, '_>,
    stand_ins: &mut StandIns<'a>,
) -> Result<(), Error> {
    // Holds what one draft needs only while it is made, so that each uses the same warm memory.
    let mut scratch = Bump::new();
    while let Some(id) = work.next() {
        work.model.budget.check()?;
        scratch.reset();
        let mut draft = work.model.read(|view| {
            let mut draft = draft::draft(view, &scratch, id);
            if draft.failures.is_empty() {
                O::complete(view, &mut draft);
            }
            draft
        });
        work.model.budget.so_far()?;
        if draft.failures.is_empty() {
            work.keep(id, draft);
            continue;
        }
        draft.failures.dedup_by_key(|failure| failure.place);
        // A fold that reads its own parent can do so as a custom resource.
        let on_cycle = draft.failures.iter().filter(|it| it.gap.reason == LossReason::Cycle);
        let folds: Vec<_> = on_cycle.map(|failure| failure.place.member).collect();
        if !custom::unfold(work, &folds) {
            for failure in draft.failures {
                failures::resolve(work, stand_ins, failure);
            }
        }
        work.redraft(id);
    }
    Ok(())
}
