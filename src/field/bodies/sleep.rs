//! Puts the rows of a crowd to sleep, and wakes them.
//!
//! A sleeper is left out of `integrate`, `separate` and `slide`. It wakes in one of these ways:
//!
//! | because | found by |
//! | --- | --- |
//! | its step is another one, or something else has moved it | `separate` or `step`, among the rows that have moved |
//! | its leader is no longer still, or is gone | `separate`, among the sleepers that have one |
//! | it was parked, and has been given another goal | `separate`, among those that a steering verb has changed |
//! | a row pushes it | that row's contacts |
//! | it is teleported or given another shape | that call |
//! | no `separate` has selected it in this tick | `step` |

use super::store::{Bodies, Change};
use super::walkers::{Walkers, place};
use crate::collections::{Bits, Rows, WORD, Word};
use crate::grid::{Walker, is_same_step};
use crate::kernel::filter;
use crate::tiles::MapSummary;
use crate::work::Counter;

/// How many leaders in a row are checked for a ring of rows that would each wait for the next.
const LONGEST_RING: usize = 8;

/// Falling asleep and waking. Every `row` is live.
impl Bodies {
    pub(crate) fn set_walker(&mut self, row: usize, walker: Walker) {
        let capacity = self.capacity();
        self.write(row, Change::Pace).walkers.set(row, walker, capacity);
    }

    /// For a row that is loaded, or moved to another place in the columns.
    pub(crate) fn restore_walker(&mut self, row: usize, walker: Walker, is_seen: bool) {
        self.set_walker(row, walker);
        let walkers = self.walker_sets_mut();
        walkers.doubt_leaders();
        place(&mut walkers.seen, row, is_seen);
    }

    /// The row goes back to where it stood at the last step. If its leader sleeps behind it in turn, that one wakes instead: it went to
    /// sleep when the two stood otherwise.
    pub(crate) fn put_to_sleep(&mut self, row: usize, leader: Option<usize>) {
        // Three or more can really stand in a ring round their goal, and would never all sleep.
        let longest = if self.walkers.get(row).is_parked() { 2 } else { LONGEST_RING };
        let mut ahead =
            std::iter::successors(leader, |&ahead| self.walkers.leader_of(ahead)).take(longest);
        if let Some(leader) = leader.filter(|_| ahead.any(|ahead| ahead == row)) {
            return self.wake(leader);
        }
        let walker = self.walkers.get(row).asleep_behind(leader);
        self.undo_move(row);
        self.set_walker(row, walker);
    }

    pub(crate) fn wake(&mut self, row: usize) {
        let position = self.moved_from(row).unwrap_or(self.positions()[row]);
        self.set_walker(row, self.walkers.get(row).woken(position));
    }

    /// Wakes the row, and in time those that sleep behind it.
    #[inline(always)]
    pub(crate) fn disturb(&mut self, row: usize) {
        if self.walkers.still.contains(row) {
            self.set_walker(
                row,
                self.walkers
                    .get(row)
                    .disturbed(self.moved_from(row).unwrap_or(self.positions()[row])),
            );
        }
    }

    /// Wakes every sleeper whose leader or goal has changed. `space` is a buffer.
    pub(crate) fn check_sleepers(&mut self, space: &mut Vec<u32>) {
        let walkers = self.walker_sets_mut();
        space.clear();
        if std::mem::take(&mut walkers.has_stirred) {
            Counter::RowsVisited.add(walkers.waiting.len());
            let (leaders, still) = (walkers.anchors.written(), &walkers.still);
            let is_alone =
                |row: usize| !still.contains(leaders.get(row).map_or(0, |pair| pair[0] as usize));
            for word in walkers.waiting.words() {
                filter::append(
                    word.and(
                        word.fold(0, |mask, row| mask | u64::from(is_alone(row)) << (row % WORD)),
                    ),
                    space,
                );
            }
        }
        space.extend(
            walkers
                .steered
                .iter()
                .filter(|&row| walkers.get(row).is_recalled())
                .map(|row| row as u32),
        );
        walkers.steered.clear();
        space.iter().for_each(|&row| self.wake(row as usize));
    }

    /// Of the sleepers among `rows` that have been moved in this tick, it puts back those that took their usual step, and wakes the rest.
    pub(crate) fn check_moved_sleepers(&mut self, rows: &Bits, space: &mut Vec<u32>) {
        space.clear();
        for word in self.walkers.asleep.words() {
            filter::append(
                word.and(rows.mask_at(word.base) & self.motion.current.mask_at(word.base)),
                space,
            );
        }
        for row in space.iter().map(|&row| row as usize) {
            let step = self.positions()[row] - self.motion.previous[row];
            if is_same_step(self.walkers.steps.get(row), step) {
                self.undo_move(row)
            } else {
                self.disturb(row)
            }
        }
    }

    /// Notes that `separate` has selected `rows`.
    pub(crate) fn see(&mut self, rows: impl Fn(Word) -> Word) {
        let Walkers { still, seen, .. } = self.walker_sets_mut();
        still.words().for_each(|word| seen.insert_word(rows(word)));
    }

    /// Ends a tick. A row cannot stay still outside a crowd, nor asleep if something has moved it since `separate`.
    pub(crate) fn end_crowd_tick(&mut self, space: &mut Vec<u32>) {
        if self.walkers.still.len() > 0 {
            let Walkers { still, seen, asleep, .. } = &self.walkers;
            space.clear();
            for word in still.words() {
                let moved = asleep.mask_at(word.base) & self.motion.current.mask_at(word.base);
                filter::append(word.and(moved | !seen.mask_at(word.base)), space);
            }
            space.iter().for_each(|&row| self.disturb(row as usize));
            self.walker_sets_mut().seen.clear();
        }
    }

    /// Notes that the sleepers among `rows` that have not been moved are in no wall of `map`.
    pub(crate) fn note_clear_of(&mut self, map: MapSummary, rows: Rows) {
        if self.walkers.asleep.len() == 0 {
            return;
        }
        let mut clear = std::mem::take(&mut self.walker_sets_mut().clear);
        if clear.1.replace(map) != Some(map) {
            clear.0.clear();
        }
        let (asleep, moved) = (&self.walkers.asleep, &self.motion.current);
        rows.for_each_word(|word| {
            clear.0.insert_word(word.and(asleep.mask_at(word.base) & !moved.mask_at(word.base)))
        });
        self.walker_sets_mut().clear = clear;
    }
}
