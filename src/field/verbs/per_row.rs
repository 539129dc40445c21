//! The arguments of a motion verb that can be one value or a column.

use crate::field::Field;
use crate::geom::point;
use crate::kernel::{Input, Mapped, Same, Scalar};
use crate::table::{Column, Id, Row};
use glam::Vec2;
use std::fmt;

/// A type for velocities and points: the `Vec2` of any version of glam, `[f32; 2]`, `(f32, f32)`, or a type of your own
/// that converts to and from `[f32; 2]`.
pub trait Vector: Copy + Send + Sync + 'static + From<[f32; 2]> + Into<[f32; 2]> {}

impl<V: Copy + Send + Sync + 'static + From<[f32; 2]> + Into<[f32; 2]>> Vector for V {}

/// A number or a point for each row. This trait is sealed.
///
/// | where a verb takes | give it |
/// | --- | --- |
/// | `impl PerRow<R, f32>`, or any other number | one of those, or a column of them |
/// | `impl PerRow<R, Vec2>` | a [`Vector`], a column of them, or [`Field::positions_of`] |
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give a `{T}` for each row of `{R}`",
    note = "use one `{T}`, or a column of that type"
)]
pub trait PerRow<R: Row, T>: Values<R, T> {}

#[diagnostic::do_not_recommend]
impl<R: Row, T, V: Values<R, T>> PerRow<R, T> for V {}

pub(crate) trait Values<R: Row, T>: Copy {
    fn input(self, columns: &R::Columns) -> impl Input<Item = T>;

    /// Its value, if that is the same for every row.
    fn single(self) -> Option<T> {
        None
    }

    /// The name of the column that it reads.
    fn column(self) -> Option<&'static str> {
        None
    }
}

impl<R: Row, T: Scalar> Values<R, T> for T {
    fn input(self, _: &R::Columns) -> impl Input<Item = T> {
        Same(self)
    }

    fn single(self) -> Option<T> {
        Some(self)
    }
}

impl<R: Row, T: Scalar> Values<R, T> for Column<R, T> {
    fn input(self, columns: &R::Columns) -> impl Input<Item = T> {
        (self.values)(columns).as_slice()
    }
}

impl<R: Row, V: Vector> Values<R, Vec2> for V {
    fn input(self, _: &R::Columns) -> impl Input<Item = Vec2> {
        Same(point(self))
    }
}

impl<R: Row, V: Vector> Values<R, Vec2> for Column<R, V> {
    fn input(self, columns: &R::Columns) -> impl Input<Item = Vec2> {
        Mapped((self.values)(columns).as_slice(), point)
    }

    fn column(self) -> Option<&'static str> {
        Some(self.name)
    }
}

/// For each row of `R`, where the row of another field stands that it has chosen. From [`Field::positions_of`].
pub struct Targets<'a, R: Row, O: Row> {
    pub(super) field: &'a Field<O>,
    pub(super) ids: Column<R, Option<Id<O>>>,
}

impl<O: Row> Field<O> {
    /// The positions of the rows here that a column of another field names, as the target of
    /// [`seek`](crate::Selection::seek), [`flee`](crate::Selection::flee), [`aim`](crate::Selection::aim) or
    /// [`approach`](crate::Selection::approach). A row
    /// whose target is `None` or dead keeps its course.
    pub fn positions_of<R: Row>(&self, ids: Column<R, Option<Id<O>>>) -> Targets<'_, R, O> {
        Targets { field: self, ids }
    }
}

impl<R: Row, O: Row> Values<R, Vec2> for Targets<'_, R, O> {
    fn input(self, columns: &R::Columns) -> impl Input<Item = Vec2> {
        let roster = &self.field.table.roster;
        let positions = self.field.bodies.positions();
        let position = move |id: Option<Id<O>>| {
            id.and_then(|id| roster.find(id)).map_or(Vec2::NAN, |row| positions[row])
        };
        Mapped((self.ids.values)(columns).as_slice(), position)
    }
}

impl<R: Row, O: Row> Copy for Targets<'_, R, O> {}

impl<R: Row, O: Row> Clone for Targets<'_, R, O> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row, O: Row> fmt::Debug for Targets<'_, R, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Targets").field(&self.ids).finish()
    }
}
