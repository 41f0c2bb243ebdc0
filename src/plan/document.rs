//! The sections of the JSON that a conversion reads. The rest is scanned and skipped.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use smallvec::SmallVec;

#[derive(Deserialize)]
pub(super) struct Document<'a> {
    #[serde(borrow)]
    pub(super) format_version: Option<Text<'a>>,
    pub(super) variables: Option<&'a RawValue>,
    /// Boxed, so that the list grows without leaving large copies of itself behind.
    pub(super) resource_changes: Option<Vec<Box<ResourceChange<'a>>>>,
    pub(super) output_changes: Option<&'a RawValue>,
    pub(super) prior_state: Option<State<'a>>,
    pub(super) configuration: Option<&'a RawValue>,
    /// Present in state, and not in a plan.
    pub(super) values: Option<StateValues<'a>>,
    pub(super) errored: Option<bool>,
    pub(super) complete: Option<bool>,
    pub(super) planned_values: Option<IgnoredAny>,

    // The marks of other files that people send by mistake.
    #[serde(rename = "@module")]
    pub(super) log_module: Option<IgnoredAny>,
    pub(super) encrypted_data: Option<IgnoredAny>,
    pub(super) remote_plan_format: Option<IgnoredAny>,
    pub(super) lineage: Option<IgnoredAny>,
    pub(super) provider_schemas: Option<IgnoredAny>,
    pub(super) diagnostics: Option<IgnoredAny>,
    pub(super) resource: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Version {
    pub(super) format_version: String,
}

/// A string that borrows from the body unless it has escapes, inside an `Option` too.
#[derive(Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] pub(super) Cow<'a, str>);

#[derive(Deserialize)]
pub(super) struct ResourceChange<'a> {
    #[serde(borrow)]
    pub(super) address: Text<'a>,
    pub(super) previous_address: Option<Text<'a>>,
    pub(super) mode: Option<Text<'a>>,
    pub(super) deposed: Option<Text<'a>>,
    pub(super) change: Change<'a>,
}

#[derive(Deserialize)]
pub(super) struct Change<'a> {
    #[serde(borrow)]
    pub(super) actions: SmallVec<[Text<'a>; 1]>,
    pub(super) before: Option<&'a RawValue>,
    pub(super) after: Option<&'a RawValue>,
    pub(super) after_unknown: Option<&'a RawValue>,
    pub(super) before_sensitive: Option<&'a RawValue>,
    pub(super) after_sensitive: Option<&'a RawValue>,
}

#[derive(Deserialize)]
pub(super) struct State<'a> {
    #[serde(borrow)]
    pub(super) values: Option<StateValues<'a>>,
}

#[derive(Deserialize)]
pub(super) struct StateValues<'a> {
    #[serde(borrow)]
    pub(super) root_module: Option<StateModule<'a>>,
    pub(super) outputs: Option<&'a RawValue>,
}

/// `serde_json`'s own limit of 128 levels bounds this recursion, at about 60 modules.
#[derive(Deserialize)]
pub(super) struct StateModule<'a> {
    #[serde(borrow)]
    pub(super) address: Option<Text<'a>>,
    pub(super) resources: Option<Vec<StateResource<'a>>>,
    pub(super) child_modules: Option<Vec<StateModule<'a>>>,
}

#[derive(Deserialize)]
pub(super) struct StateResource<'a> {
    #[serde(borrow)]
    pub(super) address: Text<'a>,
    pub(super) mode: Option<Text<'a>>,
    pub(super) index: Option<&'a RawValue>,
    pub(super) deposed_key: Option<Text<'a>>,
    pub(super) values: Option<&'a RawValue>,
    pub(super) sensitive_values: Option<&'a RawValue>,
}
