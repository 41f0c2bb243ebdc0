//! Holds what each type achieves against a committed record, so that a regression is named.
//!
//! Each file of `record/` has a line for each type, in order of name: the type and its [`Score`].
//! A score that differs either way is a [`Change`]. With `UPDATE` set, the file is rewritten.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};
use std::path::Path;
use std::{env, fs};

const HEADING: &str = "type\tconverted\tkept\n";

/// What the made-up resources of one type achieve together.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Score {
    /// The conversions in which the resource is not skipped.
    pub(super) converted: usize,
    /// The arguments that those have and do not lose.
    pub(super) kept: usize,
}

type Scores<'a> = BTreeMap<&'a str, Score>;

/// A type whose score is not the recorded one. It has none if it is not supported.
pub(super) struct Change {
    pub(super) type_name: String,
    recorded: Option<Score>,
    achieved: Option<Score>,
}

/// `achieved` has the types whose names start with `prefix`. The lines of others are left alone.
pub(super) fn check(file: &str, achieved: &Scores<'_>, prefix: &str) -> Vec<Change> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/convert/made_up/record").join(file);
    let text = fs::read_to_string(&path).unwrap();
    let (recorded, mut others): (Scores<'_>, Scores<'_>) =
        text.lines().skip(1).map(parse).partition(|(name, _)| name.starts_with(prefix));
    if env::var_os("UPDATE").is_none() {
        return changes(&recorded, achieved);
    }
    others.extend(achieved);
    fs::write(&path, print(&others)).unwrap();
    Vec::new()
}

fn changes(recorded: &Scores<'_>, achieved: &Scores<'_>) -> Vec<Change> {
    let names: BTreeSet<_> = recorded.keys().chain(achieved.keys()).copied().collect();
    let change = |name: &str| Change {
        type_name: name.to_owned(),
        recorded: recorded.get(name).copied(),
        achieved: achieved.get(name).copied(),
    };
    names.into_iter().map(change).filter(|it| it.recorded != it.achieved).collect()
}

fn parse(line: &str) -> (&str, Score) {
    let [name, converted, kept] = line.split('\t').collect::<Vec<_>>()[..] else {
        panic!("This line of the record does not have three fields: {line}");
    };
    (name, Score { converted: converted.parse().unwrap(), kept: kept.parse().unwrap() })
}

fn print(scores: &Scores<'_>) -> String {
    let mut text = HEADING.to_owned();
    for (name, Score { converted, kept }) in scores {
        writeln!(text, "{name}\t{converted}\t{kept}").unwrap();
    }
    text
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.type_name;
        let Some(was) = self.recorded else { return write!(f, "{name} is not on record") };
        let Some(now) = self.achieved else { return write!(f, "{name} REGRESSED: not supported") };
        let is_worse = now.converted < was.converted || now.kept < was.kept;
        let verb = if is_worse { "REGRESSED" } else { "improved" };
        write!(f, "{name} {verb}: converted {} -> {}", was.converted, now.converted)?;
        write!(f, ", arguments kept {} -> {}", was.kept, now.kept)
    }
}

#[test]
fn each_kind_of_change_is_named() {
    let scores = |text: &'static str| text.lines().map(parse).collect();
    let recorded = scores("better\t1\t1\ngone\t2\t2\nloses\t2\t5\nsame\t2\t2\nstops\t2\t0");
    let achieved = scores("better\t2\t1\nloses\t2\t4\nnew\t2\t2\nsame\t2\t2\nstops\t0\t0");
    let lines: Vec<_> = changes(&recorded, &achieved).iter().map(Change::to_string).collect();
    assert_eq!(
        lines,
        [
            "better improved: converted 1 -> 2, arguments kept 1 -> 1",
            "gone REGRESSED: not supported",
            "loses REGRESSED: converted 2 -> 2, arguments kept 5 -> 4",
            "new is not on record",
            "stops REGRESSED: converted 2 -> 0, arguments kept 0 -> 0",
        ]
    );
}
