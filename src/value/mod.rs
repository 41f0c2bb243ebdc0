//! The one value type: known, symbolic or unknown. Values are `Copy` and live in an [`Arena`].

mod arena;
mod cursor;
mod json;
pub(crate) mod keys;
mod rewrite;
mod symbol;
mod type_of;
mod types;

use std::cmp::Ordering;

pub(crate) use arena::Arena;
pub(crate) use cursor::{Cursor, Fault, FaultKind, Read};
pub(crate) use json::{JsonReader, most_tree_bytes, parse_json};
pub(crate) use keys::SymbolicKeys;
pub(crate) use symbol::{
    Attribute, Basis, Cause, Context, Getter, Guess, InstanceId, Kind, ReturnValue, Secret, Site,
    Symbol, Term, Unknown, Variable,
};
pub(crate) use types::{MayHold, Type};

/// `==` compares what two values hold and not their types, since the plan's JSON has none.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Value<'a> {
    Null(&'a Type<'a>),
    Bool(bool),
    /// Decimal text of any length, with no exponent and no needless zeros, so that equal numbers
    /// have equal text.
    Number(&'a str),
    String(&'a str),
    /// A list or a tuple.
    List(&'a Sequence<'a>),
    /// Distinct members, in Terraform's order as far as they are known.
    Set(&'a Sequence<'a>),
    /// A map or an object.
    Object(&'a Object<'a>),
    Symbol(&'a Symbol<'a>),
    Unknown(&'a Unknown<'a>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sequence<'a> {
    summary: Summary,
    /// `None` for a tuple.
    ty: Option<&'a Type<'a>>,
    /// It was made from a set of values that are still to come, so Terraform's order may be
    /// another.
    is_unordered: bool,
    pub(crate) items: &'a [Value<'a>],
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Object<'a> {
    summary: Summary,
    /// `None` for an object, as opposed to a map.
    ty: Option<&'a Type<'a>>,
    /// Sorted by key, with no key twice.
    pub(crate) entries: &'a [(&'a str, Value<'a>)],
}

/// Facts about a whole value, kept at its root so that asking costs no walk.
///
/// The arena refuses a value that is too heavy or too deep, so every walk over one is bounded.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct Summary {
    /// Roughly the bytes that the value takes when written out, shared parts counted each time.
    pub(crate) weight: u32,
    pub(crate) depth: u16,
    pub(crate) has_symbol: bool,
    pub(crate) has_unknown: bool,
    pub(crate) has_secret: bool,
    /// It is, or holds, a list whose order is not known.
    pub(crate) has_unordered: bool,
    /// It holds an attribute that was guessed from the plan's references.
    pub(crate) has_guess: bool,
    /// It holds a map with a key that is still to be made. That counts as a symbol too.
    pub(crate) has_symbolic_key: bool,
}

impl<'a> Value<'a> {
    /// The type that the value carries. A scalar, a tuple and an object carry none.
    pub(crate) fn carried_type(self) -> Option<&'a Type<'a>> {
        match self {
            Self::Null(ty) => Some(ty),
            Self::List(sequence) | Self::Set(sequence) => sequence.ty,
            Self::Object(object) => object.ty,
            Self::Symbol(symbol) => symbol.ty,
            _ => None,
        }
    }

    /// A bare `null`.
    pub(crate) const NULL: Value<'static> = Value::Null(&Type::Any);
    pub(crate) const EMPTY_LIST: Value<'static> = Value::List(&Sequence {
        summary: Summary::LEAF,
        ty: None,
        is_unordered: false,
        items: &[],
    });
    pub(crate) const EMPTY_OBJECT: Value<'static> =
        Value::Object(&Object { summary: Summary::LEAF, ty: None, entries: &[] });

    pub(crate) fn summary(self) -> Summary {
        match self {
            Self::Null(_) | Self::Bool(_) => Summary::LEAF,
            Self::Number(text) | Self::String(text) => Summary::LEAF.heavier(text.len()),
            Self::List(sequence) | Self::Set(sequence) => sequence.summary,
            Self::Object(object) => object.summary,
            Self::Symbol(symbol) => symbol.summary,
            Self::Unknown(_) => Summary { has_unknown: true, ..Summary::LEAF },
        }
    }

    /// Whether the value holds no symbol, secret or unknown at any depth.
    pub(crate) fn is_known(self) -> bool {
        let summary = self.summary();
        !(summary.has_symbol || summary.has_unknown)
    }

    /// `None` for null and for an unknown, which have every type.
    pub(crate) fn kind(self) -> Option<Kind> {
        match self.revealed() {
            Self::Null(_) | Self::Unknown(_) => None,
            Self::Bool(_) => Some(Kind::Bool),
            Self::Number(_) => Some(Kind::Number),
            Self::String(_) => Some(Kind::String),
            Self::List(_) | Self::Set(_) => Some(Kind::List),
            Self::Object(_) => Some(Kind::Other),
            Self::Symbol(symbol) => Some(symbol.kind),
        }
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Null(_))
    }

    /// Whether this is a list, or a symbol for one, whose own order is not known.
    pub(crate) fn is_unordered(self) -> bool {
        match self.revealed() {
            Self::List(sequence) => sequence.is_unordered,
            Self::Symbol(symbol) => symbol.kind == Kind::List && symbol.summary.has_unordered,
            _ => false,
        }
    }

    /// Whether this is null or an empty string or collection, which providers take as "not set".
    pub(crate) fn is_blank(self) -> bool {
        match self {
            Self::Null(_) | Self::String("") => true,
            Self::List(sequence) | Self::Set(sequence) => sequence.items.is_empty(),
            Self::Object(object) => object.entries.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn as_str(self) -> Option<&'a str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The text of a known string, number or boolean.
    pub(crate) fn as_text(self) -> Option<&'a str> {
        match self {
            Self::String(text) | Self::Number(text) => Some(text),
            Self::Bool(flag) => Some(if flag { "true" } else { "false" }),
            _ => None,
        }
    }

    pub(crate) fn as_items(self) -> Option<&'a [Value<'a>]> {
        if let Self::List(sequence) | Self::Set(sequence) = self {
            Some(sequence.items)
        } else {
            None
        }
    }

    pub(crate) fn as_term(self) -> Option<&'a Term<'a>> {
        if let Self::Symbol(symbol) = self { Some(&symbol.term) } else { None }
    }

    /// Whether `test` holds for a result that this choice can give, or for any other value itself.
    /// Recursion is bounded by the depth of a value.
    pub(crate) fn may_be(self, test: &dyn Fn(Value<'a>) -> bool) -> bool {
        match self.as_term() {
            Some(Term::If { then, otherwise, .. }) => then.may_be(test) || otherwise.may_be(test),
            _ => test(self),
        }
    }

    /// A condition without its negation, and whether it had none.
    pub(crate) fn signed(self) -> (Self, bool) {
        if let Some(Term::Not(inner)) = self.as_term() { (*inner, false) } else { (self, true) }
    }

    pub(crate) fn is_choice(self) -> bool {
        matches!(self.as_term(), Some(Term::If { .. }))
    }

    /// Whether this is a choice of which a result means "not set".
    pub(crate) fn is_optional(self) -> bool {
        self.is_choice() && self.may_be(&Value::is_blank)
    }

    pub(crate) fn as_sparse(self) -> Option<&'a [Value<'a>]> {
        if let Some(Term::Sparse(members)) = self.as_term() { Some(members) } else { None }
    }

    /// The members of a list or set; nothing for any other value.
    pub(crate) fn items(self) -> &'a [Value<'a>] {
        self.as_items().unwrap_or_default()
    }

    /// The entries of an object; nothing for any other value.
    pub(crate) fn entries(self) -> &'a [(&'a str, Value<'a>)] {
        if let Self::Object(object) = self { object.entries } else { &[] }
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let entries = self.entries();
        let position = position_of(entries, key, |(name, _)| name)?;
        entries.get(position).map(|(_, value)| *value)
    }

    /// The member of an object, or null.
    pub(crate) fn member(self, key: &str) -> Self {
        self.get(key).unwrap_or(Self::NULL)
    }

    /// The value at a path such as `identity[0].oidc[0].issuer`. All below an unknown is that
    /// unknown.
    pub(crate) fn at(self, path: &str) -> Option<Self> {
        path.split(['.', '[']).try_fold(self, |value, step| match (value, step.strip_suffix(']')) {
            (Self::Unknown(_), _) => Some(value),
            (Self::Object(_), Some(key)) => value.get(key.trim_matches('"')),
            (_, Some(index)) => value.items().get(index.parse::<usize>().ok()?).copied(),
            (_, None) => value.get(step),
        })
    }

    /// Whether the two are one value in memory, and not merely equal.
    pub(crate) fn is_identical(self, other: Self) -> bool {
        match (self, other) {
            (Self::Null(one), Self::Null(other)) => std::ptr::eq(one, other),
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::Number(one), Self::Number(other)) | (Self::String(one), Self::String(other)) => {
                std::ptr::eq(one, other)
            }
            (Self::List(one), Self::List(other)) | (Self::Set(one), Self::Set(other)) => {
                std::ptr::eq(one, other)
            }
            (Self::Object(one), Self::Object(other)) => std::ptr::eq(one, other),
            (Self::Symbol(one), Self::Symbol(other)) => std::ptr::eq(one, other),
            (Self::Unknown(one), Self::Unknown(other)) => std::ptr::eq(one, other),
            _ => false,
        }
    }

    /// The value under a secret mark, or the value itself.
    pub(crate) fn revealed(self) -> Self {
        if let Some(Term::Secret(secret)) = self.as_term() { secret.value } else { self }
    }

    pub(crate) fn as_secret(self) -> Option<Secret<'a>> {
        if let Some(Term::Secret(secret)) = self.as_term() { Some(*secret) } else { None }
    }

    /// Calls `visit` with each outermost mark in the value.
    pub(crate) fn each_secret(self, visit: &mut dyn FnMut(Secret<'a>)) {
        match self.as_secret() {
            Some(secret) => visit(secret),
            None if self.summary().has_secret => self.each_child(|child| child.each_secret(visit)),
            None => {}
        }
    }

    /// Calls `visit` with each value directly inside this one, a symbol's operands included.
    pub(crate) fn each_child(self, mut visit: impl FnMut(Self)) {
        match self {
            Self::List(sequence) | Self::Set(sequence) => {
                sequence.items.iter().copied().for_each(visit)
            }
            Self::Object(object) => object.entries.iter().for_each(|(_, value)| visit(*value)),
            Self::Symbol(symbol) => symbol.term.each_operand(visit),
            _ => {}
        }
    }

    /// The first unknown in the value, at any depth.
    pub(crate) fn first_unknown(self) -> Option<&'a Unknown<'a>> {
        if let Self::Unknown(unknown) = self {
            return Some(unknown);
        }
        let mut found = None;
        if self.summary().has_unknown {
            self.each_child(|child| found = found.or_else(|| child.first_unknown()));
        }
        found
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Null(_), Self::Null(_)) => true,
            (Self::Bool(one), Self::Bool(other)) => one == other,
            (Self::Number(one), Self::Number(other)) | (Self::String(one), Self::String(other)) => {
                one == other
            }
            (Self::List(one), Self::List(other)) | (Self::Set(one), Self::Set(other)) => {
                one.summary.weight == other.summary.weight && one.items == other.items
            }
            (Self::Object(one), Self::Object(other)) => {
                one.summary.weight == other.summary.weight && one.entries == other.entries
            }
            (Self::Symbol(one), Self::Symbol(other)) => one == other,
            (Self::Unknown(one), Self::Unknown(other)) => one == other,
            _ => false,
        }
    }
}

/// A noncharacter, which no text is meant to hold.
const KEY_MARK: char = '\u{fdd2}';

/// Whether a map's key is the spelling of one that holds a symbol. See [`keys`].
pub(crate) fn is_symbolic_key(key: &str) -> bool {
    key.ends_with(KEY_MARK)
}

/// Finds a name among items that are sorted by it. Most lists are short, and most names differ in
/// length, which a scan sees without reading them.
pub(crate) fn position_of<T>(
    items: &[T],
    wanted: &str,
    name: impl Fn(&T) -> &str,
) -> Option<usize> {
    if items.len() <= 48 {
        items.iter().position(|item| name(item) == wanted)
    } else {
        items.binary_search_by(|item| name(item).cmp(wanted)).ok()
    }
}

/// The order of `str`. Most names differ in their first byte, which is quicker to compare in place.
pub(crate) fn compare_names(one: &str, other: &str) -> Ordering {
    one.as_bytes().first().cmp(&other.as_bytes().first()).then_with(|| one.cmp(other))
}

impl Summary {
    const LEAF: Self = Self {
        weight: 8,
        depth: 0,
        has_symbol: false,
        has_unknown: false,
        has_secret: false,
        has_unordered: false,
        has_guess: false,
        has_symbolic_key: false,
    };

    fn heavier(self, bytes: usize) -> Self {
        Self {
            weight: self.weight.saturating_add(u32::try_from(bytes).unwrap_or(u32::MAX)),
            ..self
        }
    }

    fn with_key(self, key: &str) -> Self {
        if is_symbolic_key(key) {
            return Self { has_symbol: true, has_symbolic_key: true, ..self.heavier(key.len()) };
        }
        self.heavier(key.len())
    }

    fn around(self, child: Self) -> Self {
        Self {
            weight: self.weight.saturating_add(child.weight),
            depth: self.depth.max(child.depth.saturating_add(1)),
            has_symbol: self.has_symbol || child.has_symbol,
            has_unknown: self.has_unknown || child.has_unknown,
            has_secret: self.has_secret || child.has_secret,
            has_unordered: self.has_unordered || child.has_unordered,
            has_guess: self.has_guess || child.has_guess,
            has_symbolic_key: self.has_symbolic_key || child.has_symbolic_key,
        }
    }
}
