//! The thresholds of the vector loops and the sorts, and the pure functions that choose a path by them.
//!
//! Every path gives the same result, so these values change only speed. The factors that are quoted are how
//! much longer a benchmark takes without that path, on one x86-64 core with AVX2.

use crate::collections::Word;

/// How the selected rows among 64 neighbouring values are visited.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum WordPath {
    /// All are selected, and take a plain vector loop.
    Full,
    /// All 64 are computed as vectors, and a mask keeps the selected ones: 4× when half are selected.
    Masked,
    /// Each selected row is visited by itself: 4.7× when one row in a thousand is selected.
    RowByRow,
}

/// The fewest rows of a word for which a vector loop over all 64 is quicker, if it changes them.
pub(super) const MIN_ROWS_TO_CHANGE: u32 = 6;
/// The same if it only reads them, which needs no blending.
pub(super) const MIN_ROWS_TO_READ: u32 = 4;

#[inline(always)]
pub(super) fn word_path(word: Word, min_rows: u32) -> WordPath {
    match word.mask {
        u64::MAX => WordPath::Full,
        mask if mask.count_ones() >= min_rows => WordPath::Masked,
        _ => WordPath::RowByRow,
    }
}

/// The fewest bytes of a column that are worth a thread, for arithmetic that is bound by memory. Below this,
/// waking the pool costs more than it saves.
pub(super) const BYTES_PER_THREAD: usize = 2 << 20;
/// The fewest rows that are worth a thread, for work that takes some nanoseconds a row.
pub(super) const SLOW_ROWS_PER_THREAD: usize = 1 << 14;

/// How many rows ahead a walk of a list prefetches: about as many as it gets through in one cache miss.
pub(super) const PREFETCH_DISTANCE: usize = 24;

/// The bits that one counting pass sorts on. Its 2,048 counters take 8 KB, and so stay in the first-level cache.
pub(super) const DIGIT_BITS: u32 = 11;
pub(super) const BUCKETS: usize = 1 << DIGIT_BITS;
/// Below this many keys, clearing the counters costs more than a comparison sort.
const MIN_KEYS_TO_COUNT: usize = 512;

/// Whether `len` keys are sorted by counting passes, and not by comparisons: 1.5× for a query of 5,000 rows.
#[inline]
pub(super) fn sorts_by_counting(len: usize) -> bool {
    len >= MIN_KEYS_TO_COUNT
}

/// Whether digits of `bits` bits are sorted in one counting pass, and not in two. One pass can afford twice the
/// usual counters, since it needs no second set: 1.3× for 1,000 moving sprites.
#[inline(always)]
pub(super) fn counts_in_one_pass(bits: u32) -> bool {
    bits <= DIGIT_BITS + 1
}

/// A digit has this many more bits than an index, so that few ranks share one: 4 to 8 values for each rank.
pub(super) const SPARE_DIGIT_BITS: u32 = 2;
/// The moves for each key, on average, after which an insertion sort gives way to a radix sort.
pub(super) const INSERTION_MOVES_PER_KEY: usize = 4;
