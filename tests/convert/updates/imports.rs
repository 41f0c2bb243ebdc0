//! Updates of a stack that was imported.

use serde_json::{Value, json};

use super::NONE;
use crate::harness::{Answer, Case, fault_folder, fixture_folder, fixture_names};

fn applied_shop() -> Case {
    let mut case = Case::of_fault("shop");
    case.plan = std::fs::read(fault_folder("shop").join("applied.json")).unwrap();
    case
}

fn imported_shop() -> Answer {
    applied_shop().option("mode", "import").convert()
}

#[test]
fn every_applied_fixture_against_its_import_adds_replaces_and_removes_nothing() {
    let names = fixture_names().into_iter();
    let applied: Vec<_> =
        names.filter(|it| fixture_folder(it).join("applied.json").exists()).collect();
    assert!(applied.len() >= 8);
    for name in applied {
        let import = Case::applied(&name).option("mode", "import").convert();
        let update = Case::applied(&name).over(&import);
        assert_eq!(update.upheavals(), NONE, "{name}");
        assert_eq!(Case::applied(&name).over(&update).changes(), NONE, "{name}");
        let custom = Case::applied(&name).option("custom_resources", "true").over(&import);
        assert_eq!(custom.list("skipped").len(), update.list("skipped").len(), "{name}");
        assert!(custom.upheavals().iter().all(|it| it.starts_with("add ")), "{name}");
        assert_eq!(
            Case::applied(&name).option("mode", "import").over(&import).changes(),
            NONE,
            "{name}"
        );

        // Once Terraform has released the resources, its plan is to make them all. The emulator
        // dropped a setting of one API, and to set that is to deploy the API anew.
        let mut upheavals = Case::fixture(&name).over(&import).upheavals();
        upheavals.retain(|it| !it.contains("aws_api_gateway_deployment."));
        assert_eq!(upheavals, NONE, "{name}");
    }
}

#[test]
fn names_chosen_values_and_retention_stay_release_after_release() {
    let import = imported_shop();
    let second = Case::of_fault("shop-2").over(&import);
    let third = Case::of_fault("shop-2").over(&second);
    assert_eq!(third.changes(), NONE);
    for answer in [&second, &third] {
        let bucket = &import.properties("aws_s3_bucket.uploads")["BucketName"];
        assert_eq!(answer.properties("aws_s3_bucket.media")["BucketName"], *bucket);
        assert_eq!(answer.properties("aws_db_instance.main")["AvailabilityZone"], "eu-west-1a");
        assert_eq!(answer.resource("aws_vpc.main")["DeletionPolicy"], "Retain");
        assert_eq!(answer.skip_reason(RECORD), "not_importable");
    }
    let replaced: Vec<_> =
        second.upheavals().into_iter().filter(|it| !it.ends_with("Version")).collect();
    assert_eq!(replaced, ["replace aws_sqs_queue.orders Queue: QueueName"]);
}

const RECORD: &str = r#"module.site.aws_route53_record.site["A"]"#;

#[test]
fn what_stayed_with_terraform_is_made_only_when_asked() {
    let import = imported_shop();
    let update = Case::of_fault("shop").option("custom_resources", "true").over(&import);
    assert_eq!(update.upheavals(), NONE);
    assert_eq!(update.skip_reason("random_password.db"), "not_aws");
    // The guard is in force, with Terraform.
    assert_eq!(update.warnings("guard_missing"), NONE);

    let asked = Case::of_fault("shop").overrides(&json!({RECORD: {"$create": true}})).over(&import);
    assert_eq!(asked.upheavals(), [format!("add {RECORD} RecordSet")]);
    assert_eq!(Case::of_fault("shop").over(&asked).changes(), NONE);
}

#[test]
fn a_real_value_comes_from_the_record_once_the_plan_no_longer_has_it() {
    let import = Case::applied("network").option("mode", "import").convert();
    let update = Case::fixture("network").over(&import);
    let own_id = |answer: &Answer| {
        let rules =
            answer.properties("aws_security_group.endpoints")["SecurityGroupIngress"].clone();
        rules
            .as_array()
            .unwrap()
            .iter()
            .find_map(|it| it["SourceSecurityGroupId"].as_str().map(str::to_owned))
    };
    assert!(own_id(&import).unwrap().starts_with("sg-"));
    assert_eq!(own_id(&update), own_id(&import));
    assert_eq!(update.list("assumed"), &[] as &[Value]);
}

#[test]
fn replacing_what_a_real_value_names_is_not_exact() {
    let mut import = Case::applied("network").option("mode", "import").convert();
    let group = import.logical_id("aws_security_group.endpoints").to_owned();
    import.0["template"]["Resources"][group]["Properties"]["GroupDescription"] = json!("as it was");
    let update = Case::fixture("network").over(&import);
    assert!(update.warnings("real_value_stale")[0].contains("aws_security_group.endpoints"));
    let mended = Case::fixture("network").over(&update);
    assert!(
        mended
            .changes()
            .contains(&"add aws_security_group.endpoints SecurityGroupIngress".to_owned())
    );
}

#[test]
fn a_value_that_only_the_import_knew_is_kept_and_reported() {
    let import = Case::applied("expressions").option("mode", "import").convert();
    let update = Case::fixture("expressions").over(&import);
    let address = "aws_ssm_parameter.impossible_lower";
    assert_eq!(update.properties(address)["Value"], import.properties(address)["Value"]);
    assert_eq!(update.entry("assumed", address)["attribute"], "value");
    assert_eq!(update.0["template"]["Parameters"], import.0["template"]["Parameters"]);
}

#[test]
fn a_second_import_adopts_only_what_the_stack_lacks() {
    let case = applied_shop().option("mode", "import");
    let first = case.clone().option("exclude", "aws_lambda_permission.api").convert();
    let second = case.over(&first);
    assert_eq!(second.changes(), ["add aws_lambda_permission.api Permission"]);
    let [step] = &second.0["import"]["steps"].as_array().unwrap()[..] else { panic!() };
    assert_eq!(step["resources_to_import"].as_array().unwrap().len(), 1);
    for section in ["Resources", "Outputs"] {
        assert_eq!(step["template"][section], second.0["template"][section]);
    }
}

#[test]
fn a_name_that_the_import_spelled_out_is_the_same_when_built_from_a_reference() {
    let import = Case::applied("orders-api").json_only().option("mode", "import").convert();
    let alarm = r#"aws_cloudwatch_metric_alarm.function_errors["api"]"#;
    assert_eq!(import.properties(alarm)["AlarmName"], "orders-staging-api-errors");
    let update = Case::fixture("orders-api").over(&import);
    assert!(update.properties(alarm)["AlarmName"]["Fn::Sub"].is_string());
    assert_eq!(update.upheavals(), NONE);

    let renamed = import.0["template"].to_string().replace("-api-errors", "-api-faults");
    let update = Case::fixture("orders-api").previous(renamed).convert();
    assert_eq!(update.upheavals(), [format!("replace {alarm} Alarm: AlarmName")]);
}
