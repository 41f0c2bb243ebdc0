//! `data=retain`: keeps each store of data when a stack removes or replaces it.
//!
//! The assembled template goes in, and comes out with `DeletionPolicy` on the stores that
//! [`stores`] lists and on what they need. What a rule or `prevent_destroy` retains stays retained.

use rustc_hash::FxHashMap;

use crate::catalog::stores;
use crate::catalog::stores::{Disposable, Store};
use crate::link::Stack;
use crate::map::formula::referred;
use crate::map::model::Model;
use crate::map::scope;
use crate::report::{Warning, WarningCode};
use crate::request::Data;
use crate::resolve::Content;
use crate::template::{DeletionPolicy, Mention, Resource};
use crate::value::{InstanceId, Kind, Value};

pub(crate) fn retain_stores(cx: &Model<'_, '_>, stack: &mut Stack<'_>) {
    if cx.options.data == Data::Retain {
        for position in kept(cx, stack) {
            let policy = &mut stack.template.resources[position].deletion_policy;
            // A snapshot is not enough: a rename would still swap the live database for an empty one.
            if *policy != Some(DeletionPolicy::Retain) {
                *policy = Some(DeletionPolicy::RetainExceptOnCreate);
            }
        }
    } else {
        warn_of_deletions(cx, stack);
    }
}

/// The positions of the stores that are not disposable, and of what those need.
fn kept(cx: &Model<'_, '_>, stack: &Stack<'_>) -> Vec<usize> {
    let resources = &stack.template.resources;
    let positions: FxHashMap<_, _> =
        resources.iter().enumerate().map(|(at, it)| (it.logical_id, at)).collect();
    let is_given_up = |position: usize| {
        let resource = &resources[position];
        resource.deletion_policy != Some(DeletionPolicy::Retain)
            && stores::get(resource.type_name)
                .is_some_and(|store| is_disposable(cx, stack.owners[position], store))
    };
    let mut pending = Vec::new();
    for (position, resource) in resources.iter().enumerate() {
        let Some(store) = stores::get(resource.type_name) else { continue };
        let is_part_of_disposable = || {
            let is_whole = |other: &usize| store.within.contains(&resources[*other].type_name);
            named_by(resource, &positions).filter(is_whole).any(is_given_up)
        };
        let is_protected = resource.deletion_policy == Some(DeletionPolicy::Retain);
        if is_protected || !is_given_up(position) && !is_part_of_disposable() {
            pending.push(position);
        }
    }
    let mut is_kept = vec![false; resources.len()];
    while let Some(position) = pending.pop() {
        if std::mem::replace(&mut is_kept[position], true) {
            continue;
        }
        let resource = &resources[position];
        if let Some(store) = stores::get(resource.type_name) {
            pending.extend(named_by(resource, &positions).filter(|it| store.needs(resources[*it].type_name)));
        }
    }
    (0..resources.len()).filter(|position| is_kept[*position]).collect()
}

/// The resources that one reads or waits for. It waits for one whose name it holds as plain text.
fn named_by(
    resource: &Resource<'_>,
    positions: &FxHashMap<&str, usize>,
) -> impl Iterator<Item = usize> + use<> {
    let mut mentions = Vec::new();
    resource.mentions(&mut mentions);
    let names =
        mentions.into_iter().filter_map(Mention::read_name).chain(resource.depends_on.iter().copied());
    let found: Vec<_> = names.filter_map(|name| positions.get(name).copied()).collect();
    found.into_iter()
}

fn is_disposable(cx: &Model<'_, '_>, id: InstanceId, store: &Store) -> bool {
    store.disposable.iter().any(|&Disposable { argument, value: wanted }| {
        if store.defaulted.contains(&cx.plan[id].resource.type_name) {
            let written = cx.plan.config(id).and_then(|config| config.body.expression(argument)?.constant);
            return written == Some(Value::Bool(true));
        }
        let Some(field) = cx[id].body.get(argument) else { return false };
        let Content::Value(value) = field.content else { return false };
        // What is unknown, or a portable template's parameter, may turn out either way, so it gives nothing up.
        match (wanted, value.revealed()) {
            (Some(wanted), value) => value.as_text() == Some(wanted),
            (None, value) if is_reference(value) => true,
            (None, value) => scope::is_set(field) && value.as_text().is_some_and(|text| text != "false"),
        }
    })
}

/// A generated name or ARN, such as that of a replica's source.
fn is_reference(value: Value<'_>) -> bool {
    let is_text = value.kind() == Some(Kind::String);
    is_text && referred(value).is_some()
}

fn warn_of_deletions(cx: &Model<'_, '_>, stack: &mut Stack<'_>) {
    for (resource, &id) in stack.template.resources.iter().zip(&stack.owners) {
        let Some((argument, text)) = stores::get(resource.type_name).and_then(|it| it.if_deleted) else {
            continue;
        };
        if resource.deletion_policy.is_none() && cx[id].body.get(argument).is_some_and(scope::is_on) {
            let detail = format!("{}: {text}", cx.plan[id].address);
            stack.report.warnings.push(Warning::new(WarningCode::BehaviourDiffers, detail));
        }
    }
}
