//! `output=bundle`. The runbook's commands are run by `tests/migration`.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::Case;
use crate::plans::{Plan, known};
use crate::states::{fleet, state, topic};

fn files(case: &Case) -> BTreeMap<String, String> {
    let mut archive =
        zip::ZipArchive::new(Cursor::new(case.clone().option("output", "bundle").body())).unwrap();
    let count = archive.len();
    let read = |position| {
        let (mut file, mut text) = (archive.by_index(position).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (String::from_utf8(file.name_raw().to_vec()).unwrap(), text)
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
        assert_eq!(parsed(&files[&format!("import/step-{number}.template.json")]), step["template"]);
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
        "nested/Part1.yaml",
        "nested/Part2.yaml",
        "parameters.json",
        "report.json",
        "report.md",
        "template.yaml",
    ];
    assert!(files.keys().eq(names), "{:?}", files.keys());
    assert!(files["template.yaml"].contains("/Part2.yaml") && files["report.json"].contains("Part2.yaml"));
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
        "terraform state pull",
        "terraform apply release",
    ];
    assert!(order.map(|command| runbook.find(command).unwrap()).is_sorted());
    assert!(
        runbook
            .split("\n## ")
            .filter(|step| step.contains("change-set") || step.contains("terraform "))
            .skip(1)
            .all(|step| step.contains("To go back"))
    );
}

#[test]
fn a_secret_is_asked_for_once_and_is_in_no_file() {
    let secret = "correct-horse-battery";
    let topic = json!({"display_name": known(secret, &["var.word"])});
    let created =
        files(&Plan::default().secret_variable("word", secret).resource("aws_sns_topic.t", &topic).case());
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
    let runbook =
        &files(&case.option("mode", "import").option("exclude", "aws_sns_topic.t[\"kept\"]"))["RUNBOOK.md"];
    assert!(runbook.contains("````sh\ncd ") && !runbook.contains('\u{1b}'));
    let lines: Vec<_> = runbook.lines().filter(|line| line.starts_with("terraform state rm")).collect();
    let script = format!("terraform() {{ printf '%s\\n' \"$3\"; }}\n{}", lines.join("\n"));
    let output =
        String::from_utf8(Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap();
    assert!(
        output.lines().count() == keys.len()
            && addresses.iter().all(|it| output.lines().any(|line| line == it)),
        "{output}"
    );
}
