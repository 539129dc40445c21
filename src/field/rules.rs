//! What each state shows, and what follows it.

use super::{Field, timers::Timers};
use crate::clock::{self, FOREVER};

use crate::reuse::clone_reusing;
use crate::sprite::Clip;
use crate::table::{Row, State};
use std::fmt;

/// In place of a next state: the row is removed. See [`StateRules::after`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Despawn;

/// What follows a state: another state, or [`Despawn`]. This trait is sealed.
pub trait Next<S: State>: Successor<S> {}

impl<S: State> Next<S> for S {}
impl<S: State> Next<S> for Despawn {}

pub(crate) trait Successor<S> {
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
    pub timers: Timers,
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
        self.field.bodies.set_clips(self.state, &clips);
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
