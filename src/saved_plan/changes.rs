//! The changes of resources and outputs: `ResourceInstanceChange`, `OutputChange` and their `Change`.

use serde_json::{Map, Value as Json, json};

use crate::address::{Address, Mode};
use crate::report::Error;
use crate::saved_plan::marks::{self, Paths};
use crate::saved_plan::reading::{Reading, damaged, needs_json};
use crate::saved_plan::values::{Shape, decode};
use crate::saved_plan::wire::{each_field, field};

/// Calls `visit` with each item of `resource_changes`.
pub(super) fn each(
    plan: &[u8],
    reading: &Reading<'_>,
    mut visit: impl FnMut(Json) -> Result<(), Error>,
) -> Result<(), Error> {
    each_field(plan, |field| {
        if field.number != 3 {
            return Ok(());
        }
        reading.budget.check()?;
        of_resource(field.bytes, reading)?.map_or(Ok(()), &mut visit)
    })
}

/// `None` for a change that the JSON does not list, or that no conversion reads.
fn of_resource(message: &[u8], reading: &Reading<'_>) -> Result<Option<Json>, Error> {
    let address = field(message, 13)?.text()?;
    if address.is_empty() {
        return Err(needs_json("The saved plan is from before Terraform 1.1."));
    }
    let Some(Address { resource: Some((resource, _)), .. }) = Address::parse(address) else {
        return Err(damaged());
    };
    let mode = match resource.mode {
        Mode::Managed => "managed",
        Mode::Data => "data",
        // OpenTofu 1.11 gives these an action whose number Terraform uses for another.
        Mode::Ephemeral => return Ok(None),
    };
    let change = Change::read(field(message, 9)?.bytes)?;
    if resource.mode == Mode::Data && change.after.is_none() {
        return Ok(None);
    }
    let shape = Shape::of(resource);
    let mut members = Map::from_iter([("actions".to_owned(), json!(change.actions))]);
    // Only an update or a replacement is compared with what was there.
    let is_compared = change.actions != ["no-op"] && change.after.is_some();
    let before = if is_compared { change.before } else { None };
    for (side, value, paths_field) in [("before", before, 3), ("after", change.after, 4)] {
        let Some(value) = value else { continue };
        let value = decode(value, shape, reading)?;
        let paths = Paths::of_change(change.message, paths_field, reading)?;
        let sensitive = marks::mask(&value.known, &paths, shape, reading);
        members.insert(format!("{side}_sensitive"), sensitive);
        members.insert(format!("{side}_unknown"), value.unknown);
        members.insert(side.to_owned(), value.known);
    }
    let mut entry =
        json!({"address": address, "mode": mode, "deposed": field(message, 7)?.text()?});
    let previous = field(message, 14)?.text()?;
    if !previous.is_empty() && previous != address {
        entry["previous_address"] = previous.into();
    }
    entry["change"] = Json::Object(members);
    Ok(Some(entry))
}

/// A member of `output_changes`.
pub(super) fn of_output(message: &[u8], reading: &Reading<'_>) -> Result<(String, Json), Error> {
    let (change, is_sensitive) =
        (Change::read(field(message, 2)?.bytes)?, field(message, 3)?.integer != 0);
    let mut members = Map::from_iter([("actions".to_owned(), json!(change.actions))]);
    for (side, value) in [("before", change.before), ("after", change.after)] {
        let Some(value) = value else { continue };
        let value = decode(value, Shape::Unknown, reading)?;
        members.insert(format!("{side}_sensitive"), is_sensitive.into());
        members.insert(format!("{side}_unknown"), value.unknown);
        members.insert(side.to_owned(), value.known);
    }
    Ok((field(message, 1)?.text()?.to_owned(), Json::Object(members)))
}

struct Change<'c> {
    message: &'c [u8],
    actions: &'static [&'static str],
    /// Each is a `DynamicValue`.
    before: Option<&'c [u8]>,
    after: Option<&'c [u8]>,
}

impl<'c> Change<'c> {
    fn read(message: &'c [u8]) -> Result<Self, Error> {
        // The action says which of its values is which.
        let (actions, before, after): (&[_], _, _) = match field(message, 1)?.integer {
            0 => (&["no-op"], Some(0), Some(0)),
            1 => (&["create"], None, Some(0)),
            2 => (&["read"], Some(0), Some(1)),
            3 => (&["update"], Some(0), Some(1)),
            5 => (&["delete"], Some(0), None),
            6 => (&["delete", "create"], Some(0), Some(1)),
            7 => (&["create", "delete"], Some(0), Some(1)),
            8 => (&["forget"], Some(0), None),
            9 => (&["create", "forget"], Some(0), Some(1)),
            10 => (&["forget", "create"], Some(0), Some(1)),
            _ => {
                return Err(needs_json(
                    "The saved plan has an action that this release does not know.",
                ));
            }
        };
        let mut values = Vec::new();
        each_field(message, |field| {
            if field.number == 2 && values.len() < 2 {
                values.push(field.bytes);
            }
            Ok(())
        })?;
        let at = |position: Option<usize>| {
            position.map(|it| values.get(it).copied().ok_or_else(damaged)).transpose()
        };
        Ok(Self { message, actions, before: at(before)?, after: at(after)? })
    }
}
