//! Visiting the rows that touch, with both in reach.

use super::Filter;
use crate::collections::Rows;
use crate::field::Field;
use crate::geom::Edges;
use crate::grid::Side;
use crate::table::{Id, Row};
use crate::work::span;
use glam::Vec2;
use std::fmt;

/// How a row of `A` and a row of `B` touch, from [`Field::contacts`].
#[non_exhaustive]
pub struct Contact<A, B> {
    /// The row of the first field, or the one that passed the first filter.
    pub first: Id<A>,
    /// The other.
    pub second: Id<B>,
    /// Where each of the two stands.
    pub positions: [Vec2; 2],
    /// The unit vector along which the second is quickest out of the first.
    pub normal: Vec2,
    /// How far it would have to go. It is zero if they only touch.
    pub depth: f32,
}

impl<A: Row, B: Row> Contact<A, B> {
    #[inline]
    fn between((first, a): (&Field<A>, usize), (second, b): (&Field<B>, usize)) -> Self {
        let (distance, normal) =
            first.bodies.grid().solid(a).separation(&second.bodies.grid().solid(b));
        Self {
            first: first.table.roster.id(a),
            second: second.table.roster.id(b),
            positions: [first.bodies.positions()[a], second.bodies.positions()[b]],
            normal: normal.as_vec2(),
            depth: (-distance as f32).max(0.0),
        }
    }
}

impl<A, B> Copy for Contact<A, B> {}

impl<A, B> Clone for Contact<A, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A, B> fmt::Debug for Contact<A, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, second, positions, normal, depth } = self;
        let mut contact = f.debug_struct("Contact");
        contact.field("first", first).field("second", second).field("positions", positions);
        contact.field("normal", normal).field("depth", depth).finish()
    }
}

impl<R: Row> Field<R> {
    /// Calls `visit` with the values of both rows, and how they touch, for each pair that [`pairs`](Self::pairs) would list,
    /// in that order. It costs O(the smaller side + pairs) if the larger side stands still, and otherwise O(both sides + pairs).
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Shot { damage: f32 } enum Flight { Flying } }
    /// # table! { struct Enemy { health: f32, velocity: Vec2 } enum Life { Alive } }
    /// # let (mut shots, mut enemies) = (Field::<Shot>::new(16.0), Field::<Enemy>::new(16.0));
    /// shots.spawn(Flight::Flying, [-3.0, 0.0], Shot { damage: 2.0 });
    /// let body = Body::at([0.0, 0.0]).with_hitbox(Hitbox::circle(8.0));
    /// let id = enemies.spawn(Life::Alive, body, Enemy { health: 9.0, velocity: Vec2::ZERO });
    ///
    /// shots.contacts(.., &mut enemies, Life::Alive, |shot, enemy, contact| {
    ///     *enemy.health -= *shot.damage;
    ///     *enemy.velocity += contact.normal * 50.0;
    /// });
    /// assert_eq!(*enemies.get(id).unwrap().velocity, Vec2::new(50.0, 0.0));
    /// ```
    #[doc(alias = "collisions")]
    pub fn contacts<O: Row>(
        &mut self,
        filter: impl Filter<R>,
        other: &mut Field<O>,
        other_filter: impl Filter<O>,
        mut visit: impl FnMut(R::Mut<'_>, O::Mut<'_>, Contact<R, O>),
    ) {
        span!("contacts");
        let found = self.bodies.grid().find_pairs(
            &self.subset(filter),
            Side(other.bodies.grid(), &other.subset(other_filter)),
            Edges::Included,
        );
        for (a, b) in found.iter() {
            let contact = Contact::between((self, a), (other, b));

            visit(
                R::borrow_mut(self.table.columns.write_row(a), a),
                O::borrow_mut(other.table.columns.write_row(b), b),
                contact,
            );
        }
    }

    /// As [`contacts`](Self::contacts), for each pair that [`pairs_within`](Self::pairs_within) would list.
    pub fn contacts_within(
        &mut self,
        first: impl Filter<R>,
        second: impl Filter<R>,
        mut visit: impl FnMut(R::Mut<'_>, R::Mut<'_>, Contact<R, R>),
    ) {
        span!("contacts_within");
        let found = self.bodies.grid().find_pairs_within(
            &self.subset(first),
            &self.subset(second),
            Edges::Included,
        );
        for (a, b) in found.iter() {
            let contact = Contact::between((self, a), (self, b));
            let columns =
                self.table.columns.write_rows(Rows::List(&[a.min(b) as u32, a.max(b) as u32]));
            let (low, high) = (a.min(b), a.max(b));
            let (mut lower, mut higher) = R::split(R::slices(columns, low..high + 1), high - low);
            let (lower, higher) = (R::index(&mut lower, 0), R::index(&mut higher, 0));
            if a < b { visit(lower, higher, contact) } else { visit(higher, lower, contact) }
        }
    }
}
