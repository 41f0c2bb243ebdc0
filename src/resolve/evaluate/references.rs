//! Follows a reference to the variable, local, resource or module that it names.

use crate::address::{Mode, Resource};
use crate::eval::environment::Environment;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::eval::traversal::{self, NO_MEMBER, position};
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::frames::ModuleFrame;
use crate::resolve::evaluate::memo::Thunk;
use crate::resolve::evaluate::{concrete, lazy, modules, repetition, switches};
use crate::resolve::lift::{pins, variables};
use crate::source::hcl::{Call, Expr, Node, Step};
use crate::source::{Declaration, Name};
use crate::value::Value;

pub(super) fn follow<'a>(
    evaluator: &mut Evaluator<'a, '_>,
    root: &'a str,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    let frame = evaluator.scope.frame.ok_or(UNDECLARED)?;
    let Some((first, mut rest)) = split_name(steps) else { return Ok(undeclared(evaluator)) };
    if matches!(root, "each" | "count") {
        evaluator.progress.note_read(0);
    }
    let value = match (root, first) {
        ("each", "key") => repetition::each_part(evaluator, 0)?,
        ("each", "value") => repetition::each_part(evaluator, 1)?,
        ("count", "index") => evaluator.scope.each.ok_or(UNDECLARED)?.1,
        ("path", "module") => Value::String(frame.module.folder),
        ("path", "root") => Value::String("."),
        ("terraform" | "tofu", "workspace" | "env") => workspace_name(evaluator),
        ("path" | "terraform" | "tofu", _) => {
            evaluator.unresolved(format_args!("the plan does not hold `{root}.{first}`"))
        }
        ("module", name) => {
            let Some(call) = frame.get(Name::Call(name)) else { return Ok(undeclared(evaluator)) };
            return follow_call(evaluator, frame, call, rest);
        }
        _ => {
            let found =
                declared_name(root, steps).and_then(|(name, rest)| Some((frame.get(name)?, rest)));
            let Some((declaration, after)) = found else { return Ok(undeclared(evaluator)) };
            rest = after;
            declared_value(evaluator, frame, declaration)
        }
    };
    traversal::traverse_from(evaluator, first, value, rest)
}

/// Terraform refuses a module that names what is not declared, even in `try`. So the gap is ours.
fn undeclared<'a>(evaluator: &Evaluator<'a, '_>) -> Value<'a> {
    evaluator.unresolved("it refers to something that we do not know")
}

fn declared_value<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    declaration: &'e Declaration<'a>,
) -> Value<'a> {
    if !switches::is_switched_on(evaluator, frame, declaration) {
        return modules::gather(evaluator, declaration, &[]);
    }
    if let Some(list) = evaluator.lifting.open.attached.get(&(frame.id, declaration.index)) {
        let members = list.members;
        pins::pin_all(evaluator, members, "it decides which instances exist, and they are read");
    }
    let value = lazy::force(evaluator, Thunk::Declared(frame, declaration));
    if let (Name::Variable(name), None) = (declaration.name, frame.caller) {
        variables::note_unliftable(evaluator, name, value);
    }
    value
}

/// Reads only the output that is named, so that the others order nothing.
fn follow_call<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    call: &'e Declaration<'a>,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    if !switches::is_switched_on(evaluator, frame, call) {
        let none = modules::gather(evaluator, call, &[]);
        return traversal::traverse(evaluator, none, steps);
    }
    let start = evaluator.memo.usages.len();
    let repetition = lazy::force(evaluator, Thunk::Repetition(frame, call));
    evaluator.memo.usages.truncate(start);
    let (key, rest) = match (repetition, steps) {
        (Value::Bool(true), _) => (Value::NULL, steps),
        (Value::Number(_), [Step::Splat(inner), rest @ ..]) => {
            let results = modules::each_module(evaluator, frame, call, |evaluator, child| {
                follow_output(evaluator, child, inner)
            })?;
            return traversal::traverse(evaluator, results, rest);
        }
        (Value::Number(count), [Step::Index(index), rest @ ..]) => {
            let index = evaluator.eval(index)?;
            let index = evaluator.concrete(index, "an index");
            if let Value::Unknown(_) = index {
                return Ok(index);
            }
            let index =
                position(index).filter(|it| count.parse().is_ok_and(|count: usize| *it < count));
            (evaluator.arena.integer(index.ok_or(NO_MEMBER)? as u64), rest)
        }
        (Value::Object(_), [step @ (Step::Index(_) | Step::Attribute(_)), rest @ ..]) => {
            let key = traversal::key_of(evaluator, step)?;
            let key = concrete::as_planned(evaluator, key, "an index");
            if let Value::Unknown(_) = key {
                return Ok(key);
            }
            (
                Value::String(
                    key.as_text().filter(|key| repetition.get(key).is_some()).ok_or(NO_MEMBER)?,
                ),
                rest,
            )
        }
        _ => {
            let instances = lazy::force(evaluator, Thunk::Declared(frame, call));
            return traversal::traverse(evaluator, instances, steps);
        }
    };
    match modules::child_frame(evaluator, frame, call, key) {
        Some(child) => follow_output(evaluator, child, rest),
        None => Ok(modules::unparsed(evaluator, frame)),
    }
}

fn follow_output<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    child: &'e ModuleFrame<'a, 'e>,
    steps: &[Step<'a>],
) -> Outcome<'a> {
    let (value, rest) = match split_name(steps) {
        Some((name, rest)) => (
            lazy::force(
                evaluator,
                Thunk::Declared(child, child.get(Name::Output(name)).ok_or(NO_MEMBER)?),
            ),
            rest,
        ),
        None => (modules::module_outputs(evaluator, child), steps),
    };
    traversal::traverse(evaluator, value, rest)
}

fn workspace_name<'a>(evaluator: &mut Evaluator<'a, '_>) -> Value<'a> {
    let name = evaluator.surroundings.workspace();
    name.unwrap_or_else(|| evaluator.unresolved("the plan does not show `terraform.workspace`"))
}

/// The value of the expression, if it is `basename(path.cwd)`.
pub(super) fn folder_name<'a>(
    evaluator: &mut Evaluator<'a, '_>,
    expr: &Expr<'a>,
) -> Option<Value<'a>> {
    let Node::Call(Call { name: "basename", arguments: [argument], .. }) = expr.node else {
        return None;
    };
    let Node::Reference("path", [Step::Attribute("cwd")]) = argument.node else { return None };
    let name = evaluator.surroundings.folder();
    Some(name.unwrap_or_else(|| evaluator.unresolved("the plan does not show `path.cwd`")))
}

/// The variable, local or resource that a reference starts with, and the steps after it.
pub(super) fn declared_name<'a, 's>(
    root: &'a str,
    steps: &'s [Step<'a>],
) -> Option<(Name<'a>, &'s [Step<'a>])> {
    let (first, rest) = split_name(steps)?;
    let mode = match root {
        "var" => return Some((Name::Variable(first), rest)),
        "local" => return Some((Name::Local(first), rest)),
        "module" => return Some((Name::Call(first), rest)),
        "data" => Mode::Data,
        "ephemeral" => Mode::Ephemeral,
        "resource" => Mode::Managed,
        type_name => {
            return Some((
                Name::Resource(Resource { mode: Mode::Managed, type_name, name: first }),
                rest,
            ));
        }
    };
    let (name, rest) = split_name(rest)?;
    Some((Name::Resource(Resource { mode, type_name: first, name }), rest))
}

/// A first step that is `.name` or `["name"]`.
fn split_name<'a, 's>(steps: &'s [Step<'a>]) -> Option<(&'a str, &'s [Step<'a>])> {
    match steps.split_first()? {
        (Step::Attribute(name), rest) => Some((name, rest)),
        (Step::Index(index), rest) => Some((index.as_literal()?.as_str()?, rest)),
        (Step::Splat(_), _) => None,
    }
}

const UNDECLARED: Invalid = Invalid("a reference names nothing");
