//! Cloning a field, at the cost of what differs if it tracks its changes.

use super::Field;
use crate::table::{CloneColumns, Row};
use std::sync::Arc;

impl<R: Row> Field<R> {
    /// Starts noting which rows change, for rollback. From then on, `clone_from` between this field and its clones, in either direction,
    /// costs the rows that differ, and a `Checksum` those that have changed. A field that never calls this pays nothing.
    ///
    /// A row counts as changed if a call could have written to it, as `each` can to every selected row. A change through a `Cell` or a
    /// `Mutex` in a column is missed. Copies that parted over 128 ticks ago, or before a load, `clear`, `compact`, `shrink_to_fit` or
    /// change of rules, are copied whole.
    #[doc(alias = "rollback", alias = "snapshot")]
    pub fn track_changes(&mut self) {
        self.table.track_changes();
        self.bodies.history_mut().turn_on();
    }
}

impl<R: Row> Clone for Field<R>
where
    R::Columns: CloneColumns,
{
    fn clone(&self) -> Self {
        Self {
            table: self.table.clone(),
            bodies: self.bodies.clone(),
            rules: self.rules.clone(),
            timers: self.timers.clone(),
            next_deadline: self.next_deadline,
            arrivals: self.arrivals.clone(),
            commands: self.commands.clone(),
            scratch: Default::default(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let mut changed = std::mem::take(&mut self.scratch.0.selected);
        let has_same_rules = self.rules == source.rules
            && Arc::ptr_eq(self.bodies.clip_table(), source.bodies.clip_table());
        // Entering a state changes a body, so the timers of all other rows hold.
        if has_same_rules
            && self.bodies.history().few_differ(
                source.bodies.history(),
                &mut changed,
                source.table.roster.states().len() / 2,
            )
        {
            let roster = &self.table.roster;
            changed
                .iter()
                .filter(|&row| roster.live().contains(row))
                .for_each(|row| self.timers.stop(roster.states()[row].into(), row));
            self.table.clone_from(&source.table);
            let roster = &source.table.roster;
            self.bodies.clone_rows_from(&source.bodies, &changed, roster);
            changed
                .iter()
                .filter(|&row| roster.live().contains(row))
                .for_each(|row| self.start_timer(roster.states()[row].into(), row));
        } else {
            self.table.clone_from(&source.table);
            self.bodies.clone_from(&source.bodies);
            self.rules.clone_from(&source.rules);
            self.timers.clone_from(&source.timers);
            self.next_deadline = source.next_deadline;
        }
        self.arrivals.clone_from(&source.arrivals);
        self.commands.clone_from(&source.commands);
        self.scratch.0.selected = changed;
    }
}
