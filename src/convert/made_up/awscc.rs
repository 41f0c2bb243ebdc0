//! Makes up an `awscc_` resource from CloudFormation's schema, as that provider's generator reads
//! it. The properties that it is made from are those that the conversion must give back.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ptr::from_ref;

use serde_json::{Value, json};

use crate::convert::made_up::Fullness;
use crate::convert::made_up::plan::Resource;
use crate::schema::cloudformation::{self, Object, Shape, awscc_name};

/// One value in each of its spellings.
struct Made {
    property: Value,
    written: Value,
    /// The provider makes every optional attribute computed too, so those that are not set are
    /// unknown.
    unknown: Value,
}

struct Maker {
    fullness: Fullness,
    /// An object is filled once. Where it comes again it gets only what it requires.
    filled: BTreeSet<*const Object>,
    count: u32,
}

/// The resource, and the properties that it stands for.
pub(super) fn make(type_name: &'static str, fullness: Fullness) -> (Resource, Value) {
    let schema = cloudformation::awscc_resource(type_name).unwrap();
    let mut made =
        Maker { fullness, filled: BTreeSet::new(), count: 0 }.object(schema.properties());
    let own_id = format!("{}_id", awscc_name(schema.name.rsplit(':').next().unwrap()));
    for (name, renamed) in [("id", own_id.as_str()), ("provider", "provider_name")] {
        for members in [&mut made.written, &mut made.unknown].map(|it| it.as_object_mut().unwrap())
        {
            members.remove(name).map(|value| members.insert(renamed.to_owned(), value));
        }
    }
    let mut resource = Resource::new(type_name, "it");
    for (name, value) in made.written.as_object().unwrap() {
        resource.expressions[name] = json!({ "constant_value": value });
        writeln!(resource.hcl, "{name} = {value}").unwrap();
    }
    let read_only = schema.attributes.iter().filter(|(name, _)| !name.contains('.'));
    for name in read_only.map(|(name, _)| awscc_name(name)).chain(["id".to_owned()]) {
        if made.written.get(&name).is_none() {
            made.unknown[name] = json!(true);
        }
    }
    (Resource { after: made.written, after_unknown: made.unknown, ..resource }, made.property)
}

impl Made {
    fn plain(value: Value) -> Self {
        Self { property: value.clone(), written: value, unknown: json!(false) }
    }

    /// An object with no declared properties is JSON text.
    fn document(property: Value) -> Self {
        Self { written: json!(property.to_string()), ..Self::plain(property) }
    }
}

impl Maker {
    fn value(&mut self, shape: &'static Shape, position: usize) -> Made {
        self.count += 1;
        let marker = format!("mark{}x", self.count);
        match shape {
            Shape::String(text) => Made::plain(
                text.allowed()
                    .iter()
                    .filter(|it| !it.is_empty())
                    .nth(position)
                    .map_or(json!(marker), |it| json!(it)),
            ),
            Shape::Number(range) => {
                let number = f64::from(self.count).max(range.minimum.unwrap_or(0.0).ceil());
                let number = number.min(range.maximum.unwrap_or(f64::MAX));
                Made::plain(range.allowed.first().unwrap_or(&number).to_string().parse().unwrap())
            }
            Shape::Boolean => Made::plain(json!(self.count.is_multiple_of(2))),
            Shape::Any => Made::plain(json!(marker)),
            Shape::Json { .. } => Made::document(json!({"some_Key": [marker, 1, ""], "other": {}})),
            Shape::Object(object) if object.get().properties.is_empty() => {
                Made::document(json!({}))
            }
            Shape::Object(object) => self.object(object.get()),
            Shape::Map(member) => {
                let Made { property, written, unknown } = self.value(member, 0);
                let entry = |value| json!({ "some_Key": value });
                Made { property: entry(property), written: entry(written), unknown: entry(unknown) }
            }
            Shape::List(list) => {
                let items: Vec<_> =
                    (0..list.min_items.max(1)).map(|at| self.value(&list.item, at)).collect();
                let each = |part: fn(&Made) -> &Value| items.iter().map(part).cloned().collect();
                Made {
                    property: each(|it| &it.property),
                    written: each(|it| &it.written),
                    unknown: each(|it| &it.unknown),
                }
            }
        }
    }

    fn object(&mut self, object: &'static Object) -> Made {
        let is_full = self.fullness == Fullness::Full && self.filled.insert(from_ref(object));
        let chosen = choose(object, is_full);
        let mut made = Made { property: json!({}), written: json!({}), unknown: json!({}) };
        for property in &object.properties {
            let name = awscc_name(property.name);
            if chosen.contains(property.name) {
                let member = self.value(&property.shape, 0);
                made.property[property.name] = member.property;
                (made.written[&name], made.unknown[&name]) = (member.written, member.unknown);
            } else {
                made.unknown[&name] = json!(true);
            }
        }
        made
    }
}

/// Properties that the object's rules allow together.
fn choose(object: &'static Object, is_full: bool) -> BTreeSet<&'static str> {
    let mut chosen = BTreeSet::new();
    object
        .properties
        .iter()
        .filter(|it| it.required)
        .for_each(|it| add(object, it.name, &mut chosen));
    for names in object.exactly_one.iter().chain(&object.at_least_one) {
        // A scalar ends the recursion of an object that may hold itself.
        let mut names = names.clone();
        names.sort_by_key(|name| nesting(&object.get(name).unwrap().shape, object));
        for name in &names {
            if !names.iter().any(|name| chosen.contains(name)) {
                add(object, name, &mut chosen);
            }
        }
    }
    if is_full {
        object.properties.iter().for_each(|it| add(object, it.name, &mut chosen));
    }
    chosen
}

fn nesting(shape: &Shape, holder: &Object) -> u8 {
    match shape {
        Shape::Object(object) if std::ptr::eq(object.get(), holder) => 9,
        Shape::Object(_) => 1,
        Shape::List(list) => 1 + nesting(&list.item, holder),
        _ => 0,
    }
}

/// Adds a property with those that it needs, unless that breaks a rule.
fn add(object: &Object, name: &'static str, chosen: &mut BTreeSet<&'static str>) {
    let (mut wider, mut pending) = (chosen.clone(), vec![name]);
    while let Some(name) = pending.pop() {
        if wider.insert(name) {
            pending.extend(
                object.needs.iter().filter(|(it, _)| *it == name).flat_map(|(_, others)| others),
            );
        }
    }
    let clashes = |(name, others): &(&str, Vec<&str>)| {
        wider.contains(name) && others.iter().any(|other| other != name && wider.contains(other))
    };
    let has_several =
        |names: &Vec<&str>| names.iter().filter(|name| wider.contains(*name)).count() > 1;
    if !object.excludes.iter().any(clashes) && !object.exactly_one.iter().any(has_several) {
        *chosen = wider;
    }
}
