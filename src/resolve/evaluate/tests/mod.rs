//! Small configurations with the plans that Terraform would make of them.

mod differential;
mod expressions;
mod generated;
mod lifting;
mod resources;

use serde_json::{Value as Json, json};

use crate::budget::Budget;
use crate::eval::host::Deferral;
use crate::plan::{self, Plan};
use crate::report::Error;
use crate::request::{Input, Limits, Sources};
use crate::resolve::evaluate::{Evaluation, Pins, evaluate};
use crate::resolve::{Block, Content, Field, Origin};
use crate::source::Source;
use crate::value::{Arena, Term, Value};

/// A plan with no `configuration`, so that any source is taken as its own.
#[derive(Default)]
struct Case {
    files: Vec<(String, Vec<u8>)>,
    changes: Vec<Json>,
    variables: serde_json::Map<String, Json>,
    outputs: serde_json::Map<String, Json>,
    limits: Limits,
    /// Present to leave the variables open.
    pins: Option<Pins<'static>>,
}

/// What an evaluation gave, as text.
struct Printed {
    /// By `address.field`, `address after` and `output.name`.
    values: std::collections::BTreeMap<String, String>,
    warnings: Vec<String>,
}

impl Case {
    fn new(main: &str) -> Self {
        Self::default().file("main.tf", main)
    }

    fn file(mut self, path: &str, text: &str) -> Self {
        self.files.push((path.to_owned(), text.into()));
        self
    }

    /// In `after`, `"?"` is an unknown, and a text that starts with `!` is sensitive.
    fn change(mut self, action: &str, address: &str, after: &Json) -> Self {
        fn walk(json: &Json, leaf: fn(&Json) -> Json) -> Json {
            match json {
                Json::Array(items) => items.iter().map(|it| walk(it, leaf)).collect(),
                Json::Object(members) => {
                    members.iter().map(|(key, it)| (key.clone(), walk(it, leaf))).collect()
                }
                _ => leaf(json),
            }
        }
        let plain = |it: &Json| match it.as_str() {
            Some("?" | "!?") => Json::Null,
            Some(text) => text.trim_start_matches('!').into(),
            None => it.clone(),
        };
        self.changes.push(json!({"address": address, "change": {
            "actions": [action],
            "after": walk(after, plain),
            "after_unknown": walk(after, |it| (it == "?" || it == "!?").into()),
            "after_sensitive": walk(after, |it| it.as_str().is_some_and(|it| it.starts_with('!')).into()),
        }}));
        self
    }

    fn create(self, address: &str, after: &Json) -> Self {
        self.change("create", address, after)
    }

    fn applied(self, address: &str, after: &Json) -> Self {
        self.change("no-op", address, after)
    }

    fn variable(mut self, name: &str, value: &Json) -> Self {
        self.variables.insert(name.to_owned(), json!({"value": value}));
        self
    }

    /// Adds an output that the plan does not know.
    fn output(mut self, name: &str, expression: &str) -> Self {
        self.outputs.insert(name.to_owned(), json!({"actions": ["create"], "after_unknown": true}));
        self.file(
            &format!("output_{name}.tf"),
            &format!("output \"{name}\" {{\n  value = {expression}\n}}\n"),
        )
    }

    fn try_run(&self) -> Result<Printed, Error> {
        self.evaluate(|_, plan, evaluation| outcome(plan, evaluation))
    }

    fn evaluate<T>(
        &self,
        read: impl for<'a> FnOnce(&'a Arena, &Plan<'a>, &Evaluation<'a>) -> T,
    ) -> Result<T, Error> {
        let plan = json!({"format_version": "1.2", "resource_changes": self.changes,
            "variables": self.variables, "output_changes": self.outputs});
        let plan = plan.to_string();
        stacker::grow(256 << 20, || {
            let arena = Arena::new(
                0,
                self.limits.max_value_bytes,
                self.limits.max_json_depth,
                &Budget::unlimited(),
            );
            let input =
                Input { sources: Some(Sources::Files(&self.files)), ..Input::new(plan.as_bytes()) };
            let plan = plan::read(&arena, input.plan)?;
            let source = Source::read(&arena, &input, &plan, None, &self.limits)?.unwrap();
            assert_eq!(source.warnings, []);
            Ok(read(
                &arena,
                &plan,
                &evaluate(
                    &arena,
                    &plan,
                    &source,
                    self.pins.as_ref(),
                    Deferral::Never,
                    &self.limits,
                    &Budget::unlimited(),
                )?,
            ))
        })
    }

    fn run(&self) -> Printed {
        self.try_run().unwrap()
    }

    /// The value of an expression in the root module.
    fn value_of(self, expression: &str) -> String {
        self.output("it", expression).run().values["output.it"].clone()
    }
}

impl Printed {
    #[track_caller]
    fn has(&self, key: &str, expected: &str) -> &Self {
        assert_eq!(self.values.get(key).map(String::as_str), Some(expected), "{key}");
        self
    }

    #[track_caller]
    fn has_no_warning(&self) -> &Self {
        assert_eq!(self.warnings, [""; 0]);
        self
    }
}

fn outcome<'a>(plan: &Plan<'a>, evaluation: &Evaluation<'a>) -> Printed {
    let outputs = evaluation
        .outputs
        .iter()
        .map(|(name, value)| (format!("output.{name}"), show(plan, *value)));
    let mut values: std::collections::BTreeMap<_, _> = outputs.collect();
    for ((_, instance), resolved) in plan.instances().zip(&evaluation.instances) {
        let Some(resolved) = resolved else { continue };
        values.extend(
            fields(plan, &resolved.fields)
                .map(|(name, text)| (format!("{}.{name}", instance.address), text)),
        );
        let after: Vec<_> = resolved.after.iter().map(|id| plan[*id].address).collect();
        values.insert(format!("{} after", instance.address), after.join(" "));
        values.insert(
            format!("{} prevent_destroy", instance.address),
            resolved.prevent_destroy.to_string(),
        );
    }
    Printed { values, warnings: evaluation.warnings.iter().map(|it| it.detail.clone()).collect() }
}

fn fields<'a>(
    plan: &Plan<'a>,
    all: &[Field<'a>],
) -> impl Iterator<Item = (&'a str, String)> + use<'a> {
    let fields = all.iter().map(|field| {
        let text = match field.content {
            Content::Value(value) => show(plan, value),
            Content::Blocks(blocks) => {
                let one = |block: &Block<'a>| {
                    fields(plan, block.fields)
                        .map(|(key, it)| format!("{key}={it}"))
                        .collect::<Vec<_>>()
                };
                format!(
                    "<{}>",
                    blocks.iter().map(|block| one(block).join(" ")).collect::<Vec<_>>().join(" | ")
                )
            }
        };
        (
            field.name,
            if field.origin == Origin::Written {
                text
            } else {
                format!("{:?}:{text}", field.origin)
            },
        )
    });
    fields.collect::<Vec<_>>().into_iter()
}

/// Known values as JSON, and symbols much as HCL would spell them.
fn show<'a>(plan: &Plan<'a>, value: Value<'a>) -> String {
    let all = |items: &[Value<'a>], between| {
        items.iter().map(|it| show(plan, *it)).collect::<Vec<_>>().join(between)
    };
    match value {
        Value::Null(_) => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(text) => text.to_owned(),
        Value::String(text) => json!(text).to_string(),
        Value::List(list) | Value::Set(list) => format!("[{}]", all(list.items, ",")),
        Value::Object(object) => {
            let entries = object
                .entries
                .iter()
                .map(|(key, it)| format!("{}:{}", json!(key), show(plan, *it)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
        Value::Unknown(unknown) => format!("{:?}({unknown})", unknown.cause),
        Value::Symbol(symbol) => match symbol.term {
            Term::Attribute(attribute) => {
                format!("{}.{}", plan[attribute.instance].address, attribute.path)
            }
            Term::Secret(secret) => {
                format!("secret({}, {})", secret.source.unwrap_or("-"), show(plan, secret.value))
            }
            Term::Concat(pieces) => all(pieces, "+"),
            Term::Json { document, .. } => format!("json({})", show(plan, document)),
            Term::Select { index, list } => format!("select({index}, {})", show(plan, list)),
            Term::Base64(text) => format!("base64({})", show(plan, text)),
            Term::Split { separator, text } => format!("split({separator}, {})", show(plan, text)),
            Term::Variable(variable) => format!("var.{}", variable.name),
            Term::If { condition, then, otherwise } => {
                format!("if({})", all(&[condition, then, otherwise], ", "))
            }
            Term::Equals(left, right) => all(&[left, right], "=="),
            other => format!("{other:?}"),
        },
    }
}
