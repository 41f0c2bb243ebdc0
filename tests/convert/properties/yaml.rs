//! A template says the same in YAML as in JSON.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::check;
use crate::harness::Case;
use crate::plans::Plan;

/// Text that YAML 1.1, which CloudFormation reads, or YAML 1.2 takes for something else when it is
/// bare.
const MISTAKEN: [&str; 30] = [
    "2012-10-17",
    "2001-12-14 21:59:43",
    "012345678901",
    "089",
    "on",
    "Off",
    "y",
    "N",
    "yes",
    "true",
    "null",
    "~",
    "1e3",
    "1.",
    ".5",
    "+1",
    "0o7",
    "0x1F",
    "0b11",
    "1_000",
    "1:30",
    "1:30.5",
    ".inf",
    ".NaN",
    "=",
    "<<",
    "*",
    "!Ref a",
    "- a",
    "a: b",
];

fn texts() -> impl Strategy<Value = String> {
    let awkward =
        "[a1 \n\r\t#:'\"\\\\|>\\-\u{0}\u{1b}\u{7f}\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}é🚀]{0,8}";
    let long = "([a-z]{1,30}( |  |\n| \n|\n |\n\n)){1,12}";
    prop_oneof![
        prop::sample::select(&MISTAKEN[..]).prop_map(str::to_owned),
        awkward,
        long,
        any::<String>()
    ]
}

fn case(texts: &[(String, String)], threshold: &Value) -> Case {
    let parameters: Value = texts.iter().map(|(key, text)| (key.clone(), json!(text))).collect();
    let alarm = json!({"metric_name": "m", "period": 60, "comparison_operator": "LessThanThreshold", "evaluation_periods": 1, "threshold": threshold});
    Plan::default()
        .resource(
            "awscc_cloudformation_stack.s",
            &json!({"stack_name": "s", "template_url": "https://t", "parameters": parameters}),
        )
        .resource("awscc_cloudwatch_alarm.a", &alarm)
        .case()
}

fn yaml(case: Case) -> String {
    String::from_utf8(case.option("output", "template").option("format", "yaml").body()).unwrap()
}

#[test]
fn any_text_and_number_reads_back_equal() {
    let numbers = "-?(0|[1-9][0-9]{0,24})(\\.[0-9]{0,12}[1-9])?";
    check(
        200,
        &(prop::collection::btree_map(texts(), texts(), 2..6), numbers),
        |(texts, number)| {
            let case = case(&Vec::from_iter(texts.clone()), &number.parse().unwrap());
            let answer = case.convert();
            assert_eq!(
                answer.properties("awscc_cloudformation_stack.s")["Parameters"],
                json!(texts)
            );
            let threshold = answer.properties("awscc_cloudwatch_alarm.a")["Threshold"].to_string();
            let digits =
                |text: &str| text.trim_matches('"').parse::<bigdecimal::BigDecimal>().unwrap();
            assert_eq!(digits(&threshold), digits(&number));
            assert_eq!(serde_saphyr::from_str::<Value>(&yaml(case)).unwrap(), answer.0["template"]);
        },
    );
}

#[test]
fn what_either_version_of_yaml_would_mistake_is_quoted() {
    let yaml = yaml(case(&MISTAKEN.map(|it| (it.to_owned(), it.to_owned())), &json!(1)));
    let count = |text: &str| {
        yaml.matches(&format!("\"{text}\"")).count() + yaml.matches(&format!("'{text}'")).count()
    };
    let bare: Vec<_> = MISTAKEN.into_iter().filter(|text| count(text) != 2).collect();
    assert_eq!(bare, [""; 0], "{yaml}");
}
