//! Starts rows' timers, and moves on the rows whose time is up.
//!
//! A row's next state starts at the moment when its last one was due, and not at the end of the step. So the result does not
//! depend on how time is cut into steps, and one step may carry a row through many states.

use crate::field::Field;
use crate::field::bodies::Start;
use crate::kernel::{sort, with_later};
use crate::sprite::Wait;
use crate::table::{Host, Row, State};
use crate::work::Counter;

/// A row that goes round a cycle is listed in `entered` for each lap, as long as that makes no more than this many laps for
/// each row, or [`LAPS_LISTED_IN_ALL`] for all that are due. Beyond both, its whole laps are skipped and listed as one.
const LAPS_LISTED_FOR_EACH: u64 = 8;
const LAPS_LISTED_IN_ALL: u64 = 1 << 16;

/// A row's time in one state.
#[derive(Clone, Copy)]
struct Stay {
    state: usize,
    start: Start,
}

/// What one lap of a cycle adds to a row's [`Start`].
struct Lap {
    time: u64,
    shift: i64,
}

impl<R: Row> Field<R> {
    #[inline(always)]
    fn stay_of(&self, state: usize, row: usize) -> Stay {
        Stay { state, start: self.bodies.ages().start(row) }
    }

    /// How long the stay lasts, if it ever ends.
    #[inline(always)]
    fn wait_of(&self, row: usize, Stay { state, start }: Stay) -> Option<u64> {
        match self.rules[state].wait {
            Wait::Never => None,
            Wait::For(wait) => Some(wait),
            Wait::ClipEnd => self.age_at_clip_end(row, state, start.shift),
        }
    }

    fn age_at_clip_end(&self, row: usize, state: usize, shift: i64) -> Option<u64> {
        let sprite = self.bodies.sprite(row);
        sprite.age_at_end(self.bodies.clip_table().clip(state as u8, sprite.variant)?, shift)
    }

    /// The key that orders `row` among those waiting in `state`, and how long after that key it leaves. For a fixed wait the key
    /// is when the row came, so that a change to the wait disturbs no order.
    #[inline(always)]
    fn timer_of(&self, state: usize, row: usize) -> Option<(u64, u64)> {
        let since = || self.bodies.ages().since[row];
        match self.rules[state].wait {
            Wait::Never => None,
            Wait::For(wait) => Some((since(), wait)),
            Wait::ClipEnd => Some((since() + self.wait_of(row, self.stay_of(state, row))?, 0)),
        }
    }

    /// Queues a row that is not waiting, if its state has an exit.
    #[inline(always)]
    pub(in crate::field) fn start_timer(&mut self, state: usize, row: usize) {
        if let Some((key, wait)) = self.timer_of(state, row) {
            self.next_deadline = self.next_deadline.min(key + wait);
            self.timers.start(state, row, key, self.bodies.capacity());
        }
    }

    #[inline]
    pub(in crate::field) fn restart_timer(&mut self, row: usize) {
        let state = usize::from(self.table.roster.states()[row]);
        self.timers.stop(state, row);
        self.start_timer(state, row);
    }

    /// For when the keys of all the rows in `state` may have changed.
    pub(crate) fn restart_timers(&mut self, state: usize) {
        let rows = self.table.roster.list(state).to_vec();
        Counter::RowsVisited.add(rows.len());
        rows.iter().for_each(|&row| self.timers.stop(state, row as usize));
        self.start_timers(&rows, &mut Vec::new());
    }

    /// Queues the live ones of `rows` in the order of their keys, so that they go on the ends of the lists and not into the heaps.
    fn start_timers(&mut self, rows: &[u32], keyed: &mut Vec<(u64, u32)>) {
        let state_of = |field: &Self, row| usize::from(field.table.roster.states()[row as usize]);
        let live = rows.iter().filter(|&&row| self.table.roster.live().contains(row as usize));
        keyed.clear();
        keyed.extend(
            live.filter_map(|&row| {
                Some((self.timer_of(state_of(self, row), row as usize)?.0, row))
            }),
        );
        keyed.sort_unstable();
        keyed.iter().for_each(|&(_, row)| self.start_timer(state_of(self, row), row as usize));
    }

    /// The clip time that a row brings into the state `to` when `stay` ends at `end`. It is `None` unless that state keeps the
    /// playhead and shows the row the same clip.
    #[inline]
    fn playhead_kept(&self, row: usize, stay: Stay, to: usize, end: u64) -> Option<i64> {
        self.rules[to].keeps_playhead.then_some(())?;
        let (sprite, clips) = (self.bodies.sprite(row), self.bodies.clip_table());
        let clip_in = |state| clips.clip(state as u8, sprite.variant);
        let played = sprite.played_in(end - stay.start.since);
        clip_in(stay.state)?.is_same(clip_in(to)?).then(|| stay.start.shift.saturating_add(played))
    }

    /// The stay in the state `to` that follows when `stay` ends at `end`.
    #[inline]
    fn stay_after(&self, row: usize, stay: Stay, to: usize, end: u64) -> Stay {
        let shift = self.playhead_kept(row, stay, to, end).unwrap_or(0);
        Stay { state: to, start: Start { since: end, shift } }
    }

    /// The start of a row that the game switches now.
    #[inline(always)]
    pub(in crate::field) fn start_after_switch(&self, row: usize, from: usize, to: usize) -> Start {
        let fresh = self.bodies.ages().fresh();
        match self.rules[to].keeps_playhead {
            true => self.stay_after(row, self.stay_of(from, row), to, fresh.since).start,
            false => fresh,
        }
    }

    /// Moves on every row whose time is up. It finds them all first and moves them in row order, so that the order within the
    /// queues, which is a matter of history, reaches no result.
    pub(in crate::field) fn expire(&mut self) {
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
        let laps_listed = LAPS_LISTED_FOR_EACH.max(LAPS_LISTED_IN_ALL / due.len().max(1) as u64);
        for (row, later) in with_later(&due) {
            self.prefetch(later);
            self.catch_up(row, laps_listed);
        }
        let mut keyed = std::mem::take(&mut self.scratch.0.keyed_rows);
        self.start_timers(&due, &mut keyed);
        (self.scratch.0.rows, self.scratch.0.keyed_rows) = (due, keyed);
    }

    /// Carries a row that is due, and is in no queue, through every state that has ended by now.
    #[inline]
    fn catch_up(&mut self, row: usize, laps_listed: u64) {
        let now = self.bodies.ages().now;
        let mut stay = self.stay_of(self.table.roster.states()[row].into(), row);
        // A wait of zero lasts until the next step, which is this one. No later wait of zero ends in it.
        let mut end = match self.wait_of(row, stay).expect("a row that is due has an exit") {
            0 => now,
            wait => stay.start.since + wait,
        };
        let mut may_skip = true;
        loop {
            let Some(next) = self.rules[stay.state].next else {
                self.note_expiry(row, stay.state);
                return self.despawn_row(row);
            };
            stay = self.stay_after(row, stay, next.index(), end);
            self.note_arrival(row, stay.state, 1);
            if may_skip
                && self.end_by(now, row, stay).is_some()
                && let Some(lap) = self.lap_from(row, stay, now)
            {
                let laps = (now - stay.start.since) / lap.time;
                if laps > laps_listed {
                    stay = self.skip_laps(row, stay, &lap, laps);
                }
                may_skip = false;
            }
            let Some(next_end) = self.end_by(now, row, stay) else { break };
            end = next_end;
        }
        self.table.roster.switch(row, stay.state);
        self.bodies.restart(row, stay.start, &self.table.roster);
    }

    /// When a stay that began in this step ends, if that is in this step too.
    #[inline]
    fn end_by(&self, now: u64, row: usize, stay: Stay) -> Option<u64> {
        let end = stay.start.since + self.wait_of(row, stay)?;
        (stay.start.since < end && end <= now).then_some(end)
    }

    /// The lap that starts with `first`, if the row comes back to that state by `now` and every later lap will be the same.
    fn lap_from(&self, row: usize, first: Stay, now: u64) -> Option<Lap> {
        // Where every state keeps the playhead, each lap adds as much to it. That is harmless unless a wait depends on it.
        let (mut stay, mut adds_alike) = (first, true);
        for _ in 0..self.rules.len() {
            let (rule, end) = (self.rules[stay.state], self.end_by(now, row, stay)?);
            let next = rule.next?.index();
            adds_alike &=
                rule.wait != Wait::ClipEnd && self.playhead_kept(row, stay, next, end).is_some();
            stay = self.stay_after(row, stay, next, end);
            if next == first.state {
                let shift = stay.start.shift.saturating_sub(first.start.shift);
                let lap = Lap { time: end - first.start.since, shift };
                return (shift == 0 || adds_alike).then_some(lap);
            }
        }
        None
    }

    /// The stay that starts `laps` later, with each state on the way listed once for them all.
    fn skip_laps(&mut self, row: usize, Stay { state, start }: Stay, lap: &Lap, laps: u64) -> Stay {
        let mut passed = state;
        loop {
            passed = self.rules[passed].next.expect("it is on a cycle").index();
            self.note_arrival(row, passed, laps.try_into().unwrap_or(u32::MAX));
            if passed == state {
                break;
            }
        }
        let shift = start.shift.saturating_add(lap.shift.saturating_mul(laps as i64));
        Stay { state, start: Start { since: start.since + laps * lap.time, shift } }
    }

    pub(in crate::field) fn validate_timers(&self) {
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
