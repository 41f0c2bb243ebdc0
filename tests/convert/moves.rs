//! Each move that changes a logical ID is named, with the pin that keeps it.

use serde_json::{Value, json};

use crate::harness::{Answer, Case};
use crate::plans::Plan;

fn earlier<'a>(answer: &'a Answer, address: &str) -> Vec<&'a str> {
    let moves = answer.0["report"]["moves"].as_array().into_iter().flatten();
    moves
        .filter(|it| it["address"] == address)
        .map(|it| it["previous_address"].as_str().unwrap())
        .collect()
}

/// The JSON at the end of a warning.
fn pin(warning: &str) -> Value {
    serde_json::from_str(warning.rsplit('`').nth(1).unwrap()).unwrap()
}

#[test]
fn the_pin_gives_the_logical_id_of_before_the_move_and_ends_the_warning() {
    let before = Plan::default().resource("aws_efs_file_system.data", &json!({})).case().convert();
    let case = Case::of_fault("moved-file-system");
    let answer = case.convert();
    let [warning] = answer.warnings("moved")[..] else { panic!("{:#}", answer.0["report"]) };
    assert!(warning.starts_with("aws_efs_file_system.uploads was aws_efs_file_system.data,"));
    let pinned = case.overrides(&pin(warning)).convert();
    assert_eq!(
        pinned.logical_id("aws_efs_file_system.uploads"),
        before.logical_id("aws_efs_file_system.data")
    );
    assert!(pinned.list("warnings").is_empty());
}

#[test]
fn chains_keys_and_modules_are_followed() {
    let answer = Case::of_fault("stores-and-moves").convert();
    assert_eq!(
        earlier(&answer, "aws_sqs_queue.third[0]"),
        ["aws_sqs_queue.second[0]", "aws_sqs_queue.first[0]"]
    );
    assert_eq!(earlier(&answer, "aws_sns_topic.keyed[\"a\"]"), ["aws_sns_topic.keyed[0]"]);
    assert_eq!(earlier(&answer, "aws_sns_topic.keyed[\"b\"]"), [""; 0]);
    assert_eq!(
        earlier(&answer, "module.logs[\"y\"].aws_cloudwatch_log_group.this"),
        [
            "module.logs[\"y\"].aws_cloudwatch_log_group.group",
            "module.old[\"y\"].aws_cloudwatch_log_group.this",
            "module.old[\"y\"].aws_cloudwatch_log_group.group",
        ]
    );
    let into_module = earlier(&answer, "module.logs[\"x\"].aws_cloudwatch_log_group.this");
    assert!(into_module.contains(&"aws_cloudwatch_log_group.loose"));
}

#[test]
fn a_move_between_nested_stacks_pins_the_stack_too() {
    let address = "module.logs[\"x\"].aws_cloudwatch_log_group.this";
    let case = Case::of_fault("stores-and-moves").option("split", "always");
    let answer = case.convert();
    let warning =
        answer.warnings("moved").into_iter().find(|it| it.contains("log_group.loose")).unwrap();
    let pinned = case.overrides(&pin(warning)).convert();
    assert_eq!(pinned.entry("mapped", address)["stack"], "Main.json");
    assert_eq!(earlier(&pinned, address), [""; 0]);
}

#[test]
fn the_plan_alone_shows_a_pending_move() {
    let mut plan = Plan::default().resource("aws_sqs_queue.a_b", &json!({})).json();
    plan["resource_changes"][0]["previous_address"] = json!("aws_sqs_queue.a-b");
    let case = Case::of(plan.to_string());
    assert_eq!(earlier(&case.convert(), "aws_sqs_queue.a_b"), ["aws_sqs_queue.a-b"]);
    // Both have the same short name.
    assert!(case.option("logical_ids", "short").convert().warnings("moved").is_empty());
}

#[test]
fn moves_in_a_circle_end() {
    let moved = |from, to| {
        format!("moved {{\n from = aws_sqs_queue.{from}\n to = aws_sqs_queue.{to}\n}}\n")
    };
    let hcl =
        format!("resource \"aws_sqs_queue\" \"a\" {{}}\n{}{}", moved("a", "b"), moved("b", "a"));
    let answer =
        Plan::default().resource("aws_sqs_queue.a", &json!({})).with_source(&hcl).convert();
    assert_eq!(earlier(&answer, "aws_sqs_queue.a"), ["aws_sqs_queue.b"]);
}
