//! What arithmetic means for each type of column.

use glam::{DVec2, Vec2};

/// A column type that has bulk arithmetic: `f32`, [`Vec2`], and the integers of 8 to 64 bits.
///
/// Integers saturate instead of overflowing. `Vec2` works on each component by itself.
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a column of `{Self}` has no bulk arithmetic",
    note = "it needs `f32`, `Vec2` or an integer; use `update` or `each` for other columns"
)]
pub trait Number: Arithmetic {
    /// What it is multiplied by: `f32` for `Vec2`, otherwise itself.
    type Factor: Copy + Send + Sync;
    /// Its sum: itself for floats, `i64` or `u64` for integers.
    type Sum;
    /// Its mean: itself for floats, `f64` for integers.
    type Mean;

    #[doc(hidden)]
    fn scaled(self, factor: Self::Factor) -> Self;
    #[doc(hidden)]
    fn sum(total: Self::Total) -> Self::Sum;
    #[doc(hidden)]
    fn mean(total: Self::Total, count: usize) -> Self::Mean;
}

/// A [`Number`] that has an order, which is all but [`Vec2`]. This trait is sealed.
pub trait Scalar: Number + PartialOrd {
    /// Orders as the value does, with NaN last.
    #[doc(hidden)]
    fn rank(self) -> u64;
}

/// The sealed half of [`Number`]: the operations that the vector loops inline.
pub trait Arithmetic: bytemuck::Pod + PartialEq + std::fmt::Debug + Send + Sync {
    /// Wide enough to add up a full table.
    type Total: Copy + Default + std::ops::Add<Output = Self::Total>;
    /// The starting values of a search for the least value, and of one for the greatest.
    const EXTREMES: (Self, Self);

    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// The lesser, where a NaN loses to any number.
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    fn clamped(self, low: Self, high: Self) -> Self;
    fn wrapped(self, low: Self, high: Self) -> Self;
    fn is_below(self, other: Self) -> bool;
    fn is_at_most(self, other: Self) -> bool;
    fn total(self) -> Self::Total;
}

/// Writes each `name(arguments) -> type = expression;` as an always-inlined method.
macro_rules! inlined {
    ($($name:ident($($arguments:tt)*) -> $result:ty = $body:expr;)*) => {
        $(#[inline(always)] fn $name($($arguments)*) -> $result { $body })*
    };
}

impl Arithmetic for f32 {
    type Total = f64;
    const EXTREMES: (Self, Self) = (Self::NAN, Self::NAN);

    inlined! {
        plus(self, other: Self) -> Self = self + other;
        minus(self, other: Self) -> Self = self - other;
        times(self, other: Self) -> Self = self * other;
        lesser(self, other: Self) -> Self = if other < self || self.is_nan() { other } else { self };
        greater(self, other: Self) -> Self = if other > self || self.is_nan() { other } else { self };
        clamped(self, low: Self, high: Self) -> Self =
            if self < low { low } else if self > high { high } else { self };
        is_below(self, other: Self) -> bool = self < other;
        is_at_most(self, other: Self) -> bool = self <= other;
        total(self) -> f64 = self.into();
    }

    #[inline(always)]
    fn wrapped(self, low: Self, high: Self) -> Self {
        let width = high - low;
        let folded = self - ((self - low) / width).floor() * width;
        // Rounding can leave the result just outside either end.
        let folded = if (folded < low) | (folded >= high) { low } else { folded };
        if (self >= low) & (self < high) { self } else { folded }
    }
}

impl Number for f32 {
    type Factor = f32;
    type Sum = f32;
    type Mean = f32;

    inlined! {
        scaled(self, factor: f32) -> Self = self * factor;
        sum(total: f64) -> f32 = total as f32;
        mean(total: f64, count: usize) -> f32 = (total / count as f64) as f32;
    }
}

impl Scalar for f32 {
    inlined! { rank(self) -> u64 = super::sort::rank(self).into(); }
}

impl Arithmetic for Vec2 {
    type Total = DVec2;
    const EXTREMES: (Self, Self) = (Self::NAN, Self::NAN);

    inlined! {
        plus(self, other: Self) -> Self = self + other;
        minus(self, other: Self) -> Self = self - other;
        times(self, other: Self) -> Self = self * other;
        lesser(self, other: Self) -> Self = Self::new(self.x.lesser(other.x), self.y.lesser(other.y));
        greater(self, other: Self) -> Self =
            Self::new(self.x.greater(other.x), self.y.greater(other.y));
        clamped(self, low: Self, high: Self) -> Self =
            Self::new(self.x.clamped(low.x, high.x), self.y.clamped(low.y, high.y));
        wrapped(self, low: Self, high: Self) -> Self =
            Self::new(self.x.wrapped(low.x, high.x), self.y.wrapped(low.y, high.y));
        is_below(self, other: Self) -> bool = self.x < other.x && self.y < other.y;
        is_at_most(self, other: Self) -> bool = self.x <= other.x && self.y <= other.y;
        total(self) -> DVec2 = self.as_dvec2();
    }
}

impl Number for Vec2 {
    type Factor = f32;
    type Sum = Vec2;
    type Mean = Vec2;

    inlined! {
        scaled(self, factor: f32) -> Self = self * factor;
        sum(total: DVec2) -> Vec2 = total.as_vec2();
        mean(total: DVec2, count: usize) -> Vec2 = (total / count as f64).as_vec2();
    }
}

macro_rules! integers {
    ($($type:ty: $total:ty => $sum:ty),*) => {$(
        impl Arithmetic for $type {
            type Total = $total;
            const EXTREMES: (Self, Self) = (Self::MAX, Self::MIN);

            inlined! {
                plus(self, other: Self) -> Self = self.saturating_add(other);
                minus(self, other: Self) -> Self = self.saturating_sub(other);
                times(self, other: Self) -> Self = self.saturating_mul(other);
                lesser(self, other: Self) -> Self = self.min(other);
                greater(self, other: Self) -> Self = self.max(other);
                clamped(self, low: Self, high: Self) -> Self = self.max(low).min(high);
                is_below(self, other: Self) -> bool = self < other;
                is_at_most(self, other: Self) -> bool = self <= other;
                total(self) -> $total = self.into();
            }

            #[inline(always)]
            fn wrapped(self, low: Self, high: Self) -> Self {
                if (low..high).contains(&self) {
                    return self;
                }
                let offset = (self.total() - low.total()).rem_euclid(high.total() - low.total());
                (low.total() + offset) as Self
            }
        }

        impl Number for $type {
            type Factor = Self;
            type Sum = $sum;
            type Mean = f64;

            inlined! {
                scaled(self, factor: Self) -> Self = self.times(factor);
                sum(total: $total) -> $sum =
                    i128::from(total).clamp(<$sum>::MIN.into(), <$sum>::MAX.into()) as $sum;
                mean(total: $total, count: usize) -> f64 = total as f64 / count as f64;
            }
        }

        impl Scalar for $type {
            inlined! { rank(self) -> u64 = (self.total() - Self::MIN.total()) as u64; }
        }
    )*};
}

integers!(i8: i64 => i64, i16: i64 => i64, i32: i64 => i64, i64: i128 => i64);
integers!(u8: i64 => u64, u16: i64 => u64, u32: i64 => u64, u64: i128 => u64);
