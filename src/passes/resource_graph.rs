//! What each resource of a template needs, by position, and an order that respects it.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::deployment::{Stack, StackPins};
use crate::graph::{Positions, dependencies_first};
use crate::passes::surveys::Surveys;
use crate::schema::custom::{self, CustomType};
use crate::template::{Mention, Reference, Resource, Template};
use crate::value::InstanceId;

/// The bytes of a parameter or an output that passes a value on, apart from the names in it.
const PASSING_BYTES: usize = 400;
/// An attribute whose name ends so gives a secret.
const SECRET_ENDINGS: [&str; 7] =
    ["Secret", "SecretAccessKey", "SecretKey", "Password", "Token", "PrivateKey", "ApiKey"];

pub(super) struct ResourceGraph<'a> {
    /// In the order of the template's resources.
    pub(super) resources: Vec<GraphResource<'a>>,
    /// By logical ID.
    pub(super) positions: FxHashMap<&'a str, usize>,
    pub(super) needs: Vec<Need<'a>>,
    need_positions: FxHashMap<Mention<'a>, usize>,
    /// What the template's outputs need.
    pub(super) output_needs: Positions,
}

pub(super) struct GraphResource<'a> {
    /// The instance that it belongs to. For what a fold makes, that is the fold's parent.
    pub(super) carrier: InstanceId,
    /// The nested stack that `$stack` gives it.
    pub(super) pin: Option<&'a str>,
    /// `$template` adds it, so it belongs to no module.
    pub(super) is_added: bool,
    /// A bound on its size in a template.
    pub(super) bytes: usize,
    pub(super) needs: Positions,
    /// The needs that it meets.
    pub(super) gives: Positions,
    /// The resources in its `DependsOn`.
    pub(super) depends_on: Positions,
}

/// A value, a condition or a mapping that some resource or output names.
pub(super) struct Need<'a> {
    pub(super) mention: Mention<'a>,
    /// The resource that gives the value, if a resource does.
    pub(super) maker: Option<usize>,
    /// The outputs together count as one.
    pub(super) readers: usize,
    /// What it adds to a template that declares it or passes it on.
    pub(super) bytes: usize,
    /// Outputs are shown to all who can describe a stack, so its readers stay with its maker.
    pub(super) is_secret: bool,
}

impl<'a> ResourceGraph<'a> {
    pub(super) fn new(stack: &Stack<'a>, pins: &StackPins<'a>, surveys: &Surveys<'a>) -> Self {
        let template = &stack.template;
        let resources = &template.resources;
        let mut graph = Self {
            resources: Vec::with_capacity(resources.len()),
            positions: resources
                .iter()
                .enumerate()
                .map(|(position, it)| (it.logical_id, position))
                .collect(),
            needs: Vec::with_capacity(resources.len()),
            need_positions: FxHashMap::with_capacity_and_hasher(resources.len(), FxBuildHasher),
            output_needs: Positions::new(),
        };
        let mut mentions = Vec::new();
        for (resource, origin) in resources.iter().zip(&stack.origins) {
            surveys.mentions(resource, &mut mentions);
            let node = GraphResource {
                carrier: origin.carrier,
                pin: if origin.is_added() { None } else { pins.get(&origin.carrier).copied() },
                is_added: origin.is_added(),
                bytes: surveys.most_bytes(resource),
                needs: graph.count_readers(template, &mut mentions),
                gives: Positions::new(),
                depends_on: resource
                    .depends_on
                    .iter()
                    .filter_map(|it| graph.positions.get(it).copied())
                    .collect(),
            };
            graph.resources.push(node);
        }
        for output in template.outputs.values() {
            output.mentions(&mut mentions);
        }
        graph.output_needs = graph.count_readers(template, &mut mentions);
        for (position, need) in graph.needs.iter().enumerate() {
            if let Some(maker) = need.maker {
                graph.resources[maker].gives.push(position);
            }
        }
        graph
    }

    /// Counts one reader of each mention, and of all that the conditions among them name. Empties
    /// the list.
    fn count_readers(
        &mut self,
        template: &Template<'a>,
        mentions: &mut Vec<Mention<'a>>,
    ) -> Positions {
        let (mut found, mut conditions) = (Positions::new(), Vec::new());
        while let Some(mention) = mentions.pop() {
            match mention {
                Mention::Scalar(reference) if is_same_in_every_stack(reference) => continue,
                Mention::Condition(name) if conditions.contains(&name) => continue,
                Mention::Condition(name) => {
                    conditions.push(name);
                    if let Some(condition) = template.conditions.get(name) {
                        condition.mentions(mentions);
                    }
                }
                _ => {}
            }
            found.push(*self.need_positions.entry(mention).or_insert_with(|| {
                self.needs.push(Need::new(template, &self.positions, mention));
                self.needs.len() - 1
            }));
        }
        found.sort_unstable();
        found.dedup();
        for need in &found {
            self.needs[*need].readers += 1;
        }
        found
    }

    pub(super) fn need_of(&self, mention: Mention<'a>) -> Option<usize> {
        self.need_positions.get(&mention).copied()
    }

    /// Pairs of a resource and one that may not be in a later stack. A secret gives a pair each
    /// way.
    pub(super) fn edges(&self, from: usize) -> impl Iterator<Item = (usize, usize)> {
        let node = &self.resources[from];
        let needs = || node.needs.iter().map(|need| &self.needs[*need]);
        let forward = needs().filter_map(|need| need.maker).chain(node.depends_on.iter().copied());
        let back = needs().filter(|need| need.is_secret).filter_map(|need| need.maker);
        forward.map(move |to| (from, to)).chain(back.map(move |maker| (maker, from)))
    }

    /// Cuts a set of resources into groups by key, joins the groups that are on a cycle, and puts
    /// each after those that it needs.
    pub(super) fn clusters<K: Eq + std::hash::Hash>(
        &self,
        set: &[usize],
        key: impl Fn(usize) -> K,
    ) -> Vec<Vec<usize>> {
        let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        let mut group_of = FxHashMap::with_capacity_and_hasher(set.len(), FxBuildHasher);
        for &position in set {
            let number = *numbers.entry(key(position)).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[number].push(position);
            group_of.insert(position, number);
        }
        let edges = set.iter().flat_map(|position| self.edges(*position));
        let edges =
            edges.filter_map(|(from, to)| Some((*group_of.get(&from)?, *group_of.get(&to)?)));
        let joined =
            |cycle: Vec<usize>| cycle.iter().flat_map(|group| &groups[*group]).copied().collect();
        dependencies_first(groups.len(), edges).into_iter().map(joined).collect()
    }
}

impl<'a> Need<'a> {
    fn new(
        template: &Template<'a>,
        positions: &FxHashMap<&'a str, usize>,
        mention: Mention<'a>,
    ) -> Self {
        let local = Self { mention, maker: None, readers: 0, bytes: 0, is_secret: false };
        match mention {
            Mention::Condition(name) => Self {
                bytes: name.len() + template.conditions.get(name).map_or(0, |it| it.most_bytes()),
                ..local
            },
            Mention::Mapping(name) => Self {
                bytes: name.len() + template.mappings.get(name).map_or(0, |it| it.most_bytes()),
                ..local
            },
            Mention::Scalar(reference) | Mention::List(reference) => {
                let maker = positions.get(reference.name).copied();
                let resource = maker.and_then(|position| template.resources.get(position));
                let condition = resource.and_then(|it| it.condition).map_or(0, str::len);
                let name = reference.name.len() + reference.attribute.map_or(0, str::len);
                let is_secret = resource.zip(reference.attribute).is_some_and(gives_secret);
                Self { maker, bytes: PASSING_BYTES + 2 * name + condition, is_secret, ..local }
            }
        }
    }
}

fn gives_secret((resource, attribute): (&Resource<'_>, &str)) -> bool {
    SECRET_ENDINGS.iter().any(|ending| attribute.ends_with(ending))
        || (resource.type_name, attribute) == ("AWS::SSM::Parameter", "Value")
        || custom::get(resource.type_name).is_some_and(CustomType::gives_secrets)
}

/// A nested stack has a name and an ID of its own, so the root's are passed down.
fn is_same_in_every_stack(reference: Reference<'_>) -> bool {
    reference.name.starts_with("AWS::")
        && !matches!(reference.name, "AWS::StackName" | "AWS::StackId")
}
