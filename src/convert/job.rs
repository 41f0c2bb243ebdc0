//! One run of the stages from resolving to linking. `portable` makes several.

use crate::budget::Budget;
use crate::catalog::identifiers;
use crate::eval::host::Deferral;
use crate::link::{self, Assembly};
use crate::map;
use crate::map::model::Model;
use crate::map::model::overrides::Overrides;
use crate::map::settle::Drafts;
use crate::plan::Plan;
use crate::previous::{Lineage, Previous};
use crate::report::Error;
use crate::request::{Limits, Mode, Options, Secrets};
use crate::resolve::{self, KnownSecrets, Pins};
use crate::source::Source;
use crate::value::Arena;

/// The input of a conversion, once it is read.
pub(super) struct Job<'a, 'p> {
    pub(super) arena: &'a Arena,
    pub(super) plan: &'p Plan<'a>,
    pub(super) source: Option<&'p Source<'a>>,
    pub(super) secrets: KnownSecrets<'a>,
    pub(super) overrides: Option<&'a [u8]>,
    pub(super) previous: Option<&'p Previous<'a>>,
    pub(super) options: &'p Options,
    pub(super) limits: &'p Limits,
    pub(super) budget: &'p Budget,
}

/// One template, however large, and what it was made from.
pub(super) struct Linked<'a, 'p> {
    pub(super) model: Model<'a, 'p>,
    pub(super) drafts: Drafts<'a>,
    pub(super) stack: Assembly<'a>,
}

impl<'a, 'p> Job<'a, 'p> {
    /// Converts with every variable at its planned value.
    pub(super) fn plain(&self) -> Result<Linked<'a, 'p>, Error> {
        let mut model = self.resolve(None)?;
        let drafts = map::map(&mut model)?;
        let stack = link::assemble(&mut model, &drafts)?;
        Ok(Linked { model, drafts, stack })
    }

    /// Given `pins`, the variables that are not among them are left open.
    pub(super) fn resolve(&self, pins: Option<&Pins<'a>>) -> Result<Model<'a, 'p>, Error> {
        let Self { arena, plan, source, options, limits, budget, .. } = *self;
        let overrides = Overrides::read(arena, self.overrides)?;
        let deferral = match options.mode {
            Mode::Create if options.custom_resources => Deferral::Allowed,
            Mode::Create => Deferral::Advised,
            Mode::Import => Deferral::Never,
        };
        let identifiers = resolve::Identifiers {
            taken: identifiers::identifier,
            takes_any_type: identifiers::takes_any_type,
        };
        let mut resolution =
            resolve::resolve(arena, (plan, source), identifiers, pins, deferral, limits, budget)?;
        let timed_tags = std::mem::take(&mut resolution.timed_tags);
        let mut secrets = KnownSecrets::default();
        if options.secrets != Secrets::Inline {
            secrets.clone_from(&self.secrets);
            resolution.secret_keys.iter().for_each(|key| secrets.add_key(key));
        }
        let mut model = Model::new(arena, plan, options, budget, resolution, overrides, secrets);
        if let Some(previous) = self.previous {
            let pin = |address: &str| model.overrides.logical_id(address);
            model.lineage = Lineage::trace(arena, (plan, source), previous, pin, budget)?;
        }
        if let Some(source) = source {
            model.files = source.files.as_ref();
            model.warnings.extend(source.warnings.iter().cloned());
        }
        map::archives::read(&mut model, limits);
        map::timed_tags::fill(&mut model, timed_tags);
        Ok(model)
    }
}
