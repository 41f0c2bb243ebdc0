//! Fills nested stacks one after another, for `split=auto`. Resources come after all that they
//! need, so no stack needs a later one. A set is cut only if no stack could hold it, and then along
//! modules.

use crate::address::Key;
use crate::passes::Inputs;
use crate::passes::nest::advice;
use crate::passes::nest::layout::StackLayout;
use crate::passes::nest::usage::QuotaUsage;
use crate::passes::resource_graph::ResourceGraph;
use crate::plan::ModuleId;
use crate::report::Error;
use crate::value::InstanceId;

pub(super) fn layout<'a>(
    graph: &ResourceGraph<'a>,
    all: &[usize],
    inputs: &Inputs<'a, '_>,
) -> Result<StackLayout<'a>, Error> {
    let layout = StackLayout::new(graph.resources.len());
    let mut packer = Packer { inputs, graph, layout, open: None, last_number: 0 };
    packer.cut(all, 1)?;
    Ok(packer.layout)
}

struct Packer<'a, 'p> {
    inputs: &'p Inputs<'a, 'p>,
    graph: &'p ResourceGraph<'a>,
    layout: StackLayout<'a>,
    /// The last stack, while it may take more.
    open: Option<QuotaUsage>,
    /// In the name of the last stack that no pin names.
    last_number: usize,
}

/// What stays together in one cut. Each level is finer than the one before.
#[derive(PartialEq, Eq, Hash)]
enum Grouping<'a, 'p> {
    Pin(&'a str),
    Module(ModuleId),
    /// Instances with one key tend to refer to each other.
    Key(ModuleId, &'p Key<'a>),
    Instance(InstanceId),
    Resource(usize),
}

impl<'a, 'p> Packer<'a, 'p> {
    /// Places a set, keeping together what `level` groups: modules of that depth, then instances
    /// with one key, then single instances, and at last single resources. Recursion is bounded by
    /// the depth of the modules.
    fn cut(&mut self, set: &[usize], level: usize) -> Result<(), Error> {
        let plan = self.inputs.plan;
        let depths =
            set.iter().map(|it| plan[plan[self.graph.resources[*it].carrier].module].path.len());
        let instance_level = depths.max().unwrap_or(0) + 2;
        let group = |position| self.group(position, level, level > instance_level);
        for cluster in self.graph.clusters(set, group) {
            self.inputs.budget.check()?;
            // What `$template` adds stays in the root. What needs it then goes in a later stack
            // than what it needs.
            if cluster.iter().all(|position| self.graph.resources[*position].is_added) {
                if cluster.iter().any(|position| self.graph.edges(*position).next().is_some()) {
                    self.open = None;
                }
                continue;
            }
            let mut pins = cluster.iter().map(|position| self.graph.resources[*position].pin);
            let is_settled = match pins.clone().flatten().next() {
                Some(pin) if level >= instance_level || pins.all(|it| it == Some(pin)) => {
                    self.add_pinned(&cluster, pin)?;
                    true
                }
                Some(_) => false,
                // What fits nowhere stays in the root, which can read any number of outputs.
                None => self.try_to_add(&cluster) || level > instance_level,
            };
            if !is_settled {
                self.cut(&cluster, level + 1)?;
            }
        }
        Ok(())
    }

    fn group(&self, position: usize, level: usize, is_last: bool) -> Grouping<'a, 'p> {
        let (plan, resource) = (self.inputs.plan, &self.graph.resources[position]);
        if let Some(pin) = resource.pin {
            return Grouping::Pin(pin);
        }
        if is_last || resource.is_added {
            return Grouping::Resource(position);
        }
        let instance = &plan[resource.carrier];
        let depth = plan[instance.module].path.len();
        let mut outward =
            std::iter::successors(Some(instance.module), |module| plan[*module].parent);
        if let Some(module) = depth.checked_sub(level).and_then(|up| outward.nth(up)) {
            return Grouping::Module(module);
        }
        match &instance.key {
            Some(key) if level == depth + 1 => Grouping::Key(instance.module, key),
            _ => Grouping::Instance(resource.carrier),
        }
    }

    /// Puts a set in the open stack or in a new one. If neither holds it, no stack is left open.
    fn try_to_add(&mut self, set: &[usize]) -> bool {
        if let Some(usage) = &mut self.open
            && usage.add(self.graph, set).is_ok()
        {
            self.layout.add_to_last(set);
            return true;
        }
        self.open = None;
        let mut usage = QuotaUsage::default();
        if usage.add(self.graph, set).is_err() {
            return false;
        }
        self.open = Some(usage);
        let name = self.next_name();
        self.layout.add_stack(name, set);
        true
    }

    fn next_name(&mut self) -> &'a str {
        loop {
            self.last_number += 1;
            let name = self.inputs.arena.format(format_args!("Part{}", self.last_number));
            if !self.graph.resources.iter().any(|resource| resource.pin == Some(name)) {
                return name;
            }
        }
    }

    /// A pinned stack also takes what lies between its pinned resources.
    fn add_pinned(&mut self, set: &[usize], name: &'a str) -> Result<(), Error> {
        let pins: Vec<_> =
            set.iter().map(|it| self.graph.resources[*it].pin.unwrap_or(name)).collect();
        advice::require_one_stack(self.inputs.plan, self.graph, set, &pins, name)?;
        self.open = None;
        self.layout.add_stack(name, set);
        Ok(())
    }
}
