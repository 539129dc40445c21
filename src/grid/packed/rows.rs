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

use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::grid::binning::{CellTable, Extent, Layout, PADDING, usual_bounds};
use crate::grid::plan;
use crate::kernel::{Effort, filter, prefetch, vectorised, walks_list, with_later};
use crate::parallel;
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// Eight at every vector level, so that the work is cut up in the same way on any processor.
pub(crate) const LANES: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Packed {
    pub table: CellTable,
    /// The rows in it: those that it was given, less any at NaN or infinity.
    pub rows: Bits,
    extent: Extent,
    gathered: Gathered,
}

/// Scattered rows, side by side. Packing reads each position four times, and this way only the first is from afar.
#[derive(Debug, Default)]
struct Gathered {
    words: Vec<Word>,
    /// Ascending, so that places in it have the order that the rows have.
    rows: Vec<u32>,
    positions: Vec<Vec2>,
    /// Every place in those two.
    places: Bits,
}

impl Gathered {
    /// Says whether `rows` are scattered, and if so takes them.
    fn fill(&mut self, rows: &Bits, positions: &[Vec2]) -> bool {
        self.words.clear();
        rows.append_words(&mut self.words);
        let are_scattered = walks_list(rows.len(), self.words.len(), Effort::Heavy);
        if are_scattered {
            filter::list(self.words.iter().copied(), rows.len(), self.words.len(), &mut self.rows);
            self.positions.clear();
            self.positions.extend(with_later(&self.rows).map(|(row, later)| {
                prefetch(positions, later);
                positions[row]
            }));
            self.places.refill(Word::covering(0..rows.len()));
        }
        are_scattered
    }
}

impl Packed {
    /// Packs `rows`. Their order follows from the arguments and the rows' positions alone.
    ///
    /// `others` is how many more rows the job packs elsewhere. They search this table too, and so help to pay for a
    /// larger one. `threaded` needs a caller that has the grid to itself.
    pub fn fill(
        &mut self,
        cell_size: f32,
        positions: &[Vec2],
        rows: &Bits,
        others: usize,
        threaded: bool,
    ) {
        let Self { table, rows: packed, extent, gathered } = self;
        let is_gathered = gathered.fill(rows, positions);
        let (positions, keys) = if is_gathered {
            (&gathered.positions[..], &gathered.places)
        } else {
            (positions, rows)
        };
        extent.survey(Bounds::new(Vec2::MIN, Vec2::MAX), positions, keys, packed);
        // The cells are a little wider than asked for, so that rounding seldom brings in a fourth line.
        let cell_size = (cell_size * 1.001).clamp(1e-15, 1e30);
        let layout = Layout::tight(
            cell_size,
            extent.bounds,
            || usual_bounds(positions, keys),
            packed.len() + others / 4,
        );
        let threads = if threaded { plan::threads_to_bin(packed.len()) } else { 1 };
        table.fill(layout, positions, packed, threads, |_, _| {});
        if is_gathered {
            // So far the keys are places among the gathered rows.
            table.keys[..packed.len()]
                .iter_mut()
                .for_each(|key| *key = gathered.rows[*key as usize]);
            let are_all_finite = packed.len() == rows.len();
            packed.refill(gathered.words.iter().copied());
            if !are_all_finite {
                let lost = gathered
                    .rows
                    .iter()
                    .zip(positions)
                    .filter(|(_, position)| !position.is_finite());
                lost.for_each(|(&row, _)| packed.remove(row as usize));
            }
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The rows, in cell order.
    #[inline(always)]
    pub fn keys(&self) -> &[u32] {
        &self.table.keys[..self.len()]
    }

    /// Fills `out` with a value for each row, in cell order, and then whole vectors of padding.
    #[inline]
    pub fn gather<T: Copy + Default>(&self, out: &mut Vec<T>, value: impl Fn(usize) -> T) {
        out.clear();
        out.extend(self.keys().iter().map(|&row| value(row as usize)));
        out.resize(self.len() + LANES, T::default());
    }

    /// The reverse of [`gather`](Self::gather). Each thread owns a band of `by_row`, and picks its rows out of all the keys.
    pub fn scatter<T: Copy + Send + Sync>(&self, values: &[T], by_row: &mut [T]) {
        let threads = plan::threads_to_bin(self.len());
        if threads == 1 {
            for (index, (&row, &value)) in self.keys().iter().zip(values).enumerate() {
                prefetch(by_row, self.table.keys[index + PADDING] as usize);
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
        self.len().div_ceil(plan::pieces_for(self.len())).max(1).next_multiple_of(LANES)
    }

    /// The box round its rows.
    pub fn bounds(&self) -> Bounds {
        self.extent.bounds
    }

    /// The positions of the eight rows from `first`. Lanes past the end hold anything.
    #[inline(always)]
    pub fn positions<S: Simd>(&self, simd: S, first: usize) -> [f32x8<S>; 2] {
        [
            f32x8::from_slice(simd, &self.table.xs[first..][..LANES]),
            f32x8::from_slice(simd, &self.table.ys[first..][..LANES]),
        ]
    }

    /// The greatest width and height of a cluster that searches `other` for all within `reach`.
    pub fn spread_for(&self, other: &Self, reach: f32) -> Vec2 {
        // Where a table wraps, rows that are next to each other in it may be a whole period apart in the world.
        let mut width = self.table.layout.period().min(other.table.layout.period()) / 2.0;
        // If these rows are the sparser, the stretch between two of them holds many candidates that are near neither.
        if other.len() > 2 * self.len() {
            width = width.min(8.0 * reach);
        }
        Vec2::new(width, self.table.layout.cell_size())
    }

    /// Splits the eight rows from `first` into *clusters*, which lie within `spread` of their first row and so can
    /// share one search. It calls `visit` with the lanes and the bounds of each. There is usually one, but there are more
    /// at the end of a line, and where rows from afar share cells.
    #[inline(always)]
    pub fn for_each_cluster<S: Simd>(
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
            let lead = Vec2::new(self.table.xs[lead], self.table.ys[lead]);
            // A row that is over a cell further left than the first is at the start of the next line.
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

    /// Calls `visit` with spans of the table that hold each row within `reach` of `bounds` once, and some others.
    #[inline(always)]
    pub fn for_each_span(&self, bounds: Bounds, reach: f32, visit: impl FnMut(Range<usize>)) {
        // Rounding is monotonic, so a slightly longer reach is all that it takes to lose nothing.
        let bounds = bounds.expand(reach * (1.0 + 1e-6));
        self.table.for_each_span(self.table.layout.cell_box(bounds), visit);
    }
}
