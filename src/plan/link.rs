//! Puts the instances in order, and joins the modules with their configuration.

use crate::plan::{ModuleId, Plan};

/// Sorts the instances, so that the order of the input changes nothing, and builds the indexes.
pub(super) fn link(plan: &mut Plan<'_>) {
    let mut order: Vec<_> = (0..plan.modules.len()).map(ModuleId).collect();
    order.sort_by(|a, b| plan[*a].path.cmp(&plan[*b].path));
    let mut rank = vec![0; order.len()];
    for (position, &id) in order.iter().enumerate() {
        rank[id.0] = position;
        // A parent sorts before its children, so its configuration is already found.
        plan.modules[id.0].config = match plan[id].parent {
            None if plan.configs.is_empty() => None,
            None => Some(0),
            Some(_) => plan.call_config(id).map(|call| call.module),
        };
        if let (Some(parent), Some(name)) =
            (plan[id].parent, plan[id].path.last().map(|call| call.name))
        {
            plan.modules[parent.0].calls.entry(name).or_default().push(id);
        }
    }
    // The sort is stable, so a deferred read comes before, and outlives, its stale copy in the
    // state.
    plan.instances.sort_by(|a, b| {
        (rank[a.module.0], a.resource, &a.key).cmp(&(rank[b.module.0], b.resource, &b.key))
    });
    plan.instances
        .dedup_by(|a, b| (a.module, a.resource, &a.key) == (b.module, b.resource, &b.key));
    for (position, instance) in plan.instances.iter_mut().enumerate() {
        let module = &mut plan.modules[instance.module.0];
        let config = module.config.and_then(|config| plan.configs.get(config));
        instance.config = config.and_then(|it| it.resources.get(&instance.resource)).cloned();
        module.blocks.entry(instance.resource).or_insert(position..position).end = position + 1;
    }
}
