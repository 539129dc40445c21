//! The recent changes to a field, from which each draw list patches what it kept.

use std::sync::Arc;

/// A list that has missed more changes than this starts afresh, which by then is as cheap.
const CAPACITY: usize = 1 << 14;
const MOVED: u32 = 1 << 31;

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    /// Its look changed, but not its place in the order.
    Restyled(usize),
    /// It came, went, moved, or changed depth.
    Moved(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// Each reader holds a clone, which both names the journal and shows that it is being read.
    token: Arc<()>,
    ring: Vec<u32>,
    written: u64,
}

impl Journal {
    #[inline]
    pub fn restyled(&mut self, row: usize) {
        self.write(row as u32);
    }

    #[inline]
    pub fn moved(&mut self, row: usize) {
        self.write(row as u32 | MOVED);
    }

    pub fn many_moved(&mut self, count: usize, rows: impl Iterator<Item = usize>) {
        if count < CAPACITY && self.is_read() {
            rows.for_each(|row| self.moved(row));
        } else {
            self.all_changed();
        }
    }

    pub fn all_changed(&mut self) {
        self.written += CAPACITY as u64 + 1;
    }

    #[inline]
    fn is_read(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }

    #[inline]
    fn write(&mut self, entry: u32) {
        if self.is_read() {
            if self.ring.is_empty() {
                self.ring.resize(CAPACITY, 0);
            }
            self.ring[self.written as usize % CAPACITY] = entry;
            self.written += 1;
        }
    }

    pub(super) fn bookmark(&self) -> Bookmark {
        Bookmark { token: self.token.clone(), read: self.written }
    }

    pub(super) fn owns(&self, bookmark: &Bookmark) -> bool {
        Arc::ptr_eq(&self.token, &bookmark.token)
    }

    /// The changes after `bookmark`, unless some are lost.
    pub(super) fn since(
        &self,
        bookmark: &Bookmark,
    ) -> Option<impl ExactSizeIterator<Item = Change> + use<'_>> {
        let read = bookmark.read;
        let count = self
            .written
            .checked_sub(read)
            .filter(|&count| count <= CAPACITY as u64 && self.owns(bookmark))?;
        Some((0..count as usize).map(move |index| {
            match self.ring[(read + index as u64) as usize % CAPACITY] {
                entry if entry & MOVED != 0 => Change::Moved((entry & !MOVED) as usize),
                entry => Change::Restyled(entry as usize),
            }
        }))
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
pub(super) struct Bookmark {
    token: Arc<()>,
    read: u64,
}
