//! Reads an intrinsic that the caller wrote in `overrides`, and checks what it refers to.

use crate::map::lower::{Lowering, Reduced, readings};
use crate::map::model::gap::Gap;
use crate::template::{Listing, Reference, Scalar};
use crate::value::{Getter, ReturnValue, Value};

const PSEUDO_PARAMETERS: [&str; 6] = [
    "AWS::AccountId",
    "AWS::Partition",
    "AWS::Region",
    "AWS::StackId",
    "AWS::StackName",
    "AWS::URLSuffix",
];

impl<'a> Lowering<'a, '_> {
    /// Recursion is bounded by the depth of a value.
    pub(super) fn verbatim(&mut self, json: Value<'a>) -> Result<Reduced<'a>, Gap> {
        let arena = self.view.arena;
        let malformed = || {
            Gap::in_override(
                "its override is not a well-formed Ref, GetAtt, Sub, Join, Split, Select, Base64, \
                 GetAZs or ImportValue",
            )
        };
        let &[(name, operand)] = json.entries() else {
            return json
                .as_text()
                .map(|text| Reduced::Scalar(Scalar::Text(text)))
                .ok_or_else(malformed);
        };
        Ok(Reduced::Scalar(match (name, operand, operand.items()) {
            ("Ref", Value::String(name), _) => return self.named(name, None),
            ("Fn::GetAtt", Value::String(dotted), _) => return self.dotted(dotted),
            ("Fn::GetAtt", _, &[Value::String(name), Value::String(attribute)]) => {
                return self.named(name, Some(attribute));
            }
            ("Fn::GetAZs", ..) => return Ok(Reduced::Listing(Listing::Zones)),
            ("Fn::Split", _, &[Value::String(separator), text]) => {
                return Ok(Reduced::Listing(Listing::Split(separator, self.operand(text)?)));
            }
            ("Fn::Sub", Value::String(text), _) => self.substitution(text, Value::NULL)?,
            ("Fn::Sub", _, &[Value::String(text), variables]) => {
                self.substitution(text, variables)?
            }
            ("Fn::Join", _, &[Value::String(separator), list]) => {
                Scalar::Join(arena.alloc((separator, self.list_operand(list)?)))
            }
            ("Fn::Select", _, &[index, list]) => {
                let index =
                    index.as_text().and_then(|text| text.parse().ok()).ok_or_else(malformed)?;
                Scalar::Select(index, arena.alloc(self.list_operand(list)?))
            }
            ("Fn::Base64", ..) => Scalar::Base64(arena.alloc(self.operand(operand)?)),
            ("Fn::ImportValue", ..) => Scalar::Import(arena.alloc(self.operand(operand)?)),
            _ => return Err(malformed()),
        }))
    }

    fn operand(&mut self, json: Value<'a>) -> Result<Scalar<'a>, Gap> {
        let reduced = self.verbatim(json)?;
        self.scalar_of(reduced)
    }

    fn list_operand(&mut self, json: Value<'a>) -> Result<Listing<'a>, Gap> {
        if let Some(items) = json.as_items() {
            let items =
                items.iter().map(|item| self.operand(*item)).collect::<Result<Vec<_>, _>>()?;
            return Ok(Listing::Items(self.view.arena.slice(&items)));
        }
        let Reduced::Listing(listing) = self.verbatim(json)? else {
            return Err(Gap::in_override("its override gives one string where a list is needed"));
        };
        Ok(listing)
    }

    fn substitution(&mut self, mut text: &'a str, variables: Value<'a>) -> Result<Scalar<'a>, Gap> {
        let mut parts = Vec::new();
        while let Some((before, (name, after))) =
            text.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            parts.push(Scalar::Text(before));
            parts.push(match (name.strip_prefix('!'), variables.get(name)) {
                (Some(escaped), _) => {
                    Scalar::Text(self.view.arena.format(format_args!("${{{escaped}}}")))
                }
                (None, Some(variable)) => self.operand(variable)?,
                (None, None) => self.dotted(name).and_then(|reduced| self.scalar_of(reduced))?,
            });
            text = after;
        }
        parts.push(Scalar::Text(text));
        self.concat(&parts)
    }

    fn dotted(&mut self, text: &'a str) -> Result<Reduced<'a>, Gap> {
        match text.split_once('.') {
            Some((name, attribute)) => self.named(name, Some(attribute)),
            None => self.named(text, None),
        }
    }

    fn named(&mut self, name: &'a str, attribute: Option<&'a str>) -> Result<Reduced<'a>, Gap> {
        let view = self.view;
        if attribute.is_none() && PSEUDO_PARAMETERS.contains(&name) {
            return Ok(Reduced::Scalar(Scalar::Read(
                view.arena.alloc(Reference { name, attribute }),
            )));
        }
        if attribute.is_none() && view.parameter_named(name).is_some() {
            return Ok(self.parameter(name));
        }
        let unknown = || {
            Gap::in_override(
                "its override names a resource or an attribute that the template does not have",
            )
        };
        let target = *view.owners.get(name).ok_or_else(unknown)?;
        let resource = view[target].declares().ok_or_else(unknown)?;
        if !view.is_live(target) {
            return Err(readings::refers_to_skipped(view, target));
        }
        if attribute
            .is_some_and(|wanted| !resource.attributes.iter().any(|(name, _)| *name == wanted))
        {
            return Err(unknown());
        }
        self.note_read(target);
        let getter = attribute.map_or(Getter::Ref, Getter::GetAtt);
        self.return_value(ReturnValue { instance: target, part: None, getter })
    }
}
