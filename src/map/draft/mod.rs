//! Drafts one resource, with all that folds into it, by running their rules.
//!
//! A view and an instance go in, and a [`Draft`] comes out. Drafting changes nothing but the view's
//! requests. A draft lists what it could not carry, and settling decides what that costs.
//!
//! `interpreter` walks the lines and the blocks. `writer` gives each value the shape that the
//! schema wants, in a `tree` of slots. `validate` holds that tree against the schema, and
//! `constraints` against what the schema asks across properties.

mod assets;
mod constraints;
mod empty_text;
mod essential;
mod interpreter;
mod losses;
mod members;
mod result;
mod route;
mod scalar;
mod set;
mod sources;
mod tree;
mod validate;
mod waits;
mod writer;

use bump_scope::Bump;

use crate::map::draft::interpreter::Interpreter;
pub(crate) use crate::map::draft::result::{
    Draft, DraftResource, Failure, PropertySource, Severity,
};
use crate::map::draft::route::WriteTarget;
use crate::map::draft::writer::PropertyWriter;
use crate::map::model::gap::{Gap, Place};
use crate::map::model::view::View;
use crate::map::names::code;
use crate::report::SkipReason;
use crate::value::InstanceId;

/// `scratch` holds what is needed only while the draft is made.
pub(crate) fn draft<'a>(view: &View<'a, '_>, scratch: &Bump, id: InstanceId) -> Draft<'a> {
    let folds = || view[id].folds.iter().copied().filter(|fold| view.is_live(*fold));
    let uploaded_to = folds().find_map(|fold| code::upload_bucket(view, fold));
    view.start_drafting(Some(id));
    let mut writer = PropertyWriter::new(view, scratch);
    let mut interpreter = Interpreter { writer: &mut writer, uploaded_to };
    let main = match view[id].declares() {
        Some(resource) => interpreter.declare(view[id].logical_id, resource, Place::of(id), None),
        None => WriteTarget::NOWHERE,
    };
    for member in std::iter::once(id).chain(folds()) {
        interpreter.run_rule(member, main);
    }
    writer.write_defaults();
    view.start_drafting(None);

    let PropertyWriter { mut tree, mut draft, .. } = writer;
    for resource in &draft.resources {
        if view.lineage.resource(resource.logical_id).is_some() {
            draft.sources.push((resource.logical_id, sources::of(&tree, resource.root)));
        }
    }
    if draft.failures.is_empty() {
        validate::finish_resources(view, &mut tree, &mut draft);
    }
    if draft.resources.is_empty() && draft.failures.is_empty() {
        let gap =
            Gap::inexpressible("As it is configured, it gives CloudFormation nothing to make.");
        draft.fail(Place::of(id), gap, Severity::Fatal(SkipReason::Refused));
    }
    draft.losses.shrink_to_fit();
    draft
}
