//! A planted secret, passed through functions, locals, modules and data sources, is in no output.
//!
//! The plan is made up here, with marks as Terraform leaves them: a data source's result has none.
//! `tests/convert/secrets.rs` asks the same of a configuration that Terraform planned.

use std::fmt::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::check;
use crate::harness::Case;
use crate::secrets::assert_hidden;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Upper,
    Lower,
    Wrap,
    Base64,
    Hash,
    Local,
    Module,
    External,
    Template,
    Policy,
}

#[derive(Debug, Clone, Copy)]
enum Sink {
    Argument,
    Tag,
    MapEntry,
    SensitiveArgument,
    Output,
}

/// A configuration, with the sections of its plan.
#[derive(Default)]
struct Planted {
    source: String,
    blocks: Vec<Value>,
    calls: Map<String, Value>,
    outputs: Map<String, Value>,
    output_changes: Map<String, Value>,
    data: Vec<Value>,
    resources: Vec<Value>,
    /// Each form that the secret has taken.
    forms: Vec<String>,
}

/// The expression that holds the secret so far.
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
struct Carrier {
    expression: String,
    references: Vec<String>,
    value: String,
    is_marked: bool,
    /// Since the last data source it has been changed so that its text shows nothing.
    is_disguised: bool,
    /// Since the last data source it has passed where the JSON has no references.
    is_out_of_sight: bool,
    is_encoded: bool,
}

#[test]
fn a_planted_secret_is_in_no_output() {
    use Step::{Base64, External, Hash, Local, Lower, Module, Policy, Template, Upper, Wrap};
    let step =
        select(vec![Upper, Lower, Wrap, Base64, Hash, Local, Module, External, Template, Policy]);
    let sink = select(vec![
        Sink::Argument,
        Sink::Tag,
        Sink::MapEntry,
        Sink::SensitiveArgument,
        Sink::Output,
    ]);
    let strategy = ("[zZ]q[0-9][xX]([a-zA-Z0-9]{0,12})", prop::collection::vec(step, 0..6), sink);
    check(150, &strategy, |(secret, steps, sink)| {
        let mut planted = Planted { forms: vec![secret.clone()], ..Planted::default() };
        let mut carrier = Carrier::of("var.secret", &secret);
        carrier.is_marked = true;
        let (mut json_can_follow, mut state_can_follow) = (true, true);
        for (number, step) in steps.into_iter().enumerate() {
            carrier = planted.take(step, carrier, &format!("s{number}"));
            // No input but the source shows what a local, or state, hides past knowing.
            state_can_follow &= !carrier.is_disguised;
            json_can_follow &= !(carrier.is_disguised && carrier.is_out_of_sight);
        }
        planted.end_in(sink, &carrier);
        let files = vec![
            (
                "main.tf".to_owned(),
                format!("variable \"secret\" {{\n sensitive = true\n}}\n{}", planted.source).into(),
            ),
            (
                "pass/main.tf".to_owned(),
                "variable \"in\" {}\noutput \"out\" { value = var.in }".into(),
            ),
        ];
        for action in ["create", "no-op"] {
            let mut case = Case::of(planted.plan(&secret, action).to_string());
            if json_can_follow {
                assert_hidden(&case, &planted.forms);
            }
            case.files.clone_from(&files);
            assert_eq!(case.convert().warnings("source_differs"), [""; 0]);
            assert_hidden(&case, &planted.forms);
        }
        if state_can_follow {
            let resources = [&planted.data[..], &planted.resources].concat();
            let outputs = planted.output_changes.iter().map(|(name, it)| {
                (name.clone(), json!({"value": it["after"], "sensitive": it["after_sensitive"]}))
            });
            let values = json!({"root_module": {"resources": resources}, "outputs": outputs.collect::<Map<_, _>>()});
            assert_hidden(
                &Case::of(json!({"format_version": "1.0", "values": values}).to_string()),
                &planted.forms,
            );
        }
    });
}

impl Carrier {
    fn of(reference: &str, value: &str) -> Self {
        Self {
            expression: reference.to_owned(),
            references: vec![reference.to_owned()],
            value: value.to_owned(),
            is_marked: false,
            is_disguised: false,
            is_out_of_sight: false,
            is_encoded: false,
        }
    }

    fn call(self, function: &str, value: String, disguises: bool) -> Self {
        let is_disguised = self.is_disguised || disguises && !self.is_marked;
        Self { expression: format!("{function}({})", self.expression), value, is_disguised, ..self }
    }

    fn written(&self) -> Value {
        json!({"references": self.references})
    }
}

impl Planted {
    fn take(&mut self, step: Step, it: Carrier, name: &str) -> Carrier {
        let (expression, value, is_encoded) =
            (it.expression.clone(), it.value.clone(), it.is_encoded);
        match step {
            Step::Upper => it.call("upper", value.to_uppercase(), is_encoded),
            Step::Lower => it.call("lower", value.to_lowercase(), is_encoded),
            Step::Wrap => Carrier {
                expression: format!("\"a-${{{expression}}}-b\""),
                value: format!("a-{value}-b"),
                ..it
            },
            Step::Base64 => {
                self.forms.push(BASE64_STANDARD.encode(&value));
                Carrier {
                    is_encoded: true,
                    ..it.call("base64encode", BASE64_STANDARD.encode(value), is_encoded)
                }
            }
            Step::Hash => {
                self.forms.push(hex::encode(Sha256::digest(&value)));
                it.call("sha256", hex::encode(Sha256::digest(value)), true)
            }
            Step::Local => {
                writeln!(self.source, "locals {{ {name} = {expression} }}").unwrap();
                let reference = format!("local.{name}");
                Carrier {
                    references: vec![reference.clone()],
                    expression: reference,
                    is_out_of_sight: true,
                    ..it
                }
            }
            Step::Module => {
                writeln!(
                    self.source,
                    "module \"{name}\" {{\n source = \"./pass\"\n in = {expression}\n}}"
                )
                .unwrap();
                let module = json!({"variables": {"in": {}}, "outputs": {"out": {"expression": {"references": ["var.in"]}}}});
                self.calls.insert(
                    name.to_owned(),
                    json!({"source": "./pass", "expressions": {"in": it.written()}, "module": module}),
                );
                // A module with no resource is not in the plan.
                let reference = format!("module.{name}.out");
                Carrier {
                    references: vec![reference.clone(), format!("module.{name}")],
                    expression: reference,
                    is_out_of_sight: true,
                    ..it
                }
            }
            Step::External | Step::Template | Step::Policy => self.read(step, &it, name),
        }
    }

    fn read(&mut self, step: Step, it: &Carrier, name: &str) -> Carrier {
        let Carrier { expression, value, is_marked, .. } = it;
        let (type_name, body, result, mut values, marks, expressions) = match step {
            Step::External => {
                // The program may do anything with what it is given.
                let made = format!("zq{}", &hex::encode(Sha256::digest(value))[..4]);
                self.forms.push(made.clone());
                let values = json!({"query": {"it": value}, "result": {"it": made}});
                (
                    "external",
                    format!("query = {{ it = {expression} }}"),
                    "result.it",
                    values,
                    json!({"query": {"it": is_marked}}),
                    json!({"query": it.written()}),
                )
            }
            Step::Template => {
                let body = format!("template = \"<$${{it}}>\"\n vars = {{ it = {expression} }}");
                let values = json!({"template": "<${it}>", "vars": {"it": value}, "rendered": format!("<{value}>")});
                (
                    "template_file",
                    body,
                    "rendered",
                    values,
                    json!({"vars": {"it": is_marked}}),
                    json!({"vars": it.written()}),
                )
            }
            _ => {
                let document = format!(
                    r#"{{"Version":"2012-10-17","Statement":[{{"Effect":"Allow","Resource":{}}}]}}"#,
                    json!(value)
                );
                let document = document.replace('<', "\\u003c").replace('>', "\\u003e");
                let values =
                    json!({"statement": [{"resources": [value]}], "minified_json": document});
                let (marks, expressions) = (
                    json!({"statement": [{"resources": is_marked}]}),
                    json!({"statement": [{"resources": it.written()}]}),
                );
                (
                    "aws_iam_policy_document",
                    format!("statement {{\n resources = [{expression}]\n}}"),
                    "minified_json",
                    values,
                    marks,
                    expressions,
                )
            }
        };
        writeln!(self.source, "data \"{type_name}\" \"{name}\" {{\n {body}\n}}").unwrap();
        let address = format!("data.{type_name}.{name}");
        values["id"] = json!("-");
        let read = result
            .split('.')
            .fold(&values, |value, name| &value[name])
            .as_str()
            .unwrap()
            .to_owned();
        self.blocks.push(json!({"address": address, "mode": "data", "type": type_name, "name": name, "expressions": expressions}));
        self.data
            .push(json!({"address": address, "mode": "data", "values": values, "sensitive_values": marks}));
        Carrier::of(&format!("{address}.{result}"), &read)
    }

    fn end_in(&mut self, sink: Sink, it: &Carrier) {
        let Carrier { expression, value, is_marked, .. } = it;
        let (type_name, body, mut values, marks, expressions) = match sink {
            Sink::Argument => (
                "aws_sns_topic",
                format!("display_name = {expression}"),
                json!({"display_name": value}),
                json!({"display_name": is_marked}),
                json!({"display_name": it.written()}),
            ),
            Sink::Tag => {
                let values = json!({"tags": {"It": value}, "tags_all": {"It": value}});
                (
                    "aws_sns_topic",
                    format!("tags = {{ It = {expression} }}"),
                    values,
                    json!({"tags": {"It": is_marked}}),
                    json!({"tags": it.written()}),
                )
            }
            Sink::MapEntry => {
                let (values, marks) = (
                    json!({"environment_variables": {"IT": value}}),
                    json!({"environment_variables": {"IT": is_marked}}),
                );
                (
                    "aws_amplify_app",
                    format!("environment_variables = {{ IT = {expression} }}"),
                    values,
                    marks,
                    json!({"environment_variables": it.written()}),
                )
            }
            Sink::SensitiveArgument => {
                let (body, values) = (
                    format!("type = \"String\"\n value = {expression}"),
                    json!({"type": "String", "value": value}),
                );
                (
                    "aws_ssm_parameter",
                    body,
                    values,
                    json!({"value": true}),
                    json!({"type": {"constant_value": "String"}, "value": it.written()}),
                )
            }
            Sink::Output => {
                writeln!(
                    self.source,
                    "output \"it\" {{\n value = {expression}\n sensitive = {is_marked}\n}}"
                )
                .unwrap();
                self.outputs.insert(
                    "it".to_owned(),
                    json!({"expression": it.written(), "sensitive": is_marked}),
                );
                self.output_changes.insert(
                    "it".to_owned(),
                    json!({"actions": ["create"], "after": value, "after_sensitive": is_marked}),
                );
                ("aws_sns_topic", String::new(), json!({}), json!({}), json!({}))
            }
        };
        writeln!(
            self.source,
            "resource \"{type_name}\" \"sink\" {{\n name = \"sink\"\n {body}\n}}"
        )
        .unwrap();
        let (address, mut expressions) = (format!("{type_name}.sink"), expressions);
        (values["name"], values["id"], expressions["name"]) =
            (json!("sink"), json!("sink"), json!({"constant_value": "sink"}));
        values["arn"] = json!("arn:aws:sns:eu-west-1:111122223333:sink");
        self.blocks.push(json!({"address": address, "mode": "managed", "type": type_name, "name": "sink", "expressions": expressions}));
        self.resources.push(
            json!({"address": address, "mode": "managed", "values": values, "sensitive_values": marks}),
        );
    }

    fn plan(&self, secret: &str, action: &str) -> Value {
        let change = |it: &Value| {
            let change = json!({"actions": [action], "after": it["values"], "after_sensitive": it["sensitive_values"]});
            json!({"address": it["address"], "mode": "managed", "change": change})
        };
        let root = json!({"resources": self.blocks, "module_calls": self.calls, "outputs": self.outputs, "variables": {"secret": {"sensitive": true}}});
        json!({
            "format_version": "1.2",
            "variables": {"secret": {"value": secret}},
            "resource_changes": self.resources.iter().map(change).collect::<Vec<_>>(),
            "output_changes": self.output_changes,
            "prior_state": {"values": {"root_module": {"resources": self.data}}},
            "configuration": {"root_module": root},
        })
    }
}
