//! Which instances are in the stack's account and region.

use crate::address::Address;
use crate::budget::Budget;
use crate::plan::{Identity, Location, Locations, Plan, StackChoice};
use crate::report::SkipReason;
use crate::request::{Limits, Options};
use crate::source::Source;
use crate::value::Arena;
use crate::{catalog, resolve};

/// Chooses the stack's account and region, and finds those of each instance.
pub(crate) fn locate<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    source: Option<&Source<'a>>,
    options: &Options,
    limits: &Limits,
    budget: &Budget,
) -> Locations<'a> {
    let evaluated =
        source.map(|source| resolve::evaluate_providers(arena, plan, source, limits, budget));
    let targets: Vec<_> = options.target.iter().filter_map(|text| Address::parse(text)).collect();
    let is_target = |id| targets.iter().any(|target| target.contains(&plan.address(id)));
    let choice = StackChoice {
        region: options.region.as_deref().map(|region| arena.str(region)),
        first_target: plan
            .managed()
            .find(|(id, it)| it.is_aws() && is_target(*id))
            .map(|(id, _)| id),
        has_other_region_argument: &|type_name| {
            catalog::entry(type_name).is_some_and(|it| it.carries_region)
        },
    };
    Locations::new(arena, plan, &evaluated.unwrap_or_default(), &choice)
}

/// The stack's region, if the plan or the caller says.
pub(crate) fn stack_region<'a>(
    arena: &'a Arena,
    plan: &Plan<'a>,
    options: &Options,
) -> Option<&'a str> {
    let asked_for = || Some(arena.str(options.region.as_deref()?));
    plan.locations.stack.region.name().or_else(asked_for)
}

/// Why a location is not the stack's, if it is not.
pub(crate) fn misplaced(plan: &Plan<'_>, own: Location<'_>) -> Option<(SkipReason, String)> {
    let stack = plan.locations.stack;
    if own.account != stack.account {
        let detail = other_account(own.account, stack.account);
        return Some((SkipReason::OtherAccount, detail.to_owned()));
    }
    if own.region == stack.region {
        return None;
    }
    let detail = match own.region.name() {
        Some(region) => {
            format!(
                "It is in {region}, and a stack has one region. Ask again with `stacks=all`, or for that \
                 region alone with `region={region}`."
            )
        }
        None => "The plan does not show that it is in the stack's region. If its provider's \
                 `region` is an expression, also send the saved plan. Or ask again with \
                 `stacks=all`."
            .to_owned(),
    };
    Some((SkipReason::OtherRegion, detail))
}

fn other_account(own: Identity<'_>, stack: Identity<'_>) -> &'static str {
    if own.name().is_some() && stack.name().is_some() {
        "It is in another account than the stack. Ask again with `stacks=all`, or convert it by \
         itself with `target`."
    } else {
        "Its provider has other credentials than the stack's, and the plan does not show that they \
         are of the same account. Ask again with `stacks=all`; or, if they are, read \
         `aws_caller_identity` through both providers and plan again."
    }
}
