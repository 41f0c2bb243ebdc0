//! Small states in Terraform's format, for tests that need many resources or live values.

use serde_json::{Value, json};

use crate::harness::Case;

/// State, in which references are found by the ARNs that it holds.
pub(crate) fn state(resources: impl IntoIterator<Item = (String, Value)>) -> Case {
    let resources: Vec<_> = resources
        .into_iter()
        .map(|(address, values)| json!({"address": address, "values": values}))
        .collect();
    Case::of(
        json!({"format_version": "1.0", "values": {"root_module": {"resources": resources}}})
            .to_string(),
    )
}

pub(crate) fn topic_arn(name: &str) -> String {
    format!("arn:aws:sns:eu-west-1:123456789012:{name}")
}

pub(crate) fn topic(address: &str, name: &str) -> (String, Value) {
    (address.to_owned(), json!({"id": topic_arn(name), "arn": topic_arn(name), "name": name}))
}

/// A topic whose tags name others.
pub(crate) fn reader(address: &str, name: &str, others: &[impl AsRef<str>]) -> (String, Value) {
    let (address, mut values) = topic(address, name);
    values["tags"] = others.iter().map(|it| (it.as_ref(), topic_arn(it.as_ref()))).collect();
    (address, values)
}

/// Module instances of three resources each, which all read one topic of the root module.
pub(crate) fn fleet(workers: usize) -> Case {
    let worker = |n| {
        let (prefix, first, second) =
            (format!("module.w[{n}].aws_sns_topic"), format!("a{n}"), format!("b{n}"));
        [
            reader(&format!("{prefix}.a"), &first, &[&second]),
            reader(&format!("{prefix}.b"), &second, &["hub"]),
            topic(&format!("{prefix}.c"), &format!("c{n}")),
        ]
    };
    state([topic("aws_sns_topic.hub", "hub")].into_iter().chain((0..workers).flat_map(worker)))
}
