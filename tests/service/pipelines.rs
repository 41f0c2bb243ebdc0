//! Runs the shell steps of `examples/ci` against the service, with stand-ins for `terraform` and
//! `gh`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Server, folder, in_project, plan, plan_that_fails_strict};

const TERRAFORM: &[u8] =
    b"#!/bin/sh\ncase $1 in plan) : > plan.tfplan ;; show) cat planned.json ;; esac\n";
const GH: &[u8] = b"#!/bin/sh\ncp \"$5\" comment.md\n";

fn example(name: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(in_project("examples/ci").join(name)).unwrap())
        .unwrap()
}

/// Runs the steps until one fails, as both runners do. Gives whether all passed, and the workspace.
fn run(shell: &str, steps: &[&str], plan: &[u8]) -> (bool, PathBuf) {
    let server = Server::start(&["--tokens", "ci"]);
    let files = [("bin/terraform", TERRAFORM), ("bin/gh", GH), ("planned.json", plan)];
    let workspace = folder(&format!("pipeline-{shell}"), &files);
    for tool in ["bin/terraform", "bin/gh"] {
        fs::set_permissions(workspace.join(tool), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let output = Command::new(shell)
        .args(["-ec", &steps.join("\n")])
        .current_dir(&workspace)
        .env_clear()
        .env("PATH", format!("{}/bin:{}", workspace.display(), std::env::var("PATH").unwrap()))
        .env("TF2CFN_URL", format!("http://{}", server.address))
        .envs([
            ("TF2CFN_TOKEN", "ci"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
            ("PULL_REQUEST", "1"),
        ])
        .output();
    (output.unwrap().status.success(), workspace)
}

fn check(shell: &str, steps: &[&str], report: &str) {
    let (passed, workspace) = run(shell, steps, &plan());
    assert!(passed);
    assert!(
        fs::read_to_string(workspace.join("template.yaml")).unwrap().contains("AWS::SNS::Topic")
    );

    let (passed, workspace) = run(shell, steps, &plan_that_fails_strict());
    assert!(!passed && !workspace.join("template.yaml").exists());
    assert!(fs::read_to_string(workspace.join(report)).unwrap().contains("aws_no_such_type"));
}

#[test]
fn the_github_workflow_keeps_the_template_or_fails_with_the_report() {
    let workflow = example("github-actions.yml");
    let steps = workflow["jobs"]["convert"]["steps"].as_array().unwrap();
    check(
        "bash",
        &steps.iter().filter_map(|step| step["run"].as_str()).collect::<Vec<_>>(),
        "summary.md",
    );
}

#[test]
fn the_gitlab_job_keeps_the_template_or_fails_with_the_report() {
    let pipeline = example("gitlab-ci.yml");
    let steps =
        ["script", "after_script"].map(|key| pipeline["cloudformation"][key].as_array().unwrap());
    check(
        "sh",
        &steps.into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>(),
        "report.md",
    );
}
