//! Values that the template takes as parameters: secrets, and what is made outside it.

use crate::map::formula::referred;
use crate::map::gap::{Gap, Step};
use crate::map::lower::{Lowering, Reduced};
use crate::map::names;
use crate::map::requests::ParameterRequest;
use crate::map::view::View;
use crate::report::ParameterReason;
use crate::request::Secrets;
use crate::template::{Listing, Parameter, ParameterKind, Reference, Scalar, is_dynamic_reference, quota};
use crate::value::{Attribute, Kind, Secret, Term, Value};

const ASSET_BUCKET: &str = "AssetBucket";

impl<'a> Lowering<'a, '_> {
    pub(super) fn secret(&mut self, secret: Secret<'a>, kind: Kind) -> Result<Reduced<'a>, Gap> {
        let cx = self.cx;
        if let Some(attribute) = referred(secret.value) {
            if let Some(configured) = attribute.configured {
                return self.reduce(cx.arena.secret(configured, secret.source));
            }
            // An intrinsic holds no secret, whatever it will give.
            if cx.plan[attribute.instance].is_aws() && cx[attribute.instance].entry.is_some() {
                return self.reduce(secret.value);
            }
            self.effects.reads.push((self.place.member, attribute.instance));
            return self.external(attribute, kind, true);
        }
        if cx.options.secrets == Secrets::Inline && !secret.value.summary().has_unknown {
            return self.reduce(secret.value);
        }
        if secret.value.as_str().is_some_and(|text| text.len() > quota::PARAMETER_BYTES) {
            return Err(Gap::inexpressible(
                "it is a secret longer than the 4,096 bytes that a parameter holds; use `secrets=inline`",
            ));
        }
        let source = secret.source.or_else(|| cx.secrets.source_of(secret.value.as_text()?));
        let source = source.unwrap_or_else(|| self.name_after_place(secret.value));
        let description = cx.arena.format(format_args!("The secret value of {source}"));
        let parameter = Parameter {
            kind: kind_of(kind),
            description: Some(description),
            no_echo: true,
            ..Parameter::default()
        };
        Ok(self.parameter(cx.request(source, ParameterReason::Secret, parameter)))
    }

    /// One place may hold several secrets, in a list or under one key. They are numbered.
    fn name_after_place(&mut self, value: Value<'a>) -> &'a str {
        let key = self.key.filter(|key| self.place.step != Step::Entry(key) && !self.cx.secrets.is_in(key));
        let place = key.map_or(self.place, |key| self.place.then(self.cx.arena, Step::Entry(key)));
        let secrets = &mut self.effects.secrets;
        let here = || secrets.iter().filter(|(other, _)| *other == place);
        let position = here().position(|(_, other)| *other == value).unwrap_or_else(|| here().count());
        if position == here().count() {
            secrets.push((place, value));
        }
        let source = self.cx.source_of(place);
        if position == 0 { source } else { self.cx.arena.format(format_args!("{source} ({})", position + 1)) }
    }

    pub(super) fn external(
        &mut self,
        attribute: &Attribute<'a>,
        kind: Kind,
        is_secret: bool,
    ) -> Result<Reduced<'a>, Gap> {
        let cx = self.cx;
        let instance = &cx.plan[attribute.instance];
        if kind == Kind::Other || attribute.path.is_empty() {
            return Err(Gap::inexpressible(format!(
                "it reads a map or object of {}, which no parameter can hold",
                instance.address
            )));
        }
        let is_secret =
            is_secret || instance.values.at(attribute.path).is_some_and(|it| it.summary().has_secret);
        let source = cx.arena.format(format_args!("{}.{}", instance.address, attribute.path));
        let known = attribute
            .planned
            .filter(|_| instance.is_applied() || attribute.configured.is_some())
            .and_then(Value::as_text);
        if known.is_some_and(|text| text.len() > quota::PARAMETER_BYTES) {
            return Err(Gap::inexpressible(format!(
                "it reads {source}, which is longer than the 4,096 bytes that a parameter holds"
            )));
        }
        let parameter = Parameter {
            kind: kind_of(kind),
            description: Some(
                cx.arena.format(format_args!("The value of {source}, which is made outside this stack")),
            ),
            default: known.filter(|text| !is_secret && self.literal(text).is_ok()),
            no_echo: is_secret,
            ..Parameter::default()
        };
        let reason = if is_secret { ParameterReason::Secret } else { ParameterReason::External };
        Ok(self.parameter(cx.request(source, reason, parameter)))
    }

    /// Reads a parameter that has been requested.
    pub(crate) fn parameter(&mut self, name: &'a str) -> Reduced<'a> {
        self.effects.parameters.push((name, self.place));
        let reference = self.cx.arena.alloc(Reference { name, attribute: None });
        let is_list = self
            .cx
            .parameter_named(name)
            .is_some_and(|it| it.parameter.kind == ParameterKind::CommaDelimitedList);
        if is_list {
            Reduced::Listing(Listing::Read(reference))
        } else {
            Reduced::Scalar(Scalar::Read(reference))
        }
    }
}

fn kind_of(kind: Kind) -> ParameterKind {
    match kind {
        Kind::List => ParameterKind::CommaDelimitedList,
        Kind::Number => ParameterKind::Number,
        Kind::String | Kind::Bool | Kind::Other => ParameterKind::String,
    }
}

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
        parameter.description = parameter
            .description
            .filter(|text| text.len() < 4000 && !is_dynamic_reference(text) && !text.contains("${"));
        self.request_parameter(name, ParameterRequest { parameter, reason, source, is_contested: false });
        name
    }

    /// `Ref` of a parameter or pseudo parameter, as a value.
    pub(crate) fn reference_to(&self, name: &'a str, kind: Kind) -> Value<'a> {
        self.arena.symbol(Term::Verbatim(self.arena.object(&[("Ref", Value::String(name))])), kind, None)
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
