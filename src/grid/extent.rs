//! Where a set of entries lies.

use crate::collections::{Bits, WORD};
use crate::geom::Bounds;
use crate::kernel::vectorised;
use crate::reuse::clone_reusing;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

/// A tight box round nearly all of the entries, and the rest by name. With it, a ray or a huge query
/// stops where the entries do, and one stray bullet cannot stretch the box to the horizon.
#[derive(Debug)]
pub(super) struct Extent {
    /// Holds every entry that is not a stray.
    pub bounds: Bounds,
    pub strays: Bits,
    /// How far `bounds` may grow.
    limit: Bounds,
}

clone_reusing!(for Extent { bounds, strays, limit });

impl Default for Extent {
    fn default() -> Self {
        Self { bounds: Bounds::NOTHING, strays: Bits::default(), limit: Bounds::NOTHING }
    }
}

/// The middle nine tenths, along each axis, of a sample of the members that are somewhere.
pub(super) fn sample(positions: &[Vec2], members: &Bits) -> Bounds {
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
    /// Starts afresh, and leaves in `placed` the members that are not at NaN or infinity. Those outside
    /// `limit` are strays.
    pub fn survey(&mut self, limit: Bounds, positions: &[Vec2], members: &Bits, placed: &mut Bits) {
        let limit = limit.finite();
        self.limit = limit;
        self.bounds = Bounds::NOTHING;
        self.strays.clear();
        placed.clear();
        vectorised!(|simd| {
            // Four positions side by side, as x, y, x, y and so on.
            let four =
                |position: Vec2| f32x8::from_slice(simd, bytemuck::cast_slice(&[position; 4]));
            let (least, most) = (four(limit.min), four(limit.max));
            let (mut low, mut high) = (four(Vec2::INFINITY), four(Vec2::NEG_INFINITY));
            for word in members.words() {
                placed.insert_word(word);
                if let Some(block) = positions[word.base..]
                    .first_chunk::<WORD>()
                    .filter(|_| word.mask.count_ones() > 16)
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
        });
    }

    /// For a finite `position`.
    #[inline(always)]
    pub fn add(&mut self, key: usize, position: Vec2) {
        if self.limit.contains(position) {
            self.bounds = Bounds::new(self.bounds.min.min(position), self.bounds.max.max(position));
        } else {
            self.strays.insert(key);
        }
    }
}
