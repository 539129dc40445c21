//! Answers a pass's queries before it asks them.
//!
//! A pass that asks for a circle of one radius round each row itself will very likely go on so, and do it again in the next
//! tick. Every row's neighbours are then found at once in cell order, which is several times as fast as one by one. A wrong
//! guess costs that once, and it is only made after queries that have cost about as much.

use super::packed::LANES;
use super::size_groups::{Group, SizeGroups};
use super::{Grid, Outline};
use crate::geom::{PointTest, Shape};
use crate::kernel::{prefetch, vectorised};
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::Vec2;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

/// It guesses when one row in this many has asked.
const SHARE: usize = 4;
/// After finding that most rows have too many neighbours to list, it does not try for this many passes.
const REST: u32 = 60;

/// One row's neighbours, ascending, and then [`NOBODY`].
pub(crate) type FewNeighbors = [u32; 8];
/// No key is this or more.
pub(crate) const NOBODY: u32 = 1 << 30;
/// In place of the first neighbour: there are too many, or one is too near the edge to tell.
const UNKNOWN: u32 = u32::MAX;

#[derive(Debug, Default)]
struct Answers {
    radius: f32,
    /// By key.
    neighbors: Vec<FewNeighbors>,
    known: usize,
    groups: SizeGroups,
}

/// A cursor asks through a shared reference, hence the atomics. Only one thread ever does.
#[derive(Debug, Default)]
pub(crate) struct Lookahead {
    /// Not for the threads of a parallel pass, which would each find it all.
    is_on: bool,
    resting: u32,
    /// The radius that most rows asked for in the last pass that asked at all.
    expected: Option<f32>,
    /// The bits of the latest radius, and how many rows have asked for it since another.
    radius: AtomicU32,
    asked: AtomicUsize,
    answers: OnceLock<Box<Answers>>,
    spare: Mutex<Option<Box<Answers>>>,
}

impl Lookahead {
    #[inline]
    pub fn begin_pass(&mut self) {
        self.is_on = self.resting == 0;
        if *self.asked.get_mut() > 0 {
            self.end_pass(usize::MAX);
        }
    }

    /// `entries` is how many the grid has.
    #[inline]
    pub fn end_pass(&mut self, entries: usize) {
        let asked = std::mem::take(self.asked.get_mut());
        if asked == 0 {
            return;
        }
        self.expected = (asked > entries / SHARE).then(|| f32::from_bits(*self.radius.get_mut()));
        self.resting = self.resting.saturating_sub(1);
        if let Some(answers) = self.answers.take() {
            self.resting = if answers.known < entries / 2 { REST } else { 0 };
            self.spare = Some(answers).into();
        }
    }

    /// The others that `shape` touches, if it has guessed that `key` would ask.
    #[inline(always)]
    pub fn answer(&self, grid: &Grid, key: usize, shape: &Shape) -> Option<&FewNeighbors> {
        let (_, radius) = shape.as_circle().filter(|circle| circle.0 == grid.positions()[key])?;
        let asked = if self.radius.load(Relaxed) == radius.to_bits() {
            self.asked.load(Relaxed)
        } else {
            0
        };
        self.radius.store(radius.to_bits(), Relaxed);
        self.asked.store(asked + 1, Relaxed);
        let answers = self
            .answers
            .get()
            .or_else(|| self.guess(grid, radius, asked))
            .filter(|answers| answers.radius == radius)?;
        if let Some(later) = answers.neighbors.get(key + 4) {
            later[..6]
                .iter()
                .for_each(|&other| prefetch(grid.positions(), (other % NOBODY) as usize));
        }
        answers.neighbors.get(key).filter(|few| few[0] != UNKNOWN)
    }

    #[allow(clippy::borrowed_box, reason = "it is what the lock holds")]
    fn guess(&self, grid: &Grid, radius: f32, asked: usize) -> Option<&Box<Answers>> {
        (self.is_on && (self.expected == Some(radius) || asked > 64 + grid.len() / SHARE)).then(
            || {
                self.answers.get_or_init(|| {
                    let mut answers = self
                        .spare
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .take()
                        .unwrap_or_default();
                    answers.find(grid, radius);
                    answers
                })
            },
        )
    }
}

impl Answers {
    fn find(&mut self, grid: &Grid, radius: f32) {
        self.radius = radius;
        self.known = 0;
        self.groups.classify(&grid.entries.present, grid.entries.solids(Outline::Hitbox));
        let [Group { is_discs: true, least, reach, .. }] = *self.groups.groups() else {
            return self.neighbors.clear();
        };
        let Some(PointTest::Circle { outer, inner, .. }) =
            PointTest::circle(Vec2::ZERO, radius + reach).filter(|_| least == reach)
        else {
            return self.neighbors.clear();
        };
        self.groups.pack(grid.positions(), |reach| radius + reach, false);
        self.neighbors.resize(grid.positions().len(), [UNKNOWN; _]);
        let (packed, reach) = (&self.groups.groups()[0].packed, radius + reach);
        let (neighbors, sorted) = (self.neighbors.as_mut_slice(), &packed.sorted);
        let spread = packed.spread_for(packed, reach);
        let mut tested = 0;
        vectorised!(|simd| {
            let nobody = i32x8::splat(simd, NOBODY as i32);
            for (first, keys) in (0..).step_by(LANES).zip(packed.keys().chunks(LANES)) {
                keys.iter().for_each(|&key| prefetch(neighbors, key as usize));
                let [x, y] = packed.positions(simd, first);
                let own =
                    i32x8::from_slice(simd, bytemuck::cast_slice(&sorted.keys[first..][..LANES]));
                // Each lane keeps its least keys in order, one in each vector, and then the least that has not fitted.
                let mut lists = [nobody; 9];
                let mut furthest = f32x8::splat(simd, 0.0);
                packed.for_each_bunch(
                    simd,
                    first,
                    spread,
                    #[inline(always)]
                    |bunch, bounds| {
                        let limit =
                            bunch.select(f32x8::splat(simd, outer), f32x8::splat(simd, -1.0));
                        packed.for_each_span(
                            bounds,
                            reach,
                            #[inline(always)]
                            |span| {
                                tested += span.len();
                                for ((&other_x, &other_y), &key) in sorted.xs[span.clone()]
                                    .iter()
                                    .zip(&sorted.ys[span.clone()])
                                    .zip(&sorted.keys[span])
                                {
                                    let squared = (x - other_x) * (x - other_x)
                                        + (y - other_y) * (y - other_y);
                                    let is_near = squared.simd_le(limit).to_vector()
                                        & !own.simd_eq(key as i32).to_vector();
                                    furthest = furthest.max(
                                        (squared.bitcast::<i32x8<_>>() & is_near)
                                            .bitcast::<f32x8<_>>(),
                                    );
                                    let mut rest = nobody ^ (nobody ^ key as i32) & is_near;
                                    for least in &mut lists {
                                        (*least, rest) = (least.min(rest), least.max(rest));
                                    }
                                }
                            },
                        );
                    },
                );
                let is_known = lists[8].simd_eq(nobody) & furthest.simd_le(inner);
                lists[0] |= !is_known.to_vector();
                self.known += is_known.to_bitmask().count_ones() as usize;
                for (key, few) in keys.iter().zip(transposed(&lists)) {
                    few.store_slice(bytemuck::cast_slice_mut(&mut neighbors[*key as usize]));
                }
            }
        });
        Counter::EntriesTested.add(tested * LANES);
    }
}

/// The first eight, with lanes and vectors swapped.
#[inline(always)]
fn transposed<S: Simd>(vectors: &[i32x8<S>; 9]) -> [i32x8<S>; 8] {
    let mut vectors = *vectors.first_chunk::<8>().expect("there are nine");
    for _ in 0..3 {
        let old = vectors;
        for pair in 0..4 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = old[pair].interleave(old[pair + 4]);
        }
    }
    vectors
}
