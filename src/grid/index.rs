//! Decides when the cells are built, edited, dropped, or passed over for a scan.

use super::{binning, cells::Cells, entries::Entries};
use crate::parallel;
use crate::work::Counter;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// So few entries are always scanned.
const FEW_ENTRIES: usize = 64;
/// Binning costs about as much as this many scans of every entry.
pub(super) const SCANS_PER_BINNING: usize = 24;
/// An edit in place costs about as much as binning this many entries.
pub(crate) const EDIT_COST: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Index {
    /// One per size class. Empty from a bulk change until a query wants it.
    built: OnceLock<Vec<Cells>>,
    /// The buffers of `built` meanwhile.
    spare: Mutex<Vec<Cells>>,
    /// What edits have cost since a query last profited by them.
    unread_edits: AtomicUsize,
    /// Queries since the last bulk change, counted no further than matters.
    queries: AtomicUsize,
    /// Whether the last bulk change came so soon that binning would not have paid.
    prefer_scan: bool,
}

impl Index {
    /// The cells, or `None` where a scan is the better bet for `queries` more queries.
    #[inline]
    pub fn for_queries(&self, entries: &Entries, queries: usize) -> Option<&[Cells]> {
        let mut asked = self.queries.load(Relaxed);
        if asked <= SCANS_PER_BINNING {
            asked = self.queries.fetch_add(queries, Relaxed) + queries;
        }
        if self.prefer_scan && asked <= SCANS_PER_BINNING && self.built.get().is_none() {
            return None;
        }
        self.cells(entries)
    }

    /// The cells, unless there are too few entries to need any.
    #[inline]
    pub fn cells(&self, entries: &Entries) -> Option<&[Cells]> {
        if self.unread_edits.load(Relaxed) != 0 {
            self.unread_edits.store(0, Relaxed);
        }
        // On one thread: a pool thread that waited in here could steal a query of this same grid.
        (entries.len > FEW_ENTRIES)
            .then(|| self.built.get_or_init(|| self.build(entries, false)).as_slice())
    }

    /// Whether a query would have to bin first, because everything has moved.
    pub fn is_moving(&self) -> bool {
        self.prefer_scan && self.built.get().is_none()
    }

    /// Bins on all threads, if the next query would otherwise do it on one.
    #[inline]
    pub fn prepare(&mut self, entries: &Entries) {
        if !self.prefer_scan || *self.queries.get_mut() >= SCANS_PER_BINNING {
            self.build_now(entries);
        }
    }

    #[inline]
    pub fn build_now(&mut self, entries: &Entries) {
        if self.built.get().is_none() && entries.len > FEW_ENTRIES {
            self.built = self.build(entries, true).into();
        }
    }

    #[cold]
    fn build(&self, entries: &Entries, threaded: bool) -> Vec<Cells> {
        let mut levels =
            std::mem::take(&mut *self.spare.lock().unwrap_or_else(PoisonError::into_inner));
        levels.resize_with(entries.classes.len(), Cells::default);
        for (index, (cells, class)) in levels.iter_mut().zip(&entries.classes).enumerate() {
            let threads = if threaded {
                parallel::threads_for(class.members.len(), binning::GRAIN)
            } else {
                1
            };
            cells.bin(entries.cell_size_of(index), &entries.positions, &class.members, threads);
        }
        levels
    }

    /// Edits one class, if the cells are built. `change` says how many entries it looked through,
    /// or that it gave up.
    #[inline]
    pub fn edit(
        &mut self,
        class: usize,
        entries: usize,
        change: impl FnOnce(&mut Cells) -> Option<usize>,
    ) {
        let Some(levels) = self.built.get_mut() else { return };
        Counter::RowsBinned.add(1);
        let unread = self.unread_edits.get_mut();
        match levels.get_mut(class).and_then(change) {
            Some(searched) if *unread < entries + 512 => *unread += EDIT_COST + searched / 16,
            Some(_) => self.all_moved(),
            None => self.discard(),
        }
    }

    /// Forgives the edits so far: only a burst of them is worth dropping the cells for.
    #[inline]
    pub fn end_tick(&mut self) {
        *self.unread_edits.get_mut() = 0;
    }

    pub fn all_moved(&mut self) {
        // A second move with no query in between says nothing new about how busy queries are.
        let queries = std::mem::take(self.queries.get_mut());
        if queries > 0 || self.built.get().is_none() && self.spare().is_empty() {
            self.prefer_scan = queries <= SCANS_PER_BINNING;
        }
        self.discard();
    }

    pub fn discard(&mut self) {
        *self.unread_edits.get_mut() = 0;
        if let Some(levels) = self.built.take() {
            *self.spare() = levels;
        }
    }

    fn spare(&mut self) -> &mut Vec<Cells> {
        self.spare.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Index {
    fn clone(&self) -> Self {
        let mut clone = Self::default();
        clone.clone_from(self);
        clone
    }

    fn clone_from(&mut self, source: &Self) {
        self.discard();
        if let Some(built) = source.built.get() {
            let mut levels = std::mem::take(self.spare());
            levels.clone_from(built);
            self.built = levels.into();
        }
        self.unread_edits = source.unread_edits.load(Relaxed).into();
        self.queries = source.queries.load(Relaxed).into();
        self.prefer_scan = source.prefer_scan;
    }
}
