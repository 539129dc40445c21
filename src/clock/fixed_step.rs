//! The fixed-step clock.

use super::units::{FOREVER, seconds, units};

/// Turns frame times into fixed ticks, so that a game plays the same at any frame rate.
///
/// Slow motion and pause change how many ticks there are, never their length. They therefore reach
/// timers, motion and animation alike, and do not change the outcome.
///
/// ```
/// let mut clock = sward::Clock::new(60.0);
/// let ticks: u32 = (0..144).map(|_| clock.advance(1.0 / 144.0)).sum();
/// assert_eq!(ticks, 60);
/// ```
#[doc(alias = "fixed timestep", alias = "slow motion", alias = "pause")]
#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    tick: u64,
    owed: f64,
    scale: f32,
    paused: bool,
    max_ticks: u32,
}

impl Clock {
    /// A clock of `rate` ticks a second.
    ///
    /// # Panics
    /// Unless `rate` is from 0.001 to 10,000.
    #[track_caller]
    pub fn new(rate: f32) -> Self {
        assert!(
            (0.001..=10_000.0).contains(&rate),
            "a clock's rate must be 0.001 to 10,000 ticks a second, not {rate}"
        );
        let tick = units(1.0 / f64::from(rate));
        Self { tick, owed: 0.0, scale: 1.0, paused: false, max_ticks: 8 }
    }

    /// Takes the seconds that the last frame lasted, and says how many ticks to run.
    ///
    /// A negative or NaN time counts as none. Time beyond [`max_ticks`](Self::max_ticks) is
    /// dropped, so a stall never snowballs.
    #[must_use = "run this many ticks"]
    pub fn advance(&mut self, frame_seconds: f32) -> u32 {
        if self.paused {
            return 0;
        }
        self.owed += (units(frame_seconds) as f64 * f64::from(self.scale)).min(FOREVER as f64);
        let due = (self.owed / self.tick as f64).floor();
        self.owed = (self.owed - due * self.tick as f64).max(0.0);
        (due as u32).min(self.max_ticks)
    }

    /// The length of a tick in seconds: what to pass to `step`.
    pub fn dt(&self) -> f32 {
        seconds(self.tick)
    }

    /// How far the next tick has come, from 0 to 1: what to pass to
    /// [`DrawList::interpolate`](crate::DrawList::interpolate).
    pub fn alpha(&self) -> f32 {
        (self.owed / self.tick as f64) as f32
    }

    /// Game seconds per real second. It starts at 1.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Sets the [`scale`](Self::scale). Negative and NaN count as zero.
    pub fn set_scale(&mut self, scale: f32) {
        self.scale = if scale > 0.0 { scale.min(f32::MAX) } else { 0.0 };
    }

    /// Whether the clock is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes the ticks.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// The most ticks that one frame may catch up. It starts at 8.
    pub fn max_ticks(&self) -> u32 {
        self.max_ticks
    }

    /// Sets [`max_ticks`](Self::max_ticks).
    pub fn set_max_ticks(&mut self, max_ticks: u32) {
        self.max_ticks = max_ticks;
    }
}

#[cfg(feature = "serde")]
impl Clock {
    pub(crate) fn to_parts(&self) -> (u64, f64, f32, bool, u32) {
        (self.tick, self.owed, self.scale, self.paused, self.max_ticks)
    }

    pub(crate) fn from_parts(
        (tick, owed, scale, paused, max_ticks): (u64, f64, f32, bool, u32),
    ) -> Option<Self> {
        let possible = (0.0..tick as f64).contains(&owed) && (0.0..=f32::MAX).contains(&scale);
        possible.then_some(Self { tick, owed, scale, paused, max_ticks })
    }
}

/// 60 ticks a second.
impl Default for Clock {
    fn default() -> Self {
        Self::new(60.0)
    }
}
