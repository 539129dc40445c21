//! Finds the positions that pass a test, in cells or by looking at them all.

use super::binning::{PADDING, Sorted};
use super::cells::Cells;
use super::class::Tier;
use super::layout::Layout;
use crate::collections::Bits;
use crate::geom::{Bounds, PointTest};
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use fearless_simd::prelude::*;
use glam::Vec2;

/// Tested with no branch between them. One block covers a typical span, so the loop is predictable.
const VECTORS_PER_BLOCK: usize = 2;
/// A search of more cells than this is first cut to where the entries are.
const MANY_CELLS: f32 = 256.0;

impl Tier<'_> {
    /// Appends the keys that pass `test`, all of which lie in `bounds`. It says whether any is in doubt.
    #[inline(always)]
    pub fn search(
        self,
        positions: &[Vec2],
        bounds: Bounds,
        test: PointTest,
        out: &mut Vec<u32>,
    ) -> bool {
        let start = out.len();
        let doubt = match self {
            Self::Scan(keys) => return scan(keys, positions, test, out),
            Self::Cells(cells) | Self::CellsWhere(cells, ..)
                if cells.layout.cells_in(bounds) > MANY_CELLS =>
            {
                cells.search_widely(positions, bounds, test, out)
            }
            Self::Cells(cells) | Self::CellsWhere(cells, ..) => cells.search(bounds, test, out),
        };
        self.drop_outdated(start, out);
        doubt
    }

    /// Of the keys from `start` on, which came from its cells.
    #[inline(always)]
    pub fn drop_outdated(self, start: usize, keys: &mut Vec<u32>) {
        if let Self::CellsWhere(_, set, wanted) = self {
            filter::retain_from(start, keys, |key| set.contains(key) == wanted);
        }
    }
}

/// As [`Tier::search`], by testing every one of `keys`.
pub(super) fn scan(keys: &Bits, positions: &[Vec2], test: PointTest, out: &mut Vec<u32>) -> bool {
    Counter::EntriesTested.add(keys.len());
    // Matched out here, so that each loop is compiled for one test.
    match test {
        PointTest::Circle { center, outer, .. } => {
            filter::collect_words(
                keys.words(),
                positions,
                move |at| at.distance_squared(center) <= outer,
                out,
            );
            true
        }
        PointTest::Rect(bounds) => {
            filter::collect_words(keys.words(), positions, move |at| bounds.contains(at), out);
            false
        }
    }
}

impl Cells {
    /// The table wraps round, so a large box far from every entry would otherwise visit them all.
    #[inline(never)]
    fn search_widely(
        &self,
        positions: &[Vec2],
        bounds: Bounds,
        test: PointTest,
        out: &mut Vec<u32>,
    ) -> bool {
        let strays = &self.extent.strays;
        if self.layout.cells_in(bounds) < strays.len() as f32 {
            return self.search(bounds, test, out);
        }
        let start = out.len();
        let bounds = test.within(bounds.intersection(self.extent.bounds));
        let mut doubt = !bounds.is_empty() && self.search(bounds, test, out);
        if strays.len() > 0 {
            filter::retain_from(start, out, |key| !strays.contains(key));
            doubt |= scan(strays, positions, test, out);
        }
        doubt
    }

    #[inline]
    pub fn search(&self, bounds: Bounds, test: PointTest, out: &mut Vec<u32>) -> bool {
        vectorised!(|simd| match test {
            PointTest::Circle { center, outer, inner } => {
                // The greatest squared distance of any hit, and of a few near misses.
                let mut furthest = SimdBase::splat(simd, 0.0);
                self.scan(
                    simd,
                    bounds,
                    out,
                    #[inline(always)]
                    |x, y| in_circle(simd, [x, y], center, outer, &mut furthest),
                );
                furthest.reduce_max() > inner
            }
            PointTest::Rect(Bounds { min, max }) => {
                self.scan(
                    simd,
                    bounds,
                    out,
                    #[inline(always)]
                    |x, y| {
                        x.simd_ge(min.x) & x.simd_le(max.x) & y.simd_ge(min.y) & y.simd_le(max.y)
                    },
                );
                false
            }
        })
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        bounds: Bounds,
        out: &mut Vec<u32>,
        mut test: impl FnMut(S::f32s, S::f32s) -> S::mask32s,
    ) {
        let lanes = S::f32s::LEN;
        let block = VECTORS_PER_BLOCK * lanes;
        let lane_numbers = S::i32s::from_fn(simd, |lane| lane as i32);
        let Sorted { offsets, xs, ys, keys } = &self.sorted;
        let (xs, ys) = (&xs[..keys.len()], &ys[..keys.len()]);
        let mut found = out.len();
        let mut tested = 0;
        // Growing `out` ahead keeps calls, and so spilled registers, out of the loop.
        out.extend_from_slice(&[0; 2 * PADDING]);
        self.layout.for_each_cell_run(
            bounds,
            #[inline(always)]
            |cell, count| {
                let slot = Layout::slot(cell) as usize;
                let mut at = offsets[slot] as usize;
                let end = offsets[slot + count as usize] as usize;
                tested += end - at + 1;
                loop {
                    if out.len() < found + block {
                        lengthen(out);
                    }
                    let room = &mut out[found..][..block];
                    let (xs, ys) = (&xs[at..][..block], &ys[at..][..block]);
                    let keys = &keys[at..][..block];
                    let mut kept = 0;
                    for first in (0..VECTORS_PER_BLOCK).map(|vector| vector * lanes) {
                        let x = S::f32s::from_slice(simd, &xs[first..][..lanes]);
                        let y = S::f32s::from_slice(simd, &ys[first..][..lanes]);
                        let hits =
                            test(x, y) & (lane_numbers + first as i32).simd_lt((end - at) as i32);
                        let keys = S::u32s::from_slice(simd, &keys[first..][..lanes]);
                        keys.compress(hits).store_slice(&mut room[kept..][..lanes]);
                        kept += hits.to_bitmask().count_ones() as usize;
                    }
                    found += kept;
                    at += block;
                    if at >= end {
                        break;
                    }
                }
            },
        );
        out.truncate(found);
        Counter::EntriesTested.add(tested);
    }
}

#[inline(always)]
fn in_circle<S: Simd>(
    simd: S,
    [x, y]: [S::f32s; 2],
    center: Vec2,
    outer: f32,
    furthest: &mut S::f32s,
) -> S::mask32s {
    let (x, y) = (x - center.x, y - center.y);
    let squared = x * x + y * y;
    let inside = squared.simd_le(outer);
    *furthest = furthest.max(inside.select(squared, S::f32s::splat(simd, 0.0)));
    inside
}

#[cold]
#[inline(never)]
fn lengthen(keys: &mut Vec<u32>) {
    keys.resize(keys.len() + 8 * PADDING, 0);
}
