//! Runs loaders away from the store: on a thread of their own, or on the web one asset in each frame.
//!
//! A loader cannot be paused. So when a file has not arrived yet, the attempt is given up and made
//! again later. The assets that it had finished are kept, and so are the files that had arrived.

use super::drop_queue::{DropQueue, Dropped, Ticket};
use super::loader::{self, Chain, Found, Host, Kind};
use super::{catalog::Entry, error::AssetError, handle::AnyHandle, index::Index, source::Source};
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{io, panic};

/// What a request ends in.
pub(super) type Outcome = Result<(Ticket, AnyHandle), AssetError>;

/// One request, as it goes to a worker and back.
pub(super) struct Job {
    pub kind: Kind,
    pub name: String,
    /// The files that the store has read for it, because the worker could not.
    pub files: HashMap<String, io::Result<Vec<u8>>>,
    /// The files that its last attempt lacked.
    pub wanted: Vec<String>,
    /// Each asset that it has loaded, held so that pruning cannot take it before the next attempt.
    pub held: Vec<(Ticket, AnyHandle)>,
    /// The count of files read and assets loaded so far, for the progress bar.
    pub steps: Arc<AtomicUsize>,
}

impl Job {
    pub fn new(kind: Kind, name: String) -> Self {
        let (files, wanted, held, steps) = Default::default();
        Self { kind, name, files, wanted, held, steps }
    }
}

/// What one attempt at a job achieved.
pub(super) struct Report {
    pub job: Job,
    /// The new assets for the catalog, each listed after those that it needs.
    pub loaded: Vec<Loaded>,
    /// `None` if the job has to be tried again.
    pub result: Option<Outcome>,
}

impl Report {
    /// Hands a job back without an attempt.
    pub fn untried(job: Job) -> Self {
        Self { job, loaded: Vec::new(), result: None }
    }
}

pub(super) struct Loaded {
    pub ticket: Ticket,
    pub entry: Entry,
    pub needs: Vec<Ticket>,
}

/// All that a loader needs of the store. The store loads nothing while a worker exists, so no asset
/// is loaded twice and no ticket is given out twice.
pub(super) struct Worker {
    /// `None` if only the store's thread can read the source.
    pub source: Option<Box<dyn Source + Send>>,
    pub index: Index,
    pub drop_queue: Arc<DropQueue>,
    pub next_ticket: Ticket,
    /// Set where there are no threads, so that a frame is drawn between two assets.
    pub stops_after_one_asset: bool,
    #[cfg(feature = "hot-reload")]
    pub folder: Option<std::path::PathBuf>,
}

impl Worker {
    /// Runs the job's loader once. A panic in it becomes the request's error.
    pub fn attempt(&mut self, job: Job) -> Report {
        let (kind, name) = (job.kind, job.name.clone());
        let mut attempt = Attempt { worker: self, job, loaded: Vec::new(), is_interrupted: false };
        let run = panic::AssertUnwindSafe(|| attempt.obtain(kind, &name, None));
        let result = match panic::catch_unwind(run) {
            Ok(_) if attempt.is_interrupted => None,
            Ok(found) => Some(found.map(|(ticket, slot)| (ticket, (kind.handle)(slot)))),
            Err(_) => Some(Err(AssetError::Load { name, cause: "its loader panicked".into() })),
        };
        Report { job: attempt.job, loaded: attempt.loaded, result }
    }
}

struct Attempt<'a> {
    worker: &'a mut Worker,
    job: Job,
    loaded: Vec<Loaded>,
    /// Once this is set, nothing that a loader returns is kept, since the loader may have mistaken a
    /// late file for a missing one.
    is_interrupted: bool,
}

impl Attempt<'_> {
    fn interrupt(&mut self) -> io::Error {
        self.is_interrupted = true;
        io::ErrorKind::WouldBlock.into()
    }
}

impl Host for Attempt<'_> {
    fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        match (self.job.files.get(name), &self.worker.source) {
            (Some(Ok(bytes)), _) => return Ok(bytes.clone()),
            (Some(Err(error)), _) => return Err(io::Error::new(error.kind(), error.to_string())),
            (None, Some(source)) => match super::source::fetch(&**source, name) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                file => {
                    self.job.steps.fetch_add(1, Relaxed);
                    return file;
                }
            },
            (None, None) => {}
        }
        self.job.wanted.push(name.into());
        Err(self.interrupt())
    }

    fn obtain(
        &mut self,
        kind: Kind,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<Found, AssetError> {
        let key = (kind.id, name.to_owned());
        if let Some(found) = self.worker.index.find(&key) {
            return Ok(found);
        }
        if self.worker.stops_after_one_asset && !self.loaded.is_empty() {
            return Err(AssetError::Read { name: name.into(), cause: self.interrupt() });
        }
        let made = loader::run(self, kind, name, outer)?;
        if self.is_interrupted {
            // Even a value that is thrown away is dropped on the store's thread.
            let dropped = Dropped { value: made.value, ticket: None, is_thread_bound: true };
            self.worker.drop_queue.push(dropped);
            return Err(AssetError::Read { name: name.into(), cause: self.interrupt() });
        }
        let ticket = self.worker.next_ticket;
        self.worker.next_ticket += 1;
        let (slot, entry, needs) = Entry::new(kind, name, made, ticket, &self.worker.drop_queue);
        self.job.held.push((ticket, (kind.handle)(slot.clone())));
        self.worker.index.insert(key, ticket, entry.slot.clone());
        self.loaded.push(Loaded { ticket, entry, needs });
        self.job.steps.fetch_add(1, Relaxed);
        Ok((ticket, slot))
    }

    #[cfg(feature = "hot-reload")]
    fn folder(&self) -> Option<&std::path::Path> {
        self.worker.folder.as_deref()
    }
}
