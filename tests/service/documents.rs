//! Committed files that describe the binary must keep up with it.

use std::fs;

use crate::harness::{Server, binary, in_project};

#[test]
fn the_openapi_document_is_fresh() {
    let committed = fs::read(in_project("openapi/openapi.json")).unwrap();
    assert!(
        committed == Server::start(&[]).get("/openapi.json").body,
        "It is stale. Run: cargo run -- openapi > openapi/openapi.json"
    );
}

#[test]
fn every_setting_has_its_variable_and_a_row_in_the_operators_page() {
    let page = fs::read_to_string(in_project("docs/operating.md")).unwrap();
    let help =
        String::from_utf8(binary().args(["serve", "--help"]).output().unwrap().stdout).unwrap();
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    let flags: Vec<_> = flags.collect();
    assert!(flags.contains(&"listen"));
    for flag in flags {
        assert!(
            help.contains(&format!("TF2CFN_{}", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
        assert!(page.contains(&format!("| `--{flag}` |")), "{flag}");
    }
}
