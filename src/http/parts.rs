//! The files in a body: the plan alone, or the parts of a form.

use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use mime::Mime;
use tf2cfn::{Input, Sources};

use super::form::{Form, Malformed};
use super::{Problem, ProblemCause};

#[derive(Default)]
struct Parts<'b> {
    plan: Option<&'b [u8]>,
    tfplan: Option<&'b [u8]>,
    sources: Option<&'b [u8]>,
    overrides: Option<&'b [u8]>,
    previous: Option<&'b [u8]>,
}

/// The boundary, if the body is a form.
pub(super) fn boundary(headers: &HeaderMap) -> Result<Option<String>, Problem> {
    let content_type =
        headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !content_type.to_ascii_lowercase().starts_with("multipart/") {
        return Ok(None);
    }
    if let Ok(media_type) = content_type.parse::<Mime>()
        && media_type.subtype() == mime::FORM_DATA
        && let Some(boundary) = media_type.get_param(mime::BOUNDARY)
    {
        return Ok(Some(boundary.to_string()));
    }
    let detail = "A multipart body must be multipart/form-data with a boundary. Let the client set \
                  Content-Type, as `curl -F plan=@plan.json` does.";
    Err(Problem::new(ProblemCause::InvalidMultipart, detail))
}

pub(super) fn input<'b>(body: &'b [u8], boundary: Option<&str>) -> Result<Input<'b>, Problem> {
    let Some(boundary) = boundary else { return Ok(Input::new(body)) };
    let parts = read(Form::new(body, boundary)?)?;
    // A form with a file input left blank sends an empty part.
    let filled = |part: Option<&'b [u8]>| part.filter(|bytes| !bytes.is_empty());
    let Some(plan) = filled(parts.plan).or(filled(parts.tfplan)).or(parts.plan) else {
        let detail = "The form has no `plan` part. Run `terraform plan -out plan.tfplan`, and send \
                      it as `curl -F plan=@plan.tfplan` does.";
        return Err(Problem::new(ProblemCause::MissingPlan, detail));
    };
    let mut input = Input::new(plan);
    input.tfplan = filled(parts.tfplan);
    input.sources = filled(parts.sources).map(Sources::Archive);
    input.overrides = filled(parts.overrides);
    input.previous = filled(parts.previous);
    Ok(input)
}

fn read(mut form: Form<'_>) -> Result<Parts<'_>, Problem> {
    let mut parts = Parts::default();
    while let Some(field) = form.next_field()? {
        let (name, slot) = match field.name {
            Some(b"plan") => ("plan", &mut parts.plan),
            Some(b"tfplan") => ("tfplan", &mut parts.tfplan),
            Some(b"sources") => ("sources", &mut parts.sources),
            Some(b"overrides") => ("overrides", &mut parts.overrides),
            Some(b"previous") => ("previous", &mut parts.previous),
            _ => {
                let detail = "A part's name is not known. The parts are plan, tfplan, sources, \
                              overrides and previous; options go in the query string.";
                return Err(Problem::new(ProblemCause::UnknownPart, detail));
            }
        };
        if slot.replace(field.content).is_some() {
            let detail = format!("The part `{name}` is sent twice. Send it once.");
            return Err(Problem::new(ProblemCause::RepeatedPart, detail));
        }
    }
    Ok(parts)
}

impl From<Malformed> for Problem {
    fn from(_: Malformed) -> Self {
        let detail = "The multipart body is malformed or cut short. Build it as `curl -F \
                      plan=@plan.json` does.";
        Self::new(ProblemCause::InvalidMultipart, detail)
    }
}
