//! Runs the shell steps of `examples/ci` against the service, with stand-ins for `terraform`, `gh`,
//! the AWS CLI and the bundle's `deploy.sh`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Server, folder, in_project, plan_of, plan_that_fails_strict, sample};

/// The bucket of answers is the folder `$BUCKET`, and `$FAULT` names a tool that is to fail.
/// Terraform saves the file `planned` as its plan. The service reads a saved plan or its JSON there.
const TOOLS: [(&str, &str); 4] = [
    ("bin/terraform", "case $1 in init) ;; plan) cp planned plan.tfplan ;; *) exit 1 ;; esac"),
    ("bin/gh", r#"cp "$5" comment.md"#),
    (
        "bin/unzip",
        r#"mkdir bundle && echo 'echo "$@" > deployed-with; [ "$FAULT" != deploy ]' > bundle/deploy.sh"#,
    ),
    (
        "bin/aws",
        r#"[ "$FAULT" != aws ] || exit 254
        case $2:$3 in
            list-objects-v2:*) if [ -f "$BUCKET/kept" ]; then echo 1; else echo 0; fi ;;
            cp:s3://answers/shop/deployed.zip) cp "$BUCKET/kept" "$4" ;;
            cp:*) [ "$4" = s3://answers/shop/deployed.zip ] && cp "$3" "$BUCKET/kept" ;;
        esac"#,
    ),
];

#[derive(Clone, Copy, PartialEq)]
enum Event {
    PullRequest,
    PushToMain,
}

struct Pipeline {
    shell: &'static str,
    /// The steps that an event runs. Each is its commands, and whether it runs after a failure.
    steps: fn(Event) -> Vec<(String, bool)>,
    /// The file that a pull request's comment is made from.
    comment: &'static str,
    server: Server,
    bucket: PathBuf,
}

struct Run {
    has_passed: bool,
    workspace: PathBuf,
}

impl Run {
    fn file(&self, name: &str) -> Option<String> {
        fs::read(self.workspace.join(name)).ok().map(|it| String::from_utf8_lossy(&it).into())
    }
}

impl Pipeline {
    fn new(
        shell: &'static str,
        steps: fn(Event) -> Vec<(String, bool)>,
        comment: &'static str,
    ) -> Self {
        let bucket = folder(&format!("pipeline-bucket-{shell}"), &[("other", b"")]);
        Self { shell, steps, comment, server: Server::start(&["--tokens", "ci"]), bucket }
    }

    fn run(&self, event: Event, files: &[(&str, &[u8])], variables: &[(&str, &str)]) -> Run {
        let workspace = folder(&format!("pipeline-{}", self.shell), files);
        fs::create_dir(workspace.join("bin")).unwrap();
        for (name, body) in TOOLS {
            fs::write(workspace.join(name), format!("#!/bin/sh\n{body}\n")).unwrap();
            fs::set_permissions(workspace.join(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        let path = format!("{}/bin:{}", workspace.display(), std::env::var("PATH").unwrap());
        let mut has_passed = true;
        for (commands, runs_after_failure) in (self.steps)(event) {
            if !has_passed && !runs_after_failure {
                continue;
            }
            let output = Command::new(self.shell)
                .args(["-ec", &commands])
                .current_dir(&workspace)
                .env_clear()
                .env("PATH", &path)
                .env("TF2CFN_URL", format!("http://{}", self.server.address))
                .env("BUCKET", &self.bucket)
                .env("CI_COMMIT_BRANCH", if event == Event::PushToMain { "main" } else { "" })
                .envs([
                    ("TF2CFN_TOKEN", "ci"),
                    ("ANSWERS_BUCKET", "answers"),
                    ("STACK_NAME", "shop"),
                ])
                .envs([("GITHUB_STEP_SUMMARY", "summary.md"), ("PULL_REQUEST", "1")])
                .env("CI_DEFAULT_BRANCH", "main")
                .envs(variables.iter().copied())
                .output();
            has_passed &= output.unwrap().status.success();
        }
        Run { has_passed, workspace }
    }

    fn kept(&self) -> Option<Vec<u8>> {
        fs::read(self.bucket.join("kept")).ok()
    }

    fn follow_two_releases(&self) {
        let queue = |name: &str| plan_of(&[("aws_sqs_queue", json!({"name": name}))]);
        let (one, two) = (queue("one"), queue("two"));
        let (first, second) = ([("planned", &one[..])], [("planned", &two[..])]);

        let run = self.run(Event::PullRequest, &[("planned", &plan_that_fails_strict())], &[]);
        assert!(!run.has_passed && run.file("bundle.zip").is_none());
        assert!(run.file(self.comment).unwrap().contains("aws_no_such_type"));

        // The sample is exact only with its source, which the saved plan holds.
        let run = self.run(Event::PullRequest, &[("planned", &sample("plan.tfplan"))], &[]);
        assert!(run.has_passed && run.file(self.comment).unwrap().contains("31 of 31"));

        let run = self.run(Event::PullRequest, &first, &[]);
        assert!(run.has_passed && run.file("deployed-with").is_none() && self.kept().is_none());
        assert!(run.file(self.comment).unwrap().contains("No deployment is on record"));

        assert!(!self.run(Event::PushToMain, &first, &[("FAULT", "deploy")]).has_passed);
        assert_eq!(self.kept(), None);
        let run = self.run(Event::PushToMain, &first, &[]);
        assert_eq!(run.file("deployed-with").unwrap(), "--name shop --terraform-dir . --yes\n");
        let deployed = self.kept().unwrap();

        // A bucket that cannot be read is no first run.
        let run = self.run(Event::PullRequest, &second, &[("FAULT", "aws")]);
        assert!(!run.has_passed && run.file("report.md").is_none());

        let run = self.run(Event::PullRequest, &second, &[]);
        let comment = run.file(self.comment).unwrap();
        assert!(!run.has_passed, "{comment}");
        assert!(comment.contains("1 to replace") && comment.contains("Loses data"), "{comment}");

        let accepting = json!({"aws_sqs_queue.it": {"$accept": ["loses_data"]}}).to_string();
        let second = [second[0], ("overrides.json", accepting.as_bytes())];
        assert!(self.run(Event::PullRequest, &second, &[]).has_passed);
        assert!(self.kept().unwrap() == deployed);

        let run = self.run(Event::PushToMain, &second, &[("ALLOW_DATA_LOSS", "A B")]);
        let options = run.file("deployed-with").unwrap();
        assert!(options.ends_with("--yes --allow-data-loss=A --allow-data-loss=B\n"), "{options}");
        let run = self.run(Event::PullRequest, &second, &[]);
        assert!(run.file(self.comment).unwrap().contains("Changes: none"));
    }
}

fn example(name: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(in_project("examples/ci").join(name)).unwrap())
        .unwrap()
}

fn github_steps(event: Event) -> Vec<(String, bool)> {
    const ON_MAIN: &str =
        "${{ github.event_name != 'pull_request' && github.ref == 'refs/heads/main' }}";
    const COMMENTING: &str = "${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('report.md') != '' }}";
    let mut steps = Vec::new();
    for step in example("github-actions.yml")["jobs"]["convert"]["steps"].as_array().unwrap() {
        let Some(commands) = step["run"].as_str() else { continue };
        match (step["if"].as_str(), event) {
            (None, _) | (Some(ON_MAIN), Event::PushToMain) => steps.push((commands.into(), false)),
            (Some(COMMENTING), Event::PullRequest) => {
                steps.push((format!("[ -f report.md ] || exit 0\n{commands}"), true));
            }
            (Some(ON_MAIN | COMMENTING), _) => {}
            (Some(other), _) => panic!("the test does not know the condition {other}"),
        }
    }
    steps
}

fn gitlab_steps(_: Event) -> Vec<(String, bool)> {
    let job = &example("gitlab-ci.yml")["cloudformation"];
    let commands = |key: &str| {
        let lines = job[key].as_array().unwrap().iter().map(|line| line.as_str().unwrap());
        lines.collect::<Vec<_>>().join("\n")
    };
    vec![(commands("script"), false), (commands("after_script"), true)]
}

#[test]
fn the_github_workflow_compares_with_what_main_has_deployed() {
    Pipeline::new("bash", github_steps, "comment.md").follow_two_releases();
}

#[test]
fn the_gitlab_job_compares_with_what_main_has_deployed() {
    Pipeline::new("sh", gitlab_steps, "report.md").follow_two_releases();
}
