//! Holds the folders of `src` to one direction of imports, as `docs/architecture.md` draws them.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each may import only from those before it.
const LAYERS: [&str; 22] = [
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
    "resolve",
    "catalog",
    "graph",
    "place",
    "deployment",
    "map",
    "link",
    "passes",
    "emit",
    "convert",
    "http",
    "cli",
];

/// The product's files in a folder, each without its tests.
fn code_under(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_tests =
        |path: &PathBuf| ["tests", "made_up", "check"].iter().any(|name| path.file_stem().unwrap() == *name);
    let read = |path: PathBuf| {
        if path.is_dir() {
            return code_under(&path);
        }
        let text = path.extension().filter(|it| *it == "rs").map(|_| fs::read_to_string(&path).unwrap());
        Vec::from_iter(text.map(|text| (path, text.split("mod tests {").next().unwrap().to_owned())))
    };
    paths.filter(|path| !is_tests(path)).flat_map(read).collect()
}

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn every_folder_is_a_layer() {
    for entry in fs::read_dir(source()).unwrap().map(|entry| entry.unwrap()).filter(|it| it.path().is_dir()) {
        assert!(
            LAYERS.iter().any(|layer| entry.file_name() == *layer),
            "{entry:?} has no place in the order"
        );
    }
}

#[test]
fn imports_run_one_way() {
    let import = Regex::new(r"\b(?:crate|tf2cfn)::(\{[^;]*|\w+)|\b((?:super::)+)(\w+)").unwrap();
    let first_names = Regex::new(r"(?:^\{?|,)\s*(\w+)").unwrap();
    let mut wrong = Vec::new();
    for (position, layer) in LAYERS.iter().enumerate().filter(|(_, layer)| **layer != "cli") {
        for (path, code) in code_under(&source().join(layer)) {
            let depth =
                path.strip_prefix(source()).unwrap().iter().count() - usize::from(path.ends_with("mod.rs"));
            for found in import.captures_iter(&code) {
                let reaches_root = found.get(2).is_some_and(|it| it.len() / "super::".len() == depth);
                let names =
                    found.get(1).or(found.get(3).filter(|_| reaches_root)).map_or("", |it| it.as_str());
                for name in first_names.captures_iter(names).map(|it| it.get(1).unwrap().as_str()) {
                    // What the library exports comes from `convert` and all before it.
                    let owner = LAYERS.iter().position(|it| *it == name).unwrap_or(LAYERS.len() - 2);
                    wrong.extend((owner > position).then(|| format!("{} imports {name}", path.display())));
                }
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn only_the_last_two_layers_do_input_and_output() {
    let effect = Regex::new(r"\b(fs|env|process|tokio)::|\b(TcpStream|SystemTime)\b|\be?println!").unwrap();
    for (path, code) in LAYERS[..LAYERS.len() - 2].iter().flat_map(|layer| code_under(&source().join(layer)))
    {
        // The build script reads the rule files through this one.
        assert!(!effect.is_match(&code) || path.ends_with("catalog/sections.rs"), "{}", path.display());
    }
}
