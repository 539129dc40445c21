//! Starts rows' timers, and keeps each row in its place in its state's queue.

use crate::clock::{DRAWS, Timer, Wait};
use crate::field::Field;
use crate::field::bodies::Start;
use crate::field::parts::Length;
use crate::kernel::random;
use crate::table::Row;
use crate::work::Counter;

/// A row's time in one state.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub state: usize,
    pub start: Start,
}

/// How stays begin.
impl<R: Row> Field<R> {
    /// The stay that `row` is in the middle of, in `state`.
    #[inline(always)]
    pub(super) fn stay_of(&self, state: usize, row: usize) -> Stay {
        Stay { state, start: self.bodies.ages().start(row) }
    }

    /// The timer of a row that enters `state` at the moment `since`. It keeps the rate of its `last` timer.
    #[inline(always)]
    fn timer_on_entering(&self, row: usize, state: usize, since: u64, last: Timer) -> Timer {
        let reading = self.bodies.ages().exits[state].clock.reading(since);
        let timer = Timer { delay: reading - since as i64, done: 0, own_wait: None, ..last };
        match self.rules[state].length {
            None => timer,
            Some(ref length) => {
                let (wait, draws) = self.own_wait(row, length, timer.draws);
                Timer { own_wait: Some(wait), draws, ..timer }
            }
        }
    }

    /// The wait that `row` takes from `length`, and its count of `draws` afterwards. Both fit in registers, so a state that does not
    /// call this never has its timer put in memory.
    #[inline(never)]
    fn own_wait(&self, row: usize, length: &Length<R>, mut draws: u8) -> (u64, u8) {
        let wait = length.of(self.table.columns.read(), row, || {
            draws = (draws + 1) % DRAWS;
            random::bits([self.table.roster.id::<R>(row).to_bits(), draws.into()])
        });
        (wait, draws)
    }

    /// The start of a row that is spawned now. Its columns and its id are in place.
    #[inline(always)]
    pub(in crate::field) fn start_of_new(&self, row: usize, state: usize) -> Start {
        let since = self.bodies.ages().now;
        Start { since, shift: 0, timer: self.timer_on_entering(row, state, since, Timer::PLAIN) }
    }

    /// The start of a row that the game switches now.
    #[inline(always)]
    pub(in crate::field) fn start_after_switch(&self, row: usize, from: usize, to: usize) -> Start {
        let (stay, now) = (self.stay_of(from, row), self.bodies.ages().now);
        self.enter(row, stay, to, now, self.playhead_kept(row, stay, to, now - stay.start.since))
            .start
    }

    /// The stay in the state `to` that follows when the timer of `stay` runs out at `end`.
    #[inline(always)]
    pub(super) fn stay_after(&self, row: usize, stay: Stay, to: usize, end: u64) -> Stay {
        // A row that has waited for its clip has played all of that, however fast its timer ran.
        let age = match self.bodies.ages().exits[stay.state].wait {
            Wait::ClipEnd if stay.start.timer.rate != 1.0 => {
                self.bodies.wait(row, stay.state, stay.start)
            }
            _ => None,
        };
        let shift = self.playhead_kept(row, stay, to, age.unwrap_or(end - stay.start.since));
        self.enter(row, stay, to, end, shift)
    }

    #[inline(always)]
    fn enter(&self, row: usize, last: Stay, state: usize, since: u64, shift: Option<i64>) -> Stay {
        let timer = self.timer_on_entering(row, state, since, last.start.timer);
        Stay { state, start: Start { since, shift: shift.unwrap_or(0), timer } }
    }

    /// The clip time that a row brings into the state `to` when `stay` ends at this `age`. It is `None` unless that state keeps the
    /// playhead and shows the row the same clip.
    #[inline(always)]
    pub(super) fn playhead_kept(&self, row: usize, stay: Stay, to: usize, age: u64) -> Option<i64> {
        self.rules[to].keeps_playhead.then_some(())?;
        Some(stay.start.shift.saturating_add(self.played_if_same_clip(
            row,
            [stay.state, to],
            age,
        )?))
    }

    fn played_if_same_clip(&self, row: usize, [from, to]: [usize; 2], age: u64) -> Option<i64> {
        let (sprite, clips) = (self.bodies.sprite(row), self.bodies.clip_table());
        let clip_in = |state| clips.clip(state as u8, sprite.variant);
        clip_in(from)?.is_same(clip_in(to)?).then(|| sprite.played_in(age))
    }
}

/// The queues.
impl<R: Row> Field<R> {
    /// What the state's clock will show when the stay ends, if it ever does.
    #[inline(always)]
    fn due(&self, row: usize, Stay { state, start }: Stay) -> Option<i64> {
        start.timer.due(start.since, self.bodies.wait(row, state, start)?)
    }

    /// The moment at which the stay ends, if it ever does and its state is not paused.
    #[inline(always)]
    pub(super) fn deadline(&self, row: usize, stay: Stay) -> Option<u64> {
        self.bodies.ages().exits[stay.state].clock.moment(self.due(row, stay)?)
    }

    /// A row's key in its queue is the reading at which it is due, less this offset: the state's fixed wait, if it has one. The key of
    /// a plain timer is then the moment when its row came, so a change to that wait disturbs no order.
    #[inline(always)]
    fn key_offset(&self, state: usize) -> i64 {
        if let Wait::For(wait) = self.bodies.ages().exits[state].wait { wait as i64 } else { 0 }
    }

    #[inline(always)]
    fn key(&self, row: usize, stay: Stay) -> Option<i64> {
        Some(self.due(row, stay)?.saturating_sub(self.key_offset(stay.state)))
    }

    /// Sees to it that the step which reaches `key` in `state` looks at the queues.
    #[inline(always)]
    fn wake_at(&mut self, state: usize, key: i64) {
        let moment = self.bodies.ages().exits[state]
            .clock
            .moment(key.saturating_add(self.key_offset(state)));
        self.next_deadline = self.next_deadline.min(moment.unwrap_or(u64::MAX));
    }

    /// The key of a stay that is about to be queued.
    #[inline(always)]
    fn schedule(&mut self, row: usize, stay: Stay) -> Option<i64> {
        self.key(row, stay).inspect(|&key| self.wake_at(stay.state, key))
    }

    /// Takes the rows of `state` whose time is up out of its queue, and appends them to `due`.
    pub(super) fn take_due(&mut self, state: usize, due: &mut Vec<u32>) {
        if self.bodies.ages().exits[state].clock.is_paused() {
            return;
        }
        let limit = self.bodies.ages().reading(state) - self.key_offset(state);
        loop {
            let key_of = |row| self.key(row, self.stay_of(state, row));
            match self.timers.earliest(state, |row| key_of(row).expect("a listed row has an end")) {
                Some((key, row)) if key <= limit => {
                    // A row whose timer has been slowed or stopped comes up early, and goes back.
                    let is_due = key_of(row).is_some_and(|key| key <= limit);
                    self.timers.stop(state, row);
                    if is_due { due.push(row as u32) } else { self.requeue(row) }
                }
                next => return next.into_iter().for_each(|(key, _)| self.wake_at(state, key)),
            }
        }
    }

    /// Queues a row that is not waiting, if its time in `state` from `start` ever ends.
    #[inline(always)]
    pub(in crate::field) fn queue(&mut self, state: usize, row: usize, start: Start) {
        if let Some(key) = self.schedule(row, Stay { state, start }) {
            self.timers.start(state, row, key, self.bodies.capacity());
        }
    }

    /// For when the end of the stay of `row` may have changed.
    #[inline]
    pub(in crate::field) fn requeue(&mut self, row: usize) {
        let state = usize::from(self.table.roster.states()[row]);
        let key = self.schedule(row, self.stay_of(state, row));
        self.timers.requeue(state, row, key, self.bodies.capacity());
    }

    /// Gives a row that stays in its state another age or timer.
    #[inline]
    pub(in crate::field) fn set_start(&mut self, row: usize, start: Start) {
        self.bodies.restart(row, start, &self.table.roster);
        self.requeue(row);
    }

    /// For when the ends of all the stays in `state` may have changed. Rows that need a wait of their own and have none get one.
    /// With `afresh`, every row gives up the one that it has.
    pub(crate) fn requeue_state(&mut self, state: usize, afresh: bool) {
        let rows = self.table.roster.list(state).to_vec();
        Counter::RowsVisited.add(rows.len());
        for row in rows.iter().map(|&row| row as usize) {
            self.timers.stop(state, row);
            self.give_own_wait(row, state, afresh);
        }
        self.queue_all(&rows, &mut Vec::new());
    }

    /// Gives a row that is in no queue a wait of its own, if its state needs one and it has none. With `afresh`, it gives up the one
    /// that it has.
    #[inline]
    pub(in crate::field) fn give_own_wait(&mut self, row: usize, state: usize, afresh: bool) {
        let start = self.bodies.ages().start(row);
        let mut timer = Timer { own_wait: start.timer.own_wait.filter(|_| !afresh), ..start.timer };
        if let (None, Some(length)) = (timer.own_wait, self.rules[state].length) {
            let (wait, draws) = self.own_wait(row, &length, timer.draws);
            timer = Timer { own_wait: Some(wait), draws, ..timer };
        }
        if timer != start.timer {
            self.bodies.restart(row, Start { timer, ..start }, &self.table.roster);
        }
    }

    /// Queues the live ones of `rows` in the order of their keys, so that they go on the ends of the lists and not into the heaps.
    pub(in crate::field) fn queue_all(&mut self, rows: &[u32], keyed: &mut Vec<(i64, u32)>) {
        let state_of = |field: &Self, row| usize::from(field.table.roster.states()[row as usize]);
        keyed.clear();
        for &row in rows {
            if self.table.roster.live().contains(row as usize) {
                let stay = self.stay_of(state_of(self, row), row as usize);
                keyed.extend(self.schedule(row as usize, stay).map(|key| (key, row)));
            }
        }
        keyed.sort_unstable();
        for &(key, row) in &*keyed {
            self.timers.start(state_of(self, row), row as usize, key, self.bodies.capacity());
        }
    }

    pub(in crate::field) fn validate_timers(&self) {
        for state in 0..self.rules.len() {
            let rows = self.table.roster.list(state);
            self.timers.validate(state, rows, |row| self.key(row, self.stay_of(state, row)));
            for row in rows.iter().map(|&row| row as usize) {
                let stay = self.stay_of(state, row);
                assert!(
                    self.deadline(row, stay).is_none_or(|deadline| deadline >= self.next_deadline),
                    "no timer is due unnoticed"
                );
                assert!(
                    self.rules[state].length.is_none() || stay.start.timer.own_wait.is_some(),
                    "row {row} has taken its wait"
                );
            }
        }
    }
}
