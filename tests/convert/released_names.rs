//! A logical ID or a physical name that changes replaces a live resource, so the release's are held
//! fast.

use crate::harness::Case;

const RELEASED: &str = include_str!("../released-names.txt");

#[test]
fn the_fixtures_have_the_names_of_the_release() {
    let mut changed = Vec::new();
    for section in RELEASED.split("\n[").skip(1) {
        let (heading, lines) = section.split_once("]\n").unwrap();
        let case = match heading.split(' ').collect::<Vec<_>>()[..] {
            [name, "plan", "source"] => Case::fixture(name),
            [name, "plan", "alone"] => Case::fixture(name).json_only(),
            [name, "applied", "source"] => Case::applied(name),
            [name, "applied", "alone"] => Case::applied(name).json_only(),
            _ => panic!("[{heading}] is no heading"),
        };
        let answer: serde_json::Value = serde_json::from_slice(&case.run().unwrap().body).unwrap();
        for line in lines.lines().filter(|line| !is_in(&answer["template"], line)) {
            changed.push(format!("{heading}: {line}"));
        }
    }
    assert_eq!(changed, [""; 0]);
}

fn is_in(template: &serde_json::Value, line: &str) -> bool {
    if let Some(output) = line.strip_prefix("output ") {
        return template["Outputs"].get(output).is_some();
    }
    let mut words = line.split('\t');
    let resource = &template["Resources"][words.next().unwrap()];
    let mut names = words.map(|word| word.split_once('=').unwrap());
    resource.is_object() && names.all(|(property, name)| resource["Properties"][property] == name)
}
