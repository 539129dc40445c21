//! How hard each row of a crowd is pushed by the others.
//!
//! Pushes are added up as integers, in units of a fixed share of the largest radius. So the sum depends on neither
//! the order of the neighbours, nor the cells, the vector width or the number of threads.

use super::close_pairs::ClosePairs;
use super::packed::LANES;
use super::size_groups::{Group, SizeGroups};
use super::{Grid, Outline};
use crate::collections::Bits;
use crate::kernel::{prefetch, trig, vectorised};
use crate::parallel;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// Units to the largest radius. That leaves room for thousands of full pushes in one direction.
const UNITS: f32 = (1 << 18) as f32;
/// Weights are held within this of 1, so that no product of them overflows.
const MOST_WEIGHT: f32 = 1e10;

/// What the rows are like. The slices are by row.
#[derive(Clone, Copy)]
pub(crate) struct Pushing<'a> {
    /// The share of an overlap that is undone.
    pub stiffness: f32,
    pub masses: Option<&'a [f32]>,
    /// Which way each is going, at any length, if it should feel what is ahead.
    pub steps: Option<&'a [Vec2]>,
}

/// Beside one [`Group`], in its order.
#[derive(Debug, Default)]
struct Columns {
    /// One over the mass.
    weights: Vec<f32>,
    layers: Vec<i32>,
    /// What shapes other than discs have added, if there are any. See [`Sums`].
    sums: Vec<[i32; 4]>,
}

#[derive(Debug, Default)]
pub(crate) struct Separation {
    groups: SizeGroups,
    columns: Vec<Columns>,
    close: ClosePairs,
    /// For each group.
    results: Vec<Results>,
    used: usize,
}

/// For the rows of one group, in its order.
#[derive(Debug, Default)]
struct Results {
    moved: Vec<Vec2>,
    backwards: Vec<f32>,
}

/// What all the rows of a call share.
#[derive(Clone, Copy)]
struct Crowd<'a> {
    groups: &'a [Group],
    columns: &'a [Columns],
    steps: Option<&'a [Vec2]>,
    /// The length of a unit, and the units of push for each length of overlap.
    unit: f32,
    gain: f32,
}

/// For eight rows: the push along x and y, the part of it that is backwards, and how many rows stand on the same spot.
type Sums<S> = [i32x8<S>; 4];

impl Separation {
    /// Sets the position of each row that the last [`find`](Self::find) may have pushed.
    pub fn move_rows(&self, positions: &mut [Vec2]) {
        for (group, results) in self.groups.groups().iter().zip(&self.results[..self.used]) {
            group.packed.scatter(&results.moved, positions);
        }
    }

    /// Sets how far each of those was pushed backwards, in its own radii, if it had a step.
    pub fn tell_backwards(&self, backwards: &mut [f32]) {
        for (group, results) in self.groups.groups().iter().zip(&self.results[..self.used]) {
            group.packed.scatter(&results.backwards, backwards);
        }
    }

    /// It leaves out rows at NaN or infinity, and all if the largest is not within 10¹² of a unit in size.
    pub fn find(&mut self, grid: &Grid, rows: &Bits, pushing: Pushing) {
        self.used = 0;
        self.groups.classify(rows, grid.entries.solids(Outline::Footprint));
        let reach = self.groups.groups().iter().fold(0.0, |reach, group| group.reach.max(reach));
        if !(1e-12..1e12).contains(&reach) {
            return;
        }
        self.groups.pack(grid.positions(), |own| 2.0 * if own > 0.0 { own } else { reach }, true);
        let groups = self.groups.groups();
        let is_alike = matches!(groups, [only] if only.is_discs && only.least == only.reach)
            && pushing.masses.is_none()
            && grid.entries.has_one_layer();
        self.columns.resize_with(self.columns.len().max(groups.len()), Columns::default);
        for (group, columns) in groups.iter().zip(&mut self.columns) {
            columns.sums.clear();
            if !is_alike {
                columns.fill(group, grid, pushing.masses);
            }
        }
        let unit = reach / UNITS;
        let crowd = Crowd {
            groups,
            columns: &[],
            steps: pushing.steps,
            unit,
            gain: pushing.stiffness / unit,
        };
        if groups.iter().any(|group| !group.is_discs) {
            crowd.add_odd_shapes(grid, &mut self.columns, &mut self.close);
        }
        let crowd = Crowd { columns: &self.columns, ..crowd };
        self.used = groups.len();
        self.results.resize_with(self.results.len().max(self.used), Results::default);
        for (index, (group, Results { moved, backwards })) in
            groups.iter().zip(&mut self.results).enumerate()
        {
            let piece = group.packed.piece_length();
            moved.resize(group.packed.len().next_multiple_of(LANES), Vec2::ZERO);
            backwards.resize(moved.len(), 0.0);
            let mut pieces: SmallVec<[_; 64]> =
                moved.chunks_mut(piece).zip(backwards.chunks_mut(piece)).enumerate().collect();
            parallel::for_each(&mut pieces, &|(number, (moved, backwards))| {
                let (start, results) = (*number * piece, (&mut **moved, &mut **backwards));
                match (is_alike, pushing.steps.is_some()) {
                    (true, false) => {
                        vectorised!(simd => crowd.push::<_, true, false>(simd, index, start, results))
                    }
                    (true, true) => {
                        vectorised!(simd => crowd.push::<_, true, true>(simd, index, start, results))
                    }
                    (false, _) => {
                        vectorised!(simd => crowd.push::<_, false, true>(simd, index, start, results))
                    }
                }
            });
        }
    }
}

impl Columns {
    fn fill(&mut self, group: &Group, grid: &Grid, masses: Option<&[f32]>) {
        let weight = |mass: f32| match mass {
            f32::INFINITY => 0.0,
            _ if mass > 1.0 / MOST_WEIGHT => 1.0 / mass.min(MOST_WEIGHT),
            _ => MOST_WEIGHT,
        };
        match masses {
            Some(masses) => group.packed.gather(&mut self.weights, |row| weight(masses[row])),
            None => {
                self.weights.clear();
                self.weights.extend(group.radii.iter().map(|radius| weight(radius * radius)));
            }
        }
        group.packed.gather(&mut self.layers, |row| grid.layers(row).to_bits() as i32);
    }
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

impl Crowd<'_> {
    /// Each pair with a shape that is no disc, one at a time.
    fn add_odd_shapes(self, grid: &Grid, columns: &mut [Columns], close: &mut ClosePairs) {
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

    /// Fills `results` for the rows of one group from `start` on. If they are `ALIKE`, it is the only group, and all have
    /// one size, mass and layer.
    #[inline(always)]
    fn push<S: Simd, const ALIKE: bool, const QUEUES: bool>(
        self,
        simd: S,
        group: usize,
        start: usize,
        (moved, backwards): (&mut [Vec2], &mut [f32]),
    ) {
        let (own, columns) = (&self.groups[group], &self.columns[group]);
        let spreads: SmallVec<[_; 12]> = self
            .groups
            .iter()
            .map(|other| own.packed.spread_for(&other.packed, own.reach + other.reach))
            .collect();
        let mut tested = 0;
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
                layers: if ALIKE {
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
                if own.is_discs && other.is_discs && own.reach + other.reach > 0.0 {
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
                                    // Rows on one spot share a cell, so in one group only the span with these rows can have any.
                                    if ALIKE && (span.end <= first || span.start >= first + LANES) {
                                        self.add_discs::<S, ALIKE, QUEUES, false>(
                                            &lanes, index, span, &mut found,
                                        );
                                    } else {
                                        self.add_discs::<S, ALIKE, QUEUES, true>(
                                            &lanes, index, span, &mut found,
                                        );
                                    }
                                },
                            );
                            for part in 0..4 {
                                sums[part] += bunch.select(found[part], i32x8::splat(simd, 0));
                            }
                        },
                    );
                }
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
    fn add_discs<S: Simd, const ALIKE: bool, const QUEUES: bool, const PILES: bool>(
        self,
        lanes: &Lanes<S>,
        group: usize,
        span: Range<usize>,
        sums: &mut Sums<S>,
    ) {
        let (other, columns) = (&self.groups[group], &self.columns[group]);
        let tiny = self.unit * self.unit;
        let (xs, ys) =
            (&other.packed.sorted.xs[span.clone()], &other.packed.sorted.ys[span.clone()]);
        let (radii, weights, layers) = match ALIKE {
            true => Default::default(),
            false => {
                (&other.radii[span.clone()], &columns.weights[span.clone()], &columns.layers[span])
            }
        };
        for (index, (&x, &y)) in xs.iter().zip(ys).enumerate() {
            let (dx, dy) = (lanes.position[0] - x, lanes.position[1] - y);
            let squared = dx * dx + dy * dy;
            let mut is_piled = squared.simd_le(0.0);
            // The second is as if both weighed the same. By that even the heavy queue, and do not crush the light.
            let (force, resistance) = if ALIKE {
                let force = (lanes.radius * self.gain / squared.max(tiny).sqrt() - 0.5 * self.gain)
                    .max(0.0);
                (force, force)
            } else {
                let distance = squared.max(tiny).min(1e30).sqrt();
                let shares_layer = (lanes.layers & layers[index]).simd_ne(0);
                let overlap =
                    shares_layer.select(lanes.radius + radii[index] - distance, -distance).max(0.0);
                is_piled &= shares_layer;
                let total = lanes.weight + weights[index];
                let per_weight = overlap * self.gain / (distance * total).max(1e-20);
                (per_weight * lanes.weight, per_weight * (total * 0.5))
            };
            let (x, y) = (dx * force, dy * force);
            sums[0] += x.to_int::<i32x8<S>>();
            sums[1] += y.to_int::<i32x8<S>>();
            if QUEUES {
                sums[2] -= ((dx * lanes.heading[0] + dy * lanes.heading[1]).min(0.0) * resistance)
                    .to_int::<i32x8<S>>();
            }
            if PILES {
                // True is minus one.
                sums[3] -= is_piled.to_vector();
            }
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
