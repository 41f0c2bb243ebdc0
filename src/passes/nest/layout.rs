//! Which nested stack each resource goes to.

pub(super) struct StackLayout<'a> {
    /// Of the nested stacks. None needs a later one.
    pub(super) names: Vec<&'a str>,
    /// For each resource, a position in `names`, or `None` for the root template.
    pub(super) stack_of: Vec<Option<usize>>,
}

impl<'a> StackLayout<'a> {
    /// With every resource in the root template.
    pub(super) fn new(resources: usize) -> Self {
        Self { names: Vec::new(), stack_of: vec![None; resources] }
    }

    pub(super) fn add_stack(&mut self, name: &'a str, resources: &[usize]) {
        self.names.push(name);
        self.add_to_last(resources);
    }

    pub(super) fn add_to_last(&mut self, resources: &[usize]) {
        let last = self.names.len().checked_sub(1);
        for &position in resources {
            self.stack_of[position] = last;
        }
    }
}
