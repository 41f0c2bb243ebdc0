//! `stacks=all`: cuts one template into a stack for each account and region.
//!
//! A deployment of one stack goes in, with where each resource may go. Its stacks come out in an
//! order that can be deployed, and pass values on as outputs and parameters. No secret is an output.

mod layout;
mod templates;

use std::collections::BTreeSet;

use self::layout::Layout;
use crate::deployment::{AwsWaits, Deployment, ResourceLocations, Stack, StackPins};
use crate::passes::Inputs;
use crate::passes::resource_graph::ResourceGraph;
use crate::report::{Error, ErrorCode, Report, Warning, WarningCode};

/// Each stack's record lists all the stacks, and `previous` holds no more templates than this.
const MOST_LOCATIONS: usize = 1000;

pub(crate) fn partition<'a>(
    deployment: &mut Deployment<'a>,
    places: &ResourceLocations<'a>,
    waits: &AwsWaits<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<(), Error> {
    let Some(mut whole) = deployment.stacks.pop() else { return Ok(()) };
    if places.locations.is_empty() {
        whole.name = whole.region.unwrap_or("default");
        deployment.report.stacks.push(whole.name.to_owned());
        deployment.stacks.push(whole);
        return Ok(());
    }
    if places.locations.len() > MOST_LOCATIONS {
        let detail = format!(
            "The plan is in more than {MOST_LOCATIONS} pairs of an account and a region. Convert it \
             in parts, with `target`."
        );
        return Err(Error::new(ErrorCode::SplitImpossible, detail));
    }
    let graph = ResourceGraph::new(&whole, &StackPins::default(), &inputs.surveys);
    let layout = layout::layout(&whole, &graph, places, waits, inputs)?;
    let report = &mut deployment.report;
    report_layout(&graph, &layout, report);
    // With `previous`, each resource stays in its stack.
    if inputs.previous.is_none() {
        warn_of_unstable(&whole, places, &layout, report);
    }
    deployment.stacks = templates::distribute(whole, &graph, places, &layout, inputs, report);
    Ok(())
}

/// Gives each entry of the report its stack.
fn report_layout(graph: &ResourceGraph<'_>, layout: &Layout<'_>, report: &mut Report) {
    let stack_of = |logical_ids: &[String]| {
        let position = *graph.positions.get(logical_ids.first()?.as_str())?;
        Some(layout.stacks[layout.stack_of[position]].name.to_owned())
    };
    report.stacks = layout.stacks.iter().map(|stack| stack.name.to_owned()).collect();
    for entry in &mut report.mapped {
        entry.deployed_in = stack_of(&entry.logical_ids);
    }
    for entry in &mut report.folded {
        entry.deployed_in = stack_of(&entry.logical_ids);
    }
}

/// Warns of what is not where its address puts it.
fn warn_of_unstable(
    whole: &Stack<'_>,
    places: &ResourceLocations<'_>,
    layout: &Layout<'_>,
    report: &mut Report,
) {
    let mut details = BTreeSet::new();
    for ((origin, place), stack) in
        whole.origins.iter().zip(&places.resources).zip(&layout.stack_of)
    {
        let stack = &layout.stacks[*stack];
        if stack.location == place.own {
            continue;
        }
        let pin = match places.locations[stack.location].region.name {
            Some(region) => {
                format!(r#" Hold it there with `"$region": "{region}"` in `overrides`."#)
            }
            None => String::new(),
        };
        details.insert(format!(
            "{} is global, and is in the stack {}, so that no region needs another stack. A change \
             to what refers to it can move it, which replaces it.{pin}",
            origin.address, stack.name
        ));
    }
    for stack in layout.stacks.iter().filter(|stack| stack.is_repeat) {
        details.insert(format!(
            "The stack {} holds what needs a stack that needs {}. A resource that comes to need \
             that one, or stops, moves between the two, which replaces it.",
            stack.name, places.locations[stack.location].name
        ));
    }
    report
        .warnings
        .extend(details.into_iter().map(|it| Warning::new(WarningCode::SplitUnstable, it)));
}
