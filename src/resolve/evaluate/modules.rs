//! Finds the instances of a module call, and the frame of each.

use std::borrow::Cow;

use crate::address::Key;
use crate::eval::environment::{HALTED, OrUnknown};
use crate::eval::host::{Host, Outcome};
use crate::plan::ModuleId;
use crate::resolve::evaluate::evaluator::Evaluator;
use crate::resolve::evaluate::frames::ModuleFrame;
use crate::resolve::evaluate::lazy;
use crate::resolve::evaluate::memo::Thunk;
use crate::source::{Declaration, Name};
use crate::value::{Arena, Cause, InstanceId, Value};

/// `None` if this module, or one that calls it, did not parse. The plan bounds the recursion.
pub(super) fn frame_of<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    id: ModuleId,
) -> Option<&'e ModuleFrame<'a, 'e>> {
    if let Some(frame) = evaluator.frames.by_module.get(&id) {
        return *frame;
    }
    let planned = &evaluator.plan[id];
    let frame = if let Some((parent, call)) = planned.parent.zip(planned.path.last()) {
        let key = key_value(evaluator.arena, call.key.as_ref());
        frame_of(evaluator, parent).and_then(|caller| {
            child_frame(evaluator, caller, caller.get(Name::Call(call.name))?, key)
        })
    } else {
        let root = |module| ModuleFrame {
            id: 0,
            module,
            planned: Some(id),
            caller: None,
            key: Value::NULL,
        };
        evaluator.inputs.source.root().map(|module| evaluator.arena.alloc(root(module)))
    };
    evaluator.frames.by_module.insert(id, frame);
    frame
}

pub(super) fn declaration_of<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    id: InstanceId,
) -> Option<(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>)> {
    let frame = frame_of(evaluator, evaluator.plan[id].module)?;
    Some((frame, frame.get(Name::Resource(evaluator.plan[id].resource))?))
}

pub(super) fn child_frame<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    caller: &'e ModuleFrame<'a, 'e>,
    call: &'e Declaration<'a>,
    key: Value<'a>,
) -> Option<&'e ModuleFrame<'a, 'e>> {
    let index = (caller.id, call.index, key.as_text().unwrap_or_default());
    if let Some(frame) = evaluator.frames.children.get(&index) {
        return Some(frame);
    }
    let Name::Call(name) = call.name else { return None };
    let frame = evaluator.arena.alloc(ModuleFrame {
        id: evaluator.frames.children.len() + 1,
        module: evaluator.inputs.source.called(caller.module, name)?,
        planned: caller
            .planned
            .and_then(|module| evaluator.plan.child(module, name, plan_key(key).as_ref())),
        caller: Some((caller, call)),
        key,
    });
    evaluator.memo.hold(size_of::<ModuleFrame<'_, '_>>());
    evaluator.frames.children.insert(index, frame);
    Some(frame)
}

/// The plan shows only instances that hold a resource, so the keys are evaluated where they can be.
pub(super) fn call_keys<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    call: &'e Declaration<'a>,
) -> OrUnknown<'a, Vec<Value<'a>>> {
    let start = evaluator.memo.usages.len();
    let repetition = lazy::force(evaluator, Thunk::Repetition(frame, call));
    evaluator.memo.usages.truncate(start);
    match (repetition, call.name, frame.planned) {
        (Value::Bool(true), ..) => Ok(vec![Value::NULL]),
        (Value::Bool(false), ..) => Ok(Vec::new()),
        (Value::Object(each), ..) => {
            Ok(each.entries.iter().map(|(key, _)| Value::String(key)).collect())
        }
        (Value::Number(count), ..) => {
            let mut keys = Vec::new();
            for index in 0..count.parse::<u64>().unwrap_or_default() {
                evaluator.memo.hold(size_of::<Value<'_>>());
                if !evaluator.charge(1) {
                    break;
                }
                keys.push(evaluator.arena.integer(index));
            }
            Ok(keys)
        }
        (_, Name::Call(name), Some(module))
            if !evaluator.plan.children(module, name).is_empty() =>
        {
            Ok(evaluator
                .plan
                .children(module, name)
                .iter()
                .map(|it| key_value(evaluator.arena, evaluator.plan[*it].key()))
                .collect())
        }
        (unknown, ..) => Err(unknown),
    }
}

/// What `read` gives for the call's one instance, or a list or map of that for each.
pub(super) fn each_module<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
    call: &'e Declaration<'a>,
    mut read: impl FnMut(&mut Evaluator<'a, 'e>, &'e ModuleFrame<'a, 'e>) -> Outcome<'a>,
) -> Outcome<'a> {
    let keys = match call_keys(evaluator, frame, call) {
        Ok(keys) => keys,
        Err(unknown) => return Ok(unknown),
    };
    let mut instances = Vec::new();
    for key in keys {
        if !evaluator.charge(1) {
            return Ok(HALTED);
        }
        let Some(child) = child_frame(evaluator, frame, call, key) else {
            return Ok(unparsed(evaluator, frame));
        };
        instances.push((key, read(evaluator, child)?));
    }
    Ok(gather(evaluator, call, &instances))
}

pub(super) fn module_outputs<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    frame: &'e ModuleFrame<'a, 'e>,
) -> Value<'a> {
    let mut outputs = Vec::new();
    for declaration in frame.module.declarations.iter() {
        if let Name::Output(name) = declaration.name {
            outputs.push((name, lazy::force(evaluator, Thunk::Declared(frame, declaration))));
        }
    }
    evaluator.arena.object(&outputs)
}

/// Gives instances, by their keys, the shape that the block's repetition calls for.
pub(super) fn gather<'a>(
    evaluator: &Evaluator<'a, '_>,
    block: &Declaration<'a>,
    instances: &[(Value<'a>, Value<'a>)],
) -> Value<'a> {
    if block.body.argument("count").is_some() {
        return evaluator.arena.list(&instances.iter().map(|(_, it)| *it).collect::<Vec<_>>());
    }
    if block.body.argument("for_each").is_some() {
        let entries = instances.iter().filter_map(|(key, it)| Some((key.as_text()?, *it)));
        return evaluator.arena.object(&entries.collect::<Vec<_>>());
    }
    match instances.first() {
        Some((_, only)) => *only,
        None if block.lifecycle("enabled").is_some() => Value::NULL,
        None => evaluator.unresolved("it reads a resource that the plan leaves out"),
    }
}

/// An output of a module that did not parse. If it is applied, the plan's value may be an old ID.
pub(super) fn unparsed<'a, 'e>(
    evaluator: &mut Evaluator<'a, 'e>,
    caller: &ModuleFrame<'a, 'e>,
) -> Value<'a> {
    let plan = evaluator.plan;
    let mut under = caller.planned.into_iter().flat_map(|module| plan.instances_under(module));
    let is_applied = evaluator.findings.has_applied
        && under.any(|id| !evaluator.charge(1) || plan[id].is_applied() && plan[id].is_aws());
    let cause = if is_applied { Cause::Inexpressible } else { Cause::Unresolved };
    evaluator.arena.unknown(
        cause,
        "it comes from a module whose source could not be read",
        evaluator.site(),
    )
}

pub(super) fn key_value<'a>(arena: &'a Arena, key: Option<&Key<'a>>) -> Value<'a> {
    match key {
        None => Value::NULL,
        Some(Key::Number(number)) => arena.integer(*number),
        Some(Key::String(Cow::Borrowed(text))) => Value::String(text),
        Some(Key::String(text)) => arena.string(text),
    }
}

pub(super) fn plan_key(key: Value<'_>) -> Option<Key<'_>> {
    match key {
        Value::Number(digits) => digits.parse().ok().map(Key::Number),
        _ => key.as_str().map(|text| Key::String(text.into())),
    }
}
