//! Admission and shutdown. A request that has sent only its head holds a place for as long as
//! needed.

use std::io::Write;
use std::net::TcpStream;

use crate::harness::{Answer, GZIP, Server, gzip, plan, until};

fn hold_a_place(server: &Server) -> TcpStream {
    let stream = server.begin("POST /v1/convert", &[], Some(plan().len()));
    server.await_metric(&format!("tf2cfn_bytes_in_flight {}", plan().len()));
    stream
}

fn finish(mut stream: TcpStream) -> Answer {
    stream.write_all(&plan()).unwrap();
    Answer::read(stream)
}

#[test]
fn a_crowd_is_refused_before_its_bodies_are_sent() {
    for (flags, setting) in [
        (&["--workers", "1", "--max-queue", "0"][..], "max-queue"),
        (&["--max-bytes-in-flight", "100"], "max-bytes-in-flight"),
    ] {
        let server = Server::start(flags);
        let held = hold_a_place(&server);
        let refused = Answer::read(server.begin("POST /v1/convert", &[], Some(50)));
        assert!(refused.refused(503, "overloaded").contains(setting));
        assert_eq!(refused.header("retry-after"), Some("1"));
        assert_eq!(server.get("/healthz").status, 200);
        assert_eq!(finish(held).status, 200);
        assert_eq!(server.convert("", &[], &plan()).status, 200);
    }
}

#[test]
fn a_client_that_leaves_gives_up_its_worker() {
    let server = Server::start(&[
        "--workers",
        "1",
        "--queue-timeout",
        "50ms",
        "--conversion-timeout",
        "10m",
    ]);
    // Empty members take long to inflate, and never reach the size limit.
    let slow = gzip(b"").repeat(5_000_000);
    let mut leaving = server.begin("POST /v1/convert", &[GZIP], Some(slow.len()));
    leaving.write_all(&slow).unwrap();
    server.await_metric("tf2cfn_conversions_running 1");
    assert!(server.convert("", &[], &plan()).refused(503, "overloaded").contains("queue-timeout"));

    drop(leaving);
    server
        .await_metric(r#"tf2cfn_requests_total{method="POST",route="/v1/convert",status="499"} 1"#);
    server.await_metric("tf2cfn_bytes_in_flight 0");
    assert_eq!(server.convert("", &[], &plan()).status, 200);
}

#[test]
fn sigterm_finishes_what_is_in_flight() {
    let server = Server::start(&["--header-timeout", "10m"]);
    let (held, _idle) = (hold_a_place(&server), server.connect());
    server.terminate();
    until("/readyz to fail", || server.get("/readyz").status == 503);
    until("new work to be refused", || server.convert("", &[], &plan()).status == 503);
    server.convert("", &[], &plan()).refused(503, "shutting_down");
    assert_eq!(server.get("/healthz").status, 200);
    assert_eq!(finish(held).json()["report"]["total"], 1);
    assert_eq!(server.ended().0.code(), Some(0));
}

#[test]
fn work_is_still_taken_during_the_shutdown_delay() {
    let server = Server::start(&["--shutdown-delay", "10m"]);
    server.terminate();
    until("/readyz to fail", || server.get("/readyz").status == 503);
    assert_eq!(server.convert("", &[], &plan()).status, 200);
}

#[test]
fn a_shutdown_that_runs_out_of_time_fails() {
    let server = Server::start(&["--shutdown-timeout", "50ms"]);
    let _held = hold_a_place(&server);
    server.terminate();
    let (status, log) = server.ended();
    assert_eq!(status.code(), Some(1));
    assert!(log.contains("--shutdown-timeout"));
}
