//! Sums over the rows that stand within one radius of each of some rows.
//!
//! Neighbours are added in the order of a packing that follows from the positions and the radius alone, so float
//! sums have the same bits at any cell size, vector width and number of threads.

use crate::collections::Bits;
use crate::geom::Bounds;
use crate::grid::packed::{LANES, Packed};
use crate::grid::{plan, query::Subset, store::Grid};
use crate::kernel::vectorised;
use crate::parallel;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*};
use smallvec::SmallVec;
use std::ops::Range;

/// What each neighbour adds.
#[derive(Clone, Copy)]
pub(crate) enum Term<F> {
    /// The vector from the row to the neighbour.
    Offset,
    /// Two numbers that the closure gives for the neighbour's key.
    Value(F),
}

/// Some rows and their candidates, packed once for any number of sums.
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
    /// Packs `rows`, and at least those of `candidates` that are within `radius` of one.
    pub fn pack(&mut self, grid: &Grid, rows: &Bits, candidates: &dyn Subset, radius: f32) {
        self.radius = radius;
        if plan::looks_up_neighbors(rows.len(), candidates.listed()) {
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

    /// Calls `store` with each row, its sum and its number of neighbours. Every term is read before any result is stored.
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
        // Rows at NaN or infinity were not packed, and have no neighbours.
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

/// Eight rows, and what they have added up so far.
struct Totals<S: Simd> {
    position: [f32x8<S>; 2],
    keys: i32x8<S>,
    sums: [f32x8<S>; 2],
    counts: i32x8<S>,
}

impl Job<'_> {
    /// Fills in the results of the rows from `start` on. It adds up `OFFSETS`, or else `values`.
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
        let mut tested = 0;
        for (first, results) in (start..).step_by(LANES).zip(results.as_chunks_mut::<LANES>().0) {
            let mut totals = Totals {
                position: own.positions(simd, first),
                keys: i32x8::from_slice(
                    simd,
                    bytemuck::cast_slice(&own.table.keys[first..][..LANES]),
                ),
                sums: [f32x8::splat(simd, 0.0); 2],
                counts: i32x8::splat(simd, 0),
            };
            own.for_each_cluster(
                simd,
                first,
                spread,
                #[inline(always)]
                |cluster, bounds| {
                    // Lanes outside the cluster get a negative limit, which no squared distance is within.
                    let limit = cluster
                        .select(f32x8::splat(simd, radius * radius), f32x8::splat(simd, -1.0));
                    others.for_each_span(
                        bounds,
                        radius,
                        #[inline(always)]
                        |span| {
                            tested += span.len();
                            self.add_span::<S, OFFSETS>(simd, span, values, limit, &mut totals);
                        },
                    );
                },
            );
            for (lane, result) in results.iter_mut().enumerate() {
                *result =
                    ([totals.sums[0][lane], totals.sums[1][lane]], totals.counts[lane] as u32);
            }
        }
        Counter::EntriesTested.add(tested * LANES);
    }

    /// Adds each candidate of `span` to the lanes whose squared distance from it is within `limit`, but not to its own.
    #[inline(always)]
    fn add_span<S: Simd, const OFFSETS: bool>(
        self,
        simd: S,
        span: Range<usize>,
        values: &[[f32; 2]],
        limit: f32x8<S>,
        totals: &mut Totals<S>,
    ) {
        let table = &self.others.table;
        let values = if OFFSETS { &[] } else { &values[span.clone()] };
        let candidates =
            table.xs[span.clone()].iter().zip(&table.ys[span.clone()]).zip(&table.keys[span]);
        for (index, ((&x, &y), &key)) in candidates.enumerate() {
            let offset = [
                f32x8::splat(simd, x) - totals.position[0],
                f32x8::splat(simd, y) - totals.position[1],
            ];
            let squared = offset[0] * offset[0] + offset[1] * offset[1];
            let is_near = squared.simd_le(limit) & totals.keys.simd_ne(key as i32);
            for part in 0..2 {
                let term =
                    if OFFSETS { offset[part] } else { f32x8::splat(simd, values[index][part]) };
                totals.sums[part] += is_near.select(term, f32x8::splat(simd, 0.0));
            }
            totals.counts += is_near.select(i32x8::splat(simd, 1), i32x8::splat(simd, 0));
        }
    }
}
