//! Finds an argument of one block that the source writes otherwise than the plan's `configuration`
//! says.

use rustc_hash::FxHashSet;

use crate::address::{Mode, Reference};
use crate::plan::{self, Expression, ModuleConfig, Written};
use crate::schema::provider;
use crate::source::hcl::{Block, Body, Expr, Node, Position};
use crate::source::mismatch::expressions::{Detail, is_other_default};
use crate::source::references::{self, References};
use crate::source::{Declaration, Name};
use crate::value::Value;

/// What is addressed to Terraform itself, and so is not among a block's `expressions`.
const RESOURCE_META: [&str; 7] =
    ["count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"];
const CALL_META: [&str; 7] =
    ["count", "for_each", "providers", "depends_on", "lifecycle", "source", "version"];

type KnownSchema = Option<&'static provider::Block>;

impl Detail {
    pub(super) fn other_argument<'a>(
        self,
        config: &ModuleConfig<'a>,
        block: &Declaration<'a>,
    ) -> Option<(&'a str, Position)> {
        let body = block.body;
        let place = |name: &'a str| (name, body.argument(name).map_or(block.at, |expr| expr.at));
        let (planned, repetition, depends_on, schema, meta) = match block.name {
            Name::Resource(resource) => {
                let it = config.resources.get(&resource)?;
                let schema = match resource.mode {
                    Mode::Managed => provider::resource(resource.type_name),
                    Mode::Data => provider::data_source(resource.type_name),
                    Mode::Ephemeral => return None,
                };
                (&it.body, &it.repetition, &it.depends_on, schema, &RESOURCE_META)
            }
            Name::Call(name) => {
                let it = config.calls.get(name)?;
                (&it.body, &it.repetition, &it.depends_on, None, &CALL_META)
            }
            Name::Output(name) => {
                let (planned, written) = (config.outputs.get(name)?, body.argument("value")?);
                if planned.sensitive && body.argument("sensitive").is_none() {
                    return Some(place("sensitive"));
                }
                return if self.contradicts(&planned.expression, written) {
                    Some(place("value"))
                } else {
                    None
                };
            }
            Name::Variable(name) => return other_setting(config.variable(name), body).map(place),
            Name::Local(_) | Name::Provider(..) => return None,
        };
        let repeats_by = if body.argument("count").is_some() { "count" } else { "for_each" };
        if self.is_other_repetition(repetition.as_ref(), body.argument(repeats_by)) {
            return Some(place(repeats_by));
        }
        if lacks_a_dependency(depends_on, body.argument("depends_on")) {
            return Some(place("depends_on"));
        }
        self.other_in_body(planned, body, schema, meta, block.at)
    }

    /// The plan leaves out one that has neither a constant nor a reference.
    fn is_other_repetition<'a>(
        self,
        planned: Option<&Expression<'a>>,
        written: Option<&Expr<'a>>,
    ) -> bool {
        match written {
            Some(written) => self.contradicts(planned.unwrap_or(&Expression::default()), written),
            None => planned.is_some(),
        }
    }

    /// Recursion is bounded by the limit `max-hcl-depth`.
    fn other_in_body<'a>(
        self,
        planned: &plan::Body<'a>,
        written: Body<'a>,
        schema: KnownSchema,
        meta: &[&str],
        at: Position,
    ) -> Option<(&'a str, Position)> {
        let attribute = |name| schema.and_then(|schema| schema.get(name));
        let nested = |name| attribute(name)?.nested();
        let mut seen = FxHashSet::default();

        for argument @ (name, expr) in
            written.arguments.iter().filter(|(name, _)| !meta.contains(name))
        {
            seen.insert(*name);
            let alone = Body { arguments: std::slice::from_ref(argument), blocks: &[] };
            let is_other = match planned.get(name) {
                Some(Written::Expression(it)) if nested(name).is_none() => {
                    self.contradicts(it, expr)
                }
                // The JSON syntax writes blocks as arguments.
                Some(it) => self.is_other_pool(it, &[alone], false),
                None => nested(name).is_none() && !references::of_expression(expr).is_empty(),
            };
            if is_other {
                return Some((name, expr.at));
            }
        }

        let mut blocks: Vec<_> =
            written.blocks.iter().filter(|it| !meta.contains(&it.name)).collect();
        blocks.sort_by_key(|block| block.generates());
        for kind in blocks.chunk_by(|one, other| one.generates() == other.generates()) {
            let (name, first_at) = kind.first().map(|first| (first.generates(), first.at))?;
            seen.insert(name);
            // The plan leaves out dynamic blocks.
            let fixed: Vec<_> = kind.iter().filter(|block| block.name == name).collect();
            let is_other = match planned.get(name) {
                _ if fixed.iter().any(|block| !block.labels.is_empty()) => false,
                Some(Written::Blocks(bodies)) if bodies.len() == fixed.len() => {
                    let schema = nested(name).map(provider::Nested::body);
                    let mut pairs = bodies.iter().zip(&fixed);
                    let found = pairs.find_map(|(body, it)| {
                        self.other_in_body(body, it.body, schema, &[], it.at)
                    });
                    if found.is_some() {
                        return found;
                    }
                    false
                }
                Some(Written::Blocks(_)) => true,
                Some(pooled) => {
                    let bodies: Vec<_> = kind
                        .iter()
                        .map(|it| Body { arguments: &[], blocks: std::slice::from_ref(*it) })
                        .collect();
                    self.is_other_pool(pooled, &bodies, kind.iter().any(|it| has_dynamic_block(it)))
                }
                // Old plans leave out an attribute that is written as blocks.
                None => {
                    !fixed.is_empty()
                        && nested(name).is_some_and(|it| it.is_block)
                        && self == Detail::Attributes
                }
            };
            if is_other {
                return Some((name, first_at));
            }
        }
        planned
            .0
            .iter()
            .find(|(name, _)| !seen.contains(name) && !meta.contains(name))
            .map(|(name, _)| (*name, at))
    }

    fn is_other_pool<'a>(
        self,
        planned: &Written<'a>,
        written: &[Body<'a>],
        has_dynamic: bool,
    ) -> bool {
        let mut listed = Vec::new();
        match planned {
            Written::Expression(expression) => listed.extend(&expression.references),
            Written::Blocks(bodies) => {
                bodies
                    .iter()
                    .for_each(|body| body.each_expression(&mut |it| listed.extend(&it.references)));
            }
        }
        let mut references = References::default();
        written.iter().for_each(|body| references.add_body(*body));
        self.contradicts_pool(&listed, &references.found, has_dynamic)
    }
}

/// Recursion is bounded by the limit `max-hcl-depth`.
fn has_dynamic_block(block: &Block<'_>) -> bool {
    block.name == "dynamic" || block.body.blocks.iter().any(has_dynamic_block)
}

/// What a `variable` block sets otherwise than the plan's declaration of it.
fn other_setting<'a>(planned: Value<'a>, written: Body<'a>) -> Option<&'static str> {
    if planned.member("sensitive") == Value::Bool(true) && written.argument("sensitive").is_none() {
        Some("sensitive")
    } else if is_other_default(planned.member("default"), written.literal("default")) {
        Some("default")
    } else {
        None
    }
}

fn lacks_a_dependency<'a>(planned: &[Reference<'a>], written: Option<&Expr<'a>>) -> bool {
    let Some(written) = written else { return !planned.is_empty() };
    // Old configurations put these references in quotes.
    let is_quoted = |it: &Expr<'a>| matches!(it.node, Node::Literal(_));
    if is_quoted(written) || written.items().iter().any(is_quoted) {
        return false;
    }
    let subjects: FxHashSet<_> =
        references::of_expression(written).iter().map(|it| it.subject).collect();
    planned.iter().any(|it| !subjects.contains(&it.subject))
}
