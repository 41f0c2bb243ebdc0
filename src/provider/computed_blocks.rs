//! Which nested blocks the AWS provider fills in where none is written.
//!
//! Its schema flags computed attributes but not computed blocks. `tools/digest/computed_blocks.py`
//! asks the provider itself, and writes one `type outer.inner` line for each. Where the provider
//! would not plan a type, all the blocks in question are listed.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The provider was not asked about blocks that lie deeper.
const DEPTH: usize = 5;

/// The dotted paths of each type.
static COMPUTED: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut by_type = FxHashMap::<_, Vec<_>>::default();
    for (type_name, path) in
        include_str!("computed_blocks.txt").lines().filter_map(|line| line.split_once(' '))
    {
        by_type.entry(type_name).or_default().push(path);
    }
    by_type
});

/// Whether the block at `path`, from the outside in, can be unknown in a plan without being
/// written.
pub(crate) fn may_compute(type_name: &str, path: &[&str]) -> bool {
    let is_path = |dotted: &&str| match path {
        [name] => dotted == name,
        _ => dotted.split('.').eq(path.iter().copied()),
    };
    path.len() > DEPTH || COMPUTED.get(type_name).is_some_and(|paths| paths.iter().any(is_path))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::provider::{self, Type};

    #[test]
    fn every_line_names_a_block_of_the_schema() {
        for line in include_str!("computed_blocks.txt").lines() {
            let (type_name, path) = line.split_once(' ').unwrap();
            let mut body = provider::resource(type_name).unwrap();
            for name in path.split('.') {
                let Type::Nested(nested) = &body.get(name).unwrap().ty else { panic!("{line}") };
                assert!(nested.is_block, "{line}");
                body = nested.body();
            }
        }
        assert!(may_compute("aws_s3_bucket", &["versioning"]));
        assert!(!may_compute("aws_lambda_function", &["environment"]));
    }
}
