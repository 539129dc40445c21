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

/// Fills `keys` with each rank above its index, ascending, given that the ranks are runs of these lengths that ascend.
pub(crate) fn merge_runs(
    ranks: &[u32],
    lengths: impl Iterator<Item = usize>,
    keys: &mut Vec<u64>,
    spare: &mut Vec<u64>,
) {
    keys.clear();
    keys.extend(ranks.iter().zip(0..).map(|(&rank, index)| u64::from(rank) << 32 | index));
    let mut lengths = lengths.filter(|&length| length > 0);
    let (Some(first), Some(second), None) = (lengths.next(), lengths.next(), lengths.next()) else {
        return by_high_half(keys, spare);
    };
    // From both ends at once and with no branch, so that two chains of loads overlap.
    spare.resize(keys.len(), 0);
    let (mut left, mut right) = (0..first, first..first + second);
    let (mut low, mut high) = (0, keys.len());
    while left.len() > 1 && right.len() > 1 {
        let (a, b) = (keys[left.start], keys[right.start]);
        let (y, z) = (keys[left.end - 1], keys[right.end - 1]);
        high -= 1;
        (spare[low], spare[high]) = (a.min(b), y.max(z));
        low += 1;
        left = left.start + usize::from(a < b)..left.end - usize::from(y > z);
        right = right.start + usize::from(a > b)..right.end - usize::from(y < z);
    }
    // At most one is left of one run, and it goes somewhere in the rest of the other.
    let (few, many) = if left.len() < right.len() {
        (&keys[left], &keys[right])
    } else {
        (&keys[right], &keys[left])
    };
    let place = few.first().map_or(0, |key| many.partition_point(|other| other < key));
    spare[low..high]
        .iter_mut()
        .zip(many[..place].iter().chain(few).chain(&many[place..]))
        .for_each(|(slot, &key)| *slot = key);
    std::mem::swap(keys, spare);
}

/// Sorts many ranks, each with its index.
///
/// Two counting passes place them by their top 22 bits or so, which leaves few out of order, and those by a place or
/// two. The bits are counted from the least rank, and those of a float are first made even, as its value is.
#[derive(Debug, Default)]
pub(crate) struct RankSorter {
    digits: Vec<u32>,
    spare: Vec<u64>,
    places: Vec<u32>,
}

/// The value that [`rank`] was given.
#[inline(always)]
fn unrank(rank: u32) -> f32 {
    f32::from_bits(rank ^ ((!rank as i32 >> 31) as u32 | 1 << 31))
}

impl RankSorter {
    /// Fills `keys` with each rank above its index, ascending. `are_floats` says that they come from [`rank`].
    pub fn sort(&mut self, ranks: &[u32], are_floats: bool, keys: &mut Vec<u64>) {
        let key = |index: usize, rank: u32| u64::from(rank) << 32 | index as u64;
        let (least, most, is_sorted) = vectorised!(_ => (
            ranks.iter().fold(u32::MAX, |least, &rank| least.min(rank)),
            ranks.iter().fold(0, |most, &rank| most.max(rank)),
            ranks.chunks(256).all(|ranks| ranks.iter().zip(&ranks[1..]).fold(true, |all, (a, b)| all & (a <= b)))
                && (256..ranks.len()).step_by(256).all(|index| ranks[index - 1] <= ranks[index]),
        ));
        keys.resize(ranks.len(), 0);
        if is_sorted || ranks.len() < FEW {
            vectorised!(_ => keys.iter_mut().zip(ranks).enumerate().for_each(|(index, (slot, &rank))| *slot = key(index, rank)));
            if !is_sorted {
                keys.sort_unstable();
            }
            return;
        }
        // Enough for some sixteen places to a rank, so that few share one.
        let mut bits = (ranks.len().ilog2() + 5).min(2 * DIGIT_BITS);
        let needed = (most - least).ilog2() + 1;
        let width = unrank(most) - unrank(least);
        self.digits.resize(ranks.len(), 0);
        let digits = self.digits.iter_mut().zip(ranks);
        if are_floats && needed > bits && width > 1e-20 && width < 1e30 {
            let (start, per_unit) = (unrank(least), ((1 << bits) - 2) as f32 / width);
            // Adding 2²³ leaves the rounded value in the low bits.
            let digit =
                |rank| ((unrank(rank) - start) * per_unit + 8_388_608.0).to_bits() % (1 << 23);
            vectorised!(_ => digits.for_each(|(slot, &rank)| *slot = digit(rank)));
        } else {
            bits = bits.min(needed);
            vectorised!(_ => digits.for_each(|(slot, &rank)| *slot = (rank - least) >> (needed - bits)));
        }
        self.place(bits, keys, |index| key(index, ranks[index]));
        if needed > bits && !insertion_sort(keys) {
            // They are bunched, so nothing less than all the bits will do.
            keys.iter_mut()
                .zip(ranks)
                .enumerate()
                .for_each(|(index, (slot, &rank))| *slot = key(index, rank));
            by_high_half(keys, &mut self.spare);
        }
    }

    /// Puts the key of each index in the order of its digit, which has `bits` bits.
    #[inline(always)]
    fn place(&mut self, bits: u32, keys: &mut [u64], key: impl Fn(usize) -> u64) {
        let low_bits = if bits <= DIGIT_BITS + 1 { 0 } else { bits / 2 };
        self.places.clear();
        self.places.resize(3 * BUCKETS, 0);
        let (lows, highs) = self.places.split_at_mut(BUCKETS);
        let highs = &mut highs[..2 * BUCKETS];
        let low = |digit: u32| (digit & ((1 << low_bits) - 1)) as usize % BUCKETS;
        let high = |digit: u32| (digit >> low_bits) as usize % (2 * BUCKETS);
        let next = |place: &mut u32| std::mem::replace(place, *place + 1) as usize;
        if low_bits == 0 {
            self.digits.iter().for_each(|&digit| highs[high(digit)] += 1);
            counts_to_starts(highs, 0);
            self.digits
                .iter()
                .enumerate()
                .for_each(|(index, &digit)| keys[next(&mut highs[high(digit)])] = key(index));
            return;
        }
        for &digit in &self.digits {
            lows[low(digit)] += 1;
            highs[high(digit)] += 1;
        }
        counts_to_starts(lows, 0);
        counts_to_starts(highs, 0);
        self.spare.resize(keys.len(), 0);
        let spare = self.spare.as_mut_slice();
        for (index, &digit) in self.digits.iter().enumerate() {
            spare[next(&mut lows[low(digit)])] = u64::from(digit) << 32 | index as u64;
        }
        for &entry in &*spare {
            keys[next(&mut highs[high((entry >> 32) as u32)])] = key(entry as u32 as usize);
        }
    }
}

/// Replaces each count with the start of its bucket, and gives the end of the last.
#[inline(always)]
pub(crate) fn counts_to_starts(counts: &mut [u32], start: u32) -> u32 {
    counts.iter_mut().fold(start, |next, count| next + std::mem::replace(count, next))
}

/// For keys that are nearly in order. It gives up, and says so, if they are not.
fn insertion_sort(keys: &mut [u64]) -> bool {
    let mut budget = 4 * keys.len();
    let mut greatest = keys[0];
    for index in 1..keys.len() {
        // Swapping with the one before takes no branch, and is nearly always enough.
        let key = keys[index].min(greatest);
        greatest = keys[index].max(greatest);
        let mut place = index - 1;
        while place > 0 && keys[place - 1] > key {
            keys[place] = keys[place - 1];
            place -= 1;
            budget = budget.saturating_sub(1);
        }
        keys[place] = key;
        if budget == 0 {
            return false;
        }
    }
    keys[keys.len() - 1] = greatest;
    true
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
