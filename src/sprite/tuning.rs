//! The thresholds of drawing, and the pure functions that choose a path by them.
//!
//! Whichever path is chosen, a draw list holds the same sprites in the same order, so these values change
//! only speed. `tests/engine/draw_paths.rs` forces each choice. The factors that are quoted are how much
//! longer a frame of 100,000 rows takes without that path, on one x86-64 core with AVX2.
//!
//! | choice | made by | used in |
//! | --- | --- | --- |
//! | patch a field's kept sprites, or rebuild them | [`tries_patch`], then [`patch_budget`] | `visible/cache.rs` |
//! | in a rebuild, ask the grid or test every row | [`culls_by_grid`] | `visible/cull.rs` |
//! | find large sprites by their list or by the grid | [`scans_size_class`] | `visible/cull.rs` |
//! | in a rebuild, sort or write in row order | `is_in_row_order` | `visible/staging.rs` |
//! | find frames by arithmetic or by search | [`tabulates_clip`] | `rows/frame_table.rs` |
//! | merge by copying stretches or by sorting | [`copies_stretches`] | `list/merge.rs` |

use crate::geom::Bounds;
use glam::Vec2;

/// The least share of its area that a view has in common with the last one, for a patch to be tried. With
/// less, the strips that it has moved over hold too many rows to patch: 1.7× for a view that jumps.
const MIN_VIEW_OVERLAP: f64 = 0.8;
/// Patching one sprite costs about as much as rebuilding this many.
const PATCH_COST: usize = 8;
/// The same for a sparse view, whose rebuild misses the cache on every row as a patch does: 1.7×.
const SPARSE_PATCH_COST: usize = 2;
/// A view is sparse if it shows fewer than one row in this many.
const SPARSE_VIEW: usize = 16;
/// This many sprites are patched however few are shown, since a rebuild has a fixed cost of about as much.
const ALWAYS_PATCHED: usize = 64;

/// Whether to look for the rows that changed, which saves up to 13× when they are few.
///
/// `still` is the number of live rows that are not moving, and `shown` the number of sprites in the last
/// frame. If the still rows are too few to be half of those sprites, most of the view has moved, and the
/// search would be wasted: 1.3×.
pub(super) fn tries_patch(old_view: Bounds, view: Bounds, still: usize, shown: usize) -> bool {
    let area = |bounds: Bounds| bounds.size().max(Vec2::ZERO).as_dvec2().element_product();
    let overlap = area(old_view.intersection(view));
    (old_view == view || overlap > MIN_VIEW_OVERLAP * area(old_view).max(area(view)))
        && 2 * still >= shown
}

/// The most sprites that are worth patching, of `shown` in a field with room for `rows`. A patch that
/// finds more gives way to a rebuild: 2.4× when 30% move.
pub(super) fn patch_budget(shown: usize, rows: usize) -> usize {
    let is_sparse = SPARSE_VIEW * shown < rows;
    ALWAYS_PATCHED + shown / if is_sparse { SPARSE_PATCH_COST } else { PATCH_COST }
}

/// Whether a rebuild asks the grid for the rows in view. Moving rows are tested one by one in any case, so
/// once they are half of the live ones, it is quicker to test every row: 1.3×.
pub(super) fn culls_by_grid(moving: usize, live: usize) -> bool {
    2 * moving < live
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

/// The most beats for each step of a tabulated clip, on average. Each beat takes 20 bytes.
const MAX_BEATS_PER_STEP: u64 = 64;
/// The most beats in one field's table, which keeps that within 5 MB.
const MAX_BEATS: u64 = 1 << 18;

/// Whether a clip of `steps` gets an entry for each of its `beats`, in a table that has `entries` so far.
/// Its frames are then found by vector arithmetic, and not by a search for each sprite: 2.7×.
pub(super) fn tabulates_clip(beats: u64, steps: usize, entries: usize) -> bool {
    beats <= MAX_BEATS_PER_STEP * steps as u64 && entries as u64 + beats <= MAX_BEATS
}

/// Starting to copy a stretch costs about as much as sorting this many sprites, plus one for each run.
const STRETCH_COST: usize = 8;

/// Whether `runs` sorted runs with `sprites` in all are merged by copying whole stretches, of which there
/// would be about `stretches`. Otherwise they are sorted together. The wrong choice costs 2× either way.
pub(super) fn copies_stretches(stretches: usize, runs: usize, sprites: usize) -> bool {
    stretches * (STRETCH_COST + runs) <= sprites
}

/// The fewest sprites that are worth a thread in a rebuild: about 0.2 ms of work.
pub(super) const SPRITES_PER_THREAD: usize = 16_384;
/// How many sprites ahead a rebuild prefetches, as it reads its records in depth order.
pub(super) const PREFETCH_DISTANCE: usize = 24;
/// How many playheads are read before any is used, so that their cache misses overlap: 1.2×.
pub(super) const PLAYHEAD_BLOCK: usize = 32;

/// The fewest entries in a journal, of 16 bytes each. A list that has missed more changes is rebuilt.
pub(super) const MIN_JOURNAL_ENTRIES: usize = 1 << 14;
/// A journal also has room for each word of 64 rows to change this many times, since a list can be drawn
/// several ticks late, and each bulk change writes one entry for a word.
pub(super) const JOURNAL_ENTRIES_PER_WORD: usize = 4;
