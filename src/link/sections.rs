//! The template's `Conditions` and `Mappings`, and what its `Parameters` say to a person.

use std::collections::BTreeSet;

use crate::link::Stack;
use crate::map::choices::each_variable;
use crate::map::fields::as_value;
use crate::map::view::{Needed, View};
use crate::report::ParameterReason;
use crate::resolve;
use crate::resolve::{Declared, Rule};
use crate::template::{Mention, Node, Parameter, ParameterKind, Template, is_dynamic_reference, quota};
use crate::value::{Arena, Term, Value, Variable};

/// CloudFormation's limit on a parameter's description.
const LONGEST_DESCRIPTION: usize = 4000;

pub(crate) fn add<'a>(cx: &View<'a, '_>, stack: &mut Stack<'a>) {
    add_conditions_and_mappings(cx, &mut stack.template);
    let (variables, requests) = (&cx.granted.variables, &cx.granted.parameters);
    let declared = &cx.lifted.variables;
    let sized = sized_blocks(cx);
    // Each parameter's group in the console's form, its place there, and its label.
    let mut form = Vec::new();
    for entry in &mut stack.report.parameters {
        let Some((&name, request)) = requests.get_key_value(entry.name.as_str()) else { continue };
        let Some(parameter) = stack.template.parameters.get_mut(name) else { continue };
        let variable = variables.get(name).copied().or_else(|| secret_variable(request.source));
        let position = variable.and_then(|variable| declared.iter().position(|it| it.name == variable.name));
        let mut label = request.source;
        if let Some((variable, block)) = variable.zip(position.and_then(|it| declared.get(it))) {
            describe(cx, parameter, &variable, block, sized.contains(&(variable.name, variable.field)));
            label = if variable.field.is_empty() {
                variable.name
            } else {
                cx.arena.format(format_args!("{}.{}", variable.name, variable.field))
            };
            entry.variable = (entry.reason == ParameterReason::Variable).then(|| variable.name.to_owned());
        } else if variable.is_some_and(|it| resolve::is_lookup(it.name)) {
            let text = format_args!(
                "What {label} found. The default holds only for the account and region of the plan."
            );
            parameter.description = Some(cx.arena.format(text)).filter(|it| is_inert(cx, it));
        }
        let group = if position.is_some() {
            0
        } else if parameter.no_echo {
            1
        } else {
            2
        };
        form.push((group, position, name, if is_inert(cx, label) { label } else { name }));
    }
    form.sort_unstable();
    stack.template.metadata = interface(cx.arena, &form);
    stack.template.description =
        Some("Converted from Terraform by tf2cfn. Its parameters default to the values that were planned.");
    keep_quota(cx, stack);
}

/// Only those that the template still reads.
fn add_conditions_and_mappings<'a>(cx: &View<'a, '_>, template: &mut Template<'a>) {
    let mut pending = Vec::new();
    template.resources.iter().for_each(|resource| resource.mentions(&mut pending));
    template.outputs.values().for_each(|output| output.mentions(&mut pending));
    let (conditions, mappings) = (&cx.granted.conditions, &cx.granted.mappings);
    while let Some(mention) = pending.pop() {
        if let Mention::Condition(name) = mention
            && let Some(&(_, condition)) = conditions.get(name)
            && template.conditions.insert(name, condition).is_none()
        {
            condition.mentions(&mut pending);
        }
        if let Mention::Mapping(name) = mention
            && let Some(columns) = mappings.get(name).filter(|_| !template.mappings.contains_key(name))
        {
            let keys = columns.values().take(1).flat_map(|table| table.entries()).map(|(key, _)| *key);
            let row = |key| {
                columns
                    .iter()
                    .map(|(column, table)| (*column, literal(table.member(key))))
                    .collect::<Vec<_>>()
            };
            let rows: Vec<_> = keys.map(|key| (key, Node::Object(cx.arena.slice(&row(key))))).collect();
            template.mappings.insert(name, Node::Object(cx.arena.slice(&rows)));
        }
    }
}

fn literal(value: Value<'_>) -> Node<'_> {
    if let Value::Number(digits) = value {
        Node::Number(digits)
    } else {
        Node::text(value.as_text().unwrap_or_default())
    }
}

/// The variable behind a secret's parameter, which has no planned value to show.
fn secret_variable(source: &str) -> Option<Variable<'_>> {
    let path = source.strip_prefix("var.")?;
    let (name, field) = path.split_once('.').unwrap_or((path, ""));
    Some(Variable { name, field, planned: Value::NULL })
}

/// Whether a text stays text in a template, and shows no secret.
fn is_inert(cx: &View<'_, '_>, text: &str) -> bool {
    !text.is_empty() && !is_dynamic_reference(text) && !text.contains("${") && !cx.secrets.is_in(text)
}

fn describe<'a>(
    cx: &View<'a, '_>,
    parameter: &mut Parameter<'a>,
    variable: &Variable<'a>,
    block: &Declared<'a>,
    is_sized: bool,
) {
    let description =
        block.description.and_then(|it| it.trim().get(..it.trim().floor_char_boundary(LONGEST_DESCRIPTION)));
    parameter.description = description.filter(|it| is_inert(cx, it)).or(parameter.description);
    let is_flag = matches!(variable.planned, Value::Bool(_));
    let (is_text, is_number) =
        (parameter.kind == ParameterKind::String && !is_flag, parameter.kind == ParameterKind::Number);
    let number = |length: u64| Node::Number(cx.arena.format(length));
    let mut patterns = Vec::new();
    let mut constraints = Vec::new();
    for &(_, rule) in block.rules.iter().filter(|(field, _)| *field == variable.field) {
        constraints.extend(match rule {
            // What a secret may be is a secret.
            Rule::OneOf(all) if (is_text || is_number) && !parameter.no_echo => {
                let is_plain =
                    all.iter().all(|it| it.as_text().is_some_and(|it| it.is_empty() || is_inert(cx, it)));
                is_plain.then(|| {
                    (
                        "AllowedValues",
                        Node::List(cx.arena.slice(&all.iter().copied().map(literal).collect::<Vec<_>>())),
                    )
                })
            }
            Rule::Matches(pattern) if is_text => {
                patterns.extend(whole_match(pattern).filter(|it| is_inert(cx, it)));
                None
            }
            Rule::ShortestLength(length) if is_text => Some(("MinLength", number(length))),
            Rule::LongestLength(length) if is_text => Some(("MaxLength", number(length))),
            Rule::Least(digits) if is_number => Some(("MinValue", Node::Number(digits))),
            Rule::Greatest(digits) if is_number => Some(("MaxValue", Node::Number(digits))),
            _ => None,
        });
    }
    if cx.granted.positive.contains(&(variable.name, variable.field)) {
        let is_below_one = |least| matches!(least, Node::Number(digits) if digits.starts_with(['-', '0']));
        constraints.retain(|&(name, least)| name != "MinValue" || !is_below_one(least));
        constraints.push(("MinValue", Node::Number("1")));
    }
    if is_flag {
        constraints.push(("AllowedValues", Node::List(cx.arena.slice(&["true", "false"].map(Node::text)))));
    }
    // `Fn::Cidr` is told the size of a subnet, so it is exact only for a range of the planned size.
    let prefix = variable.planned.as_str().and_then(|it| it.rsplit_once('/')).filter(|_| is_sized);
    patterns.extend(prefix.map(|(_, length)| format!("^[0-9A-Fa-f.:]+/{length}$")));
    if let Some((last, others)) = patterns.split_last() {
        let ahead = others.iter().flat_map(|pattern| ["(?=", pattern, ")"]).collect::<String>();
        constraints.push(("AllowedPattern", Node::text(cx.arena.format(format_args!("{ahead}{last}")))));
    }
    constraints.sort_by_key(|(name, _)| *name);
    constraints.dedup_by_key(|(name, _)| *name);
    parameter.constraints = constraints;
}

/// A pattern that matches a whole text, as CloudFormation's do, if Go and Java read it alike.
fn whole_match(pattern: &str) -> Option<String> {
    let is_shared = !["(?P", "[[:", "[:", "\\p", "\\P", "\\z", "\\A", "\\Q", "\\x", "&&"]
        .iter()
        .any(|it| pattern.contains(it))
        && !pattern.replace("(?:", "").contains("(?");
    let mut depth = 0;
    let has_alternatives = pattern.chars().any(|it| {
        depth += i64::from(it == '(') - i64::from(it == ')');
        it == '|' && depth <= 0
    });
    let is_anchored =
        pattern.starts_with('^') && pattern.ends_with('$') && !pattern.ends_with("\\$") && !has_alternatives;
    is_shared
        .then(|| if is_anchored { pattern.to_owned() } else { format!("[\\s\\S]*(?:{pattern})[\\s\\S]*") })
}

/// The variables that `Fn::Cidr` divides.
fn sized_blocks<'a>(cx: &View<'a, '_>) -> BTreeSet<(&'a str, &'a str)> {
    fn find<'a>(value: Value<'a>, found: &mut BTreeSet<(&'a str, &'a str)>) {
        if let Some(Term::Subnets { block, .. }) = value.as_term() {
            each_variable(*block, &mut |variable| _ = found.insert((variable.name, variable.field)));
        } else if value.summary().has_symbol {
            value.each_child(|child| find(child, found));
        }
    }
    let mut found = BTreeSet::new();
    let fields = cx.plan.managed().flat_map(|(id, _)| cx[id].body.fields);
    let values = fields.map(|field| as_value(cx.arena, field.content));
    values.chain(cx.outputs.iter().map(|(_, value)| *value)).for_each(|value| find(value, &mut found));
    found
}

fn interface<'a>(arena: &'a Arena, form: &[(usize, Option<usize>, &'a str, &'a str)]) -> Option<Node<'a>> {
    const GROUPS: [&str; 3] = ["Variables", "Secrets", "Made outside this stack"];
    let object = |members: &[(&'a str, Node<'a>)]| Node::Object(arena.slice(members));
    let label = |text| object(&[("default", Node::text(text))]);
    let groups = form.chunk_by(|one, other| one.0 == other.0).filter_map(|group| {
        let names: Vec<_> = group.iter().map(|(.., name, _)| Node::text(name)).collect();
        Some(object(&[
            ("Label", label(GROUPS.get(group.first()?.0)?)),
            ("Parameters", Node::List(arena.slice(&names))),
        ]))
    });
    let groups = Node::List(arena.slice(&groups.collect::<Vec<_>>()));
    let labels = object(&form.iter().map(|&(.., name, text)| (name, label(text))).collect::<Vec<_>>());
    let interface = object(&[("ParameterGroups", groups), ("ParameterLabels", labels)]);
    (!form.is_empty()).then(|| object(&[("AWS::CloudFormation::Interface", interface)]))
}

/// Pins the variables that are used least, until the parameters fit. Nested stacks share out the mappings.
fn keep_quota<'a>(cx: &View<'a, '_>, stack: &Stack<'a>) {
    let variables = &cx.granted.variables;
    let mut lifted: Vec<_> = stack
        .report
        .parameters
        .iter()
        .filter_map(|it| Some((it.used_by.len(), variables.get(it.name.as_str())?.name)))
        .collect();
    lifted.sort_unstable();
    let excess = stack.template.parameters.len().saturating_sub(quota::SECTION_ENTRIES);
    for (_, name) in lifted.into_iter().take(excess) {
        cx.pin(name, "a template holds at most 200 parameters", Needed::ByTemplate);
    }
}
