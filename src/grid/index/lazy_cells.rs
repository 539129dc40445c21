//! Cells that are built only once enough queries have come to pay for them.

use super::cells::{Cells, Source};
use crate::grid::plan::{self, SCANS_PER_BINNING};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Cells, and the demand for them while there are none.
///
/// ```text
///          ask, when plan::should_bin
/// spare  ------------------------------>  built
///        <------------------------------
///            invalidate or discard
/// ```
///
/// Queries come through shared references, hence the locks. None is taken once the cells are built. The demand
/// decides only when cells are built, and a query has the same answer with or without them.
#[derive(Debug, Default)]
pub(crate) struct LazyCells {
    built: OnceLock<Cells>,
    /// The buffers of `built` while it is empty.
    spare: Mutex<Option<Cells>>,
    /// What the queries since the last change would cost as scans, counted no further than matters.
    demand: AtomicUsize,
    /// Whether the demand between the last two moves was too low to pay for cells.
    was_quiet: bool,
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
            || plan::should_bin(entries, self.demand.load(Relaxed) + scans, !self.was_quiet)
    }

    /// The cells, or `None` where paying `scans` is the better bet.
    #[inline(always)]
    pub fn ask<'a>(&self, scans: usize, source: impl FnOnce() -> Source<'a>) -> Option<&Cells> {
        self.note_demand(scans);
        self.built().or_else(|| {
            let source = source();
            // This bins on one thread. A pool thread that waited for others in here could steal another query of this
            // same grid, which would then wait for these cells for ever.
            self.would_serve(0, source.members.len()).then(|| self.build(source, 1))
        })
    }

    #[inline(always)]
    pub fn note_demand(&self, scans: usize) {
        if self.demand.load(Relaxed) <= SCANS_PER_BINNING {
            self.demand.fetch_add(scans, Relaxed);
        }
    }

    /// Builds the cells, unless they exist. Only a caller that has the grid to itself may ask for several threads.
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
        self.built().is_none() && plan::should_bin(entries, 0, !self.was_quiet)
    }

    /// The entries have moved, and are likely to move again.
    #[inline]
    pub fn invalidate(&mut self) {
        // A second move with no query in between says nothing new about the demand, once there have been cells.
        let demand = std::mem::take(self.demand.get_mut());
        if demand > 0 || self.built().is_none() && self.spare().is_none() {
            self.was_quiet = demand <= SCANS_PER_BINNING;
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
        self.was_quiet = source.was_quiet;
    }
}
