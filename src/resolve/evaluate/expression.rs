//! Evaluates an expression.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Evaluator;
use super::lift::is_condition;
use super::memo::HALTED;
use crate::eval::functions;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::source::hcl::{BinaryOperator, Call, Expr, For, Node};
use crate::value::{Cause, Kind, Term, Unknown, Value};

/// Keys and values, or the unknown that hides how many there are.
pub(super) type Members<'a> = Result<Vec<(Value<'a>, Value<'a>)>, Value<'a>>;

/// The keys and values that a loop takes or gives.
pub(super) struct Rows<'a> {
    pub(super) pairs: Vec<(Value<'a>, Value<'a>)>,
    /// Terraform may go through them in another order.
    pub(super) is_unordered: bool,
}

/// What a key that comes twice does to an object.
#[derive(Clone, Copy, PartialEq)]
enum Repeats {
    LastWins,
    Fail,
    Grouped { is_unordered: bool },
}

impl<'a> Rows<'a> {
    pub(super) fn values(&self) -> Vec<Value<'a>> {
        self.pairs.iter().map(|(_, value)| *value).collect()
    }
}

/// What the variables of a loop over nothing hold.
const NO_MEMBER: Value<'static> =
    Value::Unknown(&Unknown { cause: Cause::Unresolved, detail: "the loop has no member", site: None });

/// Bytes that one step pays for copying.
const BYTES_PER_STEP: usize = 64;

impl<'a> Evaluator<'a, '_> {
    /// The value of an argument, or null if it is not written. Terraform made the plan, so an error
    /// here is one that it did not meet, and only means that we do not know.
    pub(super) fn argument(&mut self, expr: Option<&Expr<'a>>) -> Value<'a> {
        let outcome = expr.map_or(Ok(Value::NULL), |expr| self.eval(expr));
        self.or_unknown(outcome)
    }

    pub(super) fn or_unknown(&self, outcome: Outcome<'a>) -> Value<'a> {
        outcome
            .unwrap_or_else(|Invalid(why)| self.unresolved(format_args!("it could not be evaluated: {why}")))
    }

    pub(super) fn unresolved(&self, detail: impl std::fmt::Display) -> Value<'a> {
        self.arena.unknown(Cause::Unresolved, detail, self.site())
    }

    pub(super) fn eval(&mut self, expr: &Expr<'a>) -> Outcome<'a> {
        if let Node::Literal(value) = expr.node {
            return Ok(value);
        }
        if !self.spend(1) {
            return Ok(HALTED);
        }
        let outer = std::mem::replace(&mut self.at, expr.at);
        let outcome = if self.memo.depth < self.inputs.limits.max_eval_depth {
            self.memo.depth += 1;
            let outcome = if self.inputs.portable { self.node_or_choice(expr) } else { self.node(expr) };
            self.memo.depth -= 1;
            outcome
        } else {
            Ok(self.unresolved("evaluating it nests deeper than the limit `max-eval-depth`"))
        };
        // An error keeps the place where it arose.
        if let Ok(value) = outcome {
            self.at = outer;
            self.has_met_unknown |= matches!(value.revealed(), Value::Unknown(_)) && value != NO_MEMBER;
        }
        outcome
    }

    pub(super) fn node(&mut self, expr: &Expr<'a>) -> Outcome<'a> {
        match expr.node {
            Node::Literal(value) => Ok(value),
            Node::Reference(name, steps) => self.reference(name, steps),
            Node::Traversal(start, steps) => {
                let start = self.eval(start)?;
                self.traverse(start, steps)
            }
            Node::Template(parts) => {
                let parts = self.eval_all(parts)?;
                self.join(&parts)
            }
            Node::Repeat(source) => match self.rows(source)? {
                Ok(rows) if rows.is_unordered && rows.pairs.len() > 1 => {
                    let unknown = functions::unknown_order(self.arena, "a template's `for`", self.site());
                    Ok(self.guard(unknown, &rows.values()))
                }
                Ok(rows) => self.join(&rows.values()),
                Err(unknown) => Ok(unknown),
            },
            Node::List(items) => Ok(self.arena.list(&self.eval_all(items)?)),
            Node::Object(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((self.eval(key)?, self.eval(value)?)));
                let entries = entries.collect::<Result<Vec<_>, _>>()?;
                self.object(&entries, Repeats::LastWins)
            }
            Node::For(source) => match self.rows(source)? {
                Ok(rows) if source.groups => {
                    self.object(&rows.pairs, Repeats::Grouped { is_unordered: rows.is_unordered })
                }
                Ok(rows) if source.key.is_some() => self.object(&rows.pairs, Repeats::Fail),
                Ok(rows) => Ok(self.tuple(&rows.values(), rows.is_unordered)),
                Err(unknown) => Ok(unknown),
            },
            Node::Call(call) => self.folder_name(call).map_or_else(|| self.call(call), Ok),
            Node::Unary(operator, operand) => {
                let operand = self.eval(operand)?;
                functions::operators::unary(self, operator, operand)
            }
            Node::Binary(first, rest) => {
                let first = self.eval(first);
                // The right side of `&&` or `||` can undo an error.
                rest.iter().fold(first, |left, (operator, right)| match left {
                    Ok(left) => self.binary(left, *operator, right),
                    Err(error) => self.spared_by(*operator, right).ok_or(error),
                })
            }
            Node::Conditional(parts) => self.conditional(parts),
        }
    }

    fn eval_all(&mut self, exprs: &[Expr<'a>]) -> Result<Vec<Value<'a>>, Invalid> {
        exprs.iter().map(|expr| self.eval(expr)).collect()
    }

    fn join(&mut self, parts: &[Value<'a>]) -> Outcome<'a> {
        // Null is an error here, so a choice that may give it has to be made.
        if let Some(position) = parts.iter().position(|part| may_choose_null(*part)) {
            let mut parts = parts.to_vec();
            for part in parts.iter_mut().skip(position).take(1) {
                *part = self.decide_top(*part);
            }
            return self.join(&parts);
        }
        let is_text = |part: &Value<'a>| match part {
            Value::Null(_) | Value::List(_) | Value::Set(_) | Value::Object(_) => false,
            Value::Symbol(symbol) => symbol.kind != Kind::List,
            _ => true,
        };
        if !parts.iter().all(is_text) {
            return Err(Invalid("a template is given null or a collection"));
        }
        let text = self.arena.concat(parts, self.site());
        self.spend(text.summary().weight as usize / BYTES_PER_STEP);
        Ok(self.guard(text, parts))
    }

    fn object(&mut self, rows: &[(Value<'a>, Value<'a>)], repeats: Repeats) -> Outcome<'a> {
        let mut entries = Vec::with_capacity(rows.len());
        for &(key, value) in rows {
            let known = self.concrete(key, "an object's key");
            if let Value::Unknown(_) = known {
                return Ok(
                    self.guard(known, &rows.iter().flat_map(|(key, it)| [*key, *it]).collect::<Vec<_>>())
                );
            }
            let text = known.as_text().ok_or(Invalid("an object's key is no string"))?;
            self.note_key(text, key);
            entries.push((text, value));
        }
        if let Repeats::Grouped { is_unordered } = repeats {
            let mut grouped = BTreeMap::<_, Vec<_>>::new();
            for (key, value) in entries {
                grouped.entry(key).or_default().push(value);
            }
            entries =
                grouped.into_iter().map(|(key, values)| (key, self.tuple(&values, is_unordered))).collect();
        }
        match self.arena.object(&entries) {
            Value::Object(object) if repeats == Repeats::Fail && object.entries.len() < entries.len() => {
                Err(Invalid("`for` gives one key twice"))
            }
            object => Ok(object),
        }
    }

    pub(super) fn tuple(&self, items: &[Value<'a>], is_unordered: bool) -> Value<'a> {
        let tuple = self.arena.list(items);
        if is_unordered { self.arena.unordered(tuple) } else { tuple }
    }

    /// Marks a value that was chosen by a secret.
    pub(super) fn taint(&self, value: Value<'a>, chooser: Value<'a>) -> Value<'a> {
        if chooser.summary().has_secret { self.arena.secret(value, None) } else { value }
    }

    /// The key, or null, and the value that a `for` gives for each member that passes its filter.
    pub(super) fn rows(&mut self, source: &For<'a>) -> Result<Result<Rows<'a>, Value<'a>>, Invalid> {
        let collection = self.eval(&source.collection)?;
        let Rows { pairs: members, is_unordered } = match self.members_in_order(collection, "`for`")? {
            Ok(members) => members,
            Err(unknown) => return Ok(Err(self.hidden_rows(source, unknown, collection))),
        };
        if let Some(condition) =
            source.condition.as_ref().filter(|_| members.is_empty() && self.catches_errors())
        {
            // Terraform tries the filter once even on no member.

            self.bound(&[(source.key_name, NO_MEMBER), (source.value_name, NO_MEMBER)], |this| {
                this.eval(condition)
            })?;
        }
        let mut rows = Vec::with_capacity(members.len());
        for (key, value) in members {
            let row =
                self.bound(&[(source.key_name, key), (source.value_name, value)], |this| this.row(source))?;
            match row {
                Ok(row) => rows.extend(row),
                Err(unknown) => return Ok(Err(self.hidden_rows(source, unknown, collection))),
            }
        }
        Ok(Ok(Rows { pairs: rows, is_unordered }))
    }

    fn row(
        &mut self,
        source: &For<'a>,
    ) -> Result<Result<Option<(Value<'a>, Value<'a>)>, Value<'a>>, Invalid> {
        if let Some(condition) = &source.condition {
            let condition = self.eval(condition)?;
            match self.truth(condition, "the filter of `for`")? {
                Ok(true) => {}
                Ok(false) => return Ok(Ok(None)),
                Err(unknown) => return Ok(Err(unknown)),
            }
        }
        let key = source.key.as_ref().map_or(Ok(Value::NULL), |key| self.eval(key))?;
        Ok(Ok(Some((key, self.eval(&source.value)?))))
    }

    /// The rows cannot be told, but what would go into them still can.
    fn hidden_rows(&mut self, source: &For<'a>, unknown: Value<'a>, collection: Value<'a>) -> Value<'a> {
        let names = [(source.key_name, unknown), (source.value_name, unknown)];
        let sample = self.bound(&names, |this| this.argument(Some(&source.value)));
        self.guard(unknown, &[collection, sample])
    }

    pub(super) fn bound<T>(
        &mut self,
        names: &[(&'a str, Value<'a>)],
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.bindings.len();
        self.bindings.extend(names);
        let result = work(self);
        self.bindings.truncate(outer);
        result
    }

    pub(super) fn members(&mut self, collection: Value<'a>, purpose: &str) -> Result<Members<'a>, Invalid> {
        let opened = match self.open(collection) {
            symbol @ Value::Symbol(_) => {
                let known = self.concrete(symbol, purpose);
                if known.summary().has_unknown { known } else { self.taint(known, symbol) }
            }
            opened => opened,
        };
        if !self.spend(opened.items().len() + opened.entries().len()) {
            return Ok(Err(HALTED));
        }
        Ok(Ok(match opened {
            Value::List(list) => {
                let unknown =
                    opened.is_unordered().then(|| functions::unknown_order(self.arena, purpose, self.site()));
                (0_u64..)
                    .zip(list.items)
                    .map(|(i, it)| (unknown.unwrap_or_else(|| self.arena.integer(i)), *it))
                    .collect()
            }
            Value::Set(set) => set.items.iter().map(|item| (*item, *item)).collect(),
            Value::Object(object) => object.entries.iter().map(|(key, it)| (self.key(key), *it)).collect(),
            Value::Unknown(_) => return Ok(Err(opened)),
            _ => return Err(Invalid("a loop is given no collection")),
        }))
    }

    /// The same in Terraform's order, as far as that is known.
    pub(super) fn members_in_order(
        &mut self,
        collection: Value<'a>,
        purpose: &str,
    ) -> Result<Result<Rows<'a>, Value<'a>>, Invalid> {
        let opened = self.open(collection);
        if !matches!(opened, Value::Set(_)) || opened.is_known() {
            return Ok(self
                .members(opened, purpose)?
                .map(|pairs| Rows { pairs, is_unordered: opened.is_unordered() }));
        }
        let listed = functions::to_listed(self, opened)?;
        let rows = self.members(listed, purpose)?.map(|pairs| Rows {
            pairs: pairs.into_iter().map(|(_, member)| (member, member)).collect(),
            is_unordered: listed.is_unordered(),
        });
        Ok(rows)
    }

    /// Which way a condition goes, or the unknown that hides it.
    pub(super) fn truth(
        &mut self,
        condition: Value<'a>,
        purpose: &str,
    ) -> Result<Result<bool, Value<'a>>, Invalid> {
        match self.concrete(condition, purpose) {
            Value::Bool(true) | Value::String("true" | "1") => Ok(Ok(true)),
            Value::Bool(false) | Value::String("false" | "0") => Ok(Ok(false)),
            unknown @ Value::Unknown(_) => Ok(Err(unknown)),
            _ => Err(Invalid("a condition is not a boolean")),
        }
    }

    fn binary(&mut self, left: Value<'a>, operator: BinaryOperator, right: &Expr<'a>) -> Outcome<'a> {
        let is_logical = matches!(operator, BinaryOperator::And | BinaryOperator::Or);
        if is_logical && left == Value::Bool(operator == BinaryOperator::Or) {
            return Ok(left);
        }
        // The right side is read only when the left leaves the result open.
        let right = if is_logical && is_condition(left) {
            self.assuming(left, operator == BinaryOperator::And, |this| this.eval(right))
        } else {
            self.eval(right)
        };
        let right = match right {
            Err(_) if operator == BinaryOperator::And && left.is_null() => return Ok(Value::Bool(false)),
            // The left side may yet be what spares Terraform this error.
            Err(_) if is_logical && !left.is_known() => {
                return match self.truth(left, "a condition")? {
                    Ok(flag) if flag == (operator == BinaryOperator::Or) => Ok(Value::Bool(flag)),
                    Ok(_) => Err(Invalid("the right side of a logical operator fails")),
                    Err(unknown) => Ok(unknown),
                };
            }
            right => right?,
        };
        let result = functions::operators::binary(self, operator, left, right)?;
        Ok(self.guard(result, &[left, right]))
    }

    /// The result of `&&` or `||` whose left side fails, if the right side decides it.
    fn spared_by(&mut self, operator: BinaryOperator, right: &Expr<'a>) -> Option<Value<'a>> {
        if !matches!(operator, BinaryOperator::And | BinaryOperator::Or) {
            return None;
        }
        let (decisive, at) = (operator == BinaryOperator::Or, self.at);
        let right = self.eval(right);
        self.at = at;
        let right = right.ok()?;
        match if right.is_null() { Ok(false) } else { self.truth(right, "a condition").ok()? } {
            Ok(flag) if flag == decisive => Some(self.taint(Value::Bool(flag), right)),
            Ok(_) => None,
            Err(unknown) => Some(unknown),
        }
    }

    fn call(&mut self, call: &Call<'a>) -> Outcome<'a> {
        match (call.name.strip_prefix("core::").unwrap_or(call.name), call.arguments) {
            ("try", attempts) => self.first_success(attempts),
            ("can", [attempt]) => Ok(match self.first_success(std::slice::from_ref(attempt)) {
                Ok(unknown) if matches!(unknown.revealed(), Value::Unknown(_)) => unknown,
                outcome => Value::Bool(outcome.is_ok()),
            }),
            ("convert", [value, ty]) => {
                let value = self.eval(value)?;
                let converted = self.constrain(value, ty)?;
                Ok(self.guard(converted, &[value]))
            }
            ("templatestring", [template, ..])
                if !matches!(template.node, Node::Reference(..) | Node::Traversal(..)) =>
            {
                Err(Invalid("`templatestring` is given no reference"))
            }
            (name, arguments) => {
                let mut arguments = self.eval_all(arguments)?;
                if let Some(last) = arguments.pop_if(|_| call.expands) {
                    if matches!(last, Value::Object(_)) {
                        return Err(Invalid("`...` is given no list"));
                    }
                    match self.members_in_order(last, "`...`")? {
                        Ok(rows) if rows.is_unordered && !takes_any_order(name, &rows.values()) => {
                            arguments.push(last);
                            return Ok(self.guard(
                                functions::unknown_order(self.arena, "`...`", self.site()),
                                &arguments,
                            ));
                        }
                        Ok(rows) => arguments.extend(rows.values()),
                        Err(unknown) => return Ok(self.guard(unknown, &arguments)),
                    }
                }
                let with_variables = match name {
                    "format" if self.inputs.portable => self.format_around_symbols(&arguments),
                    "lookup" if self.inputs.portable => self.look_up_or(&arguments).map(Ok),
                    _ => None,
                };
                let result = with_variables.unwrap_or_else(|| functions::call(self, name, &arguments))?;
                Ok(self.guard(result, &arguments))
            }
        }
    }

    fn first_success(&mut self, attempts: &[Expr<'a>]) -> Outcome<'a> {
        let at = self.at;
        let mut rest = attempts.iter();
        while let Some(attempt) = rest.next() {
            let was_attempting = std::mem::replace(&mut self.lifting.is_attempting, true);
            let had_met_unknown = std::mem::take(&mut self.has_met_unknown);
            let outcome = self.eval(attempt);
            let may_fail = std::mem::replace(&mut self.has_met_unknown, had_met_unknown);
            (self.at, self.lifting.is_attempting) = (at, was_attempting);
            match outcome {
                // It may yet be an error, and then a later attempt is the result.
                Ok(value) if may_fail => {
                    let mut operands: Vec<_> = rest.map(|attempt| self.argument(Some(attempt))).collect();
                    operands.push(value);
                    let fallback = || self.unresolved("a part of what `try` attempts could not be evaluated");
                    let unknown = value.first_unknown().map_or_else(fallback, Value::Unknown);
                    let unknown = self.guard(unknown, &operands);
                    // A secret that is only unknown to us keeps the name of where it comes from.
                    return Ok(if value.revealed() == unknown { value } else { self.taint(unknown, value) });
                }
                Ok(value) => return Ok(value),
                Err(_) => {}
            }
        }
        Err(Invalid("every argument of `try` fails"))
    }
}

/// Whether a function gives the same for these arguments in any order.
fn takes_any_order<'a>(name: &str, arguments: &[Value<'a>]) -> bool {
    let mut keys = FxHashSet::default();
    let has_new_keys = |map: &Value<'a>| {
        matches!(map, Value::Object(_)) && map.entries().iter().all(|(key, _)| keys.insert(*key))
    };
    matches!(name, "max" | "min" | "setunion" | "setintersection")
        || name == "merge" && arguments.iter().all(has_new_keys)
}

fn may_choose_null(value: Value<'_>) -> bool {
    matches!(value.as_term(), Some(&Term::If { then, otherwise, .. })
    if [then, otherwise].into_iter().any(|it| it.is_null() || may_choose_null(it)))
}
