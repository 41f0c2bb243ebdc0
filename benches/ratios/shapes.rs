//! Plans of awkward shapes, made to size.

use serde_json::{Value, json};

use crate::counted::Shape;

/// A module's resources, as changes, as configuration and as HCL.
#[derive(Default)]
struct Module {
    prefix: String,
    changes: Vec<Value>,
    blocks: Vec<Value>,
    hcl: String,
}

impl Module {
    /// Adds a resource with text constants, and perhaps one argument that is a reference.
    fn add(
        &mut self,
        type_name: &str,
        name: &str,
        constants: &[(&str, &str)],
        reference: Option<(&str, &str)>,
    ) {
        let (mut after, mut unknown, mut expressions) =
            (json!({}), json!({"id": true, "arn": true}), json!({}));
        let mut lines = vec![format!("resource \"{type_name}\" \"{name}\" {{")];
        for (key, value) in constants {
            (after[key], expressions[key]) = (json!(value), json!({ "constant_value": value }));
            lines.push(format!("{key} = {value:?}"));
        }
        if let Some((key, target)) = reference {
            (unknown[key], expressions[key]) = (json!(true), json!({ "references": [target] }));
            lines.push(format!("{key} = {target}"));
        }
        self.hcl += &(lines.join("\n") + "\n}\n");
        let change = json!({"actions": ["create"], "after": after, "after_unknown": unknown});
        self.changes.push(json!({"address": format!("{}{type_name}.{name}", self.prefix), "mode": "managed", "change": change}));
        self.blocks.push(
            json!({"mode": "managed", "type": type_name, "name": name, "expressions": expressions}),
        );
    }

    fn into_root(self) -> Shape {
        shape(
            &self.changes,
            &json!({ "resources": self.blocks }),
            vec![("main.tf".to_owned(), self.hcl.into_bytes())],
        )
    }
}

fn shape(changes: &[Value], root: &Value, files: Vec<(String, Vec<u8>)>) -> Shape {
    let plan = json!({"format_version": "1.2", "planned_values": {}, "resource_changes": changes, "configuration": {"root_module": root}});
    Shape { plan: plan.to_string().into_bytes(), files }
}

/// Each link needs the one before, and the first lacks what it requires.
pub(crate) fn chain(length: usize) -> Shape {
    let mut module = Module::default();
    module.add("aws_api_gateway_resource", "r0", &[], None);
    for link in 1..length {
        let parent = format!("aws_api_gateway_resource.r{}.id", link - 1);
        module.add(
            "aws_api_gateway_resource",
            &format!("r{link}"),
            &[("rest_api_id", "a1"), ("path_part", "p")],
            Some(("parent_id", &parent)),
        );
    }
    module.into_root()
}

pub(crate) fn folds(count: usize) -> Shape {
    let mut module = Module::default();
    module.add("aws_iam_role", "r", &[("assume_role_policy", r#"{"Statement":[]}"#)], None);
    for number in 0..count {
        let policy = format!("arn:aws:iam::aws:policy/P{number}");
        module.add(
            "aws_iam_role_policy_attachment",
            &format!("a{number}"),
            &[("policy_arn", &policy)],
            Some(("role", "aws_iam_role.r.id")),
        );
    }
    module.into_root()
}

/// Each module has twenty route tables, in a VPC whose ID comes down from the root.
pub(crate) fn nesting(depth: usize) -> Shape {
    let (mut changes, mut files, mut inner) = (Vec::new(), Vec::new(), None);
    for level in (0..=depth).rev() {
        let mut module = Module { prefix: "module.m.".repeat(level), ..Module::default() };
        let vpc = if level == 0 { "aws_vpc.v.id" } else { "var.vpc" };
        if level == 0 {
            module.add("aws_vpc", "v", &[("cidr_block", "10.0.0.0/16")], None);
        } else {
            module.hcl += "variable \"vpc\" {}\n";
            (0..20).for_each(|number| {
                module.add("aws_route_table", &format!("t{number}"), &[], Some(("vpc_id", vpc)))
            });
        }
        let mut config = json!({ "resources": module.blocks });
        if let Some(inner) = inner.take() {
            config["module_calls"] = json!({"m": {"source": "./m", "expressions": {"vpc": {"references": [vpc]}}, "module": inner}});
            module.hcl += &["module \"m\" {\nsource = \"./m\"\nvpc = ", vpc, "\n}\n"].concat();
        }
        inner = Some(config);
        changes.extend(module.changes);
        files.push(("m/".repeat(level) + "main.tf", module.hcl.into_bytes()));
    }
    shape(&changes, &inner.unwrap_or_default(), files)
}

/// The fleet with each of its workers there several times, under other names.
pub(crate) fn repeated_fleet(plan: &[u8], times: usize) -> serde_json::Result<Shape> {
    let mut plan: Value = serde_json::from_slice(plan)?;
    for pointer in ["/resource_changes", "/planned_values/root_module/child_modules"] {
        let Some(Value::Array(entries)) = plan.pointer_mut(pointer) else { continue };
        let workers = serde_json::to_string(
            &entries.iter().filter(|it| it["address"] != "aws_sns_topic.jobs").collect::<Vec<_>>(),
        )?;
        for copy in 1..times {
            entries.extend(serde_json::from_str::<Vec<Value>>(
                &workers.replace("w0", &format!("w{copy}")),
            )?);
        }
    }
    let names = format!(
        r#"flatten([for copy in range({times}) : [for n in range(var.workers) : format("w%d%03d", copy, n)]])"#
    );
    let root = include_str!("../fleet/config/main.tf")
        .replace(r#"[for n in range(var.workers) : format("w%04d", n)]"#, &names);
    let worker = include_bytes!("../fleet/config/worker/main.tf");
    let files = vec![
        ("main.tf".to_owned(), root.into_bytes()),
        ("worker/main.tf".to_owned(), worker.to_vec()),
    ];
    Ok(Shape { plan: serde_json::to_vec(&plan)?, files })
}
