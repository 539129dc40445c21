//! Tile maps as plain data, and what is worked out from them: sweeps, routes and scatter.
//!
//! | job | files |
//! | --- | --- |
//! | the data | `map.rs`, with a `mask.rs` for each group of layers; `coarse.rs` keeps a level's own tiles beside finer ones |
//! | collision | `walls.rs` tests and sweeps; `slide.rs` moves bodies |
//! | pathfinding | `routes/` is one search; `flow.rs` and `flows.rs` schedule searches, for one route and for many; `guide.rs` is how rows ask them; `sidestep.rs` spreads a crowd |
//! | planting | `scatter.rs` |

mod coarse;
mod flow;
mod flows;
mod guide;
mod map;
mod mask;
mod math;
mod routes;
mod scatter;
mod sidestep;
mod slide;
mod walls;

pub use flow::FlowField;
#[cfg(feature = "serde")]
pub(crate) use flow::FlowParts;
pub use flows::FlowFields;
#[cfg(feature = "serde")]
pub(crate) use flows::FlowsParts;
pub(crate) use guide::{Courses, Guide};
#[cfg(feature = "serde")]
pub(crate) use map::MapParts;
pub(crate) use map::MapSummary;
pub use map::TileMap;
pub use scatter::Scatter;
pub(crate) use sidestep::Sidesteps;
pub(crate) use slide::{Bounce, Paths};
