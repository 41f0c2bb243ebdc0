//! The plan's `relevant_attributes`: what its changes read, also through the locals that it does
//! not list.

use crate::address::{Address, Resource};
use crate::plan::Plan;

/// Each as a position in `Plan::configs`, a block of that module, and a top-level attribute if
/// one is named.
pub(crate) fn relevant_attributes<'a>(
    plan: &Plan<'a>,
) -> impl Iterator<Item = (usize, Resource<'a>, Option<&'a str>)> {
    plan.relevant.iter().filter_map(|&(address, attribute)| {
        let address = Address::parse(address)?;
        let mut config = 0;
        for call in &address.module {
            config = plan.configs.get(config)?.calls.get(call.name)?.module;
        }

        Some((config, address.resource?.0, attribute))
    })
}
