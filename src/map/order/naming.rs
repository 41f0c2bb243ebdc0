//! What a resource names, as a rule of `catalog/waits.txt` reads it.
//!
//! A side of a rule and a resource go in. Out come the things at its paths: resources of the
//! template, by reference or by their fixed names, and the names of what is outside it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::catalog::waits::{self, Path, Side, Step, Test, WaitRule};
use crate::graph::Positions;
use crate::map::order::declared::Declared;
use crate::template::{Leaf, Listing, Node, Scalar};

/// How many `through` lines are followed in a row.
const MOST_HOPS: usize = 4;

/// Their keys are the user's or a policy's, and say nothing of what the values are.
const FREE_FORM: [&str; 5] =
    ["Environment", "Tags", "Parameters", "DefinitionSubstitutions", "Statement"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Thing {
    Resource(usize),
    Outside(String),
}

pub(super) struct Naming<'a, 'd> {
    declared: &'d Declared<'a, 'd>,
    /// The resource whose text is being read, which decides what a bare name can mean.
    reader: usize,
    by_type: FxHashMap<&'static str, Vec<usize>>,
    /// For each type that has been asked for, its resources by their fixed names.
    by_name: FxHashMap<&'static str, FxHashMap<Cow<'a, str>, Positions>>,
}

impl<'a, 'd> Naming<'a, 'd> {
    pub(super) fn new(declared: &'d Declared<'a, 'd>) -> Self {
        let mut by_type = FxHashMap::<_, Vec<_>>::default();
        for position in 0..declared.resources.len() {
            by_type.entry(declared.type_of(position)).or_default().push(position);
        }
        Self { declared, reader: 0, by_type, by_name: FxHashMap::default() }
    }

    /// The resources that are of a side's types and pass its test, in order.
    pub(super) fn resources_of(&self, side: &Side) -> Vec<usize> {
        let mut found = match self.by_type.get(side.types) {
            Some(positions) => positions.clone(),
            None if side.types.ends_with('*') => {
                let all = 0..self.declared.resources.len();
                all.filter(|it| side.is_for(self.declared.type_of(*it))).collect()
            }
            None => Vec::new(),
        };
        if let Some(test) = &side.test {
            found.retain(|position| self.passes(*position, test));
        }
        found
    }

    fn passes(&self, position: usize, test: &Test) -> bool {
        let mut values = Vec::new();
        test.paths.iter().for_each(|path| self.values_at(position, path, &mut values));
        let Some(pattern) = &test.pattern else {
            let is_on = |value: &Node<'_>| *value != Node::Bool(false) && *value != Node::NO_VALUE;
            return values.iter().any(is_on) != test.is_negated;
        };
        let mut texts = Vec::new();
        values.into_iter().for_each(|value| scalars(value, &mut texts));
        // Where a parameter decides, the wait is there for whichever value needs it.
        let is_open = texts.iter().any(|text| !matches!(text, Scalar::Text(_)));
        let matches = |text: &Scalar<'_>| pattern.is_match(&spelled(*text));
        if test.is_negated {
            texts.is_empty() || !texts.iter().all(matches)
        } else {
            is_open && !matches!(texts[..], [Scalar::Concat(_)]) || texts.iter().any(matches)
        }
    }

    /// What a resource names at a side's paths.
    pub(super) fn things(
        &mut self,
        rule: &'static WaitRule,
        side: &Side,
        position: usize,
    ) -> Vec<Thing> {
        let mut things = Vec::new();
        if side.paths.is_empty() {
            // Any reference that AWS acts on. One in a policy or a tag is loose.
            for (target, edge) in self.declared.references(position) {
                if !edge.is_loose() {
                    self.follow(rule, target, 0, &mut things);
                }
            }
        } else if let Some(other) = side.read_in {
            for holder in self.by_type.get(other).cloned().unwrap_or_default() {
                self.read(rule, side, holder, 0, &mut things);
            }
        } else {
            self.read(rule, side, position, 0, &mut things);
        }
        things.sort_unstable();
        things.dedup();
        things
    }

    fn read(
        &mut self,
        rule: &'static WaitRule,
        side: &Side,
        position: usize,
        hops: usize,
        things: &mut Vec<Thing>,
    ) {
        let (mut values, mut texts) = (Vec::new(), Vec::new());
        for path in &side.paths {
            if path.is_empty() {
                self.follow(rule, position, hops, things);
            } else {
                self.values_at(position, path, &mut values);
            }
        }
        values.into_iter().for_each(|value| scalars(value, &mut texts));
        for scalar in texts {
            self.reader = position;
            match (&side.pattern, scalar) {
                (Some(pattern), _) => {
                    for name in pattern.names(&spelled(scalar)) {
                        self.look_up(rule, name, hops, things);
                    }
                }
                (None, Scalar::Read(reference))
                    if !rule.about.is_empty()
                        && let Some(&target) = self.declared.positions.get(reference.name) =>
                {
                    self.follow(rule, target, hops, things);
                }
                (None, _) => self.look_up(rule, &spelled(scalar), hops, things),
            }
        }
    }

    /// Adds what text names: the resources that are read in it, or else those that have its name.
    fn look_up(
        &mut self,
        rule: &'static WaitRule,
        text: &str,
        hops: usize,
        things: &mut Vec<Thing>,
    ) {
        let Some(first_type) = rule.about.first() else {
            return things.push(Thing::Outside(text.to_owned()));
        };
        let reader = self.reader;
        let mut found: Positions =
            names_read_in(text).filter_map(|it| self.declared.positions.get(it).copied()).collect();
        let types = rule.about.iter().copied().chain(rule.through.iter().map(|side| side.types));
        for type_name in types {
            let named = self.named(type_name, text).into_iter();
            found.extend(named.filter(|it| self.declared.can_name(reader, *it)));
        }
        if found.is_empty() {
            things
                .extend(names_in(first_type, text).into_iter().map(|it| Thing::Outside(it.into())));
        }
        for target in found {
            self.follow(rule, target, hops, things);
        }
    }

    /// Adds a resource if the rule is about it, and otherwise what it leads to.
    fn follow(
        &mut self,
        rule: &'static WaitRule,
        position: usize,
        hops: usize,
        things: &mut Vec<Thing>,
    ) {
        let type_name = self.declared.type_of(position);
        if rule.about.contains(&type_name) {
            things.push(Thing::Resource(position));
        } else if hops < MOST_HOPS
            && let Some(side) = rule.through.iter().find(|side| side.is_for(type_name))
        {
            self.read(rule, side, position, hops + 1, things);
        }
    }

    /// The resources of a type whose fixed name is in a text.
    fn named(&mut self, type_name: &'static str, text: &str) -> Positions {
        let (Some(line), Some(of_type)) =
            (waits::name_line(type_name), self.by_type.get(type_name))
        else {
            return Positions::new();
        };
        if !self.by_name.contains_key(type_name) {
            let mut index = FxHashMap::<_, Positions>::default();
            for &position in of_type {
                let (mut values, mut names) = (Vec::new(), Vec::new());
                self.values_at(position, &line.path, &mut values);
                values.into_iter().for_each(|value| scalars(value, &mut names));
                for name in names {
                    index.entry(spelled(name)).or_default().push(position);
                }
            }
            self.by_name.insert(type_name, index);
        }
        let Some(index) = self.by_name.get(type_name) else { return Positions::new() };
        let names = names_in(type_name, text);
        names.into_iter().filter_map(|name| index.get(name)).flatten().copied().collect()
    }

    fn values_at(&self, position: usize, path: &Path, found: &mut Vec<Node<'a>>) {
        descend(Node::Object(self.declared.resources[position].properties), path, found);
    }
}

fn names_in<'t>(type_name: &str, text: &'t str) -> Vec<&'t str> {
    match waits::name_line(type_name).and_then(|line| line.pattern.as_ref()) {
        Some(pattern) => pattern.names(text),
        None => vec![text],
    }
}

/// Recursion is bounded by the depth of the node.
fn descend<'a>(node: Node<'a>, path: &[Step], found: &mut Vec<Node<'a>>) {
    let Some((step, rest)) = path.split_first() else { return found.push(node) };
    if let Step::Text(text) = step {
        return found.push(Node::text(text));
    }
    match node {
        Node::List(items) => items.iter().for_each(|item| descend(*item, path, found)),
        Node::If(&(_, then, otherwise)) => {
            descend(then, path, found);
            descend(otherwise, path, found);
        }
        Node::Object(members) => {
            for &(key, member) in members {
                match *step {
                    Step::Property(name) if key != name => {}
                    Step::Property(_) | Step::AnyKey | Step::Text(_) => {
                        descend(member, rest, found)
                    }
                    // A key with a colon is a condition of a policy.
                    Step::Holding(word) if key.contains(word) && !key.contains(':') => {
                        descend(member, rest, found);
                    }
                    Step::Holding(_) if FREE_FORM.contains(&key) => {}
                    Step::Holding(_) => descend(member, path, found),
                }
            }
        }
        _ => {}
    }
}

/// Each text that a node may hold. Recursion is bounded by the depth of the node.
fn scalars<'a>(node: Node<'a>, found: &mut Vec<Scalar<'a>>) {
    match node {
        Node::List(items) => items.iter().for_each(|item| scalars(*item, found)),
        Node::Object(members) => members.iter().for_each(|(_, member)| scalars(*member, found)),
        Node::If(&(_, then, otherwise)) => {
            [then, otherwise].into_iter().for_each(|branch| scalars(branch, found));
        }
        Node::Scalar(Scalar::If(&(_, then, otherwise))) => {
            [then, otherwise].into_iter().for_each(|branch| scalars(Node::Scalar(branch), found));
        }
        Node::Scalar(scalar) if node != Node::NO_VALUE => found.push(scalar),
        Node::Listing(Listing::Items(items)) => {
            items.iter().for_each(|item| scalars(Node::Scalar(*item), found));
        }
        Node::Listing(Listing::If((_, then, otherwise))) => {
            [then, otherwise].into_iter().for_each(|branch| scalars(Node::Listing(branch), found));
        }
        Node::Listing(Listing::Read(reference)) => found.push(Scalar::Read(reference)),
        Node::Listing(Listing::Split(_, text)) => found.push(*text),
        _ => {}
    }
}

/// The text with `${Name}` for each resource or parameter that it reads. A pseudo parameter loses
/// its colons, which would pass for an ARN's.
fn spelled(scalar: Scalar<'_>) -> Cow<'_, str> {
    if let Scalar::Text(text) = scalar {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    Node::Scalar(scalar).each_leaf(|leaf, _| match leaf {
        Leaf::Text(part) => text.push_str(part),
        Leaf::Mention(mention) => {
            if let Some(name) = mention.read_name() {
                text.extend(["${", name.trim_start_matches("AWS::"), "}"]);
            }
        }
    });
    Cow::Owned(text)
}

fn names_read_in(spelled: &str) -> impl Iterator<Item = &str> {
    spelled.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
