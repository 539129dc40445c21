//! How hard each row of a crowd is pushed by the others.
//!
//! Pushes are added up as integers, in units of a fixed share of the largest radius. So the sum depends on neither
//! the order of the neighbours, nor the cells, the vector width or the number of threads.
//!
//! Two discs whose radii add up to `limit`, at a distance `d` below that, push each other along the vector `(dx, dy)`
//! between them. A row's *weight* is one over its mass, and it moves by
//!
//! ```text
//! (dx, dy) / d  ×  (limit - d)  ×  stiffness  ×  own weight / (own weight + other weight)
//! ```

use crate::grid::packed::{ClosePairs, Group, LANES};
use crate::grid::{entries::Outline, store::Grid};
use crate::kernel::{prefetch, trig};
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// How many integer units the largest radius is. That leaves room for thousands of full pushes in one direction.
pub(super) const UNITS: f32 = (1 << 18) as f32;
/// Weights are held within this of 1, so that no product of them overflows.
const MOST_WEIGHT: f32 = 1e10;

/// How many touching candidates are gathered before their pushes are worked out.
const BATCH: usize = 128;

/// More columns for the rows of one [`Group`], in its packed order.
#[derive(Debug, Default)]
pub(super) struct Columns {
    /// One over the mass.
    weights: Vec<f32>,
    layers: Vec<i32>,
    /// The [`Sums`] of the pairs that are not two discs. It is empty if all rows are discs.
    pub sums: Vec<[i32; 4]>,
}

impl Columns {
    pub fn fill(&mut self, group: &Group, grid: &Grid, masses: Option<&[f32]>) {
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
        if grid.entries.has_one_layer() {
            self.layers.clear();
            self.layers.resize(self.weights.len(), 1);
        } else {
            group.packed.gather(&mut self.layers, |row| grid.layers(row).to_bits() as i32);
        }
    }
}

/// What all the rows of a call share.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a> {
    pub groups: &'a [Group],
    pub columns: &'a [Columns],
    /// Each row's step in this tick, by row, if they queue.
    pub steps: Option<&'a [Vec2]>,
    /// The length of one integer unit.
    pub unit: f32,
    /// The stiffness over that: how many units of push an overlap of length 1 gives.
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
    /// The part of `(dx, dy)` along each lane's heading if that is negative, and else zero. The vector runs from the other
    /// row to the lane's, so it is negative for a row that is ahead.
    #[inline(always)]
    fn ahead(&self, dx: f32x8<S>, dy: f32x8<S>) -> f32x8<S> {
        (dx * self.heading[0] + dy * self.heading[1]).min(0.0)
    }
}

/// The candidates that touch some lane, for the general kernel. Only about half do and a push costs several times the
/// test, so they are gathered here first.
struct Touching<S: Simd> {
    len: usize,
    /// The sum of the two radii, or zero in a lane that is not touched.
    limits: [f32x8<S>; BATCH],
    /// Each candidate's x, y and weight.
    others: [[f32; 3]; BATCH],
}

impl Crowd<'_> {
    /// Starts the sums with the pushes of every pair in which a shape is not a disc. Those take the exact test, one
    /// pair at a time.
    pub fn add_non_discs(self, grid: &Grid, columns: &mut [Columns], close: &mut ClosePairs) {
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
                    // Where several ways out are equally short, the order of the two decides between them. So they go in
                    // row order, which does not depend on the packing.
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

    /// Fills in the results of a part, eight rows at a time. `UNIFORM` is as `plan::pushes_uniformly` chose,
    /// and `QUEUES` also sums the backward pushes.
    #[inline(always)]
    pub fn push<S: Simd, const UNIFORM: bool, const QUEUES: bool>(self, simd: S, part: &mut Part) {
        let (group, start) = (part.group, part.start);
        let (moved, backwards) = (&mut *part.moved, &mut *part.backwards);
        debug_assert!(!UNIFORM || self.groups.len() == 1);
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
            // 1. Load the eight rows, and the pushes that they already have.
            let keys = &own.packed.keys()[first..];
            let lanes = Lanes {
                position: own.packed.positions(simd, first),
                heading: if QUEUES {
                    self.headings(simd, keys)
                } else {
                    [f32x8::splat(simd, 0.0); 2]
                },
                radius: load(simd, &own.radii, first),
                weight: if UNIFORM {
                    f32x8::splat(simd, 1.0)
                } else {
                    load(simd, &columns.weights, first)
                },
                layers: if UNIFORM {
                    i32x8::splat(simd, 1)
                } else {
                    i32x8::from_slice(simd, &columns.layers[first..][..LANES])
                },
            };
            let mut sums = [i32x8::splat(simd, 0); 4];
            if let Some(earlier) = columns.sums.get(first..first + LANES) {
                for (part, sum) in sums.iter_mut().enumerate() {
                    *sum = i32x8::from_slice(
                        simd,
                        &std::array::from_fn::<_, LANES, _>(|lane| earlier[lane][part]),
                    );
                }
            }

            // 2. Add the pushes of the discs of every group that are within reach.
            for (index, (other, &spread)) in self.groups.iter().zip(&spreads).enumerate() {
                if !(own.is_discs && other.is_discs && own.reach + other.reach > 0.0) {
                    continue;
                }
                own.packed.for_each_cluster(
                    simd,
                    first,
                    spread,
                    #[inline(always)]
                    |cluster, bounds| {
                        let mut found = [i32x8::splat(simd, 0); 4];
                        other.packed.for_each_span(
                            bounds,
                            own.reach + other.reach,
                            #[inline(always)]
                            |span| {
                                tested += span.len();
                                if !UNIFORM {
                                    self.gather_touching(
                                        &lanes,
                                        cluster,
                                        index,
                                        span,
                                        &mut touching,
                                        &mut sums,
                                    );
                                // Rows on one spot share a cell, so only the span with these rows can have any.
                                } else if span.end <= first || span.start >= first + LANES {
                                    self.add_uniform::<S, QUEUES, false>(&lanes, span, &mut found);
                                } else {
                                    self.add_uniform::<S, QUEUES, true>(&lanes, span, &mut found);
                                }
                            },
                        );
                        for part in (0..4).filter(|_| UNIFORM) {
                            sums[part] += cluster.select(found[part], i32x8::splat(simd, 0));
                        }
                    },
                );
            }
            if !UNIFORM {
                self.add_touching(&lanes, &mut touching, &mut sums);
            }
            // Each disc has counted itself as a row on the same spot. True is minus one, so this takes that off.
            if own.is_discs && own.reach > 0.0 {
                sums[3] += lanes.layers.simd_ne(0).to_vector();
            }

            // 3. Turn the sums into new positions, and into backward pushes in each row's own radii.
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

    /// The direction of each of the first eight `keys`, from its step.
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

    /// The uniform kernel. With equal radii and weights the push is `(dx, dy) × (radius / d - ½) × stiffness`, which is
    /// negative for discs that do not touch and so needs no test. `PILES` also counts the rows on the same spot.
    #[inline(always)]
    fn add_uniform<S: Simd, const QUEUES: bool, const PILES: bool>(
        self,
        lanes: &Lanes<S>,
        span: Range<usize>,
        sums: &mut Sums<S>,
    ) {
        let table = &self.groups[0].packed.table;
        let tiny = self.unit * self.unit;
        for (&x, &y) in table.xs[span.clone()].iter().zip(&table.ys[span]) {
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

    /// The first half of the general kernel: adds the candidates of `span` that touch any lane of `cluster` to `touching`.
    /// Each is written and then kept or not, since a branch could not be predicted.
    #[inline(always)]
    fn gather_touching<S: Simd>(
        self,
        lanes: &Lanes<S>,
        cluster: mask32x8<S>,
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
                (&other.packed.table.xs[part.clone()], &other.packed.table.ys[part.clone()]);
            let (radii, weights) = (&other.radii[part.clone()], &columns.weights[part.clone()]);
            let layers = &columns.layers[part];
            let mut len = touching.len;
            for index in 0..xs.len() {
                let (dx, dy) = (lanes.position[0] - xs[index], lanes.position[1] - ys[index]);
                let counts = cluster & (lanes.layers & layers[index]).simd_ne(0);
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

    /// The second half of the general kernel: empties `touching` into the sums. A square root and a division have a long
    /// latency, so they get a short loop of their own, of which the processor can overlap many turns.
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
            // The backward push is reckoned as if both weighed the same, so that heavy rows queue too and do not crush
            // the light ones.
            let resistance = per_weight * ((lanes.weight + weight) * 0.5);
            sums[2] -= (lanes.ahead(dx, dy) * resistance).to_int::<i32x8<S>>();
        }
    }

    /// Writes where the eight rows go.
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

    /// The radius of each lane. A point takes the crowd's largest, since a limit of zero would keep it from being pushed.
    #[inline(always)]
    fn size<S: Simd>(self, simd: S, lanes: &Lanes<S>) -> f32x8<S> {
        lanes.radius.simd_gt(0.0).select(lanes.radius, f32x8::splat(simd, self.unit * UNITS))
    }
}

/// A nudge within the unit circle, for a row that is on the same spot as another and so has no direction to be pushed in.
/// The angle is the row's number times an irrational share of a turn, so that no two agree and they spread evenly.
#[cold]
fn kick(row: u32) -> Vec2 {
    let fraction = |step: u32| (row.wrapping_mul(step) >> 8) as f32 / (1 << 24) as f32;
    trig::unit(fraction(0xc13f_a9a9) * std::f32::consts::TAU)
        * (0.1 + 0.9 * fraction(0x91e1_0da5)).sqrt()
}
