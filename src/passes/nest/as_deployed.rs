//! The layout for a stack that is deployed. Moving a resource to another stack replaces it, so each
//! stays where it is, unless a `$stack` says otherwise. Only what is new is placed.

use rustc_hash::FxHashMap;

use crate::deployment::{Stack, names};
use crate::passes::Inputs;
use crate::passes::nest::advice;
use crate::passes::nest::layout::StackLayout;
use crate::passes::nest::usage::QuotaUsage;
use crate::passes::resource_graph::{GraphResource, ResourceGraph};
use crate::previous::Documents;
use crate::report::Error;
use crate::request::Split;
use crate::template::quota;
use crate::value::InstanceId;

/// New resources fill the root only so far, which leaves it room for nested stacks and for growth.
const ROOT_PERCENT: usize = 80;

/// Where a resource must be, or would be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Wanted<'a> {
    Nested(&'a str),
    /// By its position, since each resource of the root can stand anywhere in the order.
    Root(usize),
    New(InstanceId),
}

struct Placer<'a, 'p> {
    inputs: &'p Inputs<'a, 'p>,
    graph: &'p ResourceGraph<'a>,
    /// The resources of each nested stack. None needs a later one.
    stacks: Vec<(&'a str, Vec<usize>)>,
    /// For each resource that is placed, the last of `stacks` that it is in or needs.
    latest: FxHashMap<usize, usize>,
    /// The resources and the bytes in the root so far.
    root: (usize, usize),
    /// The names that a new stack cannot have.
    taken: Vec<&'a str>,
}

pub(super) fn layout<'a>(
    stack: &Stack<'a>,
    (graph, all): (&ResourceGraph<'a>, &[usize]),
    deployed: &Documents<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<StackLayout<'a>, Error> {
    let (wanted, is_fixed) = wishes(stack, graph, deployed, inputs);
    let in_root = all.iter().filter(|at| matches!(wanted[**at], Wanted::Root(_)));
    let mut taken: Vec<_> =
        deployed.stacks.iter().flat_map(|it| &it.nested).map(|it| it.name).collect();
    taken.extend(graph.resources.iter().filter_map(|resource| resource.pin));
    let mut placer = Placer {
        inputs,
        graph,
        stacks: Vec::new(),
        latest: FxHashMap::default(),
        root: (in_root.clone().count(), in_root.map(|at| graph.resources[*at].bytes).sum()),
        taken,
    };
    for set in graph.clusters(all, |position| wanted[position]) {
        inputs.budget.check()?;
        // What is new goes wherever it must, between the resources of one stack.
        let fixed = set.iter().find(|position| is_fixed[**position]).or(set.first());
        let Some(&first) = fixed else { continue };
        let name_of =
            |position: usize| match wanted[if is_fixed[position] { position } else { first }] {
                Wanted::Nested(name) => name,
                Wanted::Root(_) | Wanted::New(_) => ROOT,
            };
        let homes: Vec<_> = set.iter().map(|position| name_of(*position)).collect();
        match wanted[first] {
            Wanted::New(_) => placer.add_new(&set),
            Wanted::Root(_) if homes.iter().all(|home| *home == ROOT) => placer.note(&set, None),
            Wanted::Root(_) | Wanted::Nested(_) => {
                advice::require_one_stack(inputs.plan, graph, &set, &homes, name_of(first))?;
                placer.stacks.push((name_of(first), set.clone()));
                placer.note(&set, placer.stacks.len().checked_sub(1));
            }
        }
    }
    let mut layout = StackLayout::new(graph.resources.len());
    placer.stacks.iter().for_each(|(name, set)| layout.add_stack(name, set));
    Ok(layout)
}

/// How an error names the root template among the nested ones.
const ROOT: &str = "Root";

/// For each resource, where it would be, and whether it must be there.
fn wishes<'a>(
    stack: &Stack<'a>,
    graph: &ResourceGraph<'a>,
    deployed: &Documents<'a>,
    inputs: &Inputs<'a, '_>,
) -> (Vec<Wanted<'a>>, Vec<bool>) {
    let Inputs { arena, plan, options, .. } = *inputs;
    let home_of = |position: usize| {
        let resource = deployed.resource(stack.template.resources[position].logical_id)?;
        let (key, nested) = deployed.names(resource.home);
        if key == stack.key() { Some(nested) } else { None }
    };
    let by_address =
        |id| arena.str(&names::of_nested_stack(&plan.address(id), options.logical_ids));
    let (mut of_carrier, mut of_module) = (FxHashMap::default(), FxHashMap::default());
    for (position, resource) in graph.resources.iter().enumerate() {
        if stack.handlers.contains(&stack.template.resources[position].logical_id) {
            continue;
        }
        let Some(home) = home_of(position) else { continue };
        of_carrier.entry(resource.carrier).or_insert(home);
        if let (Some(name), None, Split::Always) = (home, resource.pin, options.split) {
            // A module that was renamed keeps its stack, for its new resources too.
            let own = by_address(resource.carrier);
            let kept = of_module.entry(own).or_insert(name);
            if name == own {
                *kept = own;
            }
        }
    }
    let wish = |(position, resource): (usize, &GraphResource<'a>)| {
        let home = home_of(position).or_else(|| of_carrier.get(&resource.carrier).copied());
        match (resource.pin, home) {
            (Some(name), _) | (None, Some(Some(name))) => (Wanted::Nested(name), true),
            (None, Some(None)) => (Wanted::Root(position), true),
            (None, None) if options.split == Split::Always => {
                let own = by_address(resource.carrier);
                (Wanted::Nested(of_module.get(own).copied().unwrap_or(own)), false)
            }
            (None, None) => (Wanted::New(resource.carrier), false),
        }
    };
    graph.resources.iter().enumerate().map(wish).unzip()
}

impl<'a> Placer<'a, '_> {
    /// It joins the last stack that it needs, which keeps the order. Failing that it goes to the
    /// root, or to a stack at the end.
    fn add_new(&mut self, set: &[usize]) {
        let bytes: usize = set.iter().map(|position| self.graph.resources[*position].bytes).sum();
        let root = (self.root.0 + set.len(), self.root.1 + bytes);
        let fits_root = (root.0 + self.taken.len()) * 100 <= quota::RESOURCES * ROOT_PERCENT
            && root.1 * 100 <= quota::TEMPLATE_BYTES * ROOT_PERCENT;
        let needed = self.last_needed(set).filter(|stack| self.can_join(*stack, set));
        let last =
            self.stacks.len().checked_sub(1).filter(|it| !fits_root && self.can_join(*it, set));
        if let Some(stack) = needed.or(last) {
            self.stacks[stack].1.extend(set);
            self.note(set, Some(stack));
        } else if fits_root || QuotaUsage::default().add(self.graph, set).is_err() {
            self.root = root;
            self.note(set, None);
        } else {
            let name = self.next_name();
            self.stacks.push((name, set.to_vec()));
            self.note(set, self.stacks.len().checked_sub(1));
        }
    }

    /// A stack cannot take what needs a resource of the root that needs that stack.
    fn can_join(&self, stack: usize, set: &[usize]) -> bool {
        let members = &self.stacks[stack].1;
        let mut needs = set.iter().flat_map(|it| self.graph.edges(*it)).map(|(_, to)| to);
        let goes_round = |to: usize| self.latest.get(&to) == Some(&stack) && !members.contains(&to);
        members.len() + set.len() <= quota::RESOURCES
            && !needs.any(goes_round)
            && QuotaUsage::default().add(self.graph, &[members, set].concat()).is_ok()
    }

    fn last_needed(&self, set: &[usize]) -> Option<usize> {
        let needs = set.iter().flat_map(|position| self.graph.edges(*position));
        needs.filter_map(|(_, to)| self.latest.get(&to).copied()).max()
    }

    /// Notes where a set is: in a nested stack, or in the root.
    fn note(&mut self, set: &[usize], stack: Option<usize>) {
        if let Some(latest) = stack.or_else(|| self.last_needed(set)) {
            self.latest.extend(set.iter().map(|position| (*position, latest)));
        }
    }

    fn next_name(&mut self) -> &'a str {
        let mut names = (1..).map(|number| self.inputs.arena.format(format_args!("Part{number}")));
        let name = names.find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.push(name);
        name
    }
}
