//! Flashes, fades and looks that change with age. Like frames, they are computed from the clock when a sprite is drawn, and never ticked.

use crate::clock::{FOREVER, UNITS_PER_SECOND};
use crate::collections::LazyColumn;

/// How the look of one state's rows changes as they age.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ageing {
    /// In clock units, and zero for no fade.
    pub fade_in: u64,
    pub fade_out: u64,
    /// Factors at even steps from the start of a row's timer to its end. Either list may be empty.
    pub tints: Vec<[u8; 4]>,
    pub scales: Vec<f32>,
    /// In radians a second.
    pub spin: f32,
}

/// A timer that will end. The times are in clock units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Countdown {
    pub left: u64,
    pub whole: u64,
    /// How fast it runs just now.
    pub rate: f32,
}

/// The parts of a sprite that time can change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub tint: [u8; 4],
    pub flash: u8,
    /// A factor for the row's own scale, and an angle to add to its rotation.
    pub growth: f32,
    pub turn: f32,
}

impl Look {
    #[inline(always)]
    pub fn new(tint: [u8; 4], flash: u8) -> Self {
        Self { tint, flash, growth: 1.0, turn: 0.0 }
    }
}

/// A row's timed flash, which weakens evenly from full strength to nothing at `end`. Both are in clock units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Flash {
    pub end: u64,
    pub length: u64,
}

/// A flash for each row, which costs nothing until one is set.
#[derive(Debug, Default)]
pub(crate) struct Flashes(LazyColumn<[u64; 2]>);

impl Clone for Flashes {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Flashes {
    /// The flash of `row`, unless it is over.
    #[inline]
    pub fn get(&self, row: usize, now: u64) -> Option<Flash> {
        let [end, length] = self.0.get(row);
        (now < end).then_some(Flash { end, length })
    }

    #[inline]
    pub fn set(&mut self, row: usize, flash: Option<Flash>, capacity: usize) {
        self.0.set(row, flash.map_or([0; 2], |flash| [flash.end, flash.length]), capacity);
    }

    /// If true, no row has a flash. It can stay false after the last flash has ended.
    #[inline]
    pub fn is_blank(&self) -> bool {
        self.0.is_blank()
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.0.shrink_to(rows);
    }
}

impl Flash {
    /// The strength at `now`, from 0 to 255.
    #[inline]
    pub fn strength(self, now: u64) -> u8 {
        debug_assert!(now < self.end, "the flash is over");
        share(255, self.end - now, self.length)
    }
}

impl Ageing {
    pub const NONE: &Self =
        &Self { fade_in: 0, fade_out: 0, tints: Vec::new(), scales: Vec::new(), spin: 0.0 };

    #[inline]
    pub fn reads_timer(&self) -> bool {
        self.fade_out > 0 || !self.tints.is_empty() || !self.scales.is_empty()
    }

    pub fn changes_pose(&self) -> bool {
        !self.scales.is_empty() || self.spin != 0.0
    }

    /// The greatest factor by which it stretches a sprite's reach, which is at least 1.
    #[inline]
    pub fn most_growth(&self) -> f32 {
        self.scales.iter().fold(1.0, |most, scale| scale.abs().max(most))
    }

    /// Changes `look` for a row of this age, and returns a span of time for which the result will not change. `timer` gives the
    /// row's timer, if that ends.
    #[inline]
    pub fn apply(
        &self,
        age: u64,
        timer: impl FnOnce() -> Option<Countdown>,
        look: &mut Look,
    ) -> u64 {
        let mut steady = FOREVER;
        if age < self.fade_in {
            look.tint[3] = share(look.tint[3], age, self.fade_in);
            steady = 1;
        }
        if self.spin != 0.0 {
            look.turn = (age as f64 / UNITS_PER_SECOND * f64::from(self.spin)
                % std::f64::consts::TAU) as f32;
            steady = 1;
        }
        let timer = self.reads_timer().then(timer).flatten();
        if let Some(Countdown { left, rate, .. }) = timer.filter(|_| self.fade_out > 0) {
            look.tint[3] = share(look.tint[3], left.min(self.fade_out), self.fade_out);
            if rate > 0.0 {
                let until_fade = left.saturating_sub(self.fade_out) as f64 / f64::from(rate);
                steady = steady.min((until_fade as u64).max(1));
            }
        }
        if !(self.tints.is_empty() && self.scales.is_empty()) {
            let lived = timer
                .map_or(0.0, |timer| 1.0 - (timer.left as f64 / timer.whole.max(1) as f64) as f32);
            look.growth = ramp(&self.scales, lived, |scale| scale).unwrap_or(1.0);
            for (channel, own) in look.tint.iter_mut().enumerate() {
                let factor = ramp(&self.tints, lived, |tint| tint[channel].into()).unwrap_or(255.0);
                *own = (f32::from(*own) * factor / 255.0 + 0.5) as u8;
            }
            if timer.is_some_and(|timer| timer.rate > 0.0) {
                steady = 1;
            }
        }
        steady
    }
}

/// The value that is `lived` of the way along `stops`, on the straight line between the two nearest.
#[inline]
fn ramp<T: Copy>(stops: &[T], lived: f32, value: impl Fn(T) -> f32) -> Option<f32> {
    let last = stops.len().checked_sub(1)?;
    let place = lived * last as f32;
    let index = (place as usize).min(last);
    let (from, to) = (value(stops[index]), value(stops[last.min(index + 1)]));
    Some(from + (to - from) * (place - index as f32))
}

/// `value × part / whole`, rounded.
#[inline]
fn share(value: u8, part: u64, whole: u64) -> u8 {
    ((u64::from(value) * part + whole / 2) / whole) as u8
}
