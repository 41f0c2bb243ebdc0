//! Corrects the marks on one instance's arguments, by what each of them refers to.

use crate::plan::Expression;
use crate::resolve::infer::{Evidence, ExpressionScope};
use crate::resolve::secrets::{Flow, is_in_stack, marked_where, texts};
use crate::schema::provider::{self, Nesting};
use crate::value::{Basis, InstanceId, Value};

#[derive(Clone, Copy)]
struct ArgumentOwner<'a, 'p> {
    from: ExpressionScope<'a, 'p>,
    /// Terraform's marks on it may be missing: it is a data source, or the plan has none.
    may_lack_marks: bool,
}

impl<'a, 'p> Flow<'a, 'p> {
    pub(super) fn arguments(&mut self, id: InstanceId) -> Value<'a> {
        let (plan, values) = (self.plan, self.values[id.0]);
        let may_lack_marks = !plan.has_marks || !is_in_stack(&plan[id]);
        if !may_lack_marks && !values.summary().has_secret && self.untracked.is_empty() {
            return values;
        }
        let owner = ArgumentOwner { from: ExpressionScope::of_instance(plan, id), may_lack_marks };
        let evidence =
            plan.config(id).map_or(Evidence::State, |config| Evidence::Body(&config.body));
        self.block(owner, values, plan[id].schema, evidence, false)
    }

    /// Recursion is bounded by the depth of a value.
    fn block(
        &mut self,
        owner: ArgumentOwner<'a, 'p>,
        values: Value<'a>,
        schema: Option<&'static provider::Block>,
        evidence: Evidence<'a, 'p>,
        is_nested: bool,
    ) -> Value<'a> {
        let arena = self.arena;
        arena.map_members(values, |_, name, value| {
            let name = name.unwrap_or_default();
            let (written, attribute) = (evidence.member(name), schema.and_then(|it| it.get(name)));
            let nested = attribute.and_then(provider::Attribute::nested_blocks);
            if nested.is_some() || matches!(written, Evidence::Blocks(_)) {
                let (schema, is_set) = (
                    nested.map(provider::Nested::body),
                    nested.is_none_or(|it| it.nesting == Nesting::Set),
                );
                if let Value::Object(_) = value {
                    return self.block(
                        owner,
                        value,
                        schema,
                        written.of_block(&[value], 0, is_set),
                        true,
                    );
                }
                return arena.map_members(value, |position, _, block| {
                    self.block(
                        owner,
                        block,
                        schema,
                        written.of_block(value.items(), position, is_set),
                        true,
                    )
                });
            }
            let is_sensitive = attribute.is_some_and(|it| it.sensitive);
            let value = if is_nested && !is_sensitive {
                self.less_marks_of_neighbours(owner.from, value, written)
            } else {
                value
            };
            let is_result = attribute.is_some_and(|it| !it.required && !it.optional)
                || matches!(name, "tags_all" | "region");
            if is_result || matches!(written, Evidence::Absent) {
                return value;
            }
            self.argument(owner.from, value, written, owner.may_lack_marks)
        })
    }

    /// Terraform marks all of a set of blocks for one secret in it. This unmarks what is plainly
    /// not that one.
    fn less_marks_of_neighbours(
        &mut self,
        from: ExpressionScope<'a, 'p>,
        value: Value<'a>,
        evidence: Evidence<'a, 'p>,
    ) -> Value<'a> {
        if !value.summary().has_secret {
            return value;
        }
        let (mut constants, mut is_constant) =
            (Vec::new(), !matches!(evidence, Evidence::Hidden | Evidence::State));
        evidence.each_expression(|Expression { constant, .. }| {
            is_constant &= constant.is_some();
            constants.extend(constant);
        });
        let trace = self.tracer.evidence(from, evidence);
        let is_own_secret = trace.reads_secret && !matches!(evidence, Evidence::Pooled(_));
        constants.extend(
            trace
                .referents
                .iter()
                .filter_map(|referent| self.values[referent.instance.0].at(referent.path)),
        );
        self.arena.rewrite(value, &mut |leaf| {
            let secret = leaf.as_secret().filter(|it| it.basis == Basis::Collection)?;
            let is_plain = match secret.value {
                _ if is_constant => true,
                Value::Bool(_) => !is_own_secret,
                Value::Number(digits) => !is_own_secret && !self.tracked.are_in(digits),
                text => {
                    constants.iter().any(|it| *it == text || it.items().contains(&text))
                        && text.is_known()
                }
            };
            Some(if is_plain { secret.value } else { leaf })
        })
    }

    /// The value with a mark on whatever comes from a secret that Terraform has not followed.
    pub(super) fn argument(
        &mut self,
        from: ExpressionScope<'a, 'p>,
        value: Value<'a>,
        evidence: Evidence<'a, 'p>,
        may_lack_marks: bool,
    ) -> Value<'a> {
        if value.is_blank() || !may_lack_marks && self.untracked.is_empty() {
            return value;
        }
        let trace = self.tracer.evidence(from, evidence);
        let mut read = Vec::new();
        for referent in &trace.referents {
            if let Some(value) = referent.read(self.values[referent.instance.0]) {
                value.each_secret(&mut |secret| read.push(secret));
            }
        }
        // If Terraform has marked a part of it, it has marked all that it follows.
        let lacks_marks = may_lack_marks && !value.summary().has_secret;
        let documents: Vec<_> = read
            .iter()
            .filter(|it| it.basis == Basis::Document)
            .filter_map(|it| it.value.as_str())
            .collect();
        let reads_whole_secret = lacks_marks && trace.reads_secret
            || read.iter().any(|it| it.basis == Basis::Flow || lacks_marks && documents.is_empty());
        // One expression for a list of blocks does not say which of their fields it is in.
        let is_pooled = matches!(evidence, Evidence::Pooled(_) | Evidence::Among(..));
        if read.is_empty() && !reads_whole_secret && !trace.is_opaque {
            return value;
        }
        let marked = marked_where(self.arena, value, &mut |text| {
            let is_document = self.is_document(text, may_lack_marks);
            if is_document && !reads_whole_secret {
                return Some(Basis::Document);
            }
            let shows_secret = is_document
                || self.shows_secret(text, may_lack_marks)
                || self.known.is_encoded_document(text);
            if shows_secret || reads_whole_secret && !is_pooled { Some(Basis::Flow) } else { None }
        });
        // What reads a secret and shows nothing of it has changed it past knowing.
        let reads_secret = reads_whole_secret || !documents.is_empty();
        if reads_secret && !is_pooled && !marked.summary().has_secret {
            return marked_where(self.arena, value, &mut |_| Some(Basis::Flow));
        }
        marked
    }

    /// Whether a text is JSON of which some values are secret. Those that show a secret are noted
    /// as such.
    fn is_document(&mut self, text: &'a str, may_lack_marks: bool) -> bool {
        let values = texts::values_in(self.arena, text).unwrap_or_default();
        for &value in &values {
            if self.shows_secret(value, may_lack_marks) {
                self.known.add_document_value(value);
            }
        }
        values.iter().any(|it| self.known.is_document_value(it))
    }

    fn shows_secret(&self, text: &str, may_lack_marks: bool) -> bool {
        self.untracked.are_in(text) || may_lack_marks && self.tracked.are_in(text)
    }
}
