//! Conditions on open variables: deciding them, and evaluating an expression under both outcomes.

use crate::eval::functions;
use crate::eval::host::{Host, Outcome};
use crate::resolve::evaluate::Evaluator;
use crate::source::hcl::{Expr, Node, Step};
use crate::value::{Context, Kind, Term, Type, Value};

/// An expression is evaluated on at most two to the power of this many branches.
const MOST_SPLITS: usize = 5;
/// A table that no mapping can hold becomes a chain of conditions, if it is no longer than this.
const LONGEST_CHAIN: usize = 10;

impl<'a> Evaluator<'a, '_> {
    /// Evaluates a node. If that had to decide a condition, evaluates it under each outcome instead.
    pub(in super::super) fn node_or_choice(&mut self, expr: &Expr<'a>) -> Outcome<'a> {
        let (outer, start) = (self.lifting.wanted.take(), self.memo.effects.len());
        let mut outcome = self.node(expr);
        if let Some(condition) = self.lifting.wanted.take().filter(|_| self.lifting.splits < MOST_SPLITS) {
            self.memo.effects.truncate(start);
            self.lifting.splits += 1;
            outcome = self.split(condition, |this, _| this.eval(expr), |_, results| Some(results));
            self.lifting.splits -= 1;
        }
        self.lifting.wanted = outer.or(self.lifting.wanted);
        outcome.map(|value| if let Node::Reference(..) = expr.node { self.simplify(value) } else { value })
    }

    /// A choice between what `branch` gives when the condition holds and when it does not.
    /// `join` readies the two results to stand side by side.
    pub(in super::super) fn split(
        &mut self,
        condition: Value<'a>,
        mut branch: impl FnMut(&mut Self, bool) -> Outcome<'a>,
        join: fn(&mut Self, [Value<'a>; 2]) -> Option<[Value<'a>; 2]>,
    ) -> Outcome<'a> {
        let (holds, at) = (self.holds_in_plan(condition), self.at);
        let taken = self.assuming(condition, holds, |this| branch(this, holds));
        let (effects, wanted) = (self.memo.effects.len(), self.lifting.wanted);
        let other = self.assuming(condition, !holds, |this| branch(this, !holds));
        self.at = at;
        if let (Ok(taken), Ok(other)) = (taken, other)
            && let Some([then, otherwise]) = join(self, if holds { [taken, other] } else { [other, taken] })
            && (taken == other || !then.summary().has_unknown && !otherwise.summary().has_unknown)
        {
            return Ok(self.choose(condition, then, otherwise));
        }
        if taken.is_err() && other.is_err() {
            return taken;
        }
        self.memo.effects.truncate(effects);
        self.pin_all(condition, "the other outcome of a condition on it cannot be worked out");
        // An enclosing `try` or condition may be what spares Terraform the error.
        self.lifting.wanted = wanted.or((taken.is_err() || other.is_err()).then_some(condition));
        taken
    }

    /// Whether a condition holds: by what is assumed, or else as in the plan, which pins its variables.
    pub(in super::super) fn decide(&mut self, condition: Value<'a>, reason: &str) -> bool {
        let condition = self.simplify(condition);
        if let Value::Bool(holds) = condition {
            return holds;
        }
        self.lifting.wanted.get_or_insert(condition);
        self.pin_all(condition, reason);
        self.holds_in_plan(condition)
    }

    pub(super) fn holds_in_plan(&mut self, condition: Value<'a>) -> bool {
        self.planned(condition).and_then(Value::as_text) == Some("true")
    }

    /// The value with its choices made, which leaves only what has no finite set of outcomes.
    pub(in super::super) fn decide_all(&mut self, value: Value<'a>, reason: &str) -> Value<'a> {
        let value = self.inline_configured(value);
        self.arena.rewrite(value, &mut |symbol| match *symbol.as_term()? {
            Term::If { condition, then, otherwise } => {
                let taken = if self.decide(condition, reason) { then } else { otherwise };
                Some(self.decide_all(taken, reason))
            }
            Term::Lookup { table, key, .. } if table.entries().len() <= MOST_SPLITS => {
                Some(self.decide_key(table, key, reason))
            }
            _ if is_condition(symbol) => Some(Value::Bool(self.decide(symbol, reason))),
            _ => None,
        })
    }

    /// The member that a choice or a lookup gives, or any other value as it is.
    pub(in super::super) fn decide_top(&mut self, value: Value<'a>) -> Value<'a> {
        const REASON: &str = "it chooses between collections where CloudFormation cannot";
        match value.as_term() {
            Some(&Term::If { condition, then, otherwise }) => {
                if self.decide(condition, REASON) {
                    then
                } else {
                    otherwise
                }
            }
            Some(&Term::Lookup { table, key, .. }) => self.decide_key(table, key, REASON),
            _ => value,
        }
    }

    /// Any other key is an error in Terraform, so the last needs no test.
    fn decide_key(&mut self, table: Value<'a>, key: Value<'a>, reason: &str) -> Value<'a> {
        let Some(((_, last), rest)) = table.entries().split_last() else { return Value::NULL };
        rest.iter()
            .find(|(name, _)| self.decide(self.is_key(key, name), reason))
            .map_or(*last, |(_, member)| *member)
    }

    fn is_key(&self, key: Value<'a>, name: &'a str) -> Value<'a> {
        let name = if key.kind() == Some(Kind::Number) { Value::Number(name) } else { Value::String(name) };
        self.arena.symbol(Term::Equals(key, name), Kind::Bool, self.site())
    }

    pub(in super::super) fn assuming<T>(
        &mut self,
        condition: Value<'a>,
        holds: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.lifting.assumed.len();
        self.assume(condition, holds);
        let result = work(self);
        self.lifting.assumed.truncate(outer);
        result
    }

    pub(super) fn assume(&mut self, condition: Value<'a>, holds: bool) {
        match (condition.as_term(), holds) {
            (Some(Term::Not(inner)), _) => self.assume(*inner, !holds),
            (Some(Term::And(tests)), true) | (Some(Term::Or(tests)), false) => {
                tests.iter().for_each(|test| self.assume(*test, holds));
            }
            (None, _) => {}
            _ => self.lifting.assumed.push((condition, holds)),
        }
    }

    /// The value with each choice made that the assumptions decide.
    pub(in super::super) fn simplify(&mut self, value: Value<'a>) -> Value<'a> {
        if self.lifting.assumed.is_empty() || !value.summary().has_symbol || !self.pay_for(value) {
            return value;
        }
        self.arena.rewrite(value, &mut |symbol| match *symbol.as_term()? {
            Term::If { condition, then, otherwise } => Some(match self.simplify(condition) {
                Value::Bool(holds) => self.simplify(if holds { then } else { otherwise }),
                open => {
                    let (then, otherwise) = (self.simplify(then), self.simplify(otherwise));
                    self.choose(open, then, otherwise)
                }
            }),
            _ if is_condition(symbol) => Some(self.simplify_condition(symbol)),
            _ => None,
        })
    }

    fn simplify_condition(&self, condition: Value<'a>) -> Value<'a> {
        if let Some(holds) =
            self.lifting.assumed.iter().find_map(|&(fact, holds)| implied(fact, holds, condition))
        {
            return Value::Bool(holds);
        }
        match condition.as_term() {
            Some(Term::Not(inner)) => self.negation(self.simplify_condition(*inner)),
            Some(term @ (Term::And(tests) | Term::Or(tests))) => {
                let tests: Vec<_> = tests.iter().map(|test| self.simplify_condition(*test)).collect();
                let whole = self.junction(&tests, matches!(term, Term::Or(_)));
                if whole == condition { whole } else { self.simplify_condition(whole) }
            }
            _ => condition,
        }
    }

    /// Whether any of the tests hold if `decisive`, and otherwise whether all do.
    pub(super) fn junction(&self, tests: &[Value<'a>], decisive: bool) -> Value<'a> {
        let mut open = Vec::new();
        for test in tests {
            let inner = match (test.as_term(), decisive) {
                (Some(Term::And(inner)), false) | (Some(Term::Or(inner)), true) => inner,
                _ => std::slice::from_ref(test),
            };
            for &test in inner {
                match test {
                    Value::Bool(flag) if flag == decisive => return test,
                    Value::Symbol(_) if !open.contains(&test) => open.push(test),
                    _ => {}
                }
            }
        }
        let join = if decisive { Term::Or } else { Term::And };
        match open[..] {
            [] => Value::Bool(!decisive),
            [only] => only,
            _ => self.arena.symbol(join(self.arena.slice(&open)), Kind::Bool, self.site()),
        }
    }

    pub(super) fn negation(&self, test: Value<'a>) -> Value<'a> {
        self.choose(test, Value::Bool(false), Value::Bool(true))
    }

    /// A choice, pushed as far into collections of one shape as it goes.
    fn choose(&self, condition: Value<'a>, then: Value<'a>, otherwise: Value<'a>) -> Value<'a> {
        let keys = |value: Value<'a>| value.entries().iter().map(|(key, _)| *key);
        let is_alike = match (then, otherwise) {
            (Value::Object(_), Value::Object(_)) => keys(then).eq(keys(otherwise)),
            (Value::List(one), Value::List(other)) => one.items.len() == other.items.len(),
            _ => false,
        };
        if !is_alike {
            return functions::choose(self.arena, condition, then, otherwise, self.site());
        }
        self.arena.map_members(then, |position, key, member| {
            let other = key.map_or(otherwise.items().get(position).copied(), |key| otherwise.get(key));
            self.choose(condition, member, other.unwrap_or(member))
        })
    }

    /// A table indexed by a variable or by the region: a lookup if it is constant, and else conditions.
    pub(in super::super) fn look_up(
        &mut self,
        name: &'a str,
        table: Value<'a>,
        key: Value<'a>,
    ) -> Option<Value<'a>> {
        let planned = self.planned(key).filter(|_| is_table_key(key) && !self.lifting.is_attempting)?;
        table.get(planned.as_text()?)?;
        let ((_, last), rest) = table.entries().split_last()?;
        if table.is_known() {
            return Some(self.lookup(name, table, key));
        }
        (rest.len() < LONGEST_CHAIN && !table.summary().has_unknown).then(|| self.chain(rest, key, *last))
    }

    /// `lookup(table, variable, default)`.
    pub(in super::super) fn look_up_or(&mut self, arguments: &[Value<'a>]) -> Option<Value<'a>> {
        match *arguments {
            [table, key] => self.look_up("table", table, key),
            [table @ Value::Object(object), key, default]
                if is_table_key(key)
                    && object.entries.len() <= LONGEST_CHAIN
                    && !table.summary().has_unknown =>
            {
                let element = table.carried_type().and_then(|ty| ty.element()).unwrap_or(Type::Any);
                let default = functions::to_type(self, default, element).ok()?;
                Some(self.chain(object.entries, key, default))
            }
            _ => None,
        }
    }

    fn chain(&self, entries: &[(&'a str, Value<'a>)], key: Value<'a>, last: Value<'a>) -> Value<'a> {
        entries.iter().rfold(last, |rest, &(name, member)| self.choose(self.is_key(key, name), member, rest))
    }

    fn lookup(&self, name: &'a str, table: Value<'a>, key: Value<'a>) -> Value<'a> {
        let mut members = table.entries().iter().map(|(_, member)| *member);
        let first = members.next().unwrap_or(Value::NULL);
        if members.clone().all(|member| member == first) {
            return first;
        }
        let kind = first.kind().or_else(|| members.find_map(Value::kind)).unwrap_or(Kind::String);
        self.arena.symbol(Term::Lookup { name, table, key }, kind, self.site())
    }

    /// One column of a lookup whose rows all have it.
    pub(in super::super) fn column(&self, lookup: Value<'a>, column: Value<'a>) -> Option<Value<'a>> {
        let (&Term::Lookup { name, table, key }, column) = lookup.as_term().zip(column.as_str())? else {
            return None;
        };
        table.entries().iter().all(|(_, row)| row.get(column).is_some()).then(|| {
            let name = self.arena.format(format_args!("{name}.{column}"));
            self.lookup(
                name,
                self.arena.map_members(self.arena.structural(table), |_, _, row| row.member(column)),
                key,
            )
        })
    }
}

/// What the source calls the value that these steps lead to.
pub(in super::super) fn last_name<'a>(steps: &[Step<'a>]) -> Option<&'a str> {
    steps.iter().rev().find_map(|step| if let Step::Attribute(name) = step { Some(*name) } else { None })
}

fn is_table_key(key: Value<'_>) -> bool {
    matches!(key.kind(), Some(Kind::String | Kind::Number))
        && matches!(
            key.as_term(),
            Some(
                Term::Variable(_) | Term::Context(Context::Region | Context::Partition | Context::AccountId)
            )
        )
}

/// Whether this is a boolean that a template's `Conditions` can hold.
pub(in super::super) fn is_condition(value: Value<'_>) -> bool {
    let is_test = |term: &Term<'_>| {
        matches!(term, Term::Variable(_) | Term::Equals(..) | Term::And(_) | Term::Or(_) | Term::Not(_))
    };
    value.kind() == Some(Kind::Bool) && value.as_term().is_some_and(is_test)
}

/// What one fact says of a condition.
fn implied<'a>(fact: Value<'a>, holds: bool, condition: Value<'a>) -> Option<bool> {
    match (fact.as_term()?, condition.as_term()?) {
        _ if fact == condition => Some(holds),
        (Term::Equals(subject, one), Term::Equals(same, other)) if holds && subject == same => {
            (one.is_known() && other.is_known()).then_some(false)
        }
        _ => None,
    }
}
