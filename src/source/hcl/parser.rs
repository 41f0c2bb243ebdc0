//! The cursor over a text, and HCL's structure: arguments and blocks.

use crate::budget::Stop;
use crate::source::hcl::template::Terminator;
use crate::source::hcl::{Block, Body, Expr, Node, Position};
use crate::value::{Arena, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SyntaxError {
    Malformed {
        line: u32,
    },
    TooDeep,
    /// The budget stopped the parser.
    Stopped,
}

impl From<Stop> for SyntaxError {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

pub(super) type ParseResult<T> = Result<T, SyntaxError>;

pub(crate) fn parse_body<'a>(
    arena: &'a Arena,
    text: &'a str,
    file: usize,
    max_depth: usize,
) -> ParseResult<Body<'a>> {
    Parser::new(arena, text, Position { file, line: 1 }, max_depth).whole(Parser::body)
}

pub(crate) fn parse_expression<'a>(
    arena: &'a Arena,
    text: &'a str,
    at: Position,
    max_depth: usize,
) -> ParseResult<Expr<'a>> {
    Parser::new(arena, text, at, max_depth)
        .whole(|parser| parser.enclosed(true, Parser::expression))
}

/// Reads the text of a template file, which has no quotes around it and no backslash escapes.
pub(crate) fn parse_template<'a>(
    arena: &'a Arena,
    text: &'a str,
    at: Position,
    max_depth: usize,
) -> ParseResult<Expr<'a>> {
    Parser::new(arena, text, at, max_depth).whole(|parser| parser.template(Terminator::OfText))
}

pub(super) struct Parser<'a> {
    pub(super) arena: &'a Arena,
    pub(super) rest: &'a str,
    pub(super) at: Position,
    levels_left: usize,
    /// Inside brackets a line break is only space. Elsewhere it ends an expression.
    spans_lines: bool,
}

impl<'a> Parser<'a> {
    fn new(arena: &'a Arena, rest: &'a str, at: Position, max_depth: usize) -> Self {
        Self { arena, rest, at, levels_left: max_depth, spans_lines: false }
    }

    fn whole<T>(mut self, parse: impl FnOnce(&mut Self) -> ParseResult<T>) -> ParseResult<T> {
        let parsed = parse(&mut self)?;
        self.skip(true);
        if self.rest.is_empty() { Ok(parsed) } else { Err(self.malformed()) }
    }

    fn body(&mut self) -> ParseResult<Body<'a>> {
        let budget = &self.arena.budget;
        let (mut arguments, mut blocks) = (Vec::new(), Vec::new());
        loop {
            self.skip(true);
            let at = self.at;
            let Some(name) = self.name() else { break };
            if self.eat("=") {
                budget.push(&mut arguments, (name, self.expression()?))?;
            } else {
                budget.push(&mut blocks, self.block(name, at)?)?;
            }
            if !matches!(self.peek(), None | Some(b'\n' | b'}')) {
                return Err(self.malformed());
            }
        }
        Ok(Body { arguments: self.arena.slice(&arguments), blocks: self.arena.slice(&blocks) })
    }

    fn block(&mut self, name: &'a str, at: Position) -> ParseResult<Block<'a>> {
        let mut labels = Vec::new();
        while !self.eat("{") {
            let label = if self.eat("\"") {
                self.template(Terminator::Quote)?.as_literal().and_then(Value::as_str)
            } else {
                self.name()
            };
            self.arena.budget.push(&mut labels, label.ok_or(self.malformed())?)?;
        }
        let body = self.deeper(Self::body)?;
        self.expect("}")?;
        Ok(Block { name, labels: self.arena.slice(&labels), body, at })
    }

    /// Every recursion of the parser passes through here.
    pub(super) fn deeper<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or(SyntaxError::TooDeep)?;
        let parsed = parse(self);
        self.levels_left += 1;
        parsed
    }

    pub(super) fn enclosed<T>(
        &mut self,
        spans_lines: bool,
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.spans_lines, spans_lines);
        let parsed = parse(self);
        self.spans_lines = outer;
        parsed
    }

    /// The first byte of the next token.
    pub(super) fn peek(&mut self) -> Option<u8> {
        self.skip(self.spans_lines);
        self.rest.bytes().next()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.peek();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn expect(&mut self, token: &str) -> ParseResult<()> {
        if self.eat(token) { Ok(()) } else { Err(self.malformed()) }
    }

    pub(super) fn name(&mut self) -> Option<&'a str> {
        if self.peek().is_some_and(|first| first.is_ascii_digit() || first == b'-') {
            return None;
        }
        let continues =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..);
        let length = self.rest.bytes().take_while(continues).count();
        if length == 0 { None } else { Some(self.take(length)) }
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let (rest, at) = (self.rest, self.at);
        let found = self.name() == Some(keyword);
        if !found {
            (self.rest, self.at) = (rest, at);
        }
        found
    }

    /// Moves past `length` bytes, counting their lines.
    pub(super) fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at_checked(length).unwrap_or((self.rest, ""));
        self.rest = rest;
        self.at.line = self.at.line.saturating_add(count_lines(taken));
        taken
    }

    /// Moves past space and comments.
    pub(super) fn skip(&mut self, lines_too: bool) {
        loop {
            let is_space = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\r');
            let length = match self.rest.as_bytes() {
                [b'\n', ..] if lines_too => 1,
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', inside @ ..] => {
                    memchr::memmem::find(inside, b"*/").map_or(self.rest.len(), |end| end + 4)
                }
                bytes => bytes.iter().copied().take_while(is_space).count(),
            };
            if length == 0 {
                return;
            }
            self.take(length);
        }
    }

    pub(super) fn malformed(&self) -> SyntaxError {
        SyntaxError::Malformed { line: self.at.line }
    }
}

pub(super) fn count_lines(text: &str) -> u32 {
    text.bytes().fold(0, |lines: u32, byte| lines.wrapping_add(u32::from(byte == b'\n')))
}

/// A list of literals is made into a value once, here.
pub(super) fn list<'a>(arena: &'a Arena, items: &[Expr<'a>]) -> Node<'a> {
    let literals: Option<Vec<_>> = items.iter().map(Expr::as_literal).collect();
    literals
        .map_or_else(|| Node::List(arena.slice(items)), |values| Node::Literal(arena.list(&values)))
}

pub(super) fn object<'a>(arena: &'a Arena, entries: &[(Expr<'a>, Expr<'a>)]) -> Node<'a> {
    let literal = |(key, value): &(Expr<'a>, Expr<'a>)| {
        Some((key.as_literal()?.as_text()?, value.as_literal()?))
    };
    let literals: Option<Vec<_>> = entries.iter().map(literal).collect();
    literals.map_or_else(
        || Node::Object(arena.slice(entries)),
        |values| Node::Literal(arena.object(&values)),
    )
}
