//! Makes values. All of one conversion's values are freed together.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::{self, Write};
use std::rc::Rc;

use bump_scope::Bump;
use smallvec::SmallVec;

use crate::budget::{Budget, Stop};
use crate::value::{
    Basis, Cause, Kind, Object, Secret, Sequence, Site, Summary, Symbol, Term, Type, Unknown,
    Value, compare_names,
};

pub(crate) struct Arena {
    /// It grows upwards, so that a pass over the instances reads memory in the order that the
    /// processor fetches ahead.
    bump: Rc<Bump>,
    /// For the readers, which know of nothing but their text and the arena.
    pub(crate) budget: Budget,
    /// Text grows here, since the arena would keep each copy that growing leaves behind.
    scratch: Cell<String>,
    max_weight: usize,
    max_depth: usize,
}

const TOO_HEAVY: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "the value is larger than the limit `max-value-bytes`",
    site: None,
});
const TOO_DEEP: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "the value nests deeper than the limit `max-json-depth`",
    site: None,
});

impl Arena {
    /// Room for `capacity` bytes is set aside at once. What is never used costs no memory.
    pub(crate) fn new(
        capacity: usize,
        max_weight: usize,
        max_depth: usize,
        budget: &Budget,
    ) -> Self {
        let bump = Rc::new(Bump::with_size(capacity));
        budget.leave_out_spare_room(&bump);
        Self { bump, budget: budget.clone(), scratch: Cell::default(), max_weight, max_depth }
    }

    #[cfg(test)]
    pub(crate) fn for_tests() -> Self {
        Self::new(0, 1 << 20, 64, &Budget::unlimited())
    }

    pub(crate) fn used_bytes(&self) -> usize {
        self.bump.stats().allocated()
    }

    pub(crate) fn max_weight(&self) -> usize {
        self.max_weight
    }

    pub(crate) fn max_depth(&self) -> usize {
        self.max_depth
    }

    pub(crate) fn alloc<T: Copy>(&self, item: T) -> &T {
        self.bump.alloc(item).into_ref()
    }

    pub(crate) fn slice<T: Copy>(&self, items: &[T]) -> &[T] {
        self.bump.alloc_slice_copy(items).into_ref()
    }

    pub(crate) fn collect<T: Copy>(&self, items: impl ExactSizeIterator<Item = T>) -> &[T] {
        self.bump.alloc_iter_exact(items).into_ref()
    }

    pub(crate) fn str(&self, text: &str) -> &str {
        self.bump.alloc_str(text).into_ref()
    }

    /// A file's text less any byte order mark, and whether what is not valid had to be replaced.
    pub(crate) fn decode<'a>(&'a self, bytes: &'a [u8]) -> Result<(&'a str, bool), Stop> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok((text.trim_start_matches('\u{feff}'), false));
        }
        // Decoding may make three bytes of one, and the arena copies those.
        self.budget.afford(bytes.len().saturating_mul(6))?;
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        Ok((self.str(&text), is_garbled))
    }

    pub(crate) fn format(&self, text: impl fmt::Display) -> &str {
        // Writing to a string does not fail.
        self.written(|buffer| _ = write!(buffer, "{text}"))
    }

    fn written(&self, write: impl FnOnce(&mut String)) -> &str {
        let mut buffer = self.scratch.take();
        buffer.clear();
        write(&mut buffer);
        let kept = self.str(&buffer);
        self.scratch.set(buffer);
        kept
    }

    pub(crate) fn string(&self, text: &str) -> Value<'_> {
        if text.len() > self.max_weight { TOO_HEAVY } else { Value::String(self.str(text)) }
    }

    pub(crate) fn integer(&self, number: impl Into<i128>) -> Value<'_> {
        Value::Number(self.str(itoa::Buffer::new().format(number.into())))
    }

    /// A tuple.
    pub(crate) fn list<'a>(&'a self, items: &[Value<'a>]) -> Value<'a> {
        self.sequence(items).map_or_else(|refusal| refusal, Value::List)
    }

    /// The caller has made the members distinct and put them in order.
    pub(crate) fn set<'a>(&'a self, items: &[Value<'a>]) -> Value<'a> {
        self.sequence(items).map_or_else(|refusal| refusal, Value::Set)
    }

    /// The entries may be in any order. Of a repeated key, the last wins.
    pub(crate) fn object<'a>(&'a self, entries: &[(&'a str, Value<'a>)]) -> Value<'a> {
        let summary = entries
            .iter()
            .fold(Summary::LEAF, |sum, (key, value)| sum.around(value.summary()).with_key(key));
        if let Err(refusal) = self.admit(summary) {
            return refusal;
        }
        let entries = if entries.is_sorted_by(|a, b| compare_names(a.0, b.0).is_lt()) {
            self.slice(entries)
        } else {
            let mut sorted: SmallVec<[_; 8]> = entries.iter().rev().copied().collect();
            sorted.sort_by(|a, b| compare_names(a.0, b.0));
            sorted.dedup_by_key(|(key, _)| *key);
            return self.object(&sorted);
        };
        Value::Object(self.alloc(Object { summary, ty: None, entries }))
    }

    pub(crate) fn symbol<'a>(
        &'a self,
        term: Term<'a>,
        kind: Kind,
        site: Option<Site<'a>>,
    ) -> Value<'a> {
        let has_secret = matches!(term, Term::Secret(_));
        let has_guess = matches!(term, Term::Attribute(attribute) if attribute.guess.is_some());
        let mut summary = Summary { has_symbol: true, has_secret, has_guess, ..Summary::LEAF };
        term.each_operand(|operand| summary = summary.around(operand.summary()));
        let beside = match term {
            Term::Attribute(attribute) => attribute.configured,
            Term::Json { text, .. } => Some(text),
            _ => None,
        };
        if let Some(beside) = beside {
            // It is walked too, but says nothing of whether this symbol is unknown.
            summary = summary.around(Summary { has_unknown: false, ..beside.summary() });
        }
        match self.admit(summary) {
            Ok(()) => Value::Symbol(self.alloc(Symbol { summary, term, kind, ty: None, site })),
            Err(refusal) => refusal,
        }
    }

    pub(crate) fn unknown<'a>(
        &'a self,
        cause: Cause,
        detail: impl fmt::Display,
        site: Option<Site<'a>>,
    ) -> Value<'a> {
        Value::Unknown(self.alloc(Unknown { cause, detail: self.format(detail), site }))
    }

    /// Known scalars and scalar symbols, end to end. An unknown part makes the whole unknown.
    pub(crate) fn concat<'a>(&'a self, parts: &[Value<'a>], site: Option<Site<'a>>) -> Value<'a> {
        let unknowns = || {
            parts
                .iter()
                .filter_map(|part| if let Value::Unknown(it) = part { Some(*it) } else { None })
        };
        if let Some(unknown) =
            unknowns().find(|it| it.cause == Cause::Inexpressible).or_else(|| unknowns().next())
        {
            return Value::Unknown(unknown);
        }
        if parts.iter().map(|part| part.summary().weight as usize).sum::<usize>() > self.max_weight
        {
            return TOO_HEAVY;
        }
        let flat = parts.iter().flat_map(|part| match part.as_term() {
            Some(Term::Concat(inner)) => inner,
            _ => std::slice::from_ref(part),
        });
        let flat: SmallVec<[_; 16]> =
            flat.copied().filter(|piece| piece.as_text() != Some("")).collect();
        let runs = flat.chunk_by(|one, other| one.as_text().is_some() && other.as_text().is_some());
        let pieces: SmallVec<[_; 16]> = runs
            .map(|run| match run {
                [only] => only.as_text().map_or(*only, Value::String),
                _ => Value::String(
                    self.written(|text| text.extend(run.iter().filter_map(|it| it.as_text()))),
                ),
            })
            .collect();
        match pieces[..] {
            [] => Value::String(""),
            [only @ (Value::String(_) | Value::Symbol(Symbol { kind: Kind::String, .. }))] => only,
            _ => self.symbol(Term::Concat(self.slice(&pieces)), Kind::String, site),
        }
    }

    /// Marks each leaf of the value as secret. A leaf's source is `source` and its path.
    pub(crate) fn secret<'a>(&'a self, value: Value<'a>, source: Option<&'a str>) -> Value<'a> {
        self.marked(value, source, Basis::Value)
    }

    /// The same, on another basis. A leaf that has a mark keeps it.
    pub(crate) fn marked<'a>(
        &'a self,
        value: Value<'a>,
        source: Option<&'a str>,
        basis: Basis,
    ) -> Value<'a> {
        let inside = |step: &dyn fmt::Display| {
            source.map(|source| self.format(format_args!("{source}{step}")))
        };
        let kind = match value {
            Value::Null(_)
            | Value::String("")
            | Value::Symbol(Symbol { term: Term::Secret(_), .. }) => {
                return value;
            }
            _ if is_optional_secret(value) => return value,
            Value::List(_) | Value::Set(_) | Value::Object(_) => {
                return self.map_members(value, |position, key, member| {
                    let source = match key {
                        Some(key) => inside(&format_args!(".{key}")),
                        None => inside(&format_args!("[{position}]")),
                    };
                    self.marked(member, source, basis)
                });
            }
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::String(_) | Value::Unknown(_) => Kind::String,
            Value::Symbol(symbol) => symbol.kind,
        };
        self.symbol(Term::Secret(Secret { source, value, basis }), kind, None)
    }

    /// A collection of the same kind, with `change` applied to each position, key and member.
    /// If nothing changes, no copy is made.
    pub(crate) fn map_members<'a>(
        &'a self,
        value: Value<'a>,
        mut change: impl FnMut(usize, Option<&'a str>, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        match value {
            Value::Object(object) => {
                let mut entries = Cow::Borrowed(object.entries);
                for (position, &(key, member)) in object.entries.iter().enumerate() {
                    let changed = change(position, Some(key), member);
                    if !changed.is_identical(member) {
                        entries.to_mut()[position].1 = changed;
                    }
                }
                let Cow::Owned(entries) = entries else { return value };
                self.like(value, self.object(&entries))
            }
            Value::List(sequence) | Value::Set(sequence) => {
                let mut items = Cow::Borrowed(sequence.items);
                for (position, &item) in sequence.items.iter().enumerate() {
                    let changed = change(position, None, item);
                    if !changed.is_identical(item) {
                        items.to_mut()[position] = changed;
                    }
                }
                let Cow::Owned(items) = items else { return value };
                let is_set = matches!(value, Value::Set(_));
                self.like(value, if is_set { self.set(&items) } else { self.list(&items) })
            }
            _ => value,
        }
    }

    /// A collection with the type of another, and with an order that is no better known.
    pub(crate) fn like<'a>(&'a self, model: Value<'a>, value: Value<'a>) -> Value<'a> {
        let value = model.carried_type().map_or(value, |ty| self.typed(value, ty));
        if model.is_unordered() { self.unordered(value) } else { value }
    }

    /// Gives a type to a null, a collection or a symbol for one. The caller has converted the
    /// members, and has made those of a set distinct.
    pub(crate) fn typed<'a>(&'a self, value: Value<'a>, ty: &'a Type<'a>) -> Value<'a> {
        match (value, ty) {
            (Value::Null(_), _) => Value::Null(ty),
            (Value::List(it), Type::Set(_))
            | (Value::Set(it), Type::Set(_) | Type::Undecided(_)) => {
                let has_unordered = it.items.iter().any(|item| item.summary().has_unordered);
                let summary = Summary { has_unordered, ..it.summary };
                Value::Set(self.alloc(Sequence {
                    summary,
                    ty: Some(ty),
                    is_unordered: false,
                    ..*it
                }))
            }
            (Value::List(it) | Value::Set(it), _) => {
                Value::List(self.alloc(Sequence { ty: Some(ty), ..*it }))
            }
            (Value::Object(it), _) => Value::Object(self.alloc(Object { ty: Some(ty), ..*it })),
            (Value::Symbol(Symbol { term: Term::Secret(secret), .. }), _) => {
                self.secret(self.typed(secret.value, ty), secret.source)
            }
            (Value::Symbol(it), _) => Value::Symbol(self.alloc(Symbol { ty: Some(ty), ..*it })),
            _ => value,
        }
    }

    /// A list as a tuple, and a map as an object.
    pub(crate) fn structural<'a>(&'a self, value: Value<'a>) -> Value<'a> {
        match value {
            _ if value.carried_type().is_none() => value,
            Value::List(it) | Value::Set(it) => {
                Value::List(self.alloc(Sequence { ty: None, ..*it }))
            }
            Value::Object(it) => Value::Object(self.alloc(Object { ty: None, ..*it })),
            _ => value,
        }
    }

    /// Says of a list, or of a symbol for one, that Terraform's order may be another.
    pub(crate) fn unordered<'a>(&'a self, value: Value<'a>) -> Value<'a> {
        let summary = Summary { has_unordered: true, ..value.summary() };
        match value {
            Value::List(it) if it.items.len() > 1 => {
                Value::List(self.alloc(Sequence { summary, is_unordered: true, ..*it }))
            }
            Value::Symbol(Symbol { term: Term::Secret(secret), .. }) => {
                self.secret(self.unordered(secret.value), secret.source)
            }
            Value::Symbol(it) if it.kind == Kind::List => {
                Value::Symbol(self.alloc(Symbol { summary, ..*it }))
            }
            _ => value,
        }
    }

    fn sequence<'a>(&'a self, items: &[Value<'a>]) -> Result<&'a Sequence<'a>, Value<'a>> {
        let summary = items.iter().fold(Summary::LEAF, |sum, item| sum.around(item.summary()));
        self.admit(summary)?;
        Ok(self.alloc(Sequence {
            summary,
            ty: None,
            is_unordered: false,
            items: self.slice(items),
        }))
    }

    fn admit(&self, summary: Summary) -> Result<(), Value<'static>> {
        if summary.weight as usize > self.max_weight || summary.weight == u32::MAX {
            Err(TOO_HEAVY)
        } else if usize::from(summary.depth) > self.max_depth || summary.depth == u16::MAX {
            Err(TOO_DEEP)
        } else {
            Ok(())
        }
    }
}

/// Whether the value is a secret unless a parameter is empty, which is no secret.
fn is_optional_secret(value: Value<'_>) -> bool {
    let Some(&Term::If { condition, then, otherwise }) = value.as_term() else { return false };
    matches!(condition.as_term(), Some(Term::Equals(_, Value::String(""))))
        && then.is_blank()
        && otherwise.as_secret().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Context;

    #[test]
    fn a_doubling_value_is_refused_at_the_limit() {
        let arena = Arena::for_tests();
        let doubled = (0..17).fold(Value::NULL, |value, _| arena.list(&[value, value]));
        assert!(doubled.first_unknown().unwrap().detail.contains("max-value-bytes"));
    }

    #[test]
    fn the_last_of_a_repeated_key_wins() {
        let arena = Arena::for_tests();
        let object = arena.object(&[
            ("b", Value::NULL),
            ("a", Value::Bool(false)),
            ("a", Value::Bool(true)),
        ]);
        assert_eq!(object.entries(), [("a", Value::Bool(true)), ("b", Value::NULL)]);
    }

    #[test]
    fn concatenation_flattens_and_joins_text() {
        let arena = Arena::for_tests();
        let region = arena.symbol(Term::Context(Context::Region), Kind::String, None);
        let inner = arena.concat(&[Value::Number("1"), region], None);
        let outer = arena.concat(&[Value::String("a"), inner, Value::String("")], None);
        assert_eq!(outer.as_term(), Some(&Term::Concat(&[Value::String("a1"), region])));
        assert_eq!(arena.concat(&[Value::String(""), region], None), region);
    }

    #[test]
    fn a_secret_collection_is_marked_at_its_leaves() {
        let arena = Arena::for_tests();
        let marked = arena.secret(arena.object(&[("k", Value::String("v"))]), Some("var.s"));
        let secret =
            Secret { source: Some("var.s.k"), value: Value::String("v"), basis: Basis::Value };
        assert_eq!(marked.member("k").as_term(), Some(&Term::Secret(secret)));
    }
}
