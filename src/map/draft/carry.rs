//! Takes one argument to its property, by a line or by convention.

use bumpalo::collections::Vec;
use smallvec::smallvec;

use crate::catalog::rule::{Action, Also, Filter, Line, Name, Operand, Path};
use crate::catalog::{convention, flattened};
use crate::map::draft::put::Manner;
use crate::map::draft::tree::{Form, Route, SlotId, Turn};
use crate::map::draft::{Cursor, Drafter, Severity};
use crate::map::formula::Reading;
use crate::map::gap::{Gap, Loss, Place, Step};
use crate::map::scope;
use crate::map::scope::{Found, Scope};
use crate::report::LossReason;
use crate::resolve::{Content, Origin};
use crate::value::{Kind, Value};

/// What a line says of an argument. By convention it says nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct How<'h> {
    pub(super) argument: Option<&'h Name>,
    pub(super) path: Option<&'h Path>,
    pub(super) filters: &'h [Filter],
    pub(super) lines: &'static [Line],
}

type Visit<'a, 'd, 'v> = &'v mut dyn FnMut(&mut Drafter<'a, 'd>, &Scope<'a, '_>, bool);

impl<'a, 'd> Drafter<'a, 'd> {
    /// Gives each field that no line has decided to convention, or reports it.
    pub(super) fn remainder(&mut self, lines: &'static [Line], scope: &Scope<'a, '_>, cursor: Cursor<'_>) {
        let mut has_line = Vec::with_capacity_in(lines.len(), self.scratch);
        spoken_for(lines, &mut has_line);
        for found in scope.fields().filter(|found| !found.is_decided()) {
            let name = found.field.name;
            if found.field.origin == Origin::Computed {
                self.note_chosen(found);
            }
            if !self.is_carried(found, scope)
                || scope.is_top() && matches!(name, "region" | "id") && !has_line.contains(&name)
            {
                continue;
            }
            let is_prefix = scope.is_top() && convention::is_terraforms_own(name);
            if has_line.contains(&name) {
                if scope::is_on(found.field) {
                    self.lose(found, LossReason::NoProperty, None);
                }
            } else if is_prefix && self.conventional(found, cursor).is_none()
                || name == "timeouts" && scope.is_top()
            {
                self.lose(found, LossReason::TerraformOnly, None);
            } else if name != "skip_destroy" {
                self.carry(found, How::default(), scope, cursor);
            }
        }
    }

    /// Reports a value that is in the plan only because its argument is written as null, as modules write many.
    fn note_chosen(&mut self, found: Found<'a, '_>) {
        let Content::Value(Value::String(text) | Value::Number(text)) = found.field.content else { return };
        let place = found.place(self.cx.arena);
        let top = self.cx.plan.config(place.member).map(|config| &config.body);
        let body = place.steps().iter().fold(top, |body, step| match (step, body) {
            (Step::Block(name, _), Some(body)) => body.blocks(name).first(),
            _ => body,
        });
        if !matches!(text, "" | "0")
            && found.field.name != "region"
            && body.is_some_and(|it| it.get(found.field.name).is_some())
        {
            let detail = "Its expression is null, so AWS or Terraform chose what the plan shows. A stack chooses its own.";
            self.draft.losses.push(Loss { place, gap: Gap::new(LossReason::TerraformOnly, detail) });
        }
    }

    fn conventional(&self, found: Found<'a, '_>, cursor: Cursor<'_>) -> Option<Route<'a>> {
        let start = cursor.slot?;
        let resource =
            self.draft.resources.get(cursor.resource?).filter(|it| it.root == start).map(|it| it.resource);
        // If the provider's tags could not be merged into `tags`, they go the same way beside them.
        let name = if found.field.name == "tags_all" { "tags" } else { found.field.name };
        let name = match self.tree[start].form {
            Form::Object(object) => self.cx.conventions.property(object, resource, name)?.name,
            _ => return None,
        };
        Some(Route { start, turns: smallvec![Turn::Member(name)] })
    }

    pub(super) fn carry(
        &mut self,
        found: Found<'a, '_>,
        how: How<'_>,
        scope: &Scope<'a, '_>,
        cursor: Cursor<'_>,
    ) {
        let (cx, field) = (self.cx, found.field);
        let conventional = if how.path.is_none() { self.conventional(found, cursor) } else { None };
        if how.path.is_none() && conventional.is_none() {
            return self.lose(found, LossReason::NoProperty, None);
        }
        let mut reading = Reading::new(cx, scope);
        let is_part = how.argument.is_some_and(|name| !name.rest.is_empty());
        let content = match (field.content, how.argument) {
            (_, Some(name)) if is_part => {
                let name = Name { outward: name.outward, first: name.first, rest: name.rest.clone() };
                let Some(value) = reading.operand(&Operand::Argument(name)) else { return };
                Content::Value(value)
            }
            (Content::Blocks(_), _) if how.filters.iter().any(changes_value) => {
                Content::Value(scope::as_value(cx.arena, field.content))
            }
            (content, _) => content,
        };
        if !is_part {
            found.decide();
        }
        let content = match content {
            Content::Value(value) => {
                let Some(value) =
                    reading.filtered(self.relocated(found, value, how.filters, scope), how.filters)
                else {
                    return;
                };
                Content::Value(value)
            }
            blocks @ Content::Blocks(_) => blocks,
        };
        let place = found.place(cx.arena);
        if let (Content::Value(value), []) = (content, how.lines) {
            let manner = Manner {
                is_written: field.origin == Origin::Written,
                site: field.site,
                is_argument: true,
                ..Manner::of(place, how.filters)
            };
            match conventional.or_else(|| self.route(how.path?, scope, cursor)) {
                Some(route) => self.write(&route, value, manner),
                None if value.summary().has_unknown || scope::is_on(field) => {
                    self.lose(found, LossReason::NoProperty, None)
                }
                None => {}
            }
            return;
        }
        let mut previous = None;
        self.each_member(found, content, scope, &mut |drafter, inner, is_block| {
            let own_route = how.path.and_then(|path| drafter.route(path, inner, cursor));
            let route = own_route.as_ref().or(conventional.as_ref());
            let slot = route
                .and_then(|route| drafter.follow(route, inner.place))
                .and_then(|slot| drafter.one_object(slot, inner.place));
            let is_flattened = route.is_some_and(|route| route.turns.is_empty());
            if let Some(slot) = slot.filter(|_| !is_flattened && is_block) {
                if previous.replace(slot) == Some(slot)
                    && !matches!(drafter.tree[slot].form, Form::Map(_) | Form::Json { .. })
                {
                    drafter.fail(
                        place,
                        Gap::inexpressible("CloudFormation takes only one such block"),
                        Severity::Shape,
                    );
                }
                drafter.tree[slot].is_kept |=
                    field.origin == Origin::Written && !inner.block.fields.iter().any(scope::is_set);
            }
            let cursor = Cursor { slot, outer: Some(&cursor), ..cursor };
            if is_block {
                drafter.block(how.lines, inner, cursor)
            } else {
                drafter.run(how.lines, inner, cursor)
            }
        });
    }

    /// The slot itself, or a new item if it is a list.
    pub(super) fn one_object(&mut self, slot: SlotId, place: Place<'a>) -> Option<SlotId> {
        if matches!(self.tree[slot].form, Form::List(_)) {
            self.tree.turn(slot, Turn::NewItem, place)
        } else {
            Some(slot)
        }
    }

    /// Calls `visit` with the scope of each block, or of each member of a list or map, and says which it is.
    pub(super) fn each_member(
        &mut self,
        found: Found<'a, '_>,
        content: Content<'a>,
        scope: &Scope<'a, '_>,
        visit: Visit<'a, 'd, '_>,
    ) {
        let arena = self.cx.arena;
        let value = match content {
            Content::Value(value) => value,
            Content::Blocks(blocks) => {
                return blocks.iter().enumerate().for_each(|(index, block)| {
                    visit(self, &scope.nested(arena, found, index, *block), true)
                });
            }
        };
        let value = match value {
            Value::Symbol(symbol) if matches!(symbol.kind, Kind::List | Kind::Other) => {
                let known = self.cx.concrete(value).filter(|_| !value.summary().has_secret);
                known.unwrap_or_else(|| {
                    arena.unknown(
                        crate::value::Cause::Inexpressible,
                        "each member needs a place of its own, and they are not known yet",
                        symbol.site,
                    )
                })
            }
            _ => value,
        };
        match value {
            Value::Unknown(unknown) => {
                found.decide();
                self.fail(found.place(arena), unknown.into(), Severity::Value { is_list: true });
            }
            Value::Object(map) => map
                .entries
                .iter()
                .for_each(|&(key, item)| visit(self, &scope.member(arena, found, Some(key), item), false)),
            _ => value
                .as_items()
                .unwrap_or(&[value])
                .iter()
                .for_each(|item| visit(self, &scope.member(arena, found, None, *item), false)),
        }
    }
}

fn changes_value(filter: &Filter) -> bool {
    !matches!(filter, Filter::Whole | Filter::Public | Filter::Loose)
}

/// Adds the arguments that a line speaks for, so that convention does not.
fn spoken_for(lines: &'static [Line], names: &mut Vec<'_, &'static str>) {
    for line in flattened(lines) {
        match &line.action {
            Action::Carry { argument: Name { outward: 0, first, rest }, .. } if rest.is_empty() => {
                names.push(first)
            }
            Action::Also(Also { each: Some(each), .. }) => names.push(each.first),
            Action::Also(_) => spoken_for(&line.lines, names),
            _ => {}
        }
    }
}
