//! Finds an identifier that came through a local, by ruling out all others.
//!
//! In goes an unknown argument. If it takes one kind of identifier and just one of that kind can
//! reach it, out comes a symbol for that one. A set is filled if it has a place for each that can.

use crate::address::{Address, Subject};
use crate::plan::{Action, Expression, Plan, Written};
use crate::provider::identifiers;
use crate::resolve::infer::evidence::{Evidence, PlannedMember};
use crate::resolve::infer::sources::{Identifiers, Kinds, Sources};
use crate::resolve::infer::trace::{Trace, Tracer};
use crate::schema::provider::Type;
use crate::value::{Arena, Attribute, Guess, InstanceId, Kind, Term, Value};

pub(super) struct Eliminator<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    identifiers: Identifiers,
    /// A partial plan may lack the right one.
    is_plan_whole: bool,
    /// These two are made when first needed, which most plans never do.
    kinds: Option<Kinds<'a>>,
    sources: Option<Sources<'a, 'p>>,
}

impl<'a, 'p> Eliminator<'a, 'p> {
    pub(super) fn new(arena: &'a Arena, plan: &'p Plan<'a>, identifiers: Identifiers) -> Self {
        let is_plan_whole = !plan.warnings.iter().any(|it| it.code.marks_partial_plan());
        Self { arena, plan, identifiers, is_plan_whole, kinds: None, sources: None }
    }

    /// The member's `value` with no unknown left in it, if only one answer fits.
    pub(super) fn answer(
        &mut self,
        tracer: &mut Tracer<'a, 'p>,
        (owner, member): (InstanceId, &PlannedMember<'a, 'p>),
        trace: &Trace<'a>,
        value: Value<'a>,
    ) -> Option<Value<'a>> {
        let plan = self.plan;
        let holes = holes(member, value)?;
        if !self.is_plan_whole || trace.reads_secret || may_be_looked_up(member) {
            return None;
        }
        // What is picked by a key from a local is a member of a structure, and there the known
        // members say nothing of the others.
        if !trace.hidden.is_empty() && is_picked_by_key(member) {
            return None;
        }
        let kinds = self.kinds.get_or_insert_with(|| Kinds::new(plan, self.identifiers));
        let kind = kinds.of((plan[owner].resource.type_name, member.name));
        if kind.is_empty() {
            return None;
        }
        let sources = self.sources.get_or_insert_with(|| Sources::new(plan, tracer));
        if member.is_wholly_unknown() && member.may_be_computed() {
            let Evidence::Expression(Expression { references, .. }) = member.evidence else {
                return None;
            };
            let module = plan[owner].module;
            if !matches!(&references[..], [only] if sources.sightings.is_not_null(module, only)) {
                return None;
            }
        }
        let mut candidates = sources.candidates(kind, trace);
        candidates.found.retain(|(candidate, _), _| may_read(plan, owner, *candidate));
        let mut instances: Vec<_> = candidates.found.keys().map(|(id, _)| *id).collect();
        instances.dedup();
        if candidates.is_open || candidates.found.len() != holes || instances.len() != holes {
            return None;
        }
        let may_go_on = |(&(id, _), path): (&(InstanceId, &str), &&str)| {
            identifiers::may_go_on(plan[id].resource.type_name, path)
        };
        if candidates.found.iter().any(may_go_on) {
            return None;
        }
        let mut symbols = candidates.found.iter().map(|(&(instance, _), &path)| {
            let guess = Some(Guess::OnlyCandidate);
            let attribute = Attribute { instance, path, planned: None, configured: None, guess };
            self.arena.symbol(Term::Attribute(attribute), Kind::String, None)
        });
        if let Value::Unknown(_) = value {
            return symbols.next();
        }
        Some(self.arena.map_members(value, |_, _, item| match item {
            Value::Unknown(_) => symbols.next().unwrap_or(item),
            _ => item,
        }))
    }
}

/// How many identifiers are missing. `None` if that is not known, or their order would matter.
fn holes(member: &PlannedMember<'_, '_>, value: Value<'_>) -> Option<usize> {
    let count = value.items().iter().filter(|item| matches!(item, Value::Unknown(_))).count();
    match (&member.attribute?.ty, value) {
        (Type::String, Value::Unknown(_)) => Some(1),
        (Type::Set(item), _) if matches!(**item, Type::String) && count > 0 => Some(count),
        (Type::List(item), _) if matches!(**item, Type::String) && count == 1 => Some(1),
        _ => None,
    }
}

fn is_picked_by_key(member: &PlannedMember<'_, '_>) -> bool {
    let mut is_picked = false;
    member.evidence.each_expression(|expression| {
        is_picked |= expression.references.iter().any(|it| {
            matches!(it.subject, Subject::CountIndex | Subject::EachKey | Subject::EachValue)
        });
    });
    is_picked
}

/// Whether the argument may be a literal or null after all. `lookup` gives an unknown for any key
/// of a map that holds one, so all that a block takes from such a map is unknown together.
fn may_be_looked_up(member: &PlannedMember<'_, '_>) -> bool {
    let is_required = member.attribute.is_some_and(|it| it.required);
    let (Evidence::Expression(expression), Evidence::Body(body)) = (member.evidence, member.block)
    else {
        // Nothing shows what a dynamic block's arguments read.
        let mut others = member.siblings.entries().iter().filter(|it| it.0 != member.name);
        return !is_required || others.any(|(_, it)| matches!(it.revealed(), Value::Unknown(_)));
    };
    let is_map =
        |subject| matches!(subject, Subject::Local(_) | Subject::Variable(_) | Subject::EachValue);
    let maps: Vec<_> = expression.references.iter().filter(|it| is_map(it.subject)).collect();
    let is_from_each =
        maps.iter().any(|it| it.subject == Subject::EachValue && it.steps.is_empty());
    let shares_a_map = |(name, written): &(&str, Written<'_>)| {
        let Written::Expression(other) = written else { return false };
        // One that names a resource itself has its own reason to be unknown.
        *name != member.name
            && matches!(member.siblings.member(name).revealed(), Value::Unknown(_))
            && !other.references.iter().any(|it| matches!(it.subject, Subject::Resource(_)))
            && other.references.iter().any(|it| maps.contains(&it))
    };
    is_from_each && !is_required || body.0.iter().any(shares_a_map)
}

/// No block reads itself. And the state records each block that an instance depends on, through
/// locals too, though not one that this plan adds.
fn may_read(plan: &Plan<'_>, owner: InstanceId, candidate: InstanceId) -> bool {
    let block = plan.address(candidate).without_keys();
    if block == plan.address(owner).without_keys() {
        return false;
    }
    let is_new = plan[candidate].action == Action::Create;
    let recorded = plan[owner].dependencies;
    is_new
        || plan[candidate].previous_address.is_some()
        || recorded.is_empty()
        || recorded.iter().any(|it| Address::parse(it).is_some_and(|it| it.without_keys() == block))
}
