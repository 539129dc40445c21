//! Finds the rows that touch each row of a crowd, and hands them to the rules in `encounter.rs`.
//!
//! Eight neighbouring rows test some 40 candidates together, and each touches only about five. So the test leaves a bit for each
//! lane and candidate, and the rules then run on one contact of *each* lane at a time.
//!
//! ```text
//! candidates   a b c d e f          rounds   1  2  3
//! lane 0       1 . 1 . . .          lane 0   a  c  -
//! lane 1       . 1 1 . 1 .    ->    lane 1   b  c  e
//! ```
//!
//! A row's contacts come in the order of the packing, which follows from the present positions alone. So float sums have the same
//! bits at any cell size, vector width and number of threads.

use super::encounter::{ASLEEP, Record, Report, Rows, Totals, Touch};
use super::lanes::{Points, only};
use super::tuning::{COVERS_GOAL, SATURATED};
use crate::collections::Word;
use crate::geom::RoundedBox;
use crate::grid::entries::Hitboxes;
use crate::grid::packed::{Group, LANES};
use crate::kernel::prefetch;
use crate::work::Counter;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// The candidates that are tested before their contacts are resolved. Each has a bit in one of two words.
const BATCH: usize = 64;
const HALF: usize = BATCH / 2;
/// How many of its neighbours in the packing a row in a heap tries first, on each side.
const TRIAL: usize = 256;

/// What all the rows of a call share.
#[derive(Clone, Copy)]
pub(super) struct Crowd<'a> {
    pub groups: &'a [Group],
    /// Where each group starts in the next three. Those are in packed order, after an entry 0 that stands for no row.
    pub starts: &'a [usize],
    pub records: &'a [Record],
    pub slots: &'a [u32],
    /// Empty if all rows share a layer.
    pub layers: &'a [i32],
    /// By slot.
    pub shapes: &'a Hitboxes,
    /// The first record that is not of a disc, or else their number.
    pub discs: usize,
    pub stiffness: f32,
    /// The greatest radius, which stands in for that of a point.
    pub reach: f32,
}

/// Some rows of one group, from `start` on, and where their results go.
pub(super) struct Part<'a> {
    pub group: usize,
    pub start: usize,
    pub pushes: &'a mut [Vec2],
    pub reports: &'a mut [Report],
    /// The slots of the sleepers that these rows wake.
    pub woken: &'a mut Vec<u32>,
}

/// The search of eight rows.
struct Search<'a, S: Simd> {
    simd: S,
    crowd: Crowd<'a>,
    own: Rows<S>,
    layers: i32x8<S>,
    /// The lanes that still need contacts.
    open: mask32x8<S>,
    totals: Totals<S>,
    /// How many candidates have been tested since the last were resolved, and which of them touch each lane.
    count: usize,
    touching: [i32x8<S>; 2],
    /// Their records, and then room for whole vectors to be written.
    candidates: &'a mut [u32; BATCH + HALF],
    woken: &'a mut Vec<u32>,
    tested: usize,
}

impl Crowd<'_> {
    /// Fills in the results of a part, eight rows at a time. Those of sleepers mean nothing.
    #[inline(always)]
    pub fn push<S: Simd>(self, simd: S, part: &mut Part) {
        let own = &self.groups[part.group];
        let spreads: SmallVec<[_; 12]> = self
            .groups
            .iter()
            .map(|other| own.packed.spread_for(&other.packed, own.reach + other.reach))
            .collect();
        let (mut candidates, mut tested) = ([0; BATCH + HALF], 0);
        let lane_numbers = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
        for place in (0..part.pushes.len()).step_by(LANES) {
            let first = part.start + place;
            let record = self.starts[part.group] + first;
            let rows =
                Rows::load(simd, self.records, std::array::from_fn(|lane| (record + lane) as u32));
            let layers = match self.layers.get(record..record + LANES) {
                Some(layers) => i32x8::from_slice(simd, layers),
                None => i32x8::splat(simd, 1),
            };
            let open = lane_numbers.simd_lt((own.packed.len() - first) as i32)
                & layers.simd_ne(0)
                & !rows.has(ASLEEP);
            let mut search = Search {
                simd,
                crowd: self,
                own: rows,
                layers,
                open,
                totals: Totals::new(simd),
                count: 0,
                touching: [i32x8::splat(simd, 0); 2],
                candidates: &mut candidates,
                woken: part.woken,
                tested: 0,
            };
            if open.any_true() {
                search.run(part.group, first, &spreads);
            }
            tested += search.tested;
            let size = rows.radius.simd_gt(0.0).select(rows.radius, f32x8::splat(simd, self.reach));
            let [pushes, reports] = search.totals.finish(&rows, self.stiffness, size + size);
            pushes.store(part.pushes, place);
            reports.store(part.reports, place);
        }
        Counter::EntriesTested.add(tested * LANES);
    }

    /// The shape of a record, where it stands or else at `center`.
    fn solid(self, record: i32, center: Option<Vec2>) -> RoundedBox {
        let [x, y, ..] = self.records[record as usize];
        self.shapes.get(self.slots[record as usize] as usize).at(center.unwrap_or(Vec2::new(x, y)))
    }

    /// Those of `lanes` in which the first row of the pair, at its goal, would be well inside the second. Boxes in a formation stand
    /// closer than their outer circles allow.
    #[cold]
    #[inline(never)]
    fn covers_exactly(
        self,
        pairs: [[i32; LANES]; 2],
        lanes: u64,
        [xs, ys, limits]: [[f32; LANES]; 3],
    ) -> u64 {
        let covers = |&lane: &usize| {
            let at_goal = self.solid(pairs[0][lane], Some(Vec2::new(xs[lane], ys[lane])));
            let depth = -at_goal.separation(&self.solid(pairs[1][lane], None)).0;
            depth > f64::from(limits[lane] * (1.0 - COVERS_GOAL.sqrt()))
        };
        Word { base: 0, mask: lanes }.filter(covers).fold(0, |mask, lane| mask | 1 << lane)
    }

    /// Replaces the touch of each lane in `lanes` with that of the exact shapes.
    #[cold]
    #[inline(never)]
    fn touch_exactly(
        self,
        pairs: [[i32; LANES]; 2],
        lanes: u64,
        [xs, ys, depths]: &mut [[f32; LANES]; 3],
    ) {
        let solid = |record: i32| self.solid(record, None);
        for lane in (0..LANES).filter(|lane| lanes >> lane & 1 != 0) {
            // Where several ways out are equally short, the order of the two decides. So both lanes of a pair ask in the same order.
            let [own, other] = [pairs[0][lane], pairs[1][lane]];
            let (distance, normal) = solid(own.min(other)).separation(&solid(own.max(other)));
            (xs[lane], ys[lane]) = (if own > other { normal } else { -normal }).as_vec2().into();
            depths[lane] = (-distance as f32).max(0.0);
        }
    }
}

impl<S: Simd> Search<'_, S> {
    /// Adds up the contacts of the eight rows from `first` in `group`.
    #[inline(always)]
    fn run(&mut self, group: usize, first: usize, spreads: &[Vec2]) {
        let groups = self.crowd.groups;
        let own = &groups[group];
        // Rows in a heap are saturated by their neighbours in the packing. Trying those first spares them the other cells, which may hold
        // any number of rows that they do not touch.
        let near = first.saturating_sub(HALF)..own.packed.len().min(first + HALF);
        let is_in_cell = |index: usize| {
            let table = &own.packed.table;
            (table.xs[index] - table.xs[first]).abs().max((table.ys[index] - table.ys[first]).abs())
                < 2.0 * own.reach
        };
        let is_heap = first >= HALF && is_in_cell(near.start)
            || near.end == first + HALF && is_in_cell(near.end - 1);
        let mut spans = SmallVec::<[_; 32]>::new();
        for is_trial in [true, false].into_iter().skip(usize::from(!is_heap)) {
            spans.clear();
            if is_trial {
                spans.push((group, first..own.packed.len().min(first + TRIAL), 0xff));
                spans.push((group, first.saturating_sub(TRIAL)..first, 0xff));
            }
            for (index, (other, &spread)) in groups.iter().zip(spreads).enumerate() {
                let reach = own.reach + other.reach;
                if is_trial || reach == 0.0 {
                    continue;
                }
                own.packed.for_each_cluster(
                    self.simd,
                    first,
                    spread,
                    #[inline(always)]
                    |cluster, bounds| {
                        let lanes = cluster.to_bitmask();
                        other.packed.for_each_span(
                            bounds,
                            reach,
                            #[inline(always)]
                            |span| {
                                if !span.is_empty() {
                                    spans.push((index, span, lanes));
                                }
                            },
                        );
                    },
                );
            }
            let open = self.open;
            self.go_through(&mut spans);
            if !self.open.any_true() {
                return;
            }
            if is_trial {
                (self.open, self.totals) = (open, Totals::new(self.simd));
            }
        }
    }

    /// Tests and resolves each span of a group, for the lanes whose bits are given with it.
    #[inline(always)]
    fn go_through(&mut self, mut spans: &mut [(usize, Range<usize>, u64)]) {
        while !spans.is_empty() && self.open.any_true() {
            while self.count < BATCH
                && let Some((group, span, lanes)) = spans.first_mut()
            {
                let end = span.end.min(span.start + HALF - self.count % HALF);
                self.test(*group, span.start..end, mask32x8::from_bitmask(self.simd, *lanes));
                span.start = end;
                if span.start == span.end {
                    spans = &mut spans[1..];
                }
            }
            self.resolve();
        }
    }

    /// Sets the bit of each candidate of `span`, which fit the present word, in each of `lanes` whose outer circle it touches.
    #[inline(always)]
    fn test(&mut self, group: usize, span: Range<usize>, lanes: mask32x8<S>) {
        let (simd, other) = (self.simd, &self.crowd.groups[group]);
        let first = self.crowd.starts[group] + span.start;
        let (table, own) = (&other.packed.table, &self.own);
        // The next eight rows will touch some of the records that follow these.
        for ahead in (0..LANES).step_by(2) {
            prefetch(self.crowd.records, first + span.len() + ahead);
        }
        let discs = table.xs[span.clone()]
            .iter()
            .zip(&table.ys[span.clone()])
            .zip(&other.radii[span.clone()]);
        // True is minus one, so each turn shifts a bit in from below.
        let mut bits = i32x8::splat(simd, 0);
        for ((&x, &y), &radius) in discs.rev() {
            let (dx, dy, limit) = (own.center.x - x, own.center.y - y, own.radius + radius);
            bits = bits + bits - (dx * dx + dy * dy).simd_lt(limit * limit).to_vector();
        }
        if let Some(layers) = self.crowd.layers.get(first..first + span.len()) {
            let mut shared = i32x8::splat(simd, 0);
            for &layers in layers.iter().rev() {
                shared = shared + shared - (self.layers & layers).simd_ne(0).to_vector();
            }
            bits &= shared;
        }
        let own_place = own.index - first as i32;
        let is_in_word = (own_place & !(HALF as i32 - 1)).simd_eq(0);
        let own_bit = -is_in_word.to_vector() << (own_place & (HALF as i32 - 1));
        bits &= !own_bit & (lanes & self.open).to_vector();
        self.touching[self.count / HALF % 2] |= bits << (self.count % HALF) as u32;
        for (place, candidate) in
            self.candidates[self.count % BATCH..][..HALF].iter_mut().enumerate()
        {
            *candidate = (first + place) as u32;
        }
        self.count += span.len();
        self.tested += span.len();
    }

    /// Applies the rules to every contact that has been found, and empties the batch.
    #[inline(always)]
    fn resolve(&mut self) {
        let (simd, crowd) = (self.simd, self.crowd);
        let [low, high] = std::mem::replace(&mut self.touching, [i32x8::splat(simd, 0); 2]);
        self.count = 0;
        let (mut left, mut rounds) = ([0_u64; LANES], 0);
        for lane in 0..LANES {
            left[lane] = u64::from(high[lane] as u32) << HALF | u64::from(low[lane] as u32);
            rounds = rounds.max(left[lane].count_ones());
        }
        // A lane with no bit left counts 64 zeros, and so gets the record that stands for no row.
        self.candidates[BATCH] = 0;
        for _ in 0..rounds {
            let mut indices = [0; LANES];
            for lane in 0..LANES {
                indices[lane] = self.candidates[left[lane].trailing_zeros() as usize];
                left[lane] &= left[lane].wrapping_sub(1);
            }
            let other = Rows::load(simd, crowd.records, indices);
            let wakes = self.totals.add(&self.own, &other, self.touch(&other));
            if wakes.any_true() {
                let lanes = (0..LANES).filter(|&lane| wakes.test(lane));
                self.woken.extend(lanes.map(|lane| crowd.slots[indices[lane] as usize]));
            }
            self.open &= self.totals.load.simd_lt(SATURATED);
            if !self.open.any_true() {
                break;
            }
        }
    }

    #[inline(always)]
    fn touch(&self, other: &Rows<S>) -> Touch<S> {
        let (simd, own, is_real) = (self.simd, &self.own, other.index.simd_ne(0));
        let apart = (own.center - other.center).only(is_real);
        let distance = apart.length();
        let limit = own.radius + other.radius;
        let depth = only(is_real, (limit - distance).max(0.0));
        let mut goals_taken = [
            own.finds_goal_taken(other, apart, limit),
            other.finds_goal_taken(own, other.center - own.center, limit),
        ];
        let touch = Touch { apart, distance, normal: apart.unit(distance), depth, goals_taken };
        let are_not_discs = is_real & own.index.max(other.index).simd_ge(self.crowd.discs as i32);
        if !are_not_discs.any_true() {
            return touch;
        }
        let mut exact = [*touch.normal.x, *touch.normal.y, *depth];
        self.crowd.touch_exactly(
            [*own.index, *other.index],
            are_not_discs.to_bitmask(),
            &mut exact,
        );
        let normal =
            Points { x: f32x8::from_slice(simd, &exact[0]), y: f32x8::from_slice(simd, &exact[1]) };
        for (taken, [walker, stander]) in goals_taken.iter_mut().zip([[own, other], [other, own]]) {
            let doubtful = (*taken & are_not_discs).to_bitmask();
            if doubtful != 0 {
                let goal = walker.goal();
                let lanes = self.crowd.covers_exactly(
                    [*walker.index, *stander.index],
                    doubtful,
                    [*goal.x, *goal.y, *limit],
                );
                *taken &= !are_not_discs | mask32x8::from_bitmask(simd, lanes);
            }
        }
        Touch { normal, depth: f32x8::from_slice(simd, &exact[2]), goals_taken, ..touch }
    }
}
