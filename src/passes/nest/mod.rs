//! Cuts a template into nested stacks, and says which of CloudFormation's quotas are still passed.
//!
//! A stack with one template goes in. It comes out as a root template that passes values between
//! nested ones, and each resource takes its origin along. No nested stacks need each other, and no
//! secret goes through an output.

mod advice;
mod as_deployed;
mod by_address;
mod by_size;
mod layout;
mod quotas;
mod templates;
mod usage;

use self::layout::StackLayout;
use crate::deployment::{Deployment, Stack, StackPins, TEMPLATES_URL, files};
use crate::passes::Inputs;
use crate::passes::resource_graph::ResourceGraph;
use crate::report::{self, Error, ParameterReason, Report, Warning, WarningCode};
use crate::request::{Options, Split};
use crate::template::quota;

/// Whether any stack is to be nested.
pub(crate) fn is_wanted(deployment: &Deployment<'_>, inputs: &Inputs<'_, '_>) -> bool {
    deployment.stacks.iter().any(|stack| is_wanted_for(stack, inputs))
}

/// Whether nested stacks are asked for, or needed and allowed.
fn is_wanted_for(stack: &Stack<'_>, inputs: &Inputs<'_, '_>) -> bool {
    let options = inputs.options;
    let is_deployed_nested = || {
        let deployed = inputs.previous.and_then(|it| it.documents.stack(stack.key()));
        deployed.is_some_and(|it| !it.nested.is_empty())
    };
    match options.split {
        Split::Always => !stack.template.resources.is_empty(),
        Split::Auto => quotas::needs_nesting(&stack.template, options) || is_deployed_nested(),
        Split::Never => false,
    }
}

/// Moves the resources into nested templates where that is wanted, and checks the quotas.
pub(crate) fn nest<'a>(
    deployment: &mut Deployment<'a>,
    pins: &StackPins<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    let Deployment { stacks, report, .. } = deployment;
    for stack in stacks {
        if is_wanted_for(stack, inputs) {
            nest_one(stack, pins, inputs, report)?;
        } else {
            quotas::check(stack, &stack.origins, inputs, report)?;
        }
    }
    Ok(())
}

fn nest_one<'a>(
    stack: &mut Stack<'a>,
    pins: &StackPins<'a>,
    inputs: &Inputs<'a, '_>,
    report: &mut Report,
) -> Result<(), Error> {
    let graph = ResourceGraph::new(stack, pins, &inputs.surveys);
    let is_movable =
        |at: &usize| !stack.handlers.contains(&stack.template.resources[*at].logical_id);
    let movable: Vec<_> = (0..graph.resources.len()).filter(is_movable).collect();
    let deployed =
        inputs.previous.map(|it| &it.documents).filter(|it| it.stack(stack.key()).is_some());
    let layout = match (deployed, inputs.options.split) {
        (Some(deployed), _) => as_deployed::layout(stack, (&graph, &movable), deployed, inputs)?,
        (None, Split::Always) => by_address::layout(&graph, &movable, inputs)?,
        (None, Split::Auto | Split::Never) => by_size::layout(&graph, &movable, inputs)?,
    };
    if layout.names.is_empty() {
        return quotas::check(stack, &stack.origins, inputs, report);
    }
    let extension = files::extension(inputs.options);
    let file_of = |name| inputs.arena.format(format_args!("{name}.{extension}"));
    let files: Vec<_> = layout.names.iter().map(file_of).collect();
    let origins = std::mem::take(&mut stack.origins);
    templates::distribute(stack, &origins, &graph, &layout, &files, inputs.arena)?;
    report_layout(&graph, &layout, &files, report);
    quotas::check(stack, &origins, inputs, report)
}

/// Checks the quotas of a deployment that is not nested.
pub(crate) fn check_quotas(
    deployment: &mut Deployment<'_>,
    inputs: &Inputs<'_, '_>,
) -> Result<(), Error> {
    for stack in &deployment.stacks {
        quotas::check(stack, &stack.origins, inputs, &mut deployment.report)?;
    }
    Ok(())
}

/// Checks the size of each root template again, once a patch has added to it.
pub(crate) fn check_roots(deployment: &mut Deployment<'_>, options: &Options) {
    let warnings = &mut deployment.report.warnings;
    if warnings.iter().any(|warning| warning.code == WarningCode::QuotaExceeded) {
        return;
    }
    for stack in &deployment.stacks {
        if let Some(excess) = quotas::excess(&stack.template, options) {
            let detail = format!("With the patches, the root template has {excess}.");
            warnings.push(Warning::new(WarningCode::QuotaExceeded, detail));
        }
    }
}

/// Refuses an import that would need nested stacks.
pub(crate) fn require_one_template(
    deployment: &Deployment<'_>,
    inputs: &Inputs<'_, '_>,
) -> Result<(), Error> {
    // Each step of an import repeats those before it, so one that no stack could take is not
    // written out, even under `split=never`.
    let is_too_large = |stack: &&Stack<'_>| {
        stack.template.resources.len() > quota::RESOURCES_PER_OPERATION
            || is_wanted_for(stack, inputs)
    };
    let Some(stack) = deployment.stacks.iter().find(is_too_large) else { return Ok(()) };
    let cause = match quotas::excess(&stack.template, inputs.options) {
        Some(excess) => format!("one template would have {excess}"),
        None if inputs.options.split == Split::Always => "drop `split=always`".to_owned(),
        None => "one template would be too large".to_owned(),
    };
    let advice = advice::separate_stacks(inputs.plan, &stack.origins);
    Err(advice::impossible(format!(
        "`mode=import` makes no nested stacks: {cause}. Use `stacks=all`. {advice}"
    )))
}

/// Gives each entry of the report its nested template, and lists the root's new parameter.
fn report_layout(
    graph: &ResourceGraph<'_>,
    layout: &StackLayout<'_>,
    files: &[&str],
    report: &mut Report,
) {
    let file_of = |logical_ids: &[String]| {
        let position = *graph.positions.get(logical_ids.first()?.as_str())?;
        let nested = layout.stack_of[position]?;
        Some(files[nested].to_owned())
    };
    for entry in report.mapped.iter_mut().filter(|it| it.stack.is_none()) {
        entry.stack = file_of(&entry.logical_ids);
    }
    for entry in report.folded.iter_mut().filter(|it| it.stack.is_none()) {
        entry.stack = file_of(&entry.logical_ids);
    }
    if report.parameters.iter().any(|it| it.name == TEMPLATES_URL) {
        return;
    }
    report.parameters.push(report::Parameter {
        name: TEMPLATES_URL.to_owned(),
        reason: ParameterReason::Asset,
        variable: None,
        field: None,
        used_by: Vec::new(),
        accepted: false,
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::deployment::{ConvertedInstances, ResourceOrigin, SourceOrder};

    use crate::budget::Budget;
    use crate::template::Resource;
    use crate::value::{Arena, Site};

    #[test]
    fn each_resource_takes_its_origin_to_its_nested_stack() {
        let change = |name| {
            serde_json::json!({"address": format!("aws_sns_topic.{name}"), "mode": "managed",
                "type": "aws_sns_topic", "name": name,
                "change": {"actions": ["create"], "after": {}}})
        };
        let changes = ["a", "b", "c"].map(change);
        let json =
            serde_json::json!({"format_version": "1.2", "resource_changes": changes}).to_string();
        let arena = Arena::for_tests();
        let plan = crate::plan::read(&arena, json.as_bytes()).unwrap();
        let mut stack = Stack::default();
        for (line, (id, instance)) in (1..).zip(plan.managed()) {
            stack.template.resources.push(Resource {
                logical_id: instance.resource.name,
                type_name: "AWS::SNS::Topic",
                deletion_policy: None,
                properties: &[],
                ..Resource::default()
            });
            stack.origins.push(ResourceOrigin {
                instance: id,
                address: instance.address,
                site: Some(Site { file: &"main.tf", line }),
                carrier: id,
                carrier_named_as: instance.address,
                has_pinned_logical_id: false,
                is_named_by_content: false,
            });
        }
        let pins = StackPins::from_iter([(stack.origins[1].instance, "Pinned")]);
        let mut deployment = Deployment {
            stacks: vec![stack],
            import: None,
            assets: Vec::new(),
            converted: ConvertedInstances(vec![true; 3]),
            acceptances: Vec::new(),
            source_order: SourceOrder::default(),
            report: Report::default(),
        };
        let inputs = Inputs {
            arena: &arena,
            plan: &plan,
            source: None,
            previous: None,
            options: &Options { split: Split::Always, ..Options::default() },
            budget: &Budget::unlimited(),
            surveys: crate::passes::Surveys::default(),
        };

        nest(&mut deployment, &pins, &inputs).unwrap();

        let stack = &deployment.stacks[0];
        let mut found = Vec::new();
        for (file, nested) in &stack.nested {
            for (resource, origin) in nested.template.resources.iter().zip(&nested.origins) {
                let site = origin.site.unwrap();
                found.push(format!("{file} {} {} {site}", resource.logical_id, origin.address));
            }
        }
        let expected = [
            "Main.json a aws_sns_topic.a main.tf:1",
            "Main.json c aws_sns_topic.c main.tf:3",
            "Pinned.json b aws_sns_topic.b main.tf:2",
        ];
        assert_eq!(found, expected);
        assert!(stack.origins.is_empty());
    }
}
