//! Where a line is read: a block of the provider's schema, and an object of CloudFormation's.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::catalog::expression::PathStep;
use crate::catalog::rule::{Instruction, Line, Mark, flattened};
use crate::schema::cloudformation::{Object, ResourceType, Shape};
use crate::schema::provider::{Attribute, Block};

pub(super) struct SchemaScope<'s> {
    pub(super) path: String,
    /// `None` inside a loop, or a block that only old providers have.
    pub(super) schema: Option<&'static Block>,
    pub(super) is_legacy: bool,
    pub(super) legacy: Vec<&'static str>,
    pub(super) decided: RefCell<BTreeSet<&'static str>>,
    pub(super) outer: Option<&'s SchemaScope<'s>>,
}

#[derive(Clone, Copy)]
pub(super) enum SchemaTarget {
    Nowhere,
    Object(&'static Object),
    Shape(&'static Shape),
    Free,
}

#[derive(Clone, Copy)]
pub(super) struct SchemaCursor {
    pub(super) target: SchemaTarget,
    pub(super) resource: Option<&'static ResourceType>,
}

impl SchemaTarget {
    pub(super) fn of(shape: &'static Shape) -> Self {
        match shape {
            Shape::Object(object) => Self::Object(object.get()),
            Shape::Json { .. } | Shape::Any => Self::Free,
            _ => Self::Shape(shape),
        }
    }

    pub(super) fn item(self) -> Self {
        if let Self::Shape(Shape::List(list)) = self { Self::of(&list.item) } else { self }
    }

    pub(super) fn step(self, step: &PathStep) -> Option<Self> {
        match (step, self) {
            (_, Self::Free) => Some(self),
            (PathStep::Property(_) | PathStep::Entry(_), Self::Shape(Shape::List(_))) => {
                self.item().step(step)
            }
            (PathStep::Property(name), Self::Object(object)) => {
                Some(Self::of(&object.get(name)?.shape))
            }
            (PathStep::Entry(_), Self::Object(_)) => Some(Self::Free),
            (PathStep::Property(_) | PathStep::Entry(_), Self::Shape(Shape::Map(member))) => {
                Some(Self::of(member))
            }
            (PathStep::ItemWith { property, .. }, Self::Shape(Shape::List(_))) => {
                self.item().step(&PathStep::Property(property)).map(|_| self.item())
            }
            (PathStep::NewItem | PathStep::Item(_), Self::Shape(Shape::List(_))) => {
                Some(self.item())
            }
            _ => None,
        }
    }
}

impl<'s> SchemaScope<'s> {
    pub(super) fn new(
        path: String,
        schema: Option<&'static Block>,
        lines: &'static [Line],
        outer: Option<&'s SchemaScope<'s>>,
    ) -> Self {
        let legacy = flattened(lines).flat_map(|line| match &line.instruction {
            Instruction::Mark { mark: Mark::Legacy, arguments } => arguments.clone(),
            _ => Vec::new(),
        });
        Self {
            path,
            schema,
            is_legacy: false,
            legacy: legacy.collect(),
            decided: RefCell::default(),
            outer,
        }
    }

    /// The scope that has the name, and its attribute unless it is a loop's or an old provider's.
    pub(super) fn find(
        &self,
        outward: usize,
        name: &'static str,
    ) -> Option<(&SchemaScope<'s>, Option<&'static Attribute>)> {
        std::iter::successors(Some(self), |scope| scope.outer).skip(outward).find_map(|scope| {
            let attribute = scope.schema.and_then(|schema| schema.get(name));
            let is_loops = scope.schema.is_none() && matches!(name, "item" | "key");
            let is_legacy = scope.is_legacy || scope.legacy.contains(&name);
            if attribute.is_some() || is_loops || is_legacy {
                Some((scope, attribute))
            } else {
                None
            }
        })
    }
}

pub(super) fn body(attribute: &Attribute) -> Option<&'static Block> {
    Some(attribute.nested()?.body())
}
