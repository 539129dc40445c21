//! Vector loops.
//!
//! Most loops here are plain scalar code, compiled once per vector level and chosen at run time.
//! That keeps every level bit-identical: the compiler may not fuse or reorder float operations.
//!
//! `tuning.rs` has the thresholds by which these loops choose a path.

pub(crate) mod apply;
mod block;
pub(crate) mod filter;
mod input;
mod level;
mod number;
mod output;
mod prefetch;
pub(crate) mod random;
mod rank_sort;
pub(crate) mod reduce;
pub(crate) mod sort;
pub(crate) mod sort_network;
pub(crate) mod trig;
pub(crate) mod tuning;

pub(crate) use block::Block;
pub(crate) use input::{Input, Mapped, RowNumbers, Same, for_tuples};
pub(crate) use level::{at_full_width, at_levels, level, vectorised};
#[cfg(target_arch = "x86_64")]
pub(crate) use level::{opaque, storing};
pub(crate) use number::Arithmetic;
pub use number::{Number, Scalar};
pub(crate) use output::Output;
pub(crate) use prefetch::{prefetch, preload, with_later};
pub(crate) use rank_sort::RankSorter;
pub(crate) use tuning::{Effort, walks_list};
