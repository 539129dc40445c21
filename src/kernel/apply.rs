//! Changes the selected values of some columns in place.
//!
//! A word of 64 rows that is only partly selected is still computed as vectors. Its unselected lanes compute on a
//! *filler*, which is one of its selected rows, so that they cannot hit a slow case such as a denormal, or a panic.
//!
//! ```text
//! values     a      x      b      y         a and b are selected, and a is the filler
//! computed   op(a)  op(a)  op(b)  op(a)
//! stored     op(a)  x      op(b)  y
//! ```

use super::tuning::{
    self, BLOCKS_PER_THREAD, BYTES_PER_THREAD, Effort, MIN_ROWS_TO_CHANGE, WORDS_IN_A_LOOP,
};
use super::{Input, Output, at_full_width, with_later};
use crate::collections::{Rows, WORD, Word};
use crate::parallel;
use crate::work::Counter;
use std::hint::black_box;
use std::ops::Range;

/// Each byte of a mask as eight lanes of all ones or all zeros.
static LANE_MASKS: [[i32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = -(((index / 8) >> (index % 8)) as i32 & 1);
        index += 1;
    }
    table
};

/// `value = op(value)`. `op` sees only selected values, but may see one more than once.
#[inline]
pub(crate) fn update<T: Copy + Send + 'static>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    combine(rows, values, (), move |value, ()| op(value));
}

/// As [`update`], where `rows` is all the live rows. The dead rows between them need not keep their values, which
/// saves a third of the time in a half-empty table.
#[inline]
pub(crate) fn update_live<T: Copy + Send + 'static>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    run::<false, _, _>(rows, values, (), move |value, ()| op(value));
}

/// `value = op(value, other)`, where `other` is in the same row of `others`. `op` sees only selected rows, but may see one more than once.
#[inline]
pub(crate) fn combine<O: Output, I: Input>(
    rows: Rows,
    values: O,
    others: I,
    op: impl Fn(O::Item, I::Item) -> O::Item + Sync + Copy,
) {
    run::<true, O, I>(rows, values, others, op);
}

/// As [`combine`], for an `op` that may choose to keep the old value, as a game's own closure may. See [`Output::disguise`].
#[inline]
pub(crate) fn combine_choosing<O: Output, I: Input>(
    rows: Rows,
    values: O,
    others: I,
    op: impl Fn(O::Item, I::Item) -> O::Item + Sync + Copy,
) {
    let zero = black_box(0);
    combine(
        rows,
        values,
        others,
        #[inline(always)]
        move |value, other| O::disguise(op(value, other), zero),
    );
}

/// Unless it `KEEPS_OTHERS`, the other rows of each word may be given any value.
#[inline]
fn run<const KEEPS_OTHERS: bool, O: Output, I: Input>(
    rows: Rows,
    values: O,
    others: I,
    op: impl Fn(O::Item, I::Item) -> O::Item + Sync + Copy,
) {
    Counter::RowsVisited.add(rows.work());
    let threads = parallel::threads_for(
        rows.work(),
        BYTES_PER_THREAD / size_of::<(O::Item, I::Item)>().max(1),
    );
    parallel::split(Piece { rows, first: 0, values }, threads, &Piece::halve, &|piece| {
        at_full_width!(|_| piece.run::<KEEPS_OTHERS, I>(others, op));
    });
}

/// Shares out slow work on blocks of rows among threads. Each call of `run` gets the number of a block, and the part of `results`
/// that starts with that block's.
pub(crate) fn in_pieces<'a, T: Send>(
    results: &'a mut [T],
    run: &(impl Fn(usize, &mut [T]) + Sync),
) {
    let threads = parallel::threads_for(results.len(), BLOCKS_PER_THREAD);
    let halve = |(first, results): (usize, &'a mut [T])| {
        let half = results.len() / 2;
        let (low, high) = results.split_at_mut(half);
        Ok(((first, low), (first + half, high)))
    };
    parallel::split((0, results), threads, &halve, &|(first, results)| run(first, results));
}

/// Some rows, with the part of the columns that starts at row `first`.
struct Piece<'a, O> {
    rows: Rows<'a>,
    first: usize,
    values: O,
}

impl<O: Output> Piece<'_, O> {
    fn halve(self) -> Result<(Self, Self), Self> {
        let Some((low, middle, high)) = self.rows.halves() else { return Err(self) };
        let values = self.values.split(middle - self.first);
        Ok((
            Self { rows: low, first: self.first, values: values.0 },
            Self { rows: high, first: middle, values: values.1 },
        ))
    }

    #[inline(always)]
    fn run<const KEEPS_OTHERS: bool, I: Input>(
        self,
        others: I,
        op: impl Fn(O::Item, I::Item) -> O::Item + Copy,
    ) {
        let Self { rows, first, values } = self;
        // From here on, index 0 of all columns is the row `first`, and they have one length.
        let length =
            values.rows().min(others.rows().saturating_sub(first)).min(u32::MAX as usize - first);
        let (mut values, others) = (values.split(length).0, others.cut(first..first + length));
        let list = match rows {
            Rows::Span(start, end) if start == end => return,
            Rows::Span(start, end) => {
                let (start, end) = (start - first, end - first);
                return zip_aligned(values.split(start).1, others.cut(start..end), end - start, op);
            }
            Rows::List(list) => list,
            Rows::Scattered(words, list)
                if tuning::walks_list(list.len(), words.len(), Effort::Light) =>
            {
                list
            }
            Rows::Words(words) | Rows::Scattered(words, _) => {
                return change_words::<KEEPS_OTHERS, O, I>(
                    words,
                    first..first + length,
                    values,
                    others,
                    op,
                );
            }
        };
        for (row, later) in with_later(list) {
            values.prefetch(later - first);
            others.prefetch(later - first);
            values.set(row - first, op(values.get(row - first), others.at(row - first)));
        }
    }
}

/// Changes the rows of `words`, in columns that hold the rows `held`.
#[inline(always)]
fn change_words<const KEEPS_OTHERS: bool, O: Output, I: Input>(
    mut words: &[Word],
    held: Range<usize>,
    mut values: O,
    others: I,
    op: impl Fn(O::Item, I::Item) -> O::Item + Copy,
) {
    let (mut masks, zero) = ([[[0; 8]; 8]; WORDS_IN_A_LOOP], black_box(0));
    // `values` is used up as the loop goes, and starts at this index of `others`.
    let mut passed = 0;
    while let Some(&word) = words.first() {
        // 1. Take the neighbouring words that go in one vector loop. The last word of the columns can be too short for one.
        let joins = |&(index, own): &(usize, &Word)| {
            own.base == word.base + index * WORD
                && own.base + WORD <= held.end
                && tuning::takes_all_lanes(*own, MIN_ROWS_TO_CHANGE)
        };
        let count = words.iter().take(WORDS_IN_A_LOOP).enumerate().take_while(joins).count();
        let (run, start) = (&words[..count], word.base - held.start);
        words = &words[count.max(1)..];
        if run.is_empty() {
            for index in word.map(|row| row - held.start) {
                values.set(index - passed, op(values.get(index - passed), others.at(index)));
            }
            continue;
        }

        // 2. Cut the columns to them.
        let rows = count * WORD;
        let own;
        (own, values) = values.split(start - passed).1.split(rows);
        passed = start + rows;
        let others = others.cut(start..passed);
        if run.iter().all(|word| word.mask == u64::MAX) {
            zip_aligned(own, others, rows, op);
            continue;
        }

        // 3. Compute every lane, and keep the results of the selected ones.
        for (masks, word) in masks.iter_mut().zip(run) {
            for (masks, byte) in masks.iter_mut().zip(word.mask.to_le_bytes()) {
                *masks = LANE_MASKS[usize::from(byte)];
            }
        }
        let index = word.mask.trailing_zeros() as usize % WORD;
        let fillers = (own.get(index), others.at(index));
        zip_aligned(
            own,
            (masks.as_flattened().as_flattened(), others),
            rows,
            #[inline(always)]
            |value, (mask, other)| {
                let new = op(
                    O::select(mask < 0, value, fillers.0),
                    I::select(mask < 0, other, fillers.1),
                );
                if KEEPS_OTHERS { O::disguise(O::select(mask < 0, new, value), zero) } else { new }
            },
        );
    }
}

/// As [`zip`]. A store that straddles two cache lines costs double, so a long loop first goes as far as a boundary.
#[inline(always)]
fn zip_aligned<O: Output, I: Input>(
    mut values: O,
    others: I,
    rows: usize,
    op: impl Fn(O::Item, I::Item) -> O::Item + Copy,
) {
    let head = if rows > 4 * WORD { values.rows_to_align().min(rows) } else { 0 };
    for part in [0..head, head..rows] {
        let own;
        (own, values) = values.split(part.len());
        zip(own, others.cut(part.clone()), part.len(), op);
    }
}

/// `value = op(value, other)` for the first `rows` rows.
#[inline(always)]
pub(crate) fn zip<O: Output, I: Input>(
    values: O,
    others: I,
    rows: usize,
    op: impl Fn(O::Item, I::Item) -> O::Item,
) {
    let (mut values, others) = (values.split(rows).0, others.cut(0..rows));
    for index in 0..rows {
        values.set(index, op(values.get(index), others.at(index)));
    }
}
