//! Reads the attributes of one instance after another, each with its masks.

use rustc_hash::FxHashMap;

use crate::plan::masks;
use crate::value::{Arena, Cursor, JsonReader, Read, Value, parse_json};

pub(super) struct Attributes<'a> {
    arena: &'a Arena,
    reader: JsonReader<'a>,
    /// The values of the instance that is being read.
    values: Vec<(&'a str, Value<'a>)>,
    /// By their text.
    masks: FxHashMap<&'a str, Value<'a>>,
    /// The last mask of each block under each key, with its text.
    last_masks: FxHashMap<([&'a str; 2], &'a str), (&'a str, Value<'a>)>,
}

impl<'a> Attributes<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            reader: JsonReader::gathering(),
            values: Vec::new(),
            masks: FxHashMap::default(),
            last_masks: FxHashMap::default(),
        }
    }

    pub(super) fn read_values(&mut self, cursor: &mut Cursor<'a>) -> Read<()> {
        self.reader.entries(cursor, &mut self.values)
    }

    /// Masks are a quarter of a plan, and the instances of a block mostly have the same ones.
    pub(super) fn read_mask(
        &mut self,
        cursor: &mut Cursor<'a>,
        block: [&'a str; 2],
        key: &'a str,
    ) -> Read<Value<'a>> {
        if let Some(&(text, mask)) = self.last_masks.get(&(block, key))
            && cursor.skip_repeat(text)?
        {
            return Ok(mask);
        }
        let text = cursor.raw()?;
        let mask = self.mask(text).map_err(|fault| cursor.fault(fault.kind))?;
        self.last_masks.insert((block, key), (text, mask));
        Ok(mask)
    }

    /// The values that were read, joined with their masks. JSON has no unknowns, so one in these
    /// stands for a limit that was passed, and is given in place of the whole.
    pub(super) fn take(&mut self, unknown: Value<'a>, sensitive: Value<'a>) -> Value<'a> {
        let mut parts = self.values.iter().map(|(_, value)| *value).chain([unknown, sensitive]);
        let joined = match parts.find_map(Value::first_unknown) {
            Some(limit) => Value::Unknown(limit),
            None => masks::attributes(self.arena, &self.values, unknown, sensitive),
        };
        self.values.clear();
        joined
    }

    /// The same for an instance that is wholly known, from the text of its values and of its mask.
    pub(super) fn of_text(
        &mut self,
        values: Option<&'a str>,
        sensitive: Option<&'a str>,
    ) -> Read<Value<'a>> {
        let sensitive = self.mask(sensitive.unwrap_or("null"))?;
        self.read_values(&mut Cursor::new(self.arena, values.unwrap_or("null")))?;
        Ok(self.take(Value::NULL, sensitive))
    }

    fn mask(&mut self, text: &'a str) -> Read<Value<'a>> {
        if let Some(mask) = self.masks.get(text) {
            return Ok(*mask);
        }
        let mask = parse_json(self.arena, text)?;
        let mask = if mask.is_known() { masks::pruned(self.arena, mask) } else { mask };
        self.masks.insert(text, mask);
        Ok(mask)
    }
}
