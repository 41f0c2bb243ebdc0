//! The text of the rule files, by the name of a type or a definition, and what is compiled from it.
//!
//! The build script embeds the sections, sorted. Under `live-rules` they are read from the working
//! directory instead.

use std::sync::OnceLock;

use crate::catalog::sections::RuleSection;

/// Every section, by name and then as written.
#[cfg(not(feature = "live-rules"))]
pub(super) fn sections() -> &'static [RuleSection<'static>] {
    static EMBEDDED: &[RuleSection<'static>] = include!(concat!(env!("OUT_DIR"), "/sections.rs"));
    EMBEDDED
}

/// Every section, by name and then as written.
#[cfg(feature = "live-rules")]
pub(super) fn sections() -> &'static [RuleSection<'static>] {
    use crate::catalog::sections::{FOLDER, index, read_folder};

    static LIVE: OnceLock<Vec<RuleSection<'static>>> = OnceLock::new();
    LIVE.get_or_init(|| {
        let files = read_folder(FOLDER.as_ref()).map_err(|error| format!("{FOLDER}: {error}"));
        unless_faulty(files.and_then(|files| index(files.leak()))).unwrap_or_default()
    })
}

/// The sections of one name, and the position of the first.
pub(super) fn named(name: &str) -> Option<(usize, &'static [RuleSection<'static>])> {
    let first = sections().partition_point(|section| section.name < name);
    let rest = sections().get(first..)?;
    let count = rest.iter().take_while(|section| section.name == name).count();
    if count == 0 { None } else { Some((first, rest.get(..count)?)) }
}

/// What was compiled, or `None` for a fault in a rule file.
///
/// A test rules out faults in the embedded rules. No test has seen the files that `live-rules`
/// reads, so there a fault stops the program, or its type would pass for one that has no rule.
#[expect(clippy::panic, reason = "only under `live-rules`, a feature for those who write rules")]
pub(super) fn unless_faulty<T>(compiled: Result<T, String>) -> Option<T> {
    match compiled {
        Err(fault) if cfg!(feature = "live-rules") => panic!("fault in the rules: {fault}"),
        compiled => compiled.ok(),
    }
}

/// One value for each name that has sections, made when it is first asked for.
pub(super) struct PerName<T>(OnceLock<Vec<OnceLock<T>>>);

impl<T> PerName<T> {
    pub(super) const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// `None` if no section has this name.
    pub(super) fn get_or_compile(
        &self,
        name: &str,
        compile: impl FnOnce(&'static [RuleSection<'static>]) -> T,
    ) -> Option<&T> {
        let (position, own) = named(name)?;
        let cells = self.0.get_or_init(|| sections().iter().map(|_| OnceLock::new()).collect());
        Some(cells.get(position)?.get_or_init(|| compile(own)))
    }
}
