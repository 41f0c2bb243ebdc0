//! The bounds on one conversion.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::report::{Error, ErrorCode};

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
        }
    }
}

/// Stops a conversion from another thread. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that has not been cancelled.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the conversion return [`ErrorCode::Cancelled`] at its next check.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.0.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorCode::Cancelled, "The conversion was cancelled."));
        }
        Ok(())
    }
}
