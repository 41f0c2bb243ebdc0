//! Containers, databases and caches: where CloudFormation and the provider behave differently.

use serde_json::json;

use crate::harness::{Answer, Case};
use crate::plans::{Plan, unknown};

fn waits_for(answer: &Answer, address: &str, earlier: &str) -> bool {
    let name = json!(answer.logical_id(earlier));
    answer.resource(address)["DependsOn"].as_array().is_some_and(|names| names.contains(&name))
}

#[test]
fn a_service_waits_for_the_listener_of_its_target_group() {
    let answer = Case::fixture("orchestration").convert();
    assert!(waits_for(&answer, "aws_ecs_service.api", "aws_lb_listener.http"));
    assert!(!waits_for(&answer, "aws_ecs_service.agent", "aws_lb_listener.http"));
}

#[test]
fn a_proxy_waits_for_instances_that_name_its_cluster_in_another_way() {
    let answer = Case::fixture("databases").convert();
    assert!(waits_for(&answer, "aws_db_proxy_target.ledger", "aws_rds_cluster_instance.ledger[0]"));
}

#[test]
fn an_enum_of_any_case_keeps_the_users_spelling() {
    let answer = Case::fixture("orchestration").convert();
    let container = &answer.properties("aws_batch_job_definition.report")["ContainerProperties"];
    assert_eq!(container["ResourceRequirements"][0]["Type"], "VCPU");
}

#[test]
fn a_public_repository_converts_in_its_own_region() {
    let answer = Case::fixture("orchestration").option("region", "us-east-1").convert();
    let catalog = &answer.properties("aws_ecrpublic_repository.tools")["RepositoryCatalogData"];
    assert_eq!(catalog["RepositoryDescription"], "Build tools");
}

#[test]
fn the_providers_default_never_stands_in_for_an_unknown_value() {
    let database = |mut arguments: serde_json::Value| {
        (arguments["engine"], arguments["instance_class"]) =
            (json!("mysql"), json!("db.t4g.micro"));
        Plan::default().resource("aws_db_instance.d", &arguments).case().convert()
    };
    assert_eq!(database(json!({})).properties("aws_db_instance.d")["BackupRetentionPeriod"], 0);
    let answer = database(json!({"backup_retention_period": unknown(&["local.days"])}));
    assert_eq!(answer.properties("aws_db_instance.d").get("BackupRetentionPeriod"), None);
}

#[test]
fn a_databases_id_is_its_identifier_before_provider_5() {
    let source = |name: &str| {
        let database = json!({name: "shop", "engine": "mysql", "instance_class": "db.t4g.micro"});
        let replica = json!({"replicate_source_db": unknown(&["aws_db_instance.d.id", "aws_db_instance.d"]), "instance_class": "db.t4g.micro"});
        let plan = Plan::default().resource("aws_db_instance.d", &database);
        let answer = plan.resource("aws_db_instance.r", &replica).case().convert();
        answer.properties("aws_db_instance.r")["SourceDBInstanceIdentifier"].clone()
    };
    assert!(source("name")["Ref"].is_string());
    assert_eq!(source("db_name")["Fn::GetAtt"][1], "DbiResourceId");
}

#[test]
fn a_name_beside_a_prefix_was_not_set() {
    let group = json!({"name": unknown(&["local.name"]), "name_prefix": "shop-", "family": "mysql8.4", "description": "Shop"});
    let answer = Plan::default().resource("aws_db_parameter_group.g", &group).case().convert();
    assert_eq!(answer.lost("aws_db_parameter_group.g"), [("name_prefix", "terraform_only")]);
}
