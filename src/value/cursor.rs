//! Steps through JSON text, so that a reader builds only what it wants, in one pass.

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use crate::value::Arena;

pub(crate) struct Cursor<'a> {
    pub(crate) arena: &'a Arena,
    text: &'a str,
    /// Where in the text the parser's input starts.
    start: usize,
    parser: Jiter<'a>,
    depth: usize,
}

/// Why the text cannot be read, and at which byte. It quotes nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) at: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FaultKind {
    Syntax,
    CutShort,
    /// It is JSON, but not what the reader asked for.
    Shape,
    TooDeep,
    /// The budget stopped the reading.
    Stopped,
}

pub(crate) type Read<T> = Result<T, Fault>;

impl<'a> Cursor<'a> {
    pub(crate) fn new(arena: &'a Arena, text: &'a str) -> Self {
        Self { arena, text, start: 0, parser: Jiter::new(text.as_bytes()), depth: 0 }
    }

    /// Calls `member` with each key of an object. It must read or skip the value.
    pub(crate) fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &'a str) -> Read<()>,
    ) -> Read<()> {
        let (arena, text) = (self.arena, self.text);
        let kept = |key: Option<&str>| key.map(|key| keep(arena, text, key));
        self.enter()?;
        let mut next = self.parser.next_object().map(kept);
        while let Some(key) = next.map_err(|error| Fault::new(&error, self.start))? {
            member(self, key)?;
            next = self.parser.next_key().map(kept);
        }
        self.depth -= 1;
        Ok(())
    }

    /// Calls `item` before each item of an array. It must read or skip the item.
    pub(crate) fn array(&mut self, mut item: impl FnMut(&mut Self) -> Read<()>) -> Read<()> {
        self.enter()?;
        let mut next = self.step(Jiter::next_array)?;
        while next.is_some() {
            item(self)?;
            next = self.step(Jiter::array_step)?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// What `read` gives, or `None` for null.
    pub(crate) fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<Option<T>> {
        if self.peek()? == Peek::Null {
            self.step(Jiter::known_null).map(|()| None)
        } else {
            read(self).map(Some)
        }
    }

    pub(crate) fn string(&mut self) -> Read<&'a str> {
        let (arena, text) = (self.arena, self.text);
        self.step(|parser| parser.next_str().map(|part| keep(arena, text, part)))
    }

    pub(crate) fn flag(&mut self) -> Read<bool> {
        self.step(Jiter::next_bool)
    }

    /// Skips a value, and gives its text.
    pub(crate) fn raw(&mut self) -> Read<&'a str> {
        self.peek()?;
        let start = self.position();
        self.skip()?;
        Ok(self.text.get(start..self.position()).unwrap_or_default())
    }

    /// Recursion is bounded by the limit on depth. The parser's own way to skip has a fixed, lower
    /// one.
    pub(crate) fn skip(&mut self) -> Read<()> {
        match self.peek()? {
            Peek::Object => self.skip_object(),
            Peek::Array => self.array(Self::skip),
            Peek::String => self.step(|parser| parser.known_bytes().map(drop)),
            Peek::Null => self.step(Jiter::known_null),
            flag @ (Peek::True | Peek::False) => {
                self.step(|parser| parser.known_bool(flag).map(drop))
            }
            number => self.step(|parser| parser.known_number_bytes(number).map(drop)),
        }
    }

    fn skip_object(&mut self) -> Read<()> {
        self.enter()?;
        let mut has_member =
            self.step(|parser| parser.next_object_bytes().map(|key| key.is_some()))?;
        while has_member {
            self.skip()?;
            has_member = self.step(|parser| parser.next_key_bytes().map(|key| key.is_some()))?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// Skips the next value, unread, if it is the very text of an object that was read before.
    pub(crate) fn skip_repeat(&mut self, earlier: &str) -> Read<bool> {
        if self.peek()? != Peek::Object || earlier.is_empty() {
            return Ok(false);
        }
        let rest = self.text.get(self.position()..).and_then(|rest| rest.strip_prefix(earlier));
        let Some(rest) = rest else { return Ok(false) };
        let tape = std::mem::replace(&mut self.parser, Jiter::new(&[])).into_tape();
        (self.start, self.parser) =
            (self.text.len() - rest.len(), Jiter::with_tape(rest.as_bytes(), tape));
        Ok(true)
    }

    /// Checks that only space is left.
    pub(crate) fn finish(&mut self) -> Read<()> {
        self.step(Jiter::finish)
    }

    pub(crate) fn position(&self) -> usize {
        self.start + self.parser.current_index()
    }

    pub(crate) fn fault(&self, kind: FaultKind) -> Fault {
        Fault { kind, at: self.position() }
    }

    /// Adds to a list that grows with the text.
    pub(crate) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Read<()> {
        self.arena.budget.push(list, item).map_err(|_| self.fault(FaultKind::Stopped))
    }

    pub(super) fn peek(&mut self) -> Read<Peek> {
        self.step(Jiter::peek)
    }

    fn enter(&mut self) -> Read<()> {
        self.depth += 1;
        if self.depth > self.arena.max_depth() {
            Err(self.fault(FaultKind::TooDeep))
        } else {
            Ok(())
        }
    }

    fn step<T>(&mut self, step: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>) -> Read<T> {
        step(&mut self.parser).map_err(|error| Fault::new(&error, self.start))
    }
}

impl Fault {
    #[cold]
    fn new(error: &JiterError, start: usize) -> Self {
        let kind = match &error.error_type {
            JiterErrorType::WrongType { .. } => FaultKind::Shape,
            JiterErrorType::JsonError(
                JsonErrorType::EofWhileParsingList
                | JsonErrorType::EofWhileParsingObject
                | JsonErrorType::EofWhileParsingString
                | JsonErrorType::EofWhileParsingValue,
            ) => FaultKind::CutShort,
            JiterErrorType::JsonError(_) => FaultKind::Syntax,
        };
        Self { kind, at: start + error.index }
    }

    /// As "line 3, column 1".
    pub(crate) fn place_in(self, text: &str) -> String {
        let place = Jiter::new(text.as_bytes()).error_position(self.at);
        format!("line {}, column {}", place.line, place.column)
    }
}

/// A string for as long as the text lives. The parser lends a part of the text, unless it undid an
/// escape.
fn keep<'a>(arena: &'a Arena, text: &'a str, lent: &str) -> &'a str {
    let start = lent.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    text.get(start..start.wrapping_add(lent.len())).unwrap_or_else(|| arena.str(lent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_after_a_repeat_is_placed_in_the_whole_text() {
        let (arena, text) = (Arena::for_tests(), r#"{"a": {"b": 1}, "c" 2}"#);
        let mut cursor = Cursor::new(&arena, text);
        let fault = cursor.object(|cursor, _| {
            assert!(!cursor.skip_repeat(r#"{"b": 2}"#)? && cursor.skip_repeat(r#"{"b": 1}"#)?);
            Ok(())
        });
        assert_eq!(fault.unwrap_err().place_in(text), "line 1, column 21");
    }
}
