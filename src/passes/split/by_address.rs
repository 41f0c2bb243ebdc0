//! Places each resource by its address alone, for `split=always`, and says what to pin where that fails.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::map::model::Model;
use crate::map::names;
use crate::passes::split::graph;
use crate::passes::split::graph::Graph;
use crate::passes::split::load::Load;
use crate::passes::split::{Layout, impossible, separate_stacks, top_of};
use crate::report::Error;
use crate::request::Split;
use crate::value::InstanceId;

/// The stack of the root module's own resources.
const MAIN: &str = "Main";
/// An error names this many resources at most.
const MOST_NAMED: usize = 100;

pub(super) fn place<'a>(cx: &Model<'a, '_>, graph: &Graph<'a>) -> Result<Layout<'a>, Error> {
    let mut by_module = FxHashMap::default();
    let of_module = |id: InstanceId| cx.arena.str(&stack_of(cx, &cx.plan.address(id)));
    let mut name_of = |id: InstanceId| *by_module.entry(cx.plan[id].module).or_insert_with(|| of_module(id));
    let stacks: Vec<_> = graph.members.iter().map(|it| it.pin.unwrap_or_else(|| name_of(it.owner))).collect();

    let mut layout = Layout { names: Vec::new(), homes: vec![None; stacks.len()] };
    for set in graph.clusters(&(0..stacks.len()).collect::<Vec<_>>(), |position| stacks[position]) {
        let names: Vec<_> = set.iter().map(|position| stacks[*position]).collect();
        let name = names.first().copied().unwrap_or(MAIN);
        if names.iter().any(|other| *other != name) {
            return Err(cycle(cx, graph, &set, &names));
        }
        check_quotas(cx, graph, &set, name)?;
        for position in set {
            layout.homes[position] = Some(layout.names.len());
        }
        layout.names.push(name);
    }
    Ok(layout)
}

/// The stack that an instance had at an earlier address, if it now has another and no pin.
pub(crate) fn stack_before_move(
    cx: &Model<'_, '_>,
    id: InstanceId,
    previous: &Address<'_>,
) -> Option<String> {
    if cx.options.split != Split::Always || cx.carrier(id) != id || graph::pin_of(cx, id).is_some() {
        return None;
    }
    let before = stack_of(cx, previous);
    if before == stack_of(cx, &cx.plan.address(id)) { None } else { Some(before) }
}

fn stack_of(cx: &Model<'_, '_>, address: &Address<'_>) -> String {
    match address.module.first() {
        Some(call) => {
            names::of_address(cx, &Address { module: vec![call.clone()], resource: None }.to_string())
        }
        None => MAIN.to_owned(),
    }
}

/// The error for resources whose stacks need each other. It gives pins that end the cycle: the stacks
/// are put in a row, and a resource that needs a later stack moves to a second round of that row.
pub(super) fn cycle(cx: &Model<'_, '_>, graph: &Graph<'_>, set: &[usize], stacks: &[&str]) -> Error {
    let mut row = stacks.to_vec();
    row.sort_unstable_by_key(|name| (*name != MAIN, *name));
    row.dedup();
    let rank = |name: &&str| row.binary_search_by_key(&(*name != MAIN, *name), |it| (*it != MAIN, *it));
    let ranks: FxHashMap<_, _> =
        set.iter().zip(stacks).map(|(it, name)| (*it, rank(name).unwrap_or(0))).collect();

    let (mut places, mut pins) = (FxHashMap::<usize, (usize, usize)>::default(), BTreeMap::new());
    for together in graph.clusters(set, |position| graph.members[position].owner) {
        let rank = together.iter().filter_map(|position| ranks.get(position)).min().copied().unwrap_or(0);
        let needed = together.iter().flat_map(|it| graph.edges(*it)).filter_map(|(_, to)| places.get(&to));
        let round = needed.map(|&(round, other)| round + usize::from(other > rank)).max().unwrap_or(0);
        let name = row.get(rank).copied().unwrap_or(MAIN);
        for position in together {
            places.insert(position, (round, rank));
            if round > 0 || ranks.get(&position) != Some(&rank) {
                let pin = if round > 0 { format!("{name}Round{}", round + 1) } else { name.to_owned() };
                pins.insert(graph.members[position].owner, pin);
            }
        }
    }
    let listed = pins.iter().take(MOST_NAMED).map(|(id, pin)| format!("{} to {pin}", cx.plan[*id].address));
    impossible(format!(
        "These nested stacks would need each other, or pass a secret through an output: {}. Use `split=auto`, or pin these with `$stack` in `overrides`: {}.",
        list(row.iter().map(|name| (*name).to_owned()), row.len()),
        list(listed, pins.len())
    ))
}

pub(super) fn check_quotas(
    cx: &Model<'_, '_>,
    graph: &Graph<'_>,
    set: &[usize],
    name: &str,
) -> Result<(), Error> {
    Load::default().add(graph, set).map_err(|excess| {
        impossible(format!(
            "The nested stack {name} would have {excess}. Use `split=auto`, or pin some of these, or of their instances, to another stack with `$stack` in `overrides`: {}.",
            blocks(cx, set.iter().map(|position| graph.members[*position].owner))
        ))
    })
}

pub(super) fn root_too_large(cx: &Model<'_, '_>, owners: &[InstanceId], excess: &str) -> Error {
    let mut calls: Vec<_> = owners.iter().map(|id| top_of(cx, *id).without_keys()).collect();
    calls.retain(|address| address.resource.is_none());
    calls.dedup();
    impossible(format!(
        "With a nested stack for each module instance, the root template would have {excess}. Use `split=auto`, or pin several instances of these to one stack with `$stack` in `overrides`: {}. {}",
        list(calls.iter().map(ToString::to_string), calls.len()),
        separate_stacks(cx, owners)
    ))
}

/// The blocks of some instances, those with the most resources first.
fn blocks(cx: &Model<'_, '_>, owners: impl Iterator<Item = InstanceId>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    for id in owners {
        let mut block = cx.plan.address(id);
        block.resource = block.resource.map(|(resource, _)| (resource, None));
        *counts.entry(block).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    list(counts.iter().map(|(block, count)| format!("{block} ({count})")), counts.len())
}

fn list(items: impl Iterator<Item = String>, count: usize) -> String {
    let rest = count.checked_sub(MOST_NAMED).filter(|rest| *rest > 0).map(|rest| format!("and {rest} more"));
    items.take(MOST_NAMED).chain(rest).collect::<Vec<_>>().join(", ")
}
