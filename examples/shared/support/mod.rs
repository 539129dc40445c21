//! What the examples, tests and benchmarks share that is no scene.
#![allow(dead_code, reason = "each program uses a part")]

pub mod canvas;
pub mod cli;
#[cfg(feature = "macroquad")]
pub mod controls;
pub mod dice;
pub mod files;
pub mod font;
pub mod hud;
pub mod picture;
pub mod times;
#[cfg(feature = "macroquad")]
pub mod touch;
#[cfg(target_family = "wasm")]
pub mod web;
#[cfg(feature = "macroquad")]
pub mod window;
pub mod zoom;

/// The 64-bit FNV-1a hash, taken a word at a time.
pub fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    words
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, word| (hash ^ word).wrapping_mul(0x100_0000_01b3))
}

/// To the terminal, or to the browser's console.
pub fn report(line: &str) {
    #[cfg(target_family = "wasm")]
    macroquad::logging::info!("{}", line);
    #[cfg(not(target_family = "wasm"))]
    println!("{line}");
}
