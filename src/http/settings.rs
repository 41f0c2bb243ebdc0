//! The settings. Each is a flag and a `TF2CFN_*` variable.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use clap::{Args, ValueEnum};
use tf2cfn::Limits;
use tracing::level_filters::LevelFilter;

#[derive(Args)]
pub(crate) struct Settings {
    /// The address to listen on. Port 0 takes a free one, and the log says which
    #[arg(long, env = "TF2CFN_LISTEN", default_value = "127.0.0.1:8080",
          value_name = "ADDRESS", value_parser = parse_listen)]
    pub(super) listen: SocketAddr,
    /// Bearer tokens for /v1, separated by commas. Prefer the variable or a file: others can see
    /// flags
    #[arg(long, env = "TF2CFN_TOKENS", hide_env_values = true)]
    pub(super) tokens: Option<String>,
    /// A file of bearer tokens, one a line
    #[arg(long, env = "TF2CFN_TOKENS_FILE", value_name = "FILE")]
    pub(super) tokens_file: Option<PathBuf>,
    /// Origins whose pages may call the service, separated by commas
    #[arg(long, env = "TF2CFN_CORS_ORIGINS",
          value_name = "ORIGINS", value_delimiter = ',', value_parser = parse_origin)]
    pub(super) cors_origins: Vec<HeaderValue>,
    /// The form of the log, which goes to standard error
    #[arg(long, env = "TF2CFN_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    pub(super) log_format: LogFormat,
    /// One of off, error, warn, info, debug and trace. Probes and scrapes are logged at debug
    #[arg(long, env = "TF2CFN_LOG_LEVEL", default_value = "info", value_name = "LEVEL")]
    pub(super) log_level: LevelFilter,
    #[command(flatten)]
    pub(super) load: LoadFlags,
    #[command(flatten)]
    pub(super) timeouts: Timeouts,
    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Load")]
pub(super) struct LoadFlags {
    /// Conversions that run at once [default: the number of cores]
    #[arg(long, env = "TF2CFN_WORKERS", value_name = "N")]
    pub(super) workers: Option<NonZeroUsize>,
    /// Further conversions that have arrived and may wait
    #[arg(long, env = "TF2CFN_MAX_QUEUE", default_value = "64", value_name = "N")]
    pub(super) max_queue: u16,
    /// The bodies held at once. One request alone may pass it
    #[arg(long, env = "TF2CFN_MAX_BYTES_IN_FLIGHT", default_value = "256MiB",
          value_name = "SIZE", value_parser = parse_size)]
    pub(super) max_bytes_in_flight: usize,
    /// The memory that running conversions and untaken answers share. One alone may pass it
    #[arg(long, env = "TF2CFN_MAX_TOTAL_MEMORY", default_value = "1GiB",
          value_name = "SIZE", value_parser = parse_size)]
    pub(super) max_total_memory: usize,
    /// Open connections. Further ones wait to be accepted
    #[arg(long, env = "TF2CFN_MAX_CONNECTIONS", default_value = "1000",
          value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub(super) max_connections: u16,
}

#[derive(Args, Clone, Copy)]
#[command(next_help_heading = "Time")]
pub(super) struct Timeouts {
    /// To send a request's headers. An idle connection is closed after as long
    #[arg(long = "header-timeout", env = "TF2CFN_HEADER_TIMEOUT", default_value = "10s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) header: Duration,
    /// To send the body, and again to take the answer
    #[arg(long = "body-timeout", env = "TF2CFN_BODY_TIMEOUT", default_value = "60s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) body: Duration,
    /// To send the next KiB of the body, or to take more of the answer
    #[arg(long = "stall-timeout", env = "TF2CFN_STALL_TIMEOUT", default_value = "10s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) stall: Duration,
    /// To wait for a worker and for memory
    #[arg(long = "queue-timeout", env = "TF2CFN_QUEUE_TIMEOUT", default_value = "20s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) queue: Duration,
    /// For one conversion
    #[arg(long = "conversion-timeout", env = "TF2CFN_CONVERSION_TIMEOUT", default_value = "30s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) conversion: Duration,
    /// To go on taking work after SIGTERM, while a load balancer notices that /readyz fails
    #[arg(long, env = "TF2CFN_SHUTDOWN_DELAY", default_value = "0s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) shutdown_delay: Duration,
    /// To finish what is in flight after that
    #[arg(long = "shutdown-timeout", env = "TF2CFN_SHUTDOWN_TIMEOUT", default_value = "110s",
          value_name = "TIME", value_parser = parse_time)]
    pub(super) shutdown: Duration,
}

/// The bounds on one conversion, which `convert` has too.
#[derive(Args)]
#[command(next_help_heading = "Limits", about = None, long_about = None)]
#[expect(clippy::struct_field_names, reason = "the fields name the flags")]
pub(crate) struct LimitFlags {
    /// The input, after decompression
    #[arg(long, env = "TF2CFN_MAX_BODY_BYTES", default_value = "256MiB",
          value_name = "SIZE", value_parser = parse_size)]
    pub(crate) max_body_bytes: usize,
    /// Nesting of JSON, and of any value
    #[arg(long, env = "TF2CFN_MAX_JSON_DEPTH", default_value_t = Limits::default().max_json_depth,
          value_name = "N")]
    max_json_depth: usize,
    /// Nesting of HCL expressions and blocks
    #[arg(long, env = "TF2CFN_MAX_HCL_DEPTH", default_value_t = Limits::default().max_hcl_depth,
          value_name = "N")]
    max_hcl_depth: usize,
    /// Entries in one archive
    #[arg(long, env = "TF2CFN_MAX_ARCHIVE_ENTRIES",
          default_value_t = Limits::default().max_archive_entries, value_name = "N")]
    max_archive_entries: usize,
    /// Bytes read from one archive, after decompression
    #[arg(long, env = "TF2CFN_MAX_ARCHIVE_BYTES",
          default_value_t = Limits::default().max_archive_bytes, value_name = "SIZE",
          value_parser = parse_size)]
    max_archive_bytes: usize,
    /// The size of one value when written out
    #[arg(long, env = "TF2CFN_MAX_VALUE_BYTES", default_value_t = Limits::default().max_value_bytes,
          value_name = "SIZE", value_parser = parse_size)]
    max_value_bytes: usize,
    /// Expressions evaluated
    #[arg(long, env = "TF2CFN_MAX_EVAL_STEPS", default_value_t = Limits::default().max_eval_steps,
          value_name = "N")]
    max_eval_steps: usize,
    /// Expressions being evaluated at once, each waiting for the next
    #[arg(long, env = "TF2CFN_MAX_EVAL_DEPTH", default_value_t = Limits::default().max_eval_depth,
          value_name = "N")]
    max_eval_depth: usize,
    /// Memory taken by the values that evaluation makes
    #[arg(long, env = "TF2CFN_MAX_EVAL_BYTES", default_value_t = Limits::default().max_eval_bytes,
          value_name = "SIZE", value_parser = parse_size)]
    max_eval_bytes: usize,
    /// Memory taken by the whole conversion, beyond its input
    #[arg(long, env = "TF2CFN_MAX_MEMORY_BYTES",
          default_value_t = Limits::default().max_memory_bytes, value_name = "SIZE",
          value_parser = parse_size)]
    max_memory_bytes: usize,
}

impl From<&LimitFlags> for Limits {
    fn from(flags: &LimitFlags) -> Self {
        let mut limits = Self::default();
        limits.max_json_depth = flags.max_json_depth;
        limits.max_hcl_depth = flags.max_hcl_depth;
        limits.max_archive_entries = flags.max_archive_entries;
        limits.max_archive_bytes = flags.max_archive_bytes;
        limits.max_value_bytes = flags.max_value_bytes;
        limits.max_eval_steps = flags.max_eval_steps;
        limits.max_eval_depth = flags.max_eval_depth;
        limits.max_eval_bytes = flags.max_eval_bytes;
        limits.max_memory_bytes = flags.max_memory_bytes;
        limits
    }
}

pub(crate) fn parse_listen(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    first.ok_or("expected a host and a port, such as 127.0.0.1:8080")
}

fn parse_origin(text: &str) -> Result<HeaderValue, &'static str> {
    // A browser sends an origin in lower case and with no path, and only that spelling would match.
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    let is_bare = |uri: Uri| uri.scheme().is_some() && uri.path() == "/" && uri.query().is_none();
    let expected = "expected an origin such as https://dashboard.example.com, \
                    with no path and no wildcard";
    if origin.contains('*') || !origin.parse().is_ok_and(is_bare) {
        return Err(expected);
    }
    HeaderValue::from_str(&origin).map_err(|_| expected)
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    scaled(text, &[("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)])
        .and_then(|bytes| usize::try_from(bytes).ok())
        .ok_or("expected a number of bytes, or a size such as 512KiB, 64MiB or 1GiB")
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    const DAY: u64 = 24 * 60 * 60 * 1000;
    scaled(text, &[("", 1000), ("ms", 1), ("s", 1000), ("m", 60_000)])
        .filter(|milliseconds| *milliseconds <= DAY)
        .map(Duration::from_millis)
        .ok_or("expected a time of at most a day, such as 500ms, 30s or 2m")
}

fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    units.iter().find_map(|(unit, factor)| {
        text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(*factor)
    })
}
