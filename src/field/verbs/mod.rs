//! What a selection of a field's rows can do.
//!
//! A verb is a method of `Selection<Field<R>>`, in the file of its kind. It calls `self.change(|field, picked| ..)` to get the rows.
//! It writes to the game's columns through `field.table.columns.write_*`, and to bodies through a method of `field.bodies`. Those
//! note the change, so a verb notes nothing itself. Buffers go in `FieldScratch`, so that a steady frame allocates nothing.
//! `integrate`, in `moving.rs`, is a short one to copy.

mod confine;
mod crowd;
mod cursor;
mod facing;
mod moving;
mod neighborhood;
mod operands;
mod per_row;
mod steering;
mod targets;
mod update;
mod walls;

pub use confine::Barrier;
pub use crowd::Crowding;
#[cfg(feature = "serde")]
pub(crate) use crowd::MOST_SLOWNESS;
pub use facing::Facing;
pub use neighborhood::{Neighborhood, Summable};
pub use operands::{Inputs, Outputs, Position, Random, Tint};
pub use per_row::{PerRow, Targets, Vector};
