//! The names of nested stacks under `split=always`. Each depends on an address alone, because a
//! resource that goes to another stack is replaced.

use crate::address::Address;

/// The nested stack of the root module's own resources.
pub(crate) const MAIN_STACK: &str = "Main";

/// The nested stack for an address, which is named after the root module's call that holds it.
pub(crate) fn nested_stack_of(address: &Address<'_>, logical_id_of: &dyn Fn(&str) -> String) -> String {
    let Some(call) = address.module.first() else { return MAIN_STACK.to_owned() };
    logical_id_of(&Address { module: vec![call.clone()], resource: None }.to_string())
}
