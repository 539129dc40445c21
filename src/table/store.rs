//! A table's columns, behind the gate that every write to them passes.

use super::{CloneColumns, Column, Columns, Row};
use crate::collections::{History, Rows, keep_below};

/// The columns are private to this file. Whoever wants to write to them says which rows, and that is what notes the change
/// for snapshots and checksums. Dead rows may be written to besides, since nothing can see them.
pub(crate) struct Store<R: Row> {
    columns: R::Columns,
    /// The rows of which any column may have changed.
    any_column: History,
    /// For each column, the rows in which only it may have. A bulk verb knows its column, which spares a snapshot the others.
    by_column: Vec<History>,
}

impl<R: Row> Store<R> {
    pub fn new(columns: R::Columns) -> Self {
        let by_column = R::Columns::NAMES.iter().map(|_| History::default()).collect();
        Self { columns, any_column: History::default(), by_column }
    }

    #[inline(always)]
    pub fn read(&self) -> &R::Columns {
        &self.columns
    }

    #[inline(always)]
    pub fn column<T>(&self, column: Column<R, T>) -> &[T] {
        (column.values)(&self.columns)
    }

    /// For writing to any column of `row`, which includes its coming to life or dying.
    #[inline(always)]
    pub fn write_row(&mut self, row: usize) -> &mut R::Columns {
        self.any_column.note(row);
        &mut self.columns
    }

    /// For writing to any column of `rows`.
    #[inline(always)]
    pub fn write_rows(&mut self, rows: Rows) -> &mut R::Columns {
        self.any_column.note_rows(rows);
        &mut self.columns
    }

    /// For writing to one column of `rows`.
    #[inline]
    pub fn write_column<T>(&mut self, column: Column<R, T>, rows: Rows) -> &mut Vec<T> {
        if self.is_tracking() {
            self.by_column[column.index()].note_rows(rows);
        }
        (column.values_mut)(&mut self.columns)
    }

    /// For writing to one column of one row.
    #[inline]
    pub fn write_value<T>(&mut self, column: Column<R, T>, row: usize) -> &mut T {
        &mut self.write_column(column, Rows::Span(row, row + 1))[row]
    }

    /// Puts back the values that were taken out of what [`write_column`](Self::write_column) gave.
    #[inline]
    pub fn put_back<T>(&mut self, column: Column<R, T>, values: Vec<T>) {
        *(column.values_mut)(&mut self.columns) = values;
    }

    /// As [`write_column`](Self::write_column), for a `write` that reads the other columns. The one that it writes is empty among those.
    #[inline]
    pub fn write_column_from<T>(
        &mut self,
        column: Column<R, T>,
        rows: Rows,
        write: impl FnOnce(&mut [T], &R::Columns),
    ) {
        let mut values = std::mem::take(self.write_column(column, rows));
        write(&mut values, &self.columns);
        self.put_back(column, values);
    }

    pub fn reserve(&mut self, additional: usize) {
        self.columns.for_each(&mut |column| column.reserve(additional));
    }

    pub fn truncate(&mut self, rows: usize) {
        self.histories_mut().for_each(History::restart);
        self.columns.for_each(&mut |column| column.truncate(rows));
    }

    pub fn shrink_to_fit(&mut self) {
        self.columns.for_each(&mut |column| column.shrink_to_fit());
    }

    #[inline]
    pub fn is_tracking(&self) -> bool {
        self.any_column.is_on()
    }

    /// A column that can change behind a shared reference does not pass the gate. Its history stays off, which means that
    /// all of its rows may differ.
    pub fn track_changes(&mut self, table_rows: usize) {
        self.any_column.turn_on(table_rows);
        let columns = self.by_column.iter_mut().zip(R::Columns::IS_TRACKABLE);
        columns
            .filter(|(_, is_trackable)| **is_trackable)
            .for_each(|(own, _)| own.turn_on(table_rows));
    }

    #[inline]
    pub fn end_tick(&mut self, table_rows: usize) {
        self.histories_mut().for_each(|history| history.end_tick(table_rows));
    }

    /// Between them, these have every write to `column`.
    #[cfg(feature = "serde")]
    pub fn histories_of<T>(&self, column: Column<R, T>) -> [&History; 2] {
        [&self.any_column, &self.by_column[column.index()]]
    }

    fn histories_mut(&mut self) -> impl Iterator<Item = &mut History> {
        std::iter::once(&mut self.any_column).chain(&mut self.by_column)
    }
}

impl<R: Row<Columns: CloneColumns>> Store<R> {
    pub fn clone_whole(&self) -> Self {
        let Self { columns, any_column, by_column } = self;
        Self {
            columns: columns.clone(),
            any_column: any_column.clone(),
            by_column: by_column.clone(),
        }
    }

    /// Makes this the same as `source`, which has `table_rows`, by copying the values that may differ.
    pub fn clone_changes_from(&mut self, source: &Self, table_rows: usize, space: &mut Vec<u32>) {
        if let Some(rows) = self.any_column.few_differing(&source.any_column, table_rows, space) {
            let (rows, names) = (keep_below(rows, table_rows), R::Columns::NAMES);
            let mut copy = |name, rows: Option<&[u32]>| {
                self.columns.clone_column_from(&source.columns, name, rows)
            };
            names.iter().for_each(|name| copy(name, Some(rows)));
            for ((ours, theirs), name) in self.by_column.iter().zip(&source.by_column).zip(names) {
                let rows = ours.few_differing(theirs, table_rows, space);
                copy(name, rows.map(|rows| keep_below(rows, table_rows)));
            }
        } else {
            self.columns.clone_from(&source.columns);
        }
        self.any_column.clone_from(&source.any_column);
        self.by_column.clone_from(&source.by_column);
    }
}
