//! The nearest target for each of many positions.
//!
//! Eight neighbouring rows search together, in `f32` and by outer circles, for their best target and the distance of
//! the second best. A row whose best is not clearly ahead asks again by itself, so the answer is always exact.

use super::scan::Scan;
use crate::collections::Word;
use crate::geom::Bounds;
use crate::grid::packed::{LANES, Packed};
use crate::grid::plan::MOST_NEAREST_CANDIDATES as MOST_CANDIDATES;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The usual distance between targets, which is how far a search looks at first.
    pub step: f32,
    /// The greatest range of any row.
    pub range: f32,
    /// The greatest outer radius of any target.
    pub widest: f32,
}

/// For eight rows: the index of the best target, its distance, and a distance that no other is within.
struct Ranking<S: Simd> {
    index: i32x8<S>,
    best: f32x8<S>,
    second: f32x8<S>,
}

/// Calls `store` with each of the rows in `own` that has a target, and that target's key.
#[inline(always)]
pub(super) fn search<S: Simd>(
    simd: S,
    own: &Packed,
    scan: &mut Scan,
    limits: Limits,
    store: &mut dyn FnMut(usize, usize),
) {
    let (spread, mut guess) = (own.spread_for(scan.targets, limits.step), 0.0);
    for first in (0..own.len()).step_by(LANES) {
        own.for_each_cluster(
            simd,
            first,
            spread,
            #[inline(always)]
            |cluster, bounds| {
                let ranking = rank(simd, scan, (own, first), (cluster, bounds), &mut guess, limits);
                for lane in (Word { base: 0, mask: cluster.to_bitmask() }) {
                    let row = own.keys()[first + lane] as usize;
                    let answer = ranking.as_ref().and_then(|ranking| {
                        confirm(scan, row, ranking.index[lane], ranking.second[lane])
                    });
                    let target = match answer {
                        Some(target) => target,
                        None => scan.nearest(
                            simd,
                            row,
                            ranking.as_ref().map_or(0.0, |ranking| {
                                ranking.best[lane].max(0.0) + 2.0 * limits.step
                            }),
                        ),
                    };
                    target.into_iter().for_each(|key| store(row, key));
                }
            },
        );
    }
}

/// Measures the exact distance from `row` to its `best` target. The answer is certain if that distance, or else the range, is short of
/// the `second` distance by more than rounding, and the target is not hidden.
#[inline(always)]
fn confirm(scan: &mut Scan, row: usize, best: i32, second: f32) -> Option<Option<usize>> {
    let (quest, key) =
        (scan.quest, scan.targets.keys().get(best as usize).map(|&key| key as usize));
    let (position, range) = (quest.positions[row], f64::from((quest.range_of)(row)));
    let distance = match key {
        Some(key) => quest.distance(row, key),
        None => f64::INFINITY,
    };
    let target = key.filter(|_| distance <= range);
    let is_clear = distance.min(range) < f64::from(second * (1.0 - 1e-5) - scan.widest * 1e-5);
    (is_clear
        && target.is_none_or(|key| scan.sight.is_clear(position, quest.grid.positions()[key])))
    .then_some(target)
}

/// Searches ever further round a cluster, until every lane's best is within the distance that was searched. It gives
/// up after too many candidates. It starts from `guess`, which is how far the cluster before it had to look.
#[inline(always)]
fn rank<S: Simd>(
    simd: S,
    scan: &Scan,
    (own, first): (&Packed, usize),
    (cluster, bounds): (mask32x8<S>, Bounds),
    guess: &mut f32,
    Limits { step, range, widest }: Limits,
) -> Option<Ranking<S>> {
    let [x, y] = own.positions(simd, first);
    // A row cannot choose itself.
    let own_keys = if scan.quest.is_own {
        i32x8::from_slice(simd, bytemuck::cast_slice(&own.table.keys[first..][..LANES]))
    } else {
        i32x8::splat(simd, -1)
    };
    let table = &scan.targets.table;
    let all = scan.targets.bounds();
    // A cluster that is outside the box round the targets starts from that box's edge.
    let outside = (all.min - bounds.max).max(bounds.min - all.max).max_element().max(0.0);
    let mut reach = (outside + step).max(*guess).min(range * 1.001 + 1e-6).max(0.0);
    let mut tested = 0;
    while tested < MOST_CANDIDATES && reach < 1e15 {
        let far = f32x8::splat(simd, f32::INFINITY);
        let mut ranking = Ranking { index: i32x8::splat(simd, -1), best: far, second: far };
        scan.targets.for_each_span(
            bounds,
            reach + widest,
            #[inline(always)]
            |span| {
                tested += span.len();
                if tested >= MOST_CANDIDATES {
                    return;
                }
                let places = table.xs[span.clone()].iter().zip(&table.ys[span.clone()]);
                let others = scan.radii[span.clone()].iter().zip(&table.keys[span.clone()]);
                let mut index = i32x8::splat(simd, span.start as i32);
                for ((&other_x, &other_y), (&radius, &key)) in places.zip(others) {
                    let (dx, dy) = (x - other_x, y - other_y);
                    let distance = (dx * dx + dy * dy).sqrt() - radius;
                    let distance = own_keys.simd_eq(key as i32).select(far, distance);
                    ranking.second = ranking.second.min(ranking.best.max(distance));
                    ranking.index = distance.simd_lt(ranking.best).select(index, ranking.index);
                    ranking.best = ranking.best.min(distance);
                    index += i32x8::splat(simd, 1);
                }
            },
        );
        let furthest = cluster.select(ranking.best, f32x8::splat(simd, 0.0)).reduce_max();
        *guess = 0.0;
        if tested < MOST_CANDIDATES && furthest.min(range) < reach {
            Counter::EntriesTested.add(tested * LANES);
            ranking.second = ranking.second.min(reach);
            *guess = if furthest < reach { furthest + step } else { reach };
            return Some(ranking);
        }
        reach = (furthest.min(range) * 1.01 + 1e-6).min(3.0 * reach + 1e-6);
        tested += 1;
    }
    Counter::EntriesTested.add(tested.min(MOST_CANDIDATES) * LANES);
    None
}
