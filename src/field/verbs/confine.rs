//! Keeps rows within bounds. A vector pass finds the few that have left, and only those are changed.

use super::Vector;
use crate::field::Field;
use crate::geom::{Bounds, point};
use crate::kernel::{Arithmetic, filter};
use crate::table::{Column, Row, Selection};
use crate::work::{Counter, span};
use glam::Vec2;

/// What rows can [`bounce`](Selection::bounce) off: `&TileMap`, or the inside of [`Bounds`]. This trait is sealed.
pub trait Barrier: Bounces {}

pub(crate) trait Bounces {
    fn bounce<R: Row, V: Vector>(
        self,
        rows: Selection<'_, Field<R>>,
        velocity: Column<R, V>,
        restitution: f32,
    ) -> Selection<'_, Field<R>>;
}

impl<B: Into<Bounds>> Barrier for B {}

impl<B: Into<Bounds>> Bounces for B {
    #[track_caller]
    fn bounce<R: Row, V: Vector>(
        self,
        rows: Selection<'_, Field<R>>,
        velocity: Column<R, V>,
        restitution: f32,
    ) -> Selection<'_, Field<R>> {
        let bounds = self.into();
        assert!(!bounds.is_empty(), "cannot bounce within the empty {bounds:?}");
        rows.for_each_outside(
            move |at| !bounds.contains(at),
            |field, row, position| {
                let slot = field.table.columns.write_value(velocity, row);
                let mut speed = point(*slot);
                let beyond = position - position.clamp(bounds.min, bounds.max);
                for axis in 0..2 {
                    if beyond[axis] * speed[axis] > 0.0 {
                        speed[axis] *= -restitution;
                    }
                }
                *slot = V::from(speed.into());
                let mirrored = position.clamp(bounds.min, bounds.max) - beyond * restitution;
                field.bodies.move_to(row, mirrored.clamp(bounds.min, bounds.max));
            },
        )
    }
}

/// Bounds go by positions, so shrink them by a radius to keep whole sprites in. Each costs a look at every selected
/// row, and leaves alone any at NaN or infinity.
impl<R: Row> Selection<'_, Field<R>> {
    /// Bounces each row off the walls of a [`TileMap`](crate::TileMap), swept as in [`slide`](Self::slide), or mirrors each that is
    /// outside some
    /// [`Bounds`] back in. Its velocity turns with it, and keeps `restitution` of its speed into the wall: 1 for a perfect
    /// bounce, and 0 to slide along it.
    ///
    /// # Panics
    /// If the bounds contain nothing.
    #[doc(alias = "reflect")]
    #[track_caller]
    pub fn bounce<V: Vector>(
        self,
        barrier: impl Barrier,
        velocity: Column<R, V>,
        restitution: f32,
    ) -> Self {
        span!("bounce");
        barrier.bounce(self, velocity, restitution)
    }

    /// Brings each row that has left `bounds` back in at the opposite side, with no travel drawn across them.
    ///
    /// # Panics
    /// Unless the bounds are finite and have some area.
    #[track_caller]
    pub fn wrap(self, bounds: impl Into<Bounds>) -> Self {
        span!("wrap");
        let Bounds { min, max } = bounds.into();
        assert!(
            min.is_below(max) && (max - min).is_finite(),
            "cannot wrap to the bounds from {min} to {max}"
        );
        let is_outside =
            move |at: Vec2| (at.x < min.x) | (at.x >= max.x) | (at.y < min.y) | (at.y >= max.y);
        self.for_each_outside(is_outside, |field, row, position| {
            field.bodies.shift(row, position.wrapped(min, max))
        })
    }

    #[inline]
    fn for_each_outside(
        mut self,
        is_outside: impl Fn(Vec2) -> bool + Copy,
        mut bring_back: impl FnMut(&mut Field<R>, usize, Vec2),
    ) -> Self {
        self.change(|field, picked| {
            let mut outside = std::mem::take(&mut field.scratch.0.rows);
            let rows = picked.rows(&field.table.roster);
            Counter::RowsVisited.add(rows.work());
            outside.clear();
            filter::collect(rows, field.bodies.positions(), is_outside, &mut outside);
            for row in outside.iter().map(|&row| row as usize) {
                let position = field.bodies.positions()[row];
                if position.is_finite() {
                    bring_back(field, row, position);
                }
            }
            field.scratch.0.rows = outside;
        });
        self
    }
}
