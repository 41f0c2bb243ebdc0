//! The options of the contract, and `overrides`.

use serde_json::{Value, json};
use tf2cfn::ErrorCode;

use crate::harness::Case;
use crate::plans::{Plan, known, unknown};

fn with_a_gap() -> Case {
    let parameter =
        json!({"name": "p", "type": "String", "value": unknown(&["aws_sns_topic.t.arn"])});
    Plan::default()
        .resource("aws_sns_topic.t", &json!({"name": "t"}))
        .resource("aws_ssm_parameter.p", &parameter)
        .case()
}

#[test]
fn logical_ids_never_change() {
    let answer = Case::fixture("modules").convert();
    assert_eq!(answer.logical_id("aws_kms_key.shared"), "KmsKeyShared2550DC72");
    assert_eq!(
        answer.logical_id(
            r#"module.team["pay-ments"].module.channel["a-b"].aws_cloudwatch_log_group.this"#
        ),
        "TeamPayMentsChannelABCloudwatchLogGroupThis663ADB2B"
    );
}

#[test]
fn short_ids_that_collide_are_refused_until_one_is_pinned() {
    let plan = Plan::default()
        .resource("aws_sns_topic.a-b", &json!({}))
        .resource("aws_sns_topic.a_b", &json!({}));
    let case = plan.case().option("logical_ids", "short");
    assert_eq!(case.error().code, ErrorCode::LogicalIdCollision);
    let answer = case.overrides(&json!({"aws_sns_topic.a-b": {"$logical_id": "Other"}})).convert();
    assert_eq!(
        (answer.logical_id("aws_sns_topic.a-b"), answer.logical_id("aws_sns_topic.a_b")),
        ("Other", "SnsTopicAB")
    );
}

#[test]
fn strict_refuses_a_skip_but_not_terraforms_own_settings() {
    let error = with_a_gap().option("strict", "true").error();
    assert_eq!((error.code, error.report.unwrap().skipped.len()), (ErrorCode::StrictFailed, 1));
    let plan = Plan::default()
        .resource("aws_s3_bucket.b", &json!({"force_destroy": true}))
        .resource("null_resource.n", &json!({}));
    assert_eq!(
        plan.case().option("strict", "true").convert().lost("aws_s3_bucket.b"),
        [("force_destroy", "terraform_only")]
    );
}

#[test]
fn an_unresolved_value_may_become_a_parameter() {
    let case = with_a_gap().option("on_unresolved", "parameter");
    let answer = case.convert();
    let parameter = &answer.list("parameters")[0];
    assert_eq!(
        answer.properties("aws_ssm_parameter.p")["Value"],
        json!({"Ref": parameter["name"]})
    );
    assert_eq!(
        parameter["used_by"],
        json!([{"address": "aws_ssm_parameter.p", "attribute": "value"}])
    );
    assert_eq!(case.option("strict", "true").error().code, ErrorCode::StrictFailed);
}

#[test]
fn an_override_fills_a_gap_and_replaces_nothing() {
    let value = json!({"Fn::Sub": "${News}/*"});
    let overrides = json!({"aws_sns_topic.t": {"$logical_id": "News", "name": "other"}, "aws_ssm_parameter.p": {"value": value}});
    let answer = with_a_gap().overrides(&overrides).convert();
    assert_eq!(answer.properties("aws_ssm_parameter.p")["Value"], value);
    assert_eq!(answer.properties("aws_sns_topic.t")["TopicName"], "t");
    assert_eq!(answer.warnings("override_unused").len(), 1);
}

#[test]
fn an_override_cannot_make_a_reference_dangle() {
    let answer = with_a_gap()
        .overrides(&json!({"aws_ssm_parameter.p": {"value": {"Ref": "Nothing"}}}))
        .convert();
    assert!(
        answer.entry("skipped", "aws_ssm_parameter.p")["detail"]
            .as_str()
            .unwrap()
            .contains("override")
    );
    assert_eq!(
        with_a_gap().overrides(&json!({"a.b": {"$logical_id": "no spaces"}})).error().code,
        ErrorCode::InvalidOverrides
    );
}

#[test]
fn an_override_may_give_a_whole_map_or_policy() {
    let policy = json!({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:GetObject", "Resource": {"Fn::Sub": "arn:${AWS::Partition}:s3:::b/*"}}]});
    let overrides = json!({"aws_lambda_function.api": {"environment[0].variables": {"A": "b"}}, "aws_iam_role_policy.api": {"policy": policy}});
    let answer = Case::fixture("orders-api").json_only().overrides(&overrides).convert();
    assert_eq!(
        answer.properties("aws_lambda_function.api")["Environment"],
        json!({"Variables": {"A": "b"}})
    );
    assert_eq!(answer.properties("aws_iam_role_policy.api")["PolicyDocument"], policy);
}

#[test]
fn a_target_brings_what_it_needs_and_what_is_folded_into_it() {
    let answer = Case::fixture("orders-api").option("target", "aws_lambda_function.api").convert();
    assert_eq!(answer.resource("aws_sqs_queue.dead_letter")["Type"], "AWS::SQS::Queue");
    assert_eq!(
        answer.properties("aws_iam_role.api")["ManagedPolicyArns"].as_array().unwrap().len(),
        2
    );
    assert_eq!(answer.skip_reason("aws_lambda_function.worker"), "not_targeted");
}

#[test]
fn a_reference_to_what_is_excluded_is_an_external_parameter() {
    let answer = Case::fixture("network")
        .option("exclude", "aws_vpc.main")
        .option("exclude", "module.none")
        .convert();
    let name = &answer.properties("aws_subnet.public[0]")["VpcId"]["Ref"];
    assert_eq!(
        answer.list("parameters").iter().find(|it| it["name"] == *name).unwrap()["reason"],
        "external"
    );
    assert_eq!(answer.warnings("target_unmatched").len(), 1);
}

#[test]
fn each_region_is_asked_for_by_itself() {
    let case = Case::fixture("events");
    let elsewhere = |answer: &crate::harness::Answer| {
        answer.list("skipped").iter().filter(|it| it["reason"] == "other_region").count()
    };
    let (home, away) = (case.convert(), case.option("region", "us-east-1").convert());
    assert!(elsewhere(&home) > 0);
    assert_eq!(elsewhere(&home) + elsewhere(&away), 38);
}

#[test]
fn outputs_are_strings_and_may_be_exported() {
    let answer = Case::fixture("orders-api").option("exports", "true").convert();
    let (dead, live) = (
        answer.logical_id("aws_sqs_queue.dead_letter"),
        answer.logical_id("aws_sqs_queue.fulfilment"),
    );
    let output: &Value = &answer.0["template"]["Outputs"]["QueueUrls"];
    assert_eq!(
        output["Value"],
        json!({"Fn::Sub": format!(r#"{{"dead_letter":"${{{dead}}}","fulfilment":"${{{live}}}"}}"#)})
    );
    assert_eq!(output["Export"], json!({"Name": {"Fn::Sub": "${AWS::StackName}-QueueUrls"}}));
}

#[test]
fn strict_lets_another_region_pass_only_if_the_caller_chose_the_region() {
    let plan = Plan::default()
        .resource("aws_sns_topic.here", &json!({"region": "eu-west-1"}))
        .resource("aws_sns_topic.there", &json!({"region": "us-east-1"}));
    let case = plan.case().option("strict", "true");
    assert_eq!(case.error().code, ErrorCode::StrictFailed);
    assert_eq!(
        case.option("region", "eu-west-1").convert().skip_reason("aws_sns_topic.there"),
        "other_region"
    );
}

#[test]
fn a_value_of_an_excluded_resource_is_no_parameter_if_it_is_too_long_for_one() {
    let convert = |length| {
        let name = "n".repeat(length);
        let plan = Plan::default()
            .resource("aws_s3_object.o", &json!({"bucket": name, "key": "k"}))
            .resource(
                "aws_sns_topic.t",
                &json!({"display_name": known(name, &["aws_s3_object.o.bucket"])}),
            );
        plan.case().option("exclude", "aws_s3_object.o").convert()
    };
    assert_eq!(convert(4096).list("parameters")[0]["reason"], "external");
    assert_eq!(convert(4097).lost("aws_sns_topic.t"), [("display_name", "inexpressible")]);
}
