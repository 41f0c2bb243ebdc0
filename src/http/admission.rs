//! Decides which requests get memory and a core, so that a crowd is refused rather than slowed.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::settings::LoadFlags;
use super::{Problem, ProblemCause};

pub(super) struct Admission {
    /// One for each request that is arriving, waiting or running.
    places: Arc<Semaphore>,
    place_count: u32,
    workers: Arc<Semaphore>,
    worker_count: usize,
    bytes: AtomicUsize,
    max_bytes: usize,
    closed: AtomicBool,
}

/// A share of the bytes in flight, given back when dropped.
pub(super) struct Room {
    admission: Arc<Admission>,
    bytes: usize,
}

pub(super) struct Occupancy {
    pub(super) running: usize,
    pub(super) queued: usize,
    pub(super) bytes: usize,
}

impl Admission {
    pub(super) fn new(load: &LoadFlags) -> Arc<Self> {
        let workers = load.workers.or_else(|| std::thread::available_parallelism().ok());
        let workers = u16::try_from(workers.map_or(1, NonZeroUsize::get)).unwrap_or(u16::MAX);
        let place_count = u32::from(workers) + u32::from(load.max_queue);
        Arc::new(Self {
            places: Arc::new(Semaphore::new(place_count as usize)),
            place_count,
            workers: Arc::new(Semaphore::new(workers.into())),
            worker_count: workers.into(),
            bytes: AtomicUsize::new(0),
            max_bytes: load.max_bytes_in_flight,
            closed: AtomicBool::new(false),
        })
    }

    /// Gives a request a place and an empty room, or refuses it at once.
    pub(super) fn admit(self: &Arc<Self>) -> Result<(OwnedSemaphorePermit, Room), Problem> {
        if self.closed.load(Ordering::Relaxed) {
            return Err(Problem::shutting_down());
        }
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| overloaded("The queue is full", "max-queue"))?;
        Ok((place, Room { admission: Arc::clone(self), bytes: 0 }))
    }

    /// Waits in turn for a core.
    pub(super) async fn worker(&self, patience: Duration) -> Result<OwnedSemaphorePermit, Problem> {
        let worker =
            tokio::time::timeout(patience, Arc::clone(&self.workers).acquire_owned()).await;
        worker
            .ok()
            .and_then(Result::ok)
            .ok_or_else(|| overloaded("No worker came free", "queue-timeout"))
    }

    /// Admits no more, and waits for those that were admitted.
    pub(super) async fn drain(&self) {
        self.closed.store(true, Ordering::Relaxed);
        drop(self.places.acquire_many(self.place_count).await);
    }

    pub(super) fn usage(&self) -> Occupancy {
        let running = self.worker_count - self.workers.available_permits();
        let admitted = self.place_count as usize - self.places.available_permits();
        Occupancy {
            running,
            queued: admitted.saturating_sub(running),
            bytes: self.bytes.load(Ordering::Relaxed),
        }
    }
}

impl Room {
    /// Takes more bytes if they are free. A request that is alone always gets them, or it never
    /// could.
    pub(super) fn grow(&mut self, more: usize) -> Result<(), Problem> {
        let Admission { bytes, max_bytes, .. } = &*self.admission;
        let grown = |held: usize| {
            held.checked_add(more).filter(|sum| sum <= max_bytes || held == self.bytes)
        };
        bytes
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, grown)
            .map_err(|_| overloaded("Too many bytes are in flight", "max-bytes-in-flight"))?;
        self.bytes += more;
        Ok(())
    }

    /// Holds an answer in place of its request. The work is done by then, so it is never refused.
    pub(super) fn hold(mut self, answer: Vec<u8>) -> Held {
        self.admission.bytes.fetch_add(answer.len(), Ordering::Relaxed);
        self.admission.bytes.fetch_sub(self.bytes, Ordering::Relaxed);
        self.bytes = answer.len();
        Held { answer, _room: self }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.admission.bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

/// An answer that counts as in flight until its client has taken it.
pub(super) struct Held {
    answer: Vec<u8>,
    _room: Room,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.answer
    }
}

fn overloaded(what: &str, setting: &str) -> Problem {
    let detail =
        format!("{what}. Try again shortly. An operator can add replicas, or raise --{setting}.");
    Problem::new(ProblemCause::Overloaded, detail)
}
