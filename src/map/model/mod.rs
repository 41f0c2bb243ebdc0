//! What is known and decided of each instance of the plan.
//!
//! The steps of `map` change the model one after another, each through `&mut`. Whatever interprets
//! a rule reads it through a `View`, and so cannot change it. The only cells are caches, and
//! the marks on the overrides that were used.

pub(crate) mod archives;
pub(crate) mod choices;
pub(crate) mod fields;
pub(crate) mod gap;
pub(crate) mod index;
pub(crate) mod overrides;
mod parameters;
pub(crate) mod requests;
pub(crate) mod tidiness;
mod variables;
pub(crate) mod view;

use std::cell::RefCell;
use std::ops::{Index, IndexMut};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::address::Mode;
use crate::budget::Budget;
use crate::catalog::convention::Conventions;
use crate::catalog::rule::{Head, Rule};
use crate::catalog::{self, CatalogEntry};
use crate::deployment::AwsWaits;
use crate::map::model::archives::Archives;
use crate::map::model::gap::{Gap, Loss, Place, PlaceStep, Skip};
use crate::map::model::index::Links;
use crate::map::model::overrides::Overrides;
use crate::map::model::requests::Requests;
use crate::place::Placement;
use crate::plan::{Location, Plan};
use crate::previous::Lineage;
use crate::report::{SkipReason, Warning};
use crate::request::{self, Options};
use crate::resolve::{Block, Content, Field, KnownSecrets, Lifted, Origin, Resolution};
use crate::schema::cloudformation::ResourceType;
use crate::source::Files;
use crate::value::{self, Arena, Guess, InstanceId, SymbolicKeys, Value};

pub(crate) struct Model<'a, 'p> {
    pub(crate) arena: &'a Arena,
    pub(crate) plan: &'p Plan<'a>,
    /// The `sources` part, if it was sent.
    pub(crate) files: Option<&'p Files<'a>>,
    pub(crate) archives: Archives<'a>,
    pub(crate) options: &'p Options,
    pub(crate) budget: &'p Budget,
    pub(crate) overrides: Overrides<'a>,
    /// What each instance is in `previous`.
    pub(crate) lineage: Lineage<'a, 'p>,
    pub(crate) secrets: KnownSecrets<'a>,
    pub(crate) symbolic_keys: SymbolicKeys<'a>,
    pub(crate) links: Links<'a>,
    /// The default stack's region, if the plan or the caller says.
    pub(crate) region: Option<&'a str>,
    pub(crate) whereabouts: Whereabouts<'a>,
    /// One for each instance of the plan.
    members: Vec<Member<'a>>,
    pub(crate) outputs: Vec<(&'a str, Value<'a>)>,
    /// The owner of each main logical ID.
    pub(crate) owners: FxHashMap<&'a str, InstanceId>,
    /// All that drafts have asked for. The template has what is still used.
    pub(crate) granted: Requests<'a>,
    /// Arguments that name a resource by prediction, because referring to it would make a cycle.
    pub(crate) predicted: FxHashSet<(InstanceId, &'a str, InstanceId)>,
    /// The generated secrets that no dynamic reference may give to a stack.
    pub(crate) read_by_handler: FxHashSet<InstanceId>,
    /// Empty until the drafts are settled.
    pub(crate) order: Order<'a>,
    /// The variables that are left open.
    pub(crate) lifted: Lifted<'a>,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) conventions: Conventions<'a>,
    /// For each region and CloudFormation type that have come up, why the one lacks the other.
    pub(crate) missing_types: RefCell<FxHashMap<TypeInRegion<'a>, Option<Gap>>>,
}

/// What the resources wait for, beyond what they refer to.
#[derive(Default)]
pub(crate) struct Order<'a> {
    /// What the configuration and the rules give each resource, in the order of the drafts.
    pub(crate) depends_on: Vec<Vec<&'a str>>,
    pub(crate) aws: AwsWaits<'a>,
}

type TypeInRegion<'a> = (Option<&'a str>, &'static str);

/// What mapping adds to the plan's locations.
#[derive(Default)]
pub(crate) struct Whereabouts<'a> {
    /// Those that a pin, or a value that the plan lacks, puts elsewhere.
    pub(crate) moved: FxHashMap<InstanceId, Location<'a>>,
    /// Where the provider of each pinned one is. Its values still speak of that region.
    pub(crate) pinned_from: FxHashMap<InstanceId, Location<'a>>,
    /// In an import that one stack cannot hold, the number of each instance's stack, if not 0.
    pub(crate) import_stacks: FxHashMap<InstanceId, usize>,
}

/// An instance of the plan, and what has been decided about it.
#[derive(Default)]
pub(crate) struct Member<'a> {
    /// As resolving gave them, until they are prepared and become `body`.
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) body: Block<'a>,
    /// The arguments in which a variable switches a block, with the blocks that the plan lacks.
    pub(crate) switched_fields: &'a [Field<'a>],
    pub(crate) after: SmallVec<[InstanceId; 2]>,
    pub(crate) prevent_destroy: bool,
    pub(crate) condition: Option<Value<'a>>,
    pub(crate) entry: Option<&'static CatalogEntry>,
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
    pub(crate) is_consulted: bool,
    /// Why those arguments, and single entries of maps, are left out.
    pub(crate) losses: Vec<Loss<'a>>,
    pub(crate) assumed: &'a [Assumption<'a>],
}

/// A guess that was accepted, where the plan's JSON does not say what a place holds.
#[derive(Clone, Copy)]
pub(crate) struct Assumption<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) taken: Taken<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Taken<'a> {
    /// To be this attribute of this instance.
    Guessed(Guess, InstanceId, &'a str),
    /// To leave this argument, itself or one inside it, to the provider.
    Unset(&'a str),
}

impl<'a, 'p> Model<'a, 'p> {
    pub(crate) fn new(
        arena: &'a Arena,
        plan: &'p Plan<'a>,
        options: &'p Options,
        budget: &'p Budget,
        resolution: Resolution<'a>,
        overrides: Overrides<'a>,
        secrets: KnownSecrets<'a>,
    ) -> Self {
        let mut entries = FxHashMap::default();
        let members =
            plan.instances().zip(resolution.instances).map(|((_, instance), resolved)| {
                let type_name = instance.resource.type_name;
                let is_converted = instance.resource.mode == Mode::Managed && instance.is_aws();
                Member {
                    fields: resolved.fields,
                    after: resolved.after,
                    prevent_destroy: resolved.prevent_destroy,
                    condition: resolved.condition,
                    entry: is_converted
                        .then(|| {
                            *entries.entry(type_name).or_insert_with(|| catalog::entry(type_name))
                        })
                        .flatten(),
                    ..Member::default()
                }
            });
        let mut members: Vec<_> = members.collect();
        // An import leaves alone what its template does not name.
        if !plan.is_rewound {
            for unset in
                resolution.possible_fallbacks.chunk_by(|one, next| one.instance == next.instance)
            {
                let assumed = unset.iter().map(|it| Assumption {
                    place: Place::of(it.instance).then(arena, PlaceStep::Field(it.argument)),
                    taken: Taken::Unset(it.name),
                });
                if let Some(member) = unset.first().and_then(|it| members.get_mut(it.instance.0)) {
                    member.assumed = arena.collect(assumed);
                }
            }
        }
        Self {
            arena,
            plan,
            options,
            budget,
            overrides,
            lineage: Lineage::default(),
            secrets,
            symbolic_keys: resolution.symbolic_keys,
            links: Links::default(),
            files: None,
            archives: Archives::default(),
            region: None,
            whereabouts: Whereabouts::default(),
            members,
            outputs: resolution.outputs,
            owners: FxHashMap::with_capacity_and_hasher(plan.instance_count(), FxBuildHasher),
            granted: Requests::default(),
            conventions: Conventions::default(),
            missing_types: RefCell::default(),
            predicted: FxHashSet::default(),
            read_by_handler: FxHashSet::default(),
            order: Order::default(),
            lifted: resolution.lifted,
            warnings: plan.warnings.iter().cloned().chain(resolution.warnings).collect(),
        }
    }

    pub(crate) fn is_importing(&self) -> bool {
        self.options.mode == request::Mode::Import
    }

    /// Whether the stack takes the instance as Terraform made it, now or in an earlier import.
    pub(crate) fn is_imported(&self, id: InstanceId) -> bool {
        self.is_importing() || self.lineage.is_imported(id)
    }

    /// Whether an earlier import left it with Terraform, and `$create` does not say otherwise.
    pub(crate) fn stays_with_terraform(&self, id: InstanceId) -> bool {
        let instance = &self.plan[id];
        self.lineage.stayed_with_terraform(id, instance.is_applied())
            && !self.overrides.is_set(instance.address, overrides::CREATE)
    }

    /// The address that an instance's names are made from.
    pub(crate) fn named_as(&self, id: InstanceId) -> &'a str {
        self.lineage.named_as(self.plan[id].address)
    }

    /// Whether it belongs to another provider, and the stack generates its results.
    pub(crate) fn is_generated(&self, id: InstanceId) -> bool {
        let is_placeholder = || self[id].entry.is_some_and(catalog::generators::is_placeholder);
        !self.plan[id].is_aws() && self.is_live(id) && !is_placeholder()
    }

    /// Whether the instance is, so far, in the template, by itself or in a parent.
    pub(crate) fn is_live(&self, id: InstanceId) -> bool {
        self[id].rule.is_some() && self[id].skip.is_none()
    }

    /// An instance's own account and region. A fold is deployed in its parent's.
    pub(crate) fn location(&self, id: InstanceId) -> Location<'a> {
        self.whereabouts.moved.get(&id).copied().unwrap_or_else(|| self.plan.locations.of(id))
    }

    /// The instance whose resource carries this one.
    pub(crate) fn carrier(&self, id: InstanceId) -> InstanceId {
        self[id].parents.first().copied().unwrap_or(id)
    }

    /// Skips an instance, unless it is skipped already.
    pub(crate) fn skip(&mut self, id: InstanceId, reason: SkipReason, detail: impl Into<String>) {
        self[id].skip.get_or_insert_with(|| Skip::new(reason, detail));
    }

    pub(crate) fn placement(&self, id: InstanceId) -> Placement {
        Placement::of(self[id].skip.as_ref().map(|skip| skip.reason))
    }

    /// Whether a field, or one inside it, is a restriction that is switched on.
    pub(crate) fn holds_restriction(&self, id: InstanceId, field: &Field<'_>) -> bool {
        let is_restriction = fields::is_on(field)
            && self[id].entry.is_some_and(|entry| entry.is_restriction(field.name));
        let inner = |blocks: &[Block<'_>]| {
            blocks
                .iter()
                .flat_map(|block| block.fields)
                .any(|inner| inner.origin == Origin::Written && self.holds_restriction(id, inner))
        };
        is_restriction
            || match field.content {
                Content::Blocks(blocks) => inner(blocks),
                // Blocks that are wholly unknown may hold any of their arguments.
                Content::Value(Value::Unknown(_)) => {
                    self[id].entry.is_some_and(|entry| entry.may_hold_restriction(field.name))
                }
                Content::Value(_) => false,
            }
    }

    /// The instance whose skip led to this one's, or else this one.
    pub(crate) fn first_cause(&self, id: InstanceId) -> InstanceId {
        self[id].skip.as_ref().and_then(|skip| skip.cause).unwrap_or(id)
    }

    /// A sentence on the first cause of a cascade of skips, with a space before it.
    pub(crate) fn explain_cause(&self, skipped: Option<InstanceId>) -> String {
        if let Some(first) = skipped.map(|id| self.first_cause(id))
            && let Some(skip) = &self[first].skip
        {
            return format!(" The first cause is {}: {}", self.plan[first].address, skip.detail);
        }
        String::new()
    }

    /// What the plan says of the account, region or zones that an open template leaves to the
    /// stack.
    pub(crate) fn planned_context(&self, context: value::Context) -> Option<Value<'a>> {
        self.lifted.contexts.iter().find(|(it, _)| *it == context).map(|(_, value)| *value)
    }

    /// An attribute with its address, to name a parameter after.
    pub(crate) fn source_of(&self, place: Place<'a>) -> &'a str {
        self.arena.format(format_args!("{}.{place}", self.plan[place.member].address))
    }

    /// Takes over what the reader of a view has asked for.
    pub(crate) fn grant(&mut self, mut requests: Requests<'a>) {
        for id in requests.consulted.drain(..) {
            self[id].is_consulted = true;
        }
        self.granted.merge(requests);
    }
}

impl<'a> Member<'a> {
    pub(crate) fn add_loss(&mut self, loss: Loss<'a>) {
        // Most that have a loss have one, and a list's first room is for four.
        self.losses.reserve_exact(usize::from(self.losses.is_empty()));
        self.losses.push(loss);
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
