//! The root module's outputs. CloudFormation's hold only strings, so lists and maps become JSON text.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::link::conditions::switched_output;
use crate::map::gap::{Gap, Place};
use crate::map::lower::{Effects, Lowering, Reduced};
use crate::map::names;
use crate::map::view::View;
use crate::plan::ModuleId;
use crate::report::{ParameterReason, Use, Warning, WarningCode};
use crate::template::{Listing, Output, Reference, Scalar, Template, quota};
use crate::value::{Arena, Value};

const STACK_NAME: Scalar<'static> = Scalar::Read(&Reference { name: "AWS::StackName", attribute: None });

pub(super) fn add<'a>(
    cx: &View<'a, '_>,
    resources: &FxHashMap<&'a str, usize>,
    template: &mut Template<'a>,
    uses: &mut BTreeMap<&'a str, Vec<Use>>,
    warnings: &mut Vec<Warning>,
) {
    for &(name, value) in cx.outputs.iter().filter(|(_, value)| !value.is_null()) {
        let mut effects = Effects::default();
        let (condition, value) = switched_output(cx, &mut effects, value);
        let lowered = lower(cx, &mut effects, value).and_then(|scalar| {
            let is_secret = |name: &str| cx.parameter_named(name).is_some_and(|it| it.parameter.no_echo);
            let is_external = |name: &str| {
                cx.parameter_named(name).is_some_and(|it| it.reason == ParameterReason::External)
            };
            if effects.parameters.iter().any(|(name, _)| is_secret(name)) {
                Err(secret())
            } else if effects.parameters.iter().any(|(name, _)| is_external(name) && !uses.contains_key(name))
            {
                Err(Gap::inexpressible(
                    "it comes from outside the template, which would need a parameter only to repeat it",
                ))
            } else if effects.edges.iter().any(|edge| !resources.contains_key(edge.to)) {
                Err(Gap::inexpressible("it reads a part of a resource that the template does not have"))
            } else if template.outputs.len() == quota::SECTION_ENTRIES {
                Err(Gap::inexpressible("a template holds at most 200 outputs"))
            } else {
                Ok(scalar)
            }
        });
        let value = match lowered {
            Ok(value) => value,
            Err(gap) => {
                warnings.push(Warning::new(
                    WarningCode::OutputOmitted,
                    format!("The output `{name}` is left out: {}.", gap.detail),
                ));
                continue;
            }
        };
        for (parameter, _) in effects.parameters {
            uses.entry(parameter)
                .or_default()
                .push(Use { address: format!("output.{name}"), attribute: "value".to_owned() });
        }
        let key = cx.arena.str(&names::of_identifier(name));
        let description =
            cx.plan.module_config(ModuleId::ROOT).and_then(|config| config.outputs.get(name)?.description);
        let description =
            description.filter(|text| !text.is_empty() && !text.contains("${") && !text.contains("{{"));
        // An export cannot be empty.
        let is_exported = cx.options.exports && value != Scalar::Text("");
        let export = is_exported.then(|| {
            Scalar::Concat(
                cx.arena.slice(&[STACK_NAME, Scalar::Text(cx.arena.format(format_args!("-{key}")))]),
            )
        });
        let description =
            description.and_then(|text| text.get(..text.floor_char_boundary(quota::DESCRIPTION_BYTES)));
        template.outputs.insert(key, Output { description, condition, value, export });
    }
}

fn secret() -> Gap {
    Gap::inexpressible("it is a secret, and CloudFormation shows outputs to all who can describe the stack")
}

fn lower<'a>(cx: &View<'a, '_>, effects: &mut Effects<'a>, value: Value<'a>) -> Result<Scalar<'a>, Gap> {
    if value.summary().has_secret {
        return Err(secret());
    }
    let mut lowering = Lowering::new(cx, effects, Place::OUTPUT, "");
    match lowering.reduce(value)? {
        Reduced::Listing(list) => Ok(as_json(cx.arena, list)),
        Reduced::Value(whole @ (Value::List(_) | Value::Set(_) | Value::Object(_))) => {
            lowering.scalar(cx.call("jsonencode", &[whole]))
        }
        scalar => lowering.scalar_of(scalar),
    }
}

/// A list of texts as JSON. Joining an empty one gives `[""]`, and no condition can read an attribute, so
/// that text is replaced as a whole.
fn as_json<'a>(arena: &'a Arena, list: Listing<'a>) -> Scalar<'a> {
    let parts = [Scalar::Text("[\""), Scalar::Join(arena.alloc(("\",\"", list))), Scalar::Text("\"]")];
    if !matches!(list, Listing::Read(_) | Listing::If(_)) {
        return Scalar::Concat(arena.slice(&parts));
    }
    let text = Scalar::Join(arena.alloc(("", Listing::Items(arena.slice(&parts)))));
    Scalar::Join(arena.alloc(("[]", Listing::Split("[\"\"]", text))))
}
