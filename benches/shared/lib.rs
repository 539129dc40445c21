//! The harness and sward's side of each scene, as the library of the package in `benches/peers`.
//!
//! sward's own benchmarks declare the same modules. What a rival calls for each row must be `#[inline]`, or the
//! rival would pay for a call between crates that sward's side does not.
#![allow(
    clippy::new_without_default,
    clippy::should_implement_trait,
    reason = "this is no published API"
)]

pub mod gl;
pub mod harness;
pub mod scenes;

use sward_examples::{meadow, support};
