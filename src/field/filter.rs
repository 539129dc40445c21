//! Which rows a collision query may find.

use super::Bodies;
use crate::grid::Layers;
use crate::table::{Id, Roster, Row, State, StateBits};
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
/// It is applied to each row that the query looks at, so it does not make a query cheaper. Keep a rare kind
/// of thing that is searched for from afar in a field of its own.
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
    fn test(self, roster: &Roster, bodies: &Bodies) -> impl Fn(usize) -> bool;
}

impl<R> Criterion<R> for RangeFull {
    fn test(self, _: &Roster, _: &Bodies) -> impl Fn(usize) -> bool {
        |_| true
    }
}

impl<R> Criterion<R> for Layers {
    fn test(self, _: &Roster, bodies: &Bodies) -> impl Fn(usize) -> bool {
        move |row| bodies.grid().layers(row).intersects(self)
    }
}

impl<S: State, R: Row<State = S>> Criterion<R> for S {
    fn test(self, roster: &Roster, _: &Bodies) -> impl Fn(usize) -> bool {
        move |row| usize::from(roster.states()[row]) == self.index()
    }
}

impl<S: State, R: Row<State = S>, const N: usize> Criterion<R> for [S; N] {
    fn test(self, roster: &Roster, _: &Bodies) -> impl Fn(usize) -> bool {
        let states = StateBits::<S>::set(self);
        move |row| states.contains(roster.states()[row])
    }
}

impl<R, F: Fn(Id<R>) -> bool> Criterion<R> for Where<F> {
    fn test(self, roster: &Roster, _: &Bodies) -> impl Fn(usize) -> bool {
        move |row| self.0(roster.id(row))
    }
}

impl<R, A: Criterion<R>, B: Criterion<R>> Criterion<R> for (A, B) {
    fn test(self, roster: &Roster, bodies: &Bodies) -> impl Fn(usize) -> bool {
        let (first, second) = (self.0.test(roster, bodies), self.1.test(roster, bodies));
        move |row| first(row) && second(row)
    }
}
