//! Tilesets, and the layers that are drawn with them.

mod layer;
mod layout;
mod tileset;

pub(super) use layer::Placed;
pub(crate) use layer::StackedTile;
pub use layer::TileLayer;
pub(crate) use layout::Layout;
#[cfg(feature = "level")]
pub(crate) use tileset::{Picture, Pictures};
pub use tileset::{Tile, Tileset};
