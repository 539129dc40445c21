//! What is near each selected row, written into its columns.

use super::Vector;
use crate::field::{Field, Filter};
use crate::work::span;

use crate::grid::Term;
use crate::table::{Column, Row, Selection, Store};
use std::fmt;

/// A column type that can be summed over neighbours: `f32` or a [`Vector`]. `N` is its number of parts. This trait is
/// sealed.
pub trait Summable<const N: usize>: Parts<N> {}

impl<T: Parts<N>, const N: usize> Summable<N> for T {}

pub(crate) trait Parts<const N: usize>: Copy {
    fn to_parts(self) -> [f32; 2];
    fn from_parts(parts: [f32; 2]) -> Self;
}

impl Parts<1> for f32 {
    fn to_parts(self) -> [f32; 2] {
        [self, 0.0]
    }

    fn from_parts([value, _]: [f32; 2]) -> Self {
        value
    }
}

impl<V: Vector> Parts<2> for V {
    fn to_parts(self) -> [f32; 2] {
        self.into()
    }

    fn from_parts(parts: [f32; 2]) -> Self {
        parts.into()
    }
}

/// The neighbours of each selected row, from [`Selection::neighborhood`].
///
/// Each call fills one column for the selected rows, with zero for a row that has none. It reads all that it needs before
/// it writes, so a column can be its own source. It costs the rows and their neighbours, on all threads, and gives the
/// same bits at any cell size, vector width and number of threads.
///
/// ```
/// # use sward::prelude::*;
/// table! {
///     struct Coal { heat: f32, warmth: f32 }
///     enum Fire { Glowing }
/// }
/// let mut coals = Field::<Coal>::new(16.0);
/// coals.spawn_many(Fire::Glowing, [0.0, 9.0, 0.0].into_iter().zip(0..).map(|(heat, x)| {
///     ([x as f32, 0.0], Coal { heat, warmth: 0.0 })
/// }));
///
/// let mut all = coals.select(..);
/// all.neighborhood(1.5, ..).mean(Coal::heat, Coal::warmth);
/// all.column(Coal::heat).add_scaled(Coal::warmth, 0.5);
/// assert_eq!(coals.query(0..1).column(Coal::heat).sum(), 4.5);
/// ```
#[doc(alias = "boids", alias = "flocking")]
pub struct Neighborhood<'a, R: Row>(&'a mut Field<R>);

/// For a call that reads no column.
type NoValue<R> = fn(&Store<R>, usize) -> [f32; 2];

impl<R: Row> Neighborhood<'_, R> {
    /// How many there are.
    pub fn count(&mut self, into: Column<R, u32>) -> &mut Self {
        self.fill(Term::<NoValue<R>>::Offset, into, |_, count| count)
    }

    /// The sum of their values in `of`.
    pub fn sum<T: Summable<N>, const N: usize>(
        &mut self,
        of: Column<R, T>,
        into: Column<R, T>,
    ) -> &mut Self {
        self.fill(
            Term::Value(|columns: &Store<R>, row: usize| columns.column(of)[row].to_parts()),
            into,
            |sum, _| T::from_parts(sum),
        )
    }

    /// The mean of their values in `of`: of velocities, for alignment.
    pub fn mean<T: Summable<N>, const N: usize>(
        &mut self,
        of: Column<R, T>,
        into: Column<R, T>,
    ) -> &mut Self {
        self.fill(
            Term::Value(|columns: &Store<R>, row: usize| columns.column(of)[row].to_parts()),
            into,
            |sum, count| T::from_parts(mean(sum, count)),
        )
    }

    /// The way from the row to the mean of their positions: for cohesion.
    pub fn mean_offset<V: Vector>(&mut self, into: Column<R, V>) -> &mut Self {
        self.fill(Term::<NoValue<R>>::Offset, into, |sum, count| V::from(mean(sum, count)))
    }

    fn fill<T>(
        &mut self,
        term: Term<impl Fn(&Store<R>, usize) -> [f32; 2]>,
        into: Column<R, T>,
        finish: impl Fn([f32; 2], u32) -> T,
    ) -> &mut Self {
        let Field { table, scratch, .. } = &mut *self.0;
        let neighbors = &mut scratch.0.large.get_or_insert_default().neighbors;
        neighbors.sum(&scratch.0.selected, &mut table.columns, term, |columns, row, sum, count| {
            *columns.write_value(into, row) = finish(sum, count);
        });
        self
    }
}

#[inline]
fn mean(sum: [f32; 2], count: u32) -> [f32; 2] {
    sum.map(|part| part / count.max(1) as f32)
}

impl<R: Row> fmt::Debug for Neighborhood<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Neighborhood").field("rows", &self.0.scratch.0.selected.len()).finish()
    }
}

impl<R: Row> Selection<'_, Field<R>> {
    /// For each selected row, the other rows that pass `filter` and stand within `radius` of it, to count or sum over. It goes by
    /// positions and not hitboxes. It costs the selected rows, and those that pass or are near them, whichever are fewer.
    pub fn neighborhood(&mut self, radius: f32, filter: impl Filter<R>) -> Neighborhood<'_, R> {
        span!("neighborhood");
        self.change(|field, picked| {
            let subset = filter.subset(&field.table.roster, &field.bodies);
            let (rows, space) = field.scratch.0.select(picked.rows(&field.table.roster));
            space.neighbors.pack(field.bodies.grid(), rows, &subset, radius);
        });
        Neighborhood(self.container_mut())
    }
}
