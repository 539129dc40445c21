//! The verbs that change a velocity column.
//!
//! Each is written for one row and with no branch, and runs as vector code.

use super::{PerRow, Vector};
use crate::collections::Rows;
use crate::field::Field;
use crate::geom::point;
use crate::kernel::{Input, apply, trig};
use crate::table::{Column, Container, Host, Parts, Row, Selection};
use crate::work::span;
use glam::Vec2;

/// A time step that is NaN or infinite counts as none, as it would otherwise spoil every velocity for good.
fn finite(dt: f32) -> f32 {
    if dt.is_finite() { dt } else { 0.0 }
}

/// `velocity = change(velocity, input)`.
#[inline]
fn steer<V: Vector, I: Input>(
    rows: Rows,
    velocities: &mut [V],
    input: I,
    change: impl Fn(Vec2, I::Item) -> Vec2 + Sync + Copy,
) {
    apply::combine(rows, velocities, input, move |velocity, input| {
        V::from(change(point(velocity), input).into())
    });
}

#[inline(always)]
pub(super) fn choose(condition: bool, first: Vec2, second: Vec2) -> Vec2 {
    Vec2::new(
        if condition { first.x } else { second.x },
        if condition { first.y } else { second.y },
    )
}

/// `way` at this length, or `otherwise` if it has no direction.
#[inline(always)]
pub(super) fn along(way: Vec2, length: f32, otherwise: Vec2) -> Vec2 {
    let own = way.length();
    choose((own > 0.0) & (own < f32::INFINITY), way * (length / own), otherwise)
}

/// `velocity`, turned towards `way` by no more than `angle`.
#[inline(always)]
fn turn_towards(velocity: Vec2, way: Vec2, angle: f32) -> Vec2 {
    let angle = if angle > 0.0 { angle } else { 0.0 };
    let most = trig::unit(if angle < std::f32::consts::PI { angle } else { std::f32::consts::PI });
    let wanted = along(way, velocity.length(), velocity);
    let side = velocity.perp_dot(wanted);
    // By the sine of what would be left, since a cosine cannot tell small angles apart.
    let is_in_reach = side.abs() * most.x <= velocity.dot(wanted) * most.y.abs();
    let turned = Vec2::new(most.x, if side < 0.0 { -most.y } else { most.y }).rotate(velocity);
    choose(is_in_reach & (angle > 0.0), wanted, turned)
}

/// Motion verbs, for a table or a field. Each takes the column of velocities first and costs the selected rows. A rate
/// is per second, and can be one value or a column, as [`PerRow`] says. A `dt` that is NaN or infinite counts as zero.
///
/// ```
/// # use sward::prelude::*;
/// table! {
///     struct Shot { velocity: Vec2, curve: f32 }
///     enum Flight { Flying }
/// }
/// # let (mut shots, dt) = (Field::<Shot>::new(16.0), 1.0 / 60.0);
/// # let arena = Bounds::centered([0.0, 0.0], [640.0, 360.0]);
/// shots.select(Flight::Flying)
///     .accelerate(Shot::velocity, [0.0, 98.0], dt)
///     .turn(Shot::velocity, Shot::curve, dt)
///     .limit_speed(Shot::velocity, 300.0)
///     .integrate(Shot::velocity, dt)
///     .bounce(arena, Shot::velocity, 0.8)
///     .face(Shot::velocity, Facing::Rotation);
/// ```
impl<S: Container> Selection<'_, S> {
    /// Gives `change` the container's bodies and other columns to read, the selected rows, and `column` to write. `read` is the
    /// name of a column of the same type that `change` reads.
    #[inline]
    #[track_caller]
    fn with_column<V>(
        mut self,
        column: Column<S::Row, V>,
        read: Option<&str>,
        change: impl FnOnce(&<S as Host<S::Row>>::Context, &<S::Row as Row>::Columns, Rows, &mut [V]),
    ) -> Self {
        assert!(
            read != Some(column.name),
            "{column:?} cannot be both the velocity and another argument"
        );
        self.change(|container, picked| {
            let Parts { columns, roster, context, .. } = container.parts();
            let rows = picked.rows(roster);
            columns.write_column_from(column, rows, |values, others| {
                change(context, others, rows, values)
            });
        });
        self
    }

    /// Adds `acceleration` times `dt`: for gravity, wind or steering forces.
    ///
    /// # Panics
    /// If both are the same column.
    #[doc(alias = "gravity")]
    #[track_caller]
    pub fn accelerate<V: Vector>(
        self,
        velocity: Column<S::Row, V>,
        acceleration: impl PerRow<S::Row, Vec2>,
        dt: f32,
    ) -> Self {
        span!("accelerate");
        let dt = finite(dt);
        self.with_column(velocity, acceleration.column(), |_, columns, rows, velocities| {
            let accelerations = acceleration.input(columns);
            steer(rows, velocities, accelerations, move |velocity, acceleration| {
                velocity + acceleration * dt
            });
        })
    }

    /// Divides by `1 + rate × dt`, so that a row loses about `rate` of its speed in a second and never turns back. What
    /// is slower than 10⁻¹⁰ stops.
    #[doc(alias = "friction", alias = "damping")]
    pub fn drag<V: Vector>(
        self,
        velocity: Column<S::Row, V>,
        rate: impl PerRow<S::Row, f32>,
        dt: f32,
    ) -> Self {
        span!("drag");
        let dt = finite(dt).max(0.0);
        self.with_column(velocity, None, |_, columns, rows, velocities| {
            steer(rows, velocities, rate.input(columns), move |velocity, rate| {
                // A velocity would otherwise sink into the subnormal numbers, at which some processors are very slow.
                choose(
                    velocity.length_squared() < 1e-20,
                    Vec2::ZERO,
                    velocity * (1.0 / (1.0 + rate * dt)),
                )
            });
        })
    }

    /// Slows each row that is faster than `most` to that speed.
    pub fn limit_speed<V: Vector>(
        self,
        velocity: Column<S::Row, V>,
        most: impl PerRow<S::Row, f32>,
    ) -> Self {
        span!("limit_speed");
        self.with_column(velocity, None, |_, columns, rows, velocities| {
            steer(rows, velocities, most.input(columns), |velocity, most| {
                choose(
                    velocity.length() > most,
                    along(velocity, if most > 0.0 { most } else { 0.0 }, velocity),
                    velocity,
                )
            });
        })
    }

    /// Gives each row this speed in the direction that it has. One that stands still has none, and stays so.
    pub fn set_speed<V: Vector>(
        self,
        velocity: Column<S::Row, V>,
        speed: impl PerRow<S::Row, f32>,
    ) -> Self {
        span!("set_speed");
        self.with_column(velocity, None, |_, columns, rows, velocities| {
            steer(rows, velocities, speed.input(columns), |velocity, speed| {
                along(velocity, speed, velocity)
            });
        })
    }

    /// Turns by `rate` radians a second, from x towards y: for bullets that curve.
    pub fn turn<V: Vector>(
        self,
        velocity: Column<S::Row, V>,
        rate: impl PerRow<S::Row, f32>,
        dt: f32,
    ) -> Self {
        span!("turn");
        let dt = finite(dt);
        self.with_column(velocity, None, |_, columns, rows, velocities| {
            steer(rows, velocities, rate.input(columns), move |velocity, rate| {
                trig::unit(rate * dt).rotate(velocity)
            });
        })
    }
}

/// Steering by place. A row that is on its target, or whose target is at NaN, keeps its course.
///
/// # Panics
/// If the velocity and the target are the same column.
impl<R: Row> Selection<'_, Field<R>> {
    /// Heads straight for `target` at `speed`, whatever the velocity was: for a horde. To stop there, [`approach`](Self::approach) it.
    #[doc(alias = "chase")]
    #[track_caller]
    pub fn aim<V: Vector>(
        self,
        velocity: Column<R, V>,
        target: impl PerRow<R, Vec2>,
        speed: impl PerRow<R, f32>,
    ) -> Self {
        span!("aim");
        let mut this =
            self.with_column(velocity, target.column(), |bodies, columns, rows, velocities| {
                let inputs = ((bodies.positions(), target.input(columns)), speed.input(columns));
                steer(rows, velocities, inputs, |velocity, ((position, target), speed)| {
                    along(target - position, speed, velocity)
                });
            });
        this.tell_goals(target, speed);
        this
    }

    /// Turns towards `target` by at most `turn_rate` radians a second, and keeps its speed.
    #[doc(alias = "homing")]
    #[track_caller]
    pub fn seek<V: Vector>(
        self,
        velocity: Column<R, V>,
        target: impl PerRow<R, Vec2>,
        turn_rate: impl PerRow<R, f32>,
        dt: f32,
    ) -> Self {
        span!("seek");
        self.veer(velocity, target, turn_rate, [1.0, finite(dt)])
    }

    /// As [`seek`](Self::seek), away from `threat`.
    #[track_caller]
    pub fn flee<V: Vector>(
        self,
        velocity: Column<R, V>,
        threat: impl PerRow<R, Vec2>,
        turn_rate: impl PerRow<R, f32>,
        dt: f32,
    ) -> Self {
        span!("flee");
        self.veer(velocity, threat, turn_rate, [-1.0, finite(dt)])
    }

    #[track_caller]
    fn veer<V: Vector>(
        self,
        velocity: Column<R, V>,
        target: impl PerRow<R, Vec2>,
        turn_rate: impl PerRow<R, f32>,
        [sign, dt]: [f32; 2],
    ) -> Self {
        self.with_column(velocity, target.column(), |bodies, columns, rows, velocities| {
            let inputs = ((bodies.positions(), target.input(columns)), turn_rate.input(columns));
            steer(rows, velocities, inputs, move |velocity, ((position, target), rate)| {
                turn_towards(velocity, (target - position) * sign, rate * dt)
            });
        })
    }
}
