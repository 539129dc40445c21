//! Changes the selected values of a column in place.

use super::{Input, Same, at_full_width};
use crate::collections::{Rows, WORD, Word};
use crate::parallel;
use crate::work::Counter;
use bytemuck::Pod;

/// Below this many bytes per thread, waking the pool costs more than it saves.
const GRAIN_BYTES: usize = 2 << 20;
/// The same in rows, for [`in_pieces`].
const SLOW_GRAIN: usize = 1 << 14;
/// A word with fewer rows than this is walked bit by bit.
const FEW_ROWS: u32 = 6;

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

/// As [`update`], for all the live rows, so that the holes between them need not keep their values.
#[inline]
pub(crate) fn update_live<T: Pod + Send>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    let blend = move |mask: u32, stand_in, value, ()| {
        op(if mask.cast_signed() < 0 { value } else { stand_in })
    };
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
    // Holes borrow a selected value, and their results are thrown away.
    let blend = move |mask, stand_in, value, other| {
        let value = read(value);
        write(select(mask, op(select(mask, value, read(stand_in)), other), value))
    };
    run(rows, values, others, move |value, other| write(op(read(value), other)), blend);
}

/// `blend` is for the rows of a word with holes. It is also given all ones or all zeros, and a selected value.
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
    let threads = parallel::threads_for(rows.work(), GRAIN_BYTES / size_of::<V>().max(1));
    parallel::split(Piece { rows, first: 0, values }, threads, &Piece::halve, &|piece| {
        at_full_width!(|_| piece.run(others, change, blend));
    });
}

/// For work of some nanoseconds a row, with a result for each word. Gives `run` some of `rows`, the number of a word, and the part
/// of `by_word` from that one on, on all threads.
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
    let threads = parallel::threads_for(rows.work(), SLOW_GRAIN);
    parallel::split(Piece { rows, first: 0, values: by_word }, threads, &halve, &|piece| {
        run(piece.rows, piece.first, piece.values)
    });
}

/// By bits, since a compiler turns the plain choice into masked stores, which some processors run slowly.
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
                    match values.first_chunk_mut::<WORD>() {
                        Some(values) if word.mask == u64::MAX => {
                            zip(values, others.cut(word.base..word.base + WORD), change);
                        }
                        Some(values) if word.mask.count_ones() >= FEW_ROWS => {
                            masked(
                                word.mask,
                                values,
                                others.cut(word.base..word.base + WORD),
                                blend,
                            );
                        }
                        _ => {
                            for index in (Word { base: 0, ..word }) {
                                values[index] = change(values[index], others.at(word.base + index));
                            }
                        }
                    }
                }
            }
            Rows::List(_) => unreachable!("lists are not at_full_width"),
        }
    }
}

/// `others` has a row for each of `values`.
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

#[inline(always)]
fn masked<V: Copy, I: Input>(
    mask: u64,
    values: &mut [V; WORD],
    others: I,
    blend: impl Fn(u32, V, V, I::Item) -> V,
) {
    let stand_in = values[mask.trailing_zeros() as usize % WORD];
    let mut lanes = [[0; 8]; 8];
    for (lanes, byte) in lanes.iter_mut().zip(mask.to_le_bytes()) {
        *lanes = LANE_MASKS[usize::from(byte)];
    }
    zip(values, (lanes.as_flattened(), others), |value, (mask, other)| {
        blend(mask, stand_in, value, other)
    });
}
