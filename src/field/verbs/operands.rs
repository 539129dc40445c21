//! What [`update`](crate::Selection::update) can read and write.

use crate::collections::{LazyColumn, Rows};
use crate::field::parts::Length;
use crate::field::{Field, Seconds};
use crate::kernel::{Input, Mapped, Output, RowNumbers, for_tuples, random};
use crate::sprite::parts::{self, Part};
use crate::table::{Column, Container, Row};
use glam::Vec2;
use std::ops::Range;

/// Each row's position, for [`update`](crate::Selection::update) on a field. As an output it moves the rows, as [`Field::move_to`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position;

/// Each row's [`tint`](crate::Sprite::tint), as an output of [`update`](crate::Selection::update) on a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tint;

/// For each row an `f32` from 0 up to but not including 1, as an input of [`update`](crate::Selection::update).
///
/// It follows from this seed and the row's number alone, so it is the same on every machine. Give another seed in each tick, such
/// as the tick's number, and a different one to each `Random` that should be unrelated to the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Random(pub u64);

impl Random {
    /// A time from `range` for each row, for a [rule](crate::StateRules::after) or a tag. Each draw follows from the seed and the
    /// row's id, and is a new one without a new seed.
    pub fn between<R: Row>(self, range: Range<f32>) -> impl Seconds<R> {
        Length::drawn(range, self.0)
    }
}

/// What [`update`](crate::Selection::update) reads: a column of any `Copy` type, [`Position`], [`Random`], or a tuple of up to 8 of
/// those. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input for `{S}`",
    note = "use a column of a `Copy` type, `Random(seed)`, for a field `Position`, a tuple of those, or `()` for none"
)]
pub trait Inputs<S>: Read<S, Self::Values> {
    /// What the closure is given for one row.
    type Values: Copy;
}

/// What [`update`](crate::Selection::update) changes: a column of any `Copy` type, [`Position`], [`Tint`], or a tuple of up to 8 of
/// those. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an output for `{S}`",
    note = "use a column of a `Copy` type, for a field `Position` or `Tint`, or a tuple of those"
)]
pub trait Outputs<S>: Write<S, Self::Values> {
    /// What the closure is given for one row, and gives back.
    type Values: Copy;
}

/// An input or an output.
pub(crate) trait Operand: Copy {
    /// Calls `visit` with the name of each column that it uses.
    fn names(self, visit: &mut impl FnMut(&'static str));
}

pub(crate) trait Read<S, V>: Operand {
    fn input(self, container: &S) -> impl Input<Item = V>;
}

/// The outputs are taken out of their container while they are written, so that the inputs can be borrowed from it.
pub(crate) trait Write<S, V>: Operand {
    type Taken: Default;

    /// It passes the gate for `rows`.
    fn take(self, container: &mut S, rows: Rows) -> Self::Taken;
    fn output(taken: &mut Self::Taken) -> impl Output<Item = V>;
    fn put_back(self, container: &mut S, taken: Self::Taken);
}

impl<R: Row, T> Operand for Column<R, T> {
    #[inline]
    fn names(self, visit: &mut impl FnMut(&'static str)) {
        visit(self.name);
    }
}

impl<S: Container, T: Copy + Sync + 'static> Inputs<S> for Column<S::Row, T> {
    type Values = T;
}

impl<S: Container, T: Copy + Sync + 'static> Read<S, T> for Column<S::Row, T> {
    #[inline]
    fn input(self, container: &S) -> impl Input<Item = T> {
        container.table().columns.column(self)
    }
}

impl<S: Container, T: Copy + Send + 'static> Outputs<S> for Column<S::Row, T> {
    type Values = T;
}

impl<S: Container, T: Copy + Send + 'static> Write<S, T> for Column<S::Row, T> {
    type Taken = Vec<T>;

    #[inline]
    fn take(self, container: &mut S, rows: Rows) -> Vec<T> {
        std::mem::take(container.table_mut().columns.write_column(self, rows))
    }

    #[inline]
    fn output(taken: &mut Vec<T>) -> impl Output<Item = T> {
        taken.as_mut_slice()
    }

    #[inline]
    fn put_back(self, container: &mut S, taken: Vec<T>) {
        container.table_mut().columns.put_back(self, taken);
    }
}

impl Operand for Position {
    #[inline]
    fn names(self, visit: &mut impl FnMut(&'static str)) {
        visit("sward::Position");
    }
}

impl<R: Row> Inputs<Field<R>> for Position {
    type Values = Vec2;
}

impl<R: Row> Read<Field<R>, Vec2> for Position {
    #[inline]
    fn input(self, field: &Field<R>) -> impl Input<Item = Vec2> {
        field.bodies.positions()
    }
}

impl<R: Row> Outputs<Field<R>> for Position {
    type Values = Vec2;
}

impl<R: Row> Write<Field<R>, Vec2> for Position {
    type Taken = Vec<Vec2>;

    fn take(self, field: &mut Field<R>, rows: Rows) -> Vec<Vec2> {
        std::mem::take(field.bodies.positions_to_move(rows))
    }

    #[inline]
    fn output(taken: &mut Vec<Vec2>) -> impl Output<Item = Vec2> {
        taken.as_mut_slice()
    }

    fn put_back(self, field: &mut Field<R>, taken: Vec<Vec2>) {
        field.bodies.put_back_positions(taken);
    }
}

impl Operand for Tint {
    #[inline]
    fn names(self, visit: &mut impl FnMut(&'static str)) {
        visit("sward::Tint");
    }
}

impl<R: Row> Outputs<Field<R>> for Tint {
    type Values = [u8; 4];
}

impl<R: Row> Write<Field<R>, [u8; 4]> for Tint {
    type Taken = LazyColumn<Part>;

    fn take(self, field: &mut Field<R>, rows: Rows) -> Self::Taken {
        std::mem::take(field.bodies.colors_to_tint(rows))
    }

    #[inline]
    fn output(taken: &mut Self::Taken) -> impl Output<Item = [u8; 4]> {
        Tints(taken.first_rows_mut(0, 0))
    }

    fn put_back(self, field: &mut Field<R>, taken: Self::Taken) {
        field.bodies.put_back_colors(taken);
    }
}

/// The tints within the sprites' column of colours.
struct Tints<'a>(&'a mut [Part]);

impl Output for Tints<'_> {
    type Item = [u8; 4];

    #[inline(always)]
    fn rows(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn split(self, row: usize) -> (Self, Self) {
        let (low, high) = self.0.split_at_mut(row);
        (Self(low), Self(high))
    }

    #[inline(always)]
    fn get(&self, index: usize) -> [u8; 4] {
        parts::tint(self.0[index])
    }

    #[inline(always)]
    fn set(&mut self, index: usize, tint: [u8; 4]) {
        let old = self.0[index];
        self.0[index] = parts::color(tint, parts::flash(old), parts::variant(old));
    }
}

impl Operand for Random {
    #[inline]
    fn names(self, _: &mut impl FnMut(&'static str)) {}
}

impl<S> Inputs<S> for Random {
    type Values = f32;
}

impl<S> Read<S, f32> for Random {
    #[inline]
    fn input(self, _: &S) -> impl Input<Item = f32> {
        let key = random::bits([self.0]);
        Mapped(RowNumbers(0), move |row| random::fraction(key, row))
    }
}

macro_rules! tuple {
    ($($type:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the tuple may be empty")]
        const _: () = {
            impl<$($type: Operand),*> Operand for ($($type,)*) {
                #[inline]
                fn names(self, visit: &mut impl FnMut(&'static str)) {
                    $(self.$index.names(visit);)*
                }
            }

            impl<S, $($type: Inputs<S>),*> Inputs<S> for ($($type,)*) {
                type Values = ($($type::Values,)*);
            }

            impl<S, $($type: Inputs<S>),*> Read<S, ($($type::Values,)*)> for ($($type,)*) {
                #[inline]
                fn input(self, container: &S) -> impl Input<Item = ($($type::Values,)*)> {
                    ($(self.$index.input(container),)*)
                }
            }

            impl<S, $($type: Outputs<S>),*> Outputs<S> for ($($type,)*) {
                type Values = ($($type::Values,)*);
            }

            impl<S, $($type: Outputs<S>),*> Write<S, ($($type::Values,)*)> for ($($type,)*) {
                type Taken = ($($type::Taken,)*);

                #[inline]
                fn take(self, container: &mut S, rows: Rows) -> Self::Taken {
                    ($(self.$index.take(container, rows),)*)
                }

                #[inline]
                fn output(taken: &mut Self::Taken) -> impl Output<Item = ($($type::Values,)*)> {
                    ($($type::output(&mut taken.$index),)*)
                }

                #[inline]
                fn put_back(self, container: &mut S, taken: Self::Taken) {
                    $(self.$index.put_back(container, taken.$index);)*
                }
            }
        };
    };
}
for_tuples!(tuple);
