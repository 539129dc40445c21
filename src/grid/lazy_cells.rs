//! Cells that are built only once enough queries have come to pay for them.

use super::cells::{Cells, Source};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Binning costs about as much as this many scans of every entry.
pub(super) const SCANS_PER_BINNING: usize = 24;
/// So few entries are always scanned.
const FEW_ENTRIES: usize = 32;

/// When cells that are out of date get built.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Policy {
    /// At the first query, since the last ones were asked enough to pay.
    #[default]
    Bin,
    /// Once scans have cost as much as binning would have. That is never worse than twice the best choice.
    PreferScan,
}

/// Queries come through shared references, hence the locks. None is taken once the cells are built.
#[derive(Debug, Default)]
pub(super) struct LazyCells {
    built: OnceLock<Cells>,
    /// The buffers of `built` while it is empty.
    spare: Mutex<Option<Cells>>,
    /// What the queries since the last change would cost as scans, counted no further than matters.
    demand: AtomicUsize,
    policy: Policy,
}

impl LazyCells {
    #[inline(always)]
    pub fn built(&self) -> Option<&Cells> {
        self.built.get()
    }

    #[inline(always)]
    pub fn built_mut(&mut self) -> Option<&mut Cells> {
        self.built.get_mut()
    }

    /// Whether a query that costs `scans` without the cells would be given them.
    #[inline(always)]
    pub fn would_serve(&self, scans: usize, entries: usize) -> bool {
        self.built().is_some()
            || entries > FEW_ENTRIES
                && (self.policy == Policy::Bin
                    || self.demand.load(Relaxed) + scans > SCANS_PER_BINNING)
    }

    /// The cells, or `None` where paying `scans` is the better bet.
    #[inline(always)]
    pub fn ask<'a>(&self, scans: usize, source: impl FnOnce() -> Source<'a>) -> Option<&Cells> {
        self.note_demand(scans);
        self.built().or_else(|| {
            let source = source();
            // On one thread: a pool thread that waited in here could steal a query of this same grid.
            self.would_serve(0, source.members.len()).then(|| self.build(source, 1))
        })
    }

    #[inline(always)]
    pub fn note_demand(&self, scans: usize) {
        if self.demand.load(Relaxed) <= SCANS_PER_BINNING {
            self.demand.fetch_add(scans, Relaxed);
        }
    }

    /// With more than one thread, nothing else may be able to ask meanwhile.
    #[cold]
    pub fn build(&self, source: Source, threads: usize) -> &Cells {
        self.built.get_or_init(|| {
            let mut cells = self
                .spare
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
                .unwrap_or_default();
            cells.bin(source, threads);
            cells
        })
    }

    /// Whether the next query would bin, though it is the first.
    pub fn awaits_first_query(&self, entries: usize) -> bool {
        self.built().is_none() && self.policy == Policy::Bin && entries > FEW_ENTRIES
    }

    /// The entries have moved, and are likely to move again.
    #[inline]
    pub fn invalidate(&mut self) {
        // A second move with no query in between says nothing new about how busy queries are.
        let demand = std::mem::take(self.demand.get_mut());
        if demand > 0 || self.built().is_none() && self.spare().is_none() {
            self.policy = if demand > SCANS_PER_BINNING { Policy::Bin } else { Policy::PreferScan };
        }
        self.discard();
    }

    /// Drops the cells, and keeps their buffers.
    #[inline]
    pub fn discard(&mut self) {
        if self.built().is_some() {
            *self.spare() = self.built.take();
        }
    }

    fn spare(&mut self) -> &mut Option<Cells> {
        self.spare.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for LazyCells {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.discard();
        if let Some(built) = source.built() {
            let mut cells = self.spare().take().unwrap_or_default();
            cells.clone_from(built);
            self.built = cells.into();
        }
        self.demand = source.demand.load(Relaxed).into();
        self.policy = source.policy;
    }
}
