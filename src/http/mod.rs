//! The HTTP service. It keeps no state, writes no file and opens no connection.
//!
//! A conversion passes `auth`, `admission`, `body`, `turn` and `parts` before `convert` calls the
//! library. Each of them refuses with a [`Problem`], and no refusal or log line quotes the body.

mod admission;
mod auth;
mod body;
mod convert;
mod form;
pub(crate) mod gzip;
mod in_flight;
mod observe;
mod openapi;
mod options;
mod page;
mod parts;
mod problem;
mod routes;
mod server;
mod settings;
mod turn;

pub(crate) use options::{OPTIONS, Takes};
pub(crate) use problem::{Problem, ProblemCause};
pub(crate) use routes::openapi_document;
pub(crate) use server::serve;
pub(crate) use settings::{LimitFlags, Settings, parse_listen};

/// What the requests of one process share.
struct Service {
    settings: Settings,
    admission: admission::Admission,
    tokens: auth::Tokens,
    metrics: metrics_exporter_prometheus::PrometheusHandle,
    /// Set by the signal to stop.
    stopping: std::sync::atomic::AtomicBool,
}

impl Service {
    fn is_stopping(&self) -> bool {
        self.stopping.load(std::sync::atomic::Ordering::Relaxed)
    }
}
