//! The tokens that addresses and references share.

use std::borrow::Cow;

use crate::address::{Key, Mode, Resource};

pub(super) struct Scanner<'a> {
    rest: &'a str,
}

/// An opening bracket that no valid key follows.
pub(super) struct BadKey;

/// Whether a managed type of this name needs the `resource.` prefix to be told from a keyword.
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(word, "module" | "data" | "ephemeral" | "resource")
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub(super) fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn name(&mut self) -> Option<&'a str> {
        self.take_while(|byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || !byte.is_ascii()
        })
    }

    /// A dot and the name after it.
    pub(super) fn attribute(&mut self) -> Option<&'a str> {
        if self.eat(".") { self.name() } else { None }
    }

    /// The rest of a resource whose first word has been read.
    pub(super) fn resource(&mut self, first: &'a str) -> Option<Resource<'a>> {
        let (mode, type_name) = match first {
            "data" => (Mode::Data, self.attribute()?),
            "ephemeral" => (Mode::Ephemeral, self.attribute()?),
            "resource" => (Mode::Managed, self.attribute()?),
            _ => (Mode::Managed, first),
        };
        Some(Resource { mode, type_name, name: self.attribute()? })
    }

    pub(super) fn optional_key(&mut self) -> Result<Option<Key<'a>>, BadKey> {
        if !self.eat("[") {
            return Ok(None);
        }
        let key = if self.eat("\"") {
            self.quoted().map(Key::String)
        } else {
            self.take_while(|byte| byte.is_ascii_digit())
                .and_then(|digits| digits.parse().ok())
                .map(Key::Number)
        };
        if key.is_some() && self.eat("]") { Ok(key) } else { Err(BadKey) }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Option<&'a str> {
        let end = self.rest.bytes().position(|byte| !wanted(byte)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at_checked(end)?;
        self.rest = rest;
        if taken.is_empty() { None } else { Some(taken) }
    }

    /// The text up to the closing quote, with HCL's escapes undone.
    fn quoted(&mut self) -> Option<Cow<'a, str>> {
        let plain = |byte| !matches!(byte, b'"' | b'\\' | b'$' | b'%');
        let mut text = Cow::Borrowed(self.take_while(plain).unwrap_or_default());
        while !self.eat("\"") {
            if self.eat("$${") {
                text += "${";
            } else if self.eat("%%{") {
                text += "%{";
            } else {
                let character = if self.eat("\\") { self.escape() } else { self.character() };
                text.to_mut().push(character?);
            }
        }
        Some(text)
    }

    fn character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next()?;
        self.rest = characters.as_str();
        Some(first)
    }

    fn escape(&mut self) -> Option<char> {
        let length = match self.character()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            other => return Some(other),
        };
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }
}
