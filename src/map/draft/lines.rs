//! Runs the lines of a rule.

use crate::catalog::rule::{Action, Also, Condition, Formula, Line, Mark, Operand, Path, Start};
use crate::map::conditions::Undecided;
use crate::map::draft::put::Manner;
use crate::map::draft::tree::Turn;
use crate::map::draft::{Cursor, Drafter, Fallback, Severity};
use crate::map::formula::Reading;
use crate::map::gap::{Gap, Loss};
use crate::map::lower::{Edge, EdgeKind};
use crate::map::scope;
use crate::map::scope::{Found, Scope};
use crate::map::{links, names};
use crate::report::{LossReason, ParameterReason, SkipReason, Warning, WarningCode};
use crate::resolve::{Content, Origin};
use crate::template::{DeletionPolicy, Parameter};
use crate::value::Kind;

impl<'a> Drafter<'a, '_> {
    /// Recursion is bounded by the depth of the resource's blocks.
    pub(super) fn run(&mut self, lines: &'static [Line], scope: &Scope<'a, '_>, cursor: Cursor<'_>) {
        for line in lines {
            match &line.action {
                Action::Carry { argument, path, filters } => {
                    let Some(found) = scope.find(argument).filter(|found| self.is_carried(*found, scope))
                    else {
                        continue;
                    };
                    if self.holds(&line.when, scope) {
                        self.carry(
                            found,
                            crate::map::draft::carry::How {
                                argument: Some(argument),
                                path: path.as_ref(),
                                filters,
                                lines: &line.lines,
                            },
                            scope,
                            cursor,
                        );
                    }
                }
                Action::Mark { mark, arguments } => self.mark(*mark, arguments, &line.when, scope),
                Action::Also(also) => self.also(also, line, scope, cursor),
                Action::Read { .. } | Action::Takes { .. } | Action::Hashed => {}
                Action::Import { .. } if !self.cx.is_importing() => {}
                _ if self.holds(&line.when, scope) => self.act(line, scope, cursor),
                _ => {}
            }
        }
    }

    fn act(&mut self, line: &'static Line, scope: &Scope<'a, '_>, cursor: Cursor<'_>) {
        let (cx, id) = (self.cx, scope.place.member);
        let declared = cursor.resource.and_then(|at| self.draft.resources.get_mut(at));
        match (&line.action, declared) {
            (Action::Use(definition), _) => self.run(definition.lines(), scope, cursor),
            (Action::Move(path), _) => {
                let slot = self.route(path, scope, cursor).and_then(|route| self.follow(&route, scope.place));
                let slot = slot.and_then(|slot| self.one_object(slot, scope.place));
                self.block(&line.lines, scope, Cursor { slot, outer: Some(&cursor), ..cursor });
            }
            (Action::Set { path, value, is_default }, _) => self.set(path, value, *is_default, scope, cursor),
            (Action::Ask { path, description, is_secret }, _) => {
                let Some(route) = self.route(path, scope, cursor) else { return };
                let name = route
                    .turns
                    .iter()
                    .rev()
                    .find_map(|turn| if let Turn::Member(name) = turn { Some(*name) } else { None });
                let source = cx.arena.format(format_args!(
                    "{}.{}",
                    cx.source_of(scope.place).trim_end_matches('.'),
                    name.unwrap_or_default()
                ));
                let reason = if *is_secret { ParameterReason::Secret } else { ParameterReason::External };
                let parameter =
                    Parameter { description: Some(description), no_echo: *is_secret, ..Parameter::default() };
                let value = cx.reference_to(cx.request(source, reason, parameter), Kind::String);
                self.defaults.push(Fallback { route, value, place: scope.place });
            }
            (Action::Refuse(why), _) => {
                self.fail(scope.place, Gap::inexpressible(*why), Severity::Fatal(SkipReason::Refused))
            }
            (Action::Warn(what), _) => {
                self.draft.warnings.push(Warning::new(
                    WarningCode::BehaviourDiffers,
                    format!("{}: {what}", cx.plan[id].address),
                ));
            }
            (Action::Ignore(type_name), _) => self.draft.ignored.push((id, type_name)),
            (Action::Awaited, Some(declared)) => declared.is_awaited = true,
            (Action::After(part), Some(declared)) => declared.after.push(part),
            (Action::Import { key, value }, Some(declared)) => {
                declared.identifier.extend(Reading::new(cx, scope).formula(value).map(|value| (*key, value)));
            }
            (Action::Await { type_name, theirs, mine }, Some(declared)) => {
                let from = declared.logical_id;
                self.wait(from, (type_name, theirs), mine, scope);
            }
            _ => {}
        }
    }

    pub(super) fn holds(&mut self, condition: &Condition, scope: &Scope<'a, '_>) -> bool {
        condition.is_always()
            || Reading::new(self.cx, scope).holds(condition).unwrap_or_else(|Undecided(place, gap)| {
                // Once the argument is dropped, whatever turns on it goes with it.
                if !self.cx[place.member].dropped.contains(&place.argument) {
                    self.fail(place, gap, Severity::Shape);
                }
                false
            })
    }

    /// Whether a field is set, and has not been given up.
    pub(super) fn is_carried(&self, found: Found<'a, '_>, scope: &Scope<'a, '_>) -> bool {
        scope::is_set(found.field) && !self.cx[scope.place.member].dropped.contains(&found.argument())
    }

    fn mark(&mut self, mark: Mark, arguments: &[&'static str], when: &Condition, scope: &Scope<'a, '_>) {
        if !matches!(mark, Mark::Implied | Mark::Terraform | Mark::Lost(_) | Mark::Upload) {
            return;
        }
        for found in arguments.iter().filter_map(|name| scope.find_argument(name)) {
            if !self.is_carried(found, scope) {
                continue;
            }
            // In doubt, a loss is reported and nothing is implied.
            let holds = Reading::new(self.cx, scope).holds(when).unwrap_or(mark != Mark::Implied);
            match mark {
                Mark::Terraform if holds => self.lose(found, LossReason::TerraformOnly, None),
                Mark::Lost(why) if holds => self.lose(found, LossReason::NoProperty, why),
                Mark::Upload if holds => self.upload(found, scope),
                Mark::Implied if holds => found.decide(),
                Mark::Lost(_) => found.decide(),
                _ => {}
            }
        }
    }

    /// Reports an argument that the template has no place for.
    pub(super) fn lose(&mut self, found: Found<'a, '_>, reason: LossReason, why: Option<&str>) {
        found.decide();
        let place = found.place(self.cx.arena);
        if found.field.origin != Origin::Written || !scope::is_set(found.field) {
            return;
        }
        let detail = why.unwrap_or(match reason {
            LossReason::TerraformOnly => {
                "It steers Terraform, or how Terraform makes up a name. A stack has no use for it."
            }
            _ => "CloudFormation has no property for it. Set it after the deployment, if it matters.",
        });
        let gap = Gap::new(reason, detail);
        if reason == LossReason::NoProperty && self.cx.holds_guard(place.member, found.field) {
            let gap =
                Gap::new(reason, format!("`{place}` guards access or data, and cannot be carried. {detail}"));
            self.fail(place, gap, Severity::Fatal(SkipReason::UnresolvedRequired));
        } else {
            self.draft.losses.push(Loss { place, gap });
        }
    }

    fn set(
        &mut self,
        path: &Path,
        formula: &Formula,
        is_default: bool,
        scope: &Scope<'a, '_>,
        cursor: Cursor<'_>,
    ) {
        let mut reading = Reading::new(self.cx, scope);
        let value = reading.formula(formula);
        let used = reading.used;
        if !used.iter().all(|found| self.is_carried(*found, scope)) {
            return;
        }
        let Some(value) = value else { return };
        // Naming a part of a block does not carry the rest of it.
        used.iter()
            .filter(|found| matches!(found.field.content, Content::Value(_)))
            .for_each(|found| found.decide());
        let culprit = used
            .iter()
            .find(|it| matches!(it.field.content, Content::Value(value) if !value.is_known()))
            .or(used.first());
        let place = culprit.map_or(scope.place, |found| found.place(self.cx.arena));
        if path.start == Start::DeletionPolicy {
            if let Some(declared) = cursor.resource.and_then(|at| self.draft.resources.get_mut(at)) {
                let policy = value.as_str().and_then(DeletionPolicy::parse);
                declared.deletion_policy =
                    if is_default { declared.deletion_policy.or(policy) } else { policy };
            }
            return;
        }
        let Some(route) = self.route(path, scope, cursor) else { return };
        if is_default {
            self.defaults.push(Fallback { route, value, place });
        } else {
            let is_written =
                used.is_empty() || used.iter().any(|found| found.field.origin == Origin::Written);
            let manner =
                Manner { is_written, keeps_blank: used.is_empty(), ..Manner::of(place, &formula.filters) };
            self.write(&route, value, manner);
        }
    }

    fn also(&mut self, also: &'static Also, line: &'static Line, scope: &Scope<'a, '_>, cursor: Cursor<'_>) {
        let (cx, id) = (self.cx, scope.place.member);
        let Some(each) = &also.each else {
            if self.holds(&line.when, scope) {
                let name = if scope.is_top() { cx.part(id, also.name).map(|(name, _)| name) } else { None };
                let name = name.unwrap_or_else(|| self.part_name(also, scope, &scope.place.to_string()));
                let resource = self.declare(name, also.resource, scope.place, also.name);
                self.run(&line.lines, scope, self.cursor_at(Some(resource), Some(&cursor)));
            }
            return;
        };
        let Some(found) = scope.find(each).filter(|found| self.is_carried(*found, scope)) else { return };
        let value = found.field.content;
        let mut keys = names::PartKeys::default();
        self.each_member(found, value, scope, &mut |drafter, inner, is_block| {
            if !drafter.holds(&line.when, inner) {
                return;
            }
            found.decide();
            let own = ["key", "item"]
                .into_iter()
                .filter(|_| also.by.is_empty() && !is_block)
                .find_map(|name| inner.find_argument(name).filter(|found| scope::is_set(found.field)));
            let parts = also
                .by
                .iter()
                .map(|name| inner.find(name).filter(|found| scope::is_on(found.field)))
                .chain([own]);
            let values = parts.map(|found| found.map(|it| scope::as_value(cx.arena, it.field.content)));
            let mut key = keys.next(cx, &values.collect::<Vec<_>>());
            if is_block && also.by.is_empty() {
                key = inner.place.to_string();
            }
            let resource =
                drafter.declare(drafter.part_name(also, inner, &key), also.resource, inner.place, also.name);
            let cursor = drafter.cursor_at(Some(resource), Some(&cursor));
            if is_block {
                drafter.block(&line.lines, inner, cursor)
            } else {
                drafter.run(&line.lines, inner, cursor)
            }
        });
    }

    fn part_name(&self, also: &Also, scope: &Scope<'a, '_>, key: &str) -> &'a str {
        self.cx.arena.format(format_args!(
            "{}{}{}",
            self.cx[scope.place.member].logical_id,
            also.name,
            names::hash(key)
        ))
    }

    fn wait(
        &mut self,
        from: &'a str,
        (type_name, theirs): (&'static str, &'static str),
        mine: &Operand,
        scope: &Scope<'a, '_>,
    ) {
        let (cx, id) = (self.cx, scope.place.member);
        let mut reading = Reading::new(cx, scope);
        let Some(value) = reading.operand(mine) else { return };
        if !reading.used.iter().all(|found| self.is_carried(*found, scope)) {
            return;
        }
        let place = reading.used.first().map_or(scope.place, |found| found.place(cx.arena));
        let keys: Vec<_> =
            value.as_items().unwrap_or(&[value]).iter().flat_map(|it| links::keys_of(cx, *it)).collect();
        let mut awaited = cx.links.matching(cx, type_name, theirs, &keys);
        awaited.retain(|other| *other != id);
        self.draft.effects.reads.extend(awaited.iter().map(|other| (id, *other)));
        let live = awaited.iter().copied().filter(|other| cx.is_live(*other));
        let may_drop = cx[id].parents.is_empty() || scope.is_top();
        let edges = live.map(|target| Edge {
            from,
            to: cx[cx.carrier(target)].logical_id,
            target,
            place,
            kind: EdgeKind::Await { may_drop },
        });
        let count = self.draft.effects.edges.len();
        self.draft.effects.edges.extend(edges);
        // AWS checks a notification against its permission, and a deployment needs a method.
        let cannot_do_without = !may_drop || type_name == "aws_api_gateway_method";
        let is_lost = |other: &&_| !cx.is_importing() && cx.placement(**other).is_given_up();
        if let Some(skipped) = awaited
            .iter()
            .find(is_lost)
            .filter(|_| cannot_do_without && self.draft.effects.edges.len() == count)
        {
            self.fail(place, cx.refers_to_skipped(*skipped), Severity::Shape);
        }
    }
}
