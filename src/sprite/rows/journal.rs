//! The recent changes to a field, from which each draw list patches what it kept.

use crate::collections::{Bits, WORD, Word};
use std::sync::Arc;

/// A list that has missed more changes than the ring holds starts afresh. It holds at least this many, and
/// enough for every row of the field to change in bulk several times.
const LEAST_CAPACITY: usize = 1 << 14;

/// Something happened to some of 64 rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    mask: u64,
    base: u32,
    /// Whether they came, went, moved or changed depth. If not, only their look changed.
    pub is_move: bool,
}

impl Change {
    #[inline]
    pub fn rows(self) -> Word {
        Word { base: self.base as usize, mask: self.mask }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Each reader holds a clone, which both names the journal and shows that it is being read.
    token: Arc<()>,
    /// Its length is a power of two.
    ring: Vec<Change>,
    /// The changes ever written, and how many of those are out of reach whatever the ring holds.
    written: u64,
    lost: u64,
}

impl Journal {
    #[inline]
    pub fn restyled(&mut self, rows: Word) {
        self.write(rows, false);
    }

    #[inline]
    pub fn moved(&mut self, rows: Word) {
        self.write(rows, true);
    }

    #[inline]
    pub fn all_moved(&mut self, rows: &Bits) {
        if rows.len() > 0 && self.is_read() {
            rows.words().for_each(|word| self.moved(word));
        }
    }

    pub fn all_changed(&mut self) {
        self.written += 1;
        self.lost = self.written;
    }

    #[inline]
    fn is_read(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    #[inline]
    fn write(&mut self, rows: Word, is_move: bool) {
        if self.is_read() {
            if self.ring.len() <= 4 * rows.base / WORD {
                self.grow(rows.base);
            }
            let index = self.written as usize & (self.ring.len() - 1);
            self.ring[index] = Change { mask: rows.mask, base: rows.base as u32, is_move };
            self.written += 1;
        }
    }

    /// Repeating the old entries leaves each where the longer ring looks for it.
    #[cold]
    fn grow(&mut self, row: usize) {
        if self.ring.is_empty() {
            self.ring.resize(LEAST_CAPACITY, Change::default());
        }
        self.lost = self.lost.max(self.written.saturating_sub(self.ring.len() as u64));
        while self.ring.len() <= 4 * row / WORD {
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

/// A clone is another field, and a restored field has changed throughout.
impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.all_changed();
    }
}

#[derive(Debug)]
pub(crate) struct Bookmark {
    token: Arc<()>,
    read: u64,
}
