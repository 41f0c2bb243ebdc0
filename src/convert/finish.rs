//! The last stage: a mapped and assembled plan goes in, the passes run over its deployment in the
//! order written here, and the answer comes out.
//!
//! Warnings are reported in the order in which the passes add them.

use rustc_hash::FxHashSet;

use crate::convert::Conversion;
use crate::deployment::{Deployment, ResourceLocations, StackPins};
use crate::emit;
use crate::link::{self, conditions, deploy};
use crate::map::model::Model;
use crate::map::settle::Drafts;
use crate::passes::{
    Inputs, Surveys, accept, answer_size, assets, cautions, custom, exports, guards, import, nest,
    partition, patch, retention, stalls, update, verdict, waits,
};
use crate::report::Error;
use crate::request::{Assets, Data, Limits, Mode, Split, Stacks};
use crate::source::Source;

pub(super) fn finish<'a>(
    model: Model<'a, '_>,
    source: Option<&Source<'a>>,
    drafts: Drafts<'a>,
    assembled: link::Assembly<'a>,
    limits: &Limits,
) -> Result<Conversion, Error> {
    let options = model.options;
    let (arena, plan, previous) = (model.arena, model.plan, model.lineage.previous);
    let (budget, surveys) = (model.budget, Surveys::default());
    let inputs = &Inputs { arena, plan, source, previous, options, budget, surveys };
    let mut deployment = match options.mode {
        Mode::Create => create(&model, drafts, assembled, inputs)?,
        Mode::Import => adopt(&model, drafts, assembled, inputs)?,
    };
    deploy::add_assets(&model, &mut deployment, limits)?;
    update::report_changes(&mut deployment, &model.lineage, inputs)?;
    accept::mark_changes(&mut deployment);
    accept::mark_warnings(&mut deployment);
    accept::report_stale(&mut deployment);
    deployment.report.warnings.extend(model.overrides.unused());
    // Its memory serves for the answer.
    drop(model);
    answer_size::check_report(&deployment.report, inputs)?;
    verdict::judge(&mut deployment);
    if options.strict {
        deployment = verdict::require_exact(deployment)?;
    }

    let emit::Answer { body, content_type } = emit::answer(&deployment, options, inputs.budget)?;
    Ok(Conversion { body, content_type, report: deployment.report })
}

/// The passes for a stack that makes its resources.
fn create<'a>(
    model: &Model<'a, '_>,
    drafts: Drafts<'a>,
    assembled: link::Assembly<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<Deployment<'a>, Error> {
    let mut locations = locations(model, &drafts, &assembled);
    let mut holds = deploy::holds(model, inputs.source, &drafts);
    // Their memory serves for the passes and the answer.
    drop(drafts);
    let mut deployment = deploy::deployment(model, inputs.source, assembled);
    answer_size::check_templates(&deployment, inputs)?;
    let skipped_guards = deploy::skipped_guards(model, &deployment);

    match inputs.options.data {
        Data::Retain => retention::retain_stores(&mut deployment),
        Data::Delete => retention::warn_of_deletions(&mut deployment),
    }
    exports::keep_valid(&mut deployment, inputs.arena);
    if inputs.options.assets == Assets::Inline {
        let texts = deploy::asset_texts(model, &deployment);
        assets::inline(&mut deployment, &texts, inputs.arena);
    }
    let unpatched = update::held_properties(&deployment, &holds);
    let mut patching = patch(model, &mut deployment, locations.as_mut(), inputs)?;
    update::release_patched(&mut holds, &unpatched, &deployment);
    stalls::warn(&mut deployment, inputs);
    if let Some(locations) = &locations {
        partition::partition(&mut deployment, locations, &model.order.aws, inputs)?;
    }
    assets::name_buckets(&mut deployment, inputs)?;
    custom::add_handlers(&mut deployment, inputs)?;
    update::keep_retention(&mut deployment, &model.lineage, &patching.stated_policies);
    let replaced = update::keep_deployed(&mut deployment, &holds, &model.lineage, inputs)?;
    accept::mark(&mut deployment);
    guards::hold_back(&mut deployment, &skipped_guards, inputs.arena);
    patching.resume(&mut deployment, inputs)?;
    // Under `split=always` only its address places a resource, and no wait may stand in the way.
    let (aws_waits, is_by_address) = (&model.order.aws, inputs.options.split == Split::Always);
    if !is_by_address {
        waits::add_needed(&mut deployment, aws_waits, inputs)?;
    }
    if nest::is_wanted(&deployment, inputs) {
        let pins = deploy::stack_pins(model, &deployment);
        cautions::warn(&mut deployment, &pins, inputs);
        nest::nest(&mut deployment, &pins, inputs)?;
    } else {
        cautions::warn(&mut deployment, &StackPins::default(), inputs);
        nest::check_quotas(&mut deployment, inputs)?;
    }
    if patching.resume(&mut deployment, inputs)? {
        nest::check_roots(&mut deployment, inputs.options);
    }
    patching.finish(&mut deployment)?;
    if is_by_address {
        waits::add_needed(&mut deployment, aws_waits, inputs)?;
    }
    waits::add_others(&mut deployment, aws_waits, inputs)?;
    for template in deployment.templates_mut() {
        conditions::wait_if_switched_on(model, template);
    }
    let real_values = &model.granted.real_values;
    update::add_records(&mut deployment, &model.lineage, (real_values, &replaced), inputs);
    Ok(deployment)
}

/// The passes for a stack that imports its resources. Each of those is retained already, and a
/// guard that is skipped stays in force.
fn adopt<'a>(
    model: &Model<'a, '_>,
    drafts: Drafts<'a>,
    assembled: link::Assembly<'a>,
    inputs: &Inputs<'a, '_>,
) -> Result<Deployment<'a>, Error> {
    let existing = deploy::existing(model, &drafts);
    let mut locations = locations(model, &drafts, &assembled);
    drop(drafts);
    let mut deployment = deploy::deployment(model, inputs.source, assembled);
    answer_size::check_templates(&deployment, inputs)?;

    exports::keep_valid(&mut deployment, inputs.arena);
    let mut patching = patch(model, &mut deployment, locations.as_mut(), inputs)?;
    if let Some(locations) = &locations {
        partition::partition(&mut deployment, locations, &model.order.aws, inputs)?;
    }
    patching.resume(&mut deployment, inputs)?;
    patching.finish(&mut deployment)?;
    waits::add_needed(&mut deployment, &model.order.aws, inputs)?;
    cautions::warn(&mut deployment, &StackPins::default(), inputs);
    nest::require_one_template(&deployment, inputs)?;
    nest::check_quotas(&mut deployment, inputs)?;
    let real_values = &model.granted.real_values;
    update::add_records(
        &mut deployment,
        &model.lineage,
        (real_values, &FxHashSet::default()),
        inputs,
    );
    import::import(&mut deployment, existing, inputs);
    accept::mark(&mut deployment);
    Ok(deployment)
}

/// Applies the caller's patches, and keeps the stores of data that they add.
fn patch<'a, 'm>(
    model: &'m Model<'a, '_>,
    deployment: &mut Deployment<'a>,
    locations: Option<&mut ResourceLocations<'a>>,
    inputs: &Inputs<'a, '_>,
) -> Result<patch::Patching<'a, 'm>, Error> {
    let patches = &model.overrides.patches;
    let patching = patch::apply(deployment, patches, locations, inputs)?;
    if !patches.is_empty() && inputs.options.data == Data::Retain {
        retention::retain_stores_but(deployment, &patching.stated_policies);
    }
    Ok(patching)
}

/// Where each resource may go, if the deployment is to be cut by account and region.
fn locations<'a>(
    model: &Model<'a, '_>,
    drafts: &Drafts<'a>,
    assembled: &link::Assembly<'a>,
) -> Option<ResourceLocations<'a>> {
    match model.options.stacks {
        Stacks::One => None,
        Stacks::All => Some(deploy::locations(model, drafts, assembled)),
    }
}
