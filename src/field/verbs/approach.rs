//! Walking up to a point or a row, and stopping there.

use super::per_row::Targets;
use super::steering::along;
use super::{PerRow, Vector};
use crate::collections::{WORD, Word};
use crate::field::Field;
use crate::field::bodies::Bodies;
use crate::geom::point;
use crate::grid::Outline;
use crate::kernel::{Block, Effort, Input, random, vectorised};
use crate::table::{Column, Id, Row, Selection};
use crate::work::{Counter, span};
use fearless_simd::Simd;
use glam::Vec2;
use std::fmt;

/// A row brakes over the distance that it would walk in one second over this.
const BRAKING: f32 = 12.0;
/// The time step that is allowed for until one is known.
const LONGEST_TICK: f32 = 0.1;
/// A row that is within this share of a step from its goal is there.
const THERE: f32 = 0.01;
/// A row aims this share of its reach further in, so that rounding does not leave it outside.
const MARGIN: f32 = 0.02;

/// What a row can [`approach`](Selection::approach). This trait is sealed.
///
/// | give it | for |
/// | --- | --- |
/// | a [`Vector`] | one point |
/// | a column of those | a point for each row, such as its slot in a formation |
/// | [`Field::positions_of`] | the row of another field that each has chosen |
/// | [`Chosen`] | the row of this same field that each has chosen |
///
/// The distance to a row is that to the smallest circle about its position that holds its footprint.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a goal for rows of `{R}`",
    note = "use a point, a column of points, `other.positions_of(column)`, or `Chosen(column)` for a row of this field"
)]
pub trait Goal<R: Row>: Spots<R> {}

#[diagnostic::do_not_recommend]
impl<R: Row, G: Spots<R>> Goal<R> for G {}

/// The [`Goal`] that is the row of the same field which this column names.
pub struct Chosen<R: Row>(pub Column<R, Option<Id<R>>>);

impl<R: Row> Copy for Chosen<R> {}

impl<R: Row> Clone for Chosen<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row> fmt::Debug for Chosen<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Chosen").field(&self.0).finish()
    }
}

/// A circle to walk up to, and a number that tells it from other goals.
pub(crate) struct Spot {
    center: Vec2,
    radius: f32,
    name: u32,
}

impl Spot {
    #[inline(always)]
    fn at(center: Vec2) -> Option<Self> {
        Some(Self { center, radius: 0.0, name: random::hash_point(center) })
    }

    #[inline(always)]
    fn of<O: Row>(field: &Field<O>, id: Option<Id<O>>) -> Option<Self> {
        let (row, grid) = (field.table.roster.find(id?)?, field.bodies.grid());
        Some(Self {
            center: grid.positions()[row],
            radius: grid.outer_radius(row, Outline::Footprint),
            name: row as u32,
        })
    }
}

pub(crate) trait Spots<R: Row>: Copy {
    /// The goal of each row.
    fn spots(self, field: &Field<R>) -> impl Fn(usize) -> Option<Spot>;
}

impl<R: Row, V: Vector> Spots<R> for V {
    fn spots(self, _: &Field<R>) -> impl Fn(usize) -> Option<Spot> {
        move |_| Spot::at(point(self))
    }
}

impl<R: Row, V: Vector> Spots<R> for Column<R, V> {
    fn spots(self, field: &Field<R>) -> impl Fn(usize) -> Option<Spot> {
        let points = field.table.columns.column(self);
        move |row| Spot::at(point(points[row]))
    }
}

impl<R: Row, O: Row> Spots<R> for Targets<'_, R, O> {
    fn spots(self, field: &Field<R>) -> impl Fn(usize) -> Option<Spot> {
        let ids = field.table.columns.column(self.ids);
        move |row| Spot::of(self.field, ids[row])
    }
}

impl<R: Row> Spots<R> for Chosen<R> {
    fn spots(self, field: &Field<R>) -> impl Fn(usize) -> Option<Spot> {
        let ids = field.table.columns.column(self.0);
        move |row| Spot::of(field, ids[row])
    }
}

/// Slows rows down as they come to their goals.
#[derive(Clone, Copy)]
pub(super) struct Brakes {
    /// The factor with which the velocity was last integrated, or zero if that is not known.
    dt: f32,
}

impl Brakes {
    /// For the velocity column of this `name`, whose time step the field notes from now on.
    pub fn of(bodies: &mut Bodies, name: &str) -> Self {
        let column = random::hash_name(name);
        let dt = bodies
            .walkers()
            .stride()
            .filter(|stride| stride.0 == column)
            .map_or(0.0, |stride| stride.1);
        bodies.set_stride(Some((column, dt)));
        Self { dt }
    }

    pub fn time_step(self) -> Option<f32> {
        (self.dt > 0.0).then_some(self.dt)
    }

    /// The speeds of rows that have these `distances` to go. They slow down at a constant rate, and the last step ends on the goal.
    /// The distance of one that is there becomes zero.
    #[inline(always)]
    pub fn limit<S: Simd>(
        self,
        _: S,
        positions: &[Vec2; WORD],
        distances: &mut [f32; WORD],
        speeds: &[f32; WORD],
    ) -> [f32; WORD] {
        let (dt, mut limited) = (self.time_step().unwrap_or(LONGEST_TICK), [0.0; WORD]);
        let least = |first: f32, second: f32| if second < first { second } else { first };
        for lane in 0..WORD {
            let (speed, remaining) = (speeds[lane], distances[lane]);
            let rounding = (positions[lane].x.abs() + positions[lane].y.abs()) * f32::EPSILON;
            let braked = least(least(speed, (BRAKING * remaining * speed).sqrt()), remaining / dt);
            let is_there = (remaining <= THERE * speed * dt + rounding) & (speed > 0.0);
            limited[lane] = if is_there { 0.0 } else { braked };
            distances[lane] = if is_there { 0.0 } else { remaining };
        }
        limited
    }
}

/// Sets each of `velocities` to its way at its speed, or to zero if that has no direction.
#[inline(always)]
pub(super) fn scale_to<S: Simd>(
    _: S,
    ways: &[Vec2; WORD],
    speeds: &[f32; WORD],
    velocities: &mut [Vec2; WORD],
) {
    for lane in 0..WORD {
        velocities[lane] = along(ways[lane], speeds[lane], Vec2::ZERO) + 0.0;
    }
}

/// The goals of one block of rows.
struct Approaches {
    ways: [Vec2; WORD],
    remaining: [f32; WORD],
    /// Zero for a lane with no goal.
    parties: [u32; WORD],
    speeds: [f32; WORD],
}

impl<R: Row> Selection<'_, Field<R>> {
    /// Heads straight for `goal` at `speed`, and slows to a stop within `reach` of it, as [`follow`](Self::follow) does. With a reach of
    /// zero a row stops on the spot.
    ///
    /// A row whose goal is `None`, dead or at NaN keeps its velocity. So after `follow`, this takes over for those that have a target.
    /// It costs the selected rows.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Soldier { velocity: Vec2, slot: Vec2 } enum Drill { Forming } }
    /// let (mut soldiers, dt) = (Field::<Soldier>::new(16.0), 1.0 / 60.0);
    /// let slot = |number: u32| Vec2::new(100.0 + (number % 5) as f32 * 10.0, (number / 5) as f32 * 10.0);
    /// let body = |number: u32| Body::at([0.0, number as f32 * -9.0]).with_hitbox(Hitbox::circle(4.0));
    /// soldiers.spawn_many(Drill::Forming, (0..25).map(|n| (body(n), Soldier { slot: slot(n), ..Soldier::default() })));
    /// for _ in 0..900 {
    ///     soldiers.select(..)
    ///         .approach(Soldier::velocity, Soldier::slot, 60.0, 0.0)
    ///         .integrate(Soldier::velocity, dt)
    ///         .separate(Crowding::new());
    ///     soldiers.step(dt);
    /// }
    /// assert_eq!(soldiers.select(..).within_reach(Soldier::slot, 0.1).len(), 25);
    /// ```
    #[doc(alias = "arrive", alias = "formation")]
    pub fn approach<V: Vector>(
        mut self,
        velocity: Column<R, V>,
        goal: impl Goal<R>,
        speed: impl PerRow<R, f32>,
        reach: impl PerRow<R, f32>,
    ) -> Self {
        span!("approach");
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Heavy);
            Counter::RowsVisited.add(picked.detached().len());
            let (brakes, mut velocities) =
                (Brakes::of(&mut field.bodies, velocity.name), [Vec2::ZERO; WORD]);
            let mut own = Approaches {
                ways: [Vec2::ZERO; WORD],
                remaining: [0.0; WORD],
                parties: [0; WORD],
                speeds: [0.0; WORD],
            };
            for block in picked.detached().blocks() {
                let lanes = own.find(field, block, goal, speed, reach);
                if lanes.mask != 0 {
                    own.steer(&mut field.bodies, block, brakes, &mut velocities);
                    let column = block
                        .with_rows(lanes, |rows| field.table.columns.write_column(velocity, rows));
                    lanes.for_each(|lane| {
                        column[block.row(lane)] = V::from(velocities[lane].into())
                    });
                }
            }
        });
        self
    }

    /// Keeps the rows that are within `reach` of their `goal`, as [`approach`](Self::approach) measures it: those that can strike.
    /// It costs the selected rows.
    #[must_use = "this only narrows or orders the rows"]
    #[doc(alias = "in range")]
    pub fn within_reach(self, goal: impl Goal<R>, reach: impl PerRow<R, f32>) -> Self {
        span!("within_reach");
        self.narrow(|field, picked| {
            let (spots, reaches) = (goal.spots(field), reach.input(field.table.columns.read()));
            picked.retain(&field.table.roster, |row| {
                spots(row).is_some_and(|spot| {
                    spot.center.distance(field.bodies.positions()[row]) - spot.radius
                        <= reaches.at(row)
                })
            });
        })
    }

    /// Tells the crowd that the rows are heading for `target`, unless their `speed` takes them away from it.
    pub(super) fn tell_goals(&mut self, target: impl PerRow<R, Vec2>, speed: impl PerRow<R, f32>) {
        self.change(|field, picked| {
            let Field { table, bodies, .. } = field;
            if !bodies.walkers().minds().is_blank() {
                picked.gather(&table.roster, Effort::Heavy);
                let (target, speed) =
                    (target.input(table.columns.read()), speed.input(table.columns.read()));
                let (mut targets, mut speeds) = ([Vec2::ZERO; WORD], [0.0; WORD]);
                for block in picked.detached().blocks() {
                    block.fill(target, &mut targets);
                    block.fill(speed, &mut speeds);
                    tell_targets(bodies, block, &targets, &speeds);
                }
            }
        });
    }
}

fn tell_targets(bodies: &mut Bodies, block: Block, targets: &[Vec2; WORD], speeds: &[f32; WORD]) {
    vectorised!(|simd| {
        let (mut space, mut parties, mut remaining) = ([Vec2::ZERO; WORD], [0; WORD], [0.0; WORD]);
        let positions = block.read(bodies.positions(), &mut space);
        for lane in 0..WORD {
            remaining[lane] = targets[lane].distance(positions[lane]);
        }
        for lane in 0..WORD {
            let heads_there = (speeds[lane] > 0.0) & (remaining[lane] < f32::INFINITY);
            parties[lane] = if heads_there { random::hash_point(targets[lane]) } else { 0 };
        }
        bodies.set_goals(simd, block, &parties, &remaining);
    });
}

impl Approaches {
    /// Fills in the lanes of `block` that have a goal, and gives those.
    #[inline]
    fn find<R: Row>(
        &mut self,
        field: &Field<R>,
        block: Block,
        goal: impl Goal<R>,
        speed: impl PerRow<R, f32>,
        reach: impl PerRow<R, f32>,
    ) -> Word {
        let (spots, columns) = (goal.spots(field), field.table.columns.read());
        let (speed, reach, mut found) = (speed.input(columns), reach.input(columns), 0);
        self.parties = [0; WORD];
        block.for_each(|lane, row| {
            let Some(Spot { center, radius, name }) = spots(row) else { return };
            let (way, reach) = (center - field.bodies.positions()[row], reach.at(row).max(0.0));
            let gap = way.length() - radius;
            if gap.is_finite() {
                (self.ways[lane], self.speeds[lane]) = (way, speed.at(row));
                self.remaining[lane] = if gap > reach { gap - reach * (1.0 - MARGIN) } else { 0.0 };
                // Those with a shorter reach have to get past those with a longer one, and so are another party.
                self.parties[lane] = random::hash_pair([name, reach.to_bits()]) | 2;
                found |= 1 << lane;
            }
        });
        block.lanes().and(found)
    }

    fn steer(
        &mut self,
        bodies: &mut Bodies,
        block: Block,
        brakes: Brakes,
        velocities: &mut [Vec2; WORD],
    ) {
        vectorised!(|simd| {
            let speeds = brakes.limit(
                simd,
                block.read(bodies.positions(), &mut [Vec2::ZERO; WORD]),
                &mut self.remaining,
                &self.speeds,
            );
            scale_to(simd, &self.ways, &speeds, velocities);
            bodies.set_goals(simd, block, &self.parties, &self.remaining);
        });
    }
}
