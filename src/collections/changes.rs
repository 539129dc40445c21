//! The rows that change in one tick.

use super::{Bits, Rows};
use crate::reuse::clone_reusing;

/// A set of rows that is cheap to add to. A few rows are appended to lists, since marking each in a bit set would be a cache miss.
/// Once the lists pass [`Changes::most_listed`] they move into a bit set, which is then the smaller.
#[derive(Debug)]
pub(super) struct Changes {
    /// The first selection that was not in row order, in the order that it came. That is mostly a state's list, which keeps its
    /// order from tick to tick, so that two ticks can be compared without a sort.
    listed: Vec<u32>,
    /// The other rows. They are sorted, and repeats removed, when the tick ends.
    noted: Vec<u32>,
    /// While this has rows, the lists are empty.
    dense: Bits,
    /// How many rows the table had when the tick began.
    table_rows: usize,
}

clone_reusing!(for Changes { listed, noted, dense, table_rows });

impl Changes {
    pub fn new(table_rows: usize) -> Self {
        Self { listed: Vec::new(), noted: Vec::new(), dense: Bits::default(), table_rows }
    }

    pub fn table_rows(&self) -> usize {
        self.table_rows
    }

    /// Past an eighth of the table, a snapshot copies whole columns anyway, and the lists take four times a bit set's memory.
    fn most_listed(&self) -> usize {
        64 + self.table_rows / 8
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.listed_len() + self.dense.len() == 0
    }

    #[inline]
    pub fn listed_len(&self) -> usize {
        self.listed.len() + self.noted.len()
    }

    pub fn lists(&self) -> [&[u32]; 2] {
        [&self.listed, &self.noted]
    }

    pub fn dense(&self) -> &Bits {
        &self.dense
    }

    /// This is out of line, so that a table that does not track its changes pays only for a test.
    #[inline(never)]
    pub fn note(&mut self, row: usize) {
        if self.needs_bits_for(1) { self.dense.insert(row) } else { self.noted.push(row as u32) }
    }

    #[inline(never)]
    pub fn note_rows(&mut self, rows: Rows) {
        match rows {
            Rows::List(list) if list == self.listed => {}
            _ if self.needs_bits_for(rows.len()) => {
                rows.for_each_word(|word| self.dense.insert_word(word))
            }
            Rows::List(list) if self.listed.is_empty() && !list.is_sorted() => {
                self.listed.extend_from_slice(list)
            }
            _ => rows.for_each(|row| self.noted.push(row as u32)),
        }
    }

    /// Whether `more` rows belong in the bit set. If they do, the lists have been moved into it.
    #[inline]
    fn needs_bits_for(&mut self, more: usize) -> bool {
        if self.dense.len() == 0 {
            if self.listed_len() + more <= self.most_listed() {
                return false;
            }
            // Several verbs on one small selection note the same rows again and again.
            if 2 * more <= self.most_listed() {
                self.remove_repeats();
                if 2 * self.listed_len() <= self.most_listed() {
                    return false;
                }
            }
            self.dense.reserve(self.table_rows);
            let rows = self.listed.drain(..).chain(self.noted.drain(..));
            rows.for_each(|row| self.dense.insert(row as usize));
        }
        true
    }

    fn remove_repeats(&mut self) {
        // The stable sort is the quicker here, since it merges the sorted runs that selections leave.
        self.noted.sort();
        self.noted.dedup();
    }

    /// Gives the ended tick, and starts the next for a table that now has `table_rows`.
    pub fn take(&mut self, table_rows: usize) -> Self {
        self.remove_repeats();
        let dense = std::mem::take(&mut self.dense);
        let ended = Self { dense, ..self.clone() };
        self.listed.clear();
        self.noted.clear();
        self.table_rows = table_rows;
        ended
    }

    /// The rows of these lists that the lists of `before` lack, and perhaps a few that they have. Both ticks have ended.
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
