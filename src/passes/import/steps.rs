//! Cuts an import into change sets. Each template is the stack so far, and refers to nothing later.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::graph::dependencies_first;
use crate::map::settle::Drafts;
use crate::template::{Mention, Resource, Template, quota};

#[derive(Serialize)]
pub(crate) struct Step<'a> {
    pub(crate) template: Template<'a>,
    pub(crate) resources_to_import: Vec<ResourceToImport<'a>>,
}

/// As the API takes it.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct ResourceToImport<'a> {
    resource_type: &'static str,
    logical_resource_id: &'a str,
    resource_identifier: BTreeMap<&'static str, &'a str>,
}

pub(super) fn steps<'a>(drafts: &Drafts<'a>, whole: &Template<'a>) -> Vec<Step<'a>> {
    let resources = &whole.resources;
    let positions: FxHashMap<_, _> =
        resources.iter().enumerate().map(|(at, it)| (it.logical_id, at)).collect();
    let names: Vec<_> = resources.iter().map(names_in).collect();
    let edges = names.iter().enumerate().flat_map(|(from, names)| {
        names.iter().filter_map(|name| positions.get(name)).map(move |to| (from, *to))
    });
    let order = dependencies_first(resources.len(), edges).concat();
    let declared: FxHashMap<_, _> =
        drafts.iter().flatten().flat_map(|draft| &draft.resources).map(|it| (it.logical_id, it)).collect();

    let mut so_far = Template { description: whole.description, ..Template::default() };
    let step = |chunk: &[usize]| {
        so_far.resources.extend(chunk.iter().map(|position| resources[*position].clone()));
        so_far.resources.sort_by_key(|resource| positions.get(resource.logical_id));
        let read = chunk.iter().flat_map(|position| &names[*position]);
        so_far.parameters.extend(read.filter_map(|name| Some((*name, whole.parameters.get(name)?.clone()))));
        let added = chunk.iter().filter_map(|position| declared.get(resources[*position].logical_id));
        let resources_to_import = added.map(|it| ResourceToImport {
            resource_type: it.resource.name,
            logical_resource_id: it.logical_id,
            resource_identifier: it
                .identifier
                .iter()
                .filter_map(|(key, it)| Some((*key, it.as_str()?)))
                .collect(),
        });
        Step { template: so_far.clone(), resources_to_import: resources_to_import.collect() }
    };
    order.chunks(quota::RESOURCES_PER_IMPORT).map(step).collect()
}

/// The resources and parameters that a resource needs. Only `portable`, which excludes import, gives conditions.
fn names_in<'a>(resource: &Resource<'a>) -> Vec<&'a str> {
    let mut mentions = Vec::new();
    resource.mentions(&mut mentions);
    let read = mentions.into_iter().filter_map(Mention::read_name);
    read.chain(resource.depends_on.iter().copied()).collect()
}
