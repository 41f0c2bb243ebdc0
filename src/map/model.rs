//! What the stages of a conversion share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::map::gap::{Gap, Loss, Skip};
use crate::map::links::Links;
use crate::map::overrides::Overrides;
use crate::map::portable::Portable;
use crate::map::prepare::Assumption;

use crate::address::Mode;
use crate::catalog;
use crate::catalog::Entry;
use crate::catalog::convention::Conventions;
use crate::catalog::rule::{Head, Rule};
use crate::plan::Plan;
use crate::report::{ParameterReason, SkipReason, Warning};
use crate::request;
use crate::request::{Cancel, Options};
use crate::resolve;
use crate::resolve::{Block, Field, KnownSecrets, Resolution};
use crate::schema::cloudformation::ResourceType;
use crate::template::Parameter;
use crate::value;
use crate::value::{Arena, InstanceId, Term, Value};

pub(crate) struct Model<'a, 'p> {
    pub(crate) arena: &'a Arena,
    pub(crate) plan: &'p Plan<'a>,
    /// The `sources` part, if it was sent.
    pub(crate) files: Option<&'p crate::source::Files<'a>>,
    pub(crate) options: &'p Options,
    pub(crate) cancel: &'p Cancel,
    pub(crate) overrides: Overrides<'a>,
    pub(crate) secrets: KnownSecrets<'a>,
    pub(crate) links: Links<'a>,
    /// The stack's region, if the plan or the caller says.
    pub(crate) region: Option<&'a str>,
    /// One for each instance of the plan.
    members: Vec<Member<'a>>,
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    /// The owner of each main logical ID.
    pub(crate) owners: FxHashMap<&'a str, InstanceId>,
    /// Every parameter that a draft has asked for. The template has those that are still used.
    pub(crate) parameters: RefCell<BTreeMap<&'a str, Request<'a>>>,
    /// Arguments that name a resource by prediction, because referring to it would make a cycle.
    pub(crate) predicted: FxHashSet<(InstanceId, &'a str, InstanceId)>,
    pub(crate) portable: Portable<'a>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) conventions: Conventions<'a>,
    /// For each CloudFormation type that has come up, why the region lacks it, if it does.
    pub(crate) missing_types: RefCell<FxHashMap<&'static str, Option<Gap>>>,
}

/// An instance of the plan, and what has been decided about it.
#[derive(Default)]
pub(crate) struct Member<'a> {
    /// As resolving gave them, until they are prepared and become `body`.
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) body: Block<'a>,
    pub(crate) after: SmallVec<[InstanceId; 2]>,
    pub(crate) prevent_destroy: bool,
    pub(crate) condition: Option<Value<'a>>,
    pub(crate) entry: Option<&'static Entry>,
    /// The rule in use, and its position among the entry's.
    pub(crate) rule: Option<(usize, &'static Rule)>,
    pub(crate) logical_id: &'a str,
    /// What it is folded into.
    pub(crate) parents: Vec<InstanceId>,
    /// What is folded into it.
    pub(crate) folds: Vec<InstanceId>,
    pub(crate) skip: Option<Skip>,
    /// The top-level arguments that are left out.
    pub(crate) dropped: Vec<&'a str>,
    /// A draft has read one of its arguments, so dropping one may change that draft.
    pub(crate) is_consulted: Cell<bool>,
    /// Why those arguments, and single entries of maps, are left out.
    pub(crate) losses: Vec<Loss<'a>>,
    pub(crate) assumed: &'a [Assumption<'a>],
}

/// A parameter, and why there is one.
#[derive(Clone)]
pub(crate) struct Request<'a> {
    pub(crate) parameter: Parameter<'a>,
    pub(crate) reason: ParameterReason,
    /// What it stands for. Two requests for one name must agree on it.
    pub(crate) source: &'a str,
    pub(crate) is_contested: bool,
}

impl<'a, 'p> Model<'a, 'p> {
    pub(crate) fn new(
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

    pub(crate) fn is_importing(&self) -> bool {
        self.options.mode == request::Mode::Import
    }

    /// Whether the instance is, so far, in the template, by itself or in a parent.
    pub(crate) fn is_live(&self, id: InstanceId) -> bool {
        self[id].rule.is_some() && self[id].skip.is_none()
    }

    /// The instance whose resource carries this one.
    pub(crate) fn carrier(&self, id: InstanceId) -> InstanceId {
        self[id].parents.first().copied().unwrap_or(id)
    }

    /// Skips an instance, unless it is skipped already.
    pub(crate) fn skip(&mut self, id: InstanceId, reason: SkipReason, detail: impl Into<String>) {
        self[id].skip.get_or_insert_with(|| Skip { reason, detail: detail.into(), cause: None });
    }

    /// The value with no symbols and no secret marks, if every new stack would have the same.
    pub(crate) fn concrete(&self, value: Value<'a>) -> Option<Value<'a>> {
        resolve::concrete(self.arena, &|term| self.settled(term), value)
    }

    /// Calls one of Terraform's functions.
    pub(crate) fn call(&self, name: &str, args: &[Value<'a>]) -> Value<'a> {
        resolve::call(self.arena, &|term| self.settled(term), name, args)
    }

    pub(crate) fn settled(&self, term: &Term<'a>) -> Option<Value<'a>> {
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
    pub(crate) fn add_loss(&mut self, loss: Loss<'a>) {
        // Most that have a loss have one, and a list's first room is for four.
        self.losses.reserve_exact(usize::from(self.losses.is_empty()));
        self.losses.push(loss);
    }

    /// Whether an argument is still there for another resource to read.
    pub(crate) fn offers(&self, argument: &str) -> bool {
        self.is_consulted.set(true);
        !self.dropped.contains(&argument)
    }

    /// The type of its main resource, if it has one of its own.
    pub(crate) fn declares(&self) -> Option<&'static ResourceType> {
        if let Head::Declare(resource) = self.rule?.1.head { Some(resource) } else { None }
    }
}

// There is a member for every identifier of the plan, so indexing cannot miss.
impl<'a> Index<InstanceId> for Model<'a, '_> {
    type Output = Member<'a>;

    fn index(&self, id: InstanceId) -> &Member<'a> {
        &self.members[id.0]
    }
}

impl<'a> IndexMut<InstanceId> for Model<'a, '_> {
    fn index_mut(&mut self, id: InstanceId) -> &mut Member<'a> {
        &mut self.members[id.0]
    }
}
