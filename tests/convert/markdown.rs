//! `output=markdown`, read with a Markdown parser as GitHub would read it.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::harness::Case;
use crate::states::{reader, state, topic, topic_arn};

fn markdown(case: Case) -> String {
    String::from_utf8(case.option("output", "markdown").body()).unwrap()
}

/// A resource with no rule, and subscriptions that are skipped with it.
fn cascade(name: &str, effects: usize) -> Vec<(String, serde_json::Value)> {
    let subscription = |n| {
        let values =
            json!({"topic_arn": topic_arn(name), "protocol": "email", "endpoint": "a@example.com"});
        (format!("aws_sns_topic_subscription.{name}[{n}]"), values)
    };
    (0..effects).map(subscription).chain([topic(&format!("aws_unheard_of.{name}"), name)]).collect()
}

#[test]
fn the_verdict_comes_first() {
    let exact = markdown(state([topic("aws_sns_topic.t", "t")]));
    assert!(exact.starts_with(
        "## CloudFormation conversion: exact\n\n**1 of 1 resources are in the template.**\n"
    ));
    let flawed = markdown(state(cascade("gone", 2)));
    assert!(
        flawed.starts_with("## CloudFormation conversion: not exact\n\n**0 of 3 resources"),
        "{flawed}"
    );
}

#[test]
fn a_cause_comes_before_its_cascade_and_the_largest_is_first() {
    let report = markdown(state([cascade("few", 1), cascade("many", 9)].concat()));
    let order = [
        "aws_unheard_of.many",
        "<summary>9 more",
        "subscription.many[8]",
        "aws_unheard_of.few",
        "subscription.few[0]",
    ];
    assert!(order.map(|text| report.find(text).unwrap()).is_sorted(), "{report}");
}

#[test]
fn a_huge_report_fits_a_comment_and_says_what_it_leaves_out() {
    let unmapped = (0..1500)
        .map(|n| topic(&format!("aws_unheard_of.u[\"{n}{}\"]", "é".repeat(n)), &format!("u{n}")));
    let lossy =
        (0..400).map(|n| reader(&format!("aws_sns_topic.t[{n}]"), &format!("t{n}"), &["u1"]));
    let report = markdown(state(unmapped.chain(lossy).chain(cascade("big", 900))));
    assert!(report.len() < 65_536 && report.len() > 40_000, "{}", report.len());
    for part in [
        "Skipped resources (2401)",
        "Lost attributes (400)",
        "aws_unheard_of.big",
        "more, which are in the JSON report",
    ] {
        assert!(report.contains(part), "{part}");
    }
    assert_eq!(report.matches("<details>").count(), report.matches("</details>").count());
}

#[test]
fn any_address_or_detail_stays_text() {
    let keys = [
        "</details><img src=x onerror=PLANTED>",
        "` [PLANTED](https://example.com) `",
        "`` ![PLANTED](x) | @PLANTED #1 :smile: www.PLANTED.com",
        "a\n\n# PLANTED\n```\n<!--",
        "**PLANTED** \\\\` &lt; $PLANTED$ \u{202e}",
    ];
    let pair = |(key, n): (&str, usize)| {
        let (cause, effect) =
            (format!("aws_unheard_of.u[\"{key}\"]"), format!("aws_sns_topic.t[\"{key}\"]"));
        [topic(&cause, &format!("u{n}")), reader(&effect, &format!("t{n}"), &[format!("u{n}")])]
    };
    let report = markdown(state(keys.into_iter().zip(0..).flat_map(pair)));
    let mut in_code = 0;
    for event in Parser::new_ext(&report, Options::all()) {
        match event {
            Event::Code(text) => in_code += usize::from(text.contains("PLANTED")),
            Event::Text(text) => {
                assert!(!text.contains(['@', '#', '<', '`', '/', '*', '\u{202e}']), "{text}")
            }
            Event::Html(html) => {
                assert!(!html.contains("PLANTED") && html.contains("details>"), "{html}")
            }
            Event::Start(tag) => {
                let is_ours = matches!(
                    tag,
                    Tag::Heading { .. }
                        | Tag::Paragraph
                        | Tag::Strong
                        | Tag::List(None)
                        | Tag::Item
                        | Tag::HtmlBlock
                );
                assert!(is_ours, "{tag:?}");
            }
            other => assert!(matches!(other, Event::End(_)), "{other:?}"),
        }
    }
    assert!(in_code >= 3 * keys.len());
}
