//! Plans of resources that refer to, fold into and guard each other at random.

use std::collections::BTreeMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::check;
use crate::harness::{Answer, Case};
use crate::plans::{Plan, TRUST, known, unknown};

const SECRET: &str = "a-made-up-secret";

/// A type, and its arguments as `name`, what it is, and where the template must have it.
struct Kind(&'static str, &'static [(&'static str, Source, &'static str)]);

enum Source {
    /// Text, in which `#` is the resource's position.
    Text(&'static str),
    True,
    Secret,
    /// An attribute of an earlier resource of a type, or of any.
    Refers(&'static str, &'static str),
    /// The same, for an argument without which the resource must not be emitted.
    Guard(&'static str, &'static str),
}

use Source::{Guard, Refers, Secret, Text, True};

const BUCKET: (&str, Source, &str) = ("bucket", Refers("aws_s3_bucket", "id"), "");
const GUARD_FOLD: &str = "aws_s3_bucket_public_access_block";
const KINDS: [Kind; 13] = [
    Kind("aws_s3_bucket", &[]),
    Kind("aws_s3_bucket", &[("bucket", Text("bucket-#"), "BucketName")]),
    Kind("aws_kms_key", &[("description", Refers("", "arn"), "Description")]),
    Kind(GUARD_FOLD, &[BUCKET, ("block_public_acls", True, "PublicAccessBlockConfiguration")]),
    Kind(
        "aws_s3_bucket_accelerate_configuration",
        &[BUCKET, ("status", Text("Enabled"), "AccelerateConfiguration")],
    ),
    Kind(
        "aws_kms_key_policy",
        &[("key_id", Refers("aws_kms_key", "id"), ""), ("policy", Guard("", "arn"), "KeyPolicy")],
    ),
    Kind("aws_iam_policy", &[("policy", Guard("", "arn"), "PolicyDocument")]),
    Kind(
        "aws_iam_role",
        &[
            ("assume_role_policy", Text(TRUST), "AssumeRolePolicyDocument"),
            ("permissions_boundary", Guard("aws_iam_policy", "arn"), "PermissionsBoundary"),
        ],
    ),
    Kind(
        "aws_iam_role_policy_attachment",
        &[
            ("role", Refers("aws_iam_role", "id"), ""),
            ("policy_arn", Refers("aws_iam_policy", "arn"), ""),
        ],
    ),
    Kind("aws_sqs_queue", &[("kms_master_key_id", Guard("aws_kms_key", "arn"), "KmsMasterKeyId")]),
    Kind(
        "aws_ssm_parameter",
        &[("type", Text("String"), "Type"), ("value", Refers("", "arn"), "Value")],
    ),
    Kind("aws_sns_topic", &[("display_name", Secret, "DisplayName")]),
    Kind("aws_not_yet_known", &[]),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Whole,
    /// Its last reference goes through a function that CloudFormation lacks.
    Unresolvable,
    Excluded,
    /// It is in the configuration and not in the plan, as after `-target`. So is all that refers to
    /// it.
    Unplanned,
}

/// A kind, which earlier resource each reference takes, one to depend on, and a fate.
type Node = (usize, usize, Option<usize>, Fate);

struct Resource {
    address: String,
    kind: &'static Kind,
    fate: Fate,
    arguments: Value,
    /// The address that each argument refers to.
    targets: BTreeMap<&'static str, String>,
    hcl: String,
}

#[derive(Debug, Clone)]
struct Graph {
    nodes: Vec<Node>,
    has_source: bool,
    option: (&'static str, &'static str),
}

fn graphs() -> impl Strategy<Value = Graph> {
    let fates = prop_oneof![12 => Just(Fate::Whole), 1 => Just(Fate::Unresolvable), 1 => Just(Fate::Excluded), 1 => Just(Fate::Unplanned)];
    let nodes = prop::collection::vec(
        (0..KINDS.len(), 0..60_usize, prop::option::weighted(0.2, 0..60_usize), fates),
        1..24,
    );
    let options =
        select(vec![("on_unresolved", "skip"), ("on_unresolved", "parameter"), ("split", "never")]);
    (nodes, prop::bool::weighted(0.7), options).prop_map(|(nodes, has_source, option)| Graph {
        nodes,
        has_source,
        option,
    })
}

impl Resource {
    /// `None` if there is nothing yet for it to refer to, or its parent has such a fold already.
    fn new((kind, pick, after, fate): Node, earlier: &[Self]) -> Option<Self> {
        let (kind, position) = (&KINDS[kind], earlier.len());
        let (mut arguments, mut targets, mut body) = (json!({}), BTreeMap::new(), String::new());
        for (index, (name, source, _)) in kind.1.iter().enumerate() {
            let (argument, expression) = match source {
                Text(text) => {
                    let text = json!(text.replace('#', &position.to_string()));
                    (text.clone(), text.to_string())
                }
                True => (json!(true), "true".to_owned()),
                Secret => (known(SECRET, &["var.secret"]), "var.secret".to_owned()),
                Refers(type_name, attribute) | Guard(type_name, attribute) => {
                    let fits = |it: &&Self| {
                        if type_name.is_empty() { !it.is_fold() } else { it.kind.0 == *type_name }
                    };
                    let fitting: Vec<_> = earlier.iter().filter(fits).collect();
                    let target = &fitting.get(pick % fitting.len().max(1))?.address;
                    targets.insert(*name, target.clone());
                    let mut expression = format!("{target}.{attribute}");
                    let mut argument = unknown(&[&expression, target]);
                    if fate == Fate::Unresolvable && index + 1 == kind.1.len() {
                        (argument, expression) =
                            (unknown(&["local.hidden"]), format!("md5({expression})"));
                    }
                    if *name == "policy" {
                        expression = format!(
                            r#"jsonencode({{Statement = [{{Effect = "Deny", Action = "*", Resource = {expression}}}]}})"#
                        );
                    }
                    (argument, expression)
                }
            };
            arguments[name] = argument;
            writeln!(body, "{name} = {expression}").unwrap();
        }
        if let Some(other) = after.and_then(|after| earlier.get(after % position.max(1))) {
            arguments["depends_on"] = json!([other.address]);
            writeln!(body, "depends_on = [{}]", other.address).unwrap();
        }
        let is_needed = |it: &&Self| targets.values().any(|target| *target == it.address);
        let is_cut_off = earlier.iter().filter(is_needed).any(|it| it.fate == Fate::Unplanned);
        let fate = if is_cut_off { Fate::Unplanned } else { fate };
        let hcl = format!("resource {:?} \"r{position}\" {{\n{body}}}\n", kind.0);
        let made = Self {
            address: format!("{}.r{position}", kind.0),
            kind,
            fate,
            arguments,
            targets,
            hcl,
        };
        let is_twin =
            |it: &Self| made.is_fold() && it.kind.0 == kind.0 && it.parent() == made.parent();
        (!earlier.iter().any(is_twin)).then_some(made)
    }

    fn is_fold(&self) -> bool {
        self.kind.1.first().is_some_and(|(.., property)| property.is_empty())
    }

    fn parent(&self) -> &str {
        &self.targets[self.kind.1[0].0]
    }
}

impl Graph {
    fn resources(&self) -> Vec<Resource> {
        self.nodes.iter().fold(Vec::new(), |mut earlier, node| {
            earlier.extend(Resource::new(*node, &earlier));
            earlier
        })
    }

    fn case(&self, resources: &[Resource]) -> Case {
        let start = Plan::default().secret_variable("secret", SECRET);
        let mut plan = resources
            .iter()
            .fold(start, |plan, it| plan.resource(&it.address, &it.arguments))
            .json();
        let with_fate =
            |fate| resources.iter().filter(move |it| it.fate == fate).map(|it| it.address.as_str());
        let changes = plan["resource_changes"].as_array_mut().unwrap();
        changes.retain(|change| {
            with_fate(Fate::Unplanned).all(|address| change["address"] != address)
        });
        let mut case = Case::of(plan.to_string()).option(self.option.0, self.option.1);
        if self.has_source {
            let blocks: String = resources.iter().map(|it| it.hcl.as_str()).collect();
            case.files.push((
                "main.tf".to_owned(),
                (blocks + "variable \"secret\" { sensitive = true }\n").into(),
            ));
        }
        with_fate(Fate::Excluded).fold(case, |case, address| case.option("exclude", address))
    }
}

fn is_in(answer: &Answer, lists: &[&str], address: &str) -> bool {
    lists.iter().flat_map(|list| answer.list(list)).any(|it| it["address"] == address)
}

/// The harness checks that each resource is listed once, and that no reference dangles or goes
/// round.
#[test]
fn every_argument_is_carried_or_reported_and_no_guard_is_missing() {
    check(300, &graphs(), |graph| {
        let resources = graph.resources();
        let answer = graph.case(&resources).convert();
        assert!(!answer.0.to_string().contains(SECRET));
        for resource in &resources {
            let (address, Kind(type_name, arguments)) = (resource.address.as_str(), resource.kind);
            if is_in(&answer, &["mapped", "folded"], address) {
                for (name, source, property) in
                    arguments.iter().filter(|(.., property)| !property.is_empty())
                {
                    let is_lost = answer.lost(address).iter().any(|(lost, _)| lost == name);
                    let is_carried = answer.properties(address).get(property).is_some();
                    assert!(is_carried != is_lost, "{address}.{name}: {:#}", answer.0);
                    assert!(
                        is_carried || !matches!(source, Guard(..)),
                        "{address} lacks its guard"
                    );
                }
            } else if [GUARD_FOLD, "aws_kms_key_policy"].contains(type_name)
                && !matches!(resource.fate, Fate::Excluded | Fate::Unplanned)
            {
                assert!(
                    !is_in(&answer, &["mapped"], resource.parent()),
                    "{address}: {:#}",
                    answer.0
                );
            }
        }
    });
}

/// The JSON with every object's keys, and every list of resources, the other way round.
fn reversed(value: &Value, key: &str) -> String {
    match value {
        Value::Object(members) => {
            let members = members
                .iter()
                .rev()
                .map(|(key, it)| format!("{}:{}", json!(key), reversed(it, key)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| reversed(item, "")).collect();
            if matches!(key, "resource_changes" | "child_modules")
                || key == "resources" && value[0]["address"].is_string()
            {
                items.reverse();
            }
            format!("[{}]", items.join(","))
        }
        _ => value.to_string(),
    }
}

fn assert_order_is_ignored(mut case: Case) {
    let before = case.convert().0;
    case.plan = reversed(&serde_json::from_slice(&case.plan).unwrap(), "").into();
    assert_eq!(case.convert().0, before);
}

#[test]
fn the_order_of_resources_and_keys_changes_nothing() {
    check(100, &(graphs(), 0..24_usize), |(graph, turn)| {
        let mut resources = graph.resources();
        let case = graph.case(&resources);
        let template = case.convert().0["template"].take();
        assert_order_is_ignored(case);
        // The report names lines of the source, which move with their blocks.
        let turn = turn.min(resources.len());
        resources.rotate_left(turn);
        assert_eq!(graph.case(&resources).convert().0["template"], template);
    });
    for case in ["orders-api", "modules"].map(Case::fixture) {
        assert_order_is_ignored(case.clone().json_only());
        assert_order_is_ignored(case);
    }
}

#[test]
fn an_unrelated_resource_changes_no_other() {
    // These names read the same as others once they are in a logical ID.
    let added =
        (select(vec!["aws_s3_bucket", "aws_kms_key", "aws_sqs_queue"]), "(R|r_|r-|_r)[0-3]");
    check(100, &(graphs(), added), |(graph, (type_name, name))| {
        let mut resources = graph.resources();
        let before = graph.case(&resources).convert();
        let (address, hcl) =
            (format!("{type_name}.{name}"), format!("resource {type_name:?} {name:?} {{}}\n"));
        let (arguments, targets) = (json!({}), BTreeMap::new());
        resources.push(Resource {
            address: address.clone(),
            kind: &KINDS[0],
            fate: Fate::Whole,
            arguments,
            targets,
            hcl,
        });
        let after = graph.case(&resources).convert();
        for entry in before.list("mapped").iter().chain(before.list("folded")) {
            assert!(
                after.list("mapped").contains(entry) || after.list("folded").contains(entry),
                "{entry}"
            );
            let address = entry["address"].as_str().unwrap();
            assert_eq!(after.resource(address), before.resource(address));
        }
    });
}
