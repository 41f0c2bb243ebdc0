//! `portable=true`: lifts variables into Parameters, Conditions and Mappings.
//!
//! The plan is converted plainly, and then with its variables open. Wherever the second template
//! would, with its defaults, say something else or less, the variables concerned are pinned to their
//! planned values and the conversion starts again. So a parameter works everywhere, or is not one.

mod audit;
mod defaults;
mod lower;
mod rules;
mod sections;
mod switches;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::lower::{choice, distribute, is_unquoted, without_words};
pub(crate) use self::switches::{switched_output, wait_if_switched_on};
use crate::convert::{Built, Job, settled};
use crate::link;
use crate::map::model::Model;
use crate::report::{Error, ErrorCode, Warning, WarningCode};
use crate::resolve;
use crate::resolve::{Block, Content, Field, Lifted, Pins};
use crate::template::Condition;
use crate::value::{InstanceId, Term, Value, Variable};

/// Each round pins all that it finds, so real plans need two or three.
const MOST_ROUNDS: usize = 12;

/// What lowering has made of the open variables.
#[derive(Default)]
pub(crate) struct Portable<'a> {
    lifted: Lifted<'a>,
    /// By the name of the parameter.
    variables: RefCell<BTreeMap<&'a str, Variable<'a>>>,
    /// By name, each with the symbol that it stands for.
    conditions: RefCell<BTreeMap<&'a str, (Value<'a>, Condition<'a>)>>,
    /// By name, and then by column: an object with a member for each row.
    mappings: RefCell<BTreeMap<&'a str, BTreeMap<&'a str, Value<'a>>>>,
    /// The variables whose planned value was needed after all.
    pins: RefCell<Pins<'a>>,
    /// The numbers that a rule has taken to be set, so that their parameters must not be 0.
    positive: RefCell<BTreeSet<(&'a str, &'a str)>>,
    /// The instance that a rule is being read for, to say where a variable was needed.
    pub(crate) reading: Cell<Option<InstanceId>>,
}

pub(crate) fn convert<'a, 'p>(job: &Job<'a, 'p>) -> Result<Built<'a, 'p>, Error> {
    if job.source.is_none() {
        let detail = "`portable=true` needs the source, to see where variables go. Also send the saved plan, as \
                      the `tfplan` part or with --tfplan.";
        return Err(Error::new(ErrorCode::SourceRequired, detail));
    }
    let (plain_cx, plain_drafts, mut plain) = job.plain()?;
    let (mut pins, mut tied) = (Pins::new(), BTreeSet::new());
    for _ in 0..MOST_ROUNDS {
        let mut cx = job.context(Some(&pins))?;
        for &id in &tied {
            tie(&mut cx, id);
        }
        merge_tags_into_choices(&mut cx);
        let mut drafts = settled(&mut cx)?;
        let switches = switches::apply(&mut cx, &mut drafts);
        let mut stack = link::assemble(&cx, &drafts)?;
        switches::mark(&cx, &switches, &mut stack);
        sections::add(&cx, &mut stack);
        let suspects = audit::audit(&cx, &stack, &plain_cx, &plain);

        let found = cx.portable.pins.take();
        if found.is_empty() && suspects.is_subset(&tied) {
            stack.report.warnings.extend(audit::literal_ties(&cx, &stack));
            return Ok((cx, drafts, stack));
        }
        // A pinned variable may be all that a suspect needed.
        if found.is_empty() {
            tied.extend(suspects);
        }
        pins = found.into_iter().chain(std::mem::take(&mut cx.portable.lifted.pins)).collect();
    }
    let detail =
        "No variable is lifted: each round of keeping some at their planned values showed more to keep.";
    plain.report.warnings.push(Warning::new(WarningCode::NotPortable, detail));
    Ok((plain_cx, plain_drafts, plain))
}

impl<'a> Portable<'a> {
    pub(crate) fn new(lifted: Lifted<'a>) -> Self {
        Self { lifted, ..Self::default() }
    }

    fn context(&self, context: crate::value::Context) -> Option<Value<'a>> {
        self.lifted.contexts.iter().find(|(it, _)| *it == context).map(|(_, value)| *value)
    }
}

impl<'a> Model<'a, '_> {
    fn pin(&self, name: &'a str, reason: &str, at: Option<(InstanceId, &str)>) {
        let describe = || {
            let Some((id, argument)) = at else { return self.arena.str(reason) };
            // With no argument to blame, the first that holds the variable gives the line.
            let holds_it = |field: &&Field<'a>| {
                let mut found = false;
                each_variable(crate::map::scope::as_value(self.arena, field.content), &mut |it| {
                    found |= it.name == name
                });
                found
            };
            let find = |id: InstanceId| {
                let body = self[id].body;
                Some((
                    id,
                    body.get(argument).filter(holds_it).or_else(|| body.fields.iter().find(holds_it))?.site,
                ))
            };
            let first_line = self[id].body.fields.iter().filter_map(|field| field.site).min();
            let is_switch = self[id].condition.is_some();
            let elsewhere = || self.plan.managed().filter(|_| !is_switch).find_map(|(id, _)| find(id));
            let (id, site) = find(id).or_else(elsewhere).unwrap_or((id, first_line));
            let site = site.map(|site| format!(" ({site})")).unwrap_or_default();
            self.arena.format(format_args!("{reason}, in {}{site}", self.plan[id].address))
        };
        self.portable.pins.borrow_mut().entry(name).or_insert_with(describe);
    }

    /// Pins every variable in a value, and says whether there was any.
    fn pin_all(&self, value: Value<'a>, reason: &str, at: Option<(InstanceId, &str)>) -> bool {
        let mut found = false;
        each_variable(value, &mut |variable| {
            found = true;
            self.pin(variable.name, reason, at);
        });
        found
    }
}

fn each_variable<'a>(value: Value<'a>, visit: &mut impl FnMut(&Variable<'a>)) {
    match value.as_term() {
        Some(Term::Variable(variable)) => visit(variable),
        Some(Term::Attribute(attribute)) => {
            attribute.configured.into_iter().for_each(|it| each_variable(it, visit))
        }
        _ if value.summary().has_symbol => value.each_child(|child| each_variable(child, visit)),
        _ => {}
    }
}

/// Writes out the account, region and zones in one instance, whose rule cannot take them as symbols.
fn tie(cx: &mut Model<'_, '_>, id: InstanceId) {
    fn tied<'a>(cx: &Model<'a, '_>, fields: &[Field<'a>]) -> Vec<Field<'a>> {
        let known = |symbol: Value<'a>| match symbol.as_term()? {
            Term::Context(context) => cx.portable.context(*context),
            _ => None,
        };
        let content = |content| match content {
            Content::Value(value) => {
                let value = cx.arena.rewrite(value, &mut |symbol| known(symbol));
                Content::Value(
                    resolve::concrete(cx.arena, &|_| None, value)
                        .filter(|_| !value.summary().has_secret)
                        .unwrap_or(value),
                )
            }
            Content::Blocks(all) => Content::Blocks(
                cx.arena.collect(all.iter().map(|it| Block { fields: cx.arena.slice(&tied(cx, it.fields)) })),
            ),
        };
        fields.iter().map(|field| Field { content: content(field.content), ..*field }).collect()
    }
    cx[id].fields = tied(cx, &cx[id].fields);
    let detail = format!(
        "{} holds only for this plan's account and region: its rule needs their values.",
        cx.plan[id].address
    );
    cx.warnings.push(Warning::new(WarningCode::NotPortable, detail));
}

/// Puts the provider's default tags under each set of tags that a condition chooses between.
fn merge_tags_into_choices(cx: &mut Model<'_, '_>) {
    let (arena, plan) = (cx.arena, cx.plan);
    for (id, _) in plan.managed() {
        let value = |name| {
            if let Content::Value(value) = Field::named(&cx[id].fields, name)?.content {
                Some(value)
            } else {
                None
            }
        };
        let Some((tags, Value::Object(defaults))) =
            value("tags").filter(|it| choice(*it).is_some()).zip(value("tags_all"))
        else {
            continue;
        };
        let merged = distribute(arena, tags, &mut |own| match own {
            Value::Object(_) | Value::Null(_) => arena.object(&[defaults.entries, own.entries()].concat()),
            _ => own,
        });
        cx[id].fields.retain(|field| field.name != "tags_all");
        for field in cx[id].fields.iter_mut().filter(|field| field.name == "tags") {
            field.content = Content::Value(merged);
        }
    }
}
