//! Tells the members of a set apart, where some of them are symbols.

use std::collections::BTreeSet;

use crate::eval::functions::invocation::{Attempt, Invocation};
use crate::eval::functions::sort_key::{self, SortKey};
use crate::eval::functions::{compare, substitution, unify};
use crate::value::{Type, Value};

/// A set of members of one type. Symbols take the order of their planned values, or stay as
/// written.
pub(super) fn set_of<'a>(
    call: &mut Invocation<'a, '_>,
    members: &[Value<'a>],
    element: Type<'a>,
) -> Attempt<'a> {
    call.reserve(members.iter().map(|member| member.summary().weight as usize).sum())?;
    let ty = Type::Set(call.arena.alloc(element));
    if members.iter().all(|member| is_plain(*member)) {
        return unify::typed(call, sort_key::of_known(call.arena, members.to_vec()), ty);
    }
    let mut members = self::members(call, members)?;
    let sort_keys =
        members.iter().map(|it| Some((SortKey::of(substitution::planned(call.arena, *it)?), *it)));
    if let Some(mut sort_keys) = sort_keys.collect::<Option<Vec<_>>>() {
        sort_keys.sort_by(|a, b| a.0.cmp(&b.0));
        members = sort_keys.into_iter().map(|(_, member)| member).collect();
    }
    unify::typed(call, call.arena.set(&members), ty)
}

/// The first of each group of equal values.
pub(super) fn members<'a>(
    call: &mut Invocation<'a, '_>,
    values: &[Value<'a>],
) -> Attempt<'a, Vec<Value<'a>>> {
    let (mut seen, mut kept) = (MemberIndex::default(), Vec::new());
    for &value in values {
        if !seen.contains(call, value)? {
            seen.insert(value);
            kept.push(value);
        }
    }
    Ok(kept)
}

/// Values to search among: the known ones by their sort key, and the rest one by one.
#[derive(Default)]
pub(super) struct MemberIndex<'a> {
    sort_keys: BTreeSet<SortKey<'a>>,
    known: Vec<Value<'a>>,
    symbolic: Vec<Value<'a>>,
}

impl<'a> MemberIndex<'a> {
    pub(super) fn insert(&mut self, value: Value<'a>) {
        if is_plain(value) {
            self.sort_keys.insert(SortKey::of(value));
            self.known.push(value);
        } else {
            self.symbolic.push(value);
        }
    }

    pub(super) fn contains(
        &self,
        call: &mut Invocation<'a, '_>,
        value: Value<'a>,
    ) -> Attempt<'a, bool> {
        call.charge_for(value)?;
        if is_plain(value) && self.sort_keys.contains(&SortKey::of(value)) {
            return Ok(true);
        }
        let known = if is_plain(value) { &[][..] } else { &self.known };
        call.charge((known.len() + self.symbolic.len()) / 4)?;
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

fn is_plain(value: Value<'_>) -> bool {
    value.is_known() && !value.summary().has_unordered
}
