//! Every choice between two ways of doing a job, as a pure function of some counts.
//!
//! No choice changes a result, except [`pushes_uniformly`], whose inputs are the rows' present values alone.
//! `tests/engine/paths.rs` forces each choice, and `Work::measure` shows from outside which was taken.
//!
//! | call | paths | chosen by |
//! | --- | --- | --- |
//! | a shape | search by place, or scan the filter's list | [`shape_starts_from_list`] |
//! | many shapes | circles in batches, or each shape by itself | [`batches_circles`] |
//! | `nearest`, `cast` | search by place, and then the filter's list if that has cost too much | [`search_budget`] |
//! | pairs | look up each of the few, make a stencil of them, or sweep both sides | [`pair_method`] |
//! | `neighborhood` | look up each row's candidates, or take them all | [`looks_up_neighbors`] |
//! | `find_target` | all rows together, or `nearest` for each | [`finds_nearest_together`] |
//! | its candidates | look them up, drop those that are far from every row, or take all | [`looks_up_targets`], [`drops_far_targets`] |
//! | `separate` | a kernel for identical discs, or the general one | [`pushes_uniformly`] |
//!
//! A *search by place* goes through each size class. It looks in the class's cells if there are any or
//! [`should_bin`] says to build them, and otherwise scans the class. A search of many cells is first
//! [cut](clips_to_extent) to where the entries are. Entries that have moved since they were binned are scanned, or binned by
//! themselves, until so many have moved that [`drops_cells`] holds.
//!
//! | count | is |
//! | --- | --- |
//! | `entries` | how many the grid, or one size class, holds |
//! | `listed` | the length of the list that the query's filter keeps, such as the rows in a state |
//! | `unbinned` | how many entries are in no cells, so that a search by place would scan them |
//!
//! Costs are in *tests*, one entry compared as vector code, or in *scans*, one test of every entry.

use crate::parallel;

// ---- When entries are binned ----

/// Binning costs about this many scans.
pub(super) const SCANS_PER_BINNING: usize = 24;
/// Scanning this many entries is as quick as one look-up in cells.
const FEW_ENTRIES: usize = 32;

/// Whether to build cells for entries that have none.
///
/// `demand` is what the queries since the entries last moved would have cost in scans. Binning once that passes its
/// own cost is never worse than twice the best choice. If the last cells paid off, the next are built at once.
#[inline(always)]
pub(super) fn should_bin(entries: usize, demand: usize, paid_off_last_time: bool) -> bool {
    entries > FEW_ENTRIES && (paid_off_last_time || demand > SCANS_PER_BINNING)
}

// ---- How cells keep up with edits ----

/// Edits in a row, with no query or tick between them, that are made in the cells at once. Each costs tens of
/// nanoseconds, so a longer burst only marks its keys as stale.
const BURST: usize = 256;

/// Whether an edit that follows `edits` others is made in the cells at once, or marks its key as stale.
///
/// A key that has already gone stale in this tick is likely to move again, so it stays stale. The exception is when the
/// stale keys have cells of their own, which would be lost by that.
#[inline(always)]
pub(super) fn edits_in_place(
    edits: usize,
    moved_this_tick: bool,
    stale_keys_have_cells: bool,
) -> bool {
    edits < BURST && (!moved_this_tick || stale_keys_have_cells)
}

/// Whether to drop the cells. Once over half of the entries have moved, binning them all costs less than repairs.
#[inline(always)]
pub(super) fn drops_cells(moved: usize, entries: usize) -> bool {
    2 * moved > entries
}

/// How many stale keys that have come to rest are put back in the cells at the end of a tick.
pub(super) fn repairs_per_tick(newly_stale: usize, stale: usize, entries: usize) -> usize {
    /// Repairs for each key that went stale in this tick, so that the backlog shrinks.
    const CATCH_UP: usize = 2;
    /// A backlog also loses one part in this many each tick, which is about two seconds of play.
    const BACKLOG_TICKS: usize = 128;
    /// A repair costs about as much as moving this many rows. No tick spends more than a move of them all.
    const MOVES_PER_REPAIR: usize = 64;
    BURST + (CATCH_UP * newly_stale + stale / BACKLOG_TICKS).min(entries / MOVES_PER_REPAIR)
}

/// Whether cells that were laid out for `planned` entries have become too crowded, and are built afresh. Growing
/// fourfold between builds keeps their cost constant for each insert.
#[inline(always)]
pub(super) fn has_outgrown(planned: usize, entries: usize) -> bool {
    entries >= 4 * planned + 1024
}

// ---- Shapes, rays and nearest ----

/// A filter is *rare* if it lists under one entry in this many. A commoner one searches by place even when that means a
/// scan, since only such searches add to the demand for cells.
const RARE: usize = 8;
/// An entry that is found in cells costs about this many tests, since it has to be sorted into key order afterwards.
const SORT_COST: usize = 4;

#[inline(always)]
fn unbinned_if_rare(listed: usize, entries: usize, unbinned: usize) -> usize {
    if listed < entries / RARE { unbinned } else { 0 }
}

/// Whether to scan the filter's list, rather than search by place among about `in_cells` entries.
#[inline(always)]
pub(super) fn shape_starts_from_list(
    listed: usize,
    entries: usize,
    unbinned: usize,
    in_cells: usize,
) -> bool {
    listed < SORT_COST * in_cells + unbinned_if_rare(listed, entries, unbinned)
}

/// Whether `query_many` searches a run of circles together. That looks at every entry near them, so it is not for a filter
/// that lists under half. The batch itself declines unless all entries are points in cells, and the circles are small.
#[inline(always)]
pub(super) fn batches_circles(listed: usize, entries: usize) -> bool {
    2 * listed >= entries
}

/// Fewer circles than this are not worth the set-up of a batch.
pub(super) const SMALLEST_BATCH: usize = 3;

/// Whether a box that covers this many cells is first cut to the box round the entries. The table wraps round, so a large
/// box far from every entry would otherwise visit them all. The `outliers` beyond the entries' box are then scanned.
#[inline(always)]
pub(super) fn clips_to_extent(cells: f32, outliers: usize) -> bool {
    /// Fewer cells than this cost less to visit than the cut does.
    const MANY_CELLS: f32 = 256.0;
    cells > MANY_CELLS && cells >= outliers as f32
}

/// How many tests a ray or a search for the nearest may spend by place, before it goes through the filter's list instead.
/// Neither knows beforehand how far it must look, and stopping at the list's own cost is never worse than twice the best.
#[inline(always)]
pub(super) fn search_budget(listed: usize, entries: usize, unbinned: usize) -> usize {
    if listed <= FEW_ENTRIES {
        0
    } else {
        listed.saturating_sub(unbinned_if_rare(listed, entries, unbinned))
    }
}

/// Looking up one segment of a ray costs about this many tests.
pub(super) const SEGMENT_COST: usize = 16;
/// The length of a segment, in cells. Longer ones test more entries that are off the ray or past its first hit.
pub(super) const SEGMENT_CELLS: f32 = 4.0;

/// The most segments that a ray looks up among these entries. After that, one scan of them all is cheaper than going on.
#[inline(always)]
pub(super) fn most_segments(entries: usize) -> usize {
    4 + entries / SEGMENT_COST
}

// ---- Pairs ----

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PairMethod {
    /// Search by place round each entry of the smaller side. It costs that side alone.
    LookUp,
    /// Mark the smaller side in a small table, in which each entry of the larger takes one look. Nothing is binned.
    Stencil,
    /// Pack both sides in cell order, and go through them together.
    Sweep,
}

/// A box that is this many cells of the stencil wide or high gets a scan of its own, and is not marked.
pub(super) const WIDEST_STENCIL_BOX: u32 = 32;
/// A pass with a stencil costs about this many scans.
pub(super) const STENCIL_SCANS: usize = 4;

/// `few` and `many` are the sizes of the two sides, and `unbinned` is of the larger side's grid.
pub(super) fn pair_method(few: usize, many: usize, unbinned: usize) -> PairMethod {
    /// A look-up costs about as much as sweeping this many entries.
    const LOOK_UP_COST: usize = 8;
    /// With more boxes than this, the stencil would be mostly marks, and a sweep is quicker.
    const MOST_MARKED: usize = 2048;
    if few * LOOK_UP_COST >= many {
        PairMethod::Sweep
    } else if few.saturating_mul(unbinned) < STENCIL_SCANS * many {
        PairMethod::LookUp
    } else if few <= MOST_MARKED {
        PairMethod::Stencil
    } else {
        PairMethod::Sweep
    }
}

// ---- Jobs over many rows ----

/// Whether to find the candidates by a search round each row, rather than pack all that the filter lists.
///
/// The candidates set the order of a float sum, so this goes only by counts that a save keeps.
pub(super) fn looks_up_neighbors(rows: usize, listed: usize) -> bool {
    /// A look-up and the packing of what it finds cost about as much as packing this many candidates.
    const LOOK_UP_COST: usize = 64;
    rows.saturating_mul(LOOK_UP_COST) < listed
}

/// Whether to pack the rows and the targets, and search for eight rows at a time.
pub(super) fn finds_nearest_together(rows: usize, targets: usize) -> bool {
    /// A `nearest` costs about as much as packing this many targets.
    const LOOK_UP_COST: usize = 8;
    targets <= LOOK_UP_COST * rows
}

/// Whether to find the candidates by a search round each row, which tests about `each` entries, rather than take all that the filter lists.
pub(super) fn looks_up_targets(rows: usize, each: usize, listed: usize) -> bool {
    rows.saturating_mul(each.saturating_add(SEGMENT_COST)) < listed
}

/// Whether a pass that drops the rows which are far from the other side pays, if `near` of a sample of `all` are not.
pub(super) fn drops_far_targets(near: usize, all: usize) -> bool {
    4 * near <= 3 * all
}

/// How many times the usual distance between targets their cells are wide, in a search for the nearest.
pub(super) const NEAREST_CELL: f32 = 1.5;

/// Eight rows that have tested this many targets without an answer each search by themselves instead.
pub(super) const MOST_NEAREST_CANDIDATES: usize = 2048;

/// Whether `separate` takes its kernel for identical discs that only push, and can all push each other.
///
/// That kernel rounds differently from the general one, so each input must be a fact about the present values of the
/// selected rows. A flag for "some row once had another layer" would desync a game after a load.
pub(super) fn pushes_uniformly(
    are_equal_discs: bool,
    queue_or_have_masses: bool,
    share_a_layer: bool,
) -> bool {
    are_equal_discs && !queue_or_have_masses && share_a_layer
}

// ---- Size classes ----

/// How much wider the cells of each size class of the index are than those of the class before. Every query visits every
/// class that has members, so they are few and coarse.
pub(super) const CLASS_GROWTH: f32 = 8.0;
/// The last size class, which takes everything from 8⁸ cells wide.
pub(super) const LAST_CLASS: usize = 10;
/// The most that radii differ within one group of a packed job. Every row tests all within twice its group's greatest
/// radius, and at about this spread those extra tests cost what a search of another group would. The index's classes
/// cannot serve here: they are too coarse, and they follow the cell size.
pub(super) const GROUP_SPREAD: f32 = 2.5;
/// The most groups of discs, and of other shapes. Each group is tested against every other.
pub(super) const MOST_GROUPS: usize = 4;

// ---- Threads and caches ----

/// How many threads bin or scatter these entries. Fewer than 32,768 each would not repay waking them.
pub(super) fn threads_to_bin(entries: usize) -> usize {
    parallel::threads_for(entries, 32_768)
}

/// How many pieces a job over these rows' neighbours is cut into. A thread is worth waking for 4,096 rows, and gets four
/// pieces, since a crowd is denser in some places than in others.
pub(super) fn pieces_for(rows: usize) -> usize {
    let threads = parallel::threads_for(rows, 4096);
    if threads > 1 { 4 * threads } else { 1 }
}
