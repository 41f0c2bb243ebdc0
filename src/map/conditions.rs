//! Decides the conditions of a rule.

use crate::address::Mode;
use crate::catalog::rule::{Check, Condition, Operand, Test};
use crate::map::formula::{Reading, referred};
use crate::map::gap::{Gap, Place};
use crate::map::scope;
use crate::resolve::{Content, Origin};
use crate::value::{Attribute, Kind, Term, Value};

/// A condition that turns on a value which is not known.
pub(crate) struct Undecided<'a>(pub(crate) Place<'a>, pub(crate) Gap);

impl<'a> Reading<'a, '_> {
    pub(crate) fn holds(&mut self, condition: &Condition) -> Result<bool, Undecided<'a>> {
        let used = self.used.len();
        let mut holds = Ok(condition.is_always());
        for tests in &condition.0 {
            // A test that fails settles its group, and a group that holds settles the whole, whatever else is unknown.
            let mut group = Ok(true);
            for test in tests {
                match self.test(test) {
                    Ok(true) => {}
                    Ok(false) => {
                        group = Ok(false);
                        break;
                    }
                    undecided => group = undecided,
                }
            }
            match group {
                Ok(false) => {}
                Ok(true) => {
                    holds = Ok(true);
                    break;
                }
                undecided => holds = undecided,
            }
        }
        self.used.truncate(used);
        holds
    }

    fn test(&mut self, test: &Test) -> Result<bool, Undecided<'a>> {
        let cx = self.cx;
        let found = if let Operand::Argument(name) = &test.subject {
            self.scope.find(name).map(|it| (it, name))
        } else {
            None
        };
        let fields = || found.iter().flat_map(|(found, name)| scope::below(found.field, &name.rest));
        let holds = match &test.check {
            Check::Importing => cx.is_importing(),
            Check::Present => {
                matches!(&test.subject, Operand::Argument(name) if cx.plan[self.scope.place.member].values.get(name.first).is_some())
            }
            Check::Written => fields().any(|field| field.origin == Origin::Written),
            check => {
                let has_default_zero = found.is_some_and(|(it, _)| {
                    it.field.origin == Origin::Default
                        && matches!(it.field.content, Content::Value(Value::Number("0")))
                });
                let value = self.operand(&test.subject).or(has_default_zero.then_some(Value::Number("0")));
                let is_several = found.is_some_and(|(_, name)| !name.rest.is_empty()) && fields().count() > 1;
                value.map_or(Some(false), |value| self.check(check, value, is_several)).ok_or_else(|| {
                    let place = found.map_or(self.scope.place, |(found, _)| found.place(cx.arena));
                    let fallback = || {
                        Gap::inexpressible(
                            "it decides the form of the resource, and is known only after apply",
                        )
                    };
                    Undecided(place, value.and_then(Value::first_unknown).map_or_else(fallback, Gap::from))
                })?
            }
        };
        Ok(holds != test.negated)
    }

    fn check(&self, check: &Check, value: Value<'a>, is_several: bool) -> Option<bool> {
        let cx = self.cx;
        let members = value.as_items().unwrap_or(std::slice::from_ref(&value));
        let any = |test: &dyn Fn(Value<'a>) -> Option<bool>| {
            members.iter().try_fold(false, |found, member| Some(found || test(*member)?))
        };
        let is_on = |value: Value<'a>| {
            let is_flag =
                matches!(value, Value::Symbol(symbol) if matches!(symbol.kind, Kind::Bool | Kind::Number));
            let value = if is_flag && !cx.keeps_positive(value) {
                cx.concrete(value).unwrap_or(value)
            } else {
                value
            };
            Some(!matches!(value, Value::Bool(false) | Value::Number("0")))
        };
        // A generated identifier is none of the words that a rule lists.
        let text = |value: Value<'a>| match cx.concrete(value) {
            Some(known) => Some(known.as_text().unwrap_or_default()),
            None => (!value.summary().has_unknown).then_some("\0"),
        };
        match check {
            Check::IsSet if is_several => any(&is_on),
            Check::IsSet => is_on(value),
            Check::OneOf(words) => {
                let is_listed = |text: &str| words.iter().any(|word| word.eq_ignore_ascii_case(text));
                let is_built = |it: Value<'a>| matches!(it.as_term(), Some(Term::Concat([_, _, ..])));
                any(&|it| {
                    cx.whatever_the_inputs(it, is_listed)
                        .filter(|_| is_built(it))
                        .or_else(|| text(it).map(is_listed))
                })
            }
            Check::Above(least) if (0.0..1.0).contains(least) && cx.keeps_positive(value) => Some(true),
            Check::Above(least) => {
                any(&|it| Some(text(it)?.parse::<f64>().is_ok_and(|number| number > *least)))
            }
            Check::CountAbove(least) => match value {
                Value::Object(map) => Some(map.entries.len() > *least),
                Value::Unknown(_) => (*least == 0).then_some(true),
                _ => Some(members.len() > *least),
            },
            Check::Matches(pattern) => any(&|it| {
                cx.whatever_the_inputs(it, |text| pattern.is_match(text))
                    .or_else(|| Some(pattern.is_match(&self.outline(it)?)))
            }),
            Check::RefersTo(types) => any(&|it| {
                Some(referred(it).is_some_and(|referred| {
                    let resource = cx.plan[referred.instance].resource;
                    resource.mode == Mode::Managed && types.contains(&resource.type_name)
                }))
            }),
            Check::Written | Check::Present | Check::Importing => Some(false),
        }
    }

    /// The text of a value, with a star for what a reference will fill in.
    pub(crate) fn outline(&self, value: Value<'a>) -> Option<String> {
        if let Some(known) = self.cx.concrete(value) {
            return Some(known.as_text().unwrap_or_default().to_owned());
        }
        match value.revealed().as_term()? {
            Term::Concat(parts) => parts.iter().map(|part| self.outline(*part)).collect(),
            Term::Json { text, .. } => self.outline(*text),
            Term::Attribute(Attribute { configured: Some(configured), .. }) => self.outline(*configured),
            Term::Attribute(attribute) => {
                let is_arn = attribute.path.ends_with("arn")
                    || attribute.planned.and_then(Value::as_str).is_some_and(|it| it.starts_with("arn:"));
                Some(if is_arn { "arn:*" } else { "*" }.to_owned())
            }
            _ => Some("*".to_owned()),
        }
    }
}
