//! Joins an evaluated value with the plan's. A symbol stays if the plan bears it out; else the plan wins.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Evaluator;
use super::agree::{agrees, is_digest_of, is_unset};
use super::concrete::holds_old_value;
use super::findings::Verdict;
use crate::eval::functions;
use crate::value::{Basis, Cause, InstanceId, Site, Term, Unknown, Value, parse_json};

/// The argument or output that is being joined.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub(super) struct Subject<'a> {
    /// `None` for a root output.
    pub(super) id: Option<InstanceId>,
    pub(super) name: &'a str,
    pub(super) site: Option<Site<'a>>,
    pub(super) is_applied: bool,
    /// The provider marks it whatever it holds, so the plan's mark says nothing.
    pub(super) is_sensitive: bool,
    /// Evaluation has found a secret in it, which accounts for the plan's mark on a whole collection.
    pub(super) has_own_secret: bool,
    /// The plan is expected to differ, as under `ignore_changes`.
    pub(super) is_quiet: bool,
    /// With no schema, an object's other members may be the provider's own.
    pub(super) is_untyped: bool,
}

impl<'a> Subject<'a> {
    pub(super) fn new(id: Option<InstanceId>, name: &'a str, site: Option<Site<'a>>) -> Self {
        Self {
            id,
            name,
            site,
            is_applied: false,
            is_sensitive: false,
            has_own_secret: false,
            is_quiet: false,
            is_untyped: false,
        }
    }
}

impl<'a> Evaluator<'a, '_> {
    /// Joins the whole of an argument or output, and notes the verdict.
    pub(super) fn merge_whole(
        &mut self,
        ours: Value<'a>,
        theirs: Value<'a>,
        subject: Subject<'a>,
    ) -> Value<'a> {
        self.findings.verdict = Verdict::Untested;
        let merged = self.merge(ours, theirs, subject);
        self.record(self.findings.verdict, subject, [ours, theirs]);
        merged
    }

    pub(super) fn find(&mut self, verdict: Verdict, subject: Subject<'a>) {
        self.record(verdict, subject, [Value::NULL; 2]);
    }

    #[cfg_attr(not(test), expect(unused_variables, reason = "the differential test prints the values"))]
    fn record(&mut self, verdict: Verdict, subject: Subject<'a>, values: [Value<'a>; 2]) {
        if subject.is_quiet || self.memo.is_halted() {
            return;
        }
        if verdict == Verdict::Differs {
            self.findings.differences.entry((subject.site, subject.name)).or_insert(subject.id);
        }
        #[cfg(test)]
        self.findings.all.push((subject, verdict, values));
    }

    fn note(&mut self, verdict: Verdict) {
        self.findings.verdict = self.findings.verdict.max(verdict);
    }

    pub(super) fn merge(&mut self, ours: Value<'a>, theirs: Value<'a>, subject: Subject<'a>) -> Value<'a> {
        self.spend(1);
        match (ours, theirs.revealed()) {
            (_, Value::Unknown(_)) => self.marked(ours, theirs, subject),
            _ if ours.is_known() && ours == theirs => {
                self.note(Verdict::Equal);
                theirs
            }
            (Value::Object(_), Value::Object(_)) => self.merge_objects(ours, theirs, subject),
            (Value::List(list), Value::List(other))
                if list.items.len() == other.items.len() && !self.is_reordered(list.items, other.items) =>
            {
                let mut others = other.items.iter();
                self.arena.map_members(ours, |_, _, item| {
                    others.next().map_or(item, |it| self.merge(item, *it, subject))
                })
            }
            (Value::List(list) | Value::Set(list), Value::List(other)) => {
                let members = self.merge_members(list.items, other.items, subject);
                if let Value::Set(_) = ours { self.arena.set(&members) } else { self.arena.list(&members) }
            }
            _ => match ours.first_unknown() {
                Some(unknown) => self.fall_back(ours, unknown, theirs, subject),
                None => self.merge_leaf(ours, theirs, subject),
            },
        }
    }

    fn merge_leaf(&mut self, ours: Value<'a>, theirs: Value<'a>, subject: Subject<'a>) -> Value<'a> {
        let Some(expected) = self.planned(ours) else { return self.marked(ours, theirs, subject) };
        let plain = self.planned(theirs).unwrap_or(theirs);
        self.surroundings.observe(expected, plain);
        self.pay_for(plain);
        if expected == plain || agrees(expected, plain) {
            self.note(if expected == plain { Verdict::Equal } else { Verdict::Equivalent });
            let kept = if ours.is_known() && !plain.is_null() { plain } else { ours };
            return self.marked(kept, theirs, subject);
        }
        // Where a choice gives null, the plan shows the provider's default.
        if expected.is_null() && !ours.is_known() && !subject.is_applied {
            return self.or_default_value(ours, plain);
        }
        if is_digest_of(plain, expected, subject.name) || subject.is_quiet && holds_old_value(ours) {
            self.note(Verdict::Equivalent);
            return self.marked(ours, theirs, subject);
        }
        self.note(Verdict::Differs);
        self.give_up(ours);
        self.taint(theirs, ours)
    }

    /// The plan may know of a secret that we do not, such as another resource's sensitive attribute.
    fn marked(&self, ours: Value<'a>, theirs: Value<'a>, subject: Subject<'a>) -> Value<'a> {
        let mut knows_more = false;
        theirs.each_secret(&mut |secret| {
            knows_more |=
                secret.basis == Basis::Value || secret.basis == Basis::Collection && !subject.has_own_secret;
        });
        if !knows_more || subject.is_sensitive {
            return ours;
        }
        match ours {
            Value::Symbol(_) if ours.summary().has_secret => ours,
            Value::List(_) | Value::Set(_) | Value::Object(_) => {
                self.arena.map_members(ours, |_, _, member| self.marked(member, theirs, subject))
            }
            _ => self.arena.secret(ours, None),
        }
    }

    /// Takes the plan's value for what we could not work out, unless that is the old stack's.
    fn fall_back(
        &mut self,
        ours: Value<'a>,
        unknown: &'a Unknown<'a>,
        theirs: Value<'a>,
        subject: Subject<'a>,
    ) -> Value<'a> {
        let plain = theirs.revealed();
        if let Some(Term::Json { document, .. }) = ours.as_term()
            && let Some(planned) = plain.as_str().and_then(|text| parse_json(self.arena, text).ok())
        {
            // What we could not work out may be the secret.
            let planned = if theirs.summary().has_secret {
                self.arena.marked(planned, None, Basis::Flow)
            } else {
                planned
            };
            let merged = self.merge(*document, planned, Subject { is_untyped: false, ..subject });
            let encoded = functions::call(self, "jsonencode", &[merged]);
            return self.marked(self.or_unknown(encoded), theirs, subject);
        }
        // With nothing applied, whatever the plan knows holds for any stack.
        if self.findings.has_applied && holds_old_value(ours) {
            self.note(Verdict::Inexpressible);
            return self.marked(ours, theirs, subject);
        }
        self.note(Verdict::Unevaluated);
        if is_digest_of(plain, Value::NULL, subject.name) {
            return ours;
        }
        if self.findings.names_old_resource(self.plan, theirs) {
            return self.arena.unknown(Cause::Inexpressible, unknown.detail, unknown.site);
        }
        self.give_up(ours);
        // The mark on a whole map may be for one of its keys.
        if subject.name == "tags" {
            let is_marked_whole =
                |tag: Value<'a>| tag.as_secret().is_some_and(|it| it.basis == Basis::Collection);
            self.secret_keys
                .extend(plain.entries().iter().filter(|(_, tag)| is_marked_whole(*tag)).map(|(key, _)| *key));
        }
        // A secret that is only unknown to us keeps the name of where it comes from.
        let source = if let Some(Term::Secret(secret)) = ours.as_term() { secret.source } else { None };
        if ours.summary().has_secret { self.arena.secret(plain, source) } else { theirs }
    }

    fn merge_objects(&mut self, ours: Value<'a>, theirs: Value<'a>, subject: Subject<'a>) -> Value<'a> {
        let mut entries = Vec::with_capacity(ours.entries().len());
        for &(key, member) in ours.entries() {
            let other = theirs.get(key);
            let merged = self.merge(member, other.unwrap_or(Value::NULL), subject);
            if other.is_some() || !merged.is_null() {
                entries.push((key, merged));
            }
        }
        for &(key, other) in theirs.entries().iter().filter(|(key, _)| ours.get(key).is_none()) {
            if subject.is_untyped && (subject.is_applied || other.summary().has_unknown) || other.is_null() {
                continue;
            }
            self.note(if subject.is_untyped || is_unset(other) {
                Verdict::Equivalent
            } else {
                Verdict::Differs
            });
            entries.push((key, other));
        }
        self.arena.object(&entries)
    }

    /// Whether a provider has put a list of texts in another order.
    fn is_reordered(&mut self, ours: &[Value<'a>], theirs: &[Value<'a>]) -> bool {
        let mut texts = |items: &[Value<'a>]| -> Option<Vec<_>> {
            items.iter().map(|it| self.planned(*it)?.as_text()).collect()
        };
        let Some((mut ours, mut theirs)) = texts(ours).zip(texts(theirs)).filter(|(a, b)| a != b) else {
            return false;
        };
        ours.sort_unstable();
        theirs.sort_unstable();
        ours == theirs
    }

    /// Pairs members by their text, and what is left over by its order.
    fn merge_members(
        &mut self,
        ours: &[Value<'a>],
        theirs: &[Value<'a>],
        subject: Subject<'a>,
    ) -> Vec<Value<'a>> {
        let texts: FxHashSet<_> = theirs.iter().filter_map(|other| other.revealed().as_text()).collect();
        let (mut by_text, mut left) = (FxHashMap::default(), Vec::new());
        for &member in ours {
            match self.planned(member).and_then(Value::as_text).filter(|text| texts.contains(text)) {
                Some(text) => drop(by_text.insert(text, member)),
                None => left.push(member),
            }
        }
        let (mut merged, mut unmatched) = (Vec::new(), Vec::new());
        for &other in theirs {
            if let Some(member) = other.revealed().as_text().and_then(|text| by_text.get(text)) {
                merged.push(self.merge(*member, other, subject));
            } else if !matches!(other.revealed(), Value::Unknown(_)) {
                unmatched.push(other);
            }
        }
        // The provider adds a certificate's own domain, as ACM itself does.
        if subject.name == "subject_alternative_names" && unmatched.len() == 1 && left.is_empty() {
            self.note(Verdict::Equivalent);
            return merged;
        }
        let planned = self.arena.list(theirs);
        if left.len() == unmatched.len() {
            merged.extend(
                left.into_iter().zip(unmatched).map(|(member, other)| self.merge(member, other, subject)),
            );
        } else if unmatched.is_empty() && planned.summary().has_unknown {
            merged.extend(left.into_iter().map(|member| self.marked(member, planned, subject)));
        } else {
            left.retain(|member| !member.is_blank());
            let (left, unmatched) = (self.arena.list(&left), self.arena.list(&unmatched));
            let rest = match left.first_unknown() {
                Some(unknown) => self.fall_back(left, unknown, unmatched, subject),
                None => self.merge_leaf(left, unmatched, subject),
            };
            merged.extend(rest.as_items().unwrap_or(std::slice::from_ref(&rest)));
        }
        merged
    }
}
