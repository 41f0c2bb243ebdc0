//! Maps each instance to CloudFormation resources.

pub(crate) mod code;
pub(crate) mod conditions;
pub(crate) mod content_hash;
pub(crate) mod draft;
pub(crate) mod filters;
pub(crate) mod formula;
pub(crate) mod gap;
pub(crate) mod import;
pub(crate) mod links;
pub(crate) mod lower;
pub(crate) mod model;
pub(crate) mod names;
pub(crate) mod overrides;
pub(crate) mod placement;
pub(crate) mod portable;
pub(crate) mod prepare;
pub(crate) mod scope;
pub(crate) mod secrets;
pub(crate) mod select;
pub(crate) mod settle;
pub(crate) mod spelling;
pub(crate) mod view;
