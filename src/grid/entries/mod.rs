//! What the grid holds, by key. Everything else in the grid is worked out from this.

mod columns;
mod hitboxes;

pub(super) use columns::Entries;
pub(crate) use columns::Entry;
pub(crate) use hitboxes::Outline;
pub(super) use hitboxes::{Hitboxes, Solids};
