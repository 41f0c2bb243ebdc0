//! A skipped instance goes in, and out comes what it would have protected among the resources of
//! the template. Where that cannot be told, the answer says that there may be more.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::address::{Mode, Resource};
use crate::catalog::flattened;
use crate::catalog::guards::{
    self, ACCOUNT_GUARDS, GLOBAL_GUARDS, IDENTITY_POLICIES, IamIdentity, IdentityPolicy,
};
use crate::catalog::rule::{Instruction, Mark};
use crate::deployment::Stack;
use crate::link::deploy::guards::arguments::{members, referred_blocks};
use crate::link::deploy::guards::denial;
use crate::map::formula::conditions;
use crate::map::formula::scope::Scope;
use crate::map::model::index::NameKey;
use crate::map::model::view::View;
use crate::map::{links, placement, select};
use crate::plan::ModuleId;
use crate::report::{SkipReason, Support};
use crate::value::{InstanceId, Value};

#[derive(Default)]
pub(super) struct Protected {
    pub(super) certain: BTreeSet<InstanceId>,
    /// The guard names something that is not known, and that may be in the template.
    pub(super) may_be_more: bool,
}

impl Protected {
    pub(super) fn is_empty(&self) -> bool {
        self.certain.is_empty() && !self.may_be_more
    }
}

/// Indexes of what is in the template, so that no guard has to go through all of it.
pub(super) struct GuardSearch<'a, 'c> {
    view: &'c View<'a, 'c>,
    /// For each Terraform type of the plan, whether an instance of it is in the template.
    is_type_live: BTreeMap<&'a str, bool>,
    /// The first instance in the template of each CloudFormation type and each Terraform type.
    first_of_type: FxHashMap<&'a str, InstanceId>,
    /// For each identity, the first policy in the template that is given to it.
    grants: FxHashMap<(IamIdentity, NameKey<'a>), InstanceId>,
    is_block_live: FxHashMap<(ModuleId, Resource<'a>), bool>,
}

impl<'a, 'c> GuardSearch<'a, 'c> {
    pub(super) fn new(view: &'c View<'a, 'c>, stack: &Stack<'a>) -> Self {
        let mut search = Self {
            view,
            is_type_live: BTreeMap::new(),
            first_of_type: FxHashMap::default(),
            grants: FxHashMap::default(),
            is_block_live: FxHashMap::default(),
        };
        for (resource, origin) in stack.template.resources.iter().zip(&stack.origins) {
            search.first_of_type.entry(resource.type_name).or_insert(origin.instance);
        }
        let mut is_type_live = FxHashMap::<_, bool>::default();
        for (id, instance) in view.plan.managed() {
            *is_type_live.entry(instance.resource.type_name).or_default() |= view.is_live(id);
            if !view.is_live(id) {
                continue;
            }
            search.first_of_type.entry(instance.resource.type_name).or_insert(id);
            let Some(policy) = identity_policy(instance.resource.type_name) else { continue };
            for &(argument, identity) in policy.holders {
                for key in
                    members(view, id, argument).into_iter().flat_map(|it| links::keys_of(view, it))
                {
                    search.grants.entry((identity, key)).or_insert(id);
                }
            }
        }
        search.is_type_live.extend(is_type_live);
        search
    }

    pub(super) fn protected_by(&mut self, guard: InstanceId) -> Protected {
        let (view, mut protected) = (self.view, Protected::default());
        let type_name = view.plan[guard].resource.type_name;
        if let Some(policy) = identity_policy(type_name) {
            if denial::may_deny(view, guard, policy.policy) {
                for &(argument, identity) in policy.holders {
                    self.add_named(guard, argument, Some(identity), &mut protected);
                }
            }
        } else if let Some((_, types)) = ACCOUNT_GUARDS.iter().find(|(name, _)| *name == type_name)
        {
            if applies_here(view, guard) {
                protected
                    .certain
                    .extend(types.iter().filter_map(|name| self.first_of_type.get(name)));
            }
        } else {
            if view[guard].rule.is_some_and(|(_, rule)| select::is_guard_fold(view, guard, rule)) {
                protected
                    .certain
                    .extend(view[guard].parents.iter().filter(|parent| view.is_live(**parent)));
            }
            for argument in naming_arguments(view, guard) {
                self.add_named(guard, argument, None, &mut protected);
            }
        }
        protected
    }

    /// Adds what one argument of the guard names.
    fn add_named(
        &mut self,
        guard: InstanceId,
        argument: &str,
        identity: Option<IamIdentity>,
        protected: &mut Protected,
    ) {
        let view = self.view;
        let is_target = |id: &InstanceId| {
            let fits =
                identity.is_none_or(|it| it.types().contains(&view.plan[*id].resource.type_name));
            fits && view.is_live(*id) && view[*id].parents.is_empty()
        };
        for value in members(view, guard, argument) {
            if value.summary().has_unknown {
                protected.may_be_more |= self.may_name_live(guard, argument, identity);
                continue;
            }
            let keys = keys_of_one(view, value);
            let mut targets: Vec<_> =
                keys.iter().flat_map(|key| view.links.named(view.plan, *key)).collect();
            targets.retain(|id| *id != guard);
            if targets.is_empty() {
                // It may be built from the parts of a resource, as the ARN of an API's stage is.
                placement::collect_instances(value, &mut targets);
            }
            if targets.is_empty() {
                protected.may_be_more |= self.refers_to_live(guard, argument) == Some(true);
            }
            targets.retain(is_target);
            // An identity that is made elsewhere would get this template's grants without the
            // denial.
            if let Some(identity) = identity
                && targets.is_empty()
            {
                targets.extend(keys.iter().find_map(|key| self.grants.get(&(identity, *key))));
            }
            protected.certain.extend(targets);
        }
    }

    /// Whether an argument refers to a block that has an instance in the template. `None` if that
    /// is hidden.
    fn refers_to_live(&mut self, guard: InstanceId, argument: &str) -> Option<bool> {
        let (view, module) = (self.view, self.view.plan[guard].module);
        Some(referred_blocks(view, guard, argument)?.into_iter().any(|block| {
            let is_live = || view.plan.instances_of(module, block).any(|id| view.is_live(id));
            *self.is_block_live.entry((module, block)).or_insert_with(is_live)
        }))
    }

    /// Whether an argument whose value is unknown could name something in the template.
    fn may_name_live(
        &mut self,
        guard: InstanceId,
        argument: &str,
        identity: Option<IamIdentity>,
    ) -> bool {
        let view = self.view;
        if let Some(is_live) = self.refers_to_live(guard, argument) {
            return is_live;
        }
        let is_taken = |type_name: &str| match (identity, view[guard].entry) {
            (Some(identity), _) => identity.types().contains(&type_name),
            (None, Some(entry)) => {
                ["id", "arn"].iter().any(|it| entry.takes(argument, type_name, Some(it)).is_some())
            }
            (None, None) => false,
        };
        let mut candidates =
            self.is_type_live.iter().filter(|(type_name, _)| is_taken(type_name)).peekable();
        // If nothing says which type the argument takes, it may be any.
        if identity.is_none() && candidates.peek().is_none() {
            return true;
        }
        candidates.any(|(_, is_live)| *is_live)
    }
}

/// Two regions may each have a resource of one name. A reference says which is meant.
fn keys_of_one<'a>(view: &View<'a, '_>, value: Value<'a>) -> Vec<NameKey<'a>> {
    let is_reference = |key: &NameKey<'_>| match key {
        NameKey::Instance(id) | NameKey::Attribute(id, _) => {
            view.plan[*id].resource.mode == Mode::Managed
        }
        NameKey::Text(_) | NameKey::NotSet => false,
    };
    let mut keys = links::keys_of(view, value);
    if keys.iter().any(is_reference) {
        keys.retain(is_reference);
    }
    keys
}

fn identity_policy(type_name: &str) -> Option<&'static IdentityPolicy> {
    IDENTITY_POLICIES.iter().find(|policy| policy.type_name == type_name)
}

/// Whether a setting of an account is switched on, and is for this stack's account and region.
fn applies_here(view: &View<'_, '_>, setting: InstanceId) -> bool {
    let is_global = GLOBAL_GUARDS.contains(&view.plan[setting].resource.type_name);
    let is_elsewhere = view[setting].skip.as_ref().is_some_and(|skip| match skip.reason {
        SkipReason::OtherAccount => true,
        SkipReason::OtherRegion => !is_global,
        _ => false,
    });
    !is_elsewhere && view.plan[setting].values.member("enabled") != Value::Bool(false)
}

/// The arguments that name what an instance guards: by its rule's `protects`, or else by its type's
/// name.
fn naming_arguments<'a>(view: &View<'a, '_>, guard: InstanceId) -> Vec<&'a str> {
    let (entry, scope) = (view[guard].entry, Scope::of(view, guard));
    let mut names = Vec::new();
    for line in entry.iter().flat_map(|entry| &entry.rules).flat_map(|rule| flattened(&rule.lines))
    {
        if let Instruction::Mark { mark: Mark::Protects, arguments } = &line.instruction
            && conditions::holds(view, &scope, &line.when).unwrap_or(true)
        {
            names.extend(arguments);
        }
    }
    let is_curated =
        entry.is_some_and(|it| matches!(it.support(), Support::Curated | Support::Folded));
    if names.is_empty()
        && !is_curated
        && guards::is_named_as_guard(view.plan[guard].resource.type_name)
    {
        names.extend(
            view[guard]
                .body
                .fields
                .iter()
                .map(|it| it.name)
                .filter(|it| guards::may_name_guarded(it)),
        );
    }
    names
}
