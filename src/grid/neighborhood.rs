//! Sums over the rows that stand within one radius of each of some rows.
//!
//! Neighbours are added in the order of a packing that follows from the positions and the radius alone, so float
//! sums have the same bits at any cell size, vector width and number of threads.

use super::packed::{LANES, Packed};
use super::{Grid, Subset};
use crate::collections::Bits;
use crate::geom::Bounds;
use crate::kernel::vectorised;
use crate::parallel;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*};
use smallvec::SmallVec;

/// With this many times as many candidates as rows, it is cheaper to look up each row than to pack them all.
const LOPSIDED: usize = 64;

/// What each neighbour adds.
#[derive(Clone, Copy)]
pub(crate) enum Term<F> {
    /// The way from the row to it.
    Offset,
    /// Two numbers that follow from its key.
    Value(F),
}

#[derive(Debug, Default)]
pub(crate) struct Neighbors {
    radius: f32,
    own: Packed,
    /// Unused if the candidates are just the rows.
    others: Packed,
    is_one_set: bool,
    candidates: Bits,
    found: Vec<u32>,
    /// In the order of the candidates.
    values: Vec<[f32; 2]>,
    /// In the order of the rows: the two sums, and the count.
    results: Vec<([f32; 2], u32)>,
}

impl Neighbors {
    pub fn pack(&mut self, grid: &Grid, rows: &Bits, candidates: &dyn Subset, radius: f32) {
        self.radius = radius;
        if rows.len() * LOPSIDED < candidates.listed() {
            self.candidates.clear();
            grid.note_scans(rows.len() / 2);
            for position in rows.iter().map(|row| grid.positions()[row]) {
                self.found.clear();
                grid.positioned_in(
                    Bounds::new(position, position).loosened(radius),
                    1,
                    &mut self.found,
                );
                candidates.retain(0, &mut self.found);
                self.found.iter().for_each(|&key| self.candidates.insert(key as usize));
            }
        } else {
            candidates.collect(&mut self.candidates);
        }
        let cell_size = if radius > 0.0 { radius } else { 1.0 };
        self.own.fill(cell_size, grid.positions(), rows, 0, true);
        self.is_one_set = *rows == self.candidates;
        if !self.is_one_set {
            self.others.fill(cell_size, grid.positions(), &self.candidates, 0, true);
        }
    }

    /// Shows `store` each row with its sum and its number of neighbours. `columns` is read first, and then written.
    pub fn sum<C>(
        &mut self,
        rows: &Bits,
        columns: &mut C,
        term: Term<impl Fn(&C, usize) -> [f32; 2]>,
        mut store: impl FnMut(&mut C, usize, [f32; 2], u32),
    ) {
        let others = if self.is_one_set { &self.own } else { &self.others };
        let values = match term {
            Term::Offset => None,
            Term::Value(value) => {
                others.gather(&mut self.values, |row| value(columns, row));
                Some(self.values.as_slice())
            }
        };
        let job = Job { own: &self.own, others, radius: self.radius };

        self.results.clear();
        self.results.resize(self.own.len().next_multiple_of(LANES), Default::default());
        let piece = self.own.piece_length();
        let mut pieces: SmallVec<[_; 64]> = self.results.chunks_mut(piece).enumerate().collect();
        if self.radius >= 0.0 {
            parallel::for_each(&mut pieces, &|(number, results)| match values {
                None => {
                    vectorised!(|simd| job.run::<_, true>(simd, *number * piece, &[], results))
                }
                Some(values) => {
                    vectorised!(|simd| job.run::<_, false>(simd, *number * piece, values, results))
                }
            });
        }
        drop(pieces);
        for (&row, &(sum, count)) in self.own.keys().iter().zip(&self.results) {
            store(columns, row as usize, sum, count);
        }
        for word in rows.words() {
            word.and(!self.own.rows.mask_at(word.base))
                .for_each(|row| store(columns, row, [0.0; 2], 0));
        }
    }
}

#[derive(Clone, Copy)]
struct Job<'a> {
    own: &'a Packed,
    others: &'a Packed,
    radius: f32,
}

impl Job<'_> {
    #[inline(always)]
    fn run<S: Simd, const OFFSETS: bool>(
        self,
        simd: S,
        start: usize,
        values: &[[f32; 2]],
        results: &mut [([f32; 2], u32)],
    ) {
        let Self { own, others, radius } = self;
        let spread = own.spread_for(others, radius);
        let zero = f32x8::splat(simd, 0.0);
        let mut tested = 0;
        for (first, results) in (start..).step_by(LANES).zip(results.as_chunks_mut::<LANES>().0) {
            let [x, y] = own.positions(simd, first);
            let keys =
                i32x8::from_slice(simd, bytemuck::cast_slice(&own.sorted.keys[first..][..LANES]));
            let mut sums = [zero; 2];
            let mut counts = i32x8::splat(simd, 0);
            own.for_each_bunch(
                simd,
                first,
                spread,
                #[inline(always)]
                |bunch, bounds| {
                    // No distance is within this for the other lanes.
                    let limit =
                        bunch.select(f32x8::splat(simd, radius * radius), f32x8::splat(simd, -1.0));
                    others.for_each_span(
                        bounds,
                        radius,
                        #[inline(always)]
                        |span| {
                            tested += span.len();
                            let sorted = &others.sorted;
                            let values = if OFFSETS { &[] } else { &values[span.clone()] };
                            let candidates = sorted.xs[span.clone()]
                                .iter()
                                .zip(&sorted.ys[span.clone()])
                                .zip(&sorted.keys[span]);
                            for (index, ((&other_x, &other_y), &key)) in candidates.enumerate() {
                                let offset = [
                                    f32x8::splat(simd, other_x) - x,
                                    f32x8::splat(simd, other_y) - y,
                                ];
                                let is_near = (offset[0] * offset[0] + offset[1] * offset[1])
                                    .simd_le(limit)
                                    & keys.simd_ne(key as i32);
                                for part in 0..2 {
                                    sums[part] += is_near.select(
                                        if OFFSETS {
                                            offset[part]
                                        } else {
                                            f32x8::splat(simd, values[index][part])
                                        },
                                        zero,
                                    );
                                }
                                counts +=
                                    is_near.select(i32x8::splat(simd, 1), i32x8::splat(simd, 0));
                            }
                        },
                    );
                },
            );
            for (lane, result) in results.iter_mut().enumerate() {
                *result = ([sums[0][lane], sums[1][lane]], counts[lane] as u32);
            }
        }
        Counter::EntriesTested.add(tested * LANES);
    }
}
