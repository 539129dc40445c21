//! Which values of a table's columns have been written, for snapshots and checksums.

use super::{CloneColumns, Column, Row};
use crate::collections::{History, Rows, keep_below};
use crate::reuse::clone_reusing;

/// Whatever writes to a column, or changes which rows live, notes it here. A bulk verb knows its column, which
/// spares a snapshot the others.
#[derive(Debug, Default)]
pub(crate) struct Written {
    /// Rows of which any column may have changed.
    rows: History,
    /// By name. It is empty until tracking starts.
    columns: Vec<History>,
    names: &'static [&'static str],
}

clone_reusing!(for Written { rows, columns, names });

impl Written {
    #[inline]
    pub fn is_on(&self) -> bool {
        self.rows.is_on()
    }

    pub fn turn_on(&mut self, names: &'static [&'static str], count: usize) {
        self.names = names;
        self.columns.resize_with(names.len(), History::default);
        self.parts_mut().for_each(|history| history.turn_on(count));
    }

    pub fn restart(&mut self, count: usize) {
        self.parts_mut().for_each(|history| history.restart(count));
    }

    #[inline]
    pub fn end_tick(&mut self, count: usize) {
        self.parts_mut().for_each(|history| history.end_tick(count));
    }

    #[inline(always)]
    pub fn note(&mut self, row: usize) {
        self.rows.note(row);
    }

    #[inline]
    pub fn note_rows(&mut self, rows: Rows) {
        self.rows.note_rows(rows);
    }

    /// The history of one column alone, while tracking.
    #[inline]
    pub fn column<R: Row, T>(&mut self, column: Column<R, T>) -> Option<&mut History> {
        let index = self.names.iter().position(|&name| name == column.name)?;
        Some(&mut self.columns[index])
    }

    #[cfg(feature = "serde")]
    pub fn parts(&self) -> impl Iterator<Item = &History> + Clone {
        std::iter::once(&self.rows).chain(&self.columns)
    }

    fn parts_mut(&mut self) -> impl Iterator<Item = &mut History> {
        std::iter::once(&mut self.rows).chain(&mut self.columns)
    }

    /// Makes `own`, whose writes these are, the same as `other`, which has `count` rows.
    pub fn clone_columns_from<C: CloneColumns>(
        &mut self,
        source: &Self,
        (own, other): (&mut C, &C),
        count: usize,
        space: &mut Vec<u32>,
    ) {
        if let Some(rows) = self.rows.few_differing(&source.rows, count, space) {
            let rows = keep_below(rows, count);
            self.names.iter().for_each(|name| own.clone_column_from(other, name, Some(rows)));
            for ((ours, theirs), name) in self.columns.iter().zip(&source.columns).zip(self.names) {
                let rows = ours.few_differing(theirs, count, space);
                own.clone_column_from(other, name, rows.map(|rows| keep_below(rows, count)));
            }
        } else {
            own.clone_from(other);
        }
        self.clone_from(source);
    }
}
