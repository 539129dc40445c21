//! Moves on the rows whose time is up.
//!
//! A row's next state starts at the moment when its last one was due, and not at the end of the step. So the result does not
//! depend on how time is cut into steps, and one step may carry a row through many states.

use super::waiting::Stay;
use crate::clock::Wait;
use crate::field::Field;
use crate::field::bodies::Start;
use crate::kernel::{sort, with_later};
use crate::table::{Host, Row, State};
use crate::work::{Counter, span};

/// A row that goes round a cycle is listed in `entered` for each round, as long as that makes no more than this many rounds for
/// each row, or [`ROUNDS_LISTED_IN_ALL`] for all that are due. Beyond both, one entry stands for the rest.
const ROUNDS_LISTED_FOR_EACH: usize = 8;
const ROUNDS_LISTED_IN_ALL: usize = 1 << 16;

/// The time after which a row's way round a cycle repeats. That is one round, unless some of its waits are drawn from a range.
struct Lap {
    rounds: u64,
    /// What it adds to the row's [`Start`].
    time: u64,
    shift: i64,
}

/// Why no lap starts with some stay.
enum NoLap {
    /// One may start with a later stay.
    NotYet,
    /// None does in this step.
    Never,
}

impl<R: Row> Field<R> {
    /// Moves on every row whose time is up. It finds them all first and moves them in row order, so that the order within the
    /// queues, which is a matter of history, reaches no result.
    pub(in crate::field) fn expire(&mut self) {
        span!("timers");
        let mut due = std::mem::take(&mut self.scratch.0.rows);
        due.clear();
        self.next_deadline = u64::MAX;
        (0..self.rules.len()).for_each(|state| self.take_due(state, &mut due));
        Counter::RowsVisited.add(due.len());
        sort::rows(&mut due, &mut self.scratch.0.spare_rows);
        let listed = ROUNDS_LISTED_FOR_EACH.max(ROUNDS_LISTED_IN_ALL / due.len().max(1));
        for (row, later) in with_later(&due) {
            self.prefetch(later);
            self.catch_up(row, listed);
        }
        let mut keyed = std::mem::take(&mut self.scratch.0.keyed_rows);
        self.queue_all(&due, &mut keyed);
        (self.scratch.0.rows, self.scratch.0.keyed_rows) = (due, keyed);
    }

    /// Moves on a row that is in no queue, if its time is up.
    pub(in crate::field) fn catch_up_if_due(&mut self, row: usize) {
        let stay = self.stay_of(self.table.roster.states()[row].into(), row);
        if self.deadline(row, stay).is_some_and(|end| end <= self.bodies.ages().now) {
            self.catch_up(row, 1);
        }
    }

    /// Carries a row that is due, and is in no queue, through every state that has ended by now. It gets no more than `listed`
    /// entries among the arrivals of each.
    #[inline]
    fn catch_up(&mut self, row: usize, listed: usize) {
        let now = self.bodies.ages().now;
        let mut stay = self.stay_of(self.table.roster.states()[row].into(), row);
        // A rule's wait of zero ends with the first step after the row came, so it ends now.
        let mut end =
            match (stay.start.timer.own_wait, self.bodies.wait(row, stay.state, stay.start)) {
                (None, Some(0)) => now,
                _ => self.deadline(row, stay).expect("the row is due").max(stay.start.since),
            };
        // The states that the row has passed through since time last went on.
        let mut passed = 0_u128;
        let mut may_skip = true;
        loop {
            let Some(next) = self.rules[stay.state].next else {
                self.note_expiry(row, stay.state);
                self.end_tags_of(row, end);
                return self.despawn_row(row);
            };
            passed = if end == stay.start.since { passed | 1 << stay.state } else { 0 };
            stay = self.stay_after(row, stay, next.index(), end);
            self.note_round(row, stay.state, 1, listed);
            if passed >> stay.state & 1 != 0 && stay.start.timer.own_wait == Some(0) {
                // A cycle whose waits are all zero goes round once in each step.
                stay.start.since = now;
                stay.start.timer.delay = self.bodies.ages().reading(stay.state) - now as i64;
                break;
            }
            let mut next_end = self.end_by(now, row, stay);
            if may_skip && next_end.is_some() {
                let lap = self.lap_from(row, stay, now);
                may_skip = matches!(lap, Err(NoLap::NotYet));
                if let Ok(lap) = lap {
                    stay = self.skip_laps(row, stay, &lap, listed);
                    next_end = self.end_by(now, row, stay);
                }
            }
            let Some(next_end) = next_end else { break };
            end = next_end;
        }
        self.table.roster.switch(row, stay.state);
        self.bodies.restart(row, stay.start, &self.table.roster);
    }

    /// When a stay that began in this step ends, if that is in this step too. A rule's wait of zero does not, but a row's own does.
    #[inline(always)]
    fn end_by(&self, now: u64, row: usize, stay: Stay) -> Option<u64> {
        let is_own = stay.start.timer.own_wait.is_some();
        self.deadline(row, stay).filter(|&end| (stay.start.since < end || is_own) && end <= now)
    }

    /// The lap that starts with `first`, if the row completes it by `now` and every later lap will be the same.
    #[inline(never)]
    fn lap_from(&self, row: usize, first: Stay, now: u64) -> Result<Lap, NoLap> {
        // If every state keeps the playhead, each lap moves the playhead on by the same time. Laps can then still be skipped, unless
        // a state waits for the end of its clip, which depends on the playhead.
        let (mut stay, mut adds_alike, mut rounds) = (first, true, 0);
        for stays in 1.. {
            let end = self.end_by(now, row, stay).ok_or(NoLap::Never)?;
            let next = self.rules[stay.state].next.ok_or(NoLap::Never)?.index();
            adds_alike &= self.bodies.ages().exits[stay.state].wait != Wait::ClipEnd
                && self.playhead_kept(row, stay, next, 0).is_some();
            stay = self.stay_after(row, stay, next, end);
            rounds += u64::from(next == first.state);
            // Within `DRAWS` rounds the count of draws comes back to any value. A state that the row has not come back to after
            // as many stays as there are states only leads to the cycle.
            if next == first.state && stay.start.timer.draws == first.start.timer.draws {
                break;
            } else if rounds == 0 && stays == self.rules.len() {
                return Err(NoLap::NotYet);
            }
        }
        let shift = stay.start.shift.saturating_sub(first.start.shift);
        let lap = Lap { rounds, time: stay.start.since - first.start.since, shift };
        match lap.time {
            0 => Err(NoLap::Never),
            _ if shift == 0 || adds_alike => Ok(lap),
            _ => Err(NoLap::NotYet),
        }
    }

    /// The stay that follows all the whole laps of this step, with each state on the way listed once for them all. It is the
    /// same stay if they are few enough to be `listed` one by one.
    #[inline(never)]
    fn skip_laps(&mut self, row: usize, stay: Stay, lap: &Lap, listed: usize) -> Stay {
        let Stay { state, start } = stay;
        let laps = (self.bodies.ages().now - start.since) / lap.time;
        if laps * lap.rounds <= listed as u64 {
            return stay;
        }
        let mut passed = state;
        loop {
            passed = self.rules[passed].next.expect("it is on a cycle").index();
            self.note_round(
                row,
                passed,
                (laps * lap.rounds).try_into().unwrap_or(u32::MAX),
                listed,
            );
            if passed == state {
                break;
            }
        }
        let shift = start.shift.saturating_add(lap.shift.saturating_mul(laps as i64));
        Stay { state, start: Start { since: start.since + laps * lap.time, shift, ..start } }
    }
}
