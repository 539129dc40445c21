//! When a row's time in its state is up.
//!
//! Nothing here is ever counted down. Each state has a clock, which is the field's less the time for which that state has been
//! paused. A row's timer is a straight line against that clock, and the row is *due* where the line reaches its wait.
//!
//! ```text
//!  time run
//!     wait ┤                    ╱
//!          │                 ╱  ·        the slope is the rate, and a change
//!     done ┤              ╱     ·        of rate starts a new line
//!          └──────┬───────┬─────┬────    the state's clock
//!               since   anchor  due
//! ```

use super::units::FOREVER;

/// A row's waits from a range repeat after this many, which is what lets a long step skip whole laps of a cycle.
pub(crate) const DRAWS: u8 = 64;

const ONE: u32 = 1.0_f32.to_bits();

/// How long a rule keeps rows in a state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Wait {
    #[default]
    Never,
    For(u64),
    ClipEnd,
    /// Each row is given a wait of its own as it enters.
    Own,
}

/// The clock that the timers of one state run on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StateClock {
    /// It is behind the field's by the time that it has `lost` in pauses.
    Running {
        lost: u64,
    },
    Paused {
        reading: u64,
    },
}

impl Default for StateClock {
    fn default() -> Self {
        Self::Running { lost: 0 }
    }
}

impl StateClock {
    /// What it shows at `moment` of the field's time. Past pauses are not remembered, so all the time lost counts against any moment.
    #[inline(always)]
    pub fn reading(self, moment: u64) -> i64 {
        match self {
            Self::Running { lost } => moment as i64 - lost as i64,
            Self::Paused { reading } => reading as i64,
        }
    }

    /// The reverse of [`reading`](Self::reading), unless it is paused.
    #[inline(always)]
    pub fn moment(self, reading: i64) -> Option<u64> {
        match self {
            Self::Running { lost } => Some(reading.saturating_add(lost as i64).max(0) as u64),
            Self::Paused { .. } => None,
        }
    }

    pub fn is_paused(self) -> bool {
        matches!(self, Self::Paused { .. })
    }

    /// The same clock, paused or running from `now` on.
    pub fn with_paused(self, paused: bool, now: u64) -> Self {
        let reading = self.reading(now) as u64;
        if paused { Self::Paused { reading } } else { Self::Running { lost: now - reading } }
    }
}

/// What the timers of one state share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Exit {
    /// This is part of the rules.
    pub wait: Wait,
    /// This is part of the game's state.
    pub clock: StateClock,
}

/// One row's timer. In the methods, `since` is when the row entered its state, and a `reading` is of that state's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timer {
    /// How long after `since` the *anchor* comes, which is the reading at which the present line starts.
    pub delay: i64,
    /// How long it had run at the anchor.
    pub done: u64,
    /// Finite, and not negative.
    pub rate: f32,
    /// It takes the place of the rule's. From `FOREVER` on it never ends.
    pub own_wait: Option<u64>,
    /// How many waits the row has drawn from a range, modulo [`DRAWS`].
    pub draws: u8,
}

impl Timer {
    /// A timer that is just the row's age, as all are in a game with no rates, pauses or waits by row.
    pub const PLAIN: Self = Self { delay: 0, done: 0, rate: 1.0, own_wait: None, draws: 0 };

    /// They are all zero for [`PLAIN`](Self::PLAIN), which a lazy column therefore does not store.
    #[inline(always)]
    pub fn words(self) -> [u64; 4] {
        let Self { delay, done, rate, own_wait, draws } = self;
        let pace = u64::from(draws) << 32 | u64::from(rate.to_bits() ^ ONE);
        [delay as u64, done, pace, own_wait.map_or(0, |wait| wait + 1)]
    }

    #[inline(always)]
    pub fn from_words([delay, done, pace, own_wait]: [u64; 4]) -> Self {
        let (rate, draws) = (f32::from_bits(pace as u32 ^ ONE), (pace >> 32) as u8);
        Self { delay: delay as i64, done, rate, own_wait: own_wait.checked_sub(1), draws }
    }

    /// Its wait under `rule`, if that ever ends. `clip_end` gives the age at which the row's clip does.
    #[inline(always)]
    pub fn wait(self, rule: Wait, clip_end: impl FnOnce() -> Option<u64>) -> Option<u64> {
        match (rule, self.own_wait) {
            (Wait::Never, _) | (Wait::Own, None) => None,
            (_, Some(own)) => (own < FOREVER).then_some(own),
            (Wait::For(wait), None) => Some(wait),
            (Wait::ClipEnd, None) => clip_end(),
        }
    }

    #[inline(always)]
    fn anchor(self, since: u64) -> i64 {
        self.delay.saturating_add(since as i64)
    }

    /// How long it has run at `reading`, up to `FOREVER`, which is past any wait.
    #[inline]
    pub fn time_run(self, since: u64, reading: i64) -> u64 {
        // An `f64` holds every span up to `FOREVER` exactly, so a rate of 1 rounds nothing.
        let elapsed = reading.saturating_sub(self.anchor(since)) as f64 * f64::from(self.rate);
        (self.done as f64 + elapsed).clamp(0.0, FOREVER as f64) as u64
    }

    /// The first reading at which it has run for `wait`. That is never, if it is stopped or would take `FOREVER`.
    #[inline(always)]
    pub fn due(self, since: u64, wait: u64) -> Option<i64> {
        let mut left = wait as i64 - self.done as i64;
        if self.rate != 1.0 {
            let exact = left as f64 / f64::from(self.rate);
            (self.rate > 0.0 && exact < FOREVER as f64).then_some(())?;
            left = exact as i64 + i64::from(((exact as i64) as f64) < exact);
        }
        Some(self.anchor(since).saturating_add(left))
    }

    /// The same timer, but that at `reading` it has run for `done`.
    #[inline(always)]
    pub fn with_time_run(self, since: u64, reading: i64, done: u64) -> Self {
        let delay = reading - since as i64;
        // At a rate of 1 the anchor goes back to the start of the line, so that a timer which agrees with its row's age is plain.
        match self.rate == 1.0 {
            true => Self { delay: delay - done as i64, done: 0, ..self },
            false => Self { delay, done, ..self },
        }
    }

    /// The same timer, running at `rate` from `reading` on. Negative and NaN count as zero.
    #[inline]
    pub fn with_rate(self, since: u64, reading: i64, rate: f32) -> Self {
        let rate = if rate > 0.0 { rate.min(f32::MAX) } else { 0.0 };
        if rate == self.rate {
            return self;
        }
        Self { rate, ..self }.with_time_run(since, reading, self.time_run(since, reading))
    }
}
