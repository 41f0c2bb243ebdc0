//! Logs and metrics. Nothing that a client wrote reaches either, but a well-formed request ID.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tf2cfn::Report;
use tower_http::request_id::{MakeRequestId, MakeRequestUuid, RequestId};
use tracing::{Instrument, Level};

use super::Settings;
use super::admission::Occupancy;
use super::problem::Code;
use super::settings::LogFormat;

pub(super) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// The status that nginx made customary for a client that left before its answer.
const CLIENT_LEFT: u16 = 499;
const METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
const PROBES: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
const SECONDS: [f64; 13] =
    [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0];

pub(super) fn start_log(settings: &Settings) {
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(settings.log_level)
        .with_target(false);
    match settings.log_format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    // A panic's message can quote the text that it failed on, so only the place is logged.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(tracing::field::display), "panic");
    }));
}

pub(super) fn start_metrics() -> io::Result<PrometheusHandle> {
    let builder = PrometheusBuilder::new().set_buckets(&SECONDS);
    let handle = builder.and_then(PrometheusBuilder::install_recorder).map_err(io::Error::other)?;
    describe_counter!("tf2cfn_requests_total", "Requests, by method, route and status.");
    describe_counter!("tf2cfn_refusals_total", "Refused requests, by the problem's code.");
    describe_counter!(
        "tf2cfn_resources_total",
        "Resources of converted plans, by outcome and reason."
    );
    describe_histogram!(
        "tf2cfn_request_duration_seconds",
        "From a request's headers to its answer's."
    );
    describe_histogram!("tf2cfn_queue_wait_seconds", "The wait for a worker and for memory.");
    describe_gauge!("tf2cfn_conversions_running", "Conversions that have a worker.");
    describe_gauge!("tf2cfn_conversions_queued", "Conversions that wait for a worker.");
    describe_gauge!("tf2cfn_bytes_in_flight", "Bytes of the bodies that are held.");
    describe_gauge!(
        "tf2cfn_memory_reserved_bytes",
        "Memory set aside for conversions and answers."
    );
    Ok(handle)
}

/// Gives a request its ID, its log line and its metrics.
pub(super) async fn record(request: Request, next: Next) -> Response {
    let offered = request.headers().get(REQUEST_ID).filter(|id| is_plain(id)).cloned();
    let id = offered
        .or_else(|| MakeRequestUuid.make_request_id(&request).map(RequestId::into_header_value));
    let mut line = LogLine {
        id: id.as_ref().and_then(|id| id.to_str().ok()).unwrap_or_default().to_owned(),
        method: METHODS.into_iter().find(|method| request.method() == *method).unwrap_or("other"),
        route: request
            .extensions()
            .get::<MatchedPath>()
            .map_or("other", MatchedPath::as_str)
            .to_owned(),
        started: Instant::now(),
        status: CLIENT_LEFT,
        code: None,
        counts: None,
    };
    let span = tracing::error_span!("request", request_id = line.id);
    let mut response = next.run(request).instrument(span).await;
    line.status = response.status().as_u16();
    line.code = response.extensions().get::<Code>().map(|code| code.0);
    line.counts = response.extensions().get().copied();
    response.headers_mut().extend(id.map(|id| (REQUEST_ID, id)));
    response
}

fn is_plain(id: &HeaderValue) -> bool {
    (1..=128).contains(&id.len())
        && id.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:=".contains(byte))
}

/// Written when dropped, so that an abandoned request has its line too.
struct LogLine {
    id: String,
    method: &'static str,
    route: String,
    started: Instant,
    status: u16,
    code: Option<&'static str>,
    counts: Option<Counts>,
}

impl Drop for LogLine {
    fn drop(&mut self) {
        let Self { id, method, route, status, code, counts, .. } = &*self;
        let elapsed = self.started.elapsed();
        counter!("tf2cfn_requests_total", "method" => *method, "route" => route.clone(), "status" => status.to_string())
            .increment(1);
        histogram!("tf2cfn_request_duration_seconds", "route" => route.clone()).record(elapsed);
        if let Some(code) = code {
            counter!("tf2cfn_refusals_total", "code" => *code).increment(1);
        }
        // An event's level must be a constant.
        macro_rules! log {
            ($level:expr) => {
                tracing::event!(
                    $level,
                    request_id = id,
                    method,
                    route,
                    status,
                    code,
                    duration_ms = u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX),
                    resources = counts.map(|counts| counts.total),
                    skipped = counts.map(|counts| counts.skipped),
                    "request"
                )
            };
        }
        if *status == 500 {
            log!(Level::ERROR);
        } else if PROBES.contains(&route.as_str()) {
            log!(Level::DEBUG);
        } else {
            log!(Level::INFO);
        }
    }
}

/// The size of a conversion, left on its response for the log line.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    total: usize,
    skipped: usize,
}

impl Counts {
    pub(super) fn of(report: &Report) -> Self {
        Self { total: report.total, skipped: report.skipped.len() }
    }
}

pub(super) fn converted(report: &Report) {
    let mut counts = BTreeMap::from([
        (("mapped", "none"), report.mapped.len()),
        (("folded", "none"), report.folded.len()),
    ]);
    for entry in &report.skipped {
        *counts.entry(("skipped", entry.reason.as_str())).or_default() += 1;
    }
    for ((outcome, reason), count) in counts {
        counter!("tf2cfn_resources_total", "outcome" => outcome, "reason" => reason)
            .increment(count as u64);
    }
}

pub(super) fn waited(time: Duration) {
    histogram!("tf2cfn_queue_wait_seconds").record(time);
}

#[expect(clippy::cast_precision_loss, reason = "the counts are far below 2^52")]
pub(super) fn in_use(usage: &Occupancy) {
    gauge!("tf2cfn_conversions_running").set(usage.running as f64);
    gauge!("tf2cfn_conversions_queued").set(usage.queued as f64);
    gauge!("tf2cfn_bytes_in_flight").set(usage.bytes as f64);
    gauge!("tf2cfn_memory_reserved_bytes").set(usage.memory as f64);
}
