//! Drafts one resource, with all that folds into it, by running their rules.
//!
//! A draft changes nothing outside itself. It lists what it could not carry, and settling decides
//! what that costs.

mod assets;
mod carry;
mod choice;
mod lines;
mod put;
mod route;
mod scalar;
mod tree;
mod validate;

use bumpalo::Bump;
use smallvec::SmallVec;

use self::tree::{Route, SlotId, Tree};
use crate::catalog::rule::{Head, Line};
use crate::map::gap::{Gap, Loss, Place};
use crate::map::lower::Effects;
use crate::map::scope::Scope;
use crate::map::view::View;
use crate::report::{Asset, SkipReason, Warning};
use crate::resolve::Content;
use crate::schema::cloudformation::ResourceType;
use crate::template::{DeletionPolicy, Node};
use crate::value::{InstanceId, Value};

#[derive(Default)]
pub(crate) struct Draft<'a> {
    /// The main resource first, if there is one.
    pub(crate) resources: SmallVec<[Declared<'a>; 1]>,
    pub(crate) effects: Effects<'a>,
    pub(crate) failures: Vec<Failure<'a>>,
    /// Arguments that have no property, or are Terraform's own.
    pub(crate) losses: Vec<Loss<'a>>,
    /// Pairs of a fold and a resource, other than the main one, that it wrote into.
    pub(crate) written_parts: Vec<(InstanceId, &'a str)>,
    /// Pairs of a member and a type that it must not wait for.
    pub(crate) ignored: Vec<(InstanceId, &'static str)>,
    pub(crate) assets: Vec<Asset>,
    pub(crate) warnings: Vec<Warning>,
}

/// A resource of the template.
pub(crate) struct Declared<'a> {
    pub(crate) logical_id: &'a str,
    pub(crate) resource: &'static ResourceType,
    /// The instance whose rule made it, and the argument that it is for.
    pub(crate) place: Place<'a>,
    /// The name in its `also` line. Empty for a main resource.
    pub(crate) part: &'static str,
    pub(crate) properties: &'a [(&'a str, Node<'a>)],
    pub(crate) deletion_policy: Option<DeletionPolicy>,
    /// Whatever refers to the instance also waits for this.
    pub(crate) is_awaited: bool,
    /// The names of the sibling parts that it is made after.
    pub(crate) after: Vec<&'static str>,
    /// What the rule's `import` lines give, and once settled the whole identifier as text.
    pub(crate) identifier: Vec<(&'static str, Value<'a>)>,
    root: SlotId,
}

/// A value that could not be carried.
pub(crate) struct Failure<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) gap: Gap,
    pub(crate) severity: Severity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Severity {
    /// An override or a parameter could stand in for it.
    Value { is_list: bool },
    /// What holds it is not valid, whatever stands in.
    Shape,
    /// The instance is skipped.
    Fatal(SkipReason),
}

struct Drafter<'a, 'd> {
    cx: &'d View<'a, 'd>,
    scratch: &'d Bump,
    tree: Tree<'a, 'd>,
    draft: Draft<'a>,
    defaults: SmallVec<[Fallback<'a>; 2]>,
    /// The argument of the parent that a folded upload replaces with the asset bucket.
    uploaded_to: Option<&'static str>,
}

/// Where the lines write: an object of one of the draft's resources, or nowhere.
#[derive(Clone, Copy)]
struct Cursor<'c> {
    resource: Option<usize>,
    slot: Option<SlotId>,
    outer: Option<&'c Cursor<'c>>,
}

/// A `default` line, waiting for all else to be written.
struct Fallback<'a> {
    route: Route<'a>,
    value: Value<'a>,
    place: Place<'a>,
}

pub(crate) fn draft<'a>(cx: &View<'a, '_>, scratch: &Bump, id: InstanceId) -> Draft<'a> {
    let mut drafter = Drafter {
        cx,
        scratch,
        tree: Tree::new(scratch),
        draft: Draft::default(),
        defaults: SmallVec::new(),
        uploaded_to: None,
    };
    let main =
        cx[id].declares().map(|resource| drafter.declare(cx[id].logical_id, resource, Place::of(id), ""));
    let cursor = drafter.cursor_at(main, None);
    let folds = || cx[id].folds.iter().copied().filter(|fold| cx.is_live(*fold));
    drafter.uploaded_to = folds().find_map(|fold| assets::upload_bucket(cx, fold));
    std::iter::once(id).chain(folds()).for_each(|member| drafter.member(member, cursor));
    drafter.finish(id)
}

impl<'a> Drafter<'a, '_> {
    fn member(&mut self, id: InstanceId, cursor: Cursor<'_>) {
        let Some((_, rule)) = self.cx[id].rule else { return };
        let scope = Scope::of(self.cx, id);
        if let Head::Fold { on, .. } = &rule.head {
            on.iter()
                .filter_map(|pair| scope.find_argument(pair.mine))
                .for_each(crate::map::scope::Found::decide);
        }
        let first = if self.cx[id].parents.is_empty() { 0 } else { self.draft.resources.len() };
        self.block(&rule.lines, &scope, cursor);
        let skips_destroy = scope
            .block
            .get("skip_destroy")
            .is_some_and(|it| matches!(it.content, Content::Value(Value::Bool(true))));
        if self.cx[id].prevent_destroy || skips_destroy {
            // What Terraform would refuse to destroy goes with its parent, so the parent is kept.
            let first = if self.cx[id].prevent_destroy { 0 } else { first };
            self.draft
                .resources
                .iter_mut()
                .skip(first)
                .for_each(|resource| resource.deletion_policy = Some(DeletionPolicy::Retain));
        }
    }

    /// Runs a block's lines, and then the conventions for what they leave undecided.
    fn block(&mut self, lines: &'static [Line], scope: &Scope<'a, '_>, cursor: Cursor<'_>) {
        self.run(lines, scope, cursor);
        self.remainder(lines, scope, cursor);
    }

    fn declare(
        &mut self,
        logical_id: &'a str,
        resource: &'static ResourceType,
        place: Place<'a>,
        part: &'static str,
    ) -> usize {
        let missing = || self.cx.region.and_then(|region| missing_in(region, resource));
        let gap = self.cx.missing_types.borrow_mut().entry(resource.name).or_insert_with(missing).clone();
        if let Some(gap) = gap {
            self.fail(place, gap, Severity::Fatal(SkipReason::Refused));
        }
        let root = self.tree.root(resource, logical_id, place);
        let (properties, after, identifier) = (&[][..], Vec::new(), Vec::new());
        let declared = Declared {
            logical_id,
            resource,
            place,
            part,
            properties,
            deletion_policy: None,
            is_awaited: false,
            after,
            identifier,
            root,
        };

        self.draft.resources.push(declared);
        self.draft.resources.len() - 1
    }

    fn cursor_at<'c>(&self, resource: Option<usize>, outer: Option<&'c Cursor<'c>>) -> Cursor<'c> {
        Cursor {
            resource,
            slot: resource.and_then(|at| self.draft.resources.get(at)).map(|it| it.root),
            outer,
        }
    }

    fn fail(&mut self, place: Place<'a>, gap: Gap, severity: Severity) {
        self.draft.failures.push(Failure { place, gap, severity });
    }

    fn finish(mut self, id: InstanceId) -> Draft<'a> {
        for Fallback { route, value, place } in std::mem::take(&mut self.defaults) {
            if let Some(slot) = self.follow(&route, place).filter(|slot| self.tree.is_empty(*slot)) {
                self.put(slot, value, put::Manner::constant(place));
            }
        }
        if self.draft.failures.is_empty() {
            for position in 0..self.draft.resources.len() {
                self.validate(position);
            }
        }
        if self.draft.resources.is_empty() && self.draft.failures.is_empty() {
            let gap = Gap::inexpressible("As it is configured, it gives CloudFormation nothing to make.");
            self.fail(Place::of(id), gap, Severity::Fatal(SkipReason::Refused));
        }

        self.draft.losses.shrink_to_fit();
        self.draft
    }
}

/// A type that the stack's region does not have fails the whole stack.
fn missing_in(region: &str, resource: &ResourceType) -> Option<Gap> {
    resource.regions().find(|it| *it == (region, false))?;
    let others: Vec<_> = resource.regions().filter(|(_, exists)| *exists).map(|(name, _)| name).collect();
    let elsewhere =
        if (1..=3).contains(&others.len()) { others.join(" or ") } else { "a region that has it".to_owned() };
    Some(Gap::inexpressible(format!(
        "CloudFormation's schemas for {region} have no {}. Plan it in {elsewhere}, or keep it in Terraform.",
        resource.name
    )))
}
