//! Trigonometry with no branch and no table, so that it vectorises and has the same bits everywhere.
//!
//! Each function brings its argument near zero by a symmetry, and sums a Taylor series there, to about 2 × 10⁻⁷.

use glam::Vec2;
use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI};

/// The sum of `terms[n] × x^n`.
#[inline(always)]
fn series<const N: usize>(x: f32, terms: [f32; N]) -> f32 {
    terms[..N - 1].iter().rev().fold(terms[N - 1], |sum, term| sum * x + term)
}

/// The cosine and the sine. Past a thousand radians it loses accuracy, but is still a unit vector.
#[inline(always)]
pub(crate) fn unit(angle: f32) -> Vec2 {
    // Adding this leaves the rounded value in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // A quarter turn is split in two parts, the first with so few bits that its multiples are exact.
    const QUARTER: [f32; 2] = [1.570_312_5, 4.838_268e-4];
    let angle = if angle.abs() < 1e5 { angle } else { 0.0 };
    // Take off the nearest whole number of quarter turns, which leaves `x` within an eighth of a turn.
    let rounded = angle * FRAC_2_PI + ROUNDER;
    let quarters = rounded - ROUNDER;
    let x = angle - quarters * QUARTER[0] - quarters * QUARTER[1];
    let sin = x * series(x * x, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = series(x * x, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);
    // Put the quarter turns back: an odd one swaps the components, and each pair negates both.
    let is_odd = rounded.to_bits() & 1 != 0;
    let sign = if rounded.to_bits() & 2 != 0 { -1.0 } else { 1.0 };
    Vec2::new(if is_odd { -sin } else { cos }, if is_odd { cos } else { sin }) * sign
}

/// The angle of `vector` from x towards y, within ±π. For a zero or non-finite vector the result is meaningless,
/// but harmless, so a vector loop can compute it for every lane and discard it.
#[inline(always)]
pub(crate) fn angle(vector: Vec2) -> f32 {
    // Fold the vector into the first eighth of a turn, and unfold the angle at the end.
    let Vec2 { x, y } = vector.abs();
    let (short, long) = (if y > x { x } else { y }, if y > x { y } else { x });
    // Past a sixteenth of a turn, measure from the diagonal.
    let is_far = short > 0.414_213_57 * long;
    let slope =
        if is_far { short - long } else { short } / if is_far { short + long } else { long };
    let terms = [1.0, -1.0 / 3.0, 0.2, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0];
    let angle = slope * series(slope * slope, terms) + if is_far { FRAC_PI_4 } else { 0.0 };
    let angle = if y > x { FRAC_PI_2 - angle } else { angle };
    if vector.x < 0.0 { PI - angle } else { angle }.copysign(vector.y + 0.0)
}
