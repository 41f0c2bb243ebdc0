//! For an import, the source must not overrule what exists.

use crate::plan::Plan;
use crate::resolve::block::{Content, Field, Resolved};
use crate::resolve::infer::Inference;
use crate::value::{Attribute, InstanceId, Term, Value};

/// Takes from the live values each argument that the plan would change, or that evaluation got
/// otherwise.
pub(super) fn completed<'a>(
    plan: &Plan<'a>,
    id: InstanceId,
    mut evaluated: Resolved<'a>,
    inference: &mut Inference<'a, '_>,
) -> Resolved<'a> {
    let mut replaced = plan.pending_arguments(id);
    if replaced.contains(&"tags") {
        replaced.push("tags_all");
    }
    // A write-only argument has no live value, and stays the secret that it is.
    let is_open = |field: &&Field<'a>| {
        has_unknown(field) && !field.name.ends_with("_wo")
            || is_respelled(field, plan[id].values.member(field.name))
    };
    replaced.extend(evaluated.fields.iter().filter(is_open).map(|field| field.name));
    if replaced.is_empty() || !plan[id].is_applied() {
        return evaluated;
    }
    evaluated.fields.retain(|field| !replaced.contains(&field.name));
    evaluated.fields.extend(
        inference.instance(id).fields.iter().filter(|field| replaced.contains(&field.name)),
    );
    evaluated.fields.sort_by_key(|field| field.name);
    evaluated
}

/// Whether AWS keeps another name of the resource that the source refers to, such as a key's ID for
/// its ARN.
fn is_respelled<'a>(field: &Field<'a>, live: Value<'a>) -> bool {
    let Content::Value(Value::Symbol(symbol)) = field.content else { return false };
    let Term::Attribute(Attribute { planned: Some(Value::String(written)), .. }) = symbol.term
    else {
        return false;
    };
    live.as_str()
        .is_some_and(|live| live != written && (live.contains(written) || written.contains(live)))
}

/// The live value of each output that evaluation left unknown.
pub(super) fn complete_outputs<'a>(plan: &Plan<'a>, outputs: &mut [(&'a str, Value<'a>)]) {
    for ((_, value), (_, live)) in outputs.iter_mut().zip(&plan.outputs) {
        if value.summary().has_unknown && !value.summary().has_secret && !live.summary().has_unknown
        {
            *value = *live;
        }
    }
}

/// Recursion is bounded by the depth of a value.
fn has_unknown(field: &Field<'_>) -> bool {
    match field.content {
        Content::Value(value) => value.summary().has_unknown,
        Content::Blocks(blocks) => blocks.iter().flat_map(|block| block.fields).any(has_unknown),
    }
}
