//! How hard each row of a crowd is pushed by the others.
//!
//! Pushes are added up as integers, in units of a fixed share of the largest radius. So the sum depends on neither
//! the order of the neighbours, nor the cells, the vector width or the number of threads.

use super::close_pairs::ClosePairs;
use super::packed::LANES;
use super::size_groups::Group;
use super::{Grid, Outline};
use crate::kernel::{prefetch, trig};
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// Units to the largest radius. That leaves room for thousands of full pushes in one direction.
pub(super) const UNITS: f32 = (1 << 18) as f32;
/// Weights are held within this of 1, so that no product of them overflows.
const MOST_WEIGHT: f32 = 1e10;

/// How many candidates are sifted before their pushes are worked out.
const BATCH: usize = 128;
/// Beside one [`Group`], in its order.
#[derive(Debug, Default)]
pub(super) struct Columns {
    /// One over the mass.
    weights: Vec<f32>,
    layers: Vec<i32>,
    /// What shapes other than discs have added, if there are any. See [`Sums`].
    pub sums: Vec<[i32; 4]>,
}

impl Columns {
    pub fn fill(&mut self, group: &Group, grid: &Grid, masses: Option<&[f32]>, is_layered: bool) {
        let weight = |mass: f32| {
            let weight = if mass > 1.0 / MOST_WEIGHT {
                1.0 / if mass < MOST_WEIGHT { mass } else { MOST_WEIGHT }
            } else {
                MOST_WEIGHT
            };
            if mass == f32::INFINITY { 0.0 } else { weight }
        };
        match masses {
            Some(masses) => group.packed.gather(&mut self.weights, |row| weight(masses[row])),
            None => {
                self.weights.clear();
                self.weights.extend(group.radii.iter().map(|radius| weight(radius * radius)));
            }
        }
        if is_layered {
            group.packed.gather(&mut self.layers, |row| grid.layers(row).to_bits() as i32);
        }
    }
}

/// What all the rows of a call share.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a> {
    pub groups: &'a [Group],
    pub columns: &'a [Columns],
    pub steps: Option<&'a [Vec2]>,
    /// The length of a unit, and the units of push for each length of overlap.
    pub unit: f32,
    pub gain: f32,
}

/// For eight rows: the push along x and y, the part of it that is backwards, and how many rows stand on the same spot.
type Sums<S> = [i32x8<S>; 4];

/// Some rows of one group, from `start` on, and where their results go.
pub(super) struct Part<'a> {
    pub group: usize,
    pub start: usize,
    pub moved: &'a mut [Vec2],
    pub backwards: &'a mut [f32],
}

#[inline(always)]
fn heading(step: Vec2) -> Vec2 {
    let length = step.length();
    if length > 0.0 { step / length } else { Vec2::ZERO }
}

/// The eight values from `first`.
#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], first: usize) -> f32x8<S> {
    f32x8::from_slice(simd, &values[first..][..LANES])
}

/// Eight rows, one in each lane.
struct Lanes<S: Simd> {
    position: [f32x8<S>; 2],
    heading: [f32x8<S>; 2],
    radius: f32x8<S>,
    weight: f32x8<S>,
    layers: i32x8<S>,
}

impl<S: Simd> Lanes<S> {
    /// How far ahead of each lane a row is, negated, or zero if it is behind.
    #[inline(always)]
    fn ahead(&self, dx: f32x8<S>, dy: f32x8<S>) -> f32x8<S> {
        (dx * self.heading[0] + dy * self.heading[1]).min(0.0)
    }
}

/// Candidates of mixed sizes that touch some lane. About half do, and a push costs several times the test.
struct Touching<S: Simd> {
    len: usize,
    /// The sum of the two radii, or zero in a lane that is not touched.
    limits: [f32x8<S>; BATCH],
    /// Its x, its y and its weight.
    others: [[f32; 3]; BATCH],
}

impl Crowd<'_> {
    /// Each pair with a shape that is no disc, one at a time.
    pub fn add_odd_shapes(self, grid: &Grid, columns: &mut [Columns], close: &mut ClosePairs) {
        for (group, columns) in self.groups.iter().zip(&mut *columns) {
            columns.sums.resize(group.packed.len() + LANES, [0; 4]);
        }
        let solid = |row| grid.outline(row, Outline::Footprint).at(grid.positions()[row]);
        for (first, own) in self.groups.iter().enumerate() {
            for (second, other) in self
                .groups
                .iter()
                .enumerate()
                .skip(first)
                .filter(|(_, other)| !(own.is_discs && other.is_discs))
            {
                close.for_each(own, other, |a, b| {
                    let mut pair = [
                        (own.packed.keys()[a] as usize, first, a),
                        (other.packed.keys()[b] as usize, second, b),
                    ];
                    // Where several ways out are equally short, the order decides, so it must be the rows'.
                    pair.sort_unstable();
                    let [low, high] = pair.map(|(row, ..)| solid(row));
                    let (distance, normal) = low.separation(&high);
                    if distance >= 0.0 || !grid.layers(pair[0].0).intersects(grid.layers(pair[1].0))
                    {
                        return;
                    }
                    let total: f32 =
                        pair.iter().map(|&(_, group, index)| columns[group].weights[index]).sum();
                    for ((row, group, index), sign) in pair.into_iter().zip([1.0, -1.0]) {
                        let share = columns[group].weights[index] / total.max(f32::MIN_POSITIVE);
                        let whole = (normal * distance * sign).as_vec2() * self.gain;
                        let push = whole * share;
                        let backwards =
                            self.steps.map_or(0.0, |steps| -0.5 * whole.dot(heading(steps[row])));
                        let terms = [
                            push.x,
                            push.y,
                            backwards.max(0.0),
                            f32::from(low.center == high.center),
                        ];
                        for (sum, term) in columns[group].sums[index].iter_mut().zip(terms) {
                            *sum = sum.wrapping_add(term as i32);
                        }
                    }
                });
            }
        }
    }

    /// Fills in the results of a part. If they are `ALIKE`, it is the only group, and all have
    /// one size, mass and layer.
    #[inline(always)]
    pub fn push<S: Simd, const ALIKE: bool, const QUEUES: bool, const LAYERED: bool>(
        self,
        simd: S,
        Part { group, start, moved, backwards }: Part,
    ) {
        let (own, columns) = (&self.groups[group], &self.columns[group]);
        let spreads: SmallVec<[_; 12]> = self
            .groups
            .iter()
            .map(|other| own.packed.spread_for(&other.packed, own.reach + other.reach))
            .collect();
        let mut tested = 0;
        let mut touching = Touching {
            len: 0,
            limits: [f32x8::splat(simd, 0.0); BATCH],
            others: [[0.0; 3]; BATCH],
        };
        for (first, moved) in (start..).step_by(LANES).zip(moved.as_chunks_mut::<LANES>().0) {
            let keys = &own.packed.keys()[first..];
            let lanes = Lanes {
                position: own.packed.positions(simd, first),
                heading: if QUEUES {
                    self.headings(simd, keys)
                } else {
                    [f32x8::splat(simd, 0.0); 2]
                },
                radius: load(simd, &own.radii, first),
                weight: if ALIKE {
                    f32x8::splat(simd, 1.0)
                } else {
                    load(simd, &columns.weights, first)
                },
                layers: if !LAYERED {
                    i32x8::splat(simd, 1)
                } else {
                    i32x8::from_slice(simd, &columns.layers[first..][..LANES])
                },
            };
            let mut sums = [i32x8::splat(simd, 0); 4];
            if let Some(odd) = columns.sums.get(first..first + LANES) {
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum = i32x8::from_slice(
                        simd,
                        &std::array::from_fn::<_, LANES, _>(|lane| odd[lane][part]),
                    );
                }
            }
            for (index, (other, &spread)) in self.groups.iter().zip(&spreads).enumerate() {
                if !(own.is_discs && other.is_discs && own.reach + other.reach > 0.0) {
                    continue;
                }
                own.packed.for_each_bunch(
                    simd,
                    first,
                    spread,
                    #[inline(always)]
                    |bunch, bounds| {
                        let mut found = [i32x8::splat(simd, 0); 4];
                        other.packed.for_each_span(
                            bounds,
                            own.reach + other.reach,
                            #[inline(always)]
                            |span| {
                                tested += span.len();
                                if !ALIKE {
                                    self.sift::<S, LAYERED>(
                                        &lanes,
                                        bunch,
                                        index,
                                        span,
                                        &mut touching,
                                        &mut sums,
                                    );
                                // Rows on one spot share a cell, so only the span with these rows can have any.
                                } else if span.end <= first || span.start >= first + LANES {
                                    self.add_alike::<S, QUEUES, false>(&lanes, span, &mut found);
                                } else {
                                    self.add_alike::<S, QUEUES, true>(&lanes, span, &mut found);
                                }
                            },
                        );
                        for part in (0..4).filter(|_| ALIKE) {
                            sums[part] += bunch.select(found[part], i32x8::splat(simd, 0));
                        }
                    },
                );
            }
            if !ALIKE {
                self.add_touching(&lanes, &mut touching, &mut sums);
            }
            // A disc has found itself among its neighbours.
            if own.is_discs && own.reach > 0.0 {
                sums[3] += lanes.layers.simd_ne(0).to_vector();
            }
            self.finish(simd, &lanes, sums, keys, moved);
            if QUEUES {
                let felt = sums[2].to_float::<f32x8<S>>() * self.unit / self.size(simd, &lanes);
                lanes
                    .weight
                    .simd_gt(0.0)
                    .select(felt, f32x8::splat(simd, 0.0))
                    .store_slice(&mut backwards[first - start..][..LANES]);
            }
        }
        Counter::EntriesTested.add(tested * LANES);
    }

    #[inline(always)]
    fn headings<S: Simd>(self, simd: S, keys: &[u32]) -> [f32x8<S>; 2] {
        let Some(steps) = self.steps else { return [f32x8::splat(simd, 0.0); 2] };
        keys.iter().skip(LANES).take(LANES).for_each(|&row| prefetch(steps, row as usize));
        let mut parts = [[0.0; LANES]; 2];
        for (lane, &row) in keys.iter().take(LANES).enumerate() {
            (parts[0][lane], parts[1][lane]) = steps[row as usize].into();
        }
        let (x, y) = (f32x8::from_slice(simd, &parts[0]), f32x8::from_slice(simd, &parts[1]));
        let length = (x * x + y * y).sqrt().max(f32::MIN_POSITIVE.sqrt());
        [x / length, y / length]
    }

    #[inline(always)]
    fn add_alike<S: Simd, const QUEUES: bool, const PILES: bool>(
        self,
        lanes: &Lanes<S>,
        span: Range<usize>,
        sums: &mut Sums<S>,
    ) {
        let sorted = &self.groups[0].packed.sorted;
        let tiny = self.unit * self.unit;
        for (&x, &y) in sorted.xs[span.clone()].iter().zip(&sorted.ys[span]) {
            let (dx, dy) = (lanes.position[0] - x, lanes.position[1] - y);
            let squared = dx * dx + dy * dy;
            let force =
                (lanes.radius * self.gain / squared.max(tiny).sqrt() - 0.5 * self.gain).max(0.0);
            sums[0] += (dx * force).to_int::<i32x8<S>>();
            sums[1] += (dy * force).to_int::<i32x8<S>>();
            if QUEUES {
                sums[2] -= (lanes.ahead(dx, dy) * force).to_int::<i32x8<S>>();
            }
            if PILES {
                // True is minus one.
                sums[3] -= squared.simd_le(0.0).to_vector();
            }
        }
    }

    /// Keeps the candidates that touch any lane of `bunch`, with no branch on which.
    #[inline(always)]
    fn sift<S: Simd, const LAYERED: bool>(
        self,
        lanes: &Lanes<S>,
        bunch: mask32x8<S>,
        group: usize,
        mut span: Range<usize>,
        touching: &mut Touching<S>,
        sums: &mut Sums<S>,
    ) {
        let (other, columns) = (&self.groups[group], &self.columns[group]);
        while !span.is_empty() {
            if touching.len + span.len() > BATCH {
                self.add_touching(lanes, touching, sums);
            }
            let part = span.start..span.end.min(span.start + BATCH);
            span.start = part.end;
            let (xs, ys) =
                (&other.packed.sorted.xs[part.clone()], &other.packed.sorted.ys[part.clone()]);
            let (radii, weights) = (&other.radii[part.clone()], &columns.weights[part.clone()]);
            let layers = if LAYERED { &columns.layers[part] } else { &[] };
            let mut len = touching.len;
            for index in 0..xs.len() {
                let (dx, dy) = (lanes.position[0] - xs[index], lanes.position[1] - ys[index]);
                let counts =
                    if LAYERED { bunch & (lanes.layers & layers[index]).simd_ne(0) } else { bunch };
                let (squared, limit) = (dx * dx + dy * dy, lanes.radius + radii[index]);
                let touches = counts & squared.simd_lt(limit * limit);
                touching.limits[len % BATCH] =
                    (limit.bitcast::<i32x8<S>>() & touches.to_vector()).bitcast();
                touching.others[len % BATCH] = [xs[index], ys[index], weights[index]];
                len += usize::from(touches.any_true());
            }
            touching.len = len;
        }
    }

    /// In two loops, since the processor overlaps more turns of a short one, and a root and a division are slow to answer.
    #[inline(always)]
    fn add_touching<S: Simd>(
        self,
        lanes: &Lanes<S>,
        touching: &mut Touching<S>,
        sums: &mut Sums<S>,
    ) {
        let len = std::mem::take(&mut touching.len);
        let tiny = self.unit * self.unit;
        for (limit, &[x, y, weight]) in touching.limits[..len].iter_mut().zip(&touching.others) {
            let (dx, dy) = (lanes.position[0] - x, lanes.position[1] - y);
            let squared = dx * dx + dy * dy;
            sums[3] -= (squared.simd_le(0.0) & limit.simd_gt(0.0)).to_vector();
            let distance = squared.max(tiny).min(1e30).sqrt();
            *limit = (*limit - distance).max(0.0) * self.gain
                / (distance * (lanes.weight + weight)).max(1e-20);
        }
        for (&per_weight, &[x, y, weight]) in touching.limits[..len].iter().zip(&touching.others) {
            let (dx, dy) = (lanes.position[0] - x, lanes.position[1] - y);
            let force = per_weight * lanes.weight;
            sums[0] += (dx * force).to_int::<i32x8<S>>();
            sums[1] += (dy * force).to_int::<i32x8<S>>();
            // As if both weighed the same. By that even the heavy queue, and do not crush the light.
            let resistance = per_weight * ((lanes.weight + weight) * 0.5);
            sums[2] -= (lanes.ahead(dx, dy) * resistance).to_int::<i32x8<S>>();
        }
    }

    /// Where the eight rows go.
    #[inline(always)]
    fn finish<S: Simd>(
        self,
        simd: S,
        lanes: &Lanes<S>,
        sums: Sums<S>,
        keys: &[u32],
        moved: &mut [Vec2; LANES],
    ) {
        let mut x = sums[0].to_float::<f32x8<S>>() * self.unit;
        let mut y = sums[1].to_float::<f32x8<S>>() * self.unit;
        // No row goes further than its width, so a heap spreads out and does not explode.
        let (squared, width) = (x * x + y * y, self.size(simd, lanes) * 2.0);
        let is_far = squared.simd_gt(width * width);
        if is_far.any_true() {
            let kept = is_far.select(width / squared.sqrt(), f32x8::splat(simd, 1.0));
            (x, y) = (x * kept, y * kept);
        }
        let (low, high) = (x + lanes.position[0]).interleave(y + lanes.position[1]);
        let halves = bytemuck::cast_slice_mut::<Vec2, f32>(moved).split_at_mut(LANES);
        low.store_slice(halves.0);
        high.store_slice(halves.1);
        let piled = sums[3].simd_gt(0) & lanes.weight.simd_gt(0.0);
        if piled.any_true() {
            for (lane, &row) in
                keys.iter().take(LANES).enumerate().filter(|&(lane, _)| piled.test(lane))
            {
                moved[lane] += kick(row) * (width[lane] / 2.0);
            }
        }
    }

    /// The radius, but that a point takes the largest, since only a larger row can push it.
    #[inline(always)]
    fn size<S: Simd>(self, simd: S, lanes: &Lanes<S>) -> f32x8<S> {
        lanes.radius.simd_gt(0.0).select(lanes.radius, f32x8::splat(simd, self.unit * UNITS))
    }
}

/// Rows on one spot have no way out, so each takes its own, within the unit circle. Multiples of an irrational share
/// of a turn never meet, and spread evenly.
#[cold]
fn kick(row: u32) -> Vec2 {
    let fraction = |step: u32| (row.wrapping_mul(step) >> 8) as f32 / (1 << 24) as f32;
    trig::unit(fraction(0xc13f_a9a9) * std::f32::consts::TAU)
        * (0.1 + 0.9 * fraction(0x91e1_0da5)).sqrt()
}
