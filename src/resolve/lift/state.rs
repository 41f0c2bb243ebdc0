//! What lifting keeps during a pass, and what it hands to the conversion.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::report::{Warning, WarningCode};
use crate::resolve::lift::domains::Domains;
use crate::value::{Context, InstanceId, Kind, Term, Value};

/// What a conversion needs to know of the open variables.
#[derive(Default)]
pub(crate) struct Lifted<'a> {
    /// The root variables, in the order written.
    pub(crate) variables: Vec<RootVariable<'a>>,
    /// The preconditions and validations that only parameters decide, and no constraint says.
    pub(crate) checks: Vec<Check<'a>>,
    pub(crate) pins: Pins<'a>,
    /// What the plan's data sources say of where it was made.
    pub(crate) contexts: Vec<(Context, Value<'a>)>,
    pub(crate) open: OpenForms<'a>,
    pub(crate) domains: Domains<'a>,
}

/// A root variable's name, and the dotted path of a field of it.
pub(crate) type VariablePath<'a> = (&'a str, &'a str);

/// What a pass has left open in a form that its symbol does not show.
#[derive(Default)]
pub(crate) struct OpenForms<'a> {
    /// The scalars whose empty parameter means null, each with its kind.
    pub(crate) nullable: BTreeMap<VariablePath<'a>, Kind>,
    /// The texts that are planned or declared to be empty.
    pub(crate) empty_texts: BTreeSet<VariablePath<'a>>,
    /// The declared defaults that are texts.
    pub(crate) default_texts: BTreeMap<VariablePath<'a>, &'a str>,
    /// The sensitive variables that may be left out, each with whether the plan does so.
    pub(crate) secrets: BTreeMap<&'a str, bool>,
    pub(crate) attached: BTreeMap<BlockId, AttachedList<'a>>,
}

/// An open list that a repeated resource adds to a property of its parent.
#[derive(Clone)]
pub(crate) struct AttachedList<'a> {
    pub(crate) parent: InstanceId,
    pub(crate) property: &'static str,
    pub(crate) members: Value<'a>,
    /// What switches the resource's module on.
    pub(crate) condition: Option<Value<'a>>,
    /// Those of the plan, which the list takes the place of.
    pub(crate) instances: Vec<InstanceId>,
}

/// What a root variable's block says of it.
pub(crate) struct RootVariable<'a> {
    pub(crate) name: &'a str,
    pub(crate) description: Option<&'a str>,
    /// What its validation blocks demand, each with the dotted path of the field that it is about.
    pub(crate) rules: Vec<(&'a str, ValidationRule<'a>)>,
    /// The `error_message` behind each of those, with the same path.
    pub(crate) messages: Vec<(&'a str, &'a str)>,
    /// Its own `default`, and its value in the plan, both as its type has them.
    pub(crate) default: Option<Value<'a>>,
    pub(crate) planned: Value<'a>,
    pub(crate) is_sensitive: bool,
    /// The file that declares it.
    pub(crate) file: &'a str,
}

/// A condition on open variables that must hold.
pub(crate) struct Check<'a> {
    pub(crate) test: Value<'a>,
    pub(crate) message: Option<&'a str>,
}

/// A demand on a value. Whatever a condition says that is not exactly one of these is left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ValidationRule<'a> {
    OneOf(&'a [Value<'a>]),
    /// In Go's syntax, and matched anywhere in the text.
    Matches(&'a str),
    ShortestLength(u64),
    LongestLength(u64),
    Least(&'a str),
    Greatest(&'a str),
}

/// Why each variable keeps its planned value, by its name. A lookup's name is its address.
pub(crate) type Pins<'a> = BTreeMap<&'a str, &'a str>;

/// The state of one pass.
#[derive(Default)]
pub(crate) struct Lifting<'a> {
    /// Without `portable` nothing is left open, and nothing is pinned.
    pub(super) is_enabled: bool,
    /// What earlier passes pinned.
    pub(crate) pins: Pins<'a>,
    /// What this pass has pinned.
    found: Pins<'a>,
    /// Each fact of context whose planned value was needed, with the first reason.
    tied: BTreeMap<&'static str, &'a str>,
    /// The variable that is read as the stack's region, and so is pinned with it.
    pub(crate) region_variable: Option<&'a str>,
    pub(crate) assumptions: Assumptions<'a>,
    /// The condition that switches a block on.
    pub(crate) switches: FxHashMap<BlockId, Value<'a>>,
    pub(crate) open: OpenForms<'a>,
}

/// A block in a module instance: its frame's `id`, and its index.
pub(crate) type BlockId = (usize, usize);

/// What holds only for the expression being evaluated, and not for the named values that it reads.
#[derive(Default)]
pub(crate) struct Assumptions<'a> {
    /// The conditions that hold, or do not.
    pub(super) assumed: Vec<(Value<'a>, bool)>,
    /// A condition that had to be decided. An enclosing expression may still be evaluated both
    /// ways.
    pub(crate) wanted: Option<Value<'a>>,
    /// How many expressions around this one are being evaluated both ways.
    pub(super) splits: usize,
}

impl Assumptions<'_> {
    pub(crate) fn are_none(&self) -> bool {
        self.assumed.is_empty() && self.wanted.is_none() && self.splits == 0
    }
}

/// A use of a variable's, or a context's, planned value.
#[derive(Clone, Copy)]
pub(crate) struct Pin<'a> {
    pub(super) subject: Term<'a>,
    pub(super) reason: &'a str,
}

impl<'a> Lifting<'a> {
    pub(crate) fn new(is_enabled: bool, pins: Pins<'a>) -> Self {
        Self { is_enabled, pins, ..Self::default() }
    }

    /// The pin has reached a resource or an output, so it counts.
    pub(crate) fn note(&mut self, pin: &Pin<'a>) {
        match pin.subject {
            Term::Variable(variable) if !self.pins.contains_key(variable.name) => {
                self.found.entry(variable.name).or_insert(pin.reason);
            }
            Term::Context(context) => {
                let name = match context {
                    Context::AccountId => "account",
                    Context::Region => "region",
                    Context::Partition | Context::DnsSuffix => "partition",
                    Context::Zones => "list of zones",
                };
                self.tied.entry(name).or_insert(pin.reason);
                if let (Context::Region, Some(variable)) = (context, self.region_variable) {
                    self.found.entry(variable).or_insert(pin.reason);
                }
            }
            _ => {}
        }
    }

    /// The pins for another pass, if this one found any.
    pub(crate) fn learned(&self) -> Option<Pins<'a>> {
        if self.found.is_empty() {
            return None;
        }
        Some(self.pins.iter().chain(&self.found).map(|(name, why)| (*name, *why)).collect())
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = Warning> {
        let pinned = self.pins.iter().map(|(name, reason)| {
            if is_lookup(name) {
                let detail = format!(
                    "What {name} found in this account and region is written out: {reason}."
                );
                return Warning::new(WarningCode::NotPortable, detail);
            }
            let fate = match self.open.secrets.get(name) {
                Some(false) => "cannot be left empty",
                _ => "keeps its planned value",
            };
            Warning::new(WarningCode::VariableFixed, format!("`var.{name}` {fate}: {reason}."))
        });
        pinned.chain(self.tied.iter().map(|(name, reason)| {
            Warning::new(
                WarningCode::NotPortable,
                format!("A value holds only for this plan's {name}: {reason}."),
            )
        }))
    }
}

/// Whether a variable's symbol stands for what a data source found. No variable's name has a dot.
pub(crate) fn is_lookup(name: &str) -> bool {
    name.contains('.')
}
