//! Terraform lets two resources write to one object in AWS, where a stack fails on the second.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::map::gap::Skip;
use crate::map::settle::Settling;
use crate::report::SkipReason;

impl Settling<'_, '_, '_> {
    /// Skips each resource that has the identifier of an earlier one. Returns whether there was any.
    pub(super) fn refuse_twins(&mut self) -> bool {
        if self.cx.is_importing() {
            return self.keep_twins();
        }
        let (mut first, mut twins) =
            (FxHashMap::with_capacity_and_hasher(self.drafts.len(), FxBuildHasher), Vec::new());
        for declared in self.drafts.iter().flatten().flat_map(|draft| &draft.resources) {
            let property =
                |key: &&str| declared.properties.iter().find(|(name, _)| name == key).map(|(_, node)| *node);
            let identifier: Option<SmallVec<[_; 1]>> =
                declared.resource.primary_identifier.iter().map(property).collect();
            let id = declared.place.member;
            if let Some(identifier) =
                identifier.filter(|it| !it.is_empty() && self.cx[id].condition.is_none())
            {
                let earlier = *first.entry((declared.resource.name, identifier)).or_insert(id);
                twins.extend((earlier != id).then_some((id, earlier)));
            }
        }
        for &(id, earlier) in &twins {
            let detail = format!(
                "It is the same object in AWS as {}, and a stack cannot make one twice. Rename or merge the two.",
                self.cx.plan[earlier].address
            );
            self.skip(id, Skip { reason: SkipReason::Refused, detail, cause: None });
        }
        !twins.is_empty()
    }

    /// Under import the real identifiers are known.
    fn keep_twins(&mut self) -> bool {
        let twins = crate::map::import::twins(&self.drafts);
        for &(id, earlier) in &twins {
            let detail = format!(
                "It has an identifier that {} has too, and a stack holds each object once. Keep it in Terraform.",
                self.cx.plan[earlier].address
            );
            self.skip(id, Skip { reason: SkipReason::NotImportable, detail, cause: None });
        }
        !twins.is_empty()
    }
}
