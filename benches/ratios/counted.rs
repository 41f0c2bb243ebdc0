//! Plans in which each instance of one block could cost as much as all of another.

use serde_json::{Value, json};

/// A plan's JSON, and the source that it was made from.
pub(crate) struct Shape {
    pub(crate) plan: Vec<u8>,
    pub(crate) files: Vec<(String, Vec<u8>)>,
}

/// A block with `count`.
struct Block {
    address: &'static str,
    hcl: String,
    /// Its `configuration`, less its name and its count.
    config: Value,
    /// The values of each instance, and what is unknown in them.
    instances: Vec<(Value, Value)>,
}

/// Each queue waits for every topic.
pub(crate) fn depends_on(count: usize) -> Shape {
    let mut queues = named("aws_sqs_queue.b", count);
    queues.hcl += "\ndepends_on = [aws_sns_topic.a]";
    queues.config["depends_on"] = json!(["aws_sns_topic.a"]);
    shape([named("aws_sns_topic.a", count), queues])
}

/// Each subscription picks its topic from all, by `picked`.
pub(crate) fn element(count: usize, picked: &str) -> Shape {
    let expressions = json!({
        "protocol": {"constant_value": "email"},
        "endpoint": {"constant_value": "a@example.com"},
        "topic_arn": {"references": ["aws_sns_topic.a", "count.index"]},
    });
    let values = json!({"protocol": "email", "endpoint": "a@example.com"});
    let subscriptions = Block {
        address: "aws_sns_topic_subscription.b",
        hcl: format!("protocol = \"email\"\nendpoint = \"a@example.com\"\ntopic_arn = {picked}"),
        config: json!({ "expressions": expressions }),
        instances: vec![(values, json!({"topic_arn": true})); count],
    };
    shape([named("aws_sns_topic.a", count), subscriptions])
}

/// One security group has a rule for each of as many others: port 1 for the first, and so on. The
/// plan lists the rules in another order, and with the provider's defaults.
pub(crate) fn ingress(count: usize) -> Shape {
    let rule = |port| {
        json!({"from_port": port, "to_port": port, "protocol": "tcp", "description": "",
               "self": false, "cidr_blocks": []})
    };
    let values = json!({"ingress": (1..=count).rev().map(rule).collect::<Vec<_>>()});
    let unknown = json!({"ingress": vec![json!({"security_groups": true}); count]});
    let hcl = r#"dynamic "ingress" {
        for_each = aws_security_group.a
        content {
            from_port       = ingress.key + 1
            to_port         = ingress.key + 1
            protocol        = "6"
            security_groups = [ingress.value.id]
        }
    }"#;
    let group = Block {
        address: "aws_security_group.b",
        hcl: hcl.to_owned(),
        config: json!({}),
        instances: vec![(values, unknown)],
    };
    shape([named("aws_security_group.a", count), group])
}

fn named(address: &'static str, count: usize) -> Block {
    let instance = |index| (json!({ "name": format!("n{index}") }), json!({}));
    Block {
        address,
        hcl: r#"name = "n${count.index}""#.to_owned(),
        config: json!({"expressions": {"name": {"references": ["count.index"]}}}),
        instances: (0..count).map(instance).collect(),
    }
}

fn shape(blocks: [Block; 2]) -> Shape {
    let (mut changes, mut configs, mut source) = (Vec::new(), Vec::new(), Vec::new());
    for Block { address, hcl, mut config, instances } in blocks {
        let ((type_name, name), count) = (address.split_once('.').unwrap(), instances.len());
        source.push(format!("resource {type_name:?} {name:?} {{\ncount = {count}\n{hcl}\n}}\n"));
        (config["mode"], config["type"]) = (json!("managed"), json!(type_name));
        (config["name"], config["count_expression"]) =
            (json!(name), json!({ "constant_value": count }));
        configs.push(config);
        for (index, (after, mut unknown)) in instances.into_iter().enumerate() {
            (unknown["id"], unknown["arn"]) = (json!(true), json!(true));
            let change = json!({"actions": ["create"], "after": after, "after_unknown": unknown});
            changes.push(json!({"address": format!("{address}[{index}]"), "mode": "managed",
                                "type": type_name, "name": name, "change": change}));
        }
    }
    let plan = json!({"format_version": "1.2", "resource_changes": changes,
                      "configuration": {"root_module": {"resources": configs}}});
    let files = vec![("main.tf".to_owned(), source.concat().into_bytes())];
    Shape { plan: plan.to_string().into_bytes(), files }
}
