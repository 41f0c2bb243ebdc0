//! Holds `src` to the shape that `docs/architecture.md` draws.

#![cfg(test)]

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use regex::Regex;

use self::imports::Module;

static MODULES: LazyLock<Vec<Module>> = LazyLock::new(imports::modules);

/// Each may import only from those before it.
const LAYERS: [&str; 25] = [
    "budget",
    "address",
    "value",
    "schema",
    "provider",
    "template",
    "report",
    "request",
    "plan",
    "source",
    "eval",
    "saved_plan",
    "resolve",
    "catalog",
    "graph",
    "place",
    "deployment",
    "previous",
    "map",
    "link",
    "passes",
    "emit",
    "convert",
    "http",
    "cli",
];

/// What a layer must not import although it comes earlier.
const BARRED: [(&str, &[&str]); 4] = [
    ("eval", &["provider", "plan", "template"]),
    ("resolve", &["template"]),
    ("passes", &["map", "link"]),
    ("emit", &["map", "link", "passes"]),
];

/// A recursive interpreter is a circle. A larger one than this has stopped being one thing.
const LARGEST_CIRCLE: usize = 4;

fn layer_of(module: &str) -> &str {
    module.split("::").next().unwrap()
}

/// The sets of nodes that all reach each other.
fn circles<'a>(edges: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<BTreeSet<&'a str>> {
    let (mut graph, mut nodes) = (DiGraph::new(), BTreeMap::new());
    for (from, to) in edges {
        let [from, to] =
            [from, to].map(|name| *nodes.entry(name).or_insert_with(|| graph.add_node(name)));
        graph.add_edge(from, to, ());
    }
    let large = tarjan_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1);
    large.map(|nodes| nodes.iter().map(|node| graph[*node]).collect()).collect()
}

fn edges() -> impl Iterator<Item = (&'static str, &'static str)> {
    MODULES.iter().flat_map(|from| from.imports.iter().map(|to| (from.name.as_str(), to.as_str())))
}

#[test]
fn layers_import_one_way() {
    let position = |module| {
        let layer = layer_of(module);
        LAYERS.iter().position(|it| *it == layer).unwrap_or_else(|| panic!("{layer} is no layer"))
    };
    let is_barred = |from, to| {
        BARRED
            .iter()
            .any(|(layer, barred)| *layer == layer_of(from) && barred.contains(&layer_of(to)))
    };
    let wrong: Vec<_> = edges()
        .filter(|&(from, to)| position(to) > position(from) || is_barred(from, to))
        .collect();
    assert_eq!(wrong, []);
}

/// Among the files and folders of one folder, no folder is on a circle with anything.
#[test]
fn folders_inside_a_layer_import_one_way() {
    let is_folder = |name: &str| MODULES.iter().any(|it| it.name == name && it.is_folder);
    let mut wrong = Vec::new();
    for folder in MODULES.iter().filter(|it| it.is_folder) {
        let child = |name| child_of(&folder.name, name);
        let siblings = edges().filter_map(|(from, to)| child(from).zip(child(to)));
        let mut found = circles(siblings);
        found.retain(|circle| circle.iter().any(|name| *name != folder.name && is_folder(name)));
        wrong.extend(found);
    }
    assert_eq!(wrong, []);
}

/// The file or folder, directly in `folder`, that holds a module. `mod.rs` goes by the folder's
/// name.
fn child_of<'a>(folder: &str, module: &'a str) -> Option<&'a str> {
    if module == folder {
        return Some(module);
    }
    let inside = module.strip_prefix(folder)?.strip_prefix("::")?;
    Some(&module[..folder.len() + "::".len() + layer_of(inside).len()])
}

#[test]
fn no_files_form_a_large_circle() {
    let mut found = circles(edges());
    found.retain(|circle| circle.len() > LARGEST_CIRCLE);
    assert_eq!(found, []);
}

/// The modules, outside some layers, whose code matches a pattern.
fn matching(pattern: &str, outside: &[&str]) -> Vec<&'static str> {
    let pattern = Regex::new(pattern).unwrap();
    let is_wrong =
        |it: &Module| !outside.contains(&layer_of(&it.name)) && pattern.is_match(&it.code);
    MODULES.iter().filter(|it| is_wrong(it)).map(|it| it.name.as_str()).collect()
}

#[test]
fn only_the_binary_does_input_and_output() {
    let effect = r"\b(fs|env|process|tokio)::|\b(TcpStream|SystemTime)\b|\be?println!";
    let mut readers = matching(effect, &["http", "cli"]);
    readers.sort_unstable();
    // These read the rules and the custom types, for the build script and under `live-rules`.
    assert_eq!(readers, ["catalog::sections", "schema::custom"]);
}

#[test]
fn only_the_catalog_and_the_provider_name_terraform_types() {
    assert_eq!(matching(r#""aws(cc)?_"#, &["catalog", "provider"]), [""; 0]);
}
