//! Radix sorting for depth keys and row lists.

use super::vectorised;
use fearless_simd::{prelude::*, u32x16};

const DIGIT_BITS: u32 = 11;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// Below this, clearing the buckets costs more than comparing.
const FEW: usize = 512;

/// An integer that orders as `value` does, with both zeros equal and NaN last.
#[inline(always)]
pub(crate) fn rank(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u32::MAX } else { bits ^ ((bits as i32 >> 31) as u32 | 1 << 31) }
}

/// Sorts rows ascending.
#[inline]
pub(crate) fn rows(rows: &mut Vec<u32>, spare: &mut Vec<u32>) {
    if rows.len() < FEW {
        rows.sort_unstable();
    } else if !rows.is_sorted() {
        radix(rows, spare, |row| row);
    }
}

/// Sorts rows that are all different, as a query's are. Up to 32 are placed by counting the smaller
/// ones, since a comparison sort of so few is mostly mispredicted branches.
#[inline]
pub(crate) fn distinct_rows(rows: &mut Vec<u32>, spare: &mut Vec<u32>) {
    match rows.len() {
        0 | 1 => {}
        2 => (rows[0], rows[1]) = (rows[0].min(rows[1]), rows[0].max(rows[1])),
        3..=32 => vectorised!(simd => {
            let mut given = [u32::MAX; 32];
            given[..rows.len()].copy_from_slice(rows);
            let (low, high) = (u32x16::from_slice(simd, &given[..16]), u32x16::from_slice(simd, &given[16..]));
            for &row in &given[..rows.len()] {
                let smaller = low.simd_lt(row).to_bitmask() | high.simd_lt(row).to_bitmask() << 16;
                rows[smaller.count_ones() as usize] = row;
            }
        }),
        _ => self::rows(rows, spare),
    }
}

/// Sorts keys ascending, given that their low halves ascend already.
pub(crate) fn by_high_half(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if keys.len() < FEW {
        keys.sort_unstable();
    } else {
        radix(keys, spare, |key| (key >> 32) as u32);
    }
}

/// Sorts keys ascending. Each high half should come only a few times.
pub(crate) fn pairs(keys: &mut Vec<u64>, spare: &mut Vec<u64>) {
    if !keys.is_sorted() {
        by_high_half(keys, spare);
        keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).for_each(<[u64]>::sort_unstable);
    }
}

/// Stable. Only the bits that differ between keys are sorted on.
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
        let mut total = 0;
        for place in &mut places {
            total += std::mem::replace(place, total);
        }
        let sorted = spare.as_mut_slice();
        for &item in items.iter() {
            let place = &mut places[digit(item)];
            sorted[*place as usize] = item;
            *place += 1;
        }
        std::mem::swap(items, spare);
    }
}
