//! The record that a root template keeps in its `Metadata`, so that the deployed template is enough
//! for the next conversion. `docs/template.md` has the format.
//!
//! Users keep these, so every later release must read each format that was ever written.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::address::Address;
use crate::template::Node;
use crate::value::{Arena, Value};

pub(crate) const KEY: &str = "tf2cfn";

const FORMAT: &str = "1";

/// Addresses are as [`Address`] prints them.
#[derive(Default)]
pub(crate) struct Record<'a> {
    /// Absent from a portable template.
    pub(crate) region: Option<&'a str>,
    /// The key of this stack, if there are several.
    pub(crate) stack: Option<&'a str>,
    /// The keys of all of them.
    pub(crate) stacks: Vec<&'a str>,
    /// The parameters that take an earlier stack's output.
    pub(crate) inputs: Vec<&'a str>,
    /// Each mapped instance, and the logical ID of its first resource.
    pub(crate) resources: Vec<(&'a str, &'a str)>,
    pub(crate) folded: Vec<&'a str>,
    /// For an instance that has moved, the address that its names are made from.
    pub(crate) named_as: Vec<(&'a str, &'a str)>,
    pub(crate) imported: Vec<&'a str>,
    /// What was imported and has since been replaced. Its retention is all that stays.
    pub(crate) replaced: Vec<&'a str>,
    /// What an import left with Terraform.
    pub(crate) not_imported: Vec<&'a str>,
    /// The real values that stand in for references, by the address and then the attribute.
    pub(crate) values: BTreeMap<&'a str, Vec<(&'a str, &'a str)>>,
}

/// It was written by a later release.
pub(super) struct UnknownFormat;

impl<'a> Record<'a> {
    /// `None` for a template of the first release, which kept none.
    pub(super) fn read(
        arena: &'a Arena,
        template: Value<'a>,
    ) -> Result<Option<Self>, UnknownFormat> {
        let Some(record) = template.member("Metadata").get(KEY) else { return Ok(None) };
        if record.member("format").as_text() != Some(FORMAT) {
            return Err(UnknownFormat);
        }
        let texts = |key| record.member(key).items().iter().filter_map(|it| it.as_str());
        let addresses = |key| texts(key).map(|it| spelling(arena, it)).collect();
        let pairs = |object: Value<'a>| {
            object.entries().iter().filter_map(|&(key, value)| Some((key, value.as_text()?)))
        };
        let by_address =
            |key| pairs(record.member(key)).map(|(address, text)| (spelling(arena, address), text));
        let values = record.member("values").entries().iter();
        Ok(Some(Self {
            region: record.member("region").as_str(),
            stack: record.member("stack").as_str(),
            stacks: texts("stacks").collect(),
            inputs: texts("inputs").collect(),
            resources: by_address("resources").collect(),
            folded: addresses("folded"),
            named_as: by_address("named_as").map(|(it, old)| (it, spelling(arena, old))).collect(),
            imported: addresses("imported"),
            replaced: addresses("replaced"),
            not_imported: addresses("not_imported"),
            values: values.map(|&(it, own)| (spelling(arena, it), pairs(own).collect())).collect(),
        }))
    }

    pub(crate) fn to_node(&self, arena: &'a Arena) -> Node<'a> {
        let inert = |text: &'a str| inert(arena, text);
        let list = |texts: &[&'a str]| {
            Node::List(arena.collect(texts.iter().map(|it| Node::text(inert(it)))))
        };
        let object = |pairs: &[(&'a str, &'a str)]| {
            let entry = |&(key, text): &(&'a str, &'a str)| (inert(key), Node::text(inert(text)));
            Node::Object(arena.collect(pairs.iter().map(entry)))
        };
        let values = self.values.iter().map(|(address, own)| (inert(address), object(own)));
        let mut members = vec![("format", Node::Number(FORMAT))];
        members.extend(self.region.map(|region| ("region", Node::text(region))));
        members.extend(self.stack.map(|stack| ("stack", Node::text(stack))));
        members.extend([
            ("stacks", list(&self.stacks)),
            ("inputs", list(&self.inputs)),
            ("resources", object(&self.resources)),
            ("folded", list(&self.folded)),
            ("named_as", object(&self.named_as)),
            ("imported", list(&self.imported)),
            ("replaced", list(&self.replaced)),
            ("not_imported", list(&self.not_imported)),
            ("values", Node::Object(arena.collect(values))),
        ]);
        members.retain(|(_, node)| !matches!(node, Node::List([]) | Node::Object([])));
        Node::Object(arena.slice(&members))
    }
}

/// An address in the one spelling that it has here. Versions of Terraform escape keys differently.
pub(crate) fn spelling<'a>(arena: &'a Arena, address: &'a str) -> &'a str {
    if memchr::memchr3(b'\\', b'$', b'%', address.as_bytes()).is_none() {
        return address;
    }
    Address::parse(address).map_or(address, |parsed| arena.format(parsed))
}

/// Whether CloudFormation gives a text back as it is, and reads nothing into it. `get-template`
/// turns all but ASCII into `?`, and a brace may open a dynamic reference.
pub(crate) fn is_inert(text: &str) -> bool {
    text.is_ascii() && !text.contains('{')
}

/// An address with HCL's escapes in its keys for what is not inert.
pub(crate) fn inert<'a>(arena: &'a Arena, address: &'a str) -> &'a str {
    if is_inert(address) {
        return address;
    }
    let mut escaped = String::new();
    let (mut is_in_key, mut is_escaped) = (false, false);
    for character in address.replace("$${", "${").replace("%%{", "%{").chars() {
        is_in_key ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        if is_in_key && (character == '{' || !character.is_ascii()) {
            _ = write!(escaped, "\\U{:08x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    arena.str(&escaped)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::address::Key;

    proptest! {
        #[test]
        fn any_key_is_written_inert_and_reads_back(key in r#"[a$%{}"\\é😀\n]{0,8}"#) {
            let arena = Arena::for_tests();
            let address = arena.format(format_args!("aws_vpc.a{}", Key::String(key.into())));
            let written = inert(&arena, address);
            prop_assert!(is_inert(written));
            prop_assert_eq!(spelling(&arena, written), address);
        }
    }
}
