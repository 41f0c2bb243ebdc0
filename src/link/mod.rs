//! Joins settled drafts into one template, with its waits, outputs, parameters and report.
//!
//! [`assemble`] takes nothing out: all that settling left is in the template. `conditions` and
//! `sections` add what open variables need, and `deploy` makes the `Deployment` for the passes.

mod calls;
pub(crate) mod conditions;
mod constraints;
pub(crate) mod deploy;
mod findings;
mod java_pattern;
mod outputs;
pub(crate) mod publish;
pub(crate) mod reliance;
pub(crate) mod sections;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::catalog::stores;
use crate::deployment::names;
use crate::link::outputs::Uses;
use crate::map::draft::DraftResource;
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::report::{self, Error, Report, Use};
use crate::template::{Node, Resource, Template};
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
    let positions = positions(model, &declared)?;
    let waits = std::mem::take(&mut model.order.depends_on);
    let resources = declared.iter().zip(waits).map(|(declared, depends_on)| Resource {
        logical_id: declared.logical_id,
        type_name: declared.resource.name,
        depends_on,
        deletion_policy: declared.deletion_policy,
        update_policy: update_policy(model, declared),
        properties: declared.properties,
        ..Resource::default()
    });
    let mut template = Template { resources: resources.collect(), ..Template::default() };
    let mut report = findings::report(model, drafts, &template)?;

    let mut uses = uses_by_drafts(model, drafts);
    model.read(|view| {
        outputs::add(view, &positions, &mut template, &mut uses, &mut report.warnings)
    });
    let owners = declared.iter().map(|it| it.place.member).collect();
    let mut assembly = Assembly { template, owners, report };
    calls::declare(model, &mut assembly);
    add_parameters(model, uses, &positions, &mut assembly)?;
    Ok(assembly)
}

/// What its rule gives, or else what lets a store change in place.
fn update_policy<'a>(
    model: &Model<'a, '_>,
    declared: &DraftResource<'a>,
) -> &'a [(&'a str, Node<'a>)] {
    match stores::get(declared.resource.name).and_then(|store| store.update_policy) {
        Some(attribute) if declared.update_policy.is_empty() => {
            model.arena.slice(&[(attribute, Node::Bool(true))])
        }
        _ => declared.update_policy,
    }
}

/// The position of each resource, by its logical ID.
fn positions<'a>(
    model: &Model<'a, '_>,
    declared: &[&DraftResource<'a>],
) -> Result<FxHashMap<&'a str, usize>, Error> {
    let mut positions = FxHashMap::with_capacity_and_hasher(declared.len(), FxBuildHasher);
    for (position, resource) in declared.iter().enumerate() {
        if let Some(earlier) = positions.insert(resource.logical_id, position)
            && let Some(other) = declared.get(earlier)
        {
            let [one, other] = [other, resource].map(|it| model.plan[it.place.member].address);
            return Err(names::collision(resource.logical_id, one, other));
        }
    }
    Ok(positions)
}

fn uses_by_drafts<'a>(model: &Model<'a, '_>, drafts: &Drafts<'a>) -> Uses<'a> {
    let mut uses = Uses::new();
    for (name, place) in drafts.iter().flatten().flat_map(|draft| &draft.effects.parameters) {
        let Some(place) = place else { continue };
        let address = model.plan[place.member].address.to_owned();
        uses.entry(name).or_default().push(Use { address, attribute: place.to_string() });
    }
    uses
}

/// Declares the parameters that are used. Others were asked for by drafts that did not stand.
fn add_parameters<'a>(
    model: &Model<'a, '_>,
    uses: Uses<'a>,
    resources: &FxHashMap<&'a str, usize>,
    assembly: &mut Assembly<'a>,
) -> Result<(), Error> {
    for (name, mut used_by) in uses {
        let Some(request) = model.granted.parameters.get(name) else { continue };
        if request.is_contested || resources.contains_key(name) {
            let own = format!("The parameter for {}", request.source);
            return Err(names::collision(name, &own, "another parameter or a resource"));
        }
        used_by.sort();
        used_by.dedup();
        assembly.template.parameters.insert(name, request.parameter.clone());
        assembly.report.parameters.push(report::Parameter {
            name: name.to_owned(),
            reason: request.reason,
            variable: None,
            field: None,
            used_by,
            accepted: false,
        });
    }
    Ok(())
}
