//! Asks for the parameter that stands for a secret, or for what is made outside the template.
//! Each function gives the parameter's name, or says why no parameter can hold the value.

use crate::map::lower::effects::Effects;
use crate::map::model::choices::whole_variable;
use crate::map::model::gap::{Gap, Place, PlaceStep};
use crate::map::model::view::View;
use crate::report::ParameterReason;
use crate::template::{Parameter, ParameterKind, is_dynamic_reference, quota};
use crate::value::{Attribute, Kind, Secret, Value};

/// A secret with no source is named after `place`, and the nearest `key` around it.
pub(super) fn for_secret<'a>(
    view: &View<'a, '_>,
    effects: &mut Effects<'a>,
    (place, key): (Place<'a>, Option<&'a str>),
    secret: Secret<'a>,
    kind: Kind,
) -> Result<&'a str, Gap> {
    if secret.value.as_str().is_some_and(|text| text.len() > quota::PARAMETER_BYTES) {
        return Err(Gap::inexpressible(
            "it is a secret longer than the 4,096 bytes that a parameter holds; use \
             `secrets=inline`",
        ));
    }
    let place = match key {
        Some(key) if place.step != PlaceStep::Entry(key) && !view.secrets.is_in(key) => {
            place.then(view.arena, PlaceStep::Entry(key))
        }
        _ => place,
    };
    let variable = whole_variable(secret.value);
    let source =
        secret.source.or(variable.map(|name| view.arena.format(format_args!("var.{name}"))));
    let source = source.or_else(|| view.secrets.source_of(secret.value.as_text()?));
    let source = source.unwrap_or_else(|| name_after_place(view, effects, place, secret.value));
    Ok(secret_named(view, source, kind))
}

pub(super) fn secret_named<'a>(view: &View<'a, '_>, source: &'a str, kind: Kind) -> &'a str {
    let description = Some(view.arena.format(format_args!("The secret value of {source}")));
    let parameter =
        Parameter { kind: kind_of(kind), description, no_echo: true, ..Parameter::default() };
    view.request(source, ParameterReason::Secret, parameter)
}

/// One place may hold several secrets, in a list or under one key. They are numbered.
fn name_after_place<'a>(
    view: &View<'a, '_>,
    effects: &mut Effects<'a>,
    place: Place<'a>,
    value: Value<'a>,
) -> &'a str {
    let here = effects.secrets.entry(place).or_default();
    let position = here.iter().position(|other| *other == value).unwrap_or(here.len());
    if position == here.len() {
        here.push(value);
    }
    let source = view.source_of(place);
    if position == 0 {
        source
    } else {
        view.arena.format(format_args!("{source} ({})", position + 1))
    }
}

pub(super) fn for_external<'a>(
    view: &View<'a, '_>,
    attribute: &Attribute<'a>,
    kind: Kind,
    is_secret: bool,
) -> Result<&'a str, Gap> {
    let instance = &view.plan[attribute.instance];
    if kind == Kind::Other || attribute.path.is_empty() {
        return Err(Gap::inexpressible(format!(
            "it reads a map or object of {}, which no parameter can hold",
            instance.address
        )));
    }
    let is_secret =
        is_secret || instance.values.at(attribute.path).is_some_and(|it| it.summary().has_secret);
    let source = view.arena.format(format_args!("{}.{}", instance.address, attribute.path));
    let will_hold = instance.is_applied() || attribute.configured.is_some();
    let known = if will_hold { attribute.planned.and_then(Value::as_text) } else { None };
    if known.is_some_and(|text| text.len() > quota::PARAMETER_BYTES) {
        return Err(Gap::inexpressible(format!(
            "it reads {source}, which is longer than the 4,096 bytes that a parameter holds"
        )));
    }
    let description =
        view.arena.format(format_args!("The value of {source}, which is made outside this stack"));
    let parameter = Parameter {
        kind: kind_of(kind),
        description: Some(description),
        default: known
            .filter(|text| !is_secret && !is_dynamic_reference(text) && !view.secrets.is_in(text)),
        no_echo: is_secret,
        ..Parameter::default()
    };
    let reason = if is_secret { ParameterReason::Secret } else { ParameterReason::External };
    Ok(view.request(source, reason, parameter))
}

fn kind_of(kind: Kind) -> ParameterKind {
    match kind {
        Kind::List => ParameterKind::CommaDelimitedList,
        Kind::Number => ParameterKind::Number,
        Kind::String | Kind::Bool | Kind::Other => ParameterKind::String,
    }
}
