//! What the stages of a conversion share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::gap::{Gap, Loss, Skip};
use super::links::Links;
use super::overrides::Overrides;
use super::portable::Portable;
use super::prepare::Assumption;

use crate::address::Mode;
use crate::catalog::convention::Conventions;
use crate::catalog::rule::{Head, Rule};
use crate::catalog::{self, Entry};
use crate::plan::Plan;
use crate::report::{ParameterReason, SkipReason, Warning};
use crate::request::{self, Cancel, Options};
use crate::resolve::{self, Block, Field, KnownSecrets, Resolution};
use crate::schema::cloudformation::ResourceType;
use crate::template::Parameter;
use crate::value::{self, Arena, InstanceId, Term, Value};

pub(super) struct Context<'a, 'p> {
    pub(super) arena: &'a Arena,
    pub(super) plan: &'p Plan<'a>,
    /// The `sources` part, if it was sent.
    pub(super) files: Option<&'p crate::source::Files<'a>>,
    pub(super) options: &'p Options,
    pub(super) cancel: &'p Cancel,
    pub(super) overrides: Overrides<'a>,
    pub(super) secrets: KnownSecrets<'a>,
    pub(super) links: Links<'a>,
    /// The stack's region, if the plan or the caller says.
    pub(super) region: Option<&'a str>,
    /// One for each instance of the plan.
    members: Vec<Member<'a>>,
    pub(super) outputs: Vec<(&'a str, Value<'a>)>,
    /// The owner of each main logical ID.
    pub(super) owners: FxHashMap<&'a str, InstanceId>,
    /// Every parameter that a draft has asked for. The template has those that are still used.
    pub(super) parameters: RefCell<BTreeMap<&'a str, Request<'a>>>,
    /// Arguments that name a resource by prediction, because referring to it would make a cycle.
    pub(super) predicted: FxHashSet<(InstanceId, &'a str, InstanceId)>,
    pub(super) portable: Portable<'a>,
    pub(super) warnings: Vec<Warning>,
    pub(super) conventions: Conventions<'a>,
    /// For each CloudFormation type that has come up, why the region lacks it, if it does.
    pub(super) missing_types: RefCell<FxHashMap<&'static str, Option<Gap>>>,
}

/// An instance of the plan, and what has been decided about it.
#[derive(Default)]
pub(super) struct Member<'a> {
    /// As resolving gave them, until they are prepared and become `body`.
    pub(super) fields: Vec<Field<'a>>,
    pub(super) body: Block<'a>,
    pub(super) after: SmallVec<[InstanceId; 2]>,
    pub(super) prevent_destroy: bool,
    pub(super) condition: Option<Value<'a>>,
    pub(super) entry: Option<&'static Entry>,
    /// The rule in use, and its position among the entry's.
    pub(super) rule: Option<(usize, &'static Rule)>,
    pub(super) logical_id: &'a str,
    /// What it is folded into.
    pub(super) parents: Vec<InstanceId>,
    /// What is folded into it.
    pub(super) folds: Vec<InstanceId>,
    pub(super) skip: Option<Skip>,
    /// The top-level arguments that are left out.
    pub(super) dropped: Vec<&'a str>,
    /// A draft has read one of its arguments, so dropping one may change that draft.
    pub(super) is_consulted: Cell<bool>,
    /// Why those arguments, and single entries of maps, are left out.
    pub(super) losses: Vec<Loss<'a>>,
    pub(super) assumed: &'a [Assumption<'a>],
}

/// A parameter, and why there is one.
#[derive(Clone)]
pub(super) struct Request<'a> {
    pub(super) parameter: Parameter<'a>,
    pub(super) reason: ParameterReason,
    /// What it stands for. Two requests for one name must agree on it.
    pub(super) source: &'a str,
    pub(super) is_contested: bool,
}

impl<'a, 'p> Context<'a, 'p> {
    pub(super) fn new(
        arena: &'a Arena,
        plan: &'p Plan<'a>,
        options: &'p Options,
        cancel: &'p Cancel,
        resolution: Resolution<'a>,
        overrides: Overrides<'a>,
        secrets: KnownSecrets<'a>,
    ) -> Self {
        let mut entries = FxHashMap::default();
        let members = plan.instances().zip(resolution.instances).map(|((_, instance), resolved)| {
            let type_name = instance.resource.type_name;
            let is_converted = instance.resource.mode == Mode::Managed && instance.is_aws();
            Member {
                fields: resolved.fields,
                after: resolved.after,
                prevent_destroy: resolved.prevent_destroy,
                condition: resolved.condition,
                entry: is_converted
                    .then(|| *entries.entry(type_name).or_insert_with(|| catalog::entry(type_name)))
                    .flatten(),
                ..Member::default()
            }
        });
        Self {
            arena,
            plan,
            options,
            cancel,
            overrides,
            secrets,
            links: Links::default(),
            files: None,
            region: None,
            members: members.collect(),
            outputs: resolution.outputs,
            owners: FxHashMap::with_capacity_and_hasher(plan.instance_count(), FxBuildHasher),
            parameters: RefCell::default(),
            conventions: Conventions::default(),
            missing_types: RefCell::default(),
            predicted: FxHashSet::default(),
            portable: Portable::new(resolution.lifted),
            warnings: plan.warnings.iter().cloned().chain(resolution.warnings).collect(),
        }
    }

    pub(super) fn is_importing(&self) -> bool {
        self.options.mode == request::Mode::Import
    }

    /// Whether the instance is, so far, in the template, by itself or in a parent.
    pub(super) fn is_live(&self, id: InstanceId) -> bool {
        self[id].rule.is_some() && self[id].skip.is_none()
    }

    /// The instance whose resource carries this one.
    pub(super) fn carrier(&self, id: InstanceId) -> InstanceId {
        self[id].parents.first().copied().unwrap_or(id)
    }

    /// Skips an instance, unless it is skipped already.
    pub(super) fn skip(&mut self, id: InstanceId, reason: SkipReason, detail: impl Into<String>) {
        self[id].skip.get_or_insert_with(|| Skip { reason, detail: detail.into(), cause: None });
    }

    /// The value with no symbols and no secret marks, if every new stack would have the same.
    pub(super) fn concrete(&self, value: Value<'a>) -> Option<Value<'a>> {
        resolve::concrete(self.arena, &|term| self.settled(term), value)
    }

    /// Calls one of Terraform's functions.
    pub(super) fn call(&self, name: &str, args: &[Value<'a>]) -> Value<'a> {
        resolve::call(self.arena, &|term| self.settled(term), name, args)
    }

    pub(super) fn settled(&self, term: &Term<'a>) -> Option<Value<'a>> {
        match term {
            Term::Attribute(attribute) if self.is_importing() => attribute.configured.or(attribute.planned),
            Term::Attribute(attribute) => attribute.configured,
            Term::Context(value::Context::Region) => self.region.map(Value::String),
            Term::Variable(variable) => {
                self.pin_for_rule(variable);
                Some(variable.planned)
            }
            _ => None,
        }
    }
}

impl<'a> Member<'a> {
    pub(super) fn add_loss(&mut self, loss: Loss<'a>) {
        // Most that have a loss have one, and a list's first room is for four.
        self.losses.reserve_exact(usize::from(self.losses.is_empty()));
        self.losses.push(loss);
    }

    /// Whether an argument is still there for another resource to read.
    pub(super) fn offers(&self, argument: &str) -> bool {
        self.is_consulted.set(true);
        !self.dropped.contains(&argument)
    }

    /// The type of its main resource, if it has one of its own.
    pub(super) fn declares(&self) -> Option<&'static ResourceType> {
        if let Head::Declare(resource) = self.rule?.1.head { Some(resource) } else { None }
    }
}

// There is a member for every identifier of the plan, so indexing cannot miss.
impl<'a> Index<InstanceId> for Context<'a, '_> {
    type Output = Member<'a>;

    fn index(&self, id: InstanceId) -> &Member<'a> {
        &self.members[id.0]
    }
}

impl<'a> IndexMut<InstanceId> for Context<'a, '_> {
    fn index_mut(&mut self, id: InstanceId) -> &mut Member<'a> {
        &mut self.members[id.0]
    }
}
