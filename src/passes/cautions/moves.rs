//! Finds the earlier addresses of each resource, and the pins that keep it in a deployed stack.
//!
//! A logical ID is made from the address, so a move that changes nothing in Terraform makes a stack
//! create one resource and drop another. The plan shows only a move that is pending. The source's
//! `moved` blocks show those that were applied too, and nothing says which of them a stack has seen.

use std::collections::BTreeMap;

use crate::address::{Address, Key};
use crate::link::Stack;
use crate::map::model::Model;
use crate::map::names;
use crate::passes::cautions::module_at;
use crate::passes::split;
use crate::report::{Move, Warning, WarningCode};
use crate::source::{Declarations, Source};
use crate::value::InstanceId;

/// Moves of a resource and of the modules around it multiply, and the nearest are the likeliest.
const MOST_EARLIER_ADDRESSES: usize = 16;

pub(super) fn add<'a>(cx: &Model<'a, '_>, source: Option<&Source<'a>>, stack: &mut Stack<'a>) {
    // Only an instance that has a resource of its own has a logical ID to lose.
    let mut owners = stack.owners.clone();
    owners.sort_unstable();
    owners.dedup();
    for id in owners {
        let earlier = earlier_addresses(cx, source, id);
        if earlier.len() > MOST_EARLIER_ADDRESSES {
            let detail = format!(
                "{} has moved more often than this report lists. Its logical ID in a deployed stack may be none of these.",
                cx.plan[id].address
            );
            stack.report.warnings.push(Warning::new(WarningCode::Moved, detail));
        }
        for previous in earlier.iter().take(MOST_EARLIER_ADDRESSES) {
            let Some(moved) = pins(cx, id, previous) else { continue };
            stack.report.warnings.push(Warning::new(WarningCode::Moved, describe(cx, id, &moved)));
            if !is_named_by_content(cx, id) {
                stack.report.moves.push(moved);
            }
        }
    }
}

/// The nearest first: the state's, and then each that undoing one more `moved` block gives.
fn earlier_addresses<'a>(
    cx: &Model<'a, '_>,
    source: Option<&Source<'a>>,
    id: InstanceId,
) -> Vec<Address<'a>> {
    let mut found = vec![cx.plan.address(id)];
    let mut befores: Vec<_> = cx.plan[id].previous_address.and_then(Address::parse).into_iter().collect();
    let mut next = 0;
    while let Some(address) = found.get(next) {
        for depth in (0..=address.module.len()).rev() {
            let (outer, inner) = address.module.split_at(depth);
            let Some(module) = module_at(source, outer).filter(|it| it.declarations.has_moves()) else {
                continue;
            };
            let relative = Address { module: inner.to_vec(), resource: address.resource.clone() };
            for mut before in undo(&module.declarations, &relative) {
                before.module.splice(..0, outer.iter().cloned());
                befores.push(before);
            }
        }
        for before in befores.drain(..) {
            if found.len() <= MOST_EARLIER_ADDRESSES + 1 && !found.contains(&before) {
                found.push(before);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// What each of a module's `moved` blocks that leads to an instance, or to a module around it, moved it from.
fn undo<'a>(declarations: &Declarations<'a>, instance: &Address<'a>) -> Vec<Address<'a>> {
    let mut befores = origins(declarations, instance.clone());
    befores.retain(|before| before.resource.is_some());
    for depth in 1..=instance.module.len() {
        let (outer, inner) = instance.module.split_at(depth);
        let modules = origins(declarations, Address { module: outer.to_vec(), resource: None });
        for module in modules.into_iter().filter(|it| it.resource.is_none()) {
            befores.push(Address {
                module: [&module.module, inner].concat(),
                resource: instance.resource.clone(),
            });
        }
    }
    befores
}

/// A block with a key at either end moves one instance. One with none moves each, and it keeps its key.
fn origins<'a>(declarations: &Declarations<'a>, mut to: Address<'a>) -> Vec<Address<'a>> {
    let mut origins: Vec<_> = declarations.moved_from(&to).cloned().into_iter().collect();
    if let Some(key) = last_key(&mut to).and_then(Option::take)
        && let Some(mut from) = declarations.moved_from(&to).cloned()
        && let Some(slot @ None) = last_key(&mut from)
    {
        *slot = Some(key);
        origins.push(from);
    }
    origins
}

fn last_key<'a, 'r>(address: &'r mut Address<'a>) -> Option<&'r mut Option<Key<'a>>> {
    match &mut address.resource {
        Some((_, key)) => Some(key),
        None => address.module.last_mut().map(|call| &mut call.key),
    }
}

/// `None` if the move changes nothing, or the caller has pinned what it would change.
fn pins(cx: &Model<'_, '_>, id: InstanceId, previous: &Address<'_>) -> Option<Move> {
    let address = cx.plan[id].address;
    let previous_address = previous.to_string();
    let old_name = names::of_address(cx, &previous_address);
    let is_renamed = old_name != names::of_address(cx, &cx.plan.address(id).to_string())
        && cx.overrides.logical_id(address).is_none();
    let stack = split::stack_before_move(cx, id, previous);
    if !is_renamed && stack.is_none() {
        return None;
    }
    let logical_id = if is_renamed { Some(old_name) } else { None };
    Some(Move { address: address.to_owned(), previous_address, logical_id, stack })
}

/// A pin would take the hash out of such a name, and no change would then replace the resource.
fn is_named_by_content(cx: &Model<'_, '_>, id: InstanceId) -> bool {
    cx[id].rule.is_some_and(|(_, rule)| names::is_hashed(&rule.lines))
}

fn describe(cx: &Model<'_, '_>, id: InstanceId, moved: &Move) -> String {
    let Move { address, previous_address, logical_id, stack } = moved;
    let what = if logical_id.is_some() { "logical ID" } else { "nested stack" };
    let opening = format!("{address} was {previous_address}, so its {what} changes.");
    if is_named_by_content(cx, id) {
        return format!("{opening} It is made anew, as on each change of its content, and needs no pin.");
    }
    let pins = [("$logical_id", logical_id), ("$stack", stack)];
    let pins: BTreeMap<_, _> = pins.into_iter().filter_map(|(key, it)| Some((key, it.as_ref()?))).collect();
    format!(
        "{opening} A stack that was deployed before the move would make a new resource in place of the old one. \
         To keep the old one, put this in `overrides`: `{}`",
        serde_json::json!({ address: pins })
    )
}
