//! Module instances, and the values that each declares.

use rustc_hash::FxHashMap;

use super::Evaluator;
use super::memo::{HALTED, Slot};
use crate::address::Key;
use crate::eval::functions;
use crate::eval::host::{Host, Invalid, Outcome};
use crate::plan::ModuleId;
use crate::source::hcl::{Body, Expr, For, Node};
use crate::source::{Declaration, Module, Name};
use crate::value::{Cause, Type, Value};

/// A module instance. Unlike the plan's, these include the ones that hold no resource.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a, 'e> {
    pub(super) id: usize,
    pub(super) module: &'e Module<'a>,
    pub(super) planned: Option<ModuleId>,
    /// The calling instance and its `module` block.
    pub(super) caller: Option<(&'e Frame<'a, 'e>, &'e Declaration<'a>)>,
    /// Null if the call is not repeated.
    pub(super) key: Value<'a>,
}

#[derive(Default)]
pub(super) struct Frames<'a, 'e> {
    /// By the caller's `id`, the call's index and the key's text.
    children: FxHashMap<(usize, usize, &'a str), &'e Frame<'a, 'e>>,
    by_module: FxHashMap<ModuleId, Option<&'e Frame<'a, 'e>>>,
}

/// What names mean in the expression being evaluated.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope<'a, 'e> {
    /// `None` in a template file, which sees only its own variables.
    pub(super) frame: Option<&'e Frame<'a, 'e>>,
    /// The block that `each` and `count` speak of, and the key of this instance of it.
    pub(super) each: Option<(&'e Declaration<'a>, Value<'a>)>,
    /// By `Position::file`.
    pub(super) paths: &'a [&'a str],
    /// Earlier bindings belong to the expression that is waiting for this one.
    pub(super) first_binding: usize,
}

impl<'a, 'e> Frame<'a, 'e> {
    pub(super) fn get(&self, name: Name<'a>) -> Option<&'e Declaration<'a>> {
        self.module.declarations.get(name)
    }

    pub(super) fn scope(&'e self, each: Option<(&'e Declaration<'a>, Value<'a>)>) -> Scope<'a, 'e> {
        Scope { frame: Some(self), each, paths: self.module.paths, first_binding: 0 }
    }
}

impl<'a, 'e> Evaluator<'a, 'e> {
    pub(super) fn within<T>(&mut self, scope: Scope<'a, 'e>, work: impl FnOnce(&mut Self) -> T) -> T {
        let first_binding = self.bindings.len();
        let outer = (std::mem::replace(&mut self.scope, Scope { first_binding, ..scope }), self.at);
        let result = work(self);
        self.bindings.truncate(first_binding);
        (self.scope, self.at) = outer;
        result
    }

    /// `None` if this module, or one that calls it, did not parse. The plan bounds the recursion.
    pub(super) fn frame_of(&mut self, id: ModuleId) -> Option<&'e Frame<'a, 'e>> {
        if let Some(frame) = self.frames.by_module.get(&id) {
            return *frame;
        }
        let planned = &self.plan[id];
        let frame = if let Some((parent, call)) = planned.parent.zip(planned.path.last()) {
            let key = self.key_value(call.key.as_ref());
            self.frame_of(parent)
                .and_then(|caller| self.child(caller, caller.get(Name::Call(call.name))?, key))
        } else {
            let root = |module| Frame { id: 0, module, planned: Some(id), caller: None, key: Value::NULL };
            self.inputs.source.root().map(|module| self.arena.alloc(root(module)))
        };
        self.frames.by_module.insert(id, frame);
        frame
    }

    pub(super) fn child(
        &mut self,
        caller: &'e Frame<'a, 'e>,
        call: &'e Declaration<'a>,
        key: Value<'a>,
    ) -> Option<&'e Frame<'a, 'e>> {
        let index = (caller.id, call.index, key.as_text().unwrap_or_default());
        if let Some(frame) = self.frames.children.get(&index) {
            return Some(frame);
        }
        let Name::Call(name) = call.name else { return None };
        let frame = self.arena.alloc(Frame {
            id: self.frames.children.len() + 1,
            module: self.inputs.source.called(caller.module, name)?,
            planned: caller.planned.and_then(|module| self.plan.child(module, name, plan_key(key).as_ref())),
            caller: Some((caller, call)),
            key,
        });
        self.hold(size_of::<Frame<'_, '_>>());
        self.frames.children.insert(index, frame);
        Some(frame)
    }

    pub(super) fn key_value(&self, key: Option<&Key<'a>>) -> Value<'a> {
        match key {
            None => Value::NULL,
            Some(Key::Number(number)) => self.arena.integer(*number),
            Some(Key::String(std::borrow::Cow::Borrowed(text))) => Value::String(text),
            Some(Key::String(text)) => self.arena.string(text),
        }
    }

    pub(super) fn declared(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        declaration: &'e Declaration<'a>,
    ) -> Value<'a> {
        (self.scope, self.at) = (self.scope_of(frame, None), declaration.at);
        self.assume_existence(frame, None);
        let body = declaration.body;
        match declaration.name {
            Name::Variable(name) => self.variable(frame, name, declaration),
            Name::Local(_) => self.argument(body.argument("value")),
            Name::Output(_) => {
                self.depends_on(frame, declaration);
                let value = self.argument(body.argument("value"));
                let value = self.with_declared_type(value, body);
                if self.flag(body, "sensitive") == Some(true) || self.flag(body, "ephemeral") == Some(true) {
                    self.arena.secret(value, None)
                } else {
                    value
                }
            }
            Name::Provider(..) => self.default_tags(declaration),
            Name::Resource(resource) => self.all_instances(frame, resource, declaration),
            Name::Call(_) => {
                let instances =
                    self.each_module(frame, declaration, |this, child| Ok(this.module_outputs(child)));
                self.or_unknown(instances)
            }
        }
    }

    /// A frame's scope, for the slot that is being filled.
    pub(super) fn scope_of(
        &self,
        frame: &'e Frame<'a, 'e>,
        each: Option<(&'e Declaration<'a>, Value<'a>)>,
    ) -> Scope<'a, 'e> {
        Scope { first_binding: self.scope.first_binding, ..frame.scope(each) }
    }

    fn variable(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        name: &'a str,
        declaration: &'e Declaration<'a>,
    ) -> Value<'a> {
        let body = declaration.body;
        let given = match frame.caller {
            None => self
                .plan
                .variables
                .get(name)
                .or_else(|| Some(self.unresolved("the plan lacks a variable's value"))),
            Some((caller, call)) => call.body.argument(name).map(|argument| {
                self.within(caller.scope(Some((call, frame.key))), |this| this.argument(Some(argument)))
            }),
        };
        let value = match given {
            Some(value) if self.flag(body, "nullable") != Some(false) => value,
            _ => self.or_default(given.unwrap_or(Value::NULL), body.argument("default")),
        };
        let value = self.with_declared_type(value, body);
        if ["sensitive", "ephemeral"].iter().all(|flag| self.flag(body, flag) != Some(true)) {
            return if frame.caller.is_none() {
                self.lift_variable(name, value, body.argument("type"))
            } else {
                value
            };
        }
        self.arena
            .secret(value, frame.caller.is_none().then(|| self.arena.format(format_args!("var.{name}"))))
    }

    fn with_declared_type(&mut self, value: Value<'a>, body: Body<'a>) -> Value<'a> {
        let Some(ty) = body.argument("type") else { return value };
        let converted = self.constrain(value, ty);
        match self.or_unknown(converted) {
            unknown @ Value::Unknown(_) => {
                let unknown = self.guard(unknown, &[value]);
                self.taint(unknown, value)
            }
            converted => converted,
        }
    }

    /// An argument that Terraform converts to a boolean, so that it may be in quotes.
    fn flag(&mut self, body: Body<'a>, name: &str) -> Option<bool> {
        let value = self.argument(Some(body.argument(name)?));
        self.truth(value, name).ok()?.ok()
    }

    pub(super) fn module_outputs(&mut self, frame: &'e Frame<'a, 'e>) -> Value<'a> {
        let mut outputs = Vec::new();
        for declaration in frame.module.declarations.iter() {
            if let Name::Output(name) = declaration.name {
                outputs.push((name, self.force(Slot::Declared(frame, declaration))));
            }
        }
        self.arena.object(&outputs)
    }

    /// What `read` gives for the call's one instance, or a list or map of that for each.
    pub(super) fn each_module(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        call: &'e Declaration<'a>,
        mut read: impl FnMut(&mut Self, &'e Frame<'a, 'e>) -> Outcome<'a>,
    ) -> Outcome<'a> {
        let keys = match self.call_keys(frame, call) {
            Ok(keys) => keys,
            Err(unknown) => return Ok(unknown),
        };
        let mut instances = Vec::new();
        for key in keys {
            if !self.spend(1) {
                return Ok(HALTED);
            }
            let Some(child) = self.child(frame, call, key) else { return Ok(self.unparsed(frame)) };
            instances.push((key, read(self, child)?));
        }
        Ok(self.gather(call, &instances))
    }

    /// An output of a module that did not parse. If it is applied, the plan's value may be an old ID.
    pub(super) fn unparsed(&mut self, caller: &Frame<'a, 'e>) -> Value<'a> {
        let plan = self.plan;
        let mut under = caller.planned.into_iter().flat_map(|module| plan.instances_under(module));
        let is_applied = self.findings.has_applied
            && under.any(|id| !self.spend(1) || plan[id].is_applied() && plan[id].is_aws());
        let cause = if is_applied { Cause::Inexpressible } else { Cause::Unresolved };
        self.arena.unknown(cause, "it comes from a module whose source could not be read", self.site())
    }

    /// Gives instances, by their keys, the shape that the block's repetition calls for.
    pub(super) fn gather(
        &mut self,
        block: &Declaration<'a>,
        instances: &[(Value<'a>, Value<'a>)],
    ) -> Value<'a> {
        if block.body.argument("count").is_some() {
            return self.arena.list(&instances.iter().map(|(_, it)| *it).collect::<Vec<_>>());
        }
        if block.body.argument("for_each").is_some() {
            let entries = instances.iter().filter_map(|(key, it)| Some((key.as_text()?, *it)));
            return self.arena.object(&entries.collect::<Vec<_>>());
        }
        match instances.first() {
            Some((_, only)) => *only,
            None if block.lifecycle("enabled").is_some() => Value::NULL,
            None => self.unresolved("it reads a resource that the plan leaves out"),
        }
    }

    /// The plan shows only instances that hold a resource, so the keys are evaluated where they can be.
    pub(super) fn call_keys(
        &mut self,
        frame: &'e Frame<'a, 'e>,
        call: &'e Declaration<'a>,
    ) -> Result<Vec<Value<'a>>, Value<'a>> {
        let start = self.memo.effects.len();
        let repetition = self.force(Slot::Repetition(frame, call));
        self.memo.effects.truncate(start);
        match (repetition, call.name, frame.planned) {
            (Value::Bool(is_enabled), ..) => Ok(is_enabled.then_some(Value::NULL).into_iter().collect()),
            (Value::Object(each), ..) => Ok(each.entries.iter().map(|(key, _)| Value::String(key)).collect()),
            (Value::Number(count), ..) => {
                let keys = (0..count.parse::<u64>().unwrap_or_default()).map_while(|index| {
                    self.hold(size_of::<Value<'_>>());
                    self.spend(1).then(|| self.arena.integer(index))
                });
                Ok(keys.collect())
            }
            (_, Name::Call(name), Some(module)) if !self.plan.children(module, name).is_empty() => Ok(self
                .plan
                .children(module, name)
                .iter()
                .map(|it| self.key_value(self.plan[*it].key()))
                .collect()),
            (unknown, ..) => Err(unknown),
        }
    }

    /// A number for `count`; whether the block is enabled if it is not repeated; and for `for_each`,
    /// `[each.key, each.value]` by the key that the plan gives the instance.
    pub(super) fn repetition(&mut self, frame: &'e Frame<'a, 'e>, block: &'e Declaration<'a>) -> Value<'a> {
        (self.scope, self.at) = (self.scope_of(frame, None), block.at);
        self.assume_existence(frame, None);
        let (count, for_each) = (block.body.argument("count"), block.body.argument("for_each"));
        let Some(expr) = count.or(for_each).or_else(|| block.lifecycle("enabled")) else {
            return Value::Bool(true);
        };
        let value = self.argument(Some(expr));
        self.at = expr.at;
        let value = self.take_switch(frame, block, value);
        let outcome = if for_each.is_some() {
            self.for_each(value, expr)
        } else {
            let known = self.as_planned(value, "`count`");
            functions::to_type(self, known, if count.is_some() { Type::Number } else { Type::Bool })
        };
        self.or_unknown(outcome)
    }

    fn for_each(&mut self, collection: Value<'a>, expr: &Expr<'a>) -> Outcome<'a> {
        let pairs = if let (Value::Unknown(_), Node::For(source @ For { key: Some(_), groups: false, .. })) =
            (collection, expr.node)
        {
            // Its keys may be generated IDs, which no map of ours can hold.
            self.rows(source)?.map(|rows| rows.pairs)
        } else {
            let is_map = matches!(self.open(collection), Value::Object(_));
            let members = self.members(collection, "`for_each`")?;
            members.map(|all| all.into_iter().map(|(key, it)| (if is_map { key } else { it }, it)).collect())
        };
        let mut entries = Vec::new();
        for (key, value) in match pairs {
            Ok(pairs) => pairs,
            Err(unknown) => return Ok(unknown),
        } {
            let planned = self.as_planned(key, "`for_each`");
            let Some(text) = planned.as_text() else {
                return planned
                    .first_unknown()
                    .map(Value::Unknown)
                    .ok_or(Invalid("a `for_each` key is no string"));
            };
            entries.push((
                text,
                self.arena.list(&[if key.is_known() { Value::String(text) } else { key }, value]),
            ));
        }
        Ok(self.arena.object(&entries))
    }

    /// `each.key` or `each.value`, by its position in what [`Self::repetition`] gives.
    pub(super) fn each(&mut self, position: usize) -> Outcome<'a> {
        let (frame, (block, key)) =
            self.scope.frame.zip(self.scope.each).ok_or(Invalid("`each` is not set here"))?;
        let start = self.memo.effects.len();
        let repetition = self.force(Slot::Repetition(frame, block));
        let found = key.as_text().and_then(|key| repetition.get(key)?.items().get(position).copied());
        Ok(match (found, repetition) {
            (Some(value), _) => {
                if position == 0 {
                    // A key seldom comes from what the values used up, and each instance would wait for it all.
                    self.keep_only_pins(start);
                }
                value
            }
            (None, Value::Unknown(unknown)) if position > 0 || unknown.cause == Cause::Inexpressible => {
                repetition
            }
            (None, _) if position == 0 => key,
            (None, _) => self.unresolved("`for_each` in the source lacks a key that the plan has"),
        })
    }
}

pub(super) fn plan_key(key: Value<'_>) -> Option<Key<'_>> {
    match key {
        Value::Number(digits) => digits.parse().ok().map(Key::Number),
        _ => key.as_str().map(|text| Key::String(text.into())),
    }
}
