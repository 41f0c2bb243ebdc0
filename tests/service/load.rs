//! Admission and shutdown. An upload that lacks its last byte stays open for as long as needed.

use std::io::Write;
use std::net::TcpStream;

use crate::harness::{Answer, GZIP, Server, gzip, plan, until};

fn start(flags: &[&str]) -> Server {
    Server::start(&[flags, &["--stall-timeout", "10m"]].concat())
}

fn stall(server: &Server) -> TcpStream {
    let mut stream = server.begin("POST /v1/convert", &[], Some(plan().len() + 1));
    stream.write_all(&plan()).unwrap();
    stream
}

fn stall_alone(server: &Server) -> TcpStream {
    let stream = stall(server);
    server.await_metric(&format!("tf2cfn_bytes_in_flight {}", plan().len()));
    stream
}

fn finish(mut stream: TcpStream) -> Answer {
    stream.write_all(b"\n").unwrap();
    Answer::read(stream)
}

/// Keeps the one worker busy. Empty members take long to inflate, and never reach the size limit.
fn occupy_worker(server: &Server) -> TcpStream {
    let slow = gzip(b"").repeat(5_000_000);
    let mut stream = server.begin("POST /v1/convert", &[GZIP], Some(slow.len()));
    stream.write_all(&slow).unwrap();
    server.await_metric("tf2cfn_conversions_running 1");
    stream
}

#[test]
fn stalled_uploads_hold_no_place_and_only_the_bytes_that_they_sent() {
    let server = start(&["--workers", "1", "--max-queue", "0"]);
    let _only_declared = server.begin("POST /v1/convert", &[], Some(256 << 20));
    let stalled: Vec<_> = (0..70).map(|_| stall(&server)).collect();
    server.await_metric(&format!("tf2cfn_bytes_in_flight {}", 70 * plan().len()));
    assert_eq!(server.convert("", &[], &plan()).status, 200);
    for stream in stalled {
        assert_eq!(finish(stream).status, 200);
    }
}

#[test]
fn an_upload_that_lags_gives_way_to_one_that_needs_its_room() {
    let server = start(&["--max-bytes-in-flight", "100"]);
    let lagging = stall_alone(&server);
    until("the room to be given up", || server.convert("", &[], &plan()).status == 200);
    let refused = Answer::read(lagging);
    assert!(refused.refused(503, "overloaded").contains("max-bytes-in-flight"));
    assert_eq!(refused.header("retry-after"), Some("1"));
}

#[test]
fn an_upload_that_only_trickles_is_cut_off() {
    let server = Server::start(&["--stall-timeout", "300ms", "--body-timeout", "10m"]);
    let mut trickling = server.begin("POST /v1/convert", &[], Some(1 << 20));
    until("the refusal", || {
        trickling.write_all(b" ").unwrap();
        server.get("/metrics").text().contains("body_timeout")
    });
    assert!(Answer::read(trickling).refused(408, "body_timeout").contains("--stall-timeout"));
}

#[test]
fn whole_requests_fill_the_queue_and_the_bytes_in_flight() {
    let flags = ["--workers", "1", "--conversion-timeout", "10m"];
    let server = start(&[&flags[..], &["--max-queue", "0"]].concat());
    let (arriving, _running) = (stall_alone(&server), occupy_worker(&server));
    let spared_its_body = Answer::read(server.begin("POST /v1/convert", &[], Some(50)));
    for refused in [spared_its_body, finish(arriving)] {
        assert!(refused.refused(503, "overloaded").contains("max-queue"));
    }
    assert_eq!(server.get("/healthz").status, 200);

    let server = start(&[&flags[..], &["--max-bytes-in-flight", "100"]].concat());
    let _running = occupy_worker(&server);
    let refused = server.convert("", &[], &plan());
    assert!(refused.refused(503, "overloaded").contains("max-bytes-in-flight"));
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
    let leaving = occupy_worker(&server);
    assert!(server.convert("", &[], &plan()).refused(503, "overloaded").contains("queue-timeout"));

    drop(leaving);
    server
        .await_metric(r#"tf2cfn_requests_total{method="POST",route="/v1/convert",status="499"} 1"#);
    server.await_metric("tf2cfn_bytes_in_flight 0");
    assert_eq!(server.convert("", &[], &plan()).status, 200);
}

#[test]
fn sigterm_finishes_what_is_in_flight() {
    let server = start(&["--header-timeout", "10m"]);
    let (held, _idle) = (stall_alone(&server), server.connect());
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
    let server = start(&["--shutdown-timeout", "50ms"]);
    let _held = stall_alone(&server);
    server.terminate();
    let (status, log) = server.ended();
    assert_eq!(status.code(), Some(1));
    assert!(log.contains("--shutdown-timeout"));
}
