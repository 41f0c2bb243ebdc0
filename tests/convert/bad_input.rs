//! Plans as people really send them, and files that are no plan.

use serde_json::{Value, json};

use crate::harness::Case;

fn plan_text() -> String {
    String::from_utf8(Case::fixture("orders-api").plan).unwrap().trim().to_owned()
}

fn plan() -> Value {
    serde_json::from_str(&plan_text()).unwrap()
}

#[test]
fn every_form_of_one_plan_gives_the_same_template() {
    let (text, pretty) = (plan_text(), format!("{:#}", plan()).replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{pretty}\r\n").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    let wrapped = format!(
        "[command]/opt/terraform-bin show -json plan.tfplan\n{text}\n::debug::Terraform exited \
         with code 0.\n::debug::stdout: {text}%0A\n::debug::stderr: \n"
    );
    let forms: [(Vec<u8>, bool); 8] = [
        (format!("\u{feff}{text}").into(), false),
        (utf16(u16::to_le_bytes), false),
        (utf16(u16::to_be_bytes), false),
        (pretty.clone().into(), false),
        (plan().to_string().into(), false),
        (wrapped.into(), true),
        (
            format!(
                "12:00:01.123 INFO   Downloading {{modules}}\n12:00:02.456 STDOUT [app] \
                 terraform: {text}\n"
            )
            .into(),
            true,
        ),
        (format!("{{\"level\":\"info\",\"msg\":\"init\"}}\n{text}").into(), true),
    ];
    let expected = Case::of(text).convert().0["template"].clone();
    for (body, has_log_text) in forms {
        let answer = Case::of(body).convert();
        assert_eq!(answer.0["template"], expected);
        assert_eq!(answer.warnings("log_text").len(), usize::from(has_log_text));
    }
}

#[test]
fn each_wrong_file_is_named_and_never_quoted() {
    let text = plan_text();
    let deep = format!(
        r#"{{"format_version":"1.2","variables":{}{}}}"#,
        "[".repeat(200_000),
        "]".repeat(200_000)
    );
    let files: [(Vec<u8>, &str); 20] = [
        (" \n".into(), "empty_plan"),
        ("{}".into(), "not_a_plan"),
        ("[\"hunter2\"]".into(), "not_a_plan"),
        ("hunter2".into(), "not_json"),
        (format!("{text}\n{text}").into(), "several_plans"),
        (format!("{text}{text}").into(), "several_plans"),
        (text[..text.len() / 2].into(), "truncated_json"),
        (format!("{}\nDone.\n", &text[..text.len() - 20]).into(), "truncated_json"),
        (format!("{}\nDone.\n", &text[..text.rfind("aws_").unwrap()]).into(), "truncated_json"),
        (format!("{:#}", plan()).replacen("aws_", "aws\n_", 1).into(), "not_json"),
        (r#"{"@level":"info","@module":"terraform.ui","type":"hunter2"}"#.into(), "plan_log"),
        (b"tfplan\x02\0hunter2".into(), "saved_plan_as_plan"),
        (
            r#"{"meta":{},"encrypted_data":"hunter2","encryption_version":"v0"}"#.into(),
            "encrypted_plan",
        ),
        (r#"{"version":4,"serial":1,"lineage":"hunter2","resources":[]}"#.into(), "raw_state"),
        (r#"{"remote_plan_format":1,"run_id":"hunter2"}"#.into(), "remote_plan"),
        ("resource \"aws_vpc\" \"hunter2\" {\n  tags = {\"a\" = 1}\n}\n".into(), "hcl_as_plan"),
        ("Terraform will perform the following actions:\n  + hunter2".into(), "plan_text"),
        (
            r#"{"format_version":"2.0","resource_changes":"hunter2"}"#.into(),
            "unsupported_format_version",
        ),
        (r#"{"format_version":"1.2","resource_changes":"hunter2"}"#.into(), "malformed_plan"),
        (deep.into(), "nesting_too_deep"),
    ];
    for (body, code) in files {
        let error = Case::of(body).error();
        assert_eq!(error.code.as_str(), code, "{}", error.detail);
        assert!(!error.detail.contains("hunter2"), "{}", error.detail);
        assert!(
            error.detail.contains("show -json") || code == "nesting_too_deep",
            "{}",
            error.detail
        );
    }
}

#[test]
fn a_text_is_named_for_itself_and_not_for_the_objects_in_it() {
    let objects = [
        "{}",
        "{\n  }",
        r#"{"Version": "2012-10-17"}"#,
        "<<EOF\n{\n  \"Version\": \"2012-10-17\"\n}\nEOF",
        r#"jsonencode({"lineage": "a", "resource": "b"})"#,
    ];
    let like_plans = [r#"{"format_version": "1.0"}"#, r#"{"format_version" = var.version}"#];
    let code_of = |text: String| Case::of(text).error().code.as_str();
    let heads = [
        "resource \"aws_vpc\" \"main\" {",
        "\u{feff}# Ours\r\n/* and\r\n theirs */\r\n  locals{",
        "// Ours\nvariable name {",
        "import {",
    ];
    for head in heads {
        for object in objects.iter().chain(&like_plans) {
            let text = format!("{head}\n  value = {object}\n}}\n");
            assert_eq!(code_of(text.clone()), "hcl_as_plan", "{text}");
        }
    }
    for object in objects {
        let printed = format!("$ cat main.tf\nlocals {{\n  value = {object}\n}}\n");
        assert_eq!(code_of(printed), "hcl_as_plan", "{object}");
        let shown = format!("Terraform will perform the following actions:\n  + a = {object}\n");
        assert_eq!(code_of(shown), "plan_text", "{object}");
    }
    let log = r#"{"@module":"terraform.ui","@message":"No changes."}"#;
    let others = [
        ("data \"aws_region\" \"current\" {}".to_owned(), "hcl_as_plan"),
        (r#"{"module": {"vpc": {"source": "./vpc"}}}"#.to_owned(), "hcl_as_plan"),
        ("tags = {}\n".to_owned(), "not_json"),
        ("[{}]".to_owned(), "not_a_plan"),
        (format!("terraform plan -json\n12:00 {log}\n"), "plan_log"),
    ];
    for (text, code) in others {
        assert_eq!(code_of(text.clone()), code, "{text}");
    }
}

#[test]
fn a_plan_that_is_printed_after_its_configuration_is_read() {
    let answer = Case::of(format!("provider \"aws\" {{}}\n{}", plan_text())).convert();
    assert_eq!(answer.0["report"]["total"], 31);
}

#[test]
fn an_unusual_plan_is_converted_with_a_warning() {
    let warned = |change: fn(&mut Value), code| {
        let mut plan = plan();
        change(&mut plan);
        assert_eq!(Case::of(plan.to_string()).convert().warnings(code).len(), 1, "{code}");
    };
    warned(|plan| plan["errored"] = json!(true), "plan_errored");
    warned(|plan| plan["complete"] = json!(false), "plan_incomplete");
    let target_without_saying_so = |plan: &mut Value| {
        plan["complete"].take();
        plan["resource_changes"].as_array_mut().unwrap().truncate(5);
    };
    warned(target_without_saying_so, "plan_incomplete");
    warned(|plan| *plan = json!({"format_version": "1.2", "planned_values": {}}), "plan_empty");
    warned(
        |plan| {
            plan["resource_changes"]
                .as_array_mut()
                .unwrap()
                .iter_mut()
                .for_each(|it| it["change"]["actions"] = json!(["delete"]))
        },
        "plan_destroys",
    );
}

#[test]
fn instances_of_one_block_keep_their_own_masks() {
    let topic = |key, is_secret| {
        format!(
            r#"{{"address": "aws_sns_topic.t[{key}]", "mode": "managed", "type": "aws_sns_topic", "name": "t", "change":
                {{"actions": ["create"], "after": {{"display_name": "text-{key}"}}, "after_sensitive": {{"display_name": {is_secret}}}}}}}"#
        )
    };
    let topics = [topic(0, false), topic(1, true), topic(2, true), topic(3, false)].join(",");
    let answer =
        Case::of(format!(r#"{{"format_version": "1.2", "resource_changes": [{topics}]}}"#))
            .convert();
    let is_shown = |key| answer.0.to_string().contains(&format!("text-{key}"));
    assert_eq!([0, 1, 2, 3].map(is_shown), [true, false, false, true]);
}

#[test]
fn keys_actions_and_modes_of_later_versions_are_tolerated() {
    let mut plan = plan();
    plan["novelty"] = json!({"a": [1]});
    let changes = plan["resource_changes"].as_array_mut().unwrap();
    changes.push(
        json!({"address": "action.x.y", "mode": "action", "change": {"actions": ["invoke"]}}),
    );
    changes.push(json!({"address": "aws_sns_topic.new", "mode": "managed", "change": {"actions": ["ponder"], "after": {"name": "n"}}}));
    assert_eq!(
        Case::of(plan.to_string()).convert().properties("aws_sns_topic.new")["TopicName"],
        "n"
    );
}

#[test]
fn state_converts_what_exists_and_says_nothing_twice() {
    let applied: Value = serde_json::from_slice(&Case::applied("network").plan).unwrap();
    let answer = Case::of(applied["prior_state"].to_string()).convert();
    assert_eq!(answer.0["report"]["total"], 42);
    assert_eq!(
        answer.properties("aws_subnet.public[0]")["VpcId"],
        json!({"Ref": answer.logical_id("aws_vpc.main")})
    );
    assert_eq!(answer.properties("aws_security_group.app").get("SecurityGroupIngress"), None);
    assert_eq!(
        answer.properties("aws_security_group.bastion")["SecurityGroupIngress"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn overrides_that_cannot_be_read_say_why() {
    let plan = crate::plans::Plan::default().json().to_string();
    for (overrides, cause) in
        [(&b"{\n\"a.b\": {},\n}"[..], "at line 3, column 1."), (b"{\"caf\xe9\": {}}", "not UTF-8")]
    {
        let mut input = tf2cfn::Input::new(plan.as_bytes());
        input.overrides = Some(overrides);
        let (options, limits) = (tf2cfn::Options::default(), tf2cfn::Limits::default());
        let error =
            tf2cfn::convert(&input, &options, &limits, &tf2cfn::Cancel::new()).err().unwrap();
        assert!(error.detail.contains(cause), "{error}");
    }
}
