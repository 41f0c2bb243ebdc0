//! An upper bound on the bytes that a part of a template takes when it is written, indented, in
//! either format and the plain style.
//!
//! Each recursion here is bounded by the depth of the value that the node was made from.

use crate::template::{
    Condition, Listing, MapKey, Node, Output, Parameter, Reference, Resource, Scalar, Template,
};

/// The version and the headings of the sections.
const FRAME: usize = 256;
/// The braces and keys of one entry of a section.
const ENTRY: usize = 192;
/// How deep the value of a key of such an entry is.
const DEPTH: usize = 3;

impl Template<'_> {
    pub(crate) fn most_bytes(&self) -> usize {
        FRAME
            + self.description.map_or(0, |it| text(it, 1))
            + self.transform.map_or(0, |it| node(it, 1))
            + self.metadata.map_or(0, |it| node(it, 1))
            + self.parameters.iter().map(|(name, it)| name.len() + it.most_bytes()).sum::<usize>()
            + self.rules.iter().map(|(name, it)| name.len() + it.most_bytes()).sum::<usize>()
            + self.mappings.iter().map(|(name, it)| name.len() + it.most_bytes()).sum::<usize>()
            + self.conditions.iter().map(|(name, it)| name.len() + it.most_bytes()).sum::<usize>()
            + self.resources.iter().map(Resource::most_bytes).sum::<usize>()
            + self.outputs.iter().map(|(name, it)| name.len() + it.most_bytes()).sum::<usize>()
    }
}

impl Resource<'_> {
    pub(crate) fn most_bytes(&self) -> usize {
        self.most_bytes_outside_properties() + self.most_bytes_of_properties()
    }

    pub(crate) fn most_bytes_of_properties(&self) -> usize {
        node(Node::Object(self.properties), DEPTH)
    }

    pub(crate) fn most_bytes_outside_properties(&self) -> usize {
        let names = [self.logical_id, self.type_name, self.condition.unwrap_or_default()];
        ENTRY
            + names.iter().map(|name| name.len()).sum::<usize>()
            + self.deletion_policy.map_or(0, |_| "RetainExceptOnCreate".len())
            + self.metadata.map_or(0, Node::most_bytes)
            + policy(self.creation_policy)
            + policy(self.update_policy)
            + self.depends_on.iter().map(|name| name.len() + 2 + line(DEPTH + 1)).sum::<usize>()
    }
}

impl Parameter<'_> {
    fn most_bytes(&self) -> usize {
        let texts = self.description.iter().chain(&self.default).map(|it| text(it, DEPTH));
        ENTRY
            + self.kind.name().len()
            + texts.sum::<usize>()
            + node(Node::Object(&self.constraints), DEPTH)
    }
}

impl Output<'_> {
    pub(crate) fn most_bytes(&self) -> usize {
        let texts = self.description.iter().chain(&self.condition).map(|it| text(it, DEPTH));
        ENTRY
            + texts.sum::<usize>()
            + scalar(self.value, DEPTH)
            + self.export.map_or(0, |it| scalar(it, DEPTH + 1))
    }
}

impl Node<'_> {
    /// As an entry of `Mappings`.
    pub(crate) fn most_bytes(self) -> usize {
        ENTRY + node(self, DEPTH)
    }
}

impl Condition<'_> {
    pub(crate) fn most_bytes(self) -> usize {
        ENTRY + condition(self, DEPTH)
    }
}

fn policy(entries: &[(&str, Node<'_>)]) -> usize {
    if entries.is_empty() { 0 } else { Node::Object(entries).most_bytes() }
}

/// The indentation, the comma and the end of a line.
fn line(depth: usize) -> usize {
    2 * depth + 2
}

fn text(text: &str, depth: usize) -> usize {
    let is_control = |byte: &u8| *byte < b' ' || *byte == 0x7f;
    let is_doubled = |byte: &u8| matches!(byte, b'"' | b'\\' | b'\'' | b'$' | 0x80..);
    // Most texts have neither, and one quick pass shows it.
    let is_plain =
        text.bytes().fold(true, |all, byte| all & matches!(byte, b'('..=b'[' | b']'..=b'~'));
    let count =
        |test: &dyn Fn(&u8) -> bool| if is_plain { 0 } else { text.bytes().filter(test).count() };
    let (doubled, controls) = (count(&is_doubled), count(&is_control));
    // YAML indents each line of a text, and folds long ones.
    text.len() + 2 + doubled + (controls + text.len() / 64) * (line(depth + 1) + 2)
}

/// Brackets at `depth`, around members that each have a line.
fn members(depth: usize, sizes: impl IntoIterator<Item = usize>) -> usize {
    2 + line(depth) + sizes.into_iter().map(|size| size + line(depth + 1)).sum::<usize>()
}

/// An intrinsic with one operand, which is at `depth + 1`.
fn call(depth: usize, operand: usize) -> usize {
    members(depth, [r#""Fn::ImportValue": "#.len() + operand])
}

/// An intrinsic with a list of operands, which are at `depth + 2`.
fn call_with(depth: usize, operands: impl IntoIterator<Item = usize>) -> usize {
    call(depth, members(depth + 1, operands))
}

fn node(value: Node<'_>, depth: usize) -> usize {
    match value {
        Node::Bool(_) => 5,
        Node::Number(digits) => digits.len() + 2,
        Node::Scalar(value) => scalar(value, depth),
        Node::Listing(value) => listing(*value, depth),
        Node::List(items) => members(depth, items.iter().map(|item| node(*item, depth + 1))),
        Node::Object(entries) => members(
            depth,
            entries.iter().map(|(key, it)| text(key, depth) + 2 + node(*it, depth + 1)),
        ),
        Node::If(&(name, then, otherwise)) => {
            call_with(depth, [name.len() + 2, node(then, depth + 2), node(otherwise, depth + 2)])
        }
    }
}

fn scalar(value: Scalar<'_>, depth: usize) -> usize {
    let inner = depth + 2;
    match value {
        Scalar::Text(literal) => text(literal, depth),
        Scalar::Read(reference) => read(*reference, depth),
        Scalar::Concat(parts) => concat(parts, depth),
        Scalar::Join(&(separator, list)) => {
            call_with(depth, [text(separator, inner), listing(list, inner)])
        }
        Scalar::Select(_, list) => call_with(depth, [20, listing(*list, inner)]),
        Scalar::Base64(operand) | Scalar::Import(operand) => {
            call(depth, scalar(*operand, depth + 1))
        }
        Scalar::If(&(name, then, otherwise)) => {
            call_with(depth, [name.len() + 2, scalar(then, inner), scalar(otherwise, inner)])
        }
        Scalar::FindInMap(&(name, first, second)) => {
            let key = |(MapKey::Text(key) | MapKey::Parameter(key))| call(inner, text(key, inner));
            call_with(depth, [name.len() + 2, key(first), key(second)])
        }
    }
}

fn concat(parts: &[Scalar<'_>], depth: usize) -> usize {
    let in_sub = |part: &Scalar<'_>| match *part {
        Scalar::Text(literal) if !literal.contains('$') => {
            Some(text(literal, depth + 1) + line(depth + 2))
        }
        Scalar::Read(it) => {
            Some(it.name.len() + it.attribute.map_or(0, str::len) + line(depth + 2))
        }
        _ => None,
    };
    parts.iter().map(in_sub).sum::<Option<usize>>().map_or_else(
        // It is a `Fn::Join`, or a `Fn::Sub` that names each variable twice.
        || {
            call_with(
                depth,
                [2, members(depth + 2, parts.iter().map(|part| 32 + scalar(*part, depth + 3)))],
            )
        },
        |size| call(depth, size),
    )
}

fn read(reference: Reference<'_>, depth: usize) -> usize {
    let name = reference.name.len() + 2;
    reference
        .attribute
        .map_or(call(depth, name), |attribute| call_with(depth, [name, attribute.len() + 2]))
}

fn listing(value: Listing<'_>, depth: usize) -> usize {
    let inner = depth + 2;
    match value {
        Listing::Zones => call(depth, 2),
        Listing::Items(items) => members(depth, items.iter().map(|item| scalar(*item, depth + 1))),
        Listing::Read(reference) => read(*reference, depth),
        Listing::Split(separator, whole) => {
            call_with(depth, [text(separator, inner), scalar(whole, inner)])
        }
        Listing::Cidr { block, .. } => call_with(depth, [scalar(block, inner), 20, 3]),
        Listing::If(&(name, then, otherwise)) => {
            call_with(depth, [name.len() + 2, listing(then, inner), listing(otherwise, inner)])
        }
    }
}

fn condition(value: Condition<'_>, depth: usize) -> usize {
    let inner = depth + 2;
    match value {
        Condition::Named(name) => call(depth, name.len() + 2),
        Condition::Equals(left, right) => {
            call_with(depth, [scalar(left, inner), scalar(right, inner)])
        }
        Condition::And(operands) | Condition::Or(operands) => {
            call_with(depth, operands.iter().map(|it| condition(*it, inner)))
        }
        Condition::Not(operand) => call_with(depth, [condition(*operand, inner)]),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::template::{to_json, to_yaml};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_format_passes_the_bound(words in "([a-z]{1,9} |[\n\"'\\\\é\u{1}]|\\$\\{x\\}){0,200}", copies in 1..30_usize) {
            let list = Listing::Read(&Reference { name: "Zone", attribute: Some("NameServers") });
            let read = Scalar::Read(&Reference { name: "Bucket", attribute: Some("Arn") });
            let (simple, computed) = ([Scalar::Text(&words), read], [Scalar::Select(1, &list), Scalar::Text(&words)]);
            let items = [Scalar::Text(&words), Scalar::Concat(&simple), Scalar::Concat(&computed), read].map(Node::Scalar);
            let items = items.repeat(copies);
            let inner = [(words.as_str(), Node::List(&items))];
            let properties = [("Document", Node::Object(&inner))];
            let resource = Resource {
                logical_id: "Thing",
                type_name: "AWS::A::B",
                condition: Some("IsOn"),
                depends_on: vec!["Other"],
                deletion_policy: Some(crate::template::DeletionPolicy::RetainExceptOnCreate),
                update_policy: &[("EnableVersionUpgrade", Node::Bool(true))],
                properties: &properties,
                ..Resource::default()
            };
            let template = Template { resources: vec![resource], ..Template::default() };
            prop_assert!(to_json(&template).unwrap().len() <= template.most_bytes());
            prop_assert!(to_yaml(&template).unwrap().len() <= template.most_bytes());
        }
    }
}
