//! A field's clock, and how long each row has been in its state.

use crate::clock::FOREVER;
use crate::collections::LazyColumn;
use crate::reuse::clone_reusing;

/// The clock starts here, so that a row can be older than its field.
pub(crate) const TIME_ORIGIN: u64 = FOREVER;

/// When a row's age and its clip are counted from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Start {
    /// When it entered its state.
    pub since: u64,
    /// The clip time that it has gained or lost since then, as by a change of speed.
    pub shift: i64,
}

/// Rows hold moments and not ages, so that time passing touches none of them.
#[derive(Debug)]
pub(crate) struct Ages {
    pub now: u64,
    pub since: Vec<u64>,
    pub shifts: LazyColumn<i64>,
}

clone_reusing!(for Ages { now, since, shifts });

impl Ages {
    pub fn new() -> Self {
        Self { now: TIME_ORIGIN, since: Vec::new(), shifts: LazyColumn::default() }
    }

    #[inline]
    pub fn age(&self, row: usize) -> u64 {
        self.now - self.since[row]
    }

    #[inline]
    pub fn start(&self, row: usize) -> Start {
        Start { since: self.since[row], shift: self.shifts.get(row) }
    }

    /// The start of a row that enters its state now.
    #[inline]
    pub fn fresh(&self) -> Start {
        Start { since: self.now, shift: 0 }
    }

    #[inline]
    pub fn set_start(&mut self, row: usize, start: Start) {
        if row >= self.since.len() {
            self.since.resize(row + 1, 0);
        }
        self.since[row] = start.since;
        self.shifts.set(row, start.shift, self.since.capacity());
    }

    #[inline]
    pub fn advance(&mut self, elapsed: u64) {
        self.now = (self.now + elapsed).min(1 << 62);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.shifts.shrink_to(rows);
        self.since.truncate(rows);
        self.since.shrink_to_fit();
    }
}
