//! The ways to give a length of time, for all rows or for each.

use crate::clock::{self, FOREVER};
use crate::kernel::random;
use crate::table::{Column, Row};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;

/// A length of time for each row of `R`. This trait is sealed.
///
/// | give | for |
/// | --- | --- |
/// | an `f32`, an `f64` or a [`Duration`] | the same time for all |
/// | `2.0..5.0`, or `2.0..=5.0` | a random time for each, which is the same on any machine and in every game |
/// | [`Random(seed).between(2.0..5.0)`](crate::Random::between) | the same, but different for each seed |
/// | a column of `f32`, `f64`, `u32` or `Duration` | the seconds that each row has there at that moment |
///
/// It is rounded to 1/720,000 s, and from then on is exact, whether it lasts for seconds or for months. An `f32` holds whole
/// seconds exactly up to 194 days. Negative and NaN count as zero. Infinity, or anything over 12 years, never ends. A range
/// that is empty gives its start, and one with no end never ends.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a length of time for rows of `{R}`",
    note = "use seconds as an `f32` or an `f64`, a `Duration`, a range such as `2.0..5.0`, or a column of `f32`, `f64`, `u32` or `Duration`"
)]
pub trait Seconds<R: Row>: ToLength<R> {}

#[diagnostic::do_not_recommend]
impl<R: Row, T: ToLength<R>> Seconds<R> for T {}

pub(crate) trait ToLength<R: Row> {
    fn length(self) -> Length<R>;
}

/// [`Seconds`] as one type, so that a rule can keep it. Its numbers are in clock units.
pub(crate) enum Length<R: Row> {
    Fixed(u64),
    /// From `least` up to `least + width`.
    Drawn {
        least: u64,
        width: u64,
        seed: u64,
    },
    F32(Column<R, f32>),
    F64(Column<R, f64>),
    U32(Column<R, u32>),
    Duration(Column<R, Duration>),
}

impl<R: Row> Length<R> {
    pub fn drawn(range: Range<f32>, seed: u64) -> Self {
        match (clock::units(range.start), clock::units(range.end)) {
            (least, most) if most <= least => Self::Fixed(least),
            (_, FOREVER) => Self::Fixed(FOREVER),
            // Time passes in every drawn wait, so that a cycle of them never stands still by chance.
            (least, most) => Self::Drawn { least: least.max(1), width: most - least.max(1), seed },
        }
    }

    /// The length for `row`, up to `FOREVER`. `occasion` is asked only for a range, and gives a number that is new for each draw.
    #[inline]
    pub fn of(self, columns: &R::Columns, row: usize, occasion: impl FnOnce() -> u64) -> u64 {
        match self {
            Self::Fixed(units) => units,
            Self::Drawn { least, width, seed } => {
                least
                    + ((u128::from(random::bits([seed, occasion()])) * u128::from(width)) >> 64)
                        as u64
            }
            Self::F32(column) => clock::units((column.values)(columns)[row]),
            Self::F64(column) => clock::units((column.values)(columns)[row]),
            Self::U32(column) => clock::units((column.values)(columns)[row]),
            Self::Duration(column) => clock::units((column.values)(columns)[row].as_secs_f64()),
        }
    }

    /// The name of its column, or nothing.
    pub fn column_name(self) -> &'static str {
        self.identity().1
    }

    /// What tells two lengths apart.
    fn identity(self) -> ([u64; 3], &'static str) {
        match self {
            Self::Fixed(units) => ([units, 0, 0], ""),
            Self::Drawn { least, width, seed } => ([least, width, seed], ""),
            Self::F32(Column { name, .. })
            | Self::F64(Column { name, .. })
            | Self::U32(Column { name, .. })
            | Self::Duration(Column { name, .. }) => ([0; 3], name),
        }
    }
}

impl<R: Row> Copy for Length<R> {}

impl<R: Row> Clone for Length<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row> PartialEq for Length<R> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl<R: Row> ToLength<R> for Length<R> {
    fn length(self) -> Self {
        self
    }
}

impl<R: Row> ToLength<R> for f64 {
    #[inline]
    fn length(self) -> Length<R> {
        Length::Fixed(clock::units(self))
    }
}

impl<R: Row> ToLength<R> for f32 {
    #[inline]
    fn length(self) -> Length<R> {
        Length::Fixed(clock::units(self))
    }
}

impl<R: Row> ToLength<R> for Duration {
    fn length(self) -> Length<R> {
        Length::Fixed(clock::units(self.as_secs_f64()))
    }
}

impl<R: Row> ToLength<R> for Range<f32> {
    fn length(self) -> Length<R> {
        Length::drawn(self, 0)
    }
}

impl<R: Row> ToLength<R> for RangeInclusive<f32> {
    fn length(self) -> Length<R> {
        (*self.start()..*self.end()).length()
    }
}

macro_rules! columns {
    ($($variant:ident($type:ty)),*) => {$(
        impl<R: Row> ToLength<R> for Column<R, $type> {
            #[inline]
            fn length(self) -> Length<R> {
                Length::$variant(self)
            }
        }
    )*};
}

columns!(F32(f32), F64(f64), U32(u32), Duration(Duration));
