//! Timed flashes. Like frames, they are computed from the clock when a sprite is drawn, and never ticked.

use crate::collections::LazyColumn;
use crate::kernel::preload;

/// A row's timed flash, which weakens evenly from full strength to nothing at `end`. Both are in clock units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Flash {
    pub end: u64,
    pub length: u64,
}

/// A flash for each row, which costs nothing until one is set.
#[derive(Debug, Default)]
pub(crate) struct Flashes(LazyColumn<[u64; 2]>);

impl Clone for Flashes {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Flashes {
    /// The flash of `row`, unless it is over.
    #[inline]
    pub fn get(&self, row: usize, now: u64) -> Option<Flash> {
        let [end, length] = self.0.get(row);
        (now < end).then_some(Flash { end, length })
    }

    /// Loads what [`get`](Self::get) will read of `rows`.
    pub fn preload(&self, rows: &[u32]) {
        preload(self.0.written(), rows);
    }

    #[inline]
    pub fn set(&mut self, row: usize, flash: Option<Flash>, capacity: usize) {
        self.0.set(row, flash.map_or([0; 2], |flash| [flash.end, flash.length]), capacity);
    }

    /// If true, no row has a flash. It can stay false after the last flash has ended.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.0.is_blank()
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.0.shrink_to(rows);
    }
}
