//! Data sources whose results are a function of their arguments, and so can hold symbols.

use crate::eval::environment::Environment;
use crate::eval::host::{Host, Outcome};
use crate::eval::{functions, symbols, traversal};
use crate::provider::data_sources::{self, ArnResource, Computation};
use crate::resolve::evaluate::data::{cloudinit, policy};
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::reconcile::findings::MergeSubject;
use crate::resolve::reconcile::merge;
use crate::value::{InstanceId, Term, Type, Unknown, Value};

/// The arguments, and the results too if they are a pure function of those.
pub(crate) fn outside_attributes<'a>(
    evaluator: &mut Evaluator<'a, '_>,
    id: InstanceId,
    arguments: Value<'a>,
) -> Value<'a> {
    let instance = &evaluator.plan[id];
    let Some(computation) = data_sources::computation(instance.resource.type_name) else {
        return arguments;
    };
    let results: Vec<(&'a str, Outcome<'a>)> = match computation {
        Computation::PolicyDocument => {
            let document = policy::policy_document(evaluator, arguments);
            vec![
                ("json", policy::policy_text(evaluator, document, true)),
                ("minified_json", policy::policy_text(evaluator, document, false)),
            ]
        }
        Computation::CloudInit => {
            vec![("rendered", cloudinit::render_config(evaluator, id, arguments))]
        }
        Computation::TemplateFile => vec![("rendered", template_file(evaluator, arguments))],
        Computation::ArnParts => arn_parts(evaluator, arguments.member("arn")),
        Computation::Copy { argument, result } => vec![(result, Ok(arguments.member(argument)))],
    };
    let mut entries = arguments.entries().to_vec();
    for (name, result) in results {
        let planned = instance.values.get(name).unwrap_or(Unknown::AFTER_APPLY);
        entries.push((
            name,
            merge::merge_whole(
                evaluator,
                evaluator.or_unknown(result),
                planned,
                MergeSubject::new(Some(id), name, evaluator.site()),
            ),
        ));
    }
    evaluator.arena.object(&entries)
}

fn template_file<'a>(evaluator: &mut Evaluator<'a, '_>, arguments: Value<'a>) -> Outcome<'a> {
    let template = evaluator.concrete(arguments.member("template"), "`template_file`");
    let Value::String(text) = template else {
        return Ok(evaluator.propagate(template, &[arguments]));
    };
    let variables = arguments.get("vars").unwrap_or(Value::EMPTY_OBJECT);
    // This provider makes a string of every variable.
    let variables = evaluator.arena.map_members(variables, |_, _, it| {
        functions::to_type(evaluator, it, Type::String).unwrap_or(it)
    });
    let rendered =
        evaluator.render(text, evaluator.site().map_or("", |site| *site.file), variables)?;
    let text = functions::to_type(evaluator, rendered, Type::String)?;
    Ok(evaluator.marked_like(text, arguments.member("template")))
}

fn arn_parts<'a>(evaluator: &mut Evaluator<'a, '_>, arn: Value<'a>) -> Vec<(&'a str, Outcome<'a>)> {
    let parts = functions::call(evaluator, "split", &[Value::String(":"), arn]);
    let mut results: Vec<_> = (1_u8..)
        .zip(["partition", "service", "region", "account"])
        .map(|(index, name)| {
            (
                name,
                parts.and_then(|parts| {
                    traversal::member_of(evaluator, parts, evaluator.arena.integer(index))
                }),
            )
        })
        .collect();
    let resource = arn_resource(evaluator, arn, parts);
    results.push(("resource", resource));
    results
}

/// The last part may hold colons. How many is known from the whole, or from whose ARN it is.
fn arn_resource<'a>(
    evaluator: &mut Evaluator<'a, '_>,
    arn: Value<'a>,
    parts: Outcome<'a>,
) -> Outcome<'a> {
    let layout = match arn.as_term() {
        Some(Term::Attribute(attribute)) if attribute.path == "arn" => {
            data_sources::arn_resource(evaluator.plan[attribute.instance].resource.type_name)
        }
        _ => None,
    };
    match layout {
        Some(ArnResource::KindAndName) => {
            let [kind, name] =
                [5, 6].map(|index| parts.map(|parts| symbols::select(evaluator, index, parts)));
            Ok(evaluator.arena.concat(&[kind?, Value::String(":"), name?], evaluator.site()))
        }
        Some(ArnResource::OnePart) => Ok(symbols::select(evaluator, 5, parts?)),
        None => {
            let whole = evaluator.concrete(arn, "the `resource` of `aws_arn`");
            Ok(evaluator.marked_like(
                whole
                    .as_str()
                    .and_then(|text| text.splitn(6, ':').nth(5))
                    .map_or(whole, Value::String),
                arn,
            ))
        }
    }
}
