//! Where a set of entries lies.

use crate::collections::{Bits, WORD};
use crate::geom::Bounds;
use crate::kernel::vectorised;
use crate::reuse::clone_reusing;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

/// A tight box round nearly all of the entries, and a set of the *outliers* beyond it. With it, a ray or a huge query
/// stops where the entries do, and one stray bullet cannot stretch the box to the horizon.
///
/// ```text
/// + - - - - - - - - - - - +  limit
///     +-----------+
/// |   | .  . .  . |       |         x  an outlier
///     |  . .   .  | bounds
/// |   +-----------+       |
/// + - - - - - - - - - - - +
/// ```
#[derive(Debug)]
pub(crate) struct Extent {
    /// Holds every entry that is not an outlier.
    pub bounds: Bounds,
    pub outliers: Bits,
    /// How far `bounds` may grow.
    limit: Bounds,
}

clone_reusing!(for Extent { bounds, outliers, limit });

impl Default for Extent {
    fn default() -> Self {
        Self { bounds: Bounds::NOTHING, outliers: Bits::default(), limit: Bounds::NOTHING }
    }
}

/// Where most of the members are: the middle nine tenths, along each axis, of an even sample of the finite ones.
pub(crate) fn usual_bounds(positions: &[Vec2], members: &Bits) -> Bounds {
    const SAMPLES: usize = 40;
    let mut sample = [[0.0_f32; SAMPLES]; 2];
    let step = members.len().div_ceil(SAMPLES).max(1);
    let mut taken = 0;
    let mut skip = 0;
    for mut word in members.words() {
        while word.mask.count_ones() as usize > skip {
            let position = word.nth(skip).map_or(Vec2::NAN, |key| positions[key]);
            (sample[0][taken], sample[1][taken]) = position.into();
            taken += usize::from(position.is_finite());
            skip = step - 1;
        }
        skip -= word.mask.count_ones() as usize;
    }
    let [[left, right], [top, bottom]] = sample.map(|mut values| {
        let values = &mut values[..taken];
        values.sort_unstable_by(f32::total_cmp);
        if taken == 0 { [0.0; 2] } else { [values[taken / 20], values[taken - 1 - taken / 20]] }
    });
    Bounds::new([left, top], [right, bottom])
}

impl Extent {
    /// Follows `by` being taken from every position. Rounding keeps order, so the box still holds what it held.
    pub fn shift(&mut self, by: Vec2) {
        for bounds in [&mut self.bounds, &mut self.limit] {
            (bounds.min, bounds.max) = (bounds.min - by, bounds.max - by);
        }
    }

    /// Starts afresh, and leaves in `placed` the members that are not at NaN or infinity. Those outside
    /// `limit` are outliers.
    pub fn survey(&mut self, limit: Bounds, positions: &[Vec2], members: &Bits, placed: &mut Bits) {
        self.limit = limit.finite();
        self.bounds = Bounds::NOTHING;
        self.outliers.clear();
        placed.clear();
        vectorised!(|simd| self.add_all(simd, positions, members, placed));
    }

    #[inline(always)]
    fn add_all<S: Simd>(&mut self, simd: S, positions: &[Vec2], members: &Bits, placed: &mut Bits) {
        // Four positions side by side, as x, y, x, y and so on.
        let four = |position: Vec2| f32x8::from_slice(simd, bytemuck::cast_slice(&[position; 4]));
        let (least, most) = (four(self.limit.min), four(self.limit.max));
        let (mut low, mut high) = (four(Vec2::INFINITY), four(Vec2::NEG_INFINITY));
        for word in members.words() {
            placed.insert_word(word);
            // A well-filled word is tried as vector code, which serves if all its members are within the limit.
            if let Some(block) =
                positions[word.base..].first_chunk::<WORD>().filter(|_| word.mask.count_ones() > 16)
            {
                let (mut new_low, mut new_high, mut is_within) =
                    (low, high, mask32x8::splat(simd, true));
                // A member's position replaces those of other keys. Theirs may be left over from dead
                // rows, and the box decides the order of float sums.
                let filler = four(block[word.mask.trailing_zeros() as usize]);
                let lane_bits = i32x8::from_slice(simd, &[1, 1, 2, 2, 4, 4, 8, 8]);
                let quads = bytemuck::cast_slice::<Vec2, [f32; 8]>(block);
                for (quad, values) in quads.iter().enumerate() {
                    let is_absent = (lane_bits & (word.mask >> (4 * quad)) as i32).simd_eq(0);
                    let values = is_absent.select(filler, f32x8::from_slice(simd, values));
                    is_within &= values.simd_ge(least) & values.simd_le(most);
                    (new_low, new_high) = (new_low.min(values), new_high.max(values));
                }
                if is_within.all_true() {
                    (low, high) = (new_low, new_high);
                    continue;
                }
            }
            for key in word {
                if positions[key].is_finite() {
                    self.add(key, positions[key])
                } else {
                    placed.remove(key)
                }
            }
        }
        for lane in [0, 2, 4, 6] {
            let [low, high] =
                [Vec2::new(low[lane], low[lane + 1]), Vec2::new(high[lane], high[lane + 1])];
            self.bounds = Bounds::new(self.bounds.min.min(low), self.bounds.max.max(high));
        }
    }

    #[inline(always)]
    pub fn add(&mut self, key: usize, position: Vec2) {
        debug_assert!(position.is_finite());
        if self.limit.contains(position) {
            self.bounds = Bounds::new(self.bounds.min.min(position), self.bounds.max.max(position));
        } else {
            self.outliers.insert(key);
        }
    }
}
