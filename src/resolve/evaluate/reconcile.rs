//! Joins an evaluated body with the plan's values, block by block.

use smallvec::SmallVec;

use super::Evaluator;
use super::agree::agrees;
use super::draft::{Draft, Drafted, Entry, nested};
use super::findings::Verdict;
use super::merge::Subject;
use crate::resolve::{Block, Content, Field, Origin};
use crate::schema::provider::{self, Nested, Nesting};
use crate::source::Declaration;
use crate::source::hcl::Expr;
use crate::value::{Basis, InstanceId, Unknown, Value};

type Schema = Option<&'static provider::Block>;

impl<'a> Evaluator<'a, '_> {
    pub(super) fn reconcile(
        &mut self,
        id: InstanceId,
        block: &Declaration<'a>,
        draft: &Draft<'a>,
    ) -> Vec<Field<'a>> {
        let instance = &self.plan[id];
        let ignored = block.lifecycle("ignore_changes").filter(|_| instance.is_applied());
        let subject = Subject {
            is_applied: instance.is_applied(),
            // The source of a pending change says what will be, and the values what is.
            is_quiet: ignored.and_then(Expr::as_name) == Some("all") || instance.after.is_some(),
            ..Subject::new(Some(id), "", None)
        };
        let ignored: Vec<_> = self.references(ignored).iter().filter_map(Expr::as_name).collect();
        self.fields(draft, instance.values, instance.schema, subject, &ignored).to_vec()
    }

    fn block(
        &mut self,
        draft: &Draft<'a>,
        planned: Value<'a>,
        schema: Schema,
        subject: Subject<'a>,
    ) -> Block<'a> {
        Block { fields: self.arena.slice(&self.fields(draft, planned, schema, subject, &[])) }
    }

    /// Both sides are sorted by name, so they are joined in one pass.
    fn fields(
        &mut self,
        draft: &Draft<'a>,
        planned: Value<'a>,
        schema: Schema,
        subject: Subject<'a>,
        ignored: &[&str],
    ) -> SmallVec<[Field<'a>; 16]> {
        let absent = if let Value::Unknown(_) = planned.revealed() { planned } else { Value::NULL };
        let mut fields = SmallVec::new();
        let mut rest = planned.entries().iter().peekable();
        for entry in &draft.0 {
            while let Some(&(name, value)) = rest.next_if(|(name, _)| *name < entry.name) {
                fields.extend(self.unwritten(name, value, schema, subject, Origin::Default));
            }
            let value = rest.next_if(|(name, _)| *name == entry.name).map_or(absent, |(_, value)| *value);
            let subject = Subject { is_quiet: subject.is_quiet || ignored.contains(&entry.name), ..subject };
            fields.extend(self.written(entry, value, schema, subject));
        }
        fields.extend(
            rest.filter_map(|&(name, value)| self.unwritten(name, value, schema, subject, Origin::Default)),
        );
        self.spend(fields.len());
        fields
    }

    fn written(
        &mut self,
        entry: &Entry<'a>,
        planned: Value<'a>,
        schema: Schema,
        outer: Subject<'a>,
    ) -> Option<Field<'a>> {
        let Entry { name, site, .. } = *entry;
        let attribute = schema.and_then(|body| body.get(name));
        let is_write_only = attribute.map_or(name.ends_with("_wo"), |it| it.write_only);
        let is_sensitive = outer.is_sensitive || is_write_only || attribute.is_some_and(|it| it.sensitive);
        let has_own_secret =
            outer.has_own_secret || planned.summary().has_secret && self.holds_secret(&entry.content);
        let subject =
            Subject { name, site, is_sensitive, has_own_secret, is_untyped: attribute.is_none(), ..outer };
        let nested = nested(schema, name).filter(|nested| nested.nesting != Nesting::Map);
        let content = match &entry.content {
            // A plan never holds it.
            Drafted::Value(value) if is_write_only => Content::Value(*value),
            Drafted::Value(value) if planned.is_null() && self.is_suppressed(*value, subject, schema) => {
                self.find(Verdict::Equivalent, subject);
                self.give_up(*value);
                return None;
            }
            Drafted::Value(value) => match self.merge_whole(*value, planned, subject) {
                Value::Null(_) => return None,
                merged => self.content(merged, nested, subject, Origin::Written),
            },
            Drafted::Blocks(drafts) => Content::Blocks(self.blocks(drafts, planned, nested, subject)),
        };
        Some(Field { name, content, origin: Origin::Written, sensitive: is_sensitive, site })
    }

    fn holds_secret(&self, drafted: &Drafted<'a>) -> bool {
        let value = drafted.to_value(self.arena);
        value.summary().has_secret || value.entries().iter().any(|(key, _)| self.secret_keys.contains(key))
    }

    /// Whether the plan was made with this argument set, and the provider ignores it on this resource.
    fn is_suppressed(&mut self, value: Value<'a>, subject: Subject<'a>, schema: Schema) -> bool {
        let Some(id) = subject.id else { return false };
        let is_nested = schema.map(std::ptr::from_ref) != self.plan[id].schema.map(std::ptr::from_ref);
        let is_planned =
            is_nested || self.plan.config(id).is_some_and(|config| config.body.get(subject.name).is_some());
        is_planned && self.planned(value).is_some_and(|value| !super::agree::is_unset(value))
    }

    /// A field that only the plan has. It is `inherited` unless AWS chose it.
    fn unwritten(
        &mut self,
        name: &'a str,
        planned: Value<'a>,
        schema: Schema,
        outer: Subject<'a>,
        inherited: Origin,
    ) -> Option<Field<'a>> {
        if matches!(planned.revealed(), Value::Null(_) | Value::Unknown(_)) {
            return None;
        }
        let attribute = schema.and_then(|body| body.get(name));
        let nested = nested(schema, name).filter(|nested| nested.nesting != Nesting::Map);
        let says_nothing = if nested.is_some() {
            planned.is_blank()
        } else {
            inherited != Origin::Written && planned.summary().has_unknown
        };
        if says_nothing {
            return None;
        }
        let may_be_chosen =
            nested.is_some() && inherited != Origin::Written || attribute.is_none_or(|it| it.computed);
        let origin = if outer.is_applied && may_be_chosen && name != "tags_all" {
            Origin::Computed
        } else {
            inherited
        };
        let is_sensitive = outer.is_sensitive || attribute.is_some_and(|it| it.sensitive);
        // What the provider fills in beside a secret is none.
        let is_filled_in = outer.has_own_secret && origin != Origin::Written && nested.is_none();
        let planned = self.arena.rewrite(planned, &mut |leaf| {
            leaf.as_secret().filter(|it| is_filled_in && it.basis == Basis::Collection).map(|it| it.value)
        });
        let content = self.content(planned, nested, Subject { is_sensitive, ..outer }, origin);
        Some(Field { name, content, origin, sensitive: is_sensitive, site: None })
    }

    /// A value as blocks, where the schema nests.
    fn content(
        &mut self,
        value: Value<'a>,
        nested: Option<&Nested>,
        subject: Subject<'a>,
        origin: Origin,
    ) -> Content<'a> {
        let (Some(nested), Value::List(_) | Value::Object(_)) = (nested, value) else {
            return Content::Value(value);
        };
        let blocks: Vec<_> = planned_blocks(&value)
            .iter()
            .map(|it| self.planned_block(*it, Some(nested.body()), subject, origin))
            .collect();
        Content::Blocks(self.arena.slice(&blocks))
    }

    fn planned_block(
        &mut self,
        planned: Value<'a>,
        schema: Schema,
        subject: Subject<'a>,
        origin: Origin,
    ) -> Block<'a> {
        let fields = planned
            .entries()
            .iter()
            .filter_map(|&(name, it)| self.unwritten(name, it, schema, subject, origin));
        let fields: Vec<_> = fields.collect();
        Block { fields: self.arena.slice(&fields) }
    }

    /// The result is in the plan's order, as far as the plan has the blocks.
    fn blocks(
        &mut self,
        drafts: &[Draft<'a>],
        planned: Value<'a>,
        nested: Option<&Nested>,
        subject: Subject<'a>,
    ) -> &'a [Block<'a>] {
        let (schema, theirs) = (nested.map(Nested::body), planned_blocks(&planned));
        let is_set = nested.is_none_or(|nested| nested.nesting == Nesting::Set);
        let drafts = self.distinct(drafts, is_set && nested.is_some());
        let partners = if drafts.len() == theirs.len() && (!is_set || drafts.len() == 1) {
            (0..drafts.len()).map(Some).collect()
        } else {
            self.pair(&drafts, theirs)
        };
        let mut blocks = Vec::with_capacity(drafts.len());
        let mut is_paired = vec![false; drafts.len()];
        for (block, partner) in theirs.iter().zip(partners) {
            if let Some((draft, paired)) = partner.and_then(|it| drafts.get(it).zip(is_paired.get_mut(it))) {
                *paired = true;
                // A block with nothing set is planned as null.
                let block = if block.is_null() { Unknown::AFTER_APPLY } else { *block };
                blocks.push(self.block(draft, block, schema, subject));
            } else if !matches!(block.revealed(), Value::Unknown(_)) {
                self.find(Verdict::Differs, subject);
                blocks.push(self.planned_block(*block, schema, subject, Origin::Written));
            }
        }
        // Providers merge or drop set members that are not known yet, and some drop an empty block.
        let unknown = if planned.revealed() == planned { Unknown::AFTER_APPLY } else { planned };
        for (draft, _) in drafts.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired) {
            let value = draft.to_value(self.arena);
            let is_open = planned.summary().has_unknown || self.planned(value).is_none();
            if is_open || super::agree::is_unset(value) {
                blocks.push(self.block(draft, unknown, schema, subject));
            } else {
                self.find(Verdict::Differs, subject);
                self.give_up(value);
            }
        }
        self.arena.slice(&blocks)
    }

    fn distinct<'d>(&mut self, drafts: &'d [Draft<'a>], is_set: bool) -> Vec<&'d Draft<'a>> {
        if !is_set || drafts.len() < 2 {
            return drafts.iter().collect();
        }
        let mut seen = Vec::new();
        let is_new = |draft: &&Draft<'a>| {
            let value = draft.to_value(self.arena);
            let is_new =
                self.spend(seen.len() / 8) && (value.summary().has_unknown || !seen.contains(&value));
            seen.push(value);
            is_new
        };
        drafts.iter().filter(is_new).collect()
    }

    /// For each of the plan's blocks, the draft that is most like it. Drafts that say more choose first.
    fn pair(&mut self, drafts: &[&Draft<'a>], theirs: &[Value<'a>]) -> Vec<Option<usize>> {
        let mut partners = vec![None; theirs.len()];
        if theirs.is_empty() {
            return partners;
        }
        let mut views: Vec<_> =
            drafts.iter().map(|draft| self.view(draft.to_value(self.arena))).enumerate().collect();
        views.sort_by_cached_key(|(_, view)| std::cmp::Reverse(likeness(*view, *view)));
        // A draft that conflicts with every block waits, so that it takes none that another fits.
        for least in [CONFLICT / 2, i64::MIN] {
            views.retain(|&(position, view)| {
                if !self.spend(theirs.len() * (1 + view.summary().weight as usize / 256)) {
                    return true;
                }
                let free = theirs.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none());
                let best = free
                    .map(|(block, partner)| (likeness(view, *block), partner))
                    .rev()
                    .max_by_key(|it| it.0);
                best.filter(|(score, _)| *score >= least)
                    .map(|(_, partner)| *partner = Some(position))
                    .is_none()
            });
        }
        partners
    }

    /// A value as the plan would show it.
    fn view(&mut self, value: Value<'a>) -> Value<'a> {
        match value {
            _ if value.is_known() => value,
            Value::Symbol(_) | Value::Unknown(_) => self.planned(value).unwrap_or(Unknown::AFTER_APPLY),
            _ => self.arena.map_members(value, |_, _, member| self.view(member)),
        }
    }
}

const CONFLICT: i64 = -1_000_000;

/// High for each known part that agrees, a little low for what only the plan sets, very low for a conflict.
fn likeness<'a>(ours: Value<'a>, theirs: Value<'a>) -> i64 {
    match (ours, theirs.revealed()) {
        (Value::Unknown(_), Value::Unknown(_)) => 20,
        (Value::Unknown(_), _) | (_, Value::Unknown(_)) => -5,
        (Value::Object(object), theirs @ Value::Object(_)) => {
            let is_extra =
                |(key, it): &&(&str, Value<'a>)| ours.get(key).is_none() && !super::agree::is_unset(*it);
            let extras: i64 = theirs.entries().iter().filter(is_extra).map(|_| 1).sum();
            object.entries.iter().map(|(key, it)| likeness(*it, theirs.member(key))).sum::<i64>() - extras
        }
        (
            Value::List(list) | Value::Set(list),
            theirs @ (Value::List(_) | Value::Set(_) | Value::Object(_)),
        ) => {
            let others = planned_blocks(&theirs);
            let best = |(position, item): (usize, &Value<'a>)| {
                if others.get(position) == Some(item) {
                    return likeness(*item, *item);
                }
                // A long list is compared by position alone, to keep this linear.
                let candidates = others.iter().skip(if others.len() > 64 { position } else { 0 }).take(64);
                candidates.map(|other| likeness(*item, *other)).max().unwrap_or(CONFLICT)
            };
            list.items.iter().enumerate().map(best).sum::<i64>()
                - if list.items.len() == others.len() { 0 } else { 50 }
        }
        (_, theirs) if ours == theirs => 100,
        (_, theirs) if agrees(ours, theirs) => 90,
        _ => CONFLICT,
    }
}

/// A single block is planned as an object, and any other kind as a list.
fn planned_blocks<'a, 'v>(planned: &'v Value<'a>) -> &'v [Value<'a>] {
    if let Value::Object(_) = planned { std::slice::from_ref(planned) } else { planned.items() }
}
