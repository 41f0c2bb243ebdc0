//! Refuses early a plan in which so many instances wait for so many that the waits would not fit.
//!
//! `depends_on` between two blocks of n instances is n² entries of `DependsOn`, since a resource
//! waits only for those that it names.

use crate::budget::Budget;
use crate::report::{Error, ErrorCode};

/// In the lists and graphs of all later stages together.
const BYTES_PER_WAIT: usize = 200;

/// `count` is of the waits so far, and `address` has just added its own.
pub(crate) fn check_wait_count(count: usize, address: &str, budget: &Budget) -> Result<(), Error> {
    let most = budget.max_bytes() / BYTES_PER_WAIT;
    if count <= most {
        return Ok(());
    }
    let detail = format!(
        "With `{address}`, the instances wait for one another more than {most} times, which is all \
         that the limit `max-memory-bytes` has room for. Under `depends_on`, each instance of a \
         block or module waits for every instance of the other. Depend on fewer, or raise the limit."
    );
    Err(Error::new(ErrorCode::MemoryExceeded, detail))
}
