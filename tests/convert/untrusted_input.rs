//! Input that must not be believed too readily: another plan's source, links, and the JSON's
//! silences.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use tf2cfn::{Cancel, ErrorCode, Input, Limits, Options, Sources};

use crate::harness::{Answer, Case, fault_folder};
use crate::plans::{Plan, known, unknown};

/// The case with one piece of one file's text replaced.
fn edited(mut case: Case, path: &str, from: &str, to: &str) -> Case {
    let (_, bytes) = case.files.iter_mut().find(|(name, _)| name == path).unwrap();
    let text = String::from_utf8(bytes.clone()).unwrap();
    assert!(text.contains(from), "{from}");
    *bytes = text.replacen(from, to, 1).into();
    case
}

#[test]
fn source_that_reads_another_resource_than_the_plan_is_refused() {
    let error = Case::of_fault("source-of-another-plan").error();
    assert_eq!(error.code, ErrorCode::SourceMismatch);
    assert!(error.detail.contains("`insecure_value` of `aws_ssm_parameter.topic`"), "{error}");
    assert!(error.detail.contains("main.tf:16"), "{error}");
}

fn both_engines() -> [Case; 2] {
    let mut by_tofu = Case::of_fault("syntax");
    by_tofu.plan = fs::read(fault_folder("syntax").join("tofu.json")).unwrap();
    [Case::of_fault("syntax"), by_tofu]
}

#[test]
fn no_way_of_writing_an_argument_is_taken_for_a_mismatch() {
    for case in both_engines() {
        assert_eq!(case.convert().warnings("source_differs"), [""; 0]);
    }
}

#[test]
fn each_change_that_the_plan_shows_is_refused() {
    for (path, from, to, named) in [
        ("main.tf", "= aws_vpc.main.id\n  route", "= aws_vpc.main.arn\n  route", "`vpc_id`"),
        ("main.tf", "many[1].name", "many[0].name", "`input`"),
        ("main.tf", "[path.module, path.root,", "[path.root, path.module,", "`input`"),
        ("main.tf", "count = 2", "count = 3", "`count`"),
        ("main.tf", "{ a = 1 }", "{ a = 2 }", "`for_each` of `module.child`"),
        ("main.tf", "-${each.value}", "", "`name` of `module.child`"),
        ("main.tf", "value = local.topic", "value = local.key", "`output.topic`"),
        ("main.tf", "\"10.0.0.0/16\"", "\"10.1.0.0/16\"", "`cidr_block`"),
        ("main.tf", "d = -1", "d = -1, extra = var.size", "`input`"),
        ("main.tf", "  delay_seconds = 1\n", "", "`delay_seconds`"),
        (
            "main.tf",
            "  delay_seconds = 1\n",
            "  delay_seconds = 1\n  policy = local.topic\n",
            "`policy`",
        ),
        ("main.tf", "[\"sqs:SendMessage\"]", "[\"sqs:*\"]", "`actions`"),
        ("main.tf", "to_port     = var.size", "to_port     = 3", "`ingress`"),
        ("main.tf", "  timeouts {\n    create = \"5m\"\n  }\n", "", "`timeouts`"),
        ("main.tf", "[aws_sns_topic.many[0], module.child]", "[module.child]", "`depends_on`"),
        ("main.tf", "  key   = ", "  other = ", "`local.key`"),
        ("child/main.tf", "\"queue\"", "\"line\"", "`default` of `var.suffix`"),
        ("main_override.tf", "many[1]", "many[0]", "`tags`"),
        (
            "more.tf.json",
            "\"${local.key}\", \"enabled\"",
            "\"${local.topic}\", \"enabled\"",
            "`ttl`",
        ),
    ] {
        for case in both_engines() {
            let error =
                edited(case, path, from, to).run().err().unwrap_or_else(|| panic!("{to} passes"));
            assert!(
                error.code == ErrorCode::SourceMismatch && error.detail.contains(named),
                "{to}: {error}"
            );
        }
    }
}

#[test]
fn a_local_is_held_to_what_the_plans_changes_read() {
    let case = |attribute: &str| {
        let mut plan = Plan::default()
            .resource("aws_sns_topic.a", &json!({}))
            .resource("aws_sns_topic.b", &json!({"display_name": unknown(&["local.other"])}))
            .json();
        plan["terraform_version"] = json!("1.15.5");
        plan["relevant_attributes"] =
            json!([{"resource": "aws_sns_topic.a", "attribute": ["arn"]}]);
        let source = format!(
            "locals {{ other = aws_sns_topic.a.{attribute} }}\nresource \"aws_sns_topic\" \"a\" \
             {{}}\nresource \"aws_sns_topic\" \"b\" {{ display_name = local.other }}"
        );
        let mut case = Case::of(plan.to_string());
        case.files.push(("main.tf".to_owned(), source.into()));
        case
    };
    case("arn").convert();
    assert!(case("name").error().detail.contains("reads `aws_sns_topic.a.arn`"));
}

#[test]
fn a_module_whose_local_reads_what_no_change_does_is_read_by_its_references() {
    for case in both_engines() {
        let answer = edited(
            case,
            "main.tf",
            "topic = aws_sns_topic.many[0].arn",
            "topic = aws_vpc.main.arn",
        )
        .convert();
        assert!(
            answer.warnings("source_differs")[0].contains("`local.topic` reads `aws_vpc.main.arn`")
        );
        assert_eq!(answer.0["template"]["Outputs"].get("Topic"), None);
    }
}

#[test]
fn what_the_provider_respells_and_a_rebuilt_archive_are_no_difference() {
    let mut case = Case::of_fault("normalised");
    case.files.iter_mut().find(|(name, _)| name == "code.zip").unwrap().1.push(0);
    assert_eq!(case.convert().warnings("source_differs"), [""; 0]);
    case.plan = fs::read(fault_folder("normalised").join("applied.json")).unwrap();
    assert_eq!(case.convert().warnings("source_differs"), [""; 0]);

    let changed = edited(case, "main.tf", "Memory       = 128", "Memory       = 256").convert();
    assert_eq!(changed.warnings("source_differs").len(), 1);
}

#[test]
fn a_value_made_only_from_a_key_is_the_plans() {
    let answer =
        Case::of(fs::read(fault_folder("names-from-keys").join("plan.json")).unwrap()).convert();
    assert_eq!(answer.properties("aws_s3_bucket.store[\"logs\"]")["BucketName"], "acme-logs");
    assert_eq!(answer.properties("aws_subnet.private[1]")["CidrBlock"], "10.0.1.0/24");
}

#[test]
fn a_key_that_is_a_generated_id_is_a_reference() {
    let mut plan = Plan::default()
        .resource("aws_vpc.main", &json!({"cidr_block": "10.0.0.0/16"}))
        .resource(
            "aws_route_table.each",
            &json!({"vpc_id": known("vpc-0123456789", &["each.key"])}),
        )
        .json();
    let after = json!({"id": "vpc-0123456789", "cidr_block": "10.0.0.0/16"});
    plan["resource_changes"][0]["change"] = json!({"actions": ["no-op"], "after": after});
    let answer = Case::of(plan.to_string()).convert();
    let vpc = answer.logical_id("aws_vpc.main");
    assert_eq!(answer.properties("aws_route_table.each")["VpcId"], json!({"Ref": vpc}));
}

#[derive(Clone, Copy)]
enum Entry<'a> {
    File(&'a str),
    Link(&'a str),
    HardLink(&'a str),
}

use Entry::{File, HardLink, Link};

fn tar_gz(entries: &[(&str, Entry<'_>)]) -> Vec<u8> {
    let mut builder =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for &(path, entry) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_size(if let File(text) = entry { text.len() as u64 } else { 0 });
        match entry {
            File(text) => builder.append_data(&mut header, path, text.as_bytes()),
            Link(target) | HardLink(target) => {
                let is_hard = matches!(entry, HardLink(_));
                header.set_entry_type(if is_hard {
                    tar::EntryType::Link
                } else {
                    tar::EntryType::Symlink
                });
                builder.append_link(&mut header, path, target)
            }
        }
        .unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn zip(entries: &[(&str, Entry<'_>)]) -> Vec<u8> {
    let (mut writer, options) =
        (zip::ZipWriter::new(Cursor::new(Vec::new())), zip::write::SimpleFileOptions::default());
    for &(path, entry) in entries {
        match entry {
            File(text) => {
                writer.start_file(path, options).unwrap();
                writer.write_all(text.as_bytes()).unwrap();
            }
            Link(target) => writer.add_symlink(path, target, options).unwrap(),
            HardLink(_) => panic!("a zip has no hard links"),
        }
    }
    writer.finish().unwrap().into_inner()
}

fn with_archive(plan: &[u8], archive: &[u8]) -> Answer {
    let mut input = Input::new(plan);
    input.sources = Some(Sources::Archive(archive));
    let conversion =
        tf2cfn::convert(&input, &Options::default(), &Limits::default(), &Cancel::new());
    Answer(serde_json::from_slice(&conversion.unwrap().body).unwrap())
}

#[test]
fn an_override_file_may_be_a_link() {
    let read = |name| fs::read(fault_folder("link-in-archive").join(name)).unwrap();
    let answer = with_archive(&read("plan.json"), &read("sources.tar.gz"));
    let expected = format!("${{{}}}/prod", answer.logical_id("aws_sns_topic.orders"));
    assert_eq!(answer.properties("aws_ssm_parameter.topic")["Value"], json!({"Fn::Sub": expected}));
}

/// What an expression gives beside a generated ARN, where the plan cannot correct it. `None` if it
/// is reported.
fn evaluated(
    pack: fn(&[(&str, Entry<'_>)]) -> Vec<u8>,
    entries: &[(&str, Entry<'_>)],
    expression: &str,
) -> Option<String> {
    let plan = Plan::default()
        .resource("aws_sns_topic.a", &json!({}))
        .resource("aws_sns_topic.b", &json!({"display_name": unknown(&["aws_sns_topic.a.arn"])}));
    let source = format!(
        "resource \"aws_sns_topic\" \"a\" {{}}\nresource \"aws_sns_topic\" \"b\" {{ display_name \
         = \"${{aws_sns_topic.a.arn}} ${{{expression}}}\" }}"
    );
    let archive = pack(&[&[("infra/main.tf", File(&source))], entries].concat());
    let answer = with_archive(plan.json().to_string().as_bytes(), &archive);
    let value: &Value = &answer.properties("aws_sns_topic.b")["DisplayName"];
    assert_eq!(value.is_null(), !answer.lost("aws_sns_topic.b").is_empty());
    Some(value["Fn::Sub"].as_str()?.split_once(' ')?.1.to_owned())
}

#[test]
fn links_are_followed_inside_an_archive_and_nothing_is_said_of_the_others() {
    let entries = [
        ("infra/data/a.txt", File("text")),
        ("infra/data/b.txt", Link("a.txt")),
        ("infra/folder", Link("data")),
        ("infra/deep/chain.txt", Link("../folder/../folder/b.txt")),
        ("infra/odd/out.txt", Link("../../../outside.txt")),
        ("infra/odd/absolute", Link("/srv/data")),
        ("infra/odd/dangling", Link("nothing")),
        ("infra/odd/ping", Link("pong")),
        ("infra/odd/pong", Link("ping")),
        ("infra/odd/up", Link("..")),
    ];
    for pack in [tar_gz, zip] {
        for (expression, expected) in [
            (r#"file("deep/chain.txt")"#, Some("text")),
            (r#"fileexists("folder/b.txt")"#, Some("true")),
            (r#"fileexists("folder/c.txt")"#, Some("false")),
            (r#"join(",", fileset("folder", "*"))"#, Some("a.txt,b.txt")),
            (
                r#"join(",", fileset(".", "d*/*.txt"))"#,
                Some("data/a.txt,data/b.txt,deep/chain.txt"),
            ),
            (r#"length(fileset("odd", "*.json"))"#, Some("0")),
            (r#"fileexists("odd/out.txt")"#, None),
            (r#"fileexists("odd/absolute/a.txt")"#, None),
            (r#"fileexists("odd/dangling")"#, None),
            (r#"fileexists("odd/ping")"#, None),
            (r#"length(fileset("odd", "*.txt"))"#, None),
            (r#"length(fileset("odd/absolute", "*"))"#, None),
            (r#"length(fileset(".", "**/*.json"))"#, None),
        ] {
            assert_eq!(evaluated(pack, &entries, expression).as_deref(), expected, "{expression}");
        }
    }
}

#[test]
fn a_tar_may_hold_hard_links_and_a_later_copy_of_a_file() {
    let entries = [
        ("infra/a", File("old")),
        ("infra/a", File("new")),
        ("infra/sub/b", HardLink("./infra/a")),
    ];
    assert_eq!(evaluated(tar_gz, &entries, r#"file("sub/b")"#).unwrap(), "new");
}

#[test]
fn a_module_with_a_file_outside_the_archive_is_read_by_its_references() {
    let entries = [("infra/prod_override.tf", Link("../../common/prod.tf"))];
    assert_eq!(evaluated(tar_gz, &entries, r#""base""#), None);
}

#[test]
fn links_that_multiply_stop_at_the_limits() {
    let names: Vec<_> = (0..30)
        .flat_map(|level| {
            ["x", "y"].map(|name| (format!("infra/d{level}/{name}"), format!("../d{}", level + 1)))
        })
        .collect();
    let mut entries: Vec<_> =
        names.iter().map(|(path, target)| (path.as_str(), Link(target))).collect();
    entries.push(("infra/d30/leaf", File("text")));
    assert_eq!(evaluated(tar_gz, &entries, r#"file("d28/x/y/leaf")"#).unwrap(), "text");
    assert_eq!(evaluated(tar_gz, &entries, r#"length(fileset("d0", "**"))"#), None);
}
