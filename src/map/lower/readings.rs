//! What an attribute of another resource reads as.

use smallvec::SmallVec;

use crate::catalog::rule::{Action, Also, Line, Reader};
use crate::catalog::{convention, flattened};
use crate::map::formula::Reading;
use crate::map::gap::Gap;
use crate::map::lower::{Edge, EdgeKind, Lowering, Reduced};
use crate::map::scope;
use crate::map::scope::Scope;
use crate::map::view::View;
use crate::map::{links, names};
use crate::report::{LossReason, SkipReason};
use crate::schema::cloudformation::ResourceType;
use crate::template::{Listing, Reference, Scalar};
use crate::value::{Attribute, InstanceId, Kind, Term, Value};

impl<'a> Lowering<'a, '_> {
    pub(super) fn attribute(&mut self, attribute: &Attribute<'a>, kind: Kind) -> Result<Reduced<'a>, Gap> {
        let (cx, target) = (self.cx, attribute.instance);
        if attribute.path.starts_with(|first: char| first.is_ascii_uppercase()) && cx[target].rule.is_some() {
            return self.intrinsic(target, attribute.path);
        }
        self.effects.reads.push((self.place.member, target));
        if !cx.is_live(target) {
            return self.absent(attribute, kind);
        }
        if let Some((list, index)) = indexed(attribute.path).filter(|_| attribute.configured.is_none()) {
            let list = Attribute { path: list, planned: None, ..*attribute };
            return self.select(index, cx.arena.symbol(Term::Attribute(list), Kind::List, None));
        }
        let path = if attribute.path.contains('[') {
            cx.arena.str(&attribute.path.replace("[0]", ""))
        } else {
            attribute.path
        };
        let is_own = cx[cx.carrier(target)].logical_id == self.holder;
        let value = if is_own || cx.predicted.contains(&(self.place.member, self.place.argument, target)) {
            let own = is_own.then(|| cx.stated_reading(target, path, Reader::Itself)).flatten();
            own.or_else(|| cx.prediction(target, path)).ok_or_else(|| {
                let address = cx.plan[target].address;
                Gap::new(LossReason::Cycle, format!("it reads `{path}` of {address}, which cannot be made before it; give that resource a fixed name"))
            })?
        } else {
            // A `read` line whose condition fails says that the attribute cannot be read here.
            let is_stated = || {
                cx[target].rule.iter().flat_map(|(_, rule)| flattened(&rule.lines)).any(|line| {
                matches!(&line.action, Action::Read { attributes, reader: Reader::Anyone, .. } if attributes.contains(&path))
            })
            };
            let by_convention = || {
                cx.own(target, convention::reading(cx[target].declares()?, path).filter(|_| !is_stated())?)
            };
            let stated = cx.stated_reading(target, path, Reader::Anyone);
            stated
                .or(attribute.configured)
                .or_else(|| cx.argument(target, path))
                .or_else(by_convention)
                .ok_or_else(|| {
                    let what =
                        if path.is_empty() { "a whole resource".to_owned() } else { format!("`{path}`") };
                    Gap::inexpressible(format!(
                        "it reads {what} of {}, which CloudFormation does not give",
                        cx.plan[target].address
                    ))
                })?
        };
        // The reading is lowered here, and not by the caller, so that its edges can be labelled.
        let first_edge = self.effects.edges.len();
        let reduced = match self.reduce(value)? {
            text @ Reduced::Value(Value::Symbol(_)) if Some(value) != attribute.configured => {
                Reduced::Scalar(self.scalar_of(text)?)
            }
            other => other,
        };
        for edge in self.effects.edges.iter_mut().skip(first_edge).filter(|_| self.is_loose) {
            (edge.target, edge.kind) = (target, EdgeKind::Value { loose: Some(path) });
        }
        Ok(reduced)
    }

    /// `Ref` or `Fn::GetAtt`, spelled as a rule spells it.
    pub(super) fn intrinsic(&mut self, target: InstanceId, path: &'a str) -> Result<Reduced<'a>, Gap> {
        let cx = self.cx;
        let missing = || {
            Gap::inexpressible(format!(
                "it reads a part of {} that the template does not have",
                cx.plan[target].address
            ))
        };
        let ((name, resource), attribute) = match path.split_once(':') {
            Some((part, attribute)) => (cx.part(target, part).ok_or_else(missing)?, attribute),
            None => (
                (cx[cx.carrier(target)].logical_id, cx[cx.carrier(target)].declares().ok_or_else(missing)?),
                path,
            ),
        };
        if name == self.holder {
            return Err(Gap::new(LossReason::Cycle, "it reads the resource that holds it"));
        }
        let edge = Edge {
            from: self.holder,
            to: name,
            target,
            place: self.place,
            kind: EdgeKind::Value { loose: None },
        };
        self.effects.edges.push(edge);
        let reference =
            cx.arena.alloc(Reference { name, attribute: (attribute != "Ref").then_some(attribute) });
        let is_list = resource.attributes.contains(&(attribute, true));
        Ok(if is_list {
            Reduced::Listing(Listing::Read(reference))
        } else {
            Reduced::Scalar(Scalar::Read(reference))
        })
    }

    /// An attribute of something that is not in the template.
    fn absent(&mut self, attribute: &Attribute<'a>, kind: Kind) -> Result<Reduced<'a>, Gap> {
        let (cx, target) = (self.cx, attribute.instance);

        let names_it = links::is_identifier(attribute.path)
            || attribute.path.ends_with("_name")
            || attribute.path.ends_with("_identifier");
        match (&cx[target].skip, attribute.configured) {
            (_, Some(configured)) if !names_it => self.reduce(configured),
            (Some(skip), _) if !cx.placement(target).is_external() => {
                // What CloudFormation cannot make is made by other means under the same name, and a policy may name it already.
                let is_made_otherwise = matches!(skip.reason, SkipReason::NoEquivalent | SkipReason::Refused);
                let predicted =
                    (is_made_otherwise && self.is_loose).then(|| cx.prediction(target, attribute.path));
                self.reduce(predicted.flatten().ok_or_else(|| cx.refers_to_skipped(target))?)
            }
            _ => self.external(attribute, kind, false),
        }
    }
}

/// A path without its final number index, and that index.
fn indexed(path: &str) -> Option<(&str, usize)> {
    let (list, index) = path.strip_suffix(']')?.rsplit_once('[')?;
    Some((list, index.parse().ok()?))
}

impl<'a> View<'a, '_> {
    /// `Ref` or an attribute of an instance's resource, as a value. `None` if it is of a part that is not made.
    pub(crate) fn own(&self, instance: InstanceId, path: &'a str) -> Option<Value<'a>> {
        if let Some((part, _)) = path.split_once(':') {
            self.also_line(instance, part)?;
        }
        let attribute = Attribute { instance, path, planned: None, configured: None, guessed: false };
        Some(self.arena.symbol(Term::Attribute(attribute), Kind::String, None))
    }

    /// The logical ID and type of the resource that a top-level `also` makes, for an instance or its parent.
    pub(crate) fn part(&self, id: InstanceId, name: &str) -> Option<(&'a str, &'static ResourceType)> {
        let (owner, line, also) = self.also_line(id, name)?;
        let hash =
            if names::is_hashed(&line.lines) { names::content_hash(self, owner) } else { String::new() };
        Some((self.arena.format(format_args!("{}{name}{hash}", self[owner].logical_id)), also.resource))
    }

    fn also_line(&self, id: InstanceId, name: &str) -> Option<(InstanceId, &'static Line, &'static Also)> {
        [id, self.carrier(id)].into_iter().find_map(|owner| {
            flattened(&self[owner].rule?.1.lines).find_map(|line| match &line.action {
                Action::Also(also) if also.name == name && also.each.is_none() => {
                    let holds =
                        Reading::new(self, &Scope::of(self, owner)).holds(&line.when).unwrap_or(false);
                    holds.then_some((owner, line, also))
                }
                _ => None,
            })
        })
    }

    /// What an attribute will be, told without waiting for its resource.
    pub(crate) fn prediction(&self, id: InstanceId, path: &str) -> Option<Value<'a>> {
        if self.is_importing() {
            return crate::map::import::live_value(self, id, path);
        }
        let value = self.stated_reading(id, path, Reader::Earlier).or_else(|| self.argument(id, path))?;
        let mut reads = Vec::new();
        crate::map::placement::collect_instances(value, &mut reads);
        (!value.summary().has_unknown && !reads.contains(&id)).then_some(value)
    }

    pub(crate) fn stated_reading(&self, id: InstanceId, path: &str, wanted: Reader) -> Option<Value<'a>> {
        flattened(&self[id].rule?.1.lines).find_map(|line| match &line.action {
            Action::Read { attributes, value, reader } if *reader == wanted && attributes.contains(&path) => {
                let scope = Scope::of(self, id);
                let mut reading = Reading::new(self, &scope);
                let value = reading.holds(&line.when).ok()?.then(|| reading.formula(value))??;
                // An argument that is left out does not name the new resource.
                reading.used.iter().all(|found| self.offers(id, found.argument())).then_some(value)
            }
            _ => None,
        })
    }

    /// The value of an argument that the template carries.
    fn argument(&self, id: InstanceId, path: &str) -> Option<Value<'a>> {
        let names: SmallVec<[_; 4]> = path.split('.').collect();
        let (first, rest) = names.split_first()?;
        let field = self[id].body.get(first).filter(|_| self.offers(id, first))?;
        match scope::below(field, rest)[..] {
            [only] if scope::is_set(only) => Some(scope::as_value(self.arena, only.content)),
            _ => None,
        }
    }

    pub(crate) fn refers_to_skipped(&self, target: InstanceId) -> Gap {
        let detail = format!("it refers to {}, which is skipped", self.plan[target].address);
        Gap::caused_by(target, detail)
    }
}
