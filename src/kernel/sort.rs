//! Radix sorting for depth keys and row lists.

use super::sort_network::{self, MOST_KEYS};
use super::tuning::{BUCKETS, DIGIT_BITS, sorts_by_counting};
use super::vectorised;

/// Packs a rank and an index into a *key*, with the rank in the high 32 bits. Keys sort by rank, and then by index.
#[inline(always)]
pub(crate) fn key(rank: u32, index: usize) -> u64 {
    debug_assert!(u32::try_from(index).is_ok(), "an index fits in the low half of a key");
    u64::from(rank) << 32 | index as u64
}

#[inline(always)]
pub(crate) fn rank_of(key: u64) -> u32 {
    (key >> 32) as u32
}

#[inline(always)]
pub(crate) fn index_of(key: u64) -> usize {
    key as u32 as usize
}

/// The *rank* of a float: an integer that orders as `value` does, with both zeros equal and NaN last.
#[inline(always)]
pub(crate) fn rank(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u32::MAX } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) }
}

/// Sorts rows ascending.
pub(crate) fn rows(rows: &mut Vec<u32>, spare: &mut Vec<u32>) {
    if !sorts_by_counting(rows.len()) {
        rows.sort_unstable();
    } else if !rows.is_sorted() {
        radix(rows, spare, |row| row);
    }
}

/// As [`rows`], and quicker for the few that a query usually finds.
pub(crate) fn distinct_rows(rows: &mut Vec<u32>, spare: &mut Vec<u32>) {
    if !few_rows(rows) {
        self::rows(rows, spare);
    }
}

/// Sorts rows ascending if they are few enough to need no spare buffer, and says whether they were.
pub(crate) fn few_rows(rows: &mut Vec<u32>) -> bool {
    match rows.len() {
        0 | 1 => {}
        2 => (rows[0], rows[1]) = (rows[0].min(rows[1]), rows[0].max(rows[1])),
        len @ 3..=MOST_KEYS => vectorised!(|simd| {
            rows.extend_from_slice(&[0; MOST_KEYS]);
            let sorted = rows.first_chunk_mut().expect("it has just been padded");
            let given = *sorted;
            sort_network::sort(simd, &given, len, sorted);
            rows.truncate(len);
        }),
        _ => return false,
    }
    true
}

/// Sorts keys ascending, given that their low halves ascend already.
pub(crate) fn by_high_half(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if !sorts_by_counting(keys.len()) {
        keys.sort_unstable();
    } else if !keys.is_sorted() {
        radix(keys, spare, rank_of);
    }
}

/// Sorts pairs of rows that are packed as keys. It is quickest if each first row is in only a few pairs.
pub(crate) fn pairs(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if !keys.is_sorted() {
        by_high_half(keys, spare);
        keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).for_each(<[u64]>::sort_unstable);
    }
}

/// The length of the prefix of `keys` that passes, in time logarithmic in that length.
#[inline]
pub(crate) fn gallop(keys: &[u64], passes: impl Fn(u64) -> bool) -> usize {
    let mut end = 1;
    while end < keys.len() && passes(keys[end]) {
        end *= 2;
    }
    end / 2 + keys[end / 2..end.min(keys.len())].partition_point(|&key| passes(key))
}

/// Replaces each count with the start of its bucket, and gives the end of the last.
#[inline(always)]
pub(crate) fn counts_to_starts(counts: &mut [u32], start: u32) -> u32 {
    counts.iter_mut().fold(start, |next, count| next + std::mem::replace(count, next))
}

/// A stable radix sort, from the lowest digit up. It skips the low and high bits that all keys share.
fn radix<T: Copy + Default>(items: &mut Vec<T>, spare: &mut Vec<T>, key: impl Fn(T) -> u32) {
    let first = key(items[0]);
    let differing = items.iter().fold(0, |bits, &item| bits | (key(item) ^ first));
    spare.resize(items.len(), T::default());
    for shift in
        (differing.trailing_zeros()..32 - differing.leading_zeros()).step_by(DIGIT_BITS as usize)
    {
        let digit = |item: T| (key(item) >> shift) as usize % BUCKETS;
        let mut places = [0_u32; BUCKETS];
        items.iter().for_each(|&item| places[digit(item)] += 1);
        counts_to_starts(&mut places, 0);
        let sorted = spare.as_mut_slice();
        for &item in items.iter() {
            let place = &mut places[digit(item)];
            sorted[*place as usize] = item;
            *place += 1;
        }
        std::mem::swap(items, spare);
    }
}
