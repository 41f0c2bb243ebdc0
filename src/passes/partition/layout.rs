//! Which stacks there are, in what order, and which holds each resource.
//!
//! A resource stays in its own account and region. A global one leaves its region only where that
//! saves a stack, and a region takes a second stack only where regional resources need one. Each
//! resource is in the first stack that can hold it, so a new resource moves no regional one.

use std::collections::BTreeSet;

use crate::deployment::{AwsWaits, ROUND, ResourceLocations, Stack};
use crate::graph::waits::{add_acyclic, edges};
use crate::graph::{Positions, components, dependencies_first};
use crate::passes::Inputs;
use crate::passes::resource_graph::ResourceGraph;
use crate::report::{Error, ErrorCode};
use crate::request::Mode;
use crate::schema::cloudformation;

/// A chain of resources may go back and forth between regions this often.
const MOST_ROUNDS: usize = 16;

pub(super) struct Layout<'a> {
    /// None needs a later one, and none is empty.
    pub(super) stacks: Vec<Slot<'a>>,
    /// For each resource, a position in `stacks`.
    pub(super) stack_of: Vec<usize>,
}

pub(super) struct Slot<'a> {
    pub(super) name: &'a str,
    /// A position among the locations.
    pub(super) location: usize,
    /// An earlier stack has the same location.
    pub(super) is_repeat: bool,
}

/// Resources that share a stack, which is mostly one.
struct Group {
    members: Vec<usize>,
    own: usize,
    /// The locations that can hold it, sorted.
    allowed: Positions,
    /// Which of its location's stacks it must be in, from 0.
    round: Option<usize>,
    /// The earlier groups that it needs.
    needs: Positions,
}

impl Group {
    /// Whether the stack at a position in a sequence of locations can hold it.
    fn fits(&self, sequence: &[usize], slot: usize) -> bool {
        let earlier = || sequence[..slot].iter().filter(|it| **it == sequence[slot]).count();
        self.allowed.contains(&sequence[slot]) && self.round.is_none_or(|round| round == earlier())
    }
}

pub(super) fn layout<'a>(
    whole: &Stack<'a>,
    graph: &ResourceGraph<'a>,
    places: &ResourceLocations<'a>,
    waits: &AwsWaits<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<Layout<'a>, Error> {
    let mut groups = groups(whole, graph, places, waits, inputs)?;
    // If what is deployed cannot all stay in its round, the report's changes say what moves.
    let sequence = sequence(&groups, places.locations.len(), inputs).or_else(|_| {
        groups.iter_mut().for_each(|group| group.round = None);
        sequence(&groups, places.locations.len(), inputs)
    })?;
    let slot_of = assign(&groups, &sequence);

    let used: BTreeSet<_> = slot_of.iter().copied().collect();
    let (mut stacks, mut stack_at) = (Vec::<Slot<'a>>::new(), vec![0; sequence.len()]);
    for slot in used {
        let (location, number) = (sequence[slot], stacks.len());
        let earlier = stacks.iter().filter(|it| it.location == location).count();
        let mut name = places.locations[location].name;
        if earlier > 0 {
            name = inputs.arena.format(format_args!("{name}{ROUND}{}", earlier + 1));
        }
        stack_at[slot] = number;
        stacks.push(Slot { name, location, is_repeat: earlier > 0 });
    }
    let mut stack_of = vec![0; graph.resources.len()];
    for (group, slot) in groups.iter().zip(slot_of) {
        group.members.iter().for_each(|member| stack_of[*member] = stack_at[slot]);
    }
    Ok(Layout { stacks, stack_of })
}

/// Each comes after those that it needs.
fn groups<'a>(
    whole: &Stack<'a>,
    graph: &ResourceGraph<'a>,
    places: &ResourceLocations<'a>,
    waits: &AwsWaits<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<Vec<Group>, Error> {
    let count = graph.resources.len();
    let positions = |(one, other): (&str, &str)| {
        Some((*graph.positions.get(one)?, *graph.positions.get(other)?))
    };
    let (mut needs, mut secrets) = (vec![Positions::new(); count], Vec::new());
    for (from, resource) in graph.resources.iter().enumerate() {
        for need in resource.needs.iter().map(|need| &graph.needs[*need]) {
            needs[from].extend(need.maker);
            secrets.extend(need.maker.filter(|_| need.is_secret).map(|maker| (maker, from)));
        }
    }
    // Nothing is made in an import, so there only values order the stacks.
    if inputs.options.mode == Mode::Create {
        needs
            .iter_mut()
            .zip(&graph.resources)
            .for_each(|(all, it)| all.extend_from_slice(&it.depends_on));
        for (from, to) in waits.needed.iter().filter_map(|it| positions((it.from, it.to))) {
            needs[from].push(to);
        }
    }
    let together = places.together.iter().filter_map(|pair| positions(*pair));
    let mut ties: Vec<_> = together.flat_map(|(one, other)| [(one, other), (other, one)]).collect();

    // A secret's reader stays with its maker if any location can hold both.
    let allowed = |members: &[usize]| allowed(whole, places, members);
    let sets = dependencies_first(count, edges(&needs).chain(ties.iter().chain(&secrets).copied()));
    let torn: BTreeSet<_> = sets.iter().filter(|it| allowed(it).is_empty()).flatten().collect();
    ties.extend(secrets.into_iter().filter(|(maker, _)| !torn.contains(maker)));

    let (mut groups, mut group_of) = (Vec::new(), vec![0; count]);
    for members in dependencies_first(count, edges(&needs).chain(ties)) {
        let (allowed, number) = (allowed(&members), groups.len());
        let mut own_ones = members.iter().map(|member| places.resources[*member].own);
        let Some(own) = own_ones.find(|it| allowed.contains(it)).or(allowed.first().copied())
        else {
            return Err(inseparable(whole, &members));
        };
        members.iter().for_each(|member| group_of[*member] = number);
        let needed = members.iter().flat_map(|member| &needs[*member]).map(|it| group_of[*it]);
        let needs = needed.filter(|it| *it != number).collect();
        let round = members.iter().find_map(|member| places.resources[*member].round);
        groups.push(Group { members, own, allowed, round, needs });
    }
    Ok(groups)
}

/// The locations that can hold all of some resources.
fn allowed(whole: &Stack<'_>, places: &ResourceLocations<'_>, members: &[usize]) -> Positions {
    let can_hold = |location: usize, member: usize| {
        let (place, there) = (places.resources[member], &places.locations[location]);
        let lacks_type = || {
            let resource = cloudformation::resource(whole.template.resources[member].type_name);
            let mut regions = resource.into_iter().flat_map(cloudformation::ResourceType::regions);
            regions.any(|(region, exists)| Some(region) == there.region.name && !exists)
        };
        location == place.own
            || place.is_movable
                && there.account.number == places.locations[place.own].account.number
                && !lacks_type()
    };
    let fixed = members.iter().map(|it| places.resources[*it]).find(|it| !it.is_movable);
    let candidates = fixed.map_or(0..places.locations.len(), |it| it.own..it.own + 1);
    candidates.filter(|location| members.iter().all(|it| can_hold(*location, *it))).collect()
}

fn inseparable(whole: &Stack<'_>, members: &[usize]) -> Error {
    let addresses: BTreeSet<_> =
        members.iter().map(|it| whole.origins[*it].address).take(5).collect();
    let detail = format!(
        "These are in several regions or accounts, and one spells a name from another's prefix, \
         which needs them in one stack: {}. Give that one a fixed name.",
        Vec::from_iter(addresses).join(", ")
    );
    Error::new(ErrorCode::SplitImpossible, detail)
}

/// The location of each stack, in order, with as few repeats as can be found.
fn sequence(
    groups: &[Group],
    locations: usize,
    inputs: &Inputs<'_, '_>,
) -> Result<Vec<usize>, Error> {
    let (required, preferred) = needs_of_locations(groups);
    let mut shortest = Vec::new();
    for first in [Vec::new(), hubs(&required, locations)] {
        let mut order = order_of_locations(&required, &preferred, &first, locations, inputs)?;
        order.sort_by_key(|location| !first.contains(location));
        let sequence = fewest_repeats(groups, &order, inputs)?;
        if shortest.is_empty() || sequence.len() < shortest.len() {
            shortest = sequence;
        }
    }
    Ok(shortest)
}

/// Repeats an order until it can hold all, and then takes out each repeat that is not needed.
fn fewest_repeats(
    groups: &[Group],
    order: &[usize],
    inputs: &Inputs<'_, '_>,
) -> Result<Vec<usize>, Error> {
    let mut tries = (1..=MOST_ROUNDS).map(|rounds| order.repeat(rounds));
    let Some(mut sequence) = tries.find(|sequence| can_hold_all(groups, sequence)) else {
        let detail = format!(
            "A chain of resources goes back and forth between regions more than {MOST_ROUNDS} \
             times. Convert it in parts, with `target`."
        );
        return Err(Error::new(ErrorCode::SplitImpossible, detail));
    };
    for slot in (0..sequence.len()).rev() {
        inputs.budget.check()?;
        let location = sequence.remove(slot);
        if !sequence.contains(&location) || !can_hold_all(groups, &sequence) {
            sequence.insert(slot, location);
        }
    }
    Ok(sequence)
}

/// Pairs of a location and one that it should come after.
type Precedence = BTreeSet<(usize, usize)>;

/// The order that regional resources need, through global ones too; and the one that would leave
/// every global resource in its own region.
fn needs_of_locations(groups: &[Group]) -> (Precedence, Precedence) {
    let (mut required, mut preferred) = (BTreeSet::new(), BTreeSet::new());
    // For each group, the locations of the nearest fixed groups that it is or needs.
    let mut anchors = Vec::<BTreeSet<usize>>::with_capacity(groups.len());
    for group in groups {
        let behind: BTreeSet<_> =
            group.needs.iter().flat_map(|need| &anchors[*need]).copied().collect();
        preferred.extend(group.needs.iter().map(|need| (group.own, groups[*need].own)));
        if group.allowed.len() == 1 {
            required.extend(behind.into_iter().map(|earlier| (group.own, earlier)));
            anchors.push(BTreeSet::from([group.own]));
        } else {
            anchors.push(behind);
        }
    }
    required.retain(|(later, earlier)| later != earlier);
    preferred.retain(|(later, earlier)| later != earlier);
    (required, preferred)
}

/// A few locations without which the others have no cycle. One that every region both reads and
/// feeds can then take two stacks, and spare each of the others a second.
fn hubs(required: &Precedence, locations: usize) -> Vec<usize> {
    let mut pairs: Vec<_> = required.iter().copied().collect();
    let mut hubs = Vec::new();
    loop {
        let component = components(locations, pairs.iter().copied());
        pairs.retain(|(later, earlier)| component[*later] == component[*earlier]);
        let degree = |location: &usize| {
            pairs.iter().filter(|(later, earlier)| later == location || earlier == location).count()
        };
        let Some(hub) = pairs.iter().map(|(later, _)| *later).max_by_key(degree) else {
            return hubs;
        };
        hubs.push(hub);
        pairs.retain(|&(later, earlier)| later != hub && earlier != hub);
    }
}

/// An order that meets what it can of `required` and then of `preferred`, but for the needs of
/// `hubs`. Where neither decides, the default provider's location is last.
fn order_of_locations(
    required: &Precedence,
    preferred: &Precedence,
    hubs: &[usize],
    locations: usize,
    inputs: &Inputs<'_, '_>,
) -> Result<Vec<usize>, Error> {
    let pairs = required.iter().rev().chain(preferred.iter().rev()).copied();
    let pairs: Vec<_> = pairs.filter(|(later, _)| !hubs.contains(later)).collect();
    let mut needs = vec![Positions::new(); locations];
    add_acyclic(&mut needs, &pairs, inputs.budget)?;
    Ok(dependencies_first(locations, edges(&needs)).concat())
}

fn can_hold_all(groups: &[Group], sequence: &[usize]) -> bool {
    let mut earliest = Vec::with_capacity(groups.len());
    for group in groups {
        let first = group.needs.iter().map(|need| earliest[*need]).max().unwrap_or(0);
        match (first..sequence.len()).find(|slot| group.fits(sequence, *slot)) {
            Some(slot) => earliest.push(slot),
            None => return false,
        }
    }
    true
}

/// For each group, its position in a sequence that can hold all: the first in its own location that
/// leaves room for what needs it, or else the first that does.
fn assign(groups: &[Group], sequence: &[usize]) -> Vec<usize> {
    let fits = |group: &Group, slot: usize| group.fits(sequence, slot);
    let mut latest = vec![sequence.len().saturating_sub(1); groups.len()];
    for (number, group) in groups.iter().enumerate().rev() {
        let last = (0..=latest[number]).rev().find(|slot| fits(group, *slot)).unwrap_or(0);
        latest[number] = last;
        group.needs.iter().for_each(|need| latest[*need] = latest[*need].min(last));
    }
    let mut chosen = Vec::with_capacity(groups.len());
    for (group, last) in groups.iter().zip(latest) {
        let first = group.needs.iter().map(|need| chosen[*need]).max().unwrap_or(0);
        let own = (first..=last).find(|slot| sequence[*slot] == group.own && fits(group, *slot));
        chosen.push(own.or_else(|| (first..=last).find(|slot| fits(group, *slot))).unwrap_or(last));
    }
    chosen
}
