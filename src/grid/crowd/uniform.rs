//! The pushes among equal discs that do not queue.
//!
//! The push from one at distance `d` is `(dx, dy) × (radius / d - ½) × stiffness`. That is negative for discs that do not touch, so it
//! needs no test, and is cheaper to work out for every candidate than to find the contacts first. Pushes are added up as integers.

use super::lanes::Points;
use super::tuning::HEAPED_CELL;
use crate::grid::packed::{Group, LANES};
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::Vec2;
use std::ops::Range;

/// How many integer units a radius is. That leaves room for thousands of full pushes in one direction.
const UNITS: f32 = (1 << 18) as f32;

/// For eight rows: the push along x and y, and how many rows stand on the same spot.
type Sums<S> = [i32x8<S>; 3];

#[derive(Clone, Copy)]
pub(super) struct EqualDiscs<'a> {
    pub group: &'a Group,
    pub stiffness: f32,
}

impl EqualDiscs<'_> {
    /// Fills in the pushes of the rows from `start` on. A push is NaN for a row that has no way out but to drift.
    #[inline(always)]
    pub fn push<S: Simd>(self, simd: S, start: usize, pushes: &mut [Vec2]) {
        let (packed, radius) = (&self.group.packed, self.group.reach);
        let (spread, mut tested) = (packed.spread_for(packed, 2.0 * radius), 0);
        let none = i32x8::splat(simd, 0);
        for place in (0..pushes.len()).step_by(LANES) {
            let first = start + place;
            let (position, mut sums) = (packed.positions(simd, first), [none; 3]);
            packed.for_each_cluster(
                simd,
                first,
                spread,
                #[inline(always)]
                |cluster, bounds| {
                    let cells = (bounds.size().x / (2.0 * radius)) as usize + 3;
                    let mut found = [none; 3];
                    packed.for_each_span(
                        bounds,
                        2.0 * radius,
                        #[inline(always)]
                        |span| {
                            if span.len() > HEAPED_CELL.saturating_mul(cells) {
                                found[2] += 2;
                                return;
                            }
                            tested += span.len();
                            // Rows on one spot share a cell, so only the span with these rows can have any.
                            if span.end <= first || span.start >= first + LANES {
                                self.add::<S, false>(position, span, &mut found);
                            } else {
                                self.add::<S, true>(position, span, &mut found);
                            }
                        },
                    );
                    for part in 0..3 {
                        sums[part] += cluster.select(found[part], none);
                    }
                },
            );
            let push = Points { x: sums[0].to_float(), y: sums[1].to_float() }
                * f32x8::splat(simd, radius / UNITS);
            let mut push = push.limited(f32x8::splat(simd, 2.0 * radius));
            // Each disc has counted itself as a row on the same spot.
            push.x = sums[2].simd_gt(1).select(f32x8::splat(simd, f32::NAN), push.x);
            push.store(pushes, place);
        }
        Counter::EntriesTested.add(tested * LANES);
    }

    #[inline(always)]
    fn add<S: Simd, const COUNTS_SPOTS: bool>(
        self,
        [x, y]: [f32x8<S>; 2],
        span: Range<usize>,
        sums: &mut Sums<S>,
    ) {
        let (table, unit) = (&self.group.packed.table, self.group.reach / UNITS);
        let (gain, tiny) = (self.stiffness / unit, unit * unit);
        let scale = f32x8::splat(x.token(), self.group.reach * gain);
        for (&other_x, &other_y) in table.xs[span.clone()].iter().zip(&table.ys[span]) {
            let (dx, dy) = (x - other_x, y - other_y);
            let squared = dx * dx + dy * dy;
            let force = (scale / squared.max(tiny).sqrt() - 0.5 * gain).max(0.0);
            sums[0] += (dx * force).to_int::<i32x8<S>>();
            sums[1] += (dy * force).to_int::<i32x8<S>>();
            if COUNTS_SPOTS {
                // True is minus one.
                sums[2] -= squared.simd_le(0.0).to_vector();
            }
        }
    }
}
