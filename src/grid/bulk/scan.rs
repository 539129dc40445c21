//! The nearest target of one row, for when the search of eight together has left a doubt or found one that is hidden.
//!
//! Eight targets at a time are tested roughly: could each beat the best so far, and be seen past the walls that are known to be near?
//! Few pass, and only those take the exact tests.

use super::quest::Quest;
use super::sight::Sight;
use crate::collections::Word;
use crate::geom::Bounds;
use crate::grid::packed::{LANES, Packed};
use crate::work::Counter;
use fearless_simd::{f32x8, prelude::*};

pub(super) struct Scan<'a> {
    pub quest: Quest<'a>,
    pub targets: &'a Packed,
    /// The outer radius of each target in packed order, and the greatest.
    pub radii: &'a [f32],
    pub widest: f32,
    pub sight: Sight<'a>,
}

impl Scan<'_> {
    /// It looks as far as `guess` first, and twice as far each time that it finds nothing.
    #[inline(always)]
    pub fn nearest<S: Simd>(&mut self, simd: S, row: usize, mut guess: f32) -> Option<usize> {
        let range = Some((self.quest.range_of)(row)).filter(|&range| range >= 0.0)?;
        loop {
            let reach = if guess > 0.0 && guess < range / 1.5 { guess } else { range };
            let nearest = self.nearest_within(simd, row, reach);
            if nearest.is_some() || reach == range {
                return nearest;
            }
            guess = if range == f32::INFINITY { range } else { 2.0 * guess };
        }
    }

    #[inline(always)]
    fn nearest_within<S: Simd>(&mut self, simd: S, row: usize, reach: f32) -> Option<usize> {
        let (quest, targets, from) = (self.quest, self.targets, self.quest.positions[row]);
        let (mut best, mut tested) = ((f64::from(reach), usize::MAX), 0);
        targets.for_each_span(
            Bounds::new(from, from),
            reach + self.widest,
            #[inline(always)]
            |span| {
                tested += span.len();
                for first in span.clone().step_by(LANES) {
                    let [x, y] = targets.positions(simd, first);
                    let (dx, dy) = (x - from.x, y - from.y);
                    let limit = (f32x8::from_slice(simd, &self.radii[first..][..LANES])
                        + best.0 as f32)
                        * 1.0001
                        + 1e-18;
                    let passes = (dx * dx + dy * dy).simd_le(limit * limit);
                    if !passes.any_true() {
                        continue;
                    }
                    let passes = Word {
                        base: first,
                        mask: (passes & !self.sight.hidden(simd, from, [dx, dy])).to_bitmask(),
                    };
                    for key in passes
                        .take_while(|&index| index < span.end)
                        .map(|index| targets.keys()[index] as usize)
                    {
                        let found = (quest.distance(row, key), key);
                        if found < best && self.sight.is_clear(from, quest.grid.positions()[key]) {
                            best = found;
                        }
                    }
                }
            },
        );
        Counter::EntriesTested.add(tested);
        (best.1 != usize::MAX).then_some(best.1)
    }
}
