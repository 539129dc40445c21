//! A target for each of many rows.
//!
//! A search by score is in `scored.rs`. For the nearest, rows that have no target anywhere near are dropped first, as are targets with no
//! row near. In a battle that leaves only the front. The rest are packed, and searched by `nearest.rs`.

use super::nearest::{self, Limits};
use super::quest::Quest;
use super::scan::Scan;
use super::scored::ScoredSearch;
use super::sight::Sight;
use crate::collections::{Bits, WORD, Word};
use crate::geom::Bounds;
use crate::grid::{binning::usual_bounds, plan, query::Subset};
use crate::grid::{entries::Outline, packed::Packed};
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use glam::Vec2;

#[derive(Debug, Default)]
pub(crate) struct TargetSearch {
    rows: Bits,
    keys: Bits,
    found: Vec<u32>,
    own: Packed,
    targets: Packed,
    radii: Vec<f32>,
    scored: ScoredSearch,
}

/// The side of a square that each of `keys` has to itself.
fn spacing(positions: &[Vec2], keys: &Bits) -> f32 {
    let (size, count) = (usual_bounds(positions, keys).size(), keys.len() as f32);
    let spacing = (size.element_product() / count).sqrt().max(size.max_element() / count);
    if spacing > 1e-6 { spacing.min(1e30) } else { 1.0 }
}

/// A subset without one key.
struct Except<'a>(&'a dyn Subset, usize);

impl Subset for Except<'_> {
    fn contains(&self, key: usize) -> bool {
        key != self.1 && self.0.contains(key)
    }

    fn listed(&self) -> usize {
        self.0.listed()
    }

    fn list(&self, keys: &mut Bits) {
        self.0.list(keys);
    }

    fn is_listed_exactly(&self) -> bool {
        false
    }
}

impl TargetSearch {
    /// Calls `store` with each row that has a target, and that target's key.
    pub fn find(&mut self, quest: Quest, store: &mut dyn FnMut(usize, usize)) {
        let Quest { rows, positions, grid, subset, .. } = quest;
        if rows.len() == 0 || quest.longest < 0.0 {
            return;
        }
        if quest.scores.is_none()
            && quest.obstacle.is_none()
            && !plan::finds_nearest_together(rows.len(), subset.listed())
        {
            for row in rows.iter() {
                let others = if quest.is_own { &Except(subset, row) } else { subset };
                let nearest = grid.nearest_among(positions[row], (quest.range_of)(row), others);
                nearest.into_iter().for_each(|(_, key)| store(row, key));
            }
            return;
        }
        // A reach is along an axis, and a corner is up to √2 times as far.
        let widest = 1.5 * grid.reach();
        let reach = (quest.longest + widest) * 1.001;
        self.find_candidates(quest, reach);
        if let Some(scores) = quest.scores {
            return self.scored.find(quest, scores, &self.keys, widest, store);
        }
        self.drop_the_far(quest, reach);
        if self.rows.len() == 0 || self.keys.len() == 0 {
            return;
        }
        // The rows' cells hold about nine each, which is a vector's worth.
        let (targets, own, step) =
            (&mut self.targets, &mut self.own, spacing(grid.positions(), &self.keys));
        own.fill(3.0 * spacing(positions, &self.rows), positions, &self.rows, 0, true);
        targets.fill(plan::NEAREST_CELL * step, grid.positions(), &self.keys, 0, true);
        targets.gather(&mut self.radii, |key| grid.outer_radius(key, Outline::Hitbox));
        let widest = self.radii.iter().copied().fold(0.0, f32::max);
        let mut scan = Scan { quest, targets, radii: &self.radii, widest, sight: Sight::of(quest) };
        vectorised!(|simd| nearest::search(
            simd,
            own,
            &mut scan,
            Limits { step, range: quest.longest, widest },
            store
        ));
    }

    /// Fills in the keys, with at least all that are within `reach` of a row.
    fn find_candidates(&mut self, Quest { rows, positions, grid, subset, .. }: Quest, reach: f32) {
        let around = |row: usize| Bounds::new(positions[row], positions[row]).loosened(reach);
        let each = rows.iter().next().map_or(0, |row| grid.cost_of(around(row)));
        if plan::looks_up_targets(rows.len(), each, subset.listed()) {
            self.keys.clear();
            for row in rows.iter() {
                self.found.clear();
                grid.positioned_in(around(row), 1, &mut self.found);
                subset.retain(0, &mut self.found);
                self.found.iter().for_each(|&key| self.keys.insert(key as usize));
            }
            return;
        }
        // Cells would have saved this pass, so targets that stop moving get them in the end.
        grid.note_scans(1);
        subset.collect(&mut self.keys);
    }

    /// Fills in the rows, and drops from both sides some that have none of the other within `reach`.
    fn drop_the_far(&mut self, Quest { rows, positions, grid, .. }: Quest, reach: f32) {
        self.rows.refill(rows.words());
        if (1e-12..1e12).contains(&reach) {
            let [mut first, mut second] =
                [(&mut self.rows, positions), (&mut self.keys, grid.positions())];
            if first.0.len() > second.0.len() {
                std::mem::swap(&mut first, &mut second);
            }
            if Presence::of(first.0, first.1, reach).keep_near(second.0, second.1) {
                Presence::of(second.0, second.1, reach).keep_near(first.0, first.1);
            }
        }
    }
}

/// The cells of a coarse table that have some rows in or beside them. It wraps round, which at worst keeps rows that could have gone.
struct Presence {
    lines: [u64; Self::SIDE],
    coarse: Coarse,
}

/// The cells of a [`Presence`].
#[derive(Clone, Copy)]
struct Coarse {
    per_unit: f32,
}

impl Coarse {
    #[inline(always)]
    fn cell(self, position: Vec2) -> u32 {
        // Adding this much leaves the rounded value in the low bits.
        let side = Presence::SIDE as u32;
        let along = |value: f32| {
            ((value * self.per_unit).clamp(-65_536.0, 65_536.0) + 12_582_912.0).to_bits() % side
        };
        along(position.y) * side + along(position.x)
    }
}

impl Presence {
    const SIDE: usize = u64::BITS as usize;

    fn of(keys: &Bits, positions: &[Vec2], reach: f32) -> Self {
        // The cells are a little wider than the reach, for rounding.
        let (mut marks, mut cells, coarse) =
            ([0_u8; Self::SIDE * Self::SIDE], [0; WORD], Coarse { per_unit: 0.98 / reach });
        Counter::RowsVisited.add(keys.len());
        let lines: [u64; Self::SIDE] = vectorised!(|simd| {
            for word in keys.words() {
                filter::map_word(word, positions, &mut cells, move |at| coarse.cell(at));
                word.for_each(|key| marks[cells[key % WORD] as usize % marks.len()] = 1);
            }
            std::array::from_fn(|line| {
                filter::gather_bits(simd, |column| marks[line * Self::SIDE + column] != 0)
            })
        });
        let widened = |line: usize| {
            let line = lines[line % Self::SIDE];
            line | line.rotate_left(1) | line.rotate_right(1)
        };
        Self {
            lines: std::array::from_fn(|line| {
                widened(line + Self::SIDE - 1) | widened(line) | widened(line + 1)
            }),
            coarse,
        }
    }

    #[inline(always)]
    fn has(&self, cell: u32) -> bool {
        self.lines[cell as usize / Self::SIDE % Self::SIDE] >> (cell as usize % Self::SIDE) & 1 != 0
    }

    /// Removes the keys that are in no marked cell, unless a sample shows that few would go. It says whether it did.
    fn keep_near(&self, keys: &mut Bits, positions: &[Vec2]) -> bool {
        let (coarse, mut cells) = (self.coarse, [0; WORD]);
        let sample =
            keys.words().step_by(1 + keys.len() / WORD / 32).filter_map(|mut word| word.next());
        let (near, all) = sample.fold((0, 0), |(near, all), key| {
            (near + usize::from(self.has(coarse.cell(positions[key]))), all + 1)
        });
        let is_worth_it = plan::drops_far_targets(near, all);
        if is_worth_it {
            Counter::RowsVisited.add(keys.len());
            vectorised!(|_| keys.retain_words(
                #[inline(always)]
                |word: Word| {
                    filter::map_word(word, positions, &mut cells, move |at| coarse.cell(at));
                    word.fold(0, |mask, key| {
                        mask | u64::from(self.has(cells[key % WORD])) << (key % WORD)
                    })
                }
            ));
        }
        is_worth_it
    }
}
