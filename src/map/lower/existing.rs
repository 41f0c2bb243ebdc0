//! Under `mode=import` everything exists already, so a real value stands in wherever no intrinsic can.

use crate::map::gap::Gap;
use crate::map::import::live_value;
use crate::map::lower::{Lowering, Reduced};
use crate::value::{Attribute, Kind};

impl<'a> Lowering<'a, '_> {
    pub(super) fn existing(&mut self, attribute: &Attribute<'a>, kind: Kind) -> Result<Reduced<'a>, Gap> {
        let (cx, target) = (self.cx, attribute.instance);
        let name = attribute.path.split(['.', '[']).next().unwrap_or_default();
        let is_public = !cx.plan[target].values.member(name).summary().has_secret;
        let live = live_value(cx, target, attribute.path).or(attribute.planned.filter(|_| is_public));
        let Some(live) = live.filter(|it| !it.summary().has_unknown) else {
            return self.attribute(attribute, kind);
        };
        let stays_with_terraform = cx[target].skip.is_some() && !cx.placement(target).is_external();
        let would_be_a_cycle = cx.is_live(target) && cx[cx.carrier(target)].logical_id == self.holder
            || cx.predicted.contains(&(self.place.member, self.place.argument, target));
        if !stays_with_terraform && !would_be_a_cycle {
            let (edges, parameters) = (self.effects.edges.len(), self.effects.parameters.len());
            // What exists need not be made first, so any reference may give way to break a cycle.
            let was_loose = std::mem::replace(&mut self.is_loose, true);
            let reduced = self.attribute(attribute, kind);
            self.is_loose = was_loose;
            if reduced.is_ok() {
                return reduced;
            }
            self.effects.edges.truncate(edges);
            self.effects.parameters.truncate(parameters);
        }
        self.effects.reads.push((self.place.member, target));
        self.reduce(live)
    }
}
