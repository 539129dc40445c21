//! Searches the cells for a batch of small circles at once.
//!
//! A query by itself is a chain of loads, each waiting for the last, and loops whose lengths cannot be predicted. Here
//! each link of that chain is a short, straight loop over the whole batch, so the cache misses overlap.
//!
//! ```text
//! circles → boxes of cells → equal blocks of entries → the keys that pass
//! ```

use super::binning::Sorted;
use super::cells::Cells;
use super::layout::Layout;
use crate::geom::PointTest;
use crate::kernel::vectorised;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use glam::Vec2;

/// Circles to a batch, so that all its lists stay in the first-level cache.
pub(super) const BATCH: usize = 32;
const LANES: usize = 8;
/// Vectors to a block. More would often be empty, and fewer would need more blocks listed.
const VECTORS: usize = 2;
/// Room for the blocks of a batch. One that needs more has large circles, which gain nothing here.
const ROOM: usize = 1024;
/// A run of cells always writes this many blocks, and then counts those it needs, which saves a branch on its length.
const AHEAD: usize = 4;

/// Where some entries start, then how many there are from there to the end of their run, above the number of the circle.
type Block = [u32; 2];
const CIRCLE_BITS: u32 = BATCH.ilog2();

/// The circles of one batch, and the lists to search them with.
#[derive(Debug)]
pub(super) struct Circles {
    count: usize,
    xs: [f32; BATCH],
    ys: [f32; BATCH],
    radii: [f32; BATCH],
    blocks: Vec<Block>,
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

    /// For a finite centre, while there are fewer than [`BATCH`].
    #[inline(always)]
    pub fn push(&mut self, center: Vec2, radius: f32) {
        let index = self.count % BATCH;
        (self.xs[index], self.ys[index]) = center.into();
        self.radii[index] = radius;
        self.count += 1;
    }

    pub fn iter(&self) -> impl Iterator<Item = (Vec2, f32)> {
        (0..self.count).map(|index| (Vec2::new(self.xs[index], self.ys[index]), self.radii[index]))
    }

    /// Writes the keys in each circle to `found` from `start` on, with room to spare after them, and gives where each circle's
    /// end. It fails unless all are small and no point is too near an edge to tell.
    pub fn search(
        &mut self,
        cells: &Cells,
        found: &mut Vec<u32>,
        start: usize,
    ) -> Option<&[usize]> {
        self.blocks.resize(ROOM + AHEAD, [0; 2]);
        vectorised!(|simd| {
            // The bits of floats that are not negative order as they do.
            let radii = self.radii[..self.count].iter().map(|radius| radius.to_bits());
            let (least, most) =
                radii.fold((u32::MAX, 0), |(least, most), bits| (least.min(bits), most.max(bits)));
            PointTest::circle(Vec2::ZERO, f32::from_bits(least))?;
            let PointTest::Circle { outer, inner, .. } =
                PointTest::circle(Vec2::ZERO, f32::from_bits(most))?
            else {
                return None;
            };
            let blocks = self.list_blocks(simd, cells, f32::from_bits(most))?;
            Counter::EntriesTested.add(blocks * VECTORS * LANES);
            (self.collect(simd, &cells.sorted, blocks, found, start) > outer - inner).then_some(())
        })?;
        Some(&self.ends[..self.count])
    }

    /// Every run of cells gets a block, so that the end of every circle gets written.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "one index serves several arrays")]
    fn list_blocks<S: Simd>(&mut self, simd: S, cells: &Cells, most: f32) -> Option<usize> {
        let layout = Some(cells.layout).filter(|layout| layout.spans_few_cells(most))?;
        let offsets = cells.sorted.offsets.as_slice();
        let mut boxes = [[0; BATCH]; 4];
        for circle in 0..BATCH {
            // Rounding is monotonic, so a slightly longer radius is all that it takes to lose nothing.
            let reach = self.radii[circle] * (1.0 + 1e-6);
            let center = Vec2::new(self.xs[circle], self.ys[circle]);
            [boxes[0][circle], boxes[1][circle], boxes[2][circle], boxes[3][circle]] =
                layout.cell_box(center - reach, center + reach);
        }
        let size = (VECTORS * LANES) as u32;
        let step = |blocks: u32| [blocks * size, ((blocks * size) << CIRCLE_BITS).wrapping_neg()];
        let ahead = u32x8::from_slice(simd, [0, 1, 2, 3].map(step).as_flattened());
        let blocks: &mut [Block; ROOM + AHEAD] = self.blocks.first_chunk_mut()?;
        let mut count = 0;
        for circle in 0..self.count.min(BATCH) {
            layout.for_each_run_of(
                [boxes[0][circle], boxes[1][circle], boxes[2][circle], boxes[3][circle]],
                #[inline(always)]
                |cell, cells| {
                    let slot = Layout::slot(cell) as usize;
                    let mut start = offsets[slot];
                    let mut length = offsets[slot + cells as usize] - start;
                    loop {
                        let run = u64::from(length << CIRCLE_BITS | circle as u32) << 32
                            | u64::from(start);
                        let room = blocks[count % ROOM..][..AHEAD].as_flattened_mut();
                        (fearless_simd::u64x4::splat(simd, run).bitcast::<u32x8<S>>() + ahead)
                            .store_slice(room);
                        if length <= AHEAD as u32 * size || count > ROOM {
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

    /// Gives how near to a squared radius any squared distance came.
    #[inline(always)]
    fn collect<S: Simd>(
        &mut self,
        simd: S,
        sorted: &Sorted,
        blocks: usize,
        found: &mut Vec<u32>,
        mut end: usize,
    ) -> f32 {
        let size = VECTORS * LANES;
        if found.len() < end + (blocks + 2) * size {
            found.resize(end + (blocks + 2) * size, 0);
        }
        let found = found.as_mut_slice();
        let keys = sorted.keys.as_slice();
        let (xs, ys) = (&sorted.xs[..keys.len()], &sorted.ys[..keys.len()]);
        let squared_radii = self.radii.map(|radius| radius * radius);
        // A lane counts if its entry is before the end, whatever the bits of the circle are.
        let lane_ends = i32x8::from_slice(
            simd,
            &[1, 2, 3, 4, 5, 6, 7, 8].map(|count| (count << CIRCLE_BITS) - 1),
        );
        let mut closest = f32x8::splat(simd, f32::INFINITY);
        for block in &self.blocks[..blocks] {
            let circle = block[1] as usize % BATCH;
            let range = block[0] as usize..block[0] as usize + size;
            let (keys, xs, ys) = (&keys[range.clone()], &xs[range.clone()], &ys[range]);
            let room = &mut found[end..end + size + LANES];
            let mut kept = 0;
            for first in (0..VECTORS).map(|vector| vector * LANES) {
                let x = f32x8::splat(simd, self.xs[circle])
                    - f32x8::from_slice(simd, &xs[first..][..LANES]);
                let y = f32x8::splat(simd, self.ys[circle])
                    - f32x8::from_slice(simd, &ys[first..][..LANES]);
                let beyond = x * x + y * y - squared_radii[circle];
                closest = beyond.abs().min(closest);
                let hits = beyond.simd_lt(0.0)
                    & (lane_ends + (first << CIRCLE_BITS) as i32).simd_lt(block[1] as i32);
                u32x8::from_slice(simd, &keys[first..][..LANES])
                    .compress(hits)
                    .store_slice(&mut room[kept..][..LANES]);
                kept += (hits.to_bitmask() as u8).count_ones() as usize;
            }
            end += kept;
            self.ends[circle] = end;
        }
        closest.reduce_min()
    }
}
