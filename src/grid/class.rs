//! The entries of one size class, and how their cells keep up with them.
//!
//! | state | a query looks in | leaves it by |
//! | --- | --- | --- |
//! | `Unbinned` | all the members, by a scan | enough queries, which bin them |
//! | `Binned` | `settled` | a move in bulk, or a burst of edits |
//! | `PartlyLoose` | `settled` for the rows that stand still, `loose` or a scan for the rest | repairs, a few a tick; or half the members coming loose |
//!
//! So rows that move in every tick cost a scan or a sort of just themselves, however many stand still
//! beside them, and moving fewer rows never costs more.

use super::binning;
use super::cells::{Cells, Source};
use super::entries::Entries;
use super::lazy_cells::LazyCells;
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::parallel;
use crate::reuse::clone_reusing;

/// This many edits with no query between them are made in place. Any more come loose, which costs a bit
/// each, and are put back by later ticks.
const BURST: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Unbinned,
    Binned,
    PartlyLoose,
}

/// Each is binned once, by its position, in cells at least as wide as its reach, and a query looks that
/// much further. Class 0 is the points.
#[derive(Debug, Default)]
pub(super) struct Class {
    pub members: Bits,
    /// The greatest reach since the class was last empty.
    pub reach: f32,
    pub cell_size: f32,
    settled: LazyCells,
    /// The keys whose entry in `settled`, if they have one, is out of date.
    outdated: Bits,
    /// Those of them that are members.
    loose_keys: Bits,
    /// Never edited: an entry counts while its key is loose, and they are dropped when one comes loose.
    loose: LazyCells,
    /// The outdated keys that changed in this tick, and so are not worth repairing yet.
    recent: Bits,
    /// How many keys became outdated in this tick.
    newly_outdated: usize,
}

clone_reusing!(for Class { members, reach, cell_size, settled, outdated, loose_keys, loose, recent, newly_outdated });

/// Where a query finds some of a class's members.
#[derive(Clone, Copy)]
pub(super) enum Tier<'a> {
    /// Every entry counts.
    Cells(&'a Cells),
    /// An entry counts if its key's being in the set is as the flag says.
    CellsWhere(&'a Cells, &'a Bits, bool),
    Scan(&'a Bits),
}

impl Class {
    pub fn new(cell_size: f32) -> Self {
        Self { cell_size, ..Self::default() }
    }

    #[inline(always)]
    fn state(&self) -> State {
        match self.settled.built() {
            None => State::Unbinned,
            Some(_) if self.outdated.len() == 0 => State::Binned,
            Some(_) => State::PartlyLoose,
        }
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
    fn only_loose<'a>(&'a self, entries: &'a Entries) -> Source<'a> {
        Source { members: &self.loose_keys, is_editable: false, ..self.all(entries) }
    }

    /// Shows `visit` the one or two tiers that hold each member once, for a query that would cost `scans`
    /// without cells.
    #[inline(always)]
    pub fn for_each_tier<'a>(
        &'a self,
        entries: &'a Entries,
        scans: usize,
        mut visit: impl FnMut(Tier<'a>),
    ) {
        let mut tier = match self.settled.ask(scans, || self.all(entries)) {
            None => Tier::Scan(&self.members),
            Some(cells) if self.outdated.len() == 0 => Tier::Cells(cells),
            Some(cells) => Tier::CellsWhere(cells, &self.outdated, false),
        };
        // A loop, so that `visit` is inlined once.
        for is_last in [self.loose_keys.len() == 0, true] {
            visit(tier);
            if is_last {
                return;
            }
            tier = match self.loose.ask(scans, || self.only_loose(entries)) {
                None => Tier::Scan(&self.loose_keys),
                Some(cells) => Tier::CellsWhere(cells, &self.loose_keys, true),
            };
        }
    }

    /// The cells, if they are its only tier.
    #[inline(always)]
    pub fn whole_cells(&self, entries: &Entries, scans: usize) -> Option<&Cells> {
        self.settled.ask(scans, || self.all(entries)).filter(|_| self.outdated.len() == 0)
    }

    /// How many members a query that would cost `scans` would have to scan.
    pub fn unbinned(&self, scans: usize) -> usize {
        let (cells, keys) = match self.state() {
            State::Unbinned => (&self.settled, &self.members),
            State::Binned | State::PartlyLoose => (&self.loose, &self.loose_keys),
        };
        if cells.would_serve(scans, keys.len()) { 0 } else { keys.len() }
    }

    /// Takes note of a pass over its members that cells would have saved.
    pub fn note_scans(&self, scans: usize) {
        if self.is_binned() { &self.loose } else { &self.settled }.note_demand(scans);
    }

    /// About how many entries a search of `bounds` would test, if they are evenly spread.
    pub fn cost_of(&self, bounds: Bounds) -> usize {
        let Some(cells) = self.settled.built() else { return self.members.len() };
        let covered = bounds.intersection(cells.extent.bounds);
        let share = if covered.is_empty() {
            0.0
        } else {
            cells.layout.cells_in(covered) / cells.layout.cells_in(cells.extent.bounds)
        };
        (self.members.len() as f32 * share) as usize + self.unbinned(1)
    }

    /// The box round nearly all of its members, if that is known.
    pub fn bounds(&self) -> Option<Bounds> {
        self.settled.built().map(|cells| cells.extent.bounds)
    }

    /// Bins on all threads, if a query that would cost `scans` would otherwise do it on one.
    #[inline]
    pub fn prepare(&mut self, entries: &Entries, scans: usize) {
        let (cells, source) = match self.state() {
            State::Binned => return,
            State::Unbinned => (&self.settled, self.all(entries)),
            State::PartlyLoose => (&self.loose, self.only_loose(entries)),
        };
        if cells.built().is_none() && cells.would_serve(scans, source.members.len()) {
            cells.build(source, parallel::threads_for(source.members.len(), binning::GRAIN));
        }
    }

    /// Bins this, which is about to be restored into `other`, if `other` has been in use. Otherwise each
    /// rollback to here would bin anew.
    pub fn bin_for_rollback(&self, entries: &Entries, other: &Self) {
        if other.state() != State::Unbinned && self.settled.awaits_first_query(self.members.len()) {
            self.settled.build(self.all(entries), 1);
        }
    }

    /// `key` has come, gone or moved, as the `edits`th change since the last query.
    #[inline(always)]
    pub fn note_edit(&mut self, key: usize, entries: &Entries, edits: usize) {
        match self.state() {
            State::Unbinned => {}
            // One that moves in bulk stays loose, unless cells of the loose would be lost by that.
            _ if edits < BURST && (!self.recent.contains(key) || self.loose.built().is_some()) => {
                self.repair(key, entries)
            }
            _ => {
                self.loosen(Word::of(key));
                self.end_loosening();
            }
        }
    }

    /// Whether [`loosen`](Self::loosen) has anything to do.
    #[inline(always)]
    pub fn is_binned(&self) -> bool {
        self.state() != State::Unbinned
    }

    /// These keys are members or just were, and have changed. [`end_moving`](Self::end_moving) follows.
    #[inline]
    pub fn loosen(&mut self, word: Word) {
        let before = self.outdated.len();
        self.outdated.insert_word(word);
        self.newly_outdated += self.outdated.len() - before;
        self.recent.insert_word(word);
        self.loose_keys.remove_word(word);
        self.loose_keys
            .insert_word(Word { mask: word.mask & self.members.mask_at(word.base), ..word });
    }

    /// `moved` members have moved in bulk, and were loosened if it is binned.
    #[inline]
    pub fn end_moving(&mut self, moved: usize) {
        if self.is_binned() {
            return self.end_loosening();
        }
        // Cells would outlast a move of a few, so the scans that go without them keep adding up.
        self.newly_outdated += moved;
        if 2 * self.newly_outdated > self.members.len() {
            self.all_moved();
        }
    }

    #[inline]
    fn end_loosening(&mut self) {
        if 2 * self.outdated.len() > self.members.len() {
            self.all_moved();
        } else {
            self.loose.invalidate();
        }
    }

    #[inline]
    pub fn all_moved(&mut self) {
        self.settled.invalidate();
        self.discard();
    }

    #[inline]
    pub fn discard(&mut self) {
        self.settled.discard();
        self.loose.discard();
        self.outdated.clear();
        self.loose_keys.clear();
        self.recent.clear();
    }

    fn repair(&mut self, key: usize, entries: &Entries) {
        let Some(cells) = self.settled.built_mut() else { return };
        cells.update(key, self.members.contains(key).then(|| entries.positions[key]));
        if cells.is_outgrown() {
            self.discard();
        } else if self.outdated.len() > 0 {
            self.outdated.remove(key);
            self.loose_keys.remove(key);
            self.recent.remove(key);
        }
    }

    /// Puts back some of the keys that have come to rest.
    #[inline]
    pub fn end_tick(&mut self, entries: &Entries) {
        let newly = std::mem::take(&mut self.newly_outdated);
        if self.outdated.len() > self.recent.len() {
            // Enough to keep up with those that come loose, but never dearer than moving every member.
            self.repair_resting(
                (2 * newly + self.outdated.len() / 128).min(self.members.len() / 64) + BURST,
                entries,
            );
        }
        self.recent.clear();
    }

    fn repair_resting(&mut self, mut budget: usize, entries: &Entries) {
        let mut from = 0;
        while budget > 0 {
            let resting =
                |word: Word| Word { mask: word.mask & !self.recent.mask_at(word.base), ..word };
            let Some(word) = self
                .outdated
                .words_in(from..usize::MAX / 2)
                .map(resting)
                .find(|word| word.mask != 0)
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
        [&self.members, &self.outdated, &self.loose_keys, &self.recent]
            .into_iter()
            .for_each(Bits::validate);
        let loose = self.outdated.iter().filter(|&key| self.members.contains(key));
        assert!(self.loose_keys.iter().eq(loose), "the loose keys are the outdated members");
        assert!(
            self.recent.iter().all(|key| self.outdated.contains(key)),
            "recent keys are outdated"
        );
        assert!(self.is_binned() || self.outdated.len() == 0, "only cells can be out of date");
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
        self.settled.built().inspect(|cells| check(cells, &|key| !self.outdated.contains(key)));
        self.loose.built().inspect(|cells| check(cells, &|key| self.loose_keys.contains(key)));
    }
}
