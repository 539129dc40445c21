//! The nearest target for each of many positions.
//!
//! Eight neighbouring rows search together, in `f32` and by outer circles, for their best target and the distance of
//! the second best. A row whose best is not clearly ahead asks again by itself, so the answer is always exact.

use super::packed::{LANES, Packed};
use super::{Grid, Subset};
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::vectorised;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

/// Packing the targets pays only while there are fewer than this many to a row.
const MOST_TARGETS_PER_ROW: usize = 8;
/// Past this many candidates, a search by each row is cheaper.
const MOST_CANDIDATES: usize = 2048;

#[derive(Debug, Default)]
pub(crate) struct NearestEach {
    own: Packed,
    targets: Packed,
    keys: Bits,
    /// In the order of the targets.
    radii: Vec<f32>,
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
    /// Shows `store` each of `rows` with what [`Grid::nearest_among`] gives for it.
    pub fn find(
        &mut self,
        (rows, positions): (&Bits, &[Vec2]),
        (grid, subset): (&Grid, &dyn Subset),
        range: f32,
        mut store: impl FnMut(usize, Option<usize>),
    ) {
        let alone =
            |row: usize| grid.nearest_among(positions[row], range, subset).map(|(_, key)| key);
        if subset.listed() > MOST_TARGETS_PER_ROW * rows.len() || range.is_nan() {
            return rows.iter().for_each(|row| store(row, alone(row)));
        }
        subset.collect(&mut self.keys);
        let usual =
            |positions, keys: &Bits| spacing(super::extent::sample(positions, keys), keys.len());
        let step = usual(grid.positions(), &self.keys);
        self.targets.fill(step, grid.positions(), &self.keys, 0, true);
        self.targets.gather(&mut self.radii, |key| grid.hitbox(key).outer_radius());
        self.own.fill(3.0 * usual(positions, rows), positions, rows, 0, true);
        let widest = self.radii.iter().copied().fold(0.0, f32::max);
        let spread = self.own.spread_for(&self.targets, step);
        vectorised!(|simd| {
            for first in (0..self.own.len()).step_by(LANES) {
                self.own.for_each_bunch(
                    simd,
                    first,
                    spread,
                    #[inline(always)]
                    |bunch, bounds| {
                        let ranking =
                            self.rank(simd, first, (bunch, bounds), [step, range, widest]);
                        for lane in (Word { base: 0, mask: bunch.to_bitmask() }) {
                            let row = self.own.keys()[first + lane] as usize;
                            let settled = ranking.as_ref().and_then(|ranking| {
                                let key = self
                                    .targets
                                    .keys()
                                    .get(ranking.index[lane] as usize)
                                    .map(|&key| key as usize);
                                let distance = key.map_or(f64::INFINITY, |key| {
                                    grid.solid(key).distance(positions[row].as_dvec2())
                                });
                                let second =
                                    f64::from(ranking.second[lane] * (1.0 - 1e-5) - widest * 1e-5);
                                (distance.min(range.into()) < second)
                                    .then(|| key.filter(|_| distance <= range.into()))
                            });
                            store(row, settled.unwrap_or_else(|| alone(row)));
                        }
                    },
                );
            }
        });
        rows.words()
            .flat_map(|word| word.and(!self.own.rows.mask_at(word.base)))
            .for_each(|row| store(row, None));
    }

    /// Searches ever further, until every lane has a best within what was searched.
    #[inline(always)]
    fn rank<S: Simd>(
        &self,
        simd: S,
        first: usize,
        (bunch, bounds): (mask32x8<S>, Bounds),
        [step, range, widest]: [f32; 3],
    ) -> Option<Ranking<S>> {
        let [x, y] = self.own.positions(simd, first);
        let sorted = &self.targets.sorted;
        let all = self.targets.bounds();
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
                        let (dx, dy) = (x - sorted.xs[index], y - sorted.ys[index]);
                        let distance = (dx * dx + dy * dy).sqrt() - self.radii[index];
                        ranking.second = ranking.second.min(ranking.best.max(distance));
                        ranking.index = distance
                            .simd_lt(ranking.best)
                            .select(i32x8::splat(simd, index as i32), ranking.index);
                        ranking.best = ranking.best.min(distance);
                    }
                },
            );
            let furthest = bunch.select(ranking.best, f32x8::splat(simd, 0.0)).reduce_max();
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
