//! Bulk arithmetic over some rows of some columns.

use super::{Column, Container, Id, Query, Row, Selection, Selector, Table};
use crate::collections::Rows;
use crate::kernel::{Number, Output, apply, at_full_width, reduce};
use crate::work::span;
use std::{fmt, ops};

impl<S: Container> Query<'_, S> {
    /// These rows of one numeric column, to sum, search or copy from.
    #[inline]
    pub fn column<T: Number>(&self, column: Column<S::Row, T>) -> Region<'_, S::Row, T> {
        self.columns([column])
    }

    /// These rows of several columns of one type.
    #[inline]
    pub fn columns<T: Number, const N: usize>(
        &self,
        columns: [Column<S::Row, T>; N],
    ) -> Region<'_, S::Row, T, N> {
        Region::new(self.view().0.table(), self.view().1, columns)
    }
}

impl<S: Container> Selection<'_, S> {
    /// These rows of one numeric column, for bulk arithmetic.
    #[inline]
    pub fn column<T: Number>(&mut self, column: Column<S::Row, T>) -> RegionMut<'_, S, T> {
        self.columns([column])
    }

    /// These rows of several columns of one type.
    #[inline]
    pub fn columns<T: Number, const N: usize>(
        &mut self,
        columns: [Column<S::Row, T>; N],
    ) -> RegionMut<'_, S, T, N> {
        RegionMut::new(self.reborrow(), columns)
    }
}

/// The methods that `Region` and `RegionMut` share. The type that uses it needs the method `view`.
macro_rules! reductions {
    ($row:ty) => {
        /// The sum. Floats are added as `f64` in one fixed order, so every processor agrees.
        pub fn sum(&self) -> T::Sum {
            T::sum(self.view().total())
        }

        /// The mean, or `None` with no rows.
        pub fn mean(&self) -> Option<T::Mean> {
            let count = self.view().count();
            (count > 0).then(|| T::mean(self.view().total(), count))
        }

        /// The least value, or `None` with no rows. It is NaN only if they all are.
        pub fn min(&self) -> Option<T> {
            self.view().extreme(T::EXTREMES.0, T::lesser)
        }

        /// The greatest value, or `None` with no rows. It is NaN only if they all are.
        pub fn max(&self) -> Option<T> {
            self.view().extreme(T::EXTREMES.1, T::greater)
        }

        /// The first row that holds `value`.
        pub fn find(&self, value: T) -> Option<Id<$row>> {
            self.view().position_of(value)
        }
    };
}

/// Some rows of `N` numeric columns, for reading. It comes from [`Query::column`]. Each method costs those rows.
pub struct Region<'a, R: Row, T, const N: usize = 1> {
    table: &'a Table<R>,
    rows: Rows<'a>,
    columns: [Column<R, T>; N],
}

impl<'a, R: Row, T: Number, const N: usize> Region<'a, R, T, N> {
    fn new(table: &'a Table<R>, rows: Rows<'a>, columns: [Column<R, T>; N]) -> Self {
        Self { table, rows, columns }
    }

    reductions!(R);

    /// The values as slices, one for each run of neighbouring rows, column after column.
    pub fn slices(&self) -> impl Iterator<Item = &'a [T]> + use<'a, R, T, N> {
        let rows = self.rows;
        self.values().into_iter().flat_map(move |values| rows.runs().map(move |run| &values[run]))
    }

    fn view(&self) -> &Self {
        self
    }

    fn values(&self) -> [&'a [T]; N] {
        self.columns.map(|column| self.table.columns.column(column))
    }

    fn count(&self) -> usize {
        self.rows.len() * N
    }

    fn total(&self) -> T::Total {
        let (zero, add) = (T::Total::default(), |a, b| a + b);
        let totals =
            self.values().map(|values| reduce::fold(self.rows, values, zero, T::total, add));
        totals.into_iter().fold(zero, add)
    }

    fn extreme(&self, start: T, better: impl Fn(T, T) -> T + Copy) -> Option<T> {
        let best = self
            .values()
            .map(|values| reduce::fold(self.rows, values, start, |value| value, better));
        best.into_iter().reduce(better).filter(|_| self.count() > 0)
    }

    fn position_of(&self, wanted: T) -> Option<Id<R>> {
        let columns = self.values();
        at_full_width!(|_| {
            for run in self.rows.runs() {
                for start in run.clone().step_by(64) {
                    let mut block = start..run.end.min(start + 64);
                    // With no early exit, the test of a whole block runs as vectors.
                    let has = |values: &&[T]| {
                        values[block.clone()]
                            .iter()
                            .fold(false, |any, &value| any | (value == wanted))
                    };
                    if columns.iter().any(has) {
                        let row =
                            block.find(|&row| columns.iter().any(|values| values[row] == wanted));
                        return row.map(|row| self.table.roster.id(row));
                    }
                }
            }
            None
        })
    }
}

/// Some rows of `N` numeric columns, for changing in bulk. It comes from [`Selection::column`].
///
/// Each operation costs those rows, and gives what the obvious loop over them would, as vector code, and on several
/// threads past 4 MiB of values. Calls chain, each as a loop of its own: to do several things in
/// one loop, use [`map`](Self::map).
///
/// ```
/// # use sward::prelude::*;
/// table! {
///     struct Star { angle: f32, spin: f32 }
///     enum Sky { Shining }
/// }
/// let mut stars = Table::<Star>::new();
/// stars.spawn_many(Sky::Shining, (0..4).map(|i| Star { angle: 350.0, spin: i as f32 }));
///
/// stars.select(..).column(Star::angle).add_scaled(Star::spin, 10.0).wrap(0.0..360.0);
/// assert_eq!(stars.query(1..).column(Star::angle).sum(), 0.0 + 10.0 + 20.0);
/// ```
pub struct RegionMut<'a, S: Container, T, const N: usize = 1> {
    selection: Selection<'a, S>,
    columns: [Column<S::Row, T>; N],
}

impl<'a, S: Container, T: Number, const N: usize> RegionMut<'a, S, T, N> {
    fn new(selection: Selection<'a, S>, columns: [Column<S::Row, T>; N]) -> Self {
        Self { selection, columns }
    }

    /// Sets every value.
    pub fn set(&mut self, value: T) -> &mut Self {
        span!("set");
        self.compute(move |_| value)
    }

    /// Adds to every value.
    pub fn add(&mut self, amount: T) -> &mut Self {
        span!("add");
        self.compute(move |value| value.plus(amount))
    }

    /// Subtracts from every value.
    pub fn subtract(&mut self, amount: T) -> &mut Self {
        span!("subtract");
        self.compute(move |value| value.minus(amount))
    }

    /// Multiplies every value.
    pub fn multiply(&mut self, factor: T::Factor) -> &mut Self {
        span!("multiply");
        self.compute(move |value| value.scaled(factor))
    }

    /// Holds every value within `range`. NaN stays NaN.
    ///
    /// # Panics
    /// If the range is empty.
    #[track_caller]
    pub fn clamp(&mut self, range: ops::RangeInclusive<T>) -> &mut Self {
        span!("clamp");
        let (low, high) = (*range.start(), *range.end());
        assert!(low.is_at_most(high), "cannot clamp to the empty range {range:?}");
        self.map(move |value| value.clamped(low, high))
    }

    /// Brings every value into `range` by adding or subtracting its width. NaN and infinity
    /// give NaN.
    ///
    /// # Panics
    /// If the range is empty.
    #[track_caller]
    pub fn wrap(&mut self, range: ops::Range<T>) -> &mut Self {
        span!("wrap");
        let ops::Range { start, end } = range;
        assert!(start.is_below(end), "cannot wrap to the empty range {range:?}");
        self.compute(move |value| value.wrapped(start, end))
    }

    /// Replaces every value with what `change` makes of it. So that rows with holes between them run as
    /// vectors, `change` may be given a value more than once.
    #[inline]
    pub fn map(&mut self, change: impl Fn(T) -> T + Sync + Copy) -> &mut Self {
        let zero = std::hint::black_box(0);
        self.compute(move |value| <&mut [T]>::disguise(change(value), zero))
    }

    /// As [`map`](Self::map), for a `change` that never chooses the old value, and so needs no [`Output::disguise`].
    #[inline]
    fn compute(&mut self, change: impl Fn(T) -> T + Sync + Copy) -> &mut Self {
        span!("map");
        self.selection.change(|container, picked| {
            let table = container.table_mut();
            let rows = picked.rows(&table.roster);
            for column in self.columns {
                let values = table.columns.write_column(column, rows);
                if picked.is_all_with_holes() {
                    apply::update_live(rows, values, change)
                } else {
                    apply::update(rows, values, change)
                }
            }
        });
        self
    }

    /// Adds `factor` times the same row of `other`: a velocity times the time step, say.
    pub fn add_scaled(&mut self, other: Column<S::Row, T>, factor: T::Factor) -> &mut Self {
        span!("add_scaled");
        // `other` itself goes last, so that every column gets its old values.
        let own = self.columns.iter().any(|column| column.name == other.name);
        let columns = self.columns;
        self.selection.change(|container, picked| {
            let table = container.table_mut();
            let rows = picked.rows(&table.roster);
            let op = move |value: T, other: T| value.plus(other.scaled(factor));
            for column in columns.into_iter().filter(|column| column.name != other.name) {
                table.columns.write_column_from(column, rows, |values, columns| {
                    apply::combine(rows, values, (other.values)(columns).as_slice(), op)
                });
            }
            if own {
                let values = table.columns.write_column(other, rows);
                apply::update::<T>(rows, values, move |value| op(value, value));
            }
        });
        self
    }

    /// Copies from another region, first row to first row, until either runs out. The two may
    /// overlap: the source is read before anything is written.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Link { x: i32 } enum Chain { Whole } }
    /// # let mut links = Table::<Link>::new();
    /// links.spawn_many(Chain::Whole, [1, 2, 3, 4].map(|x| Link { x }));
    /// links.select(1..).column(Link::x).copy_from((0..3, Link::x));
    /// assert_eq!(links.query(..).column(Link::x).slices().next(), Some(&[1, 1, 2, 3][..]));
    /// ```
    pub fn copy_from(&mut self, source: impl RegionSource<S, T, N>) -> &mut Self {
        span!("copy_from");
        self.combine(source, |_, other| other)
    }

    /// Adds another region, paired as in [`copy_from`](Self::copy_from).
    pub fn add_from(&mut self, source: impl RegionSource<S, T, N>) -> &mut Self {
        span!("add_from");
        self.combine(source, T::plus)
    }

    /// Multiplies by another region, paired as in [`copy_from`](Self::copy_from).
    pub fn multiply_from(&mut self, source: impl RegionSource<S, T, N>) -> &mut Self {
        span!("multiply_from");
        self.combine(source, T::times)
    }

    reductions!(S::Row);

    fn view(&self) -> Region<'_, S::Row, T, N> {
        let (container, rows) = self.selection.view();
        Region::new(container.table(), rows, self.columns)
    }

    fn combine(
        &mut self,
        source: impl RegionSource<S, T, N>,
        op: impl Fn(T, T) -> T + Copy,
    ) -> &mut Self {
        self.selection.change(|container, picked| {
            let mut copied = std::mem::take(&mut container.table_mut().scratch.0.copied);
            let count = source.copy_to(container, &mut copied);
            let table = container.table_mut();
            let rows = picked.rows(&table.roster);
            for (index, column) in self.columns.into_iter().enumerate() {
                let mut others = &bytemuck::cast_slice::<u64, T>(&copied)[index * count..][..count];
                let values = table.columns.write_column(column, rows);
                at_full_width!(|_| {
                    for run in rows.runs() {
                        let count = run.len().min(others.len());
                        apply::zip(&mut values[run.start..], others, count, op);
                        others = &others[count..];
                    }
                });
            }
            table.scratch.0.copied = copied;
        });
        self
    }
}

/// What [`RegionMut::copy_from`] and its kin read. This trait is sealed.
///
/// - In the same table: `(selector, column)`, or `(selector, [columns])`.
/// - In another: its [`Region`], as in `other.query(..).column(Other::x)`.
pub trait RegionSource<S, T, const N: usize>: CopyTo<S, T, N> {}

impl<S, T, const N: usize, C: CopyTo<S, T, N>> RegionSource<S, T, N> for C {}

pub(crate) trait CopyTo<S, T, const N: usize> {
    /// Writes the values column after column, and says how many rows there are.
    fn copy_to(self, container: &S, buffer: &mut Vec<u64>) -> usize;
}

impl<S, R: Row, T: Number, const N: usize> CopyTo<S, T, N> for Region<'_, R, T, N> {
    fn copy_to(self, _: &S, buffer: &mut Vec<u64>) -> usize {
        buffer.resize((self.count() * size_of::<T>()).div_ceil(8), 0);
        let mut rest = bytemuck::cast_slice_mut::<u64, T>(buffer);
        for slice in self.slices() {
            let (head, tail) = rest.split_at_mut(slice.len());
            head.copy_from_slice(slice);
            rest = tail;
        }
        self.rows.len()
    }
}

impl<S: Container, P: Selector<S>, T: Number, const N: usize> CopyTo<S, T, N>
    for (P, [Column<S::Row, T>; N])
{
    fn copy_to(self, container: &S, buffer: &mut Vec<u64>) -> usize {
        Query::new(container, self.0).columns(self.1).copy_to(container, buffer)
    }
}

impl<S: Container, P: Selector<S>, T: Number> CopyTo<S, T, 1> for (P, Column<S::Row, T>) {
    fn copy_to(self, container: &S, buffer: &mut Vec<u64>) -> usize {
        (self.0, [self.1]).copy_to(container, buffer)
    }
}

impl<R: Row, T, const N: usize> fmt::Debug for Region<'_, R, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Region")
            .field("rows", &self.rows.len())
            .field("columns", &self.columns)
            .finish()
    }
}

impl<S: Container, T: Number, const N: usize> fmt::Debug for RegionMut<'_, S, T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}
