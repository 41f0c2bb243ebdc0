//! Decides what is in the template. Whether a resource can be declared depends on what it refers to,
//! and the reverse, so drafts are made until none fails and none is on a cycle.

mod cycles;
mod twins;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bumpalo::Bump;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::context::Context;
use super::draft::{self, Draft, Failure, Severity};
use super::formula::Reading;
use super::gap::{Gap, Loss, Place, Skip, Step};
use super::scope::{self, Scope};
use super::{import, overrides, select};
use crate::catalog::rule::{Action, Mark};
use crate::catalog::{convention, flattened};
use crate::report::{Error, LossReason, ParameterReason, SkipReason};
use crate::request::OnUnresolved;
use crate::resolve::{Content, Field, Origin};
use crate::template::{Parameter, ParameterKind};
use crate::value::{InstanceId, Kind, Value};

/// By `InstanceId`: the draft of each instance that is declared.
pub(super) type Drafts<'a> = Vec<Option<Box<Draft<'a>>>>;

pub(super) fn settle<'a>(cx: &mut Context<'a, '_>) -> Result<Drafts<'a>, Error> {
    let count = cx.plan.instance_count();
    let mut settling = Settling {
        cx,
        drafts: std::iter::repeat_with(|| None).take(count).collect(),
        queue: BinaryHeap::new(),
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
    cx: &'s mut Context<'a, 'p>,
    drafts: Drafts<'a>,
    /// Those with fewest folds come first, so that a large one is not drafted anew for each step of a cascade.
    queue: BinaryHeap<Reverse<(usize, InstanceId)>>,
    is_queued: Vec<bool>,
    /// For each instance, those whose drafts read it.
    readers: Vec<SmallVec<[InstanceId; 2]>>,
    /// The places where something stands in for a value, and why that was needed.
    filled: FxHashMap<Place<'a>, Gap>,
    /// Holds what one draft needs only while it is made, so that each uses the same warm memory.
    scratch: Bump,
}

impl<'a> Settling<'a, '_, '_> {
    fn drain(&mut self) -> Result<(), Error> {
        while let Some(Reverse((_, id))) = self.queue.pop() {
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
                self.queue.push(Reverse((cx[group].folds.len(), group)));
            }
        }
    }

    fn redraft_readers(&mut self, id: InstanceId) {
        std::mem::take(&mut self.readers[id.0]).into_iter().for_each(|reader| self.redraft(reader));
    }

    /// Finds something to stand in for a value, or gives up its entry, its argument or its instance.
    fn pay(&mut self, Failure { place, gap, severity }: Failure<'a>) {
        let id = place.member;
        if !self.cx.is_live(id) {
            return;
        }
        if let Severity::Fatal(reason) = severity {
            return self.skip(id, Skip { reason, detail: gap.detail, cause: None });
        }
        let stand_in = self.stand_in(place, severity);
        if stand_in.is_some() || matches!(place.step, Step::Entry(_)) {
            self.cx[id].body = overrides::replaced(self.cx.arena, self.cx[id].body, &place.steps(), stand_in);
            if stand_in.is_some() {
                self.filled.insert(place, gap);
            } else {
                self.cx[id].add_loss(Loss { place, gap });
            }
            // A version is named after the body, so what reads one must be given its new name.
            self.redraft_readers(id);
            return self.redraft(id);
        }
        // A parameter that did not fit is not the cause, but an override that is wrong is.
        let gap =
            self.filled.get(&place).filter(|_| !gap.detail.contains("override")).cloned().unwrap_or(gap);
        self.give_up(Loss { place, gap });
    }

    fn stand_in(&self, place: Place<'a>, severity: Severity) -> Option<Value<'a>> {
        let cx = &*self.cx;
        if self.filled.contains_key(&place) || !matches!(place.step, Step::Field(_) | Step::Entry(_)) {
            return None;
        }
        cx.overrides.filling(cx.arena, cx.plan[place.member].address, place).or_else(|| {
            let Severity::Value { is_list } = severity else { return None };
            (cx.options.on_unresolved == OnUnresolved::Parameter).then(|| {
                let source = cx.source_of(place);
                let description = Some(
                    cx.arena.format(format_args!("The value of {source}, which could not be worked out")),
                );
                let (kind, symbol) = if is_list {
                    (ParameterKind::CommaDelimitedList, Kind::List)
                } else {
                    (ParameterKind::String, Kind::String)
                };
                cx.reference_to(
                    cx.request(
                        source,
                        ParameterReason::Unresolved,
                        Parameter { kind, description, ..Parameter::default() },
                    ),
                    symbol,
                )
            })
        })
    }

    /// Gives up a top-level argument, and with it the instance if it cannot do without.
    fn give_up(&mut self, loss: Loss<'a>) {
        let (cx, id, argument) = (&*self.cx, loss.place.member, loss.place.argument);
        let field = cx[id].body.get(argument);
        if field.is_some_and(|field| holds_guard(cx, id, field)) {
            return self.skip_for(&loss, "guards access or data");
        }
        if !argument.is_empty() && is_required(cx, id, argument) {
            return self.skip_for(&loss, "is required");
        }
        if argument.is_empty() || cx[id].dropped.contains(&argument) && self.drafts_alike(&loss) {
            // A required property is missing. If an argument has been given up, that is why.
            let earlier = std::iter::once(&id)
                .chain(&cx[id].folds)
                .flat_map(|it| &cx[*it].losses)
                .rfind(|it| !matches!(it.place.step, Step::Entry(_)));
            return match earlier.filter(|earlier| earlier.place.member == id).cloned() {
                Some(earlier) => self.skip_for(&earlier, "is required"),
                None => self.skip(
                    id,
                    Skip {
                        reason: SkipReason::UnresolvedRequired,
                        detail: format!("{}.", loss.gap.detail),
                        cause: None,
                    },
                ),
            };
        }
        if !cx[id].dropped.contains(&argument) {
            self.cx[id].dropped.push(argument);
            if self.cx[id].is_consulted.get() {
                self.redraft_readers(id);
            }
        }
        self.cx[id].add_loss(loss);
        self.redraft(id);
    }

    /// Whether this very place has been given up before, so that giving it up does not help.
    fn drafts_alike(&self, loss: &Loss<'a>) -> bool {
        self.cx[loss.place.member].losses.iter().filter(|earlier| earlier.place == loss.place).count() > 1
    }

    fn skip_for(&mut self, Loss { place, gap }: &Loss<'a>, because: &str) {
        let cx = &*self.cx;
        let cause = gap.cause.map(|cause| first_cause(cx, cause));
        let detail = format!(
            "`{place}` {because}, and cannot be carried: {}.{}",
            gap.detail,
            explain_cause(cx, gap.cause)
        );
        let reason =
            if cause.is_some() { SkipReason::ReferencesSkipped } else { SkipReason::UnresolvedRequired };
        self.skip(place.member, Skip { reason, detail, cause });
    }

    fn skip(&mut self, id: InstanceId, skip: Skip) {
        if self.cx[id].skip.is_none() {
            self.cx[id].skip = Some(skip);
            self.spread(id);
        }
    }

    /// Passes a skip on to folds and guarded parents, and queues all that read them. Folds have no
    /// folds, so the recursion goes between parents and folds only as far as they share members.
    fn spread(&mut self, first: InstanceId) {
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            self.redraft(id);
            self.redraft_readers(id);
            let cx = &*self.cx;
            let address = cx.plan[id].address;
            // Under import, a guard that is skipped stays in force.
            let is_guard = !cx.is_importing()
                && is_given_up(cx, id)
                && !cx[id].parents.is_empty()
                && cx[id].rule.is_some_and(|(_, rule)| select::is_guard_fold(cx, id, rule));
            let (affected, reason, what) = if is_guard {
                (
                    cx[id].parents.clone(),
                    SkipReason::ReferencesSkipped,
                    format!("Its guard {address} is skipped, and it is not emitted without."),
                )
            } else {
                let reason = cx[id].skip.as_ref().map(|skip| skip.reason).filter(|_| !is_given_up(cx, id));
                (
                    cx[id].folds.clone(),
                    reason.unwrap_or(SkipReason::FoldTargetMissing),
                    format!("It is a part of {address}, which is skipped."),
                )
            };
            if affected.is_empty() {
                continue;
            }
            let skip = Skip {
                reason,
                detail: what + &explain_cause(cx, Some(id)),
                cause: Some(first_cause(cx, id)),
            };
            for other in affected {
                if self.cx[other].skip.is_none() {
                    self.cx[other].skip = Some(skip.clone());
                    pending.push(other);
                }
            }
        }
    }
}

fn first_cause(cx: &Context<'_, '_>, id: InstanceId) -> InstanceId {
    cx[id].skip.as_ref().and_then(|skip| skip.cause).unwrap_or(id)
}

/// A sentence on the first cause of a cascade, with a space before it.
pub(super) fn explain_cause(cx: &Context<'_, '_>, skipped: Option<InstanceId>) -> String {
    let first = skipped.map(|id| first_cause(cx, id));
    let described = first.and_then(|id| {
        Some(format!(" The first cause is {}: {}", cx.plan[id].address, cx[id].skip.as_ref()?.detail))
    });
    described.unwrap_or_default()
}

/// Whether an instance is skipped because it cannot be converted, and not because it belongs elsewhere.
pub(super) fn is_given_up(cx: &Context<'_, '_>, id: InstanceId) -> bool {
    cx[id].skip.as_ref().is_some_and(|skip| {
        !matches!(
            skip.reason,
            SkipReason::OtherRegion
                | SkipReason::OtherAccount
                | SkipReason::NotTargeted
                | SkipReason::NotImportable
        )
    })
}

/// Whether a field, or one inside it, is a guard that is switched on.
pub(super) fn holds_guard(cx: &Context<'_, '_>, id: InstanceId, field: &Field<'_>) -> bool {
    let is_guard = scope::is_on(field) && cx[id].entry.is_some_and(|entry| entry.is_guard(field.name));
    let inner = |blocks: &[crate::resolve::Block<'_>]| {
        blocks
            .iter()
            .flat_map(|block| block.fields)
            .any(|inner| inner.origin == Origin::Written && holds_guard(cx, id, inner))
    };
    is_guard
        || match field.content {
            Content::Blocks(blocks) => inner(blocks),
            // Blocks that are wholly unknown may hold any of their arguments.
            Content::Value(Value::Unknown(_)) => {
                cx[id].entry.is_some_and(|entry| entry.may_hold_guard(field.name))
            }
            Content::Value(_) => false,
        }
}

fn is_required(cx: &Context<'_, '_>, id: InstanceId, argument: &str) -> bool {
    let scope = Scope::of(cx, id);
    let stated =
        cx[id].rule.iter().flat_map(|(_, rule)| flattened(&rule.lines)).find_map(|line| match &line.action {
            Action::Mark { mark: mark @ (Mark::Required | Mark::Optional), arguments }
                if arguments.contains(&argument) =>
            {
                Reading::new(cx, &scope).holds(&line.when).unwrap_or(true).then_some(*mark == Mark::Required)
            }
            _ => None,
        });
    let by_schema =
        || cx[id].entry.and_then(|entry| entry.schema?.get(argument)).is_some_and(|it| it.required);
    // A fold that has lost all that it says is not carried at all.
    let is_all_of_a_fold = || {
        let is_key = |name| matches!(cx[id].rule, Some((_, rule)) if matches!(&rule.head, crate::catalog::rule::Head::Fold { on, .. } if on.iter().any(|pair| pair.mine == name)));
        let mut said = cx[id]
            .body
            .fields
            .iter()
            .filter(|it| it.origin == Origin::Written && scope::is_set(it) && !is_key(it.name));
        !cx[id].parents.is_empty() && said.all(|it| it.name == argument || cx[id].dropped.contains(&it.name))
    };
    stated.unwrap_or_else(|| by_schema() || convention::is_required(argument)) || is_all_of_a_fold()
}

pub(super) fn cycle_gap(cx: &Context<'_, '_>, target: InstanceId) -> Gap {
    let address = cx.plan[target].address;
    Gap::new(
        LossReason::Cycle,
        format!(
            "it refers to {address}, which in CloudFormation would have to be made after it; fixed names may break the cycle"
        ),
    )
}
