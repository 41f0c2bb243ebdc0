//! Corrects the marks on one instance's arguments, by what each of them refers to.

use super::{Flow, is_in_stack, marked_where, witness};
use crate::plan::Expression;
use crate::resolve::infer::{Evidence, Standpoint, Trace};
use crate::schema::provider::{self, Nesting, Type};
use crate::value::{Basis, InstanceId, Value};

#[derive(Clone, Copy)]
struct Subject<'a, 'p> {
    from: Standpoint<'a, 'p>,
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
        let subject = Subject { from: Standpoint::of_instance(plan, id), may_lack_marks };
        let evidence = plan.config(id).map_or(Evidence::State, |config| Evidence::Body(&config.body));
        self.block(subject, values, plan[id].schema, evidence, false)
    }

    /// Recursion is bounded by the depth of a value.
    fn block(
        &mut self,
        subject: Subject<'a, 'p>,
        values: Value<'a>,
        schema: Option<&'static provider::Block>,
        evidence: Evidence<'a, 'p>,
        is_nested: bool,
    ) -> Value<'a> {
        let arena = self.arena;
        arena.map_members(values, |_, name, value| {
            let name = name.unwrap_or_default();
            let (written, attribute) = (evidence.member(name), schema.and_then(|it| it.get(name)));
            let nested = match attribute.map(|it| &it.ty) {
                Some(Type::Nested(nested)) if nested.nesting != Nesting::Map => Some(nested),
                _ => None,
            };
            if nested.is_some() || matches!(written, Evidence::Blocks(_)) {
                let (schema, is_set) =
                    (nested.map(provider::Nested::body), nested.is_none_or(|it| it.nesting == Nesting::Set));
                if let Value::Object(_) = value {
                    return self.block(subject, value, schema, written.of_block(&[value], 0, is_set), true);
                }
                return arena.map_members(value, |position, _, block| {
                    self.block(
                        subject,
                        block,
                        schema,
                        written.of_block(value.items(), position, is_set),
                        true,
                    )
                });
            }
            let is_sensitive = attribute.is_some_and(|it| it.sensitive);
            let value = if is_nested && !is_sensitive {
                self.less_marks_of_neighbours(subject.from, value, written)
            } else {
                value
            };
            let is_result = attribute.is_some_and(|it| !it.required && !it.optional)
                || matches!(name, "tags_all" | "region");
            if is_result || matches!(written, Evidence::Absent) {
                return value;
            }
            self.argument(subject.from, value, written, subject.may_lack_marks)
        })
    }

    /// Terraform marks all of a set of blocks for one secret in it. This unmarks what is plainly not that one.
    fn less_marks_of_neighbours(
        &mut self,
        from: Standpoint<'a, 'p>,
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
        let trace = self.trace(from, evidence);
        let is_own_secret = trace.reads_secret && !matches!(evidence, Evidence::Pooled(_));
        constants.extend(trace.leads.iter().filter_map(|lead| self.values[lead.instance.0].at(lead.path)));
        self.arena.rewrite(value, &mut |leaf| {
            let secret = leaf.as_secret().filter(|it| it.basis == Basis::Collection)?;
            let is_plain = match secret.value {
                _ if is_constant => true,
                Value::Bool(_) => !is_own_secret,
                Value::Number(digits) => !is_own_secret && !self.tracked.are_in(digits),
                text => {
                    constants.iter().any(|it| *it == text || it.items().contains(&text)) && text.is_known()
                }
            };
            Some(if is_plain { secret.value } else { leaf })
        })
    }

    pub(super) fn trace(&mut self, from: Standpoint<'a, 'p>, evidence: Evidence<'a, 'p>) -> Trace<'a> {
        let mut trace = Trace::default();
        evidence.each_expression(|expression| self.tracer.expression(from, expression, &mut trace));
        trace.drop_repeats();
        trace.is_opaque |= matches!(evidence, Evidence::Hidden | Evidence::State);
        trace
    }

    /// The value with a mark on whatever comes from a secret that Terraform has not followed.
    pub(super) fn argument(
        &mut self,
        from: Standpoint<'a, 'p>,
        value: Value<'a>,
        evidence: Evidence<'a, 'p>,
        may_lack_marks: bool,
    ) -> Value<'a> {
        if value.is_blank() || !may_lack_marks && self.untracked.is_empty() {
            return value;
        }
        let trace = self.trace(from, evidence);
        let mut read = Vec::new();
        for lead in &trace.leads {
            let values = self.values[lead.instance.0];
            let value = if lead.path.is_empty() { Some(values) } else { values.at(lead.path) };
            value.into_iter().for_each(|it| it.each_secret(&mut |secret| read.push(secret)));
        }
        // If Terraform has marked a part of it, it has marked all that it follows.
        let lacks_marks = may_lack_marks && !value.summary().has_secret;
        let documents: Vec<_> =
            read.iter().filter(|it| it.basis == Basis::Document).filter_map(|it| it.value.as_str()).collect();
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
            let is_witness =
                is_document || self.is_witness(text, may_lack_marks) || self.known.is_encoded_document(text);
            (is_witness || reads_whole_secret && !is_pooled).then_some(Basis::Flow)
        });
        // What reads a secret and shows nothing of it has changed it past knowing.
        let reads_secret = reads_whole_secret || !documents.is_empty();
        if reads_secret && !is_pooled && !marked.summary().has_secret {
            return marked_where(self.arena, value, &mut |_| Some(Basis::Flow));
        }
        marked
    }

    /// Whether a text is JSON of which some values are secret. Those that show a secret are noted as such.
    fn is_document(&mut self, text: &'a str, may_lack_marks: bool) -> bool {
        let values = witness::values_in(self.arena, text).unwrap_or_default();
        for &value in &values {
            if self.is_witness(value, may_lack_marks) {
                self.known.add_document_value(value);
            }
        }
        values.iter().any(|it| self.known.is_document_value(it))
    }

    fn is_witness(&self, text: &str, may_lack_marks: bool) -> bool {
        self.untracked.are_in(text) || may_lack_marks && self.tracked.are_in(text)
    }
}
