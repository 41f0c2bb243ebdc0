//! HCL's templates: quoted strings, heredocs and template files.
//!
//! Terraform cuts text at each line break, applies `~` to the one piece beside it, and only then
//! dedents. The order shows in the result, so it is the same here.

use unicode_normalization::UnicodeNormalization;

use crate::source::hcl::parser::{ParseResult, Parser};
use crate::source::hcl::{Expr, For, Node};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Terminator<'a> {
    Quote,
    Heredoc { marker: &'a str, dedents: bool },
    OfText,
}

#[derive(Clone, Copy)]
enum TemplateToken<'a> {
    Text(&'a str),
    Value(Expr<'a>),
    If(Expr<'a>),
    Else,
    EndIf,
    For(&'a For<'a>),
    EndFor,
}

type TemplateTokens<'a> = std::vec::IntoIter<TemplateToken<'a>>;

impl<'a> Parser<'a> {
    /// Reads from after the `<<`.
    pub(super) fn heredoc(&mut self) -> ParseResult<Expr<'a>> {
        let dedents = self.eat("-");
        let marker = self.name().ok_or(self.malformed())?;
        let line_break = ["\n", "\r\n"].into_iter().find(|it| self.rest.starts_with(it));
        self.take(line_break.ok_or(self.malformed())?.len());
        self.template(Terminator::Heredoc { marker, dedents })
    }

    /// Reads up to the end, and past it.
    pub(super) fn template(&mut self, end: Terminator<'a>) -> ParseResult<Expr<'a>> {
        let at = self.at;
        let mut pieces = self.pieces(end)?;
        if matches!(end, Terminator::Heredoc { dedents: true, .. }) {
            dedent(&mut pieces);
        }
        // A lone interpolation keeps its type.
        if let [TemplateToken::Value(only)] = pieces[..] {
            return Ok(only);
        }
        match self.run(&mut pieces.into_iter())? {
            (joined, None) => Ok(Expr { at, ..joined }),
            _ => Err(self.malformed()),
        }
    }

    fn pieces(&mut self, end: Terminator<'a>) -> ParseResult<Vec<TemplateToken<'a>>> {
        let (mut pieces, mut strips_next, mut starts_line) = (Vec::new(), false, true);
        while !self.eat_end(end, starts_line)? {
            if !matches!(self.rest.as_bytes(), [b'$' | b'%', b'{', ..]) {
                let text = self.text(end == Terminator::Quote)?;
                starts_line = text.ends_with('\n');
                let text = if std::mem::take(&mut strips_next) { text.trim_start() } else { text };
                self.arena.budget.push(&mut pieces, TemplateToken::Text(text))?;
                continue;
            }
            let is_directive = self.take(2) == "%{";
            if self.rest.starts_with('~') {
                self.take(1);
                if let Some(TemplateToken::Text(previous)) = pieces.last_mut() {
                    *previous = previous.trim_end();
                }
            }
            strips_next = self.enclosed(true, |parser| {
                let piece = if is_directive {
                    parser.directive()?
                } else {
                    TemplateToken::Value(parser.expression()?)
                };
                parser.arena.budget.push(&mut pieces, piece)?;
                let strips = parser.eat("~");
                parser.expect("}").map(|()| strips)
            })?;
            starts_line = false;
        }
        Ok(pieces)
    }

    fn eat_end(&mut self, end: Terminator<'a>, starts_line: bool) -> ParseResult<bool> {
        let length = match end {
            Terminator::OfText => return Ok(self.rest.is_empty()),
            _ if self.rest.is_empty() => return Err(self.malformed()),
            Terminator::Quote if self.rest.starts_with('"') => Some(1),
            Terminator::Heredoc { marker, .. } if starts_line => {
                self.rest.split('\n').next().filter(|line| line.trim() == marker).map(str::len)
            }
            Terminator::Quote | Terminator::Heredoc { .. } => None,
        };
        Ok(length.map(|length| self.take(length)).is_some())
    }

    /// Text up to an interpolation, a directive, a closing quote, or the start of the next line.
    fn text(&mut self, is_quoted: bool) -> ParseResult<&'a str> {
        let mut unescaped = String::new();
        loop {
            let is_special = |byte| {
                matches!(byte, b'$' | b'%' | b'\n') || is_quoted && matches!(byte, b'"' | b'\\')
            };
            let mut length = 0;
            let stop = loop {
                let tail = self.rest.as_bytes().get(length..).unwrap_or_default();
                length += tail.iter().take_while(|byte| !is_special(**byte)).count();
                match self.rest.as_bytes().get(length..).unwrap_or_default() {
                    stop @ ([b'$', b'$', b'{', ..]
                    | [b'%', b'%', b'{', ..]
                    | [b'$' | b'%', b'{', ..]) => {
                        break stop;
                    }
                    [b'$' | b'%', ..] => length += 1,
                    [b'\n', ..] if is_quoted => return Err(self.malformed()),
                    stop => break stop,
                }
            };
            let plain = self.take(length + usize::from(stop.first() == Some(&b'\n')));
            match stop {
                [b'\\', ..] => {
                    unescaped.push_str(plain);
                    unescaped.push(self.escape()?);
                }
                [b'$', b'$', ..] | [b'%', b'%', ..] => {
                    self.take(1);
                    unescaped.extend([plain, self.take(2)]);
                }
                _ if unescaped.is_empty() => return Ok(plain),
                _ => return Ok(self.arena.str(&(unescaped + plain))),
            }
        }
    }

    fn escape(&mut self) -> ParseResult<char> {
        let digits = match self.take(2) {
            "\\n" => return Ok('\n'),
            "\\r" => return Ok('\r'),
            "\\t" => return Ok('\t'),
            "\\\"" => return Ok('"'),
            "\\\\" => return Ok('\\'),
            "\\u" => self.take(4),
            "\\U" => self.take(8),
            _ => "",
        };
        u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).ok_or(self.malformed())
    }

    fn directive(&mut self) -> ParseResult<TemplateToken<'a>> {
        Ok(match self.name() {
            Some("if") => TemplateToken::If(self.expression()?),
            Some("else") => TemplateToken::Else,
            Some("endif") => TemplateToken::EndIf,
            Some("for") => TemplateToken::For(self.arena.alloc(self.for_head()?)),
            Some("endfor") => TemplateToken::EndFor,
            _ => return Err(self.malformed()),
        })
    }

    /// Joins pieces up to one that closes a directive, which is returned too.
    fn run(
        &mut self,
        pieces: &mut TemplateTokens<'a>,
    ) -> ParseResult<(Expr<'a>, Option<TemplateToken<'a>>)> {
        let (mut parts, mut texts) = (Vec::new(), Vec::new());
        let closer = loop {
            let part = match pieces.next() {
                Some(TemplateToken::Text(text)) => {
                    texts.push(text);
                    continue;
                }
                Some(TemplateToken::Value(value)) => value,
                Some(TemplateToken::If(condition)) => {
                    self.deeper(|parser| parser.branches(condition, pieces))?
                }
                Some(TemplateToken::For(head)) => match self.deeper(|parser| parser.run(pieces))? {
                    (value, Some(TemplateToken::EndFor)) => Expr {
                        node: Node::Repeat(self.arena.alloc(For { value, ..*head })),
                        at: head.collection.at,
                    },
                    _ => return Err(self.malformed()),
                },
                closer => break closer,
            };
            if !texts.is_empty() {
                parts.push(self.literal(&std::mem::take(&mut texts)));
            }
            self.arena.budget.push(&mut parts, part)?;
        };
        if parts.is_empty() {
            return Ok((self.literal(&texts), closer));
        }
        if !texts.is_empty() {
            parts.push(self.literal(&texts));
        }
        let at =
            parts.iter().find(|part| part.as_literal().is_none()).map_or(self.at, |part| part.at);
        Ok((Expr { node: Node::Template(self.arena.slice(&parts)), at }, closer))
    }

    fn branches(
        &mut self,
        condition: Expr<'a>,
        pieces: &mut TemplateTokens<'a>,
    ) -> ParseResult<Expr<'a>> {
        let (then, closer) = self.run(pieces)?;
        let (otherwise, closer) = if matches!(closer, Some(TemplateToken::Else)) {
            self.run(pieces)?
        } else {
            (self.literal(&[]), closer)
        };
        if !matches!(closer, Some(TemplateToken::EndIf)) {
            return Err(self.malformed());
        }
        Ok(Expr {
            node: Node::Conditional(self.arena.alloc([condition, then, otherwise])),
            at: condition.at,
        })
    }

    /// Terraform keeps every string in composed form.
    fn literal(&self, texts: &[&'a str]) -> Expr<'a> {
        let text = match texts {
            [only] if only.is_ascii() => only,
            _ => self.arena.str(&texts.concat().nfc().collect::<String>()),
        };
        Expr { node: Node::Literal(Value::String(text)), at: self.at }
    }
}

/// Takes from each line the indentation that all have. A blank line is left as it is.
fn dedent(pieces: &mut [TemplateToken<'_>]) {
    let (mut least, mut indented, mut starts_line) = (usize::MAX, Vec::new(), true);
    for piece in pieces {
        let TemplateToken::Text(text) = piece else {
            if std::mem::take(&mut starts_line) {
                return;
            }
            continue;
        };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line)
            && !(ends_line && text.trim_start().is_empty())
        {
            least = least.min(text.chars().take_while(|it| it.is_whitespace()).count());
            indented.push(text);
        }
    }
    for text in indented {
        let mut characters = text.chars();
        characters.by_ref().take(least).for_each(drop);
        *text = characters.as_str();
    }
}
