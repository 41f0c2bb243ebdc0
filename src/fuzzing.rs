//! What the targets in `fuzz/` cannot reach through `convert` alone. No other build has this
//! module.

use crate::address::{Address, Reference};

/// Asserts that an address prints as text that parses back to it.
pub fn address(text: &str) {
    let Some(address) = Address::parse(text) else { return };
    let printed = address.to_string();
    assert_eq!(Address::parse(&printed).as_ref(), Some(&address));
    assert!(
        address.contains(&address)
            && address.without_keys().without_keys() == address.without_keys()
    );
}

/// Asserts that a reference with one more attribute is a longer form of the same.
pub fn reference(text: &str) {
    let Some(reference) = Reference::parse(text) else { return };
    let longer = format!("{text}.more");
    if let Some(longer) = Reference::parse(&longer).filter(|it| it.subject == reference.subject) {
        assert!(reference.shortens(&longer) && !longer.shortens(&reference));
    }
}
