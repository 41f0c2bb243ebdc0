//! All that a local could read in each module instance, and which of it an argument could take.
//!
//! A local sees its module's resources, its inputs and its children's outputs. Those may come from
//! other modules' locals, so the modules form a graph with cycles. It is built once. For each kind
//! of identifier the candidates are then spread along it once, so no argument walks it.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Mode, Reference, Resource, Step, Subject};
use crate::plan::{self, ModuleId, Plan};
use crate::provider::identifiers::{self, ends_with_words};
use crate::resolve::generated::Referent;
use crate::resolve::infer::sightings::Sightings;
use crate::resolve::infer::trace::{ExpressionScope, Scope, Trace, Tracer};
use crate::value::{InstanceId, Value};

/// No list of identifiers that is worth inferring is longer. It also bounds the spreading.
const MOST_CANDIDATES: usize = 16;

/// A type, and one of its arguments or attributes.
type Member<'a> = (&'a str, &'a str);

/// What the catalog knows of arguments.
#[derive(Clone, Copy)]
pub(crate) struct Identifiers {
    /// If the argument takes the attribute whole, a name that the attribute's synonyms share.
    pub(crate) taken: for<'a> fn(Member<'_>, Member<'a>) -> Option<&'a str>,
    pub(crate) takes_any_type: fn(&str, &str) -> bool,
}

/// An attribute that is not known yet, apart from whose it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Pending<'a> {
    mode: Mode,
    type_name: &'a str,
    attribute: &'a str,
    /// Something reads it by name, and not only as a part of its resource.
    is_named: bool,
    is_written: bool,
    is_nested: bool,
}

type Reads<'a> = BTreeMap<Pending<'a>, BTreeSet<InstanceId>>;

/// What the locals of one [`Scope`] can read.
#[derive(Default)]
struct Node<'a> {
    reads: Reads<'a>,
    scopes: BTreeSet<Scope>,
    is_untraceable: bool,
}

/// What an attribute is to an argument.
#[derive(Clone, Copy)]
enum Role<'a> {
    /// The argument takes it. The name is that of its synonyms.
    Candidate(&'a str),
    /// It may hold such an identifier, of something that the plan does not list.
    Rival,
    /// It may repeat such an identifier, which its own module then can see.
    Echo,
    Unrelated,
}

/// The identifiers that may reach a place.
#[derive(Clone, Default)]
pub(super) struct Candidates<'a> {
    /// By instance and synonym, an attribute.
    pub(super) found: BTreeMap<(InstanceId, &'a str), &'a str>,
    /// There may be others.
    pub(super) is_open: bool,
}

impl<'a> Candidates<'a> {
    /// Whether that added anything.
    fn absorb(&mut self, other: &Self) -> bool {
        let before = (self.found.len(), self.is_open);
        self.is_open |= other.is_open;
        for (&(instance, synonym), attribute) in &other.found {
            self.add(instance, synonym, attribute);
        }
        before != (self.found.len(), self.is_open)
    }

    fn add(&mut self, instance: InstanceId, synonym: &'a str, attribute: &'a str) {
        self.is_open |= self.found.len() > MOST_CANDIDATES;
        if !self.is_open {
            self.found.entry((instance, synonym)).or_insert(attribute);
        }
    }
}

/// One kind of identifier: the types and attributes that an argument takes, each with its synonym.
pub(super) type Kind<'a> = Vec<(&'a str, &'a str, &'a str)>;

/// The kind that each argument takes, among the identifiers that a plan is still to make.
pub(super) struct Kinds<'a> {
    identifiers: Identifiers,
    /// Each type and top-level attribute of a managed resource that is unknown somewhere.
    attributes: BTreeSet<Member<'a>>,
    by_argument: FxHashMap<Member<'a>, Kind<'a>>,
}

impl<'a> Kinds<'a> {
    pub(super) fn new(plan: &Plan<'a>, identifiers: Identifiers) -> Self {
        let mut attributes = FxHashSet::default();
        for (_, instance) in plan.managed() {
            let unknown = instance.values.entries().iter().filter(|(_, it)| is_unknown(*it));
            attributes.extend(unknown.map(|(name, _)| (instance.resource.type_name, *name)));
        }
        Self {
            identifiers,
            attributes: BTreeSet::from_iter(attributes),
            by_argument: FxHashMap::default(),
        }
    }

    /// Empty if the argument takes none of them, or takes anything.
    pub(super) fn of(&mut self, argument: Member<'a>) -> &Kind<'a> {
        let Identifiers { taken, takes_any_type } = self.identifiers;
        self.by_argument.entry(argument).or_insert_with(|| {
            if takes_any_type(argument.0, argument.1) {
                return Kind::new();
            }
            let with_synonym = |it: &Member<'a>| Some((it.0, it.1, taken(argument, *it)?));
            self.attributes.iter().filter_map(with_synonym).collect()
        })
    }
}

pub(super) struct Sources<'a, 'p> {
    plan: &'p Plan<'a>,
    pub(super) sightings: Sightings<'a>,
    /// From `relevant_attributes`. Empty before Terraform 1.2.
    relevant: FxHashSet<(usize, Resource<'a>, Option<&'a str>)>,
    nodes: BTreeMap<Scope, Node<'a>>,
    spread: FxHashMap<Kind<'a>, BTreeMap<Scope, Candidates<'a>>>,
}

impl<'a, 'p> Sources<'a, 'p> {
    pub(super) fn new(plan: &'p Plan<'a>, tracer: &mut Tracer<'a, 'p>) -> Self {
        let mut sources = Self {
            plan,
            sightings: Sightings::new(plan),
            relevant: plan::relevant_attributes(plan).collect(),
            nodes: BTreeMap::new(),
            spread: FxHashMap::default(),
        };
        let mut by_module: BTreeMap<ModuleId, Trace<'a>> =
            plan.modules().map(|module| (module, sources.visible_in(module, tracer))).collect();
        for (id, instance) in plan.instances().filter(|(_, it)| it.values.summary().has_unknown) {
            let own = Referent { instance: id, path: "" };
            by_module.entry(instance.module).or_default().referents.push(own);
        }
        for (module, trace) in by_module {
            for is_listed in [false, true] {
                let node = sources.node(&trace, Some(is_listed));
                sources.nodes.insert(Scope { module, is_listed }, node);
            }
        }
        sources
    }

    /// The module's inputs and its children's outputs.
    fn visible_in(&self, module: ModuleId, tracer: &mut Tracer<'a, 'p>) -> Trace<'a> {
        let (plan, from) = (self.plan, ExpressionScope::of_module(module));
        let Some(config) = plan.module_config(module) else {
            return Trace { is_untraceable: true, ..Trace::default() };
        };
        let mut trace = Trace::default();
        for &(name, _) in plan.call_config(module).iter().flat_map(|call| &call.body.0) {
            let (subject, before) = (Subject::Variable(name), trace.hidden.len());
            tracer.reference(from, &Reference { subject, steps: Vec::new() }, false, &mut trace);
            if self.sightings.is_known(module, subject) {
                trace.hidden.truncate(before);
            }
        }
        for (name, call) in &config.calls {
            for output in plan.configs.get(call.module).iter().flat_map(|it| it.outputs.keys()) {
                let steps = vec![Step::Attribute(output)];
                let reference = Reference { subject: Subject::Module(name), steps };
                tracer.reference(from, &reference, false, &mut trace);
            }
        }
        trace
    }

    /// `is_listed` is `None` for an argument's own references, which are certainly read.
    fn node(&self, trace: &Trace<'a>, is_listed: Option<bool>) -> Node<'a> {
        let mut node = Node { is_untraceable: trace.is_untraceable, ..Node::default() };
        for hidden in &trace.hidden {
            let Scope { module, .. } = hidden.scope;
            if hidden.local.is_none_or(|it| !self.sightings.is_known(module, Subject::Local(it))) {
                let is_listed = hidden.scope.is_listed && is_listed != Some(false);
                node.scopes.insert(Scope { module, is_listed });
            }
        }
        let mut seen = FxHashSet::default();
        for referent in trace.referents.iter().filter(|it| seen.insert(**it)) {
            self.add_reads(*referent, is_listed == Some(true), &mut node.reads);
        }
        node
    }

    fn add_reads(&self, referent: Referent<'a>, must_be_listed: bool, reads: &mut Reads<'a>) {
        let (id, instance) = (referent.instance, &self.plan[referent.instance]);
        let Resource { mode, type_name, .. } = instance.resource;
        let lists = |attribute| {
            let config = self.plan[instance.module].config;
            config.is_some_and(|it| self.relevant.contains(&(it, instance.resource, attribute)))
        };
        let is_all_read = !must_be_listed || self.relevant.is_empty() || lists(None);
        let read = referent.path.split(['.', '[']).next().unwrap_or_default();
        for &(name, value) in instance.values.entries() {
            if !value.summary().has_unknown || !read.is_empty() && read != name {
                continue;
            }
            let is_listed = lists(Some(name));
            if !is_all_read && !is_listed {
                continue;
            }
            let pending = Pending {
                mode,
                type_name,
                attribute: name,
                is_named: is_listed || read == name,
                is_written: self.plan.config(id).is_some_and(|it| it.body.get(name).is_some()),
                is_nested: false,
            };
            reads.entry(pending).or_default().insert(id);
            each_unknown_member(value, &mut |attribute| {
                let inner = Pending { attribute, is_named: false, is_written: false, ..pending };
                reads.entry(Pending { is_nested: true, ..inner }).or_default().insert(id);
            });
        }
    }

    /// All that an argument of this kind could have taken from what its expression reads.
    pub(super) fn candidates(&mut self, kind: &Kind<'a>, trace: &Trace<'a>) -> Candidates<'a> {
        let (mut candidates, scopes) = self.own_candidates(kind, &self.node(trace, None), false);
        if !self.spread.contains_key(kind) {
            self.spread.insert(kind.clone(), self.spread_along_scopes(kind));
        }
        for scope in scopes {
            if let Some(further) = self.spread.get(kind).and_then(|it| it.get(&scope)) {
                candidates.absorb(further);
            }
        }
        candidates
    }

    /// What a node reads itself, and the scopes from which more may reach it.
    fn own_candidates(
        &self,
        kind: &Kind<'a>,
        node: &Node<'a>,
        is_listed: bool,
    ) -> (Candidates<'a>, BTreeSet<Scope>) {
        let mut candidates = Candidates { is_open: node.is_untraceable, ..Candidates::default() };
        let mut scopes = node.scopes.clone();
        for (pending, instances) in &node.reads {
            match role(kind, pending) {
                Role::Candidate(synonym) => {
                    instances.iter().for_each(|id| candidates.add(*id, synonym, pending.attribute));
                }
                Role::Rival => candidates.is_open = true,
                Role::Echo => {
                    let modules = instances.iter().map(|id| self.plan[*id].module);
                    scopes.extend(modules.map(|module| Scope { module, is_listed }));
                }
                Role::Unrelated => {}
            }
        }
        (candidates, scopes)
    }

    /// A scope is visited again only when it gains a candidate, which happens a bounded number of
    /// times.
    fn spread_along_scopes(&self, kind: &Kind<'a>) -> BTreeMap<Scope, Candidates<'a>> {
        let (mut all, mut readers) = (BTreeMap::new(), FxHashMap::<_, Vec<_>>::default());
        for (&scope, node) in &self.nodes {
            let (candidates, scopes) = self.own_candidates(kind, node, scope.is_listed);
            all.insert(scope, candidates);
            scopes.into_iter().for_each(|read| readers.entry(read).or_default().push(scope));
        }
        let mut changed: BTreeSet<Scope> = all.keys().copied().collect();
        while let Some(scope) = changed.pop_last() {
            let candidates = all.get(&scope).cloned().unwrap_or_default();
            for &reader in readers.get(&scope).into_iter().flatten() {
                if all.entry(reader).or_default().absorb(&candidates) {
                    changed.insert(reader);
                }
            }
        }
        all
    }
}

fn role<'a>(kind: &Kind<'a>, pending: &Pending<'a>) -> Role<'a> {
    let Pending { mode, type_name, attribute, is_named, is_written, is_nested } = *pending;
    let taken = kind.iter().find(|it| (it.0, it.1) == (type_name, attribute));
    if let Some(&(.., synonym)) = taken
        && mode == Mode::Managed
        && !is_nested
    {
        return Role::Candidate(synonym);
    }
    if identifiers::may_be_anything(Resource { mode, type_name, name: "" }, attribute) {
        return Role::Rival;
    }
    // A part of a resource, such as a bucket's policy, often has that resource's ID as its own.
    let is_part = kind.iter().any(|it| type_name.starts_with(it.0) && type_name != it.0);
    if identifiers::holds_any_text(attribute) || attribute == "id" && is_part {
        return Role::Echo;
    }
    let stem = identifiers::stem(attribute);
    let nouns = || kind.iter().map(|it| identifiers::noun(it.0));
    let is_same_name = kind.iter().any(|it| it.1 == attribute && stem != attribute);
    if !is_same_name && !nouns().any(|noun| ends_with_words(stem, noun)) {
        return Role::Unrelated;
    }
    // A computed `vpc_id` says where the resource was put, and `default_route_table_id` names
    // something that came with it.
    let is_plain = is_same_name || nouns().any(|noun| stem == noun);
    if is_written || is_plain && !is_named { Role::Echo } else { Role::Rival }
}

fn is_unknown(value: Value<'_>) -> bool {
    matches!(value.revealed(), Value::Unknown(_))
}

/// Recursion is bounded by the depth of a value.
fn each_unknown_member<'a>(value: Value<'a>, visit: &mut dyn FnMut(&'a str)) {
    for &(name, member) in value.entries().iter().filter(|(_, it)| it.summary().has_unknown) {
        visit(name);
        each_unknown_member(member, visit);
    }
    value.items().iter().for_each(|item| each_unknown_member(*item, visit));
}
