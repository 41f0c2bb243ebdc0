//! Applies a type constraint, of a variable, an output or `convert`.
//!
//! First the defaults of its optional attributes are filled in, and then the value is converted.

use crate::eval::environment::{Environment, TypeConstraint};
use crate::eval::functions;
use crate::eval::host::{Host, Outcome};
use crate::source::hcl::{Call, Expr, Node};
use crate::value::{Arena, Kind, Term, Type, Value};

pub(crate) fn constrain<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    expr: &'a Expr<'a>,
) -> Outcome<'a> {
    let Some(constraint) = constraint_of(env, expr) else {
        return Ok(env.propagate(env.unresolved("its type is not one that we know"), &[value]));
    };
    let value = if constraint.has_optional { with_defaults(env, value, expr)? } else { value };
    functions::to_type(env, value, constraint.ty)
}

fn constraint_of<'a>(
    env: &mut impl Environment<'a>,
    expr: &'a Expr<'a>,
) -> Option<TypeConstraint<'a>> {
    let key = std::ptr::from_ref(expr).addr();
    if let Some(known) = env.progress().constraints.get(&key) {
        return *known;
    }
    let mut has_optional = false;
    let constraint = read_type(env.arena(), expr, &mut has_optional)
        .map(|ty| TypeConstraint { ty, has_optional });
    env.progress().constraints.insert(key, constraint);
    constraint
}

/// Recursion is bounded by the depth of an expression.
fn read_type<'a>(arena: &'a Arena, expr: &Expr<'a>, has_optional: &mut bool) -> Option<Type<'a>> {
    let Node::Call(&Call { name, arguments: [inner, ..], .. }) = expr.node else {
        return match expr.as_name()? {
            "any" => Some(Type::Any),
            "string" => Some(Type::String),
            "number" => Some(Type::Number),
            "bool" => Some(Type::Bool),
            "list" => Some(Type::List(&Type::Any)),
            "map" => Some(Type::Map(&Type::Any)),
            _ => None,
        };
    };
    *has_optional |= name == "optional";
    let mut read = |expr: &Expr<'a>| read_type(arena, expr, has_optional);
    Some(match name {
        "optional" => read(inner)?,
        "list" => Type::List(arena.alloc(read(inner)?)),
        "set" => Type::Set(arena.alloc(read(inner)?)),
        "map" => Type::Map(arena.alloc(read(inner)?)),
        "tuple" => {
            Type::Tuple(arena.slice(&inner.items().iter().map(read).collect::<Option<Vec<_>>>()?))
        }
        "object" => {
            let attributes =
                attributes(inner).iter().map(|(name, ty)| Some((name.as_name()?, read(ty)?)));
            let mut attributes = attributes.collect::<Option<Vec<_>>>()?;
            attributes.sort_by_key(|(name, _)| *name);
            Type::Object(arena.slice(&attributes))
        }
        _ => return None,
    })
}

/// The value with each optional attribute that is missing or null set to its default.
fn with_defaults<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    expr: &'a Expr<'a>,
) -> Outcome<'a> {
    let Node::Call(&Call { name, arguments: [inner, ..], .. }) = expr.node else {
        return Ok(value);
    };
    let Some(TypeConstraint { ty, has_optional: true }) = constraint_of(env, expr) else {
        return Ok(value);
    };
    if !env.charge(1) {
        return Ok(value);
    }
    let value = match (value, value.as_term()) {
        (Value::Null(own), _) => {
            return Ok(Value::Null(env.arena().alloc(with_attributes_of(env.arena(), *own, ty))));
        }
        (_, Some(&Term::If { condition, then, otherwise })) => {
            let (then, otherwise) =
                (with_defaults(env, then, expr)?, with_defaults(env, otherwise, expr)?);
            return Ok(functions::choose(env.arena(), condition, then, otherwise, env.site()));
        }
        (Value::Symbol(symbol), _) if matches!(symbol.kind, Kind::List | Kind::Other) => {
            env.open(value)
        }
        _ => value,
    };
    if name == "object" {
        return with_default_attributes(env, value, inner);
    }
    let value = if matches!(ty, Type::List(_)) { functions::to_listed(env, value)? } else { value };
    let mut failure = None;
    let filled = env.arena().map_members(env.arena().structural(value), |position, _, member| {
        let inner =
            if name == "tuple" { inner.items().get(position).unwrap_or(inner) } else { inner };
        with_defaults(env, member, inner).unwrap_or_else(|invalid| {
            failure = Some(invalid);
            member
        })
    });
    failure.map_or(Ok(filled), Err)
}

/// The type of a null, with the attributes that it lacks of another. Recursion is bounded by the
/// depth of an expression.
fn with_attributes_of<'a>(arena: &'a Arena, own: Type<'a>, declared: Type<'a>) -> Type<'a> {
    let inner = |element: &Type<'a>| {
        arena.alloc(with_attributes_of(arena, *element, declared.element().unwrap_or(Type::Any)))
    };
    match (own, declared) {
        (Type::Object(_), Type::Object(all)) => {
            Type::Object(arena.collect(all.iter().map(|&(name, ty)| {
                (
                    name,
                    functions::attribute_type(own, name)
                        .map_or(Type::Any, |it| with_attributes_of(arena, it, ty)),
                )
            })))
        }
        (Type::List(element), Type::List(_) | Type::Set(_)) => Type::List(inner(element)),
        (Type::Set(element), Type::List(_) | Type::Set(_)) => Type::Set(inner(element)),
        (Type::Map(element), Type::Object(all)) if element.is_primitive() => {
            Type::Object(arena.collect(all.iter().map(|&(name, ty)| {
                (name, if ty.element().is_some() { Type::Any } else { *element })
            })))
        }
        (Type::Map(element), Type::Map(_)) => Type::Map(inner(element)),
        (Type::Tuple(_) | Type::Object(_), Type::List(_) | Type::Set(_) | Type::Map(_)) => {
            Type::Any
        }
        _ => own,
    }
}

fn with_default_attributes<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    declared: &'a Expr<'a>,
) -> Outcome<'a> {
    let Value::Object(_) = value else { return Ok(value) };
    let mut entries = Vec::with_capacity(attributes(declared).len());
    for (name, expr) in attributes(declared) {
        let Some(name) = name.as_name() else { continue };
        let (given, ty) = match (value.get(name), expr.node) {
            (given, Node::Call(Call { name: "optional", arguments: [ty, default @ ..], .. })) => {
                // A null of the wrong type is an error, though the default would replace it.
                if let Some(null) = given.filter(|it| it.is_null() && env.catches_errors()) {
                    constrain(env, null, ty)?;
                }
                (or_default(env, given.unwrap_or(Value::NULL), default.first()), ty)
            }
            (Some(given), _) => (given, expr),
            (None, _) => continue,
        };
        entries.push((name, with_defaults(env, given, ty)?));
    }
    Ok(env.arena().object(&entries))
}

/// The value, with the default wherever it is null.
pub(crate) fn or_default<'a>(
    env: &mut impl Environment<'a>,
    value: Value<'a>,
    default: Option<&Expr<'a>>,
) -> Value<'a> {
    let may_be_null = value.is_null() || matches!(value.as_term(), Some(Term::If { .. }));
    if default.is_none() || !may_be_null {
        return value;
    }
    let default = env.argument(default);
    or_default_value(env, value, default)
}

pub(crate) fn or_default_value<'a>(
    host: &impl Host<'a>,
    value: Value<'a>,
    default: Value<'a>,
) -> Value<'a> {
    match (value, value.as_term()) {
        (Value::Null(_), _) => default,
        (_, Some(&Term::If { condition, then, otherwise })) => {
            let (then, otherwise) =
                (or_default_value(host, then, default), or_default_value(host, otherwise, default));
            functions::choose(host.arena(), condition, then, otherwise, host.site())
        }
        _ => value,
    }
}

fn attributes<'a>(object: &Expr<'a>) -> &'a [(Expr<'a>, Expr<'a>)] {
    if let Node::Object(attributes) = object.node { attributes } else { &[] }
}
