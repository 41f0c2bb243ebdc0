//! Counts the bytes of the bodies that are held, and says who gives way when they run out.
//!
//! A request that finds no room waits a little. Meanwhile uploads that lag give theirs up, and
//! conversions that end free theirs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, sleep};

use super::Problem;

/// Long enough for uploads that lag to notice that they are in the way. See `body::LAG`.
const WAIT_FOR_ROOM: Duration = Duration::from_millis(2500);
const LOOK_FOR_ROOM: Duration = Duration::from_millis(20);

pub(super) struct InFlight {
    max_bytes: usize,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    held: usize,
    /// The requests that wait for more, and what they hold already.
    waiting: usize,
    held_by_waiting: usize,
}

/// An admitted request's part of the bytes, given back when dropped.
pub(super) struct Room {
    in_flight: Arc<InFlight>,
    bytes: usize,
    is_waiting: bool,
    /// Shutting down waits for it.
    _admitted: watch::Receiver<bool>,
}

impl InFlight {
    pub(super) fn new(max_bytes: usize) -> Arc<Self> {
        Arc::new(Self { max_bytes, counts: Mutex::default() })
    }

    pub(super) fn room(self: &Arc<Self>, admitted: watch::Receiver<bool>) -> Room {
        Room { in_flight: Arc::clone(self), bytes: 0, is_waiting: false, _admitted: admitted }
    }

    pub(super) fn bytes(&self) -> usize {
        self.counts().held
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Room {
    /// Takes more bytes, if they are free now or soon. After a refusal the room is to be dropped.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Problem> {
        let deadline = Instant::now() + WAIT_FOR_ROOM;
        while !self.try_grow(more)? {
            if Instant::now() >= deadline {
                return Err(too_many_bytes());
            }
            sleep(LOOK_FOR_ROOM).await;
        }
        Ok(())
    }

    /// Refuses this request if another is waiting for room.
    pub(super) fn give_way(&self) -> Result<(), Problem> {
        if self.in_flight.counts().waiting == 0 { Ok(()) } else { Err(too_many_bytes()) }
    }

    /// After `false` it counts as waiting.
    fn try_grow(&mut self, more: usize) -> Result<bool, Problem> {
        let mut counts = self.in_flight.counts();
        if std::mem::take(&mut self.is_waiting) {
            counts.stop_waiting(self.bytes);
        }
        // A request that is alone always gets them, or it never could.
        if counts.held.saturating_add(more) <= self.in_flight.max_bytes || counts.held == self.bytes
        {
            counts.held += more;
            self.bytes += more;
            return Ok(true);
        }
        // If all that hold bytes wait for more, one must go for the others to go on.
        if self.bytes > 0 && counts.held_by_waiting + self.bytes == counts.held {
            return Err(too_many_bytes());
        }
        counts.waiting += 1;
        counts.held_by_waiting += self.bytes;
        self.is_waiting = true;
        Ok(false)
    }
}

impl Counts {
    fn stop_waiting(&mut self, bytes: usize) {
        self.waiting -= 1;
        self.held_by_waiting -= bytes;
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        let mut counts = self.in_flight.counts();
        counts.held -= self.bytes;
        if self.is_waiting {
            counts.stop_waiting(self.bytes);
        }
    }
}

fn too_many_bytes() -> Problem {
    Problem::overloaded("Too many bytes are in flight", "max-bytes-in-flight")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_uploads_that_all_wait_for_room_only_the_last_is_refused() {
        let in_flight = InFlight::new(90);
        let [mut one, mut two, mut last] =
            [(); 3].map(|()| in_flight.room(watch::channel(false).1));
        for room in [&mut one, &mut two, &mut last] {
            assert!(room.try_grow(30).unwrap() && room.give_way().is_ok());
        }
        assert!(!one.try_grow(10).unwrap() && !two.try_grow(10).unwrap());
        assert!(last.give_way().is_err() && last.try_grow(10).is_err());
        assert!(!one.try_grow(10).unwrap());

        drop(last);
        assert!(one.try_grow(10).unwrap());
        drop(two);
        assert!(one.give_way().is_ok() && one.try_grow(1000).unwrap());
        assert_eq!(in_flight.bytes(), 1040);
    }
}
