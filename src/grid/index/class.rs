//! The entries of one size class, and how their cells keep up with them.
//!
//! Rows that move in every tick cost a scan or a sort of just themselves, however many stand still beside them, and
//! moving fewer rows never costs more.

use super::cells::{Cells, Source};
use super::lazy_cells::LazyCells;
use super::tier::Tier;
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::grid::{entries::Entries, plan};
use crate::reuse::clone_reusing;
use glam::Vec2;

/// The entries of one size class. Each is binned once, by its position, in cells at least as wide as its reach, and a
/// query looks that much further.
///
/// A key is *stale* when it has been added, moved or removed since `cells` last heard of it. The stale keys that are
/// still members are the *movers*.
///
/// ```text
/// members   a b c d e .
/// stale     . . . d e f     f has been removed
/// cells     a b c d . f     a query ignores the stale keys here,
/// movers    . . . d e .     and finds these by a scan, or in `mover_cells`
/// ```
///
/// While `cells` is not built, nothing is stale and a query scans all the members.
#[derive(Debug, Default)]
pub(crate) struct Class {
    pub members: Bits,
    /// The greatest reach since the class was last empty.
    pub reach: f32,
    pub cell_size: f32,
    cells: LazyCells,
    stale: Bits,
    movers: Bits,
    /// These are never edited. An entry counts while its key is a mover, and they are dropped when any key goes stale.
    mover_cells: LazyCells,
    /// The stale keys that changed in this tick, and so are not worth repairing yet.
    recent: Bits,
    /// How many keys went stale in this tick, or moved in bulk while there were no cells.
    newly_stale: usize,
}

clone_reusing!(for Class { members, reach, cell_size, cells, stale, movers, mover_cells, recent, newly_stale });

impl Class {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, ..Self::default() }
    }

    #[inline(always)]
    fn all<'a>(&'a self, entries: &'a Entries) -> Source<'a> {
        Source {
            cell_size: self.cell_size,
            positions: &entries.positions,
            members: &self.members,
            is_editable: true,
        }
    }

    #[inline(always)]
    fn only_movers<'a>(&'a self, entries: &'a Entries) -> Source<'a> {
        Source { members: &self.movers, is_editable: false, ..self.all(entries) }
    }

    /// Calls `visit` with the one or two tiers that between them hold each member once. The query adds `scans` to the
    /// demand for cells, which may build them.
    #[inline(always)]
    pub fn for_each_tier<'a>(
        &'a self,
        entries: &'a Entries,
        scans: usize,
        mut visit: impl FnMut(Tier<'a>),
    ) {
        let mut tier = match self.cells.ask(scans, || self.all(entries)) {
            None => Tier::Scan(&self.members),
            Some(cells) if self.stale.len() == 0 => Tier::Cells(cells),
            Some(cells) => Tier::CellsWhere(cells, &self.stale, false),
        };
        // This is a loop so that `visit`, which is large, is inlined only once.
        for is_last in [self.movers.len() == 0, true] {
            visit(tier);
            if is_last {
                return;
            }
            tier = match self.mover_cells.ask(scans, || self.only_movers(entries)) {
                None => Tier::Scan(&self.movers),
                Some(cells) => Tier::CellsWhere(cells, &self.movers, true),
            };
        }
    }

    /// The cells, if they hold every member up to date.
    #[inline(always)]
    pub fn whole_cells(&self, entries: &Entries, scans: usize) -> Option<&Cells> {
        self.cells.ask(scans, || self.all(entries)).filter(|_| self.stale.len() == 0)
    }

    /// The members that are not up to date in `cells`, and the cells that could be built for them.
    #[inline(always)]
    fn rest(&self) -> (&Bits, &LazyCells) {
        if self.is_binned() {
            (&self.movers, &self.mover_cells)
        } else {
            (&self.members, &self.cells)
        }
    }

    /// How many members a query would have to scan, if it added `scans` to the demand for cells.
    #[inline]
    pub fn unbinned(&self, scans: usize) -> usize {
        let (keys, cells) = self.rest();
        if cells.would_serve(scans, keys.len()) { 0 } else { keys.len() }
    }

    /// How many members the next query would have to scan, or to bin from nothing.
    #[inline]
    pub fn without_cells(&self) -> usize {
        if self.is_binned() { self.unbinned(1) } else { self.members.len() }
    }

    /// Adds to the demand for cells, after a pass over the members that cells would have saved.
    pub fn note_scans(&self, scans: usize) {
        self.rest().1.note_demand(scans);
    }

    /// About how many entries are in the cells that `bounds` covers, if they are evenly spread.
    #[inline]
    pub fn entries_in(&self, bounds: Bounds) -> usize {
        let Some(Cells { table, extent, .. }) = self.cells.built() else { return 0 };
        let covered = bounds.intersection(extent.bounds);
        let share = table.layout.cells_in(covered) / table.layout.cells_in(extent.bounds);
        if covered.is_empty() { 0 } else { (self.members.len() as f32 * share) as usize }
    }

    /// The box round nearly all of its members, if that is known.
    pub fn bounds(&self) -> Option<Bounds> {
        self.cells.built().map(|cells| cells.extent.bounds)
    }

    /// Bins on all threads, if a query that would cost `scans` would otherwise do it on one.
    #[inline]
    pub fn prepare(&mut self, entries: &Entries, scans: usize) {
        let (keys, cells) = self.rest();
        if cells.built().is_none() && cells.would_serve(scans, keys.len()) {
            let source =
                if self.is_binned() { self.only_movers(entries) } else { self.all(entries) };
            cells.build(source, plan::threads_to_bin(keys.len()));
        }
    }

    /// Bins a snapshot that was taken before the first query, as it is restored into `other`, if `other` has been queried.
    /// Otherwise every rollback to that snapshot would have to bin afresh.
    pub fn bin_for_rollback(&self, entries: &Entries, other: &Self) {
        if other.is_binned() && self.cells.awaits_first_query(self.members.len()) {
            self.cells.build(self.all(entries), 1);
        }
    }

    /// Passes on to the cells that `key` has come, gone or moved, after `edits` other changes with no query between.
    #[inline(always)]
    pub fn note_edit(&mut self, key: usize, entries: &Entries, edits: usize) {
        debug_assert!(self.is_binned());
        if plan::edits_in_place(
            edits,
            self.recent.contains(key),
            self.mover_cells.built().is_some(),
        ) {
            self.repair(key, entries);
        } else {
            self.mark_stale(Word::of(key));
            self.end_marking();
        }
    }

    #[inline(always)]
    pub fn is_binned(&self) -> bool {
        self.cells.built().is_some()
    }

    /// Marks keys that have changed, and that are members or just were. [`end_moving`](Self::end_moving) follows.
    #[inline]
    pub fn mark_stale(&mut self, word: Word) {
        debug_assert!(self.is_binned(), "only cells can be out of date");
        let before = self.stale.len();
        self.stale.insert_word(word);
        self.newly_stale += self.stale.len() - before;
        self.recent.insert_word(word);
        self.movers.remove_word(word);
        self.movers.insert_word(Word { mask: word.mask & self.members.mask_at(word.base), ..word });
    }

    /// Ends a bulk move of `moved` members. If the class is binned, they have been marked as stale.
    #[inline]
    pub fn end_moving(&mut self, moved: usize) {
        if self.is_binned() {
            return self.end_marking();
        }
        // Cells would have outlasted a move of a few members, so such a move leaves the demand for them standing.
        self.newly_stale += moved;
        if plan::drops_cells(self.newly_stale, self.members.len()) {
            self.all_moved();
        }
    }

    #[inline]
    fn end_marking(&mut self) {
        if plan::drops_cells(self.stale.len(), self.members.len()) {
            self.all_moved();
        } else {
            self.mover_cells.invalidate();
        }
    }

    /// Follows a shift of every position. The cells outlast one by a whole number of them.
    pub fn shift(&mut self, by: Vec2) {
        self.mover_cells.discard();
        if self.cells.built_mut().is_some_and(|cells| !cells.shift(by)) {
            self.discard();
        }
    }

    /// Drops the cells, and starts counting the demand for new ones.
    #[inline]
    pub fn all_moved(&mut self) {
        self.cells.invalidate();
        self.discard();
    }

    /// Drops the cells, and keeps the demand for them.
    #[inline]
    pub fn discard(&mut self) {
        self.cells.discard();
        self.mover_cells.discard();
        self.stale.clear();
        self.movers.clear();
        self.recent.clear();
    }

    /// Brings the entry of `key` in the cells up to date.
    fn repair(&mut self, key: usize, entries: &Entries) {
        let Some(cells) = self.cells.built_mut() else { return };
        cells.update(key, self.members.contains(key).then(|| entries.positions[key]));
        if cells.is_outgrown() {
            self.discard();
        } else if self.stale.len() > 0 {
            self.stale.remove(key);
            self.movers.remove(key);
            self.recent.remove(key);
        }
    }

    /// Repairs some of the stale keys that have come to rest.
    #[inline]
    pub fn end_tick(&mut self, entries: &Entries) {
        let newly = std::mem::take(&mut self.newly_stale);
        if self.stale.len() > self.recent.len() {
            let budget = plan::repairs_per_tick(newly, self.stale.len(), self.members.len());
            self.repair_resting(budget, entries);
        }
        self.recent.clear();
    }

    /// Repairs up to `budget` of the stale keys that did not change in this tick, lowest first.
    fn repair_resting(&mut self, mut budget: usize, entries: &Entries) {
        let mut from = 0;
        while budget > 0 {
            let resting =
                |word: Word| Word { mask: word.mask & !self.recent.mask_at(word.base), ..word };
            let Some(word) =
                self.stale.words_in(from..usize::MAX / 2).map(resting).find(|word| word.mask != 0)
            else {
                return;
            };
            for key in word.take(budget) {
                self.repair(key, entries);
                budget -= 1;
            }
            from = word.base;
        }
    }

    pub fn shrink_to_fit(&mut self) {
        let mut members = std::mem::take(&mut self.members);
        members.shrink_to_fit();
        *self = Self { members, reach: self.reach, ..Self::new(self.cell_size) };
    }

    pub fn validate(&self, entries: &Entries) {
        [&self.members, &self.stale, &self.movers, &self.recent]
            .into_iter()
            .for_each(Bits::validate);
        let movers = self.stale.iter().filter(|&key| self.members.contains(key));
        assert!(self.movers.iter().eq(movers), "the movers are the stale members");
        assert!(self.recent.iter().all(|key| self.stale.contains(key)), "recent keys are stale");
        assert!(self.is_binned() || self.stale.len() == 0, "only cells can be out of date");
        let check = |cells: &Cells, counts: &dyn Fn(usize) -> bool| {
            cells.validate(|key| counts(key).then(|| entries.positions[key]));
            let expected = self
                .members
                .iter()
                .filter(|&key| counts(key) && entries.positions[key].is_finite());
            assert!(
                cells.binned.iter().filter(|&key| counts(key)).eq(expected),
                "each member is in the cells"
            );
        };
        self.cells.built().inspect(|cells| check(cells, &|key| !self.stale.contains(key)));
        self.mover_cells.built().inspect(|cells| check(cells, &|key| self.movers.contains(key)));
    }
}
