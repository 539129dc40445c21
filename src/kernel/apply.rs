//! Changes the selected values of a column in place.
//!
//! A word of 64 rows that is only partly selected is still computed as vectors. Its unselected lanes compute on a
//! *filler*, which is one of its selected values, so that they cannot hit a slow case such as a denormal.
//!
//! ```text
//! values     a      x      b      y         a and b are selected, and a is the filler
//! computed   op(a)  op(a)  op(b)  op(a)
//! stored     op(a)  x      op(b)  y
//! ```

use super::tuning::{self, BYTES_PER_THREAD, SLOW_ROWS_PER_THREAD, WordPath};
use super::{Input, Same, at_full_width};
use crate::collections::{Rows, WORD, Word};
use crate::parallel;
use crate::work::Counter;
use bytemuck::Pod;

/// Each byte of a mask as eight lanes of all ones or all zeros.
static LANE_MASKS: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8][index % 8] = 0_u32.wrapping_sub(((index / 8) >> (index % 8)) as u32 & 1);
        index += 1;
    }
    table
};

/// `value = op(value)`. `op` sees only selected values, but may see one more than once.
#[inline]
pub(crate) fn update<T: Pod + Send>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    combine(rows, values, Same(()), move |value, ()| op(value));
}

/// As [`update`], where `rows` is all the live rows. The dead rows between them need not keep their values, which
/// saves a third of the time in a half-empty table.
#[inline]
pub(crate) fn update_live<T: Pod + Send>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    let blend =
        move |mask: u32, filler, value, ()| op(if mask.cast_signed() < 0 { value } else { filler });
    run(rows, values, Same(()), move |value, ()| op(value), blend);
}

/// `value = op(value, other)`, where `other` is in the same row of `others`.
#[inline]
pub(crate) fn combine<T: Pod + Send, I: Input>(
    rows: Rows,
    values: &mut [T],
    others: I,
    op: impl Fn(T, I::Item) -> T + Sync + Copy,
) {
    combine_as(rows, values, others, (|value| value, |value| value), op);
}

/// As [`combine`], for a column of any type that `read` and `write` convert to plain numbers and back.
#[inline]
pub(crate) fn combine_as<V: Copy + Send, T: Pod, I: Input>(
    rows: Rows,
    values: &mut [V],
    others: I,
    (read, write): (impl Fn(V) -> T + Sync + Copy, impl Fn(T) -> V + Sync + Copy),
    op: impl Fn(T, I::Item) -> T + Sync + Copy,
) {
    let blend = move |mask, filler, value, other| {
        let value = read(value);
        write(select(mask, op(select(mask, value, read(filler)), other), value))
    };
    run(rows, values, others, move |value, other| write(op(read(value), other)), blend);
}

/// `change` gives the new value of a selected row. `blend` gives that of any row in a masked word, from its lane's
/// mask, the filler, its value and its input. The mask is all ones if the row is selected, and else zero.
#[inline]
fn run<V: Copy + Send, I: Input>(
    rows: Rows,
    values: &mut [V],
    others: I,
    change: impl Fn(V, I::Item) -> V + Sync + Copy,
    blend: impl Fn(u32, V, V, I::Item) -> V + Sync + Copy,
) {
    Counter::RowsVisited.add(rows.work());
    if let Rows::List(list) = rows {
        for &row in list {
            let row = row as usize;
            values[row] = change(values[row], others.at(row));
        }
        return;
    }
    let length = values.len().min(others.rows());
    let values = &mut values[..length];
    let threads = parallel::threads_for(rows.work(), BYTES_PER_THREAD / size_of::<V>().max(1));
    parallel::split(Piece { rows, first: 0, values }, threads, &Piece::halve, &|piece| {
        at_full_width!(|_| piece.run(others, change, blend));
    });
}

/// Shares out slow work among threads, where `by_word` has a result for each word of 64 rows.
///
/// Each call of `run` gets some of `rows`, the number of a word at or before the first of them, and the part of
/// `by_word` that starts at that word. No word is split between two calls.
pub(crate) fn in_pieces<T: Send>(
    rows: Rows,
    by_word: &mut [T],
    run: &(impl Fn(Rows, usize, &mut [T]) + Sync),
) {
    fn halve<'a, T>(piece: Piece<'a, T>) -> Result<(Piece<'a, T>, Piece<'a, T>), Piece<'a, T>> {
        let Some((low, middle, high)) = piece.rows.halves() else { return Err(piece) };
        let (low, high) = match piece.rows {
            Rows::Span(start, end) => {
                (Rows::Span(start, middle / WORD * WORD), Rows::Span(middle / WORD * WORD, end))
            }
            _ => (low, high),
        };
        let values = piece.values.split_at_mut(middle / WORD - piece.first);
        Ok((
            Piece { rows: low, first: piece.first, values: values.0 },
            Piece { rows: high, first: middle / WORD, values: values.1 },
        ))
    }
    let threads = parallel::threads_for(rows.work(), SLOW_ROWS_PER_THREAD);
    parallel::split(Piece { rows, first: 0, values: by_word }, threads, &halve, &|piece| {
        run(piece.rows, piece.first, piece.values)
    });
}

/// `chosen` where `mask` is all ones, and `other` where it is zero. It uses bitwise operations, since the compiler
/// turns an `if` into masked stores, which some processors run slowly.
#[inline(always)]
fn select<T: Pod>(mask: u32, chosen: T, other: T) -> T {
    let pick = |chosen: u32, other: u32| other ^ (chosen ^ other) & mask;
    match size_of::<T>() {
        4 => bytemuck::cast(pick(bytemuck::cast(chosen), bytemuck::cast(other))),
        8 => {
            let [chosen, other]: [[u32; 2]; 2] = [bytemuck::cast(chosen), bytemuck::cast(other)];
            bytemuck::cast([pick(chosen[0], other[0]), pick(chosen[1], other[1])])
        }
        _ if mask == 0 => other,
        _ => chosen,
    }
}

/// Some rows, with the part of a column that starts at row `first`.
struct Piece<'a, V> {
    rows: Rows<'a>,
    first: usize,
    values: &'a mut [V],
}

impl<V: Copy> Piece<'_, V> {
    fn halve(self) -> Result<(Self, Self), Self> {
        let Some((low, middle, high)) = self.rows.halves() else { return Err(self) };
        let values = self.values.split_at_mut(middle - self.first);
        Ok((
            Self { rows: low, first: self.first, values: values.0 },
            Self { rows: high, first: middle, values: values.1 },
        ))
    }

    #[inline(always)]
    fn run<I: Input>(
        self,
        others: I,
        change: impl Fn(V, I::Item) -> V + Copy,
        blend: impl Fn(u32, V, V, I::Item) -> V + Copy,
    ) {
        let Self { rows, first, values } = self;
        match rows {
            Rows::Span(start, end) => {
                let values = &mut values[start - first..end - first];
                // A store that straddles two cache lines costs double, so reach a boundary first.
                let head = values.as_ptr().align_offset(64).min(values.len());
                let values = values.split_at_mut(head);
                zip(values.0, others.cut(start..start + head), change);
                zip(values.1, others.cut(start + head..end), change);
            }
            Rows::Words(words) => {
                for &word in words {
                    let values = &mut values[word.base - first..];
                    let path = tuning::word_path(word, tuning::MIN_ROWS_TO_CHANGE);
                    let block = word.base..word.base + WORD;
                    // The last word of a column can be short, and then goes row by row.
                    match (values.first_chunk_mut::<WORD>(), path) {
                        (Some(values), WordPath::Full) => zip(values, others.cut(block), change),
                        (Some(values), WordPath::Masked) => {
                            masked(word.mask, values, others.cut(block), blend);
                        }
                        _ => {
                            for index in (Word { base: 0, ..word }) {
                                values[index] = change(values[index], others.at(word.base + index));
                            }
                        }
                    }
                }
            }
            Rows::List(_) => unreachable!("a list is walked before any piece is made"),
        }
    }
}

/// `value = op(value, other)` for every value. `others` has at least as many rows.
#[inline(always)]
pub(crate) fn zip<V: Copy, I: Input>(values: &mut [V], others: I, op: impl Fn(V, I::Item) -> V) {
    let others = others.cut(0..values.len());
    #[allow(
        clippy::needless_range_loop,
        reason = "one index for both is what removes the bounds checks"
    )]
    for index in 0..values.len() {
        values[index] = op(values[index], others.at(index));
    }
}

/// Applies `blend` to all 64 values of a word whose selected rows are `mask`.
#[inline(always)]
fn masked<V: Copy, I: Input>(
    mask: u64,
    values: &mut [V; WORD],
    others: I,
    blend: impl Fn(u32, V, V, I::Item) -> V,
) {
    debug_assert!(mask != 0, "the filler is a selected value");
    let filler = values[mask.trailing_zeros() as usize % WORD];
    let mut lanes = [[0; 8]; 8];
    for (lanes, byte) in lanes.iter_mut().zip(mask.to_le_bytes()) {
        *lanes = LANE_MASKS[usize::from(byte)];
    }
    zip(values, (lanes.as_flattened(), others), |value, (mask, other)| {
        blend(mask, filler, value, other)
    });
}
