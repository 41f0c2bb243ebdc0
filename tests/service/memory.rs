//! A conversion's budget, as the binary's allocator counts it, and the memory that all share.

use serde_json::json;

use crate::harness::{Answer, FORM, Server, form, plan, plan_of, until, zip};

fn with_source(file: &str, text: &str) -> Vec<u8> {
    let modules = br#"[{"Key": "", "Dir": "."}]"#;
    let path = format!("tfconfig/m-/{file}");
    zip(&[("tfplan", b""), ("tfconfig/modules.json", modules), (&path, text.as_bytes())])
}

/// A plan of topics whose names have this many bytes.
fn topics(count: usize, name_bytes: usize) -> Vec<u8> {
    let change = |index: usize| {
        let after = json!({"name": format!("{index}{}", "x".repeat(name_bytes))});
        json!({"address": format!("aws_sns_topic.it[{index}]"), "mode": "managed",
               "change": {"actions": ["create"], "after": after}})
    };
    let changes: Vec<_> = (0..count).map(change).collect();
    json!({"format_version": "1.2", "resource_changes": changes}).to_string().into_bytes()
}

#[test]
fn each_part_that_outgrows_the_budget_is_refused_and_never_taken_for_broken() {
    let server = Server::start(&["--max-memory-bytes", "16MiB"]);
    let (plan, ones) = (plan(), "1,".repeat(1 << 20));
    let long_list = plan_of(&[("aws_sns_topic", json!({"name": vec![1; 1 << 20]}))]);
    let (hcl, json) = (format!("locals {{ a = [{ones}] }}"), format!(r#"{{"a": [{ones}1]}}"#));
    for (name, contents) in [
        ("plan", topics(20_000, 0)),
        ("plan", long_list),
        ("plan", vec![0xff; 4 << 20]),
        ("tfplan", with_source("main.tf", &hcl)),
        ("tfplan", with_source("main.tf.json", &json)),
        ("tfplan", with_source("main.tf", &" ".repeat(20 << 20))),
        ("sources", zip(&[("main.tf", hcl.as_bytes())])),
        ("overrides", json.clone().into_bytes()),
        ("previous", json.clone().into_bytes()),
        ("previous", format!("Resources: [{ones}]").into_bytes()),
    ] {
        let parts = [(name, &contents[..]), ("plan", &plan)];
        let body = form(if name == "plan" { &parts[..1] } else { &parts });
        let detail = server.convert("", &[FORM], &body).refused(422, "memory_exceeded");
        assert!(detail.contains("max-memory-bytes"), "{name}");
    }
    assert_eq!(server.convert("", &[], &plan).status, 200);
    server.await_metric("tf2cfn_memory_reserved_bytes 0");
}

#[test]
fn a_small_request_whose_answer_would_be_huge_is_refused() {
    let source = format!(
        "resource \"aws_sns_topic\" \"it\" {{\ncount = 200\ndisplay_name = \"{}\"\n}}\n",
        "x".repeat(100_000)
    );
    let plan = String::from_utf8(topics(200, 0)).unwrap();
    let plan = plan.replace(r#""after":"#, r#""after_unknown":{"display_name":true},"after":"#);
    let body = form(&[("plan", plan.as_bytes()), ("tfplan", &with_source("main.tf", &source))]);
    let convert = |limit| Server::start(&["--max-memory-bytes", limit]).convert("", &[FORM], &body);
    assert!(convert("128MiB").body.len() > 20_000_000);
    convert("16MiB").refused(422, "memory_exceeded");
}

#[test]
fn a_conversion_that_outgrows_its_first_share_gets_the_whole_budget() {
    let source = with_source("main.tf", &format!("#{}", " ".repeat(48 << 20)));
    let body = form(&[("plan", &plan()), ("tfplan", &source)]);
    let server = Server::start(&["--max-total-memory", "100MiB"]);
    assert_eq!(server.convert("", &[FORM], &body).json()["report"]["total"], 1);
}

#[test]
fn an_answer_keeps_its_memory_until_it_is_taken_or_its_client_stalls() {
    let large = topics(40, 800_000);
    let leave_unread = |server: &Server| {
        let mut stream = server.begin("POST /v1/convert?split=never", &[], Some(large.len()));
        std::io::Write::write_all(&mut stream, &large).unwrap();
        stream.peek(&mut [0]).unwrap();
        stream
    };
    let flags = ["--max-total-memory", "64MiB", "--queue-timeout", "50ms", "--body-timeout", "10m"];
    let server = Server::start(&[&flags[..], &["--stall-timeout", "10m"]].concat());
    let unread = leave_unread(&server);
    let detail = server.convert("", &[], &plan()).refused(503, "overloaded");
    assert!(detail.contains("max-total-memory"));
    assert_eq!(Answer::read(unread).status, 200);
    until("the memory to be free", || server.convert("", &[], &plan()).status == 200);

    let server = Server::start(&[&flags[..], &["--stall-timeout", "2s"]].concat());
    let _unread = leave_unread(&server);
    until("the memory to be free", || server.convert("", &[], &plan()).status == 200);
}
