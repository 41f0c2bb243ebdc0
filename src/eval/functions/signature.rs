//! One entry in the table of built-in functions.

use crate::eval::functions::invocation::{Attempt, Invocation};

pub(super) struct Function {
    pub(super) name: &'static str,
    pub(super) fewest: usize,
    pub(super) most: usize,
    pub(super) body: Implementation,
}

pub(super) type Implementation = for<'a> fn(&mut Invocation<'a, '_>) -> Attempt<'a>;

/// The most arguments of a variadic function.
pub(super) const MANY: usize = usize::MAX;

pub(super) const fn function(
    name: &'static str,
    fewest: usize,
    most: usize,
    body: Implementation,
) -> Function {
    Function { name, fewest, most, body }
}
