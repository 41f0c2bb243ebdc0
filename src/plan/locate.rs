//! Finds the one plan in a body, or says what the body is instead.

use crate::plan::attributes::Attributes;
use crate::plan::document::{Document, OtherFile};
use crate::plan::errors::{check_version, too_deep};
use crate::plan::text_kind;
use crate::report::{Error, ErrorCode};
use crate::value::{Arena, Cursor, Fault, FaultKind};

const MAKE_ONE: &str = "Run `terraform plan -out plan.tfplan`, and send plan.tfplan, or the \
                        output of `terraform show -json plan.tfplan`.";

pub(super) struct Located<'a> {
    pub(super) document: Document<'a>,
    pub(super) among_log_text: bool,
}

pub(super) fn locate<'a>(arena: &'a Arena, text: &'a str) -> Result<Located<'a>, Error> {
    refuse_binary(text)?;
    let located = search(arena, text);
    // An object in a configuration may have any keys, so only a plan's sections outweigh its start.
    let is_plan = located.as_ref().is_ok_and(|Located { document, .. }| {
        document.resource_changes.is_some() || document.planned_values.is_some()
    });
    if !is_plan && text_kind::opens_as_configuration(text) {
        return Err(configuration());
    }
    located
}

fn search<'a>(arena: &'a Arena, text: &'a str) -> Result<Located<'a>, Error> {
    let (mut found, mut refusal, mut among_log_text) = (None, None, false);
    let body = text.trim_start();
    let mut rest = body;
    while !rest.is_empty() {
        let Some(candidate) = object_on_first_line(rest) else {
            among_log_text = true;
            rest = next_line(rest, 0);
            continue;
        };
        among_log_text |= candidate.len() != rest.len();
        let (mut cursor, mut document) = (Cursor::new(arena, candidate), Document::default());
        if let Err(fault) = document.read(&mut cursor, &mut Attributes::new(arena)) {
            arena.budget.check()?;
            // Going on from where it failed keeps the search linear.
            rest = next_line(candidate, fault.at);
            let read = candidate.get(..candidate.len() - rest.len()).unwrap_or_default();
            if PLAN_KEYS.iter().any(|key| read.contains(key)) {
                // A later format may have any shape, so its version is the better cause to name.
                version_of(arena, candidate).into_iter().try_for_each(check_version)?;
                return Err(broken_plan(arena, fault, candidate));
            }
            among_log_text = true;
            let is_whole_body = candidate.len() == body.len();
            if is_whole_body && matches!(fault.kind, FaultKind::CutShort | FaultKind::TooDeep) {
                refusal.get_or_insert(broken_plan(arena, fault, candidate));
            }
            continue;
        }
        match other_file(&document) {
            Some(error) => {
                among_log_text = true;
                // Inside a line of other text, as in `tags = {}`, just any object says nothing.
                let is_distinct =
                    document.resembles.iter().any(|it| *it != OtherFile::Configuration);
                if is_distinct || candidate.len() == rest.len() {
                    refusal.get_or_insert(error);
                }
            }
            None if found.is_some() => return Err(several_plans()),
            None => found = Some(document),
        }
        rest = candidate.get(cursor.position()..).unwrap_or_default().trim_start();
    }
    match found {
        Some(document) => Ok(Located { document, among_log_text }),
        None => Err(text_for_people(body).or(refusal).unwrap_or_else(|| not_json(text))),
    }
}

const PLAN_KEYS: [&str; 3] = ["\"format_version\"", "\"resource_changes\"", "\"root_module\""];

/// The text from the first JSON object that starts on its first line.
fn object_on_first_line(text: &str) -> Option<&str> {
    let opens_object =
        |from: &&str| from.get(1..).is_some_and(|after| after.trim_start().starts_with(['"', '}']));
    if text.starts_with('{') && opens_object(&text) {
        return Some(text);
    }
    let line = text.lines().next()?;
    // The GitHub Actions wrapper repeats the output in its workflow commands.
    let is_copy = |before: &str| {
        ["::debug::", "::set-output", "##[debug]"].iter().any(|mark| before.contains(mark))
    };
    let (start, _) = line
        .match_indices('{')
        .find(|(start, _)| text.get(*start..).as_ref().is_some_and(opens_object))?;
    let (before, object) = text.split_at_checked(start)?;
    if is_copy(before) { None } else { Some(object) }
}

/// The text after the line that holds a byte.
fn next_line(text: &str, at: usize) -> &str {
    let end = memchr::memchr(b'\n', text.as_bytes().get(at..).unwrap_or_default());
    end.and_then(|end| text.get(at + end..)).unwrap_or_default().trim_start()
}

fn refuse_binary(text: &str) -> Result<(), Error> {
    if text.starts_with("tfplan") && text.contains('\0') {
        return Err(Error::new(
            ErrorCode::SavedPlanAsPlan,
            "This saved plan is from before Terraform 0.12, which has no `terraform show -json`. \
             Plan with a later version.",
        ));
    }
    let detail = if text.starts_with('\u{1f}') {
        "The plan is gzipped. Send it with `Content-Encoding: gzip`, or unpack it first."
    } else if text.starts_with("{\0") || text.starts_with("\0{") {
        "The plan is UTF-16 with no byte order mark. Save the output of `terraform show -json` as \
         UTF-8."
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorCode::NotJson, detail))
}

/// What a well-formed document is, if not a plan or state.
fn other_file(document: &Document<'_>) -> Option<Error> {
    let resembles = |file| document.resembles.contains(&file);
    let (code, what, mend) = if resembles(OtherFile::PlanLog) {
        (
            ErrorCode::PlanLog,
            "These are the log lines of `terraform plan -json`, which hold no values.",
            MAKE_ONE,
        )
    } else if resembles(OtherFile::Encrypted) {
        let mend =
            "Run `tofu show -json plan.tfplan > plan.json` where the key is, and send plan.json.";
        (ErrorCode::EncryptedPlan, "This plan or state is encrypted.", mend)
    } else if resembles(OtherFile::RemotePlan) {
        let mend = "Run `terraform show -json plan.tfplan > plan.json` while logged in, and send \
                    plan.json.";
        (ErrorCode::RemotePlan, "This only points to a remote run.", mend)
    } else if resembles(OtherFile::RawState) {
        let mend = "Run `terraform show -json > state.json` in the configuration's folder, and \
                    send state.json.";
        (ErrorCode::RawState, "This is a raw .tfstate file.", mend)
    } else if resembles(OtherFile::ProviderSchemas) {
        (ErrorCode::NotAPlan, "This is the output of `terraform providers schema`.", MAKE_ONE)
    } else if resembles(OtherFile::Validation) {
        (ErrorCode::NotAPlan, "This is the output of `terraform validate`.", MAKE_ONE)
    } else if document.format_version.is_some() || document.resource_changes.is_some() {
        return None;
    } else if resembles(OtherFile::Configuration) {
        (ErrorCode::HclAsPlan, "This is a configuration in JSON syntax, not a plan.", MAKE_ONE)
    } else {
        (
            ErrorCode::NotAPlan,
            "This JSON is neither a plan nor state: it has no `format_version`.",
            MAKE_ONE,
        )
    };
    Some(Error::new(code, format!("{what} {mend}")))
}

fn several_plans() -> Error {
    Error::new(
        ErrorCode::SeveralPlans,
        "The body holds several plans, as `terragrunt run --all` prints. Run `terraform show \
         -json plan.tfplan` for one configuration, and send each plan by itself.",
    )
}

/// The version of a document that may be of any shape.
fn version_of<'a>(arena: &'a Arena, text: &'a str) -> Option<&'a str> {
    let mut version = None;
    let read = Cursor::new(arena, text).object(|cursor, key| match key {
        "format_version" => cursor.string().map(|text| version = Some(text)),
        _ => cursor.skip(),
    });
    read.ok().and(version)
}

fn broken_plan(arena: &Arena, fault: Fault, text: &str) -> Error {
    // A line that ends inside a string is a plan that was cut, unless the next line goes on with
    // it.
    let ends_line = matches!(text.as_bytes().get(fault.at), Some(b'\r' | b'\n'));
    let after = next_line(text, fault.at).lines().next().unwrap_or_default();
    let goes_on = after.contains("\":") || after.trim_end().ends_with(['}', ']', ',']);
    // The reader has already stepped over that line's end.
    let place =
        Fault { at: fault.at.saturating_sub(usize::from(ends_line)), ..fault }.place_in(text);
    let (code, what) = match fault.kind {
        FaultKind::TooDeep => return too_deep(arena),
        FaultKind::Shape => (
            ErrorCode::MalformedPlan,
            format!("The JSON does not have the shape of a plan at {place}."),
        ),
        FaultKind::Syntax if !ends_line || goes_on => {
            (ErrorCode::NotJson, format!("The plan is not valid JSON at {place}."))
        }
        FaultKind::Syntax | FaultKind::CutShort | FaultKind::Stopped => {
            (ErrorCode::TruncatedJson, format!("The JSON is cut short at {place}."))
        }
    };
    Error::new(
        code,
        format!(
            "{what} Run `terraform show -json plan.tfplan > plan.json`, and send the whole file."
        ),
    )
}

/// The refusal of a text that people write or read, whatever objects it holds.
fn text_for_people(body: &str) -> Option<Error> {
    if body.starts_with('{') {
        return None;
    }
    if text_kind::holds_plan_for_people(body) {
        let detail = format!("This is the plan as text for people, not its JSON. {MAKE_ONE}");
        return Some(Error::new(ErrorCode::PlanText, detail));
    }
    if text_kind::holds_configuration(body) { Some(configuration()) } else { None }
}

fn configuration() -> Error {
    let detail = format!("This is a configuration (HCL), not a plan. {MAKE_ONE}");
    Error::new(ErrorCode::HclAsPlan, detail)
}

fn not_json(text: &str) -> Error {
    let (code, what) = if text.trim().is_empty() {
        (ErrorCode::EmptyPlan, "The plan is empty.")
    } else if text.trim() == "{" {
        (ErrorCode::TruncatedJson, "The JSON is cut short.")
    } else if serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() {
        (ErrorCode::NotAPlan, "This JSON is not an object, so it is neither a plan nor state.")
    } else {
        (ErrorCode::NotJson, "The plan is not JSON.")
    };
    Error::new(code, format!("{what} {MAKE_ONE}"))
}
