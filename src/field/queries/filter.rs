//! Which rows a collision query may find.

use crate::collections::Bits;
use crate::field::Field;
use crate::geom::Layers;
use crate::grid::{Grid, OnLayers, Subset};
use crate::table::{Id, Roster, Row, State, StateBits, StateSet};
use std::{fmt, ops::RangeFull};

/// Which rows a collision query may find. This trait is sealed.
///
/// | filter | lets through |
/// | --- | --- |
/// | `..` | every row |
/// | `Life::Alive`, `[Life::Alive, Life::Hurt]` | the rows in these states |
/// | a [`Layers`] | the rows on one of these layers |
/// | [`Where`]`(closure)` | the rows whose id it accepts |
/// | `(first, second)` | the rows that pass both |
///
/// States and layers keep lists, so a query for a rare one costs no more than its rows. `Where` is applied
/// to each row that the query looks at: to make it cheaper, pair it with one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter for rows of `{R}`",
    note = "use `..`, a state, an array of states, `Layers`, `Where(|id| ..)`, or a pair of those"
)]
pub trait Filter<R: Row>: Criterion<R> {}

#[diagnostic::do_not_recommend]
impl<R: Row, F: Criterion<R>> Filter<R> for F {}

/// A [`Filter`] that is a test of your own.
///
/// ```
/// # use sward::{Where, prelude::*};
/// # table! { struct Enemy {} enum Life { Alive } }
/// # let mut enemies = Field::<Enemy>::new(16.0);
/// let struck = enemies.spawn(Life::Alive, [0.0, 0.0], Enemy {});
/// let next = enemies.spawn(Life::Alive, [9.0, 0.0], Enemy {});
/// assert_eq!(enemies.nearest([0.0, 0.0], 50.0, Where(|id| id != struck)), Some(next));
/// ```
#[derive(Clone, Copy)]
pub struct Where<F>(pub F);

impl<F> fmt::Debug for Where<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Where(..)")
    }
}

pub(crate) trait Criterion<R> {
    fn subset(self, roster: &Roster, grid: &Grid) -> impl Subset;
}

struct Everything<'a>(&'a Roster);

impl<R> Criterion<R> for RangeFull {
    #[inline]
    fn subset(self, roster: &Roster, _: &Grid) -> impl Subset {
        Everything(roster)
    }
}

impl Subset for Everything<'_> {
    #[inline]
    fn contains(&self, _: usize) -> bool {
        true
    }

    fn listed(&self) -> usize {
        self.0.len()
    }

    fn list(&self, rows: &mut Bits) {
        rows.insert_all(self.0.live());
    }

    #[inline]
    fn retain(&self, _: usize, _: &mut Vec<u32>) {}
}

impl<R> Criterion<R> for Layers {
    #[inline]
    fn subset(self, _: &Roster, grid: &Grid) -> impl Subset {
        OnLayers(grid, self)
    }
}

struct InStates<'a>(&'a Roster, StateSet);

impl<S: State, R: Row<State = S>> Criterion<R> for S {
    #[inline]
    fn subset(self, roster: &Roster, _: &Grid) -> impl Subset {
        InStates(roster, self.set())
    }
}

impl<S: State, R: Row<State = S>, const N: usize> Criterion<R> for [S; N] {
    #[inline]
    fn subset(self, roster: &Roster, _: &Grid) -> impl Subset {
        InStates(roster, StateBits::<S>::set(self))
    }
}

impl Subset for InStates<'_> {
    #[inline]
    fn contains(&self, row: usize) -> bool {
        self.1.contains(self.0.states()[row])
    }

    fn listed(&self) -> usize {
        self.0.count_in(self.1)
    }

    fn list(&self, rows: &mut Bits) {
        self.0.collect(self.1, rows);
    }
}

struct Passing<'a, F>(&'a Roster, F);

impl<R, F: Fn(Id<R>) -> bool> Criterion<R> for Where<F> {
    #[inline]
    fn subset(self, roster: &Roster, _: &Grid) -> impl Subset {
        Passing(roster, move |row| self.0(roster.id(row)))
    }
}

impl<F: Fn(usize) -> bool> Subset for Passing<'_, F> {
    #[inline]
    fn contains(&self, row: usize) -> bool {
        self.1(row)
    }

    fn listed(&self) -> usize {
        self.0.len()
    }

    fn list(&self, rows: &mut Bits) {
        rows.insert_all(self.0.live());
    }

    fn is_listed_exactly(&self) -> bool {
        false
    }
}

struct Both<A, B>(A, B);

impl<R, A: Criterion<R>, B: Criterion<R>> Criterion<R> for (A, B) {
    #[inline]
    fn subset(self, roster: &Roster, grid: &Grid) -> impl Subset {
        Both(self.0.subset(roster, grid), self.1.subset(roster, grid))
    }
}

impl<A: Subset, B: Subset> Subset for Both<A, B> {
    #[inline]
    fn contains(&self, row: usize) -> bool {
        self.0.contains(row) && self.1.contains(row)
    }

    fn listed(&self) -> usize {
        self.0.listed().min(self.1.listed())
    }

    fn list(&self, rows: &mut Bits) {
        if self.0.listed() <= self.1.listed() { self.0.list(rows) } else { self.1.list(rows) }
    }

    fn is_listed_exactly(&self) -> bool {
        false
    }
}

impl<R: Row> Field<R> {
    #[inline]
    pub(in crate::field) fn subset(&self, filter: impl Filter<R>) -> impl Subset {
        filter.subset(&self.table.roster, self.bodies.grid())
    }
}
