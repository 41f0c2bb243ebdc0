//! Keeps a name's prefix where something depends on it.
//!
//! A stack cannot be asked for a name with a prefix. It can be given a whole name, but then it can
//! never replace the resource. So most prefixes are left to be reported as gone. For the others,
//! the body's `name_prefix` becomes a `name`: the prefix, eight digits of the stack's ID, and a
//! hash of the logical ID. That form may never change, since a new name replaces a live resource.

pub(super) mod patterns;

use sha2::{Digest, Sha256};

use crate::catalog::expression::{PathStep, PropertyPath};
use crate::catalog::rule::Instruction;
use crate::catalog::{convention, flattened};
use crate::map::model::Model;
use crate::map::model::fields::{is_on, is_set};
use crate::map::model::overrides::{KEEP, PREFIX};
use crate::map::model::view::View;
use crate::map::prefixes::patterns::NamePatterns;
use crate::provider::name_prefixes::{self, SUFFIX_LENGTH};
use crate::report::{Error, Warning, WarningCode};
use crate::resolve::{Block, Content, Field, Origin};
use crate::value::{Arena, InstanceId, Kind, Term, Value};

/// Names each instance whose prefix is needed. The warnings are for those that end up converted.
pub(super) fn keep_needed(model: &mut Model<'_, '_>) -> Result<Vec<(InstanceId, Warning)>, Error> {
    let plan = model.plan;
    let prefixed: Vec<_> = plan.managed().filter_map(|(id, _)| Prefixed::of(model, id)).collect();
    if prefixed.is_empty() {
        return Ok(Vec::new());
    }
    let patterns = NamePatterns::in_plan(&View::new(model));
    let mut warnings = Vec::new();
    for prefixed in prefixed {
        model.budget.check()?;
        let (id, argument) = (prefixed.id, prefixed.prefix.name);
        let address = plan[id].address;
        let dependent = prefixed.dependent(&View::new(model), &patterns);
        let choice = model.overrides.pin(address, PREFIX);
        let is_kept = match (choice, model.lineage.deployed(id)) {
            (Some(choice), _) => choice == KEEP,
            // To start or stop keeping it would replace the resource.
            (None, Some(deployed)) => {
                deployed.holds_text(&suffix(model, id)) || prefixed.is_name_required(model)
            }
            (None, None) => dependent.is_some() || prefixed.is_name_required(model),
        };
        if is_kept {
            prefixed.give_name(model);
        }
        // It has the name that Terraform gave it, prefix and all.
        if model.lineage.is_imported(id) {
            continue;
        }
        let Some(dependent) = dependent.filter(|_| choice != Some(KEEP)) else { continue };
        let detail = if is_kept {
            format!(
                "{address} gets a fixed name that starts with its `{argument}`, as {dependent} \
                 goes by that. A stack cannot replace a resource under one name, so change the \
                 prefix along with whatever needs a replacement."
            )
        } else if choice.is_none() {
            format!(
                "{address} is deployed without its `{argument}`, and stays so, though {dependent} \
                 goes by it. `\"{PREFIX}\": \"{KEEP}\"` in `overrides` replaces it with one that has it."
            )
        } else {
            format!(
                "{address} loses its `{argument}` to `{PREFIX}`, though {dependent} goes by it."
            )
        };
        warnings.push((id, Warning::new(WarningCode::BehaviourDiffers, detail)));
    }
    Ok(warnings)
}

/// An instance whose name Terraform would make up from a prefix.
struct Prefixed<'a> {
    id: InstanceId,
    /// The argument for the whole name.
    name: &'a str,
    prefix: &'a Field<'a>,
    value: Value<'a>,
}

impl<'a> Prefixed<'a> {
    fn of(model: &Model<'a, '_>, id: InstanceId) -> Option<Self> {
        let (body, schema) = (model[id].body, model.plan[id].schema);
        if !model.is_live(id) {
            return None;
        }
        body.fields.iter().find_map(|prefix| {
            let name = name_prefixes::name_argument(schema, prefix.name)?;
            let Content::Value(value) = prefix.content else { return None };
            let is_used = prefix.origin == Origin::Written && is_set(prefix);
            if !is_used || body.get(name).is_some_and(is_set) {
                return None;
            }
            Some(Self { id, name, prefix, value })
        })
    }

    /// What would no longer find the resource under another name.
    fn dependent(&self, view: &View<'a, '_>, patterns: &NamePatterns<'a>) -> Option<&'a str> {
        let type_name = view.plan[self.id].resource.type_name;
        let prefix = patterns::spelled(view, view.with_planned_inputs(self.value));
        if name_prefixes::is_known_to_aws(type_name, &prefix) {
            return Some("AWS");
        }
        let holder = patterns.holder(type_name, &prefix)?;
        Some(view.arena.format(format_args!("a pattern in {holder}")))
    }

    /// Whether CloudFormation requires the name, and the rule has no default for it.
    fn is_name_required(&self, model: &Model<'a, '_>) -> bool {
        let member = &model[self.id];
        let (Some((_, rule)), Some(resource)) = (member.rule, member.declares()) else {
            return false;
        };
        let only_step = |path: &PropertyPath| match path.steps[..] {
            [PathStep::Property(name)] => Some(name),
            _ => None,
        };
        let (mut stated, mut defaults) = (None, Vec::new());
        for line in flattened(&rule.lines) {
            match &line.instruction {
                Instruction::Carry(carry) if carry.argument.first == self.name => {
                    stated = carry.path.as_ref().and_then(only_step)
                }
                Instruction::Set { path, .. } => defaults.extend(only_step(path)),
                _ => {}
            }
        }
        let properties = resource.properties();
        let property = match stated {
            Some(name) => properties.properties.iter().find(|it| it.name == name),
            None => convention::property(properties, Some(resource), self.name),
        };
        property.is_some_and(|it| it.required && !defaults.contains(&it.name))
    }

    fn give_name(&self, model: &mut Model<'a, '_>) {
        let (arena, member) = (model.arena, &model[self.id]);
        let mut suffix = suffix(model, self.id);
        let fifo = name_prefixes::fifo_argument(model.plan[self.id].resource.type_name);
        let switch = fifo.and_then(|argument| member.body.get(argument)).filter(|it| is_on(it));
        if let Some(&Field { content: Content::Value(switch), .. }) = switch
            && model.read(|view| view.concrete(switch)) == Some(Value::Bool(true))
        {
            suffix += ".fifo";
        }
        let name = arena.concat(&[self.value, stack_digits(arena), arena.string(&suffix)], None);

        let mut fields = model[self.id].body.fields.to_vec();
        fields.retain(|field| field.name != self.prefix.name);
        Field { name: self.name, content: Content::Value(name), ..*self.prefix }
            .put_among(&mut fields);
        model[self.id].body = Block::of(arena.slice(&fields));
    }
}

/// What follows the stack's digits in a name.
fn suffix(model: &Model<'_, '_>, id: InstanceId) -> String {
    const STACK_DIGITS: usize = 8;
    let mut suffix = hex::encode(Sha256::digest(model[id].logical_id));
    suffix.truncate(SUFFIX_LENGTH - STACK_DIGITS);
    suffix
}

/// The first group of the UUID that ends a stack's ID, `arn:...:stack/NAME/UUID`.
fn stack_digits(arena: &Arena) -> Value<'_> {
    let piece = |index: u8, separator, text| {
        let list = arena.object(&[("Fn::Split", arena.list(&[Value::String(separator), text]))]);
        arena.object(&[("Fn::Select", arena.list(&[arena.integer(index), list]))])
    };
    let uuid = piece(2, "/", arena.object(&[("Ref", Value::String("AWS::StackId"))]));
    arena.symbol(Term::Verbatim(piece(0, "-", uuid)), Kind::String, None)
}
