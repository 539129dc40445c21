//! The sprites of one field or tile layer that are in view, sorted and kept between frames.

mod block;
mod cache;
mod cull;
mod order;
mod patch;
mod run;
mod sorted;
mod staging;
mod tiles;

pub(super) use cache::VisibleCache;
pub(crate) use order::Order;
pub(super) use order::Ranking;
pub(super) use run::{Changed, Run};
pub(super) use tiles::VisibleTiles;
