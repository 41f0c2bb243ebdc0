//! Decides how the configuration can stop declaring a released block without touching anything
//! else.
//!
//! Deleting a block from a module's files deletes it for every caller. So a module may be edited
//! only if its folder is inside the root module's, and no call of that folder keeps what would be
//! deleted.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::address::{Address, Call, Resource};
use crate::deployment::ConvertedInstances;
use crate::plan::{ModuleId, Plan};
use crate::source::normalise;
use crate::value::InstanceId;

pub(super) enum Edit<'a> {
    /// Delete this `resource` block or `module` call. A `removed` block then finds the instances.
    Delete(Address<'a>),
    /// Release the instances by `state rm`, and stop declaring them. If that takes an edit of files
    /// that others may use, `copies` are the calls that need a copy of their own.
    Undeclare { copies: Vec<Address<'a>> },
}

/// What stays in the state.
#[derive(Default)]
pub(super) struct Kept<'a> {
    /// The blocks, and the calls at every depth around them, with no keys.
    addresses: BTreeSet<Address<'a>>,
    /// The same by the folder that declares them, which other calls may share.
    in_folders: FxHashMap<(String, BlockName<'a>), BTreeSet<Address<'a>>>,
    /// The plan may not show every instance.
    is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum BlockName<'a> {
    Call(&'a str),
    Resource(Resource<'a>),
}

impl<'a> Kept<'a> {
    pub(super) fn new(plan: &Plan<'a>, imported: &ConvertedInstances) -> Self {
        let is_partial = plan.warnings.iter().any(|warning| warning.code.marks_partial_plan());
        let mut kept = Self { is_partial, ..Self::default() };
        kept.addresses.extend(
            plan.leaving.iter().filter_map(|text| Some(Address::parse(text)?.without_keys())),
        );
        for (id, _) in plan.managed().filter(|(id, _)| !imported.contains(*id)) {
            let address = plan.address(id).without_keys();
            for (depth, folder) in folders(plan, plan[id].module).into_iter().enumerate() {
                kept.addresses.insert(outer_block(&address, depth));
                if let Some(folder) = folder {
                    let keepers =
                        kept.in_folders.entry((folder, block_at(plan, id, depth))).or_default();
                    keepers.insert(outer_block(&address, depth));
                }
            }
        }
        kept
    }

    /// The edit for the released instances of one block, of which there is at least one.
    pub(super) fn edit(&self, plan: &Plan<'a>, instances: &[InstanceId]) -> Edit<'a> {
        let Some(&id) = instances.first() else { return Edit::Undeclare { copies: Vec::new() } };
        let address = plan.address(id).without_keys();
        // The innermost module that is reached through the root's own files alone.
        let own: Vec<_> = folders(plan, plan[id].module)
            .into_iter()
            .map_while(|folder| folder.filter(|it| is_inside(it)))
            .collect();
        let depth = own.len().saturating_sub(1);
        let deleted = outer_block(&address, depth);
        let keepers = own
            .last()
            .and_then(|folder| self.in_folders.get(&(folder.clone(), block_at(plan, id, depth))));
        let is_kept_by_another_call =
            keepers.into_iter().flatten().any(|keeper| *keeper != deleted);
        let is_moving =
            |id: &InstanceId| plan[*id].previous_address.is_some_and(|it| it != plan[*id].address);
        let is_free = !self.addresses.contains(&address)
            && !self.addresses.contains(&deleted)
            && !is_kept_by_another_call;
        if is_free && !self.is_partial && !instances.iter().any(is_moving) {
            return Edit::Delete(deleted);
        }
        let mut copies = Vec::new();
        if depth > 0 && is_kept_by_another_call {
            copies.push(outer_block(&address, depth - 1));
        }
        if deleted.resource.is_none() {
            copies.push(deleted);
        }
        Edit::Undeclare { copies }
    }
}

/// The folder of each module from the root down, as a path from the root's. `None` for one that is
/// fetched, and where the input is state, which does not say.
fn folders(plan: &Plan<'_>, module: ModuleId) -> Vec<Option<String>> {
    let mut inward: Vec<_> =
        std::iter::successors(Some(module), |module| plan[*module].parent).collect();
    inward.pop();
    let mut folders = vec![Some(String::new())];
    for module in inward.into_iter().rev() {
        let source =
            plan.call_config(module).map(|call| call.source).filter(|source| is_local(source));
        let caller = folders.last().and_then(Option::as_deref);
        let folder =
            caller.zip(source).map(|(caller, source)| normalise(&format!("./{caller}/{source}")));
        folders.push(folder);
    }
    folders
}

fn is_local(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|start| source.starts_with(start))
}

/// `.terraform` holds what `init` has fetched.
fn is_inside(folder: &str) -> bool {
    !matches!(folder.split('/').next(), Some(".." | ".terraform"))
}

/// The block that leads to an instance in the module at a depth: a call, or at last the resource.
fn block_at<'a>(plan: &Plan<'a>, id: InstanceId, depth: usize) -> BlockName<'a> {
    let path: &[Call<'a>] = &plan[plan[id].module].path;
    path.get(depth)
        .map_or(BlockName::Resource(plan[id].resource), |call| BlockName::Call(call.name))
}

/// The address of that block.
fn outer_block<'a>(address: &Address<'a>, depth: usize) -> Address<'a> {
    match address.module.get(..=depth) {
        Some(calls) => Address { module: calls.to_vec(), resource: None },
        None => address.clone(),
    }
}
