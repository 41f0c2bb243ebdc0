//! Reads JSON into values that borrow from the text.

use std::str::FromStr;

use bigdecimal::BigDecimal;
use jiter::Peek;
use rustc_hash::FxHashSet;

use crate::value::{Arena, Cursor, Fault, FaultKind, Read, Value, compare_names};

/// A float has at most this many digits either side of the point; more would only cost memory.
const LARGEST_EXPONENT: u64 = 400;
/// Text up to this long is copied from the body. Longer text is seldom compared.
const LONGEST_GATHERED: usize = 48;
/// A plan has fewer names than this, unless the keys of its maps are data.
const MOST_SHARED: usize = 1 << 12;

pub(crate) fn parse_json<'a>(arena: &'a Arena, text: &'a str) -> Result<Value<'a>, Fault> {
    let mut cursor = Cursor::new(arena, text);
    let value = JsonReader::default().value(&mut cursor)?;
    cursor.finish().map(|()| value)
}

/// The most that a general parser's tree of this JSON takes, for readers that cannot stop half way.
pub(crate) fn most_tree_bytes(text: &[u8]) -> usize {
    const OBJECT_BYTES: usize = 768;
    const MEMBER_BYTES: usize = 192;
    let objects = memchr::memchr_iter(b'{', text).count();
    let members = memchr::memchr2_iter(b',', b'[', text).count();
    text.len() + objects * OBJECT_BYTES + members * MEMBER_BYTES
}

/// The members of all open collections share two stacks, so that a collection allocates once.
#[derive(Default)]
pub(crate) struct JsonReader<'a> {
    items: Vec<Value<'a>>,
    entries: Vec<(&'a str, Value<'a>)>,
    /// The names that have been seen, if this reader gathers.
    shared: Option<FxHashSet<&'a str>>,
}

impl<'a> JsonReader<'a> {
    /// One that keeps a single copy of each name, and short texts beside their values. Later stages
    /// compare these often, and spread over a large body each would be a miss in the processor's
    /// cache.
    pub(crate) fn gathering() -> Self {
        Self { shared: Some(FxHashSet::default()), ..Self::default() }
    }

    /// Recursion is bounded by the cursor's limit on depth.
    pub(crate) fn value(&mut self, cursor: &mut Cursor<'a>) -> Read<Value<'a>> {
        let arena = cursor.arena;
        match cursor.peek()? {
            Peek::Null => cursor.skip().map(|()| Value::NULL),
            Peek::True | Peek::False => cursor.flag().map(Value::Bool),
            Peek::String => Ok(Value::String(self.gather(arena, cursor.string()?))),
            Peek::Array => {
                let start = self.items.len();
                cursor.array(|cursor| {
                    let item = self.value(cursor)?;
                    cursor.push(&mut self.items, item)
                })?;
                let items = self.items.drain(start..);
                Ok(if items.len() == 0 { Value::EMPTY_LIST } else { arena.list(items.as_slice()) })
            }
            Peek::Object => {
                let start = self.entries.len();
                cursor.object(|cursor, key| {
                    let entry = (self.share(arena, key), self.value(cursor)?);
                    cursor.push(&mut self.entries, entry)
                })?;
                let entries = self.entries.drain(start..);
                Ok(if entries.len() == 0 {
                    Value::EMPTY_OBJECT
                } else {
                    arena.object(entries.as_slice())
                })
            }
            _ => {
                let digits = self.gather(arena, cursor.raw()?);
                normalised(arena, digits).map(Value::Number).ok_or(cursor.fault(FaultKind::Shape))
            }
        }
    }

    /// The sorted entries, less the null ones, of an object that the caller will make anew, so that
    /// the arena holds it once. Any other value has none.
    pub(crate) fn entries(
        &mut self,
        cursor: &mut Cursor<'a>,
        entries: &mut Vec<(&'a str, Value<'a>)>,
    ) -> Read<()> {
        entries.clear();
        if cursor.peek()? != Peek::Object {
            return cursor.skip();
        }
        cursor.object(|cursor, key| {
            let value = self.value(cursor)?;
            if !value.is_null() {
                cursor.push(entries, (self.share(cursor.arena, key), value))?;
            }
            Ok(())
        })?;
        entries.sort_by(|(one, _), (other, _)| compare_names(one, other));
        Ok(())
    }

    fn gather(&self, arena: &'a Arena, text: &'a str) -> &'a str {
        if self.shared.is_some() && text.len() <= LONGEST_GATHERED { arena.str(text) } else { text }
    }

    fn share(&mut self, arena: &'a Arena, name: &'a str) -> &'a str {
        self.shared.as_ref().and_then(|shared| shared.get(name).copied()).unwrap_or_else(|| {
            let copy = self.gather(arena, name);
            if let Some(shared) = self.shared.as_mut().filter(|it| it.len() < MOST_SHARED) {
                shared.insert(copy);
            }
            copy
        })
    }
}

/// The one spelling of a number. `None` if it has too many digits.
fn normalised<'a>(arena: &'a Arena, digits: &'a str) -> Option<&'a str> {
    if digits != "-0" && digits.parse::<i64>().is_ok() {
        return Some(digits);
    }
    if digits.len() as u64 > LARGEST_EXPONENT * 2 {
        return None;
    }
    let number = BigDecimal::from_str(digits).ok()?;
    if number.fractional_digit_count().unsigned_abs() > LARGEST_EXPONENT {
        return None;
    }
    Some(arena.str(&number.normalized().to_plain_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_every_digit_in_one_spelling() {
        let arena = Arena::for_tests();
        let list = parse_json(&arena, "[123456789012345678901234567890, 1.50, 1e3, 1e-6, -7, -0]")
            .unwrap();
        let texts: Vec<_> = list.items().iter().filter_map(|item| item.as_text()).collect();
        assert_eq!(texts, ["123456789012345678901234567890", "1.5", "1000", "0.000001", "-7", "0"]);
        assert_eq!(parse_json(&arena, "1e999999999").unwrap_err().kind, FaultKind::Shape);
    }

    #[test]
    fn nesting_past_the_limit_is_refused() {
        assert_eq!(
            parse_json(&Arena::for_tests(), &"[".repeat(200_000)).unwrap_err().kind,
            FaultKind::TooDeep
        );
    }
}
