//! Decides what each resource waits for, beyond what it refers to.
//!
//! Drafts with no cycle go in. `terraform` restores the configuration's own order, and `aws` finds
//! what AWS needs besides. Each wait is kept unless it would close a cycle, the greatest needs
//! first. Those that matter and are not kept come out too, for settling to mend or report.

mod aws;
mod declared;
mod naming;
mod terraform;

use rustc_hash::FxHashSet;

pub(crate) use self::aws::AwsWait;
pub(crate) use self::declared::Declared;
use self::terraform::{Origin, TerraformOrder};
use crate::catalog::waits::Need;
use crate::deployment::{AwsWaits, NeededWait};
use crate::graph::Positions;
use crate::graph::waits::{add_acyclic, simplified};
use crate::map::draft::Draft;
use crate::map::model::{Model, Order};
use crate::report::Error;
use crate::value::InstanceId;

/// The order, and what it lacks.
pub(crate) struct Ordering<'a> {
    pub(crate) order: Order<'a>,
    pub(crate) dropped: Vec<Dropped>,
    /// For each resource, those that it refers to or waits for.
    pub(crate) needs: Vec<Positions>,
    /// The pairs in `needs` that are waits, and that no prediction of a name would end.
    pub(crate) firm: FxHashSet<(usize, usize)>,
}

/// A wait that would close a cycle.
#[derive(Clone, Copy)]
pub(crate) enum Dropped {
    Aws(AwsWait),
    /// `member` has a `depends_on` for it.
    Written {
        from: usize,
        to: usize,
        member: InstanceId,
    },
}

pub(crate) fn order<'a>(
    model: &Model<'a, '_>,
    drafts: &[Option<Box<Draft<'a>>>],
    declared: &Declared<'a, '_>,
) -> Result<Ordering<'a>, Error> {
    let TerraformOrder { references, waits, parts } = terraform::find(model, drafts, declared)?;
    let found = aws::find(declared, model.budget)?;
    let is_new =
        |from: usize, to: usize| from != to && references[from].binary_search(&to).is_err();
    let (mut useful, mut needed): (Vec<_>, Vec<_>) = found
        .waits
        .into_iter()
        .filter(|it| is_new(it.from, it.to))
        .partition(|it| it.need == Need::Should);
    needed.sort_by_key(|wait| (wait.from, wait.to, wait.need));
    needed.dedup_by_key(|wait| (wait.from, wait.to));
    needed.sort_by_key(|wait| wait.need);

    // A rule's own lines come first, then what AWS needs, and then the rest of Terraform's order.
    let (by_rule, by_terraform) =
        waits.split_at(waits.partition_point(|it| it.origin == Origin::Rule));
    let pairs: Vec<_> = (by_rule.iter().map(|it| (it.from, it.to)))
        .chain(needed.iter().map(|it| (it.from, it.to)))
        .chain(by_terraform.iter().map(|it| (it.from, it.to)))
        .collect();
    let mut needs = references.clone();
    let holds = add_acyclic(&mut needs, &pairs, model.budget)?;
    let (rule_holds, rest) = holds.split_at(by_rule.len());
    let (needed_holds, terraform_holds) = rest.split_at(needed.len());

    let (mut dropped, mut firm) = (Vec::new(), FxHashSet::default());
    let mut kept = Vec::with_capacity(waits.len());
    for (wait, holds) in waits.iter().zip(rule_holds.iter().chain(terraform_holds)) {
        let (from, to) = (wait.from, wait.to);
        match (holds, wait.origin) {
            (true, Origin::Rule | Origin::Written) => {
                firm.insert((from, to));
                kept.push((from, to));
            }
            (true, _) => kept.push((from, to)),
            (false, Origin::Written) => {
                dropped.push(Dropped::Written { from, to, member: wait.member })
            }
            (false, _) => {}
        }
    }
    let name = |position: usize| declared.resources[position].logical_id;
    let address = |position: usize| model.plan[declared.instance(position)].address;
    let mut aws = AwsWaits::default();
    for (&wait, holds) in needed.iter().zip(needed_holds) {
        let AwsWait { from, to, title, .. } = wait;
        if *holds {
            firm.insert((from, to));
            let addresses = (address(from), address(to));
            aws.needed.push(NeededWait { from: name(from), to: name(to), addresses, title });
        } else {
            dropped.push(Dropped::Aws(wait));
        }
    }
    useful.sort_by_key(|wait| (wait.from, wait.to));
    let useful = parts.into_iter().chain(useful.iter().map(|wait| (wait.from, wait.to)));
    aws.useful = useful.map(|(from, to)| (name(from), name(to))).collect();
    aws.one_at_a_time =
        found.one_at_a_time.into_iter().map(|set| set.into_iter().map(name).collect()).collect();
    let depends_on = depends_on(model, declared, references, &kept);
    Ok(Ordering { order: Order { depends_on, aws }, dropped, needs, firm })
}

/// For each resource, the logical IDs of the waits that nothing else implies.
fn depends_on<'a>(
    model: &Model<'a, '_>,
    declared: &Declared<'a, '_>,
    mut needs: Vec<Positions>,
    kept: &[(usize, usize)],
) -> Vec<Vec<&'a str>> {
    let mut waits = vec![Positions::new(); needs.len()];
    for &(from, to) in kept {
        waits[from].push(to);
        needs[from].push(to);
    }
    let condition = |position: usize| model[declared.instance(position)].condition;
    let names = |(from, waits): (usize, &Positions)| {
        // One that may be switched off cannot stand for what it waits for.
        let is_there = |to: &usize| condition(*to).is_none() || condition(*to) == condition(from);
        let left = simplified(waits, needs[from].iter().copied().filter(is_there), &needs);
        left.iter().map(|to| declared.resources[*to].logical_id).collect()
    };
    waits.iter().enumerate().map(names).collect()
}
