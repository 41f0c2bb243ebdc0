//! Readies each body for the rules: merges tags, marks secrets, and accepts or rejects guesses.

pub(crate) mod generators;
mod guesses;
pub(crate) mod open_bodies;
mod secrets;
mod thumbprints;
mod volume_tags;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::catalog::{CatalogEntry, convention};
use crate::map::model::gap::{Place, PlaceStep};
use crate::map::model::overrides::replaced;
use crate::map::model::{Assumption, Model};
use crate::map::prepare::guesses::Guesses;
use crate::map::prepare::secrets::{Pieces, Shown};
use crate::provider::volume_tags::INSTANCE;
use crate::provider::{self, normalisation, planned_arguments, type_names};
use crate::report::Error;
use crate::resolve::{Block, Content, Field, Origin};
use crate::schema::cloudformation::{self, Shape};
use crate::value::{Arena, Cause, InstanceId, Value};

pub(crate) fn prepare(model: &mut Model<'_, '_>) -> Result<(), Error> {
    let (plan, shown) = (model.plan, Shown::default());
    if model.options.custom_resources && !model.is_importing() {
        generators::adopt(model);
        thumbprints::leave_to_iam(model);
    }
    for (id, instance) in plan.managed() {
        model.budget.check()?;
        let mut fields = std::mem::take(&mut model[id].fields);
        if let Some(entry) = model[id].entry {
            keep_empty_objects(model, id, &mut fields);
            if instance.resource.type_name == INSTANCE {
                volume_tags::add_defaults(model, id, &mut fields);
            }
            merge_tags(model.arena, &mut fields);
            let mut preparation =
                Preparation { model, entry, shown: &shown, assumed: model[id].assumed.into() };
            preparation.fields(&mut fields, Place::of(id));
            let assumed = preparation.assumed;
            model[id].assumed = model.arena.slice(&assumed);
        }
        model[id].body = Block::of(model.arena.slice(&fields));
        if model[id].entry.is_some() {
            fill_unknowns(model, id);
        }
    }
    Ok(())
}

/// The awscc provider has objects where others have blocks, and like a block an empty one says
/// something.
fn keep_empty_objects<'a>(model: &Model<'a, '_>, id: InstanceId, fields: &mut [Field<'a>]) {
    let type_name = model.plan[id].resource.type_name;
    if !type_names::is_awscc(type_name) {
        return;
    }
    let Some(resource) = cloudformation::awscc_resource(type_name) else { return };
    let takes_object = |name| {
        convention::property(resource.properties(), None, name)
            .is_some_and(|it| matches!(it.shape, Shape::Object(_)))
    };
    for field in fields {
        let is_empty =
            matches!(field.content, Content::Value(value @ Value::Object(_)) if value.is_blank());
        if is_empty && field.origin == Origin::Written && takes_object(field.name) {
            field.content = Content::Blocks(model.arena.slice(&[Block::default()]));
        }
    }
}

/// Puts the provider's default tags under the resource's own, as `tags`. If either is unknown, both
/// stay.
fn merge_tags<'a>(arena: &'a Arena, fields: &mut Vec<Field<'a>>) {
    let Some(&Field { content: Content::Value(all), .. }) = Field::named(fields, "tags_all") else {
        return;
    };
    let own = Field::named(fields, "tags").filter(|field| field.origin != Origin::Computed);
    let merged = match (all, own.map(|field| field.content)) {
        (Value::Object(_), None) => all,
        (Value::Object(_), Some(Content::Value(Value::Object(own))))
            if own
                .entries
                .iter()
                .all(|&(key, tag)| tag.as_str().is_some() && all.get(key) == Some(tag)) =>
        {
            all
        }
        (Value::Object(all), Some(Content::Value(Value::Object(own)))) => {
            arena.object(&[all.entries, own.entries].concat())
        }
        _ => return,
    };
    let (content, site) = (Content::Value(merged), own.and_then(|it| it.site));
    fields.retain(|field| field.name != "tags_all");
    Field { name: "tags", content, origin: Origin::Written, sensitive: false, site }
        .put_among(fields);
}

struct Preparation<'a, 'c> {
    model: &'c Model<'a, 'c>,
    entry: &'static CatalogEntry,
    shown: &'c Shown<'a>,
    assumed: SmallVec<[Assumption<'a>; 4]>,
}

impl<'a> Preparation<'a, '_> {
    /// Recursion is bounded by the depth of a value.
    fn fields(&mut self, fields: &mut [Field<'a>], place: Place<'a>) {
        let arena = self.model.arena;
        for field in fields.iter_mut().filter(|field| needs_work(field)) {
            field.content = match field.content {
                Content::Blocks(blocks) => {
                    let nested = |(index, block): (usize, &Block<'a>)| {
                        let mut fields = block.fields.to_vec();
                        self.fields(
                            &mut fields,
                            place.then(arena, PlaceStep::Block(field.name, index)),
                        );
                        Block { fields: arena.slice(&fields), ..*block }
                    };
                    Content::Blocks(arena.collect(blocks.iter().enumerate().map(nested)))
                }
                Content::Value(value) if is_digest(field) => {
                    let detail = "before provider 6 the plan holds only its digest; also send the \
                                  saved plan or `sources`";
                    Content::Value(if value.is_known() {
                        arena.unknown(Cause::Unresolved, detail, None)
                    } else {
                        value
                    })
                }
                Content::Value(value) => {
                    let place = place.then(arena, PlaceStep::Field(field.name));
                    let (model, entry, assumed) = (self.model, self.entry, &mut self.assumed);
                    let (name, bare_arns) = (field.name, FxHashSet::default());
                    let value =
                        Guesses { model, entry, name, place, assumed, bare_arns }.judged(value);
                    let mut pieces = Pieces::new(self.model, self.shown);
                    let is_secret = field.sensitive && !self.is_public(place.member, field.name);
                    Content::Value(if is_secret {
                        pieces.of_sensitive(value, place)
                    } else {
                        pieces.of_marked(value, place)
                    })
                }
            };
        }
    }

    /// Whether an argument is no secret, though the provider calls it sensitive. A parameter's type
    /// decides that of its value.
    fn is_public(&self, id: InstanceId, argument: &str) -> bool {
        let instance = &self.model.plan[id];
        let is_secure = planned_arguments::is_always_marked(instance.resource)
            && provider::secrets::is_origin(instance.resource, None, instance.values, argument);
        self.entry.is_public(argument) && !is_secure
    }
}

fn needs_work(field: &Field<'_>) -> bool {
    match field.content {
        Content::Value(value) => {
            field.sensitive
                || value.summary().has_secret
                || value.summary().has_guess
                || is_digest(field)
        }
        Content::Blocks(blocks) => blocks.iter().flat_map(|block| block.fields).any(needs_work),
    }
}

fn is_digest(field: &Field<'_>) -> bool {
    matches!(field.content, Content::Value(Value::String(text))
        if normalisation::is_user_data_digest(field.name, text))
}

/// Fills the top-level arguments that are unknown now, since they may decide the rule or the
/// parent.
fn fill_unknowns(model: &mut Model<'_, '_>, id: InstanceId) {
    if model.overrides.is_empty() {
        return;
    }
    for field in model[id]
        .body
        .fields
        .iter()
        .filter(|field| matches!(field.content, Content::Value(Value::Unknown(_))))
    {
        let place = Place::of(id).then(model.arena, PlaceStep::Field(field.name));
        if let Some(value) = model.overrides.value_for(model.arena, model.plan[id].address, place) {
            model[id].body = replaced(model.arena, model[id].body, &place.steps(), Some(value));
        }
    }
}
