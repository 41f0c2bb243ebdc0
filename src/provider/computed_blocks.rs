//! Which nested blocks the AWS provider fills in where none is written.
//!
//! Its schema flags computed attributes but not computed blocks. `tools/digest/computed_blocks.py`
//! asks the provider itself, and writes one `type outer.inner` line for each. Where the provider
//! would not plan a type, all the blocks in question are listed.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The provider was not asked about blocks that lie deeper.
const DEPTH: usize = 5;

static COMPUTED: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("computed_blocks.txt").lines().collect());

/// Whether the block at `path`, from the outside in, can be unknown in a plan without being
/// written.
pub(crate) fn may_compute(type_name: &str, path: &[&str]) -> bool {
    path.len() > DEPTH || COMPUTED.contains(format!("{type_name} {}", path.join(".")).as_str())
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
