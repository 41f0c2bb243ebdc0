//! Turns planned values into symbols, where the references allow it.
//!
//! In go a value and the [`Trace`] of its expression. Out comes the value with a symbol for each
//! part that another resource gives. An unknown for which there is not exactly one guess is
//! [`UNSEEN`].

use std::cell::OnceCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use smallvec::SmallVec;

use crate::address::Mode;
use crate::plan::Plan;
use crate::provider::generated_values::IDENTIFIERS;
use crate::resolve::encoded;
use crate::resolve::generated::{Generated, Referent};
use crate::resolve::infer::trace::Trace;
use crate::value::{Arena, Attribute, Cause, Guess, InstanceId, Kind, Term, Unknown, Value};

pub(super) const UNSEEN: Value<'static> = Value::Unknown(&Unknown {
    cause: Cause::Unresolved,
    detail: "it is known only after apply, and the plan's JSON does not say how it is made; also \
             send the saved plan or `sources`",
    site: None,
});

pub(super) struct Guesser<'a, 'p> {
    arena: &'a Arena,
    plan: &'p Plan<'a>,
    generated: OnceCell<Generated<'a>>,
}

impl<'a, 'p> Guesser<'a, 'p> {
    pub(super) fn new(arena: &'a Arena, plan: &'p Plan<'a>) -> Self {
        Self { arena, plan, generated: OnceCell::new() }
    }

    /// A value that holds unknowns, with a guess for each if there is only one to make. `None` if
    /// it is unknown only because its expression is null and the provider `may_compute` it.
    pub(super) fn unknown(
        &self,
        value: Value<'a>,
        trace: &Trace<'a>,
        is_collection: bool,
        may_compute: bool,
    ) -> Option<Value<'a>> {
        let pending: SmallVec<[_; 4]> =
            trace.referents.iter().filter(|it| it.is_pending(self.plan)).collect();
        let calls_function = trace.has_literal && !trace.has_choice;
        if may_compute && pending.is_empty() && !trace.is_opaque && !calls_function {
            return None;
        }
        let guess = |referent: &&Referent<'a>| {
            self.symbol(**referent, None, None, Some(Guess::OnlyReference))
        };
        // An expression that can choose may have chosen null, and left the value to the provider.
        let is_clear = !(trace.is_opaque || may_compute && trace.has_choice);
        let is_only_referents = !trace.has_literal && pending.len() == trace.referents.len();
        let holes = value.items().iter().filter(|item| matches!(item, Value::Unknown(_))).count();
        Some(match (value, pending.as_slice()) {
            (Value::Unknown(_), [_, ..]) if is_clear && is_collection && is_only_referents => {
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

    /// As [`Self::known`], for the whole value of one expression. Text that reads a generated ID
    /// and does not hold it was computed from it, so it is the old stack's.
    pub(super) fn written(
        &self,
        owner: InstanceId,
        value: Value<'a>,
        trace: &Trace<'a>,
    ) -> Value<'a> {
        let found = self.known(Some(owner), value, trace);
        // An expression that can choose may not have taken the ID. An import keeps the old stack.
        if trace.is_opaque || trace.has_choice || self.plan.is_rewound {
            return found;
        }
        let Some(text) = found.as_str().filter(|it| !it.is_empty()) else { return found };
        let values = |referent: &Referent<'a>| self.plan[referent.instance].values;
        let is_generated = |referent: &&Referent<'a>| {
            let read = referent.read(values(referent)).and_then(Value::as_str);
            read.is_some_and(|it| self.generated().holds(it))
        };
        // AWS may keep another name of the same resource, as a function's name for its ARN.
        let is_named = |referent: &Referent<'a>| {
            let names =
                IDENTIFIERS.iter().filter_map(|name| values(referent).member(name).as_str());
            names.into_iter().any(|name| !name.is_empty() && text.contains(name))
        };
        match trace.referents.iter().find(is_generated) {
            Some(referent) if !trace.referents.iter().any(is_named) => {
                self.symbol(*referent, None, Some(found), Some(Guess::OldValue))
            }
            _ => found,
        }
    }

    /// A known value, with a symbol for each name that it refers to and each ID that AWS generated.
    pub(super) fn known(
        &self,
        owner: Option<InstanceId>,
        value: Value<'a>,
        trace: &Trace<'a>,
    ) -> Value<'a> {
        let generated = self.generated();
        if trace.referents.is_empty() && generated.is_empty() {
            return value;
        }
        let text = match value {
            Value::List(_) | Value::Object(_) => {
                return self
                    .arena
                    .map_members(value, |_, _, member| self.known(owner, member, trace));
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
        if let Some(referent) =
            trace.referents.iter().find_map(|referent| self.holder(*referent, value))
        {
            let is_configured = !self.plan[referent.instance].is_applied()
                || !generated.holds(text) && !self.is_chosen_by_aws(referent);
            let configured = if is_configured { Some(value) } else { None };
            return self.symbol(referent, Some(value), configured, None);
        }
        // Text that the user typed stays as typed. A key may be a generated ID.
        if !trace.is_opaque && !trace.reads_key && trace.referents.is_empty() {
            return value;
        }
        let found = self.with_identifiers(owner, text, trace);
        found.or_else(|| self.inside_base64(owner, text, trace)).unwrap_or(value)
    }

    /// `None` if the text holds no other resource's ID or ARN.
    fn with_identifiers(
        &self,
        owner: Option<InstanceId>,
        text: &'a str,
        trace: &Trace<'a>,
    ) -> Option<Value<'a>> {
        let (mut parts, mut done) = (Vec::new(), 0);
        let found = self.generated().find(text);
        for (range, referent) in found.filter(|(_, referent)| Some(referent.instance) != owner) {
            let is_referenced = trace.referents.iter().any(|it| it.instance == referent.instance);
            let guess = if is_referenced { None } else { Some(Guess::SameValue) };
            parts.push(Value::String(text.get(done..range.start).unwrap_or_default()));
            done = range.end;
            parts.push(self.symbol(referent, text.get(range).map(Value::String), None, guess));
        }
        if parts.is_empty() {
            return None;
        }
        parts.push(Value::String(text.get(done..).unwrap_or_default()));
        Some(self.arena.concat(&parts, None))
    }

    /// The same for encoded text, such as user data. No intrinsic compresses, so that stays.
    fn inside_base64(
        &self,
        owner: Option<InstanceId>,
        text: &'a str,
        trace: &Trace<'a>,
    ) -> Option<Value<'a>> {
        if self.generated().is_empty() || self.plan.is_rewound {
            return None;
        }
        let plain = encoded::decoded(text).find(|it| self.generated().is_in(it))?;
        let inner = self.with_identifiers(owner, self.arena.str(&plain), trace)?;
        if BASE64_STANDARD.encode(&plain) == text {
            return Some(self.arena.symbol(Term::Base64(inner), Kind::String, None));
        }
        // Only an argument has a place in `assumed`.
        let owner = owner?;
        let (_, referent) = self.generated().find(&plain).find(|(_, it)| it.instance != owner)?;
        Some(self.symbol(referent, None, Some(Value::String(text)), Some(Guess::OldValue)))
    }

    /// Whether nobody wrote an attribute of what exists, as an instance's `private_ip`.
    fn is_chosen_by_aws(&self, referent: Referent<'a>) -> bool {
        let (id, name) = (referent.instance, referent.path);
        let attribute = self.plan[id].schema.and_then(|schema| schema.get(name));
        attribute.is_some_and(|it| it.computed)
            && !matches!(name, "id" | "region")
            && self.plan.config(id).is_some_and(|config| config.body.get(name).is_none())
    }

    pub(super) fn holds_generated_id(&self, value: Value<'a>) -> bool {
        value.as_str().is_some_and(|text| self.generated().find(text).next().is_some())
    }

    fn generated(&self) -> &Generated<'a> {
        self.generated.get_or_init(|| Generated::new(self.plan))
    }

    /// The attribute of a referent that holds exactly this value, if it is a managed AWS resource.
    fn holder(&self, referent: Referent<'a>, value: Value<'a>) -> Option<Referent<'a>> {
        let instance = &self.plan[referent.instance];
        if !instance.is_aws() || instance.resource.mode != Mode::Managed {
            return None;
        }
        let paths = if referent.path.is_empty() {
            &IDENTIFIERS[..]
        } else {
            std::slice::from_ref(&referent.path)
        };
        paths
            .iter()
            .find(|path| instance.values.at(path) == Some(value))
            .map(|path| Referent { path, ..referent })
    }

    fn symbol(
        &self,
        referent: Referent<'a>,
        planned: Option<Value<'a>>,
        configured: Option<Value<'a>>,
        guess: Option<Guess>,
    ) -> Value<'a> {
        let attribute = Attribute {
            instance: referent.instance,
            path: referent.path,
            planned,
            configured,
            guess,
        };
        self.arena.symbol(Term::Attribute(attribute), Kind::String, None)
    }
}
