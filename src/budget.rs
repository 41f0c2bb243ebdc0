//! Says whether a conversion may go on: it is not cancelled, and it is within its memory.
//!
//! Memory is what the allocator has given this thread since the conversion began, so no stage keeps
//! accounts. A stage only asks often enough, and asks ahead before one large allocation. A stop is
//! final, and `convert` gives it in place of whatever the stages made of it.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bump_scope::Bump;

/// Stops a conversion from another thread. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// A handle that has not been cancelled.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the conversion return [`Cancelled`](crate::ErrorCode::Cancelled) at its next check.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Clones are one budget.
#[derive(Clone)]
pub(crate) struct Budget(Rc<Shared>);

struct Shared {
    cancel: Cancel,
    max_bytes: usize,
    bytes_at_start: isize,
    /// The latest arena. The room that it has set aside costs nothing until it is used.
    arena: RefCell<Weak<Bump>>,
    stop: Cell<Option<Stop>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    Cancelled,
    OutOfMemory { max_bytes: usize },
}

impl Budget {
    pub(crate) fn new(cancel: &Cancel, max_bytes: usize) -> Self {
        Self(Rc::new(Shared {
            cancel: cancel.clone(),
            max_bytes,
            bytes_at_start: alloc_metrics::thread_metrics().allocated_bytes,
            arena: RefCell::default(),
            stop: Cell::new(None),
        }))
    }

    #[cfg(test)]
    pub(crate) fn unlimited() -> Self {
        Self::new(&Cancel::new(), usize::MAX)
    }

    pub(crate) fn max_bytes(&self) -> usize {
        self.0.max_bytes
    }

    pub(crate) fn leave_out_spare_room(&self, arena: &Rc<Bump>) {
        self.0.arena.replace(Rc::downgrade(arena));
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Stop> {
        self.afford(0)
    }

    /// Checks that this many more bytes would fit.
    #[inline]
    pub(crate) fn afford(&self, bytes: usize) -> Result<(), Stop> {
        let Shared { cancel, max_bytes, bytes_at_start, stop, .. } = &*self.0;
        let held = alloc_metrics::thread_metrics().allocated_bytes.wrapping_sub(*bytes_at_start);
        let needed = usize::try_from(held).unwrap_or(0).saturating_add(bytes);
        if cancel.0.load(Ordering::Relaxed) {
            stop.set(Some(Stop::Cancelled));
        } else if needed > *max_bytes && needed.saturating_sub(self.spare_room()) > *max_bytes {
            stop.set(Some(Stop::OutOfMemory { max_bytes: *max_bytes }));
        }
        self.so_far()
    }

    /// Adds to a list that input can make as long as it likes.
    #[inline]
    pub(crate) fn push<T>(&self, list: &mut Vec<T>, item: T) -> Result<(), Stop> {
        // A full list is copied into one of twice its size, and that is often copied once more.
        let growth = if list.len() == list.capacity() { 3 * size_of_val(&list[..]) } else { 0 };
        self.afford(growth)?;
        list.push(item);
        Ok(())
    }

    /// The stop that an earlier check gave, if any did.
    #[inline]
    pub(crate) fn so_far(&self) -> Result<(), Stop> {
        self.0.stop.get().map_or(Ok(()), Err)
    }

    #[cold]
    fn spare_room(&self) -> usize {
        self.0.arena.borrow().upgrade().map_or(0, |arena| arena.stats().remaining())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[global_allocator]
    static ALLOCATOR: crate::MeteredAllocator<std::alloc::System> =
        crate::MeteredAllocator::new(std::alloc::System);

    const OUT: Result<(), Stop> = Err(Stop::OutOfMemory { max_bytes: 1 << 20 });

    #[test]
    fn only_what_is_held_since_the_start_counts_and_a_stop_is_final() {
        let _earlier = std::hint::black_box(vec![0_u8; 2 << 20]);
        let budget = Budget::new(&Cancel::new(), 1 << 20);
        drop(std::hint::black_box(vec![0_u8; 2 << 20]));
        assert_eq!(budget.check(), Ok(()));
        let held = std::hint::black_box(vec![0_u8; 2 << 20]);
        assert_eq!(budget.check(), OUT);
        drop(held);
        assert_eq!(budget.check(), OUT);
    }

    #[test]
    fn an_arena_counts_for_what_it_holds() {
        let budget = Budget::new(&Cancel::new(), 1 << 20);
        let arena = Rc::new(Bump::with_size(8 << 20));
        budget.leave_out_spare_room(&arena);
        assert_eq!(budget.check(), Ok(()));
        arena.alloc_slice_fill(2 << 20, 0_u8);
        assert_eq!(budget.check(), OUT);
    }

    #[test]
    fn a_list_is_stopped_before_it_outgrows_the_budget() {
        let (budget, mut list) = (Budget::new(&Cancel::new(), 1 << 20), Vec::new());
        assert_eq!((0..u64::MAX).try_for_each(|item| budget.push(&mut list, item)), OUT);
        assert_eq!(size_of_val(&list[..]), 1 << 18);
    }
}
