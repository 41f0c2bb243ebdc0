//! The whole conversion: read the input, resolve it, map it, link it, and finish it.
//!
//! Data goes through once, in that order. Only `portable` goes round, from resolving to linking.

mod finish;
mod job;
#[cfg(test)]
mod made_up;
mod portable;

use serde::Serialize;
use utoipa::ToSchema;

use self::job::{Job, Linked};
use crate::budget::{Budget, Cancel};
use crate::passes::cautions;
use crate::report::{Error, Report, Support};
use crate::request::{Input, Limits, Mode, Options};
use crate::source::Source;
use crate::value::Arena;
use crate::{catalog, place, plan, previous, resolve, saved_plan};

/// Every recursion has a limit, and this is room for the deepest. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// The arena starts at three times the size of the plan, and seldom has to grow. A larger plan may be
/// mostly padding.
const MOST_RESERVED_BYTES: usize = 32 << 20;

/// Converts a plan. It does no I/O, and the same request gives the same bytes.
///
/// # Errors
/// Input that is no plan or passes a limit, options that cannot be met, and cancellation.
pub fn convert(
    input: &Input<'_>,
    options: &Options,
    limits: &Limits,
    cancel: &Cancel,
) -> Result<Conversion, Error> {
    options.validate()?;
    let budget = Budget::new(cancel, limits.max_memory_bytes);
    let outcome = stacker::grow(STACK_BYTES, || run_stages(input, options, limits, &budget));
    // A stage may have taken a stop for a file that does not parse, or a value that is not known.
    budget.so_far()?;
    outcome
}

fn run_stages(
    input: &Input<'_>,
    options: &Options,
    limits: &Limits,
    budget: &Budget,
) -> Result<Conversion, Error> {
    let (shown, mut input) = (&mut Vec::new(), *input);
    if saved_plan::is_one(input.plan) {
        *shown = saved_plan::to_json(input.plan, limits, budget)?;
        (input.plan, input.tfplan) = (shown, Some(input.plan));
    }
    let capacity = input.plan.len().saturating_mul(3).min(MOST_RESERVED_BYTES);
    let arena = Arena::new(capacity, limits.max_value_bytes, limits.max_json_depth, budget);
    let mut plan = plan::read(&arena, input.plan)?;
    if options.mode == Mode::Import {
        plan.rewind();
    }
    budget.check()?;
    let source = Source::read(&arena, &input, &plan, options.root.as_deref(), limits)?;
    // State lacks the variables that the source reads, and an import keeps some values from
    // before the plan.
    let sees_keys = source.as_ref().is_some_and(|it| it.warnings.is_empty())
        && !plan.configs.is_empty()
        && !plan.is_rewound;
    let secrets = resolve::mark_secrets(&arena, &mut plan, sees_keys, budget)?;
    plan.locations = place::locate(&arena, &plan, source.as_ref(), options, limits, budget);
    plan.warnings.extend(cautions::absent_block(&plan, source.as_ref()));
    let read_previous = |bytes| previous::read(&arena, bytes, options, limits);
    let previous = input.previous.map(read_previous).transpose()?;
    let job = Job {
        arena: &arena,
        plan: &plan,
        source: source.as_ref(),
        secrets,
        overrides: input.overrides,
        previous: previous.as_ref(),
        options,
        limits,
        budget,
    };
    let Linked { model, drafts, stack } =
        if options.portable { portable::convert(&job)? } else { job.plain()? };
    finish::finish(model, job.source, drafts, stack, limits)
}

/// A finished conversion.
#[derive(Clone)]
#[non_exhaustive]
pub struct Conversion {
    /// The answer, in the form that [`Options::output`] asks for.
    pub body: Vec<u8>,
    /// The media type of `body`.
    pub content_type: &'static str,
    /// The report, whichever form the body has.
    pub report: Report,
}

/// A Terraform type that the catalog knows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[non_exhaustive]
pub struct ResourceType {
    /// The Terraform type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// How it is converted.
    pub support: Support,
    /// What it becomes, or goes into.
    pub cloudformation_types: Vec<String>,
}

/// Every Terraform type that the catalog knows, by name.
#[must_use]
pub fn resource_types() -> Vec<ResourceType> {
    let describe = |name: &str| {
        let entry = catalog::entry(name)?;
        let cloudformation_types =
            entry.cloudformation_types().into_iter().map(str::to_owned).collect();
        Some(ResourceType {
            type_name: name.to_owned(),
            support: entry.support(),
            cloudformation_types,
        })
    };
    catalog::type_names().into_iter().filter_map(describe).collect()
}
