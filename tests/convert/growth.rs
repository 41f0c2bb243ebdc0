//! Shapes whose plain conversion would be quadratic. The limit on steps stands in for a clock.

#[path = "../../benches/ratios/counted.rs"]
mod counted;

use serde_json::json;
use tf2cfn::ErrorCode;

use crate::harness::Case;
use crate::plans::Plan;

const COUNT: usize = 200;

/// With room for 60 steps an instance, which a pass over all the others would use up.
fn linear(shape: counted::Shape) -> Case {
    let mut case = Case::of(shape.plan).option("split", "never");
    case.files = shape.files;
    case.limits.max_eval_steps = 60 * COUNT;
    case
}

#[test]
fn each_instance_picks_its_own_member_of_a_list_that_is_made_once() {
    for picked in [
        "element(aws_sns_topic.a[*].arn, count.index)",
        "aws_sns_topic.a.*.arn[count.index]",
        "element(concat(aws_sns_topic.a.*.arn, [\"\"]), count.index)",
        "[for topic in aws_sns_topic.a : topic.arn][count.index]",
        "try(slice(aws_sns_topic.a[*].arn, count.index, count.index + 1)[0], null)",
    ] {
        let answer = linear(counted::element(COUNT, picked)).convert();
        for index in 0..COUNT {
            let topic = answer.logical_id(&format!("aws_sns_topic.a[{index}]"));
            let subscription = answer.resource(&format!("aws_sns_topic_subscription.b[{index}]"));
            assert_eq!(subscription["Properties"]["TopicArn"], json!({"Ref": topic}), "{picked}");
            assert_eq!(subscription.get("DependsOn"), None, "{picked}");
        }
    }
}

#[test]
fn each_of_many_dynamic_blocks_is_paired_with_its_own_in_the_plan() {
    let answer = linear(counted::ingress(COUNT)).convert();
    let rules = &answer.properties("aws_security_group.b[0]")["SecurityGroupIngress"];
    let mut found: Vec<_> = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["FromPort"].as_u64().unwrap(), it["SourceSecurityGroupId"].clone()))
        .collect();
    found.sort_by_key(|(port, _)| *port);
    let source = |port| answer.logical_id(&format!("aws_security_group.a[{}]", port - 1));
    let rule = |port| (port, json!({"Fn::GetAtt": [source(port), "GroupId"]}));
    assert_eq!(found, (1..=COUNT as u64).map(rule).collect::<Vec<_>>());
    assert_eq!(answer.0["report"]["verdict"], "exact");
}

#[test]
fn every_wait_between_two_blocks_is_kept_or_the_plan_is_refused() {
    let shape = counted::depends_on(COUNT);
    let mut case = Case::of(shape.plan).option("split", "never");
    case.files = shape.files;
    for mut case in [case.clone(), case.json_only()] {
        let answer = case.convert();
        let waits = answer.resource("aws_sqs_queue.b[7]")["DependsOn"].as_array().unwrap();
        assert_eq!(waits.len(), COUNT);

        case.limits.max_memory_bytes = 4 << 20;
        let error = case.error();
        assert_eq!(error.code, ErrorCode::MemoryExceeded);
        assert!(error.detail.contains("`aws_sqs_queue.b[104]`"), "{}", error.detail);
        assert!(error.detail.contains("`depends_on`"));
    }
}

#[test]
fn a_plan_in_more_places_than_an_answer_may_have_stacks_is_refused() {
    let topic = |plan: Plan, number| {
        let arguments = json!({"name": "t", "region": format!("region-{number}")});
        plan.resource(&format!("aws_sns_topic.t{number}"), &arguments)
    };
    let error = (0..=1000).fold(Plan::default(), topic).case().option("stacks", "all").error();
    assert_eq!(error.code, ErrorCode::SplitImpossible);
}
