//! The names of the workspace and of the working folder, which the plan's JSON does not give.
//!
//! A first pass gives each a stand-in. Where that shows in a text that the plan knows, the name can
//! be read off, and a second pass uses it.

use crate::source::Source;
use crate::value::Value;

/// Any function of case, space or punctuation changes these, so one is found only where the name is
/// whole.
const WORKSPACE: &str = "\u{f8ff}Work-space_ ./\u{f8ff}";

const FOLDER: &str = "\u{f8ff}Fol-der_ ./\u{f8ff}";

#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings<'a> {
    workspace: HiddenName<'a>,
    folder: HiddenName<'a>,
}

#[derive(Clone, Copy, Default)]
enum HiddenName<'a> {
    #[default]
    Unasked,
    /// The stand-in has been given out, and this is the name that the plan's values show.
    Asked(Option<&'a str>),
    Contradicted,
    /// What later passes use.
    Settled(Option<&'a str>),
}

impl<'a> Surroundings<'a> {
    /// What another pass should start from, if this one used a stand-in.
    pub(super) fn learned(self, source: &Source<'a>) -> Option<Self> {
        let selected =
            || str::from_utf8(source.files.as_ref()?.get(".terraform/environment")?).ok();
        let is_asked = |name| matches!(name, HiddenName::Asked(_) | HiddenName::Contradicted);
        if !is_asked(self.workspace) && !is_asked(self.folder) {
            return None;
        }
        Some(Self {
            workspace: self.workspace.settled(selected().map(str::trim)),
            folder: self.folder.settled(None),
        })
    }

    /// `terraform.workspace`, or `None` if the plan does not show it.
    pub(super) fn workspace(&mut self) -> Option<Value<'a>> {
        self.workspace.ask(WORKSPACE)
    }

    /// `basename(path.cwd)`, or `None` if the plan does not show it.
    pub(super) fn folder(&mut self) -> Option<Value<'a>> {
        self.folder.ask(FOLDER)
    }

    /// Compares an evaluated text with the plan's.
    pub(super) fn observe(&mut self, evaluated: Value<'a>, planned: Value<'a>) {
        let Some((evaluated, planned)) = evaluated.as_str().zip(planned.as_str()) else { return };
        let read_off = |stand_in: &str| {
            let (before, after) = evaluated.split_once(stand_in)?;
            planned.strip_prefix(before)?.strip_suffix(after)
        };
        for (name, stand_in) in [(&mut self.workspace, WORKSPACE), (&mut self.folder, FOLDER)] {
            let HiddenName::Asked(earlier) = *name else { continue };
            // Names often pass through `replace(name, "_", "-")`, which left one with no dash as it
            // was.
            let undashed = || read_off(&stand_in.replace('_', "-")).filter(|it| !it.contains('-'));
            if let Some(seen) = read_off(stand_in).or_else(undashed) {
                *name = if earlier.is_none_or(|it| it == seen) {
                    HiddenName::Asked(Some(seen))
                } else {
                    HiddenName::Contradicted
                };
            }
        }
    }
}

impl<'a> HiddenName<'a> {
    fn settled(self, otherwise: Option<&'a str>) -> Self {
        match self {
            Self::Asked(name) => Self::Settled(name.or(otherwise)),
            Self::Contradicted => Self::Settled(None),
            _ => self,
        }
    }

    fn ask(&mut self, stand_in: &'static str) -> Option<Value<'a>> {
        match *self {
            Self::Settled(name) => return name.map(Value::String),
            Self::Unasked => *self = Self::Asked(None),
            Self::Asked(_) | Self::Contradicted => {}
        }
        Some(Value::String(stand_in))
    }
}
