//! Reads JSON into values that borrow from the text.

use std::fmt;
use std::str::FromStr;

use bigdecimal::BigDecimal;
use rustc_hash::FxHashSet;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Arena, Value, compare_names};

/// The key under which `serde_json` hands over the text of a number that fits no machine integer.
const NUMBER_KEY: &str = "$serde_json::private::Number";
/// A float has at most this many digits either side of the point; more would only cost memory.
const LARGEST_EXPONENT: u64 = 400;

/// Text up to this long is copied from the body. Longer text is seldom compared.
const LONGEST_GATHERED: usize = 48;
/// A plan has fewer names than this, unless the keys of its maps are data.
const MOST_SHARED: usize = 1 << 12;

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum JsonError {
    Malformed,
    TooDeep,
}

pub(crate) fn parse_json<'a>(arena: &'a Arena, text: &'a str) -> Result<Value<'a>, JsonError> {
    JsonReader::new(arena).value(text)
}

/// The members of all open collections share two stacks, so that a collection allocates once.
pub(crate) struct JsonReader<'a> {
    arena: &'a Arena,
    depth: usize,
    /// The outermost object stays on its stack.
    wants_entries: bool,
    items: Vec<Value<'a>>,
    entries: Vec<(&'a str, Value<'a>)>,
    shared: FxHashSet<&'a str>,
}

impl<'a> JsonReader<'a> {
    pub(crate) fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            depth: 0,
            wants_entries: false,
            items: Vec::new(),
            entries: Vec::new(),
            shared: FxHashSet::default(),
        }
    }

    pub(crate) fn value(&mut self, text: &'a str) -> Result<Value<'a>, JsonError> {
        self.read(text, false)
    }

    /// The sorted entries, less the null ones, of an object that the caller will make anew, so that
    /// the arena holds it once.
    pub(crate) fn entries(&mut self, text: &'a str) -> Result<&[(&'a str, Value<'a>)], JsonError> {
        self.read(text, true)?;
        self.entries.sort_by(|(one, _), (other, _)| compare_names(one, other));
        Ok(&self.entries)
    }

    fn read(&mut self, text: &'a str, wants_entries: bool) -> Result<Value<'a>, JsonError> {
        (self.depth, self.wants_entries) = (0, wants_entries);
        self.items.clear();
        self.entries.clear();
        let mut deserializer = serde_json::Deserializer::from_str(text);
        deserializer.disable_recursion_limit();
        let value =
            (&mut *self).deserialize(&mut deserializer).and_then(|value| deserializer.end().map(|()| value));
        value.map_err(|_| {
            if self.depth > self.arena.max_depth() { JsonError::TooDeep } else { JsonError::Malformed }
        })
    }

    /// A copy of a short text, beside the value that holds it. Later stages read these often, and
    /// spread over a large body each would be a miss in the processor's cache.
    fn gather(&self, text: &'a str) -> &'a str {
        if self.wants_entries && text.len() <= LONGEST_GATHERED { self.arena.str(text) } else { text }
    }

    /// One copy of a name for all the instances that have it.
    fn share(&mut self, name: &'a str) -> &'a str {
        self.shared.get(name).copied().unwrap_or_else(|| {
            let copy = self.gather(name);
            if self.wants_entries && self.shared.len() < MOST_SHARED {
                self.shared.insert(copy);
            }
            copy
        })
    }

    fn enter<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > self.arena.max_depth() { Err(E::custom("too deep")) } else { Ok(()) }
    }

    fn number(&self, text: &str) -> Option<Value<'a>> {
        if text.len() as u64 > LARGEST_EXPONENT * 2 {
            return None;
        }
        let number = BigDecimal::from_str(text).ok()?;
        (number.fractional_digit_count().unsigned_abs() <= LARGEST_EXPONENT)
            .then(|| Value::Number(self.arena.str(&number.normalized().to_plain_string())))
    }
}

impl<'a> DeserializeSeed<'a> for &mut JsonReader<'a> {
    type Value = Value<'a>;

    fn deserialize<D: de::Deserializer<'a>>(self, deserializer: D) -> Result<Value<'a>, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut JsonReader<'a> {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value<'a>, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value<'a>, E> {
        Ok(self.arena.integer(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value<'a>, E> {
        Ok(self.arena.integer(number))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        Ok(Value::String(text))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(Value::String(self.arena.str(text)))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut sequence: A) -> Result<Value<'a>, A::Error> {
        self.enter()?;
        let start = self.items.len();
        while let Some(item) = sequence.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        let list = match self.items.get(start..) {
            Some([]) | None => Value::EMPTY_LIST,
            Some(items) => self.arena.list(items),
        };
        self.items.truncate(start);
        self.depth -= 1;
        Ok(list)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Value<'a>, A::Error> {
        self.enter()?;
        let start = self.entries.len();
        while let Some(key) = map.next_key_seed(&mut *self)? {
            let value = map.next_value_seed(&mut *self)?;
            if !(value.is_null() && self.wants_entries && self.depth == 1) {
                let key = self.share(key.as_str().unwrap_or_default());
                let value = value.as_str().map_or(value, |text| Value::String(self.gather(text)));
                self.entries.push((key, value));
            }
        }
        if self.wants_entries && self.depth == 1 {
            return Ok(Value::Null);
        }
        let object = match self.entries.get(start..) {
            Some([]) | None => Value::EMPTY_OBJECT,
            Some([(NUMBER_KEY, Value::String(text))]) => {
                self.number(text).ok_or_else(|| de::Error::custom("number out of range"))?
            }
            Some(entries) => self.arena.object(entries),
        };
        self.entries.truncate(start);
        self.depth -= 1;
        Ok(object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_every_digit_in_one_spelling() {
        let arena = Arena::for_tests();
        let list = parse_json(&arena, "[123456789012345678901234567890, 1.50, 1e3, 1e-6, -7]").unwrap();
        let texts: Vec<_> = list.items().iter().filter_map(|item| item.as_text()).collect();
        assert_eq!(texts, ["123456789012345678901234567890", "1.5", "1000", "0.000001", "-7"]);
        assert_eq!(parse_json(&arena, "1e999999999"), Err(JsonError::Malformed));
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        assert_eq!(parse_json(&Arena::for_tests(), &"[".repeat(200_000)), Err(JsonError::TooDeep));
    }
}
