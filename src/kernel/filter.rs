//! Finds the rows whose values pass a test, 64 at a time.

use super::tuning;
use super::{Scalar, apply, at_full_width, vectorised};
use crate::collections::{Rows, WORD, Word};
use fearless_simd::{prelude::*, u8x64};

/// Whether a loop that reads the rows of `word` goes over all 64, as vectors.
#[inline(always)]
fn reads_all(word: Word) -> bool {
    tuning::takes_all_lanes(word, tuning::MIN_ROWS_TO_READ)
}

/// One bit for each of 64 places, set where `test` holds.
#[inline(always)]
pub(crate) fn gather_bits<S: Simd>(simd: S, test: impl Fn(usize) -> bool) -> u64 {
    let mut bytes = [0_u8; WORD];
    for (index, slot) in bytes.iter_mut().enumerate() {
        *slot = u8::from(test(index));
    }
    !u8x64::from_slice(simd, &bytes).simd_eq(0).to_bitmask()
}

/// The part of `word` whose values pass. `test` may also be given the word's other values.
#[inline(always)]
pub(crate) fn passing<S: Simd, T: Copy>(
    simd: S,
    word: Word,
    values: &[T],
    test: impl Fn(T) -> bool,
) -> Word {
    passing_both(simd, word, values, values, |value, _| test(value))
}

/// As [`passing`], for a test of two columns.
#[inline(always)]
pub(crate) fn passing_both<S: Simd, T: Copy, U: Copy>(
    simd: S,
    word: Word,
    values: &[T],
    others: &[U],
    test: impl Fn(T, U) -> bool,
) -> Word {
    let values = &values[word.base..];
    let others = &others[word.base..];
    let mut mask = 0;
    match (values.first_chunk::<WORD>(), others.first_chunk::<WORD>()) {
        (Some(values), Some(others)) if reads_all(word) => {
            mask = word.mask & gather_bits(simd, |index| test(values[index], others[index]));
        }
        _ => {
            for index in (Word { base: 0, ..word }) {
                mask |= u64::from(test(values[index], others[index])) << index;
            }
        }
    }
    Word { mask, ..word }
}

/// Sets `out[row - word.base]` to `map` of the value of each row of `word`. It may do the same for the word's
/// other rows.
#[inline(always)]
pub(crate) fn map_word<T: Copy, U>(
    word: Word,
    values: &[T],
    out: &mut [U; WORD],
    map: impl Fn(T) -> U,
) {
    match values[word.base..].first_chunk::<WORD>() {
        Some(block) if reads_all(word) => {
            for (out, &value) in out.iter_mut().zip(block) {
                *out = map(value);
            }
        }
        _ => {
            for index in (Word { base: 0, ..word }) {
                out[index] = map(values[word.base + index]);
            }
        }
    }
}

/// Appends the rows of `word`. They are written four at a time and the excess is cut off, since a
/// branch on a random count costs more than the extra stores.
#[inline(always)]
pub(crate) fn append(mut word: Word, out: &mut Vec<u32>) {
    if word.mask == u64::MAX {
        return out.extend(word.base as u32..(word.base + WORD) as u32);
    }
    let end = out.len() + word.mask.count_ones() as usize;
    loop {
        out.extend_from_slice(&std::array::from_fn::<u32, 4, _>(|_| {
            let row = word.base as u32 + word.mask.trailing_zeros();
            word.mask &= word.mask.wrapping_sub(1);
            row
        }));
        if word.mask == 0 {
            return out.truncate(end);
        }
    }
}

/// The words of the rows below `values.len()` whose values pass, less those that are empty.
pub(crate) fn scan(values: &[u8], test: impl Fn(u8) -> bool + Copy, words: &mut Vec<Word>) {
    words.resize(values.len() / WORD + 1, Word::default());
    let (blocks, rest) = values.as_chunks::<WORD>();
    let mut count = at_full_width!(|simd| {
        let (mut count, words) = (0, words.as_mut_slice());
        for (index, block) in blocks.iter().enumerate() {
            let mask = gather_bits(simd, |lane| test(block[lane]));
            words[count] = Word { base: index * WORD, mask };
            count += usize::from(mask != 0);
        }
        count
    });
    let mask = rest.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(test(value)));
    words[count] = Word { base: blocks.len() * WORD, mask };
    count += usize::from(mask != 0);
    words.truncate(count);
}

/// Fills `list` with the rows of `words`, of which there are `count`, `among` about so many words.
pub(crate) fn list(
    words: impl Iterator<Item = Word>,
    count: usize,
    among: usize,
    list: &mut Vec<u32>,
) {
    /// Each word writes `N` rows at a time whether it has them or not, and the next word writes over the excess. With an `N` that
    /// few words exceed, there is no branch to mispredict.
    #[inline(always)]
    fn write<const N: usize>(words: impl Iterator<Item = Word>, list: &mut [u32]) {
        let mut length = 0;
        for Word { base, mut mask } in words {
            let places = list[length..][..WORD.next_multiple_of(N)].as_chunks_mut::<N>().0;
            length += mask.count_ones() as usize;
            for places in places {
                for place in places {
                    *place = base as u32 + mask.trailing_zeros();
                    mask &= mask.wrapping_sub(1);
                }
                if mask == 0 {
                    break;
                }
            }
        }
    }
    list.resize(count + 2 * WORD, 0);
    vectorised!(|_| if count < 3 * among {
        write::<4>(words, list)
    } else {
        write::<12>(words, list)
    });
    list.truncate(count);
}

/// Appends those rows of `words` whose values pass.
#[inline]
pub(crate) fn collect_words<T: Copy>(
    words: impl Iterator<Item = Word>,
    values: &[T],
    test: impl Fn(T) -> bool + Copy,
    out: &mut Vec<u32>,
) {
    at_full_width!(|simd| {
        for word in words {
            append(passing(simd, word, values, test), out);
        }
    });
}

/// Appends those of `rows` whose values pass, in order.
pub(crate) fn collect<T: Copy>(
    rows: Rows,
    values: &[T],
    test: impl Fn(T) -> bool + Copy,
    out: &mut Vec<u32>,
) {
    match rows {
        Rows::Span(start, end) => collect_words(Word::covering(start..end), values, test, out),
        Rows::Words(words) | Rows::Scattered(words, _) => {
            collect_words(words.iter().copied(), values, test, out)
        }
        Rows::List(list) => out.extend(list.iter().filter(|&&row| test(values[row as usize]))),
    }
}

/// Subtracts `amount` from each of `rows`, and appends those that are now at or below zero.
pub(crate) fn count_down<T: Scalar>(rows: Rows, values: &mut [T], amount: T, out: &mut Vec<u32>) {
    let expired = |value: T| value <= T::zeroed();
    match rows {
        Rows::List(list) => {
            for &row in list {
                let value = &mut values[row as usize];
                *value = value.minus(amount);
                if expired(*value) {
                    out.push(row);
                }
            }
        }
        // A span is changed and tested in one pass, while each block is in the cache.
        Rows::Span(start, end) => at_full_width!(|simd| {
            let (blocks, rest) = values[start..end].as_chunks_mut::<WORD>();
            for (index, block) in blocks.iter_mut().enumerate() {
                apply::zip(&mut block[..], (), WORD, |value, ()| value.minus(amount));
                let mask = gather_bits(simd, |lane| expired(block[lane]));
                append(Word { base: start + index * WORD, mask }, out);
            }
            for (row, value) in (end - rest.len()..end).zip(rest) {
                *value = value.minus(amount);
                out.extend(expired(*value).then_some(row as u32));
            }
        }),
        Rows::Words(_) | Rows::Scattered(..) => {
            apply::update::<T>(rows, values, move |value| value.minus(amount));
            collect(rows, values, expired, out);
        }
    }
}

/// As `Vec::retain` for the keys from index `start` on, but with no branch on the answer.
#[inline]
pub(crate) fn retain_from(start: usize, keys: &mut Vec<u32>, mut keep: impl FnMut(usize) -> bool) {
    let mut kept = start;
    for index in start..keys.len() {
        let key = keys[index];
        keys[kept] = key;
        kept += usize::from(keep(key as usize));
    }
    keys.truncate(kept);
}
