//! Evaluates the values of a rule.

use smallvec::SmallVec;

use crate::address::Mode;
use crate::catalog::rule::{Formula, Name, Operand, Piece, Source};
use crate::map::gap::Step;
use crate::map::scope;
use crate::map::scope::{Found, Scope};
use crate::map::view::View;
use crate::resolve::{Content, Origin};
use crate::value;
use crate::value::{Attribute, InstanceId, Kind, Term, Value};

/// Reads a rule against a scope, and notes which fields went into the result.
pub(crate) struct Reading<'a, 'r> {
    pub(crate) cx: &'r View<'a, 'r>,
    pub(crate) scope: &'r Scope<'a, 'r>,
    pub(crate) used: SmallVec<[Found<'a, 'r>; 2]>,
    /// What `it` stands for, inside the filter `text`.
    pub(crate) it: Option<Value<'a>>,
}

impl<'a, 'r> Reading<'a, 'r> {
    pub(crate) fn new(cx: &'r View<'a, 'r>, scope: &'r Scope<'a, 'r>) -> Self {
        Self { cx, scope, used: SmallVec::new(), it: None }
    }

    /// `None` if it names an argument that is not set, or a filter leaves it out.
    pub(crate) fn formula(&mut self, formula: &Formula) -> Option<Value<'a>> {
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

    pub(crate) fn text(&mut self, pieces: &[Piece]) -> Option<Value<'a>> {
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

    pub(crate) fn operand(&mut self, operand: &Operand) -> Option<Value<'a>> {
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
}

/// The attribute that a value is, whole.
pub(crate) fn referred(value: Value<'_>) -> Option<&Attribute<'_>> {
    if let Term::Attribute(attribute) = value.revealed().as_term()? { Some(attribute) } else { None }
}

pub(crate) fn attribute_of<'a>(cx: &View<'a, '_>, instance: InstanceId, path: &'a str) -> Value<'a> {
    let planned = cx.plan[instance].values.get(path).filter(|it| it.is_known());
    let attribute = Attribute { instance, path, planned, configured: None, guessed: false };
    cx.arena.symbol(Term::Attribute(attribute), Kind::String, None)
}

/// What the plan holds at a path below a scope's block.
fn live<'a>(cx: &View<'a, '_>, scope: &Scope<'a, '_>, path: &[&str]) -> Option<Value<'a>> {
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
