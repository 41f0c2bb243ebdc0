//! The filters of a rule: changes to a value on its way to a property.

use std::str::FromStr;

use base64::Engine;
use bigdecimal::{BigDecimal, Zero};

use crate::catalog::rule::Filter;
use crate::map::choices;
use crate::map::formula::Reading;
use crate::resolve;
use crate::template::is_dynamic_reference;
use crate::value::{Arena, Cause, Kind, Term, Value};

impl<'a> Reading<'a, '_> {
    /// `None` if a filter leaves the value out. One that cannot be applied gives an unknown.
    pub(crate) fn filtered(&mut self, value: Value<'a>, filters: &[Filter]) -> Option<Value<'a>> {
        filters.iter().try_fold(value, |value, filter| {
            if !self.cx.options.portable
                || matches!(filter, Filter::Whole | Filter::Public | Filter::Loose | Filter::Asset)
            {
                return self.filter(value, filter);
            }
            let arena = self.cx.arena;
            let filtered = choices::distribute(arena, value, &mut |value| {
                let unset = if let Filter::Unless(words) = filter {
                    choices::without_words(arena, value, words)
                } else {
                    None
                };
                if value.is_null() {
                    value
                } else {
                    unset.or_else(|| self.filter(value, filter)).unwrap_or(Value::NULL)
                }
            });
            Some(filtered).filter(|it| !it.is_null())
        })
    }

    fn filter(&mut self, value: Value<'a>, filter: &Filter) -> Option<Value<'a>> {
        let (cx, arena) = (self.cx, self.cx.arena);
        let text = Value::String;
        Some(match (filter, value) {
            (Filter::Whole | Filter::Public | Filter::Loose | Filter::Asset, _) | (_, Value::Unknown(_)) => {
                value
            }
            (Filter::Join(separator), Value::List(_) | Value::Set(_)) => {
                cx.call("join", &[text(separator), arena.list(value.items())])
            }
            (Filter::Join(separator), Value::Symbol(symbol)) if symbol.kind == Kind::List => {
                cx.call("join", &[text(separator), value])
            }
            (Filter::First, Value::List(_) | Value::Set(_)) => *value.items().first()?,
            // Only the template knows whether an attribute is a list; a single value selects as itself.
            (Filter::First, Value::Symbol(symbol))
                if symbol.kind == Kind::List || is_intrinsic(&symbol.term) =>
            {
                arena.symbol(Term::Select { index: 0, list: value }, Kind::String, symbol.site)
            }
            (Filter::Join(_) | Filter::First, _) => value,
            (Filter::Keys, _) => cx.call("keys", &[value]),
            (Filter::Count, _) => cx.call("length", &[value]),
            (Filter::Encode, _) => cx.call("jsonencode", &[value]),
            (Filter::Pairs(key, member), Value::Object(map)) => {
                let pair =
                    |&(name, it): &(&'a str, Value<'a>)| arena.object(&[(key, text(name)), (member, it)]);
                arena.list(&map.entries.iter().map(pair).collect::<Vec<_>>())
            }
            (_, Value::List(_) | Value::Set(_)) => {
                let items: Vec<_> =
                    value.items().iter().filter_map(|item| self.filter(*item, filter)).collect();
                return (!items.is_empty()).then(|| arena.list(&items));
            }
            _ => return self.filter_one(value, filter),
        })
    }

    fn filter_one(&mut self, value: Value<'a>, filter: &Filter) -> Option<Value<'a>> {
        let (cx, arena) = (self.cx, self.cx.arena);
        let text = Value::String;
        let known = || cx.concrete(value).and_then(Value::as_text);
        // What is worked out from a secret is a secret.
        let derived = |result: Option<Value<'a>>, why: &str| match result {
            Some(result) if value.summary().has_secret => arena.secret(result, None),
            Some(result) => result,
            None => value
                .first_unknown()
                .map_or_else(|| arena.unknown(Cause::Inexpressible, why, None), Value::Unknown),
        };
        let number = |change: &dyn Fn(BigDecimal) -> Option<BigDecimal>| {
            let changed = known()
                .filter(|it| !it.contains(['e', 'E']))
                .and_then(|it| change(BigDecimal::from_str(it).ok()?));
            let changed = changed.map(|it| Value::Number(arena.str(&it.normalized().to_plain_string())));
            derived(changed, "CloudFormation takes it in another unit, in which it cannot be given exactly")
        };
        Some(match filter {
            Filter::Map(pairs) => {
                let to = |from: &str| {
                    pairs.iter().find(|(it, _)| it.eq_ignore_ascii_case(from)).map(|(_, to)| *to)
                };
                match known().and_then(to).or_else(|| to("*")) {
                    Some("") => return None,
                    Some("keep") => value,
                    to => derived(to.map(text), "CloudFormation has no value that means the same"),
                }
            }
            Filter::Unless(values) => {
                return (!known().is_some_and(|it| values.contains(&it))).then_some(value);
            }
            Filter::Upper => cx.call("upper", &[value]),
            Filter::Lower => cx.call("lower", &[value]),
            Filter::Not => {
                derived(known().map(|it| Value::Bool(it != "true")), "CloudFormation takes its opposite")
            }
            Filter::Times(factor) => number(&|it| Some(it * factor)),
            Filter::Over(divisor) => {
                number(&|it| (&it % BigDecimal::from(*divisor)).is_zero().then(|| it / divisor))
            }
            Filter::Epoch => {
                let seconds = known()
                    .and_then(|it| it.parse::<jiff::Timestamp>().ok())
                    .map(|it| arena.integer(it.as_second()));
                derived(seconds, "it is not a time in RFC 3339 form")
            }
            Filter::Text(pieces) => {
                self.it = Some(value);
                self.text(pieces)?
            }
            Filter::Match(pattern) => {
                let group =
                    known().and_then(|it| pattern.captures(it)?.get(1)).map(|group| text(group.as_str()));
                derived(group, "it does not have the form that CloudFormation takes a part of")
            }
            Filter::Strip(prefix) => cx.call("trimprefix", &[value, text(prefix)]),
            Filter::Split(separator) => cx.call("split", &[text(separator), value]),
            Filter::Part(separator, index) => match cx.call("split", &[text(separator), value]) {
                Value::List(parts) => *parts.items.get(*index)?,
                list @ Value::Symbol(_) => {
                    arena.symbol(Term::Select { index: *index, list }, Kind::String, None)
                }
                unknown => unknown,
            },
            Filter::Decode => resolve::decode_document(arena, value).unwrap_or_else(|| {
                let document = cx.concrete(value).and_then(|it| resolve::decode_document(arena, it));
                derived(document, "it is not JSON that can be taken apart")
            }),
            Filter::Yaml => {
                let decode =
                    |it| resolve::decode_document(arena, it).or_else(|| resolve::decode_yaml(arena, it));
                decode(value).unwrap_or_else(|| {
                    derived(
                        cx.concrete(value).and_then(decode),
                        "it is not JSON or plain YAML that can be taken apart",
                    )
                })
            }
            Filter::With(path, member) => {
                self.operand(member).map_or(value, |it| with(arena, value, path, it))
            }
            Filter::Pick(path) => {
                path.iter().try_fold(value, |value, name| value.get(name)).filter(|it| !it.is_null())?
            }
            Filter::Base64 { once } => self.base64(value, *once),
            Filter::Unbase64 => cx.call("base64decode", &[value]),
            Filter::Within(zone) => {
                let zone = self.operand(zone);
                self.within(value, zone)
            }
            _ => value,
        })
    }

    fn base64(&self, value: Value<'a>, once: bool) -> Value<'a> {
        let is_encoded = matches!(value.as_term(), Some(Term::Base64(_)))
            || value
                .revealed()
                .as_str()
                .is_some_and(|text| base64::engine::general_purpose::STANDARD.decode(text).is_ok());
        if once && is_encoded {
            value
        } else if value.as_str().is_some_and(is_dynamic_reference) {
            self.cx.call("base64encode", &[value])
        } else {
            // The stack encodes it, so that the template stays readable.
            self.cx.arena.symbol(Term::Base64(value), Kind::String, None)
        }
    }

    /// A DNS name in full. The provider adds the zone's name to one that lacks it; CloudFormation does not.
    fn within(&self, name: Value<'a>, zone: Option<Value<'a>>) -> Value<'a> {
        let arena = self.cx.arena;
        if zone.is_some_and(|zone| self.cx.is_planned_within(name, zone)) {
            return name;
        }
        let plain = |value| self.outline(value).map(|text| text.trim_end_matches('.').to_ascii_lowercase());
        let Some(outline) = plain(name) else { return name };
        let ends_in_reference = self.cx.concrete(name).is_none() && outline.ends_with('*');
        match zone.and_then(|zone| Some((zone, plain(zone)?))) {
            _ if ends_in_reference => name,
            Some((_, suffix)) if outline.ends_with(&suffix) => name,
            Some((zone, _)) if outline.is_empty() => zone,
            Some((zone, _)) => arena.concat(
                &[self.cx.call("trimsuffix", &[name, Value::String(".")]), Value::String("."), zone],
                None,
            ),
            None if outline.contains('.') => name,
            None => arena.unknown(
                Cause::Unresolved,
                "it is relative to a zone whose name the plan does not hold",
                None,
            ),
        }
    }
}

/// Whether it is a `Ref` or `Fn::GetAtt` that a rule names, as opposed to a Terraform attribute.
fn is_intrinsic(term: &Term<'_>) -> bool {
    matches!(term, Term::Attribute(attribute) if attribute.path.starts_with(char::is_uppercase))
}

/// The structure with a member put at a path. Recursion is bounded by the path, which a rule gives.
fn with<'a>(arena: &'a Arena, structure: Value<'a>, path: &[&'a str], member: Value<'a>) -> Value<'a> {
    let Some((name, rest)) = path.split_first() else { return member };
    if !matches!(structure, Value::Object(_) | Value::Null(_)) {
        return arena.unknown(Cause::Inexpressible, "it is not a structure that can be added to", None);
    }
    let inner = with(arena, structure.get(name).unwrap_or(Value::NULL), rest, member);
    let others = structure.entries().iter().copied().filter(|(key, _)| key != name);
    arena.object(&others.chain([(*name, inner)]).collect::<Vec<_>>())
}
