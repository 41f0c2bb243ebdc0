//! Resolves one instance: its body, what it comes after, and its provider's default tags.

use super::Evaluator;
use super::concrete::each_attribute;
use super::frames::{Frame, plan_key};
use super::memo::Slot;
use super::merge::Subject;
use super::traverse::declared_name;
use crate::address::Mode;
use crate::eval::host::Host;
use crate::plan::ModuleId;
use crate::report::Error;
use crate::resolve::{Content, Field, Origin, Resolved};
use crate::source::hcl::{Expr, Node, Step, parse_expression};
use crate::source::{Declaration, Name};
use crate::value::{InstanceId, Value};

impl<'a, 'e> Evaluator<'a, 'e> {
    /// Fills `instances`. For what is not an AWS resource, gives the attributes that we can evaluate.
    pub(super) fn instance(&mut self, id: InstanceId) -> Value<'a> {
        let Some((frame, block)) = self.declaration(id) else { return Value::NULL };
        let instance = &self.plan[id];
        let key = self.key_value(instance.key.as_ref());
        (self.scope, self.at) = (self.scope_of(frame, Some((block, key))), block.at);
        let condition = self.assume_existence(frame, Some(block));
        let start = self.memo.effects.len();
        if frame.caller.is_some() || block.body.argument("depends_on").is_some() {
            self.force(Slot::Order(frame, block));
        }
        let draft = self.draft_resource(block.body, instance.schema);
        self.at = block.at;
        let (fields, attributes) = if instance.resource.mode == Mode::Managed && instance.is_aws() {
            let default_tags = self.provider_tags(id, frame);
            // A draft that was cut short must not be held against the plan.
            if self.memo.is_halted() {
                return Value::NULL;
            }
            let mut fields = self.reconcile(id, block, &draft);
            if let Some(tags) = self.all_tags(id, default_tags) {
                let content = Content::Value(tags);
                Field { name: "tags_all", content, origin: Origin::Default, sensitive: false, site: None }
                    .put_among(&mut fields);
            }
            self.hold(fields.capacity() * size_of::<Field<'_>>());
            (fields, Value::NULL)
        } else {
            let arguments = draft.to_value(self.arena);
            self.use_up_symbols(arguments);
            (Vec::new(), self.outside_attributes(id, arguments))
        };
        let prevent_destroy = self.argument(block.lifecycle("prevent_destroy"));
        let prevent_destroy = self.concrete(prevent_destroy, "`prevent_destroy`").as_text() == Some("true");
        let mut after = self.take_used(start);
        if !after.is_empty() {
            let mut shown = vec![id];
            each_value(&fields, &mut |value| {
                each_attribute(value, &mut |attribute| shown.push(attribute.instance));
            });
            shown.sort_unstable();
            after.retain(|id| shown.binary_search(id).is_err());
            self.hold(after.capacity() * size_of::<InstanceId>());
        }
        if let Some(resolved) = self.instances.get_mut(id.0) {
            *resolved = Some(Resolved { fields, after: after.into(), prevent_destroy, condition });
        }
        attributes
    }

    pub(super) fn order(&mut self, frame: &'e Frame<'a, 'e>, block: &'e Declaration<'a>) -> Value<'a> {
        self.scope = self.scope_of(frame, None);
        if let Some((caller, call)) = frame.caller {
            self.force(Slot::Order(caller, call));
        }
        self.depends_on(frame, block);
        Value::NULL
    }

    pub(super) fn depends_on(&mut self, frame: &'e Frame<'a, 'e>, block: &Declaration<'a>) {
        for target in self.references(block.body.argument("depends_on")) {
            let Node::Reference(root, steps) = target.node else { continue };
            if let Some((Name::Call(name), rest)) = declared_name(root, steps) {
                let key = if let Some(Step::Index(key)) = rest.first() { key.as_literal() } else { None };
                self.use_up_modules(frame, name, key);
            } else {
                // Order holds for whichever instances there are, so it asks for no condition.
                let switched =
                    declared_name(root, steps).and_then(|(name, _)| self.switch(frame, frame.get(name)?));
                let read = |this: &mut Self| this.argument(Some(&target));
                let value = self.assuming(switched.unwrap_or(Value::NULL), true, read);
                self.use_up_symbols(value);
            }
        }
    }

    fn use_up_modules(&mut self, frame: &Frame<'a, 'e>, call: &str, key: Option<Value<'a>>) {
        let (plan, key) = (self.plan, key.and_then(plan_key));
        let children = frame.planned.map_or(&[][..], |module| plan.children(module, call));
        for child in children.iter().filter(|child| key.is_none() || plan[**child].key() == key.as_ref()) {
            plan.instances_under(*child).for_each(|id| self.use_up(id));
        }
    }

    /// The members of a list of references, which old configurations put in quotes.
    pub(super) fn references(&self, list: Option<&Expr<'a>>) -> Vec<Expr<'a>> {
        let Some(list) = list else { return Vec::new() };
        let parse = |text| parse_expression(self.arena, text, list.at, self.inputs.limits.max_hcl_depth).ok();
        let quoted = list.as_literal().map(Value::items).unwrap_or_default().iter().copied();
        let quoted = quoted.chain(list.items().iter().filter_map(Expr::as_literal));
        quoted.filter_map(|text| parse(text.as_str()?)).chain(list.items().iter().copied()).collect()
    }

    /// The `default_tags` of the provider that the plan gives an instance.
    fn provider_tags(&mut self, id: InstanceId, frame: &'e Frame<'a, 'e>) -> Value<'a> {
        let Some(config) = self.plan.config(id).filter(|_| self.plan[id].values.get("tags_all").is_some())
        else {
            return Value::NULL;
        };
        // The key is `name.alias`, after `module.path:` if a module configures it.
        let local_name = config.provider.rsplit(':').next().unwrap_or_default();
        let (name, alias) = local_name.split_once('.').unwrap_or((local_name, ""));
        let is_root = local_name == config.provider;
        let mut frames = std::iter::successors(Some(frame), |frame| Some(frame.caller?.0));
        let found = frames.find_map(|frame| {
            let provider =
                frame.get(Name::Provider(name, alias)).filter(|_| !is_root || frame.caller.is_none())?;
            Some(Slot::Declared(frame, provider))
        });
        found.map_or(Value::NULL, |slot| self.force(slot))
    }

    pub(super) fn default_tags(&mut self, provider: &Declaration<'a>) -> Value<'a> {
        let blocks = provider.body.blocks.iter().filter(|block| block.generates() == "default_tags");
        let blocks = self.arena.slice(&blocks.copied().collect::<Vec<_>>());
        let draft = self.draft(crate::source::hcl::Body { arguments: &[], blocks }, None, &[]);
        let blocks = draft.to_value(self.arena).member("default_tags");
        let tags = blocks.items().first().map_or(blocks, |block| block.member("tags"));
        let text = crate::schema::provider::Type::Map(Box::new(crate::schema::provider::Type::String));
        self.conform(tags, &text)
    }

    /// `tags_all`, if the plan's will not do: it does not know some default tags, or shows them as old IDs.
    fn all_tags(&mut self, id: InstanceId, defaults: Value<'a>) -> Option<Value<'a>> {
        let values = self.plan[id].values;
        let mut planned = values.member("tags_all");
        if self.inputs.portable
            && let Value::Object(all) = planned
        {
            // With other inputs a resource may lack a tag that it has now.
            let is_inherited = |(key, _): &(&str, Value<'a>)| {
                defaults.get(key).is_some() || values.member("tags").get(key).is_none()
            };
            let own = |(key, tag): (&'a str, Value<'a>)| {
                (key, defaults.get(key).filter(|_| values.member("tags").get(key).is_some()).unwrap_or(tag))
            };
            planned = self
                .arena
                .object(&all.entries.iter().copied().filter(is_inherited).map(own).collect::<Vec<_>>());
        }
        let subject = Subject { is_quiet: true, ..Subject::new(Some(id), "tags_all", None) };
        Some(match defaults {
            _ if defaults.is_blank() && !self.inputs.portable => return None,
            _ if defaults.is_blank() && planned.summary().has_unknown => return None,
            _ if planned.summary().has_unknown => defaults,
            _ if planned.is_null() || defaults.is_known() && !self.inputs.portable => return None,
            _ if defaults.is_known() => planned,
            Value::Object(_) => self.arena.map_members(planned, |_, key, tag| {
                key.and_then(|key| defaults.get(key)).map_or(tag, |ours| self.merge(ours, tag, subject))
            }),
            _ => self.merge(defaults, planned, subject),
        })
    }

    pub(super) fn root_output(&mut self, name: &'a str, planned: Value<'a>) -> Result<Value<'a>, Error> {
        let root = self.frame_of(ModuleId::ROOT);
        let Some((root, output)) = root.and_then(|root| Some((root, root.get(Name::Output(name))?))) else {
            return Ok(planned);
        };
        let value = self.drive(Slot::Declared(root, output))?;
        (self.scope, self.at) = (root.scope(None), output.at);
        let value = self.open_all(value);
        let subject = Subject::new(None, name, self.site_at(output.at));
        let value = self.merge_whole(value, planned, Subject { is_quiet: self.plan.is_rewound, ..subject });
        self.take_used(0);
        self.failure()?;
        Ok(value)
    }
}

pub(super) fn each_value<'a>(fields: &[Field<'a>], visit: &mut impl FnMut(Value<'a>)) {
    for field in fields {
        match field.content {
            Content::Value(value) => visit(value),
            Content::Blocks(blocks) => blocks.iter().for_each(|block| each_value(block.fields, visit)),
        }
    }
}
