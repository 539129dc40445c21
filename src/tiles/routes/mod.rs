//! One search for the routes from everywhere to some goals.
//!
//! `phases.rs` runs the search a slice at a time. Its phases fill in the arrays of `nodes.rs`:
//!
//! | phase | fills in | file |
//! | --- | --- | --- |
//! | seeding | the open node nearest to each goal | `nodes.rs` |
//! | filling | each node's cost | `nodes.rs` |
//! | searching | each node's distance to a goal | `search.rs` |
//! | pointing | each node's waypoint, downhill | `waypoints.rs` |
//! | sighting | a straight waypoint where a goal is in sight | `sight.rs` |
//!
//! `lookup.rs` then turns a position into a heading.

mod lookup;
mod nodes;
mod phases;
mod rules;
mod search;
mod sight;
mod waypoints;

pub(super) use lookup::Lookup;
pub(super) use phases::{Finished, Routes};
pub(super) use rules::{Area, NOWHERE, Rules};
