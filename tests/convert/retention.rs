//! `data=retain`: what is kept when a stack removes or replaces it.

use serde_json::{Value, json};

use crate::harness::{Answer, Case};
use crate::plans::{Plan, unknown};

const KEPT: (&str, &str) = ("RetainExceptOnCreate", "Retain");
const UNSTATED: (&str, &str) = ("", "");

fn policies<'a>(answer: &'a Answer, address: &str) -> (&'a str, &'a str) {
    let text = |key| answer.resource(address)[key].as_str().unwrap_or_default();
    (text("DeletionPolicy"), text("UpdateReplacePolicy"))
}

fn stores() -> Case {
    Case::of_fault("stores-and-moves")
}

#[test]
fn a_file_system_a_user_pool_and_a_key_are_kept_from_any_input() {
    let case = Case::of_fault("moved-file-system");
    for case in [case.clone(), case.clone().json_only(), case.option("split", "always")] {
        let answer = case.convert();
        for address in [
            "aws_efs_file_system.uploads",
            "aws_cognito_user_pool.customers",
            "aws_kms_key.records",
        ] {
            assert_eq!(policies(&answer, address), KEPT, "{address}");
        }
    }
}

#[test]
fn a_cluster_keeps_its_instances_and_its_subnet_group_unless_it_is_disposable() {
    let answer = stores().convert();
    for block in ["aws_rds_cluster.db", "aws_rds_cluster_instance.db", "aws_db_subnet_group.db"] {
        assert_eq!(policies(&answer, &format!("{block}[\"live\"]")), KEPT, "{block}");
        assert!(
            !policies(&answer, &format!("{block}[\"test\"]")).0.starts_with("Retain"),
            "{block}"
        );
    }
    assert_eq!(policies(&answer, "aws_subnet.db[0]"), UNSTATED);
}

#[test]
fn a_secret_keeps_the_alias_that_it_names() {
    let answer = stores().convert();
    assert_eq!(policies(&answer, "aws_secretsmanager_secret.kept"), KEPT);
    assert_eq!(policies(&answer, "aws_kms_alias.data"), KEPT);
    assert_eq!(policies(&answer, "aws_kms_alias.spare"), UNSTATED);
}

#[test]
fn only_the_configuration_can_call_a_store_disposable() {
    let answer = stores().convert();
    for address in
        ["aws_s3_bucket.scratch", "aws_ecr_repository.gone", "aws_secretsmanager_secret.gone"]
    {
        assert_eq!(policies(&answer, address), UNSTATED, "{address}");
    }
    assert_eq!(policies(&answer, "aws_s3_bucket.protected"), ("Retain", "Retain"));
    // The provider's default skips the final backup.
    assert_eq!(policies(&answer, "aws_fsx_lustre_file_system.work"), KEPT);
    let in_doubt = Plan::default()
        .resource("aws_s3_bucket.b", &json!({"force_destroy": unknown(&["local.x"])}));
    assert_eq!(policies(&in_doubt.case().convert(), "aws_s3_bucket.b"), KEPT);
    // Another deployment of a portable template may not be the one that the variable gave up.
    assert_eq!(
        policies(&stores().option("portable", "true").convert(), "aws_s3_bucket.scratch"),
        KEPT
    );
}

#[test]
fn derived_and_awscc_types_are_kept_too() {
    let plan = Plan::default()
        .resource("awscc_logs_log_group.g", &json!({"log_group_name": "g"}))
        .resource("awscc_ecr_repository.r", &json!({"empty_on_delete": true}))
        .resource("aws_timestreamwrite_database.d", &json!({"database_name": "metrics"}));
    let answer = plan.case().convert();
    assert_eq!(policies(&answer, "awscc_logs_log_group.g"), KEPT);
    assert_eq!(policies(&answer, "aws_timestreamwrite_database.d"), KEPT);
    assert_eq!(policies(&answer, "awscc_ecr_repository.r"), UNSTATED);
}

#[test]
fn data_delete_keeps_only_what_the_configuration_asks_for() {
    let answer = stores().option("data", "delete").convert();
    assert_eq!(policies(&answer, "aws_kms_key.data"), UNSTATED);
    assert_eq!(policies(&answer, "aws_rds_cluster.db[\"live\"]"), ("Snapshot", "Snapshot"));
    assert_eq!(policies(&answer, "aws_s3_bucket.protected"), ("Retain", "Retain"));
    let windows = |answer: &Answer| {
        answer
            .warnings("behaviour_differs")
            .iter()
            .filter(|it| it.contains("recovery window"))
            .count()
    };
    assert_eq!((windows(&answer), windows(&stores().convert())), (1, 0));
}

#[test]
fn a_nested_stack_is_not_kept_for_the_stores_in_it() {
    let answer = stores().option("split", "always").convert();
    let nested = answer.0["template"]["Resources"].as_object().unwrap();
    assert!(nested.len() > 1 && nested.values().all(|it| it["DeletionPolicy"] == Value::Null));
}

#[test]
fn a_search_domain_is_upgraded_in_place() {
    let answer = stores().convert();
    assert_eq!(
        answer.resource("aws_opensearch_domain.search")["UpdatePolicy"],
        json!({"EnableVersionUpgrade": true})
    );
}
