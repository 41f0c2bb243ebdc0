//! Which instance of the plan each deployed resource now is.
//!
//! Every name in a template is made from an address. An instance that has moved goes on being named
//! as the address that it was first deployed under, so all its names stay: its logical ID, those of
//! its parts, its parameters, and the hashes that mention it.

use std::collections::BTreeSet;
use std::ops::Bound;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Address, Key, Mode};
use crate::budget::Budget;
use crate::deployment::names;
use crate::plan::Plan;
use crate::previous::documents::{Declared, Documents};
use crate::previous::moves::earlier_addresses;
use crate::previous::read::Previous;
use crate::previous::record::spelling;
use crate::report::{Error, ErrorCode};
use crate::request::LogicalIds;
use crate::source::Source;
use crate::value::{Arena, InstanceId};

/// With no `previous` it is empty, and each instance is named as its own address.
#[derive(Default)]
pub(crate) struct Lineage<'a, 'p> {
    pub(crate) previous: Option<&'p Previous<'a>>,
    /// What each instance was, if it was anything.
    ancestors: FxHashMap<InstanceId, Ancestor<'a>>,
    /// By the address as the plan spells it, where that is not what names are made from.
    named_as: FxHashMap<&'a str, &'a str>,
    /// The address behind each deployed name that others start with.
    stems: FxHashMap<&'a str, &'a str>,
    logical_ids: BTreeSet<&'a str>,
    /// No instance of the plan exists, so the plan cannot tell what is new.
    is_state_empty: bool,
}

/// An instance as `previous` knows it.
#[derive(Clone, Default)]
struct Ancestor<'a> {
    named_as: Option<&'a str>,
    /// Of its first resource, if it has any of its own.
    logical_id: Option<&'a str>,
    is_imported: bool,
    is_replaced_import: bool,
    stayed_with_terraform: bool,
    /// By attribute.
    real_values: Vec<(&'a str, &'a str)>,
}

/// What tracing reads.
struct Tracer<'a, 't> {
    arena: &'a Arena,
    plan: &'t Plan<'a>,
    previous: &'t Previous<'a>,
    /// By address, until an instance takes it.
    recorded: FxHashMap<&'a str, Ancestor<'a>>,
    /// The address that the records give each logical ID.
    owners: FxHashMap<&'a str, &'a str>,
    /// The records list every converted instance, so nothing need be told from its name.
    is_listed: bool,
    logical_ids: BTreeSet<&'a str>,
    parameters: BTreeSet<&'a str>,
    taken: FxHashSet<&'a str>,
}

impl<'a, 'p> Lineage<'a, 'p> {
    /// `pin` gives the `$logical_id` of an address.
    pub(crate) fn trace(
        arena: &'a Arena,
        (plan, source): (&Plan<'a>, Option<&Source<'a>>),
        previous: &'p Previous<'a>,
        pin: impl Fn(&str) -> Option<&'a str>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let mut tracer = Tracer::new(arena, plan, previous);
        let mut lineage = Self {
            previous: Some(previous),
            stems: tracer.stems(),
            is_state_empty: !plan.managed().any(|(_, instance)| instance.is_applied()),
            ..Self::default()
        };
        // One that has moved comes first, as a new instance may have taken the address that it left.
        let (mut settled, mut others) = (Vec::new(), Vec::new());
        for (id, instance) in plan.instances() {
            let pinned = pin(instance.address);
            // A pin says what the instance was, as a `moved` block does.
            let own = pinned.and_then(|name| tracer.owners.get(name).copied());
            let own = own.unwrap_or_else(|| spelling(arena, instance.address));
            let is_known = tracer.knows(id, own, pinned);
            if is_known { settled.push((id, own)) } else { others.push(id) }
        }
        for id in others {
            budget.check()?;
            let mut earlier = addresses_before(plan, source, id).into_iter();
            let found = earlier.find_map(|address| tracer.take(id, arena.format(address), None));
            lineage.ancestors.extend(found.map(|ancestor| (id, ancestor)));
        }
        for (id, own) in settled {
            let found = tracer.take(id, own, pin(plan[id].address));
            lineage.ancestors.extend(found.map(|ancestor| (id, ancestor)));
        }
        lineage.name(&tracer);
        lineage.logical_ids = tracer.logical_ids;
        lineage.require_same_deployment(plan, &previous.documents)?;
        Ok(lineage)
    }

    /// Decides what each instance is named as. A new one must not inherit another's names.
    fn name(&mut self, tracer: &Tracer<'a, '_>) {
        let (arena, plan) = (tracer.arena, tracer.plan);
        let recorded = tracer.previous.records.iter().flat_map(|record| &record.named_as);
        let in_use: FxHashSet<_> =
            recorded.map(|(_, first)| *first).chain(tracer.taken.iter().copied()).collect();
        for (id, instance) in plan.instances() {
            let own = spelling(arena, instance.address);
            let named_as = if let Some(ancestor) = self.ancestors.get(&id) {
                let named_as = ancestor.named_as.unwrap_or(own);
                self.stems.extend(ancestor.logical_id.map(|name| (name, instance.address)));
                named_as
            } else {
                let numbered = (2..).map(|number| arena.format(format_args!("{own} ({number})")));
                std::iter::once(own).chain(numbered).find(|it| !in_use.contains(it)).unwrap_or(own)
            };
            if named_as != own {
                self.named_as.insert(instance.address, named_as);
            }
        }
    }

    /// Two configurations may well share an `aws_vpc.main`, so one resource in common is not enough.
    fn require_same_deployment(
        &self,
        plan: &Plan<'a>,
        deployed: &Documents<'a>,
    ) -> Result<(), Error> {
        let has_resource = |id| self.ancestors.get(&id).is_some_and(|it| it.logical_id.is_some());
        let shared = plan.managed().filter(|(id, _)| has_resource(*id)).count();
        let leaving: FxHashSet<_> = plan.leaving.iter().collect();
        let is_leaving = |resource: &&Declared<'a>| {
            self.address_of(resource.logical_id).is_some_and(|it| leaving.contains(&it))
        };
        let known = shared + deployed.resources.iter().filter(is_leaving).count();
        let planned = plan.managed().filter(|(_, instance)| instance.is_aws()).count();
        // A plan that `target` narrowed, or one that has grown, still has most of the smaller side.
        if known * 3 >= deployed.resources.len().min(planned) {
            return Ok(());
        }
        let detail = format!(
            "`previous` is another stack's: {known} of its {} resources are in this plan. Send the \
             template of the stack that this plan is deployed as. If the resources were renamed, \
             add `moved` blocks, and send the saved plan.",
            deployed.resources.len()
        );
        Err(Error::new(ErrorCode::PreviousMismatch, detail))
    }

    /// The address that an instance's names are made from, given its own.
    pub(crate) fn named_as(&self, address: &'a str) -> &'a str {
        self.named_as.get(address).copied().unwrap_or(address)
    }

    /// The name of the parameter for `source`, which is an address and an attribute.
    pub(crate) fn parameter_name(&self, source: &str, style: LogicalIds) -> String {
        let Some(previous) = self.previous else { return names::of_address(source, style) };
        let renamed = source.match_indices('.').find_map(|(end, _)| {
            let (address, attribute) = source.split_at(end);
            Some(format!("{}{attribute}", self.named_as.get(address)?))
        });
        let name = |style| names::of_address(renamed.as_deref().unwrap_or(source), style);
        let mut names = [style, LogicalIds::Hashed, LogicalIds::Short].into_iter().map(name);
        names.find(|it| previous.documents.parameter(it).is_some()).unwrap_or_else(|| name(style))
    }

    /// An instance's first resource, as it is deployed.
    pub(crate) fn deployed(&self, id: InstanceId) -> Option<&'p Declared<'a>> {
        self.resource(self.ancestors.get(&id)?.logical_id?)
    }

    pub(crate) fn resource(&self, logical_id: &str) -> Option<&'p Declared<'a>> {
        self.previous?.documents.resource(logical_id)
    }

    /// The key of the stack that a resource is deployed in.
    pub(crate) fn stack_of(&self, logical_id: &str) -> Option<&'a str> {
        Some(self.previous?.documents.names(self.resource(logical_id)?.home).0)
    }

    /// Whether a deployed logical ID starts so.
    pub(crate) fn has_stem(&self, stem: &str) -> bool {
        starting_with(&self.logical_ids, stem).next().is_some()
    }

    /// The address that a deployed resource belongs to, if anything tells. A part's logical ID starts
    /// with its owner's.
    pub(crate) fn address_of(&self, logical_id: &str) -> Option<&'a str> {
        let mut starts = (1..=logical_id.len()).rev().filter_map(|end| logical_id.get(..end));
        starts.find_map(|stem| self.stems.get(stem).copied())
    }

    pub(crate) fn is_deployed(&self, id: InstanceId) -> bool {
        self.ancestors.get(&id).is_some_and(|ancestor| !ancestor.stayed_with_terraform)
    }

    pub(crate) fn is_imported(&self, id: InstanceId) -> bool {
        self.ancestors.get(&id).is_some_and(|ancestor| ancestor.is_imported)
    }

    pub(crate) fn was_ever_imported(&self, id: InstanceId) -> bool {
        self.ancestors.get(&id).is_some_and(|it| it.is_imported || it.is_replaced_import)
    }

    /// Whether an import left it with Terraform. `exists` says whether Terraform's state has it.
    pub(crate) fn stayed_with_terraform(&self, id: InstanceId, exists: bool) -> bool {
        match self.ancestors.get(&id) {
            Some(ancestor) if ancestor.stayed_with_terraform => true,
            Some(ancestor) if ancestor.is_imported => false,
            // With nothing to tell, it is safer to make too little than to make something twice.
            _ => self.is_unrecorded_import() && (exists || self.is_state_empty),
        }
    }

    pub(crate) fn is_unrecorded_import(&self) -> bool {
        self.previous.is_some_and(|previous| previous.is_unrecorded_import)
    }

    /// What an attribute was when it was imported, if the template needed that.
    pub(crate) fn real_value(&self, id: InstanceId, attribute: &str) -> Option<&'a str> {
        let values = &self.ancestors.get(&id)?.real_values;
        values.iter().find(|(name, _)| *name == attribute).map(|(_, value)| *value)
    }
}

impl<'a, 't> Tracer<'a, 't> {
    fn new(arena: &'a Arena, plan: &'t Plan<'a>, previous: &'t Previous<'a>) -> Self {
        let mut recorded = FxHashMap::<_, Ancestor<'a>>::default();
        for record in &previous.records {
            for &(address, logical_id) in &record.resources {
                recorded.entry(address).or_default().logical_id = Some(logical_id);
            }
            for &address in &record.folded {
                recorded.entry(address).or_default();
            }
            for &(address, first) in &record.named_as {
                recorded.entry(address).or_default().named_as = Some(first);
            }
            for &address in &record.imported {
                recorded.entry(address).or_default().is_imported = true;
            }
            for &address in &record.replaced {
                recorded.entry(address).or_default().is_replaced_import = true;
            }
            for &address in &record.not_imported {
                recorded.entry(address).or_default().stayed_with_terraform = true;
            }
            for (&address, values) in &record.values {
                recorded.entry(address).or_default().real_values.clone_from(values);
            }
        }
        let listed = previous.records.iter().flat_map(|record| &record.resources);
        let documents = &previous.documents;
        let parameters =
            documents.stacks.iter().flat_map(|it| it.template.member("Parameters").entries());
        Self {
            arena,
            plan,
            previous,
            recorded,
            owners: listed.map(|&(address, logical_id)| (logical_id, address)).collect(),
            is_listed: previous.records.iter().all(|record| !record.resources.is_empty()),
            logical_ids: documents.resources.iter().map(|it| it.logical_id).collect(),
            parameters: parameters.map(|(name, _)| *name).collect(),
            taken: FxHashSet::default(),
        }
    }

    /// The names of what the records list, and of what the plan deletes.
    fn stems(&self) -> FxHashMap<&'a str, &'a str> {
        let mut stems = FxHashMap::default();
        let records = self.previous.records.iter();
        let listed = records.flat_map(|record| {
            record.resources.iter().map(|(address, _)| address).chain(&record.folded)
        });
        let leaving = self.plan.leaving.iter();
        for &address in leaving.chain(listed) {
            let ancestor = self.recorded.get(address);
            let named_as = ancestor.and_then(|it| it.named_as).unwrap_or(address);
            for style in [LogicalIds::Hashed, LogicalIds::Short] {
                let stem = names::of_address(named_as, style);
                // One short name may be the start of another's.
                if style == LogicalIds::Hashed || self.logical_ids.contains(stem.as_str()) {
                    stems.insert(self.arena.str(&stem), address);
                }
            }
            stems.extend(ancestor.and_then(|it| it.logical_id).map(|name| (name, address)));
        }
        stems
    }

    fn knows(&self, id: InstanceId, address: &'a str, pin: Option<&'a str>) -> bool {
        self.recorded.contains_key(address) || self.told_by_name(id, address, pin).is_some()
    }

    /// What an address was, unless another instance has taken it.
    fn take(
        &mut self,
        id: InstanceId,
        address: &'a str,
        pin: Option<&'a str>,
    ) -> Option<Ancestor<'a>> {
        if self.taken.contains(address) {
            return None;
        }
        let mut ancestor = match self.recorded.remove(address) {
            Some(recorded) => recorded,
            None => self.told_by_name(id, address, pin)?,
        };
        let named_as = *ancestor.named_as.get_or_insert(address);
        if !self.is_listed {
            ancestor.logical_id = self.first_resource(named_as, pin);
        }
        self.taken.insert(address);
        Some(ancestor)
    }

    /// What no record lists is told by the names that its address gives.
    fn told_by_name(
        &self,
        id: InstanceId,
        address: &str,
        pin: Option<&'a str>,
    ) -> Option<Ancestor<'a>> {
        let is_managed = self.plan[id].resource.mode == Mode::Managed;
        let is_pinned = pin.is_some_and(|name| self.logical_ids.contains(name));
        if is_managed && (is_pinned || !self.is_listed) {
            let logical_id = self.first_resource(address, pin);
            if logical_id.is_some() {
                let is_imported = self.previous.is_unrecorded_import;
                return Some(Ancestor { logical_id, is_imported, ..Ancestor::default() });
            }
        }
        // What has no resource may have given its name to a parameter.
        let stem = names::of_address(address, LogicalIds::Short);
        let values = self.plan[id].values.entries();
        let is_its_own = |name: &&str| {
            let rest = name.get(stem.len()..).unwrap_or_default();
            let starts_with = |(attribute, _): &(&str, _)| {
                rest.starts_with(&names::of_address(attribute, LogicalIds::Short))
            };
            values.iter().any(starts_with)
        };
        starting_with(&self.parameters, &stem).find(is_its_own).map(|_| Ancestor::default())
    }

    fn first_resource(&self, address: &str, pin: Option<&'a str>) -> Option<&'a str> {
        let exactly = |name: &str| self.logical_ids.get(name).copied();
        let hashed = names::of_address(address, LogicalIds::Hashed);
        pin.and_then(exactly)
            .or(starting_with(&self.logical_ids, &hashed).next())
            .or_else(|| exactly(&names::of_address(address, LogicalIds::Short)))
    }
}

fn starting_with<'a>(names: &BTreeSet<&'a str>, stem: &str) -> impl Iterator<Item = &'a str> {
    let after = names.range::<str, _>((Bound::Included(stem), Bound::Unbounded));
    after.copied().take_while(move |name| name.starts_with(stem))
}

/// The nearest first. Terraform moves a resource by itself when `count` is added or taken away.
fn addresses_before<'a>(
    plan: &Plan<'a>,
    source: Option<&Source<'a>>,
    id: InstanceId,
) -> Vec<Address<'a>> {
    let mut found = earlier_addresses(plan, source, id);
    for mut address in [vec![plan.address(id)], found.clone()].concat() {
        let Some((_, key)) = &mut address.resource else { continue };
        *key = match key {
            None => Some(Key::Number(0)),
            Some(Key::Number(0)) => None,
            Some(_) => continue,
        };
        found.push(address);
    }
    found
}
