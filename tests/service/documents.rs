//! Committed files that describe the binary must keep up with it, and with each other.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::harness::{Server, binary, in_project};

#[test]
fn the_openapi_document_is_fresh() {
    let committed = fs::read(in_project("openapi/openapi.json")).unwrap();
    assert!(
        committed == Server::start(&[]).get("/openapi.json").body,
        "It is stale. Run: cargo run -- openapi > openapi/openapi.json"
    );
}

#[test]
fn every_setting_has_its_variable_and_a_row_in_the_operators_page() {
    let page = fs::read_to_string(in_project("docs/operating.md")).unwrap();
    let help =
        String::from_utf8(binary().args(["serve", "--help"]).output().unwrap().stdout).unwrap();
    let flags = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next());
    let flags: Vec<_> = flags.collect();
    assert!(flags.contains(&"listen"));
    for flag in flags {
        assert!(
            help.contains(&format!("TF2CFN_{}", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
        assert!(page.contains(&format!("| `--{flag}` |")), "{flag}");
    }
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in [in_project("README.md"), in_project("CHANGELOG.md")].into_iter().chain(manual()) {
        for link in links(&page).iter().filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            if !target.exists() || !anchor.is_empty() && !has_anchor(&target, anchor) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let links = links(&in_project("README.md"));
    for page in manual() {
        let link = format!("docs/{}", page.file_name().unwrap().display());
        assert!(links.contains(&link), "{link}");
    }
}

#[test]
fn every_page_that_the_code_names_exists() {
    let mention = Regex::new(r"\bdocs/[a-z-]+\.md").unwrap();
    for folder in [".ci", "deploy", "examples", "src", "tests", "tools"] {
        for file in files_under(&in_project(folder)) {
            // A file that is no text, such as a saved plan, names no page.
            let text = fs::read_to_string(&file).unwrap_or_default();
            for page in mention.find_iter(&text).map(|found| found.as_str()) {
                assert!(in_project(page).exists(), "{} names {page}", file.display());
            }
        }
    }
}

fn manual() -> impl Iterator<Item = PathBuf> {
    let files = files_under(&in_project("docs")).into_iter();
    files.filter(|file| file.extension().is_some_and(|extension| extension == "md"))
}

/// Leaves out what is installed or cached there, which is not the project's.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if !entry.file_type().unwrap().is_dir() {
            files.push(entry.path());
        } else if ["node_modules", "cache", ".terraform"].iter().all(|it| entry.file_name() != *it)
        {
            files.extend(files_under(&entry.path()));
        }
    }
    files
}

fn links(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let mut links = Vec::new();
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
            links.push(dest_url.into_string());
        }
    }
    links
}

/// A heading's anchor is its text in lower case, with hyphens for spaces and no other punctuation.
fn has_anchor(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap();
    let mut heading = String::new();
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(part) | Event::Code(part) => heading.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                if heading.to_lowercase().replace(' ', "-") == anchor {
                    return true;
                }
            }
            _ => {}
        }
    }
    false
}
