//! Receives a request's body, within its limits, and only while it keeps coming.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_ENCODING;
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::in_flight::Room;
use super::{Problem, ProblemCause, Settings};

/// A body grows by doubling up to this size, so that a length that is only declared costs nothing.
const DOUBLING_BYTES: usize = 4 << 20;
/// Less than this within `--stall-timeout` is no progress.
const STEP_BYTES: usize = 1024;
/// An upload that grows by under a tenth in this time gives way, if another needs its room.
const LAG: Duration = Duration::from_secs(1);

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

/// Refuses a body whose declared length is past the limit.
pub(super) fn check_length(body: &Body, max_bytes: usize) -> Result<(), Problem> {
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(Problem::body_too_large(max_bytes));
    }
    Ok(())
}

pub(super) async fn receive(
    body: Body,
    room: &mut Room,
    settings: &Settings,
) -> Result<Vec<u8>, Problem> {
    let patience = settings.timeouts.body;
    timeout(patience, collect(body, room, settings)).await.map_err(|_| {
        let detail = format!(
            "The body did not arrive within {patience:?}. Send it gzipped, or raise the limit \
             with --body-timeout or TF2CFN_BODY_TIMEOUT."
        );
        Problem::new(ProblemCause::BodyTimeout, detail)
    })?
}

async fn collect(mut body: Body, room: &mut Room, settings: &Settings) -> Result<Vec<u8>, Problem> {
    let max_bytes = settings.limits.max_body_bytes;
    let (mut bytes, mut progress) = (Vec::new(), Progress::new(settings.timeouts.stall));
    loop {
        if Instant::now() >= progress.next_look {
            progress.look(bytes.len(), room)?;
        }
        let Ok(frame) = timeout_at(progress.next_look, body.frame()).await else { continue };
        let Some(frame) = frame else { return Ok(bytes) };
        let frame = frame.map_err(|_| {
            let detail = "The body ended early, or its chunks are malformed. Send it again.";
            Problem::new(ProblemCause::IncompleteBody, detail)
        })?;
        let Ok(chunk) = frame.into_data() else { continue };
        let length = bytes.len() + chunk.len();
        if length > max_bytes {
            return Err(Problem::body_too_large(max_bytes));
        }
        let asked = Instant::now();
        room.grow(chunk.len()).await?;
        progress.excuse(asked.elapsed());
        if length > bytes.capacity().max(DOUBLING_BYTES) {
            // Untouched pages cost nothing, whereas each doubling would hold the body twice.
            let declared = body.size_hint().exact().and_then(|rest| usize::try_from(rest).ok());
            let rest = declared.unwrap_or(max_bytes - length);
            let reserved = bytes.try_reserve_exact(chunk.len() + rest);
            reserved.map_err(|_| Problem::body_too_large(max_bytes))?;
        }
        bytes.extend_from_slice(&chunk);
    }
}

/// Holds an upload to its pace.
struct Progress {
    patience: Duration,
    next_look: Instant,
    length_at_look: usize,
    last_step: Instant,
    length_at_step: usize,
}

impl Progress {
    fn new(patience: Duration) -> Self {
        let now = Instant::now();
        Self {
            patience,
            next_look: now + LAG.min(patience),
            length_at_look: 0,
            last_step: now,
            length_at_step: 0,
        }
    }

    fn look(&mut self, length: usize, room: &Room) -> Result<(), Problem> {
        let (now, patience) = (Instant::now(), self.patience);
        if length - self.length_at_step >= STEP_BYTES {
            (self.last_step, self.length_at_step) = (now, length);
        } else if now >= self.last_step + patience {
            let detail = format!(
                "The body stalled: less than {STEP_BYTES} bytes arrived in {patience:?}. Send it \
                 again, or raise the limit with --stall-timeout or TF2CFN_STALL_TIMEOUT."
            );
            return Err(Problem::new(ProblemCause::BodyTimeout, detail));
        }
        if 10 * (length - self.length_at_look) < length {
            room.give_way()?;
        }
        (self.next_look, self.length_at_look) = (now + LAG.min(patience), length);
        Ok(())
    }

    /// Leaves out time in which the service, and not the client, was slow.
    fn excuse(&mut self, waited: Duration) {
        self.next_look += waited;
        self.last_step += waited;
    }
}
