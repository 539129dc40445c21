//! Vector loops.
//!
//! Most loops here are plain scalar code, compiled once per vector level and chosen at run time.
//! That keeps every level bit-identical: the compiler may not fuse or reorder float operations.

pub(crate) mod apply;
pub(crate) mod filter;
mod input;
mod level;
mod number;
pub(crate) mod reduce;
pub(crate) mod sort;

pub(crate) use input::{Input, Same};
pub(crate) use level::{level, vectorised};
pub use number::{Number, Scalar};
