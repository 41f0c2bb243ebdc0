//! Terraform's language.

pub(crate) mod detached;
pub(crate) mod functions;
pub(crate) mod host;
