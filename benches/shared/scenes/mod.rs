//! The input of each scene, and sward's side of it. `bulk` and `peers` each add their rivals.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod bullets;
pub mod crowd;
pub mod grass;
pub mod holes;
pub mod points;
pub mod screen;
pub mod sweep;
pub mod switch;
