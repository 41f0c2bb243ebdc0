//! The process: listening, each connection's deadlines, and shutting down.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service as _, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use super::admission::Admission;
use super::auth::Tokens;
use super::settings::Timeouts;
use super::{Problem, ProblemCause, Service, Settings, observe, problem, routes};

/// How long a closing connection may stay silent before it is dropped.
const LINGER: Duration = Duration::from_secs(1);
const UPKEEP: Duration = Duration::from_secs(5);
const MAX_BUFFER_BYTES: usize = 128 << 10;

/// Serves until SIGTERM or Ctrl-C, then finishes what is in flight.
pub(crate) fn serve(settings: Settings) -> io::Result<()> {
    observe::start_log(&settings);
    let service = Arc::new(Service {
        admission: Admission::new(&settings.load),
        tokens: Tokens::load(&settings)?,
        metrics: observe::start_metrics()?,
        stopping: AtomicBool::new(false),
        settings,
    });
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let outcome = runtime.block_on(run(service));
    runtime.shutdown_background();
    outcome
}

async fn run(service: Arc<Service>) -> io::Result<()> {
    let Settings { listen, timeouts, load, .. } = service.settings;
    let router = routes::router(&service)?;
    let stop = stop_signal()?;
    let listener = TcpListener::bind(listen)
        .await
        .map_err(|error| io::Error::other(format!("cannot listen on {listen}: {error}")))?;
    if !listen.ip().is_loopback() && !service.tokens.are_required() {
        tracing::warn!(
            "listening beyond loopback with no token, so anyone who reaches this port can use the \
             service; set TF2CFN_TOKENS or TF2CFN_TOKENS_FILE"
        );
    }
    tracing::info!(
        "tf2cfn {} listening on http://{}",
        env!("CARGO_PKG_VERSION"),
        listener.local_addr()?
    );

    let metrics = service.metrics.clone();
    tokio::spawn(async move {
        // Samples pile up until this runs, if nothing scrapes them.
        loop {
            sleep(UPKEEP).await;
            metrics.run_upkeep();
        }
    });
    let (close, closing) = watch::channel(false);
    let accepting = tokio::spawn(accept(listener, router, timeouts, load.max_connections, closing));

    stop.await;
    service.stopping.store(true, Ordering::Relaxed);
    tracing::info!("shutting down");
    sleep(timeouts.shutdown_delay).await;
    let finish = async {
        // The listener stays open meanwhile, so that probes and latecomers get an answer.
        service.admission.drain().await;
        accepting.abort();
        close.send_replace(true);
        close.closed().await;
    };
    if timeout(timeouts.shutdown, finish).await.is_err() {
        return Err(io::Error::other("requests were still in flight after --shutdown-timeout"));
    }
    tracing::info!("stopped");
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

async fn accept(
    listener: TcpListener,
    router: Router,
    timeouts: Timeouts,
    max_connections: u16,
    closing: watch::Receiver<bool>,
) {
    let slots = Arc::new(Semaphore::new(max_connections.into()));
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let connection = converse(stream, router.clone(), timeouts, closing.clone());
                tokio::spawn(async move {
                    connection.await;
                    drop(slot);
                });
            }
            Err(error) => {
                // Running out of file descriptors passes, and trying again at once would spin.
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse(
    stream: TcpStream,
    router: Router,
    timeouts: Timeouts,
    mut closing: watch::Receiver<bool>,
) {
    stream.set_nodelay(true).ok();
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(timeouts.stall));
    let stream = Box::pin(stream);
    let (handling, is_handling) = watch::channel(false);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |request| {
        handling.send_replace(true);
        let (response, handling) = (router.call(request), handling.clone());
        Box::pin(async move {
            let response = response.await;
            handling.send_replace(false);
            response
        })
    });
    let mut connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(timeouts.header)
        .max_buf_size(MAX_BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service);

    let mut stalled = std::pin::pin!(client_stalls(is_handling, timeouts.body + timeouts.header));
    let outcome = loop {
        tokio::select! {
            biased;
            outcome = &mut connection => break outcome,
            () = &mut stalled => return,
            Ok(()) = closing.changed() => std::pin::Pin::new(&mut connection).graceful_shutdown(),
        }
    };
    let parts = connection.into_parts();
    let mut stream = parts.io.into_inner();
    let is_mid_request = !parts.read_buf.is_empty();
    let farewell = async {
        if is_mid_request && outcome.is_err_and(|error| error.is_timeout()) {
            stream.write_all(&header_timeout(timeouts.header)).await?;
        }
        linger(stream.as_mut().get_pin_mut().get_mut()).await
    };
    timeout(timeouts.body, farewell).await.ok();
}

/// Ends when a client has neither taken its answer nor asked again in time.
async fn client_stalls(mut is_handling: watch::Receiver<bool>, patience: Duration) {
    loop {
        match timeout(patience, is_handling.changed()).await {
            Ok(Ok(())) => {}
            Err(_) if *is_handling.borrow() => {}
            _ => return,
        }
    }
}

/// Throws away what the client is still sending. Closing on unread data resets the connection, and
/// the client would then lose the refusal that it was sent.
async fn linger(stream: &mut TcpStream) -> io::Result<()> {
    stream.shutdown().await?;
    let mut ignored = vec![0; 32 << 10];
    while timeout(LINGER, stream.read(&mut ignored)).await?? > 0 {}
    Ok(())
}

/// Written out here, because there is no request for the router to answer.
fn header_timeout(patience: Duration) -> Vec<u8> {
    let detail = format!(
        "The headers did not arrive within {patience:?}. Send them sooner, or raise the limit \
         with --header-timeout or TF2CFN_HEADER_TIMEOUT."
    );
    let body = Problem::new(ProblemCause::HeaderTimeout, detail).to_json();
    let head = format!(
        "HTTP/1.1 408 Request Timeout\r\ncontent-type: {}\r\ncontent-length: {}\r\nconnection: \
         close\r\n\r\n",
        problem::MEDIA_TYPE,
        body.len()
    );
    [head.into_bytes(), body].concat()
}
