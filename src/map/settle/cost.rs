//! What a value that cannot be carried costs: nothing, an entry, an argument or its instance.

use crate::catalog::rule::{Action, Mark};
use crate::catalog::{convention, flattened};
use crate::map::draft::{Failure, Severity};
use crate::map::formula::Reading;
use crate::map::gap::{Loss, Place, Skip, Step};
use crate::map::model::Model;
use crate::map::overrides;
use crate::map::scope;
use crate::map::scope::Scope;
use crate::map::settle::Settling;
use crate::map::settle::cascade::{explain_cause, first_cause};
use crate::report::{ParameterReason, SkipReason};
use crate::request::OnUnresolved;
use crate::resolve::{Content, Field, Origin};
use crate::template::{Parameter, ParameterKind};
use crate::value::{InstanceId, Kind, Value};

impl<'a> Settling<'a, '_, '_> {
    /// Finds something to stand in for a value, or gives up its entry, its argument or its instance.
    pub(super) fn pay(&mut self, Failure { place, gap, severity }: Failure<'a>) {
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
    pub(super) fn give_up(&mut self, loss: Loss<'a>) {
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
}

/// Whether a field, or one inside it, is a guard that is switched on.
pub(crate) fn holds_guard(cx: &Model<'_, '_>, id: InstanceId, field: &Field<'_>) -> bool {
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

fn is_required(cx: &Model<'_, '_>, id: InstanceId, argument: &str) -> bool {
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
