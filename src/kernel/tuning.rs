//! The thresholds of the vector loops and the sorts, and the pure functions that choose a path by them.
//!
//! Every path gives the same result, so these values change only speed. The factors that are quoted are how
//! much longer a benchmark takes without that path, on one x86-64 core with AVX2. The one thing that they do change is the order
//! of a state's rows in a selection, and that by present counts alone.
//!
//! | job | paths | chosen by |
//! | --- | --- | --- |
//! | picking a state | its list, or a scan of the state bytes into words | [`scans_states`], [`scans_states_for_words`] |
//! | picking a tag | a list, or words | [`lists_set`] |
//! | a loop over selected rows | over their list, or over their words | [`walks_list`] |
//! | one word of those | all 64 lanes under a mask, or row by row | [`takes_all_lanes`] |
//! | sorting | comparisons, or one or two counting passes | [`sorts_by_counting`], [`counts_in_one_pass`] |

use crate::collections::Word;

/// Whether so many `rows` of some states are found by a scan of the whole table. Past one row in eight, that is quicker than their
/// lists, and lets the operations after it run as vectors.
#[inline]
pub(crate) fn scans_states(rows: usize, table_rows: usize) -> bool {
    rows * 8 >= table_rows
}

/// The same for a verb that needs words. The scan reads a cache line for every 64 rows of the table, and so pays down to one in 64.
#[inline]
pub(crate) fn scans_states_for_words(rows: usize, table_rows: usize) -> bool {
    rows * 64 >= table_rows
}

/// Whether a bit set of so many `rows` is picked as a list alone, since its words would hold only a row or two.
#[inline]
pub(crate) fn lists_set(rows: usize, table_rows: usize) -> bool {
    rows * 24 < table_rows
}

/// The fewest rows of a word for which a vector loop over all 64 is quicker, if it changes them. With half of the rows selected
/// that gains 4×, and with one in a thousand, going row by row gains 4.7×.
pub(super) const MIN_ROWS_TO_CHANGE: u32 = 6;
/// The same if it only reads them, which needs no blending.
pub(super) const MIN_ROWS_TO_READ: u32 = 4;

/// Whether a loop goes over all 64 rows of `word` as vectors, and not over the selected ones by themselves.
#[inline(always)]
pub(super) fn takes_all_lanes(word: Word, min_rows: u32) -> bool {
    word.mask.count_ones() >= min_rows
}

/// The most neighbouring words that one vector loop changes. Each loop starts by checking its columns against each other, which
/// for five columns is a third of the time of one word.
pub(super) const WORDS_IN_A_LOOP: usize = 16;

/// How much a loop does for each row, which decides how full its words must be for all 64 lanes to be worth computing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effort {
    /// A little arithmetic on some columns.
    Light,
    /// A routine of some nanoseconds a row, which goes by [blocks](super::Block).
    Heavy,
}

/// Whether a loop is quicker over a list of so many `rows` than over the `words` that hold them.
#[inline]
pub(crate) fn walks_list(rows: usize, words: usize, effort: Effort) -> bool {
    rows < words
        * match effort {
            Effort::Light => 12,
            Effort::Heavy => 40,
        }
}

/// The fewest bytes of a column that are worth a thread, for arithmetic that is bound by memory. Below this,
/// waking the pool costs more than it saves.
pub(super) const BYTES_PER_THREAD: usize = 2 << 20;
/// The fewest blocks that are worth a thread, for work that takes some nanoseconds a row.
pub(super) const BLOCKS_PER_THREAD: usize = 256;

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
