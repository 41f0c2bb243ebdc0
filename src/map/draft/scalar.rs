//! Gives a scalar the type and the spelling that the schema wants.

use crate::catalog::convention;
use crate::map::draft::Drafter;
use crate::map::draft::put::Manner;
use crate::map::gap::Gap;
use crate::report::{Warning, WarningCode};
use crate::resolve;
use crate::schema::cloudformation::{Range, Shape, Text};
use crate::template::{Node, Scalar};
use crate::value::Value;

impl<'a> Drafter<'a, '_> {
    /// A scalar in the schema's type. `None` if it is a value that only means "not set".
    pub(super) fn typed(
        &mut self,
        shape: &'static Shape,
        scalar: Scalar<'a>,
        manner: Manner<'a>,
    ) -> Result<Option<Node<'a>>, Gap> {
        let Scalar::Text(text) = scalar else { return Ok(Some(Node::Scalar(scalar))) };
        let (node, is_valid) = match shape {
            Shape::Boolean => (
                Node::Bool(
                    switch(text)
                        .ok_or_else(|| Gap::inexpressible("CloudFormation takes only true or false there"))?,
                ),
                true,
            ),
            Shape::Number(range) => {
                let digits = resolve::parse_number(self.cx.arena, text).and_then(Value::as_text);
                let digits =
                    digits.ok_or_else(|| Gap::inexpressible("CloudFormation takes only a number there"))?;
                if range.integer && digits.contains('.') {
                    return Err(Gap::inexpressible("CloudFormation takes only a whole number there"));
                }
                let is_valid = is_in_range(range, digits);
                if !is_valid && (digits == "0" || digits == "-1" || !manner.is_written) {
                    return Ok(None);
                }
                (Node::Number(digits), is_valid)
            }
            // An enum that takes any case is listed in lower case, which AWS may not take. So what passes stays.
            Shape::String(rules) if rules.accepts(text) => (Node::text(text), true),
            Shape::String(rules) => {
                let text = respelled(rules, text);
                (Node::text(text), rules.accepts(text))
            }
            _ => (Node::Scalar(scalar), true),
        };
        if !is_valid {
            let (address, place) = (self.cx.plan[manner.place.member].address, manner.place);
            let detail = format!(
                "{address}: CloudFormation's schema does not list the value of `{place}` as valid. It is carried as written; check it."
            );
            self.draft.warnings.push(Warning::new(WarningCode::SuspectValue, detail));
        }
        Ok(Some(node))
    }
}

fn switch(text: &str) -> Option<bool> {
    let is = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    (is(["true", "enabled", "enable"]) || is(["false", "disabled", "disable"]))
        .then(|| is(["true", "enabled", "enable"]))
}

/// The enum's spelling of a value.
fn respelled<'a>(rules: &'static Text, text: &'a str) -> &'a str {
    let allowed = rules.allowed();
    let same_word = allowed.iter().find(|it| {
        !text.contains(|it: char| it.is_ascii_digit()) && convention::same_letters(it, text)
            || it.eq_ignore_ascii_case(text)
    });
    let same_switch = || allowed.iter().find(|it| switch(text).is_some() && switch(it) == switch(text));
    same_word.or_else(same_switch).copied().unwrap_or(text)
}

fn is_in_range(range: &Range, digits: &str) -> bool {
    digits.parse::<f64>().is_ok_and(|number| {
        range.minimum.is_none_or(|least| number >= least)
            && range.maximum.is_none_or(|most| number <= most)
            && (range.allowed.is_empty() || range.allowed.contains(&number))
    })
}
