//! Follows a rule's path to a place among the properties.

use smallvec::SmallVec;

use crate::catalog::rule::{Path, PathStep, Piece, Start};
use crate::map::draft::put::Manner;
use crate::map::draft::tree::{Route, SlotId, Turn};
use crate::map::draft::{Cursor, Drafter, Severity};
use crate::map::formula::Reading;
use crate::map::gap::{Gap, Place};
use crate::map::lower::Lowering;
use crate::map::scope::Scope;
use crate::template::Scalar;
use crate::value::{Kind, Value};

impl<'a> Drafter<'a, '_> {
    /// Works out a path's keys. `None` if it leads nowhere, or names an argument that is not set.
    pub(super) fn route(
        &mut self,
        path: &Path,
        scope: &Scope<'a, '_>,
        cursor: Cursor<'_>,
    ) -> Option<Route<'a>> {
        let start = match path.start {
            Start::Outward(levels) => std::iter::successors(Some(&cursor), |it| it.outer).nth(levels)?.slot?,
            Start::Root => self.draft.resources.get(cursor.resource?)?.root,
            Start::Part(part) => {
                let declared = self.draft.resources.iter().find(|it| it.part == part)?;
                self.draft.written_parts.push((scope.place.member, declared.logical_id));
                declared.root
            }
            Start::Nowhere | Start::DeletionPolicy => return None,
        };
        let mut turns = SmallVec::new();
        for step in &path.steps {
            turns.push(match step {
                PathStep::Property(name) => Turn::Member(name),
                PathStep::NewItem => Turn::NewItem,
                PathStep::Item(index) => Turn::Item(*index),
                PathStep::ItemWith { property, key } => {
                    Turn::ItemWith(property, self.key(key, start, scope, false)?)
                }
                PathStep::Entry(key) => match self.key(key, start, scope, true)? {
                    Scalar::Text(key) => Turn::Member(key),
                    _ => return None,
                },
            });
        }
        Some(Route { start, turns })
    }

    fn key(
        &mut self,
        pieces: &[Piece],
        start: SlotId,
        scope: &Scope<'a, '_>,
        is_literal: bool,
    ) -> Option<Scalar<'a>> {
        let mut reading = Reading::new(self.cx, scope);
        let value = reading.text(pieces)?;
        reading.used.iter().for_each(|found| found.decide());
        let place = reading.used.first().map_or(scope.place, |found| found.place(self.cx.arena));
        let value = if is_literal && !value.summary().has_secret {
            self.cx.concrete(value).unwrap_or(value)
        } else {
            value
        };
        let key =
            Lowering::new(self.cx, &mut self.draft.effects, place, self.tree[start].holder).scalar(value);
        let key = key.and_then(|key| match key {
            Scalar::Text(_) => Ok(key),
            _ if is_literal => {
                Err(Gap::inexpressible("it becomes the key of a map, which cannot be computed"))
            }
            _ => Ok(key),
        });
        key.map_err(|gap| self.fail(place, gap, Severity::Shape)).ok()
    }

    pub(super) fn follow(&mut self, route: &Route<'a>, place: Place<'a>) -> Option<SlotId> {
        let slot = route.turns.iter().try_fold(route.start, |slot, turn| self.tree.turn(slot, *turn, place));
        if slot.is_none() {
            self.fail(
                place,
                Gap::inexpressible(
                    "another argument has already given its property a value of another shape",
                ),
                Severity::Shape,
            );
        }
        slot
    }

    /// Writes a value at the end of a route: for each of its members, if the route makes a new item.
    pub(super) fn write(&mut self, route: &Route<'a>, value: Value<'a>, manner: Manner<'a>) {
        // A draft that has failed is made again, and then any fault in a known value shows.
        if value.is_known() && !self.draft.failures.is_empty() {
            return;
        }
        let repeats = route.turns.iter().rposition(|turn| matches!(turn, Turn::NewItem));
        if matches!(value, Value::Symbol(symbol) if symbol.kind == Kind::List)
            && repeats.is_some_and(|at| at + 1 == route.turns.len())
        {
            let list = Route {
                start: route.start,
                turns: route.turns.iter().take(route.turns.len() - 1).copied().collect(),
            };
            return self.write(&list, value, manner);
        }
        for member in value.as_items().filter(|_| repeats.is_some()).unwrap_or(&[value]) {
            if let Some(slot) = self.follow(route, manner.place) {
                self.put(slot, *member, manner);
            }
        }
    }
}
