//! The template's `Conditions` and `Mappings`, and what its `Parameters` say to a person.

use crate::link::Assembly;
use crate::link::constraints::{constraints, divided_ranges, is_inert, literal};
use crate::map::model::view::{Needed, View};
use crate::report::ParameterReason;
use crate::resolve;
use crate::template::{Mention, Node, Template, quota};
use crate::value::{Arena, Value, Variable};

/// CloudFormation's limit on a parameter's description.
const LONGEST_DESCRIPTION: usize = 4000;

/// A parameter in the console's form. They are shown in the order of these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FormField<'a> {
    group: FormGroup,
    /// Among the variables of the source.
    position: Option<usize>,
    name: &'a str,
    label: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum FormGroup {
    Variables,
    Secrets,
    External,
}

pub(crate) fn add<'a>(view: &View<'a, '_>, stack: &mut Assembly<'a>) {
    add_conditions_and_mappings(view, &mut stack.template);
    let divided = divided_ranges(view);
    let mut form = Vec::new();
    for entry in &mut stack.report.parameters {
        let Some((&name, request)) = view.granted.parameters.get_key_value(entry.name.as_str())
        else {
            continue;
        };
        let Some(parameter) = stack.template.parameters.get_mut(name) else { continue };
        let variable =
            view.granted.variables.get(name).copied().or_else(|| secret_variable(request.source));
        let group = if parameter.no_echo { FormGroup::Secrets } else { FormGroup::External };
        let mut field = FormField { group, position: None, name, label: request.source };
        let mut blocks = view.lifted.variables.iter().enumerate();
        if let Some(variable) = variable
            && let Some((position, block)) = blocks.find(|(_, block)| block.name == variable.name)
        {
            let is_divided = divided.contains(&(variable.name, variable.field));
            parameter.constraints = constraints(view, parameter, &variable, block, is_divided);
            parameter.description = description(view, block.description).or(parameter.description);
            if entry.reason == ParameterReason::Variable {
                entry.variable = Some(variable.name.to_owned());
            }
            let label = match variable.field {
                "" => variable.name,
                member => view.arena.format(format_args!("{}.{member}", variable.name)),
            };
            field =
                FormField { group: FormGroup::Variables, position: Some(position), name, label };
        } else if variable.is_some_and(|it| resolve::is_lookup(it.name)) {
            let text = view.arena.format(format_args!(
                "What {} found. The default holds only for the account and region of the plan.",
                request.source
            ));
            parameter.description = Some(text).filter(|it| is_inert(view, it));
        }
        if !is_inert(view, field.label) {
            field.label = name;
        }
        form.push(field);
    }
    form.sort_unstable();
    stack.template.metadata = interface(view.arena, &form);
    stack.template.description = Some(
        "Converted from Terraform by tf2cfn. Its parameters default to the values that were \
         planned.",
    );
    keep_quota(view, stack);
}

fn description<'a>(view: &View<'a, '_>, written: Option<&'a str>) -> Option<&'a str> {
    let text = written?.trim();
    text.get(..text.floor_char_boundary(LONGEST_DESCRIPTION)).filter(|it| is_inert(view, it))
}

/// Only those that the template still reads.
fn add_conditions_and_mappings<'a>(view: &View<'a, '_>, template: &mut Template<'a>) {
    let mut pending = Vec::new();
    template.resources.iter().for_each(|resource| resource.mentions(&mut pending));
    template.outputs.values().for_each(|output| output.mentions(&mut pending));
    let (conditions, mappings) = (&view.granted.conditions, &view.granted.mappings);
    while let Some(mention) = pending.pop() {
        if let Mention::Condition(name) = mention
            && let Some(&(_, condition)) = conditions.get(name)
            && template.conditions.insert(name, condition).is_none()
        {
            condition.mentions(&mut pending);
        }
        if let Mention::Mapping(name) = mention
            && !template.mappings.contains_key(name)
            && let Some(columns) = mappings.get(name)
        {
            let keys =
                columns.values().take(1).flat_map(|table| table.entries()).map(|(key, _)| *key);
            let row = |key| {
                columns
                    .iter()
                    .map(|(column, table)| (*column, literal(table.member(key))))
                    .collect::<Vec<_>>()
            };
            let rows: Vec<_> =
                keys.map(|key| (key, Node::Object(view.arena.slice(&row(key))))).collect();
            template.mappings.insert(name, Node::Object(view.arena.slice(&rows)));
        }
    }
}

/// The variable behind a secret's parameter, which has no planned value to show.
fn secret_variable(source: &str) -> Option<Variable<'_>> {
    let path = source.strip_prefix("var.")?;
    let (name, field) = path.split_once('.').unwrap_or((path, ""));
    Some(Variable { name, field, planned: Value::NULL })
}

fn interface<'a>(arena: &'a Arena, form: &[FormField<'a>]) -> Option<Node<'a>> {
    if form.is_empty() {
        return None;
    }
    let object = |members: &[(&'a str, Node<'a>)]| Node::Object(arena.slice(members));
    let label = |text| object(&[("default", Node::text(text))]);
    let groups = form.chunk_by(|one, other| one.group == other.group).filter_map(|fields| {
        let title = match fields.first()?.group {
            FormGroup::Variables => "Variables",
            FormGroup::Secrets => "Secrets",
            FormGroup::External => "Made outside this stack",
        };
        let names: Vec<_> = fields.iter().map(|field| Node::text(field.name)).collect();
        Some(object(&[("Label", label(title)), ("Parameters", Node::List(arena.slice(&names)))]))
    });
    let groups = Node::List(arena.slice(&groups.collect::<Vec<_>>()));
    let labels: Vec<_> = form.iter().map(|field| (field.name, label(field.label))).collect();
    let interface = object(&[("ParameterGroups", groups), ("ParameterLabels", object(&labels))]);
    Some(object(&[("AWS::CloudFormation::Interface", interface)]))
}

/// Pins the variables that are used least, until the parameters fit. Nested stacks share out the
/// mappings.
fn keep_quota<'a>(view: &View<'a, '_>, stack: &Assembly<'a>) {
    let variables = &view.granted.variables;
    let mut lifted: Vec<_> = stack
        .report
        .parameters
        .iter()
        .filter_map(|it| Some((it.used_by.len(), variables.get(it.name.as_str())?.name)))
        .collect();
    lifted.sort_unstable();
    let excess = stack.template.parameters.len().saturating_sub(quota::SECTION_ENTRIES);
    for (_, name) in lifted.into_iter().take(excess) {
        view.pin(name, "a template holds at most 200 parameters", Needed::ByTemplate);
    }
}
