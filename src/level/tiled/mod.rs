//! Tiled's maps, as XML or JSON.
//!
//! Each file adds the methods for one part of a map to `reader::Reader`, and calls only the files
//! after it in this order: `map`, `templates`, `tilesets`, `objects`, `properties`, `data`.

mod data;
mod map;
mod objects;
mod properties;
mod reader;
mod templates;
mod tilesets;

pub(super) use map::read;
