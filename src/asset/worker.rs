//! Runs loaders away from the store: on a thread of their own, or on the web a step in each frame.
//!
//! A loader cannot be paused. So when a file is not there yet, the attempt is given up and made again later. The assets that it
//! had finished are kept, and so are the files that had arrived.

use super::catalog::{AnySlot, Entry};
use super::drop_queue::{DropQueue, Dropped, Ticket};
use super::loader::{self, Backend, Chain};
use super::{Asset, AssetError, Handle, Source};
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{io, panic};

/// An asset's type and name.
pub(super) type Key = (TypeId, String);
/// A [`Handle`] of any type.
pub(super) type AnyHandle = Box<dyn Any + Send>;

/// What a request ends in.
pub(super) type Outcome = Result<(Ticket, AnyHandle), AssetError>;

/// Every loaded asset, in a form that a worker can look through.
#[derive(Clone, Default)]
pub(super) struct Index(Arc<Mutex<Slots>>);

type Slots = HashMap<Key, (Ticket, Weak<AnySlot>)>;

impl Index {
    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&self, ticket: Ticket, entry: &Entry) {
        self.lock().insert((entry.kind, entry.name.clone()), (ticket, entry.slot.clone()));
    }

    /// Unless a worker has loaded that name again since.
    pub fn remove(&self, ticket: Ticket, key: &Key) {
        let mut slots = self.lock();
        if slots.get(key).is_some_and(|(own, _)| *own == ticket) {
            slots.remove(key);
        }
    }

    fn find<T: Asset>(&self, name: &str) -> Option<(Ticket, Handle<T>)> {
        let (ticket, slot) = self.lock().get(&(TypeId::of::<T>(), name.into()))?.clone();
        Some((ticket, Handle::of(slot.upgrade()?.downcast().ok()?)))
    }
}

/// One request, as it goes to a worker and back.
pub(super) struct Job {
    pub key: Key,
    run: fn(&mut Attempt, &str) -> Outcome,
    /// What the store has read for it, from a source that a worker cannot read.
    pub files: HashMap<String, io::Result<Vec<u8>>>,
    /// The files that its last attempt lacked.
    pub wanted: Vec<String>,
    /// Each asset that it has loaded, held so that the budget cannot take it before the next attempt.
    pub held: Vec<(Ticket, AnyHandle)>,
    /// The files read and assets loaded so far.
    pub steps: Arc<AtomicUsize>,
}

impl Job {
    pub fn new<T: Asset>(name: String) -> Self {
        let (files, wanted, held, steps) = Default::default();
        let run = |attempt: &mut Attempt, name: &str| {
            attempt
                .obtain::<T>(name, None)
                .map(|(ticket, handle)| (ticket, Box::new(handle) as AnyHandle))
        };
        Self { key: (TypeId::of::<T>(), name), run, files, wanted, held, steps }
    }
}

/// What an attempt came to.
pub(super) struct Report {
    pub job: Job,
    /// For the catalog, each after those that it needs.
    pub loaded: Vec<Loaded>,
    /// `None` if it is to be tried again.
    pub result: Option<Outcome>,
}

pub(super) struct Loaded {
    pub ticket: Ticket,
    pub entry: Entry,
    pub needs: Vec<Ticket>,
}

/// All that a loader needs of the store. The store loads nothing while one of these is out, so nothing is loaded twice.
pub(super) struct Worker {
    pub source: Option<Box<dyn Source + Send>>,
    pub index: Index,
    pub drop_queue: Arc<DropQueue>,
    pub next_ticket: Ticket,
    /// Whether to stop after each asset, so that a frame can be drawn.
    pub takes_turns: bool,
    #[cfg(feature = "hot-reload")]
    pub folder: Option<std::path::PathBuf>,
}

impl Worker {
    pub fn attempt(self, job: Job) -> (Self, Report) {
        let (run, name) = (job.run, job.key.1.clone());
        let mut attempt = Attempt { worker: self, job, loaded: Vec::new(), is_cut_short: false };
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| run(&mut attempt, &name)));
        let Attempt { worker, job, loaded, is_cut_short } = attempt;
        let result = match result {
            Ok(result) => Some(result).filter(|_| !is_cut_short),
            Err(_) => Some(Err(AssetError::Load { name, cause: "its loader panicked".into() })),
        };
        (worker, Report { job, loaded, result })
    }
}

pub(super) struct Attempt {
    pub worker: Worker,
    job: Job,
    loaded: Vec<Loaded>,
    /// From then on nothing that a loader makes is kept, since it may have taken a late file for a missing one.
    is_cut_short: bool,
}

impl Attempt {
    fn cut_short(&mut self) -> io::Error {
        self.is_cut_short = true;
        io::ErrorKind::WouldBlock.into()
    }

    pub fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        match (self.job.files.get(name), &self.worker.source) {
            (Some(Ok(bytes)), _) => return Ok(bytes.clone()),
            (Some(Err(error)), _) => return Err(io::Error::new(error.kind(), error.to_string())),
            (None, Some(source)) => match source.read(name) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                file => {
                    self.job.steps.fetch_add(1, Relaxed);
                    return file;
                }
            },
            (None, None) => {}
        }
        self.job.wanted.push(name.into());
        Err(self.cut_short())
    }

    pub fn obtain<T: Asset>(
        &mut self,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<(Ticket, Handle<T>), AssetError> {
        if let Some(found) = self.worker.index.find(name) {
            return Ok(found);
        }
        if self.worker.takes_turns && !self.loaded.is_empty() {
            return Err(AssetError::Read { name: name.into(), cause: self.cut_short() });
        }
        let made = loader::run::<T>(Backend::Worker(self), name, outer)?;
        if self.is_cut_short {
            self.worker.drop_queue.push(Dropped { value: Box::new(made.value), ticket: None });
            return Err(AssetError::Read { name: name.into(), cause: self.cut_short() });
        }
        let ticket = self.worker.next_ticket;
        self.worker.next_ticket += 1;
        let (handle, entry, needs) = made.into_entry(name, ticket, &self.worker.drop_queue);
        self.worker.index.insert(ticket, &entry);
        self.loaded.push(Loaded { ticket, entry, needs });
        self.job.held.push((ticket, Box::new(handle.clone())));
        self.job.steps.fetch_add(1, Relaxed);
        Ok((ticket, handle))
    }
}
