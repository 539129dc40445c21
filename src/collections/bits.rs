//! A set of rows that is walked in time proportional to its members.

use super::{WORD, Word};
use crate::reuse::clone_reusing;
use std::ops::Range;

/// One bit per row, and above that one bit per non-empty word, so that 4,096 absent rows are
/// skipped with one test.
///
/// ```text
/// summary   0        1        0        1       one bit per word
/// words  [......] [.1..1.] [......] [1.....]   one bit per row, 64 to a word
/// ```
#[derive(Debug, Default)]
pub(crate) struct Bits {
    words: Vec<u64>,
    summary: Vec<u64>,
    len: usize,
}

clone_reusing!(for Bits { words, summary, len });

impl Bits {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, row: usize) -> bool {
        self.words.get(row / WORD).is_some_and(|word| word >> (row % WORD) & 1 != 0)
    }

    /// The members among the 64 rows from `base`.
    #[inline]
    pub fn mask_at(&self, base: usize) -> u64 {
        self.words.get(base / WORD).copied().unwrap_or(0)
    }

    #[inline]
    pub fn insert(&mut self, row: usize) {
        let index = row / WORD;
        let bit = 1 << (row % WORD);
        self.make_room(index + 1);
        let old = self.words[index];
        self.len += usize::from(old & bit == 0);
        self.words[index] = old | bit;
        if old == 0 {
            self.summary[index / WORD] |= 1 << (index % WORD);
        }
    }

    #[inline]
    pub fn insert_word(&mut self, word: Word) {
        let index = word.base / WORD;
        self.make_room(index + 1);
        self.len += (word.mask & !self.words[index]).count_ones() as usize;
        self.words[index] |= word.mask;
        self.summary[index / WORD] |= u64::from(word.mask != 0) << (index % WORD);
    }

    #[inline]
    pub fn remove(&mut self, row: usize) {
        let index = row / WORD;
        let bit = 1 << (row % WORD);
        if let Some(word) = self.words.get_mut(index) {
            self.len -= usize::from(*word & bit != 0);
            *word &= !bit;
            if *word == 0 {
                self.summary[index / WORD] &= !(1 << (index % WORD));
            }
        }
    }

    #[inline]
    pub fn remove_word(&mut self, word: Word) {
        let index = word.base / WORD;
        if let Some(mask) = self.words.get_mut(index) {
            self.len -= (*mask & word.mask).count_ones() as usize;
            *mask &= !word.mask;
            self.summary[index / WORD] &= !(u64::from(*mask == 0) << (index % WORD));
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        self.retain_words(|word| {
            word.fold(0, |mask, row| mask | u64::from(keep(row)) << (row % WORD))
        });
    }

    /// As [`retain`](Self::retain), where `keep` gives the mask of the part of a word that stays.
    #[inline(always)]
    pub fn retain_words(&mut self, mut keep: impl FnMut(Word) -> u64) {
        for group in 0..self.summary.len() {
            for index in (Word { base: group * WORD, mask: self.summary[group] }) {
                let word = Word { base: index * WORD, mask: self.words[index] };
                self.remove_word(word.and(!keep(word)));
            }
        }
    }

    pub fn insert_all(&mut self, other: &Self) {
        // Copying costs every word, and far less for each.
        if self.len == 0 && other.len > other.words.len() && other.words.len() >= self.words.len() {
            self.clone_from(other);
        } else {
            other.words().for_each(|word| self.insert_word(word));
        }
    }

    /// Replaces the members, in time proportional to the old and the new.
    #[inline]
    pub fn refill(&mut self, words: impl Iterator<Item = Word>) {
        self.clear();
        words.for_each(|word| self.insert_word(word));
    }

    /// Makes room for every row below `rows`, so that inserting one allocates nothing.
    pub fn reserve(&mut self, rows: usize) {
        self.make_room(rows.div_ceil(WORD));
    }

    #[inline]
    fn make_room(&mut self, words: usize) {
        if words > self.words.len() {
            self.resize(words);
        }
    }

    #[cold]
    fn resize(&mut self, words: usize) {
        self.words.resize(words, 0);
        self.summary.resize(words.div_ceil(WORD), 0);
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.len) == 0 {
            return;
        }
        for (group, mask) in self.summary.iter_mut().enumerate() {
            let filled = Word { base: group * WORD, mask: std::mem::take(mask) };
            filled.for_each(|index| self.words[index] = 0);
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.resize(self.words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1));
        self.words.shrink_to_fit();
        self.summary.shrink_to_fit();
    }

    /// The non-empty words, ascending.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = Word> + Clone {
        let groups = self.summary.iter().enumerate();
        let filled = groups.flat_map(|(group, &mask)| Word { base: group * WORD, mask });
        filled.map(|index| Word { base: index * WORD, mask: self.words[index] })
    }

    /// Appends [`words`](Self::words), with no branch for each where they are dense.
    pub fn append_words(&self, out: &mut Vec<Word>) {
        for (group, &mask) in self.summary.iter().enumerate() {
            let first = group * WORD;
            if mask == u64::MAX {
                let masks = self.words[first..][..WORD].iter().enumerate();
                out.extend(masks.map(|(index, &mask)| Word { base: (first + index) * WORD, mask }));
            } else {
                out.extend(
                    Word { base: first, mask }
                        .map(|index| Word { base: index * WORD, mask: self.words[index] }),
                );
            }
        }
    }

    /// The members in `range`, as non-empty words.
    pub fn words_in(&self, range: Range<usize>) -> impl Iterator<Item = Word> {
        let indices = range.start / WORD..range.end.div_ceil(WORD).min(self.words.len());
        Word::covering(indices)
            .flat_map(|group| Word { mask: group.mask & self.summary[group.base / WORD], ..group })
            .map(move |index| {
                let word = Word::within(index * WORD, &range);
                Word { mask: word.mask & self.words[index], ..word }
            })
            .filter(|word| word.mask != 0)
    }

    pub fn validate(&self) {
        let summarised = |index: usize| self.summary[index / WORD] >> (index % WORD) & 1 != 0;
        let agree =
            self.words.iter().enumerate().all(|(index, &word)| summarised(index) == (word != 0));
        assert!(agree, "a bit set's summary marks exactly its non-empty words");
        assert_eq!(self.iter().count(), self.len, "a bit set knows its length");
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        self.words().flatten()
    }
}

impl PartialEq for Bits {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.words().eq(other.words())
    }
}
