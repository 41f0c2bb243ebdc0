//! The conditional operator. Its two results get one type, so the one that is not taken can change the other.

use super::Evaluator;
use super::lift::is_condition;
use super::traverse::type_after;
use crate::eval::functions;
use crate::eval::host::{Host, Outcome};
use crate::source::hcl::{BinaryOperator, Expr, Node, Step, UnaryOperator};
use crate::value::{Type, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn conditional(&mut self, [condition, then, otherwise]: &[Expr<'a>; 3]) -> Outcome<'a> {
        let condition = self.eval(condition)?;
        if self.inputs.portable
            && let open = self.simplify(condition)
            && is_condition(open)
        {
            let branch = |this: &mut Self, holds| this.eval(if holds { then } else { otherwise });
            return self.split(open, branch, Self::with_one_type);
        }
        let (taken, other) = match self.truth(condition, "a condition")? {
            Ok(true) => (then, otherwise),
            Ok(false) => (otherwise, then),
            Err(unknown) => {
                let results = [self.argument(Some(then)), self.argument(Some(otherwise))];
                let is_moot = results[0] == results[1] && !results[0].summary().has_unknown;
                return Ok(match self.with_one_type(results) {
                    Some([either, _]) if is_moot => either,
                    _ => self.guard(unknown, &results),
                });
            }
        };
        let result = self.eval(taken)?;
        let other = self.type_of_untaken(other);
        let converted = functions::to_result_type(self, result, other)?;
        let converted = self.guard(converted, &[result]);
        Ok(self.taint(converted, condition))
    }

    fn with_one_type(&mut self, [one, other]: [Value<'a>; 2]) -> Option<[Value<'a>; 2]> {
        self.pay_for(one);
        self.pay_for(other);
        let types = [one, other].map(|it| self.arena.type_of(it));
        let one = functions::to_result_type(self, one, types[1]).ok()?;
        Some([one, functions::to_result_type(self, other, types[0]).ok()?])
    }

    /// The type of the result that is not taken. Nothing else of it counts: not its errors, nor what it reads.
    fn type_of_untaken(&mut self, expr: &Expr<'a>) -> Type<'a> {
        let (effects, at, wanted) = (self.memo.effects.len(), self.at, self.lifting.wanted);
        let had_met_unknown = std::mem::take(&mut self.has_met_unknown);
        let ty = self.type_of_expression(expr);
        self.memo.effects.truncate(effects);
        (self.at, self.lifting.wanted) = (at, wanted);
        // A type that is in doubt may have nothing in common with the other, which is an error.
        self.has_met_unknown = had_met_unknown || self.has_met_unknown && !ty.is_primitive();
        ty
    }

    /// An expression that fails has a type too: its form may give one, and otherwise it has `any`.
    fn type_of_expression(&mut self, expr: &Expr<'a>) -> Type<'a> {
        match expr.node {
            Node::Template(_) | Node::Repeat(_) => return Type::String,
            Node::Unary(UnaryOperator::Neg, _) => return Type::Number,
            Node::Unary(UnaryOperator::Not, _) => return Type::Bool,
            Node::Binary(_, [.., (last, _)]) => return result_of(*last),
            Node::List(items) => {
                let types: Vec<_> = items.iter().map(|item| self.type_of_expression(item)).collect();
                return Type::Tuple(self.arena.slice(&types));
            }
            _ => {}
        }
        match (self.eval(expr), expr.node) {
            (Ok(value), Node::Call(call))
                if matches!(value.revealed(), Value::Unknown(_)) && !self.catches_errors() =>
            {
                functions::result_type(call.name).unwrap_or(Type::UNDECIDED)
            }
            (Ok(value), _) => {
                self.pay_for(value);
                self.arena.type_of(value)
            }
            (Err(_), _) => self.type_of_failure(expr),
        }
    }

    fn type_of_failure(&mut self, expr: &Expr<'a>) -> Type<'a> {
        let first_splat = |steps: &[Step<'a>]| steps.iter().position(|step| matches!(step, Step::Splat(_)));
        let source = match expr.node {
            Node::Object(entries) => return self.type_of_failed_object(entries),
            Node::Conditional(parts) => return self.type_of_failed_conditional(parts),
            Node::For(source) => match self.eval(&source.collection) {
                Err(_) if self.type_of_failure(&source.collection) != Type::Any => Ok(Value::EMPTY_LIST),
                collection => collection,
            },
            Node::Reference(root, steps) => match first_splat(steps) {
                Some(end) => self.reference(root, steps.get(..end).unwrap_or_default()),
                None => return Type::Any,
            },
            Node::Traversal(start, steps) => match self.eval(start) {
                Err(_) => return type_after(self.type_of_failure(start), steps).unwrap_or(Type::Any),
                Ok(_) if first_splat(steps).is_none() => return Type::Any,
                source => source,
            },
            Node::List(_) => return self.type_of_expression(expr),
            _ => return Type::Any,
        };
        // A loop that fails in one of its rounds keeps the types of the others.
        match source {
            Ok(Value::Null(_)) | Err(_) => Type::Any,
            Ok(_) => {
                self.has_met_unknown = true;
                Type::UNDECIDED
            }
        }
    }

    fn type_of_failed_object(&mut self, entries: &[(Expr<'a>, Expr<'a>)]) -> Type<'a> {
        let mut attributes = std::collections::BTreeMap::new();
        for (key, value) in entries {
            let name = match self.eval(key) {
                Ok(key) if !key.is_known() => return Type::UNDECIDED,
                Ok(key) => key.as_text(),
                Err(_) => None,
            };
            let Some(name) = name else { return Type::Any };
            attributes.insert(name, self.type_of_expression(value));
        }
        Type::Object(self.arena.collect(attributes.into_iter()))
    }

    fn type_of_failed_conditional(&mut self, [condition, then, otherwise]: &[Expr<'a>; 3]) -> Type<'a> {
        let types = [self.type_of_expression(then), self.type_of_expression(otherwise)];
        match types {
            [Type::Any, other] if self.eval(then).is_ok_and(Value::is_null) => other,
            [other, Type::Any] if self.eval(otherwise).is_ok_and(Value::is_null) => other,
            [Type::Any, _] | [_, Type::Any] => match self.eval(condition).ok().and_then(Value::as_text) {
                Some("true") => types[0],
                Some("false") => types[1],
                _ => Type::Any,
            },
            [one, other] => {
                let null = Value::Null(self.arena.alloc(one));
                functions::to_result_type(self, null, other).map_or(Type::Any, |it| self.arena.type_of(it))
            }
        }
    }
}

fn result_of(operator: BinaryOperator) -> Type<'static> {
    use BinaryOperator::{Div, Minus, Mod, Mul, Plus};
    if matches!(operator, Plus | Minus | Mul | Div | Mod) { Type::Number } else { Type::Bool }
}
