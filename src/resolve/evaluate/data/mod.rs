//! Data sources and other providers' resources: what lies outside the stack.

mod cloudinit;
mod policy;
mod whereabouts;

use super::Evaluator;
use super::attributes::{Known, Place};
use super::concrete::{each_attribute, holds_old_value};
use super::memo::Slot;
use super::merge::Subject;
use crate::address::Mode;
use crate::eval::functions;
use crate::eval::host::{Host, Outcome};
use crate::plan::{Action, Instance};
use crate::provider::secrets;
use crate::value::{Context, InstanceId, Kind, Term, Type, Unknown, Value, Variable};

/// The attributes that say where the stack runs.
pub(super) const CONTEXTS: [(&str, &[&str], Context); 5] = [
    ("aws_caller_identity", &["account_id", "id"], Context::AccountId),
    ("aws_region", &["name", "region", "id"], Context::Region),
    ("aws_partition", &["partition", "id"], Context::Partition),
    ("aws_partition", &["dns_suffix"], Context::DnsSuffix),
    ("aws_availability_zones", &["names"], Context::Zones),
];

/// Lookups that find the same in every account and region.
const ANYWHERE: [&str; 8] = [
    "aws_arn",
    "aws_cloudfront_log_delivery_canonical_user_id",
    "aws_default_tags",
    "aws_ec2_instance_type",
    "aws_iam_policy_document",
    "aws_partition",
    "aws_service_principal",
    "aws_ip_ranges",
];

impl<'a> Evaluator<'a, '_> {
    /// The arguments, and the results too if they are a pure function of those.
    pub(super) fn outside_attributes(&mut self, id: InstanceId, arguments: Value<'a>) -> Value<'a> {
        let instance = &self.plan[id];
        let results: Vec<(&'a str, Outcome<'a>)> = match instance.resource.type_name {
            "aws_iam_policy_document" => {
                let document = self.policy_document(arguments);
                vec![
                    ("json", self.policy_text(document, true)),
                    ("minified_json", self.policy_text(document, false)),
                ]
            }
            "cloudinit_config" | "template_cloudinit_config" => {
                vec![("rendered", self.cloudinit(id, arguments))]
            }
            "template_file" => vec![("rendered", self.template_file(arguments))],
            "aws_arn" => self.arn_parts(arguments.member("arn")),
            "terraform_data" => vec![("output", Ok(arguments.member("input")))],
            "null_data_source" => vec![("outputs", Ok(arguments.member("inputs")))],
            _ => return arguments,
        };
        let mut entries = arguments.entries().to_vec();
        for (name, result) in results {
            let planned = instance.values.get(name).unwrap_or(Unknown::AFTER_APPLY);
            entries.push((
                name,
                self.merge_whole(self.or_unknown(result), planned, Subject::new(Some(id), name, self.site())),
            ));
        }
        self.arena.object(&entries)
    }

    pub(super) fn read_outside(&mut self, place: Place<'a>) -> Value<'a> {
        let (instance, name) = (&self.plan[place.id], place.path);
        let attributes = self.force(Slot::Instance(place.id));
        if let Value::Unknown(_) = attributes {
            return attributes;
        }
        if let Some(context) = self.context(place.id, name, attributes) {
            return context;
        }
        let is_secret = secrets::is_origin(instance.resource, instance.schema, instance.values, name);
        // What we evaluated is better than the plan's where it holds symbols, or where the plan has none.
        let ours = attributes.get(name).filter(|ours| {
            let is_unplanned = place.planned.summary().has_unknown;
            let is_usable = !ours.summary().has_unknown || is_unplanned || holds_old_value(*ours);
            is_usable && (is_unplanned || !ours.is_known() || is_pure(instance))
        });
        if let Some(ours) = ours {
            self.use_up(place.id);
            return if is_secret { self.arena.secret(ours, None) } else { ours };
        }
        // A lookup of what the stack makes found the old stack's, and a first plan would have deferred it.
        let mut is_stale = false;
        if instance.resource.mode == Mode::Data && self.pay_for(attributes) {
            each_attribute(attributes, &mut |_| is_stale = true);
            is_stale |= holds_old_value(attributes);
        }
        let is_deferred = instance.action == Action::Read && attributes.get(name).is_none();
        let planned = if is_deferred && place.planned.is_null() && instance.schema.is_none() {
            Unknown::AFTER_APPLY
        } else {
            place.planned
        };
        let is_computed_from_secret = attributes.summary().has_secret
            && attributes.get(name).is_none()
            && secrets::carries(instance.resource).computes(name);
        let planned =
            if is_secret || is_computed_from_secret { self.arena.secret(planned, None) } else { planned };
        self.pin_all(attributes, "it is an argument of something outside the stack, whose result is read");
        let found = self.planned_at(Place {
            planned,
            known: if is_stale { Known::Generated } else { Known::Outside },
            ..place
        });
        self.lift_lookup(place, found)
    }

    fn context(&mut self, id: InstanceId, name: &str, arguments: Value<'a>) -> Option<Value<'a>> {
        let instance = &self.plan[id];
        let is_it = |(type_name, names, _): &&(&str, &[&str], _)| {
            *type_name == instance.resource.type_name && names.contains(&name)
        };
        let &(.., context) = CONTEXTS.iter().find(is_it).filter(|_| instance.resource.mode == Mode::Data)?;
        let is_plain =
            if context == Context::Zones { lists_every_zone(arguments) } else { arguments.is_blank() };
        if !whereabouts::is_of_stack(self.plan, id, context) {
            let is_deferred = is_plain && instance.action == Action::Read;
            return if is_deferred { whereabouts::foretold(self.plan, id, context) } else { None };
        }
        let is_open = match instance.action {
            Action::Read => context != Context::Zones || self.inputs.portable,
            _ => {
                self.inputs.portable
                    && whereabouts::follows_stack(self.plan, id, context)
                    && self.context_value(context).is_some()
            }
        };
        let kind = if context == Context::Zones { Kind::List } else { Kind::String };
        (is_plain && is_open).then(|| self.arena.symbol(Term::Context(context), kind, self.site()))
    }

    /// What the data sources that have been read say of a context, if they all say the same.
    pub(super) fn context_value(&self, context: Context) -> Option<Value<'a>> {
        let ((type_name, names, _), cell) =
            CONTEXTS.iter().zip(&self.contexts).find(|((.., it), _)| *it == context)?;
        *cell.get_or_init(|| {
            let read = self
                .plan
                .instances()
                .filter(|(_, it)| it.resource.type_name == *type_name && it.action == Action::Keep)
                .filter(|(id, _)| whereabouts::is_of_stack(self.plan, *id, context));
            let mut values = read.filter_map(|(_, it)| names.iter().find_map(|name| it.values.get(name)));
            let first = values.next()?;
            values.all(|value| value == first).then_some(first)
        })
    }

    /// Under `portable`, what a lookup found in this account is left open, like a variable.
    fn lift_lookup(&mut self, place: Place<'a>, found: Value<'a>) -> Value<'a> {
        let instance = &self.plan[place.id];
        let is_tied = instance.resource.mode == Mode::Data
            && instance.is_aws()
            && !ANYWHERE.contains(&instance.resource.type_name);
        if !self.inputs.portable
            || !is_tied
            || !found.is_known()
            || found.is_blank()
            || self.lifting.pins.contains_key(instance.address)
        {
            return found;
        }
        let variable = Variable { name: instance.address, field: place.path, planned: found };
        let lifted = self.open_symbol(variable);
        if lifted.is_known() {
            self.pin(Term::Variable(variable), format_args!("no parameter can hold its `{}`", place.path));
        }
        lifted
    }

    fn template_file(&mut self, arguments: Value<'a>) -> Outcome<'a> {
        let template = self.concrete(arguments.member("template"), "`template_file`");
        let Value::String(text) = template else { return Ok(self.guard(template, &[arguments])) };
        let variables = arguments.get("vars").unwrap_or(Value::EMPTY_OBJECT);
        // This provider makes a string of every variable.
        let variables = self
            .arena
            .map_members(variables, |_, _, it| functions::to_type(self, it, Type::String).unwrap_or(it));
        let rendered = self.render(text, self.site().map_or("", |site| *site.file), variables)?;
        let text = functions::to_type(self, rendered, Type::String)?;
        Ok(self.taint(text, arguments.member("template")))
    }

    /// The last part may hold colons. How many is known from the whole, or from whose ARN it is.
    fn arn_resource(&mut self, arn: Value<'a>, parts: Outcome<'a>) -> Outcome<'a> {
        let owner = match arn.as_term() {
            Some(Term::Attribute(attribute)) if attribute.path == "arn" => {
                self.plan[attribute.instance].resource.type_name
            }
            _ => "",
        };
        match owner {
            "aws_cloudwatch_log_group"
            | "aws_lambda_function"
            | "aws_secretsmanager_secret"
            | "aws_sfn_state_machine" => {
                let [kind, name] = [5, 6].map(|index| parts.map(|parts| self.select(index, parts)));
                Ok(self.arena.concat(&[kind?, Value::String(":"), name?], self.site()))
            }
            "aws_dynamodb_table" | "aws_iam_role" | "aws_kms_key" | "aws_s3_bucket" | "aws_sns_topic"
            | "aws_sqs_queue" => Ok(self.select(5, parts?)),
            _ => {
                let whole = self.concrete(arn, "the `resource` of `aws_arn`");
                Ok(self.taint(
                    whole.as_str().and_then(|text| text.splitn(6, ':').nth(5)).map_or(whole, Value::String),
                    arn,
                ))
            }
        }
    }

    fn arn_parts(&mut self, arn: Value<'a>) -> Vec<(&'a str, Outcome<'a>)> {
        let parts = functions::call(self, "split", &[Value::String(":"), arn]);
        let mut results: Vec<_> = (1_u8..)
            .zip(["partition", "service", "region", "account"])
            .map(|(index, name)| {
                (name, parts.and_then(|parts| self.member(parts, self.arena.integer(index))))
            })
            .collect();
        let resource = self.arn_resource(arn, parts);
        results.push(("resource", resource));
        results
    }
}

/// Its results are already joined with the plan's.
fn is_pure(instance: &Instance<'_>) -> bool {
    matches!(instance.resource.type_name, "aws_iam_policy_document" | "aws_arn")
}

/// Whether the arguments of `aws_availability_zones` leave the zones that `Fn::GetAZs` gives.
fn lists_every_zone(arguments: Value<'_>) -> bool {
    let is_opt_in = |filter: &Value<'_>| {
        filter.member("name") == Value::String("opt-in-status")
            && filter.member("values").items() == [Value::String("opt-in-not-required")]
    };
    arguments.entries().iter().all(|&(name, value)| match name {
        "state" => value == Value::String("available"),
        "filter" => value.as_items().is_some_and(|filters| filters.iter().all(is_opt_in)),
        _ => value.is_blank(),
    })
}
