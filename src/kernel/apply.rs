//! Changes the selected values of a column in place.

use super::vectorised;
use crate::collections::{Rows, WORD, Word};
use crate::parallel;
use crate::work::Counter;

/// Below this many bytes per thread, waking the pool costs more than it saves.
const GRAIN_BYTES: usize = 2 << 20;
/// A word with fewer rows than this is walked bit by bit.
const FEW_ROWS: u32 = 6;

/// `value = op(value)`. `op` sees only selected values, but may see one more than once.
#[inline]
pub(crate) fn update<T: Copy + Send>(
    rows: Rows,
    values: &mut [T],
    op: impl Fn(T) -> T + Sync + Copy,
) {
    let nothing = vec![(); values.len()];
    combine::<T, ()>(rows, values, &nothing, move |value, ()| op(value));
}

/// `value = op(value, other)`, where `other` is in the same row of `others`.
#[inline]
pub(crate) fn combine<T: Copy + Send, U: Copy + Sync>(
    rows: Rows,
    values: &mut [T],
    others: &[U],
    op: impl Fn(T, U) -> T + Sync + Copy,
) {
    Counter::RowsVisited.add(rows.work());
    if let Rows::List(list) = rows {
        for &row in list {
            let row = row as usize;
            values[row] = op(values[row], others[row]);
        }
        return;
    }
    let threads = parallel::threads_for(rows.work(), GRAIN_BYTES / size_of::<T>());
    let whole = Piece { rows, first: 0, values, others };
    parallel::split(whole, threads, &Piece::halve, &|Piece { rows, first, values, others }| {
        vectorised!(_ => on_this_thread::<T, U>(rows, first, values, others, op));
    });
}

/// Some rows, with the parts of two columns that start at row `first`.
struct Piece<'a, T, U> {
    rows: Rows<'a>,
    first: usize,
    values: &'a mut [T],
    others: &'a [U],
}

impl<T, U> Piece<'_, T, U> {
    fn halve(self) -> Result<(Self, Self), Self> {
        let Some((low, middle, high)) = self.rows.halves() else { return Err(self) };
        let values = self.values.split_at_mut(middle - self.first);
        let others = self.others.split_at(middle - self.first);
        Ok((
            Self { rows: low, first: self.first, values: values.0, others: others.0 },
            Self { rows: high, first: middle, values: values.1, others: others.1 },
        ))
    }
}

#[inline(always)]
fn on_this_thread<T: Copy, U: Copy>(
    rows: Rows,
    first: usize,
    values: &mut [T],
    others: &[U],
    op: impl Fn(T, U) -> T + Copy,
) {
    match rows {
        Rows::Span(start, end) => {
            let span = start - first..end - first;
            let values = &mut values[span.clone()];
            let others = &others[span];
            // A store that straddles two cache lines costs double, so reach a boundary first.
            let head = values.as_ptr().align_offset(64).min(values.len());
            let values = values.split_at_mut(head);
            let others = others.split_at(head);
            zip(values.0, others.0, op);
            zip(values.1, others.1, op);
        }
        Rows::Words(words) => {
            for &word in words {
                let values = &mut values[word.base - first..];
                let others = &others[word.base - first..];
                match (values.first_chunk_mut::<WORD>(), others.first_chunk::<WORD>()) {
                    (Some(values), Some(others)) if word.mask == u64::MAX => {
                        zip(values, others, op)
                    }
                    (Some(values), Some(others)) if word.mask.count_ones() >= FEW_ROWS => {
                        blend(word.mask, values, others, op);
                    }
                    _ => {
                        for index in (Word { base: 0, ..word }) {
                            values[index] = op(values[index], others[index]);
                        }
                    }
                }
            }
        }
        Rows::List(_) => unreachable!("lists are not vectorised"),
    }
}

#[inline(always)]
pub(crate) fn zip<T: Copy, U: Copy>(values: &mut [T], others: &[U], op: impl Fn(T, U) -> T) {
    for (value, &other) in values.iter_mut().zip(others) {
        *value = op(*value, other);
    }
}

#[inline(always)]
fn blend<T: Copy, U: Copy>(
    mask: u64,
    values: &mut [T; WORD],
    others: &[U; WORD],
    op: impl Fn(T, U) -> T,
) {
    // Holes borrow a selected value, and their results are thrown away.
    let stand_in = values[mask.trailing_zeros() as usize];
    let halves = values.as_chunks_mut::<32>().0.iter_mut().zip(others.as_chunks::<32>().0);
    for ((values, others), mask) in halves.zip([mask as u32, (mask >> 32) as u32]) {
        for lane in 0..32 {
            let selected = mask & (1 << lane) != 0;
            let changed = op(if selected { values[lane] } else { stand_in }, others[lane]);
            values[lane] = if selected { changed } else { values[lane] };
        }
    }
}
