//! The release never has the user edit a module that others may use.

use serde_json::{Value, json};

use crate::harness::Case;
use crate::states::topic;

fn import(case: Case) -> Value {
    case.option("mode", "import").convert().0["import"].take()
}

/// A plan with no changes, of topics and of other resources that stay, under these calls of the
/// root module.
fn with_calls(calls: &Value, addresses: &[&str]) -> Case {
    let change = |(address, number): (&&str, usize)| {
        let (_, values) = topic(address, &format!("t{number}"));
        json!({"address": address, "mode": "managed", "change": {"actions": ["no-op"], "before": values, "after": values}})
    };
    let changes: Vec<_> = addresses.iter().zip(0..).map(change).collect();
    let configuration = json!({"root_module": {"module_calls": calls}});
    Case::of(
        json!({"format_version": "1.2", "resource_changes": changes, "configuration": configuration})
            .to_string(),
    )
}

#[test]
fn a_module_outside_the_root_is_not_edited() {
    let release = import(Case::of_fault("shared-module"));
    assert_eq!(release["removed_blocks"], "");
    assert!(
        release["state_rm"]
            .as_array()
            .unwrap()
            .contains(&json!("module.store.aws_dynamodb_table.this"))
    );
    assert_eq!(release["modules_to_copy"], json!(["module.app", "module.events", "module.store"]));

    let release = import(Case::of_fault("shared-module").option("exclude", "module.app"));
    assert_eq!(
        release["state_rm"],
        json!(["module.events.aws_kinesis_stream.this", "module.store.aws_dynamodb_table.this"])
    );
}

#[test]
fn the_call_of_such_a_module_is_deleted_when_it_keeps_nothing() {
    let release =
        import(with_calls(&json!({"m": {"source": "../shared"}}), &["module.m.aws_sns_topic.t"]));
    assert_eq!(
        (&release["blocks_to_delete"], &release["state_rm"]),
        (&json!(["module.m"]), &json!([]))
    );
}

#[test]
fn one_folder_under_two_spellings_is_one_module() {
    let addresses = ["module.a.aws_sns_topic.t", "module.b.module.c.aws_sns_topic.t"];
    for (source, deleted) in
        [("../topic", json!([])), ("./topic", json!(["module.a.aws_sns_topic.t"]))]
    {
        let inner = json!({"module_calls": {"c": {"source": source}}});
        let calls = json!({"a": {"source": "./topic"}, "b": {"source": "./app", "module": inner}});
        let release = import(with_calls(&calls, &addresses).option("exclude", "module.b"));
        assert_eq!(release["blocks_to_delete"], deleted, "{source}");
    }
}

#[test]
fn a_call_that_another_use_of_its_caller_keeps_is_not_deleted() {
    let wrapper = json!({"source": "./wrapper", "module": {"module_calls": {"c": {"source": "acme/topic/aws"}}}});
    let addresses = ["module.a.module.c.aws_sns_topic.t", "module.b.module.c.aws_sns_topic.t"];
    let release = import(
        with_calls(&json!({"a": wrapper, "b": wrapper}), &addresses).option("exclude", "module.b"),
    );
    assert_eq!(release["state_rm"], json!([addresses[0]]));
    assert_eq!(release["modules_to_copy"], json!(["module.a", "module.a.module.c"]));
}
