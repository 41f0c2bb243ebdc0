//! Sets: their distinct members, and the functions on them.

use crate::eval::functions::convert::convert;
use crate::eval::functions::invocation::{Call, Step, invalid};
use crate::eval::functions::order::Place;
use crate::eval::functions::{Function, MANY, compare, function, substitution, unify};
use crate::value::{Arena, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("distinct", 1, 1, |call| {
        let list = call.collection(0, Type::List(&Type::Any))?;
        let members = distinct(call, list.items())?;
        Ok(call.arena.like(list, call.list(&members)?))
    }),
    function("setintersection", 1, MANY, |call| filter(call, true)),
    function("setproduct", 2, MANY, setproduct),
    function("setsubtract", 2, 2, |call| filter(call, false)),
    function("setunion", 1, MANY, |call| {
        let (sets, element) = operands(call)?;
        collect(call, &sets.concat(), element)
    }),
];

/// A set of members of one type. Symbols take the order of their planned values, or stay as written.
pub(super) fn collect<'a>(call: &mut Call<'a, '_>, members: &[Value<'a>], element: Type<'a>) -> Step<'a> {
    call.reserve(members.iter().map(|member| member.summary().weight as usize).sum())?;
    let ty = Type::Set(call.arena.alloc(element));
    if members.iter().all(|member| is_plain(*member)) {
        return call.typed(of_known(call.arena, members.to_vec()), ty);
    }
    let mut members = distinct(call, members)?;
    let places = members.iter().map(|it| Some((Place::of(substitution::planned(call.arena, *it)?), *it)));
    if let Some(mut places) = places.collect::<Option<Vec<_>>>() {
        places.sort_by(|a, b| a.0.cmp(&b.0));
        members = places.into_iter().map(|(_, member)| member).collect();
    }
    call.typed(call.arena.set(&members), ty)
}

/// The caller gives it its type.
pub(super) fn of_known<'a>(arena: &'a Arena, mut members: Vec<Value<'a>>) -> Value<'a> {
    members.sort_by_cached_key(|member| Place::of(*member));
    members.dedup();
    arena.set(&members)
}

fn is_plain(value: Value<'_>) -> bool {
    value.is_known() && !value.summary().has_unordered
}

/// Values to search among: the known ones by their place, and the rest one by one.
#[derive(Default)]
struct Members<'a> {
    places: std::collections::BTreeSet<Place<'a>>,
    known: Vec<Value<'a>>,
    symbolic: Vec<Value<'a>>,
}

impl<'a> Members<'a> {
    fn insert(&mut self, value: Value<'a>) {
        if is_plain(value) {
            self.places.insert(Place::of(value));
            self.known.push(value);
        } else {
            self.symbolic.push(value);
        }
    }

    fn contains(&self, call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a, bool> {
        call.pay_for(value)?;
        if is_plain(value) && self.places.contains(&Place::of(value)) {
            return Ok(true);
        }
        let known = if is_plain(value) { &[][..] } else { &self.known };
        call.pay((known.len() + self.symbolic.len()) / 4)?;
        for other in known.iter().chain(&self.symbolic) {
            let equal = match compare::decide(call.host, value, *other) {
                Some(equal) => equal,
                None => compare::hold_the_same(call, value, *other)?,
            };
            if equal {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The first of each group of equal values.
pub(super) fn distinct<'a>(call: &mut Call<'a, '_>, values: &[Value<'a>]) -> Step<'a, Vec<Value<'a>>> {
    let (mut seen, mut kept) = (Members::default(), Vec::new());
    for &value in values {
        if !seen.contains(call, value)? {
            seen.insert(value);
            kept.push(value);
        }
    }
    Ok(kept)
}

/// The members of each argument, and the one type that they have been given.
fn operands<'a>(call: &mut Call<'a, '_>) -> Step<'a, (Vec<&'a [Value<'a>]>, Type<'a>)> {
    let (mut sets, mut elements, mut size) = (Vec::new(), Vec::new(), 0);
    for position in 0..call.args.len() {
        let set = call.collection(position, Type::Set(&Type::Any))?;
        let element = call.type_of(set)?.element().unwrap_or(Type::UNDECIDED);
        if element != Type::Any || !set.is_blank() {
            elements.push(element);
        }
        size += set.items().len() * 8;
        call.fits(size)?;
        sets.push(set);
    }
    let common = if elements.is_empty() { Some(Type::Any) } else { unify::unify(call, &elements)? };
    let common = common.filter(|it| *it != Type::Any || elements.iter().all(|it| *it == Type::Any));
    let element = call.arena.alloc(common.ok_or(invalid("the sets have no type in common"))?);
    let members =
        sets.into_iter().map(|set| convert(call, set, Type::Set(element)).and_then(|it| call.members_of(it)));
    Ok((members.collect::<Step<'a, _>>()?, *element))
}

/// The members of the first set that are in all the others, or in none.
fn filter<'a>(call: &mut Call<'a, '_>, keep_shared: bool) -> Step<'a> {
    let (sets, element) = operands(call)?;
    let mut sets = sets.into_iter();
    let mut kept = sets.next().unwrap_or_default().to_vec();
    for set in sets {
        let mut others = Members::default();
        for &member in set {
            others.insert(member);
        }
        for member in std::mem::take(&mut kept) {
            if others.contains(call, member)? == keep_shared {
                kept.push(member);
            }
        }
    }
    collect(call, &kept, element)
}

fn setproduct<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (mut factors, mut elements) = (Vec::new(), Vec::new());
    let (mut is_set, mut is_unordered) = (false, false);
    for &arg in call.args {
        let arg = call.opened(arg)?;
        is_set |= matches!(arg, Value::Set(_));
        is_unordered |= arg.is_unordered();
        let members = call.members_of(arg)?;
        let element = match arg.carried_type().and_then(|ty| ty.element()) {
            Some(element) => element,
            None if members.is_empty() => arg.carried_type().copied().unwrap_or(Type::Any),
            None => crate::eval::functions::convert::common_type(call, members)?,
        };
        factors.push(members);
        elements.push(element);
    }
    let count = factors.iter().fold(1_usize, |count, factor| count.saturating_mul(factor.len()));
    call.reserve(count.saturating_mul(8 * (factors.len() + 1)))?;
    let mut rows = Vec::with_capacity(count);
    let mut row = Vec::new();
    for mut position in 0..count {
        row.clear();
        for (factor, element) in factors.iter().zip(&elements).rev() {
            let member = factor.get(position % factor.len()).copied().unwrap_or(Value::NULL);
            row.push(convert(call, member, *element)?);
            position /= factor.len();
        }
        row.reverse();
        rows.push(call.list(&row)?);
    }
    let element = Type::Tuple(call.arena.slice(&elements));
    if is_set {
        return collect(call, &rows, element);
    }
    let list = call.list(&rows)?;
    // An `any` in the rows' type has converted nothing, and they must still agree.
    let ty = Type::List(call.arena.alloc(element));
    let list =
        if unify::mentions_any(call, element)? { convert(call, list, ty)? } else { call.typed(list, ty)? };
    Ok(if is_unordered { call.arena.unordered(list) } else { list })
}
