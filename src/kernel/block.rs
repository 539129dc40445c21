//! Selected rows in groups of up to 64, so that a long routine is written once, as vector code over 64 *lanes*.
//!
//! ```text
//! rows       0 1 2 3 4 5 6 7 8 9 ...
//! in place   a b . d e f g . i j       a lane is a row of the word, and the columns are read where they are
//! gathered   b q z ...                 a lane is an entry of a list, and the values are copied together first
//! ```

use super::{Input, prefetch};
use crate::collections::{Bits, LazyColumn, Rows, WORD, Word};
use bytemuck::Pod;

/// Up to 64 rows. A routine may compute on all lanes, but those that are not [in use](Self::lanes) hold any old values.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Block<'a> {
    InPlace(Word),
    /// The rows of the block, and after them those of all later blocks.
    Gathered(&'a [u32]),
}

impl<'a> Rows<'a> {
    /// How many blocks these rows make.
    #[inline]
    pub fn block_count(self) -> usize {
        match self {
            Self::Span(start, end) if start == end => 0,
            Self::Span(start, end) => end.div_ceil(WORD) - start / WORD,
            Self::Words(words) => words.len(),
            Self::List(list) | Self::Scattered(_, list) => list.len().div_ceil(WORD),
        }
    }

    #[inline(always)]
    pub fn block(self, index: usize) -> Block<'a> {
        match self {
            Self::Span(start, end) => {
                Block::InPlace(Word::within((start / WORD + index) * WORD, &(start..end)))
            }
            Self::Words(words) => Block::InPlace(words[index]),
            Self::List(list) | Self::Scattered(_, list) => Block::Gathered(&list[index * WORD..]),
        }
    }

    /// Every block, in the order of the rows.
    #[inline(always)]
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> {
        (0..self.block_count()).map(move |index| self.block(index))
    }
}

impl Block<'_> {
    /// The lanes that are in use, as a word whose base is 0.
    #[inline(always)]
    pub fn lanes(self) -> Word {
        match self {
            Self::InPlace(word) => Word { base: 0, ..word },
            Self::Gathered(list) => Word::within(0, &(0..list.len())),
        }
    }

    /// The row of a lane that is in use.
    #[inline(always)]
    pub fn row(self, lane: usize) -> usize {
        match self {
            Self::InPlace(word) => word.base + lane,
            Self::Gathered(list) => list[lane] as usize,
        }
    }

    /// Calls `visit` with each lane that is in use, and its row.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, usize)) {
        match self {
            Self::InPlace(word) => word.for_each(|row| visit(row % WORD, row)),
            Self::Gathered(list) => {
                (0..WORD).zip(list).for_each(|(lane, &row)| visit(lane, row as usize))
            }
        }
    }

    /// The value of each lane's row. They are copied into `space` unless they lie side by side already.
    #[inline(always)]
    pub fn read<'v, T: Copy>(self, values: &'v [T], space: &'v mut [T; WORD]) -> &'v [T; WORD] {
        self.in_place(values).unwrap_or_else(
            #[inline(always)]
            || {
                self.for_each(|lane, row| space[lane] = values[row]);
                self.prefetch_next(values);
                space
            },
        )
    }

    /// Sets the value of each lane that is in use.
    #[inline(always)]
    pub fn fill<I: Input>(self, input: I, lanes: &mut [I::Item; WORD]) {
        self.for_each(|lane, row| lanes[lane] = input.at(row));
    }

    /// As [`read`](Self::read), from a lazy column.
    #[inline(always)]
    pub fn read_lazy<'v, T: Pod + PartialEq>(
        self,
        column: &'v LazyColumn<T>,
        space: &'v mut [T; WORD],
    ) -> &'v [T; WORD] {
        let values = column.written();
        self.in_place(values).unwrap_or_else(
            #[inline(always)]
            || {
                match self {
                    Self::Gathered(_) if !values.is_empty() => self.for_each(|lane, row| {
                        space[lane] = values.get(row).copied().unwrap_or(T::zeroed())
                    }),
                    _ => *space = [T::zeroed(); WORD],
                }
                self.prefetch_next(values);
                space
            },
        )
    }

    /// Starts to fetch the values of the next block, to arrive while this one is computed. The processor cannot foresee scattered rows.
    #[inline(always)]
    pub fn prefetch_next<T>(self, values: &[T]) {
        if let Self::Gathered(list) = self
            && !values.is_empty()
        {
            list.iter().skip(WORD).take(WORD).for_each(|&row| prefetch(values, row as usize));
        }
    }

    /// The values of the 64 lanes, if they lie side by side.
    #[inline(always)]
    pub fn in_place<T>(self, values: &[T]) -> Option<&[T; WORD]> {
        let Self::InPlace(word) = self else { return None };
        values.get(word.base..)?.first_chunk()
    }

    /// Stores the value of each lane that is in use in its row.
    #[inline(always)]
    pub fn write<T: Copy>(self, lanes: &[T; WORD], values: &mut [T]) {
        match self {
            Self::InPlace(Word { base, mask: u64::MAX }) => {
                values[base..][..WORD].copy_from_slice(lanes)
            }
            _ => self.for_each(|lane, row| values[row] = lanes[lane]),
        }
    }

    /// The lanes in use whose rows are in `set`.
    #[inline(always)]
    pub fn lanes_in(self, set: &Bits) -> Word {
        let mut mask = 0;
        match self {
            Self::InPlace(word) => mask = set.mask_at(word.base),
            Self::Gathered(_) => {
                self.for_each(|lane, row| mask |= u64::from(set.contains(row)) << lane)
            }
        }
        self.lanes().and(mask)
    }

    /// Calls `visit` with the rows of some `lanes`, which are in use.
    #[inline(always)]
    pub fn with_rows<T>(self, lanes: Word, visit: impl FnOnce(Rows) -> T) -> T {
        let (word, mut list);
        visit(match self {
            Self::InPlace(own) => {
                word = [own.and(lanes.mask)];
                Rows::Words(&word)
            }
            Self::Gathered(own) => {
                list = [0; WORD];
                list.iter_mut().zip(lanes).for_each(|(row, lane)| *row = own[lane]);
                Rows::List(&list[..lanes.mask.count_ones() as usize])
            }
        })
    }
}
