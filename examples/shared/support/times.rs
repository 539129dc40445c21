//! Timing ticks and frames.
//!
//! A browser's clock moves in steps of 0.1 to 1 ms, so there most single timings are zero and only a mean of many says anything.

use std::collections::VecDeque;

const IS_COARSE: bool = cfg!(target_family = "wasm");

/// Seconds from some fixed moment.
pub fn now() -> f64 {
    #[cfg(target_family = "wasm")]
    return macroquad::miniquad::date::now();
    #[cfg(not(target_family = "wasm"))]
    {
        static START: std::sync::LazyLock<std::time::Instant> =
            std::sync::LazyLock::new(std::time::Instant::now);
        START.elapsed().as_secs_f64()
    }
}

/// The middle of some timings, or zero if there are none.
pub fn median(times: &mut [u64]) -> u64 {
    if times.is_empty() { 0 } else { *times.select_nth_unstable(times.len() / 2).1 }
}

/// The time of each of the latest 65,536 ticks.
#[derive(Debug, Default)]
pub struct TickTimes {
    nanoseconds: Vec<u64>,
    count: usize,
}

impl TickTimes {
    const KEPT: usize = 1 << 16;

    pub fn time<T>(&mut self, tick: impl FnOnce() -> T) -> T {
        self.nanoseconds.resize(Self::KEPT, 0);
        let start = now();
        let result = tick();
        self.nanoseconds[self.count % Self::KEPT] = ((now() - start) * 1e9) as u64;
        self.count += 1;
        result
    }

    /// The median, or on the web the mean.
    pub fn typical(&self) -> u64 {
        let times = &self.nanoseconds[..self.count.min(Self::KEPT)];
        if IS_COARSE {
            times.iter().sum::<u64>() / times.len().max(1) as u64
        } else {
            median(&mut times.to_vec())
        }
    }
}

/// A figure to read on screen: the median of the latest timings, so that neither a slow start nor a stall shows in it.
#[derive(Clone, Debug)]
pub struct Meter {
    /// With a coarse clock, timings are first pooled into the means of up to this many.
    pool: u32,
    /// The sum and the count of those that are being pooled.
    pooled: (f64, u32),
    latest: VecDeque<f64>,
    count: u32,
    shown: Option<f64>,
}

impl Default for Meter {
    fn default() -> Self {
        Self::for_clock(IS_COARSE)
    }
}

impl Meter {
    /// Timings that add up to this many seconds are enough steps of any clock.
    const ENOUGH: f64 = 0.004;
    const BETWEEN_CHANGES: u32 = 30;

    pub fn for_clock(is_coarse: bool) -> Self {
        Self {
            pool: if is_coarse { 30 } else { 1 },
            pooled: (0.0, 0),
            latest: VecDeque::new(),
            count: 0,
            shown: None,
        }
    }

    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = now();
        let result = work();
        self.add(now() - start);
        result
    }

    pub fn add(&mut self, seconds: f64) {
        let (sum, count) = (self.pooled.0 + seconds, self.pooled.1 + 1);
        self.pooled = (sum, count);
        if count == self.pool || sum >= Self::ENOUGH {
            self.latest
                .drain(..self.latest.len().saturating_sub(if self.pool > 1 { 14 } else { 60 }));
            self.latest.push_back(sum / f64::from(count));
            self.pooled = (0.0, 0);
        }
        self.count = self.count.wrapping_add(1);
        // A browser runs code slowly until it has compiled it, so there the first figure waits for later timings to outnumber those.
        let is_settled = self.pool == 1 || self.latest.len() >= 7 && self.count >= 2 * self.pool;
        if is_settled && (self.shown.is_none() || self.count.is_multiple_of(Self::BETWEEN_CHANGES))
        {
            let mut sorted: Vec<_> = self.latest.iter().copied().collect();
            sorted.sort_by(f64::total_cmp);
            // Work that is much quicker than a step of the clock reads as zero in most pools.
            let mean =
                sorted[..sorted.len() - 1].iter().sum::<f64>() / (sorted.len() - 1).max(1) as f64;
            self.shown =
                Some(Some(sorted[sorted.len() / 2]).filter(|&middle| middle > 0.0).unwrap_or(mean));
        }
    }

    /// `None` until it has timed enough.
    pub fn seconds(&self) -> Option<f64> {
        self.shown
    }

    /// The figure times `scale`, or a dash.
    pub fn text(&self, scale: f64, decimals: usize) -> String {
        self.shown.map_or("-".into(), |seconds| format!("{:.decimals$}", seconds * scale))
    }
}
