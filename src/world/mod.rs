//! Typed resources and the schedule. It knows nothing of what a resource is.

mod claim;
mod container;
mod error;
mod resources;
mod schedule;
mod system;

pub use container::World;
pub use error::WorldError;
pub use resources::Resources;
pub(crate) use resources::for_each_tuple;
pub use schedule::Schedule;
pub use system::{LocalSystem, System, View};
