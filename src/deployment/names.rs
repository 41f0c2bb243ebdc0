//! Logical IDs, and the names of parameters, outputs and nested stacks. Each depends on an address
//! alone, because a name that changes replaces a live resource. Nothing here may ever change its
//! result.

use sha2::{Digest, Sha256};

use crate::address::Address;
use crate::provider::type_names;
use crate::report::{Error, ErrorCode};
use crate::request::LogicalIds;

/// This leaves room, within 255 characters, for a hash and for the suffix of a second resource.
const READABLE_LENGTH: usize = 160;

const HASH_LENGTH: usize = 8;

/// The name of a resource, or of a parameter that stands for an attribute.
pub(crate) fn of_address(address: &str, style: LogicalIds) -> String {
    let mut name = String::with_capacity(address.len() + HASH_LENGTH);
    for part in address.split('.').filter(|part| !matches!(*part, "module" | "data")) {
        push_words(&mut name, type_names::without_provider(part));
    }
    name.truncate(READABLE_LENGTH);
    if style == LogicalIds::Hashed || name.is_empty() {
        name += &hash(address);
    }
    name
}

/// The name of a root variable or output. Plain snake case needs no hash, since no other name gives
/// the same.
pub(crate) fn of_identifier(identifier: &str) -> String {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
    };
    let mut name = String::new();
    push_words(&mut name, identifier);
    if !identifier.split('_').all(is_word)
        || name.len() > READABLE_LENGTH
        || identifier == "asset_bucket"
    {
        name.truncate(READABLE_LENGTH);
        name += &hash(identifier);
    }
    name
}

pub(crate) fn push_words(name: &mut String, text: &str) {
    let mut starts_word = true;
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() {
            name.push(char::from(if starts_word { byte.to_ascii_uppercase() } else { byte }));
        }
        starts_word = !byte.is_ascii_alphanumeric();
    }
}

pub(crate) fn hash(text: &str) -> String {
    hex::encode_upper(Sha256::digest(text).get(..HASH_LENGTH / 2).unwrap_or_default())
}

/// The nested stack of the root module's own resources.
pub(crate) const MAIN_STACK: &str = "Main";

/// The nested stack for an address, which is named after the root module's call that holds it.
pub(crate) fn of_nested_stack(address: &Address<'_>, style: LogicalIds) -> String {
    let Some(call) = address.module.first() else { return MAIN_STACK.to_owned() };
    of_address(&Address { module: vec![call.clone()], resource: None }.to_string(), style)
}

pub(crate) fn collision(name: &str, one: &str, other: &str) -> Error {
    let detail = format!(
        "{one} and {other} would both be named {name}. Use `logical_ids=hashed`, or give one a \
         `$logical_id` in `overrides`."
    );
    Error::new(ErrorCode::LogicalIdCollision, detail)
}
