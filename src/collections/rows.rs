//! The forms that a set of rows takes.

use std::ops::Range;

/// Rows per [`Word`].
pub(crate) const WORD: usize = 64;

/// Some of the 64 rows from `base`, which is a multiple of 64.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Word {
    pub base: usize,
    pub mask: u64,
}

impl Word {
    /// Just this row.
    #[inline(always)]
    pub fn of(row: usize) -> Self {
        Self { base: row / WORD * WORD, mask: 1 << (row % WORD) }
    }

    /// Those of its rows that are in `mask` too.
    #[inline(always)]
    pub fn and(self, mask: u64) -> Self {
        Self { mask: self.mask & mask, ..self }
    }

    /// The rows of the word at `base` that lie in `range`.
    #[inline(always)]
    pub fn within(base: usize, range: &Range<usize>) -> Self {
        let from = |row: usize| u64::MAX.unbounded_shl(row.saturating_sub(base).min(WORD) as u32);
        Self { base, mask: from(range.start) & !from(range.end) }
    }

    /// The words that cover `range`.
    #[inline(always)]
    pub fn covering(range: Range<usize>) -> impl Iterator<Item = Self> {
        let end = if range.is_empty() { 0 } else { range.end.div_ceil(WORD) };
        (range.start / WORD..end).map(move |i| Self::within(i * WORD, &range))
    }
}

impl Iterator for Word {
    type Item = usize;

    /// A full word is a counted loop, which unrolls and needs no bit tricks.
    #[inline(always)]
    fn fold<B, F: FnMut(B, usize) -> B>(mut self, mut folded: B, mut step: F) -> B {
        if self.mask == u64::MAX {
            return (self.base..self.base + WORD).fold(folded, step);
        }
        for row in self.by_ref() {
            folded = step(folded, row);
        }
        folded
    }

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.mask != 0).then(|| {
            let bit = self.mask.trailing_zeros() as usize;
            self.mask &= self.mask - 1;
            self.base + bit
        })
    }
}

/// Distinct rows. Spans and words ascend; a list is in any order.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rows<'a> {
    Span(usize, usize),
    Words(&'a [Word]),
    List(&'a [u32]),
    /// Words that are thinly filled, and the same rows as an ascending list. Each loop takes whichever suits it.
    Scattered(&'a [Word], &'a [u32]),
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Span(start, end) => end - start,
            Self::Words(words) => words.iter().map(|word| word.mask.count_ones() as usize).sum(),
            Self::List(list) | Self::Scattered(_, list) => list.len(),
        }
    }

    /// How many rows a loop over these has to look at, without counting bits.
    #[inline]
    pub fn work(self) -> usize {
        match self {
            Self::Words(words) => words.len() * WORD,
            _ => self.len(),
        }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let (span, words, list) = match self {
            Self::Span(start, end) => (start..end, &[][..], &[][..]),
            Self::Words(words) => (0..0, words, &[][..]),
            Self::List(list) | Self::Scattered(_, list) => (0..0, &[][..], list),
        };
        span.chain(words.iter().copied().flatten()).chain(list.iter().map(|&row| row as usize))
    }

    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Span(start, end) => (start..end).for_each(visit),
            Self::Words(words) => words.iter().for_each(|word| word.for_each(&mut visit)),
            Self::List(list) | Self::Scattered(_, list) => {
                list.iter().for_each(|&row| visit(row as usize))
            }
        }
    }

    /// A list gives a word for each row, so a base may come more than once.
    #[inline(always)]
    pub fn for_each_word(self, mut visit: impl FnMut(Word)) {
        let (span, words, list) = match self {
            Self::Span(start, end) => (start..end, &[][..], &[][..]),
            Self::Words(words) | Self::Scattered(words, _) => (0..0, words, &[][..]),
            Self::List(list) => (0..0, &[][..], list),
        };
        // Not `for_each`, whose wrapper is left out of line when `visit` is large, and so loses the vector level.
        for word in Word::covering(span)
            .chain(words.iter().copied())
            .chain(list.iter().map(|&row| Word::of(row as usize)))
        {
            visit(word);
        }
    }

    /// The longest runs of neighbouring rows, in order.
    #[inline(always)]
    pub fn runs(self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let mut rest = self;
        let mut word = Word::default();
        let mut pieces = std::iter::from_fn(move || match &mut rest {
            Self::Span(start, end) => (start < end).then(|| std::mem::replace(start, *end)..*end),
            Self::List(list) | Self::Scattered(_, list) => {
                list.split_off_first().map(|&row| row as usize..row as usize + 1)
            }
            Self::Words(words) => {
                while word.mask == 0 {
                    word = *words.split_off_first()?;
                }
                let skip = word.mask.trailing_zeros();
                let end = skip + (word.mask >> skip).trailing_ones();
                word.mask &= u64::MAX.unbounded_shl(end);
                Some(word.base + skip as usize..word.base + end as usize)
            }
        })
        .peekable();
        std::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(next) = pieces.next_if(|next| next.start == run.end) {
                run.end = next.end;
            }
            Some(run)
        })
    }

    /// Two halves and the row that parts them. A list has no such row.
    pub fn halves(self) -> Option<(Self, usize, Self)> {
        match self {
            Self::Span(start, end) => {
                let middle = start.midpoint(end);
                Some((Self::Span(start, middle), middle, Self::Span(middle, end)))
            }
            Self::Words(words) => {
                let (low, high) = words.split_at(words.len() / 2);
                Some((Self::Words(low), high.first()?.base, Self::Words(high)))
            }
            Self::Scattered(words, list) => {
                let words = words.split_at(words.len() / 2);
                let middle = words.1.first()?.base;
                let list = list.split_at(list.partition_point(|&row| (row as usize) < middle));
                Some((Self::Scattered(words.0, list.0), middle, Self::Scattered(words.1, list.1)))
            }
            Self::List(_) => None,
        }
    }
}
