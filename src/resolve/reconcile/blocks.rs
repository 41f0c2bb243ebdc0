//! Joins an evaluated body with the plan's values, block by block.
//!
//! Each field of the result says whether the configuration, the provider or AWS gave it.

use smallvec::SmallVec;

use crate::provider::normalisation::{self, is_unset};
use crate::resolve::block::{Block, Content, Field, Origin};
use crate::resolve::reconcile::configured::{
    ConfiguredArgument, ConfiguredBlock, ConfiguredContent, OptionalSchema,
};
use crate::resolve::reconcile::findings::{Agreement, MergeSubject};
use crate::resolve::reconcile::host::ReconcileHost;
use crate::resolve::reconcile::merge;
use crate::resolve::reconcile::pairing::{self, planned_blocks};
use crate::schema::provider::{Attribute, Nested, Nesting};
use crate::value::{Basis, InstanceId, Unknown, Value};

/// The fields of an instance. `ignores_all` and `ignored` are its `ignore_changes`.
pub(crate) fn merge_instance<'a>(
    host: &mut impl ReconcileHost<'a>,
    id: InstanceId,
    configured: &ConfiguredBlock<'a>,
    ignores_all: bool,
    ignored: &[&str],
) -> Vec<Field<'a>> {
    let instance = &host.plan()[id];
    let subject = MergeSubject {
        is_applied: instance.is_applied(),
        // The source of a pending change says what will be, and the values what is.
        is_quiet: ignores_all || instance.after.is_some(),
        ..MergeSubject::new(Some(id), "", None)
    };
    let (planned, schema) = (instance.values, instance.schema);
    merge_fields(host, configured, planned, schema, subject, ignored).to_vec()
}

/// Both sides are sorted by name, so they are joined in one pass.
fn merge_fields<'a>(
    host: &mut impl ReconcileHost<'a>,
    configured: &ConfiguredBlock<'a>,
    planned: Value<'a>,
    schema: OptionalSchema,
    subject: MergeSubject<'a>,
    ignored: &[&str],
) -> SmallVec<[Field<'a>; 16]> {
    let absent = if let Value::Unknown(_) = planned.revealed() { planned } else { Value::NULL };
    let mut fields = SmallVec::new();
    let mut rest = planned.entries().iter().peekable();
    for entry in &configured.arguments {
        while let Some(&(name, value)) = rest.next_if(|(name, _)| *name < entry.name) {
            fields.extend(unwritten_field(host, name, value, schema, subject, Origin::Default));
        }
        let value =
            rest.next_if(|(name, _)| *name == entry.name).map_or(absent, |(_, value)| *value);
        let subject =
            MergeSubject { is_quiet: subject.is_quiet || ignored.contains(&entry.name), ..subject };
        fields.extend(written_field(host, entry, value, schema, subject));
    }
    fields.extend(rest.filter_map(|&(name, value)| {
        unwritten_field(host, name, value, schema, subject, Origin::Default)
    }));
    host.charge(fields.len());
    fields
}

fn written_field<'a>(
    host: &mut impl ReconcileHost<'a>,
    entry: &ConfiguredArgument<'a>,
    planned: Value<'a>,
    schema: OptionalSchema,
    outer: MergeSubject<'a>,
) -> Option<Field<'a>> {
    let ConfiguredArgument { name, site, .. } = *entry;
    let attribute = schema.and_then(|body| body.get(name));
    let is_write_only = attribute.map_or(name.ends_with("_wo"), |it| it.write_only);
    let is_sensitive =
        outer.is_sensitive || is_write_only || attribute.is_some_and(|it| it.sensitive);
    let has_own_secret =
        outer.has_own_secret || planned.summary().has_secret && holds_secret(host, &entry.content);
    let subject = MergeSubject {
        name,
        site,
        is_sensitive,
        has_own_secret,
        is_untyped: attribute.is_none(),
        ..outer
    };
    let nested = attribute.and_then(Attribute::nested_blocks);
    let content = match &entry.content {
        // A plan never holds it.
        ConfiguredContent::Value(value) if is_write_only => Content::Value(*value),
        ConfiguredContent::Value(value)
            if planned.is_null() && is_suppressed(host, *value, subject, schema) =>
        {
            merge::report(host, Agreement::Equivalent, subject);
            host.discard(*value);
            return None;
        }
        ConfiguredContent::Value(value) => match merge::merge_whole(host, *value, planned, subject)
        {
            Value::Null(_) => return None,
            merged => content_of(host, merged, nested, subject, Origin::Written),
        },
        ConfiguredContent::Blocks(ours) => {
            Content::Blocks(merge_blocks(host, ours, planned, nested, subject))
        }
    };
    Some(Field { name, content, origin: Origin::Written, sensitive: is_sensitive, site })
}

fn holds_secret<'a>(host: &mut impl ReconcileHost<'a>, content: &ConfiguredContent<'a>) -> bool {
    let value = content.to_value(host.arena());
    value.summary().has_secret
        || value.entries().iter().any(|(key, _)| host.secret_keys().contains(key))
}

/// Whether the plan was made with this argument set, and the provider ignores it on this resource.
fn is_suppressed<'a>(
    host: &mut impl ReconcileHost<'a>,
    value: Value<'a>,
    subject: MergeSubject<'a>,
    schema: OptionalSchema,
) -> bool {
    let Some(id) = subject.id else { return false };
    let is_nested =
        schema.map(std::ptr::from_ref) != host.plan()[id].schema.map(std::ptr::from_ref);
    let is_planned = is_nested
        || host.plan().config(id).is_some_and(|config| config.body.get(subject.name).is_some());
    is_planned && host.planned(value).is_some_and(|value| !is_unset(value))
}

/// A field that only the plan has. It is `inherited` unless AWS chose it.
fn unwritten_field<'a>(
    host: &mut impl ReconcileHost<'a>,
    name: &'a str,
    planned: Value<'a>,
    schema: OptionalSchema,
    outer: MergeSubject<'a>,
    inherited: Origin,
) -> Option<Field<'a>> {
    if matches!(planned.revealed(), Value::Null(_) | Value::Unknown(_)) {
        return None;
    }
    let attribute = schema.and_then(|body| body.get(name));
    let nested = attribute.and_then(Attribute::nested_blocks);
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
    let planned = host.arena().rewrite(planned, &mut |leaf| {
        leaf.as_secret()
            .filter(|it| is_filled_in && it.basis == Basis::Collection)
            .map(|it| it.value)
    });
    let content = content_of(host, planned, nested, MergeSubject { is_sensitive, ..outer }, origin);
    Some(Field { name, content, origin, sensitive: is_sensitive, site: None })
}

/// A value as blocks, where the schema nests.
fn content_of<'a>(
    host: &mut impl ReconcileHost<'a>,
    value: Value<'a>,
    nested: Option<&Nested>,
    subject: MergeSubject<'a>,
    origin: Origin,
) -> Content<'a> {
    let (Some(nested), Value::List(_) | Value::Object(_)) = (nested, value) else {
        return Content::Value(value);
    };
    let blocks: Vec<_> = planned_blocks(&value)
        .iter()
        .map(|it| planned_block(host, *it, Some(nested.body()), subject, origin))
        .collect();
    Content::Blocks(host.arena().slice(&blocks))
}

fn planned_block<'a>(
    host: &mut impl ReconcileHost<'a>,
    planned: Value<'a>,
    schema: OptionalSchema,
    subject: MergeSubject<'a>,
    origin: Origin,
) -> Block<'a> {
    let fields = planned
        .entries()
        .iter()
        .filter_map(|&(name, it)| unwritten_field(host, name, it, schema, subject, origin));
    let fields: Vec<_> = fields.collect();
    Block::of(host.arena().slice(&fields))
}

/// The result is in the plan's order, as far as the plan has the blocks.
fn merge_blocks<'a>(
    host: &mut impl ReconcileHost<'a>,
    ours: &[ConfiguredBlock<'a>],
    planned: Value<'a>,
    nested: Option<&Nested>,
    subject: MergeSubject<'a>,
) -> &'a [Block<'a>] {
    let (schema, theirs) = (nested.map(Nested::body), planned_blocks(&planned));
    let is_set = nested.is_none_or(|nested| nested.nesting == Nesting::Set);
    let mut ours = pairing::distinct(host, ours, is_set && nested.is_some());
    let switched_off = take_switched_off(host, &mut ours);
    let partners = if ours.len() == theirs.len() && (!is_set || ours.len() == 1) {
        (0..ours.len()).map(Some).collect()
    } else {
        pairing::pair(host, &ours, theirs)
    };
    let mut blocks = Vec::with_capacity(ours.len());
    let mut is_paired = vec![false; ours.len()];
    for (block, partner) in theirs.iter().zip(partners) {
        if let Some((configured, paired)) =
            partner.and_then(|it| ours.get(it).zip(is_paired.get_mut(it)))
        {
            *paired = true;
            // A block with nothing set is planned as null.
            let block = if block.is_null() { Unknown::AFTER_APPLY } else { *block };
            blocks.push(merge_block(host, configured, block, schema, subject));
        } else if !matches!(block.revealed(), Value::Unknown(_)) {
            merge::report(host, Agreement::Differs, subject);
            blocks.push(planned_block(host, *block, schema, subject, Origin::Written));
        }
    }
    // Providers merge or drop set members that are not known yet, and some drop an empty block.
    let unknown = if planned.revealed() == planned { Unknown::AFTER_APPLY } else { planned };
    for (configured, _) in ours.iter().zip(is_paired).filter(|(_, is_paired)| !is_paired) {
        let value = configured.to_switched_value(host.arena());
        let is_open = planned.summary().has_unknown || host.planned(value).is_none();
        if is_open || is_unset(value) {
            blocks.push(merge_block(host, configured, unknown, schema, subject));
        } else {
            let is_dropped = ours.len() == 1
                && blocks.is_empty()
                && normalisation::drops_if_unused(subject.name);
            let agreement = if is_dropped { Agreement::Equivalent } else { Agreement::Differs };
            merge::report(host, agreement, subject);
            host.discard(value);
        }
    }
    for (position, configured) in switched_off {
        let subject = MergeSubject { is_quiet: true, ..subject };
        let block = merge_block(host, configured, Unknown::AFTER_APPLY, schema, subject);
        blocks.insert(position.min(blocks.len()), block);
    }
    host.arena().slice(&blocks)
}

/// Takes out the blocks that an open variable keeps out of this plan, each with its position.
fn take_switched_off<'a, 'd>(
    host: &mut impl ReconcileHost<'a>,
    blocks: &mut Vec<&'d ConfiguredBlock<'a>>,
) -> Vec<(usize, &'d ConfiguredBlock<'a>)> {
    let (mut taken, mut position) = (Vec::new(), 0);
    blocks.retain(|block| {
        let is_on = block.condition.is_none_or(|it| host.planned(it) == Some(Value::Bool(true)));
        if !is_on {
            taken.push((position, *block));
        }
        position += 1;
        is_on
    });
    taken
}

fn merge_block<'a>(
    host: &mut impl ReconcileHost<'a>,
    configured: &ConfiguredBlock<'a>,
    planned: Value<'a>,
    schema: OptionalSchema,
    subject: MergeSubject<'a>,
) -> Block<'a> {
    Block {
        fields: host.arena().slice(&merge_fields(host, configured, planned, schema, subject, &[])),
        condition: configured.condition,
    }
}
