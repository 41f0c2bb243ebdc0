//! What each resource names and how large it is, worked out once for its properties.
//!
//! Several passes ask, and a walk of a large template waits mostly for memory. Properties never
//! change in place, so a pass that changes them gives them a new address, and they are walked anew.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::template::{Mention, Node, Resource};

#[derive(Default)]
pub(crate) struct Surveys<'a> {
    by_properties: RefCell<FxHashMap<*const [(&'a str, Node<'a>)], Survey>>,
    mentions: RefCell<Vec<Mention<'a>>>,
}

#[derive(Clone)]
struct Survey {
    bytes: usize,
    /// Its part of `Surveys::mentions`.
    mentions: Range<usize>,
}

impl<'a> Surveys<'a> {
    /// As `Resource::mentions`.
    pub(super) fn mentions(&self, resource: &Resource<'a>, found: &mut Vec<Mention<'a>>) {
        resource.mentions_outside_properties(found);
        let range = self.survey(resource).mentions;
        found.extend(self.mentions.borrow().get(range).unwrap_or_default());
    }

    /// As `Resource::most_bytes`.
    pub(super) fn most_bytes(&self, resource: &Resource<'a>) -> usize {
        resource.most_bytes_outside_properties() + self.survey(resource).bytes
    }

    fn survey(&self, resource: &Resource<'a>) -> Survey {
        let walk = || {
            let mut mentions = self.mentions.borrow_mut();
            let start = mentions.len();
            Node::Object(resource.properties).mentions(&mut mentions);
            Survey { bytes: resource.most_bytes_of_properties(), mentions: start..mentions.len() }
        };
        self.by_properties.borrow_mut().entry(resource.properties).or_insert_with(walk).clone()
    }
}
