//! The types of custom resource: their properties, what their handler does, and what it may do.
//!
//! `kinds/*.types` declares them, and `kinds/*.py` is the handler. `docs/rules.md` has
//! the grammar. A name goes in, and a [`CustomType`] comes out, whose `schema` is like that of any
//! of CloudFormation's types.

mod code;
mod parse;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::schema::cloudformation::ResourceType;

pub(crate) const PREFIX: &str = "Custom::";

pub(crate) struct CustomType {
    pub(crate) schema: ResourceType,
    /// With none, its resources get no role.
    pub(crate) permissions: Vec<Permission>,
    /// The Python file and the class that serve it.
    code: (&'static str, &'static str),
    /// What the handler is told of the type.
    spec: serde_json::Map<String, serde_json::Value>,
}

/// A statement of a role's policy. `${Name}` in a text is a property or a pseudo parameter.
#[derive(Default)]
pub(crate) struct Permission {
    pub(crate) actions: Vec<&'static str>,
    pub(crate) resources: Vec<&'static str>,
    /// Each an operator, a key and a value.
    pub(crate) conditions: Vec<[&'static str; 3]>,
    /// It is needed only if one of these properties is set, where any are listed.
    pub(crate) only_with: Vec<&'static str>,
}

impl CustomType {
    /// Whether its attributes are secret, so that none may pass from stack to stack.
    pub(crate) fn gives_secrets(&self) -> bool {
        self.spec.contains_key("secret")
    }
}

pub(crate) fn get(type_name: &str) -> Option<&'static CustomType> {
    if type_name.starts_with(PREFIX) { all().get(type_name) } else { None }
}

#[expect(clippy::panic, reason = "only under `live-rules`, a feature for those who write rules")]
pub(crate) fn all() -> &'static BTreeMap<&'static str, CustomType> {
    static TYPES: LazyLock<BTreeMap<&str, CustomType>> =
        LazyLock::new(|| match parse::files(files()) {
            Err(fault) if cfg!(feature = "live-rules") => panic!("fault in the types: {fault}"),
            // A test rules out faults in what is embedded.
            parsed => parsed.unwrap_or_default(),
        });
    &TYPES
}

/// The name and the text of each file of `kinds`.
#[cfg(not(feature = "live-rules"))]
fn files() -> &'static [(&'static str, &'static str)] {
    include!(concat!(env!("OUT_DIR"), "/custom_kinds.rs"))
}

/// The name and the text of each file of `kinds`, read from the working directory.
#[cfg(feature = "live-rules")]
fn files() -> &'static [(&'static str, &'static str)] {
    static LIVE: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
        let read = |entry: std::fs::DirEntry| {
            let text = std::fs::read_to_string(entry.path()).ok()?;
            Some((&*entry.file_name().into_string().ok()?.leak(), &*text.leak()))
        };
        let entries = std::fs::read_dir("src/schema/custom/kinds").into_iter().flatten();
        entries.flatten().filter_map(read).collect()
    });
    &LIVE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::cloudformation::Shape;

    #[test]
    fn every_type_parses_and_has_its_code() {
        for (name, custom) in parse::files(files()).unwrap() {
            let code = custom.handler_code();
            let class = code.rsplit("handler = serve(").next().unwrap().split(',').next().unwrap();
            assert!(code.contains(&format!("\nclass {class}(")), "{name} has no class {class}");
            assert!(!code.contains("${") && !code.contains("{{"), "{name}");
            assert!(code.contains("import boto3") || custom.permissions.is_empty(), "{name}");
        }
    }

    #[test]
    fn a_permission_names_only_properties_of_its_type() {
        for (name, custom) in all() {
            for permission in &custom.permissions {
                assert!(!permission.resources.is_empty(), "{name}: `allow` needs an `on`");
                let values = permission.conditions.iter().map(|[_, _, value]| value);
                let texts = permission.resources.iter().chain(values);
                let named = texts.flat_map(|text| text.split("${").skip(1));
                let named = named.map(|rest| rest.split_once('}').unwrap().0);
                for path in named.chain(permission.only_with.iter().copied()) {
                    let mut object = Some(custom.schema.properties());
                    for step in path.split('.').filter(|_| !path.starts_with("AWS::")) {
                        let property = object.and_then(|object| object.get(step));
                        let mut shape = &property.expect(path).shape;
                        if let Shape::List(list) = shape {
                            shape = &list.item;
                        }
                        object = if let Shape::Object(it) = shape { Some(it.get()) } else { None };
                    }
                }
            }
        }
    }
}
