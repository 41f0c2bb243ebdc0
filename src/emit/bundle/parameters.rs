//! A parameters file, as `aws cloudformation create-change-set --parameters` takes it.

use serde::Serialize;

use crate::map::model::Model;
use crate::passes::split::TEMPLATES_URL;
use crate::report::ParameterReason;
use crate::template::Template;

/// Stands for a value that only the user has.
pub(super) const BLANK: &str = "FILL_IN";
/// The runbook replaces these with its variables.
pub(super) const BUCKET: &str = "@BUCKET@";
pub(super) const BUCKET_URL: &str = "@BUCKET_URL@";

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Given<'a> {
    pub(super) parameter_key: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameter_value: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    use_previous_value: bool,
}

impl Given<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.parameter_value.as_deref() == Some(BLANK)
    }
}

/// What the stack has from an `earlier` change set is kept, so that each secret is typed once.
pub(super) fn values<'a>(
    cx: &Model<'a, '_>,
    template: &Template<'a>,
    earlier: Option<&Template<'a>>,
    folder: &str,
) -> Vec<Given<'a>> {
    let requests = &cx.granted.parameters;
    let given = template.parameters.iter().map(|(&name, parameter)| {
        let use_previous_value = earlier.is_some_and(|it| it.parameters.contains_key(name));
        let value = match requests.get(name) {
            Some(request) if request.reason == ParameterReason::Asset => BUCKET.to_owned(),
            None if name == TEMPLATES_URL => format!("{BUCKET_URL}/{folder}"),
            _ => parameter.default.unwrap_or(BLANK).to_owned(),
        };
        Given {
            parameter_key: name,
            parameter_value: (!use_previous_value).then_some(value),
            use_previous_value,
        }
    });
    given.collect()
}
