//! Starts rows' timers, and moves on those whose time is up.

use super::{Field, rules::Wait, timers::Timers};
use crate::clock::FOREVER;
use crate::kernel::sort;
use crate::table::{Host, Row, State};

impl<R: Row> Field<R> {
    /// When `row` leaves `state`, if it is in it.
    #[inline]
    fn deadline(&self, state: usize, row: usize) -> Option<u64> {
        let wait = match self.rules[state].wait {
            Wait::Never => return None,
            Wait::For(wait) => wait,
            Wait::ClipEnd => {
                let sprite = self.bodies.sprite(row);
                let clip = self.bodies.clip_table().clip(state as u8, sprite.variant)?;
                let left = clip
                    .length()
                    .saturating_add_signed(self.bodies.ages().shifts.get(row).saturating_neg());
                Some(sprite.pace(clip, 0).age_for(left)).filter(|&wait| wait < FOREVER)?
            }
        };
        Some(self.bodies.ages().since[row] + wait)
    }

    #[inline]
    pub(super) fn start_timer(&mut self, state: usize, row: usize) {
        let Some(deadline) = self.deadline(state, row) else { return };
        self.next_deadline = self.next_deadline.min(deadline);
        let timers = &mut self.rules[state].timers;
        timers.push(deadline, row);
        // Rows that keep leaving a long wait early must not pile up entries.
        if timers.len() > 4 * self.table.roster.list(state).len() + 256 {
            self.restart_timers(state);
        }
    }

    #[cold]
    pub(crate) fn restart_timers(&mut self, state: usize) {
        let mut timers = std::mem::take(&mut self.rules[state].timers);
        let rows = self.table.roster.list(state).iter();
        timers.refill(rows.filter_map(|&row| Some((self.deadline(state, row as usize)?, row))));
        self.next_deadline = self.next_deadline.min(timers.next_deadline());
        self.rules[state].timers = timers;
    }

    pub(super) fn shrink_timers(&mut self) {
        for state in 0..self.rules.len() {
            self.rules[state].timers = Timers::default();
            self.restart_timers(state);
        }
    }

    /// Finds all that are due before it moves any, so that none moves twice, and moves them in row
    /// order, so that the history of the queues does not matter.
    pub(super) fn expire(&mut self) {
        let (mut due, mut spare) = std::mem::take(&mut self.due.0);
        due.clear();
        self.next_deadline = u64::MAX;
        for state in 0..self.rules.len() {
            while let Some((deadline, row)) =
                self.rules[state].timers.pop_due(self.bodies.ages().now)
            {
                let still_there =
                    self.table.roster.states().get(row as usize) == Some(&(state as u8));
                if still_there && self.deadline(state, row as usize) == Some(deadline) {
                    due.push(row);
                }
            }
            self.next_deadline = self.next_deadline.min(self.rules[state].timers.next_deadline());
        }
        sort::rows(&mut due, &mut spare);
        due.dedup();
        for row in due.iter().map(|&row| row as usize) {
            let state: R::State = self.table.roster.state(row);
            match self.rules[state.index()].next {
                Some(next) if next == state => {
                    self.switch_row(row, next);
                    self.note_arrival(row, next);
                }
                Some(next) => self.switch_row(row, next),
                None => self.despawn_row(row),
            }
        }
        self.due.0 = (due, spare);
    }
}
