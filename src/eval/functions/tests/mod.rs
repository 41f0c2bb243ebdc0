//! Compares the functions with Terraform's, and their symbolic results with their known ones.

mod host;
mod symbols;

use self::host::TestHost;

use crate::eval::functions::{all, json_text, planned};
use crate::value::Arena;

/// Each line is an expression and what `terraform console` gave for it.
const RECORDED: &str = include_str!("../../../../tests/functions/recorded.tsv");

#[test]
fn every_expression_gives_what_terraform_gave() {
    let arena = Arena::for_tests();
    let differences: Vec<_> = RECORDED
        .lines()
        .filter_map(|line| {
            let (expression, expected) = line.split_once('\t').unwrap();
            let actual = match TestHost::new(&arena).run(expression) {
                Ok(value) => planned(&arena, value)
                    .map_or_else(|| format!("{value:?}"), json_text::encode_known),
                Err(_) => "error".to_owned(),
            };
            (actual != expected)
                .then(|| format!("{expression}\n  terraform: {expected}\n  ours:      {actual}"))
        })
        .collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn every_function_has_a_recorded_case() {
    let is_recorded = |name| RECORDED.lines().any(|line| line.starts_with(&format!("{name}(")));
    let missing: Vec<_> =
        all().map(|function| function.name).filter(|name| !is_recorded(*name)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_recording_is_of_todays_cases() {
    let cases = include_str!("../../../../tests/functions/cases.txt").lines();
    let cases = cases.filter(|line| !line.is_empty() && !line.starts_with(['#', '@']));
    let recorded = RECORDED.lines().map(|line| line.split('\t').next());
    assert!(
        cases.map(|case| case.split(" <=> ").next()).eq(recorded),
        "run tools/functions/record.py"
    );
}

#[test]
fn what_cannot_be_known_says_why() {
    let bomb = (1..40).fold("a0: &a0 [x, x]".to_owned(), |yaml, n| {
        format!("{yaml}\\na{n}: &a{n} [*a{0}, *a{0}]", n - 1)
    });
    for (expression, reason) in [
        ("timestamp()", "`timestamp` gives another value"),
        ("plantimestamp()", "another value"),
        ("uuid()", "another value"),
        (r#"bcrypt("a")"#, "another value"),
        (r#"base64gzip("a")"#, "compressor"),
        (r#"rsadecrypt("a", "b")"#, "not evaluated"),
        (r#"abspath(".")"#, "machine"),
        (r#"pathexpand("~/a")"#, "machine"),
        (r#"file("/etc/hostname")"#, "`sources`"),
        (r#"fileexists("../a")"#, "`sources`"),
        (r#"provider::aws::arn_parse("a")"#, "`provider::aws::arn_parse`"),
        ("1 / 0", "infinite"),
        ("0 * -1", "negative"),
        (r#"regex("(?=a)", "a")"#, "could not be read"),
        (r#"yamldecode("!!binary YQ==")"#, "not supported"),
        ("pow(10, 999999)", "infinite"),
        (r#"tonumber("1e999999999")"#, "too many digits"),
        (r#"tonumber("1e900") * tonumber("1e900")"#, "too many digits"),
        (r#"format("%99999999999999999999d", 1)"#, "max-value-bytes"),
        (r#"format("%.999999999f", 1)"#, "precision"),
        (r#"indent(99999999999, "a\n")"#, "max-value-bytes"),
        ("setproduct(range(999), range(999), range(999))", "max-value-bytes"),
        (r#"replace(format("%99999s", ""), " ", format("%99999s", ""))"#, "max-value-bytes"),
        (r#"replace(format("%99999s", ""), "/ /", format("%99999s", ""))"#, "max-value-bytes"),
        (r#"join(format("%99999s", ""), range(999))"#, "max-value-bytes"),
        (r#"regex("((.{999}){999}){999}", "")"#, "too large"),
        (&format!("yamldecode(\"{bomb}\")"), "max-value-bytes"),
    ] {
        let arena = Arena::for_tests();
        let unknown =
            TestHost::new(&arena).run(expression).unwrap().first_unknown().expect(expression);
        assert!(unknown.detail.contains(reason), "{expression}: {unknown}");
    }
}
