//! Which account and region each instance has, and what a look-up through another provider stands
//! for.

use serde_json::{Value, json};

use crate::harness::{Answer, Case};
use crate::plans::{Plan, unknown};
use crate::states::{state, topic};

/// A parameter reads as its default, or else as the word `parameter`.
fn found(answer: &Answer, key: &str) -> Value {
    let value = &answer.properties(&format!("aws_ssm_parameter.found[\"{key}\"]"))["Value"];
    let list = &value["Fn::Select"][1];
    let name = value["Ref"].as_str().or(list["Ref"].as_str()).unwrap_or_default();
    match answer.0["template"]["Parameters"].get(name) {
        Some(parameter) => parameter.get("Default").cloned().unwrap_or(json!("parameter")),
        None => value.clone(),
    }
}

fn skipped(answer: &Answer) -> Vec<(&str, &str)> {
    let entries = answer.list("skipped").iter();
    entries.map(|it| (it["address"].as_str().unwrap(), it["reason"].as_str().unwrap())).collect()
}

#[test]
fn a_region_read_through_another_provider_is_not_the_stacks() {
    let template =
        Case::of_fault("aliased-region").option("portable", "true").convert().0["template"]
            .to_string();
    assert!(template.contains("eu-central-1") && !template.contains("AWS::Region"), "{template}");
}

#[test]
fn an_alias_that_manages_nothing_keeps_its_region_when_the_stack_moves() {
    let mut case = Case::of_fault("aliased-region").option("portable", "true");
    for bytes in [&mut case.plan, &mut case.files[0].1] {
        *bytes = String::from_utf8_lossy(bytes).replace("eu-west-1", "eu-central-1").into();
    }
    let template = case.convert().0["template"].to_string();
    assert!(template.contains("eu-central-1") && !template.contains("AWS::Region"), "{template}");
}

#[test]
fn a_deferred_look_up_is_a_pseudo_parameter_only_where_the_stack_is() {
    for portable in ["false", "true"] {
        let answer = Case::of_fault("lookups").option("portable", portable).convert();
        for (key, expected) in [
            ("home_region_later", json!({"Ref": "AWS::Region"})),
            ("backup_account_later", json!({"Ref": "AWS::AccountId"})),
            ("backup_partition_later", json!({"Ref": "AWS::Partition"})),
            ("backup_region_later", json!("eu-central-1")),
            ("peer_region_later", json!("eu-central-1")),
            ("audit_account_later", json!("210987654321")),
            ("backup_zone_later", json!("parameter")),
        ] {
            assert_eq!(found(&answer, key), expected, "{key}, portable={portable}");
        }
    }
}

#[test]
fn a_portable_template_lifts_only_the_stacks_own_look_ups() {
    let answer = Case::of_fault("lookups").option("portable", "true").convert();
    for (key, expected) in [
        ("home_region", json!({"Ref": "AWS::Region"})),
        ("home_account", json!({"Ref": "AWS::AccountId"})),
        ("home_zone", json!({"Fn::Select": [0, {"Fn::GetAZs": ""}]})),
        ("backup_region", json!("eu-central-1")),
        ("named_region", json!("us-west-2")),
        ("audit_account", json!("210987654321")),
    ] {
        assert_eq!(found(&answer, key), expected, "{key}");
    }
    assert!(found(&answer, "backup_zone").as_str().unwrap().starts_with("eu-central-1a"));
}

#[test]
fn in_another_regions_stack_the_default_provider_is_the_other_one() {
    let answer = Case::of_fault("lookups").option("region", "eu-central-1").convert();
    let value = &answer.properties("aws_ssm_parameter.backup")["Value"];
    assert_eq!(*value, json!({"Fn::Sub": "eu-west-1 to ${AWS::Region}"}));
}

#[test]
fn the_source_shows_roles_in_templates_and_dynamic_blocks() {
    let expected =
        [("aws_sqs_queue.vault", "other_account"), ("aws_ssm_parameter.backup", "other_region")];
    assert_eq!(skipped(&Case::of_fault("lookups").convert()), expected);
}

#[test]
fn the_source_tells_apart_the_providers_that_opentofu_makes_of_one_block() {
    let answer = Case::of_fault("repeated-providers").convert();
    let expected = [
        ("aws_iam_user.r[\"us-east-1\"]", "other_region"),
        ("aws_sns_topic.a[\"111111111111\"]", "other_account"),
        ("aws_sns_topic.a[\"222222222222\"]", "other_account"),
        ("aws_sns_topic.r[\"us-east-1\"]", "other_region"),
        ("module.inner[\"us-east-1\"].aws_iam_user.u", "other_region"),
        ("module.inner[\"us-east-1\"].aws_sqs_queue.q", "other_region"),
        ("module.own.aws_iam_user.u", "other_region"),
    ];
    assert_eq!(skipped(&answer), expected);
    assert_eq!(
        answer.properties("aws_ssm_parameter.p")["Value"],
        json!({"Fn::Sub": "${AWS::Region},us-east-1"})
    );

    let alone = Case::of_fault("repeated-providers")
        .json_only()
        .option("target", "aws_sns_topic.a")
        .convert();
    assert_eq!(alone.list("mapped").len(), 1);
}

#[test]
fn profiles_are_accounts() {
    let case = Case::of_fault("profiles-are-accounts");
    for case in [case.clone(), case.clone().json_only()] {
        assert_eq!(skipped(&case.convert()), [("aws_sns_topic.findings", "other_account")]);
    }
    case.option("target", "aws_sns_topic.findings")
        .convert()
        .entry("mapped", "aws_sns_topic.findings");
}

fn constant(value: impl Into<Value>) -> Value {
    json!({"constant_value": value.into()})
}

fn role(account: &str) -> Value {
    json!({"role_arn": constant(format!("arn:aws:iam::{account}:role/deploy"))})
}

/// A topic through the default provider and one through `aws.other`, which have these expressions.
fn two_providers(default: &Value, other: &Value) -> Value {
    let plan = Plan::default().variable("name", "shop").variable("nothing", Value::Null);
    let mut plan =
        plan.resource("aws_sns_topic.a", &json!({})).resource("aws_sns_topic.b", &json!({})).json();
    let configuration = &mut plan["configuration"];
    configuration["provider_config"] =
        json!({"aws": {"expressions": default}, "aws.other": {"expressions": other}});
    configuration["root_module"]["resources"][0]["provider_config_key"] = json!("aws");
    configuration["root_module"]["resources"][1]["provider_config_key"] = json!("aws.other");
    plan
}

fn fate_of_second(plan: &Value) -> String {
    let answer = Case::of(plan.to_string()).convert();
    answer.entry("mapped", "aws_sns_topic.a");
    skipped(&answer).first().map_or("mapped", |(_, reason)| reason).to_owned()
}

const ONE: &str = "111111111111";
const TWO: &str = "222222222222";

#[test]
fn providers_that_differ_in_credentials_are_other_accounts() {
    let by_name = json!({"profile": unknown(&["var.name"])});
    for (default, other) in [
        (json!({}), json!({"profile": constant("audit")})),
        (json!({"access_key": constant("A")}), json!({"access_key": constant("B")})),
        (json!({}), json!({"shared_credentials_files": constant(["other.ini"])})),
        (json!({}), json!({"shared_config_files": constant(["other.ini"])})),
        (
            json!({"allowed_account_ids": constant([ONE])}),
            json!({"allowed_account_ids": constant([TWO])}),
        ),
        (json!({}), json!({"assume_role_with_web_identity": [role(TWO)]})),
        (json!({"assume_role": [role(ONE)]}), json!({"assume_role": [role(ONE), role(TWO)]})),
        (
            json!({}),
            json!({"assume_role": constant(json!({"role_arn": "arn:aws:iam::222222222222:role/r"}))}),
        ),
        // One may be `"${var.name}-a"`, and the other `"${var.name}-b"`.
        (by_name.clone(), by_name),
    ] {
        assert_eq!(
            fate_of_second(&two_providers(&default, &other)),
            "other_account",
            "{default} {other}"
        );
    }
}

#[test]
fn providers_that_the_plan_shows_in_one_account_share_a_stack() {
    let allowing =
        |profile| json!({"profile": constant(profile), "allowed_account_ids": constant([ONE])});
    for (default, other) in [
        (
            json!({"profile": constant("a")}),
            json!({"profile": constant("a"), "max_retries": constant(2)}),
        ),
        (allowing("a"), allowing("b")),
        (allowing("a"), json!({"assume_role": [role(TWO), role(ONE)]})),
        (json!({}), json!({"profile": unknown(&["var.nothing"]), "assume_role": [{}]})),
    ] {
        assert_eq!(fate_of_second(&two_providers(&default, &other)), "mapped", "{default} {other}");
    }
}

#[test]
fn the_arns_of_what_exists_show_whether_two_profiles_are_one_account() {
    for (second, expected) in [(ONE, "mapped"), (TWO, "other_account")] {
        let mut plan =
            two_providers(&json!({"profile": constant("a")}), &json!({"profile": constant("b")}));
        for (position, account) in [ONE, second].into_iter().enumerate() {
            let after = json!({"arn": format!("arn:aws:sns:eu-west-1:{account}:t{position}")});
            plan["resource_changes"][position]["change"] =
                json!({"actions": ["no-op"], "after": after});
        }
        assert_eq!(fate_of_second(&plan), expected);
    }
}

#[test]
fn credentials_that_are_written_alike_for_two_regions_are_one_account() {
    let provider = |region| json!({"region": constant(region), "profile": unknown(&["var.name"])});
    assert_eq!(
        fate_of_second(&two_providers(&provider("eu-west-1"), &provider("us-east-1"))),
        "other_region"
    );
}

#[test]
fn a_region_that_the_plan_does_not_show_is_not_taken_for_another() {
    let named = json!({"region": constant("eu-west-1")});
    let (home, away) =
        (json!({"region": unknown(&["local.home"])}), json!({"region": unknown(&["local.away"])}));
    for (default, other) in [(&named, &away), (&home, &away), (&home, &named), (&json!({}), &named)]
    {
        assert_eq!(
            fate_of_second(&two_providers(default, other)),
            "other_region",
            "{default} {other}"
        );
    }
    assert_eq!(fate_of_second(&two_providers(&home, &home)), "mapped");

    let by_target =
        Case::of(two_providers(&home, &away).to_string()).option("target", "aws_sns_topic.b");
    by_target.convert().entry("mapped", "aws_sns_topic.b");
    let by_region =
        Case::of(two_providers(&home, &named).to_string()).option("region", "eu-west-1");
    assert_eq!(skipped(&by_region.convert()), [("aws_sns_topic.a", "other_region")]);
}

#[test]
fn state_shows_accounts_by_its_arns() {
    let foreign = json!({"arn": format!("arn:aws:sns:eu-west-1:{TWO}:c"), "name": "c"});
    let topics = [
        topic("aws_sns_topic.a", "a"),
        topic("aws_sns_topic.b", "b"),
        ("aws_sns_topic.c".into(), foreign),
    ];
    assert_eq!(skipped(&state(topics).convert()), [("aws_sns_topic.c", "other_account")]);
}
