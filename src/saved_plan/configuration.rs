//! The JSON's `configuration`, made from the source: what is written, and what each expression
//! refers to.

use serde_json::{Map, Value as Json, json};

use crate::address::{Mode, Reference, Resource};
use crate::budget::Budget;
use crate::eval::constant::Constants;
use crate::eval::functions::encode_known;
use crate::report::Error;
use crate::saved_plan::reading::{damaged, needs_json};
use crate::saved_plan::values::Shape;
use crate::schema::provider::{Nesting, Type};
use crate::source::hcl::{Body, Expr};
use crate::source::providers::{self, LocalName};
use crate::source::references::{self, References};
use crate::source::{Declaration, Module, Name, Source};
use crate::value::Value;

/// What is addressed to Terraform in each kind of block, and so is not among its expressions.
const OF_RESOURCE: &[&str] =
    &["connection", "count", "depends_on", "for_each", "lifecycle", "provider", "provisioner"];
const OF_CALL: &[&str] =
    &["count", "depends_on", "for_each", "lifecycle", "providers", "source", "version"];
const OF_PROVIDER: &[&str] = &["alias", "for_each", "version"];

/// The root variables' defaults in what [`of`] gave. The plan stores only the values that were given.
pub(super) fn root_defaults(configuration: &Json) -> Map<String, Json> {
    let variables = configuration["root_module"]["variables"].as_object().into_iter().flatten();
    variables.filter_map(|(name, it)| Some((name.clone(), it.get("default")?.clone()))).collect()
}

fn default_of<'a>(
    constants: &mut Constants<'a>,
    name: &str,
    variable: Body<'a>,
) -> Result<Option<Json>, Error> {
    let Some(default) = variable.argument("default") else { return Ok(None) };
    match constants.value(default, variable.argument("type")).and_then(to_json) {
        None => Err(needs_json(&format!("The default of `var.{name}` could not be evaluated."))),
        value => Ok(value),
    }
}

pub(super) fn of<'a>(
    constants: &mut Constants<'a>,
    source: &Source<'a>,
    budget: &Budget,
) -> Result<Json, Error> {
    let mut writer = Writer { constants, source, budget, providers: Map::new() };
    let root =
        Scope { module: source.root().ok_or_else(damaged)?, path: String::new(), caller: None };
    let root = writer.module(&root)?;
    Ok(Json::from_iter([("root_module", root), ("provider_config", writer.providers.into())]))
}

/// A module, and the calls that lead to it.
struct Scope<'a, 's> {
    module: &'s Module<'a>,
    /// Such as `module.a.module.b`.
    path: String,
    caller: Option<(&'s Scope<'a, 's>, &'s Declaration<'a>)>,
}

impl<'a> Scope<'a, '_> {
    fn key(&self, (name, alias): LocalName<'a>) -> String {
        let module = if self.path.is_empty() { String::new() } else { format!("{}:", self.path) };
        let alias = alias.map(|alias| format!(".{alias}")).unwrap_or_default();
        format!("{module}{name}{alias}")
    }

    /// The key of the `provider` block that a name in this module leads to.
    fn provider_key(&self, mut name: LocalName<'a>) -> String {
        let mut scope = self;
        while let Some((caller, call)) = scope.caller
            && providers::own_block(scope.module, name).is_none()
        {
            (scope, name) = (caller, providers::name_in_caller(call, name));
        }
        scope.key(name)
    }
}

struct Writer<'a, 'w> {
    constants: &'w mut Constants<'a>,
    source: &'w Source<'a>,
    budget: &'w Budget,
    providers: Map<String, Json>,
}

impl<'a> Writer<'a, '_> {
    /// Recursion is bounded by the depth of the calls, which reading the source has limited.
    fn module(&mut self, scope: &Scope<'a, '_>) -> Result<Json, Error> {
        let (mut resources, mut calls) = (Vec::new(), Map::new());
        let (mut outputs, mut variables) = (Map::new(), Map::new());
        for declaration in scope.module.declarations.iter() {
            self.budget.check()?;
            let body = declaration.body;
            match declaration.name {
                Name::Resource(resource) if resource.mode != Mode::Ephemeral => {
                    resources.push(self.resource(scope, resource, body));
                }
                Name::Call(name) => {
                    calls.insert(name.to_owned(), self.call(scope, name, declaration)?);
                }
                Name::Output(name) => {
                    let mut output = self.described(body);
                    output["expression"] =
                        body.argument("value").map(|it| self.expression(it)).into();
                    outputs.insert(name.to_owned(), output);
                }
                Name::Variable(name) => {
                    let mut variable = self.described(body);
                    if let Some(default) = default_of(self.constants, name, body)? {
                        variable["default"] = default;
                    }
                    variables.insert(name.to_owned(), variable);
                }
                Name::Provider(name, alias) => {
                    let expressions = self.body(body, Shape::Unknown, OF_PROVIDER);
                    let provider = Json::from_iter([("expressions", expressions)]);
                    self.providers.insert(scope.key((name, alias)), provider);
                }
                Name::Resource(_) | Name::Local(_) => {}
            }
        }
        let actions = scope.module.declarations.actions.iter();
        let actions = actions.map(|(type_name, name)| json!({"type": type_name, "name": name}));
        Ok(Json::from_iter([
            ("resources", Json::from(resources)),
            ("module_calls", calls.into()),
            ("outputs", outputs.into()),
            ("variables", variables.into()),
            ("actions", actions.collect()),
        ]))
    }

    fn resource(&mut self, scope: &Scope<'a, '_>, resource: Resource<'a>, body: Body<'a>) -> Json {
        let implied = (resource.type_name.split('_').next().unwrap_or_default(), None);
        let provider = body.argument("provider").and_then(providers::local_name).unwrap_or(implied);
        let mut listed = self.repeated(body);
        listed["mode"] = if resource.mode == Mode::Data { "data" } else { "managed" }.into();
        listed["type"] = resource.type_name.into();
        listed["name"] = resource.name.into();
        listed["provider_config_key"] = scope.provider_key(provider).into();
        listed["expressions"] = self.body(body, Shape::of(resource), OF_RESOURCE);
        let provisioners = body.blocks_named("provisioner");
        listed["provisioners"] =
            provisioners.map(|it| json!({"type": it.labels.first()})).collect();
        listed
    }

    fn call(
        &mut self,
        scope: &Scope<'a, '_>,
        name: &str,
        call: &Declaration<'a>,
    ) -> Result<Json, Error> {
        let module = self.source.called(scope.module, name).ok_or_else(damaged)?;
        let separator = if scope.path.is_empty() { "" } else { "." };
        let path = format!("{}{separator}module.{name}", scope.path);
        let mut listed = self.repeated(call.body);
        listed["source"] = call.body.literal("source").as_str().into();
        listed["expressions"] = self.body(call.body, Shape::Unknown, OF_CALL);
        listed["module"] = self.module(&Scope { module, path, caller: Some((scope, call)) })?;
        Ok(listed)
    }

    /// What a resource and a call have in common.
    fn repeated(&mut self, body: Body<'a>) -> Json {
        let mut listed = Map::new();
        for name in ["count", "for_each"] {
            if let Some(expr) = body.argument(name) {
                listed.insert(format!("{name}_expression"), self.expression(expr));
            }
        }
        if let Some(targets) = body.argument("depends_on") {
            // Old configurations put each in quotes.
            let quoted = targets.as_literal().unwrap_or(Value::NULL).items().iter();
            let quoted = quoted.filter_map(|it| Reference::parse(it.as_str()?));
            let all = references::of_expression(targets).into_iter().chain(quoted);
            listed.insert("depends_on".to_owned(), all.map(|it| it.to_string()).collect());
        }
        listed.into()
    }

    /// What a variable and an output have in common.
    fn described(&mut self, body: Body<'a>) -> Json {
        let mut text = |name| self.constants.value(body.argument(name)?, None)?.as_text();
        let (description, sensitive) = (text("description"), text("sensitive"));
        json!({"description": description, "sensitive": matches!(sensitive, Some("true" | "1"))})
    }

    /// Like Terraform, it leaves out dynamic blocks. Recursion is bounded by `max-hcl-depth`.
    fn body(&mut self, body: Body<'a>, shape: Shape<'_>, ignored: &[&str]) -> Json {
        let mut members = Map::new();
        for (name, expr) in body.arguments.iter().filter(|(name, _)| !ignored.contains(name)) {
            members.insert((*name).to_owned(), self.expression(expr));
        }
        for block in
            body.blocks.iter().filter(|it| it.name != "dynamic" && !ignored.contains(&it.name))
        {
            let inner = shape.member(block.name);
            match inner {
                // An argument that is written as blocks is one expression.
                Shape::Attribute(Type::Nested(nested)) if !nested.is_block => {
                    let mut found = References::default();
                    found.add_block(block);
                    let pool =
                        members.entry(block.name).or_insert_with(|| json!({"references": []}));
                    if let Some(Json::Array(all)) = pool.get_mut("references") {
                        all.extend(spelled(&found.found));
                    }
                }
                Shape::Attribute(Type::Nested(nested)) if nested.nesting == Nesting::Single => {
                    members.insert(block.name.to_owned(), self.body(block.body, inner, &[]));
                }
                _ => {
                    let written = self.body(block.body, inner.item(0), &[]);
                    if let Json::Array(all) = members.entry(block.name).or_insert_with(|| json!([]))
                    {
                        all.push(written);
                    }
                }
            }
        }
        members.into()
    }

    fn expression(&mut self, expr: &Expr<'a>) -> Json {
        let found = references::of_expression(expr);
        if !found.is_empty() {
            return Json::from_iter([("references", spelled(&found))]);
        }
        let constant = self.constants.value(expr, None).and_then(to_json);
        Json::from_iter(constant.map(|it| ("constant_value", it)))
    }
}

/// Terraform lists each in full, and then ever shorter. The shortest is what keeps two apart.
fn spelled(references: &[Reference<'_>]) -> Vec<Json> {
    let mut texts = Vec::new();
    for reference in references {
        texts.push(reference.to_string().into());
        if !reference.steps.is_empty() {
            texts.push(
                Reference { subject: reference.subject, steps: Vec::new() }.to_string().into(),
            );
        }
    }
    texts
}

fn to_json(value: Value<'_>) -> Option<Json> {
    serde_json::from_str(&encode_known(value)).ok()
}
