//! Fills nested stacks one after another, for `split=auto`. Resources come after all that they need,
//! so no stack needs a later one. A set is cut only if no stack could hold it, and then along modules.

use crate::address::Key;
use crate::map::model::Model;
use crate::passes::split::graph::Graph;
use crate::passes::split::load::Load;
use crate::passes::split::{Layout, by_address};
use crate::plan::ModuleId;
use crate::report::Error;
use crate::value::InstanceId;

pub(super) fn pack<'a>(cx: &Model<'a, '_>, graph: &Graph<'a>) -> Result<Layout<'a>, Error> {
    let count = graph.members.len();
    let layout = Layout { names: Vec::new(), homes: vec![None; count] };
    let mut packer = Packer { cx, graph, layout, open: None, numbered: 0 };
    packer.cut(&(0..count).collect::<Vec<_>>(), 1)?;
    Ok(packer.layout)
}

struct Packer<'a, 'p> {
    cx: &'p Model<'a, 'p>,
    graph: &'p Graph<'a>,
    layout: Layout<'a>,
    /// The last stack, while it may take more.
    open: Option<Load>,
    numbered: usize,
}

/// What stays together in one cut. Each level is finer than the one before.
#[derive(PartialEq, Eq, Hash)]
enum Group<'a, 'p> {
    Pin(&'a str),
    Module(ModuleId),
    /// Instances with one key tend to refer to each other.
    Key(ModuleId, &'p Key<'a>),
    Instance(InstanceId),
    Resource(usize),
}

impl<'a, 'p> Packer<'a, 'p> {
    /// Recursion is bounded by the depth of the modules.
    fn cut(&mut self, set: &[usize], level: usize) -> Result<(), Error> {
        let plan = self.cx.plan;
        let depths = set.iter().map(|it| plan[plan[self.graph.members[*it].owner].module].path.len());
        let instance_level = depths.max().unwrap_or(0) + 2;
        let group = |position| self.group(position, level, level > instance_level);
        for cluster in self.graph.clusters(set, group) {
            self.cx.cancel.check()?;
            let pins = || cluster.iter().map(|position| self.graph.members[*position].pin);
            match pins().flatten().next() {
                Some(pin) if level >= instance_level || pins().all(|it| it == Some(pin)) => {
                    self.pinned(&cluster, pin)?;
                }
                None if self.fits(&cluster) => {}
                // It stays in the root template, which can read any number of outputs.
                None if level > instance_level => {}
                _ => self.cut(&cluster, level + 1)?,
            }
        }
        Ok(())
    }

    fn group(&self, position: usize, level: usize, is_last: bool) -> Group<'a, 'p> {
        let (plan, member) = (self.cx.plan, &self.graph.members[position]);
        let instance = &plan[member.owner];
        let depth = plan[instance.module].path.len();
        let mut outward = std::iter::successors(Some(instance.module), |module| plan[*module].parent);
        match (member.pin, depth.checked_sub(level).and_then(|up| outward.nth(up)), &instance.key) {
            (Some(pin), ..) => Group::Pin(pin),
            _ if is_last => Group::Resource(position),
            (_, Some(module), _) => Group::Module(module),
            (.., Some(key)) if level == depth + 1 => Group::Key(instance.module, key),
            _ => Group::Instance(member.owner),
        }
    }

    /// Puts a set in the open stack or in a new one. If neither holds it, no stack is left open.
    fn fits(&mut self, set: &[usize]) -> bool {
        if self.open.as_mut().is_none_or(|load| load.add(self.graph, set).is_err()) {
            let mut load = Load::default();
            self.open = load.add(self.graph, set).is_ok().then_some(load);
            if self.open.is_none() {
                return false;
            }
            let name = self.next_name();
            self.layout.names.push(name);
        }
        self.move_to_last(set);
        true
    }

    fn next_name(&mut self) -> &'a str {
        loop {
            self.numbered += 1;
            let name = self.cx.arena.format(format_args!("Part{}", self.numbered));
            if !self.graph.members.iter().any(|member| member.pin == Some(name)) {
                return name;
            }
        }
    }

    /// A pinned stack also takes what lies between its members.
    fn pinned(&mut self, set: &[usize], name: &'a str) -> Result<(), Error> {
        let pins: Vec<_> = set.iter().map(|it| self.graph.members[*it].pin.unwrap_or(name)).collect();
        if pins.iter().any(|pin| *pin != name) {
            return Err(by_address::cycle(self.cx, self.graph, set, &pins));
        }
        by_address::check_quotas(self.cx, self.graph, set, name)?;
        self.open = None;
        self.layout.names.push(name);
        self.move_to_last(set);
        Ok(())
    }

    fn move_to_last(&mut self, set: &[usize]) {
        let last = self.layout.names.len().checked_sub(1);
        for position in set {
            self.layout.homes[*position] = last;
        }
    }
}
