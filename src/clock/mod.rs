//! Time: whole-number moments, the arithmetic of timers, and the fixed-step clock.

mod fixed_step;
mod timer;
mod units;

pub use fixed_step::Clock;
#[cfg(feature = "serde")]
pub(crate) use timer::StateClock;
pub(crate) use timer::{DRAWS, Exit, Timer, Wait};
pub(crate) use units::{FOREVER, UNITS_PER_SECOND, exact_seconds, seconds, units};
