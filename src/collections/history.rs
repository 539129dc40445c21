//! Which rows differ between two copies of one thing, found without looking at the rows.
//!
//! Copies share the ticks that they have in common. Whatever either has changed since the last of those may differ.
//!
//! ```text
//! game       a ─ b ─ c ─ f ─ open
//! snapshot   a ─ b ─ c ─ d ─ e          differ in at most the rows of d, e, f and open
//! ```
//!
//! Rows that are busy tend to stay so. Each tick therefore knows which of its rows are *fresh*, that is, not in the tick before,
//! and a run of ticks is covered by the first one and the fresh rows of the rest.

use super::Rows;
use super::changes::Changes;
use crate::work::Counter;
use std::collections::VecDeque;
use std::sync::Arc;

/// Copies that parted longer ago than this many ticks are taken to differ throughout.
const MOST_TICKS: usize = 128;

/// While it is off it is one null pointer, and notes nothing.
#[derive(Debug, Default)]
pub(crate) struct History(Option<Box<Log>>);

#[derive(Clone, Debug)]
struct Log {
    /// Never empty. The last is number `count`.
    ticks: VecDeque<Arc<Tick>>,
    count: u64,
    /// Since the last.
    open: Changes,
}

/// It is known by its address.
#[derive(Debug)]
struct Tick {
    changes: Changes,
    fresh: Vec<u32>,
}

impl History {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// `rows` is how many there are, here and below.
    pub fn turn_on(&mut self, rows: usize) {
        self.0.get_or_insert_with(|| {
            let first = Tick { changes: Changes::new(rows), fresh: Vec::new() };
            Box::new(Log { ticks: [Arc::new(first)].into(), count: 0, open: Changes::new(rows) })
        });
    }

    /// Parts it from every copy, after a change to all rows.
    pub fn restart(&mut self, rows: usize) {
        if self.0.take().is_some() {
            self.turn_on(rows);
        }
    }

    #[inline(always)]
    pub fn note(&mut self, row: usize) {
        if let Some(log) = &mut self.0 {
            log.open.note(row);
        }
    }

    #[inline(always)]
    pub fn note_rows(&mut self, rows: Rows) {
        if let Some(log) = &mut self.0 {
            log.open.note_rows(rows);
        }
    }

    #[inline]
    pub fn end_tick(&mut self, rows: usize) {
        if let Some(log) = self.0.as_mut().filter(|log| !log.open.is_empty()) {
            log.end_tick(rows);
        }
    }

    /// Appends the rows in which the two may differ, in any order and some more than once. It says whether it has done so, which
    /// it does not if they are unknown, or if that would make `rows` longer than `most`.
    pub fn append_difference(&self, other: &Self, rows: &mut Vec<u32>, most: usize) -> bool {
        let (Some(a), Some(b)) = (&self.0, &other.0) else { return false };
        let Some(shared) = a.last_shared(b) else { return false };
        let mut append = |more: &[u32]| {
            rows.len() + more.len() <= most && {
                rows.extend_from_slice(more);
                true
            }
        };
        let ticks = [a, b].map(|log| log.since(shared));
        let firsts = ticks.clone().map(|mut ticks| ticks.next());
        let mut changes = ticks.clone().into_iter().flatten().map(|tick| &tick.changes);
        if changes.any(Changes::is_all) || a.open.is_all() || b.open.is_all() {
            return false;
        }

        // Where both have gone on, the tick that they share may cover the next of each at half the cost.
        let fork = &a.tick(shared).expect("it is shared").changes;
        let starts_at_fork = firsts.iter().all(Option::is_some) && !fork.is_all() && {
            let saved = firsts.iter().flatten().map(|tick| tick.changes.len() - tick.fresh.len());
            fork.len() < saved.sum()
        };
        let firsts = firsts.into_iter().flatten().map(|tick| &tick.changes);
        let whole = firsts.filter(|_| !starts_at_fork).chain(starts_at_fork.then_some(fork));
        let rest = ticks.into_iter().flat_map(|ticks| ticks.skip(usize::from(!starts_at_fork)));
        let lists = whole.chain([&a.open, &b.open]).flat_map(Changes::lists);
        lists.chain(rest.map(|tick| tick.fresh.as_slice())).all(&mut append)
    }

    /// The rows in which the two may differ, if copying those one by one is quicker than copying all `count`.
    pub fn few_differing<'a>(
        &self,
        other: &Self,
        count: usize,
        space: &'a mut Vec<u32>,
    ) -> Option<&'a mut Vec<u32>> {
        space.clear();
        let are_few = self.append_difference(other, space, 16 + count / 16);
        Counter::RowsVisited.add(if are_few { space.len() } else { count });
        are_few.then_some(space)
    }
}

/// Drops the rows that only the longer of two copies has. Mostly there are none, which vector code finds quickly.
pub(crate) fn keep_below(rows: &mut Vec<u32>, count: usize) -> &[u32] {
    if rows.iter().fold(false, |any, &row| any | (row >= count as u32)) {
        rows.retain(|&row| row < count as u32);
    }
    rows
}

impl Log {
    fn tick(&self, number: u64) -> Option<&Arc<Tick>> {
        self.ticks.iter().nth_back(usize::try_from(self.count - number).ok()?)
    }

    /// The number of the last tick that both have.
    fn last_shared(&self, other: &Self) -> Option<u64> {
        (0..=self.count.min(other.count))
            .rev()
            .map_while(|number| Some((number, self.tick(number)?, other.tick(number)?)))
            .find_map(|(number, a, b)| Arc::ptr_eq(a, b).then_some(number))
    }

    fn since(&self, number: u64) -> impl Iterator<Item = &Arc<Tick>> + Clone {
        self.ticks.range(self.ticks.len() - (self.count - number) as usize..)
    }

    fn end_tick(&mut self, rows: usize) {
        let changes = self.open.take(rows);
        let fresh = changes.not_in(&self.ticks[self.ticks.len() - 1].changes);
        self.push(Arc::new(Tick { changes, fresh }));
    }

    fn push(&mut self, tick: Arc<Tick>) {
        if self.ticks.len() > MOST_TICKS {
            self.ticks.pop_front();
        }
        self.ticks.push_back(tick);
        self.count += 1;
    }
}

impl Clone for History {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        let (Some(own), Some(other)) = (&mut self.0, &source.0) else {
            return *self = source.clone();
        };
        // Most of their ticks are the same, and each clone of one is an atomic operation.
        if let Some(shared) = own.last_shared(other) {
            own.ticks.truncate(own.ticks.len() - (own.count - shared) as usize);
            other.since(shared).for_each(|tick| own.push(tick.clone()));
        } else {
            own.ticks.clone_from(&other.ticks);
        }
        own.count = other.count;
        own.open.clone_from(&other.open);
    }
}
