//! Starts the binary, and speaks HTTP to it over a bare socket, so that a test can stop half way.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

/// Only a hung test waits this long.
const PATIENCE: Duration = Duration::from_mins(1);
pub(crate) const FORM: (&str, &str) = ("Content-Type", "multipart/form-data; boundary=cut");
pub(crate) const GZIP: (&str, &str) = ("Content-Encoding", "gzip");

pub(crate) fn binary() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tf2cfn"));
    command.env_clear();
    command
}

pub(crate) fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) struct Server {
    child: Child,
    pub(crate) address: String,
    log: Option<JoinHandle<String>>,
}

impl Server {
    pub(crate) fn start(flags: &[&str]) -> Self {
        Self::spawn(binary().args(["serve", "--listen", "127.0.0.1:0"]).args(flags))
    }

    pub(crate) fn spawn(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut stderr = BufReader::new(child.stderr.take().unwrap());
        let mut log = String::new();
        while !log.contains("listening on") {
            assert!(stderr.read_line(&mut log).unwrap() > 0, "the service did not start: {log}");
        }
        let after_colon = log.split("http://").nth(1).unwrap().split(':').nth(1).unwrap();
        let port: String = after_colon.chars().take_while(char::is_ascii_digit).collect();
        let log = std::thread::spawn(move || stderr.read_to_string(&mut log).map(|_| log).unwrap());
        Self { child, address: format!("127.0.0.1:{port}"), log: Some(log) }
    }

    pub(crate) fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Sends a request's head. With no length, the body is to be sent in chunks.
    pub(crate) fn begin(
        &self,
        line: &str,
        headers: &[(&str, &str)],
        length: Option<usize>,
    ) -> TcpStream {
        let framing = length.map_or("Transfer-Encoding: chunked".to_owned(), |length| {
            format!("Content-Length: {length}")
        });
        let mut head = vec![
            format!("{line} HTTP/1.1"),
            "Host: localhost".into(),
            "Connection: close".into(),
            framing,
        ];
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}")));
        let mut stream = self.connect();
        stream.write_all((head.join("\r\n") + "\r\n\r\n").as_bytes()).unwrap();
        stream
    }

    pub(crate) fn send(&self, line: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let mut stream = self.begin(line, headers, Some(body.len()));
        stream.write_all(body).unwrap();
        Answer::read(stream)
    }

    pub(crate) fn get(&self, path: &str) -> Answer {
        self.send(&format!("GET {path}"), &[], b"")
    }

    pub(crate) fn convert(&self, query: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        self.send(&format!("POST /v1/convert?{query}"), headers, body)
    }

    pub(crate) fn await_metric(&self, line: &str) {
        until(line, || self.get("/metrics").text().lines().any(|found| found == line));
    }

    pub(crate) fn terminate(&self) {
        let kill = format!("kill -TERM {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for the process to end, and gives its log.
    pub(crate) fn ended(mut self) -> (ExitStatus, String) {
        until("the service to end", || self.child.try_wait().unwrap().is_some());
        (self.child.wait().unwrap(), self.log.take().unwrap().join().unwrap())
    }

    pub(crate) fn log(self) -> String {
        self.terminate();
        self.ended().1
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub(crate) fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: Vec<u8>,
}

impl Answer {
    pub(crate) fn read(stream: TcpStream) -> Self {
        let mut stream = BufReader::new(stream);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut head).unwrap() > 0, "no answer");
        }
        let mut answer = Self { status: head[9..12].parse().unwrap(), head, body: Vec::new() };
        if answer.header("transfer-encoding").is_none() {
            stream.read_to_end(&mut answer.body).unwrap();
            return answer;
        }
        loop {
            let size =
                stream.by_ref().lines().map(Result::unwrap).find(|line| !line.is_empty()).unwrap();
            match u64::from_str_radix(&size, 16).unwrap() {
                0 => return answer,
                size => stream.by_ref().take(size).read_to_end(&mut answer.body).unwrap(),
            };
        }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Asserts that this is that problem, and gives its detail.
    #[track_caller]
    pub(crate) fn refused(&self, status: u16, code: &str) -> String {
        assert_eq!(
            self.header("content-type"),
            Some("application/problem+json"),
            "{}",
            self.text()
        );
        let problem = self.json();
        assert_eq!(
            (self.status, &problem["status"], &problem["code"]),
            (status, &json!(status), &json!(code))
        );
        problem["detail"].as_str().unwrap().to_owned()
    }
}

/// A plan that creates one resource for each type and its values.
pub(crate) fn plan_of(resources: &[(&str, Value)]) -> Vec<u8> {
    let changes = resources.iter().map(|(kind, after)| {
        json!({"address": format!("{kind}.it"), "mode": "managed", "type": kind, "name": "it",
               "provider_name": "registry.terraform.io/hashicorp/aws",
               "change": {"actions": ["create"], "after": after}})
    });
    json!({"format_version": "1.2", "resource_changes": changes.collect::<Vec<_>>()})
        .to_string()
        .into_bytes()
}

pub(crate) fn plan() -> Vec<u8> {
    plan_of(&[("aws_sns_topic", json!({"name": "news"}))])
}

pub(crate) fn plan_that_fails_strict() -> Vec<u8> {
    plan_of(&[("aws_sns_topic", json!({"name": "news"})), ("aws_no_such_type", json!({}))])
}

pub(crate) fn form(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (name, contents) in parts {
        write!(body, "--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n").unwrap();
        body.extend([contents, &b"\r\n"[..]].concat());
    }
    [body, b"--cut--\r\n".to_vec()].concat()
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A new folder that holds these files.
pub(crate) fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::remove_dir_all(&root).ok();
    for (name, contents) in files {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), contents).unwrap();
    }
    root
}

pub(crate) fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_project("examples/orders-api").join(name)).unwrap()
}
