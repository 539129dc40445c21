//! Copying the bodies at the cost of what differs.

use super::Bodies;
use crate::kernel::{prefetch, with_later};
use crate::table::Roster;
use crate::work::Counter;
use std::sync::Arc;

impl Bodies {
    pub(crate) fn track_changes(&mut self, count: usize) {
        self.history.turn_on(count);
        self.restarted.turn_on(count);
    }

    #[inline]
    pub(crate) fn end_history_tick(&mut self, count: usize) {
        self.history.end_tick(count);
        self.restarted.end_tick(count);
    }

    /// That of the whole bodies, and that of the rows that only entered a state.
    #[cfg(feature = "serde")]
    pub(crate) fn histories(&self) -> [&crate::collections::History; 2] {
        [&self.history, &self.restarted]
    }

    /// As `clone_from`. `roster` is the source's.
    pub(crate) fn clone_changes_from(
        &mut self,
        source: &Self,
        roster: &Roster,
        space: &mut Vec<u32>,
    ) {
        if self.try_to_patch(source, roster, space).is_none() {
            Counter::RowsVisited.add(roster.states().len());
            self.clone_from(source);
        }
    }

    fn try_to_patch(&mut self, source: &Self, roster: &Roster, space: &mut Vec<u32>) -> Option<()> {
        let count = roster.states().len();
        Arc::ptr_eq(&self.clip_table, &source.clip_table).then_some(())?;
        // A whole body is many columns and a place in the grid, so half as many are worth copying singly.
        for &row in &*self.history.few_differing(&source.history, count / 2, space)? {
            self.clone_row_from(source, row as usize, roster);
        }
        let restarted = self.restarted.few_differing(&source.restarted, count, space)?;
        for (row, later) in with_later(restarted) {
            prefetch(&self.ages.since, later);
            prefetch(&source.ages.since, later);
            if roster.live().contains(row) {
                self.ages.set_start(row, source.ages.start(row));
                self.classify(row, roster);
            }
        }
        self.motion.clone_moving_from(&source.motion, self.grid.position_column());
        self.ages.now = source.ages.now;
        // Time may have gone back, which no draw list can patch.
        self.journal.all_changed();
        self.history.clone_from(&source.history);
        self.restarted.clone_from(&source.restarted);
        Some(())
    }

    fn clone_row_from(&mut self, source: &Self, row: usize, roster: &Roster) {
        match (self.grid.contains(row as u32), roster.live().contains(row)) {
            (false, false) => return,
            (true, false) => {
                self.grid.delete(row);
                return self.reaches.remove(row);
            }
            (false, true) => self.grid.add(row, source.grid.entry(row)),
            (true, true) => self.grid.replace(row, source.grid.entry(row)),
        }
        self.ages.set_start(row, source.ages.start(row));
        self.flashes.set(row, source.flashes.get(row, 0), self.capacity());
        self.slowness.set(row, source.slowness(row), self.capacity());
        self.store_sprite(row, &source.sprite(row), roster);
    }
}
