//! An array of words that a renderer keeps a copy of.

use super::cells::Cell;
use crate::sprite::tuning::{COMPARED_WORDS, NEAR_WORDS, WORDS_PER_RANGE};
use std::ops::Range;

/// It notes each write that changes a word, so that only those are sent again. Its length is a whole number of cells.
#[derive(Debug, Default)]
pub(crate) struct Plane {
    words: Vec<u32>,
    /// The words that the renderer has not been sent, in any order. They may overlap, or lie past the end.
    changed: Vec<Range<usize>>,
    /// Where the renderer has it. That means something only while `layout` is the number of the renderer's present one.
    pub layout: u64,
    pub home: Range<usize>,
}

impl Plane {
    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    #[inline(always)]
    pub fn cells(&self) -> &[Cell] {
        self.words.as_chunks().0
    }

    /// For a caller that will [`note`](Self::note) what it changes.
    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32] {
        &mut self.words
    }

    /// Makes it at least `words` long, and at most three more.
    pub fn resize(&mut self, words: usize) {
        let (old, new) = (self.words.len(), words.next_multiple_of(4));
        self.words.resize(new, 0);
        if new > old {
            self.note(old..new);
        }
    }

    /// Sets the cells from number `first` on.
    #[inline(always)]
    pub fn set<const N: usize>(&mut self, first: usize, cells: [Cell; N]) {
        let range = 4 * first..4 * (first + N);
        let (old, new) = (&mut self.words[range.clone()], cells.as_flattened());
        if old.iter().zip(new).fold(0, |bits, (old, new)| bits | old ^ new) != 0 {
            old.copy_from_slice(new);
            self.note(range);
        }
    }

    /// Replaces all its words.
    pub fn assign(&mut self, words: &[u32]) {
        self.resize(words.len());
        for (start, new) in (0..).step_by(COMPARED_WORDS).zip(words.chunks(COMPARED_WORDS)) {
            let range = start..start + new.len();
            if self.words[range.clone()] != *new {
                self.words[range.clone()].copy_from_slice(new);
                self.note(range);
            }
        }
    }

    #[inline(always)]
    pub fn note(&mut self, words: Range<usize>) {
        match self.changed.last_mut() {
            Some(last)
                if words.start <= last.end + NEAR_WORDS && last.start <= words.end + NEAR_WORDS =>
            {
                *last = last.start.min(words.start)..last.end.max(words.end)
            }
            _ => self.note_apart(words),
        }
    }

    fn note_apart(&mut self, words: Range<usize>) {
        self.changed.push(words);
        // Changes that are this thick would be sent as one anyway, and a plane that nothing reads must not collect them for ever.
        if self.changed.len() > 16 + self.words.len() / WORDS_PER_RANGE {
            let all = self.changed.drain(..).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            self.changed.extend(all);
        }
    }

    /// Hands `send` each stretch of cells that has changed since the last call, with the number of its first. Stretches with no more
    /// than `gap` cells between them are joined.
    pub fn take_changes(&mut self, gap: usize, mut send: impl FnMut(usize, &[Cell])) {
        let cells = self.words.as_chunks().0;
        self.changed.sort_unstable_by_key(|words| words.start);
        let changed = self
            .changed
            .drain(..)
            .map(|words| words.start / 4..words.end.div_ceil(4).min(cells.len()));
        let mut changed = changed.filter(|range| !range.is_empty()).peekable();
        while let Some(mut range) = changed.next() {
            while let Some(next) = changed.next_if(|next| next.start <= range.end + gap) {
                range.end = range.end.max(next.end);
            }
            send(range.start, &cells[range]);
        }
    }
}
