//! The bounds on one conversion.

/// Bounds on the work that one input can cause. Messages name each as its flag does:
/// `max-json-depth`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Nesting of JSON, and of any value.
    pub max_json_depth: usize,
    /// Nesting of HCL expressions and blocks.
    pub max_hcl_depth: usize,
    /// Entries in one archive.
    pub max_archive_entries: usize,
    /// Bytes read from one archive, after decompression.
    pub max_archive_bytes: usize,
    /// The size of one value when written out.
    pub max_value_bytes: usize,
    /// Expressions evaluated.
    pub max_eval_steps: usize,
    /// Expressions being evaluated at once, each waiting for the next.
    pub max_eval_depth: usize,
    /// Memory taken by the values that evaluation makes.
    pub max_eval_bytes: usize,
    /// Memory taken by the whole conversion, beyond its input. It is counted only in a program
    /// whose global allocator is a [`MeteredAllocator`](crate::MeteredAllocator).
    pub max_memory_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_json_depth: 512,
            max_hcl_depth: 128,
            max_archive_entries: 50_000,
            max_archive_bytes: 128 << 20,
            max_value_bytes: 16 << 20,
            max_eval_steps: 50_000_000,
            max_eval_depth: 2_000,
            max_eval_bytes: 256 << 20,
            max_memory_bytes: 448 << 20,
        }
    }
}
