//! The store's side of loading without a stall.
//!
//! ```text
//! poll ──> unfinished ──job──> worker ──report──> answers ──> poll
//!              ^                  │
//!              └── a file is late ┘
//! ```

use super::index::Key;
use super::worker::{Job, Loaded, Outcome, Report, Worker};
use super::{cache::Cache, catalog::Owner, drop_queue::Ticket};
use super::{error::AssetError, handle::AnyHandle, loader::Kind};
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::{io, mem, thread};

#[derive(Default)]
pub(super) struct Requests {
    /// Requests are numbered as they are made, so the oldest comes first here.
    unfinished: BTreeMap<u64, Request>,
    /// The number of each unfinished request.
    numbers: HashMap<Key, u64>,
    next_number: u64,
    answers: HashMap<Key, Answer>,
    /// How many requests have finished since `unfinished` was last empty, for the progress bar.
    finished: usize,
    running: Option<WorkerThread>,
    /// Popped assets are kept until the requests with numbers below this have finished, since those
    /// may need some of them.
    popped_waits_for: Option<u64>,
}

struct Request {
    /// The depth of its scope, or `None` once that scope has been popped.
    depth: Option<usize>,
    steps: Arc<AtomicUsize>,
    /// `None` while a worker has the job.
    job: Option<Job>,
}

/// The result of a request, kept until the game asks for it or its scope is popped. A handle is
/// kept through one drain only, so that a forgotten request cannot exempt its asset from the budget.
struct Answer {
    result: Result<AnyHandle, AssetError>,
    depth: usize,
    has_seen_drain: bool,
}

/// A thread that attempts each of a batch of jobs once, and then returns the next free ticket.
struct WorkerThread {
    reports: mpsc::Receiver<Report>,
    should_stop: Arc<AtomicBool>,
    thread: thread::JoinHandle<Ticket>,
}

impl Requests {
    /// Starts a request or moves it on, and returns its result once there is one.
    pub fn poll(
        &mut self,
        cache: &mut Cache,
        kind: Kind,
        name: String,
    ) -> Option<Result<AnyHandle, AssetError>> {
        let key = (kind.id, name);
        self.take_reports(cache);

        // The request is under way. If its scope was popped, asking again gives it the top scope.
        if let Some(number) = self.numbers.get(&key) {
            self.unfinished.get_mut(number)?.depth.get_or_insert(cache.depth);
            // Advancing looks at every request, so only a poll of the oldest does it. Otherwise
            // polling n requests in a frame would cost O(n²).
            if self.unfinished.keys().next() != Some(number) {
                return None;
            }
            self.advance(cache);
            return self.answers.remove(&key).map(|answer| answer.result);
        }

        // The request has finished, or the asset was loaded anyway.
        if let Some(answer) = self.answers.remove(&key) {
            return Some(answer.result);
        }
        if let Some((_, slot)) = cache.hit(kind, &key.1) {
            return Some(Ok((kind.handle)(slot)));
        }

        // The request is new.
        if self.unfinished.is_empty() {
            self.finished = 0;
        }
        let job = Job::new(kind, key.1.clone());
        let request =
            Request { depth: Some(cache.depth), steps: job.steps.clone(), job: Some(job) };
        self.numbers.insert(key, self.next_number);
        self.unfinished.insert(self.next_number, request);
        self.next_number += 1;
        if self.unfinished.len() == 1 {
            self.advance(cache);
        }
        None
    }

    pub fn progress(&self) -> f32 {
        if self.unfinished.is_empty() {
            return 1.0;
        }
        // How many steps a request will take is unknown, so its share is a curve that reaches a half
        // after three steps and never reaches one.
        let share =
            |request: &Request| 1.0 - 3.0 / (3.0 + request.steps.load(Relaxed).min(1000) as f64);
        let done = self.finished as f64 + self.unfinished.values().map(share).sum::<f64>();
        ((done / (self.finished + self.unfinished.len()) as f64) as f32).min(1.0_f32.next_down())
    }

    /// Tries to read the files that jobs are waiting for, and starts a worker on the jobs that have
    /// all of theirs, if none is running.
    fn advance(&mut self, cache: &mut Cache) {
        self.take_reports(cache);
        let mut jobs = Vec::new();
        for request in self.unfinished.values_mut().filter(|request| request.depth.is_some()) {
            let Some(Job { wanted, files, steps, .. }) = &mut request.job else { continue };
            wanted.retain(|name| {
                if !files.contains_key(name) {
                    match super::source::fetch(&*cache.source, name) {
                        Err(error) if error.kind() == io::ErrorKind::WouldBlock => return true,
                        file => files.insert(name.clone(), file),
                    };
                    steps.fetch_add(1, Relaxed);
                }
                false
            });
            if wanted.is_empty() && self.running.is_none() {
                jobs.extend(request.job.take());
            }
        }
        if !jobs.is_empty() {
            self.start_worker(cache, jobs);
        }
    }

    fn start_worker(&mut self, cache: &mut Cache, jobs: Vec<Job>) {
        debug_assert!(self.running.is_none(), "two workers would give out the same tickets");
        let new_worker = |stops_after_one_asset| Worker {
            source: cache.source.for_thread(),
            index: cache.catalog.index.clone(),
            drop_queue: cache.drop_queue.clone(),
            next_ticket: cache.next_ticket,
            stops_after_one_asset,
            #[cfg(feature = "hot-reload")]
            folder: cache.source.folder().map(Into::into),
        };

        // The jobs follow the thread through a channel, so that they are not lost if it cannot start.
        let ((send_job, given), (send_report, reports)) = (mpsc::channel(), mpsc::channel());
        let should_stop = Arc::new(AtomicBool::new(false));
        let (mut worker, is_stopped) = (new_worker(false), should_stop.clone());
        let work = move || {
            for job in given {
                let report = if is_stopped.load(Relaxed) {
                    Report::untried(job)
                } else {
                    worker.attempt(job)
                };
                _ = send_report.send(report);
            }
            worker.next_ticket
        };
        if let Ok(thread) = thread::Builder::new().name("sward assets".into()).spawn(work) {
            jobs.into_iter().for_each(|job| _ = send_job.send(job));
            self.running = Some(WorkerThread { reports, should_stop, thread });
            return;
        }

        // There are no threads, as on the web. Work here until one asset has been decoded.
        let (mut worker, mut has_decoded, mut reports) = (new_worker(true), false, Vec::new());
        for job in jobs {
            let report = if has_decoded { Report::untried(job) } else { worker.attempt(job) };
            has_decoded |= !report.loaded.is_empty();
            reports.push(report);
        }
        cache.next_ticket = worker.next_ticket;
        reports.into_iter().for_each(|report| self.take_report(cache, report));
    }

    /// Takes the reports that the worker has sent so far, without waiting for more.
    fn take_reports(&mut self, cache: &mut Cache) {
        while let Some(running) = &self.running {
            match running.reports.try_recv() {
                Ok(report) => self.take_report(cache, report),
                Err(mpsc::TryRecvError::Empty) => return,
                Err(mpsc::TryRecvError::Disconnected) => _ = self.join_worker(cache),
            }
        }
    }

    /// Waits for the worker to end its current attempt, and takes back its other jobs untried.
    /// Returns whether a worker was running.
    pub fn join_worker(&mut self, cache: &mut Cache) -> bool {
        let Some(WorkerThread { reports, should_stop, thread }) = self.running.take() else {
            return false;
        };
        should_stop.store(true, Relaxed);
        cache.next_ticket = thread.join().expect("a worker catches its loaders' panics");
        reports.into_iter().for_each(|report| self.take_report(cache, report));
        true
    }

    fn take_report(&mut self, cache: &mut Cache, Report { job, loaded, result }: Report) {
        // The new assets count as popped until the whole request succeeds, so that a drain releases
        // whatever a failed or abandoned request loaded.
        for Loaded { ticket, entry, needs } in loaded {
            // An entry of the same name is one whose last handle went before the worker looked.
            if let Some(old) = cache.catalog.find(entry.kind.id, &entry.name) {
                cache.catalog.remove(old);
            }
            cache.counts.misses += 1;
            let slot = entry.slot.upgrade().expect("its job holds it");
            cache.catalog.insert(ticket, entry, Owner::Popped(slot), needs);
            cache.popped.push(ticket);
        }
        let key = (job.kind.id, job.name.clone());
        let number = self.numbers[&key];
        if let Some(result) = result {
            self.numbers.remove(&key);
            self.finished += 1;
            if let Some(depth) = self.unfinished.remove(&number).and_then(|request| request.depth) {
                self.answers.insert(key, Answer::new(cache, &job, result, depth));
            }
            // The job's handles go before pruning, so that they keep nothing in.
            drop(job);
        } else {
            self.unfinished.entry(number).and_modify(|request| request.job = Some(job));
        }
        cache.keep_to_budget();
    }

    /// Abandons the requests of the scopes that are deeper than `top`.
    pub fn pop_scopes(&mut self, top: usize) {
        self.unfinished
            .values_mut()
            .for_each(|request| _ = request.depth.take_if(|own| *own > top));
        self.answers.retain(|_, answer| answer.depth <= top);
        self.popped_waits_for = None;
    }

    /// Does the requests' part of a drain, and returns whether the popped assets can be released.
    pub fn drain(&mut self, cache: &mut Cache) -> bool {
        if self.numbers.is_empty() && self.answers.is_empty() {
            self.popped_waits_for = None;
            return true;
        }
        self.answers.retain(|_, answer| {
            answer.result.is_err() || !mem::replace(&mut answer.has_seen_drain, true)
        });
        self.advance(cache);

        // Forget the abandoned requests. If the worker has one, tell it to hand its jobs back.
        self.unfinished.retain(|_, request| match (request.depth, &request.job) {
            (None, Some(job)) => self.numbers.remove(&(job.kind.id, job.name.clone())).is_none(),
            (None, None) => {
                self.running.iter().for_each(|running| running.should_stop.store(true, Relaxed));
                true
            }
            _ => true,
        });

        // Only the requests made before the first drain after a pop hold the popped assets back.
        // Otherwise a steady stream of requests would keep them for ever.
        let limit = *self.popped_waits_for.get_or_insert(self.next_number);
        let can_go = self.unfinished.range(..limit).all(|(_, request)| request.depth.is_none());
        self.popped_waits_for.take_if(|_| can_go);
        can_go
    }
}

impl Answer {
    /// If the request succeeded, this also puts all that it loaded into the scope at `depth`.
    fn new(cache: &mut Cache, job: &Job, result: Outcome, depth: usize) -> Self {
        match &result {
            Ok(own) => std::iter::once(own)
                .chain(&job.held)
                .for_each(|&(ticket, _)| _ = cache.catalog.touch(ticket, depth)),
            Err(_) => cache.counts.misses += 1,
        }
        Self { result: result.map(|(_, handle)| handle), depth, has_seen_drain: false }
    }
}
