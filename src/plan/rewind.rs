//! The plan as a description of what exists now, for an import.

use crate::plan::Plan;
use crate::value::{InstanceId, Value};

impl<'a> Plan<'a> {
    /// Gives each instance and output its value from before the plan. What the plan would make is
    /// in `after`.
    pub(crate) fn rewind(&mut self) {
        self.is_rewound = true;
        for instance in &mut self.instances {
            if let Some(before) = instance.before.take() {
                instance.after = Some(std::mem::replace(&mut instance.values, before));
            }
        }
        for ((_, value), before) in self.outputs.iter_mut().zip(&self.outputs_before) {
            if !before.revealed().is_null() {
                *value = *before;
            }
        }
    }

    /// The top-level arguments of a rewound instance that the plan would change.
    pub(crate) fn pending_arguments(&self, id: InstanceId) -> Vec<&'a str> {
        let instance = &self[id];
        let Some(after) = instance.after else { return Vec::new() };
        let is_pending = |name: &&str| {
            let is_written =
                || self.config(id).is_none_or(|config| config.body.get(name).is_some());
            // An update makes the provider compute some attributes afresh.
            let is_recomputed =
                matches!(after.member(name).revealed(), Value::Unknown(_)) && !is_written();
            let is_argument = instance
                .schema
                .and_then(|it| it.get(name))
                .is_none_or(|it| it.required || it.optional);
            (is_argument || *name == "tags_all")
                && !is_recomputed
                && !is_same(instance.values.member(name), after.member(name))
        };
        let entries = instance.values.entries().iter().chain(after.entries());
        let mut names: Vec<_> = entries.map(|(name, _)| *name).filter(is_pending).collect();
        names.sort_unstable();
        names.dedup();
        if names.contains(&"tags") {
            names.retain(|name| *name != "tags_all");
        }
        names
    }
}

/// Secret marks, and the ways of saying "not set", make no difference. Recursion is bounded by the
/// depth of a value.
fn is_same<'a>(one: Value<'a>, other: Value<'a>) -> bool {
    match (one.revealed(), other.revealed()) {
        (one, other) if one.is_blank() && other.is_blank() => true,
        (one @ Value::Object(_), other @ Value::Object(_)) => {
            (one.entries().iter().chain(other.entries()))
                .all(|(key, _)| is_same(one.member(key), other.member(key)))
        }
        (Value::List(one), Value::List(other)) => {
            one.items.len() == other.items.len()
                && one.items.iter().zip(other.items).all(|(a, b)| is_same(*a, *b))
        }
        (one, other) => one == other,
    }
}
