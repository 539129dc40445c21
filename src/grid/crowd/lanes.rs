//! Small helpers for code that works on eight rows at once.

use crate::grid::packed::LANES;
use bytemuck::Pod;
use fearless_simd::{f32x4, f32x8, i32x8, mask32x8, prelude::*};
use std::ops::{Add, Mul, Sub};

/// A vector for each lane.
#[derive(Clone, Copy)]
pub(super) struct Points<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
}

impl<S: Simd> Points<S> {
    /// The eight values from `first`, of a type that is two floats.
    #[inline(always)]
    pub fn load(simd: S, values: &[impl Pod], first: usize) -> Self {
        let floats: &[f32] = bytemuck::cast_slice(&values[first..][..LANES]);
        let [low, high] = [&floats[..LANES], &floats[LANES..]];
        let (x, y) = f32x8::from_slice(simd, low).deinterleave(f32x8::from_slice(simd, high));
        Self { x, y }
    }

    #[inline(always)]
    pub fn store(self, values: &mut [impl Pod], first: usize) {
        let floats: &mut [f32] = bytemuck::cast_slice_mut(&mut values[first..][..LANES]);
        let (low, high) = self.x.interleave(self.y);
        low.store_slice(&mut floats[..LANES]);
        high.store_slice(&mut floats[LANES..]);
    }

    /// As [`store`](Self::store), for the lanes of `mask` alone.
    #[inline(always)]
    pub fn store_where(self, mask: mask32x8<S>, values: &mut [impl Pod], first: usize) {
        let new = if mask.all_true() {
            self
        } else {
            self.or_unless(mask, Self::load(self.x.token(), values, first))
        };
        new.store(values, first);
    }

    #[inline(always)]
    pub fn from_words([x, y]: [i32x8<S>; 2]) -> Self {
        Self { x: x.bitcast(), y: y.bitcast() }
    }

    #[inline(always)]
    pub fn words(self) -> [i32x8<S>; 2] {
        [self.x.bitcast(), self.y.bitcast()]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x * other.x + self.y * other.y
    }

    /// Positive where `other` points to the side of [`perp`](Self::perp).
    #[inline(always)]
    pub fn cross(self, other: Self) -> f32x8<S> {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn length(self) -> f32x8<S> {
        self.dot(self).sqrt()
    }

    /// The unit vector, given the `length`, or zero.
    #[inline(always)]
    pub fn unit(self, length: f32x8<S>) -> Self {
        self * (f32x8::splat(length.token(), 1.0) / length.max(1e-18))
    }

    /// Shortens those that are longer than `most`.
    #[inline(always)]
    pub fn limited(self, most: f32x8<S>) -> Self {
        let squared = self.dot(self);
        let is_long = squared.simd_gt(most * most);
        if is_long.any_true() {
            (self * (most / squared.sqrt())).or_unless(is_long, self)
        } else {
            self
        }
    }

    /// Zero outside `mask`.
    #[inline(always)]
    pub fn only(self, mask: mask32x8<S>) -> Self {
        Self { x: only(mask, self.x), y: only(mask, self.y) }
    }

    /// `otherwise` outside `mask`.
    #[inline(always)]
    pub fn or_unless(self, mask: mask32x8<S>, otherwise: Self) -> Self {
        Self { x: mask.select(self.x, otherwise.x), y: mask.select(self.y, otherwise.y) }
    }
}

impl<S: Simd> Add for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<S: Simd> Sub for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Points<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// `value` in the lanes of `mask`, and zero in the others.
#[inline(always)]
pub(super) fn only<S: Simd>(mask: mask32x8<S>, value: f32x8<S>) -> f32x8<S> {
    (value.bitcast::<i32x8<S>>() & mask.to_vector()).bitcast()
}

/// As [`only`], for one value.
#[inline(always)]
pub(super) fn constant<S: Simd>(mask: mask32x8<S>, value: f32) -> f32x8<S> {
    (mask.to_vector() & value.to_bits() as i32).bitcast()
}

/// The lanes of `words` that have the one bit of `flag`.
#[inline(always)]
pub(super) fn has<S: Simd>(words: i32x8<S>, flag: u32) -> mask32x8<S> {
    (words << flag.leading_zeros()).simd_lt(0)
}

/// `flag` in the lanes of `mask`.
#[inline(always)]
pub(super) fn flag<S: Simd>(mask: mask32x8<S>, flag: u32) -> i32x8<S> {
    mask.to_vector() & flag as i32
}

/// `first` in the lanes of `mask`, and `second` in the others.
#[inline(always)]
pub(super) fn either<S: Simd>(
    mask: mask32x8<S>,
    first: mask32x8<S>,
    second: mask32x8<S>,
) -> mask32x8<S> {
    mask & first | !mask & second
}

/// Turns four rows into four columns.
#[inline(always)]
pub(super) fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) =
        (ac_low.interleave(bd_low), ac_high.interleave(bd_high));
    [first, second, third, fourth]
}

/// Turns four floats of each of eight rows into four vectors.
#[inline(always)]
pub(super) fn columns<S: Simd>(simd: S, rows: [&[f32]; LANES]) -> [f32x8<S>; 4] {
    let mut halves = [[f32x4::splat(simd, 0.0); 4]; 2];
    for lane in 0..LANES {
        halves[lane / 4][lane % 4] = f32x4::from_slice(simd, rows[lane]);
    }
    let (low, high) = (transpose(halves[0]), transpose(halves[1]));
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
        low[3].combine(high[3]),
    ]
}
