//! Values that are not known yet: those that can be described, and those that cannot.

use std::fmt;

use crate::value::{Summary, Type, Value};

/// A value that is described by how it will be computed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Symbol<'a> {
    pub(super) summary: Summary,
    pub(crate) term: Term<'a>,
    pub(crate) kind: Kind,
    /// The type of a collection, where a schema or a conversion gives it.
    pub(super) ty: Option<&'a Type<'a>>,
    /// The expression that made it.
    pub(crate) site: Option<Site<'a>>,
}

/// What a symbol will turn out to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    String,
    Number,
    Bool,
    /// A list or set whose length is not known.
    List,
    /// An object, a map or a whole resource.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Term<'a> {
    Attribute(Attribute<'a>),
    ReturnValue(ReturnValue<'a>),
    Secret(Secret<'a>),
    Context(Context),
    Variable(Variable<'a>),
    /// Strings and scalar symbols, end to end. Never nested, and no two strings are neighbours.
    Concat(&'a [Value<'a>]),
    /// `jsonencode` of a value that is not wholly known. `text` is the same as a `Concat`, or
    /// unknown.
    Json {
        document: Value<'a>,
        text: Value<'a>,
    },
    /// `join` of a list whose length is not known.
    Join {
        separator: &'a str,
        list: Value<'a>,
    },
    Split {
        separator: &'a str,
        text: Value<'a>,
    },
    Select {
        index: usize,
        list: Value<'a>,
    },
    Base64(Value<'a>),
    /// A list without its null members. Those that may be null are choices.
    Sparse(&'a [Value<'a>]),
    /// `length` of a text or list that is not empty. No intrinsic gives it, but it is above zero.
    Length(Value<'a>),
    /// The first `count` subnets of `block` that have `host_bits` bits left for hosts.
    Subnets {
        block: Value<'a>,
        count: usize,
        host_bits: u8,
    },
    If {
        condition: Value<'a>,
        then: Value<'a>,
        otherwise: Value<'a>,
    },
    Equals(Value<'a>, Value<'a>),
    And(&'a [Value<'a>]),
    Or(&'a [Value<'a>]),
    Not(Value<'a>),
    /// A member of a constant object, chosen by a symbol. `name` is what the source calls the
    /// object.
    Lookup {
        name: &'a str,
        table: Value<'a>,
        key: Value<'a>,
    },
    /// A function or an operator that is applied while deploying. `planned` is its result for the
    /// arguments that the plan has.
    Call {
        name: &'a str,
        args: &'a [Value<'a>],
        planned: Option<Value<'a>>,
    },
    /// An intrinsic from `overrides`, as the JSON that the template will hold.
    Verbatim(Value<'a>),
}

/// An attribute of a managed resource, or of a data source that is read during apply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Attribute<'a> {
    pub(crate) instance: InstanceId,
    /// Spelled as in HCL, such as `identity[0].oidc[0].issuer`. Empty for the whole instance.
    pub(crate) path: &'a str,
    /// What the plan holds there. For a generated ID this is the old stack's.
    pub(crate) planned: Option<Value<'a>>,
    /// What the configuration gives this argument, and so what any new stack holds too.
    pub(crate) configured: Option<Value<'a>>,
    /// Set if it is inferred from the JSON alone, which does not show what was done to it.
    pub(crate) guess: Option<Guess>,
}

/// Why an argument is taken to be an attribute.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Guess {
    /// It holds the attribute's value.
    SameValue,
    /// It refers to nothing else that is unknown.
    OnlyReference,
    /// It goes through a local, and nothing else of its kind can reach it.
    OnlyCandidate,
    /// It refers to a policy document that is not read yet. `configured` is the rebuilt text.
    Document,
    /// It stands in such a document where only the bare ARN makes sense.
    BareArn,
    /// It is not the attribute, but was computed from its old value. `configured` is the result.
    OldValue,
}

/// `Ref` or `Fn::GetAtt` of a resource that an instance becomes. Only a rule makes one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ReturnValue<'a> {
    pub(crate) instance: InstanceId,
    /// The name in the `also` line that makes the resource. `None` for the main one.
    pub(crate) part: Option<&'a str>,
    pub(crate) getter: Getter<'a>,
}

/// The intrinsic that gives one of a resource's return values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Getter<'a> {
    Ref,
    GetAtt(&'a str),
}

/// A mark on a scalar or a symbol. A secret collection has the mark on each leaf.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Secret<'a> {
    /// Where the secret is, unchanged: `var.name` of the root module, or an address and attribute.
    /// `None` for a value that was computed from a secret.
    pub(crate) source: Option<&'a str>,
    pub(crate) value: Value<'a>,
    pub(crate) basis: Basis,
}

/// Why a value is marked. Evaluation knows better than any but the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Basis {
    /// It is a secret, or was computed from one.
    Value,
    /// The plan marks a collection around it, perhaps for another member's sake.
    Collection,
    /// Its references, or its text, lead to a secret.
    Flow,
    /// It is a JSON document, of which some values are secret.
    Document,
}

/// A fact about where the stack runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    AccountId,
    Region,
    Partition,
    DnsSuffix,
    Zones,
}

/// A root variable, or a scalar field of one, that is left open.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    /// The dotted path of the field. Empty for the whole variable.
    pub(crate) field: &'a str,
    pub(crate) planned: Value<'a>,
}

/// A position in the plan's list of instances.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct InstanceId(pub(crate) usize);

/// A value that cannot be described, and why.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Unknown<'a> {
    pub(crate) cause: Cause,
    /// A clause for the report, such as "`md5` is applied to a generated ID". It quotes no value.
    pub(crate) detail: &'a str,
    pub(crate) site: Option<Site<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// We could not work it out. If the plan knows the value, the plan's will do.
    Unresolved,
    /// It is computed, in a way that no symbol describes, from something that a new stack generates
    /// afresh. The plan's value, if any, is the old stack's and will not do.
    Inexpressible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site<'a> {
    /// A thin pointer, since every field and symbol holds a site.
    pub(crate) file: &'a &'a str,
    pub(crate) line: u32,
}

impl Unknown<'_> {
    /// What the plan's `after_unknown` marks.
    pub(crate) const AFTER_APPLY: Value<'static> = Value::Unknown(&Unknown {
        cause: Cause::Unresolved,
        detail: "it is known only after apply",
        site: None,
    });
}

impl<'a> Term<'a> {
    pub(super) fn each_operand(&self, mut visit: impl FnMut(Value<'a>)) {
        match *self {
            Self::Attribute(_) | Self::ReturnValue(_) | Self::Context(_) | Self::Variable(_) => {}
            Self::Concat(operands)
            | Self::Sparse(operands)
            | Self::And(operands)
            | Self::Or(operands)
            | Self::Call { args: operands, .. } => operands.iter().copied().for_each(visit),
            Self::Secret(Secret { value: operand, .. })
            | Self::Json { document: operand, .. }
            | Self::Join { list: operand, .. }
            | Self::Split { text: operand, .. }
            | Self::Select { list: operand, .. }
            | Self::Subnets { block: operand, .. }
            | Self::Base64(operand)
            | Self::Length(operand)
            | Self::Verbatim(operand)
            | Self::Not(operand) => visit(operand),
            Self::If { condition, then, otherwise } => {
                [condition, then, otherwise].into_iter().for_each(visit)
            }
            Self::Equals(left, right) | Self::Lookup { table: left, key: right, .. } => {
                [left, right].into_iter().for_each(visit);
            }
        }
    }
}

/// Two symbols are equal wherever they were written.
impl PartialEq for Symbol<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl fmt::Display for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl fmt::Display for Unknown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.detail)?;
        self.site.iter().try_for_each(|site| write!(f, " ({site})"))
    }
}
