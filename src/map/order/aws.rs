//! Runs the rules of `catalog/waits.txt`: the declared resources go in, and out come the pairs that
//! AWS needs in order, and the sets that it takes one at a time.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::catalog::waits::{self, Need, Side, WaitRule};
use crate::graph::Positions;
use crate::map::order::declared::Declared;
use crate::map::order::naming::{Naming, Thing};
use crate::report::Error;

#[derive(Clone, Copy)]
pub(crate) struct AwsWait {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) need: Need,
    pub(crate) title: &'static str,
    /// The resource that both name, if it is in the template.
    pub(crate) about: Option<usize>,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) waits: Vec<AwsWait>,
    pub(super) one_at_a_time: Vec<Vec<usize>>,
}

pub(super) fn find(declared: &Declared<'_, '_>, budget: &Budget) -> Result<Found, Error> {
    let (mut naming, mut found) = (Naming::new(declared), Found::default());
    for rule in waits::rules() {
        add_waits(declared, &mut naming, rule, budget, &mut found.waits)?;
        found.one_at_a_time.extend(sets(&mut naming, rule));
    }
    // Two regions may each have a recorder, or a function of one name.
    found.waits.retain(|&AwsWait { from, to, about, .. }| {
        (about.is_some() || declared.can_name(from, to))
            && !declared.serves_another_region(from, to)
    });
    Ok(found)
}

/// The resources that a rule has others wait for.
#[derive(Default)]
struct Awaited {
    all: Vec<usize>,
    /// Those whose line has no path, which are awaited whatever is named.
    always: Vec<usize>,
    by_thing: FxHashMap<Thing, Positions>,
}

fn add_waits(
    declared: &Declared<'_, '_>,
    naming: &mut Naming<'_, '_>,
    rule: &'static WaitRule,
    budget: &Budget,
    waits: &mut Vec<AwsWait>,
) -> Result<(), Error> {
    let awaited = awaited(naming, rule);
    if awaited.all.is_empty() {
        return Ok(());
    }
    for (need, side) in &rule.waiting {
        for from in naming.resources_of(side) {
            budget.check()?;
            if side.types.ends_with('*') && has_own_line(rule, declared.type_of(from)) {
                continue;
            }
            let wait = |to: &usize, about| AwsWait {
                from,
                to: *to,
                need: *need,
                title: rule.title,
                about,
            };
            if side.paths.is_empty() && !side.is_for_any_type() {
                waits.extend(awaited.all.iter().map(|to| wait(to, None)));
                continue;
            }
            for thing in naming.things(rule, side, from) {
                let about =
                    if let Thing::Resource(position) = thing { Some(position) } else { None };
                let naming_it = awaited.by_thing.get(&thing).into_iter().flatten();
                waits.extend(naming_it.chain(&awaited.always).map(|to| wait(to, about)));
            }
        }
    }
    Ok(())
}

fn awaited(naming: &mut Naming<'_, '_>, rule: &'static WaitRule) -> Awaited {
    let mut awaited = Awaited::default();
    for side in &rule.awaited {
        for position in naming.resources_of(side) {
            awaited.all.push(position);
            if side.paths.is_empty() {
                awaited.always.push(position);
                continue;
            }
            for thing in naming.things(rule, side, position) {
                awaited.by_thing.entry(thing).or_default().push(position);
            }
        }
    }
    awaited
}

/// Whether a rule speaks of a type by name, so that its lines with a `*` do not.
fn has_own_line(rule: &WaitRule, type_name: &str) -> bool {
    let is_own = |side: &Side| side.types == type_name;
    rule.awaited.iter().any(is_own) || rule.waiting.iter().any(|(_, side)| is_own(side))
}

fn sets(naming: &mut Naming<'_, '_>, rule: &'static WaitRule) -> impl Iterator<Item = Vec<usize>> {
    let mut by_thing = BTreeMap::<_, Vec<_>>::new();
    for side in &rule.one_at_a_time {
        for position in naming.resources_of(side) {
            let thing = if side.paths.is_empty() {
                None
            } else {
                naming.things(rule, side, position).into_iter().next()
            };
            by_thing.entry(thing).or_default().push(position);
        }
    }
    by_thing.into_values().filter(|set| set.len() > 1)
}
