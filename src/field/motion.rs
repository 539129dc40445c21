//! Where rows were before they moved, so that they can be drawn part of the way.
//!
//! A game may move, step and draw, or step, move and draw, and one that does the first may still move a few
//! rows after its step. So the ended tick's motion is drawn until most of its rows have moved again, and
//! whatever else moves meanwhile jumps.

use crate::collections::{Bits, WORD, Word};
use crate::reuse::{Scratch, clone_reusing};
use crate::sprite::Journal;
use glam::Vec2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Debug, Default)]
pub(crate) struct Motion {
    /// The rows that have moved since the last step.
    pub current: Bits,
    /// The rows that moved in the tick before, and not since.
    pub last: Bits,
    /// How many rows have gone from `last` to `current`.
    renewed: usize,
    /// Where each row of those two was before. The other values mean nothing.
    pub previous: Vec<Vec2>,
    /// The rows of `current` that were drawn at their new place, and must not be seen to go back.
    jumped: Bits,
    /// Whether all of `current` has been drawn so.
    has_jumped: Scratch<AtomicBool>,
}

clone_reusing!(for Motion { current, last, renewed, previous, jumped, has_jumped });

impl Motion {
    /// The rows to draw on their way from `previous`.
    #[inline]
    pub fn travelling(&self) -> &Bits {
        if self.last.len() < self.renewed.max(1) {
            return &self.current;
        }
        if self.current.len() > 0 {
            self.has_jumped.0.store(true, Relaxed);
        }
        &self.last
    }

    /// Comes before any move.
    #[inline]
    pub fn begin(&mut self, positions: &Vec<Vec2>) {
        self.note_jumps();
        if self.previous.len() < positions.len() {
            self.grow(positions.len(), positions.capacity());
        }
    }

    #[inline]
    fn note_jumps(&mut self) {
        if std::mem::take(self.has_jumped.0.get_mut()) {
            self.jumped.insert_all(&self.current);
        }
    }

    #[cold]
    fn grow(&mut self, rows: usize, capacity: usize) {
        if self.previous.capacity() == 0 {
            // Zeroed pages cost nothing until they are touched.
            self.previous = bytemuck::zeroed_vec(capacity);
        }
        self.previous.reserve_exact(capacity.saturating_sub(self.previous.len()));
        self.previous.resize(rows, Vec2::ZERO);
        [&mut self.current, &mut self.last].into_iter().for_each(|set| set.reserve(capacity));
    }

    /// Notes where those of these rows stand that have not yet moved in this tick.
    #[inline]
    pub fn remember(&mut self, word: Word, positions: &[Vec2]) {
        let fresh = word.and(!self.current.mask_at(word.base));
        if fresh.mask == 0 {
            return;
        }
        let before = self.last.len();
        self.last.remove_word(fresh);
        self.renewed += before - self.last.len();
        let in_use = self.current.mask_at(word.base) | self.last.mask_at(word.base);
        let previous = &mut self.previous[word.base..];
        let positions = &positions[word.base..];
        match (previous.first_chunk_mut::<WORD>(), positions.first_chunk::<WORD>()) {
            (Some(previous), Some(positions)) if in_use == 0 && fresh.mask.count_ones() > 4 => {
                *previous = *positions
            }
            _ => Word { base: 0, ..fresh }.for_each(|index| previous[index] = positions[index]),
        }
        self.current.insert_word(fresh);
    }

    /// Every row is about to move for the first time in this tick, and the caller sees to `previous`.
    #[inline]
    pub fn remember_all(&mut self, live: &Bits) {
        self.renewed += self.last.len();
        self.last.clear();
        self.current.insert_all(live);
    }

    /// The row is drawn where it is.
    #[inline]
    pub fn forget(&mut self, row: usize) {
        self.current.remove(row);
        if self.last.len() > 0 {
            self.last.remove(row);
        }
    }

    #[inline]
    pub fn end_tick(&mut self, journal: &mut Journal) {
        if self.last.len() + self.current.len() + self.jumped.len() + self.renewed > 0 {
            self.note_jumps();
            journal.all_moved(&self.last);
            journal.all_moved(&self.jumped);
            self.last.clear();
            std::mem::swap(&mut self.last, &mut self.current);
            self.jumped.words().for_each(|word| self.last.remove_word(word));
            self.jumped.clear();
            self.renewed = 0;
        }
    }

    /// As `clone_from`, at the cost of the rows that move in either.
    pub fn clone_moving_from(&mut self, source: &Self, positions: &Vec<Vec2>) {
        if source.current.len() + source.last.len() > 0 {
            if self.previous.len() < positions.len() {
                self.grow(positions.len(), positions.capacity());
            }
            source
                .current
                .iter()
                .chain(source.last.iter())
                .for_each(|row| self.previous[row] = source.previous[row]);
        }
        self.current.refill(source.current.words());
        self.last.refill(source.last.words());
        self.jumped.refill(source.jumped.words());
        self.renewed = source.renewed;
    }

    pub fn clear(&mut self) {
        [&mut self.current, &mut self.last, &mut self.jumped].into_iter().for_each(Bits::clear);
        self.renewed = 0;
    }

    pub fn validate(&self, live: &Bits) {
        self.current.validate();
        self.last.validate();
        let moved = || self.current.iter().chain(self.last.iter());
        assert!(
            moved().all(|row| live.contains(row) && row < self.previous.len()),
            "moving rows live"
        );
        assert!(
            self.last.iter().all(|row| !self.current.contains(row)),
            "a row has one last position"
        );
    }
}
