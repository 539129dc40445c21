//! Where rows were before the latest tick, so that they can be drawn part of the way.

use crate::collections::{Bits, WORD, Word};
use crate::reuse::clone_reusing;
use crate::sprite::Journal;
use crate::work::Counter;
use glam::Vec2;

#[derive(Debug, Default)]
pub(crate) struct Motion {
    /// The rows that moved in the latest tick.
    pub moving: Bits,
    /// Where each of those was before it. The other values mean nothing.
    pub previous: Vec<Vec2>,
    /// Whether that tick is still going on. If not, the next move starts another.
    in_tick: bool,
}

clone_reusing!(for Motion { moving, previous, in_tick });

impl Motion {
    /// Comes before any move in a field of `rows`.
    #[inline]
    pub fn begin(&mut self, rows: usize, journal: &mut Journal) {
        if !std::mem::replace(&mut self.in_tick, true) {
            self.settle(journal);
        }
        if self.previous.len() < rows {
            Counter::RowsVisited.add(rows - self.previous.len());
            self.previous.resize(rows, Vec2::ZERO);
            self.moving.reserve(rows);
        }
    }

    /// Notes where those of these rows stand that have not yet moved in this tick.
    #[inline]
    pub fn remember(&mut self, word: Word, positions: &[Vec2]) {
        let moved = self.moving.mask_at(word.base);
        let previous = &mut self.previous[word.base..];
        let positions = &positions[word.base..];
        match (previous.first_chunk_mut::<WORD>(), positions.first_chunk::<WORD>()) {
            (Some(previous), Some(positions)) if moved == 0 && word.mask.count_ones() > 4 => {
                *previous = *positions
            }
            _ => Word { base: 0, mask: word.mask & !moved }
                .for_each(|index| previous[index] = positions[index]),
        }
        self.moving.insert_word(word);
    }

    #[inline]
    pub fn end_tick(&mut self, journal: &mut Journal) {
        if !std::mem::take(&mut self.in_tick) {
            self.settle(journal);
        }
    }

    /// The motion of an earlier tick is no longer drawn.
    #[inline]
    pub fn settle(&mut self, journal: &mut Journal) {
        if self.moving.len() > 0 {
            journal.many_moved(self.moving.len(), self.moving.iter());
            self.moving.clear();
        }
    }
}
