//! Evaluates the values and conditions of a rule.

use smallvec::SmallVec;

use super::context::Context;
use super::gap::{Gap, Place, Step};
use super::scope::{self, Found, Scope};
use crate::address::Mode;
use crate::catalog::rule::{Check, Condition, Formula, Name, Operand, Piece, Source, Test};
use crate::resolve::{Content, Origin};
use crate::value::{self, Attribute, InstanceId, Kind, Term, Value};

/// Reads a rule against a scope, and notes which fields went into the result.
pub(super) struct Reading<'a, 'r> {
    pub(super) cx: &'r Context<'a, 'r>,
    pub(super) scope: &'r Scope<'a, 'r>,
    pub(super) used: SmallVec<[Found<'a, 'r>; 2]>,
    /// What `it` stands for, inside the filter `text`.
    pub(super) it: Option<Value<'a>>,
}

/// A condition that turns on a value which is not known.
pub(super) struct Undecided<'a>(pub(super) Place<'a>, pub(super) Gap);

impl<'a, 'r> Reading<'a, 'r> {
    pub(super) fn new(cx: &'r Context<'a, 'r>, scope: &'r Scope<'a, 'r>) -> Self {
        Self { cx, scope, used: SmallVec::new(), it: None }
    }

    /// `None` if it names an argument that is not set, or a filter leaves it out.
    pub(super) fn formula(&mut self, formula: &Formula) -> Option<Value<'a>> {
        let value = match &formula.source {
            Source::Number(digits) => Value::Number(digits),
            Source::Bool(flag) => Value::Bool(*flag),
            Source::EmptyObject => Value::EMPTY_OBJECT,
            Source::List(operands) => {
                self.cx.arena.list(&operands.iter().filter_map(|it| self.operand(it)).collect::<Vec<_>>())
            }
            Source::Either(operands) => self.either(operands)?,
            Source::Text(pieces) => self.text(pieces)?,
        };
        self.filtered(value, &formula.filters)
    }

    pub(super) fn text(&mut self, pieces: &[Piece]) -> Option<Value<'a>> {
        if let [Piece::Text(text)] = pieces {
            return Some(Value::String(text));
        }
        let mut parts = SmallVec::<[_; 8]>::new();
        for piece in pieces {
            parts.push(match piece {
                Piece::Text(text) => Value::String(text),
                Piece::Either(operands) => match self.either(operands)? {
                    list if list.items().len() == 1 => *list.items().first()?,
                    value => value,
                },
            });
        }
        Some(self.cx.arena.concat(&parts, None))
    }

    fn either(&mut self, operands: &[Operand]) -> Option<Value<'a>> {
        operands.iter().find_map(|operand| self.operand(operand))
    }

    pub(super) fn operand(&mut self, operand: &Operand) -> Option<Value<'a>> {
        let (arena, id) = (self.cx.arena, self.scope.place.member);
        let context = |context| arena.symbol(Term::Context(context), Kind::String, None);
        Some(match operand {
            Operand::Argument(Name { first: "it", .. }) if self.it.is_some() => self.it?,
            Operand::Argument(name) => {
                let (found, value) = self.argument(name)?;
                self.used.push(found);
                value
            }
            Operand::Own(path) => self.cx.own(id, path)?,
            Operand::Through { argument, attribute } => {
                self.through(self.argument(argument)?.1, attribute)?
            }
            Operand::Live(path) => self.scope.outward().find_map(|scope| live(self.cx, scope, path))?,
            Operand::Pseudo("AWS::Region") => context(value::Context::Region),
            Operand::Pseudo("AWS::AccountId") => context(value::Context::AccountId),
            Operand::Pseudo("AWS::Partition") => context(value::Context::Partition),
            Operand::Pseudo("AWS::URLSuffix") => context(value::Context::DnsSuffix),
            Operand::Pseudo(name) => self.cx.reference_to(name, Kind::String),
            Operand::LogicalId => Value::String(self.cx[id].logical_id),
            Operand::Position => match self.scope.place.step {
                Step::Block(_, index) => arena.integer(index as u64 + 1),
                _ => return None,
            },
            Operand::AssetBucket => self.cx.asset_bucket(),
        })
    }

    fn argument(&self, name: &Name) -> Option<(Found<'a, 'r>, Value<'a>)> {
        let (arena, found) = (self.cx.arena, self.scope.find(name)?);
        if name.rest.is_empty() {
            return scope::is_set(found.field).then(|| (found, scope::as_value(arena, found.field.content)));
        }
        if let Content::Value(map @ Value::Object(_)) = found.field.content {
            return Some((found, name.rest.iter().try_fold(map, |map, key| map.get(key))?));
        }
        let fields = scope::below(found.field, &name.rest).into_iter().filter(|field| scope::is_set(field));
        match fields.map(|field| scope::as_value(arena, field.content)).collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some((found, only)),
            ref several => Some((found, arena.list(several))),
        }
    }

    /// An attribute of the resource or data source that a value refers to.
    fn through(&self, value: Value<'a>, name: &'a str) -> Option<Value<'a>> {
        let cx = self.cx;
        let Some(referred) = referred(value) else {
            return cx
                .looked_up_with(value, name)
                .or_else(|| cx.links.data_attribute(cx, cx.concrete(value)?.as_str()?, name));
        };
        let instance = &cx.plan[referred.instance];
        if let Some((block, _)) =
            referred.path.rsplit_once('.').filter(|_| referred.path.starts_with("domain_validation_options"))
        {
            // A wildcard shares the record of its base name, and CloudFormation fails if it is listed twice.
            let domain = instance.values.at(block)?.get(name)?;
            let options = instance.values.member("domain_validation_options").items();
            let base = domain.as_str().and_then(|text| text.strip_prefix("*.")).map(Value::String);
            return base
                .filter(|base| options.iter().any(|option| option.get(name) == Some(*base)))
                .or(Some(domain));
        }
        let planned = instance.values.get(name);
        if instance.resource.mode == Mode::Data {
            return planned.filter(|it| it.is_known());
        }
        let field = cx[referred.instance].body.get(name).filter(|field| field.origin != Origin::Computed);
        let is_argument =
            || cx[referred.instance].entry.and_then(|it| it.schema?.get(name)).is_some_and(|it| !it.computed);
        match field.map(|field| scope::as_value(cx.arena, field.content)) {
            Some(value) => Some(value).filter(|it| !it.is_blank()),
            None if is_argument() => None,
            None => planned.filter(|it| !it.is_blank()).map(|_| attribute_of(cx, referred.instance, name)),
        }
    }

    pub(super) fn holds(&mut self, condition: &Condition) -> Result<bool, Undecided<'a>> {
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
    pub(super) fn outline(&self, value: Value<'a>) -> Option<String> {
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

/// The attribute that a value is, whole.
pub(super) fn referred(value: Value<'_>) -> Option<&Attribute<'_>> {
    if let Term::Attribute(attribute) = value.revealed().as_term()? { Some(attribute) } else { None }
}

pub(super) fn attribute_of<'a>(cx: &Context<'a, '_>, instance: InstanceId, path: &'a str) -> Value<'a> {
    let planned = cx.plan[instance].values.get(path).filter(|it| it.is_known());
    let attribute = Attribute { instance, path, planned, configured: None, guessed: false };
    cx.arena.symbol(Term::Attribute(attribute), Kind::String, None)
}

/// What the plan holds at a path below a scope's block.
fn live<'a>(cx: &Context<'a, '_>, scope: &Scope<'a, '_>, path: &[&str]) -> Option<Value<'a>> {
    let block = scope.place.steps().into_iter().try_fold(
        cx.plan[scope.place.member].values,
        |value, step| match step {
            Step::Resource => Some(value),
            Step::Block(name, index) => value.get(name)?.items().get(index).copied(),
            Step::Field(_) | Step::Entry(_) => None,
        },
    )?;
    let value =
        path.iter().try_fold(block, |value, name| value.items().first().unwrap_or(&value).get(name))?;
    (!value.summary().has_unknown && !value.is_blank()).then_some(value)
}
