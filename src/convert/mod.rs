//! The conversion: choose rules, settle what can be declared, order it, and assemble the answer.

#[cfg(test)]
mod made_up;

use serde::Serialize;
use utoipa::ToSchema;

use crate::emit::answer;
use crate::link;
use crate::link::Stack;
use crate::map::model::Model;
use crate::map::overrides::Overrides;
use crate::map::settle::Drafts;
use crate::map::{import, names, placement, portable, prepare, select, settle};
use crate::passes::cautions;
use crate::plan::Plan;
use crate::report::{Error, Report, Support};
use crate::request::{Cancel, Input, Limits, Mode, Options, Secrets};
use crate::resolve::{KnownSecrets, Pins};
use crate::source::Source;
use crate::value::Arena;
use crate::{catalog, resolve};

/// Every recursion has a limit, and this is room for the deepest. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// The arena starts at twice the size of the plan, and seldom has to grow. A larger plan may be mostly padding.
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
    stacker::grow(STACK_BYTES, || {
        let capacity = input.plan.len().saturating_mul(2).min(MOST_RESERVED_BYTES);
        let arena = Arena::new(capacity, limits.max_value_bytes, limits.max_json_depth);
        let mut plan = Plan::read(&arena, input.plan)?;
        if options.mode == Mode::Import {
            plan.rewind();
        }
        cancel.check()?;
        let source = Source::read(&arena, input, &plan, limits)?;
        // State lacks the variables that the source reads, and an import keeps some values from before the plan.
        let sees_keys = source.as_ref().is_some_and(|it| it.warnings.is_empty())
            && !plan.configs.is_empty()
            && !plan.is_rewound;
        let secrets = resolve::mark_secrets(&arena, &mut plan, sees_keys, cancel)?;
        plan.locations = placement::locate(&arena, &plan, source.as_ref(), options, limits, cancel);
        plan.warnings.extend(cautions::absent_block(&plan, source.as_ref()));
        let job = Job {
            arena: &arena,
            plan: &plan,
            source: source.as_ref(),
            secrets,
            overrides: input.overrides,
            options,
            limits,
            cancel,
        };
        let (cx, drafts, stack) = if options.portable { portable::convert(&job)? } else { job.plain()? };
        answer::answer(&cx, job.source, drafts, stack)
    })
}

/// The input of a conversion, once it is read.
pub(crate) struct Job<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    pub(crate) source: Option<&'p Source<'a>>,
    secrets: KnownSecrets<'a>,
    overrides: Option<&'a [u8]>,
    options: &'p Options,
    limits: &'p Limits,
    cancel: &'p Cancel,
}

pub(crate) type Built<'a, 'p> = (Model<'a, 'p>, Drafts<'a>, Stack<'a>);

impl<'a, 'p> Job<'a, 'p> {
    /// Converts with every variable at its planned value.
    pub(crate) fn plain(&self) -> Result<Built<'a, 'p>, Error> {
        let mut cx = self.context(None)?;
        let drafts = settled(&mut cx)?;
        let stack = link::assemble(&cx, &drafts)?;
        Ok((cx, drafts, stack))
    }

    /// Resolves the plan. Given `pins`, the variables that are not among them are left open.
    pub(crate) fn context(&self, pins: Option<&Pins<'a>>) -> Result<Model<'a, 'p>, Error> {
        let overrides = Overrides::read(self.arena, self.overrides)?;
        let resolution =
            resolve::resolve(self.arena, self.plan, self.source, pins, self.limits, self.cancel)?;
        let mut secrets = self.secrets.clone();
        resolution.secret_keys.iter().for_each(|key| secrets.add_key(key));
        if self.options.secrets == Secrets::Inline {
            secrets = KnownSecrets::default();
        }
        let mut cx =
            Model::new(self.arena, self.plan, self.options, self.cancel, resolution, overrides, secrets);
        cx.files = self.source.and_then(|source| source.files.as_ref());
        cx.warnings.extend(self.source.iter().flat_map(|source| source.warnings.iter().cloned()));
        Ok(cx)
    }
}

pub(crate) fn settled<'a>(cx: &mut Model<'a, '_>) -> Result<Drafts<'a>, Error> {
    import::carry_generated(cx);
    prepare::prepare(cx);
    placement::place(cx);
    select::select(cx)?;
    placement::narrow(cx);
    import::hold_back(cx);
    names::name(cx)?;
    settle::settle(cx)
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
        let cloudformation_types = entry.cloudformation_types().into_iter().map(str::to_owned).collect();
        Some(ResourceType { type_name: name.to_owned(), support: entry.support(), cloudformation_types })
    };
    catalog::type_names().into_iter().filter_map(describe).collect()
}
