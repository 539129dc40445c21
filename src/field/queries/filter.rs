//! Which rows a collision query may find.

use crate::collections::Bits;
use crate::field::Field;
use crate::field::bodies::{Bodies, Tags};
use crate::geom::Layers;
use crate::grid::{OnLayers, Subset};
use crate::table::{Id, Label, Roster, Row, StateSet};
use std::{fmt, marker::PhantomData, ops::RangeFull};

/// Which rows a collision query may find. This trait is sealed.
///
/// | filter | lets through |
/// | --- | --- |
/// | `..` | every row |
/// | `Life::Alive`, `[Life::Alive, Life::Hurt]` | the rows in these states |
/// | `Effect::Poisoned`, `[Effect::Poisoned, Effect::Slowed]` | the rows that have one of these [tags](crate::Tag) |
/// | a [`Layers`] | the rows on one of these layers |
/// | [`Where`]`(closure)` | the rows whose id it accepts |
/// | `(first, second)` | the rows that pass both |
///
/// States, tags and layers keep lists, so a query for a rare one costs no more than its rows. `Where` is applied
/// to each row that the query looks at: to make it cheaper, pair it with one of those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a filter for rows of `{R}`",
    note = "use `..`, a state or a tag, an array of those, `Layers`, `Where(|id| ..)`, or a pair of those"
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
    fn subset(self, roster: &Roster, bodies: &Bodies) -> impl Subset;
}

struct Everything<'a>(&'a Roster);

impl<R> Criterion<R> for RangeFull {
    #[inline]
    fn subset(self, roster: &Roster, _: &Bodies) -> impl Subset {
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
    fn subset(self, _: &Roster, bodies: &Bodies) -> impl Subset {
        OnLayers(bodies.grid(), self)
    }
}

/// The rows that have one of a set of states, or of tags.
struct Labelled<'a, 'b, L> {
    roster: &'a Roster,
    tags: &'b Tags,
    set: StateSet,
    kind: PhantomData<L>,
}

impl<L: Label, R: Row<State = L::State>> Criterion<R> for L {
    #[inline]
    fn subset(self, roster: &Roster, bodies: &Bodies) -> impl Subset {
        Labelled::<L> { roster, tags: &bodies.tags, set: StateSet::of([self]), kind: PhantomData }
    }
}

impl<L: Label, R: Row<State = L::State>, const N: usize> Criterion<R> for [L; N] {
    #[inline]
    fn subset(self, roster: &Roster, bodies: &Bodies) -> impl Subset {
        Labelled::<L> { roster, tags: &bodies.tags, set: StateSet::of(self), kind: PhantomData }
    }
}

impl<L> Labelled<'_, '_, L> {
    fn tagged(&self) -> impl Iterator<Item = &Bits> {
        self.set.members().map(|tag| self.tags.rows(tag))
    }
}

impl<L: Label> Subset for Labelled<'_, '_, L> {
    #[inline]
    fn contains(&self, row: usize) -> bool {
        match L::__IS_TAG {
            true => self.tagged().any(|rows| rows.contains(row)),
            false => self.set.contains(self.roster.states()[row]),
        }
    }

    fn listed(&self) -> usize {
        match L::__IS_TAG {
            true => self.tagged().map(Bits::len).sum(),
            false => self.roster.count_in(self.set),
        }
    }

    fn list(&self, rows: &mut Bits) {
        match L::__IS_TAG {
            true => self.tagged().for_each(|tagged| rows.insert_all(tagged)),
            false => self.roster.collect(self.set, rows),
        }
    }
}

struct Passing<'a, F>(&'a Roster, F);

impl<R, F: Fn(Id<R>) -> bool> Criterion<R> for Where<F> {
    #[inline]
    fn subset(self, roster: &Roster, _: &Bodies) -> impl Subset {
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
    fn subset(self, roster: &Roster, bodies: &Bodies) -> impl Subset {
        Both(self.0.subset(roster, bodies), self.1.subset(roster, bodies))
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
        filter.subset(&self.table.roster, &self.bodies)
    }
}
