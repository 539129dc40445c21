//! Sorts many ranks, each with its index.
//!
//! Each rank is cut down to a *digit* with a few times as many values as there are ranks, spread evenly from the least to the
//! greatest. One or two counting passes over 32-bit entries order the digits, and an insertion sort mends the few ranks that share one.

use super::sort::{BUCKETS, DIGIT_BITS, FEW, by_high_half, counts_to_starts};
use super::vectorised;

#[derive(Debug, Default)]
pub(crate) struct RankSorter {
    /// By index, and then the indices in order.
    digits: Vec<u32>,
    /// The high part of each digit above its index, in the order of the low parts.
    entries: Vec<u32>,
    places: Vec<u32>,
    spare: Vec<u64>,
}

/// The value that [`rank`](super::sort::rank) was given.
#[inline(always)]
fn unrank(rank: u32) -> f32 {
    f32::from_bits(rank ^ ((!rank as i32 >> 31) as u32 | 1 << 31))
}

#[inline(always)]
fn key(rank: u32, index: u32) -> u64 {
    u64::from(rank) << 32 | u64::from(index)
}

impl RankSorter {
    /// Fills `keys` with each rank above its index, ascending, and says whether they were in order. `are_floats` says that they
    /// come from [`rank`](super::sort::rank). If they do not and were in order, `keys` only gets its length.
    pub fn sort(&mut self, ranks: &[u32], are_floats: bool, keys: &mut Vec<u64>) -> bool {
        keys.resize(ranks.len(), 0);
        let in_order = |keys: &mut [u64]| {
            vectorised!(|_| keys
                .iter_mut()
                .zip(ranks)
                .zip(0..)
                .for_each(|((slot, &rank), index)| *slot = key(rank, index)))
        };
        let ascends =
            |ranks: &[u32]| ranks.iter().zip(&ranks[1..]).fold(true, |all, (a, b)| all & (a <= b));
        if vectorised!(|_| (0..ranks.len())
            .step_by(256)
            .all(|start| ascends(&ranks[start..ranks.len().min(start + 257)])))
        {
            if are_floats {
                in_order(keys);
            }
            return true;
        }
        if ranks.len() < FEW || !self.count(ranks, are_floats, keys) {
            // They are few or bunched, so nothing less than all the bits will do.
            in_order(keys);
            by_high_half(keys, &mut self.spare);
        }
        false
    }

    fn count(&mut self, ranks: &[u32], are_floats: bool, keys: &mut [u64]) -> bool {
        let (least, most) = vectorised!(|_| ranks
            .iter()
            .fold((u32::MAX, 0), |(least, most), &rank| (rank.min(least), rank.max(most))));
        let index_bits = ranks.len().ilog2() + 1;
        let needed = (most - least).ilog2() + 1;
        let bits =
            (index_bits + 2).min(2 * DIGIT_BITS).min(DIGIT_BITS + 32 - index_bits).min(needed);
        let width = unrank(most) - unrank(least);
        self.digits.resize(ranks.len(), 0);
        let digits = self.digits.iter_mut().zip(ranks);
        if are_floats && needed > bits && width > 1e-20 && width < 1e30 {
            let (start, per_unit) = (unrank(least), ((1 << bits) - 2) as f32 / width);
            // Adding 2²³ leaves the rounded value in the low bits.
            let digit =
                |rank| ((unrank(rank) - start) * per_unit + 8_388_608.0).to_bits() % (1 << 23);
            vectorised!(|_| digits.for_each(|(slot, &rank)| *slot = digit(rank)));
        } else {
            vectorised!(
                |_| digits.for_each(|(slot, &rank)| *slot = (rank - least) >> (needed - bits))
            );
        }
        let indices = vectorised!(|_| self.place(bits, index_bits));
        keys.iter_mut()
            .zip(indices)
            .for_each(|(slot, &index)| *slot = key(ranks[index as usize], index));
        needed == bits || insertion_sort(keys)
    }

    /// The indices in the order of their digits, which have `bits` bits.
    #[inline(always)]
    fn place(&mut self, bits: u32, index_bits: u32) -> &[u32] {
        let low_bits =
            if bits <= DIGIT_BITS + 1 { bits } else { bits - (bits / 2).min(32 - index_bits) };
        self.places.clear();
        self.places.resize(3 * BUCKETS, 0);
        // Filling it in order brings it into the cache, where scattered stores would each wait their turn.
        self.entries.clear();
        self.entries.resize(self.digits.len(), 0);
        let (highs, lows) = self.places.split_at_mut(BUCKETS);
        let (lows, digits, entries) =
            (&mut lows[..2 * BUCKETS], self.digits.as_mut_slice(), self.entries.as_mut_slice());
        let low = |digit: u32| (digit & ((1 << low_bits) - 1)) as usize % (2 * BUCKETS);
        let next = |place: &mut u32| std::mem::replace(place, *place + 1) as usize;
        if low_bits == bits {
            digits.iter().for_each(|&digit| lows[low(digit)] += 1);
            counts_to_starts(lows, 0);
            digits
                .iter()
                .zip(0..)
                .for_each(|(&digit, index)| entries[next(&mut lows[low(digit)])] = index);
            return entries;
        }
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

/// For keys that are nearly in order. It gives up, and says so, if they are not.
#[inline(never)]
fn insertion_sort(keys: &mut [u64]) -> bool {
    let mut budget = 4 * keys.len();
    // The two greatest so far stay in registers, where a key sinks past one with no branch.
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
