//! Flashes and fades. Like frames, they are computed from the clock when a sprite is drawn, and never ticked.

use crate::clock::FOREVER;
use crate::collections::LazyColumn;

/// How the rows of one state fade in and out. The lengths are in clock units, and zero for no fade.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Fade {
    pub fade_in: u64,
    pub fade_out: u64,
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

impl Fade {
    /// Fades `alpha` for a row of this age, and returns a span of time for which the result will not change. `timer` gives the
    /// time left on the row's timer, if that ends, and the rate at which it runs.
    #[inline]
    pub fn apply(
        self,
        age: u64,
        timer: impl FnOnce() -> Option<(u64, f32)>,
        alpha: &mut u8,
    ) -> u64 {
        let mut steady = FOREVER;
        if age < self.fade_in {
            *alpha = share(*alpha, age, self.fade_in);
            steady = 1;
        }
        if let Some((left, rate)) = (self.fade_out > 0).then(timer).flatten() {
            *alpha = share(*alpha, left.min(self.fade_out), self.fade_out);
            if rate > 0.0 {
                let until_fade = left.saturating_sub(self.fade_out) as f64 / f64::from(rate);
                steady = steady.min((until_fade as u64).max(1));
            }
        }
        steady
    }
}

/// `value × part / whole`, rounded.
#[inline]
fn share(value: u8, part: u64, whole: u64) -> u8 {
    ((u64::from(value) * part + whole / 2) / whole) as u8
}
