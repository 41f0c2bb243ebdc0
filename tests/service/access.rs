//! Who may call, and what an operator gets to see.

use serde_json::{Value, json};

use crate::harness::{
    Answer, FORM, GZIP, Server, binary, folder, form, plan, plan_of, plan_that_fails_strict,
};

#[test]
fn any_listed_token_opens_v1_and_no_other() {
    let file = folder("tokens", &[("tokens", b"# rotated monthly\nthird\r\n\n")]).join("tokens");
    let mut command = binary();
    command.args(["serve", "--listen", "127.0.0.1:0", "--tokens-file"]).arg(file);
    let server = Server::spawn(command.env("TF2CFN_TOKENS", "first, second"));
    for value in ["Bearer first", "bearer second", "Bearer third"] {
        assert_eq!(server.convert("", &[("Authorization", value)], &plan()).status, 200);
    }
    for value in [
        "Bearer firs",
        "Bearer firstx",
        "Bearer ",
        "Basic first",
        "first",
        "Bearer # rotated monthly",
    ] {
        server.convert("", &[("Authorization", value)], &plan()).refused(401, "unauthorized");
    }
    let before_the_body = Answer::read(server.begin("POST /v1/convert", &[], Some(1000)));
    assert_eq!(
        (before_the_body.status, before_the_body.header("www-authenticate")),
        (401, Some("Bearer"))
    );
    assert_eq!(server.get("/v1/resource-types").status, 401);
    for path in ["/", "/healthz", "/readyz", "/metrics", "/openapi.json"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }
}

#[test]
fn a_blank_token_setting_stops_the_start() {
    for (name, value) in
        [("TF2CFN_TOKENS", ""), ("TF2CFN_TOKENS", " , "), ("TF2CFN_TOKENS_FILE", "/dev/null")]
    {
        let output =
            binary().args(["serve", "--listen", "127.0.0.1:0"]).env(name, value).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("holds no token"));
    }
}

#[test]
fn listening_beyond_loopback_with_no_token_warns() {
    let warns = |flags: &[&str]| {
        Server::spawn(binary().arg("serve").args(flags)).log().contains("beyond loopback")
    };
    assert!(warns(&["--listen", "0.0.0.0:0"]));
    assert!(!warns(&["--listen", "0.0.0.0:0", "--tokens", "one"]));
    assert!(!warns(&["--listen", "127.0.0.1:0"]));
}

#[test]
fn only_listed_origins_pass_cors() {
    let allowed = |server: &Server, line, origin| {
        let answer = server.send(
            line,
            &[("Origin", origin), ("Access-Control-Request-Method", "POST")],
            b"",
        );
        (answer.status, answer.header("access-control-allow-origin") == Some(origin))
    };
    let server = Server::start(&[
        "--cors-origins",
        "https://a.example,https://B.example/",
        "--tokens",
        "one",
    ]);
    assert_eq!(allowed(&server, "OPTIONS /v1/convert", "https://b.example"), (200, true));
    assert_eq!(allowed(&server, "POST /v1/convert", "https://a.example"), (401, true));
    assert!(!allowed(&server, "OPTIONS /v1/convert", "https://c.example").1);
    assert!(!allowed(&Server::start(&[]), "GET /healthz", "https://a.example").1);
    assert_eq!(
        binary().args(["serve", "--cors-origins", "*"]).output().unwrap().status.code(),
        Some(2)
    );
}

#[test]
fn a_request_has_an_id_one_log_line_and_metrics() {
    let server = Server::start(&["--log-format", "json"]);
    let id_for = |offered| {
        let answer = server.convert("", &[("X-Request-Id", offered)], &plan_that_fails_strict());
        answer.header("x-request-id").unwrap().to_owned()
    };
    assert_eq!(id_for("build-17"), "build-17");
    assert_eq!(id_for("not \"plain\"").len(), 36);
    server
        .await_metric(r#"tf2cfn_requests_total{method="POST",route="/v1/convert",status="200"} 2"#);
    server.await_metric(r#"tf2cfn_resources_total{outcome="skipped",reason="no_mapping"} 2"#);
    server.await_metric("tf2cfn_queue_wait_seconds_count 2");

    let log = server.log();
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let requests: Vec<_> = lines.filter(|line| line["message"] == "request").collect();
    assert_eq!(requests.len(), 2);
    let fields =
        ["request_id", "route", "status", "resources", "skipped"].map(|name| &requests[0][name]);
    assert_eq!(json!(fields), json!(["build-17", "/v1/convert", 200, 2, 1]));
}

#[test]
fn a_secret_reaches_no_log_line_metric_or_error() {
    const SECRET: &str = "hunter2hunter2";
    let text = String::from_utf8(plan_of(&[
        (
            "aws_sns_topic",
            json!({"name": SECRET, "no_such_argument": SECRET, "fifo_topic": SECRET}),
        ),
        ("aws_no_such_type", json!({"password": SECRET})),
    ]))
    .unwrap();
    let (plan, secret) = (text.as_bytes(), SECRET.as_bytes());
    let quoted = format!("\"{SECRET}\"");
    for format in ["text", "json"] {
        let server = Server::start(&["--log-level", "trace", "--log-format", format]);
        assert!(server.convert("secrets=inline", &[], plan).text().contains(SECRET));
        let mut refusals = vec![
            server.convert("strict=true", &[], plan),
            server.convert("", &[], &plan[..plan.len() - 5]),
            server.convert("", &[], &[plan, plan].concat()),
            server.convert("", &[], text.replace("[\"create\"]", &quoted).as_bytes()),
            server.convert("", &[], text.replace("\"1.2\"", &format!("\"9.{SECRET}\"")).as_bytes()),
            server.convert("", &[], text.replace(&quoted, SECRET).as_bytes()),
            server.convert(
                "",
                &[],
                format!("variable \"a\" {{\n default = {quoted}\n}}").as_bytes(),
            ),
            server.convert("", &[GZIP], plan),
            server.convert("", &[("Content-Encoding", SECRET), ("Authorization", SECRET)], plan),
            server.send(&format!("{SECRET} /{SECRET}"), &[], b""),
        ];
        for query in [format!("{SECRET}=1"), format!("format={SECRET}"), format!("target={SECRET}")]
        {
            refusals.push(server.convert(&query, &[], plan));
        }
        for part in ["tfplan", "sources", "overrides", SECRET] {
            refusals.push(server.convert("", &[FORM], &form(&[("plan", plan), (part, secret)])));
        }
        for (index, refusal) in refusals.iter().enumerate() {
            assert!(
                (400..500).contains(&refusal.status),
                "request {index} gave {}",
                refusal.status
            );
            assert!(!(refusal.text() + &refusal.head).contains(SECRET), "{}", refusal.text());
        }
        assert!(!server.get("/metrics").text().contains(SECRET));
        let log = server.log();
        assert!(log.lines().count() > refusals.len() && !log.contains(SECRET), "{log}");
    }
}
