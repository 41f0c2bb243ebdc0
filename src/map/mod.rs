//! Maps each instance to CloudFormation resources, or says why it cannot.
//!
//! In: a [`Model`] of resolved instances. Out: a draft of each instance that is in the template, and in
//! the model the reason for all that is not. No draft has a failure, and none is on a cycle.

pub(crate) mod choices;
pub(crate) mod code;
pub(crate) mod conditions;
pub(crate) mod content_hash;
pub(crate) mod draft;
pub(crate) mod fields;
pub(crate) mod filters;
pub(crate) mod fingerprint;
pub(crate) mod formula;
pub(crate) mod gap;
pub(crate) mod import;
pub(crate) mod index;
pub(crate) mod links;
pub(crate) mod lower;
pub(crate) mod model;
pub(crate) mod names;
pub(crate) mod open_bodies;
pub(crate) mod overrides;
mod parameters;
mod parents;
pub(crate) mod placement;
pub(crate) mod prepare;
pub(crate) mod requests;
pub(crate) mod scope;
pub(crate) mod secrets;
pub(crate) mod select;
pub(crate) mod settle;
pub(crate) mod spelling;
pub(crate) mod switches;
pub(crate) mod variables;
pub(crate) mod view;

use self::model::Model;
use self::settle::{Create, Drafts, Import};
use crate::report::Error;

pub(crate) fn map<'a>(cx: &mut Model<'a, '_>) -> Result<Drafts<'a>, Error> {
    if cx.is_importing() {
        import::carry_generated(cx);
        choose_rules(cx)?;
        import::hold_back(cx);
        names::name(cx)?;
        settle::settle::<Import>(cx)
    } else {
        choose_rules(cx)?;
        names::name(cx)?;
        settle::settle::<Create>(cx)
    }
}

/// Gives each instance of the stack its rule, and skips the others.
fn choose_rules(cx: &mut Model<'_, '_>) -> Result<(), Error> {
    prepare::prepare(cx);
    placement::skip_misplaced(cx);
    select::select(cx)?;
    placement::skip_untargeted(cx);
    Ok(())
}
