//! A version's logical ID and an asset's key change with the content, and only then.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Answer, Case};
use crate::plans::{Plan, known, unknown};

const ROLE: &str = "arn:aws:iam::123456789012:role/r";

/// A published function whose description is an expression with these references.
fn function(expression: &str, references: &[&str], delay: u32) -> Case {
    let arguments = json!({
        "function_name": "f", "role": ROLE, "handler": "h.h", "runtime": "python3.13",
        "filename": "code.zip", "publish": true, "description": unknown(references),
    });
    let plan = Plan::default()
        .resource(
            "aws_route53_zone.z",
            &json!({"name": "example.com", "name_servers": unknown(&[])}),
        )
        .resource("aws_sqs_queue.q", &json!({"delay_seconds": delay}))
        .resource("aws_lambda_function.f", &arguments);
    let mut plan = plan.json();
    plan["configuration"]["root_module"]["resources"][0]["expressions"] =
        json!({"name": {"constant_value": "example.com"}});
    let source = format!(
        r#"
        resource "aws_route53_zone" "z" {{ name = "example.com" }}
        resource "aws_sqs_queue" "q" {{ delay_seconds = {delay} }}
        resource "aws_lambda_function" "f" {{
          function_name = "f"
          role          = "{ROLE}"
          handler       = "h.h"
          runtime       = "python3.13"
          filename      = "code.zip"
          publish       = true
          description   = {expression}
        }}"#
    );
    let mut case = Case::of(plan.to_string());
    case.files.push(("main.tf".to_owned(), source.into()));
    case
}

fn version(answer: &Answer) -> String {
    assert_eq!(answer.lost("aws_lambda_function.f"), []);
    answer.entry("mapped", "aws_lambda_function.f")["logical_ids"][1].as_str().unwrap().to_owned()
}

fn with_file(mut case: Case, path: &str, content: &str) -> Case {
    case.files.push((path.to_owned(), content.into()));
    case
}

#[test]
fn an_index_a_separator_and_the_kind_of_a_term_each_make_another_version() {
    const SERVERS: &str = "aws_route53_zone.z.name_servers";
    const ARN: &str = "aws_sqs_queue.q.arn";
    let expressions = [
        (format!("element({SERVERS}, 0)"), SERVERS),
        (format!("element({SERVERS}, 1)"), SERVERS),
        (format!("join(\",\", {SERVERS})"), SERVERS),
        (format!("join(\" \", {SERVERS})"), SERVERS),
        (format!("split(\":\", {ARN})[3]"), ARN),
        (format!("split(\":\", {ARN})[4]"), ARN),
        (format!("base64encode({ARN})"), ARN),
        (format!("jsonencode({ARN})"), ARN),
        (format!("jsonencode({{ a = 1, b = {{ c = {ARN} }} }})"), ARN),
        (format!("jsonencode({{ a = \"1\", b = {{ c = {ARN} }} }})"), ARN),
        (format!("jsonencode({{ b = {{ a = 1, c = {ARN} }} }})"), ARN),
    ];
    let versions: BTreeSet<_> = expressions
        .iter()
        .map(|(expression, read)| version(&function(expression, &[read], 1).convert()))
        .collect();
    assert_eq!(versions.len(), expressions.len());
}

#[test]
fn a_setting_that_is_copied_from_another_resource_makes_another_version() {
    let of = |read: &str, delay| version(&function(read, &[read], delay).convert());
    assert_ne!(of("aws_sqs_queue.q.delay_seconds", 1), of("aws_sqs_queue.q.delay_seconds", 2));
    assert_eq!(of("aws_sqs_queue.q.arn", 1), of("aws_sqs_queue.q.arn", 2));
}

#[test]
fn a_changed_file_with_no_declared_hash_gets_another_key_and_version() {
    let names = |content| {
        let case = function("aws_sqs_queue.q.arn", &["aws_sqs_queue.q.arn"], 1);
        let answer = with_file(case, "code.zip", content).convert();
        (answer.list("assets")[0]["key"].clone(), version(&answer))
    };
    let (first, second) = (names("one"), names("two"));
    assert!(first.0 != second.0 && first.1 != second.1);
    assert_eq!(first, names("one"));
}

#[test]
fn a_digest_in_the_key_of_an_uploaded_object_makes_another_version() {
    let version = |digit: &str| {
        let mut case = Case::fixture("functions-and-queues").json_only();
        let key = format!("convert/{}.zip", digit.repeat(32));
        case.plan = String::from_utf8(case.plan).unwrap().replace("convert/1.4.zip", &key).into();
        case.convert().entry("mapped", "aws_lambda_function.convert")["logical_ids"][1].clone()
    };
    assert_ne!(version("a"), version("b"));
}

#[test]
fn a_secret_makes_another_version_only_where_the_template_holds_it() {
    let of = |secret: &str, mode| {
        let arguments = json!({
            "function_name": "f", "role": ROLE, "package_type": "Image", "image_uri": "image", "publish": true,
            "description": known(secret, &["var.token"]),
        });
        let mut plan = Plan::default()
            .secret_variable("token", secret)
            .resource("aws_lambda_function.f", &arguments)
            .json();
        plan["resource_changes"][0]["change"]["after_sensitive"] = json!({"description": true});
        version(&Case::of(plan.to_string()).option("secrets", mode).convert())
    };
    assert_eq!(of("first-secret", "parameter"), of("second-secret", "parameter"));
    assert_ne!(of("first-secret", "inline"), of("second-secret", "inline"));
}

#[test]
fn parts_that_differ_only_in_an_index_have_names_of_their_own() {
    let rule = json!({
        "type": "ingress", "protocol": "tcp", "from_port": 1, "to_port": 1, "security_group_id": "sg-1",
        "ipv6_cidr_blocks": unknown(&["aws_sns_topic.t.arn"]),
    });
    let plan = Plan::default()
        .resource("aws_security_group_rule.r", &rule)
        .resource("aws_sns_topic.t", &json!({}));
    let source = r#"
        resource "aws_sns_topic" "t" {}
        resource "aws_security_group_rule" "r" {
          type              = "ingress"
          protocol          = "tcp"
          from_port         = 1
          to_port           = 1
          security_group_id = "sg-1"
          ipv6_cidr_blocks  = [for index in [3, 4] : split(":", aws_sns_topic.t.arn)[index]]
        }"#;
    let answer = plan.with_source(source).convert();
    assert_eq!(
        answer.entry("mapped", "aws_security_group_rule.r")["logical_ids"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}
