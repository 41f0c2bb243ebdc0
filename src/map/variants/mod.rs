//! Drafts a resource whose shape an open variable decides.
//!
//! A rule takes a block or an argument as there or not. So a resource with a switched block is
//! drafted once for each outcome, and the drafts are joined with `Fn::If` where they differ. So is
//! one with an optional argument, unless leaving that out changes nothing but its own property.

pub(crate) mod attached;
pub(crate) mod bodies;

use bump_scope::Bump;

use crate::map::draft::{self, Draft};
use crate::map::lower::{Destination, Effects, Lowering};
use crate::map::model::Model;
use crate::map::model::gap::{Loss, Place, PlaceStep};
use crate::map::model::view::{Needed, View};
use crate::map::variants::bodies::{Outcomes, Undecided};
use crate::resolve::Block;
use crate::template::{Node, branches};
use crate::value::{InstanceId, Term, Value};

/// A resource is drafted under at most this many conditions at once, and this many times in all.
const MOST_SPLITS: usize = 7;
const MOST_DRAFTS: usize = 4096;
const REASON: &str = "it changes a resource in a way that no `Fn::If` can";

/// Whether a variable decides more of an instance or its folds than values.
pub(crate) fn has_any(model: &Model<'_, '_>, parent: InstanceId) -> bool {
    std::iter::once(&parent).chain(&model[parent].folds).any(|&id| {
        !model[id].switched_fields.is_empty()
            || !Undecided::of(&[model[id].body], &Outcomes::default()).arguments.is_empty()
    })
}

/// Pins all that decides more of an instance or its folds than values.
pub(crate) fn pin_all(view: &View<'_, '_>, parent: InstanceId) {
    let members = std::iter::once(&parent).chain(&view[parent].folds);
    let bodies: Vec<_> = members.map(|id| bodies::with_all_blocks(view, *id)).collect();
    let Undecided { blocks, arguments, .. } = Undecided::of(&bodies, &Outcomes::default());
    let lists = view.lifted.open.attached.values().filter(|list| list.parent == parent);
    for value in blocks.into_iter().chain(arguments).chain(lists.map(|list| list.members)) {
        view.pin_all(value, REASON, Needed::By(parent));
    }
}

/// The draft for every outcome, without some folds. `None`, and a pin, if there is no such draft.
/// It may have no loss but those of `settled`.
pub(crate) fn draft<'a>(
    model: &mut Model<'a, '_>,
    parent: InstanceId,
    absent: &[InstanceId],
    settled: &[Loss<'a>],
) -> Option<Draft<'a>> {
    let all = std::iter::once(parent).chain(model[parent].folds.iter().copied());
    let members: Vec<_> = all.filter(|id| model.is_live(*id) && !absent.contains(id)).collect();
    let planned: Vec<_> = members.iter().map(|id| model[*id].body).collect();
    let bodies = members.iter().map(|id| bodies::with_all_blocks(model, *id)).collect();
    let mut search =
        Search { model, parent, absent, settled, members: &members, bodies, drafts: 0 };
    let found = search.explore(&Outcomes::default(), 0);
    for (id, body) in members.iter().zip(planned) {
        model[*id].body = body;
    }
    match found {
        Ok(draft) => Some(draft),
        Err(Blamed(condition)) => {
            let condition = condition.unwrap_or(Value::NULL);
            model.read(|view| view.pin_all(condition, REASON, Needed::By(parent)));
            None
        }
    }
}

/// The condition for one of whose outcomes there is no draft, once that is known.
struct Blamed<'a>(Option<Value<'a>>);

struct Search<'a, 'p, 's> {
    model: &'s mut Model<'a, 'p>,
    parent: InstanceId,
    absent: &'s [InstanceId],
    settled: &'s [Loss<'a>],
    /// The parent and its folds, and the body of each with all its blocks.
    members: &'s [InstanceId],
    bodies: Vec<Block<'a>>,
    drafts: usize,
}

impl<'a> Search<'a, '_, '_> {
    /// Recursion is bounded by `splits`.
    fn explore(&mut self, outcomes: &Outcomes<'a>, splits: usize) -> Result<Draft<'a>, Blamed<'a>> {
        let undecided = Undecided::of(&self.bodies, outcomes);
        if let Some(&condition) = undecided.blocks.first() {
            return self.split(condition, outcomes, splits);
        }
        let Some(open) = self.attempt(outcomes, true) else {
            let Some(&condition) = undecided.arguments.first() else { return Err(Blamed(None)) };
            return self.split(condition, outcomes, splits);
        };
        for &condition in &undecided.arguments {
            if ![true, false].iter().all(|it| self.follows(&open, outcomes, &[(condition, *it)])) {
                return self.split(condition, outcomes, splits);
            }
        }
        // Several may empty an object between them, which none does alone.
        if let [(first, _), _, ..] = undecided.all_unset[..]
            && !self.follows(&open, outcomes, &undecided.all_unset)
        {
            let culprit = (2..undecided.all_unset.len()).find_map(|count| {
                let some = undecided.all_unset.get(..count)?;
                if self.follows(&open, outcomes, some) { None } else { some.last() }
            });
            let last = culprit.or(undecided.all_unset.last());
            return self.split(last.map_or(first, |it| it.0), outcomes, splits);
        }
        Ok(open)
    }

    fn split(
        &mut self,
        condition: Value<'a>,
        outcomes: &Outcomes<'a>,
        splits: usize,
    ) -> Result<Draft<'a>, Blamed<'a>> {
        let blame = |Blamed(inner)| Blamed(inner.or(Some(condition)));
        let mut effects = Effects::default();
        let name = self.name(condition, &mut effects).filter(|_| splits < MOST_SPLITS);
        let name = name.ok_or(Blamed(Some(condition)))?;
        let mut otherwise =
            self.explore(&outcomes.with(condition, false), splits + 1).map_err(blame)?;
        let then = match self.explore(&outcomes.with(condition, true), splits + 1) {
            // The provider would send the empty text too, and AWS refuse it.
            Err(Blamed(None)) if self.tests_for_empty_text(condition) => return Ok(otherwise),
            found => found.map_err(blame)?,
        };
        if !has_same_resources(&then, &otherwise) {
            return Err(Blamed(Some(condition)));
        }
        let arena = self.model.arena;
        let defined = self.model.granted.conditions.get(name).map(|(_, it)| *it);
        for (resource, other) in otherwise.resources.iter_mut().zip(&then.resources) {
            let [then, otherwise] = [(other.properties, true), (resource.properties, false)]
                .map(|(it, holds)| branches::assuming(arena, Node::Object(it), name, holds));
            let Node::Object(joined) = branches::joined(arena, (name, defined), then, otherwise)
            else {
                return Err(Blamed(Some(condition)));
            };
            resource.properties = joined;
        }
        otherwise.effects.parameters.extend(effects.parameters);
        otherwise.effects.parameters.extend(then.effects.parameters);
        otherwise.warnings.extend(then.warnings);
        Ok(otherwise)
    }

    /// Whether the open draft, under more outcomes, says what a draft for those outcomes does.
    fn follows(
        &mut self,
        open: &Draft<'a>,
        outcomes: &Outcomes<'a>,
        more: &[(Value<'a>, bool)],
    ) -> bool {
        let (mut outcomes, mut named) = (outcomes.clone(), Vec::new());
        for &(condition, holds) in more {
            outcomes = outcomes.with(condition, holds);
            named.extend(self.name(condition, &mut Effects::default()).map(|it| (it, holds)));
        }
        let Some(decided) = self.attempt(&outcomes, false) else { return false };
        let arena = self.model.arena;
        let said = |properties| {
            let assume = |node, &(name, holds)| branches::assuming(arena, node, name, holds);
            named.iter().fold(Node::Object(properties), assume)
        };
        let mut pairs = open.resources.iter().zip(&decided.resources);
        has_same_resources(open, &decided)
            && pairs.all(|(one, other)| said(one.properties) == said(other.properties))
    }

    /// `None` if it fails, or loses more than the settled draft. A draft that is only compared
    /// pins nothing.
    fn attempt(&mut self, outcomes: &Outcomes<'a>, may_stand: bool) -> Option<Draft<'a>> {
        self.drafts += 1;
        if self.drafts > MOST_DRAFTS || self.model.budget.check().is_err() {
            return None;
        }
        for (&id, &body) in self.members.iter().zip(&self.bodies) {
            self.model[id].body = bodies::under(self.model, id, body, outcomes);
        }
        let view = View::without(self.model, self.absent);
        let draft = draft::draft(&view, &Bump::new(), self.parent);
        let mut requests = view.into_requests();
        if !may_stand {
            requests.pins.clear();
        }
        self.model.grant(requests);
        let is_known = |loss: &Loss<'a>| {
            let mut known = self.settled.iter().chain(&self.model[loss.place.member].losses);
            known.any(|it| it.place.member == loss.place.member && it.place.step == loss.place.step)
        };
        let stands = draft.failures.is_empty() && draft.losses.iter().all(is_known);
        if stands { Some(draft) } else { None }
    }

    fn name(&mut self, condition: Value<'a>, effects: &mut Effects<'a>) -> Option<&'a str> {
        let found = self
            .members
            .iter()
            .zip(&self.bodies)
            .find_map(|(id, body)| Some((*id, bodies::argument_with(*body, condition)?)));
        let (id, argument) = found?;
        let place = Place::of(id).then(self.model.arena, PlaceStep::Field(argument));
        let lower = |view: &View<'a, '_>| {
            Lowering::new(view, effects, Destination::Beside(place)).condition(condition).ok()
        };
        self.model.read(lower)
    }

    fn tests_for_empty_text(&self, condition: Value<'a>) -> bool {
        let Some(Term::Equals(text, Value::String(""))) = condition.as_term() else { return false };
        let Some(Term::Variable(variable)) = text.as_term() else { return false };
        !variable.planned.is_blank()
            && !self.model.lifted.open.nullable.contains_key(&(variable.name, variable.field))
    }
}

/// Whether two drafts differ in nothing but properties.
pub(crate) fn has_same_resources(one: &Draft<'_>, other: &Draft<'_>) -> bool {
    one.resources.len() == other.resources.len()
        && one.assets.len() == other.assets.len()
        && one.resources.iter().zip(&other.resources).all(|(one, other)| {
            one.logical_id == other.logical_id
                && one.resource.name == other.resource.name
                && one.deletion_policy == other.deletion_policy
                && one.update_policy == other.update_policy
        })
}
