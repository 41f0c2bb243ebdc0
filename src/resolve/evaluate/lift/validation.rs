//! Reads a variable's validation blocks as rules that a parameter can have.

use crate::resolve::evaluate::Evaluator;
use crate::source::Declaration;
use crate::source::hcl::{BinaryOperator, Call, Expr, Node, Step};
use crate::value::Value;

/// A demand on a value. Whatever a condition says that is not exactly one of these is left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Rule<'a> {
    OneOf(&'a [Value<'a>]),
    /// In Go's syntax, and matched anywhere in the text.
    Matches(&'a str),
    ShortestLength(u64),
    LongestLength(u64),
    Least(&'a str),
    Greatest(&'a str),
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn rules(&mut self, name: &str, variable: &Declaration<'a>) -> Vec<(&'a str, Rule<'a>)> {
        let conditions =
            variable.body.blocks_named("validation").filter_map(|block| block.body.argument("condition"));
        let demands = conditions.flat_map(|condition| operands(*condition, BinaryOperator::And));
        demands.filter_map(|demand| self.rule(name, &demand)).collect()
    }

    fn rule(&mut self, name: &str, demand: &Expr<'a>) -> Option<(&'a str, Rule<'a>)> {
        match demand.node {
            Node::Call(Call { name: "contains", arguments: [list, subject], .. }) => {
                Some((self.field(name, subject)?, Rule::OneOf(self.constant(list)?.as_items()?)))
            }
            Node::Call(Call { name: "can", arguments: [attempt], .. }) => {
                self.pattern(name, attempt, "regex")
            }
            Node::Binary(left, [(operator, right)])
                if !matches!(operator, BinaryOperator::Or | BinaryOperator::Eq) =>
            {
                let mirrored = match operator {
                    BinaryOperator::Less => BinaryOperator::Greater,
                    BinaryOperator::LessEq => BinaryOperator::GreaterEq,
                    BinaryOperator::Greater => BinaryOperator::Less,
                    BinaryOperator::GreaterEq => BinaryOperator::LessEq,
                    other => *other,
                };
                self.bound_of(name, left, *operator, right)
                    .or_else(|| self.bound_of(name, right, mirrored, left))
            }
            _ => {
                let (mut subject, mut allowed) = (None, Vec::new());
                for option in operands(*demand, BinaryOperator::Or) {
                    let Node::Binary(left, [(BinaryOperator::Eq, right)]) = option.node else { return None };
                    let field =
                        self.field(name, left).filter(|field| subject.is_none_or(|it| it == *field))?;
                    subject = Some(field);
                    allowed.push(self.constant(right)?);
                }
                Some((subject?, Rule::OneOf(self.arena.slice(&allowed))))
            }
        }
    }

    fn bound_of(
        &mut self,
        name: &str,
        subject: &Expr<'a>,
        operator: BinaryOperator,
        bound: &Expr<'a>,
    ) -> Option<(&'a str, Rule<'a>)> {
        let bound = self.constant(bound)?;
        match (subject.node, operator, bound) {
            (Node::Call(Call { name: "length", arguments: [measured], .. }), _, Value::Number(digits)) => {
                let length: u64 = digits.parse().ok()?;
                let rule = match operator {
                    BinaryOperator::GreaterEq => Rule::ShortestLength(length),
                    BinaryOperator::Greater => Rule::ShortestLength(length.checked_add(1)?),
                    BinaryOperator::LessEq => Rule::LongestLength(length),
                    BinaryOperator::Less => Rule::LongestLength(length.checked_sub(1)?),
                    _ => return None,
                };
                let matches = || self.pattern(name, measured, "regexall");
                let found = (rule == Rule::ShortestLength(1)).then(matches).flatten();
                found.or_else(|| Some((self.field(name, measured)?, rule)))
            }
            (_, BinaryOperator::NotEq, Value::String("")) => {
                Some((self.field(name, subject)?, Rule::ShortestLength(1)))
            }
            (_, BinaryOperator::GreaterEq, Value::Number(least)) => {
                Some((self.field(name, subject)?, Rule::Least(least)))
            }
            (_, BinaryOperator::LessEq, Value::Number(most)) => {
                Some((self.field(name, subject)?, Rule::Greatest(most)))
            }
            _ => None,
        }
    }

    fn pattern(&mut self, name: &str, call: &Expr<'a>, function: &str) -> Option<(&'a str, Rule<'a>)> {
        let Node::Call(Call { name: called, arguments: [pattern, subject], .. }) = call.node else {
            return None;
        };
        let field = self.field(name, subject).filter(|_| *called == function)?;
        Some((field, Rule::Matches(self.constant(pattern)?.as_str()?)))
    }

    /// The dotted path, if the expression is the variable or a field of it.
    fn field(&self, name: &str, expr: &Expr<'a>) -> Option<&'a str> {
        let Node::Reference("var", [Step::Attribute(first), rest @ ..]) = expr.node else { return None };
        let names = rest.iter().map(|step| if let Step::Attribute(name) = step { Some(*name) } else { None });
        let names: Vec<_> = names.collect::<Option<_>>().filter(|_| *first == name)?;
        Some(self.arena.str(&names.join(".")))
    }

    fn constant(&mut self, expr: &Expr<'a>) -> Option<Value<'a>> {
        let start = self.memo.effects.len();
        let value = self.argument(Some(expr));
        // What took a variable's planned value is no constant.
        self.keep_only_pins(start);
        (value.is_known() && self.memo.effects.len() == start).then_some(value)
    }
}

/// The operands of a chain of `&&` or of `||`. Any other expression is its own only operand.
fn operands(expr: Expr<'_>, junction: BinaryOperator) -> Vec<Expr<'_>> {
    let Node::Binary(first, rest) = expr.node else { return vec![expr] };
    // A chain runs from the tightest operator to the loosest, so these are at its end.
    let (head, tail) = rest.split_at(rest.iter().take_while(|(operator, _)| *operator != junction).count());
    if tail.is_empty() || tail.iter().any(|(operator, _)| *operator != junction) {
        return vec![expr];
    }
    let first = if head.is_empty() { *first } else { Expr { node: Node::Binary(first, head), ..expr } };
    let all = std::iter::once(first).chain(tail.iter().map(|(_, operand)| *operand));
    all.flat_map(|operand| operands(operand, junction)).collect()
}
