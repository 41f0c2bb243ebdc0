//! How the evaluated values compared with the plan's, and the warnings that follow.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::plan::Plan;
use crate::provider::normalisation::FILE_HASHES;
use crate::report::{Warning, WarningCode};
use crate::resolve::generated::Generated;
use crate::value::{InstanceId, Site, Value};

pub(crate) struct Findings<'a> {
    /// How far the value being joined agrees.
    pub(crate) agreement: Agreement,
    /// The first instance to differ at each argument. A repeated block would say the same many
    /// times.
    pub(crate) differences: BTreeMap<(Option<Site<'a>>, &'a str), Option<InstanceId>>,
    pub(crate) has_applied: bool,
    generated: OnceCell<Generated<'a>>,
    #[cfg(test)]
    pub(crate) all: Vec<(MergeSubject<'a>, Agreement, [Value<'a>; 2])>,
}

/// How evaluation compared with the plan. A later variant outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Agreement {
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

/// The argument or output that is being joined.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(crate) struct MergeSubject<'a> {
    /// `None` for a root output.
    pub(crate) id: Option<InstanceId>,
    pub(crate) name: &'a str,
    pub(crate) site: Option<Site<'a>>,
    pub(crate) is_applied: bool,
    /// The provider marks it whatever it holds, so the plan's mark says nothing.
    pub(crate) is_sensitive: bool,
    /// Evaluation has found a secret in it, which accounts for the plan's mark on a whole
    /// collection.
    pub(crate) has_own_secret: bool,
    /// The plan is expected to differ, as under `ignore_changes`.
    pub(crate) is_quiet: bool,
    /// With no schema, an object's other members may be the provider's own.
    pub(crate) is_untyped: bool,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(plan: &Plan<'a>) -> Self {
        Self {
            agreement: Agreement::Untested,
            differences: BTreeMap::new(),
            has_applied: plan.managed().any(|(_, instance)| instance.is_applied()),
            generated: OnceCell::new(),
            #[cfg(test)]
            all: Vec::new(),
        }
    }

    pub(crate) fn warnings(&self, plan: &Plan<'a>) -> Vec<Warning> {
        let warning = |(&(site, name), id): (&(Option<Site<'a>>, &str), &Option<InstanceId>)| {
            let subject = id.map_or(format!("The output `{name}`"), |id| {
                format!("`{name}` of {}", plan[id].address)
            });
            let place = site.map(|site| format!(" at {site}")).unwrap_or_default();
            let detail = format!(
                "{subject}{place} differs from the plan's value, which was used. Check that the \
                 source is this plan's."
            );
            Warning::new(WarningCode::SourceDiffers, detail)
        };
        self.differences
            .iter()
            .filter(|((_, name), _)| !FILE_HASHES.contains(name))
            .map(warning)
            .collect()
    }

    /// Whether a planned value holds the ARN or the generated ID of a resource that exists.
    pub(crate) fn names_old_resource(&self, plan: &Plan<'a>, value: Value<'a>) -> bool {
        if let Value::String(text) = value {
            return self.has_applied
                && self.generated.get_or_init(|| Generated::new(plan)).is_in(text);
        }
        let mut found = false;
        value.each_child(|child| found = found || self.names_old_resource(plan, child));
        found
    }
}

impl<'a> MergeSubject<'a> {
    pub(crate) fn new(id: Option<InstanceId>, name: &'a str, site: Option<Site<'a>>) -> Self {
        Self {
            id,
            name,
            site,
            is_applied: false,
            is_sensitive: false,
            has_own_secret: false,
            is_quiet: false,
            is_untyped: false,
        }
    }
}
