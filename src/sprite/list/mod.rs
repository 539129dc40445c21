//! The draw list, which merges layers of sprites and cuts them into batches, and the store that keeps those on the GPU.

mod draw_list;
mod layers;
mod merge;
mod singles;
mod store;

pub use draw_list::{Batch, Command, DrawList};
pub use store::{SpriteStore, StoredBatch, StoredCommand, Upload};
