//! Reading and changing the timers that take rows out of their states.

use crate::clock::{self, Timer, Wait};
use crate::collections::Rows;
use crate::field::bodies::{Bodies, Start};
use crate::field::parts::Length;
use crate::field::{Field, PerRow, Seconds};
use crate::kernel::{Input, prefetch, random};
use crate::table::{Cursor, Id, Row, Selection, State};
use crate::work::Counter;
use crate::work::span;

/// Each row has one *timer*, which starts as it enters a state and takes it out when it reaches the wait of that state's
/// [rule](crate::StateRules::after). Rates and pauses reach only timers: ages, clips and tags go on as before.
impl<R: Row> Field<R> {
    /// The seconds left on its timer, if it is alive, in O(1). They run down at its [rate](Selection::set_timer_rate). It is infinity in a
    /// state with no exit.
    pub fn time_left(&self, id: Id<R>) -> Option<f64> {
        self.row_of(id).map(|row| seconds_left(&self.bodies, row, self.table.roster.states()[row]))
    }

    /// As [`Selection::set_time_left`] for one row, and says whether it was alive.
    pub fn set_time_left(&mut self, id: Id<R>, seconds: impl Seconds<R>) -> bool {
        self.row_of(id).map(|row| self.set_wait(row, seconds.length())).is_some()
    }

    /// The [rate](Selection::set_timer_rate) of its timer, if it is alive, in O(1).
    pub fn timer_rate(&self, id: Id<R>) -> Option<f32> {
        self.row_of(id).map(|row| self.bodies.ages().timer(row).rate)
    }

    /// As [`Selection::set_timer_rate`] for one row, and says whether it was alive.
    pub fn set_timer_rate(&mut self, id: Id<R>, rate: f32) -> bool {
        self.row_of(id).map(|row| self.set_rate(row, rate)).is_some()
    }

    /// Stops or resumes the timers of all rows in `state`, those that enter it later included, in O(1). Their ages and tags go on. It
    /// is saved with the field.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Crop {} enum Growth { Sprout, Ripe } }
    /// # let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Sprout).after(100.0, Growth::Ripe);
    /// let wheat = crops.spawn(Growth::Sprout, [0.0, 0.0], Crop {});
    /// crops.step(30.0);
    /// crops.set_paused(Growth::Sprout, true); // winter
    /// crops.step(500.0);
    /// assert_eq!(crops.time_left(wheat), Some(70.0));
    /// ```
    #[doc(alias = "pause", alias = "resume", alias = "freeze")]
    pub fn set_paused(&mut self, state: R::State, paused: bool) {
        if paused != self.is_paused(state) {
            let now = self.bodies.ages().now;
            let exit = self.bodies.write_exit(state.index());
            exit.clock = exit.clock.with_paused(paused, now);
            self.next_deadline = 0;
        }
    }

    /// Whether the timers of `state` are [paused](Self::set_paused).
    pub fn is_paused(&self, state: R::State) -> bool {
        self.bodies.ages().exits[state.index()].clock.is_paused()
    }

    /// Gives `change` the timer of `row`, when the row entered its state, and what that state's clock shows.
    #[inline]
    fn change_timer(&mut self, row: usize, change: impl FnOnce(Timer, u64, i64) -> Timer) {
        let (ages, state) = (self.bodies.ages(), self.table.roster.states()[row]);
        let start = ages.start(row);
        let timer = change(start.timer, start.since, ages.reading(state.into()));
        if timer != start.timer {
            self.set_start(row, Start { timer, ..start });
        }
    }

    #[inline]
    fn set_rate(&mut self, row: usize, rate: f32) {
        self.change_timer(row, |timer, since, reading| timer.with_rate(since, reading, rate));
    }

    fn set_wait(&mut self, row: usize, length: Length<R>) {
        if self.bodies.ages().exits[usize::from(self.table.roster.states()[row])].wait
            == Wait::Never
        {
            return;
        }
        let own_wait = Some(length.of(self.table.columns.read(), row, || self.random_now(row, 0)));
        self.change_timer(row, |timer, since, reading| {
            Timer { own_wait, ..timer }.with_time_run(since, reading, 0)
        });
    }

    /// A random number for one row at this moment. Each `purpose` gets a different one.
    pub(super) fn random_now(&self, row: usize, purpose: usize) -> u64 {
        let id = self.table.roster.id::<R>(row);
        random::bits([purpose as u64, id.to_bits(), self.bodies.ages().now])
    }
}

fn seconds_left(bodies: &Bodies, row: usize, state: u8) -> f64 {
    bodies.time_left(row, state.into()).map_or(f64::INFINITY, clock::exact_seconds)
}

/// Timers. Each of these costs the selected rows, and O(log waiting rows) for each at worst. The rows then wait for nothing again.
impl<R: Row> Selection<'_, Field<R>> {
    /// Makes each row's timer run at `rate`, which is one value or a column, from now on and through all its later states. Rows are
    /// spawned with 1, and 0 pauses. Negative and NaN count as 0, and infinity ends every wait at once.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Crop {} enum Growth { Sprout, Ripe } }
    /// # let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Sprout).after(100.0, Growth::Ripe);
    /// let [wet, dry] = [0.0, 50.0].map(|x| crops.spawn(Growth::Sprout, [x, 0.0], Crop {}));
    /// crops.select(Shape::circle([0.0, 0.0], 10.0)).set_timer_rate(2.0);
    /// crops.step(30.0);
    /// assert_eq!([wet, dry].map(|id| crops.time_left(id)), [Some(40.0), Some(70.0)]);
    /// ```
    #[doc(alias = "timer_rate", alias = "time_scale", alias = "haste")]
    pub fn set_timer_rate(mut self, rate: impl PerRow<R, f32>) -> Self {
        span!("set_timer_rate");
        self.change(|field, picked| {
            picked.detach(&field.table.roster);
            field.for_each_timer(picked.detached(), |field, row| {
                field.set_rate(row, rate.input(field.table.columns.read()).at(row));
            });
        });
        self
    }

    /// Sets the time left on each row's timer, in place of the rest of its wait. That holds until the row leaves its state, and does
    /// nothing in a state with no exit. With zero the row is due now, and the next step carries it on from here.
    pub fn set_time_left(mut self, seconds: impl Seconds<R>) -> Self {
        span!("set_time_left");
        let length = seconds.length();
        self.change(|field, picked| {
            picked.detach(&field.table.roster);
            field.for_each_timer(picked.detached(), |field, row| field.set_wait(row, length));
        });
        self
    }
}

impl<R: Row> Field<R> {
    /// Changing a scattered row's timer is a chain of two cache misses, which this starts for several rows at a time.
    #[inline(always)]
    fn for_each_timer(&mut self, rows: Rows, mut change: impl FnMut(&mut Self, usize)) {
        Counter::RowsVisited.add(rows.len());
        for block in rows.blocks() {
            block.for_each(|_, row| {
                self.timers.prefetch(row);
                prefetch(&self.bodies.ages().since, row);
                // A timer can lie across two cache lines.
                let words = self.bodies.ages().timers.written().as_flattened();
                [0, 3].into_iter().for_each(|word| prefetch(words, 4 * row + word));
            });
            block.for_each(|_, row| {
                self.timers.prefetch_place(self.table.roster.states()[row].into(), row)
            });
            block.for_each(|_, row| change(self, row));
        }
    }
}

impl<R: Row> Cursor<'_, Field<R>> {
    /// As [`Field::time_left`].
    pub fn time_left(&self) -> f64 {
        seconds_left(self.context, self.row, self.roster.states()[self.row])
    }
}
