//! The target with the best score, for each of many rows.
//!
//! Sorting the targets would cost more than the whole search. So one pass links each target into the chain of its cell, and notes each
//! cell's *champion*: its best target. A row takes the best champion that is in its range. It then walks the chains of just those
//! cells whose champion is better than that, which are a few at the edge of its range.

use super::quest::{Quest, Scores};
use super::sight::Sight;
use crate::collections::{Bits, WORD};
use crate::grid::binning::usual_bounds;
use crate::kernel::{filter, prefetch, vectorised};
use crate::work::Counter;
use fearless_simd::{f32x8, prelude::*};
use glam::Vec2;
use std::hint::select_unpredictable;

/// The most cells that the longest range spans. More make the chains shorter, but give each row more champions to compare.
const CELLS_IN_RANGE: f32 = 4.0;
/// How many targets a cell should hold, as far as the range allows.
const TARGETS_IN_CELL: usize = 6;
/// The end of a chain.
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct ScoredSearch {
    /// By key, 64 at a time.
    scores: Vec<[u64; WORD]>,
    /// By key, the next target in the same cell.
    next: Vec<[u32; WORD]>,
    cells: Vec<Cell>,
    /// The cells round one row, and then its place in each chain that it has still to walk.
    open: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    /// The score and the key of the champion.
    score: u64,
    champion: u32,
    head: u32,
}

/// The score in the high bits and the key in the low ones, so that the least rank is the best target.
#[inline(always)]
fn rank(score: u64, key: u32) -> u128 {
    u128::from(score) << 64 | u128::from(key)
}

/// Where the cells are. Their numbers run line by line and wrap round, so far places can share a cell.
#[derive(Clone, Copy)]
struct Lines {
    origin: Vec2,
    per_unit: f32,
    stride: u32,
    mask: u32,
}

impl Lines {
    fn over(positions: &[Vec2], keys: &Bits, reach: f32) -> Self {
        let (bounds, wanted) = (usual_bounds(positions, keys), keys.len() / TARGETS_IN_CELL + 1);
        let even = (bounds.size().element_product() / wanted as f32).sqrt();
        let per_unit = 1.0 / even.max(reach / CELLS_IN_RANGE).min(reach);
        let [across, down] =
            (bounds.size() * per_unit).to_array().map(|cells| (cells as u32).min(1 << 15) + 3);
        let count = (across * down).min(2 * wanted as u32).next_power_of_two();
        let origin = Some(bounds.min).filter(|min| min.is_finite()).unwrap_or_default();
        Self { origin, per_unit, stride: across | 1, mask: count - 1 }
    }

    /// A position in units of cells. Clamping only brings two positions closer, so no target in range is missed.
    #[inline(always)]
    fn scaled(self, position: Vec2) -> Vec2 {
        // The halves keep the difference finite.
        let scale = |value: f32, origin: f32| {
            ((0.5 * value - 0.5 * origin) * (2.0 * self.per_unit)).clamp(-65_536.0, 65_536.0)
        };
        Vec2::new(scale(position.x, self.origin.x), scale(position.y, self.origin.y))
    }

    /// The nearest whole number, plus a constant. Adding this much leaves that in the low bits.
    #[inline(always)]
    fn round(value: f32) -> u32 {
        (value + 12_582_912.0).to_bits()
    }

    #[inline(always)]
    fn index(self, x: u32, y: u32) -> u32 {
        y.wrapping_mul(self.stride).wrapping_add(x) & self.mask
    }

    #[inline(always)]
    fn cell(self, position: Vec2) -> u32 {
        let at = self.scaled(position);
        self.index(Self::round(at.x), Self::round(at.y))
    }

    /// Calls `visit` with each cell that comes within `reach` of `position`.
    #[inline(always)]
    fn around(self, position: Vec2, reach: f32, mut visit: impl FnMut(u32)) {
        // The margin is for rounding.
        let (at, reach) =
            (self.scaled(position), (reach * self.per_unit).min(CELLS_IN_RANGE) + 0.05);
        for y in Self::round(at.y - reach)..Self::round(at.y + reach) + 1 {
            let gap = ((f32::from_bits(y) - 12_582_912.0 - at.y).abs() - 0.5).max(0.0);
            let chord = (reach * reach - gap * gap).max(0.0).sqrt();
            for x in Self::round(at.x - chord)..Self::round(at.x + chord) + 1 {
                visit(self.index(x, y));
            }
        }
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
        if keys.len() == 0 {
            return;
        }
        let (positions, reach_of) =
            (quest.grid.positions(), |range: f32| (range + widest) * 1.001 + 1e-12);
        let lines = Lines::over(positions, keys, reach_of(quest.longest));
        self.link(lines, positions, keys, scores_of);
        let (mut sight, mut tested) = (Sight::of(quest), keys.len());
        vectorised!(|simd| for row in quest.rows.iter() {
            let (from, range) = (quest.positions[row], (quest.range_of)(row));
            if !(from.is_finite() && range >= 0.0) {
                continue;
            }
            let reach = reach_of(range);
            self.open.clear();
            lines.around(from, reach, |cell| self.open.push(cell));
            let target = self.best(
                (positions, from, reach),
                #[inline(always)]
                |key| {
                    let at = positions[key as usize];
                    let way =
                        [f32x8::splat(simd, at.x - from.x), f32x8::splat(simd, at.y - from.y)];
                    at.is_finite()
                        && quest.distance(row, key as usize) <= range.into()
                        && !sight.hidden(simd, from, way).any_true()
                        && sight.is_clear(from, at)
                },
                &mut tested,
            );
            if target != NONE {
                store(row, target as usize);
            }
        });
        Counter::EntriesTested.add(tested);
    }

    /// Fills in the scores, the chains and the cells.
    fn link(&mut self, lines: Lines, positions: &[Vec2], keys: &Bits, scores_of: Scores) {
        let Self { scores, next, cells, .. } = self;
        let words = scores.len().max(positions.len().div_ceil(WORD));
        scores.resize(words, [0; WORD]);
        next.resize(words, [NONE; WORD]);
        cells.clear();
        cells.resize(lines.mask as usize + 1, Cell { score: u64::MAX, champion: NONE, head: NONE });
        let mut numbers = [0; WORD];
        vectorised!(|_| for word in keys.words() {
            let (scores, next, cells) =
                (&mut scores[word.base / WORD], &mut next[word.base / WORD], &mut cells[..]);
            filter::map_word(word, positions, &mut numbers, move |at| lines.cell(at));
            word.and(scores_of(word, scores)).for_each(|key| {
                let (lane, key) = (key % WORD, key as u32);
                let (cell, score) = (&mut cells[numbers[lane] as usize], scores[lane]);
                let wins = rank(score, key) < rank(cell.score, cell.champion);
                cell.champion = select_unpredictable(wins, key, cell.champion);
                cell.score = cell.score.min(score);
                next[lane] = std::mem::replace(&mut cell.head, key);
            });
        });
    }

    /// The best target in the open cells that `is_allowed` accepts, or [`NONE`]. Only those within `reach` of `from` are offered.
    #[inline(always)]
    fn best(
        &mut self,
        (positions, from, reach): (&[Vec2], Vec2, f32),
        mut is_allowed: impl FnMut(u32) -> bool,
        tested: &mut usize,
    ) -> u32 {
        let (scores, next, cells, open) = (
            self.scores.as_flattened(),
            self.next.as_flattened(),
            &self.cells[..],
            &mut self.open[..],
        );
        // All ones for a target that is too far. Squares order as their bits do, and a comparison would become a branch that is hard to
        // predict.
        let far = |key: usize| {
            let squares = [reach * reach, positions[key].distance_squared(from)];
            ((i64::from(squares[0].to_bits()) - i64::from(squares[1].to_bits())) >> 63) as u64
        };
        *tested += open.len();

        // 1. Take the best champion that is near. Any good one will do, since the next steps find the rest.
        let (mut score, mut champion) = (u64::MAX, NONE);
        for cell in open.iter().map(|&cell| cells[cell as usize]) {
            // A cell with no champion has the worst score, so any position serves for it.
            let own = cell.score | far((cell.champion as usize).min(positions.len() - 1));
            champion = select_unpredictable(own < score, cell.champion, champion);
            score = score.min(own);
        }
        let is_found = champion != NONE && is_allowed(champion);
        let mut best = if is_found { rank(score, champion) } else { rank(u64::MAX, NONE) };

        // 2. Keep the chains that may hold a better target.
        let mut chains = 0;
        for index in 0..open.len() {
            let cell = cells[open[index] as usize];
            open[chains] = cell.head;
            chains += usize::from(rank(cell.score, cell.champion) < best);
        }

        // 3. Walk them all a step at a time, so that their cache misses overlap.
        while chains > 0 {
            *tested += chains;
            for &key in &open[..chains] {
                let far = far(key as usize);
                let own = rank(scores[key as usize] | far, key | far as u32);
                if own < best && is_allowed(key) {
                    best = own;
                }
            }
            for index in 0..std::mem::take(&mut chains) {
                let key = next[open[index] as usize];
                prefetch(positions, key as usize);
                prefetch(scores, key as usize);
                prefetch(next, key as usize);
                open[chains] = key;
                chains += usize::from(key != NONE);
            }
        }
        best as u32
    }
}
