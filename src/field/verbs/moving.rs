//! The verbs that move, flash and replace rows.

use super::Vector;
use crate::clock;
use crate::field::{Body, Field};
use crate::geom::point;
use crate::kernel::{Mapped, Same};
use crate::sprite::Flash;
use crate::table::{Column, Host, Row, Selection, State};
use glam::Vec2;

impl<R: Row> Selection<'_, Field<R>> {
    /// Moves each row by its value in `column` times `factor`: its velocity times the time step. With a factor that is NaN or
    /// infinite, nothing moves.
    ///
    /// A few rows are edits to the grid. Many move as vector code, and are binned again only if
    /// enough queries follow to make that worth it.
    pub fn integrate<V: Vector>(mut self, column: Column<R, V>, factor: f32) -> Self {
        if !factor.is_finite() {
            return self;
        }
        self.change(|field, picked| {
            let rows = picked.rows(&field.table.roster);
            let steps = Mapped(field.table.columns.column(column), point);
            field.bodies.move_rows(rows, &field.table.roster, steps, move |position, step| {
                position + step * factor
            });
        });
        self
    }

    /// Turns each row white, fading back over `seconds`: for a hit. Like animation, it needs no pass, and is worked
    /// out only for sprites in view. It lasts through changes of state, and zero ends it.
    pub fn flash(mut self, seconds: f32) -> Self {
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
        let mut is_plain = self.view().0.bodies.is_plain();
        self.replace_each(
            #[inline(always)]
            |field, row| {
                let (body, values) = make();
                let body: Body = body.into();
                is_plain &= Body { position: Vec2::ZERO, ..body } == Body::at(Vec2::ZERO);
                let old_state = field.table.roster.states()[row];
                if !field.table.roster.renew(row, state.index()) {
                    field.despawn_row(row);
                    return field.spawn(state, body, values).row();
                }
                field.timers.stop(old_state.into(), row);
                if is_plain {
                    field.bodies.replace_plain(row, body.position)
                } else {
                    field.bodies.replace(row, &body, &field.table.roster)
                }
                field.start_timer(state.index(), row);
                values.store(field.table.columns.write_row(row), row);
                row
            },
        )
    }

    /// Moves every row by `offset`.
    pub fn move_by(mut self, offset: impl Into<[f32; 2]>) -> Self {
        let offset = point(offset);
        self.change(|field, picked| {
            field.bodies.move_rows(
                picked.rows(&field.table.roster),
                &field.table.roster,
                Same(()),
                move |position, ()| position + offset,
            );
        });
        self
    }
}
