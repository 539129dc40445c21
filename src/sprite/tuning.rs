//! The thresholds of drawing, and the pure functions that choose a path by them.
//!
//! Whichever path is chosen, a draw list holds the same sprites in the same order, so these values change
//! only speed. `tests/engine/draw_paths.rs` forces each choice. The factors that are quoted are how much
//! longer a frame of 100,000 rows takes without that path, on one x86-64 core with AVX2.
//!
//! | choice | made by | used in |
//! | --- | --- | --- |
//! | find the rows of an area by the grid, or test every row | [`culls_by_grid`] | `visible/cull.rs` |
//! | find large sprites by their list or by the grid | [`scans_size_class`] | `visible/cull.rs` |
//! | splice edits into a layer's order, or sort it again | [`splice_budget`] | `visible/sorted.rs` |
//! | merge layers by stretches or by sorting | [`merges_stretches`] | `list/merge.rs` |
//! | draw a stretch from its layer, or from the mixed order | [`LONG_STRETCH`] | `list/merge.rs` |

use crate::collections::Word;

/// The most edits that are worth splicing into an order of `shown` sprites. One costs about as much as sorting eight sprites, and a
/// sort has a fixed cost of about 64 edits.
pub(super) fn splice_budget(shown: usize) -> usize {
    64 + shown / 8
}

/// Whether to ask the grid for the rows in an area, whose cells have `cost` of the `live` ones. Moving rows are tested one by one
/// in any case, so once they are half, it is quicker to test every row. So it is for an area with a quarter of them.
pub(super) fn culls_by_grid(moving: usize, cost: impl FnOnce() -> usize, live: usize) -> bool {
    2 * moving < live && 4 * cost() < live
}

/// How many rows that are out of view lose their slots at once, at the least, while `shown` are in view. With fewer to take, the layer
/// grows instead. So a layer has about a quarter more slots than it has ever shown sprites.
pub(super) fn eviction_batch(shown: usize) -> usize {
    64 + shown / 4
}

/// Whether a size class of large sprites is culled by testing all its `members`, and not by asking the grid,
/// which would look at `grid_cost` rows of every size: 8× for ten giants among small sprites.
pub(super) fn scans_size_class(members: usize, grid_cost: usize) -> bool {
    members < grid_cost
}

/// Sprites whose reaches differ by no more than this factor share one culling margin. A wider margin only
/// lists more sprites that are just out of view, while each size class is culled again in every frame.
pub(super) const SHARED_MARGIN_FACTOR: f32 = 4.0;
/// All reaches below this many world units are one size class, so that a shrinking sprite does not pass
/// through dozens of classes.
pub(super) const LEAST_REACH: f32 = 1.0 / 64.0;

/// Finding a stretch costs about as much as sorting this many sprites, plus one for each layer.
const STRETCH_COST: usize = 8;

/// Whether `layers` with `sprites` in all are merged by taking whole stretches, of which there would be about `stretches`. Otherwise
/// they are sorted together.
pub(super) fn merges_stretches(stretches: usize, layers: usize, sprites: usize) -> bool {
    stretches * (STRETCH_COST + layers) <= sprites
}

/// Copying and sending the slots of this many sprites costs about as much as a draw call.
pub(super) const LONG_STRETCH: usize = 4096;

/// How many sprites the CPU plays at a time, while it prefetches as many more.
pub(super) const PLAYED_TOGETHER: usize = 32;

/// How many words of rows ahead culling prefetches positions.
pub(super) const WORDS_AHEAD: usize = 12;
/// For how many words of rows filling loads the columns at a time. All that they bring must fit in the first-level cache.
pub(super) const TASKS_PRELOADED: usize = 64;
/// The most rows of a word that count as scattered. The processor fetches ahead of denser ones by itself.
pub(super) const MOST_SCATTERED: usize = 4;

/// `word` if its rows are scattered, and otherwise none of them.
#[inline(always)]
pub(super) fn if_scattered(word: Word) -> Word {
    word.and(if word.mask.count_ones() as usize <= MOST_SCATTERED { u64::MAX } else { 0 })
}

/// Changes to a plane that are within this many words of each other are noted as one.
pub(super) const NEAR_WORDS: usize = 32;
/// The same for the places of the rows of one word, in slots.
pub(super) const NEAR_SLOTS: usize = 256;
/// A plane with more than one change for this many words notes them all as one.
pub(super) const WORDS_PER_RANGE: usize = 128;
/// A new order is compared with the old this many words at a time.
pub(super) const COMPARED_WORDS: usize = 128;

/// The cells that a plane of this many gets in a store. It is sent again whenever it outgrows them.
pub(super) fn room_for(cells: usize) -> usize {
    cells + cells / 2 + 16
}

/// The cells of a texture for planes that take this many, so that small ones can come and grow without the others being sent again.
pub(super) fn texture_for(cells: usize) -> usize {
    cells + cells / 8 + (1 << 14)
}

/// The fewest entries in a journal, of 16 bytes each. A list that has missed more changes reads all its rows again.
pub(super) const MIN_JOURNAL_ENTRIES: usize = 1 << 14;
/// A journal also has room for each word of 64 rows to change this many times, since a list can be drawn
/// several ticks late, and each bulk change writes one entry for a word.
pub(super) const JOURNAL_ENTRIES_PER_WORD: usize = 4;
