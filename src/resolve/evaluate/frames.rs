//! Module instances, and what names mean inside one.

use rustc_hash::FxHashMap;

use crate::plan::ModuleId;
use crate::source::{Declaration, Module, Name};
use crate::value::Value;

/// A module instance. Unlike the plan's, these include the ones that hold no resource.
#[derive(Clone, Copy)]
pub(super) struct ModuleFrame<'a, 'e> {
    pub(super) id: usize,
    pub(super) module: &'e Module<'a>,
    pub(super) planned: Option<ModuleId>,
    /// The calling instance and its `module` block.
    pub(super) caller: Option<(&'e ModuleFrame<'a, 'e>, &'e Declaration<'a>)>,
    /// Null if the call is not repeated.
    pub(super) key: Value<'a>,
}

#[derive(Default)]
pub(super) struct Frames<'a, 'e> {
    /// By the caller's `id`, the call's index and the key's text.
    pub(super) children: FxHashMap<(usize, usize, &'a str), &'e ModuleFrame<'a, 'e>>,
    pub(super) by_module: FxHashMap<ModuleId, Option<&'e ModuleFrame<'a, 'e>>>,
}

/// What names mean in the expression being evaluated.
#[derive(Clone, Copy, Default)]
pub(super) struct ModuleScope<'a, 'e> {
    /// `None` in a template file, which sees only its own variables.
    pub(super) frame: Option<&'e ModuleFrame<'a, 'e>>,
    /// The block that `each` and `count` speak of, and the key of this instance of it.
    pub(super) each: Option<(&'e Declaration<'a>, Value<'a>)>,
    /// By `Position::file`.
    pub(super) paths: &'a [&'a str],
}

impl<'a, 'e> ModuleFrame<'a, 'e> {
    pub(super) fn get(&self, name: Name<'a>) -> Option<&'e Declaration<'a>> {
        self.module.declarations.get(name)
    }

    pub(super) fn scope(
        &'e self,
        each: Option<(&'e Declaration<'a>, Value<'a>)>,
    ) -> ModuleScope<'a, 'e> {
        ModuleScope { frame: Some(self), each, paths: self.module.paths }
    }
}
