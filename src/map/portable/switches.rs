//! Resources, and parts of them, that a variable switches on and off.

use std::collections::BTreeMap;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::link::Stack;
use crate::map::draft;
use crate::map::draft::Draft;
use crate::map::gap::{Place, Skip, Step};
use crate::map::lower::{Effects, Lowering};
use crate::map::model::Model;
use crate::map::portable::{choice, distribute};
use crate::map::settle::Drafts;
use crate::report::SkipReason;
use crate::template::{Branches, Leaf, Node, Reference, Scalar, Template};
use crate::value::{Arena, InstanceId, Kind, Term, Value};

/// A parent is drafted once more for each condition among its folds.
const MOST_CONDITIONS: usize = 16;

/// The name of the condition of each instance that has one.
pub(super) type Switches<'a> = FxHashMap<InstanceId, &'a str>;

/// Names the conditions, and puts what a switched fold gives its parent under `Fn::If`.
pub(super) fn apply<'a>(cx: &mut Model<'a, '_>, drafts: &mut Drafts<'a>) -> Switches<'a> {
    let mut switches = Switches::default();
    for (group, draft) in
        drafts.iter_mut().enumerate().filter_map(|(id, it)| Some((InstanceId(id), it.as_deref_mut()?)))
    {
        let mut by_condition = BTreeMap::<_, Vec<_>>::new();
        for &id in std::iter::once(&group).chain(&cx[group].folds).filter(|id| cx.is_live(**id)) {
            let own = conjuncts(cx[id].condition);
            for needed in conjuncts(cx[group].condition).into_iter().filter(|it| !own.contains(it)) {
                cx.pin_all(needed, "it switches off a resource that another is folded into", Some((id, "")));
            }
            let is_switched = cx[id].condition != cx[group].condition;
            let has_resource = draft.resources.iter().any(|it| it.place.member == id);
            let Some(condition) = cx[id].condition.filter(|_| is_switched || has_resource) else { continue };
            let place = Place::of(id).then(cx.arena, Step::Field("count"));
            let Ok(name) = Lowering::new(cx, &mut draft.effects, place, "").condition(condition) else {
                cx.pin_all(condition, "no condition can test what switches a resource", Some((id, "")));
                continue;
            };
            switches.insert(id, name);
            if is_switched {
                by_condition.entry(name).or_default().push(id);
            }
        }
        let whole: Vec<_> = draft.resources.iter().map(|it| it.properties).collect();
        for (position, (name, folds)) in by_condition.into_iter().enumerate() {
            if position >= MOST_CONDITIONS || guard_folds(cx, group, draft, &whole, name, &folds).is_none() {
                let own = folds
                    .iter()
                    .flat_map(|fold| conjuncts(cx[*fold].condition).into_iter().map(move |it| (*fold, it)));
                for (fold, test) in own.filter(|(_, it)| !conjuncts(cx[group].condition).contains(it)) {
                    cx.pin_all(
                        test,
                        "it switches a part of a resource that cannot be told from the rest",
                        Some((fold, "")),
                    );
                }
            }
        }
    }
    switches
}

/// Drafts the parent without some folds, and makes a choice of each difference.
fn guard_folds<'a>(
    cx: &mut Model<'a, '_>,
    group: InstanceId,
    draft: &mut Draft<'a>,
    whole: &[&'a [(&'a str, Node<'a>)]],
    condition: &'a str,
    folds: &[InstanceId],
) -> Option<()> {
    let set_skip = |cx: &mut Model<'a, '_>, skip: Option<Skip>| {
        folds.iter().for_each(|fold| cx[*fold].skip.clone_from(&skip))
    };
    set_skip(cx, Some(Skip { reason: SkipReason::NotTargeted, detail: String::new(), cause: None }));
    let without = draft::draft(cx, &Bump::new(), group);
    set_skip(cx, None);
    let others = draft.resources.iter_mut().zip(whole).filter(|(it, _)| !folds.contains(&it.place.member));
    let mut kept = without.resources.iter();
    for (resource, with) in others {
        let without = kept.next().filter(|it| {
            it.logical_id == resource.logical_id && it.deletion_policy == resource.deletion_policy
        })?;
        let [now, with, without] =
            [resource.properties, *with, without.properties].map(|it| Some(Node::Object(it)));
        let Node::Object(guarded) = guard(cx.arena, condition, now, with, without)? else { return None };
        resource.properties = guarded;
    }
    (without.failures.is_empty() && kept.next().is_none()).then_some(())
}

/// `now` is `with`, but for the choices that other conditions have put in. `None` if two meet.
fn guard<'a>(
    arena: &'a Arena,
    name: &'a str,
    now: Option<Node<'a>>,
    with: Option<Node<'a>>,
    without: Option<Node<'a>>,
) -> Option<Node<'a>> {
    let choice = |then: Option<Node<'a>>, otherwise: Option<Node<'a>>| {
        Node::If(arena.alloc((name, then.unwrap_or(Node::NO_VALUE), otherwise.unwrap_or(Node::NO_VALUE))))
    };
    match (now, with, without) {
        _ if with == without => now,
        (Some(Node::Object(now)), Some(Node::Object(with)), Some(Node::Object(without))) => {
            let get = |members: &[(&str, Node<'a>)], key| {
                members.iter().find(|(it, _)| *it == key).map(|(_, node)| *node)
            };
            let keys: std::collections::BTreeSet<_> =
                now.iter().chain(without).map(|(key, _)| *key).collect();
            let members = keys.into_iter().map(|key| {
                Some((key, guard(arena, name, get(now, key), get(with, key), get(without, key))?))
            });
            Some(Node::Object(arena.slice(&members.collect::<Option<Vec<_>>>()?)))
        }
        (Some(Node::List(now)), Some(Node::List(with)), Some(Node::List(without)))
            if without.iter().all(|it| with.contains(it)) =>
        {
            let items = now
                .iter()
                .zip(with)
                .map(|(now, item)| if without.contains(item) { *now } else { choice(Some(*now), None) });
            Some(Node::List(arena.slice(&items.collect::<Vec<_>>())))
        }
        _ => (now == with || without.is_none()).then(|| choice(now, without)),
    }
}

/// Gives each resource its condition, and checks that whatever needs one is switched with it.
pub(super) fn mark<'a>(cx: &Model<'a, '_>, switches: &Switches<'a>, stack: &mut Stack<'a>) {
    let mut conditional = FxHashMap::default();
    for (resource, owner) in stack.template.resources.iter_mut().zip(&stack.owners) {
        resource.condition = switches.get(owner).copied();
        conditional.extend(resource.condition.map(|name| (resource.logical_id, (name, *owner))));
    }
    let unmet = |target: &str, own: Option<&'a str>, path: &Branches<'a>| {
        let facts = facts(cx, own.map(|name| (name, true)).iter().chain(path));
        let needs =
            conditional.get(target).map(|(_, owner)| conjuncts(cx[*owner].condition)).unwrap_or_default();
        needs.into_iter().filter(|test| !facts.contains(test)).collect::<Vec<_>>()
    };
    let check = |node: Node<'a>, own: Option<&'a str>, at: Option<(InstanceId, &str)>| {
        node.each_leaf(|leaf, path| {
            let Leaf::Mention(mention) = leaf else { return };
            let Some(target) = mention.read_name() else { return };
            for test in unmet(target, own, path) {
                cx.pin_all(
                    test,
                    "it switches off a resource that is read regardless",
                    at.or(conditional.get(target).map(|it| (it.1, ""))),
                );
            }
        });
    };
    for (resource, owner) in
        stack.template.resources.iter().zip(&stack.owners).filter(|_| !conditional.is_empty())
    {
        check(Node::Object(resource.properties), resource.condition, Some((*owner, "")));
    }
    for output in stack.template.outputs.values() {
        check(Node::Scalar(output.value), output.condition, None);
    }
}

/// `DependsOn` cannot name a resource that may not exist. A reference under `Fn::If` orders just as well.
pub(crate) fn wait_if_switched_on<'a>(cx: &Model<'a, '_>, template: &mut Template<'a>) {
    let switched: FxHashMap<_, _> =
        template.resources.iter().filter_map(|it| Some((it.logical_id, it.condition?))).collect();
    for resource in template.resources.iter_mut().filter(|_| !switched.is_empty()) {
        let own = facts(cx, resource.condition.map(|name| (name, true)).iter());
        let mut waits = Vec::new();
        resource.depends_on.retain(|&name| {
            let may_be_off = |condition: &&&'a str| {
                facts(cx, [(**condition, true)].iter()).iter().any(|it| !own.contains(it))
            };
            let Some(&condition) = switched.get(name).filter(may_be_off) else { return true };
            let reference = Scalar::Read(cx.arena.alloc(Reference { name, attribute: None }));
            waits.push((
                name,
                Node::Scalar(Scalar::If(cx.arena.alloc((condition, reference, Scalar::Text(""))))),
            ));
            false
        });
        if !waits.is_empty() {
            resource.metadata =
                Some(Node::Object(cx.arena.slice(&[("WaitsFor", Node::Object(cx.arena.slice(&waits)))])));
        }
    }
}

/// An output that is null unless a condition holds gets that condition. One that chooses between
/// collections chooses between their JSON texts.
pub(crate) fn switched_output<'a>(
    cx: &Model<'a, '_>,
    effects: &mut Effects<'a>,
    mut value: Value<'a>,
) -> (Option<&'a str>, Value<'a>) {
    let mut tests = Vec::new();
    while let Some([test, then, otherwise]) = choice(value).filter(|it| it.contains(&Value::NULL)) {
        tests.extend(conjuncts(Some(if then.is_null() { negated(cx.arena, test) } else { test })));
        value = if then.is_null() { otherwise } else { then };
    }
    let condition = match tests[..] {
        [] => None,
        [only] => Some(only),
        _ => Some(cx.arena.symbol(Term::And(cx.arena.slice(&tests)), Kind::Bool, None)),
    };
    if choice(value).is_some() {
        let is_collection = |it: Value<'a>| matches!(it, Value::List(_) | Value::Set(_) | Value::Object(_));
        value = distribute(cx.arena, value, &mut |it| {
            if is_collection(it) { cx.call("jsonencode", &[it]) } else { it }
        });
    }
    let name = condition.and_then(|test| {
        let name = Lowering::new(cx, effects, Place::OUTPUT, "").condition(test);
        name.inspect_err(|_| _ = cx.pin_all(test, "no condition can test what switches an output", None)).ok()
    });
    (name, value)
}

fn negated<'a>(arena: &'a Arena, test: Value<'a>) -> Value<'a> {
    crate::resolve::choose(arena, test, Value::Bool(false), Value::Bool(true), None)
}

/// What is known to hold, given the outcomes of some conditions.
fn facts<'a, 'p>(cx: &Model<'a, '_>, outcomes: impl Iterator<Item = &'p (&'a str, bool)>) -> Vec<Value<'a>>
where
    'a: 'p,
{
    let conditions = cx.portable.conditions.borrow();
    let negated = |test| negated(cx.arena, test);
    let facts = outcomes.filter_map(|(name, holds)| Some((conditions.get(name)?.0, *holds)));
    facts
        .flat_map(|(test, holds)| match test.as_term() {
            _ if holds => conjuncts(Some(test)),
            Some(Term::Or(tests)) => tests.iter().copied().map(negated).collect(),
            _ => vec![negated(test)],
        })
        .collect()
}

fn conjuncts(condition: Option<Value<'_>>) -> Vec<Value<'_>> {
    match condition.and_then(Value::as_term) {
        Some(Term::And(tests)) => tests.iter().flat_map(|test| conjuncts(Some(*test))).collect(),
        _ => condition.into_iter().collect(),
    }
}
