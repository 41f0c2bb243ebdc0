//! Adds to `DependsOn` what AWS needs and the configuration does not show.
//!
//! A deployment, nested or not, and [`AwsWaits`] go in. Between nested stacks a wait becomes one of
//! stack for stack. No wait closes a cycle, and none moves a resource to another stack.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::deployment::{AwsWaits, Deployment, Stack};
use crate::graph::waits::{add_acyclic, edges, simplified};
use crate::graph::{Positions, dependencies_first};
use crate::passes::Inputs;
use crate::report::{Error, Warning, WarningCode};
use crate::template::Template;

/// Adds the waits without which the stack may fail, and reports those that nesting rules out.
pub(crate) fn add_needed<'a>(
    deployment: &mut Deployment<'a>,
    waits: &AwsWaits<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    let pairs: Vec<_> = waits.needed.iter().map(|wait| (wait.from, wait.to)).collect();
    let mut details = BTreeSet::new();
    for stack in &mut deployment.stacks {
        for wait in add(stack, &pairs, &[], inputs)?.into_iter().map(|it| &waits.needed[it]) {
            let ((mine, theirs), title) = (wait.addresses, wait.title);
            // In one template, nothing else makes such a cycle.
            let detail = if stack.nested.is_empty() {
                format!(
                    "{mine} should {title}, but a patch makes {theirs} come after it. If AWS needs \
                     that one first, the stack fails."
                )
            } else {
                format!(
                    "{mine} should {title}, but {theirs} is in a nested stack that has to be made \
                     after its own. If AWS needs that one first, the stack fails. Give the two the \
                     same `$stack` in `overrides`."
                )
            };
            details.insert((mine, detail));
        }
    }
    let warnings = details
        .into_iter()
        .map(|(address, it)| Warning::new(WarningCode::WaitDropped, it).about(address));
    deployment.report.warnings.extend(warnings);
    Ok(())
}

/// Adds the waits that are kept wherever they can be, and chains what AWS takes one at a time.
pub(crate) fn add_others<'a>(
    deployment: &mut Deployment<'a>,
    waits: &AwsWaits<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    for stack in &mut deployment.stacks {
        add(stack, &waits.useful, &waits.one_at_a_time, inputs)?;
    }
    Ok(())
}

/// What to add to one template, by the positions of its resources.
#[derive(Default)]
struct Additions {
    /// Each wait, with its number among the stack's.
    waits: Vec<((usize, usize), usize)>,
    /// By the number of the set.
    sets: BTreeMap<usize, Vec<usize>>,
}

/// Where a resource is.
#[derive(Clone, Copy)]
struct Location {
    /// 0 for the root, and then each nested template.
    template: usize,
    position: usize,
    /// The position in the root of the resource, or of its nested stack.
    in_root: usize,
}

/// Returns the numbers of the waits that would close a cycle.
fn add<'a>(
    stack: &mut Stack<'a>,
    waits: &[(&'a str, &'a str)],
    sets: &[Vec<&'a str>],
    inputs: &Inputs<'a, '_>,
) -> Result<Vec<usize>, Error> {
    let mut dropped = Vec::new();
    if waits.is_empty() && sets.is_empty() {
        return Ok(dropped);
    }
    let locations = locations(stack);
    let mut additions: Vec<_> = (0..=stack.nested.len()).map(|_| Additions::default()).collect();
    for (number, (from, to)) in waits.iter().enumerate() {
        let Some((from, to)) = locations.get(from).zip(locations.get(to)) else { continue };
        if from.template == to.template {
            additions[from.template].waits.push(((from.position, to.position), number));
        } else {
            additions[0].waits.push(((from.in_root, to.in_root), number));
        }
    }
    for (number, set) in sets.iter().enumerate() {
        for member in set.iter().filter_map(|name| locations.get(name)) {
            additions[member.template].sets.entry(number).or_default().push(member.position);
            additions[0].sets.entry(number).or_default().push(member.in_root);
        }
    }
    let nested = stack.nested.values_mut().map(|nested| &mut nested.template);
    for (template, additions) in std::iter::once(&mut stack.template).chain(nested).zip(additions) {
        if !additions.waits.is_empty() || !additions.sets.is_empty() {
            dropped.extend(add_to_template(template, &locations, additions, inputs)?);
        }
    }
    Ok(dropped)
}

fn locations<'a>(stack: &Stack<'a>) -> FxHashMap<&'a str, Location> {
    let nested = stack.nested.values().map(|it| it.template.resources.len());
    let count = stack.template.resources.len() + nested.sum::<usize>();
    let mut locations = FxHashMap::with_capacity_and_hasher(count, FxBuildHasher);
    for (position, resource) in stack.template.resources.iter().enumerate() {
        locations
            .insert(resource.logical_id, Location { template: 0, position, in_root: position });
    }
    for (template, nested) in (1..).zip(stack.nested.values()) {
        let Some(&Location { in_root, .. }) = locations.get(nested.logical_id) else { continue };
        for (position, resource) in nested.template.resources.iter().enumerate() {
            locations.insert(resource.logical_id, Location { template, position, in_root });
        }
    }
    locations
}

fn add_to_template<'a>(
    template: &mut Template<'a>,
    locations: &FxHashMap<&'a str, Location>,
    additions: Additions,
    inputs: &Inputs<'a, '_>,
) -> Result<Vec<usize>, Error> {
    let resources = &mut template.resources;
    // A parameter of a nested template may have the name of a resource in another.
    let position_of = |name: &str| {
        let position = locations.get(name)?.position;
        if resources.get(position)?.logical_id == name { Some(position) } else { None }
    };
    let (mut references, mut waits) = (Vec::<Positions>::new(), Vec::<Positions>::new());
    let mut mentions = Vec::new();
    for resource in resources.iter() {
        inputs.surveys.mentions(resource, &mut mentions);
        references.push(mentions.drain(..).filter_map(|it| position_of(it.read_name()?)).collect());
        waits.push(resource.depends_on.iter().filter_map(|name| position_of(name)).collect());
    }
    let joined =
        |(read, waits): (&Positions, &Positions)| read.iter().chain(waits).copied().collect();
    let mut needs: Vec<Positions> = references.iter().zip(&waits).map(joined).collect();

    let (pairs, numbers): (Vec<_>, Vec<_>) = additions.waits.into_iter().unzip();
    let holds = add_acyclic(&mut needs, &pairs, inputs.budget)?;
    let kept = pairs.iter().zip(&holds).filter(|(_, holds)| **holds).map(|(pair, _)| *pair);
    let is_there_for = |from: usize, to: usize| {
        resources[to].condition.is_none() || resources[to].condition == resources[from].condition
    };
    let chained = chains(&needs, additions.sets.into_values(), is_there_for);
    chained.iter().for_each(|&(from, to)| needs[from].push(to));
    let mut changed = BTreeSet::new();
    for (from, to) in kept.chain(chained).filter(|(from, to)| !references[*from].contains(to)) {
        waits[from].push(to);
        changed.insert(from);
    }

    let names = |from: usize| {
        let direct = needs[from].iter().copied().filter(|to| is_there_for(from, *to));
        let left = simplified(&waits[from], direct, &needs);
        (from, left.into_iter().map(|to| resources[to].logical_id).collect())
    };
    for (from, names) in changed.into_iter().map(names).collect::<Vec<_>>() {
        resources[from].depends_on = names;
    }
    Ok(numbers.into_iter().zip(holds).filter(|(_, holds)| !holds).map(|(it, _)| it).collect())
}

/// The waits that put each set in a row. They follow an order that the graph has already, so they
/// close no cycle.
fn chains(
    needs: &[Positions],
    sets: impl Iterator<Item = Vec<usize>>,
    is_there_for: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    let mut sets = sets.peekable();
    if sets.peek().is_none() {
        return Vec::new();
    }
    let mut rank = vec![0; needs.len()];
    let ordered = dependencies_first(needs.len(), edges(needs)).into_iter().flatten();
    ordered.enumerate().for_each(|(number, position)| rank[position] = number);
    let mut waits = Vec::new();
    for mut set in sets {
        set.sort_unstable_by_key(|position| rank[*position]);
        set.dedup();
        for (count, &from) in set.iter().enumerate() {
            // One that may be switched off does not hold the chain together.
            for &to in set[..count].iter().rev() {
                waits.push((from, to));
                if is_there_for(from, to) {
                    break;
                }
            }
        }
    }
    waits
}
