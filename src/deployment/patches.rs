//! The caller's `$patch` and `$template` entries, as written.

use std::collections::{BTreeMap, BTreeSet};

use crate::address::{Address, Key};
use crate::value::Value;

/// The key of `overrides` that patches the template. It stands in for the address of what it adds.
pub(crate) const TEMPLATE_KEY: &str = "$template";
pub(crate) const PATCH_KEY: &str = "$patch";

#[derive(Clone, Default)]
pub(crate) struct Patches<'a> {
    /// In the order in which they apply: a block's before its instance's.
    pub(crate) of_addresses: Vec<AddressPatch<'a>>,
    pub(crate) of_template: Option<Value<'a>>,
    /// Positions in `of_addresses`, by the address with no keys, and then by its last key.
    by_block: BTreeMap<Address<'a>, BTreeMap<Option<Key<'a>>, Vec<usize>>>,
}

#[derive(Clone)]
pub(crate) struct AddressPatch<'a> {
    /// As the caller wrote it.
    pub(crate) key: &'a str,
    /// `None` unless it is that of a resource's block or instance.
    pub(crate) address: Option<Address<'a>>,
    pub(crate) patch: Value<'a>,
}

impl<'a> Patches<'a> {
    pub(crate) fn new(written: &[(&'a str, Value<'a>)], of_template: Option<Value<'a>>) -> Self {
        let mut of_addresses = Vec::new();
        for &(key, patch) in written {
            let address = Address::parse(key).filter(|it| it.resource.is_some());
            of_addresses.push(AddressPatch { key, address, patch });
        }
        of_addresses.sort_by_key(|it| (it.address.as_ref().map(|it| keys(it).count()), it.key));
        let mut by_block = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (position, patch) in of_addresses.iter().enumerate() {
            if let Some(address) = &patch.address {
                let by_key = by_block.entry(address.without_keys()).or_default();
                by_key.entry(keys(address).last().cloned()).or_default().push(position);
            }
        }
        Self { of_addresses, of_template, by_block }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.of_addresses.is_empty() && self.of_template.is_none()
    }

    /// The positions of those that apply to an instance, in order.
    pub(crate) fn reaching(&self, instance: &Address<'a>) -> Vec<usize> {
        let Some(by_key) = self.by_block.get(&instance.without_keys()) else { return Vec::new() };
        let wanted = keys(instance).cloned().map(Some).chain([None]);
        let candidates: BTreeSet<_> = wanted.filter_map(|key| by_key.get(&key)).flatten().collect();
        let holds = |position: &usize| {
            self.of_addresses[*position].address.as_ref().is_some_and(|it| it.contains(instance))
        };
        candidates.into_iter().copied().filter(holds).collect()
    }

    /// The members of one section of `$template`.
    pub(crate) fn section(&self, name: &str) -> &'a [(&'a str, Value<'a>)] {
        self.of_template.map_or(&[], |patch| patch.member(name).entries())
    }
}

fn keys<'k, 'a>(address: &'k Address<'a>) -> impl Iterator<Item = &'k Key<'a>> {
    let own = address.resource.iter().filter_map(|(_, key)| key.as_ref());
    address.module.iter().filter_map(|call| call.key.as_ref()).chain(own)
}
