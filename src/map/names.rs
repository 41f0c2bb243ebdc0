//! Logical IDs, and the names of parameters and outputs. Each depends on an address alone, because a
//! logical ID that changes replaces a live resource. Nothing here may ever change its result.

use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use crate::catalog::rule::Lines;
use crate::map::content_hash::content_hash;
use crate::map::model::Model;
use crate::map::spelling::Speller;
use crate::map::view::View;
use crate::report::{Error, ErrorCode};
use crate::request::LogicalIds;
use crate::value::{InstanceId, Value};

/// This leaves room, within 255 characters, for a hash and for the suffix of a second resource.
const READABLE_LENGTH: usize = 160;

const HASH_LENGTH: usize = 8;

pub(crate) fn name(cx: &mut Model<'_, '_>) -> Result<(), Error> {
    let plan = cx.plan;
    for (id, instance) in plan.managed() {
        if !cx.is_live(id) {
            continue;
        }
        let name = if let Some(pinned) = cx.overrides.logical_id(instance.address) {
            pinned
        } else {
            let mut name = base_name(cx, id);
            if cx[id].rule.is_some_and(|(_, rule)| is_hashed(&rule.lines)) {
                name += &cx.read(|view| content_hash(view, id));
            }
            cx.arena.str(&name)
        };
        cx[id].logical_id = name;
        if let Some(other) = cx.owners.insert(name, id)
            && cx[id].parents.is_empty()
            && cx[other].parents.is_empty()
        {
            return Err(collision(name, plan[other].address, instance.address));
        }
    }
    Ok(())
}

pub(crate) fn collision(name: &str, one: &str, other: &str) -> Error {
    let detail = format!(
        "{one} and {other} would both be named {name}. Use `logical_ids=hashed`, or give one a `$logical_id` in `overrides`."
    );
    Error::new(ErrorCode::LogicalIdCollision, detail)
}

fn base_name(cx: &Model<'_, '_>, id: InstanceId) -> String {
    let address = cx.plan[id].address;
    // Versions of Terraform escape keys differently, and that must not change the name.
    if address.contains(['\\', '$', '%']) {
        of_address(cx, &cx.plan.address(id).to_string())
    } else {
        of_address(cx, address)
    }
}

/// The name of a resource, or of a parameter that stands for an attribute.
pub(crate) fn of_address(cx: &Model<'_, '_>, address: &str) -> String {
    let mut name = String::with_capacity(address.len() + HASH_LENGTH);
    for part in address.split('.').filter(|part| !matches!(*part, "module" | "data")) {
        push_words(
            &mut name,
            part.strip_prefix("aws_").or_else(|| part.strip_prefix("awscc_")).unwrap_or(part),
        );
    }
    name.truncate(READABLE_LENGTH);
    if cx.options.logical_ids == LogicalIds::Hashed || name.is_empty() {
        name += &hash(address);
    }
    name
}

/// The name of a root variable or output. Plain snake case needs no hash, since no other name gives the same.
pub(crate) fn of_identifier(identifier: &str) -> String {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
    };
    let mut name = String::new();
    push_words(&mut name, identifier);
    if !identifier.split('_').all(is_word) || name.len() > READABLE_LENGTH || identifier == "asset_bucket" {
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

pub(crate) fn is_hashed(lines: &'static Lines) -> bool {
    lines.index().is_hashed
}

/// Text that is the same for equal values and no others, whether or not the plan is applied. It holds no secret.
pub(crate) fn fingerprint<'a>(cx: &View<'a, '_>, value: Value<'a>) -> String {
    Speller { address_of: &|id| cx.plan[id].address }.distinct(cx.with_planned_inputs(value))
}

/// The texts whose hashes name the parts that one line of a rule makes, such as a group's rules.
#[derive(Default)]
pub(crate) struct PartKeys(FxHashSet<String>);

impl PartKeys {
    /// The short spelling, which deployed parts are named after, unless an earlier part has it.
    pub(crate) fn next<'a>(&mut self, cx: &View<'a, '_>, values: &[Option<Value<'a>>]) -> String {
        let speller = Speller { address_of: &|id| cx.plan[id].address };
        let mut key = String::new();
        for value in values {
            if let Some(value) = value {
                speller.short(cx.with_planned_inputs(*value), &mut key);
            }
            key.push('|');
        }
        if !self.0.insert(key.clone()) {
            values.iter().flatten().for_each(|value| speller.full(cx.with_planned_inputs(*value), &mut key));
        }
        key
    }
}
