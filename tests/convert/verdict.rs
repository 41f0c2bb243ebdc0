//! `report.verdict`, what counts against it, and what `$accept` takes out of the count.

use serde_json::{Value, json};
use tf2cfn::{ErrorCode, Verdict};

use crate::harness::Case;
use crate::plans::{Plan, unknown};

fn topic() -> Value {
    Plan::default().resource("aws_sns_topic.t", &json!({"name": "t"})).json()
}

/// The codes of the warnings about the plan, once the verdict, `strict` and the Markdown all say
/// incomplete.
fn incomplete(case: &Case) -> Vec<String> {
    let report = case.run().unwrap().report;
    assert_eq!(report.verdict, Verdict::Incomplete);
    assert_eq!(case.clone().option("strict", "true").error().code, ErrorCode::StrictFailed);
    let markdown = String::from_utf8(case.clone().option("output", "markdown").body()).unwrap();
    assert!(markdown.contains("not exact") && markdown.contains("`incomplete`"), "{markdown}");
    report.warnings.iter().filter(|it| it.code.is_urgent()).map(|it| it.code.to_string()).collect()
}

fn is_exact(case: Case) -> bool {
    case.option("strict", "true").run().is_ok_and(|it| it.report.verdict == Verdict::Exact)
}

#[test]
fn an_errored_targeted_or_destroy_plan_is_incomplete() {
    assert!(is_exact(Case::of(topic().to_string())));
    assert_eq!(incomplete(&Case::of_fault("errored-plan")), ["plan_errored"]);
    let mut targeted = topic();
    targeted["complete"] = json!(false);
    assert_eq!(incomplete(&Case::of(targeted.to_string())), ["plan_incomplete"]);
    let mut destroying = topic();
    destroying["resource_changes"][0]["change"] = json!({"actions": ["delete"], "after": null});
    assert_eq!(incomplete(&Case::of(destroying.to_string())), ["plan_destroys"]);
}

#[test]
fn a_targeted_plan_that_does_not_say_so_is_told_by_what_it_lacks() {
    let queue = json!({"address": "aws_sqs_queue.q", "mode": "managed", "type": "aws_sqs_queue", "name": "q"});
    let mut in_state = topic();
    in_state["prior_state"] = json!({"values": {"root_module": {"resources": [queue]}}});
    assert_eq!(incomplete(&Case::of(in_state.to_string())), ["plan_incomplete"]);

    let mut in_module = topic();
    in_module["configuration"]["root_module"]["module_calls"] =
        json!({"m": {"module": {"resources": [queue]}}});
    assert_eq!(incomplete(&Case::of(in_module.to_string())), ["plan_incomplete"]);
    in_module["configuration"]["root_module"]["module_calls"]["m"]["count_expression"] =
        json!({"constant_value": 0});
    assert!(is_exact(Case::of(in_module.to_string())));
}

#[test]
fn a_block_that_the_source_switches_off_is_no_sign_of_a_target() {
    let mut plan = Plan::default()
        .resource("aws_sns_topic.t", &json!({}))
        .resource("aws_sqs_queue.q", &json!({}))
        .json();
    plan["resource_changes"].as_array_mut().unwrap().pop();
    for (body, exact) in
        [("for_each = toset([])", true), ("lifecycle {\n enabled = false\n}", true), ("", false)]
    {
        let hcl = format!(
            "resource \"aws_sns_topic\" \"t\" {{}}\nresource \"aws_sqs_queue\" \"q\" \
             {{\n{body}\n}}"
        );
        let mut case = Case::of(plan.to_string());
        case.files.push(("main.tf".to_owned(), hcl.into()));
        assert_eq!(is_exact(case), exact, "{body}");
    }
}

#[test]
fn a_plan_whose_changes_were_filtered_is_told_so() {
    let whole: Value = serde_json::from_slice(&Case::of_fault("moved-file-system").plan).unwrap();
    let (mut fewer, mut none) = (whole.clone(), whole);
    fewer["resource_changes"].as_array_mut().unwrap().pop();
    none.as_object_mut().unwrap().remove("resource_changes");
    let mut bare = none.clone();
    bare.as_object_mut().unwrap().remove("planned_values");
    for plan in [fewer, none, bare] {
        let case = Case::of(plan.to_string());
        assert_eq!(incomplete(&case), ["plan_incomplete"]);
        let warnings = case.run().unwrap().report.warnings;
        assert!(
            warnings.iter().any(
                |it| it.detail.contains("`resource_changes`") && it.detail.contains("filtered")
            )
        );
    }
}

#[test]
fn a_resource_with_an_unknown_action_is_incomplete_and_needs_values() {
    for actions in [json!(["adopt"]), json!(["create", "adopt"]), json!([])] {
        let mut plan = topic();
        plan["resource_changes"][0]["change"]["actions"] = actions;
        let case = Case::of(plan.to_string());
        assert_eq!(incomplete(&case), ["change_unknown"]);
        assert_eq!(case.convert().properties("aws_sns_topic.t")["TopicName"], "t");
        plan["resource_changes"][0]["change"] = json!({"actions": ["adopt"], "after": null});
        assert_eq!(Case::of(plan.to_string()).convert().skip_reason("aws_sns_topic.t"), "refused");
    }
}

#[test]
fn an_action_is_mentioned_from_any_input() {
    let case = Case::of_fault("action-trigger");
    assert!(
        case.convert().warnings("action_not_invoked")[0]
            .starts_with("aws_sns_topic.acted has an `action_trigger`")
    );
    let alone = case.clone().json_only().convert();
    assert!(alone.warnings("action_not_invoked")[0].starts_with("action.aws_lambda_invoke.seed "));
    assert!(is_exact(case));
}

#[test]
fn what_steers_terraform_is_mentioned_once_for_each_block() {
    let case = Case::of_fault("stores-and-moves");
    let subjects = |case: &Case, code| {
        let answer = case.convert();
        answer
            .warnings(code)
            .iter()
            .map(|it| it.split(" and ").next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        subjects(&case, "ignore_changes"),
        [
            "aws_ssm_parameter.tuned has `ignore_changes` (tags, value),",
            "module.logs.aws_cloudwatch_log_group.this has `ignore_changes` (retention_in_days),",
        ]
    );
    assert!(
        subjects(&case, "behaviour_differs").iter().any(|it| it.contains("`replace_triggered_by`"))
    );
    for case in [case.clone(), case.clone().json_only()] {
        let checked = subjects(&case, "condition_not_checked");
        let names: Vec<_> = checked.iter().map(|it| it.split(' ').next().unwrap()).collect();
        assert_eq!(names, ["aws_ssm_parameter.tuned", "output.vpc"]);
    }
    assert_eq!(
        subjects(&case.option("exclude", "aws_ssm_parameter.tuned"), "condition_not_checked").len(),
        1
    );
}

#[test]
fn an_accepted_attribute_stays_in_the_report_and_counts_against_nothing() {
    let arguments = json!({"name": "t", "display_name": unknown(&["local.x"]), "tracing_config": unknown(&["local.x"])});
    let case = Plan::default().resource("aws_sns_topic.t", &arguments).case();
    let accepting = |accepted: Value| {
        case.clone().overrides(&json!({"aws_sns_topic.t": {"$accept": accepted}}))
    };
    assert!(!is_exact(accepting(json!(["display_name"]))));
    for accepted in [json!(["display_name", "tracing_config"]), json!(true)] {
        let answer = accepting(accepted.clone()).convert();
        assert!(
            answer.list("lost").len() == 2
                && answer.list("lost").iter().all(|it| it["accepted"] == true)
        );
        assert_eq!(answer.0["template"], case.convert().0["template"]);
        assert!(
            is_exact(accepting(accepted.clone()))
                && is_exact(accepting(accepted).option("on_unresolved", "parameter"))
        );
    }
    assert_eq!(accepting(json!(["name"])).convert().warnings("override_unused").len(), 1);
    assert_eq!(accepting(json!("display_name")).error().code, ErrorCode::InvalidOverrides);
}

#[test]
fn a_skip_is_accepted_under_its_instance_its_block_or_a_module() {
    let mut plan = topic();
    let address = "module.m[\"a\"].aws_made_up.x[1]";
    let change = json!({"address": address, "mode": "managed", "change": {"actions": ["create"], "after": {}}});
    plan["resource_changes"].as_array_mut().unwrap().push(change);
    let accepts = |key: &str, accepted: Value| {
        is_exact(Case::of(plan.to_string()).overrides(&json!({key: {"$accept": accepted}})))
    };
    for key in [address, "module.m.aws_made_up.x", "module.m[\"a\"]", "module.m"] {
        assert!(accepts(key, json!(true)), "{key}");
    }
    for key in ["module.m[\"b\"]", "aws_made_up.x", "module.m.aws_made_up.x[0]"] {
        assert!(!accepts(key, json!(true)), "{key}");
    }
    assert!(!accepts(address, json!(["name"])));
}

#[test]
fn an_empty_template_is_incomplete_unless_everything_was_excluded() {
    let shortfall = |case: Case| case.run().unwrap().report.shortfall();
    let empty = Some("the template is empty".to_owned());
    let foreign = Plan::default().resource("random_pet.name", &json!({"length": 2})).case();
    assert_eq!(shortfall(foreign), empty);
    let case = Case::of(topic().to_string());
    assert_eq!(shortfall(case.clone().option("target", "aws_sns_topic.mistyped")), empty);
    assert!(is_exact(case.option("exclude", "aws_sns_topic.t")));
}

#[test]
fn a_template_past_a_quota_is_incomplete() {
    let mut plan = Plan::default();
    for number in 0..501 {
        plan = plan
            .resource(&format!("aws_sns_topic.t{number}"), &json!({"name": format!("t{number}")}));
    }
    let case = plan.case();
    assert!(is_exact(case.clone()));
    assert_eq!(incomplete(&case.option("split", "never")), ["quota_exceeded"]);
}
