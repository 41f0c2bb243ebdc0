//! What the plan's JSON alone may and may not be taken to say.

use serde_json::json;

use crate::harness::Case;
use crate::plans::{Plan, TRUST, known, unknown};

#[test]
fn an_identifier_is_inferred_only_where_the_argument_takes_exactly_that() {
    let plan = Plan::default()
        .resource("aws_vpc.main", &json!({"cidr_block": "10.0.0.0/16"}))
        .resource("aws_route_table.main", &json!({"vpc_id": unknown(&["aws_vpc.main.id", "aws_vpc.main"])}))
        .resource(
            "aws_ssm_parameter.p",
            &json!({"name": "p", "type": "String", "value": unknown(&["aws_vpc.main.id", "aws_vpc.main"])}),
        );
    let answer = plan.case().convert();
    assert_eq!(
        answer.properties("aws_route_table.main")["VpcId"],
        json!({"Ref": answer.logical_id("aws_vpc.main")})
    );
    assert_eq!(answer.entry("assumed", "aws_route_table.main")["attribute"], "vpc_id");
    assert!(
        answer.entry("skipped", "aws_ssm_parameter.p")["detail"]
            .as_str()
            .unwrap()
            .contains("saved plan")
    );
    assert_eq!(answer.warnings("source_missing").len(), 1);
}

#[test]
fn two_candidates_or_a_local_allow_no_guess() {
    for references in [&["aws_vpc.a.id", "aws_vpc.b.id"][..], &["aws_vpc.a.id", "local.other"]] {
        let vpc = json!({"cidr_block": "10.0.0.0/16"});
        let plan = Plan::default().resource("aws_vpc.a", &vpc).resource("aws_vpc.b", &vpc);
        let answer = plan
            .resource("aws_route_table.t", &json!({"vpc_id": unknown(references)}))
            .case()
            .convert();
        assert_eq!(answer.skip_reason("aws_route_table.t"), "unresolved_required");
    }
}

#[test]
fn a_known_name_becomes_a_ref_and_is_no_assumption() {
    let plan = Plan::default()
        .resource("aws_iam_role.r", &json!({"name": "r", "assume_role_policy": TRUST}))
        .resource(
            "aws_iam_instance_profile.p",
            &json!({"role": known("r", &["aws_iam_role.r.name", "aws_iam_role.r"])}),
        );
    let answer = plan.case().convert();
    assert_eq!(
        answer.properties("aws_iam_instance_profile.p")["Roles"],
        json!([{"Ref": answer.logical_id("aws_iam_role.r")}])
    );
    assert!(answer.list("assumed").is_empty());
}

#[test]
fn an_index_follows_count() {
    let answer = Case::fixture("network").json_only().convert();
    let subnet = answer.logical_id("aws_subnet.private[1]");
    assert_eq!(
        answer.properties("aws_route_table_association.private[1]")["SubnetId"],
        json!({ "Ref": subnet })
    );
}

#[test]
fn a_guard_of_unknown_owner_takes_every_candidate_along() {
    let plan = Plan::default()
        .resource("aws_s3_bucket.a", &json!({}))
        .resource("aws_s3_bucket.b", &json!({}))
        .resource(
            "aws_s3_bucket_public_access_block.g",
            &json!({"bucket": unknown(&["local.bucket"]), "block_public_acls": true}),
        );
    let answer = plan.case().convert();
    for bucket in ["aws_s3_bucket.a", "aws_s3_bucket.b"] {
        assert!(answer.entry("skipped", bucket)["detail"].as_str().unwrap().contains("saved plan"));
    }
}

#[test]
fn the_digest_of_user_data_is_never_emitted() {
    let digest = "3a7bd3e2360a3d29eea436fcfb7e44c735d117c4";
    let plan = Plan::default().resource("aws_instance.i", &json!({"ami": "ami-12345678", "instance_type": "t3.micro", "user_data": known(digest, &["local.script"])}));
    assert!(!plan.case().convert().0.to_string().contains(digest));
}

#[test]
fn a_block_that_shows_a_separate_resource_is_not_carried_twice() {
    let answer = Case::applied("identity").json_only().convert();
    assert_eq!(answer.properties("aws_iam_role.deploy").get("Policies"), None);
    assert_eq!(answer.resource("aws_iam_role_policy.deploy")["Type"], "AWS::IAM::RolePolicy");
}

#[test]
fn a_starting_time_becomes_seconds() {
    let arguments = json!({
        "function_name": "audit",
        "event_source_arn": "arn:aws:kinesis:eu-west-1:123456789012:stream/audit",
        "starting_position": "AT_TIMESTAMP",
        "starting_position_timestamp": "2026-01-01T00:00:00Z",
    });
    let answer =
        Plan::default().resource("aws_lambda_event_source_mapping.m", &arguments).case().convert();
    assert_eq!(
        answer.properties("aws_lambda_event_source_mapping.m")["StartingPositionTimestamp"],
        1_767_225_600
    );
}

#[test]
fn an_old_buckets_redirect_is_split_into_protocol_and_host() {
    let arguments =
        json!({"bucket": "old", "website": [{"redirect_all_requests_to": "https://example.com"}]});
    let answer = Plan::default().resource("aws_s3_bucket.b", &arguments).case().convert();
    assert_eq!(
        answer.properties("aws_s3_bucket.b")["WebsiteConfiguration"]["RedirectAllRequestsTo"],
        json!({"HostName": "example.com", "Protocol": "https"})
    );
}

#[test]
fn default_tags_are_carried_where_tags_all_is_read_only() {
    let answer = Case::fixture("buckets-and-tables").json_only().convert();
    assert_eq!(
        answer.properties("aws_s3vectors_vector_bucket.search")["Tags"],
        json!([{"Key": "Team", "Value": "archive"}])
    );
}
