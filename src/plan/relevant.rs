//! The plan's `relevant_attributes`: what its changes read, also through the locals that it does
//! not list.

use crate::address::{Address, Resource};
use crate::plan::Plan;

impl<'a> Plan<'a> {
    /// Each as a position in `Plan::configs`, a block of that module, and a top-level attribute if
    /// one is named.
    pub(crate) fn relevant_attributes(&self) -> impl Iterator<Item = (usize, Resource<'a>, Option<&'a str>)> {
        self.relevant.items().iter().filter_map(|entry| {
            let address = Address::parse(entry.member("resource").as_str()?)?;
            let mut config = 0;
            for call in &address.module {
                config = self.configs.get(config)?.calls.get(call.name)?.module;
            }
            let attribute = entry.member("attribute").items().first().and_then(|step| step.as_str());
            Some((config, address.resource?.0, attribute))
        })
    }
}
