//! Time as whole numbers.

/// Time is counted in whole units, so it is as exact after a month as after a second.
/// A millisecond is a whole number of them, and so is a frame at 30, 50, 60, 90, 120, 144 or 240 Hz.
pub(crate) const UNITS_PER_SECOND: f64 = 720_000.0;

/// The longest span, some 12 years. A longer timer never fires and a longer step is cut to this.
pub(crate) const FOREVER: u64 = 1 << 48;

/// Seconds as units. Negative and NaN are zero.
#[inline]
pub(crate) fn units(seconds: impl Into<f64>) -> u64 {
    ((seconds.into() * UNITS_PER_SECOND + 0.5) as i64).clamp(0, FOREVER as i64) as u64
}

#[inline]
pub(crate) fn exact_seconds(units: u64) -> f64 {
    units as f64 / UNITS_PER_SECOND
}

#[inline]
pub(crate) fn seconds(units: u64) -> f32 {
    exact_seconds(units) as f32
}
