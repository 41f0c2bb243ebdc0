//! Receives a request's body, within its limits.

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use http_body_util::BodyExt;

use super::admission::Room;
use super::{Problem, ProblemCause, Settings};

/// A body of unknown length grows by doubling up to this size.
const DOUBLING_BYTES: usize = 8 << 20;

pub(super) fn is_gzipped(headers: &HeaderMap) -> Result<bool, Problem> {
    let values = headers.get_all(CONTENT_ENCODING).iter();
    let codings = values.flat_map(|value| value.as_bytes().split(|byte| *byte == b','));
    let codings: Vec<_> = codings
        .map(|coding| coding.trim_ascii().to_ascii_lowercase())
        .filter(|coding| !coding.is_empty() && coding != b"identity")
        .collect();
    match codings.as_slice() {
        [] => Ok(false),
        [coding] if coding == b"gzip" || coding == b"x-gzip" => Ok(true),
        _ => Err(Problem::new(
            ProblemCause::UnsupportedEncoding,
            "Content-Encoding must be gzip, or be left out.",
        )),
    }
}

/// The length that the request declares, or 0.
pub(super) fn declared_length(body: &Body, max_bytes: usize) -> Result<usize, Problem> {
    let length =
        usize::try_from(body.size_hint().lower()).ok().filter(|length| *length <= max_bytes);
    length.ok_or_else(|| Problem::body_too_large(max_bytes))
}

pub(super) async fn receive(
    body: Body,
    declared: usize,
    room: &mut Room,
    settings: &Settings,
) -> Result<Vec<u8>, Problem> {
    let patience = settings.timeouts.body;
    let received = tokio::time::timeout(
        patience,
        collect(body, declared, room, settings.limits.max_body_bytes),
    );
    received.await.map_err(|_| {
        let detail = format!(
            "The body did not arrive within {patience:?}. Send it gzipped, or raise the limit \
             with --body-timeout or TF2CFN_BODY_TIMEOUT."
        );
        Problem::new(ProblemCause::BodyTimeout, detail)
    })?
}

async fn collect(
    mut body: Body,
    declared: usize,
    room: &mut Room,
    max_bytes: usize,
) -> Result<Vec<u8>, Problem> {
    room.grow(declared)?;
    let too_large = || Problem::body_too_large(max_bytes);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(declared).map_err(|_| too_large())?;
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| {
            Problem::new(
                ProblemCause::IncompleteBody,
                "The body ended early, or its chunks are malformed. Send it again.",
            )
        })?;
        let Ok(chunk) = frame.into_data() else { continue };
        let length = bytes.len() + chunk.len();
        if length > max_bytes {
            return Err(too_large());
        }
        if length > declared {
            room.grow(chunk.len())?;
        }
        if length > bytes.capacity().max(DOUBLING_BYTES) {
            // Untouched pages cost nothing, whereas each doubling would hold the body twice.
            bytes.try_reserve_exact(max_bytes - bytes.len()).map_err(|_| too_large())?;
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
