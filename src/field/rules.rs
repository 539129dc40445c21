//! What each state shows, and what follows it.

use super::{Field, timers::Timers};
use crate::clock::{self, FOREVER};
use crate::kernel::sort;
use crate::reuse::clone_reusing;
use crate::sprite::Clip;
use crate::table::{Host, Row, State};
use std::{fmt, sync::Arc};

/// In place of a next state: the row is removed. See [`StateRules::after`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Despawn;

/// What follows a state: another state, or [`Despawn`]. This trait is sealed.
pub trait Next<S: State>: Successor<S> {}

impl<S: State> Next<S> for S {}
impl<S: State> Next<S> for Despawn {}

pub trait Successor<S> {
    fn state(self) -> Option<S>;
}

impl<S: State> Successor<S> for S {
    fn state(self) -> Option<S> {
        Some(self)
    }
}

impl<S: State> Successor<S> for Despawn {
    fn state(self) -> Option<S> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Wait {
    Never,
    For(u64),
    ClipEnd,
}

#[derive(Debug)]
pub(super) struct Rule<S> {
    pub wait: Wait,
    /// `None` despawns.
    pub next: Option<S>,
    timers: Timers,
}

clone_reusing!(impl[S: Copy] for Rule<S> { wait, next, timers });

impl<S> Rule<S> {
    pub fn new(wait: Wait, next: Option<S>) -> Self {
        Self { wait, next, timers: Timers::default() }
    }
}

/// Says what one state shows and what follows it. It comes from [`Field::rules`].
///
/// Rules can change at any time, and then hold for the rows already in the state too.
pub struct StateRules<'a, R: Row> {
    pub(super) field: &'a mut Field<R>,
    pub(super) state: usize,
}

impl<R: Row> StateRules<'_, R> {
    /// Rows in this state show `clip`, from its start plus their phase. Without one they are not drawn.
    pub fn clip(self, clip: impl Into<Clip>) -> Self {
        self.clips([clip])
    }

    /// Rows in this state show one of `clips`, chosen by their [`variant`](crate::Sprite::variant):
    /// kinds of grass, or the letters of a font.
    pub fn clips(self, clips: impl IntoIterator<Item: Into<Clip>>) -> Self {
        let clips: Vec<_> = clips.into_iter().map(Into::into).collect();
        let bodies = &mut self.field.bodies;
        bodies.clip_table = Arc::new(bodies.clip_table.with(self.state, &clips));
        bodies.journal.all_changed();
        self.field.restart_timers(self.state);
        self
    }

    /// Rows go to `next` in the first step that brings their age to `seconds`. A state has one
    /// exit, so this replaces an earlier `after` or `after_clip`. Infinity removes the exit.
    ///
    /// Waiting rows cost nothing. For a time that differs by row, see
    /// [`count_down`](crate::Selection::count_down) or [`Field::set_age`].
    pub fn after(self, seconds: f32, next: impl Next<R::State>) -> Self {
        let wait = clock::units(seconds);
        self.exit(if wait < FOREVER { Wait::For(wait) } else { Wait::Never }, next.state())
    }

    /// Rows go to `next` when their clip has played its [`duration`](Clip::duration), at their own
    /// speed. While the state has no clip, they stay.
    pub fn after_clip(self, next: impl Next<R::State>) -> Self {
        self.exit(Wait::ClipEnd, next.state())
    }

    fn exit(self, wait: Wait, next: Option<R::State>) -> Self {
        let rule = &mut self.field.rules[self.state];
        rule.wait = wait;
        rule.next = next;
        self.field.restart_timers(self.state);
        self
    }
}

impl<R: Row> fmt::Debug for StateRules<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateRules").field(&R::State::ALL[self.state]).finish()
    }
}

impl<R: Row> Field<R> {
    /// When `row` leaves `state`, if it is in it.
    #[inline]
    fn deadline(&self, state: usize, row: usize) -> Option<u64> {
        let wait = match self.rules[state].wait {
            Wait::Never => return None,
            Wait::For(wait) => wait,
            Wait::ClipEnd => {
                let sprite = self.bodies.sprites.get(row);
                let clip = self.bodies.clip_table.clip(state as u8, sprite.variant)?;
                let left = clip
                    .length()
                    .saturating_add_signed(self.bodies.shifts.get(row).saturating_neg());
                Some(sprite.pace(clip, 0).age_for(left)).filter(|&wait| wait < FOREVER)?
            }
        };
        Some(self.bodies.since[row] + wait)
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
            while let Some((deadline, row)) = self.rules[state].timers.pop_due(self.bodies.now) {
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
