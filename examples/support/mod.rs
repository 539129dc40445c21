//! What the examples, tests and benchmarks share that is no scene.
#![allow(dead_code, reason = "each program uses a part")]

pub mod canvas;
pub mod cli;
pub mod dice;
pub mod files;
pub mod font;
pub mod picture;
#[cfg(feature = "macroquad")]
pub mod window;

/// The 64-bit FNV-1a hash, taken a word at a time.
pub fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

/// The middle of some timings, or zero if there are none.
pub fn median(times: &mut [u64]) -> u64 {
    if times.is_empty() { 0 } else { *times.select_nth_unstable(times.len() / 2).1 }
}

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

    pub fn median(&self) -> u64 {
        median(&mut self.nanoseconds[..self.count.min(Self::KEPT)].to_vec())
    }
}
