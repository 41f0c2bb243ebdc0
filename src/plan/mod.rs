//! A plan's or state's JSON as instances in a tree of modules, joined with their configuration.
//!
//! In go the bytes of a body. Out comes a [`Plan`], or an error that says what the body is instead.
//! `locate` finds the JSON, `document` scans it once, `read` makes the instances and `link` sorts
//! them, so that the order of the input changes nothing. This layer knows neither HCL nor
//! CloudFormation.

mod attributes;
mod cautions;
mod config;
mod document;
mod errors;
mod link;
mod locate;
mod location;
mod masks;
mod provider_settings;
mod read;
mod relevant;
mod rewind;
mod text_kind;

use std::collections::BTreeSet;
use std::rc::Rc;

pub(crate) use config::{Body, CallConfig, Expression, ModuleConfig, ResourceConfig, Written};
pub(crate) use location::{Identity, Location, Locations, StackChoice};
pub(crate) use provider_settings::EvaluatedProviders;
pub(crate) use read::read;
pub(crate) use relevant::relevant_attributes;
use rustc_hash::FxHashMap;

use crate::address::{Address, Call, Key, Mode, Resource};
use crate::provider::type_names;
use crate::report::Warning;
use crate::schema::provider;
use crate::value::{InstanceId, Value};

pub(crate) struct Plan<'a> {
    /// Managed resources that exist after the plan, and data sources, in the order of their
    /// addresses.
    instances: Vec<Instance<'a>>,
    /// The root first.
    modules: Vec<Module<'a>>,
    /// The root first. Empty for state, which has no configuration.
    pub(crate) configs: Vec<ModuleConfig<'a>>,
    /// By the key that `ResourceConfig::provider` holds.
    pub(crate) providers: Vec<(&'a str, Body<'a>)>,
    /// The account and region of each instance and of the stack. Until they are set, all are the
    /// same.
    pub(crate) locations: Locations<'a>,
    /// OpenTofu gives its own version under the same name.
    pub(crate) terraform_version: Option<&'a str>,
    /// When the plan was made. Terraform says from 1.5 on.
    pub(crate) timestamp: Option<&'a str>,
    /// The JSON's `relevant_attributes`: each a resource's address, and a top-level attribute.
    relevant: Vec<(&'a str, Option<&'a str>)>,
    /// The root module's inputs as one object, with no secret marks.
    pub(crate) variables: Value<'a>,
    /// The root module's outputs by name, with unknowns and secret marks.
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    /// What each of those was before the plan, or null.
    outputs_before: Vec<Value<'a>>,
    /// The addresses of managed objects that the plan deletes or forgets, deposed ones included.
    pub(crate) leaving: Vec<&'a str>,
    /// The addresses of the changes whose actions this release does not know.
    pub(crate) unknown_changes: BTreeSet<&'a str>,
    /// The resources, outputs and `check` blocks that have conditions, by their addresses with no
    /// keys.
    pub(crate) checked: Vec<&'a str>,
    /// The addresses of the actions that the plan invokes.
    pub(crate) invoked: Vec<&'a str>,
    /// The plan says that it is not targeted. Only Terraform 1.8 and later say either way.
    pub(crate) says_complete: bool,
    /// The values are those from before the plan.
    pub(crate) is_rewound: bool,
    /// It is of a format in which Terraform marks what is sensitive.
    pub(crate) has_marks: bool,
    pub(crate) warnings: Vec<Warning>,
}

pub(crate) struct Instance<'a> {
    /// As the plan spells it.
    pub(crate) address: &'a str,
    pub(crate) module: ModuleId,
    pub(crate) resource: Resource<'a>,
    pub(crate) key: Option<Key<'a>>,
    /// `None` for a type that the AWS provider does not have today.
    pub(crate) schema: Option<&'static provider::Block>,
    /// Its block. State has none.
    config: Option<Rc<ResourceConfig<'a>>>,
    pub(crate) action: Action,
    /// The attributes after the plan, with unknowns and secret marks. Null attributes are left
    /// out, sets are lists, and each kind of block is a list of objects.
    pub(crate) values: Value<'a>,
    /// The attributes before a pending update or replacement, in the same form.
    before: Option<Value<'a>>,
    /// In a rewound plan, what that change would make of `values`.
    pub(crate) after: Option<Value<'a>>,
    pub(crate) previous_address: Option<&'a str>,
    /// For a pending update or replacement, the blocks that the state records it to depend on.
    pub(crate) dependencies: &'a [&'a str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    /// It exists as described, or is a data source that has been read.
    Keep,
    Create,
    Update,
    Replace,
    /// A data source that will be read during apply.
    Read,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ModuleId(pub(crate) usize);

/// A module instance. Only those that hold an instance, at any depth, show in a plan.
#[derive(Default)]
pub(crate) struct Module<'a> {
    pub(crate) parent: Option<ModuleId>,
    /// Empty for the root.
    pub(crate) path: Vec<Call<'a>>,
    /// A position in `Plan::configs`.
    pub(crate) config: Option<usize>,
    /// The instances of each call, in the order of their keys.
    pub(crate) calls: FxHashMap<&'a str, Vec<ModuleId>>,
    /// The instances of each block, which are neighbours in the order of their keys.
    blocks: FxHashMap<Resource<'a>, std::ops::Range<usize>>,
}

impl ModuleId {
    pub(crate) const ROOT: Self = Self(0);
}

// Only this module makes identifiers, so indexing by one cannot miss.
impl<'a> std::ops::Index<InstanceId> for Plan<'a> {
    type Output = Instance<'a>;

    fn index(&self, id: InstanceId) -> &Instance<'a> {
        &self.instances[id.0]
    }
}

impl<'a> std::ops::Index<ModuleId> for Plan<'a> {
    type Output = Module<'a>;

    fn index(&self, id: ModuleId) -> &Module<'a> {
        &self.modules[id.0]
    }
}

impl<'a> Plan<'a> {
    /// Gives each instance, in order, its values with other marks.
    pub(crate) fn replace_values(&mut self, values: Vec<Value<'a>>) {
        self.instances
            .iter_mut()
            .zip(values)
            .for_each(|(instance, values)| instance.values = values);
    }

    pub(crate) fn instance_count(&self) -> usize {
        self.instances.len()
    }

    pub(crate) fn instances(&self) -> impl Iterator<Item = (InstanceId, &Instance<'a>)> {
        self.instances
            .iter()
            .enumerate()
            .map(|(position, instance)| (InstanceId(position), instance))
    }

    pub(crate) fn modules(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len()).map(ModuleId)
    }

    pub(crate) fn managed(&self) -> impl Iterator<Item = (InstanceId, &Instance<'a>)> {
        self.instances().filter(|(_, instance)| instance.resource.mode == Mode::Managed)
    }

    /// The instances of one block, in the order of their keys.
    pub(crate) fn instances_of(
        &self,
        module: ModuleId,
        resource: Resource<'a>,
    ) -> impl ExactSizeIterator<Item = InstanceId> + Clone + use<> {
        self[module].blocks.get(&resource).cloned().unwrap_or_default().map(InstanceId)
    }

    pub(crate) fn find(
        &self,
        module: ModuleId,
        resource: Resource<'a>,
        key: Option<&Key<'a>>,
    ) -> Option<InstanceId> {
        let range = self[module].blocks.get(&resource)?;
        let offset = self
            .instances
            .get(range.clone())?
            .binary_search_by(|it| it.key.as_ref().cmp(&key))
            .ok()?;
        Some(InstanceId(range.start + offset))
    }

    pub(crate) fn children(&self, module: ModuleId, call: &str) -> &[ModuleId] {
        self[module].calls.get(call).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn child(
        &self,
        module: ModuleId,
        call: &str,
        key: Option<&Key<'a>>,
    ) -> Option<ModuleId> {
        let children = self.children(module, call);
        children.get(children.binary_search_by(|child| self[*child].key().cmp(&key)).ok()?).copied()
    }

    /// Every instance in a module instance, at any depth.
    pub(crate) fn instances_under(
        &self,
        module: ModuleId,
    ) -> impl Iterator<Item = InstanceId> + use<> {
        let path = &self[module].path;
        let start = self.instances.partition_point(|it| self[it.module].path < *path);
        let after = self.instances.get(start..).unwrap_or_default();
        (start..start + after.partition_point(|it| self[it.module].path.starts_with(path)))
            .map(InstanceId)
    }

    pub(crate) fn address(&self, id: InstanceId) -> Address<'a> {
        let instance = &self[id];
        Address {
            module: self[instance.module].path.clone(),
            resource: Some((instance.resource, instance.key.clone())),
        }
    }

    pub(crate) fn module_config(&self, module: ModuleId) -> Option<&ModuleConfig<'a>> {
        self.configs.get(self[module].config?)
    }

    /// The `module` block that made a module instance.
    pub(crate) fn call_config(&self, module: ModuleId) -> Option<&CallConfig<'a>> {
        self.module_config(self[module].parent?)?.calls.get(self[module].path.last()?.name)
    }

    pub(crate) fn config(&self, id: InstanceId) -> Option<&ResourceConfig<'a>> {
        self[id].config.as_deref()
    }

    /// The `provider` block that an instance uses.
    pub(crate) fn provider(&self, id: InstanceId) -> Option<&Body<'a>> {
        let key = self.config(id)?.provider;
        // Before Terraform 1.2 the key names the module even where the provider is inherited.
        self.provider_named(key).or_else(|| self.provider_named(key.rsplit(':').next()?))
    }

    pub(crate) fn provider_named(&self, key: &str) -> Option<&Body<'a>> {
        self.providers
            .iter()
            .find(|(name, body)| *name == key && !body.0.is_empty())
            .map(|(_, body)| body)
    }
}

impl Instance<'_> {
    pub(crate) fn is_aws(&self) -> bool {
        type_names::is_aws(self.resource.type_name)
    }

    /// Whether the values hold what AWS generated for a resource that exists.
    pub(crate) fn is_applied(&self) -> bool {
        matches!(self.action, Action::Keep | Action::Update) || self.after.is_some()
    }
}

impl<'a> Module<'a> {
    pub(crate) fn key(&self) -> Option<&Key<'a>> {
        self.path.last()?.key.as_ref()
    }
}
