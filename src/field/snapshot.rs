//! Cloning a field, at the cost of what differs if it tracks its changes.

use super::Field;
use crate::table::{CloneColumns, Row};
use crate::work::span;

impl<R: Row> Field<R> {
    /// Starts noting which rows change, for rollback. From then on, `clone_from` between this field and its clones, in either direction,
    /// costs the rows that differ, and a `Checksum` those that have changed. A field that never calls this pays nothing.
    ///
    /// A row counts as changed if a call could have written to it, as `each` can to every selected row. A column whose type is not
    /// both `Clone` and `Sync`, such as a `Cell` or a `Mutex`, could change at any time, and so always counts as changed in every
    /// row. Copies that parted over 128 ticks ago, or before this call, a load, `clear`, `compact`, `shrink_to_fit` or a change of
    /// clips, are copied whole, once. Tracking never ends, whatever is restored.
    ///
    /// `clone` reuses the copy that was dropped last, if that was within 16 ticks, and then also costs the rows that differ. So a
    /// struct that holds fields can derive `Clone`.
    #[doc(alias = "rollback", alias = "snapshot")]
    pub fn track_changes(&mut self) {
        self.table.start_histories();
        self.spare.turn_on();
        let count = self.table.roster.states().len();
        self.bodies.track_changes(count);
        self.timers.history.turn_on(count);
    }

    #[inline]
    pub(super) fn end_history_tick(&mut self) {
        if self.timers.history.is_on() {
            let count = self.table.roster.states().len();
            self.spare.end_tick();
            self.table.end_tick();
            self.bodies.end_history_tick(count);
            self.timers.history.end_tick(count);
        }
    }
}

impl<R: Row> Clone for Field<R>
where
    R::Columns: CloneColumns,
{
    fn clone(&self) -> Self {
        if let Some(mut copy) = self.spare.take_copy() {
            copy.clone_from(self);
            return copy;
        }
        Self {
            table: self.table.clone(),
            bodies: self.bodies.clone(),
            rules: self.rules.clone(),
            timers: self.timers.clone(),
            next_deadline: self.next_deadline,
            arrivals: self.arrivals.clone(),
            commands: self.commands.clone(),
            scratch: Default::default(),
            spare: self.spare.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        span!("snapshot");
        self.table.clone_from(&source.table);
        let (space, roster) = (&mut self.scratch.0.rows, &source.table.roster);
        self.bodies.clone_changes_from(&source.bodies, roster, space);
        match self.timers.history.few_differing(
            &source.timers.history,
            roster.states().len(),
            space,
        ) {
            Some(rows) => {
                let state_of = |row: usize| roster.states()[row].into();
                self.timers.clone_rows_from(&source.timers, rows, state_of, roster.states().len());
            }
            None => self.timers.clone_from(&source.timers),
        }
        self.rules.clone_from(&source.rules);
        self.next_deadline = source.next_deadline;
        self.arrivals.clone_from(&source.arrivals);
        self.commands.clone_from(&source.commands);
        self.spare.clone_from(&source.spare);
    }
}

/// A field that tracks its changes leaves its buffers for the next `clone` of one of its copies.
impl<R: Row> Drop for Field<R> {
    fn drop(&mut self) {
        std::mem::take(&mut self.spare)
            .keep(|| std::mem::replace(self, Self::new(self.cell_size())));
    }
}
