//! Lowers a value to a literal, an intrinsic or a parameter, or says why it cannot be.
//!
//! A value and its place go in. Out come a piece of template, and the [`Effects`] that it has: what
//! it reads, waits for and takes as a parameter. No secret comes out as text unless the caller
//! asked. `references`, `verbatim` and `open` each lower one family of symbols, and recurse through
//! here.

mod calls;
mod compressed;
mod effects;
mod open;
mod parameters;
pub(crate) mod readings;
mod references;
mod stored;
mod verbatim;

use smallvec::SmallVec;

pub(crate) use self::calls::as_text;
pub(crate) use self::effects::{Destination, Edge, EdgeKind, Effects};
use crate::eval;
use crate::eval::functions::deferred::COMPRESS;
use crate::map::lower::calls::LoweredCall;
use crate::map::lower::stored::Resolver;
use crate::map::model::choices;
use crate::map::model::gap::Gap;
use crate::map::model::view::View;
use crate::template::{Listing, Node, ParameterKind, Reference, Scalar, is_dynamic_reference};
use crate::value::{Arena, Context, Kind, Term, Value, is_symbolic_key};

/// A symbol may read as another only this many times over.
const MOST_READINGS: usize = 1024;
const TRANSFORM: &str = "Fn::Transform";

pub(crate) struct Lowering<'a, 'l> {
    pub(crate) view: &'l View<'a, 'l>,
    pub(crate) effects: &'l mut Effects<'a>,
    destination: Destination<'a>,
    /// AWS does not check that what is named here exists.
    pub(crate) is_loose: bool,
    /// The nearest key around the value, which tells one secret's parameter from its neighbour's.
    pub(crate) key: Option<&'a str>,
    /// Only a piece of the value will be used.
    is_cut_up: bool,
    reader: Reader,
    resolver: Resolver,
    /// What has been lowered gives a secret while deploying.
    has_read_secret: bool,
    depth: usize,
}

/// What reads the value that is being lowered.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Destination,
    /// It can read only parameters.
    Condition,
}

/// A value whose outermost symbol, if it stands for one thing, has been looked up.
#[derive(Clone, Copy)]
pub(crate) enum Reduced<'a> {
    Value(Value<'a>),
    Scalar(Scalar<'a>),
    Listing(Listing<'a>),
}

impl<'a, 'l> Lowering<'a, 'l> {
    pub(crate) fn new(
        view: &'l View<'a, 'l>,
        effects: &'l mut Effects<'a>,
        destination: Destination<'a>,
    ) -> Self {
        Self {
            view,
            effects,
            destination,
            is_loose: false,
            key: None,
            is_cut_up: false,
            reader: Reader::Destination,
            resolver: Resolver::Stack,
            has_read_secret: false,
            depth: 0,
        }
    }

    pub(crate) fn reduce(&mut self, value: Value<'a>) -> Result<Reduced<'a>, Gap> {
        // Every value passes here, so one huge resource cannot keep a stop waiting.
        if self.view.budget.check().is_err() {
            return Err(Gap::inexpressible("the conversion was stopped"));
        }
        let symbol = match value {
            Value::Unknown(unknown) => return Err(unknown.into()),
            Value::String(text) | Value::Number(text) => {
                if let Some(key) = self.view.symbolic_keys.get(text) {
                    return self.reduce(key);
                }
                let marked = self.view.secrets.marked(self.view.arena, text);
                return marked.map_or(Ok(Reduced::Value(value)), |marked| self.reduce(marked));
            }
            Value::Symbol(symbol) => symbol,
            _ => return Ok(Reduced::Value(value)),
        };
        if self.depth == MOST_READINGS {
            return Err(Gap::inexpressible("it is read through too long a chain of resources"));
        }
        self.depth += 1;
        let reduced = self.term(value, &symbol.term, symbol.kind);
        self.depth -= 1;
        reduced.map_err(|gap| gap.at(symbol.site))
    }

    fn term(
        &mut self,
        value: Value<'a>,
        term: &'a Term<'a>,
        kind: Kind,
    ) -> Result<Reduced<'a>, Gap> {
        let arena = self.view.arena;
        let pseudo =
            |name| Reduced::Scalar(Scalar::Read(arena.alloc(Reference { name, attribute: None })));
        Ok(match *term {
            Term::Concat(_) | Term::Json { .. } => Reduced::Value(value),
            Term::Attribute(ref attribute) if self.exists(attribute.instance) => {
                self.existing(attribute, kind)?
            }
            Term::Attribute(ref attribute) => self.attribute(attribute, kind)?,
            Term::ReturnValue(returned) => self.return_value(returned)?,
            Term::Secret(secret) => self.secret(secret, kind)?,
            Term::Verbatim(json) => self.verbatim(json)?,
            Term::Context(Context::AccountId) => pseudo("AWS::AccountId"),
            Term::Context(Context::Region) => pseudo("AWS::Region"),
            Term::Context(Context::Partition) => pseudo("AWS::Partition"),
            Term::Context(Context::DnsSuffix) => pseudo("AWS::URLSuffix"),
            Term::Context(Context::Zones) => Reduced::Listing(Listing::Zones),
            Term::Join { separator, list } => Reduced::Scalar(Scalar::Join(
                arena.alloc((self.literal(separator)?, self.opaquely(|this| this.listing(list))?)),
            )),
            Term::Split { separator: ",", text } if let Some(list) = open::joined_list(text) => {
                Reduced::Listing(self.listing(list)?)
            }
            Term::Split { separator, text } => {
                let was_cut_up = std::mem::replace(&mut self.is_cut_up, true);
                let text = self.opaquely(|this| this.scalar(text));
                self.is_cut_up = was_cut_up;
                Reduced::Listing(Listing::Split(self.literal(separator)?, text?))
            }
            Term::Select { index, list } => self.select(index, list)?,
            Term::Base64(text) => {
                let text = self.opaquely(|this| this.scalar(text))?;
                Reduced::Scalar(Scalar::Base64(arena.alloc(text)))
            }
            Term::Length(text) => self.length(value, text)?,
            Term::Sparse(members) => Reduced::Value(arena.list(members)),
            Term::Call { name, args, planned } if open::is_call_on_parameters(name, args) => {
                self.call_on_parameters(value, name, args, planned)?
            }
            Term::Call { name, args, .. } => self.call(name, args, kind, false)?,
            Term::Subnets { block, count, host_bits } => {
                Reduced::Listing(Listing::Cidr { block: self.scalar(block)?, count, host_bits })
            }
            Term::Variable(_)
            | Term::If { .. }
            | Term::Equals(..)
            | Term::And(_)
            | Term::Or(_)
            | Term::Not(_)
            | Term::Lookup { .. } => self.open(value, kind)?,
        })
    }

    /// `is_secret` says that its result is, whether or not an argument is.
    fn call(
        &mut self,
        name: &'a str,
        args: &[Value<'a>],
        kind: Kind,
        is_secret: bool,
    ) -> Result<Reduced<'a>, Gap> {
        match (name, args) {
            ("tostring", [text]) if text.kind() == Some(Kind::String) => self.reduce(*text),
            _ if kind == Kind::Other => Err(Gap::inexpressible(
                "it is decoded while deploying, and may be a structure that no intrinsic gives",
            )),
            _ => self.applied(name, args, kind, is_secret),
        }
    }

    /// Reads the result of a custom resource that applies a function.
    fn applied(
        &mut self,
        name: &'a str,
        args: &[Value<'a>],
        kind: Kind,
        is_secret: bool,
    ) -> Result<Reduced<'a>, Gap> {
        let outer = (self.is_cut_up, self.resolver, self.has_read_secret);
        (self.is_cut_up, self.resolver) = (true, Resolver::Handler);
        self.has_read_secret = is_secret || args.iter().any(|arg| arg.summary().has_secret);
        let args = calls::arguments(self.view.arena, args, &mut |it| match self.reduce(it)? {
            list @ Reduced::Listing(_) => self.document_of(list),
            scalar => self.scalar_of(scalar).map(Node::Scalar),
        });
        let is_secret = self.has_read_secret;
        (self.is_cut_up, self.resolver, self.has_read_secret) = outer;
        self.has_read_secret |= is_secret;

        let call = LoweredCall { name, args: args?, is_secret };
        let reader = (self.destination, &self.effects.mentioned[..]);
        if name == COMPRESS {
            return compressed::request(self.view, reader, call).map(Reduced::Scalar);
        }
        let result = calls::request(self.view, reader, call)?;
        Ok(match kind {
            Kind::List => Reduced::Listing(Listing::Read(result)),
            _ => Reduced::Scalar(Scalar::Read(result)),
        })
    }

    /// Lowers the operand of an intrinsic that takes its text apart, or encodes it.
    fn opaquely<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.resolver, Resolver::Nobody);
        let lowered = lower(self);
        self.resolver = outer;
        lowered
    }

    /// No intrinsic measures a text, so only that of a resource which exists has a length.
    fn length(&mut self, length: Value<'a>, text: Value<'a>) -> Result<Reduced<'a>, Gap> {
        if let Some(known) = self.view.concrete(length) {
            eval::symbols::each_attribute(text, &mut |it| self.note_read(it.instance));
            return Ok(Reduced::Value(known));
        }
        if self.view.has_custom_resources {
            return self.call("length", &[text], Kind::Number, false);
        }
        let mut first = None;
        eval::symbols::each_attribute(text, &mut |it| _ = first.get_or_insert(*it));
        let what = first.map_or("a text".to_owned(), |it| {
            format!("`{}.{}`", self.view.plan[it.instance].address, it.path)
        });
        Err(Gap::inexpressible(format!(
            "`length` needs {what}, which is known only while deploying, when \
             `custom_resources=true` can do it"
        )))
    }

    fn select(&mut self, index: usize, list: Value<'a>) -> Result<Reduced<'a>, Gap> {
        if list.as_sparse().is_some() {
            return Err(Gap::inexpressible("a variable decides which member of a list it is"));
        }
        match self.reduce(list)? {
            Reduced::Listing(listing) => {
                Ok(Reduced::Scalar(Scalar::Select(index, self.view.arena.alloc(listing))))
            }
            Reduced::Value(list) if list.as_items().is_some() => match list.items().get(index) {
                Some(item) => self.reduce(*item),
                None => Err(Gap::inexpressible("it reads past the end of a list")),
            },
            only if index == 0 => Ok(only),
            _ => {
                Err(Gap::inexpressible("it reads a list of which CloudFormation gives one member"))
            }
        }
    }

    pub(crate) fn scalar(&mut self, value: Value<'a>) -> Result<Scalar<'a>, Gap> {
        let reduced = self.reduce(as_text(self.view.arena, value))?;
        self.scalar_of(reduced)
    }

    pub(crate) fn scalar_of(&mut self, reduced: Reduced<'a>) -> Result<Scalar<'a>, Gap> {
        let not_text = || {
            Gap::inexpressible("it is a list, a map or null where CloudFormation takes one string")
        };
        let value = match reduced {
            Reduced::Scalar(scalar) => return Ok(scalar),
            Reduced::Listing(_) => return Err(not_text()),
            Reduced::Value(value) => value,
        };
        match value.as_term() {
            Some(Term::Concat(parts)) => {
                let parts = parts
                    .iter()
                    .map(|part| self.scalar(*part))
                    .collect::<Result<SmallVec<[_; 8]>, _>>()?;
                self.concat(&parts)
            }
            Some(Term::Json { text, .. }) => self.scalar(*text),
            _ => self.literal(value.as_text().ok_or_else(not_text)?).map(Scalar::Text),
        }
    }

    pub(crate) fn concat(&self, parts: &[Scalar<'a>]) -> Result<Scalar<'a>, Gap> {
        let mut flat = SmallVec::<[Scalar<'a>; 8]>::new();
        for part in parts {
            for piece in
                if let Scalar::Concat(inner) = part { inner } else { std::slice::from_ref(part) }
            {
                match (flat.last_mut(), piece) {
                    (_, Scalar::Text("")) => {}
                    (Some(Scalar::Text(before)), Scalar::Text(after)) => {
                        *before = self.joined(before, after)?;
                    }
                    _ => flat.push(*piece),
                }
            }
        }
        Ok(match flat[..] {
            [] => Scalar::Text(""),
            [only] => only,
            _ => Scalar::Concat(self.view.arena.slice(&flat)),
        })
    }

    /// Two texts as one. Either may hold a part of a dynamic reference that lowering has made.
    fn joined(&self, before: &str, after: &str) -> Result<&'a str, Gap> {
        let text = self.view.arena.format(format_args!("{before}{after}"));
        let count = |text: &str| text.matches("{{resolve:").count();
        let holds_only_ours = is_dynamic_reference(text)
            && count(text) == count(before) + count(after)
            && !self.view.secrets.is_in(text);
        if holds_only_ours { Ok(text) } else { self.literal(text) }
    }

    pub(crate) fn listing(&mut self, value: Value<'a>) -> Result<Listing<'a>, Gap> {
        Ok(match self.reduce(value)? {
            Reduced::Listing(listing) => listing,
            Reduced::Value(list) if list.as_items().is_some() => {
                let items = list
                    .items()
                    .iter()
                    .map(|item| self.scalar(*item))
                    .collect::<Result<Vec<_>, _>>()?;
                Listing::Items(self.view.arena.slice(&items))
            }
            only => Listing::Items(self.view.arena.slice(&[self.scalar_of(only)?])),
        })
    }

    /// Text that goes into the template as it is, such as a key.
    pub(crate) fn literal(&self, text: &'a str) -> Result<&'a str, Gap> {
        if is_dynamic_reference(text) {
            Err(Gap::inexpressible(
                "its text looks like a dynamic reference, which a stack would replace with a \
                 secret and which has no escape",
            ))
        } else if is_symbolic_key(text) {
            Err(Gap::inexpressible(
                "a key of it is known only while deploying, and no intrinsic can stand for a key",
            ))
        } else if self.view.secrets.is_in(text) {
            Err(Gap::inexpressible(
                "a secret is in a key or separator, where no parameter can stand",
            ))
        } else {
            Ok(text)
        }
    }

    /// Reads a parameter that has been requested.
    pub(crate) fn parameter(&mut self, name: &'a str) -> Reduced<'a> {
        self.effects.parameters.push((name, self.destination.place()));
        let reference = self.view.arena.alloc(Reference { name, attribute: None });
        let parameter = self.view.parameter_named(name).map(|it| it.parameter).unwrap_or_default();
        self.has_read_secret |= parameter.no_echo;
        if parameter.kind == ParameterKind::CommaDelimitedList {
            Reduced::Listing(Listing::Read(reference))
        } else {
            Reduced::Scalar(Scalar::Read(reference))
        }
    }

    /// The key of a map. A stack runs a macro wherever it finds that key, whatever is beside it.
    pub(crate) fn map_key(&self, key: &'a str) -> Result<&'a str, Gap> {
        if key == TRANSFORM {
            return Err(Gap::inexpressible(
                "it has a key that CloudFormation would take for the call of a macro",
            ));
        }
        self.literal(key)
    }

    /// Free-form JSON, with intrinsics at its leaves. Recursion is bounded by a value's depth.
    pub(crate) fn document(&mut self, value: Value<'a>) -> Result<Node<'a>, Gap> {
        if let Some(choice) = self.choice_in(value) {
            return self.document_choice(choice);
        }
        let reduced = self.reduce(value)?;
        self.document_of(reduced)
    }

    pub(crate) fn document_of(&mut self, reduced: Reduced<'a>) -> Result<Node<'a>, Gap> {
        let arena = self.view.arena;
        Ok(match reduced {
            Reduced::Listing(listing) => Node::Listing(arena.alloc(listing)),
            Reduced::Value(Value::Bool(flag)) => Node::Bool(flag),
            Reduced::Value(Value::Number(digits)) => Node::Number(digits),
            Reduced::Value(Value::List(list) | Value::Set(list)) => {
                let items = list
                    .items
                    .iter()
                    .filter(|item| !item.is_null())
                    .map(|item| self.document(*item));
                Node::List(arena.slice(&items.collect::<Result<SmallVec<[_; 8]>, _>>()?))
            }
            Reduced::Value(value @ Value::Object(object)) => {
                if looks_like_intrinsic(value) {
                    return Err(Gap::inexpressible(
                        "it holds an object that CloudFormation would take for an intrinsic \
                         function",
                    ));
                }
                if object.entries.iter().any(|(key, _)| is_symbolic_key(key)) {
                    let lists = calls::of_map(self.view, value)?;
                    let map = self.applied("zipmap", &lists, Kind::Other, false)?;
                    return self.document_of(map);
                }
                let mut entries = SmallVec::<[_; 8]>::new();
                let (was_loose, outer_key) = (self.is_loose, self.key);
                for &(key, member) in object.entries.iter().filter(|(_, member)| !member.is_null())
                {
                    // IAM does check that a principal exists.
                    (self.is_loose, self.key) = (was_loose && key != "Principal", Some(key));
                    entries.push((self.map_key(key)?, self.document(member)?));
                }
                (self.is_loose, self.key) = (was_loose, outer_key);
                Node::Object(arena.slice(&entries))
            }
            scalar => Node::Scalar(self.scalar_of(scalar)?),
        })
    }
}

/// The object or list in JSON text.
pub(crate) fn structure_in<'a>(arena: &'a Arena, text: Value<'a>) -> Option<Value<'a>> {
    if text.as_str().is_some_and(|known| !known.trim_start().starts_with(['{', '['])) {
        return None;
    }
    eval::decode_document(arena, text).filter(|it| matches!(it, Value::Object(_) | Value::List(_)))
}

/// Null members are not written, so they hide nothing.
pub(crate) fn looks_like_intrinsic(object: Value<'_>) -> bool {
    let mut keys =
        object.entries().iter().filter(|(_, member)| !member.is_null()).map(|(key, _)| *key);
    matches!((keys.next(), keys.next()), (Some(key), None) if key == "Ref" || key.starts_with("Fn::"))
}

/// Whether a document means the same as an object in a template as it does as text.
pub(crate) fn survives_as_object(document: Value<'_>) -> bool {
    let mut survives = match document {
        Value::Null(_) => false,
        Value::Object(_) if document.entries().iter().any(|it| is_symbolic_key(it.0)) => false,
        Value::Number(digits) => digits.len() < 16,
        // Null leaves the member out.
        _ if document.is_choice() => {
            return !document.may_be(&|it| !it.is_null() && !survives_as_object(it));
        }
        _ if document.as_sparse().is_some() => true,
        // A parameter gives a string, which only text can unquote.
        Value::Symbol(symbol) => return !choices::is_unquoted(symbol),
        _ => !looks_like_intrinsic(document) && document.get(TRANSFORM).is_none(),
    };
    document.each_child(|child| survives = survives && survives_as_object(child));
    survives
}
