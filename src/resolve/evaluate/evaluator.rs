//! The state of one pass over the configuration.
//!
//! The files beside this one are functions over it. Lifting and reconciling keep their own state
//! here, and see nothing else of it but through their traits, which `hosts` implements.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::eval::environment::Progress;
use crate::eval::functions;
use crate::eval::host::{Deferral, Host};
use crate::plan::Plan;
use crate::request::Limits;
use crate::resolve::block::Resolved;
use crate::resolve::evaluate::contexts::Contexts;
use crate::resolve::evaluate::frames::{Frames, ModuleScope};
use crate::resolve::evaluate::memo::Memo;
use crate::resolve::evaluate::shape::AttributePart;
use crate::resolve::evaluate::surroundings::Surroundings;
use crate::resolve::lift::domains::Domains;
use crate::resolve::lift::state::{Lifting, Pins};
use crate::resolve::reconcile::findings::Findings;
use crate::source::Source;
use crate::source::hcl::{Expr, Position};
use crate::value::{Arena, Context, InstanceId, Site, SymbolicKeys, Term, Type, Value};

pub(super) struct Evaluator<'a, 'e> {
    pub(super) arena: &'a Arena,
    pub(super) plan: &'e Plan<'a>,
    pub(super) inputs: PassInputs<'a, 'e>,
    pub(super) frames: Frames<'a, 'e>,
    pub(super) memo: Memo<'a, 'e>,
    pub(super) scope: ModuleScope<'a, 'e>,
    /// By `InstanceId`.
    pub(super) instances: Vec<Option<Resolved<'a>>>,
    /// What lies behind each attribute symbol that has members.
    pub(super) parts: FxHashMap<(InstanceId, &'a str), AttributePart<'a>>,
    /// Parsed template files, by their text.
    pub(super) templates: FxHashMap<&'a str, Option<Expr<'a>>>,
    /// By the address of the provider's type or block, the depth, and whether it is a block.
    pub(super) schema_types: FxHashMap<(usize, u8, bool), &'a Type<'a>>,
    /// The keys that were made from a secret. A key cannot carry a mark.
    pub(super) secret_keys: BTreeSet<&'a str>,
    pub(super) symbolic_keys: SymbolicKeys<'a>,
    pub(super) has_asked_the_time: bool,
    pub(super) surroundings: Surroundings<'a>,
    pub(super) contexts: Contexts<'a>,
    pub(super) progress: Progress<'a>,
    pub(super) findings: Findings<'a>,
    pub(super) lifting: Lifting<'a>,
    pub(super) domains: Domains<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct PassInputs<'a, 'e> {
    pub(super) arena: &'a Arena,
    pub(super) plan: &'e Plan<'a>,
    pub(super) source: &'e Source<'a>,
    pub(super) portable: bool,
    pub(super) deferral: Deferral,
    /// What `timestamp()` gives. With none it is unknown, as it is to a plan.
    pub(super) now: Option<&'a str>,
    pub(super) limits: &'e Limits,
    pub(super) budget: &'e Budget,
}

impl<'a, 'e> Evaluator<'a, 'e> {
    pub(super) fn new(
        inputs: PassInputs<'a, 'e>,
        memo: Memo<'a, 'e>,
        surroundings: Surroundings<'a>,
        pins: Pins<'a>,
    ) -> Self {
        Self {
            arena: inputs.arena,
            plan: inputs.plan,
            inputs,
            frames: Frames::default(),
            memo,
            scope: ModuleScope::default(),
            instances: inputs.plan.instances().map(|_| None).collect(),
            parts: FxHashMap::default(),
            templates: FxHashMap::default(),
            schema_types: FxHashMap::default(),
            secret_keys: BTreeSet::new(),
            symbolic_keys: SymbolicKeys::default(),
            has_asked_the_time: false,
            surroundings,
            contexts: Contexts::default(),
            progress: Progress::default(),
            findings: Findings::new(inputs.plan),
            lifting: Lifting::new(inputs.portable, pins),
            domains: Domains::default(),
        }
    }

    /// Does the work in another scope, where the variables of the loops around it cannot be seen.
    pub(super) fn within<T>(
        &mut self,
        scope: ModuleScope<'a, 'e>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = (self.scope, self.progress.at, self.progress.first_binding);
        let first_binding = self.progress.bindings.len();
        (self.scope, self.progress.first_binding) = (scope, first_binding);
        let result = work(self);
        self.progress.bindings.truncate(first_binding);
        (self.scope, self.progress.at, self.progress.first_binding) = outer;
        result
    }

    pub(super) fn site_at(&self, at: Position) -> Option<Site<'a>> {
        self.scope.paths.get(at.file).map(|file| Site { file, line: at.line })
    }

    pub(super) fn context_value(&self, context: Context) -> Option<Value<'a>> {
        self.contexts.value(self.plan, context, self.inputs.portable)
    }

    /// The value with planned values put in for its symbols, if the plan has them all.
    pub(super) fn planned(&mut self, value: Value<'a>) -> Option<Value<'a>> {
        if value.is_known() {
            return Some(value);
        }
        if !self.charge_for(value) {
            return None;
        }
        functions::substitute(self.arena, value, &mut |leaf| match leaf {
            Term::Attribute(attribute) => attribute.planned.or(attribute.configured),
            Term::Variable(variable) => Some(variable.planned),
            Term::Context(context) => self.context_value(context),
            _ => None,
        })
    }
}
