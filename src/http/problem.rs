//! Every refusal, as RFC 9457 problem details.

use axum::body::Bytes;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use tf2cfn::{ErrorCode, Report};
use utoipa::ToSchema;

pub(super) const MEDIA_TYPE: &str = "application/problem+json";

/// A refusal, as in RFC 9457.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    /// Always `about:blank`: `code` tells the causes apart.
    #[serde(rename = "type")]
    kind: &'static str,
    /// The status's reason phrase.
    title: &'static str,
    /// The HTTP status.
    status: u16,
    /// The stable code of the cause. An open set: expect new values.
    pub(crate) code: &'static str,
    /// What is wrong, and what to do. It never quotes the body.
    pub(crate) detail: String,
    /// Under `strict_failed`, the report that shows why.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub(crate) report: Option<Box<Report>>,
}

/// The causes that lie outside the conversion. The library's `ErrorCode` has the rest.
#[derive(Clone, Copy)]
pub(crate) enum ProblemCause {
    InvalidMultipart,
    UnknownPart,
    RepeatedPart,
    MissingPlan,
    InvalidGzip,
    IncompleteBody,
    UnreadableFile,
    UnwritableFile,
    Unauthorized,
    NotFound,
    MethodNotAllowed,
    HeaderTimeout,
    BodyTimeout,
    BodyTooLarge,
    UnsupportedEncoding,
    ConversionTimeout,
    Internal,
    Overloaded,
    ShuttingDown,
}

/// The code of a refusal, left on its response for the log line.
#[derive(Clone, Copy)]
pub(super) struct Code(pub(super) &'static str);

impl Problem {
    pub(crate) fn new(cause: ProblemCause, detail: impl Into<String>) -> Self {
        let (status, code) = match cause {
            ProblemCause::InvalidMultipart => (StatusCode::BAD_REQUEST, "invalid_multipart"),
            ProblemCause::UnknownPart => (StatusCode::BAD_REQUEST, "unknown_part"),
            ProblemCause::RepeatedPart => (StatusCode::BAD_REQUEST, "repeated_part"),
            ProblemCause::MissingPlan => (StatusCode::BAD_REQUEST, "missing_plan"),
            ProblemCause::InvalidGzip => (StatusCode::BAD_REQUEST, "invalid_gzip"),
            ProblemCause::IncompleteBody => (StatusCode::BAD_REQUEST, "incomplete_body"),
            ProblemCause::UnreadableFile => (StatusCode::BAD_REQUEST, "unreadable_file"),
            ProblemCause::UnwritableFile => (StatusCode::BAD_REQUEST, "unwritable_file"),
            ProblemCause::Unauthorized => (StatusCode::UNAUTHORIZED, "unauthorized"),
            ProblemCause::NotFound => (StatusCode::NOT_FOUND, "not_found"),
            ProblemCause::MethodNotAllowed => {
                (StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed")
            }
            ProblemCause::HeaderTimeout => (StatusCode::REQUEST_TIMEOUT, "header_timeout"),
            ProblemCause::BodyTimeout => (StatusCode::REQUEST_TIMEOUT, "body_timeout"),
            ProblemCause::BodyTooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "body_too_large"),
            ProblemCause::UnsupportedEncoding => {
                (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_encoding")
            }
            // Not a 5xx: clients retry those, and the same plan would take as long again.
            ProblemCause::ConversionTimeout => {
                (StatusCode::UNPROCESSABLE_ENTITY, "conversion_timeout")
            }
            ProblemCause::Internal => {
                (StatusCode::INTERNAL_SERVER_ERROR, ErrorCode::Internal.as_str())
            }
            ProblemCause::Overloaded => (StatusCode::SERVICE_UNAVAILABLE, "overloaded"),
            ProblemCause::ShuttingDown => (StatusCode::SERVICE_UNAVAILABLE, "shutting_down"),
        };
        Self::with(status, code, detail.into())
    }

    pub(crate) fn invalid_option(detail: impl Into<String>) -> Self {
        Self::with(StatusCode::BAD_REQUEST, ErrorCode::InvalidOption.as_str(), detail.into())
    }

    pub(crate) fn body_too_large(max_bytes: usize) -> Self {
        let detail = format!(
            "The input is larger than {max_bytes} bytes after decompression. Raise the limit with \
             --max-body-bytes or TF2CFN_MAX_BODY_BYTES, or plan less at once."
        );
        Self::new(ProblemCause::BodyTooLarge, detail)
    }

    pub(super) fn panicked() -> Self {
        Self::new(
            ProblemCause::Internal,
            "tf2cfn failed on this request. Please report it, with the service's log line.",
        )
    }

    pub(super) fn not_found() -> Self {
        Self::new(
            ProblemCause::NotFound,
            "There is no such route. Plans go to POST /v1/convert, and /docs lists the rest.",
        )
    }

    /// `setting` is the flag that bounds what has run out.
    pub(super) fn overloaded(what: &str, setting: &str) -> Self {
        let detail = format!(
            "{what}. Try again shortly. An operator can add replicas, or raise --{setting}."
        );
        Self::new(ProblemCause::Overloaded, detail)
    }

    pub(super) fn shutting_down() -> Self {
        Self::new(
            ProblemCause::ShuttingDown,
            "This instance is shutting down. Try again, to reach another.",
        )
    }

    fn with(status: StatusCode, code: &'static str, detail: String) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { kind: "about:blank", title, status: status.as_u16(), code, detail, report: None }
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        // Strings, numbers and lists always serialize.
        let mut json = serde_json::to_vec(self).unwrap_or_default();
        json.push(b'\n');
        json
    }

    /// `hold` takes charge of the body's memory.
    pub(super) fn respond(self, hold: impl FnOnce(Vec<u8>) -> Bytes) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(CONTENT_TYPE, MEDIA_TYPE)], hold(self.to_json())).into_response();
        response.extensions_mut().insert(Code(self.code));
        response.headers_mut().extend(match status {
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            _ => None,
        });
        response
    }
}

impl From<tf2cfn::Error> for Problem {
    fn from(error: tf2cfn::Error) -> Self {
        let status = match error.code {
            ErrorCode::InvalidOption
            | ErrorCode::EmptyPlan
            | ErrorCode::NotJson
            | ErrorCode::TruncatedJson
            | ErrorCode::SeveralPlans
            | ErrorCode::PlanLog
            | ErrorCode::PlanText
            | ErrorCode::SavedPlanAsPlan
            | ErrorCode::HclAsPlan
            | ErrorCode::InvalidTfplan
            | ErrorCode::InvalidSources
            | ErrorCode::AmbiguousRoot
            | ErrorCode::InvalidPrevious
            | ErrorCode::InvalidOverrides => StatusCode::BAD_REQUEST,
            ErrorCode::ArchiveTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::Internal | ErrorCode::Cancelled => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self { report: error.report, ..Self::with(status, error.code.as_str(), error.detail) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.respond(Bytes::from)
    }
}
