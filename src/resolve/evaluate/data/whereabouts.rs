//! Whether a look-up of the account, region, partition or zones speaks of the stack's, or of another.

use crate::plan::Plan;
use crate::value::{Context, InstanceId, Value};

/// Whether the look-up's provider is where the stack is, as far as `context` goes.
pub(super) fn is_of_stack(plan: &Plan<'_>, id: InstanceId, context: Context) -> bool {
    let (own, stack) = (plan.locations.of(id), plan.locations.stack);
    match context {
        Context::AccountId => own.account == stack.account,
        Context::Region => own.region == stack.region,
        Context::Partition | Context::DnsSuffix => own.shares_partition_with(stack),
        // Each account has its own names for a region's zones.
        Context::Zones => own == stack,
    }
}

/// Whether a look-up that is of the stack would still be, if the stack were deployed in another region.
pub(super) fn follows_stack(plan: &Plan<'_>, id: InstanceId, context: Context) -> bool {
    !matches!(context, Context::Region | Context::Zones) || plan.locations.moves_with_stack(plan, id)
}

/// What a deferred look-up through another provider will find, if that provider's block tells.
pub(super) fn foretold<'a>(plan: &Plan<'a>, id: InstanceId, context: Context) -> Option<Value<'a>> {
    let location = plan.locations.of(id);
    let name = match context {
        Context::AccountId => location.account.name(),
        Context::Region => location.region.name(),
        Context::Partition | Context::DnsSuffix | Context::Zones => None,
    };
    name.map(Value::String)
}
