//! Picking and narrowing a field's rows by place.

use super::Filter;
use crate::field::Field;
use crate::geom::{Bounds, Edges, Layers, Shape};
use crate::grid::Side;
use crate::kernel::filter;
use crate::table::{Pick, Picked, Query, Row, Selection};
use crate::work::span;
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

/// Selects the rows of a field whose position is in a box, whatever their hitboxes. Its far edges are left out, so each row is within
/// just one of the chunks of a world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Within(pub Bounds);

impl<R: Row> Pick<Field<R>> for Within {
    fn prepare(&self, field: &mut Field<R>) {
        field.bodies.prepare_for_query();
    }

    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        let (rows, positions) = (picked.start_list(), field.bodies.positions());
        if !self.0.is_empty() {
            field.bodies.grid().positioned_in(self.0.finite(), 1, rows);
        }
        rows.retain(|&row| self.0.owns(positions[row as usize]));
        picked.sort_distinct();
    }
}

impl<R: Row> Pick<Field<R>> for Layers {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        picked.pick_union(field.bodies.grid().keys_on(self));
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
                picked.retain_words(&field.table.roster, |word| {
                    field.bodies.grid().on_layers(word, layers)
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

    /// Keeps the rows that touch any row of `other` that passes `filter`: the grass under a crowd, say. It costs
    /// O(selected rows + pairs that touch), and the rows of `other` besides if they move.
    #[must_use = "this only narrows or orders the rows"]
    pub fn touching<O: Row>(mut self, other: &Field<O>, filter: impl Filter<O>) -> Self {
        span!("touching");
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
}
