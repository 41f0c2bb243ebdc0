//! Decides which requests get a core and memory, so that a crowd is refused rather than slowed.
//!
//! An upload holds only the bytes that have arrived. Once it is whole it takes a place in the
//! queue, then a worker, and then a share of the memory, which its answer keeps until it is taken.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::{Instant, sleep, timeout};

use super::settings::LoadFlags;
use super::{Problem, ProblemCause};

/// Long enough for uploads that lag to notice that they are in the way. See `body::LAG`.
const WAIT_FOR_ROOM: Duration = Duration::from_millis(2500);
const LOOK_FOR_ROOM: Duration = Duration::from_millis(20);
const KIB: usize = 1 << 10;

pub(super) struct Admission {
    /// Whether it admits no more. Each request that it has admitted holds a receiver.
    is_closed: watch::Sender<bool>,
    /// One for each whole request that is waiting or running.
    places: Arc<Semaphore>,
    place_count: usize,
    workers: Arc<Semaphore>,
    worker_count: usize,
    /// One permit for each KiB.
    memory: Arc<Semaphore>,
    memory_kib: u32,
    bytes: AtomicUsize,
    max_bytes: usize,
    /// Each request that waits for room holds a receiver.
    wanting_room: watch::Sender<()>,
}

/// An admitted request's part of the bytes in flight, given back when dropped.
pub(super) struct Room {
    admission: Arc<Admission>,
    bytes: usize,
    _admitted: watch::Receiver<bool>,
}

/// A conversion's part of the memory, given back when dropped.
pub(super) struct Share(OwnedSemaphorePermit);

pub(super) struct Occupancy {
    pub(super) running: usize,
    pub(super) queued: usize,
    pub(super) bytes: usize,
    pub(super) memory: usize,
}

impl Admission {
    pub(super) fn new(load: &LoadFlags) -> Arc<Self> {
        let workers = load.workers.or_else(|| std::thread::available_parallelism().ok());
        let workers = workers.map_or(1, NonZeroUsize::get).min(u16::MAX.into());
        let place_count = workers + usize::from(load.max_queue);
        let memory_kib = kib(load.max_total_memory).max(1);
        Arc::new(Self {
            is_closed: watch::Sender::new(false),
            places: Arc::new(Semaphore::new(place_count)),
            place_count,
            workers: Arc::new(Semaphore::new(workers)),
            worker_count: workers,
            memory: Arc::new(Semaphore::new(memory_kib as usize)),
            memory_kib,
            bytes: AtomicUsize::new(0),
            max_bytes: load.max_bytes_in_flight,
            wanting_room: watch::Sender::new(()),
        })
    }

    /// Gives a request an empty room. With a full queue, it is spared sending its body.
    pub(super) fn admit(self: &Arc<Self>) -> Result<Room, Problem> {
        let admitted = self.is_closed.subscribe();
        if *admitted.borrow() {
            return Err(Problem::shutting_down());
        }
        if self.places.available_permits() == 0 {
            return Err(queue_is_full());
        }
        Ok(Room { admission: Arc::clone(self), bytes: 0, _admitted: admitted })
    }

    pub(super) fn place(&self) -> Result<OwnedSemaphorePermit, Problem> {
        Arc::clone(&self.places).try_acquire_owned().map_err(|_| queue_is_full())
    }

    /// Waits in turn for a core.
    pub(super) async fn worker(&self, patience: Duration) -> Result<OwnedSemaphorePermit, Problem> {
        match timeout(patience, Arc::clone(&self.workers).acquire_owned()).await {
            Ok(Ok(worker)) => Ok(worker),
            _ => Err(overloaded("No worker came free", "queue-timeout")),
        }
    }

    /// Waits in turn for memory. One that asks for more than there is gets all, and so runs alone.
    pub(super) async fn share(&self, bytes: usize, patience: Duration) -> Result<Share, Problem> {
        let permits = Arc::clone(&self.memory).acquire_many_owned(kib(bytes).min(self.memory_kib));
        match timeout(patience, permits).await {
            Ok(Ok(permits)) => Ok(Share(permits)),
            _ => Err(overloaded("No memory came free", "max-total-memory")),
        }
    }

    /// Admits no more, and waits for those that were admitted.
    pub(super) async fn drain(&self) {
        self.is_closed.send_replace(true);
        self.is_closed.closed().await;
    }

    pub(super) fn usage(&self) -> Occupancy {
        let running = self.worker_count - self.workers.available_permits();
        let placed = self.place_count - self.places.available_permits();
        Occupancy {
            running,
            queued: placed.saturating_sub(running),
            bytes: self.bytes.load(Ordering::Relaxed),
            memory: (self.memory_kib as usize - self.memory.available_permits()) * KIB,
        }
    }
}

impl Room {
    /// Takes more bytes, if they are free now or soon.
    pub(super) async fn grow(&mut self, more: usize) -> Result<(), Problem> {
        if self.try_grow(more) {
            return Ok(());
        }
        let _wanting = self.admission.wanting_room.subscribe();
        let deadline = Instant::now() + WAIT_FOR_ROOM;
        while Instant::now() < deadline {
            sleep(LOOK_FOR_ROOM).await;
            if self.try_grow(more) {
                return Ok(());
            }
        }
        Err(too_many_bytes())
    }

    /// A request that is alone always gets them, or it never could.
    fn try_grow(&mut self, more: usize) -> bool {
        let Admission { bytes, max_bytes, .. } = &*self.admission;
        let grown = |held: usize| {
            held.checked_add(more).filter(|sum| sum <= max_bytes || held == self.bytes)
        };
        let has_grown = bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grown).is_ok();
        if has_grown {
            self.bytes += more;
        }
        has_grown
    }

    /// Refuses this request if another is waiting for room.
    pub(super) fn give_way(&self) -> Result<(), Problem> {
        if self.admission.wanting_room.is_closed() { Ok(()) } else { Err(too_many_bytes()) }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.admission.bytes.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Share {
    /// Keeps as much as the answer takes, until its client has taken it.
    pub(super) fn hold(mut self, answer: Vec<u8>) -> Bytes {
        let needless = self.0.num_permits().saturating_sub(kib(answer.len()) as usize);
        drop(self.0.split(needless));
        Bytes::from_owner(Held { answer, _share: self })
    }
}

struct Held {
    answer: Vec<u8>,
    _share: Share,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.answer
    }
}

fn kib(bytes: usize) -> u32 {
    u32::try_from(bytes.div_ceil(KIB)).unwrap_or(u32::MAX)
}

fn queue_is_full() -> Problem {
    overloaded("The queue is full", "max-queue")
}

fn too_many_bytes() -> Problem {
    overloaded("Too many bytes are in flight", "max-bytes-in-flight")
}

fn overloaded(what: &str, setting: &str) -> Problem {
    let detail =
        format!("{what}. Try again shortly. An operator can add replicas, or raise --{setting}.");
    Problem::new(ProblemCause::Overloaded, detail)
}
