//! Cuts a template that is too large into nested stacks.

mod by_address;
mod graph;
mod load;
mod nest;
mod pack;

pub(crate) use self::by_address::stack_before_move;
use self::graph::Graph;
pub(crate) use self::nest::TEMPLATES_URL;
use crate::address::Address;
use crate::link::Stack;
use crate::map::model::Model;
use crate::report::{Error, ErrorCode, Report, Warning, WarningCode};
use crate::request::Split;
use crate::template::{Template, quota};
use crate::value::InstanceId;

/// A nested template.
pub(crate) struct Nested<'a> {
    pub(crate) file: &'a str,
    pub(crate) template: Template<'a>,
}

/// Where each resource goes.
struct Layout<'a> {
    /// Of the nested stacks.
    names: Vec<&'a str>,
    /// For each resource, a position in `names`, or `None` for the root template.
    homes: Vec<Option<usize>>,
}

/// Moves the resources into nested templates if that is needed or asked for, and returns those.
pub(crate) fn split<'a>(cx: &Model<'a, '_>, stack: &mut Stack<'a>) -> Result<Vec<Nested<'a>>, Error> {
    let count = stack.template.resources.len();
    let is_wanted = match cx.options.split {
        Split::Always => count > 0,
        Split::Auto => excess(cx, &stack.template).is_some(),
        // Each step of an import repeats those before it, so one that no stack could take is not written out.
        Split::Never => cx.is_importing() && count > quota::RESOURCES_PER_OPERATION,
    };
    let nested = if is_wanted { cut(cx, stack)? } else { Vec::new() };
    let mut warn = |code, detail: String| stack.report.warnings.push(Warning::new(code, detail));
    if let Some(excess) = excess(cx, &stack.template) {
        let advice = || separate_stacks(cx, &stack.owners);
        let detail = match cx.options.split {
            Split::Never => format!("The template has {excess}. Drop `split=never`. {}", advice()),
            Split::Auto => format!("Even after a split, the root template has {excess}. {}", advice()),
            Split::Always => return Err(by_address::root_too_large(cx, &stack.owners, &excess)),
        };
        warn(WarningCode::QuotaExceeded, detail);
    }
    let parameters = stack.template.parameters.len();
    if parameters > quota::SECTION_ENTRIES {
        let detail = format!(
            "The template has {parameters} parameters, and CloudFormation takes {}. Nested stacks do not help, since each value enters through the root. {}",
            quota::SECTION_ENTRIES,
            separate_stacks(cx, &stack.owners)
        );
        warn(WarningCode::QuotaExceeded, detail);
    }
    if !nested.is_empty() && count + nested.len() > quota::RESOURCES_PER_OPERATION {
        let detail = format!(
            "The stacks hold {} resources, and one operation can create, update or delete {}. {}",
            count + nested.len(),
            quota::RESOURCES_PER_OPERATION,
            separate_stacks(cx, &stack.owners)
        );
        warn(WarningCode::QuotaExceeded, detail);
    }
    if !nested.is_empty() && cx.options.split == Split::Auto {
        let detail = "One template cannot hold the plan, so it is cut into nested stacks by size. Growth can move a resource to another stack, which replaces it. Use `split=always`, or pin what holds data with `$stack` in `overrides`.";
        warn(WarningCode::SplitUnstable, detail.to_owned());
    }
    Ok(nested)
}

fn cut<'a>(cx: &Model<'a, '_>, stack: &mut Stack<'a>) -> Result<Vec<Nested<'a>>, Error> {
    if cx.is_importing() {
        let cause = excess(cx, &stack.template)
            .map_or_else(|| "drop `split=always`".to_owned(), |it| format!("one template would have {it}"));
        return Err(impossible(format!(
            "`mode=import` makes one stack, with no nested ones: {cause}. {}",
            separate_stacks(cx, &stack.owners)
        )));
    }
    let graph = Graph::new(cx, &stack.template, &stack.owners);
    let layout = match cx.options.split {
        Split::Always => by_address::place(cx, &graph)?,
        _ => pack::pack(cx, &graph)?,
    };
    if layout.names.is_empty() {
        return Ok(Vec::new());
    }
    let nested = nest::nest(cx, &graph, &layout, stack)?;
    name_stacks(&graph, &layout, &nested, &mut stack.report);
    Ok(nested)
}

fn name_stacks(graph: &Graph<'_>, layout: &Layout<'_>, nested: &[Nested<'_>], report: &mut Report) {
    let file = |logical_ids: &[String]| {
        let position = *graph.positions.get(logical_ids.first()?.as_str())?;
        Some(nested.get((*layout.homes.get(position)?)?)?.file.to_owned())
    };
    report.mapped.iter_mut().for_each(|entry| entry.stack = file(&entry.logical_ids));
    report.folded.iter_mut().for_each(|entry| entry.stack = file(&entry.logical_ids));
}

/// The quota that a template passes and that nesting could mend, as a phrase.
fn excess(cx: &Model<'_, '_>, template: &Template<'_>) -> Option<String> {
    let bytes = || {
        // The bound is cheap. Only a template that is near the quota is written to be measured.
        let is_near = template.most_bytes() > quota::TEMPLATE_BYTES;
        is_near.then(|| crate::emit::answer::written(cx, template).ok()).flatten().map_or(0, |it| it.len())
    };
    load::past(template.resources.len(), quota::RESOURCES, "resources")
        .or_else(|| load::past(template.mappings.len(), quota::SECTION_ENTRIES, "mappings"))
        .or_else(|| load::past(bytes(), quota::TEMPLATE_BYTES, "bytes"))
}

/// Advice on cutting the plan into stacks that are deployed one by one.
fn separate_stacks(cx: &Model<'_, '_>, owners: &[InstanceId]) -> String {
    let example = owners.last().map(|id| top_of(cx, *id).to_string()).unwrap_or_default();
    format!(
        "To make separate stacks, convert once for each part with `target`, such as target={example}, which may be repeated. A target brings what it needs, so `exclude` what an earlier stack holds: references to that become parameters."
    )
}

/// The module instance that the root module calls and that holds an instance, or else its block.
fn top_of<'a>(cx: &Model<'a, '_>, id: InstanceId) -> Address<'a> {
    let address = cx.plan.address(id);
    match address.module.first() {
        Some(call) => Address { module: vec![call.clone()], resource: None },
        None => address.without_keys(),
    }
}

fn impossible(detail: String) -> Error {
    Error::new(ErrorCode::SplitImpossible, detail)
}
