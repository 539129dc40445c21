//! The rows that change in one tick.

use super::Rows;
use crate::reuse::clone_reusing;

/// They are appended to lists, since marking each in a bit set would be a cache miss.
#[derive(Debug)]
pub(super) struct Changes {
    /// The first selection that came out of order, as it came. That is mostly a state's list, which keeps its order from tick to tick.
    listed: Vec<u32>,
    /// The other rows. They are put in order, without repeats, when the tick ends or they pass `most`.
    noted: Vec<u32>,
    /// With over half as many rows as this, no list is kept: they count as all.
    most: usize,
    is_all: bool,
}

clone_reusing!(for Changes { listed, noted, most, is_all });

impl Changes {
    /// For a table of so many `rows`.
    pub fn new(rows: usize) -> Self {
        Self { listed: Vec::new(), noted: Vec::new(), most: Self::most(rows), is_all: false }
    }

    fn most(rows: usize) -> usize {
        64 + rows / 8
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0 && !self.is_all
    }

    pub fn is_all(&self) -> bool {
        self.is_all
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.listed.len() + self.noted.len()
    }

    /// The rows, unless they are [all](Self::is_all).
    pub fn lists(&self) -> [&[u32]; 2] {
        [&self.listed, &self.noted]
    }

    /// Out of line, so that what does not track pays only for a test.
    #[inline(never)]
    pub fn note(&mut self, row: usize) {
        if !self.is_all {
            self.noted.push(row as u32);
            if self.noted.len() > self.most {
                self.tidy();
            }
        }
    }

    #[inline(never)]
    pub fn note_rows(&mut self, rows: Rows) {
        match rows {
            _ if self.is_all || 2 * rows.len() > self.most => return self.note_all(),
            Rows::List(list) if list == self.listed => {}
            Rows::List(list) if self.listed.is_empty() && !list.is_sorted() => {
                self.listed.extend_from_slice(list)
            }
            _ => rows.for_each(|row| self.noted.push(row as u32)),
        }
        if self.noted.len() > self.most {
            self.tidy();
        }
    }

    fn note_all(&mut self) {
        self.is_all = true;
        self.listed.clear();
        self.noted.clear();
    }

    fn tidy(&mut self) {
        // This sort merges the runs that selections leave.
        self.noted.sort();
        self.noted.dedup();
        if 2 * self.noted.len() > self.most {
            self.note_all();
        }
    }

    /// Ends the tick, and starts one for a table of so many `rows`.
    pub fn take(&mut self, rows: usize) -> Self {
        self.tidy();
        let ended = self.clone();
        self.listed.clear();
        self.noted.clear();
        (self.most, self.is_all) = (Self::most(rows), false);
        ended
    }

    /// The rows that `before` lacks, and perhaps a few that it has. Both have ended.
    pub fn not_in(&self, before: &Self) -> Vec<u32> {
        // A row leaves a state's list by having the last take its place, so the others stand where they stood.
        let (kept, added) = self.listed.split_at(self.listed.len().min(before.listed.len()));
        let mut fresh = added.to_vec();
        let moved = kept.iter().zip(&before.listed).filter(|(own, old)| own != old);
        moved.for_each(|(&own, _)| fresh.push(own));
        let mut old = before.noted.iter().peekable();
        for row in &self.noted {
            while old.next_if(|&old| old < row).is_some() {}
            if old.peek() != Some(&row) {
                fresh.push(*row);
            }
        }
        fresh
    }
}
