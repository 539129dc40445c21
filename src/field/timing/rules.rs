//! What each state shows, and what follows it.

use crate::clock::{self, FOREVER, Wait};
use crate::field::Field;
use crate::field::parts::{Length, Seconds};

use crate::sprite::{Ageing, Clip};
use crate::table::{Row, State};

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
/// carries a row that is long overdue on through the states that follow. Setting what is set already is O(1), as is a new fixed
/// time in a field whose timers all just follow the rows' ages. Any other change may cost a sort of the rows in the state. A row that
/// has a wait of its own, as from a save, keeps it unless the column or the range that gave it is replaced.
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
        let Field { bodies, table, .. } = &mut *self.field;
        let old = bodies.clip_table().clips_of(self.state);
        if old.len() != clips.len() || old.iter().zip(&clips).any(|(old, new)| !old.is_same(new)) {
            bodies.set_clips(self.state, &clips, &table.roster);
            if bodies.ages().exits[self.state].wait == Wait::ClipEnd {
                self.field.requeue_state(self.state, false);
            }
        }
        self
    }

    /// Rows go to `next` in the first step that brings their timer to `seconds`, which is one time for all, a range, or a column:
    /// see [`Seconds`]. Waiting rows cost nothing.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Crop { seconds: f32 } enum Growth { Seed, Sprout, Ripe } }
    /// let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Seed).after(60.0..90.0, Growth::Sprout);
    /// crops.rules(Growth::Sprout).after(Crop::seconds, Growth::Ripe);
    /// crops.rules(Growth::Ripe).after(3600.0, Despawn);
    ///
    /// let yam = crops.spawn(Growth::Seed, [0.0, 0.0], Crop { seconds: 7.0 * 86_400.0 });
    /// crops.step(7.0 * 86_400.0);
    /// assert_eq!(crops.state(yam), Some(Growth::Sprout));
    /// assert!((60.0..90.0).contains(&crops.time_left(yam).unwrap()));
    /// ```
    ///
    /// A row reads the column, or draws from the range, as it enters the state. So write the column first, and to change a wait that
    /// has begun, use [`set_time_left`](crate::Selection::set_time_left). Each entry draws anew, and one row's draws repeat after 64.
    ///
    /// A row's time in `next` counts from the moment when it was due, so a state that repeats keeps time at any tick rate. A rule's own
    /// wait of zero lasts until the next step, while a row that has zero in its column passes straight through. A state has one exit,
    /// so this replaces an earlier `after` or `after_clip`, and infinity removes it.
    pub fn after(self, seconds: impl Seconds<R>, next: impl Next<R::State>) -> Self {
        let (wait, length) = match seconds.length() {
            Length::Fixed(FOREVER..) => (Wait::Never, None),
            Length::Fixed(wait) => (Wait::For(wait), None),
            length => (Wait::Own, Some(length)),
        };
        self.exit(wait, length, next.state())
    }

    /// Rows go to `next` when their clip has played its [`duration`](Clip::duration), at their own
    /// speed. While the state has no clip, they stay.
    pub fn after_clip(self, next: impl Next<R::State>) -> Self {
        self.exit(Wait::ClipEnd, None, next.state())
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
        self.age(|ageing| ageing.fade_in = clock::units(seconds))
    }

    /// Rows go from their own alpha to clear in the last `seconds` of their timer.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Number {} enum Life { Rising } }
    /// # let mut numbers = Field::<Number>::new(16.0);
    /// numbers.rules(Life::Rising).after(0.8, Despawn).fade_out(0.3);
    /// ```
    pub fn fade_out(self, seconds: f32) -> Self {
        self.age(|ageing| ageing.fade_out = clock::units(seconds))
    }

    /// Each row's tint is multiplied by a colour that goes evenly through `stops` as its timer runs: the first at the start, and the
    /// last at the end. A row with no timer stays at the first, and no stops take the rule away. Like animation, it needs no pass.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Spark {} enum Life { Flying } }
    /// # let mut sparks = Field::<Spark>::new(16.0);
    /// sparks.rules(Life::Flying)
    ///     .after(0.8, Despawn)
    ///     .tint_over_life([[255, 255, 200, 255], [255, 120, 0, 255], [60, 60, 60, 0]])
    ///     .scale_over_life([0.5, 2.0])
    ///     .spin(3.0);
    /// ```
    ///
    /// More than eight stops do not compile.
    #[doc(alias = "gradient")]
    pub fn tint_over_life<const N: usize>(self, stops: [[u8; 4]; N]) -> Self {
        const { assert!(N <= Ageing::MOST_STOPS, "a tint over life has at most 8 stops") };
        self.age(|ageing| ageing.tints = stops.into())
    }

    /// As [`tint_over_life`](Self::tint_over_life), with factors for each row's scale. NaN and infinity count as 1.
    pub fn scale_over_life<const N: usize>(self, stops: [f32; N]) -> Self {
        const { assert!(N <= Ageing::MOST_STOPS, "a scale over life has at most 8 stops") };
        self.age(|ageing| {
            ageing.scales = stops.map(|stop| if stop.is_finite() { stop } else { 1.0 }).into()
        })
    }

    /// Each row is drawn turned by this many more `radians` for each second of its age. NaN and infinity count as zero.
    pub fn spin(self, radians: f32) -> Self {
        self.age(|ageing| ageing.spin = if radians.is_finite() { radians } else { 0.0 })
    }

    fn age(self, change: impl FnOnce(&mut Ageing)) -> Self {
        let Field { table, bodies, .. } = &mut *self.field;
        let mut ageing = bodies.clip_table().ageing(self.state).clone();
        change(&mut ageing);
        bodies.set_ageing(self.state, ageing, &table.roster);
        self
    }

    fn exit(self, wait: Wait, length: Option<Length<R>>, next: Option<R::State>) -> Self {
        let (field, state) = (&mut *self.field, self.state);
        field.rules[state].next = next;
        let old = field.bodies.ages().exits[state].wait;
        if (old, field.rules[state].length) != (wait, length) {
            field.rules[state].length = length;
            field.bodies.write_exit(state).wait = wait;
            match (old, wait) {
                // The keys of plain timers do not depend on a fixed wait.
                (Wait::For(_), Wait::For(_)) if field.bodies.ages().timers.is_blank() => {
                    field.next_deadline = 0
                }
                _ => field.requeue_state(state, old == Wait::Own),
            }
        }
        self
    }
}
