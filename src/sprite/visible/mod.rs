//! The sprites of one field or tile layer that are in view, kept from frame to frame.
//!
//! | file | job |
//! | --- | --- |
//! | `cache.rs` | brings one field's layer up to date, by the four files below |
//! | `cull.rs`, `changes.rs` | which rows are in view, and which of those need work |
//! | `slots.rs` | which slot each row has |
//! | `fill.rs` | turns a row into cells |
//! | `order.rs`, `sorted.rs` | the rank of a row, and keeping the rows sorted by it |
//! | `altered.rs` | a copy of the sprites for one frame, with the game's effect and any attached parts |
//! | `tiles.rs` | the layer of a tile layer |

mod altered;
mod cache;
mod changes;
mod cull;
mod fill;
mod order;
mod showing;
mod slots;
mod sorted;
mod tiles;

pub(crate) use altered::Attached;
pub(crate) use cache::VisibleCache;
pub(crate) use order::Order;
pub(super) use order::Ranking;
pub(crate) use showing::Showing;
pub(super) use tiles::VisibleTiles;
