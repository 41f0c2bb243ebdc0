//! `output=bundle`. The runbook's commands are run by `tests/migration`, and the script by
//! `tests/deployment`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::Case;
use crate::plans::{Plan, known};
use crate::states::{fleet, state, topic};

pub(crate) fn files(case: &Case) -> BTreeMap<String, String> {
    let entries = unzipped(&case.clone().option("output", "bundle").body()).into_iter();
    entries.map(|(name, (bytes, _))| (name, String::from_utf8_lossy(&bytes).into_owned())).collect()
}

/// Each file's content and mode.
pub(crate) fn unzipped(zip: &[u8]) -> BTreeMap<String, (Vec<u8>, u32)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
    let count = archive.len();
    let read = |position| {
        let (mut file, mut bytes) = (archive.by_index(position).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        let mode = file.unix_mode().unwrap() & 0o777;
        (String::from_utf8(file.name_raw().to_vec()).unwrap(), (bytes, mode))
    };
    (0..count).map(read).collect()
}

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn it_holds_what_the_full_answer_does() {
    let case = fleet(150).option("mode", "import");
    let (files, answer) = (files(&case), case.convert().0);
    assert_eq!(parsed(&files["template.json"]), answer["template"]);
    assert_eq!(parsed(&files["report.json"]), answer["report"]);
    assert_eq!(files["report.md"].as_bytes(), case.option("output", "markdown").body());
    assert_eq!(files["import/removed.tf"], answer["import"]["removed_blocks"]);
    for (number, step) in (1..).zip(answer["import"]["steps"].as_array().unwrap()) {
        assert_eq!(
            parsed(&files[&format!("import/step-{number}.template.json")]),
            step["template"]
        );
        assert_eq!(
            parsed(&files[&format!("import/step-{number}.resources.json")]),
            step["resources_to_import"]
        );
    }
}

#[test]
fn nested_templates_have_the_chosen_format_and_the_root_names_them() {
    let files = files(&fleet(200).option("format", "yaml"));
    let names = [
        "RUNBOOK.md",
        "deploy.sh",
        "nested/Part1.yaml",
        "nested/Part2.yaml",
        "parameters.json",
        "report.json",
        "report.md",
        "template.yaml",
    ];
    assert!(files.keys().eq(names), "{:?}", files.keys());
    assert!(
        files["template.yaml"].contains("/Part2.yaml")
            && files["report.json"].contains("Part2.yaml")
    );
    let url = parsed(&files["parameters.json"])[0]["ParameterValue"]
        .as_str()
        .unwrap()
        .replace("@BUCKET_URL@", "s3://$BUCKET");
    assert!(files["RUNBOOK.md"].contains(&format!("nested \"{url}/\"")));
}

#[test]
fn terraform_lets_go_only_after_the_import_and_the_drift_detection() {
    let runbook = &files(&Case::applied("orders-api").option("mode", "import"))["RUNBOOK.md"];
    let order = [
        "--change-set-type IMPORT",
        "execute-change-set",
        "--change-set-type UPDATE",
        "detect-stack-drift",
        "list-stack-resources",
        "terraform state pull",
        "terraform apply release",
    ];
    assert!(order.map(|command| runbook.find(command).unwrap()).is_sorted());
    assert!(
        runbook
            .split("\n### ")
            .filter(|step| step.starts_with(char::is_numeric))
            .filter(|step| step.contains("change-set") || step.contains("terraform "))
            .all(|step| step.contains("To go back"))
    );
}

#[test]
fn a_secret_is_asked_for_once_and_is_in_no_file() {
    let secret = "correct-horse-battery";
    let topic = json!({"display_name": known(secret, &["var.word"])});
    let created = files(
        &Plan::default().secret_variable("word", secret).resource("aws_sns_topic.t", &topic).case(),
    );
    assert!(created.values().all(|text| !text.contains(secret)));
    assert_eq!(
        parsed(&created["parameters.json"]),
        json!([{"ParameterKey": "Word", "ParameterValue": "FILL_IN"}])
    );

    let imported = files(&Case::applied("containers").option("mode", "import"));
    assert!(imported["import/step-1.parameters.json"].contains("FILL_IN"));
    assert!(
        imported["parameters.json"].contains("UsePreviousValue")
            && !imported["parameters.json"].contains("FILL_IN")
    );
}

#[test]
fn any_key_reaches_terraform_as_it_is() {
    let keys = [r#"it's \"$(echo x)\""#, "```\\n`echo x`; !! *", "raw\u{1b}[2J\ttab", "注文 履歴"];
    let addresses = keys.map(|key| format!("aws_sns_topic.t[\"{key}\"]"));
    let topics = addresses.iter().zip(0..).map(|(address, n)| topic(address, &format!("t{n}")));
    let case = state(topics.chain([topic("aws_sns_topic.t[\"kept\"]", "kept")]));
    let runbook = &files(
        &case.option("mode", "import").option("exclude", "aws_sns_topic.t[\"kept\"]"),
    )["RUNBOOK.md"];
    assert!(runbook.contains("````sh\ncd ") && !runbook.contains('\u{1b}'));
    let lines: Vec<_> =
        runbook.lines().filter(|line| line.starts_with("terraform state rm")).collect();
    let script = format!("terraform() {{ printf '%s\\n' \"$3\"; }}\n{}", lines.join("\n"));
    let output =
        String::from_utf8(Command::new("sh").args(["-c", &script]).output().unwrap().stdout)
            .unwrap();
    assert!(
        output.lines().count() == keys.len()
            && addresses.iter().all(|it| output.lines().any(|line| line == it)),
        "{output}"
    );
}

#[test]
fn a_missing_guard_is_left_for_the_user_to_type() {
    let files = files(&Case::of_fault("role-deny-unguarded").option("split", "always"));
    let given = parsed(&files["parameters.json"]);
    let guard = given
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["ParameterKey"].as_str().unwrap().starts_with("MissingGuards"));
    assert_eq!(guard.unwrap()["ParameterValue"], "FILL_IN");
    assert!(files["RUNBOOK.md"].contains("The template lacks guards"));
}

/// The runbook's block of shell that holds a text.
fn block<'a>(runbook: &'a str, text: &str) -> &'a str {
    let blocks = runbook.split("```sh\n").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    blocks.into_iter().find(|block| block.contains(text)).unwrap()
}

#[test]
fn a_second_run_of_the_release_keeps_the_first_backup_and_a_failed_backup_stops_it() {
    let runbook = &files(&Case::of_fault("shared-module").option("mode", "import"))["RUNBOOK.md"];
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("release-twice");
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir_all(&folder).unwrap();
    let run = |pull: &str| {
        let terraform = format!(
            r#"terraform() {{ if [ "$2" = pull ]; then {pull}; else echo "$2" >> calls; fi; }}"#
        );
        let script =
            format!("BUNDLE=$PWD TF_DIR=$PWD\n{terraform}\n{}", block(runbook, "state pull"));
        Command::new("sh").args(["-c", &script]).current_dir(&folder).status().unwrap().success()
    };
    assert!(!run("echo half; false") && !folder.join("calls").exists());
    assert!(run("echo first") && run("echo second"));
    assert_eq!(std::fs::read_to_string(folder.join("before-release.tfstate")).unwrap(), "first\n");
}

#[test]
fn the_bucket_is_found_in_every_partition() {
    let places = [
        ("eu-west-1", "amazonaws.com"),
        ("us-gov-west-1", "amazonaws.com"),
        ("cn-north-1", "amazonaws.com.cn"),
        ("eusc-de-east-1", "amazonaws.eu"),
        ("us-iso-east-1", "c2s.ic.gov"),
        ("us-isob-east-1", "sc2s.sgov.gov"),
    ];
    let case =
        Plan::default().resource("aws_sns_topic.t", &json!({})).case().option("split", "always");
    for (region, domain) in places {
        // With no region in the plan, the user types it.
        for case in [case.clone(), case.clone().option("region", region)] {
            let settings = block(&files(&case)["RUNBOOK.md"], "BUCKET_URL=")
                .replace("REGION=FILL_IN", &format!("REGION={region}"))
                .replace("BUCKET=FILL_IN", "BUCKET=b");
            let script = format!("aws() {{ :; }}\n{settings}\nprintf %s \"$BUCKET_URL\"");
            let url = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
            assert_eq!(String::from_utf8(url).unwrap(), format!("https://b.s3.{region}.{domain}"));
        }
    }
}

#[test]
fn each_of_several_stacks_has_a_folder_and_only_the_script_is_executable() {
    let case = Case::of_fault("shop").option("stacks", "all").option("split", "always");
    let (files, answer) = (files(&case), case.convert());
    assert!(answer.stacks().len() > 1 && !files.contains_key("template.json"));
    let mut listed = Vec::new();
    for stack in answer.stacks() {
        let name = stack["name"].as_str().unwrap();
        assert_eq!(parsed(&files[&format!("stacks/{name}/template.json")]), stack["template"]);
        for (file, nested) in stack["nested_templates"].as_object().into_iter().flatten() {
            assert_eq!(&parsed(&files[&format!("stacks/{name}/nested/{file}")]), nested);
        }
        listed.push((
            files["RUNBOOK.md"].find(&format!("1. `{name}`, deployed as")).unwrap(),
            files["report.md"].find(&format!("- `{name}`: ")).unwrap(),
        ));
    }
    assert!(listed.is_sorted_by_key(|it| it.0) && listed.is_sorted_by_key(|it| it.1));

    let entries = unzipped(&case.option("output", "bundle").body());
    let executable = entries.iter().filter(|(_, (_, mode))| mode & 0o100 != 0);
    assert!(executable.map(|(name, _)| name).eq(["deploy.sh"]));
}

#[test]
fn the_runbook_lists_each_flaw_under_its_resource() {
    let case = Case::of_fault("shop");
    let (files, answer) = (files(&case), case.convert());
    let (before, rest) = files["RUNBOOK.md"].split_once("### Resources to finish").unwrap();
    let (list, _) = rest.split_once("\n#").unwrap();
    assert!(before.contains("./deploy.sh") && !before.contains("aws cloudformation"));

    let skipped = answer.list("skipped").iter().filter(|it| it["reason"] == "other_region");
    let addresses: Vec<_> = skipped.map(|it| it["address"].as_str().unwrap()).collect();
    assert!(!addresses.is_empty());
    for address in addresses {
        assert!(list.contains(&format!("- `{address}`\n  - It is in no stack.")), "{address}");
    }
    let whole = Plan::default().resource("aws_sns_topic.t", &json!({})).case();
    assert!(self::files(&whole)["RUNBOOK.md"].contains("## Left to do by hand\n\nNothing."));
}

#[test]
fn the_runbook_of_an_update_updates_and_never_offers_to_delete_the_stack() {
    let case = Case::fixture("orders-api");
    let runbook = files(&case.clone().previous(case.body())).remove("RUNBOOK.md").unwrap();
    for expected in ["This updates what is deployed", "--change-set-type UPDATE", "stack-update"] {
        assert!(runbook.contains(expected), "{expected}");
    }
    for unfit in ["mode=import", "--change-set-type CREATE", "delete-stack"] {
        assert!(!runbook.contains(unfit), "{unfit}");
    }
}
