//! What a selection of a field's rows can do.
//!
//! A verb is a method of `Selection<Field<R>>`, in the file of its kind. It calls `self.change(|field, picked| ..)` to get the rows.
//! It writes to the game's columns through `field.table.columns.write_*`, and to bodies through a method of `field.bodies`. Those
//! note the change, so a verb notes nothing itself. Buffers go in `FieldScratch`, so that a steady frame allocates nothing.
//! `integrate`, in `moving.rs`, is a short one to copy.

mod approach;
mod confine;
mod crowd;
mod cursor;
mod facing;
mod moving;
mod neighborhood;
mod obstacles;
mod operands;
mod per_row;
mod routes;
mod steering;
mod targeting;
mod targets;
mod update;
mod walls;

pub use approach::{Chosen, Goal};
pub use confine::Barrier;
pub use crowd::Crowding;
pub use facing::Facing;
pub use neighborhood::{Neighborhood, Summable};
pub use operands::{Inputs, Outputs, Position, Random, Tint};
pub use per_row::{PerRow, Targets, Vector};
pub use targeting::Targeting;
