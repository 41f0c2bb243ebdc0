//! Symbols, secrets, order, and how the source is joined with the plan.

use serde_json::json;

use crate::resolve::evaluate::tests::Case;

const VPC: &str = "resource \"aws_vpc\" \"v\" { cidr_block = \"10.0.0.0/16\" }\n";

fn with_vpc(source: &str, is_applied: bool) -> Case {
    let (action, id) = if is_applied { ("no-op", "vpc-0123456789") } else { ("create", "?") };
    Case::new(&format!("{VPC}{source}")).change(
        action,
        "aws_vpc.v",
        &json!({"cidr_block": "10.0.0.0/16", "id": id}),
    )
}

fn topic(argument: &str, planned: &str, is_applied: bool) -> super::Printed {
    with_vpc(
        &format!("resource \"aws_sns_topic\" \"t\" {{ display_name = {argument} }}"),
        is_applied,
    )
    .change(
        if is_applied { "no-op" } else { "create" },
        "aws_sns_topic.t",
        &json!({"display_name": planned}),
    )
    .run()
}

#[test]
fn a_reference_stays_a_symbol_whether_or_not_it_is_known() {
    for (planned, is_applied) in [("?", false), ("in vpc-0123456789", true)] {
        topic(r#""in ${aws_vpc.v.id}""#, planned, is_applied)
            .has("aws_sns_topic.t.display_name", r#""in "+aws_vpc.v.id"#)
            .has("aws_sns_topic.t after", "")
            .has_no_warning();
    }
}

#[test]
fn a_function_of_a_generated_id_is_inexpressible_though_the_plan_knows_it() {
    topic("upper(aws_vpc.v.id)", "VPC-0123456789", true).has(
        "aws_sns_topic.t.display_name",
        "Inexpressible(`upper` needs `aws_vpc.v.id`, which is known only while deploying \
         (main.tf:2))",
    );
}

#[test]
fn a_function_of_a_configured_value_keeps_the_order() {
    topic("cidrhost(aws_vpc.v.cidr_block, 1)", "10.0.0.1", false)
        .has("aws_sns_topic.t.display_name", r#""10.0.0.1""#)
        .has("aws_sns_topic.t after", "aws_vpc.v");
}

#[test]
fn the_plan_stands_in_for_what_is_unresolved_unless_it_holds_an_old_id() {
    topic("timestamp()", "noon", true).has("aws_sns_topic.t.display_name", r#""noon""#);
    for (argument, planned) in
        [(r#""${timestamp()}${aws_vpc.v.id}""#, "hidden"), ("timestamp()", "a vpc-0123456789")]
    {
        assert!(
            topic(argument, planned, true).values["aws_sns_topic.t.display_name"]
                .starts_with("Inexpressible")
        );
    }
}

#[test]
fn the_plan_wins_with_a_warning_that_quotes_no_value() {
    let outcome = topic(r#""ours""#, "theirs", false);
    outcome.has("aws_sns_topic.t.display_name", r#""theirs""#);
    assert!(outcome.warnings[0].contains("main.tf:2") && !outcome.warnings[0].contains("theirs"));
}

#[test]
fn ignored_changes_and_digests_are_no_difference() {
    let source = "resource \"aws_instance\" \"i\" {\n ami = \"new\"\n user_data = \"text\"\n \
                  lifecycle { ignore_changes = [ami] }\n}";
    Case::new(source)
        .applied("aws_instance.i", &json!({"ami": "old", "user_data": "a".repeat(40), "monitoring": false, "source_dest_check": true}))
        .run()
        .has("aws_instance.i.ami", r#""old""#)
        .has("aws_instance.i.user_data", r#""text""#)
        .has("aws_instance.i.monitoring", "Computed:false")
        .has("aws_instance.i.source_dest_check", "Default:true")
        .has_no_warning();
}

#[test]
fn set_blocks_are_paired_by_content() {
    let source = r#"resource "aws_security_group" "g" {
          egress = []
          dynamic "ingress" {
            for_each = { 443 = aws_vpc.v.id, 80 = "web" }
            iterator = rule
            content {
              from_port   = rule.key
              description = rule.value
            }
          }
        }"#;
    let rules = json!([{"from_port": 80, "description": "web", "self": false}, {"from_port": 443, "description": "?"}]);
    with_vpc(source, false)
        .create("aws_security_group.g", &json!({"egress": [], "ingress": rules}))
        .run()
        .has("aws_security_group.g.egress", "<>")
        .has(
            "aws_security_group.g.ingress",
            r#"<description="web" from_port=80 self=Default:false | description=aws_vpc.v.id from_port=443>"#,
        )
        .has_no_warning();
}

#[test]
fn instances_keyed_by_an_old_id_get_the_symbol() {
    for for_each in ["toset([aws_vpc.v.id])", "{ for vpc in [aws_vpc.v] : vpc.id => vpc }"] {
        with_vpc(
            &format!(
                "resource \"aws_subnet\" \"s\" {{\n for_each = {for_each}\n vpc_id = each.key\n}}"
            ),
            true,
        )
        .applied(r#"aws_subnet.s["vpc-0123456789"]"#, &json!({"vpc_id": "vpc-0123456789"}))
        .run()
        .has(r#"aws_subnet.s["vpc-0123456789"].vpc_id"#, "aws_vpc.v.id");
    }
}

#[test]
fn a_secret_keeps_its_place_and_its_source() {
    let source = r#"
        variable "password" { sensitive = true }
        resource "random_password" "p" {}
        resource "aws_ssm_parameter" "plain" { value = "text" }
        resource "aws_ssm_parameter" "url" { value = var.password != "" ? "${var.password}@${random_password.p.result}" : "" }
        resource "aws_sns_topic" "t" {
          display_name = upper(var.password)
          name         = aws_ssm_parameter.plain.value
        }"#;
    Case::new(source)
        .variable("password", &json!("pw"))
        .create("random_password.p", &json!({"result": "?"}))
        .create("aws_ssm_parameter.plain", &json!({"value": "!text"}))
        .create("aws_ssm_parameter.url", &json!({"value": "!?"}))
        .create("aws_sns_topic.t", &json!({"display_name": "!PW", "name": "!text"}))
        .run()
        .has("aws_ssm_parameter.plain.value", r#""text""#)
        .has(
            "aws_ssm_parameter.url.value",
            r#"secret(var.password, "pw")+"@"+secret(random_password.p.result, random_password.p.result)"#,
        )
        .has("aws_sns_topic.t.display_name", r#"secret(-, "PW")"#)
        .has("aws_sns_topic.t.name", "secret(-, aws_ssm_parameter.plain.value)");
}

#[test]
fn depends_on_reaches_through_modules_and_outputs() {
    let root = "module \"m\" {\n source = \"./m\"\n depends_on = [aws_vpc.v]\n}\nresource \
                \"aws_sns_topic\" \"t\" { name = module.m.name }";
    let child = "resource \"aws_sns_topic\" \"inner\" {}\noutput \"name\" {\n value = \"n\"\n \
                 depends_on = [aws_sns_topic.inner]\n}";
    with_vpc(root, false)
        .file("m/main.tf", child)
        .create("module.m.aws_sns_topic.inner", &json!({}))
        .create("aws_sns_topic.t", &json!({"name": "n"}))
        .run()
        .has("module.m.aws_sns_topic.inner after", "aws_vpc.v")
        .has("aws_sns_topic.t after", "module.m.aws_sns_topic.inner");
}

#[test]
fn computed_members_are_symbols_with_paths() {
    let case = Case::new(
        "resource \"aws_eks_cluster\" \"c\" {\n vpc_config { subnet_ids = [\"s\"] }\n}\nresource \
         \"aws_route53_zone\" \"z\" {}",
    )
    .create(
        "aws_eks_cluster.c",
        &json!({"identity": "?", "vpc_config": [{"subnet_ids": ["s"], "vpc_id": "?"}]}),
    )
    .create("aws_route53_zone.z", &json!({"name_servers": "?"}));
    let value = case.value_of(
        "[aws_eks_cluster.c.identity[0].oidc[0].issuer, aws_eks_cluster.c.vpc_config[0].vpc_id, \
         aws_eks_cluster.c.vpc_config[0].subnet_ids, aws_route53_zone.z.name_servers[1], \
         aws_route53_zone.z.delegation_set_id]",
    );
    let expected = "[aws_eks_cluster.c.identity[0].oidc[0].issuer,aws_eks_cluster.c.vpc_config[0].\
                    vpc_id,[\"s\"],select(1, aws_route53_zone.z.name_servers),null]";
    assert_eq!(value, expected);
}

#[test]
fn validation_records_of_a_wildcard_and_its_apex_are_one() {
    for (action, records) in
        [("create", ["?", "?", "?"]), ("no-op", ["_1.a.org.", "_1.a.org.", "_2.b.org."])]
    {
        let options = ["*.a.org", "a.org", "b.org"].into_iter().zip(records);
        let options: Vec<_> = options
            .map(|(name, record)| json!({"domain_name": name, "resource_record_name": record}))
            .collect();
        let value = Case::new("resource \"aws_acm_certificate\" \"c\" {}")
            .change(action, "aws_acm_certificate.c", &json!({"domain_validation_options": options}))
            .value_of(
                r#"element(distinct([for v in aws_acm_certificate.c.domain_validation_options :
                     merge(tomap(v), { domain_name = replace(v.domain_name, "*.", "") })]), 1)["resource_record_name"]"#,
            );
        assert_eq!(
            value,
            "aws_acm_certificate.c.domain_validation_options[2].resource_record_name"
        );
    }
}

#[test]
fn a_deferred_policy_document_is_evaluated_with_its_sources_and_overrides() {
    let source = r#"data "aws_iam_policy_document" "d" {
          source_policy_documents   = [jsonencode({ Statement = [{ Sid = "A", Effect = "Deny" }, { Sid = "B", Effect = "Deny" }] })]
          override_policy_documents = ["{\"Statement\": {\"Sid\": \"B\", \"Action\": \"x\"}}"]
          statement {
            sid       = "A"
            actions   = ["a", "b"]
            resources = ["${aws_vpc.v.id}/&{aws:username}"]
            principals {
              type        = "*"
              identifiers = ["*"]
            }
          }
        }"#;
    let case = with_vpc(source, false).change(
        "read",
        "data.aws_iam_policy_document.d",
        &json!({"json": "?"}),
    );
    assert_eq!(
        case.value_of("data.aws_iam_policy_document.d.json"),
        r#"json({"Statement":[{"Action":["b","a"],"Effect":"Allow","Principal":"*","Resource":aws_vpc.v.id+"/${aws:username}","Sid":"A"},{"Action":"x","Sid":"B"}],"Version":"2012-10-17"})"#
    );
}

#[test]
fn what_lies_outside_passes_symbols_on_and_never_gives_an_old_lookup() {
    let source = r#"
        resource "time_sleep" "s" { triggers = { vpc = aws_vpc.v.id } }
        data "aws_route_table" "old" { vpc_id = aws_vpc.v.id }
        data "aws_ami" "image" {}
        data "aws_region" "later" {}"#;
    let value = with_vpc(source, true)
        .applied("time_sleep.s", &json!({"triggers": {"vpc": "vpc-0123456789"}}))
        .applied("data.aws_route_table.old", &json!({"id": "rtb-1"}))
        .applied("data.aws_ami.image", &json!({"id": "ami-1"}))
        .change("read", "data.aws_region.later", &json!({"region": "?"}))
        .value_of(
            "[time_sleep.s.triggers.vpc, data.aws_route_table.old.id, data.aws_ami.image.id, \
             data.aws_region.later.region]",
        );
    assert_eq!(value, r#"[aws_vpc.v.id,data.aws_route_table.old.id,"ami-1",Context(Region)]"#);
}

#[test]
fn the_resource_of_a_log_groups_arn_has_two_parts() {
    let source = "resource \"aws_cloudwatch_log_group\" \"g\" {}\ndata \"aws_arn\" \"a\" { arn = \
                  aws_cloudwatch_log_group.g.arn }";
    let value = Case::new(source)
        .create("aws_cloudwatch_log_group.g", &json!({"arn": "?"}))
        .change("read", "data.aws_arn.a", &json!({"resource": "?"}))
        .value_of("data.aws_arn.a.resource");
    let parts = "split(:, aws_cloudwatch_log_group.g.arn)";
    assert_eq!(value, format!(r#"select(5, {parts})+":"+select(6, {parts})"#));
}

#[test]
fn a_collection_fails_to_decode_whatever_it_holds() {
    let value = with_vpc("", false).value_of("try(jsondecode([aws_vpc.v.id]), [aws_vpc.v.id])");
    assert_eq!(value, "[aws_vpc.v.id]");
}

#[test]
fn a_costly_expression_is_kept_only_where_it_would_give_the_same() {
    // Each `sum` is costly. The first reads nothing that varies, and the others do.
    let module = r#"variable "v" {}
        resource "aws_sns_topic" "t" {
          count        = 2
          display_name = join(" ", concat(
            [sum([for n in range(99) : 1])],
            [sum([for n in range(99) : count.index])],
            [sum([for n in range(99) : var.v])],
            [for outer in [1, 2] : sum([for n in range(99) : outer])],
            [for n in [3, 4] : sum([for n in range(99 * n) : 1])],
          ))
        }"#;
    let mut case = Case::new("module \"m\" {\nsource = \"./m\"\ncount = 2\nv = count.index + 5\n}")
        .file("m/main.tf", module);
    let address = |module, index| format!("module.m[{module}].aws_sns_topic.t[{index}]");
    let expected = [(0, 0, "0 495"), (0, 1, "99 495"), (1, 0, "0 594"), (1, 1, "99 594")];
    for (module, index, _) in expected {
        case = case.create(&address(module, index), &json!({"display_name": "?"}));
    }
    let printed = case.run();
    for (module, index, own) in expected {
        let key = format!("{}.display_name", address(module, index));
        printed.has(&key, &format!("\"99 {own} 99 198 297 396\""));
    }
}

#[test]
fn a_kept_expression_gives_each_instance_the_order_that_it_used_up() {
    let source = r#"resource "aws_sns_topic" "t" {
          count        = 2
          display_name = upper([for n in range(99) : aws_vpc.v.cidr_block][0])
        }"#;
    let planned = json!({"display_name": "10.0.0.0/16"});
    with_vpc(source, false)
        .create("aws_sns_topic.t[0]", &planned)
        .create("aws_sns_topic.t[1]", &planned)
        .run()
        .has("aws_sns_topic.t[0] after", "aws_vpc.v")
        .has("aws_sns_topic.t[1] after", "aws_vpc.v");
}
