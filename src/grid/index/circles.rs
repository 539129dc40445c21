//! Searches the cells for a batch of small circles at once.
//!
//! A query by itself is a chain of loads, each waiting for the last, and loops whose lengths cannot be predicted. Here
//! each link of that chain is a short, straight loop over the whole batch, so the cache misses overlap.
//!
//! ```text
//! circles → boxes of cells → equal blocks of entries → the keys that pass → those keys in order
//! ```

use super::cells::Cells;
use crate::geom::{Bounds, PointTest};
use crate::grid::{binning::CellTable, matches::Matches};
use crate::kernel::sort_network::{self, MOST_KEYS};
use crate::kernel::{prefetch, vectorised};
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::Vec2;

/// Circles to a batch, so that all its lists stay in the first-level cache.
const BATCH: usize = 32;
const LANES: usize = 8;
/// Vectors to a block. More would often be empty, and fewer would need more blocks listed.
const VECTORS: usize = 2;
/// Entries to a block.
const SIZE: usize = VECTORS * LANES;
/// The largest radius, in cells. This bounds the spans that are walked before `ROOM` is found to be too small.
const MOST_CELLS: f32 = 8.0;
/// The most blocks in a batch. One that needs more has large circles, which gain nothing here.
const ROOM: usize = 1024;
/// A span always writes this many blocks, and then counts those that it needs, which saves a branch on its length.
const AHEAD: usize = 4;
/// How many blocks ahead entries are prefetched.
const PREFETCH: usize = 12;
const PF: [usize; 2] = [0, SIZE - 1];

/// Up to 16 entries of the table that are to be tested against one circle.
///
/// ```text
/// [ index of the first entry , entries left in the span << CIRCLE_BITS | number of the circle ]
/// ```
type Block = [u32; 2];
const CIRCLE_BITS: u32 = BATCH.ilog2();

/// The circles of one batch, and the lists to search them with.
#[derive(Debug)]
pub(crate) struct Circles {
    count: usize,
    xs: [f32; BATCH],
    ys: [f32; BATCH],
    radii: [f32; BATCH],
    blocks: Vec<Block>,
    /// The keys of one circle after another, unsorted, and where each circle's end.
    found: Vec<u32>,
    ends: [usize; BATCH],
}

impl Default for Circles {
    fn default() -> Self {
        Self {
            count: 0,
            xs: [0.0; BATCH],
            ys: [0.0; BATCH],
            radii: [0.0; BATCH],
            blocks: Vec::new(),
            found: Vec::new(),
            ends: [0; BATCH],
        }
    }
}

impl Circles {
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    pub fn is_full(&self) -> bool {
        self.count == BATCH
    }

    #[inline(always)]
    pub fn push(&mut self, center: Vec2, radius: f32) {
        debug_assert!(center.is_finite() && !self.is_full());
        let index = self.count % BATCH;
        (self.xs[index], self.ys[index]) = center.into();
        self.radii[index] = radius;
        self.count += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Vec2, f32)> {
        (0..self.count).map(|index| (Vec2::new(self.xs[index], self.ys[index]), self.radii[index]))
    }

    /// Appends the keys in each circle to `matches`, in ascending order. It declines, and appends nothing, if the circles
    /// are too large or too small, or a point is so near an edge that only the exact test can place it.
    pub fn search(&mut self, cells: &Cells, matches: &mut Matches<u32>) -> bool {
        self.blocks.resize(ROOM + PREFETCH.max(AHEAD), [0; 2]);
        let is_found = vectorised!(|simd| self.find(simd, &cells.table)).is_some();
        if is_found {
            vectorised!(|simd| self.sort_into(simd, matches));
        }
        is_found
    }

    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, table: &CellTable) -> Option<()> {
        // The bits of floats that are not negative have the same order as the floats.
        let radii = self.radii[..self.count].iter().map(|radius| radius.to_bits());
        let (least, most) =
            radii.fold((u32::MAX, 0), |(least, most), bits| (least.min(bits), most.max(bits)));
        let [least, most] = [least, most].map(f32::from_bits);
        // The largest circle has the widest band of rounding error, so its band serves for all.
        PointTest::circle(Vec2::ZERO, least)?;
        let PointTest::Circle { outer, inner, .. } = PointTest::circle(Vec2::ZERO, most)? else {
            return None;
        };
        if most > MOST_CELLS * table.layout.cell_size() {
            return None;
        }
        let blocks = self.list_blocks(simd, table)?;
        Counter::EntriesTested.add(blocks * SIZE);
        (self.test_blocks(simd, table, blocks) > outer - inner).then_some(())
    }

    /// Cuts the spans under each circle into blocks, and gives how many there are, unless they do not fit.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "one index serves several arrays")]
    fn list_blocks<S: Simd>(&mut self, simd: S, table: &CellTable) -> Option<usize> {
        let mut boxes = [[0; BATCH]; 4];
        for circle in 0..BATCH {
            // Rounding is monotonic, so a slightly longer radius is all that it takes to lose nothing.
            let reach = self.radii[circle] * (1.0 + 1e-6);
            let center = Vec2::new(self.xs[circle], self.ys[circle]);
            [boxes[0][circle], boxes[1][circle], boxes[2][circle], boxes[3][circle]] =
                table.layout.cell_box(Bounds { min: center - reach, max: center + reach });
        }
        // Adding `ahead` to four copies of a span's first block gives its first four blocks.
        let size = SIZE as u32;
        let step = |blocks: u32| [blocks * size, ((blocks * size) << CIRCLE_BITS).wrapping_neg()];
        let ahead = u32x8::from_slice(simd, [0, 1, 2, 3].map(step).as_flattened());
        let blocks: &mut [Block; ROOM + AHEAD] = self.blocks.first_chunk_mut()?;
        let mut count = 0;
        for circle in 0..self.count.min(BATCH) {
            table.for_each_span(
                [boxes[0][circle], boxes[1][circle], boxes[2][circle], boxes[3][circle]],
                #[inline(always)]
                |span| {
                    let (mut start, mut length) =
                        (span.start as u32, (span.end - span.start) as u32);
                    loop {
                        let run = u64::from(length << CIRCLE_BITS | circle as u32) << 32
                            | u64::from(start);
                        let room = blocks[count % ROOM..][..AHEAD].as_flattened_mut();
                        (fearless_simd::u64x4::splat(simd, run).bitcast::<u32x8<S>>() + ahead)
                            .store_slice(room);
                        if length <= AHEAD as u32 * size || count > ROOM {
                            // Even an empty span gets a block, so that every circle has its end written.
                            return count += (length.max(1) - 1) as usize / size as usize + 1;
                        }
                        count += AHEAD;
                        start += AHEAD as u32 * size;
                        length -= AHEAD as u32 * size;
                    }
                },
            );
        }
        (count <= ROOM).then_some(count)
    }

    /// Fills `found` and `ends` from the blocks. A key passes if its squared distance is below the circle's *outer* squared
    /// radius, and this gives the least margin by which any did.
    #[inline(always)]
    fn test_blocks<S: Simd>(&mut self, simd: S, table: &CellTable, blocks: usize) -> f32 {
        /// Eight of these from `SIZE - n` on are 0 in the first `n` lanes, and in the rest a value that nothing is below.
        static LIMITS: [[i32; SIZE]; 2] = [[0; SIZE], [i32::MIN; SIZE]];
        self.found.resize(self.found.len().max(blocks * SIZE + MOST_KEYS), 0);
        let (found, mut end) = (self.found.as_mut_slice(), 0);
        let keys = table.keys.as_slice();
        let (xs, ys) = (&table.xs[..keys.len()], &table.ys[..keys.len()]);
        let mut outer = self.radii;
        outer.iter_mut().for_each(|radius| *radius = *radius * *radius * (1.0 + 1e-6));
        // The differences are compared as integers. A negative float is a negative integer, and the nearer it is to zero,
        // the less that integer is.
        let mut closest = i32x8::splat(simd, f32::NEG_INFINITY.to_bits() as i32);
        for (block, later) in self.blocks[..blocks].iter().zip(&self.blocks[PREFETCH..]) {
            for index in PF.map(|at| later[0] as usize + at) {
                prefetch(xs, index);
                prefetch(ys, index);
                prefetch(keys, index);
            }
            let (circle, left) = (block[1] as usize % BATCH, (block[1] >> CIRCLE_BITS) as usize);
            let [center_x, center_y, outer] = [self.xs[circle], self.ys[circle], outer[circle]];
            let range = block[0] as usize..block[0] as usize + SIZE;
            let (keys, xs, ys) = (&keys[range.clone()], &xs[range.clone()], &ys[range]);
            let limits = &LIMITS.as_flattened()[SIZE - left.min(SIZE)..][..SIZE];
            let room = &mut found[end..][..SIZE + LANES];
            let mut kept = 0;
            for first in (0..VECTORS).map(|vector| vector * LANES) {
                let x =
                    f32x8::splat(simd, center_x) - f32x8::from_slice(simd, &xs[first..][..LANES]);
                let y =
                    f32x8::splat(simd, center_y) - f32x8::from_slice(simd, &ys[first..][..LANES]);
                let beyond = (x * x + y * y - outer).bitcast::<i32x8<S>>();
                closest = closest.min(beyond);
                let hits = beyond.simd_lt(i32x8::from_slice(simd, &limits[first..][..LANES]));
                u32x8::from_slice(simd, &keys[first..][..LANES])
                    .compress(hits)
                    .store_slice(&mut room[kept..][..LANES]);
                kept += (hits.to_bitmask() as u8).count_ones() as usize;
            }
            end += kept;
            self.ends[circle] = end;
        }
        -f32::from_bits(closest.reduce_min() as u32)
    }

    /// Sorts each circle's keys from `found` into `matches`. The network reads and writes past the end of a circle's keys,
    /// which is harmless: both buffers have room to spare, and the next circle writes over the excess.
    #[inline(always)]
    fn sort_into<S: Simd>(&self, simd: S, matches: &mut Matches<u32>) {
        let (ends, base) = (&self.ends[..self.count], matches.all().len());
        let room = base + ends.last().unwrap_or(&0) + MOST_KEYS;
        matches.found.resize(matches.found.len().max(room), 0);
        let mut start = 0;
        for &end in ends {
            let (keys, sorted, len) =
                (&self.found[start..], &mut matches.found[base + start..], end - start);
            if let (Some(keys), Some(sorted), ..=MOST_KEYS) =
                (keys.first_chunk(), sorted.first_chunk_mut(), len)
            {
                sort_network::sort(simd, keys, len, sorted);
            } else {
                sorted[..len].copy_from_slice(&keys[..len]);
                sorted[..len].sort_unstable();
            }
            start = end;
        }
        matches.ends.extend(ends.iter().map(|end| base + end));
    }
}
