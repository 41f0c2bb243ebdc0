//! Values that turn on Terraform's types. The right ones are those of a real apply.

use serde_json::{Value, json};

use crate::harness::{Answer, Case};
use crate::plans::{Plan, unknown};

/// The value of a parameter, with the queue's ARN as `ARN`.
fn text(answer: &Answer, address: &str) -> String {
    let queue = format!("${{{}.Arn}}", answer.logical_id("aws_sqs_queue.q"));
    answer.properties(address)["Value"]["Fn::Sub"].as_str().unwrap().replace(&queue, "ARN")
}

#[test]
fn a_list_equals_no_tuple() {
    let answer = Case::of_fault("types").convert();
    let resource =
        &answer.properties("aws_iam_policy.equality")["PolicyDocument"]["Statement"][0]["Resource"];
    assert_eq!(*resource, json!([{"Fn::GetAtt": [answer.logical_id("aws_sqs_queue.q"), "Arn"]}]));
}

#[test]
fn declared_types_convert() {
    let answer = Case::of_fault("types").convert();
    let expected = json!({"a_queue": "ARN", "b_lookup": "closed", "c_coalesce": "8080", "d_set": ["a", "b"], "e_concat": ["1", "x"]});
    assert_eq!(
        serde_json::from_str::<Value>(&text(&answer, "aws_ssm_parameter.types")).unwrap(),
        expected
    );
    assert_eq!(text(&answer, "aws_ssm_parameter.typed"), "ARN|a,b|gold");
    assert_eq!(text(&answer, "aws_ssm_parameter.convert"), "ARN|7");
}

#[test]
fn flags_may_be_in_quotes() {
    let answer = Case::of_fault("types").convert();
    let flags = text(&answer, "module.typed.aws_ssm_parameter.flags");
    assert!(flags.starts_with("ARN|${") && flags.ends_with("}|\"fallback\""), "{flags}");
    assert!(!answer.0.to_string().contains("correct-horse-battery"));
}

#[test]
fn what_an_unknown_id_or_order_leaves_open_is_reported() {
    let answer = Case::of_fault("types").convert();
    for (address, why) in [
        ("aws_iam_policy.id", "`contains` needs `aws_s3_bucket.b.id`"),
        ("aws_ssm_parameter.order", "the order of a set"),
    ] {
        let detail = answer.entry("skipped", address)["detail"].as_str().unwrap();
        assert!(detail.contains(why), "{detail}");
    }
}

/// The template's `DisplayName` for an expression that reads two roles and two security groups.
fn display_name(expression: &str) -> Option<Value> {
    let mut source =
        format!("resource \"aws_sns_topic\" \"it\" {{\n display_name = {expression}\n}}\n");
    let mut plan = Plan::default();
    for (type_name, name) in [
        ("aws_sqs_queue", "a"),
        ("aws_sqs_queue", "b"),
        ("aws_security_group", "a"),
        ("aws_security_group", "b"),
    ] {
        source.extend([
            "resource \"",
            type_name,
            "\" \"",
            name,
            "\" { name = \"name-",
            name,
            "\" }\n",
        ]);
        plan =
            plan.resource(&format!("{type_name}.{name}"), &json!({"name": format!("name-{name}")}));
    }
    let named = regex::Regex::new(r"aws_\w+\.[ab]\.\w+").unwrap();
    let references: Vec<_> = named.find_iter(expression).map(|it| it.as_str()).collect();
    let mut case =
        plan.resource("aws_sns_topic.it", &json!({"display_name": unknown(&references)})).case();
    case.files = vec![("main.tf".to_owned(), source.into())];
    case.convert().properties("aws_sns_topic.it").get("DisplayName").cloned()
}

#[test]
fn identifiers_differ_only_where_that_is_certain() {
    for (expression, expected) in [
        (r#"aws_security_group.a.id == "sg-1""#, Some("false")),
        ("aws_security_group.a.id == aws_security_group.b.id", Some("false")),
        (r#"aws_sqs_queue.a.arn == "arn:aws:sqs:eu-west-1:111122223333:other""#, Some("false")),
        (r#""${aws_sqs_queue.a.arn}/*" == aws_sqs_queue.b.arn"#, Some("false")),
        (r#"aws_sqs_queue.a.arn == "arn:aws:sqs:eu-west-1:111122223333:name-a""#, None),
        (
            r#"aws_sqs_queue.a.id == "https://sqs.eu-west-1.amazonaws.com/111122223333/name-a""#,
            None,
        ),
        ("aws_sqs_queue.a.arn == aws_sqs_queue.a.id", None),
    ] {
        assert_eq!(display_name(expression), expected.map(Value::from), "{expression}");
    }
}

#[test]
fn the_order_of_a_set_shows_only_where_it_is_known() {
    let ids = "toset([aws_security_group.b.id, aws_security_group.a.id])";
    for (expression, expected) in [
        (format!("[for id in {ids} : id][0]"), None),
        (format!("join(\",\", [for id in {ids} : \"x\"])"), None),
        (format!("\"%{{ for id in {ids} }}${{id}}%{{ endfor }}\""), None),
        (format!("jsonencode({ids})"), None),
        (format!("element(flatten([{ids}[*]]), 0)"), None),
        (format!("length(toset([for id in {ids} : \"${{id}}/x\"]))"), Some("2")),
        (r#"tolist(toset([{ a = "z", id = aws_security_group.a.id }, { a = "y", id = aws_security_group.b.id }]))[0].a"#.to_owned(), Some("y")),
    ] {
        assert_eq!(display_name(&expression), expected.map(Value::from), "{expression}");
    }
}

#[test]
fn try_catches_terraforms_errors_and_not_our_gaps() {
    for (expression, expected) in [
        (r#"try({ for it in ["k", "k"] : it => aws_sqs_queue.a.arn }.k, "twice")"#, Some("twice")),
        (r#"try({ a = file("unsent"), b = "first" }, { b = aws_sqs_queue.a.arn }).b"#, None),
        (r#"try([aws_sqs_queue.a.arn, regex("(?=a)", "a")][0], "fallback")"#, None),
    ] {
        assert_eq!(display_name(expression), expected.map(Value::from), "{expression}");
    }
}

#[test]
fn element_wraps_around_a_split() {
    let selected = display_name(r#"element(split("/", aws_sqs_queue.a.arn), 1)"#).unwrap();
    let text = selected["Fn::Select"][1]["Fn::Split"][1]["Fn::Sub"].as_str().unwrap();
    assert!(text.split_once('/').is_some_and(|(one, other)| one == other), "{text}");
    let sure = display_name(r#"element(split(":", aws_sqs_queue.a.arn), 5)"#).unwrap();
    assert!(sure["Fn::Select"][1]["Fn::Split"][1]["Fn::GetAtt"].is_array());
}

#[test]
fn a_key_that_would_call_a_macro_is_reported() {
    let arguments = json!({"name": "a", "tags": {"Fn::Transform": "x", "Team": "orders"}, "type": "String", "value": "v"});
    let answer = Plan::default().resource("aws_ssm_parameter.a", &arguments).case().convert();
    assert_eq!(answer.lost("aws_ssm_parameter.a").len(), 1);
    assert!(!answer.0["template"].to_string().contains("Fn::Transform"));
}
