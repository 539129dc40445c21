//! A copy of some rows in cell order, made for one job that goes through all of them.
//!
//! Eight neighbouring rows sit in the lanes of a vector, and the candidates near them are broadcast one
//! at a time. So there is no horizontal sum, no list of pairs and no set-up for each row.
//!
//! ```text
//! line above    . . o o o o o o o o o o . .     the candidates are three contiguous spans
//! own line      . . o[x x x x x x x x]o . .
//! line below    . . o o o o o o o o o o . .
//! ```

use super::binning::{self, Lines, Sorted};
use super::extent::Extent;
use super::layout::coordinate;
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::sort::counts_to_starts;
use crate::kernel::{filter, prefetch, vectorised};
use crate::parallel;
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// Eight at every vector level, so that the work is cut up in the same way on any processor.
pub(super) const LANES: usize = 8;

/// The fewest rows whose neighbours are worth a thread.
const GRAIN: usize = 4096;

/// How many pieces to share out. There are more than threads, since a crowd is denser in some places.
pub(super) fn pieces_for(rows: usize) -> usize {
    let threads = parallel::threads_for(rows, GRAIN);
    if threads > 1 { 4 * threads } else { 1 }
}

/// One axis of a [`Lattice`].
#[derive(Clone, Copy, Debug, Default)]
struct Axis {
    /// The coordinates of the first and the last cell that hold anything.
    first: u32,
    last: u32,
    /// All ones, unless cells wrap round to keep the table small.
    mask: u32,
}

impl Axis {
    #[inline(always)]
    fn cells(self) -> u32 {
        (self.last - self.first).min(self.mask) + 1
    }

    /// The first cell and the number of cells from `low` to `high`, before wrapping. None comes twice.
    #[inline(always)]
    fn cover(self, low: u32, high: u32) -> (u32, u32) {
        let low = low.max(self.first);
        (low - self.first, (high.min(self.last) + 1).saturating_sub(low).min(self.cells()))
    }
}

/// Cells over just the area that the rows are in.
#[derive(Clone, Copy, Debug, Default)]
struct Lattice {
    per_unit: f32,
    x: Axis,
    y: Axis,
}

impl Lattice {
    fn fit(cell_size: f32, bounds: Bounds, rows: usize) -> Self {
        let per_unit = 1.0 / cell_size;
        let bounds = if bounds.is_empty() { Bounds::default() } else { bounds };
        let axis = |low, high| Axis {
            first: coordinate(low, per_unit),
            last: coordinate(high, per_unit),
            mask: u32::MAX,
        };
        let mut lattice = Self {
            per_unit,
            x: axis(bounds.min.x, bounds.max.x),
            y: axis(bounds.min.y, bounds.max.y),
        };
        while u64::from(lattice.x.cells() + 1) * u64::from(lattice.y.cells())
            > 6 * rows as u64 + 1024
        {
            let longer =
                if lattice.x.cells() > lattice.y.cells() { &mut lattice.x } else { &mut lattice.y };
            longer.mask = longer.cells().next_power_of_two() / 2 - 1;
        }
        lattice
    }
}

impl Lines for Lattice {
    fn lines(self) -> usize {
        self.y.cells() as usize
    }

    #[inline(always)]
    fn stride(self) -> usize {
        self.x.cells() as usize + 1
    }

    #[inline(always)]
    fn slot_of(self, position: Vec2) -> u32 {
        let cell = |value, axis: Axis| {
            coordinate(value, self.per_unit).wrapping_sub(axis.first) & axis.mask
        };
        cell(position.y, self.y)
            .wrapping_mul(self.stride() as u32)
            .wrapping_add(cell(position.x, self.x))
    }

    #[inline(always)]
    fn lay_out(self, line: &mut [u32], start: u32) -> u32 {
        line[0] = start;
        counts_to_starts(&mut line[1..], start)
    }
}

#[derive(Debug, Default)]
pub(super) struct Packed {
    lattice: Lattice,
    pub sorted: Sorted,
    /// The rows in it: those that it was given, less any at NaN or infinity.
    pub rows: Bits,
    extent: Extent,
}

impl Packed {
    /// `others` are packed for the same job, and help to pay for cells that do not wrap. `threaded` may be set only where nothing can be waiting for the caller.
    pub fn fill(
        &mut self,
        cell_size: f32,
        positions: &[Vec2],
        rows: &Bits,
        others: usize,
        threaded: bool,
    ) {
        self.extent.survey(Bounds::new(Vec2::MIN, Vec2::MAX), positions, rows, &mut self.rows);
        // A little wider, so that rounding seldom brings in a fourth line.
        self.lattice = Lattice::fit(
            (cell_size * 1.001).clamp(1e-15, 1e30),
            self.extent.bounds,
            self.len() + others / 4,
        );
        let threads = if threaded { parallel::threads_for(self.len(), binning::GRAIN) } else { 1 };
        self.sorted.sort(self.lattice, positions, &self.rows, threads, |_, _| {});
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The rows, in cell order.
    #[inline(always)]
    pub fn keys(&self) -> &[u32] {
        &self.sorted.keys[..self.len()]
    }

    /// Fills `out` with a value for each row, in cell order, and then whole vectors of padding.
    #[inline]
    pub fn gather<T: Copy + Default>(&self, out: &mut Vec<T>, value: impl Fn(usize) -> T) {
        out.clear();
        out.extend(self.keys().iter().map(|&row| value(row as usize)));
        out.resize(self.len() + LANES, T::default());
    }

    /// The reverse of [`gather`](Self::gather). Each thread picks its own band of rows out of all of them.
    pub fn scatter<T: Copy + Send + Sync>(&self, values: &[T], by_row: &mut [T]) {
        let threads = parallel::threads_for(self.len(), binning::GRAIN);
        if threads == 1 {
            for (index, (&row, &value)) in self.keys().iter().zip(values).enumerate() {
                prefetch(by_row, self.sorted.keys[index + binning::PADDING] as usize);
                by_row[row as usize] = value;
            }
            return;
        }
        let band = by_row.len().div_ceil(threads);
        let mut bands: SmallVec<[_; 16]> = by_row.chunks_mut(band).enumerate().collect();
        parallel::for_each(&mut bands, &|(number, own)| {
            let (first, length) = ((*number * band) as u32, own.len() as u32);
            vectorised!(|simd| {
                for word in Word::covering(0..self.len()) {
                    for index in filter::passing(simd, word, self.keys(), |row| {
                        row.wrapping_sub(first) < length
                    }) {
                        own[(self.keys()[index] - first) as usize] = values[index];
                    }
                }
            });
        });
    }

    /// How many rows to give a thread at a time.
    pub fn piece_length(&self) -> usize {
        self.len().div_ceil(pieces_for(self.len())).max(1).next_multiple_of(LANES)
    }

    /// The box round its rows, or a little more.
    pub fn bounds(&self) -> Bounds {
        self.extent.bounds
    }

    /// The positions of the eight rows from `first`. Lanes past the end hold anything.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; 2] {
        [
            f32x8::from_slice(simd, &self.sorted.xs[first..][..LANES]),
            f32x8::from_slice(simd, &self.sorted.ys[first..][..LANES]),
        ]
    }

    /// How far apart rows may be and still share a search of `other` for all within `reach`.
    pub fn spread_for(&self, other: &Self, reach: f32) -> Vec2 {
        let cell_size = 1.0 / self.lattice.per_unit;
        let mut width = f32::INFINITY;
        for axis in
            [self.lattice, other.lattice].into_iter().filter(|lattice| lattice.x.mask != u32::MAX)
        {
            width = width.min(axis.x.cells() as f32 / axis.per_unit / 2.0);
        }
        // The stretch between two of a few rows would hold many candidates that are near neither.
        if other.len() > 2 * self.len() {
            width = width.min(8.0 * reach);
        }
        Vec2::new(width, cell_size)
    }

    /// Splits the eight rows from `first` into bunches that lie within `spread`, and shows `visit` the
    /// lanes and the bounds of each. There is usually one. There are more at the end of a line, and where
    /// rows from afar share cells.
    #[inline(always)]
    pub fn for_each_bunch<S: Simd>(
        &self,
        simd: S,
        first: usize,
        spread: Vec2,
        mut visit: impl FnMut(mask32x8<S>, Bounds),
    ) {
        let [x, y] = self.positions(simd, first);
        let mut pending = 0xff >> (first + LANES).saturating_sub(self.len());
        while pending != 0 {
            let lead = first + u64::trailing_zeros(pending) as usize;
            let lead = Vec2::new(self.sorted.xs[lead], self.sorted.ys[lead]);
            // One that is further left than a cell is at the start of the next line.
            let close = (x - lead.x).simd_le(spread.x)
                & (x - lead.x).simd_ge(-spread.y)
                & (y - lead.y).abs().simd_le(spread.y);
            let lanes = close & mask32x8::from_bitmask(simd, pending);
            pending &= !lanes.to_bitmask();
            let (x, y) = (
                lanes.select(x, f32x8::splat(simd, lead.x)),
                lanes.select(y, f32x8::splat(simd, lead.y)),
            );
            visit(
                lanes,
                Bounds::new([x.reduce_min(), y.reduce_min()], [x.reduce_max(), y.reduce_max()]),
            );
        }
    }

    /// Spans that hold each row within `reach` of `bounds` once, and some others.
    #[inline(always)]
    pub fn for_each_span(&self, bounds: Bounds, reach: f32, mut visit: impl FnMut(Range<usize>)) {
        let Lattice { per_unit, x, y } = self.lattice;
        // Rounding is monotonic, so a slightly longer reach is all that it takes to lose nothing.
        let bounds = bounds.expand(reach * (1.0 + 1e-6));
        let (left, width) =
            x.cover(coordinate(bounds.min.x, per_unit), coordinate(bounds.max.x, per_unit));
        let (top, height) =
            y.cover(coordinate(bounds.min.y, per_unit), coordinate(bounds.max.y, per_unit));
        let stride = self.lattice.stride();
        let mut start = (left & x.mask) as usize;
        let mut remaining = width as usize;
        while remaining > 0 {
            let end = (start + remaining).min(stride - 1);
            for line in top..top + height {
                let offsets = &self.sorted.offsets[(line & y.mask) as usize * stride..];
                visit(offsets[start] as usize..offsets[end] as usize);
            }
            remaining -= end - start;
            start = 0;
        }
    }
}
