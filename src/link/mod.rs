//! Builds the template and the report from settled drafts.

pub(crate) mod conditions;
mod constraints;
pub(crate) mod deploy;
mod findings;
mod order;
mod outputs;
pub(crate) mod sections;

use std::collections::BTreeMap;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::catalog::stores;
use crate::deployment::names;
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::report::{self, Error, Report, Use};
use crate::template::{Resource, Template};
use crate::value::InstanceId;

/// One template, however large, and the report on it.
pub(crate) struct Assembly<'a> {
    pub(crate) template: Template<'a>,
    /// For each resource of the template, the instance whose rule made it.
    pub(crate) owners: Vec<InstanceId>,
    pub(crate) report: Report,
}

pub(crate) fn assemble<'a>(
    model: &mut Model<'a, '_>,
    drafts: &Drafts<'a>,
) -> Result<Assembly<'a>, Error> {
    let declared: Vec<_> = drafts.iter().flatten().flat_map(|draft| &draft.resources).collect();
    let mut positions = FxHashMap::with_capacity_and_hasher(declared.len(), FxBuildHasher);
    for (position, resource) in declared.iter().enumerate() {
        if let Some(other) =
            positions.insert(resource.logical_id, position).and_then(|other| declared.get(other))
        {
            return Err(names::collision(
                resource.logical_id,
                model.plan[other.place.member].address,
                model.plan[resource.place.member].address,
            ));
        }
    }
    let waits = order::depends_on(model, drafts, &declared, &positions)?;
    let resources = declared.iter().zip(waits).map(|(declared, depends_on)| Resource {
        logical_id: declared.logical_id,
        type_name: declared.resource.name,
        condition: None,
        metadata: None,
        depends_on,
        deletion_policy: declared.deletion_policy,
        update_policy: stores::get(declared.resource.name).and_then(|store| store.update_policy),
        properties: declared.properties,
    });
    let mut template = Template { resources: resources.collect(), ..Template::default() };
    let mut report = findings::report(model, drafts, &template);

    let mut uses: BTreeMap<&str, Vec<Use>> = BTreeMap::new();
    for (name, place) in drafts.iter().flatten().flat_map(|draft| &draft.effects.parameters) {
        let Some(place) = place else { continue };
        uses.entry(name).or_default().push(Use {
            address: model.plan[place.member].address.to_owned(),
            attribute: place.to_string(),
        });
    }
    model.read(|view| {
        outputs::add(view, &positions, &mut template, &mut uses, &mut report.warnings)
    });
    for (name, mut used_by) in uses {
        let Some(request) = model.granted.parameters.get(name) else { continue };
        if request.is_contested || positions.contains_key(name) {
            return Err(names::collision(
                name,
                &format!("The parameter for {}", request.source),
                "another parameter or a resource",
            ));
        }
        used_by.sort();
        used_by.dedup();
        template.parameters.insert(name, request.parameter.clone());
        report.parameters.push(report::Parameter {
            name: name.to_owned(),
            reason: request.reason,
            variable: None,
            used_by,
            accepted: false,
        });
    }
    Ok(Assembly { template, owners: declared.iter().map(|it| it.place.member).collect(), report })
}
