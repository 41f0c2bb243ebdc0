//! Small plans in Terraform's format, for shapes that no fixture has.

use serde_json::{Map, Value, json};

use crate::harness::Case;

/// A plan of a root module that creates its resources.
#[derive(Default, Clone)]
pub(crate) struct Plan {
    changes: Vec<Value>,
    blocks: Vec<Value>,
    variables: Map<String, Value>,
    declarations: Map<String, Value>,
}

/// An argument that is known only after apply, and whose expression has these references.
pub(crate) fn unknown(references: &[&str]) -> Value {
    json!({ "references": references })
}

/// An argument that is known, and whose expression has these references.
pub(crate) fn known(value: impl Into<Value>, references: &[&str]) -> Value {
    json!({ "references": references, "value": value.into() })
}

impl Plan {
    /// Adds a resource. Each argument is a constant, [`known`] or [`unknown`]. Its `id` and `arn`
    /// are unknown.
    pub(crate) fn resource(mut self, address: &str, arguments: &Value) -> Self {
        let (type_name, name) = address.split_once('.').unwrap();
        let (mut after, mut unknown, mut expressions) =
            (json!({}), json!({"id": true, "arn": true}), json!({}));
        for (key, argument) in
            arguments.as_object().unwrap().iter().filter(|(key, _)| *key != "depends_on")
        {
            unknown[key] =
                json!(argument.get("references").is_some() && argument.get("value").is_none());
            after[key] = if argument.get("references").is_some() {
                argument["value"].clone()
            } else {
                argument.clone()
            };
            expressions[key] = argument
                .get("references")
                .map_or(json!({"constant_value": argument}), |it| json!({"references": it}));
        }
        let header =
            json!({"address": address, "mode": "managed", "type": type_name, "name": name});
        let (mut change, mut block) = (header.clone(), header);
        change["change"] = json!({"actions": ["create"], "after": after, "after_unknown": unknown});
        (block["expressions"], block["depends_on"]) =
            (expressions, arguments["depends_on"].clone());
        self.changes.push(change);
        self.blocks.push(block);
        self
    }

    pub(crate) fn variable(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.variables.insert(name.to_owned(), json!({"value": value.into()}));
        self.declarations.insert(name.to_owned(), json!({}));
        self
    }

    pub(crate) fn secret_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.to_owned(), json!({ "value": value }));
        self.declarations.insert(name.to_owned(), json!({"sensitive": true}));
        self
    }

    pub(crate) fn json(&self) -> Value {
        json!({
            "format_version": "1.2",
            "variables": self.variables,
            "planned_values": {},
            "resource_changes": self.changes,
            "configuration": {"root_module": {"resources": self.blocks, "variables": self.declarations}},
        })
    }

    pub(crate) fn case(&self) -> Case {
        Case::of(self.json().to_string())
    }

    /// The plan, with the HCL that it stands for.
    pub(crate) fn with_source(&self, hcl: &str) -> Case {
        let mut case = self.case();
        case.files.push(("main.tf".to_owned(), hcl.into()));
        case
    }
}

pub(crate) const TRUST: &str = r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"sts:AssumeRole","Principal":{"Service":"s3.amazonaws.com"}}]}"#;
