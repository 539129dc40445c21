//! A column that costs nothing until a value differs from zero.

use super::WORD;
use crate::work::Counter;
use bytemuck::Pod;

/// Rows past the end of `values` are zero. An owner whose default is not zero stores the difference.
///
/// The first write asks the allocator for zeroed memory, which the system hands over a page at a time
/// as it is touched. So that write costs one page, and not a pass over every row.
#[derive(Debug)]
pub(crate) struct LazyColumn<T> {
    /// Whole words of rows.
    values: Vec<T>,
    /// Nothing from here on has been written, so a clone need not touch it.
    used: usize,
}

impl<T: Pod + PartialEq> LazyColumn<T> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        self.values.get(row).copied().unwrap_or(T::zeroed())
    }

    /// The 64 rows from `base`, unless none has been written.
    #[inline(always)]
    pub fn word(&self, base: usize) -> Option<&[T; WORD]> {
        self.values[..self.used].get(base..)?.first_chunk()
    }

    /// The first rows, after which all are zero.
    #[inline(always)]
    pub fn written(&self) -> &[T] {
        &self.values[..self.used]
    }

    /// True only if every row is zero.
    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        self.used == 0
    }

    /// `capacity` is that of the dense columns beside this one, so that it grows as they do.
    #[inline(always)]
    pub fn set(&mut self, row: usize, value: T, capacity: usize) {
        if row < self.used {
            // Writing zero over zero would make the system hand over a page, for each column of each row that is spawned.
            let is_zero = |value: &T| bytemuck::bytes_of(value) == bytemuck::bytes_of(&T::zeroed());
            if !(is_zero(&value) && is_zero(&self.values[row])) {
                self.values[row] = value;
            }
        } else if value != T::zeroed() {
            self.first_rows_mut(row + 1, capacity)[row] = value;
        }
    }

    /// At least the first `rows`, in whole words.
    #[inline]
    pub fn first_rows_mut(&mut self, rows: usize, capacity: usize) -> &mut [T] {
        if rows > self.used {
            self.grow(rows.next_multiple_of(WORD), capacity.next_multiple_of(WORD));
        }
        &mut self.values[..self.used]
    }

    #[cold]
    fn grow(&mut self, rows: usize, capacity: usize) {
        if self.used == 0 && self.values.len() < rows {
            self.values = bytemuck::zeroed_vec(rows.max(capacity));
        } else if self.values.len() < rows {
            Counter::RowsVisited.add(rows - self.values.len());
            self.values.reserve_exact(rows.max(capacity) - self.values.len());
            self.values.resize(rows, T::zeroed());
        }
        self.used = rows;
    }

    /// Makes every row zero, and keeps the memory.
    pub fn clear(&mut self) {
        self.values[..std::mem::take(&mut self.used)].fill(T::zeroed());
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.used = self.used.min(rows.next_multiple_of(WORD));
        self.values.truncate(self.used);
        self.values.shrink_to_fit();
    }
}

impl<T> Default for LazyColumn<T> {
    fn default() -> Self {
        Self { values: Vec::new(), used: 0 }
    }
}

impl<T: Pod + PartialEq> Clone for LazyColumn<T> {
    fn clone(&self) -> Self {
        Self { values: self.values[..self.used].to_vec(), used: self.used }
    }

    fn clone_from(&mut self, source: &Self) {
        let (kept, rest) = self.first_rows_mut(source.used, 0).split_at_mut(source.used);
        kept.copy_from_slice(&source.values[..source.used]);
        rest.fill(T::zeroed());
        self.used = source.used;
    }
}
