//! `$accept` in `overrides`. A finished report goes in, and the findings that the caller has accepted
//! come out marked. They stay in the report, and count against nothing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::{Address, Key, Resource};
use crate::map::overrides::{Entry, Overrides, parse_path};
use crate::report::{ParameterReason, Report};
use crate::value::Value;

/// The accepted addresses as a tree of their steps, so that a look-up does not go through them all.
pub(crate) struct Acceptances<'o> {
    /// By position. The root of the tree is first.
    nodes: Vec<Vec<Acceptance<'o>>>,
    children: FxHashMap<(usize, Step<'o>), usize>,
}

/// A step with no key holds every key, as in `target`.
type Step<'a> = (Name<'a>, Option<Key<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name<'a> {
    Call(&'a str),
    Resource(Resource<'a>),
}

struct Acceptance<'o> {
    is_used: &'o std::cell::Cell<bool>,
    /// `true`: every attribute, and a skip.
    is_whole: bool,
    paths: FxHashSet<Vec<String>>,
}

impl<'o> Acceptances<'o> {
    pub(crate) fn new(overrides: &'o Overrides<'_>) -> Self {
        let mut tree = Self { nodes: vec![Vec::new()], children: FxHashMap::default() };
        for (text, entry) in overrides.acceptances() {
            // What is no address accepts nothing, and is reported as unused.
            let Some(address) = Address::parse(text) else { continue };
            let mut node = 0;
            for step in steps(address) {
                node = *tree.children.entry((node, step)).or_insert(tree.nodes.len());
                if node == tree.nodes.len() {
                    tree.nodes.push(Vec::new());
                }
            }
            tree.nodes[node].push(Acceptance::new(entry));
        }
        tree
    }

    pub(crate) fn mark(&self, report: &mut Report) {
        if self.children.is_empty() {
            return;
        }
        for skipped in &mut report.skipped {
            skipped.accepted = self.has_skip(&skipped.address);
        }
        for lost in &mut report.lost {
            lost.accepted = self.has_attribute(&lost.address, &lost.attribute);
        }
        for assumed in &mut report.assumed {
            assumed.accepted = self.has_attribute(&assumed.address, &assumed.attribute);
        }
        for parameter in report.parameters.iter_mut().filter(|it| it.reason == ParameterReason::Unresolved) {
            parameter.accepted =
                parameter.used_by.iter().all(|it| self.has_attribute(&it.address, &it.attribute));
        }
    }

    /// Whether the caller accepts that an instance is skipped.
    pub(crate) fn has_skip(&self, address: &str) -> bool {
        self.any(address, |acceptance| acceptance.is_whole)
    }

    /// Accepting a block or a map accepts all that is inside it.
    fn has_attribute(&self, address: &str, attribute: &str) -> bool {
        let path = parse_path(attribute);
        self.any(address, |acceptance| {
            acceptance.is_whole || (1..=path.len()).any(|length| acceptance.paths.contains(&path[..length]))
        })
    }

    /// Whether an acceptance at or around an address passes a test. Each that does counts as used.
    fn any(&self, address: &str, test: impl Fn(&Acceptance<'_>) -> bool) -> bool {
        let Some(address) = Address::parse(address) else { return false };
        let children: &FxHashMap<(usize, Step<'_>), usize> = &self.children;
        let (mut nodes, mut is_accepted) = (vec![0], false);
        for (name, key) in steps(address) {
            let mut next = Vec::new();
            for node in nodes {
                next.extend(children.get(&(node, (name, None))));
                if key.is_some() {
                    next.extend(children.get(&(node, (name, key.clone()))));
                }
            }
            nodes = next;
            for acceptance in nodes.iter().flat_map(|node| &self.nodes[*node]).filter(|it| test(it)) {
                acceptance.is_used.set(true);
                is_accepted = true;
            }
        }
        is_accepted
    }
}

impl<'o> Acceptance<'o> {
    fn new(entry: &'o Entry<'_>) -> Self {
        let paths = entry.value.items().iter().filter_map(|item| item.as_str()).map(parse_path).collect();
        Self { is_used: &entry.is_used, is_whole: entry.value == Value::Bool(true), paths }
    }
}

fn steps(address: Address<'_>) -> impl Iterator<Item = Step<'_>> {
    let calls = address.module.into_iter().map(|call| (Name::Call(call.name), call.key));
    calls.chain(address.resource.map(|(resource, key)| (Name::Resource(resource), key)))
}
