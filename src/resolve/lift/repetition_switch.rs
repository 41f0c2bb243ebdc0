//! A `count` or `for_each` that a variable switches on and off.

use crate::resolve::lift::conditions::{self, is_condition};
use crate::resolve::lift::host::LiftHost;
use crate::resolve::lift::pins;
use crate::resolve::lift::state::BlockId;
use crate::value::{Term, Value};

/// Takes the conditions under which a `count` or `for_each` gives nothing, and leaves the rest.
pub(crate) fn take_switch<'a>(
    host: &mut impl LiftHost<'a>,
    block: BlockId,
    mut value: Value<'a>,
) -> Value<'a> {
    let is_nothing = |value: Value<'a>| {
        value.is_blank() || matches!(value, Value::Number("0") | Value::String("0"))
    };
    let mut tests = Vec::new();
    loop {
        let (test, rest) = match value.as_term() {
            Some(&Term::If { condition, then, otherwise }) if is_nothing(otherwise) => {
                (condition, then)
            }
            Some(&Term::If { condition, then, otherwise }) if is_nothing(then) => {
                (conditions::negation(host, condition), otherwise)
            }
            _ if is_condition(value) => (value, Value::Bool(true)),
            _ => break,
        };
        if is_nothing(rest) {
            return rest;
        }
        if !pins::holds_in_plan(host, test) {
            pins::pin_all(host, test, "it switches on a block that this plan does not hold");
            return host.planned(value).unwrap_or(value);
        }
        tests.push(test);
        value = rest;
    }
    if !tests.is_empty() {
        let condition = conditions::junction(host, &tests, false);
        host.lifting_mut().switches.insert(block, condition);
    }
    value
}
