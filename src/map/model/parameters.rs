//! Names the parameters that a view is asked for.

use crate::deployment::names;
use crate::map::model::requests::ParameterRequest;
use crate::map::model::view::View;
use crate::report::ParameterReason;
use crate::template::{Parameter, is_dynamic_reference};
use crate::value::{Kind, Term, Value};

const ASSET_BUCKET: &str = "AssetBucket";

impl<'a> View<'a, '_> {
    /// Asks for a parameter that stands for `source`, and gives its name.
    pub(crate) fn request(
        &self,
        source: &'a str,
        reason: ParameterReason,
        mut parameter: Parameter<'a>,
    ) -> &'a str {
        let name = match source.strip_prefix("var.") {
            _ if reason == ParameterReason::Asset => ASSET_BUCKET,
            Some(variable) => self.arena.str(&names::of_identifier(variable)),
            None => self.arena.str(&names::of_address(source, self.options.logical_ids)),
        };
        parameter.description = parameter.description.filter(|text| {
            text.len() < 4000 && !is_dynamic_reference(text) && !text.contains("${")
        });
        self.request_parameter(
            name,
            ParameterRequest { parameter, reason, source, is_contested: false },
        );
        name
    }

    /// `Ref` of a parameter or pseudo parameter, as a value.
    pub(crate) fn reference_to(&self, name: &'a str, kind: Kind) -> Value<'a> {
        self.arena.symbol(
            Term::Verbatim(self.arena.object(&[("Ref", Value::String(name))])),
            kind,
            None,
        )
    }

    pub(crate) fn asset_bucket(&self) -> Value<'a> {
        let description =
            Some("The S3 bucket, in this region, to which the report's assets have been uploaded");
        let name = self.request(
            ASSET_BUCKET,
            ParameterReason::Asset,
            Parameter { description, ..Parameter::default() },
        );
        self.reference_to(name, Kind::String)
    }
}
