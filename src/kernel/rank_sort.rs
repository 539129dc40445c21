//! Sorts the ranks of a field's sprites. A frame of 100,000 moving sprites takes 1.4 times as long with a plain
//! radix sort.
//!
//! Each rank is cut down to a *digit*, spread evenly from the least rank to the greatest, with a few times as
//! many values as there are ranks. One or two counting passes over 32-bit entries put the digits in order. An
//! insertion sort then puts right the few ranks that share a digit.
//!
//! ```text
//! ranks        9.1   0.3   4.6   4.5
//! digits       15    0     7     7
//! counted      0.3   4.6   4.5   9.1
//! insertion    0.3   4.5   4.6   9.1
//! ```
//!
//! If the ranks are so clustered that many share a digit, the insertion sort gives up, and a radix sort does it all.

use super::sort::{by_high_half, counts_to_starts, key};
use super::tuning::{self, BUCKETS, DIGIT_BITS};
use super::vectorised;

/// The buffers of the sort.
#[derive(Debug, Default)]
pub(crate) struct RankSorter {
    /// The digit of each rank. The second pass overwrites them with the sorted indices.
    digits: Vec<u32>,
    /// The result of the first pass. If there is a second, each index has the high part of its digit packed over it.
    entries: Vec<u32>,
    /// The counters of both passes.
    places: Vec<u32>,
    spare: Vec<u64>,
}

/// The value that [`rank`](super::sort::rank) was given.
#[inline(always)]
fn unrank(rank: u32) -> f32 {
    f32::from_bits(rank ^ ((!rank as i32 >> 31) as u32 | 1 << 31))
}

impl RankSorter {
    /// Overwrites `keys` with a [`key`] of each rank and its index, ascending. `are_floats` says that the ranks come
    /// from [`rank`](super::sort::rank), so that it is their values which are likely to be evenly spread.
    pub fn sort(&mut self, ranks: &[u32], are_floats: bool, keys: &mut Vec<u64>) {
        debug_assert_eq!(keys.len(), ranks.len(), "there is room for a key for each rank");
        let counts = tuning::sorts_by_counting(ranks.len()) && !ranks.is_sorted();
        if !(counts && self.sort_by_digits(ranks, are_floats, keys)) {
            for (index, (slot, &rank)) in keys.iter_mut().zip(ranks).enumerate() {
                *slot = key(rank, index);
            }
            by_high_half(keys, &mut self.spare);
        }
    }

    /// Returns false, and leaves rubbish in `keys`, if too many ranks share a digit.
    fn sort_by_digits(&mut self, ranks: &[u32], are_floats: bool, keys: &mut [u64]) -> bool {
        // Choose the bits of a digit. Two passes have to cover them, the high part has to fit in an entry beside an
        // index, and more than would tell all the ranks apart are of no use.
        let (least, most) = vectorised!(|_| extremes(ranks));
        debug_assert!(least < most, "equal ranks are sorted already");
        let index_bits = ranks.len().ilog2() + 1;
        let exact_bits = (most - least).ilog2() + 1;
        let limits = [2 * DIGIT_BITS, DIGIT_BITS + 32 - index_bits, exact_bits];
        let bits = limits.into_iter().fold(index_bits + tuning::SPARE_DIGIT_BITS, u32::min);

        // The bits of floats crowd together away from zero, so floats are spread by their values, if the range of
        // those is fit to divide by.
        let width = unrank(most) - unrank(least);
        self.digits.resize(ranks.len(), 0);
        let digits = self.digits.iter_mut().zip(ranks);
        if are_floats && exact_bits > bits && width > 1e-20 && width < 1e30 {
            let (start, per_unit) = (unrank(least), ((1 << bits) - 2) as f32 / width);
            // Adding 2²³ leaves the rounded value in the low bits.
            let digit =
                |rank| ((unrank(rank) - start) * per_unit + 8_388_608.0).to_bits() % (1 << 23);
            vectorised!(|_| digits.for_each(|(slot, &rank)| *slot = digit(rank)));
        } else {
            let digit = |rank| (rank - least) >> (exact_bits - bits);
            vectorised!(|_| digits.for_each(|(slot, &rank)| *slot = digit(rank)));
        }

        let indices = vectorised!(|_| self.count(bits, index_bits));
        for (slot, &index) in keys.iter_mut().zip(indices) {
            *slot = key(ranks[index as usize], index as usize);
        }
        exact_bits == bits || insertion_sort(keys)
    }

    /// The indices in the order of their digits, which have `bits` bits. Equal digits keep the order of their indices.
    #[inline(always)]
    fn count(&mut self, bits: u32, index_bits: u32) -> &[u32] {
        let high_bits =
            if tuning::counts_in_one_pass(bits) { 0 } else { (bits / 2).min(32 - index_bits) };
        let low_bits = bits - high_bits;
        self.places.clear();
        self.places.resize(3 * BUCKETS, 0);
        // Zeroing the entries in order brings them into the cache, where scattered stores would each wait for a miss.
        self.entries.clear();
        self.entries.resize(self.digits.len(), 0);
        let (highs, lows) = self.places.split_at_mut(BUCKETS);
        let (lows, digits, entries) =
            (&mut lows[..2 * BUCKETS], self.digits.as_mut_slice(), self.entries.as_mut_slice());
        // The remainders change no value, and let the compiler drop its bounds checks.
        let low = |digit: u32| (digit & ((1 << low_bits) - 1)) as usize % (2 * BUCKETS);
        let next = |place: &mut u32| std::mem::replace(place, *place + 1) as usize;
        if high_bits == 0 {
            digits.iter().for_each(|&digit| lows[low(digit)] += 1);
            counts_to_starts(lows, 0);
            for (&digit, index) in digits.iter().zip(0..) {
                entries[next(&mut lows[low(digit)])] = index;
            }
            return entries;
        }
        // Count both parts in one loop, then scatter by the low part, and then by the high part.
        for &digit in &*digits {
            lows[low(digit)] += 1;
            highs[(digit >> low_bits) as usize % BUCKETS] += 1;
        }
        counts_to_starts(lows, 0);
        counts_to_starts(highs, 0);
        for (&digit, index) in digits.iter().zip(0..) {
            entries[next(&mut lows[low(digit)])] = digit >> low_bits << index_bits | index;
        }
        for &entry in &*entries {
            digits[next(&mut highs[(entry >> index_bits) as usize % BUCKETS])] =
                entry & ((1 << index_bits) - 1);
        }
        digits
    }
}

/// The least and the greatest.
#[inline(always)]
fn extremes(ranks: &[u32]) -> (u32, u32) {
    ranks.iter().fold((u32::MAX, 0), |(least, most), &rank| (rank.min(least), rank.max(most)))
}

/// Sorts keys that are nearly in order. If they are not, it returns false, and some keys may have been lost.
#[inline(never)]
fn insertion_sort(keys: &mut [u64]) -> bool {
    let mut budget = tuning::INSERTION_MOVES_PER_KEY * keys.len();
    // The two greatest keys so far stay in registers, so a key that belongs between them takes no branch.
    let (mut second, mut greatest) = (0, keys[0]);
    for index in 1..keys.len() {
        let key = keys[index].min(greatest);
        greatest = keys[index].max(greatest);
        let mut place = index - 1;
        if key >= second {
            second = key;
        } else {
            while place > 0 && keys[place - 1] > key {
                keys[place] = keys[place - 1];
                place -= 1;
            }
            let Some(left) = budget.checked_sub(index - place) else { return false };
            budget = left;
        }
        keys[place] = key;
    }
    keys[keys.len() - 1] = greatest;
    true
}
