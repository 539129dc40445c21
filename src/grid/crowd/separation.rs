//! The slots of one call of `separate`: filling them, sharing their pushes out among the threads, and reading the results.

use super::contacts::{Crowd, Part};
use super::encounter::{NO_SIGNAL, Record, Report, Signal};
use super::pace::{self, Outcome, WalkerBlock};
use super::tuning::{IMMOVABLE, MOST_MASS};
use super::uniform::EqualDiscs;
use super::walker::Pair;
use crate::collections::{Bits, WORD, Word};
use crate::geom::Hitbox;
use crate::grid::entries::{Hitboxes, Outline, Solids};
use crate::grid::packed::{LANES, SizeGroups};
use crate::grid::{plan, store::Grid};
use crate::kernel::{Block, prefetch, vectorised};
use crate::parallel;
use fearless_simd::Simd;
use glam::Vec2;
use smallvec::SmallVec;

/// The settings of one call.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pushing {
    /// The share of an overlap that is undone.
    pub stiffness: f32,
    pub queues: bool,
    pub has_masses: bool,
    /// Whether some layer has every row on it.
    pub share_a_layer: bool,
}

/// The buffers of `separate`, and the results of its last call.
#[derive(Debug, Default)]
pub(crate) struct Separation {
    settings: Pushing,
    /// How many slots there are, and which of them hold a row.
    slots: usize,
    members: Bits,
    /// By slot. A shape is centred: its offset is in its centre.
    centers: Vec<Vec2>,
    shapes: Hitboxes,
    radii: Vec<[f32; WORD]>,
    masses: Vec<f32>,
    layers: Vec<i32>,
    signals: Vec<Signal>,
    pushes: Vec<Vec2>,
    reports: Vec<Report>,

    groups: SizeGroups,
    reach: f32,
    packed: PackedColumns,
    /// For each piece of the job, the sleepers that it woke.
    woken: Vec<Vec<u32>>,
}

/// The columns of [`Crowd`], and its results.
#[derive(Debug, Default)]
struct PackedColumns {
    starts: Vec<usize>,
    records: Vec<Record>,
    slots: Vec<u32>,
    layers: Vec<i32>,
    pushes: Vec<Vec2>,
    reports: Vec<Report>,
}

/// The values from `first` on, of which there are then at least `count`.
#[inline(always)]
fn room<T: Copy + Default>(values: &mut Vec<T>, first: usize, count: usize) -> &mut [T] {
    if values.len() < first + count {
        values.resize(first + count, T::default());
    }
    &mut values[first..][..count]
}

/// Filling the slots. A block takes the next 64, by `add_shapes`, then either of the next two methods if rows queue, and then `place`.
impl Separation {
    pub fn begin(&mut self, settings: Pushing) {
        (self.settings, self.slots) = (settings, 0);
        self.members.clear();
        self.shapes.clear();
    }

    /// The slot of the first lane of the next block.
    pub fn next_slot(&self) -> usize {
        self.slots
    }

    /// Takes the part of each step that the row cannot use off its position, and notes what the others need to know of it.
    #[inline(always)]
    pub fn hold_back<S: Simd>(
        &mut self,
        simd: S,
        starts: &[Vec2; WORD],
        walkers: &mut WalkerBlock,
    ) {
        walkers.hold_back(
            simd,
            starts,
            &self.radii[self.slots / WORD],
            room(&mut self.signals, self.slots, WORD),
        );
    }

    /// Notes what the others need to know of sleepers, from their steps, minds and goals. Sleepers have no results.
    #[inline(always)]
    pub fn describe_sleepers<S: Simd>(&mut self, simd: S, columns: [&[Pair; WORD]; 3]) {
        pace::describe_sleepers(simd, columns, room(&mut self.signals, self.slots, WORD));
    }

    /// Gives the lanes whose shape may be off their position.
    #[inline(always)]
    pub fn add_shapes(&mut self, grid: &Grid, block: Block, masses: Option<&[f32]>) -> Word {
        let (first, solids) = (self.slots, grid.entries.solids(Outline::Footprint));
        if self.radii.len() <= first / WORD {
            self.radii.push([0.0; WORD]);
        }
        let radii = &mut self.radii[first / WORD];
        solids.outer_radii_of(block, radii);
        self.shapes.set_radii(first, radii);
        let odd = solids.non_discs(block);
        for lane in odd {
            let shape = Hitbox { offset: Vec2::ZERO, ..solids.get(block.row(lane)) };
            self.shapes.set(first + lane, shape, 2 * first);
            radii[lane] = shape.outer_radius();
        }
        if self.settings.has_masses {
            let own = room(&mut self.masses, first, WORD);
            block.for_each(|lane, row| {
                own[lane] = masses.map_or(radii[lane] * radii[lane], |masses| masses[row])
            });
        }
        if !self.settings.share_a_layer {
            let layers = room(&mut self.layers, first, WORD);
            block.for_each(|lane, row| layers[lane] = grid.layers(row).to_bits() as i32);
        }
        odd
    }

    #[inline(always)]
    pub fn place(&mut self, grid: &Grid, block: Block, offset: Word) {
        let centers = room(&mut self.centers, self.slots, WORD);
        match block.in_place(grid.positions()) {
            Some(positions) => centers.copy_from_slice(positions),
            None => block.for_each(|lane, row| centers[lane] = grid.positions()[row]),
        }
        for lane in offset {
            centers[lane] += grid.outline(block.row(lane), Outline::Footprint).offset;
        }
        self.members.insert_word(Word { base: self.slots, ..block.lanes() });
        self.slots += WORD;
    }
}

/// The contact step.
impl Separation {
    /// Works out the push on every row. It leaves out rows at NaN or infinity. It pushes none if the largest radius is outside
    /// 10⁻¹² to 10¹², where the kernels' squares would not fit an `f32`.
    pub fn solve(&mut self) {
        // 1. Pack the rows by size, in cells one diameter wide. Points take the cells of the largest rows.
        self.woken.iter_mut().for_each(Vec::clear);
        let solids = Solids { hitboxes: &self.shapes, overrides: None };
        self.groups.classify(&self.members, solids);
        let reach = self.groups.groups().iter().fold(0.0, |reach, group| group.reach.max(reach));
        self.reach = reach;
        let is_in_range = (1e-12..1e12).contains(&reach);
        if is_in_range {
            self.groups.pack(
                &self.centers,
                solids,
                |own| 2.0 * if own > 0.0 { own } else { reach },
                true,
            );
        }
        let groups = if is_in_range { self.groups.groups() } else { &[] };
        let reports = if self.settings.queues { self.slots } else { 0 };
        let (pushes, reports) =
            (room(&mut self.pushes, 0, self.slots), room(&mut self.reports, 0, reports));
        if groups.iter().map(|group| group.packed.len()).sum::<usize>() < self.members.len() {
            pushes.fill(Vec2::ZERO);
            reports.fill([0; 2]);
        }

        // 2. Run a kernel.
        let Pushing { stiffness, queues, has_masses, share_a_layer } = self.settings;
        match groups {
            [] => {}
            [group]
                if plan::pushes_uniformly(
                    group.is_discs && group.least == reach,
                    queues || has_masses,
                    share_a_layer,
                ) =>
            {
                let results =
                    room(&mut self.packed.pushes, 0, group.packed.len().next_multiple_of(LANES));
                let (discs, length) =
                    (EqualDiscs { group, stiffness }, group.packed.piece_length());
                let mut pieces: SmallVec<[_; 64]> =
                    results.chunks_mut(length).enumerate().collect();
                parallel::for_each(&mut pieces, &|(piece, results)| {
                    vectorised!(|simd| discs.push(simd, *piece * length, results))
                });
                drop(pieces);
                group.packed.scatter(results, pushes);
            }
            _ => {
                self.fill_records();
                self.find_contacts();
            }
        }
    }

    /// Copies all that the contact step reads into packed order. Each group starts on a whole vector.
    fn fill_records(&mut self) {
        let (groups, settings, packed) = (self.groups.groups(), self.settings, &mut self.packed);
        packed.starts.clear();
        packed.starts.push(LANES);
        for (index, group) in groups.iter().enumerate() {
            packed.starts.push(packed.starts[index] + group.packed.len().next_multiple_of(LANES));
        }
        let count = packed.starts[groups.len()];
        let (records, slots) =
            (room(&mut packed.records, 0, count), room(&mut packed.slots, 0, count));
        packed.layers.resize(if settings.share_a_layer { 0 } else { count }, 0);
        for (group, &start) in groups.iter().zip(&packed.starts) {
            let (keys, table) = (group.packed.keys(), &group.packed.table);
            slots[start..][..keys.len()].copy_from_slice(keys);
            for (layers, &slot) in packed.layers.iter_mut().skip(start).zip(keys) {
                *layers = self.layers[slot as usize];
            }
            let length = group.packed.piece_length();
            let mut pieces: SmallVec<[_; 64]> =
                records[start..][..keys.len()].chunks_mut(length).enumerate().collect();
            parallel::for_each(&mut pieces, &|(piece, records)| {
                for (index, record) in (*piece * length..).zip(records.iter_mut()) {
                    let (slot, radius) = (keys[index] as usize, group.radii[index]);
                    prefetch(&self.signals, table.keys[index + 2 * LANES] as usize);
                    let mass = match settings.has_masses {
                        true if self.masses[slot] == f32::INFINITY => IMMOVABLE,
                        true => finite_mass(self.masses[slot]),
                        false => finite_mass(radius * radius),
                    };
                    record[..4].copy_from_slice(&[table.xs[index], table.ys[index], radius, mass]);
                    record[4..].copy_from_slice(if settings.queues {
                        &self.signals[slot]
                    } else {
                        &NO_SIGNAL
                    });
                }
            });
        }
    }

    fn find_contacts(&mut self) {
        let groups = self.groups.groups();
        let PackedColumns { starts, records, slots, layers, pushes, reports } = &mut self.packed;
        let discs = starts[groups.iter().filter(|group| group.is_discs).count()];
        let (stiffness, reach) = (self.settings.stiffness, self.reach);
        let crowd = Crowd {
            groups,
            starts,
            records,
            slots,
            layers,
            shapes: &self.shapes,
            discs,
            stiffness,
            reach,
        };
        let count = starts[groups.len()] - LANES;
        let mut rest = (room(pushes, LANES, count), room(reports, LANES, count));
        let pieces =
            groups.iter().map(|group| group.packed.len().div_ceil(group.packed.piece_length()));
        self.woken.resize_with(self.woken.len().max(pieces.sum()), Vec::new);
        let (mut parts, mut lists) = (SmallVec::<[_; 64]>::new(), self.woken.iter_mut());
        for (group, own) in groups.iter().enumerate() {
            let (length, piece) = (starts[group + 1] - starts[group], own.packed.piece_length());
            for (start, woken) in (0..length).step_by(piece).zip(&mut lists) {
                let part = ..piece.min(length - start);
                let (Some(pushes), Some(reports)) =
                    (rest.0.split_off_mut(part), rest.1.split_off_mut(part))
                else {
                    unreachable!("the pieces fit the results")
                };
                parts.push(Part { group, start, pushes, reports, woken });
            }
        }
        let push = |part: &mut Part| vectorised!(|simd| crowd.push(simd, part));
        // A small crowd has a piece for each group, and those are not worth starting the threads for.
        if plan::pieces_for(count) > 1 {
            parallel::for_each(&mut parts, &push);
        } else {
            parts.iter_mut().for_each(push);
        }
        drop(parts);
        for (group, &start) in groups.iter().zip(&*starts) {
            group.packed.scatter(&pushes[start..], &mut self.pushes[..self.slots]);
            if self.settings.queues {
                group.packed.scatter(&reports[start..], &mut self.reports[..self.slots]);
            }
        }
    }
}

/// Zero, negative and NaN count as next to nothing.
#[inline(always)]
fn finite_mass(mass: f32) -> f32 {
    let mass = if mass > 1.0 / MOST_MASS { mass } else { 1.0 / MOST_MASS };
    if mass < MOST_MASS { mass } else { MOST_MASS }
}

/// Reading the results. `first` is the slot of the block's first lane.
impl Separation {
    /// Moves the rows of a block that queue.
    #[inline(always)]
    pub fn respond<S: Simd>(
        &self,
        simd: S,
        first: usize,
        block: Block,
        walkers: &mut WalkerBlock,
    ) -> Outcome {
        let outcome = walkers.respond(
            simd,
            &self.radii[first / WORD],
            &self.pushes[first..][..WORD],
            &self.reports[first..][..WORD],
        );
        for lane in block.lanes().and(outcome.drifting) {
            walkers.positions[lane] +=
                pace::drift(block.row(lane), walkers.minds[lane]) * self.drift_scale(first + lane);
        }
        outcome
    }

    /// Moves the rows of a block that only push.
    #[inline(always)]
    pub fn take_pushes<S: Simd>(
        &self,
        simd: S,
        first: usize,
        block: Block,
        positions: &mut [Vec2; WORD],
    ) {
        let drifting =
            pace::take_pushes(simd, block.lanes().mask, &self.pushes[first..][..WORD], positions);
        for lane in block.lanes().and(drifting) {
            positions[lane] +=
                pace::drift(block.row(lane), [0; 2]) * self.drift_scale(first + lane);
        }
    }

    fn drift_scale(&self, slot: usize) -> f32 {
        let radius = self.radii[slot / WORD][slot % WORD];
        (2.0 * self.settings.stiffness).min(1.0) * if radius > 0.0 { radius } else { self.reach }
    }

    /// The slot of a leader that is still, of the row in `slot`.
    pub fn leader_of(&self, slot: usize) -> Option<usize> {
        let record = self.reports[slot][1] as usize;
        (record != 0).then(|| self.packed.slots[record] as usize)
    }

    /// The slots of the sleepers that have to wake. One may come several times.
    pub fn woken(&self) -> impl Iterator<Item = usize> {
        self.woken.iter().flatten().map(|&slot| slot as usize)
    }
}
