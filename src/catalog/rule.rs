//! A rule as data. `docs/rules.md` describes the language.

use std::sync::OnceLock;

use regex::Regex;

use crate::schema::cloudformation::ResourceType;

pub(crate) struct Rule {
    pub(crate) head: Head,
    pub(crate) when: Condition,
    pub(crate) lines: Vec<Line>,
}

pub(crate) enum Head {
    Declare(&'static ResourceType),
    Expand,
    Fold {
        parents: Vec<&'static str>,
        on: Vec<Pair>,
    },
    /// CloudFormation has no equivalent; what to do instead.
    None(&'static str),
}

/// An argument of a fold, and the parent's attributes of which it must name one.
pub(crate) struct Pair {
    pub(crate) mine: &'static str,
    pub(crate) theirs: Vec<&'static str>,
}

pub(crate) struct Line {
    pub(crate) action: Action,
    pub(crate) when: Condition,
    pub(crate) lines: Vec<Line>,
}

pub(crate) enum Action {
    /// With no path, the argument goes where convention puts it.
    Carry {
        argument: Name,
        path: Option<Path>,
        filters: Vec<Filter>,
    },
    /// The block's own arguments go to another object.
    Move(Path),
    Set {
        path: Path,
        value: Formula,
        is_default: bool,
    },
    /// Like a default, whose value is a new parameter with this description.
    Ask {
        path: Path,
        description: &'static str,
        is_secret: bool,
    },
    Mark {
        mark: Mark,
        arguments: Vec<&'static str>,
    },
    Refuse(&'static str),
    Warn(&'static str),
    Also(Also),
    Awaited,
    Await {
        type_name: &'static str,
        theirs: &'static str,
        mine: Operand,
    },
    After(&'static str),
    Ignore(&'static str),
    Hashed,
    Read {
        attributes: Vec<&'static str>,
        value: Formula,
        reader: Reader,
    },
    /// Pairs of a type, or `*`, and an attribute.
    Takes {
        argument: &'static str,
        identifiers: Vec<(&'static str, &'static str)>,
    },
    Import {
        key: &'static str,
        value: Formula,
    },
    Use(Definition),
}

/// A `define` that a line uses. It is looked up when it is first needed.
pub(crate) struct Definition {
    pub(crate) name: &'static str,
    pub(super) lines: OnceLock<&'static [Line]>,
}

/// Who a reading is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    Anyone,
    /// One that cannot wait for the resource, because of a cycle.
    Earlier,
    /// The resource itself, after a fold.
    Itself,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Implied,
    Terraform,
    Lost(Option<&'static str>),
    Guard,
    Unguard,
    Required,
    Optional,
    Protects,
    Upload,
    Legacy,
}

pub(crate) struct Also {
    pub(crate) name: &'static str,
    pub(crate) resource: &'static ResourceType,
    pub(crate) each: Option<Name>,
    pub(crate) by: Vec<Name>,
}

/// An argument, `outward` blocks out from the current one, and the members taken from it.
#[derive(Debug)]
pub(crate) struct Name {
    pub(crate) outward: usize,
    pub(crate) first: &'static str,
    pub(crate) rest: Vec<&'static str>,
}

pub(crate) struct Path {
    pub(crate) start: Start,
    pub(crate) steps: Vec<PathStep>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// The current object, or that of an enclosing line.
    Outward(usize),
    Root,
    /// The properties of the resource that an `also` of this name made.
    Part(&'static str),
    Nowhere,
    DeletionPolicy,
}

pub(crate) enum PathStep {
    Property(&'static str),
    NewItem,
    Item(usize),
    ItemWith { property: &'static str, key: Vec<Piece> },
    Entry(Vec<Piece>),
}

pub(crate) struct Formula {
    pub(crate) source: Source,
    pub(crate) filters: Vec<Filter>,
}

pub(crate) enum Source {
    Number(&'static str),
    Bool(bool),
    EmptyObject,
    List(Vec<Operand>),
    /// The first of these that is set, whatever its type.
    Either(Vec<Operand>),
    Text(Vec<Piece>),
}

pub(crate) enum Piece {
    Text(&'static str),
    Either(Vec<Operand>),
}

pub(crate) enum Operand {
    Argument(Name),
    /// `Ref`, an attribute, or either after `Part:`.
    Own(&'static str),
    Through {
        argument: Name,
        attribute: &'static str,
    },
    Live(Vec<&'static str>),
    Pseudo(&'static str),
    LogicalId,
    /// The number of the current block among its like, from 1.
    Position,
    AssetBucket,
}

pub(crate) enum Filter {
    Map(Vec<(&'static str, &'static str)>),
    Unless(Vec<&'static str>),
    Upper,
    Lower,
    Not,
    Times(i64),
    Over(i64),
    Text(Vec<Piece>),
    Match(Regex),
    Strip(&'static str),
    Part(&'static str, usize),
    Join(&'static str),
    Split(&'static str),
    First,
    Keys,
    Decode,
    Yaml,
    Encode,
    Pick(Vec<&'static str>),
    Base64 { once: bool },
    Count,
    Epoch,
    Within(Operand),
    With(Vec<&'static str>, Operand),
    Unbase64,
    Pairs(&'static str, &'static str),
    Whole,
    Asset,
    Public,
    Loose,
}

/// Alternatives, each of which is tests that must all hold. With none, it always holds.
#[derive(Default)]
pub(crate) struct Condition(pub(crate) Vec<Vec<Test>>);

pub(crate) struct Test {
    pub(crate) negated: bool,
    pub(crate) subject: Operand,
    pub(crate) check: Check,
}

pub(crate) enum Check {
    IsSet,
    OneOf(Vec<&'static str>),
    Above(f64),
    CountAbove(usize),
    Matches(Regex),
    RefersTo(Vec<&'static str>),
    Written,
    Present,
    Importing,
}

impl Condition {
    pub(crate) fn is_always(&self) -> bool {
        self.0.is_empty()
    }
}
