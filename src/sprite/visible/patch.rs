//! Updates the last frame's sorted sprites, at the cost of what has changed.
//!
//! 1. [`Patch::read_journal`] collects the rows that the field has moved or restyled.
//! 2. [`Patch::plan`] tests those, and the rows near the view's edge, against the view. It lists the rows that
//!    leave their place in the order, and those that need one. A row that moves within the view does both.
//! 3. [`Patch::apply`] edits the sorted sprites to match.

use super::Changed;
use super::cull::{Candidates, Cull};
use super::order::{Order, Ranking};
use super::sorted::{Segment, SortedSprites};
use crate::collections::{Bits, LazyColumn};
use crate::geom::Bounds;
use crate::kernel::{filter, sort, vectorised};
use crate::sprite::rows::{Change, DrawSource};
use crate::work::Counter;
use fearless_simd::Simd;

/// The result of the last culling.
#[derive(Debug, Default)]
pub(super) struct InView {
    /// The view with the usual margin.
    pub area: Bounds,
    pub rows: Bits,
    /// Those of `rows` that have a wider margin.
    pub large: Bits,
}

/// The changes of one frame. Only `ranks` means anything from one frame to the next.
#[derive(Debug, Default)]
pub(super) struct Patch {
    /// The rank under which each shown row was sorted. With the row, that is the key by which it is found.
    ranks: LazyColumn<u32>,
    /// The rows that may have a new place in the order, and those that only look different.
    pub moved: Bits,
    pub restyled: Bits,
    /// The rows to take out of the order, and those to put in, both ascending.
    leaving: Vec<u32>,
    coming: Vec<u32>,
    search: Search,
    indices: Vec<u32>,
    segments: Vec<Segment>,
}

/// Working space for sorting the keys of some rows.
#[derive(Debug, Default)]
struct Search {
    keys: Vec<u64>,
    spare: Vec<u64>,
}

impl Patch {
    /// Remembers the ranks that a rebuild gave, in a field with room for `capacity` rows.
    pub fn set_ranks(&mut self, ranked_rows: impl Iterator<Item = (usize, u32)>, capacity: usize) {
        ranked_rows.for_each(|(row, rank)| self.ranks.set(row, rank, capacity));
    }

    pub fn read_journal(
        &mut self,
        source: &DrawSource,
        changes: impl Iterator<Item = Change>,
        order: Order,
    ) {
        self.moved.clear();
        self.restyled.clear();
        for change in changes {
            // A flat layer is ordered by age and batch key, which a change of look can alter.
            let is_move = change.is_move || order != Order::ByDepth;
            if is_move { &mut self.moved } else { &mut self.restyled }.insert_word(change.rows());
        }
        source.unsettled.iter().for_each(|rows| self.moved.insert_all(rows));
    }

    /// Lists the rows that leave and come, and updates `in_view.rows`. If more than `budget` sprites would
    /// need work, it stops part of the way through and returns false.
    pub fn plan(
        &mut self,
        cull: Cull,
        in_view: &mut InView,
        candidates: &mut Candidates,
        budget: usize,
    ) -> bool {
        // An unchanged row can enter or leave the view only in the strips that the view's edge has passed
        // over. Large sprites have other edges, so all of those that were or may be in view are tested.
        candidates.rows.clear();
        for strip in uncovered(in_view.area, cull.area).chain(uncovered(cull.area, in_view.area)) {
            cull.add_located(strip, candidates);
        }
        cull.add_large(candidates);
        for rows in [&in_view.large, &self.moved, &self.restyled] {
            candidates.rows.insert_all(rows);
        }
        Counter::RowsVisited.add(candidates.rows.len());
        self.leaving.clear();
        self.coming.clear();
        vectorised!(|simd| self.classify(simd, cull, &candidates.rows, &mut in_view.rows, budget))
    }

    #[inline(always)]
    fn classify<S: Simd>(
        &mut self,
        simd: S,
        cull: Cull,
        candidates: &Bits,
        shown: &mut Bits,
        budget: usize,
    ) -> bool {
        let mut spent = 0;
        for word in candidates.words() {
            let was_shown = word.and(shown.mask_at(word.base));
            let is_shown = cull.visible(simd, word);
            let stays = was_shown.mask & is_shown.mask & !self.moved.mask_at(word.base);
            // A row that gets a new place is filled there, so only those that stay count as restyled.
            self.restyled.remove_word(word.and(!stays));
            let either = was_shown.mask | is_shown.mask;
            if either == 0 {
                continue;
            }
            spent += (either & !stays | self.restyled.mask_at(word.base)).count_ones() as usize;
            if spent > budget {
                return false;
            }
            filter::append(was_shown.and(!stays), &mut self.leaving);
            filter::append(is_shown.and(!stays), &mut self.coming);
            shown.remove_word(was_shown);
            shown.insert_word(is_shown);
        }
        true
    }

    /// Carries out the plan, and says how much changed. If that is only [`Changed::Touched`], the indices of
    /// the changed instances are in `touched`.
    pub fn apply(
        &mut self,
        source: &DrawSource,
        ranking: Ranking,
        sorted: &mut SortedSprites,
        touched: &mut Vec<u32>,
    ) -> Changed {
        let Self { ranks, restyled, leaving, coming, search, indices, segments, .. } = self;
        let epoch = ranking.epoch;

        // Refill the restyled sprites where they are.
        sorted.find(search.sorted_keys(restyled.iter(), |row| ranks.get(row)), touched);
        let has_new_batches = sorted.refill_all(touched, source, epoch);

        // Find the leaving rows by their old ranks, rank the coming ones, and splice both in one pass.
        let has_new_order = !(leaving.is_empty() && coming.is_empty());
        if has_new_order {
            let leaving = leaving.iter().map(|&row| row as usize);
            sorted.find(search.sorted_keys(leaving, |row| ranks.get(row)), indices);
            let keys = search.sorted_keys(coming.iter().map(|&row| row as usize), |row| {
                let rank = ranking.of_row(source, row);
                ranks.set(row, rank, source.states.len());
                rank
            });
            sorted.splice(indices, keys, segments);
            sorted.refill_all(indices, source, epoch);
        }

        sorted.animate(source, epoch, touched, indices);
        if has_new_batches || has_new_order { Changed::Order } else { Changed::Touched }
    }
}

impl Search {
    /// The keys of `rows`, which ascend, in drawing order.
    fn sorted_keys(
        &mut self,
        rows: impl Iterator<Item = usize>,
        mut rank: impl FnMut(usize) -> u32,
    ) -> &[u64] {
        self.keys.clear();
        self.keys.extend(rows.map(|row| sort::key(rank(row), row)));
        sort::by_high_half(&mut self.keys, &mut self.spare);
        &self.keys
    }
}

/// Up to four strips that together cover what is in `new` and not in `old`.
fn uncovered(old: Bounds, new: Bounds) -> impl Iterator<Item = Bounds> {
    let strips = [
        (new.min.x < old.min.x, Bounds::new(new.min, [old.min.x, new.max.y])),
        (new.max.x > old.max.x, Bounds::new([old.max.x, new.min.y], new.max)),
        (new.min.y < old.min.y, Bounds::new(new.min, [new.max.x, old.min.y])),
        (new.max.y > old.max.y, Bounds::new([new.min.x, old.max.y], new.max)),
    ];
    strips.into_iter().filter_map(|(is_exposed, strip)| is_exposed.then_some(strip))
}
