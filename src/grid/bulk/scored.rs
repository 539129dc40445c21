//! The target with the best score, for each of many rows.
//!
//! The search is turned round, so that the targets need no sorting. Each row is listed in the coarse cells that its range covers, and each
//! cell has a *bar*: the worst score that any of its rows would still take. The targets come in row order, and one that does not clear
//! the bar of its cell costs just that look. Once each row has seen a few, that is nearly all of them.

use super::quest::{Quest, Scores};
use super::sight::Sight;
use crate::collections::{Bits, WORD};
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec2;

/// How many cells the longest range spans. More bring a cell's bar closer to what its rows need, but list each row more often.
const CELLS_IN_RANGE: f32 = 2.0;

#[derive(Debug, Default)]
pub(super) struct ScoredSearch {
    seekers: Vec<Seeker>,
    /// Where each cell's seekers start in `lists`.
    starts: Vec<u32>,
    lists: Vec<u32>,
    /// One more than the worst score that each cell's seekers would take, or zero if it has none.
    bars: Vec<u128>,
}

#[derive(Clone, Copy, Debug)]
struct Seeker {
    /// One more than the worst score that it would take, which is that of its target if it has one.
    bar: u128,
    position: Vec2,
    /// The square of a distance from there that holds the position of every target in range.
    rough: f32,
    range: f32,
    row: u32,
    target: Option<u32>,
}

/// A square table of cells that wraps round.
#[derive(Clone, Copy)]
pub(super) struct Coarse {
    pub per_unit: f32,
    /// A power of two.
    pub side: u32,
}

impl Coarse {
    /// The number of the cell along one axis, plus a constant. It never decreases as `value` grows.
    #[inline(always)]
    fn coordinate(self, value: f32) -> u32 {
        // Adding this leaves the rounded value in the low bits.
        ((value * self.per_unit).clamp(-65_536.0, 65_536.0) + 12_582_912.0).to_bits()
    }

    #[inline(always)]
    fn index(self, x: u32, y: u32) -> u32 {
        (y & (self.side - 1)) * self.side + (x & (self.side - 1))
    }

    #[inline(always)]
    pub fn cell(self, position: Vec2) -> u32 {
        self.index(self.coordinate(position.x), self.coordinate(position.y))
    }

    /// Calls `visit` with each cell within `reach` of `position`.
    #[inline]
    fn around(self, position: Vec2, reach: f32, mut visit: impl FnMut(usize)) {
        let [across, down] = position.to_array().map(|value| {
            let [first, last] = [(value - reach).max(f32::MIN), (value + reach).min(f32::MAX)]
                .map(|edge| self.coordinate(edge));
            first..(last + 1).min(first + self.side)
        });
        down.for_each(|y| across.clone().for_each(|x| visit(self.index(x, y) as usize)));
    }
}

impl ScoredSearch {
    /// Calls `store` with each row that has a target among `keys`, none of which reaches further than `widest` from its position.
    pub fn find(
        &mut self,
        quest: Quest,
        scores_of: Scores,
        keys: &Bits,
        widest: f32,
        store: &mut dyn FnMut(usize, usize),
    ) {
        let coarse = self.list_seekers(quest, widest);
        let Self { seekers, starts, lists, bars } = self;
        let (positions, mut sight) = (quest.grid.positions(), Sight::of(quest));
        let (mut cells, mut scores, mut tested) = ([0; WORD], [0; WORD], keys.len());
        vectorised!(|simd| for word in keys.words() {
            filter::map_word(word, positions, &mut cells, move |at| coarse.cell(at));
            let word = word.and(scores_of(word, &mut scores));
            let clears =
                |key: usize| u128::from(scores[key % WORD]) < bars[cells[key % WORD] as usize];
            for key in
                word.and(word.fold(0, |mask, key| mask | u64::from(clears(key)) << (key % WORD)))
            {
                let (cell, score, at, mut bar) =
                    (cells[key % WORD] as usize, u128::from(scores[key % WORD]), positions[key], 0);
                let list = &lists[starts[cell] as usize..starts[cell + 1] as usize];
                tested += list.len();
                for &index in list {
                    let seeker = &mut seekers[index as usize];
                    let way = at - seeker.position;
                    if (score < seeker.bar) & (way.length_squared() <= seeker.rough)
                        && at.is_finite()
                        && quest.distance(seeker.row as usize, key) <= seeker.range.into()
                        && !sight
                            .hidden(
                                simd,
                                seeker.position,
                                [f32x8::splat(simd, way.x), f32x8::splat(simd, way.y)],
                            )
                            .any_true()
                        && sight.is_clear(seeker.position, at)
                    {
                        (seeker.bar, seeker.target) = (score, Some(key as u32));
                    }
                    bar = seeker.bar.max(bar);
                }
                bars[cell] = bar;
            }
        });
        Counter::EntriesTested.add(tested);
        seekers.iter().for_each(|seeker| {
            seeker.target.into_iter().for_each(|key| store(seeker.row as usize, key as usize))
        });
    }

    /// Fills in all the arrays, by a counting sort.
    fn list_seekers(&mut self, quest: Quest, widest: f32) -> Coarse {
        let reach = |range: f32| (range + widest) * 1.001 + 1e-12;
        let side = (4 * quest.rows.len().isqrt() as u32).next_power_of_two().clamp(16, 1024);
        let (coarse, cells) = (
            Coarse { per_unit: CELLS_IN_RANGE / reach(quest.longest), side },
            (side * side) as usize,
        );
        let Self { seekers, starts, lists, bars } = self;
        let seeker = |row: usize| {
            let (position, range) = (quest.positions[row], (quest.range_of)(row));
            let seeker = Seeker {
                bar: 1 << 64,
                position,
                rough: reach(range) * reach(range),
                range,
                row: row as u32,
                target: None,
            };
            (position.is_finite() && range >= 0.0).then_some(seeker)
        };
        seekers.clear();
        seekers.extend(quest.rows.iter().filter_map(seeker));
        Counter::RowsBinned.add(seekers.len());
        starts.clear();
        starts.resize(cells + 2, 0);
        seekers.iter().for_each(|seeker| {
            coarse.around(seeker.position, reach(seeker.range), |cell| starts[cell + 2] += 1)
        });
        bars.clear();
        bars.extend(starts[2..].iter().map(|&count| u128::from(count > 0) << 64));
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        lists.resize(starts[cells + 1] as usize, 0);
        for (index, seeker) in (0..).zip(&*seekers) {
            coarse.around(seeker.position, reach(seeker.range), |cell| {
                lists[starts[cell + 1] as usize] = index;
                starts[cell + 1] += 1;
            });
        }
        coarse
    }
}
