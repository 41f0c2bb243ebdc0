//! What the plan's JSON does not show is carried or reported, on plans that the real provider made.

use std::fs;

use serde_json::{Value, json};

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
        assert_eq!(answer.lost("aws_lambda_function.whole"), [("dead_letter_config", "unresolved")]);
        assert_eq!(
            answer.lost("aws_ecs_cluster.nested"),
            [("configuration[0].execute_command_configuration", "unresolved")]
        );
        for address in ["aws_db_parameter_group.mixed", "aws_security_group.hidden"] {
            assert_eq!(answer.skip_reason(address), "unresolved_required");
        }
        for address in ["module.plain.aws_security_group.plain", "module.plain.aws_s3_bucket.plain"] {
            assert_eq!(answer.lost(address), []);
        }
    }
}

#[test]
fn a_block_that_the_provider_could_compute_is_told_by_what_it_reads() {
    for case in by_both_tools() {
        let case = case.option("target", "module.computed");
        let answer = case.convert();
        let [warning] = answer.warnings("block_hidden")[..] else { panic!("one warning is expected") };
        assert!(warning.contains("aws_cloudwatch_log_group.logs.arn"), "{warning}");
        assert!(warning.contains("one of: module.computed.aws_lambda_function.traced"), "{warning}");
        assert_eq!(case.run().unwrap().report.shortfall().unwrap(), "a dynamic block may be missing");
    }
}

#[test]
fn a_fallback_for_a_null_variable_is_carried_from_an_applied_plan() {
    let answer = case("null-fallbacks", "applied.json").convert();
    for (name, period) in [("coalesced", 600), ("chosen", 700), ("tried", 800)] {
        let properties = answer.properties(&format!("aws_sqs_queue.{name}"));
        assert_eq!(properties["KmsDataKeyReusePeriodSeconds"], json!(period), "{name}");
    }
    assert_eq!(answer.properties("aws_sqs_queue.named")["QueueName"], "named");
    assert_eq!(answer.properties("aws_sqs_queue.unnamed")["QueueName"], Value::Null);
}
