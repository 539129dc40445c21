//! Which rows differ between two copies of one thing, found without looking at the rows.
//!
//! Copies share the ticks that they have in common. Whatever either has changed since the last of those may differ.
//!
//! ```text
//! game       c ─ f ─ open
//! snapshot   c ─ d ─ e          they differ in at most the rows of d, e, f and open
//! ```
//!
//! Rows that are busy tend to stay so. Each tick therefore knows which of its rows are *fresh*, that is, not in the tick before,
//! and a run of ticks is covered by the first one and the fresh rows of the rest.
//!
//! A copy keeps its ticks only back to the oldest one at which another live copy stands or branches off, which is `c` above.

use super::Rows;
use super::changes::Changes;
use crate::work::Counter;
use std::collections::VecDeque;
use std::sync::Arc;

/// Copies that parted longer ago than this many ticks are taken to differ throughout. It bounds the memory that a checkpoint holds on to.
const MOST_TICKS: usize = 128;

/// Copying a row by itself costs about as much as streaming through this many.
const ROWS_STREAMED_PER_ROW_COPIED: usize = 16;

/// While it is off it is one null pointer, and notes nothing.
#[derive(Debug, Default)]
pub(crate) struct History(Option<Box<Log>>);

#[derive(Clone, Debug)]
struct Log {
    /// Never empty. The last is number `count`.
    ticks: VecDeque<Arc<Tick>>,
    count: u64,
    /// What has changed since the last tick ended.
    open: Changes,
    /// The `followers` of the last tick.
    follows: Arc<()>,
}

/// Two ticks are the same if they have the same address.
#[derive(Debug)]
struct Tick {
    changes: Changes,
    fresh: Vec<u32>,
    /// Each tick or open tick that comes right after this one holds a clone, so the count says how many there are.
    followers: Arc<()>,
    _follows: Arc<()>,
}

impl History {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// `table_rows` is how many rows the table has, live or not, here and below.
    pub fn turn_on(&mut self, table_rows: usize) {
        self.0.get_or_insert_with(|| Box::new(Log::new(table_rows)));
    }

    /// Parts it from every copy, after a change to all rows.
    pub fn restart(&mut self) {
        if let Some(log) = &mut self.0 {
            **log = Log::new(log.open.table_rows());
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
    pub fn end_tick(&mut self, table_rows: usize) {
        if let Some(log) = &mut self.0 {
            log.end_tick(table_rows);
        }
    }

    /// Appends the rows in which the two may differ, in any order and some more than once. It gives false instead if those rows
    /// are unknown, or if they would make `rows` longer than `most`.
    pub fn append_difference(&self, other: &Self, rows: &mut Vec<u32>, most: usize) -> bool {
        let (Some(a), Some(b)) = (&self.0, &other.0) else { return false };
        let Some(shared) = a.last_shared(b) else { return false };
        let ticks = [a, b].map(|log| log.since(shared));
        let firsts = ticks.clone().map(|mut ticks| ticks.next());

        // Each side needs all of its first tick, and the fresh rows of the others. Where both sides have gone on, the tick
        // that they share may cover both first ticks at half the cost, and then these too need only their fresh rows.
        let fork = &a.tick(shared).expect("it is shared").changes;
        let starts_at_fork = firsts.iter().all(Option::is_some) && {
            let ticks = firsts.iter().flatten();
            fork.listed_len() < ticks.map(|tick| tick.changes.listed_len() - tick.fresh.len()).sum()
        };
        let firsts = firsts.into_iter().flatten().map(|tick| &tick.changes);
        let whole = firsts.filter(|_| !starts_at_fork).chain(starts_at_fork.then_some(fork));
        let rest = ticks.clone().map(|ticks| ticks.skip(usize::from(!starts_at_fork)));
        let fresh = rest.into_iter().flatten().map(|tick| tick.fresh.as_slice());
        let lists = whole.chain([&a.open, &b.open]).flat_map(Changes::lists).chain(fresh);

        // A tick that kept a bit set has no lists.
        let changes = ticks.into_iter().flatten().map(|tick| &tick.changes);
        let sets = changes.chain([&a.open, &b.open]).map(Changes::dense);

        let lengths = lists.clone().map(<[u32]>::len).chain(sets.clone().map(|set| set.len()));
        if rows.len() + lengths.sum::<usize>() > most {
            return false;
        }
        lists.for_each(|list| rows.extend_from_slice(list));
        sets.for_each(|set| set.iter().for_each(|row| rows.push(row as u32)));
        true
    }

    /// The rows in which the two may differ, if copying those one by one is quicker than copying all `table_rows`.
    pub fn few_differing<'a>(
        &self,
        other: &Self,
        table_rows: usize,
        space: &'a mut Vec<u32>,
    ) -> Option<&'a mut Vec<u32>> {
        space.clear();
        let most = 16 + table_rows / ROWS_STREAMED_PER_ROW_COPIED;
        let are_few = self.append_difference(other, space, most);
        Counter::RowsVisited.add(if are_few { space.len() } else { table_rows });
        are_few.then_some(space)
    }
}

/// Drops the rows from `count` on, which only the longer of two copies has. Mostly there are none, which vector code finds quickly.
pub(crate) fn keep_below(rows: &mut Vec<u32>, count: usize) -> &[u32] {
    if rows.iter().fold(false, |any, &row| any | (row >= count as u32)) {
        rows.retain(|&row| row < count as u32);
    }
    rows
}

impl Log {
    fn new(table_rows: usize) -> Self {
        let (changes, follows) = (Changes::new(table_rows), Arc::new(()));
        let followers = follows.clone();
        let first = Tick { changes, fresh: Vec::new(), followers, _follows: Arc::default() };
        Self { ticks: [Arc::new(first)].into(), count: 0, open: Changes::new(table_rows), follows }
    }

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

    /// The ticks after this one.
    fn since(&self, number: u64) -> impl Iterator<Item = &Arc<Tick>> + Clone {
        self.ticks.range(self.ticks.len() - (self.count - number) as usize..)
    }

    fn end_tick(&mut self, table_rows: usize) {
        if !self.open.is_empty() {
            let changes = self.open.take(table_rows);
            let fresh = changes.not_in(&self.ticks[self.ticks.len() - 1].changes);
            let _follows = std::mem::take(&mut self.follows);
            let followers = self.follows.clone();
            self.ticks.push_back(Arc::new(Tick { changes, fresh, followers, _follows }));
            self.count += 1;
        }
        self.drop_old_ticks();
    }

    fn drop_old_ticks(&mut self) {
        // The tick holds one count, and this log's next tick another. Any more belong to other copies.
        let is_needed = |tick: &Tick| Arc::strong_count(&tick.followers) > 2;
        while self.ticks.len() > MOST_TICKS || self.ticks.len() > 1 && !is_needed(&self.ticks[0]) {
            self.ticks.pop_front();
        }
    }
}

impl Clone for History {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// A history that is on stays on, so that restoring an old copy never ends a game's tracking.
    fn clone_from(&mut self, source: &Self) {
        let Some(other) = &source.0 else { return self.restart() };
        let Some(own) = &mut self.0 else { return *self = source.clone() };
        // Most of their ticks are the same, and each clone of one is an atomic operation.
        if let Some(shared) = own.last_shared(other) {
            own.ticks.truncate(own.ticks.len() - (own.count - shared) as usize);
            own.ticks.extend(other.since(shared).cloned());
        } else {
            own.ticks.clone_from(&other.ticks);
        }
        own.count = other.count;
        own.open.clone_from(&other.open);
        own.follows = other.follows.clone();
        own.drop_old_ticks();
    }
}
