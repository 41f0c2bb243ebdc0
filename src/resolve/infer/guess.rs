//! Turns planned values into symbols, where the references allow it.

use smallvec::SmallVec;

use super::Inference;
use super::trace::Trace;
use crate::address::Mode;
use crate::resolve::generated::{Generated, Lead};
use crate::value::{Attribute, Cause, InstanceId, Kind, Term, Unknown, Value};

pub(super) const UNSEEN: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "it is known only after apply, and the plan's JSON does not say how it is made; also send the saved plan",
    site: None,
});

/// What is read of a resource when the references do not say.
const IDENTIFIERS: [&str; 6] = ["name", "bucket", "function_name", "id", "arn", "url"];

impl<'a> Inference<'a, '_> {
    /// A value that holds unknowns, with a guess for each if there is only one to make. `None` if it
    /// is unknown only because its expression is null and the provider `may_compute` it.
    pub(super) fn unknown(
        &self,
        value: Value<'a>,
        trace: &Trace<'a>,
        is_collection: bool,
        may_compute: bool,
    ) -> Option<Value<'a>> {
        let is_pending = |lead: &&Lead<'a>| {
            let values = self.plan[lead.instance].values;
            let read = if lead.path.is_empty() { Some(values) } else { values.at(lead.path) };
            read.is_some_and(|it| it.summary().has_unknown)
        };
        let pending: SmallVec<[_; 4]> = trace.leads.iter().filter(is_pending).collect();
        let calls_function = trace.has_literal && !trace.has_choice;
        if may_compute && pending.is_empty() && !trace.is_opaque && !calls_function {
            return None;
        }
        let guess = |lead: &&Lead<'a>| self.symbol(**lead, None, None, true);
        // An expression that can choose may have chosen null, and left the value to the provider.
        let is_clear = !(trace.is_opaque || may_compute && trace.has_choice);
        let is_only_leads = !trace.has_literal && pending.len() == trace.leads.len();
        let holes = value.items().iter().filter(|item| matches!(item, Value::Unknown(_))).count();
        Some(match (value, pending.as_slice()) {
            (Value::Unknown(_), [_, ..]) if is_clear && is_collection && is_only_leads => {
                self.arena.list(&pending.iter().map(guess).collect::<Vec<_>>())
            }
            (Value::Unknown(_), [only]) if is_clear && !is_collection => guess(only),
            (Value::List(_), _) if is_clear && holes == pending.len() => {
                let mut guesses = pending.iter().map(guess);
                self.arena.map_members(value, |_, _, item| match item {
                    Value::Unknown(_) => guesses.next().unwrap_or(UNSEEN),
                    _ => self.unseen(item, trace),
                })
            }
            _ => self.unseen(value, trace),
        })
    }

    fn unseen(&self, value: Value<'a>, trace: &Trace<'a>) -> Value<'a> {
        match value {
            Value::Unknown(_) => UNSEEN,
            Value::List(_) | Value::Object(_) => {
                self.arena.map_members(value, |_, _, member| self.unseen(member, trace))
            }
            _ => self.known(None, value, trace),
        }
    }

    /// A known value, with a symbol for each name that it refers to and each ID that AWS generated.
    pub(super) fn known(&self, owner: Option<InstanceId>, value: Value<'a>, trace: &Trace<'a>) -> Value<'a> {
        let generated = self.generated.get_or_init(|| Generated::new(self.plan));
        if trace.leads.is_empty() && generated.is_empty() {
            return value;
        }
        let text = match value {
            Value::List(_) | Value::Object(_) => {
                return self.arena.map_members(value, |_, _, member| self.known(owner, member, trace));
            }
            Value::String(text) if !text.is_empty() => text,
            // A secret may hold an ID, which a new stack makes anew.
            Value::Symbol(_) => {
                return self.arena.map_operands(value, |secret| {
                    let found = self.known(owner, secret, trace);
                    if matches!(found.as_term(), Some(Term::Concat(_))) { found } else { secret }
                });
            }
            _ => return value,
        };
        if let Some(lead) = trace.leads.iter().find_map(|lead| self.holder(*lead, value)) {
            let is_configured = !self.plan[lead.instance].is_applied() || !generated.holds(text);
            return self.symbol(lead, Some(value), is_configured.then_some(value), false);
        }
        // Text that the user typed stays as typed. A key may be a generated ID.
        if !trace.is_opaque && !trace.reads_key && trace.leads.is_empty() {
            return value;
        }
        let (mut parts, mut done) = (Vec::new(), 0);
        for (range, lead) in generated.find(text).filter(|(_, lead)| Some(lead.instance) != owner) {
            let is_referenced = trace.leads.iter().any(|it| it.instance == lead.instance);
            parts.push(Value::String(text.get(done..range.start).unwrap_or_default()));
            done = range.end;
            parts.push(self.symbol(lead, text.get(range).map(Value::String), None, !is_referenced));
        }
        if parts.is_empty() {
            return value;
        }
        parts.push(Value::String(text.get(done..).unwrap_or_default()));
        self.arena.concat(&parts, None)
    }

    /// The attribute of a lead that holds exactly this value, if the lead is a managed AWS resource.
    fn holder(&self, lead: Lead<'a>, value: Value<'a>) -> Option<Lead<'a>> {
        let instance = &self.plan[lead.instance];
        if !instance.is_aws() || instance.resource.mode != Mode::Managed {
            return None;
        }
        let paths = if lead.path.is_empty() { &IDENTIFIERS[..] } else { std::slice::from_ref(&lead.path) };
        paths.iter().find(|path| instance.values.at(path) == Some(value)).map(|path| Lead { path, ..lead })
    }

    fn symbol(
        &self,
        lead: Lead<'a>,
        planned: Option<Value<'a>>,
        configured: Option<Value<'a>>,
        guessed: bool,
    ) -> Value<'a> {
        let attribute = Attribute { instance: lead.instance, path: lead.path, planned, configured, guessed };
        self.arena.symbol(Term::Attribute(attribute), Kind::String, None)
    }
}
