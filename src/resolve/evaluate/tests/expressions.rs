//! The language, modules and budgets.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use crate::report::ErrorCode;
use crate::resolve::evaluate::tests::Case;

#[test]
fn the_language_gives_what_terraform_gives() {
    let source = include_str!("language.tf");
    // As a child module, so that its variables take their defaults.
    let case = Case::new("module \"m\" { source = \"./m\" }").file("m/main.tf", source);
    let case = case.file("m/out.tf", "output \"cases\" { value = local.cases }");
    let ours: Json = serde_json::from_str(&case.value_of("module.m.cases")).unwrap();
    let expected: Json = serde_json::from_str(include_str!("language.json")).unwrap();
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&ours[name], value, "{name}");
    }
}

#[test]
fn modules_with_no_resources_are_evaluated() {
    let root = r#"
        module "each" {
          source   = "./m"
          for_each = { a = 1, b = null }
          n        = each.value
        }
        module "count" {
          source = "./m"
          count  = 2
          n      = count.index
        }"#;
    let child = "variable \"n\" {\n default = 9\n nullable = false\n}\noutput \"o\" { value = \
                 \"${path.module}${var.n}\" }";
    let value = Case::new(root).file("m/main.tf", child).value_of(
        r#"[module.each, module.each["a"].o, module.count[*].o, try(module.count[2].o, "none")]"#,
    );
    assert_eq!(value, r#"[{"a":{"o":"m1"},"b":{"o":"m9"}},"m1",["m0","m1"],"none"]"#);
}

#[test]
fn json_and_override_files_are_read() {
    let json = r#"{"//": "a comment",
        "variable": {"ports": {"type": "list(number)"}},
        "locals": {"a": "${var.ports}", "b": "base"},
        "resource": {"aws_security_group": {"g": {
            "name": "x",
            "timeouts": {"create": "1m"},
            "lifecycle": {"prevent_destroy": true},
            "dynamic": {"ingress": {"for_each": "${local.a}", "content": {"from_port": "${ingress.value}"}}}}}}}"#;
    let overrides = "locals { b = \"over\" }\nresource \"aws_security_group\" \"g\" {\n name = \
                     local.b\n lifecycle {}\n}";
    Case::default()
        .file("main.tf.json", json)
        .file("a_override.tf", overrides)
        .variable("ports", &json!(["80"]))
        .create(
            "aws_security_group.g",
            &json!({"name": "?", "ingress": "?", "timeouts": {"create": "1m"}}),
        )
        .run()
        .has("aws_security_group.g.name", r#""over""#)
        .has("aws_security_group.g.ingress", "<from_port=80>")
        .has("aws_security_group.g.timeouts", r#"<create="1m">"#)
        .has("aws_security_group.g prevent_destroy", "true");
}

#[test]
fn the_workspace_is_read_off_the_plan() {
    let source = r#"
        resource "aws_sns_topic" "a" { name = "app-${terraform.workspace}" }
        resource "aws_sns_topic" "b" { display_name = "${upper(terraform.workspace)} ${aws_sns_topic.a.arn}" }"#;
    Case::new(source)
        .create("aws_sns_topic.a", &json!({"name": "app-prod", "arn": "?"}))
        .create("aws_sns_topic.b", &json!({"display_name": "?"}))
        .run()
        .has("aws_sns_topic.b.display_name", r#""PROD "+aws_sns_topic.a.arn"#)
        .has_no_warning();
    assert!(Case::new("").value_of("terraform.workspace").starts_with("Unresolved"));
}

fn locals(first: &str, count: usize, next: impl Fn(&str) -> String) -> Case {
    let mut source = format!("locals {{\n l0 = {first}\n");
    for index in 1..=count {
        writeln!(source, " l{index} = {}", next(&format!("local.l{}", index - 1))).unwrap();
    }
    Case::new(&(source + "}"))
}

#[test]
fn a_long_chain_of_locals_resolves() {
    assert_eq!(locals("0", 5000, |last| format!("{last} + 1")).value_of("local.l5000"), "5000");
}

#[test]
fn a_long_chain_of_resources_resolves() {
    let mut source = "resource \"aws_sns_topic\" \"t5000\" { name = \"n\" }\n".to_owned();
    let mut case = Case::default().create("aws_sns_topic.t5000", &json!({"name": "n"}));
    for index in 0..5000 {
        writeln!(
            source,
            "resource \"aws_sns_topic\" \"t{index}\" {{ name = aws_sns_topic.t{}.name }}",
            index + 1
        )
        .unwrap();
        case = case.create(&format!("aws_sns_topic.t{index}"), &json!({"name": "n"}));
    }
    let outcome = case.file("main.tf", &source).output("it", "upper(aws_sns_topic.t0.name)").run();
    outcome
        .has("aws_sns_topic.t0.name", "aws_sns_topic.t1.name")
        .has("output.it", r#""N""#)
        .has("aws_sns_topic.t0 after", "");
}

#[test]
fn a_cycle_of_any_length_is_unresolved() {
    for length in [1, 3000] {
        let value = locals(&format!("local.l{length}"), length, str::to_owned).value_of("local.l0");
        assert!(value.contains("depends on itself"), "{value}");
    }
}

#[test]
fn doubling_values_name_the_limit() {
    for double in [|it: &str| format!("\"${{{it}}}${{{it}}}\""), |it: &str| format!("[{it}, {it}]")]
    {
        let value = locals("\"x\"", 60, double).value_of("length(jsonencode(local.l60))");
        assert!(value.contains("max-value-bytes"), "{value}");
    }
}

#[test]
fn a_template_that_renders_itself_names_the_limit() {
    let value =
        Case::new("").file("t", "${templatefile(\"t\", {})}.").value_of("templatefile(\"t\", {})");
    assert!(value.contains("max-eval-depth"), "{value}");
}

#[test]
fn the_global_budgets_refuse_the_request() {
    let loops = "[for a in range(1000) : length([for b in range(1000) : \"${a}${b}\"])]";
    let (mut steps, mut bytes) =
        (Case::new("").output("it", loops), Case::new("").output("it", loops));
    steps.limits.max_eval_steps = 10_000;
    bytes.limits.max_eval_bytes = 100_000;
    for (case, name) in [(steps, "max-eval-steps"), (bytes, "max-eval-bytes")] {
        let error = case.try_run().err().unwrap();
        assert!(error.code == ErrorCode::BudgetExceeded && error.detail.contains(name), "{error}");
    }
}
