//! Which rows differ between two copies of one thing, found without looking at the rows.
//!
//! Copies share the ticks that they have in common. Whatever either has changed since the last of those may differ.
//!
//! ```text
//! game       a ─ b ─ c ─ f ─ open
//! snapshot   a ─ b ─ c ─ d ─ e          differ in at most the rows of d, e, f and open
//! ```

use super::{Bits, Rows, Word};
use crate::work::Counter;
use std::collections::VecDeque;
use std::sync::Arc;

/// Copies that parted longer ago than this many ticks are taken to differ throughout.
const MOST_TICKS: usize = 128;

/// While it is off it is one null pointer, and notes nothing.
#[derive(Debug, Default)]
pub(crate) struct History(Option<Box<Log>>);

#[derive(Debug)]
struct Log {
    /// Never empty. The last is number `count`.
    ticks: VecDeque<Arc<Tick>>,
    count: u64,
    /// The rows that have changed since the last.
    open: Bits,
}

/// It is known by its address. Those that change the same rows share their list.
#[derive(Debug, Default)]
struct Tick(Arc<[Word]>);

impl History {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn turn_on(&mut self) {
        self.0.get_or_insert_with(|| {
            Box::new(Log { ticks: [Arc::default()].into(), count: 0, open: Bits::default() })
        });
    }

    /// Parts it from every copy, after a change to all rows.
    pub fn restart(&mut self) {
        if self.0.take().is_some() {
            self.turn_on();
        }
    }

    #[inline(always)]
    pub fn note(&mut self, row: usize) {
        if let Some(log) = &mut self.0 {
            log.note(Word::of(row));
        }
    }

    #[inline(always)]
    pub fn note_word(&mut self, word: Word) {
        if let Some(log) = &mut self.0 {
            log.note(word);
        }
    }

    #[inline]
    pub fn note_rows(&mut self, rows: Rows) {
        match (&mut self.0, rows) {
            (None, _) => {}
            (Some(log), Rows::List(rows)) => {
                rows.iter().for_each(|&row| log.open.insert(row as usize))
            }
            (Some(log), _) => rows.for_each_word(|word| log.open.insert_word(word)),
        }
    }

    #[inline]
    pub fn end_tick(&mut self) {
        if let Some(log) = self.0.as_mut().filter(|log| log.open.len() > 0) {
            log.end_tick();
        }
    }

    /// Sets `rows` to those in which the two may differ, and says whether that is known.
    pub fn difference(&self, other: &Self, rows: &mut Bits) -> bool {
        let (Some(a), Some(b)) = (&self.0, &other.0) else { return false };
        let mut numbers = (0..=a.count.min(b.count))
            .rev()
            .map_while(|number| Some((number, a.tick(number)?, b.tick(number)?)));
        let Some((shared, ..)) = numbers.find(|(_, a, b)| Arc::ptr_eq(a, b)) else { return false };
        rows.clear();
        let mut last = None;
        for log in [a, b] {
            rows.insert_all(&log.open);
            for Tick(words) in
                (shared + 1..=log.count).filter_map(|number| log.tick(number)).map(|tick| &**tick)
            {
                if !last.replace(words).is_some_and(|last| Arc::ptr_eq(last, words)) {
                    words.iter().for_each(|&word| rows.insert_word(word));
                }
            }
        }
        true
    }

    /// As [`difference`](Self::difference), and whether copying those rows one by one is quicker than copying all `count`.
    pub fn few_differ(&self, other: &Self, rows: &mut Bits, count: usize) -> bool {
        let are_few = self.difference(other, rows) && rows.len() <= 16 + count / 16;
        Counter::RowsVisited.add(if are_few { rows.len() } else { count });
        are_few
    }
}

impl Log {
    /// Out of line, so that what does not track pays only for a test.
    #[inline(never)]
    fn note(&mut self, word: Word) {
        self.open.insert_word(word);
    }

    fn tick(&self, number: u64) -> Option<&Arc<Tick>> {
        self.ticks.iter().nth_back(usize::try_from(self.count - number).ok()?)
    }

    fn end_tick(&mut self) {
        let last = &self.ticks[self.ticks.len() - 1].0;
        let words = if self.open.words().eq(last.iter().copied()) {
            last.clone()
        } else {
            self.open.words().collect()
        };
        self.open.clear();
        if self.ticks.len() > MOST_TICKS {
            self.ticks.pop_front();
        }
        self.ticks.push_back(Arc::new(Tick(words)));
        self.count += 1;
    }
}

impl Clone for History {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|log| {
            Box::new(Log { ticks: log.ticks.clone(), count: log.count, open: log.open.clone() })
        }))
    }

    fn clone_from(&mut self, source: &Self) {
        let (Some(own), Some(other)) = (&mut self.0, &source.0) else {
            return *self = source.clone();
        };
        own.ticks.clone_from(&other.ticks);
        own.count = other.count;
        own.open.refill(other.open.words());
    }
}
