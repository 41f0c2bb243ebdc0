//! One spelling for JSON documents that AWS, or the provider, takes as the same.
//!
//! It only decides whether an evaluated document agrees with the plan's, and never goes into a
//! template. Each recursion here is bounded by the depth of a value, or by the JSON parser's own
//! limit.

use serde_json::{Map, Value as Json};

/// The members of an ECS container definition, at any depth. The provider decodes one into the
/// API's types, which matches these in any case and drops all others.
const CONTAINER_MEMBERS: &str = "add appProtocol capabilities command condition containerName containerPath containerPort \
     containerPortRange cpu credentialSpecs credentialsParameter dependsOn devices \
     disableNetworking dnsSearchDomains dnsServers dockerLabels dockerSecurityOptions drop \
     enabled entryPoint environment environmentFiles essential extraHosts firelensConfiguration \
     hardLimit healthCheck hostPath hostPort hostname ignoredExitCodes image initProcessEnabled \
     interactive interval ipAddress links linuxParameters logConfiguration logDriver maxSwap \
     memory memoryReservation mountOptions mountPoints name namespace options permissions \
     portMappings privileged protocol pseudoTerminal readOnly readonlyRootFilesystem \
     repositoryCredentials resourceRequirements restartAttemptPeriod restartPolicy retries \
     secretOptions secrets sharedMemorySize size softLimit sourceContainer sourceVolume \
     startPeriod startTimeout stopTimeout swappiness systemControls timeout tmpfs type ulimits \
     user value valueFrom versionConsistency volumesFrom workingDirectory";

/// Those of them whose keys are the user's own.
const CONTAINER_MAPS: [&str; 2] = ["dockerLabels", "options"];

/// Members that AWS fills in: the key of the object that has one, or `""` for any; its name; and
/// its value.
const DEFAULTS: [(&str, &str, &str); 6] = [
    ("", "essential", "true"),
    ("", "protocol", "tcp"),
    ("healthCheck", "interval", "30"),
    ("healthCheck", "retries", "3"),
    ("healthCheck", "timeout", "5"),
    ("fargatePlatformConfiguration", "platformVersion", "LATEST"),
];

/// Order, a list of one, quotes around a scalar and members at their default make no difference.
pub(super) fn canonical(json: &Json) -> String {
    let is_container = |it: &Json| {
        let has = |name: &str| {
            it.as_object().is_some_and(|it| it.keys().any(|key| key.eq_ignore_ascii_case(name)))
        };
        has("image") && has("name")
    };
    match json {
        Json::Array(items) if items.iter().all(is_container) => spelled(&as_ecs_reads(json), ""),
        _ => spelled(json, ""),
    }
}

fn as_ecs_reads(json: &Json) -> Json {
    match json {
        Json::Array(items) => items.iter().map(as_ecs_reads).collect(),
        Json::Object(members) => {
            let mut kept = Map::new();
            for (key, value) in members {
                let mut names = CONTAINER_MEMBERS.split_ascii_whitespace();
                let Some(name) = names.find(|name| name.eq_ignore_ascii_case(key)) else {
                    continue;
                };
                let value = if CONTAINER_MAPS.contains(&name) {
                    value.clone()
                } else {
                    as_ecs_reads(value)
                };
                kept.insert(name.to_owned(), value);
            }
            Json::Object(kept)
        }
        scalar => scalar.clone(),
    }
}

/// Empty for what is not set. `key` is the one that the value is under.
fn spelled(json: &Json, key: &str) -> String {
    let (open, mut parts): (_, Vec<_>) = match json {
        Json::Array(items) => ('[', items.iter().map(|item| spelled(item, key)).collect()),
        // Anyone, in a policy.
        Json::Object(members)
            if key == "Principal" && members.len() == 1 && is_anyone(members.get("AWS")) =>
        {
            return spelled(&Json::from("*"), "");
        }
        Json::Object(members) => {
            ('{', members.keys().map(|name| spelled_member(members, name, key)).collect())
        }
        scalar => {
            let text = scalar_text(scalar);
            // IAM reads an account's ID back as the ARN of its root.
            let account = text.strip_suffix(":root").and_then(|arn| arn.split_once(":iam::"));
            return match (key, account) {
                ("AWS", Some((_, id))) => format!("{}:{id}", id.len()),
                _ if matches!(text.as_str(), "" | "false" | "0") => String::new(),
                _ => format!("{}:{text}", text.len()),
            };
        }
    };
    if open == '{' || parts.iter().all(String::is_empty) {
        parts.retain(|part| !part.is_empty());
    }
    parts.sort_unstable();
    parts.dedup();
    if parts.is_empty() || open == '[' && parts.len() == 1 {
        parts.concat()
    } else {
        format!("{open}{})", parts.join(","))
    }
}

fn spelled_member(members: &Map<String, Json>, name: &str, outer_key: &str) -> String {
    let Some(value) = members.get(name) else { return String::new() };
    let is_it = |&(outer, member, default): &(&str, &str, &str)| {
        member == name && (outer.is_empty() || outer == outer_key) && scalar_text(value) == default
    };
    if DEFAULTS.iter().any(is_it)
        || name == "hostPort" && members.get("containerPort") == Some(value)
    {
        return String::new();
    }
    let text = spelled(value, name);
    if text.is_empty() { text } else { format!("{}:{name}{text}", name.len()) }
}

fn is_anyone(principals: Option<&Json>) -> bool {
    match principals {
        Some(Json::Array(all)) => all.len() == 1 && is_anyone(all.first()),
        other => other.is_some_and(|it| it == "*"),
    }
}

/// The provider reads a number as a float and writes it anew, so `1.0` comes back as `1`.
fn scalar_text(scalar: &Json) -> String {
    match scalar {
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Json::Number(_) | Json::Bool(_) => scalar.to_string(),
        Json::Null | Json::Array(_) | Json::Object(_) => String::new(),
    }
}
