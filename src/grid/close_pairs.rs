//! Finds the rows of two packed groups that are close enough for an exact test.

use super::packed::LANES;
use super::size_groups::Group;
use crate::collections::Word;
use crate::kernel::vectorised;
use crate::work::Counter;
use fearless_simd::{f32x8, prelude::*};
use std::ops::Range;

/// Rows per batch, so that what is found is still in the cache when it is used.
const BATCH: usize = 32 * LANES;

/// A candidate, and which of the eight rows from `first` it is close to.
#[derive(Clone, Copy, Debug, Default)]
struct Close {
    first: u32,
    candidate: u32,
    lanes: u32,
}

/// Every candidate is written, and kept only if some lane is close, so that the search has no branch.
#[derive(Debug, Default)]
pub(super) struct ClosePairs(Vec<Close>);

impl ClosePairs {
    /// Shows `visit` the indices, in `own` and in `other`, of each two rows whose outer circles may touch.
    /// If they are one group, each pair comes once, with the lower index first.
    #[inline]
    pub fn for_each(&mut self, own: &Group, other: &Group, mut visit: impl FnMut(usize, usize)) {
        for start in (0..own.packed.len()).step_by(BATCH) {
            let count = self.find(own, start..(start + BATCH).min(own.packed.len()), other);
            for &Close { first, candidate, lanes } in &self.0[..count] {
                for index in (Word { base: first as usize, mask: lanes.into() }) {
                    visit(index, candidate as usize);
                }
            }
        }
    }

    fn find(&mut self, own: &Group, rows: Range<usize>, other: &Group) -> usize {
        let is_same = std::ptr::eq(own, other);
        let reach = own.reach + other.reach;
        let spread = own.packed.spread_for(&other.packed, reach);
        let mut count = 0;
        let mut tested = 0;
        vectorised!(|simd| {
            for first in rows.step_by(LANES) {
                let [x, y] = own.packed.positions(simd, first);
                let radius = f32x8::from_slice(simd, &own.radii[first..][..LANES]);
                own.packed.for_each_bunch(
                    simd,
                    first,
                    spread,
                    #[inline(always)]
                    |lanes, bounds| {
                        let lanes = lanes.to_bitmask() as u32;
                        other.packed.for_each_span(
                            bounds,
                            reach,
                            #[inline(always)]
                            |span| {
                                let span = if is_same {
                                    span.start.max(first + 1).min(span.end)..span.end
                                } else {
                                    span
                                };
                                tested += span.len() * lanes.count_ones() as usize;
                                if self.0.len() < count + span.len() {
                                    self.0.resize(count + span.len(), Close::default());
                                }
                                let sorted = &other.packed.sorted;
                                let candidates = sorted.xs[span.clone()]
                                    .iter()
                                    .zip(&sorted.ys[span.clone()])
                                    .zip(&other.radii[span.clone()]);
                                for (candidate, ((&other_x, &other_y), &other_radius)) in
                                    span.zip(candidates)
                                {
                                    let (dx, dy) = (x - other_x, y - other_y);
                                    let limit = radius + other_radius;
                                    let close = (dx * dx + dy * dy)
                                        .simd_le(limit * limit * (1.0 + 2e-6) + f32::MIN_POSITIVE);
                                    let below = if is_same {
                                        (1 << (candidate - first).min(LANES)) - 1
                                    } else {
                                        u32::MAX
                                    };
                                    let lanes = close.to_bitmask() as u32 & lanes & below;
                                    self.0[count] = Close {
                                        first: first as u32,
                                        candidate: candidate as u32,
                                        lanes,
                                    };
                                    count += usize::from(lanes != 0);
                                }
                            },
                        );
                    },
                );
            }
        });
        Counter::EntriesTested.add(tested);
        count
    }
}
