//! The sprites of one field or tile layer that are in view, sorted and kept between frames.

mod attached;
mod block;
mod cache;
mod cull;
mod order;
mod patch;
mod run;
mod showing;
mod sorted;
mod staging;
mod tiles;

pub(crate) use attached::Attached;
pub(super) use cache::VisibleCache;
pub(crate) use order::Order;
pub(super) use order::Ranking;
pub(super) use run::{Changed, Run};
pub(crate) use showing::Showing;
pub(super) use tiles::VisibleTiles;
