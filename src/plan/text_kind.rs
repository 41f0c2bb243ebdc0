//! Text that is not JSON goes in, and whether it is a configuration or a plan for people comes out.
//!
//! Both often hold what reads as JSON, such as `tags = {}` or a policy. So they are told by their
//! own lines, and never by the objects in them.

const BLOCK_TYPES: [&str; 16] = [
    "action",
    "check",
    "data",
    "dependency",
    "ephemeral",
    "import",
    "include",
    "locals",
    "module",
    "moved",
    "output",
    "provider",
    "removed",
    "resource",
    "terraform",
    "variable",
];

const PLAN_PHRASES: [&str; 3] =
    ["will perform the following actions", "No changes.", "Changes to Outputs:"];

/// Whether the first thing after the comments is a block of a configuration.
pub(super) fn opens_as_configuration(text: &str) -> bool {
    let mut rest = text.trim_start();
    loop {
        let end_of_comment = if rest.starts_with("/*") {
            "*/"
        } else if rest.starts_with('#') || rest.starts_with("//") {
            "\n"
        } else {
            return opens_block(rest);
        };
        rest = rest.split_once(end_of_comment).map_or("", |(_, after)| after.trim_start());
    }
}

pub(super) fn holds_configuration(text: &str) -> bool {
    text.lines().any(|line| opens_block(line.trim_start()))
}

/// `plan -json` has the same phrases inside its objects, where they do not count.
pub(super) fn holds_plan_for_people(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.contains("{\""));
    lines.any(|line| PLAN_PHRASES.iter().any(|phrase| line.contains(phrase)))
}

/// Whether the text starts as `module "network" {` does.
fn opens_block(text: &str) -> bool {
    let Some(rest) = BLOCK_TYPES.iter().find_map(|word| text.strip_prefix(word)) else {
        return false;
    };
    let line = rest.lines().next().unwrap_or_default();
    let Some((labels, _)) = line.split_once('{') else { return false };
    let is_whole_word = rest.starts_with([' ', '\t', '"', '{']);
    let is_label_part = |it: char| it.is_alphanumeric() || " \t\"_-".contains(it);
    is_whole_word && labels.split_whitespace().count() <= 2 && labels.chars().all(is_label_part)
}
