//! Network resources whose CloudFormation form differs from Terraform's in more than names.

use serde_json::{Value, json};

use crate::harness::Case;
use crate::plans::{Plan, unknown};

#[test]
fn a_member_of_a_list_attribute_is_selected() {
    let answer = Case::fixture("vpc").convert();
    let blocks = json!({"Fn::GetAtt": [answer.logical_id("aws_vpc.main"), "Ipv6CidrBlocks"]});
    let mut outputs = answer.0["template"]["Outputs"].as_object().unwrap().values();
    assert!(outputs.any(|output| output["Value"] == json!({"Fn::Select": [0, blocks]})));
}

#[test]
fn the_rule_that_allows_all_egress_is_made_last() {
    let answer = Case::fixture("vpc").convert();
    let rule = answer.resource("aws_security_group_rule.anywhere");
    assert_eq!(rule["Properties"]["CidrIp"], "0.0.0.0/0");
    let ipv6 = &answer.entry("mapped", "aws_security_group_rule.anywhere")["logical_ids"][1];
    let other = json!(answer.logical_id("aws_vpc_security_group_egress_rule.offices"));
    let waits = rule["DependsOn"].as_array().unwrap();
    assert!(waits.contains(ipv6) && waits.contains(&other), "{waits:?}");
}

#[test]
fn a_wildcard_shares_the_validation_record_of_its_base_name() {
    let answer = Case::fixture("dns").convert();
    let domains = |address| {
        let options = answer.properties(address)["DomainValidationOptions"].as_array().unwrap();
        options.iter().map(|it| it["DomainName"].as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(domains("aws_acm_certificate.site"), ["example.com", "api.dev.example.com"]);
    assert_eq!(domains("aws_acm_certificate.single"), ["*.dev.example.com"]);
}

#[test]
fn several_listener_actions_are_numbered() {
    let respond = json!({"type": "fixed-response", "fixed_response": [{"content_type": "text/plain", "status_code": "204"}]});
    let validate = json!({"type": "jwt-validation", "jwt_validation": [{"issuer": "https://a.example", "jwks_endpoint": "https://a.example/keys"}]});
    let listener = json!({"load_balancer_arn": "arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/a/1", "default_action": [validate, respond]});
    let answer = Plan::default().resource("aws_lb_listener.l", &listener).case().convert();
    let actions = &answer.properties("aws_lb_listener.l")["DefaultActions"];
    assert_eq!([&actions[0]["Order"], &actions[1]["Order"]], [1, 2]);
}

#[test]
fn a_function_is_a_target_only_if_its_permission_can_come_first() {
    const FUNCTION: &str = "arn:aws:lambda:eu-west-1:123456789012:function:f";
    const ANY_GROUP: &str = "arn:aws:elasticloadbalancing:eu-west-1:123456789012:targetgroup/*";
    let group = unknown(&["aws_lb_target_group.g.arn", "aws_lb_target_group.g"]);
    let convert = |source: &Value| {
        let permission = json!({"function_name": FUNCTION, "action": "lambda:InvokeFunction", "principal": "elasticloadbalancing.amazonaws.com", "source_arn": source});
        let attachment = json!({"target_group_arn": group, "target_id": FUNCTION});
        Plan::default()
            .resource("aws_lb_target_group.g", &json!({"target_type": "lambda"}))
            .resource("aws_lambda_permission.p", &permission)
            .resource("aws_lb_target_group_attachment.a", &attachment)
            .case()
            .convert()
    };
    let ordered = convert(&json!(ANY_GROUP));
    let permission = ordered.logical_id("aws_lambda_permission.p");
    assert_eq!(ordered.resource("aws_lb_target_group.g")["DependsOn"], json!([permission]));

    let circular = convert(&group);
    circular.entry("skipped", "aws_lb_target_group_attachment.a");
    assert_eq!(circular.properties("aws_lb_target_group.g")["Targets"], Value::Null);
    assert!(circular.properties("aws_lambda_permission.p")["SourceArn"].is_object());
}

#[test]
fn null_user_data_that_an_old_provider_plans_as_unknown_is_not_set() {
    let instance = json!({"ami": "ami-0123456789abcdef0", "instance_type": "t3.micro", "user_data": unknown(&["var.user_data"])});
    let answer = Plan::default().resource("aws_instance.i", &instance).case().convert();
    assert_eq!(answer.properties("aws_instance.i")["UserData"], Value::Null);
    assert_eq!(answer.lost("aws_instance.i"), []);
}

#[test]
fn default_tags_are_seen_where_tags_all_is_read_only() {
    let answer = Case::fixture("network").json_only().convert();
    assert_eq!(
        answer.lost("aws_vpc_security_group_egress_rule.app_https"),
        [("tags", "no_property")]
    );
}
