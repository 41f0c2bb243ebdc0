//! HCL's expressions.

use crate::source::hcl::parser::{ParseResult, Parser, list, object};
use crate::source::hcl::template::Terminator;
use crate::source::hcl::{Call, Expr, For, Node, Step};
use crate::value::{Value, parse_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BinaryOperator {
    Or,
    And,
    Eq,
    NotEq,
    LessEq,
    GreaterEq,
    Less,
    Greater,
    Plus,
    Minus,
    Mul,
    Div,
    Mod,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnaryOperator {
    Neg,
    Not,
}

/// Each operator with how tightly it binds. One that begins with another comes before it.
const OPERATORS: [(&str, u8, BinaryOperator); 13] = [
    ("||", 1, BinaryOperator::Or),
    ("&&", 2, BinaryOperator::And),
    ("==", 3, BinaryOperator::Eq),
    ("!=", 3, BinaryOperator::NotEq),
    ("<=", 4, BinaryOperator::LessEq),
    (">=", 4, BinaryOperator::GreaterEq),
    ("<", 4, BinaryOperator::Less),
    (">", 4, BinaryOperator::Greater),
    ("+", 5, BinaryOperator::Plus),
    ("-", 5, BinaryOperator::Minus),
    ("*", 6, BinaryOperator::Mul),
    ("/", 6, BinaryOperator::Div),
    ("%", 6, BinaryOperator::Mod),
];

impl BinaryOperator {
    pub(crate) fn as_str(self) -> &'static str {
        OPERATORS.iter().find(|(.., operator)| *operator == self).map_or("", |(token, ..)| token)
    }
}

impl UnaryOperator {
    pub(crate) fn as_str(self) -> &'static str {
        if self == Self::Neg { "-" } else { "!" }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> ParseResult<Expr<'a>> {
        self.deeper(|parser| {
            let condition = parser.operation(0)?;
            if !parser.eat("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            let parts = parser.arena.alloc([condition, then, parser.expression()?]);
            Ok(Expr { node: Node::Conditional(parts), at: condition.at })
        })
    }

    /// A chain of operators that bind more tightly than `above`.
    fn operation(&mut self, above: u8) -> ParseResult<Expr<'a>> {
        let first = self.term()?;
        let mut rest = Vec::new();
        while matches!(
            self.peek(),
            Some(b'|' | b'&' | b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%')
        ) && let Some(&(token, level, operator)) =
            OPERATORS.iter().find(|it| self.rest.starts_with(it.0))
            && level > above
        {
            self.take(token.len());
            self.arena.budget.push(&mut rest, (operator, self.operation(level)?))?;
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr {
            node: Node::Binary(self.arena.alloc(first), self.arena.slice(&rest)),
            at: first.at,
        })
    }

    fn term(&mut self) -> ParseResult<Expr<'a>> {
        let first = self.peek();
        let at = self.at;
        let node = match first {
            Some(sign @ (b'-' | b'!')) => {
                self.take(1);
                let operator = if sign == b'-' { UnaryOperator::Neg } else { UnaryOperator::Not };
                let operand = self.deeper(Self::term)?;
                return Ok(Expr { node: Node::Unary(operator, self.arena.alloc(operand)), at });
            }
            Some(b'0'..=b'9') => Node::Literal(self.number(true)?),
            _ if self.eat("\"") => self.template(Terminator::Quote)?.node,
            _ if self.eat("<<") => self.heredoc()?.node,
            _ if self.eat("(") => self.until(")", Self::expression)?.node,
            _ if self.eat("[") => self.until("]", Self::list)?,
            _ if self.eat("{") => self.until("}", Self::object)?,
            _ => self.named()?,
        };
        let node = match (node, self.steps()?) {
            (node, []) => node,
            (Node::Reference(name, []), steps) => Node::Reference(name, steps),
            (node, steps) => Node::Traversal(self.arena.alloc(Expr { node, at }), steps),
        };
        Ok(Expr { node, at })
    }

    /// Reads what is inside brackets, and the closing one.
    fn until<T>(
        &mut self,
        close: &str,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.enclosed(true, |parser| {
            let inside = parse(parser)?;
            parser.expect(close).map(|()| inside)
        })
    }

    fn named(&mut self) -> ParseResult<Node<'a>> {
        let mut name = self.name().ok_or(self.malformed())?;
        if self.rest.trim_start_matches([' ', '\t']).starts_with("::") {
            let mut path = vec![name];
            while self.eat("::") {
                self.arena.budget.push(&mut path, self.name().ok_or(self.malformed())?)?;
            }
            name = self.arena.str(&path.join("::"));
        }
        if self.eat("(") {
            return self.until(")", |parser| {
                let arguments = parser.arena.slice(&parser.separated(b')')?);
                Ok(Node::Call(parser.arena.alloc(Call {
                    name,
                    arguments,
                    expands: parser.eat("..."),
                })))
            });
        }
        Ok(match name {
            "null" => Node::Literal(Value::NULL),
            "true" | "false" => Node::Literal(Value::Bool(name == "true")),
            _ => Node::Reference(name, &[]),
        })
    }

    fn separated(&mut self, close: u8) -> ParseResult<Vec<Expr<'a>>> {
        let mut items = Vec::new();
        while self.peek() != Some(close) {
            self.arena.budget.push(&mut items, self.expression()?)?;
            if !self.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    fn list(&mut self) -> ParseResult<Node<'a>> {
        if self.eat_keyword("for") {
            return self.for_expression(false);
        }
        Ok(list(self.arena, &self.separated(b']')?))
    }

    fn object(&mut self) -> ParseResult<Node<'a>> {
        if self.eat_keyword("for") {
            return self.for_expression(true);
        }
        let mut entries = Vec::new();
        while self.peek() != Some(b'}') {
            self.arena.budget.push(&mut entries, self.enclosed(false, Self::entry)?)?;
        }
        Ok(object(self.arena, &entries))
    }

    fn entry(&mut self) -> ParseResult<(Expr<'a>, Expr<'a>)> {
        let (start, at) = (self.rest, self.at);
        let key = match (self.name(), self.peek()) {
            (Some(name), Some(b'=' | b':'))
                if !self.rest.starts_with("==") && !self.rest.starts_with("::") =>
            {
                Expr { node: Node::Literal(Value::String(name)), at }
            }
            _ => {
                (self.rest, self.at) = (start, at);
                self.expression()?
            }
        };
        if !self.eat("=") {
            self.expect(":")?;
        }
        let value = self.expression()?;
        let is_ended = self.eat(",") || matches!(self.peek(), Some(b'\n' | b'}'));
        if is_ended { Ok((key, value)) } else { Err(self.malformed()) }
    }

    fn for_expression(&mut self, has_key: bool) -> ParseResult<Node<'a>> {
        let mut head = self.for_head()?;
        self.expect(":")?;
        if has_key {
            head.key = Some(self.expression()?);
            self.expect("=>")?;
        }
        head.value = self.expression()?;
        head.groups = self.eat("...");
        if self.eat_keyword("if") {
            head.condition = Some(self.expression()?);
        }
        Ok(Node::For(self.arena.alloc(head)))
    }

    /// Reads `key, value in collection`. The caller fills in the rest.
    pub(super) fn for_head(&mut self) -> ParseResult<For<'a>> {
        let (mut key_name, mut value_name) = ("", self.name().ok_or(self.malformed())?);
        if self.eat(",") {
            (key_name, value_name) = (value_name, self.name().ok_or(self.malformed())?);
        }
        if !self.eat_keyword("in") {
            return Err(self.malformed());
        }
        let collection = self.expression()?;
        Ok(For {
            key_name,
            value_name,
            collection,
            key: None,
            value: collection,
            groups: false,
            condition: None,
        })
    }

    fn steps(&mut self) -> ParseResult<&'a [Step<'a>]> {
        let mut steps = Vec::new();
        loop {
            let step = if self.eat_dot() {
                if self.eat("*") { self.attribute_splat()? } else { self.dotted()? }
            } else if self.eat("[") {
                let index = self.until("]", |parser| {
                    if parser.eat("*") { Ok(None) } else { parser.expression().map(Some) }
                })?;
                match index {
                    Some(index) => Step::Index(index),
                    None => Step::Splat(self.deeper(Self::steps)?),
                }
            } else {
                return Ok(if steps.is_empty() { &[] } else { self.arena.slice(&steps) });
            };
            self.arena.budget.push(&mut steps, step)?;
        }
    }

    /// `.*` takes only the dotted steps after it. An index applies to its result.
    fn attribute_splat(&mut self) -> ParseResult<Step<'a>> {
        let mut steps = Vec::new();
        while self.eat_dot() {
            self.arena.budget.push(&mut steps, self.dotted()?)?;
        }
        Ok(Step::Splat(self.arena.slice(&steps)))
    }

    fn eat_dot(&mut self) -> bool {
        self.peek() == Some(b'.') && !self.rest.starts_with("...") && self.eat(".")
    }

    fn dotted(&mut self) -> ParseResult<Step<'a>> {
        match self.name() {
            Some(name) => Ok(Step::Attribute(name)),
            None => Ok(Step::Index(Expr { node: Node::Literal(self.number(false)?), at: self.at })),
        }
    }

    /// A legacy index such as `.0` has no fraction.
    fn number(&mut self, with_fraction: bool) -> ParseResult<Value<'a>> {
        let bytes = self.rest.as_bytes();
        let digits =
            |from: usize| bytes.iter().skip(from).take_while(|byte| byte.is_ascii_digit()).count();
        let whole = digits(0);
        let mut end = whole;
        let fraction_and_exponent: &[&[&str]] =
            if with_fraction { &[&["."], &["e", "E", "e+", "E+", "e-", "E-"]] } else { &[] };
        for markers in fraction_and_exponent {
            let tail = self.rest.get(end..).unwrap_or_default();
            if let Some(marker) =
                markers.iter().find(|it| tail.starts_with(**it) && digits(end + it.len()) > 0)
            {
                end += marker.len() + digits(end + marker.len());
            }
        }
        // JSON's numbers are HCL's, but for leading zeros.
        let zeros =
            bytes.iter().take(whole.saturating_sub(1)).take_while(|byte| **byte == b'0').count();
        self.take(zeros);
        parse_json(self.arena, self.take(end - zeros)).map_err(|_| self.malformed())
    }
}
