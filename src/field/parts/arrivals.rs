//! Which rows entered each state or lost each tag, and which timers removed.

use crate::field::bodies::point_word;
use crate::reuse::clone_reusing;
use crate::table::{Id, Row, State, Tag};
use glam::Vec2;

use std::fmt;

/// A row that entered a state, was removed by a timer, or lost a tag. It comes from [`Field::entered`](crate::Field::entered),
/// [`expired`](crate::Field::expired) or [`ended`](crate::Field::ended).
#[non_exhaustive]
pub struct Arrival<R> {
    /// The row, which may since have moved on or gone.
    pub id: Id<R>,
    /// Where it was at that moment.
    pub position: Vec2,
    /// How many arrivals of that row this stands for. It is 1, unless a single step took rows round a cycle of states more than
    /// 8 times each and 65,536 times in all. It stops at `u32::MAX`.
    pub times: u32,
}

impl<R> Arrival<R> {
    /// What `==` and the hash go by.
    pub(crate) fn words(self) -> [u64; 3] {
        let Self { id, position, times } = self;
        [id.to_bits(), point_word(position), times.into()]
    }
}

impl<R> Copy for Arrival<R> {}

impl<R> Clone for Arrival<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> PartialEq for Arrival<R> {
    fn eq(&self, other: &Self) -> bool {
        self.words() == other.words()
    }
}

impl<R> fmt::Debug for Arrival<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { id, position, times } = self;
        f.debug_struct("Arrival")
            .field("id", id)
            .field("position", position)
            .field("times", times)
            .finish()
    }
}

/// Each of these has one list for each state, and after those one for each tag, of the rows that lost it.
pub(crate) struct Arrivals<R> {
    /// The arrivals of the tick that the last step ended, which `entered` gives.
    pub published: Vec<Vec<Arrival<R>>>,
    /// The arrivals since the last step.
    pub pending: Vec<Vec<Arrival<R>>>,
    /// The rows that the last step removed.
    pub expired: Vec<Vec<Arrival<R>>>,
}

clone_reusing!(impl[R] for Arrivals<R> { published, pending, expired });

impl<R: Row> PartialEq for Arrivals<R> {
    fn eq(&self, other: &Self) -> bool {
        (0..self.published.len()).all(|list| self.of(list) == other.of(list))
    }
}

impl<R: Row> Arrivals<R> {
    pub fn new() -> Self {
        let lists = vec![Vec::new(); Self::list_of_tag(R::Tag::ALL.len())];
        Self { published: lists.clone(), expired: lists.clone(), pending: lists }
    }

    pub fn list_of_tag(tag: usize) -> usize {
        R::State::ALL.len() + tag
    }

    /// The published, pending and expired lists of one state or tag.
    pub fn of(&self, list: usize) -> [&[Arrival<R>]; 3] {
        let Self { published, pending, expired } = self;
        [&published[list], &pending[list], &expired[list]]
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
