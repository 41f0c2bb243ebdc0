//! Pairs a planned value with the part of `configuration` that wrote it.

use crate::plan::{Body, Expression, Written};
use crate::schema::provider::{Attribute, Nested};
use crate::value::Value;

/// One member of a planned block, with what the schema and `configuration` say of it.
#[derive(Clone, Copy)]
pub(super) struct PlannedMember<'a, 'p> {
    pub(super) name: &'a str,
    pub(super) value: Value<'a>,
    /// The whole block.
    pub(super) siblings: Value<'a>,
    /// `None` if today's schema does not list it.
    pub(super) attribute: Option<&'static Attribute>,
    pub(super) evidence: Evidence<'a, 'p>,
    /// The evidence for the whole block.
    pub(super) block: Evidence<'a, 'p>,
}

impl PlannedMember<'_, '_> {
    pub(super) fn nested(&self) -> Option<&'static Nested> {
        self.attribute?.nested()
    }

    pub(super) fn is_block(&self) -> bool {
        self.nested().is_some_and(|it| it.is_block)
    }

    pub(super) fn is_sensitive(&self) -> bool {
        self.attribute.is_some_and(|it| it.sensitive)
    }

    pub(super) fn is_wholly_unknown(&self) -> bool {
        matches!(self.value.revealed(), Value::Unknown(_))
    }

    /// Whether the provider may fill it in. The schema does not say that of a block.
    pub(super) fn may_be_computed(&self) -> bool {
        self.attribute.is_none_or(|it| it.computed) || self.is_block()
    }
}

/// How `configuration` shows a value to be written.
#[derive(Clone, Copy)]
pub(crate) enum Evidence<'a, 'p> {
    /// There is no configuration at all.
    State,
    /// It is not written.
    Absent,
    /// It may be written, in a dynamic block.
    Hidden,
    Expression(&'p Expression<'a>),
    /// One expression for a whole structure, of which this is a part.
    Pooled(&'p Expression<'a>),
    Body(&'p Body<'a>),
    Blocks(&'p [Body<'a>]),
    /// The member of this name in one of these blocks, or the block itself if the name is empty.
    Among(&'p [Body<'a>], &'a str),
}

impl<'a, 'p> Evidence<'a, 'p> {
    pub(crate) fn member(self, name: &'a str) -> Self {
        match self {
            Self::Body(body) => match body.get(name) {
                Some(Written::Expression(Expression {
                    constant: Some(Value::Null(_)), ..
                }))
                | None => Self::Absent,
                Some(Written::Expression(expression)) => Self::Expression(expression),
                Some(Written::Blocks(bodies)) => Self::Blocks(bodies),
            },
            Self::Among(bodies, _) if bodies.iter().any(|body| body.get(name).is_some()) => {
                Self::Among(bodies, name)
            }
            Self::Among(..) => Self::Absent,
            other => other,
        }
    }

    /// The evidence for one of the planned `blocks`, of which this is the evidence.
    pub(crate) fn of_block(self, blocks: &[Value<'a>], position: usize, is_set: bool) -> Self {
        match self {
            Self::State => self,
            Self::Expression(expression) | Self::Pooled(expression) => Self::Pooled(expression),
            // With more blocks planned than written, some are dynamic, and we cannot tell which.
            Self::Blocks(bodies) if bodies.len() >= blocks.len() => {
                if !is_set && bodies.len() == blocks.len() || bodies.len() == 1 {
                    return bodies.get(position).map_or(Self::Hidden, Self::Body);
                }
                let mut fitting = bodies
                    .iter()
                    .filter(|body| blocks.get(position).is_some_and(|block| fits(body, *block)));
                match (fitting.next(), fitting.next()) {
                    (Some(only), None) => Self::Body(only),
                    _ => Self::Among(bodies, ""),
                }
            }
            _ => Self::Hidden,
        }
    }

    pub(crate) fn each_expression(self, mut visit: impl FnMut(&'p Expression<'a>)) {
        match self {
            Self::Expression(expression) | Self::Pooled(expression) => visit(expression),
            Self::Body(body) => body.each_expression(&mut visit),
            Self::Blocks(bodies) => bodies.iter().for_each(|body| body.each_expression(&mut visit)),
            Self::Among(bodies, name) => bodies
                .iter()
                .for_each(|body| Self::Body(body).member(name).each_written(&mut visit)),
            Self::State | Self::Absent | Self::Hidden => {}
        }
    }

    /// With `dyn`, the recursion does not make a new type of closure at each level.
    fn each_written(self, visit: &mut dyn FnMut(&'p Expression<'a>)) {
        self.each_expression(visit);
    }
}

/// Whether a written block could have given a planned one: its constants are there, and all that it
/// writes is.
fn fits(body: &Body<'_>, block: Value<'_>) -> bool {
    body.0.iter().all(|(name, written)| match (written, block.member(name)) {
        (Written::Blocks(_), planned) => !planned.is_blank(),
        (Written::Expression(Expression { constant: Some(constant), .. }), planned) => constant
            .as_text()
            .zip(planned.as_text())
            .is_none_or(|(one, other)| one.eq_ignore_ascii_case(other)),
        (Written::Expression(_), _) => true,
    })
}
