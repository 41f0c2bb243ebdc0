//! `POST /v1/convert`.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use tf2cfn::{Cancel, ErrorCode, Limits, Options, Output};
use tokio::runtime::Handle;

use super::admission::Share;
use super::in_flight::Room;
use super::turn::Turn;
use super::{Problem, Service, body, gzip, observe, openapi, options, parts};

/// Convert a plan
///
/// The body is the saved plan, or the output of `terraform show -json plan.tfplan`, under any content
/// type but multipart. The saved plan gives more, since it holds the source. Or the body is a form
/// that holds other files too. `Content-Encoding: gzip` works for both.
#[utoipa::path(
    post,
    path = "/v1/convert",
    tag = "conversion",
    params(openapi::Query),
    request_body(content(
        (openapi::FormSchema = "multipart/form-data"),
        (openapi::PlanSchema = "application/json", example = openapi::example_plan),
    )),
    responses(openapi::Converted),
    security((), ("bearer" = [])),
)]
pub(super) async fn convert(
    State(service): State<Arc<Service>>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let settings = &service.settings;
    let options = options::from_query(query.as_deref().unwrap_or_default())?;
    let is_gzipped = body::is_gzipped(&headers)?;
    let boundary = parts::boundary(&headers)?;
    let max_bytes = settings.limits.max_body_bytes;
    body::check_length(&body, max_bytes)?;

    let mut room = service.admission.admit()?;
    let body = body::receive(body, &mut room, settings).await?;
    let mut turn = Turn::take(&service).await?;
    let mut job = Job { body, boundary, options, room };
    if is_gzipped {
        job = turn.run(move |_, is_abandoned| job.inflated(max_bytes, is_abandoned)).await?;
    }

    // Most conversions need far less than the limit. One that outgrows its first share starts again
    // with all that it may have, so that none waits for memory while it holds some.
    let limits = Limits::from(&settings.limits);
    let (job, mut first) = (Arc::new(job), limits.clone());
    first.max_memory_bytes = limits.max_memory_bytes.min(first_share(job.body.len()));
    let may_grow = first != limits;
    match attempt(&mut turn, &job, first).await {
        Err(problem) if may_grow && problem.code == ErrorCode::MemoryExceeded.as_str() => {
            attempt(&mut turn, &job, limits).await
        }
        outcome => outcome,
    }
}

fn first_share(body_bytes: usize) -> usize {
    body_bytes.saturating_mul(6).saturating_add(64 << 20)
}

async fn attempt(turn: &mut Turn<'_>, job: &Arc<Job>, limits: Limits) -> Result<Response, Problem> {
    let share = turn.share(limits.max_memory_bytes).await?;
    let job = Arc::clone(job);
    turn.run(move |cancel, _| job.answer(&limits, share, cancel)).await
}

/// A request that has arrived whole.
struct Job {
    body: Vec<u8>,
    boundary: Option<String>,
    options: Options,
    room: Room,
}

impl Job {
    fn inflated(
        mut self,
        max_bytes: usize,
        is_abandoned: &dyn Fn() -> bool,
    ) -> Result<Self, Problem> {
        let make_room = |size| Handle::current().block_on(self.room.grow(size));
        self.body = gzip::inflate(&self.body, max_bytes, is_abandoned, make_room)?;
        Ok(self)
    }

    fn answer(&self, limits: &Limits, share: Share, cancel: &Cancel) -> Result<Response, Problem> {
        let input = parts::input(&self.body, self.boundary.as_deref())?;
        let conversion = match tf2cfn::convert(&input, &self.options, limits, cancel) {
            Ok(conversion) => conversion,
            Err(error) => {
                let Some(report) = &error.report else { return Err(error.into()) };
                observe::converted(report);
                return Ok(Problem::from(error).respond(|json| share.hold(json)));
            }
        };
        observe::converted(&conversion.report);

        let answer = share.hold(conversion.body);
        let mut response = ([(CONTENT_TYPE, conversion.content_type)], answer).into_response();
        response.extensions_mut().insert(observe::Counts::of(&conversion.report));
        if self.options.output == Output::Bundle {
            let attachment = HeaderValue::from_static("attachment; filename=\"bundle.zip\"");
            response.headers_mut().insert(CONTENT_DISPOSITION, attachment);
        }
        Ok(response)
    }
}
