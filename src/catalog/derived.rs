//! Rules for the long tail, made from a pair of types and the conventions.
//!
//! `derived.txt` pairs the types of the AWS provider. Those of `awscc` pair by their names.

use std::sync::{LazyLock, OnceLock};

use crate::catalog::convention;
use crate::catalog::entry::CatalogEntry;
use crate::catalog::expression::{
    ArgumentName, Formula, Operand, PathStart, PathStep, Primary, PropertyPath, When,
};
use crate::catalog::rule::{
    Audience, CarryFlags, CarryLine, Head, Instruction, Line, Lines, Mark, ReadLine, Rule,
};
use crate::provider::type_names;
use crate::schema::cloudformation::{self, ResourceType};
use crate::schema::provider;
use crate::value::Getter;

/// A type's name, the rest of its line, and its entry once made.
type DerivedType = (&'static str, &'static str, OnceLock<Option<CatalogEntry>>);

static PAIRS: LazyLock<Vec<DerivedType>> = LazyLock::new(|| {
    let rows = include_str!("derived.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|line| line.split_once(' '))
        .map(|(name, rest)| (name, rest, OnceLock::new()))
        .collect()
});

static AWSCC: LazyLock<Vec<DerivedType>> = LazyLock::new(|| {
    cloudformation::awscc_types().map(|name| (name, "", OnceLock::new())).collect()
});

pub(super) fn type_names() -> impl Iterator<Item = &'static str> {
    PAIRS.iter().map(|(name, ..)| *name).filter(|name| entry(name).is_some())
}

pub(super) fn entry(type_name: &str) -> Option<&'static CatalogEntry> {
    let is_awscc = type_names::is_awscc(type_name);
    let rows: &'static [DerivedType] = if is_awscc { &AWSCC } else { &PAIRS };
    let (name, rest, entry) =
        rows.get(rows.binary_search_by_key(&type_name, |(name, ..)| name).ok()?)?;
    let make = || {
        let rule = if is_awscc { awscc(name)? } else { pair(name, rest)? };
        Some(CatalogEntry::derived(name, rule))
    };
    entry.get_or_init(make).as_ref()
}

fn pair(type_name: &str, text: &'static str) -> Option<Rule> {
    let mut words = text.split(' ');
    let resource = cloudformation::resource(words.next()?)?;
    let mut lines = Vec::new();
    for (argument, property) in words.filter_map(|word| word.split_once('=')) {
        if (argument, property) == ("id", "Ref") {
            lines.push(id_reads_as_ref());
        } else {
            rename(&mut lines, argument, property);
        }
    }
    if !can_be_filled(provider::resource(type_name)?, resource, &lines) {
        return None;
    }
    Some(declare(resource, lines))
}

/// Whether some argument goes to each property that CloudFormation requires.
fn can_be_filled(block: &provider::Block, resource: &'static ResourceType, lines: &[Line]) -> bool {
    let renamed = |property: &str| {
        lines.iter().any(|line| {
            matches!(&line.instruction, Instruction::Carry(CarryLine { path: Some(path), .. })
                if matches!(path.steps[..], [PathStep::Property(name)] if name == property))
        })
    };
    let arguments = || block.attributes.iter().filter(|it| it.required || it.optional);
    resource.properties().properties.iter().filter(|property| property.required).all(|required| {
        renamed(required.name)
            || arguments().any(|it| {
                convention::property(resource.properties(), Some(resource), it.name)
                    .is_some_and(|it| it.name == required.name)
            })
    })
}

/// The awscc provider is generated from the same schema, so only what it renames needs a line,
/// and `region`, which on other types says where the resource is.
fn awscc(type_name: &'static str) -> Option<Rule> {
    let resource = cloudformation::awscc_resource(type_name)?;
    let mut lines = Vec::new();
    for (argument, property) in [("provider_name", "Provider"), ("region", "Region")] {
        if resource.properties().get(property).is_some() {
            rename(&mut lines, argument, property);
        }
    }
    if resource.properties().get("Id").is_some() {
        // An entry is made once and kept, and its name with it.
        rename(&mut lines, format!("{}_id", type_name.splitn(3, '_').nth(2)?).leak(), "Id");
    }
    // Its `id` is the primary identifier, which is what `Ref` gives unless the type says otherwise.
    if resource.ref_identifier.is_some_and(|name| resource.primary_identifier == [name]) {
        lines.push(id_reads_as_ref());
    }
    Some(declare(resource, lines))
}

fn declare(resource: &'static ResourceType, lines: Vec<Line>) -> Rule {
    Rule { head: Head::Declare(resource), when: When::default(), lines: Lines::new(lines) }
}

fn line(instruction: Instruction) -> Line {
    Line { instruction, when: When::default(), lines: Lines::default() }
}

fn id_reads_as_ref() -> Line {
    let primary = Primary::Either(vec![Operand::Own { part: None, getter: Getter::Ref }]);
    let value = Formula { primary, filters: Vec::new() };
    line(Instruction::Read(ReadLine { attributes: vec!["id"], value, audience: Audience::Anyone }))
}

/// Adds a line for a dotted argument, under the lines of the blocks around it. In `derived.txt`,
/// the property `-` says that there is none.
fn rename(lines: &mut Vec<Line>, argument: &'static str, property: &'static str) {
    let (first, inner) = match argument.split_once('.') {
        Some((first, inner)) => (first, Some(inner)),
        None => (argument, None),
    };
    if (inner, property) == (None, "-") {
        return lines
            .push(line(Instruction::Mark { mark: Mark::Lost(None), arguments: vec![first] }));
    }
    let is_for_first = |line: &Line| line.carried().is_some_and(|it| it.first == first);
    if !lines.iter().any(is_for_first) {
        let argument = ArgumentName { outward: 0, first, rest: Vec::new() };
        let (filters, flags) = (Vec::new(), CarryFlags::default());
        lines.push(line(Instruction::Carry(CarryLine { argument, path: None, filters, flags })));
    }
    match (lines.iter_mut().find(|line| is_for_first(line)), inner) {
        (Some(line), Some(inner)) => rename(&mut line.lines.written, inner, property),
        (Some(Line { instruction: Instruction::Carry(carry), .. }), None) => {
            let steps = vec![PathStep::Property(property)];
            carry.path = Some(PropertyPath { start: PathStart::Current, steps });
        }
        _ => {}
    }
}
