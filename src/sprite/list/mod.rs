//! The draw list, which merges sorted runs of sprites and cuts them into batches.

mod draw_list;
mod merge;
mod singles;

pub use draw_list::{Batch, Command, DrawList};
