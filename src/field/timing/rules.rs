//! What each state shows, and what follows it.

use crate::clock::{self, FOREVER};
use crate::field::Field;

use crate::sprite::{Clip, Fade, Wait};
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

/// Says what one state shows and what follows it. It comes from [`Field::rules`].
///
/// Rules can change at any time, and then hold for the rows already in the state too, as if they always had: the next step
/// carries a row that is long overdue on through the states that follow. Setting what is set already is O(1), as is a new time
/// for [`after`](Self::after). A first exit, or other clips, may cost a sort of the rows in the state.
#[doc(alias = "state machine", alias = "timer", alias = "lifetime")]
pub struct StateRules<'a, R: Row> {
    pub(in crate::field) field: &'a mut Field<R>,
    pub(in crate::field) state: usize,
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
        let Field { bodies, table, rules, .. } = &mut *self.field;
        let old = bodies.clip_table().clips_of(self.state);
        if old.len() != clips.len() || old.iter().zip(&clips).any(|(old, new)| !old.is_same(new)) {
            bodies.set_clips(self.state, &clips, &table.roster);
            if rules[self.state].wait == Wait::ClipEnd {
                self.field.restart_timers(self.state);
            }
        }
        self
    }

    /// Rows go to `next` in the first step that brings their age to `seconds`. Their time there counts from the moment when they
    /// were due, so a state that repeats keeps time at any tick rate. A wait of zero lasts until the next step.
    ///
    /// A state has one exit, so this replaces an earlier `after` or `after_clip`. Infinity removes the exit.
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

    /// A row that comes from a state in which it showed the same clip carries on with it, instead of starting
    /// again: from walking to chasing, say.
    pub fn keep_playhead(self) -> Self {
        self.field.rules[self.state].keeps_playhead = true;
        self
    }

    /// Rows go from clear to their own alpha in their first `seconds` in this state. Like animation, it is worked
    /// out only for sprites in view.
    pub fn fade_in(self, seconds: f32) -> Self {
        self.fade(|fade| fade.fade_in = clock::units(seconds))
    }

    /// Rows go from their own alpha to clear in the last `seconds` before this state's exit.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Number {} enum Life { Rising } }
    /// # let mut numbers = Field::<Number>::new(16.0);
    /// numbers.rules(Life::Rising).after(0.8, Despawn).fade_out(0.3);
    /// ```
    pub fn fade_out(self, seconds: f32) -> Self {
        self.fade(|fade| fade.fade_out = clock::units(seconds))
    }

    fn fade(self, change: impl FnOnce(&mut Fade)) -> Self {
        let mut fade = self.field.bodies.clip_table().fade(self.state);
        change(&mut fade);
        fade.exit = if fade.fade_out > 0 { self.field.rules[self.state].wait } else { Wait::Never };
        self.field.bodies.set_fade(self.state, fade);
        self
    }

    fn exit(self, wait: Wait, next: Option<R::State>) -> Self {
        let rule = &mut self.field.rules[self.state];
        rule.next = next;
        match (std::mem::replace(&mut rule.wait, wait), wait) {
            (old, new) if old == new => {}
            (Wait::For(_), Wait::For(_)) => self.field.next_deadline = 0,
            _ => self.field.restart_timers(self.state),
        }
        self.fade(|_| {})
    }
}

impl<R: Row> fmt::Debug for StateRules<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StateRules").field(&R::State::ALL[self.state]).finish()
    }
}
