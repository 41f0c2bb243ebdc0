//! Relations between types: which convert to which, and the one type that several can all take.
//!
//! The rules are those of go-cty, Terraform's type system. An undecided type is taken to convert
//! both ways, and makes undecided whatever it is unified with. Every walk counts as steps.

use crate::eval::functions::invocation::{Attempt, Invocation};
use crate::value::{MayHold, Type, Value};

/// A null can carry the type of a tuple of two such nulls, and so on. Past this size we lose track.
const MOST_TYPE_NODES: usize = 10_000;

/// Whether two types are one, if that can be told.
pub(super) fn is_same<'a>(
    call: &mut Invocation<'a, '_>,
    one: Type<'a>,
    other: Type<'a>,
) -> Attempt<'a, Option<bool>> {
    let has_same_shape = match (one, other) {
        (Type::Undecided(_), _) | (_, Type::Undecided(_)) => return Ok(None),
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Map(a), Type::Map(b)) => {
            if std::ptr::eq(a, b) && !a.is_undecided() {
                return Ok(Some(true));
            }
            true
        }
        (Type::Object(a), Type::Object(b)) if std::ptr::eq(a, b) => return Ok(Some(true)),
        (Type::Object(a), Type::Object(b)) => a.iter().map(|it| it.0).eq(b.iter().map(|it| it.0)),
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        _ => return Ok(Some(std::mem::discriminant(&one) == std::mem::discriminant(&other))),
    };
    if !has_same_shape {
        return Ok(Some(false));
    }
    let mut verdict = Some(true);
    for (a, b) in one.children().zip(other.children()) {
        call.charge(1)?;
        match is_same(call, a, b)? {
            Some(false) => return Ok(Some(false)),
            Some(true) => {}
            None => verdict = None,
        }
    }
    Ok(verdict)
}

/// Whether some values of one type convert to the other. Not every string is a number.
pub(super) fn converts<'a>(
    call: &mut Invocation<'a, '_>,
    from: Type<'a>,
    to: Type<'a>,
) -> Attempt<'a, bool> {
    call.charge(1)?;
    let pairs: Vec<_> = match (from, to) {
        (Type::Any | Type::Undecided(_), _) | (_, Type::Any | Type::Undecided(_)) => {
            return Ok(true);
        }
        _ if from.is_primitive() && to.is_primitive() => {
            return Ok(from == to || from == Type::String || to == Type::String);
        }
        (Type::Tuple([_, ..]), Type::List(Type::Any) | Type::Set(Type::Any))
        | (Type::Object([_, ..]), Type::Map(Type::Any)) => {
            return Ok(element_for(call, from)?.is_some());
        }
        (
            Type::List(_) | Type::Set(_) | Type::Tuple(_),
            Type::List(element) | Type::Set(element),
        )
        | (Type::Map(_) | Type::Object(_), Type::Map(element)) => {
            from.children().map(|it| (it, *element)).collect()
        }
        (Type::Map(element), Type::Object(_)) => to.children().map(|it| (*element, it)).collect(),
        (Type::Tuple(a), Type::Tuple(b)) if a.len() == b.len() => {
            from.children().zip(to.children()).collect()
        }
        (Type::Object(_), Type::Object(wanted)) => {
            let pairs = wanted.iter().map(|&(name, ty)| Some((attribute(from, name)?, ty)));
            let Some(pairs) = pairs.collect() else { return Ok(false) };
            pairs
        }
        _ => return Ok(false),
    };
    for (from, to) in pairs {
        if !converts(call, from, to)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The type of an object's attribute.
pub(crate) fn attribute<'a>(object: Type<'a>, name: &str) -> Option<Type<'a>> {
    let Type::Object(attributes) = object else { return None };
    let position = attributes.binary_search_by_key(&name, |(name, _)| name).ok()?;
    attributes.get(position).map(|(_, ty)| *ty)
}

/// The element type that a tuple or an object gets when it becomes a collection of `any`.
pub(super) fn element_for<'a>(
    call: &mut Invocation<'a, '_>,
    structure: Type<'a>,
) -> Attempt<'a, Option<Type<'a>>> {
    let members: Vec<_> = structure.children().collect();
    let element = unify(call, &members)?;
    let is_mixed = element == Some(Type::Any) && members.iter().any(|it| *it != Type::Any);
    Ok(if is_mixed && matches!(structure, Type::Tuple(_)) { None } else { element })
}

/// The type that all of these convert to, if there is one.
pub(super) fn unify<'a>(
    call: &mut Invocation<'a, '_>,
    types: &[Type<'a>],
) -> Attempt<'a, Option<Type<'a>>> {
    let types = distinct(call, types)?;
    if types.len() < 2 {
        return Ok(types.first().copied());
    }
    if types.iter().any(|it| it.is_undecided()) {
        let mut all = MayHold::default();
        for ty in types {
            all = all.or(may_hold(call, ty)?);
        }
        return Ok(Some(Type::Undecided(all)));
    }
    let stated: Vec<_> = types.iter().copied().filter(|it| *it != Type::Any).collect();
    let Some(&first) = stated.first() else { return Ok(Some(Type::Any)) };
    let is_one_kind =
        stated.iter().all(|it| std::mem::discriminant(it) == std::mem::discriminant(&first));
    if is_one_kind && !first.is_primitive() {
        return if stated.len() < types.len() {
            Ok(Some(Type::Any))
        } else {
            unify_one_kind(call, first, &types)
        };
    }
    let all = |test: fn(&Type<'a>) -> bool| stated.iter().all(test);
    let is_mappings = all(|it| matches!(it, Type::Map(_) | Type::Object(_)));
    if is_mappings || all(|it| matches!(it, Type::List(_) | Type::Tuple(_))) {
        if let Some(collection) = unify_with_structures(call, &types)? {
            return Ok(Some(collection));
        }
    } else if !all(|it| !matches!(it, Type::Object(_))) && !all(|it| !matches!(it, Type::Tuple(_)))
    {
        return Ok(None);
    }
    most_general(call, &types)
}

/// All are lists, or all sets, maps, tuples or objects.
fn unify_one_kind<'a>(
    call: &mut Invocation<'a, '_>,
    first: Type<'a>,
    types: &[Type<'a>],
) -> Attempt<'a, Option<Type<'a>>> {
    let has_one_shape = types.iter().all(|other| match (first, *other) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.iter().map(|it| it.0).eq(b.iter().map(|it| it.0)),
        _ => false,
    });
    if !has_one_shape {
        return as_collection(call, first, types);
    }
    let mut rows: Vec<_> = types.iter().map(|it| it.children()).collect();
    let mut columns = Vec::new();
    for _ in first.children() {
        let column: Vec<_> = rows.iter_mut().filter_map(Iterator::next).collect();
        let Some(ty) = unify(call, &column)? else { return Ok(None) };
        columns.push(ty);
    }
    let structure = with_children(call, first, &columns);
    if all_convert(call, types, structure)? {
        Ok(Some(structure))
    } else {
        as_collection(call, first, types)
    }
}

/// A collection, of the kind that `model` is or becomes, of the one type that all their members
/// take.
fn as_collection<'a>(
    call: &mut Invocation<'a, '_>,
    model: Type<'a>,
    types: &[Type<'a>],
) -> Attempt<'a, Option<Type<'a>>> {
    let members: Vec<_> = types.iter().flat_map(|it| it.children()).collect();
    let Some(element) = unify(call, &members)? else { return Ok(None) };
    let element = call.arena.alloc(element);
    let collection = match model {
        Type::Set(_) => Type::Set(element),
        Type::Map(_) | Type::Object(_) => Type::Map(element),
        _ => Type::List(element),
    };
    if all_convert(call, types, collection)? { Ok(Some(collection)) } else { Ok(None) }
}

/// Lists with tuples, or maps with objects. The structures first become one collection.
fn unify_with_structures<'a>(
    call: &mut Invocation<'a, '_>,
    types: &[Type<'a>],
) -> Attempt<'a, Option<Type<'a>>> {
    let (structures, mut collections): (Vec<_>, Vec<_>) =
        types.iter().partition(|it| matches!(it, Type::Tuple(_) | Type::Object(_)));
    let Some(&first) = structures.first() else { return Ok(None) };
    let Some(collection) = as_collection(call, first, &structures)? else { return Ok(None) };
    collections.push(collection);
    Ok(unify(call, &collections)?.filter(|it| it.element().is_some()))
}

/// Of the types that all the others convert to, the one that loses least.
fn most_general<'a>(
    call: &mut Invocation<'a, '_>,
    types: &[Type<'a>],
) -> Attempt<'a, Option<Type<'a>>> {
    let mut best: Option<Type<'a>> = None;
    for &candidate in types {
        if best.is_none_or(|best| is_preferred(candidate, best))
            && all_convert(call, types, candidate)?
        {
            best = Some(candidate);
        }
    }
    Ok(best)
}

fn is_preferred<'a>(one: Type<'a>, other: Type<'a>) -> bool {
    match (one, other) {
        (Type::Any, _) => false,
        (_, Type::Any)
        | (Type::String, Type::Number | Type::Bool)
        | (Type::List(_), Type::Tuple(_) | Type::Set(_))
        | (Type::Tuple(_), Type::Set(_))
        | (Type::Map(_), Type::Object(_)) => true,
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Map(a), Type::Map(b)) => is_preferred(*a, *b),
        _ => false,
    }
}

fn all_convert<'a>(
    call: &mut Invocation<'a, '_>,
    types: &[Type<'a>],
    to: Type<'a>,
) -> Attempt<'a, bool> {
    for &from in types {
        if is_same(call, from, to)? != Some(true) && !converts(call, from, to)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn distinct<'a>(call: &mut Invocation<'a, '_>, types: &[Type<'a>]) -> Attempt<'a, Vec<Type<'a>>> {
    let mut kept: Vec<Type<'a>> = Vec::new();
    'types: for &ty in types {
        call.charge(1 + kept.len() / 8)?;
        for &other in &kept {
            if ty.is_undecided() && ty == other || is_same(call, ty, other)? == Some(true) {
                continue 'types;
            }
        }
        kept.push(ty);
    }
    Ok(kept)
}

/// What a null or an empty collection of one type has after its conversion to another: `to`, with
/// each `any` replaced by what `from` has there.
pub(super) fn filled<'a>(
    call: &mut Invocation<'a, '_>,
    from: Type<'a>,
    to: Type<'a>,
) -> Attempt<'a, Type<'a>> {
    call.charge(1)?;
    let sources: Vec<_> = match (from, to) {
        (Type::Any, _) => return Ok(to),
        (_, Type::Any) => return Ok(from),
        (Type::Undecided(_), _) => to.children().map(|_| from).collect(),
        (_, Type::List(_) | Type::Set(_) | Type::Map(_)) => {
            vec![unify(call, &from.children().collect::<Vec<_>>())?.unwrap_or(Type::Any)]
        }
        (_, Type::Object(wanted)) => wanted
            .iter()
            .map(|(name, _)| attribute(from, name).or(from.element()).unwrap_or(Type::Any))
            .collect(),
        _ => from.children().collect(),
    };
    let mut children = Vec::with_capacity(sources.len());
    for (from, to) in sources.into_iter().zip(to.children()) {
        children.push(filled(call, from, to)?);
    }
    Ok(with_children(call, to, &children))
}

fn with_children<'a>(
    call: &Invocation<'a, '_>,
    model: Type<'a>,
    children: &[Type<'a>],
) -> Type<'a> {
    let arena = call.arena;
    match (model, children) {
        (Type::List(_), [element]) => Type::List(arena.alloc(*element)),
        (Type::Set(_), [element]) => Type::Set(arena.alloc(*element)),
        (Type::Map(_), [element]) => Type::Map(arena.alloc(*element)),
        (Type::Tuple(_), _) => Type::Tuple(arena.slice(children)),
        (Type::Object(names), _) => {
            Type::Object(arena.collect(names.iter().zip(children).map(|(it, ty)| (it.0, *ty))))
        }
        _ => model,
    }
}

/// Calls `visit` with the type and with each that is inside it.
fn walk<'a>(
    call: &mut Invocation<'a, '_>,
    ty: Type<'a>,
    visit: &mut impl FnMut(Type<'a>),
) -> Attempt<'a, ()> {
    visit(ty);
    for child in ty.children() {
        call.charge(1)?;
        walk(call, child, visit)?;
    }
    Ok(())
}

pub(super) fn may_hold<'a>(call: &mut Invocation<'a, '_>, ty: Type<'a>) -> Attempt<'a, MayHold> {
    let mut found = MayHold::default();
    walk(call, ty, &mut |part| match part {
        Type::String => found.strings = true,
        Type::Set(_) => found.sets = true,
        Type::Undecided(inner) => found = found.or(inner),
        _ => {}
    })?;
    Ok(found)
}

pub(super) fn mentions_any<'a>(call: &mut Invocation<'a, '_>, ty: Type<'a>) -> Attempt<'a, bool> {
    let mut found = false;
    walk(call, ty, &mut |part| found |= part == Type::Any)?;
    Ok(found)
}

/// The type as a value may carry it.
pub(super) fn kept<'a>(call: &mut Invocation<'a, '_>, ty: Type<'a>) -> Attempt<'a, &'a Type<'a>> {
    let mut nodes = 0;
    walk(call, ty, &mut |_| nodes += 1)?;
    Ok(if nodes > MOST_TYPE_NODES { &Type::UNDECIDED } else { call.arena.alloc(ty) })
}

/// Gives a type to a collection whose members have it already.
pub(super) fn typed<'a>(
    call: &mut Invocation<'a, '_>,
    value: Value<'a>,
    ty: Type<'a>,
) -> Attempt<'a> {
    Ok(call.arena.typed(value, kept(call, ty)?))
}
