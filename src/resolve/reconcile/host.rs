//! What reconciling needs from the evaluator.

use std::collections::BTreeSet;

use crate::eval::host::Host;
use crate::plan::Plan;
use crate::resolve::reconcile::findings::Findings;
use crate::value::Value;

pub(crate) trait ReconcileHost<'a>: Host<'a> + Sized {
    fn plan(&self) -> &Plan<'a>;

    fn findings(&self) -> &Findings<'a>;

    fn findings_mut(&mut self) -> &mut Findings<'a>;

    /// The value with planned values put in for its symbols, if the plan has them all.
    fn planned(&mut self, value: Value<'a>) -> Option<Value<'a>>;

    /// Notes that the plan's value takes this one's place.
    fn discard(&mut self, value: Value<'a>);

    /// Shows an evaluated value beside the plan's, from which the workspace's name may be read.
    fn observe(&mut self, evaluated: Value<'a>, planned: Value<'a>);

    /// The keys of maps that were made from a secret.
    fn secret_keys(&mut self) -> &mut BTreeSet<&'a str>;

    /// Whether evaluation is unwinding, so that its values say nothing.
    fn is_halted(&self) -> bool;
}
