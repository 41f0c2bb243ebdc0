//! A value of Terraform's in `MessagePack`, as JSON and the mask of what is unknown in it.
//!
//! The encoding is go-cty's. An unknown is an extension. A value whose type the schema leaves open
//! is a pair of its type, as JSON in a binary, and itself. A number that no float holds exactly is
//! a string, so only its type tells it from text.

use rmp::Marker;
use rmp::decode::{read_array_len, read_bin_len, read_ext_meta, read_f32, read_f64};
use rmp::decode::{read_int, read_map_len, read_str_len};
use serde_json::{Map, Number, Value as Json};

use crate::address::{Mode, Resource};
use crate::budget::Budget;
use crate::report::{Error, ErrorCode};
use crate::saved_plan::reading::{Reading, damaged, past_limit};
use crate::saved_plan::wire::field;
use crate::schema::provider::{self, Block, Nesting, Type};

/// What each member of a collection counts for against `max-value-bytes`.
const MEMBER_BYTES: usize = 16;

pub(super) struct Decoded {
    /// With null for each unknown.
    pub(super) known: Json,
    /// `false` if nothing is unknown.
    pub(super) unknown: Json,
}

/// What is known of a value's type.
#[derive(Clone, Copy)]
pub(super) enum Shape<'t> {
    Block(&'static Block),
    Attribute(&'static Type),
    /// In go-cty's JSON.
    Declared(&'t Json),
    Unknown,
}

impl Shape<'_> {
    pub(super) fn of(resource: Resource<'_>) -> Self {
        let schema = match resource.mode {
            Mode::Managed => provider::resource(resource.type_name),
            _ => provider::data_source(resource.type_name),
        };
        schema.map_or(Self::Unknown, Self::Block)
    }

    pub(super) fn item(self, position: usize) -> Self {
        match self {
            Self::Attribute(Type::List(item) | Type::Set(item)) => Self::Attribute(item),
            Self::Attribute(Type::Nested(nested)) => Self::Block(nested.body()),
            Self::Declared(ty) if ty[0] == "tuple" => Self::Declared(&ty[1][position]),
            Self::Declared(ty) => Self::Declared(&ty[1]),
            _ => Self::Unknown,
        }
    }

    pub(super) fn member(self, name: &str) -> Self {
        match (self.block(), self) {
            (Some(block), _) => block.get(name).map_or(Self::Unknown, |it| Self::Attribute(&it.ty)),
            (_, Self::Attribute(Type::Map(item))) => Self::Attribute(item),
            (_, Self::Attribute(Type::Nested(nested))) => Self::Block(nested.body()),
            (_, Self::Declared(ty)) if ty[0] == "object" => Self::Declared(&ty[1][name]),
            (_, Self::Declared(ty)) => Self::Declared(&ty[1]),
            _ => Self::Unknown,
        }
    }

    /// The schema of its attributes, if it is one object.
    pub(super) fn block(self) -> Option<&'static Block> {
        match self {
            Self::Block(block) => Some(block),
            Self::Attribute(Type::Nested(it)) if it.nesting == Nesting::Single => Some(it.body()),
            _ => None,
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Attribute(Type::Number))
            || matches!(self, Self::Declared(ty) if ty == "number")
    }
}

/// Reads a `DynamicValue`.
pub(super) fn decode(
    message: &[u8],
    shape: Shape<'_>,
    reading: &Reading<'_>,
) -> Result<Decoded, Error> {
    let Reading { limits, budget, .. } = *reading;
    let mut decoder = Decoder {
        rest: field(message, 1)?.bytes,
        members_left: limits.max_value_bytes / MEMBER_BYTES,
        budget,
    };
    decoder.value(shape, limits.max_json_depth)
}

struct Decoder<'d> {
    rest: &'d [u8],
    members_left: usize,
    budget: &'d Budget,
}

impl<'d> Decoder<'d> {
    /// Recursion is bounded by `levels_left`.
    fn value(&mut self, shape: Shape<'_>, levels_left: usize) -> Result<Decoded, Error> {
        let Some(levels_left) = levels_left.checked_sub(1) else {
            let detail = "A value in the saved plan nests deeper than the limit `max-json-depth`.";
            return Err(Error::new(ErrorCode::NestingTooDeep, detail));
        };
        self.members_left =
            self.members_left.checked_sub(1).ok_or_else(|| past_limit("max-value-bytes"))?;
        self.budget.check()?;
        match self.peek().ok_or_else(damaged)? {
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => {
                self.array(shape, levels_left)
            }
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => self.map(shape, levels_left),
            Marker::FixExt1
            | Marker::FixExt2
            | Marker::FixExt4
            | Marker::FixExt8
            | Marker::FixExt16
            | Marker::Ext8
            | Marker::Ext16
            | Marker::Ext32 => {
                let size = read_ext_meta(&mut self.rest).map_err(|_| damaged())?.size;
                self.take(size).ok_or_else(damaged)?;
                Ok(Decoded { known: Json::Null, unknown: true.into() })
            }
            marker => {
                let known = self.scalar(marker, shape).ok_or_else(damaged)?;
                Ok(Decoded { known, unknown: false.into() })
            }
        }
    }

    fn array(&mut self, shape: Shape<'_>, levels_left: usize) -> Result<Decoded, Error> {
        let length = read_array_len(&mut self.rest).map_err(|_| damaged())?;
        if length == 2 && matches!(self.peek(), Some(Marker::Bin8 | Marker::Bin16 | Marker::Bin32))
        {
            let size = read_bin_len(&mut self.rest).map_err(|_| damaged())?;
            let text = self.take(size).ok_or_else(damaged)?;
            self.members_left = (self.members_left.checked_sub(text.len() / MEMBER_BYTES))
                .ok_or_else(|| past_limit("max-value-bytes"))?;
            let ty = serde_json::from_slice(text).map_err(|_| damaged())?;
            return self.value(Shape::Declared(&ty), levels_left);
        }
        let (mut known, mut unknown) = (Vec::new(), Vec::new());
        for position in 0..length as usize {
            let item = self.value(shape.item(position), levels_left)?;
            known.push(item.known);
            unknown.push(item.unknown);
        }
        let unknown =
            if unknown.iter().all(|it| *it == false) { false.into() } else { unknown.into() };
        Ok(Decoded { known: known.into(), unknown })
    }

    fn map(&mut self, shape: Shape<'_>, levels_left: usize) -> Result<Decoded, Error> {
        let (mut known, mut unknown) = (Map::new(), Map::new());
        for _ in 0..read_map_len(&mut self.rest).map_err(|_| damaged())? {
            let name = self.text().ok_or_else(damaged)?;
            let member = self.value(shape.member(name), levels_left)?;
            if member.unknown != false {
                unknown.insert(name.to_owned(), member.unknown);
            }
            known.insert(name.to_owned(), member.known);
        }
        let unknown = if unknown.is_empty() { false.into() } else { unknown.into() };
        Ok(Decoded { known: known.into(), unknown })
    }

    fn scalar(&mut self, marker: Marker, shape: Shape<'_>) -> Option<Json> {
        let digits = match marker {
            Marker::Null => return self.take(1).map(|_| Json::Null),
            Marker::True | Marker::False => {
                return self.take(1).map(|_| (marker == Marker::True).into());
            }
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                let text = self.text()?;
                if !shape.is_number() {
                    return Some(text.into());
                }
                text.to_owned()
            }
            // Like Terraform, Rust prints the shortest digits that read back, with no exponent.
            Marker::F32 => f64::from(read_f32(&mut self.rest).ok()?).to_string(),
            Marker::F64 => read_f64(&mut self.rest).ok()?.to_string(),
            _ => read_int::<i128, _>(&mut self.rest).ok()?.to_string(),
        };
        digits.parse::<Number>().ok().map(Json::Number)
    }

    fn text(&mut self) -> Option<&'d str> {
        let length = read_str_len(&mut self.rest).ok()?;
        str::from_utf8(self.take(length)?).ok()
    }

    fn take(&mut self, length: u32) -> Option<&'d [u8]> {
        self.rest.split_off(..length as usize)
    }

    fn peek(&self) -> Option<Marker> {
        self.rest.first().copied().map(Marker::from_u8)
    }
}
