//! What an expression is evaluated in.
//!
//! The rest of this folder knows HCL and nothing else. It asks an [`Environment`] what a name means
//! and what lies behind a symbol, and evaluates every operand through it. So the caller sets the
//! limits, and the recursion between the kinds of expression passes through this one trait.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::eval::host::{Host, Invalid, Outcome};
use crate::eval::symbols::holds_old_value;
use crate::source::hcl::{Expr, For, Node, Position, Step};
use crate::value::{Cause, Symbol, Type, Unknown, Value};

pub(crate) trait Environment<'a>: Host<'a> + Sized {
    fn progress(&mut self) -> &mut Progress<'a>;

    /// Evaluates an expression that is no literal, by `expression::node`, within a limit on depth.
    fn eval_node(&mut self, expr: &Expr<'a>) -> Outcome<'a>;

    /// Follows a reference that does not start with a loop's variable.
    fn reference(&mut self, root: &'a str, steps: &[Step<'a>]) -> Outcome<'a>;

    /// Calls a function of values.
    fn call(&mut self, name: &str, arguments: &[Value<'a>]) -> Outcome<'a>;

    /// A member of a symbol that is no secret mark, by a known key.
    fn member_of_symbol(&mut self, symbol: &'a Symbol<'a>, key: Value<'a>) -> Outcome<'a>;

    /// The known key, or the unknown, that a symbolic index into this collection comes to.
    fn concrete_key(&mut self, collection: Value<'a>, key: Value<'a>) -> Value<'a>;

    /// A symbol for `table[key]`, if the key can stay open. `name` is what the source calls the
    /// table.
    fn look_up(&mut self, name: &'a str, table: Value<'a>, key: Value<'a>) -> Option<Value<'a>>;

    /// The list that a `for` makes of a collection, if that can stay open.
    fn map_list(&mut self, collection: Value<'a>, source: &For<'a>) -> Option<Value<'a>>;

    /// A choice between the two results of a conditional, if its condition can stay open.
    fn eval_both(&mut self, condition: Value<'a>, results: [&Expr<'a>; 2]) -> Option<Outcome<'a>>;

    /// Evaluates an expression that is reached only if a condition holds, or only if it does not.
    fn eval_assuming(&mut self, condition: Value<'a>, holds: bool, expr: &Expr<'a>) -> Outcome<'a>;

    /// The result that a choice gives, or any other value as it is.
    fn decide(&mut self, value: Value<'a>) -> Value<'a>;

    /// Notes that a value went into a result which no longer shows it.
    fn discard(&mut self, value: Value<'a>);

    /// Does work that Terraform would not do, and forgets what it read.
    fn speculate<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T;

    fn eval(&mut self, expr: &Expr<'a>) -> Outcome<'a> {
        if let Node::Literal(value) = expr.node {
            return Ok(value);
        }
        if !self.charge(1) {
            return Ok(HALTED);
        }
        let outer = std::mem::replace(&mut self.progress().at, expr.at);
        // An error keeps the position where it arose.
        let value = self.eval_node(expr)?;
        let progress = self.progress();
        progress.at = outer;
        progress.has_met_unknown |=
            matches!(value.revealed(), Value::Unknown(_)) && value != NO_ELEMENT;
        Ok(value)
    }

    fn eval_all(&mut self, exprs: &[Expr<'a>]) -> Result<SmallVec<[Value<'a>; 4]>, Invalid> {
        let mut values = SmallVec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr)?);
        }
        Ok(values)
    }

    /// The value of an argument, or null if it is not written. Terraform has accepted the
    /// configuration, so an error here only means that we do not know.
    fn argument(&mut self, expr: Option<&Expr<'a>>) -> Value<'a> {
        let Some(expr) = expr else { return Value::NULL };
        let outcome = self.eval(expr);
        self.or_unknown(outcome)
    }

    /// Does the work with the variables of a loop set.
    fn with_bindings<T>(
        &mut self,
        names: &[(&'a str, Value<'a>)],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.progress().bindings.len();
        self.progress().bindings.extend(names);
        let result = work(self);
        self.progress().bindings.truncate(outer);
        result
    }

    /// Passes on to an unknown result what its operands stood for. Any other result is left alone.
    ///
    /// A value from elsewhere may replace an unresolved one, but not if an old ID went into it.
    fn propagate(&mut self, result: Value<'a>, operands: &[Value<'a>]) -> Value<'a> {
        let Value::Unknown(unknown) = result else { return result };
        let mut is_stale = false;
        for operand in operands {
            self.discard(*operand);
            is_stale = is_stale || holds_old_value(*operand);
        }
        if is_stale && unknown.cause == Cause::Unresolved {
            return self.arena().unknown(Cause::Inexpressible, unknown.detail, unknown.site);
        }
        result
    }
}

/// Where evaluation stands.
#[derive(Default)]
pub(crate) struct Progress<'a> {
    /// The expression being evaluated.
    pub(crate) at: Position,
    /// The variables of the loops and dynamic blocks that are open, innermost last.
    pub(crate) bindings: Vec<(&'a str, Value<'a>)>,
    /// Earlier bindings belong to the expression that is waiting for this one.
    pub(crate) first_binding: usize,
    /// The least depth of a variable that was read: 0 for `count` and `each`, and for a binding its
    /// position from 1.
    pub(crate) outermost_read: Option<usize>,
    /// Inside `try` or `can`.
    pub(crate) is_in_try: bool,
    /// A part of the expression that `try` is attempting was unknown, and so may be an error.
    pub(crate) has_met_unknown: bool,
    /// By the address of the expression. `None` for one that is no type.
    pub(super) constraints: FxHashMap<usize, Option<TypeConstraint<'a>>>,
}

impl Progress<'_> {
    pub(crate) fn note_read(&mut self, depth: usize) {
        self.outermost_read = Some(self.outermost_read.map_or(depth, |least| least.min(depth)));
    }
}

/// A type expression, read once for all the instances of its module.
#[derive(Clone, Copy)]
pub(super) struct TypeConstraint<'a> {
    pub(super) ty: Type<'a>,
    pub(super) has_optional: bool,
}

/// A result, or the unknown that hides it.
pub(crate) type OrUnknown<'a, T> = Result<T, Value<'a>>;

/// What is returned while evaluation unwinds. It is never remembered.
pub(crate) const HALTED: Value<'static> =
    Value::Unknown(&Unknown { cause: Cause::Unresolved, detail: "evaluation stopped", site: None });

/// What the variables of a loop over nothing hold.
pub(super) const NO_ELEMENT: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "the loop has no member",
    site: None,
});
