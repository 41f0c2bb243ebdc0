//! Marks tags. The provider copies them into `tags_all` with no marks, and a key has no place for
//! one.

use rustc_hash::FxHashSet;

use crate::plan::{ModuleId, Written};
use crate::resolve::generated::Referent;
use crate::resolve::infer::{Evidence, ExpressionScope};
use crate::resolve::secrets::texts::SecretTexts;
use crate::resolve::secrets::{Flow, is_in_stack};
use crate::value::{Basis, InstanceId, Value};

impl<'a> Flow<'a, '_> {
    pub(super) fn mark_tags(&mut self, sees_keys: bool) {
        let plan = self.plan;
        let ids: Vec<_> =
            plan.instances().filter(|(_, it)| is_in_stack(it)).map(|(id, _)| id).collect();
        if !sees_keys {
            self.find_secret_keys(&ids);
        }
        // State has no variables, and shows a secret only where something else holds it.
        let mut marked_elsewhere = SecretTexts::default();
        if plan.configs.is_empty() {
            let all = self.values.iter().chain(plan.outputs.iter().map(|(_, value)| value));
            all.for_each(|values| {
                values.each_secret(&mut |secret| {
                    if secret.basis != Basis::Document {
                        marked_elsewhere.add(secret.value);
                    }
                });
            });
            marked_elsewhere.prepare();
        }
        for id in ids {
            let all = self.all_tags(id, &marked_elsewhere);
            if all.summary().has_secret {
                self.values[id.0] = self.with_copies_marked(self.values[id.0], "", all);
            }
        }
    }

    /// Marks the copies of secret tags, which the provider also makes for volumes and the like.
    /// Recursion is bounded by the depth of a value.
    fn with_copies_marked(&self, value: Value<'a>, name: &str, all: Value<'a>) -> Value<'a> {
        let is_tags = name.ends_with("tags") || name == "tags_all";
        self.arena.map_members(value, |_, key, member| {
            let tag = if is_tags { key.and_then(|key| all.get(key)) } else { None };
            match tag {
                Some(marked) if marked.revealed() == member => marked,
                _ => self.with_copies_marked(member, key.unwrap_or_default(), all),
            }
        })
    }

    fn all_tags(&mut self, id: InstanceId, marked_elsewhere: &SecretTexts<'a>) -> Value<'a> {
        let (arena, values) = (self.arena, self.values[id.0]);
        let (own, all) = (values.member("tags"), values.member("tags_all"));
        let shows_secret = |text: &str| {
            [&self.tracked, &self.untracked, marked_elsewhere].iter().any(|it| it.are_in(text))
        };
        let defaults = all.entries().iter().filter(|(key, _)| own.get(key).is_none());
        let shown: Vec<_> = defaults
            .filter(|(key, tag)| shows_secret(key) || tag.as_str().is_some_and(shows_secret))
            .collect();
        let secret_keys: Vec<_> =
            shown.iter().map(|(key, _)| *key).filter(|key| shows_secret(key)).collect();
        secret_keys.into_iter().for_each(|key| self.known.add_key(key));
        // Default tags that read a secret and show nothing of it have changed it past knowing.
        let are_all_secret =
            shown.is_empty() && !all.is_blank() && self.default_tags_read_secret(id);
        arena.map_members(all, |_, key, tag| {
            let key = key.unwrap_or_default();
            match own.get(key).and_then(Value::as_secret) {
                Some(secret) => arena.marked(tag, None, secret.basis),
                None if own.get(key).is_none()
                    && (are_all_secret || shown.iter().any(|(it, _)| *it == key)) =>
                {
                    // Every resource has it, and one parameter serves them all.
                    let mut source = tag.as_str().and_then(|text| self.known.source_of(text));
                    if source.is_none() && !self.known.is_in(key) {
                        source = Some(arena.format(format_args!("default_tags.{key}")));
                    }
                    arena.marked(tag, source, Basis::Flow)
                }
                None => tag,
            }
        })
    }

    fn default_tags_read_secret(&mut self, id: InstanceId) -> bool {
        let Some(Written::Blocks(blocks)) =
            self.plan.provider(id).and_then(|it| it.get("default_tags"))
        else {
            return false;
        };
        let trace = self
            .tracer
            .evidence(ExpressionScope::of_module(ModuleId::ROOT), Evidence::Blocks(blocks));
        let reads_marked = |referent: &Referent<'a>| {
            self.values[referent.instance.0]
                .at(referent.path)
                .is_some_and(|it| it.summary().has_secret)
        };
        trace.reads_secret || trace.referents.iter().any(reads_marked)
    }

    /// A secret key marks its whole map, and so does a sensitive variable that is a map. Its keys
    /// are no secret, and nor are those that stand unmarked elsewhere. Other maps' keys name
    /// settings, so there only one that shows a secret counts.
    fn find_secret_keys(&mut self, ids: &[InstanceId]) {
        let is_wholly_marked = |map: Value<'a>| {
            map.entries()
                .iter()
                .any(|(_, it)| it.as_secret().is_some_and(|it| it.basis == Basis::Collection))
        };
        let tags = || ids.iter().map(|id| self.values[id.0].member("tags"));
        let public = tags()
            .filter(|it| !is_wholly_marked(*it))
            .chain(self.plan.variables.entries().iter().map(|(_, it)| *it));
        let public: FxHashSet<_> = public.flat_map(Value::entries).map(|(key, _)| *key).collect();
        let marked =
            tags().filter(|it| is_wholly_marked(*it)).flat_map(Value::entries).map(|(key, _)| *key);
        let mut keys: Vec<_> =
            marked.filter(|key| *key != "Name" && !public.contains(key)).collect();
        let mut pending: Vec<_> = ids.iter().map(|id| self.values[id.0]).collect();
        while let Some(value) = pending.pop() {
            if is_wholly_marked(value) {
                keys.extend(
                    value
                        .entries()
                        .iter()
                        .map(|(key, _)| *key)
                        .filter(|key| self.tracked.are_in(key)),
                );
            }
            value.each_child(|child| {
                pending.extend(Some(child).filter(|it| it.summary().has_secret))
            });
        }
        keys.into_iter().for_each(|key| self.known.add_key(key));
    }
}
