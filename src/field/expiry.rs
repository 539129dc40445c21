//! Starts rows' timers, and moves on those whose time is up.

use super::Field;
use crate::kernel::{sort, with_later};
use crate::sprite::Wait;
use crate::table::{Host, Row, State};
use crate::work::Counter;

impl<R: Row> Field<R> {
    /// What orders `row` among those waiting in `state`, and how long after that it leaves. For a fixed wait
    /// the key is when it came, so that changing the wait disturbs no order.
    #[inline(always)]
    fn timer_of(&self, state: usize, row: usize) -> Option<(u64, u64)> {
        let since = || self.bodies.ages().since[row];
        match self.rules[state].wait {
            Wait::Never => None,
            Wait::For(wait) => Some((since(), wait)),
            Wait::ClipEnd => Some((since() + self.age_at_clip_end(state, row)?, 0)),
        }
    }

    fn age_at_clip_end(&self, state: usize, row: usize) -> Option<u64> {
        let sprite = self.bodies.sprite(row);
        let clip = self.bodies.clip_table().clip(state as u8, sprite.variant)?;
        sprite.age_at_end(clip, self.bodies.ages().shifts.get(row))
    }

    /// For a row that is not waiting.
    #[inline(always)]
    pub(super) fn start_timer(&mut self, state: usize, row: usize) {
        if let Some((key, wait)) = self.timer_of(state, row) {
            self.next_deadline = self.next_deadline.min(key + wait);
            self.timers.start(state, row, key, self.bodies.capacity());
        }
    }

    #[inline]
    pub(super) fn restart_timer(&mut self, row: usize) {
        let state = usize::from(self.table.roster.states()[row]);
        self.timers.stop(state, row);
        self.start_timer(state, row);
    }

    /// For when the keys of all the rows in `state` may have changed.
    pub(crate) fn restart_timers(&mut self, state: usize) {
        let rows = self.table.roster.list(state);
        Counter::RowsVisited.add(rows.len());
        rows.iter().for_each(|&row| self.timers.stop(state, row as usize));
        let mut keyed: Vec<_> = rows
            .iter()
            .filter_map(|&row| Some((self.timer_of(state, row as usize)?, row)))
            .collect();
        keyed.sort_unstable();
        keyed.into_iter().for_each(|(_, row)| self.start_timer(state, row as usize));
    }

    /// Finds all that are due before it moves any, so that none moves twice, and moves them in row
    /// order, so that the history of the queues does not matter.
    pub(super) fn expire(&mut self) {
        let mut due = std::mem::take(&mut self.scratch.0.rows);
        due.clear();
        self.next_deadline = u64::MAX;
        for state in 0..self.rules.len() {
            for queue in 0..2 {
                while let Some(row) = self.timers.heads(state)[queue] {
                    let (key, wait) =
                        self.timer_of(state, row).expect("a row that waits has an exit");
                    if key + wait > self.bodies.ages().now {
                        self.next_deadline = self.next_deadline.min(key + wait);
                        break;
                    }
                    self.timers.stop(state, row);
                    due.push(row as u32);
                }
            }
        }
        Counter::RowsVisited.add(due.len());
        sort::rows(&mut due, &mut self.scratch.0.spare_rows);
        for (row, later) in with_later(&due) {
            self.prefetch(later);
            let state: R::State = self.table.roster.state(row);
            match self.rules[state.index()].next {
                Some(next) if next == state => {
                    self.switch_row(row, next);
                    self.note_arrival(row, next);
                }
                Some(next) => self.switch_row(row, next),
                None => {
                    self.note_expiry(row, state);
                    self.despawn_row(row);
                }
            }
        }
        self.scratch.0.rows = due;
    }

    pub(super) fn validate_timers(&self) {
        for state in 0..self.rules.len() {
            let rows = self.table.roster.list(state);
            self.timers.validate(state, rows, |row| self.timer_of(state, row).map(|timer| timer.0));
            let mut timers = rows.iter().filter_map(|&row| self.timer_of(state, row as usize));
            assert!(
                timers.all(|(key, wait)| key + wait >= self.next_deadline),
                "no timer is due unnoticed"
            );
        }
    }
}
