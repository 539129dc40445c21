//! Tiled's maps, as XML or JSON.
//!
//! Each file adds the methods for one part of a map to `reader::Reader`, and calls only the files
//! after it in this order: `world`, `map`, `templates`, `tilesets`, `objects`, `properties`, `project`, `data`, `grid`.

mod data;
mod grid;
mod map;
mod objects;
mod project;
mod properties;
mod reader;
mod templates;
mod tilesets;
mod world;

pub(super) use map::read;
pub(super) use world::{is_world, read_world};
