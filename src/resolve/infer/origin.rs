//! Tells who set a planned value: the user, the provider by default, or AWS.
//!
//! In goes a value with its evidence, and out comes an [`Origin`]. State has no configuration, so
//! there it is told from the values and the schema alone.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::plan::Plan;
use crate::provider::generated_values::is_generated_name;
use crate::provider::mirrors;
use crate::provider::planned_arguments::is_unset;
use crate::resolve::block::Origin;
use crate::resolve::infer::evidence::{Evidence, PlannedMember};
use crate::value::InstanceId;

pub(super) struct OriginFinder<'a, 'p> {
    plan: &'p Plan<'a>,
    mirrored: OnceCell<FxHashSet<MirroredResource<'a>>>,
}

/// A separate resource of the plan that an attribute of its owner also shows.
#[derive(PartialEq, Eq, Hash)]
struct MirroredResource<'a> {
    type_name: &'a str,
    direction: Option<&'a str>,
    /// One of its texts, any of which may be its owner's ID.
    text: &'a str,
}

impl<'a, 'p> OriginFinder<'a, 'p> {
    pub(super) fn new(plan: &'p Plan<'a>) -> Self {
        Self { plan, mirrored: OnceCell::new() }
    }

    /// Who set a value, going by whether and how it is written.
    pub(super) fn origin(&self, id: InstanceId, member: &PlannedMember<'a, '_>) -> Origin {
        match member.evidence {
            Evidence::State => self.origin_in_state(id, member),
            Evidence::Absent => self.origin_of_unwritten(id, member),
            Evidence::Hidden | Evidence::Pooled(_) | Evidence::Among(..)
                if is_unset(member.name, member.value, member.attribute) =>
            {
                Origin::Default
            }
            _ => Origin::Written,
        }
    }

    fn origin_in_state(&self, id: InstanceId, member: &PlannedMember<'a, '_>) -> Origin {
        let PlannedMember { name, value, siblings, attribute, .. } = *member;
        if is_generated_name(siblings, name, value) || self.is_mirror(id, name) {
            Origin::Computed
        } else if is_unset(name, value, attribute) || attribute.is_none_or(|it| it.computed) {
            Origin::Default
        } else {
            Origin::Written
        }
    }

    fn origin_of_unwritten(&self, id: InstanceId, member: &PlannedMember<'a, '_>) -> Origin {
        if !self.plan[id].is_applied() {
            return Origin::Default;
        }
        // Nested ones, such as a group's `ingress`, may come from dynamic blocks.
        let is_computed = member.attribute.is_some_and(|it| it.computed)
            && member.nested().is_none()
            && member.name != "tags_all";
        if is_computed || self.is_mirror(id, member.name) {
            Origin::Computed
        } else {
            Origin::Default
        }
    }

    /// Whether an attribute of what exists shows the doing of separate resources in the plan.
    pub(super) fn is_mirror(&self, id: InstanceId, name: &str) -> bool {
        let instance = &self.plan[id];
        if mirrors::is_primary_interface(instance.resource.type_name, name) {
            let interface = mirrors::primary_interface_id(instance.values);
            return interface.is_none_or(|id| !self.has(mirrors::NETWORK_INTERFACE, None, id));
        }
        let own_id = instance.values.member("id").as_str().unwrap_or_default();
        mirrors::separate_types(instance.resource.type_name, name).iter().any(|type_name| {
            self.has(type_name, None, own_id) || self.has(type_name, Some(name), own_id)
        })
    }

    fn has(&self, type_name: &str, direction: Option<&str>, text: &str) -> bool {
        let mirrored = self.mirrored.get_or_init(|| mirrored_resources(self.plan));
        mirrored.contains(&MirroredResource { type_name, direction, text })
    }
}

fn mirrored_resources<'a>(plan: &Plan<'a>) -> FxHashSet<MirroredResource<'a>> {
    let mut found = FxHashSet::default();
    for (_, instance) in plan.managed() {
        let type_name = instance.resource.type_name;
        if !mirrors::is_mirrored(type_name) {
            continue;
        }
        let direction = mirrors::direction(type_name, instance.values);
        for (name, value) in instance.values.entries() {
            if mirrors::may_name_owner(name) {
                let texts =
                    std::iter::once(value).chain(value.items()).filter_map(|it| it.as_str());
                found.extend(texts.map(|text| MirroredResource { type_name, direction, text }));
            }
        }
    }
    found
}
