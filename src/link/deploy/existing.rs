//! What an import needs from mapping: each resource's identifier, and how what stays with
//! Terraform is tied to what goes.

use crate::deployment::Existing;
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::map::{import, placement};
use crate::value::InstanceId;

pub(crate) fn existing<'a>(model: &Model<'a, '_>, drafts: &Drafts<'a>) -> Existing<'a> {
    let mut existing = Existing::default();
    for declared in drafts.iter().flatten().flat_map(|draft| &draft.resources) {
        let texts =
            declared.identifier.iter().filter_map(|(key, value)| Some((*key, value.as_str()?)));
        existing.identifiers.insert(declared.logical_id, texts.collect());
    }
    for (id, _) in model.plan.instances() {
        if !model.is_live(id) {
            existing.dependencies.insert(id, placement::dependencies(model, id));
            continue;
        }
        let folds = folds_left(model, id);
        if !folds.is_empty() {
            existing.folds_left.insert(id, folds);
        }
    }
    for (_, value) in &model.outputs {
        placement::collect_instances(*value, &mut existing.read_by_outputs);
    }
    existing
}

/// The folds that have set something on an instance, and that its template lacks.
fn folds_left(model: &Model<'_, '_>, id: InstanceId) -> Vec<InstanceId> {
    let is_left = |&fold: &InstanceId| {
        !model.is_live(fold) && model.plan[fold].is_applied() && !import::is_upload(model, fold)
    };
    model[id].folds.iter().copied().filter(is_left).collect()
}
