//! The recent changes to a field, from which each draw list patches what it kept.

use crate::collections::{Bits, WORD, Word};
use crate::sprite::tuning::{JOURNAL_ENTRIES_PER_WORD, MIN_JOURNAL_ENTRIES};
use std::sync::Arc;

/// One entry of a journal: some of 64 neighbouring rows have changed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    mask: u64,
    base: u32,
    pub is_moved: bool,
    pub is_restyled: bool,
}

impl Change {
    #[inline]
    pub fn rows(self) -> Word {
        Word { base: self.base as usize, mask: self.mask }
    }
}

/// A ring buffer of changes. The field writes to it without knowing its readers, and each draw list has a
/// [`Bookmark`]. A list whose next entry has been overwritten reads all its rows. With no readers, nothing is written.
///
/// ```text
/// entry number    4   5 | 6   7   8   9   10  11  12  13 |     written = 14
///           overwritten |<------- a ring of 8 ---------->|
/// a bookmark      ^ reads all rows        ^ reads the rows of entries 10 to 13
/// ```
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Each bookmark holds a clone. Its address identifies the journal, and its count tells whether any list
    /// is reading.
    token: Arc<()>,
    /// Entry `n` is at `n % ring.len()`. The length is a power of two.
    ring: Vec<Change>,
    /// How many entries have ever been written.
    written: u64,
    /// The entries before this one cannot be read, even if the ring is long enough to hold them.
    lost: u64,
}

impl Journal {
    /// Notes that these rows look different, but have the same position and depth.
    #[inline]
    pub fn restyled(&mut self, rows: Word) {
        self.write(rows, false, true);
    }

    /// Notes that these rows have another position, and look the same.
    #[inline]
    pub fn moved(&mut self, rows: Word) {
        self.write(rows, true, false);
    }

    /// Notes that these rows came or went, or that anything about them may have changed.
    #[inline]
    pub fn replaced(&mut self, rows: Word) {
        self.write(rows, true, true);
    }

    #[inline]
    pub fn all_moved(&mut self, rows: &Bits) {
        if rows.len() > 0 && self.is_read() {
            rows.words().for_each(|word| self.moved(word));
        }
    }

    /// Makes every list read all the rows that it shows again.
    pub fn all_changed(&mut self) {
        self.written += 1;
        self.lost = self.written;
    }

    #[inline]
    fn is_read(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    #[inline]
    fn write(&mut self, rows: Word, is_moved: bool, is_restyled: bool) {
        if self.is_read() {
            if self.ring.len() <= JOURNAL_ENTRIES_PER_WORD * rows.base / WORD {
                self.grow(rows.base);
            }
            let index = self.written as usize & (self.ring.len() - 1);
            self.ring[index] =
                Change { mask: rows.mask, base: rows.base as u32, is_moved, is_restyled };
            self.written += 1;
        }
    }

    /// Makes the ring long enough for a field that has this row. It doubles by repeating its contents, which
    /// leaves each entry at the index where the longer ring looks for it.
    #[cold]
    fn grow(&mut self, row: usize) {
        if self.ring.is_empty() {
            self.ring.resize(MIN_JOURNAL_ENTRIES, Change::default());
        }
        self.lost = self.lost.max(self.written.saturating_sub(self.ring.len() as u64));
        while self.ring.len() <= JOURNAL_ENTRIES_PER_WORD * row / WORD {
            self.ring.extend_from_within(..);
        }
    }

    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { token: self.token.clone(), read: self.written }
    }

    pub(crate) fn owns(&self, bookmark: &Bookmark) -> bool {
        Arc::ptr_eq(&self.token, &bookmark.token)
    }

    /// The changes after `bookmark`, unless some are lost.
    pub(crate) fn since(
        &self,
        bookmark: &Bookmark,
    ) -> Option<impl Iterator<Item = Change> + use<'_>> {
        let read = bookmark.read;
        let is_whole = self.owns(bookmark)
            && read >= self.lost
            && self.written - read <= self.ring.len() as u64;
        is_whole.then(|| {
            (read..self.written).map(|index| self.ring[index as usize & (self.ring.len() - 1)])
        })
    }
}

/// A clone belongs to another field, which no list has read. After `clone_from`, any row may have changed.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.all_changed();
    }
}

/// How far one draw list has read one journal.
#[derive(Debug)]
pub(crate) struct Bookmark {
    token: Arc<()>,
    read: u64,
}
