//! Picking a field's rows by place, and moving them in bulk.

use super::{Body, Field, Filter, Vector};
use crate::clock;
use crate::geom::{Bounds, Edges, Layers, Shape, point};
use crate::grid::Side;
use crate::kernel::{Mapped, Same, filter};
use crate::sprite::Flash;
use crate::table::{Column, Host, Pick, Picked, Query, Row, Selection, State};
use glam::Vec2;

impl<R: Row> Pick<Field<R>> for Shape {
    #[inline]
    fn prepare(&self, field: &mut Field<R>) {
        field.bodies.prepare_for_query();
    }

    /// In row order, so that neither the grid's history nor a scan in its place reaches a result.
    #[inline]
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        field.bodies.grid().touching(&self, 1, picked.start_list());
        picked.sort_distinct();
    }
}

impl<R: Row> Pick<Field<R>> for Bounds {
    fn prepare(&self, field: &mut Field<R>) {
        field.bodies.prepare_for_query();
    }

    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        Shape::from(self).pick(field, picked);
    }
}

/// It starts from whichever of the two has fewer rows.
impl<R: Row, F: Filter<R>, A: Into<Shape>> Pick<Field<R>> for (F, A) {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        field.bodies.grid().touching_among(
            &self.1.into(),
            &field.subset(self.0),
            picked.start_list(),
        );
        picked.sort_distinct();
    }
}

macro_rules! by_place {
    () => {
        /// Keeps the rows that are on one of these collision layers.
        #[must_use = "this only narrows or orders the rows"]
        pub fn on_layers(self, layers: Layers) -> Self {
            self.narrow(|field, picked| {
                picked.retain(&field.table.roster, |row| {
                    field.bodies.grid().layers(row).intersects(layers)
                });
            })
        }

        /// Keeps the rows whose position is not in `bounds`, which includes any at NaN.
        #[must_use = "this only narrows or orders the rows"]
        pub fn outside(self, bounds: impl Into<Bounds>) -> Self {
            let bounds = bounds.into().finite();
            self.narrow(|field, picked| {
                let positions = field.bodies.positions();
                picked.replace(&field.table.roster, |rows, outside| {
                    filter::collect(
                        rows,
                        positions,
                        move |position| !bounds.contains(position),
                        outside,
                    );
                });
            })
        }

        /// The position of each row, in the order of `ids` and `iter`.
        pub fn positions(&self) -> impl Iterator<Item = Vec2> {
            let (field, rows) = self.view();
            rows.iter().map(|row| field.bodies.positions()[row])
        }
    };
}

impl<R: Row> Query<'_, Field<R>> {
    by_place!();
}

impl<R: Row> Selection<'_, Field<R>> {
    by_place!();

    /// Moves each row by its value in `column` times `factor`: its velocity times the time step.
    ///
    /// A few rows are edits to the grid. Many move as vector code, and are binned again only if
    /// enough queries follow to make that worth it.
    pub fn integrate<V: Vector>(mut self, column: Column<R, V>, factor: f32) -> Self {
        self.change(|field, picked| {
            let rows = picked.rows(&field.table.roster);
            let steps = Mapped((column.values)(&field.table.columns).as_slice(), point);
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
                values.store(&mut field.table.columns, row);
                field.table.written.note(row);
                row
            },
        )
    }

    /// Keeps the rows that touch any row of `other` that passes `filter`: the grass under a crowd, say. It costs what
    /// [`Field::pairs`] does.
    #[must_use = "this only narrows or orders the rows"]
    pub fn touching<O: Row>(mut self, other: &Field<O>, filter: impl Filter<O>) -> Self {
        self.change(|field, picked| {
            let Field { table, bodies, scratch, .. } = field;
            let (rows, _) = scratch.0.select(picked.rows(&table.roster));
            let pairs = bodies.grid().find_pairs(
                &*rows,
                Side(other.bodies.grid(), &other.subset(filter)),
                Edges::Included,
            );
            rows.clear();
            pairs.iter().for_each(|(row, _)| rows.insert(row));
            picked.retain(&table.roster, |row| rows.contains(row));
        });
        self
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
