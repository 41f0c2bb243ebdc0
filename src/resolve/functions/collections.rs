//! Functions on lists and maps. They move members about, so a member may be anything.

use std::collections::BTreeMap;

use super::conversion::{self, unified};
use super::invocation::{Call, Step, invalid};
use super::{Function, MANY, compare, facts, function, substitution};
use crate::value::{Context, Kind, Term, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    function("alltrue", 1, 1, |call| quantify(call, false)),
    function("anytrue", 1, 1, |call| quantify(call, true)),
    function("chunklist", 2, 2, chunklist),
    function("coalesce", 1, MANY, coalesce),
    function("coalescelist", 1, MANY, coalescelist),
    function("compact", 1, 1, compact),
    function("concat", 1, MANY, concat),
    function("contains", 2, 2, contains),
    function("element", 2, 2, element),
    function("flatten", 1, 1, flatten),
    function("index", 2, 2, index),
    function("keys", 1, 1, |call| project(call, |key, _| Value::String(key))),
    function("length", 1, 1, length),
    function("lookup", 2, 3, lookup),
    function("matchkeys", 3, 3, matchkeys),
    function("merge", 0, MANY, merge),
    function("one", 1, 1, one),
    function("reverse", 1, 1, reverse),
    function("slice", 3, 3, slice),
    function("sort", 1, 1, sort),
    function("transpose", 1, 1, transpose),
    function("values", 1, 1, |call| project(call, |_, member| member)),
    function("zipmap", 2, 2, zipmap),
];

fn merge<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let mut entries = Vec::new();
    let mut only = Value::EMPTY_OBJECT;
    for &arg in call.args {
        let arg = call.opened(arg)?;
        if arg.is_null() || call.object_of(arg)?.entries().is_empty() {
            continue;
        }
        if only.entries().is_empty() && entries.is_empty() {
            only = arg;
            continue;
        }
        entries.extend_from_slice(std::mem::replace(&mut only, Value::EMPTY_OBJECT).entries());
        call.pay(arg.entries().len())?;
        entries.extend_from_slice(arg.entries());
    }
    if entries.is_empty() { Ok(only) } else { call.object(&entries) }
}

fn lookup<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (object, key) = (call.object_of(call.arg(0))?, call.text(1)?);
    object.get(key).or(call.args.get(2).copied()).ok_or(invalid("the map has no such key"))
}

fn concat<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    // A list of unknown length survives only next to empty ones.
    let mut filled =
        call.args.iter().filter(|arg| !matches!(arg, Value::List(list) if list.items.is_empty()));
    if let (Some(only), None) = (filled.next(), filled.next())
        && let Some(list) = list_symbol(call, *only)
    {
        return Ok(list);
    }
    let mut members = Vec::new();
    for &arg in call.args {
        members.extend_from_slice(call.list_of(arg)?);
        call.fits(members.len() * 8)?;
    }
    call.list(&members)
}

/// The value, if it is a list whose members cannot be told.
pub(super) fn list_symbol<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Option<Value<'a>> {
    let is_list_symbol = |value| matches!(value, Value::Symbol(symbol) if symbol.kind == Kind::List);
    (is_list_symbol(value) && !facts::is_settled(value))
        .then(|| call.try_open(value))
        .filter(|it| is_list_symbol(*it))
}

fn length<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let size = match call.opened(call.arg(0))? {
        Value::List(sequence) | Value::Set(sequence) => sequence.items.len(),
        Value::Object(object) => object.entries.len(),
        text if text.kind() == Some(Kind::String) => super::text::width(call.text_of(text)?),
        _ => return Err(invalid("a string or a collection is required")),
    };
    Ok(call.size(size))
}

fn element<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let position = call.integer(1)?;
    if let Some(list) = list_symbol(call, call.arg(0))
        && let Ok(index) = usize::try_from(position)
        && let Some(member) = select(call, list, index)
    {
        return Ok(member);
    }
    let members = call.list_of(call.arg(0))?;
    let wrapped = i64::try_from(members.len()).ok().and_then(|length| position.checked_rem_euclid(length));
    wrapped
        .and_then(|index| members.get(usize::try_from(index).ok()?))
        .copied()
        .ok_or(invalid("the list is empty"))
}

/// `element` wraps around and a selection does not, so an index that is seen to wrap gives none.
/// One that wraps unseen fails the deployment; it never gives another member.
fn select<'a>(call: &Call<'a, '_>, list: Value<'a>, index: usize) -> Option<Value<'a>> {
    const FEWEST_ZONES: usize = 3;
    let planned = substitution::planned(call.arena, list);
    let kind = match (planned, list.as_term()) {
        // The plan shows only one of the lists that these choose from.
        (_, Some(Term::If { .. } | Term::Lookup { .. })) => return None,
        (Some(planned), _) => planned.items().get(index)?.kind()?,
        (_, Some(Term::Context(Context::Zones))) if index >= FEWEST_ZONES => return None,
        _ => Kind::String,
    };
    matches!(kind, Kind::String | Kind::Number).then(|| call.symbol(Term::Select { index, list }, kind))
}

fn contains<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (members, wanted) = (call.members_of(call.arg(0))?, call.arg(1));
    let wanted = if facts::may_be_null(wanted) { call.concrete(wanted)? } else { wanted };
    if wanted.is_null() {
        return Err(invalid("the value must not be null"));
    }
    call.pay(members.len() / 8)?;
    if members
        .iter()
        .any(|member| !member.summary().has_secret && compare::decide(*member, wanted) == Some(true))
    {
        call.note_secret(wanted);
        return Ok(Value::Bool(true));
    }
    let tests = members
        .iter()
        .map(|member| compare::equality(call, wanted, *member))
        .collect::<Step<'a, Vec<_>>>()?;
    compare::junction(call, &tests, true)
}

fn index<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let members = call.list_of(call.arg(0))?;
    call.pay(members.len() / 8)?;
    for (position, member) in members.iter().enumerate() {
        if compare::are_equal(call, *member, call.arg(1))? {
            return Ok(call.size(position));
        }
    }
    Err(invalid("the list has no such member"))
}

fn quantify<'a>(call: &mut Call<'a, '_>, decisive: bool) -> Step<'a> {
    let members = call.members_of(call.arg(0))?;
    call.pay(members.len())?;
    let tests = members.iter().map(|member| match member {
        Value::Null(_) => Ok(Value::Bool(false)),
        _ => conversion::boolean(call, *member),
    });
    let tests = tests.collect::<Step<'a, Vec<_>>>()?;
    compare::junction(call, &tests, decisive)
}

/// Whether the value is null or the empty string: a boolean or a condition.
fn blankness<'a>(call: &mut Call<'a, '_>, value: Value<'a>) -> Step<'a> {
    let is_null = compare::equality(call, value, Value::NULL)?;
    if is_null == Value::Bool(true) || value.kind() != Some(Kind::String) {
        return Ok(is_null);
    }
    let is_empty = compare::equality(call, value, Value::String(""))?;
    compare::junction(call, &[is_null, is_empty], true)
}

fn coalesce<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let mut passed = Vec::new();
    for value in unified(call, call.args)? {
        match blankness(call, value)? {
            Value::Bool(true) => {}
            Value::Bool(false) => {
                return Ok(passed.into_iter().rev().fold(value, |later, (is_blank, earlier)| {
                    compare::choose(call.arena, is_blank, later, earlier, call.host.site())
                }));
            }
            is_blank => passed.push((is_blank, value)),
        }
    }
    // With no fallback, Terraform's error cannot be put under a condition.
    for (is_blank, value) in passed {
        if call.concrete(is_blank)? == Value::Bool(false) {
            return Ok(value);
        }
    }
    Err(invalid("every argument is null or empty"))
}

fn coalescelist<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    if call
        .args
        .iter()
        .any(|arg| !matches!(arg, Value::List(_) | Value::Null(_) | Value::Symbol(_) | Value::Unknown(_)))
    {
        return Err(invalid("a list is required"));
    }
    // Terraform skips a null of a list type, and values here do not say what type a null has.
    for &arg in call.args.iter().filter(|arg| !arg.is_null()) {
        if matches!(arg.as_term(), Some(Term::Split { .. } | Term::Context(_))) {
            return Ok(arg);
        }
        let members = call.list_of(arg)?;
        if !members.is_empty() {
            return call.list(members);
        }
    }
    Err(invalid("every argument is null or empty"))
}

fn compact<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let mut kept = Vec::new();
    let list = split_identifiers(call, call.arg(0))?;
    let members = call.members_of(list)?;
    call.pay(members.len())?;
    for &member in members {
        let member = conversion::string(call, member)?;
        let is_blank = blankness(call, member)?;
        let member = if is_blank.is_known() { member } else { call.concrete(member)? };
        if is_blank != Value::Bool(true) && !member.is_blank() {
            kept.push(member);
        }
    }
    call.list(&kept)
}

/// The members of a `split` at commas of text and generated IDs, which hold none. Any other list is kept.
///
/// Modules pass lists of IDs through maps of strings, and take them out with `compact(split(",", ids))`.
fn split_identifiers<'a>(call: &mut Call<'a, '_>, list: Value<'a>) -> Step<'a> {
    let Some(&Term::Split { separator: ",", text }) = list.as_term() else { return Ok(list) };
    let (mut members, mut open) = (Vec::new(), Vec::new());
    for piece in facts::pieces(text) {
        if let Some(known) = piece.as_str() {
            call.pay(known.len())?;
            let mut parts = known.split(',').map(Value::String);
            open.extend(parts.next());
            for part in parts {
                members.push(call.concat(&std::mem::replace(&mut open, vec![part]))?);
            }
        } else if facts::identifier(piece).is_some_and(|it| facts::last_word(it) == "id") {
            open.push(piece);
        } else {
            return Ok(list);
        }
    }
    members.push(call.concat(&open)?);
    call.list(&members)
}

fn flatten<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let mut flat = Vec::new();
    call.pay_for(call.arg(0))?;
    if call.arg(0).kind().is_none_or(|kind| kind != Kind::List) {
        call.members_of(call.arg(0))?;
    }
    gather(call, call.arg(0), &mut flat)?;
    let is_list = |value: &Value<'a>| value.kind() == Some(Kind::List);
    match flat[..] {
        [only] if is_list(&only) && holds_strings(call, only) => Ok(only),
        _ if flat.iter().any(is_list) => {
            let mut whole = Vec::new();
            for member in flat {
                let member = if is_list(&member) { call.concrete(member)? } else { member };
                gather(call, member, &mut whole)?;
            }
            call.list(&whole)
        }
        _ => call.list(&flat),
    }
}

/// Whether a list symbol holds strings, as far as the plan shows.
pub(super) fn holds_strings<'a>(call: &Call<'a, '_>, list: Value<'a>) -> bool {
    match (list.as_items(), list.as_term()) {
        (Some(items), _) => items.iter().all(|item| item.kind() == Some(Kind::String)),
        (_, Some(&Term::If { then, otherwise, .. })) => {
            holds_strings(call, then) && holds_strings(call, otherwise)
        }
        (_, Some(Term::Lookup { table, .. })) => {
            table.entries().iter().all(|entry| holds_strings(call, entry.1))
        }
        (_, Some(_)) => {
            substitution::planned(call.arena, list).is_none_or(|planned| holds_strings(call, planned))
        }
        _ => false,
    }
}

fn gather<'a>(call: &mut Call<'a, '_>, value: Value<'a>, flat: &mut Vec<Value<'a>>) -> Step<'a, ()> {
    let value = if value.kind() == Some(Kind::List) { call.try_open(value) } else { value };
    match value.revealed() {
        // It may be a list, and so may move all that follow it.
        Value::Unknown(_) => return call.concrete(value).map(drop),
        Value::List(sequence) | Value::Set(sequence) => {
            return sequence.items.iter().try_for_each(|item| gather(call, *item, flat));
        }
        _ => flat.push(value),
    }
    call.fits(flat.len() * 8)
}

fn project<'a>(call: &mut Call<'a, '_>, part: fn(&'a str, Value<'a>) -> Value<'a>) -> Step<'a> {
    let entries = call.object_of(call.arg(0))?.entries();
    call.list(&entries.iter().map(|&(key, member)| part(key, member)).collect::<Vec<_>>())
}

fn one<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    match call.members_of(call.arg(0))? {
        [] => Ok(Value::NULL),
        [only] => Ok(*only),
        _ => Err(invalid("the list has more than one member")),
    }
}

fn reverse<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let members = call.ordered_members_of(call.arg(0))?;
    call.list(&members.iter().rev().copied().collect::<Vec<_>>())
}

fn slice<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    const MOST_SELECTED: usize = 256;
    let (start, end) = (call.count(1)?, call.count(2)?);
    if let Some(list) = list_symbol(call, call.arg(0))
        && (start..=MOST_SELECTED).contains(&end)
        && let Some(members) = (start..end).map(|index| select(call, list, index)).collect::<Option<Vec<_>>>()
    {
        return call.list(&members);
    }
    let members = call.list_of(call.arg(0))?;
    call.list(members.get(start..end).ok_or(invalid("the indexes are not within the list"))?)
}

fn chunklist<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (members, size) = (call.ordered_members_of(call.arg(0))?, call.count(1)?);
    let members = unified(call, members)?;
    let chunks = members.chunks(if size == 0 { usize::MAX } else { size });
    call.list(&chunks.map(|chunk| call.arena.list(chunk)).collect::<Vec<_>>())
}

fn sort<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let members = call.members_of(call.arg(0))?;
    if let [only] = members {
        return call.string_of(*only).and_then(|only| call.list(&[only]));
    }
    let mut texts = members.iter().map(|it| Ok((call.text_of(*it)?, *it))).collect::<Step<'a, Vec<_>>>()?;
    texts.sort_by_key(|(text, _)| *text);
    let sorted = texts.into_iter().map(|(_, member)| call.string_of(member)).collect::<Step<'a, Vec<_>>>()?;
    call.list(&sorted)
}

fn zipmap<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (keys, members) = (call.ordered_members_of(call.arg(0))?, call.list_of(call.arg(1))?);
    if keys.len() != members.len() {
        return Err(invalid("the lists differ in length"));
    }
    let entries = keys.iter().zip(members).map(|(key, member)| Ok((call.text_of(*key)?, *member)));
    let entries = entries.collect::<Step<'a, Vec<_>>>()?;
    call.object(&entries)
}

fn matchkeys<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let (members, keys) = (call.ordered_members_of(call.arg(0))?, call.ordered_members_of(call.arg(1))?);
    if members.len() != keys.len() {
        return Err(invalid("the lists differ in length"));
    }
    let wanted = call.members_of(call.arg(2))?;
    let all_keys = unified(call, &[keys, wanted].concat())?;
    call.pay(keys.len().saturating_mul(wanted.len()) / 8)?;
    let mut kept = Vec::new();
    for (member, key) in unified(call, members)?.into_iter().zip(&all_keys) {
        for candidate in all_keys.iter().skip(keys.len()) {
            if compare::are_equal(call, *key, *candidate)? {
                kept.push(member);
                break;
            }
        }
    }
    call.list(&kept)
}

fn transpose<'a>(call: &mut Call<'a, '_>) -> Step<'a> {
    let mut owners: BTreeMap<_, Vec<_>> = BTreeMap::new();
    call.pay_for(call.arg(0))?;
    for &(key, list) in call.object_of(call.arg(0))?.entries() {
        for member in call.members_of(list)? {
            owners.entry(call.text_of(*member)?).or_default().push(Value::String(key));
        }
    }
    call.object(&owners.iter().map(|(key, list)| (*key, call.arena.list(list))).collect::<Vec<_>>())
}
