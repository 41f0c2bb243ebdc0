//! Maps each instance to CloudFormation resources, or says why it cannot.
//!
//! In: a [`Model`] of resolved instances. Out: a draft of each instance that is in the template,
//! and in the model the reason for all that is not. No draft has a failure, and none is on a cycle.

pub(crate) mod archives;
pub(crate) mod destinations;
pub(crate) mod draft;
pub(crate) mod formula;
pub(crate) mod import;
pub(crate) mod labels;
pub(crate) mod links;
pub(crate) mod locations;
pub(crate) mod lower;
pub(crate) mod model;
mod names;
mod order;
mod overwrites;
pub(crate) mod placement;
mod prefixes;
pub(crate) mod prepare;
pub(crate) mod select;
pub(crate) mod settle;
mod spelling;
pub(crate) mod switches;
pub(crate) mod timed_tags;
pub(crate) mod variants;

use self::model::Model;
use self::settle::{Create, Drafts, Import};
use crate::report::Error;
use crate::request::Stacks;

pub(crate) fn map<'a>(model: &mut Model<'a, '_>) -> Result<Drafts<'a>, Error> {
    if model.is_importing() {
        import::carry_generated(model);
        choose_rules(model)?;
        import::hold_back(model);
        names::name(model)?;
        settle::settle::<Import>(model)
    } else {
        choose_rules(model)?;
        import::leave_with_terraform(model);
        overwrites::keep_last(model);
        names::name(model)?;
        let mut warnings = prefixes::keep_needed(model)?;
        let drafts = settle::settle::<Create>(model)?;
        prepare::generators::warn_of_outside_readers(model);
        warnings.retain(|(id, _)| model.is_live(*id));
        model.warnings.extend(warnings.into_iter().map(|(_, warning)| warning));
        Ok(drafts)
    }
}

/// Gives each instance of the stack its rule, and skips the others.
fn choose_rules(model: &mut Model<'_, '_>) -> Result<(), Error> {
    prepare::prepare(model)?;
    if model.options.portable {
        variants::bodies::set_aside_switched_blocks(model);
    }
    placement::locate(model);
    select::select(model)?;
    if model.options.stacks == Stacks::One {
        placement::skip_misplaced(model);
    }
    placement::skip_untargeted(model);
    Ok(())
}
