//! What an update does to each resource that both the deployed templates and the new ones have.
//!
//! A parameter is taken to have its default. One that lacks a default on either side keeps the value
//! that the stack has, which is not known here.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::catalog::updates;
use crate::deployment::{Deployment, Stack};
use crate::graph::dependencies_first;
use crate::passes::Inputs;
use crate::passes::update::resolver::Resolver;
use crate::previous::{Declared, Documents, Home, StackDocument};
use crate::report::{ChangeAction, Error, ErrorCode};
use crate::schema::{self, custom};
use crate::template::Template;
use crate::value::{Arena, Value, parse_json};

/// What CloudFormation applies by itself, with no call to the service.
const ATTRIBUTES: [&str; 5] =
    ["Condition", "CreationPolicy", "DeletionPolicy", "UpdatePolicy", "UpdateReplacePolicy"];

pub(super) struct Comparison<'a> {
    /// The resources that each side makes, by logical ID, with their values resolved.
    pub(super) old: FxHashMap<&'a str, Declared<'a>>,
    pub(super) new: FxHashMap<&'a str, Declared<'a>>,
    /// Of those that both make, and that do not stay as they are.
    pub(super) outcomes: FxHashMap<&'a str, Outcome<'a>>,
    pub(super) documents: Documents<'a>,
}

pub(super) struct Outcome<'a> {
    pub(super) action: ChangeAction,
    /// The top-level properties that change or may.
    pub(super) properties: Vec<&'a str>,
    /// Those of them that replace the resource or may.
    pub(super) replacing: Vec<&'a str>,
    /// Its attributes that change, such as `DeletionPolicy`.
    pub(super) attributes: Vec<&'a str>,
    /// It goes to another stack.
    pub(super) moves: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    None,
    Possible,
    Certain,
}

/// How far the passes have come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    /// Each resource will be put in the nested stack that it is in.
    Pending,
    Done,
}

pub(super) fn compare<'a>(
    deployed: &Documents<'a>,
    deployment: &Deployment<'a>,
    nesting: Nesting,
    inputs: &Inputs<'a, '_>,
) -> Result<Comparison<'a>, Error> {
    let documents = documents(deployment, deployed, inputs.arena)?;
    let mut comparison = Comparison {
        old: resolved(deployed, &documents, deployment, inputs)?,
        new: resolved(&documents, deployed, deployment, inputs)?,
        outcomes: FxHashMap::default(),
        documents,
    };
    for logical_id in comparison.in_order() {
        inputs.budget.check()?;
        let (Some(old), Some(new)) =
            (comparison.old.get(logical_id), comparison.new.get(logical_id))
        else {
            continue;
        };
        let (from, to) = (deployed.names(old.home), comparison.documents.names(new.home));
        let moves = from.0 != to.0 || nesting == Nesting::Done && from.1 != to.1;
        if let Some(outcome) = comparison.outcome(old, new, moves) {
            comparison.outcomes.insert(logical_id, outcome);
        }
    }
    Ok(comparison)
}

fn documents<'a>(
    deployment: &Deployment<'a>,
    deployed: &Documents<'a>,
    arena: &'a Arena,
) -> Result<Documents<'a>, Error> {
    let document = |template: &Template<'a>| {
        let text = serde_json::to_string(template).ok()?;
        parse_json(arena, arena.str(&text)).ok().filter(|it| it.is_known())
    };
    let mut documents = Documents::default();
    for stack in &deployment.stacks {
        let Some(template) = document(&stack.template) else {
            let detail = "The template is larger than the limit `max-value-bytes`, so it cannot be \
                          compared with `previous`.";
            return Err(Error::new(ErrorCode::BudgetExceeded, detail));
        };
        // What comes from a stack that was not sent can be followed on neither side.
        let is_followed = |name: &&str| {
            let has_output =
                |it: &StackDocument<'_>| it.template.member("Outputs").get(name).is_some();
            deployed.parameter(name).is_none() || deployed.stacks.iter().any(has_output)
        };
        let inputs = stack.inputs.keys().copied().filter(is_followed).collect();
        let nested_file = |file: &str| document(&stack.nested.get(file)?.template);
        documents.add_stack(stack.key(), template, inputs, nested_file);
    }
    Ok(documents)
}

/// The resources of one side, but for those that a condition switches off.
fn resolved<'a>(
    side: &Documents<'a>,
    other_side: &Documents<'a>,
    deployment: &Deployment<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<FxHashMap<&'a str, Declared<'a>>, Error> {
    let settings = |home: Home, name: &str| {
        if name.starts_with("AWS::") {
            let key = side.stacks[home.stack].key;
            let stack = deployment.stacks.iter().find(|stack| stack.key() == key)?;
            return pseudo_parameter(stack, name).map(Value::String);
        }
        if other_side.parameter(name).is_some_and(|it| it.get("Default").is_none()) {
            return None;
        }
        let default = side.template(home).member("Parameters").get(name)?.get("Default")?;
        default.as_text().map(Value::String)
    };
    let mut resolver = Resolver::new(inputs.arena, side, Some(&settings));
    let mut resources = FxHashMap::default();
    for resource in &side.resources {
        inputs.budget.check()?;
        let condition = resource.body.member("Condition").as_str();
        let condition = condition.map(|name| resolver.condition(resource.home, name));
        if condition == Some(Value::Bool(false)) {
            continue;
        }
        let mut members = resolver.resolve(resource.home, resource.body)?.entries().to_vec();
        members.retain(|(key, _)| *key != "Condition");
        members.extend(condition.filter(|it| *it != Value::Bool(true)).map(|it| ("Condition", it)));
        let body = inputs.arena.object(&members);
        resources.insert(resource.logical_id, Declared { body, ..*resource });
    }
    Ok(resources)
}

fn pseudo_parameter<'a>(stack: &Stack<'a>, name: &str) -> Option<&'a str> {
    let is_commercial = |region: &&str| {
        !["cn-", "us-gov-", "eusc-"].iter().any(|it| region.starts_with(it))
            && !region.contains("-iso")
    };
    match name {
        "AWS::Region" => stack.region,
        "AWS::AccountId" => stack.account,
        "AWS::Partition" => stack.region.filter(is_commercial).and(Some("aws")),
        "AWS::URLSuffix" => stack.region.filter(is_commercial).and(Some("amazonaws.com")),
        _ => None,
    }
}

impl<'a> Comparison<'a> {
    /// The new resources, each after all that it reads.
    fn in_order(&self) -> Vec<&'a str> {
        let names: Vec<_> = self.documents.resources.iter().map(|it| it.logical_id).collect();
        let positions: FxHashMap<_, _> = names.iter().zip(0..).map(|(it, at)| (*it, at)).collect();
        let mut edges = Vec::new();
        for (from, name) in names.iter().enumerate() {
            let properties = self.new.get(name).map_or(Value::NULL, Declared::properties);
            let read = references(properties).into_iter().filter_map(|(it, _)| positions.get(it));
            edges.extend(read.map(|to| (from, *to)));
        }
        dependencies_first(names.len(), edges.into_iter())
            .concat()
            .iter()
            .map(|at| names[*at])
            .collect()
    }

    fn outcome(&self, old: &Declared<'a>, new: &Declared<'a>, moves: bool) -> Option<Outcome<'a>> {
        let (before, after) = (old.properties(), new.properties());
        let names: BTreeSet<_> =
            before.entries().iter().chain(after.entries()).map(|it| it.0).collect();
        let differs = |name: &&str| {
            self.difference(before.member(name), after.member(name)) != Difference::None
        };
        let properties: Vec<_> = names.into_iter().filter(differs).collect();
        let mut attributes = ATTRIBUTES.to_vec();
        attributes.retain(|name| !is_same(old.body.member(name), new.body.member(name)));

        let (mut replacing, mut replacement) = (Vec::new(), Difference::None);
        for &property in &properties {
            let certainty = self.replacement(new.type_name(), property, before, after);
            if certainty != Difference::None {
                replacing.push(property);
                replacement = replacement.max(certainty);
            }
        }
        let action = match replacement {
            _ if moves || old.type_name() != new.type_name() => ChangeAction::Replace,
            Difference::Certain => ChangeAction::Replace,
            Difference::Possible => ChangeAction::MayReplace,
            Difference::None if properties.is_empty() && attributes.is_empty() => return None,
            Difference::None => ChangeAction::Update,
        };
        Some(Outcome { action, properties, replacing, attributes, moves })
    }

    /// How sure it is that a change in a top-level property replaces its resource.
    fn replacement(
        &self,
        type_name: &str,
        property: &str,
        before: Value<'a>,
        after: Value<'a>,
    ) -> Difference {
        // Nothing is known of a type that a patch has added.
        let Some(schema) = schema::resource(type_name) else { return Difference::Possible };
        let facts = updates::get(type_name);
        let mut certainty = Difference::None;
        for fixed in &schema.create_only {
            let path = if fixed.path == "*" { property } else { fixed.path };
            if path.split('.').next() != Some(property)
                || fixed.is_conditional && facts.keeps.contains(&property)
            {
                continue;
            }
            let (before, after) = (leaves_at(before, path), leaves_at(after, path));
            let pairs = before.iter().zip(&after);
            let mut difference = pairs.map(|(old, new)| self.difference(*old, *new)).max();
            if before.len() != after.len() {
                difference = Some(Difference::Certain);
            }
            if fixed.is_conditional && !facts.replaces.contains(&property) {
                difference = difference.min(Some(Difference::Possible));
            }
            certainty = certainty.max(difference.unwrap_or(Difference::None));
        }
        certainty
    }

    /// Whether a value is another after the update, by its text or by what it reads.
    pub(super) fn difference(&self, old: Value<'a>, new: Value<'a>) -> Difference {
        if is_same(old, new) {
            let effects = references(new).into_iter().map(|(name, it)| self.effect_on(name, it));
            return effects.max().unwrap_or(Difference::None);
        }
        let texts = spelled_out(old, &self.old).zip(spelled_out(new, &self.new));
        if texts.is_some_and(|(old, new)| is_same_text(&old, &new)) {
            return Difference::None;
        }
        // What only one side takes from outside may be what the other spells out.
        let outside = |value| {
            let names = references(value).into_iter().map(|(name, _)| name);
            names.filter(|it| !self.old.contains_key(it) && !self.new.contains_key(it)).collect()
        };
        let sides: [BTreeSet<_>; 2] = [outside(old), outside(new)];
        if sides[0] == sides[1] || old.is_null() || new.is_null() {
            Difference::Certain
        } else {
            Difference::Possible
        }
    }

    /// What the update does to a resource's `Ref`, or to one of its attributes.
    fn effect_on(&self, name: &str, attribute: Option<&str>) -> Difference {
        let (Some(outcome), Some(resource)) = (self.outcomes.get(name), self.new.get(name)) else {
            return Difference::None;
        };
        let is_recomputed = |attribute: &str| {
            resource.type_name().starts_with(custom::PREFIX)
                || attribute.starts_with("Outputs.")
                || attribute.contains("Version")
        };
        match (outcome.action, attribute) {
            (ChangeAction::Replace, _) => Difference::Certain,
            (_, Some(attribute)) if outcome.properties.contains(&attribute) => Difference::Certain,
            (_, Some("LatestVersionNumber"))
                if outcome.properties.contains(&"LaunchTemplateData") =>
            {
                let data = |side: &Declared<'a>| side.properties().member("LaunchTemplateData");
                let old = self.old.get(name).map_or(Value::NULL, data);
                if is_same(old, data(resource)) {
                    Difference::Possible
                } else {
                    Difference::Certain
                }
            }
            (ChangeAction::MayReplace, _) => Difference::Possible,
            (_, Some(attribute)) if is_recomputed(attribute) && !outcome.properties.is_empty() => {
                Difference::Possible
            }
            _ => Difference::None,
        }
    }
}

/// The name of each `Ref` and `Fn::GetAtt` in a resolved value, with the attribute. The zones and an
/// export count as names too.
pub(super) fn references(value: Value<'_>) -> Vec<(&str, Option<&str>)> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match (value.entries(), value.member("Fn::GetAtt").items()) {
            (
                &[("Ref", Value::String(name)) | (name @ ("Fn::GetAZs" | "Fn::ImportValue"), _)],
                _,
            ) => found.push((name, None)),
            (_, &[Value::String(name), attribute]) => found.push((name, attribute.as_str())),
            _ => value.each_child(|child| pending.push(child)),
        }
    }
    found
}

/// A resolved value's text, if all that it reads is the names that resources are given.
fn spelled_out(value: Value<'_>, resources: &FxHashMap<&str, Declared<'_>>) -> Option<String> {
    let pieces = match value.member("Fn::Join").items() {
        [Value::String(""), Value::List(pieces)] => pieces.items,
        _ => std::slice::from_ref(&value),
    };
    let mut text = String::new();
    for piece in pieces {
        let [("Ref", Value::String(logical_id))] = piece.entries() else {
            text += piece.as_str()?;
            continue;
        };
        let resource = resources.get(logical_id)?;
        let name = schema::resource(resource.type_name())?.ref_identifier?;
        text += resource.properties().member(name).as_str()?;
    }
    Some(text)
}

/// The values at a dotted path, from each item of every list on the way. An intrinsic on the way
/// stands for all that is inside it.
fn leaves_at<'a>(properties: Value<'a>, path: &str) -> Vec<Value<'a>> {
    let mut values = vec![properties];
    for name in path.split('.') {
        let items = values.iter().flat_map(|it| it.as_items().unwrap_or(std::slice::from_ref(it)));
        let member = |item: &Value<'a>| match item.entries() {
            [(key, _)] if *key == "Ref" || key.starts_with("Fn::") => Some(*item),
            _ => item.get(name),
        };
        values = items.filter_map(member).collect();
    }
    values
}

/// Recursion is bounded by the depth of a value.
pub(super) fn is_same<'a>(old: Value<'a>, new: Value<'a>) -> bool {
    match (old, new) {
        (Value::List(old), Value::List(new)) => {
            old.items.len() == new.items.len()
                && old.items.iter().zip(new.items).all(|(old, new)| is_same(*old, *new))
        }
        (Value::Object(old), Value::Object(new)) => {
            let is_same_entry = |(old, new): (&(&str, Value<'a>), &(&str, Value<'a>))| {
                is_same_text(old.0, new.0) && is_same(old.1, new.1)
            };
            old.entries.len() == new.entries.len()
                && old.entries.iter().zip(new.entries).all(is_same_entry)
        }
        _ => match (old.as_text(), new.as_text()) {
            (Some(old), Some(new)) => is_same_text(old, new),
            _ => old.is_null() && new.is_null(),
        },
    }
}

/// `get-template` gives `?` for each character that is not ASCII.
fn is_same_text(old: &str, new: &str) -> bool {
    old == new || old.chars().eq(new.chars().map(|it| if it.is_ascii() { it } else { '?' }))
}
