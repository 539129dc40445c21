//! Tilesets, and the layers that are drawn with them.

mod layer;
mod tileset;

pub use layer::TileLayer;
pub(super) use layer::{Placed, StackedTile};
#[cfg(feature = "level")]
pub(crate) use tileset::{Picture, Pictures};
pub use tileset::{Tile, Tileset};
