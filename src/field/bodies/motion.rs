//! Where rows were before they moved, so that they can be drawn part of the way.
//!
//! A game may move, step and draw, or it may step, move and draw. One that does the first may still move a few rows after its
//! step. So the moves of the ended tick are drawn until most of those rows have moved again, and any row that moves meanwhile
//! is drawn at its new place at once.
//!
//! `current` and its part of `previous` are game state, since walls sweep a row from there. The rest matters only to drawing.

use crate::collections::{Bits, Rows, WORD, Word};
use crate::kernel::apply;
use crate::reuse::clone_reusing;
use crate::sprite::Journal;
use bytemuck::Pod;
use glam::Vec2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// `T` is a position, or else a height, whose moves matter only to drawing.
#[derive(Debug, Default)]
pub(crate) struct Motion<T = Vec2> {
    /// The rows that have moved since the last step.
    pub current: Bits,
    /// The rows that moved in the tick before, and not since.
    pub last: Bits,
    /// How many rows have gone from `last` to `current`.
    renewed: usize,
    /// For each row in `current` or `last`, where it was before that move. The other values mean nothing.
    pub previous: Vec<T>,
    /// The rows of `current` that were drawn at their new place, and must not be seen to go back.
    jumped: Bits,
    /// Whether a draw list has since drawn all of `current` so. It is moved into `jumped` before the next move.
    has_jumped: Flag,
}

/// Draw lists set it through a shared reference.
#[derive(Debug, Default)]
struct Flag(AtomicBool);

impl Clone for Flag {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

clone_reusing!(for Motion<Vec2> { current, last, renewed, previous, jumped, has_jumped });
clone_reusing!(for Motion<f32> { current, last, renewed, previous, jumped, has_jumped });

impl<T: Pod + Default + Send + Sync> Motion<T> {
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

    #[inline(always)]
    fn before_moving(&mut self, positions: &Vec<T>) {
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
        self.previous.resize(rows, T::zeroed());
        [&mut self.current, &mut self.last].into_iter().for_each(|set| set.reserve(capacity));
    }

    /// The rows of `word` are about to move. It keeps the positions of those that have not yet moved in this tick.
    #[inline]
    pub fn remember(&mut self, word: Word, positions: &Vec<T>) {
        self.before_moving(positions);
        let fresh = self.start_moving(word);
        let in_use = (self.current.mask_at(word.base) | self.last.mask_at(word.base)) & !fresh.mask;
        let previous = &mut self.previous[word.base..];
        let positions = &positions[word.base..];
        // One copy of the whole word beats a loop over several rows, if it overwrites nothing that is needed.
        match (previous.first_chunk_mut::<WORD>(), positions.first_chunk::<WORD>()) {
            (Some(previous), Some(positions)) if in_use == 0 && fresh.mask.count_ones() > 4 => {
                *previous = *positions
            }
            _ => Word { base: 0, ..fresh }.for_each(|index| previous[index] = positions[index]),
        }
    }

    /// As [`remember`](Self::remember) for each word of `rows`.
    #[inline]
    pub fn remember_rows(&mut self, rows: Rows, positions: &Vec<T>) {
        let has_moved = |word: &Word| word.mask & self.current.mask_at(word.base) != 0;
        match rows {
            // Whole words of scattered rows would be mostly the positions of others.
            Rows::Scattered(words, _) if !words.iter().any(has_moved) => {
                self.before_moving(positions);
                words.iter().for_each(|&word| _ = self.start_moving(word));
                apply::combine(
                    rows,
                    self.previous.as_mut_slice(),
                    positions.as_slice(),
                    |_, position| position,
                );
            }
            Rows::Scattered(words, _)
                if words.iter().all(|word| word.mask & !self.current.mask_at(word.base) == 0) =>
            {
                self.note_jumps()
            }
            _ => rows.for_each_word(|word| self.remember(word, positions)),
        }
    }

    /// Puts the rows of `word` in `current`, and gives those that were not there.
    #[inline(always)]
    fn start_moving(&mut self, word: Word) -> Word {
        let fresh = word.and(!self.current.mask_at(word.base));
        if fresh.mask != 0 {
            let before = self.last.len();
            self.last.remove_word(fresh);
            self.renewed += before - self.last.len();
            self.current.insert_word(fresh);
        }
        fresh
    }

    /// Every row is about to move for the first time in this tick, and the caller fills `previous`.
    #[inline]
    pub fn remember_all(&mut self, live: &Bits, positions: &Vec<T>) {
        self.before_moving(positions);
        self.renewed += self.last.len();
        self.last.clear();
        self.current.insert_all(live);
    }

    /// Makes it a row that has not moved.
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
    pub fn clone_moving_from(&mut self, source: &Self, positions: &Vec<T>) {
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
        self.has_jumped = source.has_jumped.clone();
    }

    /// Keeps the moves of this tick, and gives back the rest of the memory.
    pub fn shrink_to(&mut self, rows: usize) {
        let Self { mut current, mut previous, .. } = std::mem::take(self);
        if current.len() > 0 {
            current.shrink_to_fit();
            previous.truncate(rows);
            previous.shrink_to_fit();
            (self.current, self.previous) = (current, previous);
        }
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
