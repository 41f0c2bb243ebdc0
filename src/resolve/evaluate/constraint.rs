//! Applies the `type` of a variable or an output, and `convert`: first its defaults, then the conversion.

use super::Evaluator;
use crate::eval::functions;
use crate::eval::host::{Host, Outcome};
use crate::source::hcl::{Call, Expr, Node};
use crate::value::{Kind, Term, Type, Value};

/// A type expression, read once for all the instances of its module.
#[derive(Clone, Copy)]
pub(super) struct Constraint<'a> {
    ty: Type<'a>,
    has_optional: bool,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn constrain(&mut self, value: Value<'a>, expr: &'a Expr<'a>) -> Outcome<'a> {
        let Some(constraint) = self.constraint(expr) else {
            return Ok(self.guard(self.unresolved("its type is not one that we know"), &[value]));
        };
        let value = if constraint.has_optional { self.with_defaults(value, expr)? } else { value };
        functions::to_type(self, value, constraint.ty)
    }

    fn constraint(&mut self, expr: &'a Expr<'a>) -> Option<Constraint<'a>> {
        let key = std::ptr::from_ref(expr).addr();
        if let Some(known) = self.constraints.get(&key) {
            return *known;
        }
        let mut has_optional = false;
        let constraint = self.read_type(expr, &mut has_optional).map(|ty| Constraint { ty, has_optional });
        self.constraints.insert(key, constraint);
        constraint
    }

    /// Recursion is bounded by the depth of an expression.
    fn read_type(&self, expr: &Expr<'a>, has_optional: &mut bool) -> Option<Type<'a>> {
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
        let mut read = |expr: &Expr<'a>| self.read_type(expr, has_optional);
        Some(match name {
            "optional" => read(inner)?,
            "list" => Type::List(self.arena.alloc(read(inner)?)),
            "set" => Type::Set(self.arena.alloc(read(inner)?)),
            "map" => Type::Map(self.arena.alloc(read(inner)?)),
            "tuple" => {
                Type::Tuple(self.arena.slice(&inner.items().iter().map(read).collect::<Option<Vec<_>>>()?))
            }
            "object" => {
                let attributes =
                    attributes(inner).iter().map(|(name, ty)| Some((name.as_name()?, read(ty)?)));
                let mut attributes = attributes.collect::<Option<Vec<_>>>()?;
                attributes.sort_by_key(|(name, _)| *name);
                Type::Object(self.arena.slice(&attributes))
            }
            _ => return None,
        })
    }

    /// The value with each optional attribute that is missing or null set to its default.
    fn with_defaults(&mut self, value: Value<'a>, expr: &'a Expr<'a>) -> Outcome<'a> {
        let Node::Call(&Call { name, arguments: [inner, ..], .. }) = expr.node else { return Ok(value) };
        let Some(Constraint { ty, has_optional: true }) = self.constraint(expr) else { return Ok(value) };
        if !self.spend(1) {
            return Ok(value);
        }
        let value = match (value, value.as_term()) {
            (Value::Null(own), _) => {
                return Ok(Value::Null(self.arena.alloc(self.with_attributes_of(*own, ty))));
            }
            (_, Some(&Term::If { condition, then, otherwise })) => {
                let (then, otherwise) =
                    (self.with_defaults(then, expr)?, self.with_defaults(otherwise, expr)?);
                return Ok(functions::choose(self.arena, condition, then, otherwise, self.site()));
            }
            (Value::Symbol(symbol), _) if matches!(symbol.kind, Kind::List | Kind::Other) => self.open(value),
            _ => value,
        };
        if name == "object" {
            return self.with_default_attributes(value, inner);
        }
        let value = if matches!(ty, Type::List(_)) { functions::to_listed(self, value)? } else { value };
        let mut failure = None;
        let filled = self.arena.map_members(self.arena.structural(value), |position, _, member| {
            let inner = if name == "tuple" { inner.items().get(position).unwrap_or(inner) } else { inner };
            self.with_defaults(member, inner).unwrap_or_else(|invalid| {
                failure = Some(invalid);
                member
            })
        });
        failure.map_or(Ok(filled), Err)
    }

    /// The type of a null, with the attributes that it lacks of another. Recursion is bounded by the depth of an expression.
    fn with_attributes_of(&self, own: Type<'a>, declared: Type<'a>) -> Type<'a> {
        let inner = |element: &Type<'a>| {
            self.arena.alloc(self.with_attributes_of(*element, declared.element().unwrap_or(Type::Any)))
        };
        match (own, declared) {
            (Type::Object(_), Type::Object(all)) => {
                Type::Object(self.arena.collect(all.iter().map(|&(name, ty)| {
                    (
                        name,
                        functions::attribute_type(own, name)
                            .map_or(Type::Any, |it| self.with_attributes_of(it, ty)),
                    )
                })))
            }
            (Type::List(element), Type::List(_) | Type::Set(_)) => Type::List(inner(element)),
            (Type::Set(element), Type::List(_) | Type::Set(_)) => Type::Set(inner(element)),
            (Type::Map(element), Type::Object(all)) if element.is_primitive() => Type::Object(
                self.arena
                    .collect(all.iter().map(|&(name, ty)| {
                        (name, if ty.element().is_some() { Type::Any } else { *element })
                    })),
            ),
            (Type::Map(element), Type::Map(_)) => Type::Map(inner(element)),
            (Type::Tuple(_) | Type::Object(_), Type::List(_) | Type::Set(_) | Type::Map(_)) => Type::Any,
            _ => own,
        }
    }

    fn with_default_attributes(&mut self, value: Value<'a>, declared: &'a Expr<'a>) -> Outcome<'a> {
        let Value::Object(_) = value else { return Ok(value) };
        let mut entries = Vec::with_capacity(attributes(declared).len());
        for (name, expr) in attributes(declared) {
            let Some(name) = name.as_name() else { continue };
            let (given, ty) = match (value.get(name), expr.node) {
                (given, Node::Call(Call { name: "optional", arguments: [ty, default @ ..], .. })) => {
                    // A null of the wrong type is an error, though the default would replace it.
                    if let Some(null) = given.filter(|it| it.is_null() && self.catches_errors()) {
                        self.constrain(null, ty)?;
                    }
                    (self.or_default(given.unwrap_or(Value::NULL), default.first()), ty)
                }
                (Some(given), _) => (given, expr),
                (None, _) => continue,
            };
            entries.push((name, self.with_defaults(given, ty)?));
        }
        Ok(self.arena.object(&entries))
    }

    /// The value, with the default wherever it is null.
    pub(super) fn or_default(&mut self, value: Value<'a>, default: Option<&Expr<'a>>) -> Value<'a> {
        if default.is_none() || !value.is_null() && !matches!(value.as_term(), Some(Term::If { .. })) {
            return value;
        }
        let default = self.argument(default);
        self.or_default_value(value, default)
    }

    pub(super) fn or_default_value(&self, value: Value<'a>, default: Value<'a>) -> Value<'a> {
        match (value, value.as_term()) {
            (Value::Null(_), _) => default,
            (_, Some(&Term::If { condition, then, otherwise })) => {
                let (then, otherwise) =
                    (self.or_default_value(then, default), self.or_default_value(otherwise, default));
                functions::choose(self.arena, condition, then, otherwise, self.site())
            }
            _ => value,
        }
    }
}

fn attributes<'a>(object: &Expr<'a>) -> &'a [(Expr<'a>, Expr<'a>)] {
    if let Node::Object(attributes) = object.node { attributes } else { &[] }
}
