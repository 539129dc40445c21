//! Entries packed by cell: the search through them, and edits in place.
//!
//! `xs`, `ys` and `keys` hold the entries strip after strip, and cell after cell within a strip, so
//! a query scans one contiguous span per cell row. Each strip ends in a little spare room. An edit
//! moves one entry of each later cell of its strip; a strip that is full moves to the end.

use super::layout::{Layout, STRIDE, STRIP};
use crate::geom::{Bounds, PointTest};
use crate::kernel::vectorised;
use crate::reuse::clone_reusing;
use crate::work::Counter;
use fearless_simd::prelude::*;
use glam::Vec2;

/// Readable entries past the last strip, so that a vector load never leaves the arrays.
pub(super) const PADDING: usize = VECTORS_PER_BLOCK * 16;
/// Tested with no branch between them. One block covers a typical span, so the loop is predictable.
const VECTORS_PER_BLOCK: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Cells {
    pub layout: Layout,
    pub offsets: Vec<u32>,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub keys: Vec<u32>,
    /// Past this length of the arrays, moved strips have left enough waste to bin afresh.
    pub rebuild_at_len: usize,
}

clone_reusing!(for Cells { layout, offsets, xs, ys, keys, rebuild_at_len });

impl Cells {
    /// Appends the keys that pass `test`, all of which lie in `bounds`.
    #[inline]
    pub fn search(&self, bounds: Bounds, test: PointTest, out: &mut Vec<u32>) {
        vectorised!(simd => self.search_with(simd, bounds, test, out));
    }

    #[inline(always)]
    fn search_with<S: Simd>(&self, simd: S, bounds: Bounds, test: PointTest, out: &mut Vec<u32>) {
        match test {
            PointTest::Circle { center, outer, .. } => self.scan(
                simd,
                bounds,
                out,
                #[inline(always)]
                |x, y| {
                    let (x, y) = (x - center.x, y - center.y);
                    (x * x + y * y).simd_le(outer)
                },
            ),
            PointTest::Rect(Bounds { min, max }) => self.scan(
                simd,
                bounds,
                out,
                #[inline(always)]
                |x, y| x.simd_ge(min.x) & x.simd_le(max.x) & y.simd_ge(min.y) & y.simd_le(max.y),
            ),
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        bounds: Bounds,
        out: &mut Vec<u32>,
        test: impl Fn(S::f32s, S::f32s) -> S::mask32s,
    ) {
        let lanes = S::f32s::LEN;
        let block = VECTORS_PER_BLOCK * lanes;
        let lane_numbers = S::u32s::from_fn(simd, |lane| lane as u32);
        let offsets = self.offsets.as_slice();
        let keys = self.keys.as_slice();
        let (xs, ys) = (&self.xs[..keys.len()], &self.ys[..keys.len()]);
        let mut found = out.len();
        // Growing `out` ahead keeps calls, and so spilled registers, out of the loop.
        out.extend_from_slice(&[0; 2 * PADDING]);
        self.layout.for_each_cell_run(
            bounds,
            #[inline(always)]
            |cell, count| {
                let slot = Layout::slot(cell) as usize;
                let mut at = offsets[slot] as usize;
                let end = offsets[slot + count as usize] as usize;
                Counter::EntriesTested.add(end - at);
                loop {
                    if out.len() < found + block {
                        lengthen(out);
                    }
                    let room = &mut out[found..][..block];
                    let xs = &xs[at..][..block];
                    let ys = &ys[at..][..block];
                    let keys = &keys[at..][..block];
                    let mut kept = 0;
                    for first in (0..VECTORS_PER_BLOCK).map(|vector| vector * lanes) {
                        let x = S::f32s::from_slice(simd, &xs[first..][..lanes]);
                        let y = S::f32s::from_slice(simd, &ys[first..][..lanes]);
                        let hits =
                            test(x, y) & (lane_numbers + first as u32).simd_lt((end - at) as u32);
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
    }

    /// False if it is time to bin afresh instead.
    #[must_use]
    pub fn insert(&mut self, key: u32, position: Vec2) -> bool {
        if self.keys.len() >= self.rebuild_at_len {
            return false;
        }
        let (slot, end) = self.slots(position);
        if self.offsets[end] == self.offsets[end + 1] {
            self.move_strip_to_end(end - STRIP);
        }
        let mut hole = self.offsets[end] as usize;
        for later in (slot + 1..end).rev() {
            self.offsets[later + 1] += 1;
            hole = self.fill(hole, self.offsets[later] as usize);
        }
        self.offsets[slot + 1] += 1;
        self.xs[hole] = position.x;
        self.ys[hole] = position.y;
        self.keys[hole] = key;
        true
    }

    /// Says how many entries it had to look through.
    pub fn remove(&mut self, key: u32, position: Vec2) -> usize {
        let (slot, end) = self.slots(position);
        let mut hole = self.locate(key, slot);
        let searched = hole - self.offsets[slot] as usize;
        for boundary in slot + 1..=end {
            self.offsets[boundary] -= 1;
            hole = self.fill(hole, self.offsets[boundary] as usize);
        }
        searched
    }

    /// Moves an entry that stays in its cell, and says how many it had to look through.
    pub fn nudge(&mut self, key: u32, from: Vec2, to: Vec2) -> Option<usize> {
        (self.layout.cell(from) == self.layout.cell(to)).then(|| {
            let slot = self.slots(from).0;
            let place = self.locate(key, slot);
            (self.xs[place], self.ys[place]) = to.into();
            place - self.offsets[slot] as usize
        })
    }

    /// The slot of the position's cell, and the slot that ends its strip.
    fn slots(&self, position: Vec2) -> (usize, usize) {
        let cell = self.layout.cell(position);
        (Layout::slot(cell) as usize, cell as usize / STRIP * STRIDE + STRIP)
    }

    fn locate(&self, key: u32, slot: usize) -> usize {
        let cell = self.offsets[slot] as usize..self.offsets[slot + 1] as usize;
        let place = self.keys[cell.clone()].iter().position(|&found| found == key);
        Counter::EntriesTested.add(place.unwrap_or(0));
        cell.start + place.expect("every entry is in the cell of its position")
    }

    /// Moves the entry at `from` into `hole`, and gives the new hole.
    #[inline]
    fn fill(&mut self, hole: usize, from: usize) -> usize {
        self.xs[hole] = self.xs[from];
        self.ys[hole] = self.ys[from];
        self.keys[hole] = self.keys[from];
        from
    }

    #[cold]
    fn move_strip_to_end(&mut self, first_slot: usize) {
        let offsets = &mut self.offsets[first_slot..][..STRIDE];
        let old = offsets[0] as usize..offsets[STRIP] as usize;
        Counter::RowsBinned.add(old.len());
        let start = self.keys.len() - PADDING;
        let limit = start + 2 * old.len() + 8;
        offsets.iter_mut().for_each(|offset| *offset += (start - old.start) as u32);
        offsets[STRIP + 1] = limit as u32;
        self.resize(limit + PADDING);
        self.xs.copy_within(old.clone(), start);
        self.ys.copy_within(old.clone(), start);
        self.keys.copy_within(old, start);
    }

    /// Grows by a sixteenth at a time: doubling would waste 12 bytes an entry.
    pub fn resize(&mut self, length: usize) {
        fn resize<T: Copy + Default>(values: &mut Vec<T>, length: usize) {
            if length > values.capacity() {
                values.reserve_exact(length + length / 16 + 256 - values.len());
            }
            values.resize(length, T::default());
        }
        resize(&mut self.xs, length);
        resize(&mut self.ys, length);
        resize(&mut self.keys, length);
    }
}

#[cold]
#[inline(never)]
fn lengthen(keys: &mut Vec<u32>) {
    keys.resize(keys.len() + 8 * PADDING, 0);
}
