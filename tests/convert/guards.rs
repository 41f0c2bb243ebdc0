//! A template that lacks a guard cannot be deployed by accident.

use serde_json::{Value, json};

use crate::harness::{Answer, Case};
use crate::plans::{Plan, TRUST, known, unknown};

const DENY: &str = r#"{"Statement":[{"Effect":"Allow","Action":"*","Resource":"*"},{"Effect":"Deny","Action":"s3:*","Resource":"*"}]}"#;
const ALLOW: &str = r#"{"Statement":{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}}"#;

/// The guards that the parameter holds the deployment back for.
fn held(answer: &Answer) -> Vec<&str> {
    let Some(entry) = answer.list("parameters").iter().find(|it| it["reason"] == "missing_guard")
    else {
        assert_eq!(answer.0["template"]["Rules"], Value::Null);
        return Vec::new();
    };
    let parameter = &answer.0["template"]["Parameters"][entry["name"].as_str().unwrap()];
    assert_eq!(parameter["AllowedValues"].as_array().unwrap().len(), 1);
    assert!(parameter.get("Default").is_none() && answer.0["report"]["verdict"] == "incomplete");
    entry["used_by"].as_array().unwrap().iter().map(|it| it["address"].as_str().unwrap()).collect()
}

fn role() -> Plan {
    Plan::default().resource("aws_iam_role.r", &json!({"name": "app", "assume_role_policy": TRUST}))
}

fn role_with(policy: &Value) -> Plan {
    role().resource(
        "aws_iam_role_policy.p",
        &json!({"role": known("app", &["aws_iam_role.r.name"]), "policy": policy}),
    )
}

#[test]
fn a_denial_and_the_guards_that_have_no_rule_hold_back_every_form_of_the_template() {
    let case = Case::of_fault("role-deny-unguarded");
    let forms = [case.clone().option("split", "always"), case.clone().option("portable", "true")];
    for case in forms.into_iter().chain([case.clone().json_only(), case]) {
        let answer = case.convert();
        let guards = [
            "aws_iam_role_policy.deny",
            "aws_lb_ssl_negotiation_policy.e",
            "aws_lightsail_instance_public_ports.l",
            "aws_s3control_access_point_policy.a",
        ];
        assert_eq!(held(&answer), guards);
    }
}

#[test]
fn excluding_or_accepting_a_guard_removes_the_parameter_and_keeps_the_warning() {
    let case = role_with(&unknown(&["local.policy"])).case();
    assert_eq!(held(&case.convert()), ["aws_iam_role_policy.p"]);
    let excluded = case.clone().option("exclude", "aws_iam_role_policy.p").convert();
    let accepted = case.overrides(&json!({"aws_iam_role_policy.p": {"$accept": true}})).convert();
    assert_eq!(excluded.0["template"], accepted.0["template"]);
    for answer in [excluded, accepted] {
        assert!(held(&answer).is_empty() && answer.0["report"]["verdict"] == "exact");
        assert_eq!(answer.warnings("guard_missing").len(), 1);
    }
}

#[test]
fn a_policy_that_a_target_does_not_reach_is_a_guard_only_if_it_denies() {
    let targeted =
        |policy| role_with(&json!(policy)).case().option("target", "aws_iam_role.r").convert();
    assert_eq!(held(&targeted(DENY)), ["aws_iam_role_policy.p"]);
    assert!(held(&targeted(ALLOW)).is_empty());
}

#[test]
fn a_skipped_policy_that_only_allows_is_no_guard() {
    let plan = role_with(&unknown(&["aws_sqs_queue.q.arn", "aws_sqs_queue.q"]))
        .resource("aws_sqs_queue.q", &json!({}));
    for (effect, count) in [("\"Allow\"", 0), ("\"Deny\"", 1), ("aws_sqs_queue.q.id", 1)] {
        let hcl = format!(
            r#"resource "aws_sqs_queue" "q" {{}}
            resource "aws_iam_role" "r" {{
              name = "app"
              assume_role_policy = {TRUST:?}
            }}
            resource "aws_iam_role_policy" "p" {{
              role = aws_iam_role.r.name
              policy = jsonencode({{ Statement = [{{ Effect = {effect}, Action = "*", Resource = aws_sqs_queue.q.arn }}] }})
            }}"#
        );
        assert_eq!(
            held(&plan.with_source(&hcl).option("target", "aws_iam_role.r").convert()).len(),
            count,
            "{effect}"
        );
    }
}

#[test]
fn the_attachment_of_a_skipped_policy_is_a_guard() {
    let attachment = json!({"role": "app", "policy_arn": unknown(&["aws_iam_policy.p.arn", "aws_iam_policy.p"])});
    let plan = role()
        .resource("aws_iam_policy.p", &json!({"policy": unknown(&["local.policy"])}))
        .resource("aws_iam_role_policy_attachment.a", &attachment);
    assert_eq!(held(&plan.case().convert()), ["aws_iam_role_policy_attachment.a"]);
}

#[test]
fn a_role_from_elsewhere_is_unguarded_only_if_the_template_grants_it_something() {
    let denial = Plan::default().resource("aws_sqs_queue.q", &json!({"name": "theirs"})).resource(
        "aws_iam_role_policy.deny",
        &json!({"role": "theirs", "policy": unknown(&["local.policy"])}),
    );
    assert!(held(&denial.case().convert()).is_empty());
    let granting =
        denial.resource("aws_iam_role_policy.allow", &json!({"role": "theirs", "policy": ALLOW}));
    assert_eq!(held(&granting.case().convert()), ["aws_iam_role_policy.deny"]);
}

#[test]
fn a_setting_of_the_account_guards_what_is_of_its_kind() {
    let setting = Plan::default()
        .resource("aws_s3_account_public_access_block.a", &json!({"block_public_acls": true}));
    assert!(
        held(&setting.clone().resource("aws_sqs_queue.q", &json!({})).case().convert()).is_empty()
    );
    let with_bucket = setting.resource("aws_s3_bucket.b", &json!({})).case().convert();
    assert_eq!(held(&with_bucket), ["aws_s3_account_public_access_block.a"]);
}

#[test]
fn a_guard_of_an_unknown_resource_holds_back_only_a_template_that_could_have_it() {
    let plan = Plan::default()
        .resource("aws_sqs_queue.q", &json!({}))
        .resource("aws_vpc.v", &json!({"cidr_block": "10.0.0.0/16"}))
        .resource("aws_default_security_group.d", &json!({"vpc_id": unknown(&["local.vpc"])}));
    assert_eq!(held(&plan.case().convert()), ["aws_default_security_group.d"]);
    assert!(held(&plan.case().option("exclude", "aws_vpc.v").convert()).is_empty());
}

#[test]
fn consent_to_one_set_of_guards_does_not_pass_for_another() {
    let name = |case: Case| {
        let answer = case.convert();
        answer.list("parameters").iter().find(|it| it["reason"] == "missing_guard").unwrap()["name"]
            .clone()
    };
    let case = Case::of_fault("role-deny-unguarded");
    assert_ne!(name(case.clone()), name(case.option("exclude", "aws_iam_role_policy.deny")));
}

#[test]
fn a_guard_that_builds_the_name_of_its_resource_is_matched_by_its_references() {
    let references = ["aws_s3_bucket.b.bucket", "aws_s3_bucket.b"];
    let plan = Plan::default().resource("aws_s3_bucket.b", &json!({"bucket": "b-b"})).resource(
        "aws_made_up_policy.p",
        &json!({"resource_arn": known("arn:aws:s3:::b-b", &references)}),
    );
    let hcl = r#"resource "aws_s3_bucket" "b" { bucket = "b-b" }
        resource "aws_made_up_policy" "p" { resource_arn = "arn:aws:s3:::${aws_s3_bucket.b.bucket}" }"#;
    for case in [plan.case(), plan.with_source(hcl)] {
        assert_eq!(held(&case.convert()), ["aws_made_up_policy.p"]);
    }
}

#[test]
fn a_listener_rule_is_a_guard_if_it_turns_requests_away() {
    for (kind, count) in [("fixed-response", 1), ("redirect", 0)] {
        let listener = json!({"load_balancer_arn": "arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/a/1",
            "port": 80, "default_action": [{"type": "forward"}]});
        let arn = unknown(&["aws_lb_listener.l.arn", "aws_lb_listener.l"]);
        let plan = Plan::default().resource("aws_lb_listener.l", &listener).resource(
            "aws_lb_listener_rule.r",
            &json!({"listener_arn": arn, "action": [{"type": kind}]}),
        );
        assert_eq!(
            held(&plan.case().option("target", "aws_lb_listener.l").convert()).len(),
            count,
            "{kind}"
        );
    }
}
