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

/// A figure to read on screen: the mean of the latest timings, which changes twice a second.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    latest: VecDeque<f64>,
    count: usize,
    shown: Option<f64>,
}

impl Meter {
    const KEPT: usize = if IS_COARSE { 600 } else { 60 };
    const BETWEEN_CHANGES: usize = 30;

    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = now();
        let result = work();
        self.add(now() - start);
        result
    }

    pub fn add(&mut self, seconds: f64) {
        if self.latest.len() == Self::KEPT {
            self.latest.pop_front();
        }
        // The first are slow, while caches fill and a browser compiles.
        if self.count == Self::BETWEEN_CHANGES + 10 {
            self.latest.clear();
        }
        self.latest.push_back(seconds);
        if self.count < Self::BETWEEN_CHANGES || self.count.is_multiple_of(Self::BETWEEN_CHANGES) {
            self.shown = Some(self.mean());
        }
        self.count += 1;
    }

    /// Of as few as add up to a tenth of a second, since slow work needs no more to be steady.
    fn mean(&self) -> f64 {
        let (mut sum, mut count) = (0.0, 0);
        for seconds in self.latest.iter().rev() {
            (sum, count) = (sum + seconds, count + 1);
            if sum > 0.1 && count >= Self::BETWEEN_CHANGES {
                break;
            }
        }
        sum / count as f64
    }

    /// `None` until something has taken any time.
    pub fn seconds(&self) -> Option<f64> {
        self.shown.filter(|&seconds| seconds > 0.0)
    }
}
