//! Passes over a deployment.

pub(crate) mod accept;
pub(crate) mod cautions;
pub(crate) mod guards;
pub(crate) mod import;
pub(crate) mod retention;
pub(crate) mod split;
