//! Past each limit there is a problem that names its setting, and the service lives on.

use std::io::Write;

use serde_json::json;

use crate::harness::{Answer, FORM, GZIP, Server, binary, form, gzip, plan, plan_of, sample, zip};

#[test]
fn the_body_limit_holds_however_the_body_comes() {
    let server = Server::start(&["--max-body-bytes", "64KiB"]);
    let padded = |size: usize| [plan(), vec![b' '; size - plan().len()]].concat();
    let (fits, over) = (padded(64 << 10), padded((64 << 10) + 1));
    assert_eq!(server.convert("", &[], &fits).status, 200);
    assert_eq!(server.convert("", &[GZIP], &gzip(&fits)).status, 200);

    let mut chunked = server.begin("POST /v1/convert", &[], None);
    chunked.write_all(&[b"10001\r\n", &over[..]].concat()).unwrap();
    for answer in [
        Answer::read(server.begin("POST /v1/convert", &[], Some(over.len()))),
        Answer::read(chunked),
        server.convert("", &[GZIP], &gzip(&over)),
        // A client that reads only when it has sent everything still gets the answer.
        server.convert("", &[], &padded(32 << 20)),
    ] {
        assert!(answer.refused(413, "body_too_large").contains("TF2CFN_MAX_BODY_BYTES"));
    }
}

#[test]
fn a_large_gzip_body_is_measured_and_then_read_whole() {
    let server = Server::start(&["--max-body-bytes", "18MiB"]);
    let padded = |mebibytes| [gzip(&vec![b' '; 1 << 20]).repeat(mebibytes), gzip(&plan())].concat();
    assert_eq!(server.convert("", &[GZIP], &padded(17)).json()["report"]["total"], 1);
    server.convert("", &[GZIP], &padded(1024)).refused(413, "body_too_large");
}

#[test]
fn deep_json_is_refused() {
    let server = Server::spawn(
        binary()
            .arg("serve")
            .envs([("TF2CFN_LISTEN", "127.0.0.1:0"), ("TF2CFN_MAX_JSON_DEPTH", "20")]),
    );
    for depth in [30, 200_000] {
        let plan =
            String::from_utf8(plan_of(&[("aws_sns_topic", json!({"name": "HERE"}))])).unwrap();
        let plan = plan.replace("\"HERE\"", &("[".repeat(depth) + &"]".repeat(depth)));
        let detail = server.convert("", &[], plan.as_bytes()).refused(422, "nesting_too_deep");
        assert!(detail.contains("max-json-depth"));
    }
}

#[test]
fn the_archive_limits_hold() {
    let tfplan = zip(&[
        ("tfplan", b""),
        ("tfconfig/modules.json", b"[]"),
        ("tfconfig/m-/main.tf", &[b' '; 4096]),
    ]);
    let body = form(&[("plan", &plan()), ("tfplan", &tfplan)]);
    for (setting, value) in [("max-archive-entries", "2"), ("max-archive-bytes", "1KiB")] {
        let answer = Server::start(&[&format!("--{setting}"), value]).convert("", &[FORM], &body);
        assert!(answer.refused(413, "archive_too_large").contains(setting));
    }
}

#[test]
fn the_limits_on_source_reach_the_conversion() {
    let body = form(&[("plan", &sample("plan.json")), ("tfplan", &sample("plan.tfplan"))]);
    for setting in ["max-hcl-depth", "max-eval-steps", "max-eval-depth", "max-eval-bytes"] {
        let answer = Server::start(&[&format!("--{setting}"), "1"]).convert("", &[FORM], &body);
        assert!(answer.status < 500 && answer.text().contains(setting), "{setting}");
    }
}

#[test]
fn a_slow_client_is_cut_off() {
    let server = Server::start(&["--header-timeout", "2s", "--body-timeout", "100ms"]);
    let mut half_a_head = server.connect();
    half_a_head.write_all(b"POST /v1/convert HTTP/1.1\r\nHost: loc").unwrap();
    let no_body = server.begin("POST /v1/convert", &[], Some(10));
    assert!(Answer::read(no_body).refused(408, "body_timeout").contains("--body-timeout"));
    assert!(Answer::read(half_a_head).refused(408, "header_timeout").contains("--header-timeout"));
}

#[test]
fn a_slow_conversion_is_cut_off_and_frees_its_worker() {
    let server = Server::start(&["--conversion-timeout", "1ms"]);
    let slow = gzip(&vec![b' '; 1 << 20]).repeat(200);
    let detail = server.convert("", &[GZIP], &slow).refused(422, "conversion_timeout");
    assert!(detail.contains("--conversion-timeout"));
    server.await_metric("tf2cfn_conversions_running 0");
    server.await_metric("tf2cfn_bytes_in_flight 0");
}
