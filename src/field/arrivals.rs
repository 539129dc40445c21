//! Which rows entered each state, and which timers removed.

use super::Field;
use crate::reuse::clone_reusing;
use crate::table::{Id, Pick, Picked, Row, State};
use glam::Vec2;
use std::fmt;

/// A row that entered a state, from [`Field::entered`], or that a timer removed, from [`Field::expired`].
#[non_exhaustive]
pub struct Arrival<R> {
    /// The row, which may since have moved on or gone.
    pub id: Id<R>,
    /// Where it was at that moment.
    pub position: Vec2,
}

impl<R> Copy for Arrival<R> {}

impl<R> Clone for Arrival<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> PartialEq for Arrival<R> {
    fn eq(&self, other: &Self) -> bool {
        (self.id, self.position) == (other.id, other.position)
    }
}

impl<R> fmt::Debug for Arrival<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arrival").field("id", &self.id).field("position", &self.position).finish()
    }
}

/// Selects the rows that [`Field::entered`] lists for this state and that are still in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entered<S>(pub S);

impl<R: Row> Pick<Field<R>> for Entered<R::State> {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        let ids = field.entered(self.0).iter().map(|arrival| arrival.id);
        picked
            .start_list()
            .extend(ids.filter(|&id| field.state(id) == Some(self.0)).map(|id| id.row() as u32));
        picked.sort_list();
    }
}

impl<R: Row> Field<R> {
    #[inline]
    pub(super) fn note_arrival(&mut self, row: usize, state: R::State) {
        let arrival =
            Arrival { id: self.table.roster.id(row), position: self.bodies.positions()[row] };
        self.arrivals.pending[state.index()].push(arrival);
    }

    #[inline]
    pub(super) fn note_expiry(&mut self, row: usize, state: R::State) {
        let expiry =
            Arrival { id: self.table.roster.id(row), position: self.bodies.positions()[row] };
        self.arrivals.expired[state.index()].push(expiry);
    }
}

/// By state.
pub(crate) struct Arrivals<R> {
    /// Of the tick that the last step ended.
    pub published: Vec<Vec<Arrival<R>>>,
    /// Since then.
    pub pending: Vec<Vec<Arrival<R>>>,
    /// The rows that the last step removed.
    pub expired: Vec<Vec<Arrival<R>>>,
}

clone_reusing!(impl[R] for Arrivals<R> { published, pending, expired });

impl<R: Row> Arrivals<R> {
    pub fn new() -> Self {
        let lists = vec![Vec::new(); R::State::ALL.len()];
        Self { published: lists.clone(), expired: lists.clone(), pending: lists }
    }

    #[inline]
    pub fn publish(&mut self) {
        std::mem::swap(&mut self.published, &mut self.pending);
        self.pending.iter_mut().for_each(Vec::clear);
    }

    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<Arrival<R>>> {
        self.published.iter_mut().chain(&mut self.pending).chain(&mut self.expired)
    }
}
