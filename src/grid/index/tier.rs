//! Finds the positions that pass a test, in cells or by looking at them all.

use super::cells::Cells;
use crate::collections::{Bits, WORD, Word};
use crate::geom::{Bounds, PointTest};
use crate::grid::binning::{CellTable, PADDING};
use crate::grid::plan;
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use fearless_simd::{prelude::*, u32x8};
use glam::Vec2;
use std::ops::Range;

/// The vectors of a block are tested with no branch between them. One block covers a typical span, so the loop is predictable.
const VECTORS_PER_BLOCK: usize = 2;

/// A place where a query finds some of a size class's members.
#[derive(Clone, Copy)]
pub(crate) enum Tier<'a> {
    /// Cells in which every entry counts.
    Cells(&'a Cells),
    /// Cells in which an entry counts only if its key is in the set, or with `false`, only if it is not.
    CellsWhere(&'a Cells, &'a Bits, bool),
    /// Keys that are in no cells, and are all tested.
    Scan(&'a Bits),
}

impl Tier<'_> {
    /// Appends the keys whose position passes `test`, which passes nothing outside `bounds`.
    ///
    /// It returns true if some may be *borderline*: so near the edge of a circle that `f32` cannot tell on which side
    /// they are. The caller then needs the exact test.
    #[inline(always)]
    pub fn search(
        self,
        positions: &[Vec2],
        bounds: Bounds,
        test: PointTest,
        out: &mut Vec<u32>,
    ) -> bool {
        let start = out.len();
        let is_borderline = match self {
            Self::Scan(keys) => return AllOf(keys, positions).search(test, out),
            Self::Cells(cells) | Self::CellsWhere(cells, ..)
                if plan::clips_to_extent(
                    cells.table.layout.cells_in(bounds),
                    cells.extent.outliers.len(),
                ) =>
            {
                cells.search_clipped(positions, bounds, test, out)
            }
            Self::Cells(cells) | Self::CellsWhere(cells, ..) => {
                Under(&cells.table, bounds).search(test, out)
            }
        };
        self.drop_stale(start, out);
        is_borderline
    }

    /// Drops the entries that do not count from among `keys[start..]`, which came from this tier's cells.
    #[inline(always)]
    pub fn drop_stale(self, start: usize, keys: &mut Vec<u32>) {
        if let Self::CellsWhere(_, set, wanted) = self {
            filter::retain_from(start, keys, |key| set.contains(key) == wanted);
        }
    }
}

impl Cells {
    /// Searches the part of `bounds` where the entries are, and scans the outliers.
    #[inline(never)]
    fn search_clipped(
        &self,
        positions: &[Vec2],
        bounds: Bounds,
        test: PointTest,
        out: &mut Vec<u32>,
    ) -> bool {
        let outliers = &self.extent.outliers;
        let start = out.len();
        let bounds = test.within(bounds.intersection(self.extent.bounds));
        let mut is_borderline = !bounds.is_empty() && Under(&self.table, bounds).search(test, out);
        if outliers.len() > 0 {
            filter::retain_from(start, out, |key| !outliers.contains(key));
            is_borderline |= AllOf(outliers, positions).search(test, out);
        }
        is_borderline
    }
}

/// Some entries that a vector test can be run over.
trait Candidates: Copy {
    /// Appends the keys whose x and y pass `test`, which may also be shown other positions.
    fn collect<S: Simd>(
        self,
        simd: S,
        out: &mut Vec<u32>,
        test: impl FnMut(S::f32s, S::f32s) -> S::mask32s,
    );

    /// As [`Tier::search`].
    #[inline]
    fn search(self, test: PointTest, out: &mut Vec<u32>) -> bool {
        vectorised!(|simd| match test {
            PointTest::Circle { center, outer, inner } =>
                self.in_circle(simd, center, outer, out) > inner,
            PointTest::Rect(rect) => {
                self.in_rect(simd, rect, out);
                false
            }
        })
    }

    /// Gives the greatest squared distance of any position that passed.
    #[inline(always)]
    fn in_circle<S: Simd>(
        self,
        simd: S,
        center: Vec2,
        squared_radius: f32,
        out: &mut Vec<u32>,
    ) -> f32 {
        let zero = S::f32s::splat(simd, 0.0);
        let mut furthest = zero;
        self.collect(
            simd,
            out,
            #[inline(always)]
            |x, y| {
                let (x, y) = (x - center.x, y - center.y);
                let squared = x * x + y * y;
                let is_inside = squared.simd_le(squared_radius);
                furthest = furthest.max(is_inside.select(squared, zero));
                is_inside
            },
        );
        furthest.reduce_max()
    }

    #[inline(always)]
    fn in_rect<S: Simd>(self, simd: S, Bounds { min, max }: Bounds, out: &mut Vec<u32>) {
        self.collect(
            simd,
            out,
            #[inline(always)]
            |x, y| x.simd_ge(min.x) & x.simd_le(max.x) & y.simd_ge(min.y) & y.simd_le(max.y),
        );
    }
}

/// All of some keys, with the positions by key. They are found in ascending order.
#[derive(Clone, Copy)]
struct AllOf<'a>(&'a Bits, &'a [Vec2]);

impl Candidates for AllOf<'_> {
    #[inline(always)]
    fn collect<S: Simd>(
        self,
        simd: S,
        out: &mut Vec<u32>,
        mut test: impl FnMut(S::f32s, S::f32s) -> S::mask32s,
    ) {
        let (Self(keys, positions), lanes) = (self, S::f32s::LEN);
        Counter::EntriesTested.add(keys.len());
        for word in keys.words() {
            // Find a bit for each hit: by whole vectors in a well-filled word, and else key by key.
            let mut hits = 0;
            if let Some(block) =
                positions[word.base..].first_chunk::<WORD>().filter(|_| word.mask.count_ones() > 4)
            {
                let floats = bytemuck::cast_slice::<Vec2, f32>(block);
                for first in (0..WORD / lanes).map(|vector| vector * lanes) {
                    let low = S::f32s::from_slice(simd, &floats[2 * first..][..lanes]);
                    let (x, y) = low.deinterleave(S::f32s::from_slice(
                        simd,
                        &floats[2 * first + lanes..][..lanes],
                    ));
                    hits |= test(x, y).to_bitmask() << first;
                }
            } else {
                for key in word {
                    let (x, y) = positions[key].into();
                    let passes = test(S::f32s::splat(simd, x), S::f32s::splat(simd, y));
                    hits |= u64::from(passes.any_true()) << (key % WORD);
                }
            }
            append(simd, word.and(hits), out);
        }
    }
}

/// For each byte, the places of its ones, from the lowest up.
static ONES: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (byte, bit) = (index / 8, index % 8);
        if byte >> bit & 1 != 0 {
            table[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u32;
        }
        index += 1;
    }
    table
};

/// Appends the keys of `word`. If there are more than a few, each byte of the mask writes eight, and the next writes over the excess.
#[inline(always)]
fn append<S: Simd>(simd: S, word: Word, out: &mut Vec<u32>) {
    if word.mask.count_ones() <= 4 {
        return filter::append(word, out);
    }
    let (start, mut count) = (out.len(), 0);
    out.extend_from_slice(&[0; WORD]);
    let room = &mut out[start..][..WORD];
    for (index, byte) in word.mask.to_le_bytes().into_iter().enumerate() {
        let keys =
            u32x8::from_slice(simd, &ONES[usize::from(byte)]) + (word.base + 8 * index) as u32;
        keys.store_slice(&mut room[count..][..8]);
        count += byte.count_ones() as usize;
    }
    out.truncate(start + count);
}

/// The entries in the cells under a box.
#[derive(Clone, Copy)]
struct Under<'a>(&'a CellTable, Bounds);

impl Candidates for Under<'_> {
    /// Each span of the table is read in whole blocks, with the lanes past its end masked off, and the keys that pass are
    /// compressed to the end of `out`.
    #[inline(always)]
    fn collect<S: Simd>(
        self,
        simd: S,
        out: &mut Vec<u32>,
        mut test: impl FnMut(S::f32s, S::f32s) -> S::mask32s,
    ) {
        let Self(table, bounds) = self;
        let lanes = S::f32s::LEN;
        let block = VECTORS_PER_BLOCK * lanes;
        let lane_numbers = S::i32s::from_fn(simd, |lane| lane as i32);
        let CellTable { layout, xs, ys, keys, .. } = table;
        let (xs, ys) = (&xs[..keys.len()], &ys[..keys.len()]);
        let mut found = out.len();
        let mut tested = 0;
        // Growing `out` ahead keeps calls, and so spilled registers, out of the loop.
        out.extend_from_slice(&[0; 2 * PADDING]);
        table.for_each_span(
            layout.cell_box(bounds),
            #[inline(always)]
            |Range { start: mut at, end }| {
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

#[cold]
#[inline(never)]
fn lengthen(keys: &mut Vec<u32>) {
    keys.resize(keys.len() + 8 * PADDING, 0);
}
