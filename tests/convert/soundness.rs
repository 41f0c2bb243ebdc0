//! What must hold of any template. The fuzz targets assert it too.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// No reference dangles, and no resources wait for each other.
pub(crate) fn assert_sound(template: &Value) {
    let resources = template["Resources"].as_object().unwrap();
    let mut waits: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (name, body) in resources
        .iter()
        .map(|(name, body)| (name.as_str(), body))
        .chain([("", &template["Outputs"])])
    {
        let stated = body["DependsOn"].as_array().into_iter().flatten();
        let mut names: BTreeSet<_> = stated.map(|it| it.as_str().unwrap().to_owned()).collect();
        referenced(body, &mut names);
        names.retain(|it| !it.starts_with("AWS::") && template["Parameters"].get(it).is_none());
        assert!(
            names.iter().all(|it| resources.contains_key(it)),
            "{name} refers to one of {names:?} that is not there"
        );
        waits.insert(name, names);
    }
    while !waits.is_empty() {
        let ready: Vec<_> = waits
            .iter()
            .filter(|(_, on)| on.iter().all(|it| !waits.contains_key(it.as_str())))
            .map(|(name, _)| *name)
            .collect();
        assert!(!ready.is_empty(), "there is a cycle among {:?}", waits.keys());
        ready.iter().for_each(|name| _ = waits.remove(name));
    }
}

/// The names that a value's intrinsics read.
pub(crate) fn referenced(value: &Value, names: &mut BTreeSet<String>) {
    if let Some(name) = value["Ref"].as_str().or(value["Fn::GetAtt"][0].as_str()) {
        names.insert(name.to_owned());
    }
    let sub = &value["Fn::Sub"];
    for after in sub.as_str().or(sub[0].as_str()).unwrap_or_default().split("${").skip(1) {
        let name = after.split(['.', '}']).next().unwrap();
        if !name.starts_with('!') && sub[1].get(name).is_none() {
            names.insert(name.to_owned());
        }
    }
    let members = value
        .as_object()
        .into_iter()
        .flat_map(|it| it.values())
        .chain(value.as_array().into_iter().flatten());
    members.for_each(|member| referenced(member, names));
}
