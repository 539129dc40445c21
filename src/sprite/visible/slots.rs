//! Which slot of a layer each row has.

use crate::collections::{Bits, LazyColumn, Word};
use crate::kernel::sort;
use crate::sprite::tuning;

/// A row that leaves the view keeps its slot until it changes or the slot is needed, so a view that comes back sends nothing again.
#[derive(Debug, Default)]
pub(super) struct Slots {
    /// The rows that have a slot, whether they are in view or not.
    pub kept: Bits,
    /// It means nothing for other rows.
    of_row: LazyColumn<u32>,
    /// The slots to give out next are last.
    free: Vec<u32>,
    /// How many slots the layer has.
    pub count: usize,
    /// Working space for sorting `free`.
    spare: Vec<u32>,
}

impl Slots {
    pub fn clear(&mut self) {
        self.kept.clear();
        self.free.clear();
        self.count = 0;
    }

    /// By row.
    #[inline(always)]
    pub fn of_rows(&self) -> &[u32] {
        self.of_row.written()
    }

    /// Frees the slots of those of `rows` that have one.
    #[inline]
    pub fn free(&mut self, rows: Word) {
        let rows = rows.and(self.kept.mask_at(rows.base));
        if rows.mask != 0 {
            self.free.extend(rows.map(|row| self.of_row.get(row)));
            self.kept.remove_word(rows);
        }
    }

    /// Frees slots for `needed` rows to come, at the expense of kept rows that are not `shown`, if there are enough of those to be
    /// worth it. The field has room for `rows`.
    pub fn prepare(&mut self, needed: usize, shown: &Bits, rows: usize) {
        self.kept.reserve(rows);
        self.of_row.first_rows_mut(rows, rows);
        let (hidden, batch) =
            (self.kept.len() + needed - shown.len(), tuning::eviction_batch(shown.len()));
        if needed <= self.free.len() || hidden < batch {
            return;
        }
        let Self { kept, of_row, free, spare, .. } = self;
        let first_evicted = free.len();
        kept.retain_words(|word| {
            let evicted = word.and(if free.len() < needed.max(batch) {
                !shown.mask_at(word.base)
            } else {
                0
            });
            free.extend(evicted.map(|row| row as u32));
            word.mask & !evicted.mask
        });
        // In a loop of their own, the cache misses of scattered rows overlap.
        free[first_evicted..].iter_mut().for_each(|row| *row = of_row.get(*row as usize));
        // The rows that come in one frame then get slots that lie close together, and are sent in one write.
        sort::rows(free, spare);
        free.reverse();
    }

    /// Gives each of `rows` a slot. They have none.
    #[inline]
    pub fn give(&mut self, rows: Word) {
        self.kept.insert_word(rows);
        for row in rows {
            let slot = self.free.pop().unwrap_or_else(|| {
                self.count += 1;
                self.count as u32 - 1
            });
            self.of_row.set(row, slot, 0);
        }
    }
}
