//! Blocks that a variable switches on and off.

use super::choice::is_condition;
use crate::address::Mode;
use crate::plan::ModuleId;
use crate::report::Error;
use crate::resolve::evaluate::Evaluator;
use crate::resolve::evaluate::frames::Frame;
use crate::resolve::evaluate::memo::Slot;
use crate::source::{Declaration, Name};
use crate::value::{Term, Value};

impl<'a, 'e> Evaluator<'a, 'e> {
    /// Takes the conditions under which a `count` or `for_each` gives nothing, and leaves the rest.
    pub(in super::super) fn take_switch(
        &mut self,
        frame: &Frame<'a, 'e>,
        block: &Declaration<'a>,
        mut value: Value<'a>,
    ) -> Value<'a> {
        let is_nothing =
            |value: Value<'a>| value.is_blank() || matches!(value, Value::Number("0") | Value::String("0"));
        let mut tests = Vec::new();
        loop {
            let (test, rest) = match value.as_term() {
                Some(&Term::If { condition, then, otherwise }) if is_nothing(otherwise) => (condition, then),
                Some(&Term::If { condition, then, otherwise }) if is_nothing(then) => {
                    (self.negation(condition), otherwise)
                }
                _ if is_condition(value) => (value, Value::Bool(true)),
                _ => break,
            };
            if is_nothing(rest) {
                return rest;
            }
            if !self.holds_in_plan(test) {
                self.pin_all(test, "it switches on a block that this plan does not hold");
                return self.planned(value).unwrap_or(value);
            }
            tests.push(test);
            value = rest;
        }
        if !tests.is_empty() {
            let condition = self.junction(&tests, false);
            self.lifting.switches.insert((frame.id, block.index), condition);
        }
        value
    }

    /// Whether a block has its instances, for an expression that reads them.
    pub(in super::super) fn is_switched_on(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        block: &'e Declaration<'a>,
    ) -> bool {
        self.switch(frame, block)
            .is_none_or(|it| self.decide(it, "it switches off a block that is read regardless"))
    }

    pub(in super::super) fn switch(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        block: &'e Declaration<'a>,
    ) -> Option<Value<'a>> {
        if !self.inputs.portable || !matches!(block.name, Name::Resource(_) | Name::Call(_)) {
            return None;
        }
        let start = self.memo.effects.len();
        self.force(Slot::Repetition(frame, block));
        self.keep_only_pins(start);
        self.lifting.switches.get(&(frame.id, block.index)).copied()
    }

    /// Assumes that a module instance exists, and a block in it. Gives the condition for that.
    pub(in super::super) fn assume_existence(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        block: Option<&'e Declaration<'a>>,
    ) -> Option<Value<'a>> {
        if !self.inputs.portable {
            return None;
        }
        let start = self.memo.effects.len();
        let callers = std::iter::successors(frame.caller, |(caller, _)| caller.caller);
        let blocks: Vec<_> = block.map(|block| (frame, block)).into_iter().chain(callers).collect();
        let tests: Vec<_> =
            blocks.into_iter().rev().filter_map(|(frame, block)| self.switch(frame, block)).collect();
        // The sweep collects these pins once, where each slot would repeat them.
        self.memo.effects.truncate(start);
        let condition = Some(self.junction(&tests, false)).filter(|it| !it.is_known())?;
        self.assume(condition, true);
        Some(condition)
    }

    /// Evaluates the repetition of every resource and call, those with no instance too.
    pub(in super::super) fn sweep(&mut self) -> Result<(), Error> {
        let mut pending: Vec<_> =
            self.frame_of(ModuleId::ROOT).filter(|_| self.inputs.portable).into_iter().collect();
        while let Some(frame) = pending.pop() {
            for block in frame.module.declarations.iter() {
                let is_call = match block.name {
                    Name::Call(_) => true,
                    Name::Resource(resource) if resource.mode == Mode::Managed => false,
                    _ => continue,
                };
                self.drive(Slot::Repetition(frame, block))?;
                self.take_used(0);
                if is_call {
                    let keys = self.call_keys(frame, block).unwrap_or_default();
                    pending.extend(keys.into_iter().filter_map(|key| self.child(frame, block, key)));
                }
            }
        }
        self.failure()
    }
}
