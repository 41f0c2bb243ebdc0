//! `tf2cfn convert` and the small commands.

use std::fs::File;
use std::path::Path;
use std::process::Output;

use crate::harness::{Server, binary, folder, gzip, in_project, plan, plan_that_fails_strict};

fn run(folder: &Path, line: &str) -> Output {
    binary().current_dir(folder).args(line.split(' ')).output().unwrap()
}

#[test]
fn convert_prints_what_the_route_returns() {
    let plan = plan_that_fails_strict();
    let folder = folder("same", &[("plan.json", &plan)]);
    let server = Server::start(&[]);
    for (flags, query, exit_code) in [
        ("--quiet", "", 0),
        ("--output template --format yaml", "output=template&format=yaml", 0),
        ("--output=bundle --strict=false", "output=bundle", 0),
        (
            "--logical-ids short --on_unresolved parameter",
            "logical_ids=short&on_unresolved=parameter",
            0,
        ),
        (
            "--exclude a.b --exclude aws_no_such_type.it --strict",
            "exclude=a.b&exclude=aws_no_such_type.it&strict=true",
            0,
        ),
        ("--strict", "strict=true", 3),
        ("--strict=true", "strict=true", 3),
        ("--region moon", "region=moon", 2),
    ] {
        let output = run(&folder, &format!("convert {flags} plan.json"));
        assert_eq!(output.status.code(), Some(exit_code), "{flags}");
        assert_eq!(output.stdout, server.convert(query, &[], &plan).body, "{flags}");
    }
}

#[test]
fn a_plan_comes_from_a_file_or_standard_input_gzipped_or_not() {
    let folder = folder("input", &[("plan.json", &plan()), ("plan.gz", &gzip(&plan()))]);
    let expected = run(&folder, "convert plan.json");
    assert!(
        expected
            .stderr
            .starts_with(b"Converted 1 of 1 resources: 1 mapped, 0 folded, 0 skipped.\n")
    );
    let piped = binary()
        .args(["convert", "-"])
        .stdin(File::open(folder.join("plan.json")).unwrap())
        .output();
    assert_eq!(piped.unwrap(), expected);
    assert_eq!(run(&folder, "convert plan.gz"), expected);
    assert!(run(&folder, "convert -q plan.json").stderr.is_empty());
}

#[test]
fn each_failure_has_its_exit_code_and_says_why() {
    let folder = folder("failures", &[("plan.json", &plan()), ("empty.json", b"{}")]);
    for (line, exit_code, why) in [
        ("convert empty.json", 1, "[not_a_plan]"),
        ("convert absent.json", 1, "absent.json cannot be read"),
        ("convert plan.json --tfplan empty.json", 1, "[invalid_tfplan]"),
        ("convert plan.json --sources empty.json", 1, "[invalid_sources]"),
        ("convert plan.json --max-body-bytes 10", 1, "[body_too_large]"),
        ("convert", 2, "Usage"),
        ("convert plan.json --format xml", 2, "json, yaml"),
        ("convert plan.json --portable --mode import", 2, "Drop one"),
        ("serve --body-timeout soon", 2, "30s"),
    ] {
        let output = run(&folder, line);
        assert_eq!(output.status.code(), Some(exit_code), "{line}");
        assert!(String::from_utf8(output.stderr).unwrap().contains(why), "{line}");
    }
}

#[test]
fn a_folder_of_sources_stands_in_for_the_saved_plan() {
    let sample = in_project("examples/orders-api");
    let template =
        |flags| run(&sample, &format!("convert plan.json --output template {flags}")).stdout;
    assert_eq!(template("--sources config"), template("--tfplan plan.tfplan --sources config"));
    assert_ne!(template("--sources config"), template("--quiet"));
}

#[test]
fn the_health_check_follows_the_service() {
    let server = Server::start(&[]);
    let address = server.address.replace("127.0.0.1", "0.0.0.0");
    let check = || {
        binary().arg("health-check").env("TF2CFN_LISTEN", &address).output().unwrap().status.code()
    };
    assert_eq!(check(), Some(0));
    drop(server);
    assert_eq!(check(), Some(1));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = binary().args(["completions", shell]).output().unwrap().stdout;
        assert!(String::from_utf8(script).unwrap().contains("logical-ids"), "{shell}");
    }
}
