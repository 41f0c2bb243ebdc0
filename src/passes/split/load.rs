//! How much of each quota a nested stack takes, as resources are added to it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::passes::split::graph::Graph;
use crate::template::{Mention, quota};

/// Room for the headings and the description.
const FRAME_BYTES: usize = 2048;

#[derive(Default)]
pub(super) struct Load {
    members: FxHashSet<usize>,
    /// For each need, how many of its readers are here.
    readers: FxHashMap<usize, usize>,
    parameters: usize,
    /// The values made here that have a reader elsewhere, so far.
    outputs: usize,
    mappings: usize,
    bytes: usize,
}

impl Load {
    /// Adds resources, after all in this stack that they need. An error says which quota is now passed.
    pub(super) fn add(&mut self, graph: &Graph<'_>, set: &[usize]) -> Result<(), String> {
        past(self.members.len() + set.len(), quota::RESOURCES, "resources").map_or(Ok(()), Err)?;
        self.members.extend(set);
        let members = || set.iter().map(|position| &graph.members[*position]);
        for member in members() {
            self.outputs += member.gives.len();
            self.bytes += member.bytes + member.gives.iter().map(|it| graph.needs[*it].bytes).sum::<usize>();
        }
        for &position in members().flat_map(|member| &member.needs) {
            let (need, readers) = (&graph.needs[position], self.readers.entry(position).or_default());
            *readers += 1;
            if need.maker.is_some_and(|maker| self.members.contains(&maker)) {
                if *readers == need.readers {
                    self.outputs -= 1;
                    self.bytes -= need.bytes;
                }
            } else if *readers == 1 {
                self.bytes += need.bytes;
                match need.mention {
                    Mention::Scalar(_) | Mention::List(_) => self.parameters += 1,
                    Mention::Mapping(_) => self.mappings += 1,
                    Mention::Condition(_) => {}
                }
            }
        }
        past(self.parameters, quota::SECTION_ENTRIES, "parameters")
            .or_else(|| past(self.outputs, quota::SECTION_ENTRIES, "outputs"))
            .or_else(|| past(self.mappings, quota::SECTION_ENTRIES, "mappings"))
            .or_else(|| past(self.bytes + FRAME_BYTES, quota::TEMPLATE_BYTES, "bytes"))
            .map_or(Ok(()), Err)
    }
}

pub(super) fn past(count: usize, most: usize, what: &str) -> Option<String> {
    (count > most).then(|| format!("{count} {what}, and CloudFormation takes {most}"))
}
