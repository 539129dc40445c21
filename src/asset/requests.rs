//! Loading without a stall: the store's side of it.

use super::catalog::Keeper;
use super::drop_queue::Ticket;
use super::worker::{AnyHandle, Job, Key, Loaded, Outcome, Report, Worker};
use super::{Asset, AssetError, Assets, Handle, name};
use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::{io, mem, thread};

#[derive(Default)]
pub(super) struct Requests {
    /// By their numbers, which rise.
    unfinished: BTreeMap<u64, Request>,
    numbers: HashMap<Key, u64>,
    next_number: u64,
    answers: HashMap<Key, Answer>,
    /// How many have finished since there were none.
    finished: usize,
    shift: Option<Shift>,
    /// Popped assets are kept for the requests with numbers below this, which may want them.
    popped_waits_for: Option<u64>,
}

struct Request {
    /// Its scope, until that is popped.
    depth: Option<usize>,
    steps: Arc<AtomicUsize>,
    /// `None` while a worker has it.
    job: Option<Job>,
}

/// Kept until it is asked for, or its scope is popped. A handle is kept only through one drain, so that the budget holds.
struct Answer {
    result: Result<AnyHandle, AssetError>,
    depth: usize,
    is_stale: bool,
}

/// A thread that works through some jobs, and then gives back the next ticket.
struct Shift {
    reports: mpsc::Receiver<Report>,
    should_stop: Arc<AtomicBool>,
    thread: thread::JoinHandle<Ticket>,
}

impl Assets {
    /// As [`get`](Self::get), without waiting: it gives `None` until the asset is ready, so ask in every frame.
    ///
    /// Files are read and decoded on another thread. On the web, which has none, a frame decodes one asset. A source that
    /// [cannot be shared](super::Source::for_thread) is read on this thread.
    ///
    /// The load belongs to the scope that was on top when it was first asked for, and is given up if that is popped and drained.
    /// What an earlier pop left is kept until it is over, in case it needs some of that.
    ///
    /// ```
    /// # use sward::{Asset, Assets, Embedded, Loader};
    /// # struct Map(Vec<u8>);
    /// # impl Asset for Map {
    /// #     fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> { Ok(Self(loader.read(name)?)) }
    /// #     fn bytes(&self) -> usize { self.0.len() }
    /// # }
    /// # let mut assets = Assets::new(Embedded::new().with("cave.map", b"#..#"));
    /// # fn draw_bar(_: f32) {}
    /// let map = loop {
    ///     match assets.request::<Map>("cave.map")? {
    ///         Some(map) => break map,
    ///         None => draw_bar(assets.progress()),
    ///     }
    /// };
    /// # Ok::<(), sward::AssetError>(())
    /// ```
    ///
    /// # Errors
    /// As `get`, once. Asking after that tries again.
    #[doc(alias = "async", alias = "background", alias = "preload")]
    pub fn request<T: Asset>(&mut self, name: &str) -> Result<Option<Handle<T>>, AssetError> {
        let key = (TypeId::of::<T>(), name::normalized(name)?);
        self.take_reports();
        let depth = self.depth;
        if let Some(number) = self.requests.numbers.get(&key) {
            self.requests
                .unfinished
                .entry(*number)
                .and_modify(|request| _ = request.depth.get_or_insert(depth));
            // Only the oldest moves them on, or asking for each of many in a frame would cost their square.
            if self.requests.unfinished.keys().next() != Some(number) {
                return Ok(None);
            }
            self.advance_requests();
            return self.take_answer(&key).transpose();
        }
        if let Some(answer) = self.take_answer(&key) {
            return answer.map(Some);
        }
        if let Some((_, handle)) = self.hit(&key.1) {
            return Ok(Some(handle));
        }
        let (requests, job) = (&mut self.requests, Job::new::<T>(key.1.clone()));
        if requests.unfinished.is_empty() {
            requests.finished = 0;
        }
        requests.numbers.insert(key, requests.next_number);
        requests.unfinished.insert(
            requests.next_number,
            Request { depth: Some(depth), steps: job.steps.clone(), job: Some(job) },
        );
        requests.next_number += 1;
        if requests.unfinished.len() == 1 {
            self.advance_requests();
        }
        Ok(None)
    }

    /// How far the [requests](Self::request) have got, from 0 to 1, which it is when none is left. It is an estimate, since an
    /// asset learns what it needs as it loads, and falls only when more is asked for.
    pub fn progress(&self) -> f32 {
        let Requests { unfinished, finished, .. } = &self.requests;
        let share =
            |request: &Request| 1.0 - 3.0 / (3.0 + request.steps.load(Relaxed).min(1000) as f64);
        let done = *finished as f64 + unfinished.values().map(share).sum::<f64>();
        if unfinished.is_empty() {
            1.0
        } else {
            ((done / (finished + unfinished.len()) as f64) as f32).min(1.0_f32.next_down())
        }
    }

    fn take_answer<T: Asset>(&mut self, key: &Key) -> Option<Result<Handle<T>, AssetError>> {
        let result = self.requests.answers.remove(key)?.result;
        Some(result.map(|handle| *handle.downcast().expect("the key has its type")))
    }

    /// Reads what the jobs lack, and sets those that have it going.
    fn advance_requests(&mut self) {
        self.take_reports();
        let mut jobs = Vec::new();
        for request in
            self.requests.unfinished.values_mut().filter(|request| request.depth.is_some())
        {
            let Some(Job { wanted, files, steps, .. }) = &mut request.job else { continue };
            wanted.retain(|name| {
                if !files.contains_key(name) {
                    match self.source.read(name) {
                        Err(error) if error.kind() == io::ErrorKind::WouldBlock => return true,
                        file => files.insert(name.clone(), file),
                    };
                    steps.fetch_add(1, Relaxed);
                }
                false
            });
            if wanted.is_empty() && self.requests.shift.is_none() {
                jobs.extend(request.job.take());
            }
        }
        if !jobs.is_empty() {
            self.start_shift(jobs);
        }
    }

    fn start_shift(&mut self, jobs: Vec<Job>) {
        let worker = |takes_turns| Worker {
            source: self.source.for_thread(),
            index: self.catalog.index.clone(),
            drop_queue: self.drop_queue.clone(),
            next_ticket: self.next_ticket,
            takes_turns,
            #[cfg(feature = "hot-reload")]
            folder: self.source.folder().map(Into::into),
        };
        let ((send_jobs, given), (send_report, reports)) =
            (mpsc::channel::<Job>(), mpsc::channel());
        let should_stop = Arc::new(AtomicBool::new(false));
        let (mut own, is_stopped) = (worker(false), should_stop.clone());
        let work = move || {
            for job in given {
                let report;
                (own, report) = if is_stopped.load(Relaxed) {
                    (own, Report::untried(job))
                } else {
                    own.attempt(job)
                };
                _ = send_report.send(report);
            }
            own.next_ticket
        };
        if let Ok(thread) = thread::Builder::new().name("sward assets".into()).spawn(work) {
            jobs.into_iter().for_each(|job| _ = send_jobs.send(job));
            self.requests.shift = Some(Shift { reports, should_stop, thread });
            return;
        }
        let (mut own, mut has_decoded, mut reports) = (worker(true), false, Vec::new());
        for job in jobs {
            let report;
            (own, report) =
                if has_decoded { (own, Report::untried(job)) } else { own.attempt(job) };
            has_decoded |= !report.loaded.is_empty();
            reports.push(report);
        }
        self.next_ticket = own.next_ticket;
        reports.into_iter().for_each(|report| self.take_report(report));
    }

    fn take_reports(&mut self) {
        while let Some(shift) = &self.requests.shift {
            match shift.reports.try_recv() {
                Ok(report) => self.take_report(report),
                Err(mpsc::TryRecvError::Empty) => return,
                Err(mpsc::TryRecvError::Disconnected) => _ = self.end_shift(),
            }
        }
    }

    /// Waits for the attempt that is under way, if there is one, and says whether there was.
    pub(super) fn end_shift(&mut self) -> bool {
        let Some(Shift { reports, should_stop, thread }) = self.requests.shift.take() else {
            return false;
        };
        should_stop.store(true, Relaxed);
        self.next_ticket = thread.join().expect("a worker catches its loaders' panics");
        reports.into_iter().for_each(|report| self.take_report(report));
        true
    }

    fn take_report(&mut self, Report { job, loaded, result }: Report) {
        let number = self.requests.numbers[&job.key];
        let depth = self.requests.unfinished[&number].depth;
        for Loaded { ticket, entry, needs } in loaded {
            // An earlier one of that name lost its last handle before the worker looked.
            self.catalog
                .find(entry.kind, &entry.name)
                .into_iter()
                .for_each(|old| self.catalog.remove(old));
            self.counts.misses += 1;
            let slot = entry.slot.upgrade().expect("its job holds it");
            self.catalog.insert(ticket, entry, Keeper::Popped(slot), needs);
            self.popped.push(ticket);
        }
        if let Some(result) = result {
            self.requests.unfinished.remove(&number);
            self.requests.numbers.remove(&job.key);
            self.requests.finished += 1;
            self.finish(job, result, depth);
        } else {
            self.requests.unfinished.entry(number).and_modify(|request| request.job = Some(job));
        }
        self.keep_to_budget();
    }

    /// Only now does what it loaded go into a scope, so what a failed or abandoned one loaded goes at a drain.
    fn finish(&mut self, job: Job, result: Outcome, depth: Option<usize>) {
        let Some(depth) = depth else { return };
        if result.is_ok() {
            let needed = result
                .iter()
                .map(|(ticket, _)| ticket)
                .chain(job.held.iter().map(|(ticket, _)| ticket));
            needed.for_each(|&ticket| _ = self.catalog.touch(ticket, depth));
        } else {
            self.counts.misses += 1;
        }
        self.requests.answers.insert(
            job.key,
            Answer { result: result.map(|(_, handle)| handle), depth, is_stale: false },
        );
    }

    pub(super) fn pop_requests(&mut self) {
        let (requests, top) = (&mut self.requests, self.depth);
        requests
            .unfinished
            .values_mut()
            .for_each(|request| _ = request.depth.take_if(|own| *own > top));
        requests.answers.retain(|_, answer| answer.depth <= top);
        requests.popped_waits_for = None;
    }

    /// The requests' part in a drain. It says whether the popped assets can go.
    pub(super) fn drain_requests(&mut self) -> bool {
        if self.requests.numbers.is_empty() && self.requests.answers.is_empty() {
            self.requests.popped_waits_for = None;
            return true;
        }
        self.requests.answers.retain(|_, answer| {
            answer.result.is_err() || !mem::replace(&mut answer.is_stale, true)
        });
        self.advance_requests();
        let Requests { unfinished, numbers, shift, next_number, popped_waits_for, .. } =
            &mut self.requests;
        unfinished.retain(|_, request| match (request.depth, &request.job) {
            (None, Some(job)) => numbers.remove(&job.key).is_none(),
            (None, None) => {
                shift.iter().for_each(|shift| shift.should_stop.store(true, Relaxed));
                true
            }
            _ => true,
        });
        let limit = *popped_waits_for.get_or_insert(*next_number);
        let can_go = unfinished.range(..limit).all(|(_, request)| request.depth.is_none());
        popped_waits_for.take_if(|_| can_go);
        can_go
    }
}

impl Report {
    fn untried(job: Job) -> Self {
        Self { job, loaded: Vec::new(), result: None }
    }
}
