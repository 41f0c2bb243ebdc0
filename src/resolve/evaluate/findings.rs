//! How the evaluated values compared with the plan's.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::plan::Plan;
use crate::report::{Warning, WarningCode};
use crate::resolve::generated::Generated;
use crate::value::{InstanceId, Site, Value};

/// Arguments that hold the hash of a file. An archive that is built again has another hash for the same
/// code, so a difference here says nothing of the source.
const FILE_HASHES: [&str; 4] = ["code_sha256", "etag", "source_code_hash", "source_hash"];

/// How evaluation compared with the plan. A later verdict outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// The plan does not know the value.
    Untested,
    Equal,
    /// Equal but for a provider's normalisation.
    Equivalent,
    /// The plan knows it and no stack could, since it is computed from a generated value.
    Inexpressible,
    Unevaluated,
    Differs,
}

pub(super) struct Findings<'a> {
    /// The verdict on the value being joined.
    pub(super) verdict: Verdict,
    /// The first instance to differ at each argument. A repeated block would say the same many times.
    pub(super) differences: BTreeMap<(Option<Site<'a>>, &'a str), Option<InstanceId>>,
    pub(super) has_applied: bool,
    generated: OnceCell<Generated<'a>>,
    #[cfg(test)]
    pub(super) all: Vec<(super::merge::Subject<'a>, Verdict, [Value<'a>; 2])>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(plan: &Plan<'a>) -> Self {
        Self {
            verdict: Verdict::Untested,
            differences: BTreeMap::new(),
            has_applied: plan.managed().any(|(_, instance)| instance.is_applied()),
            generated: OnceCell::new(),
            #[cfg(test)]
            all: Vec::new(),
        }
    }

    pub(super) fn warnings(&self, plan: &Plan<'a>) -> Vec<Warning> {
        let warning = |(&(site, name), id): (&(Option<Site<'a>>, &str), &Option<InstanceId>)| {
            let subject =
                id.map_or(format!("The output `{name}`"), |id| format!("`{name}` of {}", plan[id].address));
            let place = site.map(|site| format!(" at {site}")).unwrap_or_default();
            let detail = format!(
                "{subject}{place} differs from the plan's value, which was used. Check that the source is this plan's."
            );
            Warning::new(WarningCode::SourceDiffers, detail)
        };
        self.differences.iter().filter(|((_, name), _)| !FILE_HASHES.contains(name)).map(warning).collect()
    }

    /// Whether a planned value holds the ARN or the generated ID of a resource that exists.
    pub(super) fn names_old_resource(&self, plan: &Plan<'a>, value: Value<'a>) -> bool {
        if let Value::String(text) = value {
            return self.has_applied && self.generated.get_or_init(|| Generated::new(plan)).is_in(text);
        }
        let mut found = false;
        value.each_child(|child| found = found || self.names_old_resource(plan, child));
        found
    }
}
