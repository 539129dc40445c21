//! The nearest target for each of many positions.
//!
//! Eight neighbouring rows search together, in `f32` and by outer circles, for their best target and the distance of
//! the second best. A row whose best is not clearly ahead asks again by itself, so the answer is always exact.

use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::grid::packed::{LANES, Packed};
use crate::grid::plan::{self, MOST_NEAREST_CANDIDATES as MOST_CANDIDATES};
use crate::grid::{binning::usual_bounds, query::Subset, store::Grid};
use crate::kernel::vectorised;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

#[derive(Debug, Default)]
pub(crate) struct NearestEach {
    own: Packed,
    targets: Packed,
    keys: Bits,
    /// The outer radius of each target, in their packed order.
    radii: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Limits {
    /// The usual distance between targets, which is how far a search looks at first.
    step: f32,
    range: f32,
    /// The greatest outer radius of any target.
    widest: f32,
}

/// For eight rows: the index of the best target, its distance, and a distance that no other is within.
struct Ranking<S: Simd> {
    index: i32x8<S>,
    best: f32x8<S>,
    second: f32x8<S>,
}

/// The side of a square that each of `count` things in `bounds` has to itself.
fn spacing(bounds: Bounds, count: usize) -> f32 {
    let size = bounds.size();
    let spacing =
        (size.element_product() / count as f32).sqrt().max(size.max_element() / count as f32);
    if spacing > 1e-6 { spacing.min(1e30) } else { 1.0 }
}

impl NearestEach {
    /// Calls `store` with each of `rows` and what [`Grid::nearest_among`] gives for it.
    pub fn find(
        &mut self,
        (rows, positions): (&Bits, &[Vec2]),
        (grid, subset): (&Grid, &dyn Subset),
        range: f32,
        mut store: impl FnMut(usize, Option<usize>),
    ) {
        let alone =
            |row: usize| grid.nearest_among(positions[row], range, subset).map(|(_, key)| key);
        if !plan::finds_nearest_together(rows.len(), subset.listed()) || range.is_nan() {
            return rows.iter().for_each(|row| store(row, alone(row)));
        }

        // The targets' cells hold about one each, and the rows' about nine, which is a vector's worth.
        subset.collect(&mut self.keys);
        let usual = |positions, keys: &Bits| spacing(usual_bounds(positions, keys), keys.len());
        let step = usual(grid.positions(), &self.keys);
        self.targets.fill(step, grid.positions(), &self.keys, 0, true);
        self.targets.gather(&mut self.radii, |key| grid.hitbox(key).outer_radius());
        self.own.fill(3.0 * usual(positions, rows), positions, rows, 0, true);
        let widest = self.radii.iter().copied().fold(0.0, f32::max);
        let limits = Limits { step, range, widest };
        vectorised!(|simd| self.search(
            simd,
            grid,
            limits,
            #[inline(always)]
            |row, answer| { store(row, answer.unwrap_or_else(|| alone(row))) }
        ));

        // Rows at NaN or infinity were not packed, and are near nothing.
        rows.words()
            .flat_map(|word| word.and(!self.own.rows.mask_at(word.base)))
            .for_each(|row| store(row, None));
    }

    /// Calls `visit` with each packed row, and its answer if that is certain.
    #[inline(always)]
    fn search<S: Simd>(
        &self,
        simd: S,
        grid: &Grid,
        limits: Limits,
        mut visit: impl FnMut(usize, Option<Option<usize>>),
    ) {
        let spread = self.own.spread_for(&self.targets, limits.step);
        for first in (0..self.own.len()).step_by(LANES) {
            self.own.for_each_cluster(
                simd,
                first,
                spread,
                #[inline(always)]
                |cluster, bounds| {
                    let ranking = self.rank(simd, first, (cluster, bounds), limits);
                    for lane in (Word { base: 0, mask: cluster.to_bitmask() }) {
                        let answer = ranking.as_ref().and_then(|ranking| {
                            self.confirm(
                                grid,
                                first + lane,
                                (ranking.index[lane], ranking.second[lane]),
                                limits,
                            )
                        });
                        visit(self.own.keys()[first + lane] as usize, answer);
                    }
                },
            );
        }
    }

    /// Measures the exact distance from the packed row at `index` to its `best` target. The answer is certain if that
    /// distance, or else the range, is short of the `second` distance by more than rounding.
    #[inline(always)]
    fn confirm(
        &self,
        grid: &Grid,
        index: usize,
        (best, second): (i32, f32),
        limits: Limits,
    ) -> Option<Option<usize>> {
        let position = Vec2::new(self.own.table.xs[index], self.own.table.ys[index]).as_dvec2();
        let key = self.targets.keys().get(best as usize).map(|&key| key as usize);
        let distance = key.map_or(f64::INFINITY, |key| grid.solid(key).distance(position));
        let (range, second) =
            (f64::from(limits.range), f64::from(second * (1.0 - 1e-5) - limits.widest * 1e-5));
        (distance.min(range) < second).then(|| key.filter(|_| distance <= range))
    }

    /// Searches ever further round a cluster, until every lane's best is within the distance that was searched. It gives
    /// up after too many candidates.
    #[inline(always)]
    fn rank<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (cluster, bounds): (mask32x8<S>, Bounds),
        Limits { step, range, widest }: Limits,
    ) -> Option<Ranking<S>> {
        let [x, y] = self.own.positions(simd, first);
        let table = &self.targets.table;
        let all = self.targets.bounds();
        // A cluster that is outside the box round the targets starts from that box's edge.
        let outside = (all.min - bounds.max).max(bounds.min - all.max).max_element().max(0.0);
        let mut reach = (outside + step).min(range * 1.001 + 1e-6).max(0.0);
        let mut tested = 0;
        while tested < MOST_CANDIDATES && reach < 1e15 {
            let far = f32x8::splat(simd, f32::INFINITY);
            let mut ranking = Ranking { index: i32x8::splat(simd, -1), best: far, second: far };
            self.targets.for_each_span(
                bounds,
                reach + widest,
                #[inline(always)]
                |span| {
                    tested += span.len();
                    for index in span.filter(|_| tested < MOST_CANDIDATES) {
                        let (dx, dy) = (x - table.xs[index], y - table.ys[index]);
                        let distance = (dx * dx + dy * dy).sqrt() - self.radii[index];
                        ranking.second = ranking.second.min(ranking.best.max(distance));
                        ranking.index = distance
                            .simd_lt(ranking.best)
                            .select(i32x8::splat(simd, index as i32), ranking.index);
                        ranking.best = ranking.best.min(distance);
                    }
                },
            );
            let furthest = cluster.select(ranking.best, f32x8::splat(simd, 0.0)).reduce_max();
            if tested < MOST_CANDIDATES && furthest.min(range) < reach {
                Counter::EntriesTested.add(tested * LANES);
                ranking.second = ranking.second.min(reach);
                return Some(ranking);
            }
            reach = (furthest.min(range) * 1.01 + 1e-6).min(3.0 * reach + 1e-6);
            tested += 1;
        }
        Counter::EntriesTested.add(tested.min(MOST_CANDIDATES) * LANES);
        None
    }
}
