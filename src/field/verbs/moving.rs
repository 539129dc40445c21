//! The verbs that move, flash and replace rows.

use super::{PerRow, Vector};
use crate::clock;
use crate::field::{Body, Field};
use crate::geom::point;
use crate::kernel::{Effort, Input, Mapped, random};
use crate::sprite::Flash;
use crate::table::{Column, Host, Row, Selection, State};
use crate::work::span;
use glam::Vec2;

impl<R: Row> Selection<'_, Field<R>> {
    /// Moves each row by its value in `column` times `factor`: its velocity times the time step. With a factor that is NaN or
    /// infinite, nothing moves.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Shot { velocity: Vec2 } enum Flight { Flying } }
    /// let mut shots = Field::<Shot>::new(16.0);
    /// let shot = shots.spawn(Flight::Flying, [0.0, 0.0], Shot { velocity: Vec2::new(60.0, 0.0) });
    /// shots.select(Flight::Flying).integrate(Shot::velocity, 0.5);
    /// assert_eq!(shots.position(shot), Some(Vec2::new(30.0, 0.0)));
    /// ```
    ///
    /// It costs O(selected rows), as vector code: under a nanosecond for each of 100,000 neighbouring rows. The rows are binned
    /// again only if enough queries follow to make that worth it. A row that is [asleep](Self::separate) in a queue is not moved, unless
    /// its step has changed.
    pub fn integrate<V: Vector>(mut self, column: Column<R, V>, factor: f32) -> Self {
        span!("integrate");
        if !factor.is_finite() {
            return self;
        }
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Light);
            let Field { table, bodies, scratch, .. } = field;
            let steps =
                Mapped(Mapped(table.columns.column(column), point), move |velocity: Vec2| {
                    velocity * factor
                });
            if let Some((steered, _)) = bodies
                .walkers()
                .stride()
                .filter(|stride| factor > 0.0 && stride.0 == random::hash_name(column.name))
            {
                bodies.set_stride(Some((steered, factor)));
            }
            let rows = match bodies.walkers().asleep().len() {
                0 => picked.detached(),
                _ => scratch.0.part_of(picked.detached(), &table.roster, |rows| {
                    bodies.walkers().keep_movers(rows, steps)
                }),
            };
            bodies.move_rows(rows, &table.roster, steps, |position, step| position + step);
        });
        self
    }

    /// Sets each row's [`height`](crate::Sprite::height) above the ground, from one value or a column. It costs the selected rows.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Shell { height: f32, climb: f32 = 90.0 } enum Flight { Flying } }
    /// # let (mut shells, dt) = (Field::<Shell>::new(16.0), 1.0 / 60.0);
    /// shells.select(..)
    ///     .update((Shell::height, Shell::climb), (), |(height, climb), ()| (height + climb * dt, climb - 200.0 * dt))
    ///     .lift_to(Shell::height);
    /// ```
    #[doc(alias = "jump", alias = "altitude")]
    pub fn lift_to(mut self, height: impl PerRow<R, f32>) -> Self {
        span!("lift_to");
        self.change(|Field { table, bodies, .. }, picked| {
            let heights = height.input(table.columns.read());
            picked.rows(&table.roster).for_each(|row| {
                let sprite = bodies.sprite(row);
                if sprite.height != heights.at(row) {
                    bodies.set_sprite(row, sprite.with_height(heights.at(row)), &table.roster);
                }
            });
        });
        self
    }

    /// Turns each row white, fading back over `seconds`: for a hit. Like animation, it needs no pass, and is worked
    /// out only for sprites in view. It lasts through changes of state, and zero ends it.
    pub fn flash(mut self, seconds: f32) -> Self {
        span!("flash");
        self.change(|field, picked| {
            let length = clock::units(seconds);
            let flash = Some(Flash { end: field.bodies.ages().now + length, length });
            picked.rows(&field.table.roster).for_each(|row| field.bodies.set_flash(row, flash));
        });
        self
    }

    /// Replaces each row with a new one in `state`, whose body and values `make` gives, and selects those. Each has a new id, as if
    /// it had been despawned and spawned, but takes the place of the old one, which is much quicker.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Drop { life: f32 } enum Rain { Falling } }
    /// # let (mut rain, dt) = (Field::<Drop>::new(16.0), 1.0 / 60.0);
    /// let old = rain.spawn(Rain::Falling, [0.0, 90.0], Drop { life: 0.01 });
    /// rain.select(..).count_down(Drop::life, dt).respawn(Rain::Falling, || ([0.0, 0.0], Drop { life: 2.0 }));
    /// assert_eq!((rain.len(), rain.contains(old)), (1, false));
    /// ```
    #[doc(alias = "recycle", alias = "pool")]
    #[inline]
    pub fn respawn<B: Into<Body>>(self, state: R::State, mut make: impl FnMut() -> (B, R)) -> Self {
        span!("respawn");
        self.replace_each(
            #[inline(always)]
            |field, row| {
                let (body, values) = make();
                let body: Body = body.into();

                let old_state = field.table.roster.states()[row];
                if !field.table.roster.renew(row, state.index()) {
                    field.despawn_row(row);
                    return field.spawn(state, body, values).row();
                }
                field.timers.stop(old_state.into(), row);
                values.store(field.table.columns.write_row(row), row);
                let start = field.start_of_new(row, state.index());
                field.bodies.replace(row, &body, start, &field.table.roster);
                field.queue(state.index(), row, start);
                row
            },
        )
    }

    /// Moves every row by `offset`, in O(selected rows).
    pub fn move_by(mut self, offset: impl Into<[f32; 2]>) -> Self {
        span!("move_by");
        let offset = point(offset);
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Light);
            field.bodies.move_rows(
                picked.detached(),
                &field.table.roster,
                (),
                move |position, ()| position + offset,
            );
        });
        self
    }
}
