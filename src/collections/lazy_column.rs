//! A column that costs nothing until a value differs from the default.

use crate::reuse::clone_reusing;
use crate::work::Counter;

/// Rows past the end of `values` hold the default.
#[derive(Debug, Default)]
pub(crate) struct LazyColumn<T> {
    values: Vec<T>,
}

clone_reusing!(impl[T: Copy] for LazyColumn<T> { values });

impl<T: Copy + Default + PartialEq> LazyColumn<T> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        self.values.get(row).copied().unwrap_or_default()
    }

    /// True only if every row holds the default.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.values.is_empty()
    }

    /// `capacity` is that of the dense columns beside this one, so that it grows as they do.
    #[inline]
    pub fn set(&mut self, row: usize, value: T, capacity: usize) {
        if let Some(slot) = self.values.get_mut(row) {
            *slot = value;
        } else if value != T::default() {
            Counter::RowsVisited.add(row - self.values.len());
            self.values.reserve_exact(capacity.saturating_sub(self.values.len()));
            self.values.resize(row, T::default());
            self.values.push(value);
        }
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.values.truncate(rows);
        self.values.shrink_to_fit();
    }
}
