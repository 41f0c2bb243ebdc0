//! Puts made-up resources in a plan, and converts it.

use serde_json::{Value, json};

use crate::budget::Cancel;
use crate::request::{Input, Limits, Options, Sources};
use crate::{Conversion, convert};

/// One resource, as each part of a plan shows it.
#[derive(Clone)]
pub(super) struct Resource {
    pub(super) type_name: &'static str,
    pub(super) name: &'static str,
    pub(super) after: Value,
    pub(super) after_unknown: Value,
    pub(super) expressions: Value,
    /// The body of its block.
    pub(super) hcl: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grade {
    JsonAlone,
    WithSource,
}

impl Resource {
    pub(super) fn new(type_name: &'static str, name: &'static str) -> Self {
        let (after, after_unknown, expressions) = (json!({}), json!({}), json!({}));
        Self { type_name, name, after, after_unknown, expressions, hcl: String::new() }
    }

    pub(super) fn address(&self) -> String {
        format!("{}.{}", self.type_name, self.name)
    }

    /// The members that a change and a block have in common.
    fn header(&self) -> String {
        let (address, Self { type_name, name, .. }) = (self.address(), self);
        format!(r#""address":"{address}","mode":"managed","type":"{type_name}","name":"{name}""#)
    }
}

pub(super) fn converted(resources: &[&Resource], grade: Grade) -> Conversion {
    let each = |write: fn(&Resource) -> String, separator| {
        resources.iter().map(|it| write(it)).collect::<Vec<_>>().join(separator)
    };
    let change = |it: &Resource| {
        let (header, Resource { after, after_unknown, .. }) = (it.header(), it);
        format!(
            r#"{{{header},"change":{{"actions":["create"],"after":{after},"after_unknown":{after_unknown}}}}}"#
        )
    };
    let block = |it: &Resource| format!(r#"{{{},"expressions":{}}}"#, it.header(), it.expressions);
    let plan = format!(
        r#"{{"format_version":"1.2","resource_changes":[{}],"configuration":{{"root_module":{{"resources":[{}]}}}}}}"#,
        each(change, ","),
        each(block, ","),
    );
    let hcl =
        each(|it| format!("resource {:?} {:?} {{\n{}}}\n", it.type_name, it.name, it.hcl), "");
    let files = [("main.tf".to_owned(), hcl.into_bytes())];
    let mut input = Input::new(plan.as_bytes());
    if grade == Grade::WithSource {
        input.sources = Some(Sources::Files(&files));
    }
    convert(&input, &Options::default(), &Limits::default(), &Cancel::new())
        .unwrap_or_else(|error| panic!("{error}\n{plan}"))
}
