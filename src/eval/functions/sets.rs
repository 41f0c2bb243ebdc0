//! The functions on sets.

use crate::eval::functions::convert::{self, common_type, convert};
use crate::eval::functions::distinct::{self, MemberIndex};
use crate::eval::functions::invocation::{Attempt, Invocation, invalid};
use crate::eval::functions::signature::{Function, MANY, function};
use crate::eval::functions::unify;
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("distinct", 1, 1, |call| {
        let list = convert::collection_argument(call, 0, Type::List(&Type::Any))?;
        let members = distinct::members(call, list.items())?;
        Ok(call.arena.like(list, call.list(&members)?))
    }),
    function("setintersection", 1, MANY, |call| filter(call, true)),
    function("setproduct", 2, MANY, setproduct),
    function("setsubtract", 2, 2, |call| filter(call, false)),
    function("setunion", 1, MANY, |call| {
        let (sets, element) = operands(call)?;
        distinct::set_of(call, &sets.concat(), element)
    }),
];

/// The members of each argument, and the one type that they have been given.
fn operands<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a, (Vec<&'a [Value<'a>]>, Type<'a>)> {
    let (mut sets, mut elements, mut size) = (Vec::new(), Vec::new(), 0);
    for position in 0..call.args.len() {
        let set = convert::collection_argument(call, position, Type::Set(&Type::Any))?;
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
    let members = sets
        .into_iter()
        .map(|set| convert(call, set, Type::Set(element)).and_then(|it| call.members_of(it)));
    Ok((members.collect::<Attempt<'a, _>>()?, *element))
}

/// The members of the first set that are in all the others, or in none.
fn filter<'a>(call: &mut Invocation<'a, '_>, keep_shared: bool) -> Attempt<'a> {
    let (sets, element) = operands(call)?;
    let mut sets = sets.into_iter();
    let mut kept = sets.next().unwrap_or_default().to_vec();
    for set in sets {
        let mut others = MemberIndex::default();
        for &member in set {
            others.insert(member);
        }
        for member in std::mem::take(&mut kept) {
            if others.contains(call, member)? == keep_shared {
                kept.push(member);
            }
        }
    }
    distinct::set_of(call, &kept, element)
}

fn setproduct<'a>(call: &mut Invocation<'a, '_>) -> Attempt<'a> {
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
            None => common_type(call, members)?,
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
        return distinct::set_of(call, &rows, element);
    }
    let list = call.list(&rows)?;
    // An `any` in the rows' type has converted nothing, and they must still agree.
    let ty = Type::List(call.arena.alloc(element));
    let list = if unify::mentions_any(call, element)? {
        convert(call, list, ty)?
    } else {
        unify::typed(call, list, ty)?
    };
    Ok(if is_unordered { call.arena.unordered(list) } else { list })
}
