//! Decides which requests get a core and memory, so that a crowd is refused rather than slowed.
//!
//! An upload holds only the bytes that have arrived. Once it is whole it takes a place in the
//! queue, then a worker, and then a share of the memory, which its answer keeps until it is taken.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::timeout;

use super::Problem;
use super::in_flight::{InFlight, Room};
use super::settings::LoadFlags;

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
    in_flight: Arc<InFlight>,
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
    pub(super) fn new(load: &LoadFlags) -> Self {
        let workers = load.workers.or_else(|| std::thread::available_parallelism().ok());
        let workers = workers.map_or(1, NonZeroUsize::get).min(u16::MAX.into());
        let place_count = workers + usize::from(load.max_queue);
        let memory_kib = kib(load.max_total_memory).max(1);
        Self {
            is_closed: watch::Sender::new(false),
            places: Arc::new(Semaphore::new(place_count)),
            place_count,
            workers: Arc::new(Semaphore::new(workers)),
            worker_count: workers,
            memory: Arc::new(Semaphore::new(memory_kib as usize)),
            memory_kib,
            in_flight: InFlight::new(load.max_bytes_in_flight),
        }
    }

    /// Gives a request an empty room. With a full queue, it is spared sending its body.
    pub(super) fn admit(&self) -> Result<Room, Problem> {
        let admitted = self.is_closed.subscribe();
        if *admitted.borrow() {
            return Err(Problem::shutting_down());
        }
        if self.places.available_permits() == 0 {
            return Err(queue_is_full());
        }
        Ok(self.in_flight.room(admitted))
    }

    pub(super) fn place(&self) -> Result<OwnedSemaphorePermit, Problem> {
        Arc::clone(&self.places).try_acquire_owned().map_err(|_| queue_is_full())
    }

    /// Waits in turn for a core.
    pub(super) async fn worker(&self, patience: Duration) -> Result<OwnedSemaphorePermit, Problem> {
        match timeout(patience, Arc::clone(&self.workers).acquire_owned()).await {
            Ok(Ok(worker)) => Ok(worker),
            _ => Err(Problem::overloaded("No worker came free", "queue-timeout")),
        }
    }

    /// Waits in turn for memory. One that asks for more than there is gets all, and so runs alone.
    pub(super) async fn share(&self, bytes: usize, patience: Duration) -> Result<Share, Problem> {
        let permits = Arc::clone(&self.memory).acquire_many_owned(kib(bytes).min(self.memory_kib));
        match timeout(patience, permits).await {
            Ok(Ok(permits)) => Ok(Share(permits)),
            _ => Err(Problem::overloaded("No memory came free", "max-total-memory")),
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
            bytes: self.in_flight.bytes(),
            memory: (self.memory_kib as usize - self.memory.available_permits()) * KIB,
        }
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
    Problem::overloaded("The queue is full", "max-queue")
}
