//! When rows are due to leave their states.
//!
//! Rows that wait equally long expire in the order they entered, so a queue finds them without
//! looking at the rest. A row that leaves early keeps its entry, which is ignored when it comes up.

use crate::reuse::clone_reusing;
use crate::work::Counter;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

/// A deadline and a row.
type Timer = (u64, u32);

#[derive(Debug, Default)]
pub(super) struct Timers {
    in_order: VecDeque<Timer>,
    /// Those that would not have fitted the order: clips at other speeds, or rows given an age.
    others: BinaryHeap<Reverse<Timer>>,
}

clone_reusing!(for Timers { in_order, others });

impl Timers {
    #[inline]
    pub fn push(&mut self, deadline: u64, row: usize) {
        if self.in_order.back().is_none_or(|&(last, _)| last <= deadline) {
            self.in_order.push_back((deadline, row as u32));
        } else {
            self.others.push(Reverse((deadline, row as u32)));
        }
    }

    #[inline]
    pub fn pop_due(&mut self, now: u64) -> Option<Timer> {
        Counter::RowsVisited.add(1);
        if self.in_order.front().is_some_and(|&(deadline, _)| deadline <= now) {
            return self.in_order.pop_front();
        }
        self.others.peek().filter(|Reverse((deadline, _))| *deadline <= now)?;
        self.others.pop().map(|Reverse(timer)| timer)
    }

    #[inline]
    pub fn next_deadline(&self) -> u64 {
        let first = |timer: Option<&Timer>| timer.map_or(u64::MAX, |timer| timer.0);
        first(self.in_order.front()).min(first(self.others.peek().map(|timer| &timer.0)))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    /// Replaces all entries with `timers`.
    pub fn refill(&mut self, timers: impl Iterator<Item = Timer>) {
        self.others.clear();
        self.in_order.clear();
        self.in_order.extend(timers);
        Counter::RowsVisited.add(self.in_order.len());
        self.in_order.make_contiguous().sort_unstable();
    }
}
