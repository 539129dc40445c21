//! A field's clock, how long each row has been in its state, and its timer.

use crate::clock::{Exit, FOREVER, Timer};
use crate::collections::LazyColumn;
use crate::reuse::clone_reusing;

/// The clock starts here, so that a row can be older than its field.
pub(crate) const TIME_ORIGIN: u64 = FOREVER;

/// When a row's age, its clip and its timer are counted from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Start {
    /// When it entered its state.
    pub since: u64,
    /// The clip time that it has gained or lost since then, as by a change of speed.
    pub shift: i64,
    pub timer: Timer,
}

/// Rows hold moments and not ages, so that time passing touches none of them.
#[derive(Debug)]
pub(crate) struct Ages {
    pub now: u64,
    pub since: Vec<u64>,
    pub shifts: LazyColumn<i64>,
    /// The words of each row's [`Timer`].
    pub timers: LazyColumn<[u64; 4]>,
    /// For each state.
    pub exits: Vec<Exit>,
}

clone_reusing!(for Ages { now, since, shifts, timers, exits });

impl Ages {
    pub fn new(states: usize) -> Self {
        let (since, shifts, timers) = Default::default();
        Self { now: TIME_ORIGIN, since, shifts, timers, exits: vec![Exit::default(); states] }
    }

    #[inline]
    pub fn age(&self, row: usize) -> u64 {
        self.now - self.since[row]
    }

    #[inline(always)]
    pub fn timer(&self, row: usize) -> Timer {
        Timer::from_words(self.timers.get(row))
    }

    #[inline(always)]
    pub fn start(&self, row: usize) -> Start {
        Start { since: self.since[row], shift: self.shifts.get(row), timer: self.timer(row) }
    }

    /// What the clock of `state` shows now.
    #[inline(always)]
    pub fn reading(&self, state: usize) -> i64 {
        self.exits[state].clock.reading(self.now)
    }

    #[inline(always)]
    pub fn set_start(&mut self, row: usize, start: Start) {
        if row >= self.since.len() {
            self.since.resize(row + 1, 0);
        }
        self.since[row] = start.since;
        self.shifts.set(row, start.shift, self.since.capacity());
        // The column would make this test itself, but on an array in memory, which takes longer than the rest of a switch.
        let [a, b, c, d] = start.timer.words();
        if a | b | c | d != 0 || !self.timers.is_blank() {
            self.timers.set(row, [a, b, c, d], self.since.capacity());
        }
    }

    #[inline]
    pub fn advance(&mut self, elapsed: u64) {
        self.now = (self.now + elapsed).min(1 << 62);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.shifts.shrink_to(rows);
        self.timers.shrink_to(rows);
        self.since.truncate(rows);
        self.since.shrink_to_fit();
    }
}
