//! What the plan's JSON does not show is carried or reported, on plans that the real provider made.

use std::fs;

use serde_json::json;

use crate::harness::{Case, fault_folder};

fn case(folder: &str, file: &str) -> Case {
    Case::of(fs::read(fault_folder(folder).join(file)).unwrap())
}

fn by_both_tools() -> [Case; 2] {
    ["plan.json", "tofu.json"].map(|file| case("hidden-blocks", file))
}

#[test]
fn a_dynamic_block_with_an_unknown_for_each_is_reported() {
    for case in by_both_tools() {
        let answer = case.convert();
        assert_eq!(
            answer.lost("aws_lambda_function.whole"),
            [("dead_letter_config", "unresolved")]
        );
        assert_eq!(
            answer.lost("aws_ecs_cluster.nested"),
            [("configuration[0].execute_command_configuration", "unresolved")]
        );
        for address in ["aws_db_parameter_group.mixed", "aws_security_group.hidden"] {
            assert_eq!(answer.skip_reason(address), "unresolved_required");
        }
        for address in ["module.plain.aws_security_group.plain", "module.plain.aws_s3_bucket.plain"]
        {
            assert_eq!(answer.lost(address), []);
        }
    }
}

#[test]
fn a_block_that_the_provider_could_compute_is_told_by_what_it_reads() {
    for case in by_both_tools() {
        let case = case.option("target", "module.computed");
        let answer = case.convert();
        let [warning] = answer.warnings("block_hidden")[..] else {
            panic!("one warning is expected")
        };
        assert!(warning.contains("aws_cloudwatch_log_group.logs.arn"), "{warning}");
        assert!(
            warning.contains("one of: module.computed.aws_lambda_function.traced"),
            "{warning}"
        );
        assert_eq!(
            case.run().unwrap().report.shortfall().unwrap(),
            "a dynamic block may be missing"
        );
    }
}

#[test]
fn what_may_be_a_fallback_for_a_null_variable_is_left_out_and_reported() {
    let case = case("null-fallbacks", "applied.json");
    let (answer, report) = (case.convert(), case.run().unwrap().report);
    let assumed: Vec<_> =
        report.assumed.iter().map(|it| format!("{}.{}", it.address, it.attribute)).collect();
    let expected = [
        "aws_sqs_queue.chosen.kms_data_key_reuse_period_seconds",
        "aws_sqs_queue.coalesced.kms_data_key_reuse_period_seconds",
        "aws_sqs_queue.named.name",
        "aws_sqs_queue.tried.kms_data_key_reuse_period_seconds",
    ];
    assert_eq!(assumed, expected);
    assert_eq!(report.shortfall().unwrap(), "4 assumed");
    assert_eq!(
        answer.properties("aws_sqs_queue.tried")["KmsDataKeyReusePeriodSeconds"],
        json!(null)
    );
    assert_eq!(answer.properties("aws_sqs_queue.unnamed")["QueueName"], json!(null));
}
